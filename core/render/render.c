/* A frame, from its descriptor to its images. */
#include "base/error.h"
#include "base/parallel.h"
#include "methods/priority/priority.h"
#include "render/lights.h"
#include "render/renderer.h"

#include <stdlib.h>

/* Tiles are as large as they can be while each thread still gets several. The first frame of a size
 * is planned for all the threads, whether or not they are at hand, so that its memory suffices for
 * later ones. */
static int choose_tile_size(zt_renderer *renderer, const zt_camera *camera) {
    const zt_renderer_desc *desc = &renderer->desc;
    const bool repeated =
        camera->width == renderer->last_width && camera->height == renderer->last_height;
    renderer->last_width = camera->width;
    renderer->last_height = camera->height;
    const int threads = repeated ? zt_threads_at_hand(desc->threads) : desc->threads;
    int size = ZT_TILE_SIZE;
    while (size > 32 && camera->width / size * (camera->height / size) < 4 * (threads - 1))
        size /= 2;
    return desc->tile_size ? desc->tile_size : size;
}

static void plan(zt_frame *frame) {
    zt_renderer *renderer = frame->renderer;
    const zt_frame_desc *desc = &frame->desc;
    const zt_images *images = &frame->images;
    frame->constants = zt_make_frame_constants(frame->scene, desc);
    /* The sun's camera is orthographic, but stands close to the scene. */
    if (frame->purpose == ZT_FOR_SHADOW_MAP)
        frame->constants.remote_eye = false;
    frame->casts_rays = desc->method == ZT_METHOD_RAYCAST;
    frame->draws_in_order = zt_draws_in_order(desc->method);
    frame->shades_color = images->color.pixels || images->sample_colors.pixels;
    frame->shades_geometry = zt_wants_geometry(images);
    frame->blends = frame->shades_color && frame->scene->blended_instances;
    frame->alpha_tested = frame->scene->cutout_instances ? ZT_CUT_OUT_BIT : 0;
    if ((frame->purpose == ZT_FOR_SHADOW_MAP || frame->purpose == ZT_FOR_EFFECTS) &&
        frame->scene->blended_instances)
        frame->alpha_tested = ZT_CUT_OUT_BIT | ZT_BLENDED_BIT;
    const bool wants_samples =
        frame->shades_color || images->sample_keys.pixels || images->sample_instances.pixels;
    const bool wants_centre = frame->shades_geometry || images->depth.pixels ||
                              images->ids.pixels || images->instances.pixels ||
                              images->keys.pixels || desc->occlusion_queries;
    frame->pattern = zt_make_pattern(wants_samples ? desc->samples : 0, wants_centre);
    zt_view view = frame->constants.view;
    frame->grid = zt_make_grid(view.width, view.height, choose_tile_size(renderer, &desc->camera));

    /* A greater rank is always the one that wins. */
    view.key_flip = frame->draws_in_order ? 0 : view.key_flip;
    const zt_scissor image =
        zt_make_scissor(&view, 0, 0, (zt_rectangle){0, 0, view.width, view.height},
                        frame->pattern.offsets, frame->pattern.count);
    zt_pass *pass = &frame->pass;
    pass->kernels = renderer->kernels->raster;
    pass->scene = frame->scene;
    pass->culler = (zt_culler){&frame->constants, view, image, NULL};
    pass->store = &renderer->bins;
    pass->recorders = renderer->recorders;
    pass->unfinished = renderer->unfinished;
    frame->stop.cancellation = desc->cancellation;
    pass->stop = &frame->stop;
    pass->hiz = !renderer->desc.no_hiz;
    pass->streams_all = desc->stream || frame->draws_in_order;
    frame->ordering = (zt_ordering){.pass = pass,
                                    .method = desc->method,
                                    .streams = desc->stream,
                                    .read_shape = renderer->kernels->shading->read_shape};
}

static bool is_blank(const zt_frame *frame) {
    const zt_rectangle image = {0, 0, frame->grid.width, frame->grid.height};
    return frame->casts_rays ? !zt_raycaster_may_hit(frame->renderer->raycaster, image)
                             : !zt_bins_taken(&frame->renderer->bins);
}

