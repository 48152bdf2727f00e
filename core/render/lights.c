/* Checks a frame's lights, and fixes them in the world. */
#include "render/lights.h"

#include "base/error.h"
#include "base/vector.h"
#include "simd/frame.h"

#include <string.h>

static bool is_zero(const double v[3]) { return v[0] == 0 && v[1] == 0 && v[2] == 0; }

/* Dividing by the largest coordinate first keeps the squares from overflowing or vanishing. */
static void make_unit(double v[3]) {
    const double largest = fmax(fabs(v[0]), fmax(fabs(v[1]), fabs(v[2])));
    const zt_vector unit =
        zt_normalize((zt_vector){v[0] / largest, v[1] / largest, v[2] / largest});
    memcpy(v, (const double[3]){unit.x, unit.y, unit.z}, sizeof(double[3]));
}

zt_status zt_check_lights(zt_frame_desc *frame, zt_error *error) {
    if ((unsigned)frame->lighting > ZT_LIGHTING_NONE)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown lighting %d", (int)frame->lighting);
    if (!zt_is_finite(zt_vector_of(frame->up)))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the lights' up direction is not finite");
    if (!zt_is_finite(zt_vector_of(frame->sun)))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the direction of the sun is not finite");
    if (is_zero(frame->up))
        frame->up[1] = 1;
    else
        make_unit(frame->up);
    if (!is_zero(frame->sun))
        make_unit(frame->sun);
    return ZT_OK;
}

bool zt_has_sun(const zt_frame_desc *frame) { return !is_zero(frame->sun) && !frame->shader.shade; }

/* That camera has +X on its right, so it stands at +Z if +Y is up, and at -Y if +Z is. If up is
 * itself near the X axis, +Y is on its right. */
void zt_place_lights(const zt_frame_desc *frame, float normal_rows[3][3]) {
    const zt_vector up = zt_vector_of(frame->up);
    const zt_vector side = fabs(up.x) < 0.9 ? (zt_vector){1, 0, 0} : (zt_vector){0, 1, 0};
    const zt_vector forward = zt_normalize(zt_cross(up, side)), right = zt_cross(forward, up);
    const double to_world[12] = {right.x,   -up.x, forward.x, 0,     right.y,   -up.y,
                                 forward.y, 0,     right.z,   -up.z, forward.z, 0};
    double to_camera[12];
    zt_affine_compose(frame->camera.pose, to_world, to_camera);
    zt_narrow_transpose(to_camera, normal_rows);
}
