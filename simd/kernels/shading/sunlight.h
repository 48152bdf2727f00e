/* The sunlight that falls on a chunk of fragments. */
#ifndef ZT_SIMD_KERNELS_SHADING_SUNLIGHT_H
#define ZT_SIMD_KERNELS_SHADING_SUNLIGHT_H

#include "simd/kernels/shading/chunks.h"

/* Goes through the chunk's records from `first_run`, and writes what light_receivers gives. Without
 * a sun it writes zeros, and so it does during a survey, to which it adds the fragments. */
void PER_ISA(find_sunlight)(const workspace *w, const chunk *c, const uint32_t *first_run,
                            vfloat *sunlight);

#endif
