/* The dispatch table: one for each instruction set, all filled from the same source. */
#ifndef ZT_SIMD_KERNELS_H
#define ZT_SIMD_KERNELS_H

typedef struct zt_kernels {
    const struct zt_raster_kernels *raster;               /* simd/raster.h */
    const struct zt_ray_kernels *rays;                    /* simd/rays.h */
    const struct zt_shading_kernels *shading;             /* simd/shading.h */
    const struct zt_face_kernels *faces;                  /* simd/faces.h */
    const struct zt_probe_kernels *probes;                /* simd/probes.h */
    const struct zt_effect_kernels *effects;              /* simd/effects.h */
    const struct zt_interpolation_kernels *interpolation; /* simd/interpolation.h */
} zt_kernels;

/* Each exists only on its own architecture, and the emulated one only in tests. */
extern const zt_kernels zt_kernels_scalar, zt_kernels_sse4, zt_kernels_avx2, zt_kernels_avx512,
    zt_kernels_neon, zt_kernels_emulated;

#endif
