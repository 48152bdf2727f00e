/* Looks fragments up in the sun's shadow maps, which simd/sun.h describes. */
#ifndef ZT_SIMD_KERNELS_SHADING_SHADOWS_H
#define ZT_SIMD_KERNELS_SHADING_SHADOWS_H

#include "simd/isa.h"
#include "simd/kernels/shading/triples.h"
#include "simd/sun.h"

/* A vector of points on which a shadow may fall, in sun space. */
typedef struct receiver {
    triple position;
    triple normal; /* unit, on the camera's side */
    vfloat bulge;  /* how far above its flat triangle a smooth surface would pass */
} receiver;

/* Widens a survey's rectangles to take in the texels that light_receivers would read. */
void PER_ISA(survey_receivers)(const zt_sun *sun, const receiver *receivers, int vectors,
                               zt_shadow_survey *survey);

/* The cosine between each normal and the sun, times the share of the sun that is not hidden. */
void PER_ISA(light_receivers)(const zt_sun *sun, const receiver *receivers, int vectors,
                              vfloat *sunlight);

#endif
