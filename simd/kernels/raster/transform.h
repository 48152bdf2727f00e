/* From mesh positions to snapped screen positions, and the frustum in between. */
#ifndef ZT_KERNELS_RASTER_TRANSFORM_H
#define ZT_KERNELS_RASTER_TRANSFORM_H

#include "simd/kernels/raster/entries.h"

/* A point to a lane in view space, which simd/view.h defines, before the division by depth. */
typedef struct view_points {
    vfloat x, y, depth;
} view_points;

typedef struct screen_points {
    vint x, y; /* snapped to whole subpixels */
    vfloat screen_z;
    /* Between the near and far planes, and within the guard band. A point that is not has to be
     * clipped, and its other fields mean nothing. */
    vmask inside;
} screen_points;

LANE_INLINE view_points to_view(const zt_instance_transform *transform, vfloat x, vfloat y,
                                vfloat z) {
    const float(*m)[4] = transform->rows;
    x -= transform->pivot[0];
    y -= transform->pivot[1];
    z -= transform->pivot[2];
    return (view_points){(x * m[0][0] + y * m[0][1]) + (z * m[0][2] + m[0][3]),
                         (x * m[1][0] + y * m[1][1]) + (z * m[1][2] + m[1][3]),
                         (x * m[2][0] + y * m[2][1]) + (z * m[2][2] + m[2][3])};
}

LANE_INLINE screen_points to_screen(const zt_view *view, const zt_instance_transform *transform,
                                    view_points p) {
    vfloat screen_z = p.depth;
    if (view->perspective) {
        screen_z = 1.0F / p.depth;
        p.x *= screen_z;
        p.y *= screen_z;
    }
    const vmask inside = less_equal_floats(floats(transform->least_unclipped_depth), p.depth) &
                         less_equal_floats(p.depth, floats(view->far)) &
                         less_equal_floats(abs_floats(p.x), floats(ZT_GUARD_BAND)) &
                         less_equal_floats(abs_floats(p.y), floats(ZT_GUARD_BAND));
    return (screen_points){round_to_ints(p.x), round_to_ints(p.y), screen_z, inside};
}

/* The packed ids of triangles whose numbers were read from a cluster. */
LANE_INLINE vint pack_ids(const zt_instance_transform *transform, vint triangles) {
    return transform->first_packed_id -
           min_unsigned(triangles, ints((int32_t)transform->last_triangle));
}

/* The four sides of a frustum, numbered left, top, right and bottom, as the subpixels from the
 * view's origin that they project to. Each lies a pixel clear of the samples that matter. */
typedef struct frustum {
    float sides[4];
    float error[3]; /* in the points to be tested */
} frustum;

LANE_INLINE frustum scissor_frustum(const zt_scissor *scissor, const float error[3]) {
    const zt_rectangle *pixels = &scissor->pixels;
    return (frustum){{(float)((pixels->left - 1) * ZT_SUBPIXELS - scissor->to_end_x),
                      (float)((pixels->top - 1) * ZT_SUBPIXELS - scissor->to_end_y),
                      (float)((pixels->right + 1) * ZT_SUBPIXELS - scissor->to_first_x),
                      (float)((pixels->bottom + 1) * ZT_SUBPIXELS - scissor->to_first_y)},
                     {error[0], error[1], error[2]}};
}

/* How far points lie outside one side, less their error, so positive only if they surely do. A
 * point projects to the right of `at` if x - at * depth is positive, which needs no division and
 * holds behind the eye too. The left and top sides face the other way, so their sign is reversed.
 */
LANE_INLINE vfloat past_side(const zt_view *view, const frustum *bounds, int side, view_points p) {
    const float at = bounds->sides[side];
    const vfloat beyond = (side % 2 ? p.y : p.x) - (view->perspective ? p.depth * at : floats(at));
    const float slope = view->perspective ? __builtin_fabsf(at) : 0;
    return (side < 2 ? -beyond : beyond) - (bounds->error[side % 2] + slope * bounds->error[2]);
}

/* A point's outcode has a bit for each of the frustum's six planes that it is past. A triangle
 * whose corners share a bit is outside. What has overflowed gets no bits, and is left for double
 * precision to judge. */
LANE_INLINE vint outcodes(const zt_view *view, const frustum *bounds, view_points p) {
    enum { PAST_NEAR = 16, PAST_FAR = 32 }; /* the four sides have the bits below */
    const vint none = ints(0);
    vint codes = select_ints(less_floats(p.depth, floats(view->near - bounds->error[2])),
                             ints(PAST_NEAR), none) |
                 select_ints(less_floats(floats(view->far + bounds->error[2]), p.depth),
                             ints(PAST_FAR), none);
    UNROLLED_FOR (int side = 0; side < 4; side++)
        codes |= select_ints(less_floats(floats(0), past_side(view, bounds, side, p)),
                             ints(1 << side), none);
    /* Zero times a number is zero only if the number is finite. */
    return select_ints(equal_floats((p.x + p.y + p.depth) * 0.0F, floats(0)), codes, none);
}

#endif
