/* From a position in the image to the ray that a distorting lens sends there. */
#ifndef ZT_SIMD_KERNELS_LENS_H
#define ZT_SIMD_KERNELS_LENS_H

#include "simd/lanes.h"
#include "simd/lens.h"

enum { LENS_ITERATIONS = 48 };

/* Where an ideal point lands, and the derivatives there, whose matrix is symmetric. */
typedef struct lens_image {
    vfloat x, y;
    vfloat dx_dx, dx_dy, dy_dy;
} lens_image;

LANE_INLINE lens_image distort(const zt_lens *lens, vfloat x, vfloat y) {
    const vfloat xx = x * x, yy = y * y, xy = x * y, r2 = xx + yy;
    const vfloat above = 1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
    const vfloat inverse_below = 1 / (1 + r2 * (lens->k4 + r2 * (lens->k5 + r2 * lens->k6)));
    const vfloat above_slope = lens->k1 + r2 * (2 * lens->k2 + r2 * (3 * lens->k3));
    const vfloat below_slope = lens->k4 + r2 * (2 * lens->k5 + r2 * (3 * lens->k6));
    const vfloat radial = above * inverse_below;
    const vfloat slope = 2 * (above_slope - radial * below_slope) * inverse_below;
    const float p1 = lens->p1, p2 = lens->p2;
    return (lens_image){.x = x * radial + (2 * p1 * xy + p2 * (r2 + 2 * xx)),
                        .y = y * radial + (2 * p2 * xy + p1 * (r2 + 2 * yy)),
                        .dx_dx = radial + xx * slope + (2 * p1 * y + 6 * p2 * x),
                        .dx_dy = xy * slope + (2 * p1 * x + 2 * p2 * y),
                        .dy_dy = radial + yy * slope + (2 * p2 * x + 6 * p1 * y)};
}

/* The camera-space ray (x, y, 1) seen at a position in pixels, the top-left centre being (0.5,
 * 0.5). Returns the lanes that have one; the others lie beyond the model's invertible range, and
 * get finite values. Each lane's result depends on that lane alone.
 *
 * This is Newton's method from the axis outwards, halving any step that leaves the range or fails
 * to come closer. */
LANE_INLINE vmask lens_rays(const zt_lens *lens, vfloat pixel_x, vfloat pixel_y, vfloat *ray_x,
                            vfloat *ray_y) {
    const vfloat goal_x = (pixel_x - lens->cx) * lens->inverse_fx;
    const vfloat goal_y = (pixel_y - lens->cy) * lens->inverse_fy;
    vmask searching = first_lanes(LANES);
    if (!lens->distorts) {
        *ray_x = goal_x;
        *ray_y = goal_y;
        return searching;
    }
    const vfloat radius = abs_floats(goal_x) + abs_floats(goal_y);
    vfloat x = floats(0), y = floats(0), step_x = goal_x, step_y = goal_y, least_miss = radius;
    for (int i = 0; i < LENS_ITERATIONS && any(searching); i++) {
        const vfloat trial_x = x + step_x, trial_y = y + step_y;
        const lens_image image = distort(lens, trial_x, trial_y);
        const vfloat miss_x = goal_x - image.x, miss_y = goal_y - image.y;
        const vfloat miss = abs_floats(miss_x) + abs_floats(miss_y);
        const vfloat determinant = image.dx_dx * image.dy_dy - image.dx_dy * image.dx_dy;
        const vmask closer =
            searching & less_floats(miss, least_miss) & less_floats(floats(0), determinant) &
            less_floats(trial_x * trial_x + trial_y * trial_y, floats(lens->squared_reach));
        const vfloat inverse = 1 / determinant;
        x = select_floats(closer, trial_x, x);
        y = select_floats(closer, trial_y, y);
        least_miss = select_floats(closer, miss, least_miss);
        step_x = select_floats(closer, (image.dy_dy * miss_x - image.dx_dy * miss_y) * inverse,
                               0.5f * step_x);
        step_y = select_floats(closer, (image.dx_dx * miss_y - image.dx_dy * miss_x) * inverse,
                               0.5f * step_y);
        searching = searching & less_floats(radius * 0x1p-21f, least_miss);
    }
    *ray_x = x;
    *ray_y = y;
    /* Looser than the search, since rounding in a strong lens may keep it from coming as close. */
    return less_equal_floats(least_miss, radius * 0x1p-16f);
}

#endif
