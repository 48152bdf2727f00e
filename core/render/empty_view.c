/* Noticing that a view sees nothing, and following its triangles to where they are lost. */
#include "base/error.h"
#include "base/parallel.h"
#include "methods/object_space/frustum.h"
#include "render/renderer.h"
#include "scene/camera.h"

#include <ztile/inspect.h>

/* ---- Images ---- */

/* Whether every pixel is `words` copies of `nothing`, in the bits of `mask`. Rows are taken from
 * the middle on, since that is where a model usually is. */
static bool holds_only(zt_image image, const zt_camera *camera, size_t words, uint32_t nothing,
                       uint32_t mask) {
    const size_t row_words = (size_t)camera->width * words, height = (size_t)camera->height;
    const size_t stride = image.row_stride ? image.row_stride : row_words * sizeof nothing;
    uint32_t difference = 0;
    for (size_t y = 0; image.pixels && y < height && !(difference & mask); y++) {
        const char *row = (const char *)image.pixels + (y + height / 2) % height * stride;
        for (size_t x = 0; x < row_words; x++) {
            uint32_t word;
            memcpy(&word, row + x * sizeof word, sizeof word);
            difference |= word ^ nothing;
        }
    }
    return !(difference & mask);
}

bool zt_images_are_empty(const zt_frame_desc *frame, const zt_images *images) {
    const zt_camera *camera = &frame->camera;
    const uint32_t all = UINT32_MAX, alpha = 0xFF000000;
    uint32_t background;
    memcpy(&background, frame->background, sizeof background);
    return (images->color.pixels || images->depth.pixels || images->ids.pixels ||
            images->instances.pixels || images->normals.pixels || images->barycentrics.pixels ||
            images->base_colors.pixels || images->positions.pixels) &&
           /* A fully transparent pixel has no colour to compare. */
           holds_only(images->color, camera, 1, background, background & alpha ? all : alpha) &&
           holds_only(images->depth, camera, 1, 0, all) &&
           holds_only(images->ids, camera, 1, all, all) &&
           holds_only(images->instances, camera, 1, all, all) &&
           holds_only(images->normals, camera, 3, 0, all) &&
           holds_only(images->barycentrics, camera, 3, 0, all) &&
           holds_only(images->base_colors, camera, 1, 0, all) &&
           holds_only(images->positions, camera, 3, 0, all);
}

/* ---- Causes ---- */

enum {
    MOST_TRIANGLES = 1 << 17,
    /* A model with less area than this, in pixels, can easily lie between their centres. */
    SMALL_AREA = 8
};

/* A polygon counts as a line if its area is less than this share of its squared sides. */
static const double flat_share = 1e-9;

/* 0 for a polygon that is a line but for rounding. */
static double image_area(const zt_vector *corners, size_t count) {
    double doubled = 0, squared_sides = 0;
    for (size_t i = 1; i < count; i++) {
        const zt_vector from = zt_subtract(corners[i - 1], corners[0]);
        const zt_vector to = zt_subtract(corners[i], corners[0]);
        doubled += zt_cross(from, to).z;
        squared_sides += zt_dot_xy(to, to);
    }
    return fabs(doubled) > flat_share * squared_sides ? fabs(doubled) / 2 : 0;
}

/* The corners are in camera space. A triangle that nothing removes adds to `area`. */
static zt_empty_cause follow_triangle(const zt_frustum *frustum, const zt_vector corners[3],
                                      const zt_triangle_reader *reader, double *area) {
    if (!zt_is_finite(corners[0]) || !zt_is_finite(corners[1]) || !zt_is_finite(corners[2]))
        return ZT_EMPTY_NO_TRIANGLES;
    if (corners[0].z <= 0 && corners[1].z <= 0 && corners[2].z <= 0)
        return ZT_EMPTY_BEHIND;

    /* The near and far planes are put back one at a time, to see which of them removes it. */
    const zt_facet facet = {corners, 3};
    zt_vector projected[ZT_CLIPPED_CORNERS];
    zt_frustum open = *frustum;
    open.camera.near_distance = ZT_LEAST_DEPTH;
    open.camera.far_distance = ZT_GREATEST_DEPTH;
    if (!zt_frustum_project(&open, facet, projected))
        return ZT_EMPTY_OUTSIDE;
    open.camera.near_distance = frustum->camera.near_distance;
    if (!zt_frustum_project(&open, facet, projected))
        return ZT_EMPTY_TOO_NEAR;
    const size_t count = zt_frustum_project(frustum, facet, projected);
    if (!count)
        return ZT_EMPTY_TOO_FAR;

    const double own_area = image_area(projected, count);
    if (own_area == 0 || zt_frustum_facing(frustum, corners) == ZT_EDGE_ON)
        return ZT_EMPTY_EDGE_ON;
    if (zt_frustum_culls(frustum, corners, reader))
        return ZT_EMPTY_CULLED;
    *area += own_area;
    return ZT_EMPTY_TOO_SMALL;
}

static zt_empty_cause follow_scene(const zt_scene *scene, const zt_frame_desc *frame) {
    const zt_frustum frustum = {
        .camera = frame->camera, .cull = frame->cull, .front_face = frame->front_face};
    zt_triangle_reader reader = {
        .scene = scene, .camera = &frame->camera, .streams = frame->stream};
    const uint64_t step = scene->triangle_count / MOST_TRIANGLES + 1;
    zt_empty_cause cause = ZT_EMPTY_NO_TRIANGLES;
    double area = 0;
    for (uint64_t triangle = 0; triangle < scene->triangle_count; triangle += step) {
        zt_vector corners[3];
        (void)zt_read_triangle(&reader, triangle, corners);
        const zt_empty_cause own = follow_triangle(&frustum, corners, &reader, &area);
        cause = own > cause ? own : cause;
    }
    return area * (double)step < SMALL_AREA ? cause : ZT_EMPTY_INVISIBLE;
}

zt_status zt_explain_empty_view(const zt_scene *scene, const zt_frame_desc *frame,
                                zt_empty_cause *cause, zt_error *error) {
    if (!scene || !frame || !cause)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene, the frame or the cause is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    zt_frame_desc checked;
    const zt_status status = zt_check_frame(frame, &checked, error);
    if (!status)
        *cause = follow_scene(scene, &checked);
    zt_restore_float_mode(mode);
    return status;
}

const char *zt_empty_cause_text(zt_empty_cause cause) {
    static const char *const texts[ZT_EMPTY_CAUSE_COUNT] = {
        [ZT_EMPTY_NO_TRIANGLES] = "the model has no triangles with finite coordinates",
        [ZT_EMPTY_BEHIND] = "the model is behind the camera",
        [ZT_EMPTY_OUTSIDE] = "the model is outside the field of view",
        [ZT_EMPTY_TOO_NEAR] = "the model is nearer than the near distance",
        [ZT_EMPTY_TOO_FAR] = "the model is beyond the far distance",
        [ZT_EMPTY_EDGE_ON] = "the triangles in view are seen edge-on or have no area",
        [ZT_EMPTY_CULLED] = "every triangle in view is culled",
        [ZT_EMPTY_TOO_SMALL] = "the model is too small or too far away to cover a pixel",
        [ZT_EMPTY_INVISIBLE] =
            "what is in view is transparent, thinner than a pixel, or the background's colour"};
    return (unsigned)cause < ZT_EMPTY_CAUSE_COUNT ? texts[cause] : "unknown";
}
