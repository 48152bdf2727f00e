/* Framing: a three-quarter view, from the nearest point at which every vertex shows. */
#include "base/error.h"
#include "base/parallel.h"
#include "scene/camera.h"
#include "scene/extent.h"

#include <ztile/framing.h>

enum { DEFAULT_WIDTH = 1024, DEFAULT_HEIGHT = 768 };

/* A longer lens flatters a model seen whole. A camera that the caller places gets the usual one. */
static const double framing_fov_degrees = 30;
/* The share of the image's width or height that the model fills. */
static const double fill = 0.9;

typedef struct framing {
    const zt_framing_desc *desc;
    bool orbit;
    zt_camera lens; /* all of the camera but its pose */
    zt_extent extent;
    zt_vector size; /* of the scene's bounding box */
    double radius;  /* half of that box's diagonal */
    zt_vector eye, target, up;
} framing;

static zt_vector add_scaled(zt_vector start, zt_vector direction, double factor) {
    return zt_add(start, zt_scale(direction, factor));
}

/* ---- A scene that may be in several parts ---- */

static void combine(const framing *view, double *values, int count) {
    if (view->desc->combine_maxima)
        view->desc->combine_maxima(view->desc->context, values, count);
}

static bool in_any_part(const framing *view, bool value) {
    double greatest = value;
    combine(view, &greatest, 1);
    return greatest > 0;
}

static zt_support of_all_parts(const framing *view, zt_support support) {
    combine(view, support.along, ZT_SUPPORT_DIRECTIONS);
    /* A scene with no finite vertex is framed as a point at the origin. */
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        support.along[i] = isfinite(support.along[i]) ? support.along[i] : 0;
    return support;
}

/* ---- The up axis ---- */

static const struct {
    const char *name;
    zt_vector direction;
} up_axes[] = {[ZT_UP_PLUS_Y] = {"+Y", {0, 1, 0}},   [ZT_UP_PLUS_Z] = {"+Z", {0, 0, 1}},
               [ZT_UP_PLUS_X] = {"+X", {1, 0, 0}},   [ZT_UP_MINUS_Y] = {"-Y", {0, -1, 0}},
               [ZT_UP_MINUS_Z] = {"-Z", {0, 0, -1}}, [ZT_UP_MINUS_X] = {"-X", {-1, 0, 0}}};

const char *zt_up_axis_name(zt_up_axis axis) {
    return (size_t)axis < sizeof up_axes / sizeof *up_axes ? up_axes[axis].name : NULL;
}

/* The parts agree if their greatest axis is also their least. An empty part has no say. */
static zt_vector default_up(const framing *view, const zt_scene *scene) {
    const zt_framing_desc *desc = view->desc;
    const double own = desc->z_up && !desc->up_axis ? ZT_UP_PLUS_Z : desc->up_axis;
    const bool has_say = !desc->combine_maxima || zt_scene_instance_count(scene);
    double extremes[2] = {has_say ? own : -INFINITY, has_say ? -own : -INFINITY};
    combine(view, extremes, 2);
    return up_axes[extremes[0] == -extremes[1] ? (int)extremes[0] : ZT_UP_PLUS_Y].direction;
}

/* ---- Choosing the eye and the target ---- */

/* The side that models face by custom: -Y when Z is up, and otherwise +Z. */
static zt_vector front_of(zt_vector up) {
    const zt_vector front = fabs(up.z) < 0.9 ? (zt_vector){0, 0, 1} : (zt_vector){0, -1, 0};
    return zt_normalize(add_scaled(front, up, -zt_dot(front, up)));
}

static bool is_flat_across(const framing *view, zt_vector axis) {
    const zt_vector magnitudes = {fabs(axis.x), fabs(axis.y), fabs(axis.z)};
    return zt_dot(view->size, magnitudes) < 0.3 * view->radius;
}

/* The eye lies to the front, to the right and above. It faces a flat model more squarely. */
static zt_vector direction_to_eye(const framing *view) {
    const zt_vector up = zt_normalize(view->up), front = front_of(up), right = zt_cross(up, front);
    const bool faces_front = is_flat_across(view, front);
    const double rightward = is_flat_across(view, right) && !faces_front ? 1.6 : 0.6;
    const double upward = is_flat_across(view, up) && !faces_front ? 0.9 : 0.4;
    return zt_normalize(add_scaled(zt_normalize(add_scaled(front, right, rightward)), up, upward));
}

