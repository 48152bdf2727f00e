/* Turns a drawn tile into the images that need no shading. */
#include "render/open_tile.h"
#include "render/subimage.h"

zt_id_plane zt_resolve_ids(const zt_open_tile *open, int position) {
    const zt_rectangle pixels = open->task.pixels;
    int32_t *memory = open->workspace->id_plane.memory;
    const zt_id_plane ids = {.x = pixels.left,
                             .y = pixels.top,
                             .width = pixels.right - pixels.left,
                             .height = pixels.bottom - pixels.top,
                             .instances = memory,
                             .triangles = memory + ZT_TILE_PIXELS};
    const size_t stride = ZT_TILE_SIZE * sizeof(int32_t);
    zt_resolve_range(open, position, open->frame->pass.range.first,
                     &(zt_subimages){.instances = {(char *)ids.instances, stride},
                                     .triangles = {(char *)ids.triangles, stride}});
    return ids;
}

static zt_subimages parts_of(const zt_images *images, zt_rectangle pixels) {
    return (zt_subimages){zt_subimage_at(images->depth, 4, pixels.left, pixels.top),
                          zt_subimage_at(images->keys, 4, pixels.left, pixels.top),
                          zt_subimage_at(images->instances, 4, pixels.left, pixels.top),
                          zt_subimage_at(images->ids, 4, pixels.left, pixels.top)};
}

/* `tile` and `ids` are NULL where nothing is seen. */
static void write_sample_images(const zt_open_tile *open, int position, const zt_tile *tile,
                                const zt_id_plane *ids) {
    const zt_image keys = open->frame->images.sample_keys,
                   instances = open->frame->images.sample_instances;
    const zt_rectangle pixels = open->task.pixels;
    for (int y = pixels.top; y < pixels.bottom && (keys.pixels || instances.pixels); y++)
        for (int x = pixels.left; x < pixels.right; x++) {
            const size_t at =
                (size_t)(x * open->frame->pattern.color_count + position) * sizeof(int32_t);
            const int32_t key =
                tile ? (int32_t)(tile->samples[(y - tile->y) * ZT_TILE_STRIDE + x - tile->x] >> 32)
                     : 0;
            const int32_t instance =
                tile && instances.pixels
                    ? ids->instances[(y - pixels.top) * ZT_TILE_SIZE + x - pixels.left]
                    : -1;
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

static bool needs_ids(const zt_frame *frame) {
    return frame->draws_in_order || frame->desc.occlusion_queries ||
           frame->images.sample_instances.pixels;
}

static bool has_resolved_image(const zt_images *images) {
    return images->depth.pixels || images->keys.pixels || images->instances.pixels ||
           images->ids.pixels;
}

bool zt_resolves_once(const zt_frame *frame) {
    return has_resolved_image(&frame->images) && frame->pattern.count == 1 &&
           frame->pattern.color_count == 0 && !frame->shades_geometry && !frame->saves_tiles &&
           !needs_ids(frame) && frame->desc.measure != ZT_MEASURE_ALL;
}

void zt_resolve_position(zt_open_tile *open, int position) {
    const zt_frame *frame = open->frame;
    zt_tile *tile = &open->tiles[position];
    zt_begin_stage(open->recorder, ZT_STAGE_RESOLVE, &open->task.pixels);
    zt_id_plane ids = needs_ids(frame) ? zt_resolve_ids(open, position) : (zt_id_plane){0};
    int64_t *const drawn = tile->samples;
    if (frame->draws_in_order) {
        /* Blending goes on by rank, so it needs the samples as they are. */
        if (frame->blends) {
            copy_region(tile, open->spare_samples);
            tile->samples = open->spare_samples;
        }
        zt_ranks_to_depths(&frame->ordering, tile, &ids);
    }
    const zt_subimages parts = parts_of(&frame->images, open->task.pixels);
    if (position == frame->pattern.centre && has_resolved_image(&frame->images))
        zt_resolve_range(open, position, frame->pass.range.first, &parts);
    if (position < frame->pattern.color_count)
        write_sample_images(open, position, tile, &ids);
    if (frame->desc.occlusion_queries)
        zt_occlusion_keep(&frame->renderer->occlusion, frame->scene, tile, &ids, position == 0);
    tile->samples = drawn;
    zt_end_stage(open->recorder);

    /* Only the profile wants this work, so it lies outside every stage. */
    if (open->recorder->measure == ZT_MEASURE_ALL) {
        if (!needs_ids(frame))
            ids = zt_resolve_ids(open, position);
        zt_count_visible(open->recorder, open->workspace, &ids, position);
    }
}

void zt_resolve_nothing(const zt_open_tile *open) {
    const zt_frame *frame = open->frame;
    const zt_rectangle pixels = open->task.pixels;
    zt_begin_stage(open->recorder, ZT_STAGE_RESOLVE, &pixels);
    const zt_subimages parts = parts_of(&frame->images, pixels);
    const int width = pixels.right - pixels.left, height = pixels.bottom - pixels.top;
    frame->pass.kernels->fill(parts.depth, width, height, 0);
    frame->pass.kernels->fill(parts.keys, width, height, 0);
    frame->pass.kernels->fill(parts.instances, width, height, -1);
    frame->pass.kernels->fill(parts.triangles, width, height, -1);
    for (int position = 0; position < frame->pattern.color_count; position++)
        write_sample_images(open, position, NULL, NULL);
    if (frame->shades_color || frame->shades_geometry)
        zt_shade_nothing(frame->renderer->shader, pixels);
    if (frame->desc.occlusion_queries)
        zt_occlusion_keep_nothing(&frame->renderer->occlusion, pixels);
    zt_end_stage(open->recorder);
}
