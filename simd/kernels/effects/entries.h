/* The effects' kernels, and the handling of pixels that they share. */
#ifndef ZT_SIMD_KERNELS_EFFECTS_ENTRIES_H
#define ZT_SIMD_KERNELS_EFFECTS_ENTRIES_H

#include "simd/effects.h"
#include "simd/isa.h"
#include "simd/lanes.h"

#include <math.h>

zt_sample_cells_kernel PER_ISA(sample_cells);
zt_measure_cells_kernel PER_ISA(measure_cells);
zt_smooth_cells_kernel PER_ISA(smooth_cells);
zt_spread_cells_kernel PER_ISA(spread_cells);
zt_upsample_kernel PER_ISA(upsample);
zt_darken_kernel PER_ISA(darken);
zt_find_cracks_kernel PER_ISA(find_cracks);
zt_ink_kernel PER_ISA(ink);

/* The 4-byte pixels of a caller's row from x on. Past either end, the nearest pixel is repeated. */
LANE_INLINE vint load_pixels(const char *row, int x, int width) {
    if (x >= 0 && x + LANES <= width)
        return load_ints(row + 4 * x);
    return gather_ints(row, max_ints(min_ints(lane_numbers() + x, ints(width - 1)), ints(0)));
}

LANE_INLINE vfloat load_depths(const char *row, int x, int width) {
    return bits_float(load_pixels(row, x, width));
}

LANE_INLINE vmask positive(vfloat a) { return less_floats(floats(0), a); }

/* A NaN gives 0. */
LANE_INLINE vfloat at_least_zero(vfloat a) { return max_floats(a, floats(0)); }

LANE_INLINE vfloat width_at(zt_pixel_width width, vfloat depth) {
    return width.fixed + width.per_depth * depth;
}

LANE_INLINE vfloat channel_of(vint pixels, int channel) {
    return to_floats(pixels >> 8 * channel & 255);
}

#endif
