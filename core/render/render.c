/* A frame, from its descriptor to its images. */
#include "base/error.h"
#include "base/parallel.h"
#include "methods/priority/priority.h"
#include "methods/ranks.h"
#include "render/renderer.h"

#include <stdlib.h>

/* Tiles are as large as leaves each thread several. */
static int choose_tile_size(const zt_renderer_desc *desc, const zt_camera *camera) {
    int size = ZT_TILE_SIZE;
    while (size > 32 && camera->width / size * (camera->height / size) < 4 * (desc->threads - 1))
        size /= 2;
    return desc->tile_size ? desc->tile_size : size;
}

static void plan(zt_frame *frame, const zt_order *order) {
    zt_renderer *renderer = frame->renderer;
    const zt_frame_desc *desc = &frame->viewing.frame;
    const zt_images *images = &frame->images;
    const zt_view *view = &frame->viewing.view;
    frame->casts_rays = desc->method == ZT_METHOD_RAYCAST;
    frame->shades_color = images->color.pixels || images->sample_colors.pixels;
    frame->shades_geometry = images->normals.pixels || images->barycentrics.pixels;
    frame->peels = frame->shades_color && frame->viewing.scene->has_blending;
    const bool wants_samples =
        frame->shades_color || images->sample_keys.pixels || images->sample_instances.pixels;
    const bool wants_centre = frame->shades_geometry || images->depth.pixels ||
                              images->ids.pixels || images->instances.pixels ||
                              images->keys.pixels || desc->occlusion_queries;
    frame->pattern = zt_make_pattern(wants_samples ? desc->samples : 0, wants_centre);
    frame->grid =
        zt_make_grid(view->width, view->height, choose_tile_size(&renderer->desc, &desc->camera));

    zt_pass *pass = &frame->pass;
    pass->kernels = renderer->kernels->raster;
    pass->viewing = &frame->viewing;
    pass->view = *view;
    pass->image = zt_make_window(view, 0, 0, (zt_rectangle){0, 0, view->width, view->height},
                                 frame->pattern.offsets, frame->pattern.count);
    pass->bins = &renderer->bins;
    pass->recorders = renderer->recorders;
    /* A tile is drawn again for each blended layer, so it needs all its triangles at once. */
    pass->bin_bytes = frame->peels ? SIZE_MAX : renderer->desc.bin_bytes;
    pass->hiz = !renderer->desc.no_hiz;
    pass->ranker = zt_ranker_for(desc->method);
    pass->order = order;
    if (pass->ranker)
        pass->view.key_flip = 0;
}

/* Draws every tile from what has been binned, and in the last pass resolves it. */
static bool draw_pass(zt_frame *frame) {
    zt_renderer *renderer = frame->renderer;
    const zt_pass *pass = &frame->pass;
    frame->last_pass =
        pass->span.end == frame->viewing.scene->count && pass->next_triangle >= pass->end_triangle;
    if (!frame->last_pass && !frame->saves_tiles && !zt_reserve_saved_tiles(frame))
        return false;
    const bool scheduled =
        frame->casts_rays
            ? zt_schedule_rays(&renderer->schedule, &frame->grid, renderer->desc.threads,
                               renderer->raycaster)
            : !renderer->bins.pool.failed && zt_schedule_bins(&renderer->schedule, &renderer->bins);
    if (!scheduled)
        return false;
    zt_draw_jobs(frame);
    renderer->profile.counters[ZT_COUNT_PASSES] +=
        frame->viewing.frame.measure != ZT_MEASURE_NOTHING;
    return true;
}

static zt_status rasterize_span(zt_frame *frame, zt_error *error) {
    zt_pass *pass = &frame->pass;
    for (bool first = true; first || pass->next_triangle < pass->end_triangle; first = false) {
        if (!zt_bins_reset(pass->bins, &frame->grid))
            return zt_out_of_memory(error);
        if (first) {
            zt_bin_instances(pass);
            zt_bin_pieces(pass);
        }
        zt_bin_stream(pass);
        if (!draw_pass(frame))
            return zt_out_of_memory(error);
    }
    return ZT_OK;
}

