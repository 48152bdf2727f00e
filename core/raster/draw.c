/* Draws what the bins hold for one tile: large triangles near to far, compact ones as they come
 * but with front faces first, then prepared instances near to far. The order changes no sample, but
 * what is drawn early lets hierarchical z drop more of the rest. */
#include "base/sort.h"
#include "raster/pass.h"

#include <string.h>

_Static_assert(sizeof(zt_compact_triangle) == 32 && sizeof(zt_large_triangle) == 64 &&
                   sizeof(zt_binned_instance) == 32,
               "records fill a chunk exactly");

enum { PREFETCH_AHEAD = 4 }; /* instances */

/* Testing a tile's back faces takes a pass over its samples, which this many repay. */
enum { MANY_BACK_FACES = 256 };

/* In the tile's own pixels. */
static zt_rectangle within_region(const zt_tile *tile, zt_rectangle pixels) {
    return zt_intersection(zt_moved(pixels, -tile->x, -tile->y), tile->region);
}

static void draw_instance(const zt_pass *pass, zt_tile_context *context,
                          const zt_binned_instance *binned) {
    zt_counts *counts = context->culler.counts;
    const zt_hierarchy *hierarchy = binned->hierarchy;
    const zt_tile *tile = &context->planes->tile;
    const zt_rectangle pixels = within_region(tile, binned->pixels);
    const bool shows = !context->hiz || zt_shows_at_middle(tile, pixels, binned->nearest_key);
    if (!shows && pass->kernels->is_hidden(context, pixels, binned->nearest_key)) {
        zt_count(counts, ZT_OUTCOME_BOX_HIDDEN, hierarchy->nodes->triangles);
        return;
    }
    zt_instance_transform transform;
    zt_place_item(context->culler.constants, (zt_tree_item){hierarchy, binned->instance},
                  &transform);
    zt_prefetch_id_page(&context->culler.constants->id_table, transform.first_packed_id);
    if (counts)
        counts->entered += hierarchy->nodes->triangles;
    /* Where an instance's middle shows, a walk seldom finds any of a few clusters hidden. But if
     * its transform overflows floats, only the walk leads to clipping in double precision. */
    const float *error = transform.error;
    if (shows && binned->few_clusters && isfinite(error[0] + error[1] + error[2]))
        pass->kernels->draw_compact_clusters(context, &transform, hierarchy,
                                             hierarchy->nodes->child, binned->few_clusters,
                                             binned->few_clusters);
    else
        pass->kernels->draw_hierarchy(context, &transform, hierarchy);
}

/* Placing an instance reads its matrix, which is seldom in the cache. */
static void prefetch_instance(const zt_pass *pass, const zt_binned_instance *binned) {
    zt_prefetch_instance(&pass->culler.constants->instances[binned->instance]);
    __builtin_prefetch(binned->hierarchy);
}

static void draw_sorted(const zt_pass *pass, zt_tile_scratch *scratch, zt_bin_kind kind) {
    zt_tile_context *context = &scratch->context;
    const uint64_t *sorted =
        zt_sort_by_high_half(scratch->keys, scratch->spare_keys, scratch->count);
    for (size_t i = 0; i < scratch->count; i++) {
        const void *record = scratch->records[(uint32_t)sorted[i]];
        if (kind == ZT_BIN_INSTANCE && i + PREFETCH_AHEAD < scratch->count)
            prefetch_instance(pass, scratch->records[(uint32_t)sorted[i + PREFETCH_AHEAD]]);
        if (kind == ZT_BIN_INSTANCE)
            draw_instance(pass, context, record);
        else
            zt_count(context->culler.counts, pass->kernels->draw_large(context, record), 1);
    }
    scratch->count = 0;
}

/* The low bits of the key are left out, which saves the sort a pass. */
static void add_to_sort(const zt_pass *pass, zt_tile_scratch *scratch, zt_bin_kind kind,
                        const void *record, int32_t key) {
    scratch->records[scratch->count] = record;
    scratch->keys[scratch->count] = (uint64_t)(INT32_MAX - (key & ~0xFFF)) << 32 | scratch->count;
    if (++scratch->count == ZT_SORT_BATCH)
        draw_sorted(pass, scratch, kind);
}

/* A triangle's depth key at the middle of some of the tile's pixels. */
static int32_t typical_key(const zt_culler *culler, const zt_large_triangle *t, zt_rectangle part) {
    const int32_t x =
        (part.left + part.right) * (ZT_SUBPIXELS / 2) - culler->scissor.to_first_x - t->anchor_x;
    const int32_t y =
        (part.top + part.bottom) * (ZT_SUBPIXELS / 2) - culler->scissor.to_first_y - t->anchor_y;
    const float screen_z = (float)zt_clamp(t->screen_z + (float)x * t->dz_dx + (float)y * t->dz_dy,
                                           t->least_z, t->greatest_z);
    int32_t bits;
    memcpy(&bits, &screen_z, sizeof bits);
    return bits ^ culler->view.key_flip;
}