/* Draws every tile from what has been binned, and in the last pass resolves it. */
static zt_status draw_pass(zt_frame *frame, bool ends_range, zt_error *error) {
    zt_renderer *renderer = frame->renderer;
    const int threads = renderer->desc.threads;
    frame->last_pass = ends_range && frame->pass.range.end == frame->scene->count;
    if (!frame->last_pass && !frame->saves_tiles && !zt_reserve_saved_tiles(frame))
        return zt_out_of_memory(error);
    /* A range with nothing in view changes no tile. */
    if (!frame->last_pass && is_blank(frame))
        return ZT_OK;
    if (frame->casts_rays
            ? !zt_schedule_rays(&renderer->schedule, &frame->grid, threads, renderer->raycaster)
            : !zt_schedule_bins(&renderer->schedule, &renderer->bins.bins, threads))
        return zt_out_of_memory(error);
    zt_run_tile_tasks(frame);
    if (frame->stop.stopped)
        return zt_cancelled(error);
    renderer->profile.counters[ZT_COUNT_PASSES] += frame->desc.measure != ZT_MEASURE_NOTHING;
    return ZT_OK;
}

/* A tile with blending is drawn more than once, so it needs all its triangles at the same time. */
static size_t *bin_bytes_of(const zt_frame *frame) {
    return frame->blends ? &frame->renderer->single_pass_bytes : &frame->renderer->bin_bytes;
}

/* If the bins overflow and a further pass cannot help, this sets `too_small` and gives up. */
static zt_status rasterize_range(zt_frame *frame, bool *too_small, zt_error *error) {
    const zt_renderer *renderer = frame->renderer;
    zt_pass *pass = &frame->pass;
    const zt_run_binner ranking = zt_ranking_binner(&frame->ordering);
    const bool may_overflow = !frame->blends && renderer->bin_bytes >= renderer->desc.bin_bytes;
    memset(pass->unfinished, 0, (size_t)renderer->desc.threads * sizeof *pass->unfinished);
    zt_status status = ZT_OK;
    for (bool first = true; !status && (first || !zt_stream_is_done(pass)); first = false) {
        if (!zt_bins_reset(pass->store, &frame->grid, renderer->desc.threads, *bin_bytes_of(frame)))
            return zt_out_of_memory(error);
        if (first) {
            zt_begin_stream(pass);
            zt_bin_instances(pass);
            zt_bin_pieces(&frame->ordering);
        }
        *too_small = zt_bins_full(pass->store) ||
                     !zt_bin_stream(pass, frame->draws_in_order ? &ranking : NULL) ||
                     (zt_bins_full(pass->store) && !may_overflow);
        if (frame->stop.stopped)
            return zt_cancelled(error);
        if (*too_small)
            break;
        status = draw_pass(frame, zt_stream_is_done(pass), error);
    }
    return status;
}

static zt_status cast_range(zt_frame *frame, zt_error *error) {
    zt_renderer *renderer = frame->renderer;
    zt_begin_stage(renderer->recorders, ZT_STAGE_ORDER, NULL);
    const zt_status status =
        zt_raycaster_begin(renderer->raycaster, frame->scene, &frame->desc, &frame->constants,
                           frame->pass.range, frame->pass.index, error);
    zt_end_stage(renderer->recorders);
    return status ? status : draw_pass(frame, true, error);
}

static zt_status draw_ranges(zt_frame *frame, bool *too_small, zt_error *error) {
    zt_instance_range *range = &frame->pass.range;
    zt_status status;
    range->end = 0;
    frame->saves_tiles = false;
    do {
        *range = zt_range_from(frame->scene, range->end);
        frame->pass.index =
            frame->pass.streams_all ? NULL : zt_index_of_range(frame->scene, range->first);
        frame->constants.id_table = zt_id_table_from(frame->scene, range->first);
        status =
            frame->casts_rays ? cast_range(frame, error) : rasterize_range(frame, too_small, error);
    } while (!status && !*too_small && range->end < frame->scene->count);
    return status;
}

/* No image is written before the last pass, so a frame can simply start again with larger bins. The
 * renderer keeps them, and only its first such frame pays for that. */
