/* Derives a frame's constants from its camera and its scene. */
#include "raster/constants.h"

_Static_assert((ZT_MAX_IMAGE_SIZE / 2 + ZT_ORIGIN_REACH + 1) * ZT_SUBPIXELS < ZT_GUARD_BAND,
               "the guard band lies outside every image");

static int32_t choose_origin(double principal_point, int size) {
    const double centre = 0.5 * size;
    const double held =
        zt_clamp(principal_point, centre - ZT_ORIGIN_REACH, centre + ZT_ORIGIN_REACH);
    return (int32_t)lrint(held * ZT_SUBPIXELS);
}

/* Rounding a position relative to the eye moves it by about focal length / 2^23 pixels, which past
 * this is more than snapping does. An orthographic eye may be any distance away. */
static bool is_remote(const zt_camera *camera) {
    const double focal = camera->fx > camera->fy ? camera->fx : camera->fy;
    return camera->projection == ZT_ORTHOGRAPHIC ||
           (focal > 1 << 14 && focal > 4 * (camera->width + camera->height));
}

zt_frame_constants zt_make_frame_constants(const zt_scene *scene, const zt_frame_desc *frame) {
    const zt_camera *camera = &frame->camera;
    const bool perspective = camera->projection == ZT_PERSPECTIVE;
    const bool clockwise_is_front = frame->front_face == ZT_CLOCKWISE;
    zt_frame_constants constants = {.view = {.width = camera->width,
                                             .height = camera->height,
                                             .origin_x = choose_origin(camera->cx, camera->width),
                                             .origin_y = choose_origin(camera->cy, camera->height),
                                             .near = (float)camera->near_distance,
                                             .far = (float)camera->far_distance,
                                             .perspective = perspective,
                                             .key_flip = perspective ? 0 : INT32_MAX},
                                    .remote_eye = is_remote(camera),
                                    .front_is_clockwise = clockwise_is_front,
                                    .instances = scene->kernel_instances,
                                    .id_table = zt_id_table_from(scene, 0)};
    for (int one_sided = 0; one_sided < 2; one_sided++) {
        const zt_cull cull = zt_cull_for(frame->cull, one_sided);
        constants.keeps_clockwise[one_sided] =
            cull != (clockwise_is_front ? ZT_CULL_FRONT : ZT_CULL_BACK);
        constants.keeps_counter_clockwise[one_sided] =
            cull != (clockwise_is_front ? ZT_CULL_BACK : ZT_CULL_FRONT);
    }
    memcpy(constants.pose, camera->pose, sizeof constants.pose);
    /* Under perspective the principal point is multiplied by depth, to be divided by it later. */
    const int column = perspective ? 2 : 3;
    constants.intrinsics[0] = camera->fx * ZT_SUBPIXELS;
    constants.intrinsics[column] = camera->cx * ZT_SUBPIXELS - constants.view.origin_x;
    constants.intrinsics[5] = camera->fy * ZT_SUBPIXELS;
    constants.intrinsics[4 + column] = camera->cy * ZT_SUBPIXELS - constants.view.origin_y;
    constants.intrinsics[10] = 1;
    return constants;
}

zt_id_table zt_id_table_from(const zt_scene *scene, size_t first) {
    if (!scene->slots.page_count)
        return (zt_id_table){.one_instance = true};
    const uint64_t first_slot = scene->kernel_instances[first].first_slot;
    return (zt_id_table){scene->slots.pages + (first_slot >> scene->slots.page_bits), first_slot,
                         scene->slots.page_bits, scene->count == 1};
}
