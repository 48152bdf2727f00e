/* One tile task, on one thread and in its cache: the tile is opened, drawn, resolved and shaded. */
#include "base/parallel.h"
#include "render/open_tile.h"
#include "simd/layers.h"

#include <string.h>

bool zt_reserve_workspaces(zt_frame *frame) {
    const size_t positions = (size_t)frame->pattern.count;
    const bool renumbers = (frame->shades_color || frame->shades_geometry) &&
                           zt_range_from(frame->scene, 0).end < frame->scene->count;
    for (int thread = 0; thread < frame->renderer->desc.threads; thread++) {
        zt_workspace *workspace = &frame->renderer->workspaces[thread];
        workspace->cleared = (zt_rectangle){0};
        /* Where an image's rows are not aligned, the resolve reads a vector past a row's end. */
        if (!zt_scratch_reserve(&workspace->samples,
                                (positions + frame->blends) * ZT_TILE_SAMPLES + ZT_MOST_LANES,
                                sizeof(int64_t)) ||
            !zt_scratch_reserve(&workspace->id_plane, 2 * ZT_TILE_PIXELS, sizeof(int32_t)) ||
            (renumbers && !zt_scratch_reserve(&workspace->id_pages, positions * ZT_TILE_PIXELS,
                                              sizeof(zt_id_page))))
            return false;
        if (frame->blends && (!zt_scratch_reserve(&workspace->layers, 1, sizeof(zt_layers)) ||
                              !zt_scratch_reserve(&workspace->blends, (size_t)frame->desc.samples,
                                                  sizeof(zt_blend_plane))))
            return false;
    }
    return true;
}

/* Whether a region's samples, once emptied, are ready for the next tile. At the image's edge some
 * of them are padding, and a frame of several passes keeps each tile's samples elsewhere. */
static bool is_reusable(const zt_frame *frame, zt_rectangle region) {
    return !frame->saves_tiles && region.right % ZT_REGION_ALIGNMENT == 0 &&
           region.bottom % ZT_CELL_SIZE == 0;
}

static bool is_cleared(const zt_open_tile *open, zt_rectangle region) {
    const zt_rectangle known = zt_intersection(region, open->workspace->cleared);
    return is_reusable(open->frame, region) && !memcmp(&known, &region, sizeof region);
}

static void note_cleared(const zt_open_tile *open, bool touched) {
    const zt_tile *tile = open->tiles;
    if (!is_reusable(open->frame, tile->region) || (touched && !tile->cleared_by_resolve))
        open->workspace->cleared = (zt_rectangle){0};
    else if (!is_cleared(open, tile->region))
        open->workspace->cleared = tile->region;
}

static void open_position(zt_open_tile *open, int position) {
    const zt_frame *frame = open->frame;
    const zt_rectangle whole = zt_tile_pixels(&frame->grid, open->task.tile);
    const zt_rectangle pixels = open->task.pixels;
    const zt_offset offset = frame->pattern.offsets[position];
    open->tiles[position] = (zt_tile){
        .samples = (int64_t *)open->workspace->samples.memory + position * ZT_TILE_SAMPLES,
        .x = whole.left,
        .y = whole.top,
        .region = zt_moved(pixels, -whole.left, -whole.top),
        .offset_x = offset.x,
        .offset_y = offset.y,
        .cleared_by_resolve = zt_resolves_once(frame),
        .alpha_modes = frame->alpha_tested,
        .shading =
            frame->alpha_tested ? zt_shader_work(frame->renderer->shader, open->thread) : NULL};
    if (frame->saves_tiles)
        zt_restore_samples(open, position);
    if (!zt_was_drawn_before(open) && !is_cleared(open, open->tiles[position].region))
        frame->pass.kernels->clear(&open->tiles[position]);
}

static zt_stage drawing_stage(const zt_frame *frame) {
    return frame->casts_rays ? ZT_STAGE_WALK : ZT_STAGE_RASTER;
}

