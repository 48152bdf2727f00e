/* Making and checking cameras. */
#include "scene/camera.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/vector.h"

#include <string.h>

static bool all_finite(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

bool zt_camera_distorts(const zt_camera *camera) {
    const zt_distortion *d = &camera->distortion;
    return d->k1 != 0 || d->k2 != 0 || d->p1 != 0 || d->p2 != 0 || d->k3 != 0 || d->k4 != 0 ||
           d->k5 != 0 || d->k6 != 0 || d->fisheye || d->r8 != 0;
}

static zt_status check_lens(const zt_camera *camera, zt_error *error) {
    if (camera->projection != ZT_PERSPECTIVE && camera->projection != ZT_ORTHOGRAPHIC)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown projection");
    if (!(camera->fx >= 1e-24 && camera->fx <= 1e24 && camera->fy >= 1e-24 && camera->fy <= 1e24))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "fx and fy must lie between 1e-24 and 1e24");
    if (!(fabs(camera->cx) <= 1e9 && fabs(camera->cy) <= 1e9))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "cx and cy must lie within 1e9 pixels");
    const zt_distortion *d = &camera->distortion;
    const double terms[] = {d->k1, d->k2, d->p1, d->p2, d->k3, d->k4, d->k5, d->k6, d->r8};
    if (!all_finite(terms, sizeof terms / sizeof *terms))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the lens distortion is not finite");
    if (d->fisheye && (d->p1 != 0 || d->p2 != 0 || d->k5 != 0 || d->k6 != 0 || d->r8 != 0))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a fisheye lens takes only k1 to k4");
    if (zt_camera_distorts(camera) && camera->projection != ZT_PERSPECTIVE)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "lens distortion needs a perspective camera");
    return ZT_OK;
}

zt_status zt_check_frame_size(int width, int height, zt_error *error) {
    if (width < 1 || height < 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "an image of %dx%d has no pixels", width, height);
    if (width > ZT_MAX_IMAGE_SIZE || height > ZT_MAX_IMAGE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "an image of %dx%d is past the limit of %d a side",
                       width, height, ZT_MAX_IMAGE_SIZE);
    return ZT_OK;
}

zt_status zt_camera_check(const zt_camera *camera, zt_camera *checked, zt_error *error) {
    zt_status status = zt_check_frame_size(camera->width, camera->height, error);
    status = status ? status : check_lens(camera, error);
    if (status)
        return status;
    if (!all_finite(camera->pose, 12) || !isnormal(zt_affine_determinant(camera->pose)))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the camera's pose is singular or not finite");
    if (!(camera->near_distance >= 0 && camera->far_distance >= 0))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the near and far distances cannot be negative");
    const double near = fmax(camera->near_distance, ZT_LEAST_DEPTH);
    const double far = camera->far_distance > 0 ? fmin(camera->far_distance, ZT_GREATEST_DEPTH)
                                                : ZT_GREATEST_DEPTH;
    if (near >= far)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the far distance must exceed the near distance");
    *checked = *camera;
    checked->near_distance = near;
    checked->far_distance = far;
    return ZT_OK;
}

static zt_status keep_if_valid(const zt_camera *made, zt_camera *camera, zt_error *error) {
    zt_camera checked;
    const zt_status status = zt_camera_check(made, &checked, error);
    if (!status)
        *camera = *made;
    return status;
}

static zt_status aim(const zt_view_desc *view, double pose[12], zt_error *error) {
    const zt_vector eye = zt_vector_of(view->eye);
    zt_vector forward = zt_subtract(zt_vector_of(view->target), eye);
    zt_vector up = zt_vector_of(view->up);
    if (up.x == 0 && up.y == 0 && up.z == 0)
        up.y = 1;
    if (!isnormal(zt_length(forward)) || !isnormal(zt_length(up)))
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "eye, target and up must be finite, and the eye apart from the target");
    forward = zt_normalize(forward);
    zt_vector right = zt_cross(forward, up);
    if (zt_length(right) <= 1e-12 * zt_length(up))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the view runs along the up direction");
    right = zt_normalize(right);
    const zt_vector axes[3] = {right, zt_cross(forward, right), forward};
    for (size_t i = 0; i < 3; i++) {
        const double row[4] = {axes[i].x, axes[i].y, axes[i].z, -zt_dot(axes[i], eye)};
        memcpy(pose + 4 * i, row, sizeof row);
    }
    return ZT_OK;
}

/* From the power series, since the last bit of libm's tangent varies between machines. */
static double cotangent(double radians) {
    double sine = 1, cosine = 1;
    for (int term = 30; term > 0; term -= 2) {
        sine = 1 - sine * radians * radians / (term * (term + 1));
        cosine = 1 - cosine * radians * radians / (term * (term - 1));
    }
    return cosine / (sine * radians);
}