/* The tangent of the angle from the axis to the margin, or 0 if the rays are parallel. */
static double slope(const zt_camera *lens, double focal, double centre, int pixels) {
    const double room = fmax(fmin(centre, pixels - centre), 0.05 * pixels);
    return lens->projection == ZT_PERSPECTIVE ? fill * room / focal : 0;
}

/* How far the scene reaches from the target in each direction. During an orbit every vertex sweeps
 * a circle about the up axis, and the point of that circle that reaches farthest is what counts. */
static zt_support reach_from_target(const framing *view, zt_vector right,
                                    const zt_vector directions[ZT_SUPPORT_DIRECTIONS]) {
    const zt_vector up = zt_normalize(view->up), axes[3] = {right, up, zt_cross(right, up)};
    double to_axes[12];
    for (size_t i = 0; i < 3; i++) {
        const double row[4] = {axes[i].x, axes[i].y, axes[i].z, -zt_dot(axes[i], view->target)};
        memcpy(to_axes + 4 * i, row, sizeof row);
    }
    zt_vector local[ZT_SUPPORT_DIRECTIONS];
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++) {
        const zt_vector d = zt_transform_direction(to_axes, directions[i]);
        local[i] = view->orbit ? (zt_vector){sqrt(d.x * d.x + d.z * d.z), d.y, 0} : d;
    }
    const zt_support_query query = {to_axes, local, view->orbit};
    return of_all_parts(view, zt_extent_support(&view->extent, query, false));
}

/* Moves the camera back from the target until the four sides of its frustum clear the scene.
 *
 * Let x run to the right of the target and z towards the eye. The frustum's right side, of slope s,
 * clears a point if x - eye.x <= s (eye.z - z), that is, if x + s z <= eye.x + s eye.z. The
 * greatest x + s z is the scene's support along right + s back. The other sides are alike. */
static void place_eye(framing *view) {
    const zt_camera *lens = &view->lens;
    const double slopes[2] = {slope(lens, lens->fx, lens->cx, lens->width),
                              slope(lens, lens->fy, lens->cy, lens->height)};
    const zt_vector up = zt_normalize(view->up), back = direction_to_eye(view);
    const zt_vector right = zt_normalize(zt_cross(up, back)), above = zt_cross(back, right);
    const zt_vector directions[ZT_SUPPORT_DIRECTIONS] = {
        add_scaled(right, back, slopes[0]), add_scaled(zt_scale(right, -1), back, slopes[0]),
        add_scaled(above, back, slopes[1]), add_scaled(zt_scale(above, -1), back, slopes[1]), back};
    const zt_support reach = reach_from_target(view, right, directions);

    /* The eye stays clear of the nearest vertex. Unless the target is given, it also shifts
     * sideways until opposite sides of the frustum have the same margin. */
    double distance = reach.along[4] + (slopes[0] > 0 ? 0.1 : 2) * view->radius, shift[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const double a = reach.along[2 * i], b = reach.along[2 * i + 1];
        shift[i] = view->desc->target ? 0 : (a - b) / 2;
        if (slopes[i] > 0)
            distance = fmax(distance, fmax(a - shift[i], b + shift[i]) / slopes[i]);
    }
    const zt_vector shifted =
        add_scaled(add_scaled(view->target, right, shift[0]), above, shift[1]);
    view->eye = add_scaled(shifted, back, fmax(distance, 0.1 * view->radius));
    /* The target follows the shift, but an orbit's has to stay on its axis. */
    view->target =
        view->orbit ? add_scaled(view->target, up, shift[1] / zt_dot(up, above)) : shifted;
}

static void suit_the_scene(framing *view) {
    const zt_support_query axes = {.transform = (double[12]){[0] = 1, [5] = 1, [10] = 1}};
    const zt_support box = of_all_parts(view, zt_extent_support(&view->extent, axes, true));
    view->size = zt_add(zt_vector_of(box.along), zt_vector_of(box.along + 3));
    view->radius = zt_length(view->size) > 0 ? zt_length(view->size) / 2 : 1;
    if (!view->desc->target)
        view->target = add_scaled(zt_vector_of(box.along), view->size, -0.5);
    if (!view->desc->eye)
        place_eye(view);
    else if (zt_length(zt_subtract(view->target, view->eye)) == 0)
        /* An eye in the scene's very middle looks straight ahead. */
        view->target = add_scaled(view->eye, front_of(zt_normalize(view->up)), -view->radius);
}

