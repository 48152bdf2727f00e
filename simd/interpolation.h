/* The kernels that interpolate a caller's attribute over finished images. */
#ifndef ZT_SIMD_INTERPOLATION_H
#define ZT_SIMD_INTERPOLATION_H

#include "simd/mesh.h"

/* Some consecutive pixels of a row that show one instance. Nothing here needs alignment. */
typedef struct zt_pixel_run {
    const char *triangles;    /* an int32 for each pixel, which the mesh has */
    const char *barycentrics; /* three floats for each */
    char *values;             /* `channels` floats for each */
    int count, channels;
} zt_pixel_run;

typedef struct zt_interpolation_kernels {
    /* The attribute's `element_size` is that of its first four channels at most. */
    void (*interpolate)(const zt_kernel_mesh *mesh, const zt_corner_array *attribute,
                        const zt_pixel_run *run);
    void (*fill)(float value, const zt_pixel_run *run);
} zt_interpolation_kernels;

#endif
