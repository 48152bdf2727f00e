/* One round of the rasterizer: the front ends fill the bins, and then tiles are drawn from them. A
 * frame takes several if its triangles overflow the bins' budget or its tags run out. */
#ifndef ZT_RASTER_PASS_H
#define ZT_RASTER_PASS_H

#include "raster/bins.h"
#include "raster/place.h"
#include "raster/recorder.h"
#include "raster/samples.h"

/* Writes the ranks of some triangles of an instance, in place of the depth test: see order.h. */
typedef void zt_ranker(const zt_viewing *viewing, const zt_order *order, size_t instance,
                       uint32_t first, uint32_t count, uint32_t *ranks);

typedef struct zt_pass {
    const zt_raster_kernels *kernels;
    const zt_viewing *viewing;
    zt_view view;    /* the viewing's, with keys that are ranks if there is a ranker */
    zt_window image; /* all of the frame's samples */
    zt_bins *bins;
    zt_recorder *recorders; /* for each thread */
    size_t bin_bytes;
    bool hiz;
    zt_ranker *ranker; /* NULL under the depth test */
    const zt_order *order;

    zt_span span;
    zt_numbering numbering;
    /* In the scene's sequence, the streamed triangles that have yet to be binned. */
    _Atomic uint64_t next_triangle;
    uint64_t end_triangle;
    _Atomic uint64_t streamed_triangles; /* in the span */
} zt_pass;

/* NULL for an instance that this pass streams. */
static inline const zt_hierarchy *zt_pass_hierarchy(const zt_pass *pass, size_t instance) {
    const bool stream = pass->viewing->frame.stream || pass->ranker;
    return stream ? NULL : pass->viewing->scene->entries[instance].instance.mesh->hierarchy;
}

/* instances.c: starts on the span by binning its prepared instances. */
void zt_bin_instances(zt_pass *pass);

/* stream.c: bins streamed triangles until they or the budget run out, and the order's pieces. */
void zt_bin_stream(zt_pass *pass);
void zt_bin_pieces(zt_pass *pass);

/* draw.c. The easel, zeroed at first, is one thread's scratch. */
typedef struct zt_easel zt_easel;
size_t zt_easel_bytes(void);

/* Called inside a raster stage of the thread's recorder, which it may follow with a walk stage. */
void zt_draw_tile(const zt_pass *pass, zt_easel *easel, int thread, const zt_tile *tile);

#endif
