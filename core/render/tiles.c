/* One job, on one thread and in its cache: for each sample position the tile is opened, drawn and
 * resolved, and then it is shaded. */
#include "base/parallel.h"
#include "methods/ranks.h"
#include "render/patch.h"
#include "render/renderer.h"

enum { TILE_SAMPLES = ZT_TILE_SIZE * ZT_TILE_STRIDE, PLANE_NUMBERS = ZT_TILE_SIZE * ZT_TILE_SIZE };

/* In place of the first instance of the span that a saved tile was last drawn in. */
static const size_t never_drawn = SIZE_MAX;

typedef struct visit {
    zt_frame *frame;
    zt_job job;
    int thread;
    zt_recorder *recorder;
    zt_tile tiles[ZT_MOST_POSITIONS];
    zt_surface surfaces[ZT_MOST_POSITIONS];
    int64_t *spare_samples;
} visit;

bool zt_reserve_workspaces(zt_frame *frame) {
    const size_t positions = (size_t)frame->pattern.count;
    for (int thread = 0; thread < frame->renderer->desc.threads; thread++) {
        zt_workspace *workspace = &frame->renderer->workspaces[thread];
        if (!zt_scratch_reserve(&workspace->samples,
                                (frame->peels ? positions + 1 : 1) * TILE_SAMPLES,
                                sizeof(int64_t)) ||
            !zt_scratch_reserve(&workspace->numbers, (2 * positions + 1) * PLANE_NUMBERS,
                                sizeof(int32_t)))
            return false;
    }
    return true;
}

/* How many samples, or numbers, are saved for one position of one tile. */
static size_t saved_length(const zt_frame *frame) {
    return (size_t)ZT_TILE_STRIDE << frame->grid.tile_bits;
}

bool zt_reserve_saved_tiles(zt_frame *frame) {
    zt_renderer *renderer = frame->renderer;
    const size_t tiles = (size_t)zt_tile_count(&frame->grid);
    const size_t length = tiles * (size_t)frame->pattern.count * saved_length(frame);
    const bool renumbers = frame->pass.span.end < frame->viewing.scene->count;
    size_t *spans = zt_scratch_reserve(&renderer->saved_spans, tiles, sizeof *spans);
    if (!spans || !zt_scratch_reserve(&renderer->saved_samples, length, sizeof(int64_t)) ||
        (renumbers && !zt_scratch_reserve(&renderer->saved_numbers, 2 * length, sizeof(int32_t))))
        return false;
    for (size_t tile = 0; tile < tiles; tile++)
        spans[tile] = never_drawn;
    frame->saves_tiles = true;
    return true;
}

static size_t saved_span(const visit *v) {
    return v->frame->saves_tiles ? ((size_t *)v->frame->renderer->saved_spans.memory)[v->job.tile]
                                 : never_drawn;
}

static size_t saved_offset(const visit *v, int position) {
    return (size_t)(v->job.tile * v->frame->pattern.count + position) * saved_length(v->frame);
}

/* The numbers of the samples that have ZT_EARLIER_TAG. */
static zt_patches earlier_numbers(const visit *v, int position) {
    const zt_rectangle region = v->tiles[position].region;
    int32_t *first = (int32_t *)v->frame->renderer->saved_numbers.memory +
                     2 * saved_offset(v, position) + region.top * ZT_TILE_STRIDE + region.left;
    const size_t stride = ZT_TILE_STRIDE * sizeof *first;
    return (zt_patches){.instances = {(char *)first, stride},
                        .triangles = {(char *)(first + saved_length(v->frame)), stride}};
}

static void resolve(const visit *v, int position, zt_span span, const zt_patches *planes) {
    const zt_frame *frame = v->frame;
    const zt_numbering numbering = zt_span_numbering(frame->viewing.scene, span);
    const zt_patches earlier = span.first ? earlier_numbers(v, position) : (zt_patches){0};
    frame->pass.kernels->resolve(&v->tiles[position], frame->viewing.view.perspective, &numbering,
                                 span.first ? &earlier : NULL, planes);
}

