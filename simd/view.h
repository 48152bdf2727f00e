/* A camera, and an instance in front of it, narrowed to the floats that the kernels compute with.
 *
 * A vertex is transformed to *view space*, (x, y, depth), which is clip space with x and y scaled
 * to subpixels. It lands on the screen at (x, y) / depth, or at (x, y) if the camera is
 * orthographic. Screen positions count from the view's origin, which is near the image's centre.
 *
 * What a triangle interpolates across the screen is its *screen z*. Under perspective that is the
 * inverse depth, 1 / depth, because depth itself is not linear on the screen. Under an orthographic
 * camera it is the depth. Screen z is always positive, and positive floats order as their bits do,
 * so those bits serve as an integer *depth key*. */
#ifndef ZT_SIMD_VIEW_H
#define ZT_SIMD_VIEW_H

#include "simd/rectangle.h"

#include <float.h>
#include <math.h>

enum {
    ZT_SUBPIXEL_BITS = 8,
    ZT_SUBPIXELS = 1 << ZT_SUBPIXEL_BITS,
    /* The origin is the principal point, held within this many pixels of the image's centre. */
    ZT_ORIGIN_REACH = 4096,
    /* Triangles are clipped to this many subpixels from the origin, which takes in any image. */
    ZT_GUARD_BAND = 16000 * ZT_SUBPIXELS
};

typedef struct zt_view {
    int32_t width, height;
    int32_t origin_x, origin_y; /* subpixels from the image's top-left corner */
    float near, far;
    bool perspective;
    /* The bits of a screen z, xor this, are its depth key, which is greater for what is nearer. */
    int32_t key_flip;
} zt_view;

/* The pixels that are being drawn, and where in them the samples lie. Something that spans the
 * subpixels from `low` to `high`, counted from the view's origin, may cover a sample in the columns
 * from (low + to_first_x) >> 8 up to, but not including, (high + to_end_x) >> 8. The two offsets
 * differ only if a pixel has several samples. */
typedef struct zt_scissor {
    zt_rectangle pixels;
    int32_t to_first_x, to_first_y, to_end_x, to_end_y;
} zt_scissor;

typedef struct zt_instance_transform {
    /* (x, y, depth) = rows * (position - pivot, 1). The pivot is usually the eye, so that what
     * is close to the camera keeps its precision however far it is from the mesh's origin. */
    float pivot[3];
    float rows[3][4];
    /* A triangle with a corner nearer than this is clipped. It is the near plane, unless that is
     * nearer than rounding could put a vertex on which the eye stands. */
    float least_unclipped_depth;
    float error[3];          /* bounds the rounding in (x, y, depth); prepared meshes only */
    int32_t first_packed_id; /* triangle t has the packed id first_packed_id - t */
    uint32_t last_triangle;  /* of a prepared mesh; its clusters' ids are held to this */
    uint32_t instance;
    bool keeps_clockwise, keeps_counter_clockwise, front_is_clockwise; /* on screen */
} zt_instance_transform;

/* Sets `error` for all that lies in a box. A coordinate in view space is a sum of four terms. On
 * the way to it a value is rounded at most six times (the pivot's subtraction, a product, two sums,
 * and the division and product of the projection), each time by at most half an epsilon of the sum
 * of the terms' magnitudes. That makes 3 epsilons for a vertex, and as many for a box's centre. The
 * factor of 16 leaves more than as much again for the roundings in the box's reach. What
 * is too small for a normal float, in the matrix or in a product, is off by less than FLT_MIN. */
static inline void zt_bound_errors(const float centre[3], const float extent[3],
                                   zt_instance_transform *transform) {
    float reach[3], underflow = FLT_MIN;
    for (int axis = 0; axis < 3; axis++) {
        reach[axis] = fabsf(centre[axis] - transform->pivot[axis]) + extent[axis];
        underflow += FLT_MIN * (reach[axis] + 1);
    }
    for (int row = 0; row < 3; row++) {
        float terms = fabsf(transform->rows[row][3]);
        for (int axis = 0; axis < 3; axis++)
            terms += fabsf(transform->rows[row][axis]) * reach[axis];
        transform->error[row] = 16 * FLT_EPSILON * terms + underflow;
    }
}

#endif
