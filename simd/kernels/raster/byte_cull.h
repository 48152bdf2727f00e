/* Culls all of a cluster's triangles at once, a triangle to a byte lane. Where triangles are
 * smaller than pixels, this drops most of them before any corner is fetched.
 *
 * Give each vertex the column of the first sample at or to the right of it. There is a column of
 * samples across a triangle's box just when its three corners do not all get the same one, and
 * likewise for rows. Within a tile those numbers fit a byte. */
#ifndef ZT_KERNELS_RASTER_BYTE_CULL_H
#define ZT_KERNELS_RASTER_BYTE_CULL_H

#include "simd/kernels/raster/cluster.h"

/* A byte for each of a vector of triangles, by axis and corner. */
typedef struct corner_bytes {
    vbytes at[2][3];
} corner_bytes;

LANE_INLINE corner_bytes look_up_corners(const zt_cluster *cluster, const byte_table tables[2],
                                         int first) {
    corner_bytes found;
    UNROLLED_FOR (int k = 0; k < 3; k++)
        UNROLLED_FOR (int axis = 0; axis < 2; axis++)
            found.at[axis][k] = look_up_bytes(&tables[axis], corner_numbers(cluster, k, first));
    return found;
}

/* Edges are tested here only with eight lanes. With fewer that is no quicker than testing them
 * later, and with sixteen a triangle costs too little to fetch. */
#if ZT_LANES != 8

/* A bit for each triangle whose box holds a sample of one plane. Holding the vertices within the
 * region leaves out the samples beyond it. */
LANE_INLINE uint32_t sampled_triangles(const zt_cluster *cluster, const vpair *positions,
                                       const pair_scissor *scissor) {
    vpair pixels[PAIR_VECTORS];
    UNROLLED_FOR (int first = 0; first < loop_end(cluster->vertex_count); first += LANES)
        pixels[first / LANES] =
            min_pairs(max_pairs(pixels_of(positions[first / LANES], scissor->to_first),
                                scissor->region.first),
                      scissor->region.end);
    byte_table tables[2];
    split_pairs(pixels, cluster->vertex_count, LOW_BYTE, &tables[0], &tables[1]);
    uint32_t between_samples = 0;
    UNROLLED_FOR (int first = 0; first < loop_end(cluster->triangle_count); first += BYTE_LANES) {
        const corner_bytes corners = look_up_corners(cluster, tables, first);
        UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
            const vbytes *c = corners.at[axis];
            between_samples |= zero_bytes((c[0] ^ c[1]) | (c[0] ^ c[2])) << first;
        }
    }
    return ~between_samples & first_bits(cluster->triangle_count);
}

#else

/* A position plus a scissor's `to_first` has two bytes. The high one is its column or row, and the
 * low one is 255 less the subpixels up to that sample. */
LANE_INLINE corner_bytes look_up_positions(const zt_cluster *cluster, const vpair *positions,
                                           vpair to_first, which_byte which) {
    vpair moved[PAIR_VECTORS];
    UNROLLED_FOR (int i = 0; i < PAIR_VECTORS; i++)
        moved[i] = add_pairs(positions[i], to_first);
    byte_table tables[2];
    split_pairs(moved, cluster->vertex_count, which, &tables[0], &tables[1]);
    return look_up_corners(cluster, tables, 0);
}

LANE_INLINE vbytes least_byte(const vbytes v[3]) { return min_bytes(min_bytes(v[0], v[1]), v[2]); }

LANE_INLINE vbytes greatest_byte(const vbytes v[3]) {
    return max_bytes(max_bytes(v[0], v[1]), v[2]);
}

typedef struct sampled_boxes {
    corner_bytes pixels;
    uint32_t some; /* a bit for each triangle whose box holds a sample of the region */
    uint32_t one;  /* those whose box holds no second sample, even beyond the region */
} sampled_boxes;

/* This holds each box within the region, which is in pixels from the tile's centre. Holding the
 * vertices there would be quicker, but would move the edges. */
LANE_INLINE void sample_boxes(const zt_cluster *cluster, const vpair *positions, vpair to_first,
                              zt_rectangle region, sampled_boxes *found) {
    const vbytes first[2] = {bytes(region.left), bytes(region.top)},
                 end[2] = {bytes(region.right), bytes(region.bottom)};
    const corner_bytes pixels = look_up_positions(cluster, positions, to_first, HIGH_BYTE);
    vbytes some = bytes(-1), one = bytes(-1);
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        const vbytes low = least_byte(pixels.at[axis]), high = greatest_byte(pixels.at[axis]);
        some &= less_bytes(max_bytes(low, first[axis]), min_bytes(high, end[axis]));
        one &= equal_bytes(low + 1, high);
    }
    found->pixels = pixels;
    found->some = byte_signs(some) & first_bits(cluster->triangle_count);
    found->one = byte_signs(one) & found->some;
}

/* A bit for each triangle whose box holds just one sample, which it surely does not draw.
 *
 * Each of its corners is within a pixel of that sample. The cross product of the steps from two
 * corners to the sample is their edge's function there. A clockwise triangle covers the sample only
 * if none of the three is negative, and a counter-clockwise one only if none is positive. */
LANE_INLINE uint32_t missing_their_sample(const zt_cluster *cluster, const vpair *positions,
                                          vpair to_first, const sampled_boxes *boxes,
                                          const zt_instance_transform *transform) {
    const corner_bytes subpixels = look_up_positions(cluster, positions, to_first, LOW_BYTE);
    wide_bytes steps[2][3];
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        const vbytes *pixels = boxes->pixels.at[axis], past = greatest_byte(pixels);
        UNROLLED_FOR (int k = 0; k < 3; k++)
            steps[axis][k] = join_bytes(~subpixels.at[axis][k], equal_bytes(pixels[k], past));
    }
    vbytes edges[3];
    UNROLLED_FOR (int k = 0; k < 3; k++)
        edges[k] =
            cross_bytes(steps[0][k], steps[1][k], steps[0][(k + 1) % 3], steps[1][(k + 1) % 3]);
    const uint32_t some_negative = byte_signs(edges[0] | edges[1] | edges[2]);
    const uint32_t some_positive = byte_signs(less_bytes(bytes(0), greatest_byte(edges)));
    return boxes->one & (transform->keeps_clockwise ? some_negative : UINT32_MAX) &
           (transform->keeps_counter_clockwise ? some_positive : UINT32_MAX);
}

#endif
#endif