/* Frees the tags of an earlier span. Its samples go on winning ties, as lower instances should. */
static void renumber(const visit *v, int position) {
    const zt_patches earlier = earlier_numbers(v, position);
    resolve(v, position, (zt_span){.first = saved_span(v)}, &earlier);
    const zt_tile *tile = &v->tiles[position];
    for (int y = tile->region.top; y < tile->region.bottom; y++)
        for (int x = tile->region.left; x < tile->region.right; x++) {
            int64_t *sample = &tile->samples[y * ZT_TILE_STRIDE + x];
            *sample |= *sample ? (uint32_t)ZT_EARLIER_TAG : 0;
        }
}

static unsigned test_alpha(const zt_tile *tile, unsigned wanted, const int32_t x[16],
                           const int32_t y[16], const int32_t tags[16]) {
    const visit *v = tile->context;
    int32_t image_x[16] = {0}, image_y[16] = {0}, instances[16] = {0}, triangles[16] = {0};
    for (unsigned rest = wanted; rest; rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        const zt_numbers numbers = zt_numbers_of(&v->frame->pass.numbering, tags[i]);
        image_x[i] = tile->x + x[i];
        image_y[i] = tile->y + y[i];
        instances[i] = numbers.instance;
        triangles[i] = numbers.triangle;
    }
    return zt_shade_alpha_test(v->frame->renderer->shader, v->thread, wanted, image_x, image_y,
                               tile->offset_x, tile->offset_y, instances, triangles);
}

static void open_tile(visit *v, int position) {
    const zt_frame *frame = v->frame;
    const zt_workspace *workspace = &frame->renderer->workspaces[v->thread];
    const zt_rectangle whole = zt_tile_pixels(&frame->grid, v->job.tile), pixels = v->job.pixels;
    const zt_offset offset = frame->pattern.offsets[position];
    int64_t *samples = frame->saves_tiles ? (int64_t *)frame->renderer->saved_samples.memory +
                                                saved_offset(v, position)
                                          : (int64_t *)workspace->samples.memory +
                                                (frame->peels ? position + 1 : 0) * TILE_SAMPLES;
    v->tiles[position] =
        (zt_tile){.samples = samples,
                  .x = whole.left,
                  .y = whole.top,
                  .region = zt_moved(pixels, -whole.left, -whole.top),
                  .offset_x = offset.x,
                  .offset_y = offset.y,
                  .alpha_test = frame->viewing.scene->has_cutouts ? test_alpha : NULL,
                  .context = v};
    int32_t *numbers = (int32_t *)workspace->numbers.memory + 2 * position * PLANE_NUMBERS;
    v->surfaces[position] = (zt_surface){
        pixels.left, pixels.top, pixels.right - pixels.left, pixels.bottom - pixels.top, offset.x,
        offset.y,    numbers,    numbers + PLANE_NUMBERS};
    v->spare_samples = workspace->samples.memory;
    if (saved_span(v) == never_drawn)
        frame->pass.kernels->clear(&v->tiles[position]);
    else if (saved_span(v) != frame->pass.span.first)
        renumber(v, position);
}

static zt_stage drawing_stage(const visit *v) {
    return v->frame->casts_rays ? ZT_STAGE_WALK : ZT_STAGE_RASTER;
}

static void draw(const visit *v, const zt_tile *tile) {
    const zt_renderer *renderer = v->frame->renderer;
    if (v->frame->casts_rays)
        zt_raycaster_draw(renderer->raycaster, v->thread, tile);
    else
        zt_draw_tile(&v->frame->pass, renderer->workspaces[v->thread].easel, v->thread, tile);
}

static zt_patches surface_planes(const zt_surface *surface) {
    const size_t stride = ZT_TILE_SIZE * sizeof(int32_t);
    return (zt_patches){.instances = {(char *)surface->instances, stride},
                        .triangles = {(char *)surface->triangles, stride}};
}

static zt_patches image_planes(const zt_frame *frame, zt_rectangle pixels) {
    const zt_images *images = &frame->images;

    return (zt_patches){zt_patch_at(images->depth, 4, pixels.left, pixels.top),
                        zt_patch_at(images->keys, 4, pixels.left, pixels.top),
                        zt_patch_at(images->instances, 4, pixels.left, pixels.top),
                        zt_patch_at(images->ids, 4, pixels.left, pixels.top)};
}

