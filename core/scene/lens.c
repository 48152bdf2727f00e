/* Narrows a camera's lens, and finds the radius up to which its distortion can be inverted. */
#include "scene/lens.h"

#include "scene/camera.h"

/* Whether the distorted radius grows with the ideal one, whose square is r2. */
static bool spreads(const zt_distortion *lens, double r2) {
    const double above = 1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
    const double below = 1 + r2 * (lens->k4 + r2 * (lens->k5 + r2 * lens->k6));
    const double above_slope = lens->k1 + r2 * (2 * lens->k2 + r2 * 3 * lens->k3);
    const double below_slope = lens->k4 + r2 * (2 * lens->k5 + r2 * 3 * lens->k6);
    return below > 0 && above * below + 2 * r2 * (above_slope * below - above * below_slope) > 0;
}

static double squared_reach(const zt_distortion *lens) {
    const double widest = 1e6; /* 89.9 degrees off the axis */
    double inside = 0, outside = 1e-6;
    while (outside < widest && spreads(lens, outside)) {
        inside = outside;
        outside *= 1.02;
    }
    for (int i = 0; i < 24; i++) {
        const double middle = 0.5 * (inside + outside);
        *(spreads(lens, middle) ? &inside : &outside) = middle;
    }
    return inside;
}

zt_lens zt_lens_of(const zt_camera *camera) {
    const zt_distortion *terms = &camera->distortion;
    const bool distorts = zt_camera_distorts(camera);
    return (zt_lens){.cx = (float)camera->cx,
                     .cy = (float)camera->cy,
                     .inverse_fx = (float)(1 / camera->fx),
                     .inverse_fy = (float)(1 / camera->fy),
                     .k1 = (float)terms->k1,
                     .k2 = (float)terms->k2,
                     .k3 = (float)terms->k3,
                     .k4 = (float)terms->k4,
                     .k5 = (float)terms->k5,
                     .k6 = (float)terms->k6,
                     .p1 = (float)terms->p1,
                     .p2 = (float)terms->p2,
                     .squared_reach = distorts ? (float)squared_reach(terms) : 0,
                     .distorts = distorts};
}
