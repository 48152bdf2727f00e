/* This instruction set's kernels for the effects. */
#include "simd/kernels/effects/entries.h"

const zt_effect_kernels PER_ISA(effect_kernels) = {.sample_cells = PER_ISA(sample_cells),
                                                   .measure_cells = PER_ISA(measure_cells),
                                                   .smooth_cells = PER_ISA(smooth_cells),
                                                   .spread_cells = PER_ISA(spread_cells),
                                                   .upsample = PER_ISA(upsample),
                                                   .darken = PER_ISA(darken),
                                                   .find_cracks = PER_ISA(find_cracks),
                                                   .ink = PER_ISA(ink)};
