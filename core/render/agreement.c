/* The rule of docs/pixels.md by which two renderings agree at a pixel. */
#include "base/error.h"
#include "base/parallel.h"
#include "methods/object_space/frustum.h"
#include "render/pixel.h"
#include "render/renderer.h"
#include "scene/camera.h"

#include <ztile/inspect.h>

static const float depth_tolerance = 1e-4F;     /* as a share of the greater depth */
static const double edge_tolerance = 1.0 / 128; /* in pixels: twice the step of snapping */

/* The points are in the image, and their z is ignored. */
static double distance_to_segment(zt_vector point, zt_vector from, zt_vector to) {
    point.z = from.z = to.z = 0;
    const zt_vector edge = zt_subtract(to, from), offset = zt_subtract(point, from);
    const double along = zt_clamp(zt_dot(offset, edge) / zt_dot(edge, edge), 0, 1);
    return zt_length(zt_subtract(offset, zt_scale(edge, along)));
}

/* The triangle is clipped first, so a cut by the near or far plane counts as an edge too. The ids
 * may come from another renderer, and one that names no triangle has no edges. */
static bool near_an_edge(const zt_scene *scene, const zt_camera *camera, zt_pixel_id id,
                         zt_vector sample) {
    const zt_instance *instance = zt_scene_instance(scene, (size_t)id.instance);
    if (!instance || instance->hidden || (size_t)id.triangle >= instance->mesh->desc.triangle_count)
        return false;
    zt_vector corners[3], outline[ZT_CLIPPED_CORNERS];
    (void)zt_read_triangle(&(zt_triangle_reader){.scene = scene, .camera = camera},
                           zt_triangles_before(scene, (size_t)id.instance) + (size_t)id.triangle,
                           corners);
    const size_t count =
        zt_frustum_project(&(zt_frustum){.camera = *camera}, (zt_facet){corners, 3}, outline);
    for (size_t i = 0; i < count; i++)
        if (distance_to_segment(sample, outline[i], outline[(i + 1) % count]) <= edge_tolerance)
            return true;
    return false;
}

static bool agree_at(const zt_scene *scene, const zt_camera *camera, const zt_images images[2],
                     int x, int y) {
    const zt_pixel_id a = zt_pixel_id_at(&images[0], x, y), b = zt_pixel_id_at(&images[1], x, y);
    if (zt_same_id(a, b))
        return true;
    const float depth_a = zt_pixel_depth(&images[0], x, y);
    const float depth_b = zt_pixel_depth(&images[1], x, y);
    const float greater = fmaxf(depth_a, depth_b);
    const zt_vector sample = {x + 0.5, y + 0.5, 0};
    return (isnormal(greater) && fabsf(depth_a - depth_b) <= depth_tolerance * greater) ||
           near_an_edge(scene, camera, a, sample) || near_an_edge(scene, camera, b, sample);
}

static zt_status compare(const zt_scene *scene, const zt_camera *camera, zt_images images[2],
                         uint8_t *mask, size_t *count, zt_error *error) {
    for (int i = 0; i < 2; i++)
        if (!images[i].depth.pixels || !images[i].ids.pixels || !images[i].instances.pixels)
            return zt_fail(error, ZT_ERROR_ARGUMENT, "comparing needs depth, ids and instances");
    zt_frame_desc frame;
    zt_status status = zt_check_frame(&(zt_frame_desc){.camera = *camera}, &frame, error);
    for (int i = 0; i < 2 && !status; i++)
        status = zt_check_images(&images[i], &frame, &images[i], error);
    if (status)
        return status;
    if (zt_camera_distorts(camera))
        return zt_fail(error, ZT_ERROR_UNSUPPORTED, "comparing needs a lens without distortion");
    *count = 0;
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++) {
            const bool disagrees = !agree_at(scene, &frame.camera, images, x, y);
            *count += disagrees;
            if (mask)
                *mask++ = disagrees;
        }
    return ZT_OK;
}

zt_status zt_images_compare(const zt_scene *scene, const zt_camera *camera, const zt_images *first,
                            const zt_images *second, uint8_t *mask, size_t *count,
                            zt_error *error) {
    if (!scene || !camera || !first || !second || !count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "only the mask of a comparison may be NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status =
        compare(scene, camera, (zt_images[]){*first, *second}, mask, count, error);
    zt_restore_float_mode(mode);
    return status;
}