/* `tile` and `surface` are NULL where nothing is seen. */
static void write_sample_images(const visit *v, int position, const zt_tile *tile,
                                const zt_surface *surface) {
    const zt_image keys = v->frame->images.sample_keys,
                   instances = v->frame->images.sample_instances;
    const zt_rectangle pixels = v->job.pixels;
    for (int y = pixels.top; y < pixels.bottom && (keys.pixels || instances.pixels); y++)
        for (int x = pixels.left; x < pixels.right; x++) {
            const size_t at =
                (size_t)(x * v->frame->pattern.color_count + position) * sizeof(int32_t);
            const int32_t key =
                tile ? (int32_t)(tile->samples[(y - tile->y) * ZT_TILE_STRIDE + x - tile->x] >> 32)
                     : 0;
            const int32_t instance =
                tile ? surface->instances[(y - pixels.top) * ZT_TILE_SIZE + x - pixels.left] : -1;
            if (keys.pixels)
                memcpy((char *)keys.pixels + (size_t)y * keys.row_stride + at, &key, sizeof key);
            if (instances.pixels)
                memcpy((char *)instances.pixels + (size_t)y * instances.row_stride + at, &instance,
                       sizeof instance);
        }
}

static void copy_region(const zt_tile *from, int64_t *to) {
    for (int y = from->region.top; y < from->region.bottom; y++)
        memcpy(to + y * ZT_TILE_STRIDE + from->region.left,
               from->samples + y * ZT_TILE_STRIDE + from->region.left,
               (size_t)(from->region.right - from->region.left) * sizeof *to);
}

static bool needs_surfaces(const zt_frame *frame) {
    return frame->shades_color || frame->shades_geometry || frame->pass.ranker ||
           frame->viewing.frame.occlusion_queries || frame->images.sample_instances.pixels;
}

static void resolve_position(visit *v, int position) {
    const zt_frame *frame = v->frame;
    const zt_frame_desc *desc = &frame->viewing.frame;
    zt_tile *tile = &v->tiles[position];
    const zt_surface *surface = &v->surfaces[position];
    if (needs_surfaces(frame)) {
        const zt_patches planes = surface_planes(surface);
        resolve(v, position, frame->pass.span, &planes);
    }
    int64_t *const drawn = tile->samples;
    if (frame->pass.ranker) {
        if (frame->peels) { /* which goes on by rank */
            copy_region(tile, v->spare_samples);
            tile->samples = v->spare_samples;
        }
        zt_ranks_to_depths(&frame->pass, tile, surface);
    }
    if (position == frame->pattern.centre) {
        const zt_patches planes = image_planes(frame, v->job.pixels);
        if (planes.depth.pixels || planes.keys.pixels || planes.instances.pixels ||
            planes.triangles.pixels)
            resolve(v, position, frame->pass.span, &planes);
    }
    if (position < frame->pattern.color_count)
        write_sample_images(v, position, tile, surface);
    if (desc->occlusion_queries)
        zt_occlusion_keep(&frame->renderer->occlusion, frame->viewing.scene, tile, surface,
                          position == 0);
    tile->samples = drawn;
}

/* Only the profile wants this work, so it lies outside every stage. */
static void count_visible(const visit *v, int position) {
    const zt_surface *surface = &v->surfaces[position];
    const zt_patches planes = surface_planes(surface);
    if (!needs_surfaces(v->frame))
        resolve(v, position, v->frame->pass.span, &planes);
    zt_count_visible(v->recorder, &v->frame->renderer->workspaces[v->thread], surface);
}

/* Draws the layer behind a position's blended surfaces. Elsewhere the new samples start as near as
 * can be, so that hierarchical z culls all that is only there. */
