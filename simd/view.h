/* A camera and an instance before it, narrowed to what the kernels compute with.
 *
 * A vertex maps to (x, y, depth), and lands at (x, y) / depth, or at (x, y) if orthographic, in
 * subpixels from the view's origin. What a triangle interpolates on screen is called its level:
 * 1 / depth, or depth itself if orthographic. */
#ifndef ZT_SIMD_VIEW_H
#define ZT_SIMD_VIEW_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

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
    int32_t key_flip; /* a level's bits xor this is its key, which is greater when nearer */
} zt_view;

typedef struct zt_placement {
    /* (x, y, depth) = rows * (position - pivot, 1). The pivot is usually the eye, so that what
     * is close to the camera keeps its precision however far it is from the mesh's origin. */
    float pivot[3];
    float rows[3][4];
    float error[3];    /* bounds the rounding in (x, y, depth); prepared meshes only */
    int32_t first_tag; /* triangle t is tagged first_tag - t */
    uint32_t instance;
    bool keeps_clockwise, keeps_counter_clockwise; /* on screen */
    bool has_cutouts;
} zt_placement;

/* Sets the errors for what lies in a box. A vertex or a box's centre passes about six roundings,
 * each within half an epsilon of the sum of its terms' magnitudes. The factor covers both of those,
 * the division and the box's own reach. */
static inline void zt_bound_errors(const float centre[3], const float extent[3],
                                   zt_placement *placement) {
    for (int row = 0; row < 3; row++) {
        float terms = fabsf(placement->rows[row][3]);
        for (int axis = 0; axis < 3; axis++)
            terms += fabsf(placement->rows[row][axis]) *
                     (fabsf(centre[axis] - placement->pivot[axis]) + extent[axis]);
        placement->error[row] = 16 * FLT_EPSILON * terms + FLT_MIN;
    }
}

#endif
