/* The up axes and the named views. */
#include "scene/directions.h"

static const struct {
    const char *name;
    zt_vector direction;
} up_axes[] = {[ZT_UP_PLUS_Y] = {"+Y", {0, 1, 0}},   [ZT_UP_PLUS_Z] = {"+Z", {0, 0, 1}},
               [ZT_UP_PLUS_X] = {"+X", {1, 0, 0}},   [ZT_UP_MINUS_Y] = {"-Y", {0, -1, 0}},
               [ZT_UP_MINUS_Z] = {"-Z", {0, 0, -1}}, [ZT_UP_MINUS_X] = {"-X", {-1, 0, 0}}};

/* Where the eye is, along the model's own axes. */
static const struct {
    const char *name;
    double right, up, front;
} views[] = {[ZT_VIEW_AUTO] = {"auto", 0, 0, 0},      [ZT_VIEW_FRONT] = {"front", 0, 0, 1},
             [ZT_VIEW_BACK] = {"back", 0, 0, -1},     [ZT_VIEW_LEFT] = {"left", -1, 0, 0},
             [ZT_VIEW_RIGHT] = {"right", 1, 0, 0},    [ZT_VIEW_TOP] = {"top", 0, 1, 0},
             [ZT_VIEW_BOTTOM] = {"bottom", 0, -1, 0}, [ZT_VIEW_ISO] = {"iso", 1, 1, 1}};

const char *zt_up_axis_name(zt_up_axis axis) {
    return (size_t)axis < sizeof up_axes / sizeof *up_axes ? up_axes[axis].name : NULL;
}

const char *zt_named_view_name(zt_named_view view) {
    return (size_t)view < sizeof views / sizeof *views ? views[view].name : NULL;
}

zt_vector zt_up_axis_direction(zt_up_axis axis) { return up_axes[axis].direction; }

zt_model_axes zt_model_axes_for(zt_vector up) {
    up = zt_normalize(up);
    zt_vector front = fabs(up.z) < 0.9 ? (zt_vector){0, 0, 1} : (zt_vector){0, -1, 0};
    front = zt_normalize(zt_add_scaled(front, up, -zt_dot(front, up)));
    return (zt_model_axes){zt_cross(up, front), up, front};
}

static bool is_flat_across(zt_vector size, zt_vector axis) {
    const zt_vector magnitudes = {fabs(axis.x), fabs(axis.y), fabs(axis.z)};
    return zt_dot(size, magnitudes) < 0.15 * zt_length(size) || zt_length(size) == 0;
}

/* The eye lies to the front, to the right and above. It faces a flat model more squarely. */
static zt_vector three_quarter_view(zt_model_axes axes, zt_vector size) {
    const bool faces_front = is_flat_across(size, axes.front);
    const double rightward = is_flat_across(size, axes.right) && !faces_front ? 1.6 : 0.6;
    const double upward = is_flat_across(size, axes.up) && !faces_front ? 0.9 : 0.4;
    const zt_vector level = zt_normalize(zt_add_scaled(axes.front, axes.right, rightward));
    return zt_normalize(zt_add_scaled(level, axes.up, upward));
}

zt_vector zt_direction_to_eye(zt_named_view view, zt_model_axes axes, zt_vector size) {
    if (view == ZT_VIEW_AUTO)
        return three_quarter_view(axes, size);
    const zt_vector level =
        zt_add_scaled(zt_scale(axes.front, views[view].front), axes.right, views[view].right);
    return zt_normalize(zt_add_scaled(level, axes.up, views[view].up));
}

zt_vector zt_image_up(zt_vector up, zt_vector to_eye) {
    const zt_model_axes axes = zt_model_axes_for(up);
    if (!(zt_length(zt_cross(to_eye, axes.up)) <= 1e-9 * zt_length(to_eye)))
        return up;
    return zt_scale(axes.front, zt_dot(to_eye, axes.up) > 0 ? -1 : 1);
}
