/* Reads the corners of a prepared mesh's triangles from its clusters. */
#include "simd/shape.h"

#include "simd/kernels/raster/entries.h"
#include "simd/kernels/shading/work.h"

enum { PREFETCH_AHEAD = 8 }; /* triangles */

/* A triangle's index in its cluster, or at least the cluster's size if it is not there. Whatever
 * follows the ids may match too, but only after the true match. */
LANE_INLINE int index_in_cluster(const zt_cluster *cluster, uint32_t triangle) {
    uint64_t matches = (uint64_t)1 << ZT_CLUSTER_TRIANGLES;
    UNROLLED_FOR (int i = 0; i < ZT_CLUSTER_TRIANGLES; i += LANES)
        matches |= mask_bits(equal_ints(load_ints(cluster->ids + i), ints((int32_t)triangle))) << i;
    return __builtin_ctzll(matches);
}

/* It must be inlined, since gcc drops the call of a function that only prefetches. */
LANE_INLINE void prefetch_cluster_of(const zt_hierarchy *shape, uint32_t triangle) {
    prefetch_lines(zt_cluster_memory(shape, zt_triangle_locations(shape)[triangle]), CLUSTER_LINES);
}

void PER_ISA(prefetch_clusters)(const zt_hierarchy *shape, const uint32_t *triangles, int count) {
    for (int i = 0; i < count; i++)
        prefetch_cluster_of(shape, triangles[i]);
}

void PER_ISA(read_shape)(const zt_hierarchy *shape, const uint32_t *triangles, int count,
                         float (*positions)[9]) {
    const uint32_t *locations = zt_triangle_locations(shape);
    for (int i = 0; i < count; i++)
        __builtin_prefetch(&locations[triangles[i]]);
    for (int i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            prefetch_cluster_of(shape, triangles[i + PREFETCH_AHEAD]);
        /* With one lane, a search that stops at the match is quicker. */
        const uint32_t offset = locations[triangles[i]];
        if (offset && LANES > 1) {
            const zt_cluster cluster = zt_cluster_at(shape, offset);
            const int index = index_in_cluster(&cluster, triangles[i]);
            if (__builtin_expect(index < cluster.triangle_count, 1)) {
                zt_cluster_triangle(&cluster, index, positions[i]);
                continue;
            }
        }
        zt_prepared_triangle(shape, triangles[i], positions[i]);
    }
}
