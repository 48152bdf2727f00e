/* A sunlit picture, as a series of ordinary frames on one renderer.
 *
 * The first is a *survey*: it sees what the picture will, and notes which texels of which shadow
 * levels its fragments would read. Then a depth image is drawn from the sun for each of those
 * levels, and last the picture itself. Nothing is kept for the next picture, since the caller's
 * arrays may have changed by then. */
#include "base/clock.h"
#include "base/error.h"
#include "render/renderer.h"

static zt_status survey(const zt_frame *picture, zt_error *error) {
    zt_renderer *renderer = picture->renderer;
    zt_frame frame = {.purpose = ZT_FOR_SURVEY,
                      .renderer = renderer,
                      .scene = picture->scene,
                      .desc = picture->desc,
                      .images = {.color = picture->images.color}};
    if (!frame.images.color.pixels)
        frame.images.sample_colors = picture->images.sample_colors;
    frame.desc.measure = ZT_MEASURE_NOTHING;
    frame.desc.occlusion_queries = false;
    if (!zt_begin_survey(&renderer->shadows, frame.scene, &frame.desc, renderer->desc.threads))
        return zt_out_of_memory(error);
    zt_shader_set_sun(renderer->shader, &renderer->shadows.sun, false);
    const zt_status status = zt_draw_frame(&frame, error);
    if (!status && !zt_end_survey(&renderer->shadows, renderer->desc.threads))
        return zt_out_of_memory(error);
    return status;
}

/* Whatever the picture's method and culling, the z-buffer draws both sides of everything. */
static zt_status draw_map(const zt_frame *picture, int level, zt_error *error) {
    zt_frame frame = {
        .purpose = ZT_FOR_SHADOW_MAP, .renderer = picture->renderer, .scene = picture->scene};
    zt_frame_desc desc = {.stream = picture->desc.stream,
                          .cancellation = picture->desc.cancellation};
    if (!zt_describe_shadow_map(&frame.renderer->shadows, level, &desc.camera, &frame.images.keys))
        return ZT_OK;
    zt_shader_set_sun(frame.renderer->shader, NULL, true);
    const zt_status status = zt_check_frame(&desc, &frame.desc, error);
    return status ? status : zt_draw_frame(&frame, error);
}

zt_status zt_draw_sunlit_frame(zt_frame *picture, zt_error *error) {
    zt_renderer *renderer = picture->renderer;
    const double begin_ms = picture->desc.measure == ZT_MEASURE_ALL ? zt_now_ms() : 0;
    zt_status status = survey(picture, error);
    for (int level = 0; level < ZT_SHADOW_LEVELS && !status; level++)
        status = draw_map(picture, level, error);
    zt_shader_set_sun(renderer->shader, &renderer->shadows.sun, false);
    if (!status)
        status = zt_draw_frame(picture, error);
    zt_shader_set_sun(renderer->shader, NULL, false);
    if (!status)
        zt_backdate_profile(renderer, begin_ms);
    return status;
}
