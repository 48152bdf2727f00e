/* Finds and loads the values at the corners of triangles, a triangle to a lane.
 *
 * A mesh's arrays are seldom in the cache, and a value may lie behind an index. So each vector of
 * triangles passes through three stages, with work on other vectors in between: its indices are
 * prefetched, then they are read and the values prefetched, and at last the values are read. */
#ifndef ZT_SIMD_KERNELS_SHADING_FETCH_H
#define ZT_SIMD_KERNELS_SHADING_FETCH_H

#include "simd/kernels/arrays.h"
#include "simd/tile.h"

enum {
    STAGE_GAP = ZT_MOST_LANES, /* triangles from one stage to the next */
    RING = 2 * STAGE_GAP       /* room for those between the second stage and the last */
};

/* An element is loaded as 16 bytes, which may reach into a second cache line. */
LANE_INLINE void prefetch(const zt_array *array, const uint32_t elements[LANES]) {
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
        const char *element = array->values + elements[lane] * array->stride;
        __builtin_prefetch(element);
        __builtin_prefetch(element + 15);
    }
}

/* One attribute, with the element that each corner takes while it waits for the last stage. */
typedef struct corner_source {
    const zt_corner_array *from; /* NULL if the attribute is absent or not wanted */
    const zt_array *indices;     /* NULL if the elements go by the triangle's number */
    uint32_t elements[3][RING];
} corner_source;

static inline void open_source(corner_source *source, const zt_kernel_mesh *mesh,
                               const zt_corner_array *from, bool wanted) {
    source->from = wanted && from->array.values ? from : NULL;
    source->indices = zt_indices_of(mesh, from);
}

/* The second stage, for the vector at `first` in a list of triangles. */
LANE_INLINE void find_corners(corner_source *source, const uint32_t *triangles, int first) {
    const zt_array *array = &source->from->array;
    vint elements[3];
    find_elements(source->indices, array, triangles + first, elements);
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        uint32_t *waiting = source->elements[k] + (unsigned)first % RING;
        store_ints(waiting, elements[k]);
        if (k == 0 || source->indices)
            prefetch(array, waiting);
    }
}

/* The last stage gives the words of each corner. */
LANE_INLINE void fetch_corners(const corner_source *source, int first, vint corners[3][4]) {
    const zt_corner_array *from = source->from;
    UNROLLED_FOR (size_t k = 0; k < 3; k++)
        fetch(&from->array, k * from->corner_step, source->elements[k] + (unsigned)first % RING,
              corners[k]);
}

#endif