static zt_status choose_viewpoint(framing *view, const zt_scene *scene, zt_error *error) {
    const zt_framing_desc *desc = view->desc;
    const zt_vector customary_up = default_up(view, scene);
    view->up = desc->up ? zt_vector_of(desc->up) : customary_up;
    view->eye = desc->eye ? zt_vector_of(desc->eye) : (zt_vector){0};
    view->target = desc->target ? zt_vector_of(desc->target) : (zt_vector){0};
    if (desc->eye && desc->target)
        return ZT_OK;
    const bool failed = in_any_part(view, !zt_extent_init(&view->extent, scene, desc->threads));
    if (!failed)
        suit_the_scene(view);
    zt_extent_release(&view->extent);
    return failed ? zt_out_of_memory(error) : ZT_OK;
}

/* ---- Making the cameras ---- */

static zt_status make_lens(const zt_framing_desc *desc, zt_camera *lens, zt_error *error) {
    const bool placed = desc->eye || desc->pose;
    const zt_view_desc view = {
        .width = desc->width ? desc->width : DEFAULT_WIDTH,
        .height = desc->height ? desc->height : DEFAULT_HEIGHT,
        .eye = {0, 0, 1},
        .fov_degrees = desc->fov_degrees != 0 || placed ? desc->fov_degrees : framing_fov_degrees,
        .ortho_height = desc->ortho_height,
        .near_distance = desc->near_distance,
        .far_distance = desc->far_distance};
    const zt_status status = zt_camera_look_at(&view, lens, error);
    if (desc->fx != 0) {
        lens->fx = desc->fx;
        lens->fy = desc->fy;
        lens->cx = desc->cx;
        lens->cy = desc->cy;
    }
    if (desc->pose)
        memcpy(lens->pose, desc->pose, sizeof lens->pose);
    if (lens->projection == ZT_PERSPECTIVE)
        zt_remove_pose_scale(lens->pose);
    return status ? status : zt_camera_check(lens, &(zt_camera){0}, error);
}

/* How far `v` moves when it turns about the unit `axis`, by Rodrigues' rotation formula. */
static zt_vector rotation_shift(zt_vector v, zt_vector axis, double angle) {
    const zt_vector tangent = zt_cross(axis, v);
    return add_scaled(zt_scale(tangent, sin(angle)), zt_cross(axis, tangent), 1 - cos(angle));
}

static zt_status aim(const framing *view, double angle, zt_camera *camera, zt_error *error) {
    const zt_vector axis = zt_normalize(view->up), arm = zt_subtract(view->eye, view->target);
    zt_vector up = view->up;
    /* Straight down the default axis, the model's front is at the bottom of the image. */
    if (!view->desc->up && zt_length(zt_cross(arm, axis)) <= 1e-9 * zt_length(arm))
        up = zt_scale(front_of(axis), zt_dot(arm, axis) > 0 ? -1 : 1);
    up = zt_add(up, rotation_shift(up, axis, angle));
    const zt_vector eye = zt_add(view->eye, rotation_shift(arm, axis, angle));
    const zt_view_desc desc = {.width = 1,
                               .height = 1,
                               .eye = {eye.x, eye.y, eye.z},
                               .target = {view->target.x, view->target.y, view->target.z},
                               .up = {up.x, up.y, up.z}};
    zt_camera aimed = {0};
    const zt_status status = zt_camera_look_at(&desc, &aimed, error);
    *camera = view->lens;
    memcpy(camera->pose, aimed.pose, sizeof aimed.pose);
    return status;
}

zt_status zt_camera_fit(const zt_scene *scene, const zt_framing_desc *desc, zt_camera *cameras,
                        size_t count, zt_error *error) {
    static const zt_framing_desc defaults;
    desc = desc ? desc : &defaults;
    if (!scene || !cameras || !count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "framing needs a scene and at least one camera");
    if (!zt_up_axis_name(desc->up_axis))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "up axis %d is unknown", (int)desc->up_axis);
    if (desc->pose && count > 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a pose has no target to orbit");
    const zt_float_mode mode = zt_enter_float_mode();
    framing view = {.desc = desc, .orbit = count > 1};
    zt_status status = make_lens(desc, &view.lens, error);
    if (!status && desc->pose)
        cameras[0] = view.lens;
    else if (!status)
        status = choose_viewpoint(&view, scene, error);
    for (size_t i = 0; i < count && !status && !desc->pose; i++)
        status = aim(&view, 2 * M_PI * (double)i / (double)count, &cameras[i], error);
    zt_restore_float_mode(mode);
    return status;
}
