/* Draws what the bins hold for one tile: large triangles near to far, compact ones as they come,
 * then prepared instances near to far. */
#include "base/sort.h"
#include "raster/pass.h"
#include "raster/stray.h"

/* Records are sorted this many at a time, which keeps the scratch fixed. */
enum { BATCH = 4096 };

struct zt_easel {
    zt_canvas canvas; /* first, so that its sink leads back here */
    const zt_pass *pass;
    const void *records[BATCH];
    uint64_t keys[BATCH], spare_keys[BATCH];
    size_t count;

    /* While a piece is drawn, its cuts stand in for the alpha test. */
    const zt_piece *piece;
    zt_alpha_test *alpha_test;
};

size_t zt_easel_bytes(void) { return sizeof(zt_easel); }

static zt_easel *easel_of(const zt_tile *tile) {
    return (zt_easel *)((const char *)tile - offsetof(zt_easel, canvas.tile));
}

static bool is_cutout(const zt_pass *pass, int32_t tag) {
    const zt_scene *scene = pass->viewing->scene;
    if (!scene->has_cutouts)
        return false;
    const zt_numbers numbers = zt_numbers_of(&pass->numbering, tag);
    return zt_triangle_alpha_mode(&scene->entries[numbers.instance].instance.mesh->desc,
                                  (size_t)numbers.triangle) == ZT_ALPHA_CUTOUT;
}

static unsigned find_cutouts(const zt_tile *tile, unsigned wanted, const int32_t tags[16]) {
    unsigned cutouts = 0;
    for (; wanted; wanted &= wanted - 1)
        if (is_cutout(easel_of(tile)->pass, tags[__builtin_ctz(wanted)]))
            cutouts |= wanted & -wanted;
    return cutouts;
}

static void count_pairs(const zt_easel *easel, zt_fate fate, uint64_t count) {
    zt_tally *tally = easel->canvas.sink.tally;
    if (tally) {
        tally->entered += count;
        tally->fates[fate] += count;
    }
}

static zt_fate draw_large(zt_easel *easel, const zt_large *triangle) {
    const bool filtered = easel->canvas.tile.ceiling || is_cutout(easel->pass, triangle->tag);
    return easel->pass->kernels->draw_large(&easel->canvas, triangle, filtered);
}

static void draw_stray(zt_sink *sink, const zt_placement *placement, const zt_stray *stray) {
    zt_easel *easel = (zt_easel *)sink;
    zt_fan fan;
    zt_set_up_stray(easel->pass->viewing, &easel->pass->image, placement, stray, &fan);
    zt_fate fate = fan.count ? ZT_FATE_NO_SAMPLE : fan.fate;
    for (int i = 0; i < fan.count; i++) {
        const zt_fate drawn = draw_large(easel, &fan.triangles[i]);
        fate = drawn > fate ? drawn : fate;
    }
    if (sink->tally) {
        sink->tally->fates[fate]++;
        sink->tally->clipped += fan.count && zt_needs_clipping(stray);
    }
}

/* In the tile's own pixels. */
static zt_rectangle within_region(const zt_tile *tile, zt_rectangle pixels) {
    return zt_intersection(zt_moved(pixels, -tile->x, -tile->y), tile->region);
}

static void draw_binned_large(zt_easel *easel, const void *record) {
    count_pairs(easel, draw_large(easel, record), 1);
}

static void draw_binned_instance(zt_easel *easel, const void *record) {
    const zt_binned_instance *instance = record;
    const zt_raster_kernels *kernels = easel->pass->kernels;
    zt_canvas *canvas = &easel->canvas;
    const uint32_t triangles = instance->hierarchy->nodes->triangles;
    if (canvas->hiz && kernels->is_hidden(canvas, within_region(&canvas->tile, instance->pixels),
                                          instance->nearest_key)) {
        count_pairs(easel, ZT_FATE_BOX_HIDDEN, triangles);
        return;
    }
    if (canvas->sink.tally)
        canvas->sink.tally->entered += triangles;
    kernels->draw_hierarchy(canvas, &instance->placement, instance->hierarchy);
}

typedef void record_drawer(zt_easel *easel, const void *record);

static void draw_batch(zt_easel *easel, record_drawer *draw) {
    const uint64_t *sorted = zt_sort_by_high_half(easel->keys, easel->spare_keys, easel->count);
    for (size_t i = 0; i < easel->count; i++)
        draw(easel, easel->records[(uint32_t)sorted[i]]);
    easel->count = 0;
}

static void add_to_batch(zt_easel *easel, record_drawer *draw, const void *record,
                         zt_rectangle pixels, int32_t key) {
    if (zt_is_empty(within_region(&easel->canvas.tile, pixels)))
        return;
    easel->records[easel->count] = record;
    easel->keys[easel->count] = (uint64_t)(INT32_MAX - key) << 32 | easel->count;
    if (++easel->count == BATCH)
        draw_batch(easel, draw);
}

