/* From a position in the image to the ray that a distorting lens sends there. */
#ifndef ZT_SIMD_KERNELS_LENS_H
#define ZT_SIMD_KERNELS_LENS_H

#include "simd/lanes.h"
#include "simd/lens.h"

enum { LENS_ITERATIONS = 48 };

/* Where the lens takes undistorted points, and its Jacobian there, which is symmetric. */
typedef struct distorted_points {
    vfloat x, y;
    vfloat dx_dx, dx_dy, dy_dy;
} distorted_points;

/* OpenCV's model: a radial factor that is a ratio of polynomials in r^2, plus tangential terms. By
 * the quotient rule the factor's derivative in r^2 is (numerator' - factor denominator') /
 * denominator. `slope` is twice that, since the derivative of r^2 in x is 2 x. */
LANE_INLINE distorted_points distort(const zt_lens *lens, vfloat x, vfloat y) {
    const vfloat xx = x * x, yy = y * y, xy = x * y, r2 = xx + yy;
    const vfloat numerator =
        1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * (lens->k3 + r2 * lens->r8)));
    const vfloat inverse_denominator = 1 / (1 + r2 * (lens->k4 + r2 * (lens->k5 + r2 * lens->k6)));
    const vfloat numerator_slope =
        lens->k1 + r2 * (2 * lens->k2 + r2 * (3 * lens->k3 + r2 * (4 * lens->r8)));
    const vfloat denominator_slope = lens->k4 + r2 * (2 * lens->k5 + r2 * (3 * lens->k6));
    const vfloat radial = numerator * inverse_denominator;
    const vfloat slope = 2 * (numerator_slope - radial * denominator_slope) * inverse_denominator;
    const float p1 = lens->p1, p2 = lens->p2;
    return (distorted_points){.x = x * radial + (2 * p1 * xy + p2 * (r2 + 2 * xx)),
                              .y = y * radial + (2 * p2 * xy + p1 * (r2 + 2 * yy)),
                              .dx_dx = radial + xx * slope + (2 * p1 * y + 6 * p2 * x),
                              .dx_dy = xy * slope + (2 * p1 * x + 2 * p2 * y),
                              .dy_dy = radial + yy * slope + (2 * p2 * x + 6 * p1 * y)};
}

/* tan(angle) / angle, for angles below a right angle. It comes from the power series of the sine
 * and the cosine, since the last bit of libm's tangent varies between machines. */
LANE_INLINE vfloat tangent_over_angle(vfloat squared_angle) {
    vfloat sine = floats(1), cosine = floats(1);
    UNROLLED_FOR (int term = 14; term > 0; term -= 2) {
        sine = 1 - sine * squared_angle * (1.0f / (float)(term * (term + 1)));
        cosine = 1 - cosine * squared_angle * (1.0f / (float)(term * (term - 1)));
    }
    return sine / cosine;
}

/* Where the lens takes the rays (x, y, 1), and its Jacobian there. For a fisheye these are only
 * estimates, since they take atan(r) / r to be 3 / (1 + 2 sqrt(1 + r^2)), which is at most 5% low.
 */
LANE_INLINE distorted_points estimate_image(const zt_lens *lens, vfloat x, vfloat y) {
    if (!lens->fisheye)
        return distort(lens, x, y);
    const vfloat secant = sqrt_floats(1 + x * x + y * y), ratio = 3 / (1 + 2 * secant);
    const vfloat slope = (-2.0f / 3) * ratio * ratio / secant; /* of the ratio in x, over x */
    const vfloat xx = ratio + slope * x * x, xy = slope * x * y, yy = ratio + slope * y * y;
    const distorted_points outer = distort(lens, x * ratio, y * ratio);
    return (distorted_points){.x = outer.x,
                              .y = outer.y,
                              .dx_dx = outer.dx_dx * xx + outer.dx_dy * xy,
                              .dx_dy = outer.dx_dx * xy + outer.dx_dy * yy,
                              .dy_dy = outer.dx_dy * xy + outer.dy_dy * yy};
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
    vfloat x = floats(0), y = floats(0), step_x = goal_x, step_y = goal_y, least_residual = radius;
    for (int i = 0; i < LENS_ITERATIONS && any(searching); i++) {
        const vfloat trial_x = x + step_x, trial_y = y + step_y;
        const distorted_points image = distort(lens, trial_x, trial_y);
        const vfloat residual_x = goal_x - image.x, residual_y = goal_y - image.y;
        const vfloat residual = abs_floats(residual_x) + abs_floats(residual_y);
        const vfloat determinant = image.dx_dx * image.dy_dy - image.dx_dy * image.dx_dy;
        const vmask closer =
            searching & less_floats(residual, least_residual) &
            less_floats(floats(0), determinant) &
            less_floats(trial_x * trial_x + trial_y * trial_y, floats(lens->squared_reach));
        const vfloat inverse = 1 / determinant;
        x = select_floats(closer, trial_x, x);
        y = select_floats(closer, trial_y, y);
        least_residual = select_floats(closer, residual, least_residual);
        step_x = select_floats(
            closer, (image.dy_dy * residual_x - image.dx_dy * residual_y) * inverse, 0.5f * step_x);
        step_y = select_floats(
            closer, (image.dx_dx * residual_y - image.dx_dy * residual_x) * inverse, 0.5f * step_y);
        searching = searching & less_floats(radius * 0x1p-21f, least_residual);
    }
    const vfloat stretch = lens->fisheye ? tangent_over_angle(x * x + y * y) : floats(1);
    *ray_x = x * stretch;
    *ray_y = y * stretch;
    /* This is looser than the search, since rounding in a strong lens may keep it from coming as
     * close. */
    return less_equal_floats(least_residual, radius * 0x1p-16f);
}

#endif
