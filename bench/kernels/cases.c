/* The cases: how each kernel is called, and on what. */
#include "kernels/rig.h"
#include "render/lights.h"

#include <stdlib.h>
#include <ztile/effects.h>

/* FNV-1a. */
static uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

/* ---- The front end ---- */

static void empty_bins(kernel_rig *rig) {
    zt_bin_store *store = &rig->renderer->bins;
    const zt_grid grid = store->bins.grid;
    if (!zt_bins_reset(store, &grid, 1, rig->renderer->bin_bytes))
        abort(); /* The first frame reserved all that this needs. */
    rig->binner = (zt_binner){.culler = rig->culler,
                              .writer = zt_bins_writer(store, 0),
                              .tile_bits = grid.tile_bits,
                              .tile_columns = grid.columns[0]};
}

static void bin(kernel_rig *rig) {
    const zt_run run = zt_run_of(rig->scene, 0, 0, (uint32_t)rig->mesh->desc.triangle_count);
    rig->kernels->bin_run(&rig->binner, &rig->transform, &run);
    rig->kernels->finish_binning(&rig->binner);
}

/* A sum, since the order within a list varies with the number of lanes. */
static uint64_t digest_bins(const kernel_rig *rig) {
    uint64_t digest = 0;
    const zt_bins *bins = &rig->renderer->bins.bins;
    for (int tile = 0; tile < zt_tile_count(&bins->grid); tile++) {
        const zt_rectangle pixels = zt_tile_pixels(&bins->grid, tile);
        for (zt_bin_kind kind = ZT_BIN_COMPACT; kind <= ZT_BIN_BACK; kind++) {
            zt_bin_reader reader = zt_read_bins(bins, kind, pixels.left, pixels.top);
            int count;
            for (const zt_compact_triangle *record;
                 (record = zt_next_records(&reader, sizeof *record, &count));)
                for (; count--; record++)
                    digest += (2 * (uint64_t)zt_bin_index(&bins->grid, kind, tile) + 1) *
                              hash_bytes(record, offsetof(zt_compact_triangle, padding));
        }
    }
    return digest;
}

/* ---- Drawing one tile ---- */

static void clear_tile(kernel_rig *rig) {
    const zt_tile tile = {.samples = rig->samples,
                          .region = {0, 0, ZT_TILE_SIZE, ZT_TILE_SIZE},
                          .offset_x = ZT_SUBPIXELS / 2,
                          .offset_y = ZT_SUBPIXELS / 2};
    zt_open_context(&rig->context, &rig->culler, &tile, 1);
    rig->kernels->clear(&tile);
}

/* With hierarchical z off, so that every triangle reaches coverage. */
static void cover(kernel_rig *rig) {
    zt_tile_context *context = &rig->context;
    int count;
    zt_bin_reader reader = zt_read_bins(&rig->renderer->bins.bins, ZT_BIN_LARGE, 0, 0);
    for (const zt_large_triangle *large; (large = zt_next_records(&reader, sizeof *large, &count));)
        for (; count--; large++) {
            const zt_outcome outcome = rig->kernels->draw_large(context, large);
            if (context->culler.counts)
                context->culler.counts->outcomes[outcome]++;
        }
    for (zt_bin_kind kind = ZT_BIN_COMPACT; kind <= ZT_BIN_BACK; kind++) {
        reader = zt_read_bins(&rig->renderer->bins.bins, kind, 0, 0);
        for (const zt_compact_triangle *compact;
             (compact = zt_next_records(&reader, sizeof *compact, &count));)
            rig->kernels->draw_compact(context, compact, count, NULL);
    }
    rig->kernels->finish_drawing(context);
}

static void walk(kernel_rig *rig) {
    rig->context.hiz = true;
    rig->kernels->draw_hierarchy(&rig->context, &rig->transform, rig->mesh->hierarchy);
    rig->kernels->finish_drawing(&rig->context);
}

static uint64_t digest_samples(const kernel_rig *rig) {
    return hash_bytes(rig->samples, sizeof rig->samples);
}

/* ---- Reading a tile that is drawn ---- */

/* Only the first time, since these kernels leave the samples alone and take less time than this. */
static void draw_tile(kernel_rig *rig) {
    if (rig->drawn)
        return;
    clear_tile(rig);
    cover(rig);
    rig->drawn = true;
}

/* Boxes of up to 32 pixels, from a little before the surface at their corner to far behind it. */
static void choose_boxes(kernel_rig *rig) {
    memset(rig->context.planes->farthest, 0, sizeof rig->context.planes->farthest);
    if (rig->drawn)
        return;
    draw_tile(rig);
    for (box_query *box = rig->boxes; box < rig->boxes + BOX_COUNT; box++) {
        const int size = (int)next_random(rig, 2, 33);
        const int x = (int)next_random(rig, 0, ZT_TILE_SIZE - size);
        const int y = (int)next_random(rig, 0, ZT_TILE_SIZE - size);
        const int32_t key = (int32_t)(rig->samples[y * ZT_TILE_STRIDE + x] >> 32);
        const int32_t behind = (int32_t)next_random(rig, -0x1p21, 0x1p24);
        *box = (box_query){{x, y, x + size, y + size}, key ? key - behind : 1};
    }
}

