/* A camera's intrinsics and OpenCV distortion, narrowed to what the kernels compute with. */
#ifndef ZT_SIMD_LENS_H
#define ZT_SIMD_LENS_H

#include <stdbool.h>

/* A point at radius r moves outwards by a factor of
 * (1 + k1 r^2 + k2 r^4 + k3 r^6 + r8 r^8) / (1 + k4 r^2 + k5 r^4 + k6 r^6). Behind a fisheye, r is
 * the ray's angle from the axis, and otherwise it is the tangent of that angle. */
typedef struct zt_lens {
    float cx, cy, inverse_fx, inverse_fy;
    float k1, k2, k3, r8, k4, k5, k6, p1, p2;
    float squared_reach;  /* the r^2 at which the model folds back, or the rays turn sideways */
    float widest_tangent; /* no ray is farther from the axis */
    bool distorts, fisheye;
} zt_lens;

#endif