/* Returns false only if no sample was written. */
static bool draw(const zt_open_tile *open, const zt_tile *tiles, int count) {
    const zt_frame *frame = open->frame;
    if (frame->casts_rays) {
        for (int i = 0; i < count; i++)
            zt_raycaster_draw(frame->renderer->raycaster, &tiles[i]);
        return true;
    }
    zt_tile_scratch *scratch = open->workspace->scratch;
    zt_draw_tile(&frame->pass, scratch, open->thread, tiles, count);
    if (frame->ordering.order.piece_count)
        zt_draw_pieces(&frame->ordering, &scratch->context);
    return scratch->context.touched;
}

void zt_draw_samples(const zt_open_tile *open, const zt_tile *tile) {
    zt_begin_stage(open->recorder, drawing_stage(open->frame), &open->task.pixels);
    (void)draw(open, tile, 1);
    zt_end_stage(open->recorder);
}

static void shade(zt_open_tile *open) {
    const zt_frame *frame = open->frame;
    zt_shader *shader = frame->renderer->shader;
    zt_begin_stage(open->recorder, ZT_STAGE_SHADE, &open->task.pixels);
    zt_shading_work *work;
    if (frame->pass.range.first) {
        const zt_id_table own_ids = zt_renumber_samples(open);
        work = zt_shader_work_with(shader, open->thread, &own_ids);
    } else {
        work = zt_shader_work(shader, open->thread);
    }
    if (frame->shades_geometry)
        zt_shade_geometry(shader, work, &open->tiles[frame->pattern.centre]);
    /* Only shading can tell what shows through blended layers. */
    const bool only_surveys = frame->purpose == ZT_FOR_SURVEY && !frame->blends;
    if (only_surveys)
        frame->renderer->kernels->shading->survey_shadows(work, open->tiles);
    /* Most tiles go straight to pixels. The rest go by way of each sample's colour. */
    if (frame->shades_color && !only_surveys && !zt_shade_pixels(shader, work, open->tiles)) {
        zt_color_plane *planes = zt_shader_planes(shader, open->thread);
        if (frame->renderer->kernels->shading->shade_samples(work, open->tiles, planes))
            zt_blend_layers(open, planes);
        zt_write_color_planes(shader, planes, open->task.pixels);
    }
    zt_end_stage(open->recorder);
}

static void run_tile_task(void *context, size_t index, int thread) {
    const zt_frame *frame = context;
    if (zt_must_stop(frame->pass.stop))
        return;
    zt_open_tile open = {.frame = frame,
                         .task = frame->renderer->schedule.tasks[index],
                         .thread = thread,
                         .workspace = &frame->renderer->workspaces[thread],
                         .recorder = &frame->renderer->recorders[thread]};
    if (!open.task.has_work && !frame->last_pass)
        return;
    if (!open.task.has_work && !zt_was_drawn_before(&open)) {
        zt_resolve_nothing(&open);
        return;
    }
    open.spare_samples =
        (int64_t *)open.workspace->samples.memory + frame->pattern.count * ZT_TILE_SAMPLES;
    const int positions = frame->pattern.count;
    zt_begin_stage(open.recorder, drawing_stage(frame), &open.task.pixels);
    for (int position = 0; position < positions; position++)
        open_position(&open, position);
    const bool touched = open.task.has_work && draw(&open, open.tiles, positions);
    zt_end_stage(open.recorder);
    note_cleared(&open, touched);
    if (!frame->last_pass)
        return;
    if (!touched && !zt_was_drawn_before(&open)) {
        zt_resolve_nothing(&open);
        return;
    }
    for (int position = 0; position < positions; position++)
        zt_resolve_position(&open, position);
    if (frame->shades_geometry || frame->shades_color)
        shade(&open);
}

void zt_run_tile_tasks(zt_frame *frame) {
    for (int thread = 0; thread < frame->renderer->desc.threads; thread++) {
        zt_kept_fans *kept = &frame->renderer->workspaces[thread].scratch->context.kept;
        memset(kept->packed_ids, 0, sizeof kept->packed_ids);
    }
    zt_parallel_for(frame->renderer->desc.threads, frame->renderer->schedule.count, run_tile_task,
                    frame);
    if (!frame->last_pass)
        zt_note_drawn_tiles(frame);
}
