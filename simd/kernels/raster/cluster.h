/* What the two ways of drawing a cluster share. Both transform each vertex once, cull all the
 * triangles at once in byte lanes, and fetch corners only for those that are left. */
#ifndef ZT_KERNELS_RASTER_CLUSTER_H
#define ZT_KERNELS_RASTER_CLUSTER_H

#include "simd/kernels/raster/cull.h"
#include "simd/kernels/raster/queue.h"
#include "simd/lanes/bytes.h"

/* In lanes all 32 vertices or triangles are taken, however many a cluster has. That costs less than
 * mispredicting where the loop ends. */
LANE_INLINE int loop_end(int count) { return LANES > 1 ? 32 : count; }

LANE_INLINE view_points transform_vertices(const zt_instance_transform *transform,
                                           const zt_cluster *cluster, int first) {
    const float *x = cluster->positions + first;
    return to_view(transform, load_floats(x), load_floats(x + cluster->vertex_count),
                   load_floats(x + 2 * cluster->vertex_count));
}

/* The numbers of the vertices at one corner of the triangles from `first` on. */
LANE_INLINE vbytes corner_numbers(const zt_cluster *cluster, int corner, int first) {
    return bytes_held_to(
        load_byte_lanes(cluster->corners + corner * cluster->triangle_count + first),
        (uint8_t)(cluster->vertex_count - 1));
}

LANE_INLINE uint32_t first_bits(int count) { return (uint32_t)(((uint64_t)1 << count) - 1); }

/* Appends the number of each set bit, plus `first`, to a list, and returns its new length. */
LANE_INLINE int list_triangles(int32_t *list, int count, uint32_t bits, int first) {
    for (; LANES == 1 && bits; bits &= bits - 1)
        list[count++] = first + lowest_bit(bits);
    UNROLLED_FOR (int at = 0; LANES > 1 && at < ZT_CLUSTER_TRIANGLES; at += LANES) {
        store_lane_numbers(list + count, bits >> at & ALL_LANES, ints(first) + at);
        count += count_bits(bits >> at & ALL_LANES);
    }
    return count;
}

#endif
