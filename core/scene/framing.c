/* Framing: the nearest eye, or the least orthographic height, at which every vertex shows. */
#include "base/error.h"
#include "base/parallel.h"
#include "scene/camera.h"
#include "scene/directions.h"
#include "scene/extent.h"

#include <ztile/framing.h>

enum { DEFAULT_WIDTH = 1024, DEFAULT_HEIGHT = 768 };

/* A longer lens flatters a model seen whole. A camera that the caller places gets the usual one. */
static const double framing_fov_degrees = 30;
/* The share of the image's width or height that the model fills. */
static const double fill = 0.9;

static const zt_framing_desc defaults;

typedef struct framing {
    const zt_framing_desc *desc;
    bool orbit;
    zt_camera lens; /* all of the camera but its pose */
    zt_extent extent;
    zt_vector size; /* of the scene's bounding box */
    double radius;  /* half of that box's diagonal */
    zt_vector eye, target, up;
    zt_vector back; /* the direction in which a chosen eye lies */
} framing;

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

/* The parts agree if their greatest axis is also their least. An empty part has no say. */
static zt_vector choose_up(const framing *view, const zt_scene *scene) {
    const zt_framing_desc *desc = view->desc;
    const double own = desc->z_up && !desc->up_axis ? ZT_UP_PLUS_Z : desc->up_axis;
    const bool has_say = !desc->combine_maxima || zt_scene_instance_count(scene);
    double extremes[2] = {has_say ? own : -INFINITY, has_say ? -own : -INFINITY};
    combine(view, extremes, 2);
    if (desc->up)
        return zt_vector_of(desc->up);
    return zt_up_axis_direction(extremes[0] == -extremes[1] ? (zt_up_axis)extremes[0]
                                                            : ZT_UP_PLUS_Y);
}

/* ---- Choosing the eye and the target ---- */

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
    view->back = zt_direction_to_eye(view->desc->view, zt_model_axes_for(view->up), view->size);
    const zt_vector up = zt_normalize(view->up), back = view->back;
    const zt_vector right = zt_normalize(zt_cross(zt_image_up(up, back), back));
    const zt_vector above = zt_cross(back, right);
    const zt_vector directions[ZT_SUPPORT_DIRECTIONS] = {
        zt_add_scaled(right, back, slopes[0]), zt_add_scaled(zt_scale(right, -1), back, slopes[0]),
        zt_add_scaled(above, back, slopes[1]), zt_add_scaled(zt_scale(above, -1), back, slopes[1]),
        back};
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
        zt_add_scaled(zt_add_scaled(view->target, right, shift[0]), above, shift[1]);
    view->eye = zt_add_scaled(shifted, back, fmax(distance, 0.1 * view->radius));
    /* The target follows the shift, but an orbit's has to stay on its axis. An orbit that is seen
     * along that axis is symmetrical, and has no shift. */
    if (!view->orbit)
        view->target = shifted;
    else if (zt_dot(up, above) > 1e-9)
        view->target = zt_add_scaled(view->target, up, shift[1] / zt_dot(up, above));
}

static void suit_the_scene(framing *view) {
    const zt_support_query axes = {.transform = (double[12]){[0] = 1, [5] = 1, [10] = 1}};
    const zt_support box = of_all_parts(view, zt_extent_support(&view->extent, axes, true));
    view->size = zt_add(zt_vector_of(box.along), zt_vector_of(box.along + 3));
    view->radius = zt_length(view->size) > 0 ? zt_length(view->size) / 2 : 1;
    if (!view->desc->target)
        view->target = zt_add_scaled(zt_vector_of(box.along), view->size, -0.5);
    if (!view->desc->eye)
        place_eye(view);
    else if (zt_length(zt_subtract(view->target, view->eye)) == 0)
        /* An eye in the scene's very middle looks straight ahead. */
        view->target = zt_add_scaled(view->eye, zt_model_axes_for(view->up).front, -view->radius);
}

static void choose_viewpoint(framing *view, const zt_scene *scene) {
    const zt_framing_desc *desc = view->desc;
    view->up = choose_up(view, scene);
    view->eye = desc->eye ? zt_vector_of(desc->eye) : (zt_vector){0};
    view->target = desc->target ? zt_vector_of(desc->target) : (zt_vector){0};
    if (!desc->eye || !desc->target)
        suit_the_scene(view);
}

/* ---- Making the cameras ---- */