static void peel(void *context, int position) {
    visit *v = context;
    zt_tile *tile = &v->tiles[position];
    const zt_surface *surface = &v->surfaces[position];
    const int64_t closed = (int64_t)ZT_NEAREST_KEY << 32;
    int64_t *const front = tile->samples;
    tile->ceiling = front;
    tile->samples = v->spare_samples;
    v->spare_samples = front;
    v->frame->pass.kernels->clear(tile);
    int64_t *const first = tile->samples + tile->region.top * ZT_TILE_STRIDE + tile->region.left;
    for (int y = 0; y < surface->height; y++)
        for (int x = 0; x < surface->width; x++)
            if (!zt_is_blended(v->frame->viewing.scene, surface, x, y))
                first[y * ZT_TILE_STRIDE + x] = closed;
    zt_end_stage(v->recorder);
    zt_begin_stage(v->recorder, drawing_stage(v), &v->job.pixels);
    draw(v, tile);
    zt_end_stage(v->recorder);
    zt_begin_stage(v->recorder, ZT_STAGE_SHADE, &v->job.pixels);
    for (int y = 0; y < surface->height; y++)
        for (int x = 0; x < surface->width; x++)
            if (first[y * ZT_TILE_STRIDE + x] == closed)
                first[y * ZT_TILE_STRIDE + x] = 0;
    const zt_patches planes = surface_planes(surface);
    resolve(v, position, v->frame->pass.span, &planes);
}

static void shade(visit *v) {
    const zt_frame *frame = v->frame;
    if (!frame->shades_geometry && !frame->shades_color)
        return;
    zt_begin_stage(v->recorder, ZT_STAGE_SHADE, &v->job.pixels);
    if (frame->shades_geometry)
        zt_shade_geometry(frame->renderer->shader, v->thread, &v->surfaces[frame->pattern.centre]);
    if (frame->shades_color)
        zt_shade_color(frame->renderer->shader, v->thread, v->surfaces, (zt_peeler){peel, v});
    zt_end_stage(v->recorder);
}

static void resolve_nothing(const visit *v) {
    const zt_frame *frame = v->frame;
    const zt_rectangle pixels = v->job.pixels;
    zt_begin_stage(v->recorder, ZT_STAGE_RESOLVE, &pixels);
    const zt_patches planes = image_planes(frame, pixels);
    const int width = pixels.right - pixels.left, height = pixels.bottom - pixels.top;
    frame->pass.kernels->fill(planes.depth, width, height, 0);
    frame->pass.kernels->fill(planes.keys, width, height, 0);
    frame->pass.kernels->fill(planes.instances, width, height, -1);
    frame->pass.kernels->fill(planes.triangles, width, height, -1);
    for (int position = 0; position < frame->pattern.color_count; position++)
        write_sample_images(v, position, NULL, NULL);
    if (frame->shades_color || frame->shades_geometry)
        zt_shade_nothing(frame->renderer->shader, pixels);
    if (frame->viewing.frame.occlusion_queries)
        zt_occlusion_keep_nothing(&frame->renderer->occlusion, pixels);
    zt_end_stage(v->recorder);
}

static void do_job(void *context, size_t index, int thread) {
    zt_frame *frame = context;
    visit v = {.frame = frame,
               .job = frame->renderer->schedule.jobs[index],
               .thread = thread,
               .recorder = &frame->renderer->recorders[thread]};
    if (!v.job.has_work && !frame->last_pass)
        return;
    if (!v.job.has_work && saved_span(&v) == never_drawn) {
        resolve_nothing(&v);
        return;
    }
    for (int position = 0; position < frame->pattern.count; position++) {
        zt_begin_stage(v.recorder, drawing_stage(&v), &v.job.pixels);
        open_tile(&v, position);
        if (v.job.has_work)
            draw(&v, &v.tiles[position]);
        zt_end_stage(v.recorder);
        if (frame->last_pass) {
            zt_begin_stage(v.recorder, ZT_STAGE_RESOLVE, &v.job.pixels);
            resolve_position(&v, position);
            zt_end_stage(v.recorder);
            if (v.recorder->measure == ZT_MEASURE_ALL)
                count_visible(&v, position);
        }
    }
    if (frame->last_pass)
        shade(&v);
}

void zt_draw_jobs(zt_frame *frame) {
    zt_renderer *renderer = frame->renderer;
    const zt_schedule *schedule = &renderer->schedule;
    zt_parallel_for(renderer->desc.threads, schedule->count, do_job, frame);
    for (size_t i = 0; frame->saves_tiles && i < schedule->count; i++)
        if (schedule->jobs[i].has_work)
            ((size_t *)renderer->saved_spans.memory)[schedule->jobs[i].tile] =
                frame->pass.span.first;
}
