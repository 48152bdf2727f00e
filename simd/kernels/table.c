/* This instruction set's dispatch table. */
#include "simd/isa.h"
#include "simd/kernels.h"

extern const struct zt_raster_kernels PER_ISA(raster_kernels);
extern const struct zt_ray_kernels PER_ISA(ray_kernels);

extern const struct zt_shading_kernels PER_ISA(shading_kernels);
extern const struct zt_face_kernels PER_ISA(face_kernels);
extern const struct zt_probe_kernels PER_ISA(probe_kernels);
extern const struct zt_effect_kernels PER_ISA(effect_kernels);
extern const struct zt_interpolation_kernels PER_ISA(interpolation_kernels);

const zt_kernels PER_ISA(kernels) = {
    .raster = &PER_ISA(raster_kernels),

    .rays = &PER_ISA(ray_kernels),

    .shading = &PER_ISA(shading_kernels),
    .faces = &PER_ISA(face_kernels),
    .probes = &PER_ISA(probe_kernels),
    .effects = &PER_ISA(effect_kernels),
    .interpolation = &PER_ISA(interpolation_kernels),
};
