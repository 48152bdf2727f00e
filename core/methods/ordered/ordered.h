/* The methods that draw in an order with no depth test: backface, painter and priority. Each gives
 * every triangle a rank. Keeping the greatest rank that covers a sample leaves the same picture as
 * drawing by rising rank, so the z-buffer's back end serves, and nothing needs sorting. */
#ifndef ZT_METHODS_ORDERED_H
#define ZT_METHODS_ORDERED_H

#include "methods/ordered/order.h"
#include "raster/pass.h"
#include "simd/shading.h"

typedef struct zt_ordering {
    const zt_pass *pass;
    zt_method method;
    bool streams; /* positions come from the caller's arrays, even for a prepared mesh */
    zt_read_shape_kernel *read_shape;
    zt_order order; /* of the priority method; otherwise empty */
} zt_ordering;

static inline bool zt_draws_in_order(zt_method method) {
    return method != ZT_METHOD_ZBUFFER && method != ZT_METHOD_RAYCAST;
}

/* ---- ranks.c ---- */

/* Makes a run of `count` triangles whose corners have been copied out, nine floats to each. They
 * are the instance's triangles from `first` on, and the transform is changed to keep their packed
 * ids. */
zt_run zt_run_of_copies(const float *positions, uint32_t first, uint32_t count,
                        zt_instance_transform *transform);

/* For zt_bin_stream. */
zt_run_binner zt_ranking_binner(const zt_ordering *ordering);

/* ---- depths.c ---- */

/* Puts the key of the depth that each sample's triangle has there in place of its rank. */
void zt_ranks_to_depths(const zt_ordering *ordering, const zt_tile *tile, const zt_id_plane *ids);

/* ---- pieces.c: the parts that the priority method splits triangles into ---- */

void zt_bin_pieces(const zt_ordering *ordering);

/* Goes on with the tile that zt_draw_tile has just drawn in that context. */
void zt_draw_pieces(const zt_ordering *ordering, zt_tile_context *context);

#endif