static void ask_hiz(kernel_rig *rig) {
    for (int i = 0; i < BOX_COUNT; i++)
        rig->output.values[i] =
            rig->kernels->is_hidden(&rig->context, rig->boxes[i].pixels, rig->boxes[i].nearest_key);
}

static void resolve(kernel_rig *rig) {
    const size_t stride = ZT_TILE_SIZE * sizeof(int32_t);
    const zt_subimages planes = {.depth = {(char *)rig->output.values, stride},
                                 .instances = {(char *)rig->output.instances, stride},
                                 .triangles = {(char *)rig->output.triangles, stride}};
    rig->kernels->resolve(&rig->context.planes->tile, true, &rig->constants.id_table, NULL,
                          &planes);
}

static void begin_shading(kernel_rig *rig) {
    draw_tile(rig);
    rig->images.color = (zt_image){rig->output.values, ZT_TILE_SIZE * sizeof(int32_t)};
    if (zt_has_sun(&rig->frame))
        zt_shader_set_sun(rig->renderer->shader, &rig->renderer->shadows.sun, false);
    if (!zt_shader_begin(rig->renderer->shader, rig->scene, &rig->frame, &rig->constants,
                         &rig->images))
        abort();
}

static void shade(kernel_rig *rig) {
    zt_shader *shader = rig->renderer->shader;
    (void)zt_shade_pixels(shader, zt_shader_work(shader, 0), &rig->context.planes->tile);
}

static uint64_t digest_output(const kernel_rig *rig) {
    return hash_bytes(&rig->output, sizeof rig->output);
}

/* ---- The effects, whose kernels each work on what the one before has left ---- */

static void finish_images(kernel_rig *rig) {
    if (!rig->drawn) {
        draw_tile(rig); /* for the counts */
        rig->frame.samples = 4;
        rig->images = (zt_images){.color.pixels = rig->finished.colors,
                                  .depth.pixels = rig->finished.depths,
                                  .normals.pixels = rig->finished.normals};
        if (zt_render(rig->renderer, rig->scene, &rig->frame, &rig->images, NULL))
            abort();
    }
    rig->images.color.pixels =
        memcpy(rig->output.values, rig->finished.colors, sizeof rig->output.values);
}

static void apply(kernel_rig *rig, zt_effects_desc effects) {
    if (zt_apply_effects(rig->renderer, &rig->frame, &effects, &rig->images, NULL))
        abort();
}

static void occlude(kernel_rig *rig) { apply(rig, (zt_effects_desc){.ambient_occlusion = true}); }
static void outline(kernel_rig *rig) { apply(rig, (zt_effects_desc){.edges = true}); }

/* ---- The table ---- */

static const kernel_driver binning = {empty_bins, bin, digest_bins, false};
static const kernel_driver covering = {clear_tile, cover, digest_samples, false};
static const kernel_driver walking = {clear_tile, walk, digest_samples, false};
static const kernel_driver asking = {choose_boxes, ask_hiz, digest_output, false};
static const kernel_driver resolving = {draw_tile, resolve, digest_output, true};
static const kernel_driver shading = {begin_shading, shade, digest_output, true};
static const kernel_driver occluding = {finish_images, occlude, digest_output, true};
static const kernel_driver outlining = {finish_images, outline, digest_output, true};

/* Transform, cull and binning are one kernel, so each has inputs that go no further than itself. */
const kernel_case kernel_cases[] = {
    {"transform", &binning, {1024, 16384, 2, 4, .beside_image = true}, ZT_OUTCOME_OUTSIDE},
    {"cull_setup", &binning, {1024, 16384, 2, 4, .facing_away = true}, ZT_OUTCOME_FACING},
    {"binning", &binning, {1024, 16384, 2, .most_pixels = 4}, ZT_OUTCOME_BINNED},
    {"coverage_small", &covering, {ZT_TILE_SIZE, 16384, 1, .most_pixels = 4}, ZT_OUTCOME_SMALL},
    {"coverage_medium", &covering, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 32}, ZT_OUTCOME_MEDIUM},
    {"coverage_large", &covering, {ZT_TILE_SIZE, 64, 90, .most_pixels = 200}, ZT_OUTCOME_LARGE},
    {"hiz", &asking, {ZT_TILE_SIZE, BOX_COUNT, 10, .most_pixels = 16}, ZT_OUTCOME_MEDIUM},
    {"walk", &walking, {ZT_TILE_SIZE, 16384, 1, .most_pixels = 4}, ZT_OUTCOME_SMALL},
    {"resolve", &resolving, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16}, ZT_OUTCOME_MEDIUM},
    {"shading", &shading, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16}, ZT_OUTCOME_MEDIUM},
    {"ambient_occlusion",
     &occluding,
     {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16},
     ZT_OUTCOME_MEDIUM},
    {"edges", &outlining, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16}, ZT_OUTCOME_MEDIUM},
    {"sunlight", &shading, {ZT_TILE_SIZE, 1024, 10, 16, .sunlit = true}, ZT_OUTCOME_MEDIUM},
    {0}};