static zt_status look_at(const zt_view_desc *view, zt_camera *camera, zt_error *error) {
    if (!(view->fov_degrees >= 0 && view->fov_degrees < 180))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the field of view must be under 180 degrees");
    if (!(view->ortho_height >= 0))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the orthographic height cannot be negative");
    const bool orthographic = view->ortho_height > 0;
    const double fov_degrees = view->fov_degrees > 0 ? view->fov_degrees : 45;
    const double focal = orthographic ? view->height / view->ortho_height
                                      : 0.5 * view->height * cotangent(fov_degrees * (M_PI / 360));
    zt_camera made = {.width = view->width,
                      .height = view->height,
                      .projection = orthographic ? ZT_ORTHOGRAPHIC : ZT_PERSPECTIVE,
                      .fx = focal,
                      .fy = focal,
                      .cx = 0.5 * view->width,
                      .cy = 0.5 * view->height,
                      .near_distance = view->near_distance,
                      .far_distance = view->far_distance};
    const zt_status status = aim(view, made.pose, error);
    return status ? status : keep_if_valid(&made, camera, error);
}

zt_status zt_camera_look_at(const zt_view_desc *view, zt_camera *camera, zt_error *error) {
    if (!view || !camera)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the view or the camera is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status = look_at(view, camera, error);
    zt_restore_float_mode(mode);
    return status;
}

/* OpenGL's eye space has y up and looks along -z. A point in front of it at the distance d = -z has
 * the clip coordinates, with the projection's columns numbered from 0 to 3,
 *
 *     x' = p[0] x - p[8] d + p[12],  y' = p[5] y - p[9] d + p[13],  z' = p[14] - p[10] d,
 *     w' = p[15] - p[11] d,
 *
 * and lands on the pixel ((1 + x'/w') width / 2, (1 - y'/w') height / 2). The near and far
 * distances are where z' is -w' and w'. */
static zt_status from_opengl(const double v[16], const double p[16], int width, int height,
                             zt_camera *camera, zt_error *error) {
    if (!all_finite(v, 16) || v[3] != 0 || v[7] != 0 || v[11] != 0 || v[15] != 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the view matrix is not finite, or its last row is not 0 0 0 1: is it "
                       "transposed?");
    const bool perspective = p[11] != 0;
    const double w = perspective ? -p[11] : p[15];
    if (!all_finite(p, 16) || p[1] != 0 || p[2] != 0 || p[3] != 0 || p[4] != 0 || p[6] != 0 ||
        p[7] != 0 || !(w > 0 && p[0] != 0 && p[5] != 0) ||
        (perspective ? p[12] != 0 || p[13] != 0 || p[15] != 0 : p[8] != 0 || p[9] != 0))
        return zt_fail(
            error, ZT_ERROR_ARGUMENT,
            "the projection is not one that glFrustum or glOrtho makes: is it transposed?");
    zt_camera made = {.width = width,
                      .height = height,
                      .projection = perspective ? ZT_PERSPECTIVE : ZT_ORTHOGRAPHIC,
                      .fx = 0.5 * width * fabs(p[0]) / w,
                      .fy = 0.5 * height * fabs(p[5]) / w,
                      .cx = 0.5 * width * (1 + (p[12] - p[8]) / w),
                      .cy = 0.5 * height * (1 - (p[13] - p[9]) / w),
                      .near_distance = (p[14] + p[15]) / (p[10] + p[11])};
    /* Rounding leaves a far plane that is meant to be at infinity on either side of it. */
    const bool endless = perspective && p[10] >= p[11];
    made.far_distance = endless ? 0 : (p[14] - p[15]) / (p[10] - p[11]);
    if (!((made.near_distance >= 0 || !perspective) &&
          (endless ? p[10] < 0 : made.far_distance > made.near_distance)))
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the projection's near plane is behind the eye, or its depth is reversed");
    /* Focal lengths are positive, so a projection that mirrors the image does that in the pose. */
    const double signs[3] = {copysign(1, p[0]), -copysign(1, p[5]), -1};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            made.pose[4 * row + column] = signs[row] * v[4 * column + row];
    /* Depths are positive too. With parallel rays the eye can step back, and see the same. */
    if (made.near_distance < 0) {
        made.pose[11] -= made.near_distance;
        made.far_distance -= made.near_distance;
        made.near_distance = 0;
    }
    return keep_if_valid(&made, camera, error);
}

zt_status zt_camera_from_opengl(const double view[16], const double projection[16], int width,
                                int height, zt_camera *camera, zt_error *error) {
    if (!view || !projection || !camera)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a matrix or the camera is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status = from_opengl(view, projection, width, height, camera, error);
    zt_restore_float_mode(mode);
    return status;
}
