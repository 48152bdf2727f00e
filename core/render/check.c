/* Checks what a caller asks of a frame, and fills in the defaults. */
#include "base/error.h"
#include "render/lights.h"
#include "render/renderer.h"
#include "scene/camera.h"

zt_status zt_check_frame(const zt_frame_desc *desc, zt_frame_desc *checked, zt_error *error) {
    *checked = *desc;
    const zt_status status = zt_camera_check(&desc->camera, &checked->camera, error);
    if (status)
        return status;
    if ((unsigned)desc->method >= ZT_METHOD_COUNT || (unsigned)desc->cull > ZT_CULL_MATERIAL ||
        (unsigned)desc->front_face > ZT_CLOCKWISE || (unsigned)desc->shading > ZT_SHADING_FLAT ||
        (unsigned)desc->measure > ZT_MEASURE_ALL)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "unknown method, cull, front face, shading or measure");
    if (!desc->samples)
        checked->samples = 1;
    if (checked->samples != 1 && checked->samples != 4 && checked->samples != 8)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a pixel has 1, 4 or 8 samples, not %d",
                       desc->samples);
    if (desc->method == ZT_METHOD_BACKFACE && desc->cull != ZT_CULL_FRONT)
        checked->cull = ZT_CULL_BACK;
    if (zt_camera_distorts(&desc->camera)) {
        if (desc->method != ZT_METHOD_ZBUFFER && desc->method != ZT_METHOD_RAYCAST)
            return zt_fail(error, ZT_ERROR_UNSUPPORTED, "the %s method cannot draw lens distortion",
                           zt_method_name(desc->method));
        if (desc->occlusion_queries)
            return zt_fail(error, ZT_ERROR_UNSUPPORTED,
                           "occlusion queries need a camera without lens distortion");
        checked->method = ZT_METHOD_RAYCAST;
    }
    return zt_check_lights(checked, error);
}

zt_status zt_check_image(const char *name, zt_image *image, int width, size_t pixel_bytes,
                         zt_error *error) {
    const size_t packed = (size_t)width * pixel_bytes;
    if (!image->row_stride)
        image->row_stride = packed;
    if (image->pixels &&
        (image->row_stride < packed || image->row_stride > PTRDIFF_MAX / ZT_MAX_IMAGE_SIZE))
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "a stride of %zu bytes does not suit %s rows of %zu", image->row_stride,
                       name, packed);
    return ZT_OK;
}

zt_status zt_check_images(const zt_images *images, const zt_frame_desc *frame, zt_images *checked,
                          zt_error *error) {
    *checked = images ? *images : (zt_images){0};
    const size_t samples = (size_t)frame->samples;
    const struct {
        const char *name;
        zt_image *image;
        size_t pixel_bytes;
    } all[] = {{"colour", &checked->color, 4},
               {"depth", &checked->depth, 4},
               {"id", &checked->ids, 4},
               {"instance", &checked->instances, 4},
               {"normal", &checked->normals, 12},
               {"barycentric", &checked->barycentrics, 12},
               {"key", &checked->keys, 4},
               {"sample key", &checked->sample_keys, 4 * samples},
               {"sample instance", &checked->sample_instances, 4 * samples},
               {"sample colour", &checked->sample_colors, 8 * samples},
               {"base colour", &checked->base_colors, 4},
               {"uv", &checked->uvs, 8},
               {"position", &checked->positions, 12}};
    zt_status status = ZT_OK;
    for (size_t i = 0; i < sizeof all / sizeof *all && !status; i++)
        status = zt_check_image(all[i].name, all[i].image, frame->camera.width, all[i].pixel_bytes,
                                error);
    return status;
}