static zt_status draw_with_enough_bins(zt_frame *frame, zt_error *error) {
    for (size_t *bytes = bin_bytes_of(frame);;) {
        bool too_small = false;
        const zt_status status = draw_ranges(frame, &too_small, error);
        if (status || !too_small)
            return status;
        const size_t budget = frame->renderer->desc.bin_bytes;
        const size_t doubled = 2 * (*bytes > 4096 ? *bytes : 4096);
        *bytes = *bytes < budget && budget < doubled ? budget : doubled;
        zt_start_profile(frame->renderer, frame->desc.measure);
    }
}

static zt_status check_limits(const zt_frame *frame, zt_error *error) {
    const zt_scene *scene = frame->scene;
    if (frame->desc.method == ZT_METHOD_BACKFACE && scene->triangle_count > ZT_MAX_RANK)
        return zt_fail(error, ZT_ERROR_LIMIT, "the backface method draws at most %d triangles",
                       ZT_MAX_RANK);
    if (frame->blends && zt_range_from(scene, 0).end < scene->count)
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "colour with blended materials is limited to about 2^31 triangles");
    return ZT_OK;
}

static bool update_index(const zt_frame *frame) {
    if (frame->pass.streams_all)
        return true;
    zt_begin_stage(frame->renderer->recorders, ZT_STAGE_PLACE, NULL);
    const bool updated = zt_update_index(frame->scene, frame->renderer->desc.threads);
    zt_end_stage(frame->renderer->recorders);
    return updated;
}

static zt_status draw(zt_frame *frame, zt_error *error) {
    zt_renderer *renderer = frame->renderer;
    const zt_frame_desc *desc = &frame->desc;
    zt_order *order = &frame->ordering.order;
    zt_status status = check_limits(frame, error);
    if (!status && desc->method == ZT_METHOD_PRIORITY) {
        zt_begin_stage(renderer->recorders, ZT_STAGE_ORDER, NULL);
        status = zt_priority_order(frame->scene, desc, renderer->desc.threads, order, error);
        zt_end_stage(renderer->recorders);
    }
    if (status)
        return status;
    if (!update_index(frame) || !zt_reserve_workspaces(frame) ||
        !zt_shader_begin(renderer->shader, frame->scene, desc, &frame->constants, &frame->images) ||
        (desc->occlusion_queries && !zt_occlusion_begin(&renderer->occlusion, &frame->constants)))
        return zt_out_of_memory(error);
    status = draw_with_enough_bins(frame, error);
    renderer->profile.tile_size = 1 << frame->grid.tile_bits;
    renderer->profile.method_bytes = frame->casts_rays
                                         ? zt_raycaster_bytes(renderer->raycaster)
                                         : order->peak_bytes + zt_bins_taken(&renderer->bins);
    return status;
}

zt_status zt_draw_frame(zt_frame *frame, zt_error *error) {
    zt_start_profile(frame->renderer, frame->desc.measure);
    plan(frame);
    const zt_status status = draw(frame, error);
    free(frame->ordering.order.ranks);
    free(frame->ordering.order.pieces);
    free(frame->ordering.order.cuts);
    return status;
}

static zt_status render(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *desc,
                        const zt_images *images, zt_error *error) {
    zt_frame frame = {.purpose = ZT_FOR_PICTURE, .renderer = renderer, .scene = scene};
    renderer->occlusion.ready = false;
    zt_status status = zt_check_frame(desc, &frame.desc, error);
    if (!status)
        status = zt_check_images(images, &frame.desc, &frame.images, error);
    if (status)
        return status;
    const bool colored = frame.images.color.pixels || frame.images.sample_colors.pixels;
    status = colored && zt_has_sun(&frame.desc) ? zt_draw_sunlit_frame(&frame, error)
                                                : zt_draw_frame(&frame, error);
    if (!status && !zt_finish_profile(renderer))
        status = zt_out_of_memory(error);
    renderer->occlusion.ready = !status && frame.desc.occlusion_queries;
    return status;
}

zt_status zt_render(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *frame,
                    const zt_images *images, zt_error *error) {
    if (!renderer || !scene || !frame)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer, the scene or the frame is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    const bool insisted = zt_insist_on_threads(renderer->insists);
    const zt_status status = render(renderer, scene, frame, images, error);
    (void)zt_insist_on_threads(insisted);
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