static zt_status cast_span(zt_frame *frame, zt_error *error) {
    zt_renderer *renderer = frame->renderer;
    zt_begin_stage(renderer->recorders, ZT_STAGE_ORDER, NULL);
    const zt_status status =
        zt_raycaster_begin(renderer->raycaster, &frame->viewing, frame->pass.span, error);
    zt_end_stage(renderer->recorders);
    if (status)
        return status;
    return draw_pass(frame) ? ZT_OK : zt_out_of_memory(error);
}

static zt_status draw_spans(zt_frame *frame, zt_error *error) {
    const zt_scene *scene = frame->viewing.scene;
    zt_pass *pass = &frame->pass;
    zt_status status;
    do {
        pass->span = zt_span_from(scene, pass->span.end);
        pass->numbering = zt_span_numbering(scene, pass->span);
        status = frame->casts_rays ? cast_span(frame, error) : rasterize_span(frame, error);
    } while (!status && pass->span.end < scene->count);
    return status;
}

static zt_status check_limits(const zt_frame *frame, zt_error *error) {
    const zt_scene *scene = frame->viewing.scene;
    if (frame->viewing.frame.method == ZT_METHOD_BACKFACE && scene->triangle_count > ZT_MAX_RANK)
        return zt_fail(error, ZT_ERROR_LIMIT, "the backface method draws at most %d triangles",
                       ZT_MAX_RANK);
    if (frame->peels && zt_span_from(scene, 0).end < scene->count)
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "colour with blended materials is limited to about 2^31 triangles");
    return ZT_OK;
}

static zt_status draw(zt_frame *frame, zt_order *order, zt_error *error) {
    zt_renderer *renderer = frame->renderer;
    const zt_frame_desc *desc = &frame->viewing.frame;
    plan(frame, order);
    zt_status status = check_limits(frame, error);
    if (!status && desc->method == ZT_METHOD_PRIORITY) {
        zt_begin_stage(renderer->recorders, ZT_STAGE_ORDER, NULL);
        status =
            zt_priority_order(frame->viewing.scene, desc, renderer->desc.threads, order, error);
        zt_end_stage(renderer->recorders);
    }
    if (status)
        return status;
    if (!zt_reserve_workspaces(frame) ||
        !zt_shader_begin(renderer->shader, &frame->viewing, &frame->images) ||
        (desc->occlusion_queries && !zt_occlusion_begin(&renderer->occlusion, &frame->viewing)))
        return zt_out_of_memory(error);
    status = draw_spans(frame, error);
    renderer->profile.method_bytes =
        frame->casts_rays ? zt_raycaster_bytes(renderer->raycaster)
                          : order->peak_bytes + zt_pool_bytes_taken(&renderer->bins.pool);
    return status;
}

static zt_status render(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *desc,
                        const zt_images *images, zt_error *error) {
    zt_frame frame = {.renderer = renderer};
    zt_frame_desc checked;
    renderer->occlusion.ready = false;
    zt_status status = zt_check_frame(desc, &checked, error);
    if (!status)
        status = zt_check_images(images, &checked, &frame.images, error);
    if (status)
        return status;
    zt_start_profile(renderer, checked.measure);
    zt_viewing_init(&frame.viewing, scene, &checked);
    zt_order order = {0};
    status = draw(&frame, &order, error);
    free(order.ranks);
    free(order.pieces);
    free(order.cuts);
    if (!status && !zt_finish_profile(renderer))
        status = zt_out_of_memory(error);
    renderer->occlusion.ready = !status && checked.occlusion_queries;
    return status;
}

zt_status zt_render(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *frame,
                    const zt_images *images, zt_error *error) {
    if (!renderer || !scene || !frame)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer, the scene or the frame is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status = render(renderer, scene, frame, images, error);
    zt_restore_float_mode(mode);
    return status;
}

zt_status zt_resolve_samples(zt_renderer *renderer, const zt_frame_desc *frame,
                             zt_image sample_colors, zt_image color, zt_error *error) {
    if (!renderer || !frame || !sample_colors.pixels || !color.pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer, the frame or an image is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    zt_frame_desc checked;
    zt_images images;
    zt_status status = zt_check_frame(frame, &checked, error);
    if (!status)
        status = zt_check_images(&(zt_images){.color = color, .sample_colors = sample_colors},
                                 &checked, &images, error);
    if (!status)
        zt_shade_resolve_samples(renderer->shader, &checked, images.sample_colors, images.color);
    zt_restore_float_mode(mode);
    return status;
}