static void draw_compact(const zt_pass *pass, zt_tile_context *context, zt_bin_kind kind,
                         const zt_far_keys *far) {
    const zt_tile *tile = &context->planes->tile;
    int count;
    zt_bin_reader reader = zt_read_bins(&pass->store->bins, kind, tile->x, tile->y);
    for (const zt_compact_triangle *compact;
         (compact = zt_next_records(&reader, sizeof *compact, &count));) {
        pass->kernels->draw_compact(context, compact, count, far);
        if (context->culler.counts)
            context->culler.counts->entered += (uint64_t)count;
    }
    pass->kernels->finish_drawing(context);
}

static void draw_triangles(const zt_pass *pass, zt_tile_scratch *scratch) {
    zt_tile_context *context = &scratch->context;
    const zt_tile *tile = &context->planes->tile;
    int count;
    zt_bin_reader reader = zt_read_bins(&pass->store->bins, ZT_BIN_LARGE, tile->x, tile->y);
    for (const zt_large_triangle *large; (large = zt_next_records(&reader, sizeof *large, &count));)
        for (; count--; large++) {
            const zt_rectangle part = within_region(tile, zt_large_pixels(large));
            if (!zt_is_empty(part))
                add_to_sort(pass, scratch, ZT_BIN_LARGE, large,
                            typical_key(&context->culler, large, part));
        }
    draw_sorted(pass, scratch, ZT_BIN_LARGE);
    draw_compact(pass, context, ZT_BIN_COMPACT, NULL);

    zt_far_keys far;
    const bool tests =
        context->hiz && context->touched &&
        zt_bin_weight(&pass->store->bins, ZT_BIN_BACK, tile->x, tile->y) >= MANY_BACK_FACES;
    if (tests)
        pass->kernels->find_far_keys(context, &far);
    draw_compact(pass, context, ZT_BIN_BACK, tests ? &far : NULL);
}

static void draw_instances(const zt_pass *pass, zt_tile_scratch *scratch) {
    const zt_tile *tile = &scratch->context.planes->tile;
    int count;
    zt_bin_reader reader = zt_read_bins(&pass->store->bins, ZT_BIN_INSTANCE, tile->x, tile->y);
    for (const zt_binned_instance *binned;
         (binned = zt_next_records(&reader, sizeof *binned, &count));)
        for (; count--; binned++)
            if (!zt_is_empty(within_region(tile, binned->pixels)))
                add_to_sort(pass, scratch, ZT_BIN_INSTANCE, binned, binned->nearest_key);
    draw_sorted(pass, scratch, ZT_BIN_INSTANCE);
    pass->kernels->finish_drawing(&scratch->context);
}

void zt_open_context(zt_tile_context *context, const zt_culler *image, const zt_tile *tiles,
                     int count) {
    const zt_view *view = &image->view;
    zt_offset offsets[ZT_MOST_POSITIONS], least, greatest;
    for (int i = 0; i < count; i++) {
        zt_sample_plane *plane = &context->planes[i];
        offsets[i] = (zt_offset){tiles[i].offset_x, tiles[i].offset_y};
        plane->tile = tiles[i];
        plane->first_x = tiles->x * ZT_SUBPIXELS + offsets[i].x - view->origin_x;
        plane->first_y = tiles->y * ZT_SUBPIXELS + offsets[i].y - view->origin_y;
        memset(plane->farthest, 0, sizeof plane->farthest);
    }
    zt_offset_range(offsets, count, &least, &greatest);
    context->culler = *image;
    context->culler.scissor =
        zt_make_scissor(view, tiles->x, tiles->y, tiles->region, offsets, count);
    context->image = image->scissor;
    context->touched = false;
    context->plane_count = count;
    context->least_offset[0] = least.x;
    context->least_offset[1] = least.y;
    context->greatest_offset[0] = greatest.x;
    context->greatest_offset[1] = greatest.y;
}

void zt_draw_tile(const zt_pass *pass, zt_tile_scratch *scratch, int thread, const zt_tile *tiles,
                  int count) {
    zt_recorder *recorder = &pass->recorders[thread];
    zt_open_context(&scratch->context, &pass->culler, tiles, count);
    scratch->context.culler.counts = zt_if_counting(recorder, &recorder->pairs);
    scratch->context.hiz = pass->hiz;
    draw_triangles(pass, scratch);
    if (pass->streams_all)
        return;
    const zt_rectangle pixels = zt_moved(tiles->region, tiles->x, tiles->y);
    zt_end_stage(recorder);
    zt_begin_stage(recorder, ZT_STAGE_WALK, &pixels);
    draw_instances(pass, scratch);
}
