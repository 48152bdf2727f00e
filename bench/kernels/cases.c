/* The cases: how each kernel is called, and on what. */
#include "kernels/rig.h"

#include <stdlib.h>

/* FNV-1a. */
static uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

/* ---- The front end ---- */

static void empty_bins(kernel_rig *rig) {
    zt_bins *bins = &rig->renderer->bins;
    const zt_grid grid = bins->grid;
    if (!zt_bins_reset(bins, &grid))
        abort(); /* The first frame reserved all that this needs. */
    rig->binner = (zt_binner){.sink = rig->sink,
                              .lists = zt_bin_lists(bins, 0, ZT_BIN_COMPACT),
                              .chunks = zt_bin_chunks(bins, 0),
                              .tile_bits = grid.tile_bits,
                              .tile_columns = grid.columns[0]};
}

static void bin(kernel_rig *rig) {
    const zt_mesh_desc *mesh = &rig->mesh->desc;
    const zt_run run = {.positions = mesh->positions,
                        .stride = mesh->position_stride,
                        .vertex_count = (uint32_t)mesh->vertex_count,
                        .indices = mesh->indices,
                        .count = (uint32_t)mesh->triangle_count};
    rig->kernels->bin_run(&rig->binner, &rig->placement, &run);
    rig->kernels->finish_binning(&rig->binner);
}

/* A sum, since the order within a list varies with the number of lanes. */
static uint64_t digest_bins(const kernel_rig *rig) {
    uint64_t digest = 0;
    for (int tile = 0; tile < zt_tile_count(&rig->renderer->bins.grid); tile++) {
        zt_list_reader reader = zt_read_list(&rig->binner.lists[tile]);
        int count;
        for (const zt_compact *record; (record = zt_read_chunk(&reader, sizeof *record, &count));)
            for (; count--; record++)
                digest +=
                    (2 * (uint64_t)tile + 1) * hash_bytes(record, offsetof(zt_compact, unused));
    }
    return digest;
}

/* ---- Drawing one tile ---- */

static void clear_tile(kernel_rig *rig) {
    zt_canvas *canvas = &rig->canvas;
    canvas->sink = rig->sink;
    canvas->tile = (zt_tile){.samples = rig->samples,
                             .region = {0, 0, ZT_TILE_SIZE, ZT_TILE_SIZE},
                             .offset_x = ZT_SUBPIXELS / 2,
                             .offset_y = ZT_SUBPIXELS / 2};
    memset(canvas->farthest, 0, sizeof canvas->farthest);
    rig->kernels->clear(&canvas->tile);
}

/* With hierarchical z off, so that every triangle reaches coverage. */
static void cover(kernel_rig *rig) {
    zt_canvas *canvas = &rig->canvas;
    int count;
    zt_bin_reader reader = zt_read_bins(&rig->renderer->bins, ZT_BIN_LARGE, &canvas->tile);
    for (const zt_large *large; (large = zt_next_records(&reader, sizeof *large, &count));)
        for (; count--; large++) {
            const zt_fate fate = rig->kernels->draw_large(canvas, large, false);
            if (canvas->sink.tally)
                canvas->sink.tally->fates[fate]++;
        }
    reader = zt_read_bins(&rig->renderer->bins, ZT_BIN_COMPACT, &canvas->tile);
    for (const zt_compact *compact; (compact = zt_next_records(&reader, sizeof *compact, &count));)
        rig->kernels->draw_compact(canvas, compact, count);
    rig->kernels->finish_drawing(canvas);
}

static void walk(kernel_rig *rig) {
    rig->canvas.hiz = true;
    rig->kernels->draw_hierarchy(&rig->canvas, &rig->placement, rig->mesh->hierarchy);
    rig->kernels->finish_drawing(&rig->canvas);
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
    memset(rig->canvas.farthest, 0, sizeof rig->canvas.farthest);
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
            rig->kernels->is_hidden(&rig->canvas, rig->boxes[i].pixels, rig->boxes[i].nearest_key);
}

static void resolve(kernel_rig *rig) {
    const size_t stride = ZT_TILE_SIZE * sizeof(int32_t);
    const zt_patches planes = {.depth = {(char *)rig->output.values, stride},
                               .instances = {(char *)rig->output.instances, stride},
                               .triangles = {(char *)rig->output.triangles, stride}};
    rig->kernels->resolve(&rig->canvas.tile, true, &rig->numbering, NULL, &planes);
}

static void begin_shading(kernel_rig *rig) {
    draw_tile(rig);
    resolve(rig);
    rig->images.color = (zt_image){rig->output.values, ZT_TILE_SIZE * sizeof(int32_t)};
    if (!zt_shader_begin(rig->renderer->shader, &rig->viewing, &rig->images))
        abort();
}

static void shade(kernel_rig *rig) {
    const zt_surface surface = {.width = ZT_TILE_SIZE,
                                .height = ZT_TILE_SIZE,
                                .offset_x = rig->canvas.tile.offset_x,
                                .offset_y = rig->canvas.tile.offset_y,
                                .instances = rig->output.instances,
                                .triangles = rig->output.triangles};
    zt_shade_color(rig->renderer->shader, 0, &surface, (zt_peeler){0});
}

static uint64_t digest_output(const kernel_rig *rig) {
    return hash_bytes(&rig->output, sizeof rig->output);
}

/* ---- The table ---- */

static const kernel_driver binning = {empty_bins, bin, digest_bins, false};
static const kernel_driver covering = {clear_tile, cover, digest_samples, false};
static const kernel_driver walking = {clear_tile, walk, digest_samples, false};
static const kernel_driver asking = {choose_boxes, ask_hiz, digest_output, false};
static const kernel_driver resolving = {draw_tile, resolve, digest_output, true};
static const kernel_driver shading = {begin_shading, shade, digest_output, true};

/* Transform, cull and binning are one kernel, so each has inputs that go no further than itself. */
const kernel_case kernel_cases[] = {
    {"transform", &binning, {1024, 16384, 2, 4, .beside_image = true}, ZT_FATE_OUTSIDE},
    {"cull_setup", &binning, {1024, 16384, 2, 4, .facing_away = true}, ZT_FATE_FACING},
    {"binning", &binning, {1024, 16384, 2, .most_pixels = 4}, ZT_FATE_BINNED},
    {"coverage_small", &covering, {ZT_TILE_SIZE, 16384, 1, .most_pixels = 4}, ZT_FATE_SMALL},
    {"coverage_medium", &covering, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 32}, ZT_FATE_MEDIUM},
    {"coverage_large", &covering, {ZT_TILE_SIZE, 64, 90, .most_pixels = 200}, ZT_FATE_LARGE},
    {"hiz", &asking, {ZT_TILE_SIZE, BOX_COUNT, 10, .most_pixels = 16}, ZT_FATE_MEDIUM},
    {"walk", &walking, {ZT_TILE_SIZE, 16384, 1, .most_pixels = 4}, ZT_FATE_SMALL},
    {"resolve", &resolving, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16}, ZT_FATE_MEDIUM},
    {"shading", &shading, {ZT_TILE_SIZE, 1024, 10, .most_pixels = 16}, ZT_FATE_MEDIUM},
    {0}};