static zt_status make_lens(const zt_framing_desc *desc, zt_camera *lens, zt_error *error) {
    const bool placed = desc->eye || desc->pose;
    const zt_view_desc view = {
        .width = desc->width ? desc->width : DEFAULT_WIDTH,
        .height = desc->height ? desc->height : DEFAULT_HEIGHT,
        .eye = {0, 0, 1},
        .fov_degrees = desc->fov_degrees != 0 || placed ? desc->fov_degrees : framing_fov_degrees,
        .ortho_height = desc->ortho_fit ? 1 : desc->ortho_height,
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
    return zt_add_scaled(zt_scale(tangent, sin(angle)), zt_cross(axis, tangent), 1 - cos(angle));
}

static zt_status aim(const framing *view, double angle, zt_camera *camera, zt_error *error) {
    const zt_vector axis = zt_normalize(view->up), arm = zt_subtract(view->eye, view->target);
    /* A caller who gives both the eye and the up direction gets exactly those, or an error. */
    const bool named = view->desc->view != ZT_VIEW_AUTO;
    zt_vector up = view->desc->up && !named ? view->up : zt_image_up(view->up, arm);
    up = zt_add(up, rotation_shift(up, axis, angle));
    const zt_vector eye = zt_add(view->eye, rotation_shift(arm, axis, angle));
    /* A named view is turned by its own direction, since the difference of two rounded points would
     * not be exactly square-on. It is moved to the eye afterwards. */
    const zt_vector from =
        named ? zt_add(view->back, rotation_shift(view->back, axis, angle)) : eye;
    const zt_vector to = named ? (zt_vector){0} : view->target;
    const zt_view_desc desc = {.width = 1,
                               .height = 1,
                               .eye = {from.x, from.y, from.z},
                               .target = {to.x, to.y, to.z},
                               .up = {up.x, up.y, up.z}};
    zt_camera aimed = {0};
    const zt_status status = zt_camera_look_at(&desc, &aimed, error);
    for (double *row = aimed.pose; named && row < aimed.pose + 12; row += 4)
        row[3] = -zt_dot(zt_vector_of(row), eye);
    *camera = view->lens;
    memcpy(camera->pose, aimed.pose, sizeof aimed.pose);
    return status;
}

/* The pixels to a unit at which the scene reaches the margin of these orthographic cameras. The
 * first one's pose stands for a whole orbit. */
static double fitting_scale(const framing *view, const zt_camera *first) {
    const zt_vector right = zt_vector_of(first->pose), down = zt_vector_of(first->pose + 4);
    const zt_vector directions[ZT_SUPPORT_DIRECTIONS] = {
        right, down, {0, 0, 0}, zt_scale(right, -1), zt_scale(down, -1)};
    const zt_support_query in_camera = {.transform = first->pose};
    const zt_support reach =
        view->orbit ? reach_from_target(view, right, directions)
                    : of_all_parts(view, zt_extent_support(&view->extent, in_camera, false));
    const double half_width = fmax(reach.along[0], reach.along[3]);
    const double half_height = fmax(reach.along[1], reach.along[4]);
    const double units_per_pixel = fmax(half_width / first->cx, half_height / first->cy) / fill;
    /* A scene that is a point in this view keeps the lens that it has. */
    return units_per_pixel > 0 ? 1 / units_per_pixel : first->fx;
}

static zt_status make_cameras(framing *view, const zt_scene *scene, zt_camera *cameras,
                              size_t count, zt_error *error) {
    zt_status status = ZT_OK;
    if (view->desc->pose)
        cameras[0] = view->lens;
    else
        choose_viewpoint(view, scene);
    for (size_t i = 0; i < count && !status && !view->desc->pose; i++)
        status = aim(view, 2 * M_PI * (double)i / (double)count, &cameras[i], error);
    if (status || !view->desc->ortho_fit)
        return status;
    const double scale = fitting_scale(view, cameras);
    for (size_t i = 0; i < count; i++)
        cameras[i].fx = cameras[i].fy = scale;
    return zt_camera_check(cameras, &(zt_camera){0}, error);
}

static zt_status check_framing(const zt_framing_desc *desc, size_t count, zt_error *error) {
    if (!zt_up_axis_name(desc->up_axis))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "up axis %d is unknown", (int)desc->up_axis);
    if (!zt_named_view_name(desc->view))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "view %d is unknown", (int)desc->view);
    if (desc->view != ZT_VIEW_AUTO && (desc->eye || desc->pose))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a named view cannot go with an eye or a pose");
    if (desc->ortho_fit && (desc->ortho_height != 0 || desc->fov_degrees != 0 || desc->fx != 0))
        return zt_fail(
            error, ZT_ERROR_ARGUMENT,
            "an orthographic fit cannot go with a height, a field of view or intrinsics");
    if (desc->pose && count > 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a pose has no target to orbit");
    return ZT_OK;
}

zt_status zt_camera_fit(const zt_scene *scene, const zt_framing_desc *desc, zt_camera *cameras,
                        size_t count, zt_error *error) {
    desc = desc ? desc : &defaults;
    if (!scene || !cameras || !count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "framing needs a scene and at least one camera");
    zt_status status = check_framing(desc, count, error);
    if (status)
        return status;
    const zt_float_mode mode = zt_enter_float_mode();
    framing view = {.desc = desc, .orbit = count > 1};
    status = make_lens(desc, &view.lens, error);
    const bool measures = desc->ortho_fit || !(desc->pose || (desc->eye && desc->target));
    if (!status && measures &&
        in_any_part(&view, !zt_extent_init(&view.extent, scene, desc->threads)))
        status = zt_out_of_memory(error);
    if (!status)
        status = make_cameras(&view, scene, cameras, count, error);
    zt_extent_release(&view.extent);
    zt_restore_float_mode(mode);
    return status;
}

zt_status zt_framing_up(const zt_scene *scene, const zt_framing_desc *desc, double up[3],
                        zt_error *error) {
    const framing view = {.desc = desc ? desc : &defaults};
    if (!scene || !up)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene or the direction is NULL");
    const zt_status status = check_framing(view.desc, 1, error);
    if (!status) {
        const zt_vector chosen = choose_up(&view, scene);
        memcpy(up, (double[]){chosen.x, chosen.y, chosen.z}, 3 * sizeof *up);
    }
    return status;
}