/* The key at the middle of the part of a triangle's box that is in the region. */
static int32_t typical_key(const zt_easel *easel, const zt_large *t) {
    const zt_sink *sink = &easel->canvas.sink;
    const zt_rectangle part = within_region(&easel->canvas.tile, zt_large_pixels(t));
    const int32_t x =
        (part.left + part.right) * (ZT_SUBPIXELS / 2) - sink->window.to_first_x - t->anchor_x;
    const int32_t y =
        (part.top + part.bottom) * (ZT_SUBPIXELS / 2) - sink->window.to_first_y - t->anchor_y;
    float level = t->level + (float)x * t->slope_x + (float)y * t->slope_y;
    level = level > t->least_level ? level : t->least_level;
    level = level < t->greatest_level ? level : t->greatest_level;
    int32_t bits;
    memcpy(&bits, &level, sizeof bits);
    return (bits ^ sink->view.key_flip) & ~0xFFF;
}

static void draw_triangles(zt_easel *easel) {
    zt_canvas *canvas = &easel->canvas;
    int count;
    zt_bin_reader reader = zt_read_bins(easel->pass->bins, ZT_BIN_LARGE, &canvas->tile);
    for (const zt_large *large; (large = zt_next_records(&reader, sizeof *large, &count));)
        for (; count--; large++)
            add_to_batch(easel, draw_binned_large, large, zt_large_pixels(large),
                         typical_key(easel, large));
    draw_batch(easel, draw_binned_large);

    reader = zt_read_bins(easel->pass->bins, ZT_BIN_COMPACT, &canvas->tile);
    for (const zt_compact *compact;
         (compact = zt_next_records(&reader, sizeof *compact, &count));) {
        easel->pass->kernels->draw_compact(canvas, compact, count);
        if (canvas->sink.tally)
            canvas->sink.tally->entered += (uint64_t)count;
    }
    easel->pass->kernels->finish_drawing(canvas);
}

static void draw_instances(zt_easel *easel) {
    int count;
    zt_bin_reader reader = zt_read_bins(easel->pass->bins, ZT_BIN_INSTANCE, &easel->canvas.tile);
    for (const zt_binned_instance *instance;
         (instance = zt_next_records(&reader, sizeof *instance, &count));)
        for (; count--; instance++)
            add_to_batch(easel, draw_binned_instance, instance, instance->pixels,
                         instance->nearest_key & ~0xFFF);
    draw_batch(easel, draw_binned_instance);
    easel->pass->kernels->finish_drawing(&easel->canvas);
}

static bool inside_cut(const zt_cut *cut, double x, double y) {
    const double value = (cut->a * x + cut->b * y) + cut->c;
    return value > 0 || (value == 0 && (cut->a > 0 || (cut->a == 0 && cut->b > 0)));
}

static unsigned test_cuts(const zt_tile *tile, unsigned wanted, const int32_t x[16],
                          const int32_t y[16], const int32_t tags[16]) {
    const zt_easel *easel = easel_of(tile);
    const zt_cut *cuts = easel->pass->order->cuts + easel->piece->first_cut;
    for (unsigned rest = wanted; rest; rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        const double at_x = tile->x + x[i] + (double)tile->offset_x / ZT_SUBPIXELS;
        const double at_y = tile->y + y[i] + (double)tile->offset_y / ZT_SUBPIXELS;
        for (uint32_t k = 0; k < easel->piece->cut_count && wanted >> i & 1; k++)
            wanted ^= (unsigned)!inside_cut(&cuts[k], at_x, at_y) << i;
    }
    return easel->alpha_test && wanted ? easel->alpha_test(tile, wanted, x, y, tags) : wanted;
}

static void draw_pieces(zt_easel *easel) {
    zt_tile *tile = &easel->canvas.tile;
    easel->alpha_test = tile->alpha_test;
    tile->alpha_test = test_cuts;
    int count;
    zt_bin_reader reader = zt_read_bins(easel->pass->bins, ZT_BIN_PIECE, tile);
    for (const zt_binned_piece *binned;
         (binned = zt_next_records(&reader, sizeof *binned, &count));)
        for (; count--; binned++) {
            easel->piece = binned->piece;
            count_pairs(easel,
                        easel->pass->kernels->draw_large(&easel->canvas, &binned->triangle, true),
                        1);
        }
}

void zt_draw_tile(const zt_pass *pass, zt_easel *easel, int thread, const zt_tile *tile) {
    zt_recorder *recorder = &pass->recorders[thread];
    zt_canvas *canvas = &easel->canvas;
    const zt_offset offset = {tile->offset_x, tile->offset_y};
    easel->pass = pass;
    canvas->sink =
        (zt_sink){draw_stray, pass->view,
                  zt_make_window(&pass->view, tile->x, tile->y, tile->region, &offset, 1),
                  zt_if_counting(recorder, &recorder->pairs)};
    canvas->tile = *tile;
    canvas->hiz = pass->hiz;
    canvas->find_cutouts = pass->viewing->scene->has_cutouts ? find_cutouts : NULL;
    memset(canvas->farthest, 0, sizeof canvas->farthest);

    draw_triangles(easel);
    if (pass->ranker) {
        draw_pieces(easel);
        return;
    }
    const zt_rectangle pixels = zt_moved(tile->region, tile->x, tile->y);
    zt_end_stage(recorder);
    zt_begin_stage(recorder, ZT_STAGE_WALK, &pixels);
    draw_instances(easel);
}
