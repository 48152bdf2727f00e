/* Narrows a camera's lens, and finds the radius up to which its distortion can be inverted. */
#include "scene/lens.h"

#include "scene/camera.h"

#include <math.h>

/* Depth is measured along the axis, so rays end just short of a right angle from it. */
static const double widest_tangent = 1000, widest_angle = M_PI / 2 - 1e-3;

/* Whether the distorted radius grows with the ideal one, whose square is r2. */
static bool spreads(const zt_distortion *lens, double r8, double r2) {
    const double above = 1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * (lens->k3 + r2 * r8)));
    const double below = 1 + r2 * (lens->k4 + r2 * (lens->k5 + r2 * lens->k6));
    const double above_slope =
        lens->k1 + r2 * (2 * lens->k2 + r2 * 3 * lens->k3 + r2 * r2 * 4 * r8);
    const double below_slope = lens->k4 + r2 * (2 * lens->k5 + r2 * 3 * lens->k6);
    return below > 0 && above * below + 2 * r2 * (above_slope * below - above * below_slope) > 0;
}

static double squared_reach(const zt_distortion *lens, double r8) {
    double inside = 0, outside = 1e-6;
    while (outside < widest_tangent * widest_tangent && spreads(lens, r8, outside)) {
        inside = outside;
        outside *= 1.02;
    }
    for (int i = 0; i < 24; i++) {
        const double middle = 0.5 * (inside + outside);
        *(spreads(lens, r8, middle) ? &inside : &outside) = middle;
    }
    return lens->fisheye ? fmin(inside, widest_angle * widest_angle) : inside;
}

zt_lens zt_lens_of(const zt_camera *camera) {
    zt_distortion terms = camera->distortion;
    /* In OpenCV's fisheye model, k4 follows k3 and there is no denominator. */
    const double r8 = terms.fisheye ? terms.k4 : terms.r8;
    if (terms.fisheye)
        terms.k4 = 0;
    const bool distorts = zt_camera_distorts(camera);
    const float reach = distorts ? (float)squared_reach(&terms, r8) : 0;
    return (zt_lens){.cx = (float)camera->cx,
                     .cy = (float)camera->cy,
                     .inverse_fx = (float)(1 / camera->fx),
                     .inverse_fy = (float)(1 / camera->fy),
                     .k1 = (float)terms.k1,
                     .k2 = (float)terms.k2,
                     .k3 = (float)terms.k3,
                     .r8 = (float)r8,
                     .k4 = (float)terms.k4,
                     .k5 = (float)terms.k5,
                     .k6 = (float)terms.k6,
                     .p1 = (float)terms.p1,
                     .p2 = (float)terms.p2,
                     .squared_reach = reach,
                     .widest_tangent = terms.fisheye ? (float)widest_tangent : sqrtf(reach),
                     .distorts = distorts,
                     .fisheye = terms.fisheye};
}
