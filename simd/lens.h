/* A camera's intrinsics and OpenCV distortion, narrowed to what the kernels compute with. */
#ifndef ZT_SIMD_LENS_H
#define ZT_SIMD_LENS_H

#include <stdbool.h>

typedef struct zt_lens {
    float cx, cy, inverse_fx, inverse_fy;
    float k1, k2, k3, k4, k5, k6, p1, p2;
    float squared_reach; /* the squared ideal radius at which the model folds back on itself */
    bool distorts;
} zt_lens;

#endif
