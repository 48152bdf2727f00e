/* Whether all the rays of a rectangle have already hit something nearer than a box or a triangle.
 */
#ifndef ZT_SIMD_KERNELS_RAYS_HIDDEN_H
#define ZT_SIMD_KERNELS_RAYS_HIDDEN_H

#include "simd/kernels/rays/beam.h"

/* The least key in a rectangle, or some key no greater than `enough`. */
LANE_INLINE int32_t farthest_within(const zt_tile *tile, zt_rectangle pixels, int32_t enough) {
    const int left = pixels.left & -BLOCK_WIDTH;
    vint farthest = ints(INT32_MAX);
    for (int y = pixels.top & -BLOCK_HEIGHT; y < pixels.bottom; y += BLOCK_HEIGHT) {
        const vint rows = block_rows() + y;
        const vint off_rows = (rows - pixels.top) | (pixels.bottom - 1 - rows);
        for (int x = left; x < pixels.right; x += BLOCK_WIDTH) {
            const vint columns = block_columns() + x;
            const vint off = off_rows | (columns - pixels.left) | (pixels.right - 1 - columns);
            farthest = min_unsigned(farthest,
                                    block_keys(sample_at(tile, x, y), ZT_TILE_STRIDE) | off >> 31);
        }
        if (!all(less_ints(ints(enough), farthest)))
            return enough;
    }
    return least_int(farthest);
}

/* A key that only equals `nearest_key` hides nothing, for the sake of the tie rule. */
LANE_INLINE bool is_hidden(zt_beam *beam, zt_rectangle pixels, int32_t nearest_key) {
    const int area = (pixels.right - pixels.left) * (pixels.bottom - pixels.top);
    if (area == 1)
        return *sample_at(beam->tile, pixels.left, pixels.top) >> 32 > nearest_key;
    if (farthest_within(beam->tile, pixels, nearest_key) <= nearest_key)
        return false;
    /* The whole beam's bound culls boxes in the lanes, and is renewed once it would have paid. */
    const zt_rectangle whole = beam->pixels;
    beam->samples_tested += area;
    if (beam->samples_tested > (whole.right - whole.left) * (whole.bottom - whole.top)) {
        beam->farthest_key = farthest_within(beam->tile, whole, beam->farthest_key);
        beam->samples_tested = 0;
    }
    return true;
}

#endif
