/* The entry to the effects: checks what is asked, and runs the passes in turn. */
#include "render/effects/effects.h"

#include "base/error.h"
#include "base/parallel.h"
#include "render/renderer.h"

#include <math.h>
#include <ztile/effects.h>

unsigned zt_effects_inputs(const zt_frame_desc *frame, const zt_effects_desc *effects) {
    if (!frame || !effects || !(effects->ambient_occlusion || effects->edges))
        return 0;
    return ZT_IMAGE_COLOR | ZT_IMAGE_DEPTH | (effects->edges ? ZT_IMAGE_NORMALS : 0);
}

static const char *missing_input(unsigned inputs, const zt_images *images) {
    if (inputs & ZT_IMAGE_COLOR && !images->color.pixels)
        return "colour";
    if (inputs & ZT_IMAGE_DEPTH && !images->depth.pixels)
        return "depth";
    return inputs & ZT_IMAGE_NORMALS && !images->normals.pixels ? "normal" : NULL;
}

/* Draws the frame again, with holes where blended surfaces are mostly clear. */
static zt_status draw_solids(zt_renderer *renderer, const zt_scene *scene,
                             const zt_frame_desc *desc, zt_images images, zt_error *error) {
    zt_frame frame = {.purpose = ZT_FOR_EFFECTS,
                      .renderer = renderer,
                      .scene = scene,
                      .desc = *desc,
                      .images = {.depth = images.depth, .normals = images.normals}};
    frame.desc.measure = ZT_MEASURE_NOTHING;
    frame.desc.occlusion_queries = false;
    const zt_profile profile = renderer->profile;
    zt_shader_set_sun(renderer->shader, NULL, true);
    const zt_status status = zt_draw_frame(&frame, error);
    zt_shader_set_sun(renderer->shader, NULL, false);
    renderer->profile = profile;
    return status;
}

/* Replaces the depth and normal images with ones of the renderer's own, if the scene needs that. */
static zt_status see_through(zt_renderer *renderer, const zt_frame_desc *frame,
                             const zt_effects_desc *effects, zt_images *images, zt_error *error) {
    if (!effects->scene || !effects->scene->blended_instances)
        return ZT_OK;
    const size_t width = (size_t)frame->camera.width, pixels = width * (size_t)frame->camera.height;
    float *memory =
        zt_scratch_reserve(&renderer->solids, pixels, (effects->edges ? 4 : 1) * sizeof *memory);
    if (!memory)
        return zt_out_of_memory(error);
    images->depth = (zt_image){memory, width * sizeof(float)};
    images->normals = (zt_image){effects->edges ? memory + pixels : NULL, width * sizeof(float[3])};
    return draw_solids(renderer, effects->scene, frame, *images, error);
}

static zt_status apply(zt_renderer *renderer, const zt_frame_desc *frame,
                       const zt_effects_desc *effects, const zt_images *images, zt_error *error) {
    const zt_camera *camera = &frame->camera;
    const float pixel_width = (float)(1 / sqrt(camera->fx * camera->fy));
    zt_stop stop = {.cancellation = frame->cancellation};
    const zt_effects_job job = {.kernels = renderer->kernels->effects,
                                .threads = renderer->desc.threads,
                                .frame = frame,
                                .images = images,
                                .stop = &stop,
                                .pixel_width = camera->projection == ZT_PERSPECTIVE
                                                   ? (zt_pixel_width){.per_depth = pixel_width}
                                                   : (zt_pixel_width){.fixed = pixel_width},
                                .image_size = sqrt((double)camera->width * camera->height)};
    /* Both passes' memory is found first, so that a failure leaves the picture as it was. */
    const size_t first = effects->ambient_occlusion ? zt_ambient_occlusion_bytes(&job) : 0;
    const size_t second = effects->edges ? zt_edges_bytes(&job) : 0;
    char *memory = zt_scratch_reserve(&renderer->effects, first > second ? first : second, 1);
    if (!memory)
        return zt_out_of_memory(error);
    if (effects->ambient_occlusion)
        zt_apply_ambient_occlusion(&job, memory);
    if (effects->edges)
        zt_apply_edges(&job, memory);
    return stop.stopped ? zt_cancelled(error) : ZT_OK;
}

zt_status zt_apply_effects(zt_renderer *renderer, const zt_frame_desc *frame,
                           const zt_effects_desc *effects, const zt_images *images,
                           zt_error *error) {
    if (!renderer || !frame || !effects || !images)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the renderer, the frame, the effects or the images are NULL");
    const unsigned inputs = zt_effects_inputs(frame, effects);
    const char *missing = missing_input(inputs, images);
    if (missing)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the effects need the %s image", missing);
    const zt_float_mode mode = zt_enter_float_mode();
    const bool insisted = zt_insist_on_threads(renderer->insists);
    zt_frame_desc checked_frame;
    zt_images checked;
    zt_status status = zt_check_frame(frame, &checked_frame, error);
    if (!status)
        status = zt_check_images(images, &checked_frame, &checked, error);
    if (!status && inputs)
        status = see_through(renderer, &checked_frame, effects, &checked, error);
    if (!status && inputs)
        status = apply(renderer, &checked_frame, effects, &checked, error);
    (void)zt_insist_on_threads(insisted);
    zt_restore_float_mode(mode);
    return status;
}
