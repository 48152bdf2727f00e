/* The steps of the stream front end, each of which takes a batch of triangles, one to a lane. Short
 * loops overlap many vectors' cache misses and divisions, where one long loop would wait on each,
 * and again on every branch that culling mispredicts. */
#ifndef ZT_KERNELS_RASTER_STREAM_H
#define ZT_KERNELS_RASTER_STREAM_H

#include "simd/kernels/raster/cull.h"

enum { BATCH = 128 };

typedef struct stream_vector {
    vfloat positions[3][3]; /* in the mesh, by corner and axis */
    screen_triangles triangles;
    unsigned wanted; /* the lanes that are still to be binned */
} stream_vector;

typedef struct stream_batch {
    uint32_t first;       /* triangle, counted from the run's first */
    uint32_t vectors;     /* how many are in use */
    bool shared_vertices; /* as the run's next batch then will; known only with one lane */
    stream_vector vector[BATCH / LANES];
} stream_batch;

/* fetch.c. Fetches and transforms the batch that starts at `first` in a run. */
void PER_ISA(fetch_batch)(const zt_view *view, const zt_instance_transform *transform,
                          const zt_run *run, uint32_t first, stream_batch *batch);

/* stream.c. Culls a batch and bins its compact triangles. Only the large ones stay wanted. */
void PER_ISA(bin_compact)(zt_binner *binner, const zt_instance_transform *transform,
                          const zt_run *run, stream_batch *batch);

/* Sets up the `wanted` lanes of a vector, all of which are inside, as large triangles. Returns the
 * lanes that are kept. The vector starts with the triangle that has the number `first` in its mesh.
 */
unsigned PER_ISA(set_up_unclipped)(const zt_culler *culler, const zt_instance_transform *transform,
                                   const stream_vector *vector, uint32_t first, unsigned wanted,
                                   zt_large_triangle triangles[LANES]);

/* The same for one lane that needs clipping. */
void PER_ISA(set_up_clipped)(const zt_culler *culler, const zt_instance_transform *transform,
                             const stream_vector *vector, uint32_t first, int lane,
                             zt_triangle_fan *fan);
void PER_ISA(bin_fan)(zt_binner *binner, const zt_triangle_fan *fan);

LANE_INLINE unsigned inside_lanes(const stream_vector *vector) {
    return vector->triangles.inside[0] & vector->triangles.inside[1] & vector->triangles.inside[2];
}

LANE_INLINE view_points corner_in_view(const zt_instance_transform *transform,
                                       const stream_vector *vector, int k) {
    return to_view(transform, vector->positions[k][0], vector->positions[k][1],
                   vector->positions[k][2]);
}

static inline unsigned worth_clipping(const zt_view *view, const zt_instance_transform *transform,
                                      const stream_vector *vector, unsigned wanted) {
    const view_points corners[3] = {corner_in_view(transform, vector, 0),
                                    corner_in_view(transform, vector, 1),
                                    corner_in_view(transform, vector, 2)};
    return may_reach_image(view, corners, wanted);
}

#endif
