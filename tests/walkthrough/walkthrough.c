/* Holds docs/walkthrough.md to the library. The model and the command are taken from the page. Its
 * numbers are then derived from a real frame, or from the kernels' own functions compiled here with
 * one lane, and the page and its figures must contain them. */
#include "render/renderer.h"
#include "scene/dispatch.h"
#include "simd/kernels/raster/setup.h"
#include "simd/kernels/raster/transform.h"
#include "tests/walkthrough/page.h"

#include <inttypes.h>
#include <stdio.h>
#include <ztile/io/model.h>

enum { TILES = 2, COLUMNS = TILES * ZT_TILE_SIZE, ROWS = ZT_TILE_SIZE };
enum { OURS, NEIGHBOUR, OCCLUDER };
enum { A, B, C };

/* The page's three samples lie in one row: P inside, Q on the shared edge and R hidden. */
enum { ROW = 66, P = 119, Q = 114, R = 126 };

/* ---- Watching a frame ---- */

typedef struct watched_frame {
    int32_t ids[ROWS][COLUMNS];
    float depth[ROWS][COLUMNS];
    uint64_t counters[ZT_COUNTER_COUNT];
    zt_view view;
    zt_instance_transform transform;
    float positions[3][3];              /* of the first triangle's corners */
    zt_compact_triangle bins[TILES][4]; /* the compact records of each tile */
    int bin_counts[TILES];
    int64_t left_samples[ZT_TILE_SAMPLES]; /* as each tile is resolved */
    int32_t right_cells[ZT_TILE_CELLS][ZT_TILE_CELLS];
} watched_frame;

/* Kernels take no context of the caller's, so the three that are watched find theirs here. */
static struct {
    const zt_raster_kernels *kernels;
    const zt_renderer *renderer;
    watched_frame *frame;
} watch;

static void watch_binning(zt_binner *binner, const zt_instance_transform *transform,
                          const zt_run *triangles) {
    watch.frame->view = binner->culler.view;
    watch.frame->transform = *transform;
    assert_false(triangles->short_indices);
    for (size_t k = 0; k < 3; k++)
        memcpy(watch.frame->positions[k],
               triangles->positions + triangles->stride * ((const uint32_t *)triangles->indices)[k],
               sizeof watch.frame->positions[k]);
    watch.kernels->bin_run(binner, transform, triangles);
}

static void watch_drawing(zt_tile_context *context, const zt_compact_triangle *records, int count,
                          const zt_far_keys *far) {
    const int tile = context->planes->tile.x / ZT_TILE_SIZE;
    assert_in_range(count, 1, 4);
    memcpy(watch.frame->bins[tile], records, (size_t)count * sizeof *records);
    watch.frame->bin_counts[tile] += count;
    watch.kernels->draw_compact(context, records, count, far);
}

static void watch_resolving(const zt_tile *tile, bool perspective, const zt_id_table *id_table,
                            const zt_subimages *earlier, const zt_subimages *planes) {
    if (tile->x)
        memcpy(watch.frame->right_cells,
               watch.renderer->workspaces->scratch->context.planes->farthest,
               sizeof watch.frame->right_cells);
    else
        memcpy(watch.frame->left_samples, tile->samples, sizeof watch.frame->left_samples);
    watch.kernels->resolve(tile, perspective, id_table, earlier, planes);
}

static const zt_camera camera = {.width = COLUMNS,
                                 .height = ROWS,
                                 .pose = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                 .fx = 100,
                                 .fy = 100,
                                 .cx = COLUMNS / 2.0,
                                 .cy = ROWS / 2.0};

static const watched_frame *draw_model(const char *obj, zt_isa isa) {
    write_text("walk.obj", "%s\n", obj);
    zt_model *model;
    zt_scene *scene;
    assert_int_equal(zt_model_load("walk.obj", NULL, &model, NULL), ZT_OK);
    assert_int_equal(zt_scene_create(&scene, NULL), ZT_OK);
    assert_int_equal(zt_model_add_to_scene(model, scene, NULL), ZT_OK);

    zt_kernels kernels = *zt_kernels_for(isa);
    zt_raster_kernels raster = *kernels.raster;
    raster.bin_run = watch_binning;
    raster.draw_compact = watch_drawing;
    raster.resolve = watch_resolving;
    watch.kernels = kernels.raster;
    kernels.raster = &raster;
    zt_renderer *renderer;
    assert_int_equal(
        zt_renderer_create_with(&(zt_renderer_desc){.threads = 1}, &kernels, &renderer, NULL),
        ZT_OK);
    watched_frame *frame = until_test_ends(calloc(1, sizeof *frame));
    watch.renderer = renderer;
    watch.frame = frame;
    assert_int_equal(zt_render(renderer, scene,
                               &(zt_frame_desc){.camera = camera, .measure = ZT_MEASURE_COUNTERS},
                               &(zt_images){.ids.pixels = frame->ids, .depth.pixels = frame->depth},
                               NULL),
                     ZT_OK);
    memcpy(frame->counters, zt_renderer_profile(renderer)->counters, sizeof frame->counters);
    zt_renderer_destroy(renderer);
    zt_scene_destroy(scene);
    zt_model_destroy(model);
    return frame;
}

static char *page_model(void) { return code_block("```obj\n"); }
static const watched_frame *draw_page(void) { return draw_model(page_model(), zt_best_isa()); }

/* The page's model with every face but one turned into a comment. */
static const watched_frame *draw_alone(int triangle) {
    char *obj = page_model();
    int number = 0;
    for (char *face = obj; (face = strstr(face, "\nf ")); face++)
        if (number++ != triangle)
            face[1] = '#';
    return draw_model(obj, zt_best_isa());
}

/* Runs the page's command, whose images must be the frame's, and returns its statistics. */
static json_t *run_command(const watched_frame *frame, const char *more_options) {
    write_text("walk.obj", "%s\n", page_model());
    run(0, "%s %s", code_block("```sh\n"), more_options);
    assert_memory_equal(read_npy("ids.npy", "i4", "128, 256"), frame->ids, sizeof frame->ids);
    assert_memory_equal(read_npy("depth.npy", "f4", "128, 256"), frame->depth, sizeof frame->depth);
    return read_json("stats.json");
}

static int count_pixels(const watched_frame *frame, int id) {
    int count = 0;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            count += frame->ids[y][x] == id;
    return count;
}

/* A figure draws the places in a grid that hold one value as an SVG path, a stroke for each run. */
static void shows_runs(const char *figure, const char *name, const void *grid, ptrdiff_t width,
                       zt_rectangle shown, int32_t value) {
    const int32_t *values = grid;
    char path[2048] = "";
    for (int y = shown.top; y < shown.bottom; y++)
        for (int x = shown.left; x < shown.right; x++) {
            const int first = x;
            while (x < shown.right && values[y * width + x] == value)
                x++;
            if (x > first)
                (void)snprintf(path + strlen(path), sizeof path - strlen(path), "M%d %d.5H%d",
                               first, y, x);
        }
    says(figure, "id=\"%s\" d=\"%s\"", name, path);
}

static void shows_pixels(const char *figure, const char *name, const watched_frame *frame, int id) {
    shows_runs(figure, name, frame->ids, COLUMNS, (zt_rectangle){98, 48, 132, 80}, id);
}

/* ---- Edge functions, from the records in the left tile's bin ---- */

static triangle_setups setup_of(const watched_frame *frame, int triangle) {
    const zt_compact_triangle *record = &frame->bins[0][triangle];
    compact_triangles t = {.packed_ids = record->packed_id};
    for (int k = 0; k < 3; k++) {
        t.corners[k] = bits_pair(record->corners[k]);
        t.screen_z[k] = record->screen_z[k];
    }
    return set_up(t);
}

static vpair sample_at(const watched_frame *frame, int x, int y) {
    return pairs(x * ZT_SUBPIXELS + ZT_SUBPIXELS / 2 - frame->view.origin_x,
                 y * ZT_SUBPIXELS + ZT_SUBPIXELS / 2 - frame->view.origin_y);
}

/* Edge k weighs the setup's corner k. Our triangle's corners are set up in the order C, B, A. */
enum { EDGE_AB, EDGE_CA, EDGE_BC };

static vpair normal_of(const triangle_setups *s, int edge) {
    return edge ? s->normals[edge - 1]
                : subtract_pairs(pairs(0, 0), add_pairs(s->normals[0], s->normals[1]));
}

static int biased_value(const triangle_setups *s, int edge, vpair sample) {
    const int first = dot_pairs(s->normals[0], sample) + s->constants[0];
    const int second = dot_pairs(s->normals[1], sample) + s->constants[1];
    return (const int[]){s->total - first - second, first, second}[edge];
}

static int edge_value(const triangle_setups *s, int edge, vpair sample) {
    return biased_value(s, edge, sample) - fill_bias(normal_of(s, edge));
}

static int64_t fragment_of(const watched_frame *frame, int x) {
    const triangle_setups s = setup_of(frame, OURS);
    const vpair sample = sample_at(frame, x, ROW);
    return zt_make_sample(
        keys_at(&s, biased_value(&s, 1, sample), biased_value(&s, 2, sample), frame->view.key_flip),
        s.packed_ids);
}

/* ---- The steps ---- */

static void corners_are_transformed_and_snapped_as_told(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const zt_view *view = &frame->view;
    const zt_compact_triangle *record = &frame->bins[0][OURS];
    says(PAGE, "at pixel position (%d, %d)", view->origin_x / ZT_SUBPIXELS,
         view->origin_y / ZT_SUBPIXELS);
    says(PAGE, "times %.0f", (double)frame->transform.rows[0][0]);
    for (int k = A; k <= C; k++) {
        const float *position = frame->positions[k];
        const view_points p = to_view(&frame->transform, position[0], position[1], position[2]);
        const double screen_z = record->screen_z[k], x = p.x * screen_z, y = p.y * screen_z;
        const vpair snapped = bits_pair(record->corners[k]);
        says(PAGE, "| %c | (%g, %g, %g) | (%.0f, %.0f, %g) | %.6f | (%.2f, %.2f) |", 'A' + k,
             (double)position[0], (double)position[1], (double)position[2], (double)p.x,
             (double)p.y, (double)p.depth, screen_z, x, y);
        says(PAGE, "| %c | (%d, %d) | (%.3f, %.3f) |", 'A' + k, snapped.x, snapped.y,
             (double)(snapped.x + view->origin_x) / ZT_SUBPIXELS,
             (double)(snapped.y + view->origin_y) / ZT_SUBPIXELS);
        if (k == C) {
            says(FIGURE("snapping"), "(%.2f, %.2f)", x, y);
            says(FIGURE("snapping"), "(%d, %d)", snapped.x, snapped.y);
        }
    }
}

static void edge_functions_have_the_values_told(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const triangle_setups s = setup_of(frame, OURS);
    const vpair p = sample_at(frame, P, ROW);
    says(PAGE, "P, the sample of pixel (%d, %d), which lies at (%d, %d)", P, ROW, p.x, p.y);
    static const char *const names[] = {"AB", "CA", "BC"};
    int area = 0;
    for (int edge = 0; edge < 3; edge++)
        area += edge_value(&s, edge, p);
    says(PAGE, "add up to %d", area);
    for (int edge = 0; edge < 3; edge++) {
        const vpair normal = normal_of(&s, edge);
        const int value = edge_value(&s, edge, p);
        says(PAGE, "| %s | (%d, %d) | %d | %.4f for %c |", names[edge], normal.x, normal.y, value,
             (double)value / area, 'C' - edge);
        says(PAGE, "%.4f of %c's 1/%.0f", (double)value / area, 'C' - edge,
             1.0 / frame->bins[0][OURS].screen_z[C - edge]);
        says(FIGURE("edges"), ">%s: %d<", names[edge], value);
    }
    const vpair normal = normal_of(&s, EDGE_AB), a = bits_pair(frame->bins[0][OURS].corners[A]);
    says(PAGE, "the vector (%d, %d)", normal.y, -normal.x);
    says(PAGE, "makes its normal (%d, %d)", normal.x, normal.y);
    says(PAGE, "%d * (%d + %d) + %d * (%d + %d) = %d", normal.x, p.x, -a.x, normal.y, p.y, -a.y,
         edge_value(&s, EDGE_AB, p));
}

static void the_shared_edge_belongs_to_our_triangle_alone(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const watched_frame *ours = draw_alone(OURS), *neighbour = draw_alone(NEIGHBOUR);
    const vpair q = sample_at(frame, Q, ROW);
    says(PAGE, "Q, the sample of pixel (%d, %d)", Q, ROW);
    for (int triangle = OURS; triangle <= NEIGHBOUR; triangle++) {
        const triangle_setups s = setup_of(frame, triangle);
        int edge = 0;
        while (edge < 2 && edge_value(&s, edge, q))
            edge++;
        const vpair normal = normal_of(&s, edge);
        says(PAGE, "| %s | (%d, %d) | %d | %d | %s |", triangle ? "the neighbour" : "ours",
             normal.x, normal.y, edge_value(&s, edge, q), fill_bias(normal),
             (triangle ? neighbour : ours)->ids[ROW][Q] < 0 ? "no" : "yes");
    }
    says(PAGE, "covers %d samples and the neighbour covers %d", count_pixels(ours, 0),
         count_pixels(neighbour, 0));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            assert_true(ours->ids[y][x] < 0 || neighbour->ids[y][x] < 0);
    shows_pixels(FIGURE("fill-rule"), "ours", ours, 0);
    shows_pixels(FIGURE("fill-rule"), "neighbour", neighbour, 0);
}

/* The pixels whose samples lie in our triangle's bounding box. */
static zt_rectangle our_box(const watched_frame *frame) {
    const int32_t *corners = frame->bins[0][OURS].corners;
    const pair_boxes bounds = bounds_of(
        (const vpair[]){bits_pair(corners[A]), bits_pair(corners[B]), bits_pair(corners[C])});
    const vpair rounding =
        subtract_pairs(pairs(ZT_SUBPIXELS - 1, ZT_SUBPIXELS - 1), sample_at(frame, 0, 0));
    const vpair first = pixels_of(bounds.first, rounding), end = pixels_of(bounds.end, rounding);
    return (zt_rectangle){first.x, first.y, end.x, end.y};
}

static void both_bins_hold_the_record_told(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const zt_compact_triangle *record = &frame->bins[0][OURS];
    assert_int_equal(frame->bin_counts[0], 2);
    assert_int_equal(frame->bin_counts[1], 1);
    assert_memory_equal(record, &frame->bins[1][0], offsetof(zt_compact_triangle, padding));
    const zt_rectangle box = our_box(frame);
    says(PAGE, "columns %d to %d and rows %d to %d", box.left, box.right - 1, box.top,
         box.bottom - 1);
    says(PAGE, "less than %d pixels", ZT_COMPACT_EXTENT / ZT_SUBPIXELS);
    says(PAGE, "record of %zu bytes", sizeof *record);
    says(PAGE, "Ours is 0x%08X, the neighbour's is 0x%08X", (unsigned)record->packed_id,
         (unsigned)frame->bins[0][NEIGHBOUR].packed_id);
    says(PAGE, "the occluder's is 0x%08X", (unsigned)frame->left_samples[ROW * ZT_TILE_STRIDE + R]);
    says(PAGE, "tiles are %d pixels wide", ZT_TILE_SIZE);
    says(PAGE, "That makes %" PRIu64 " pairs", frame->counters[ZT_COUNT_PAIRS]);
}

static void hierarchical_z_drops_our_triangle_in_the_right_tile(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const zt_rectangle box = our_box(frame);
    const int32_t key = float_bits(frame->bins[1][0].screen_z[A]);
    const int32_t cell_key = frame->right_cells[ROW / ZT_CELL_SIZE][0];
    int cells = 0;
    for (int y = box.top / ZT_CELL_SIZE; y * ZT_CELL_SIZE < box.bottom; y++)
        for (int x = 0; ZT_TILE_SIZE + x * ZT_CELL_SIZE < box.right; x++, cells++)
            assert_int_equal(frame->right_cells[y][x], cell_key);
    says(PAGE, "is %d by %d pixels and touches %d cells", box.right - ZT_TILE_SIZE,
         box.bottom - box.top, cells);
    says(PAGE, "the key 0x%08X, which is screen z %g", (unsigned)cell_key,
         (double)bits_float(cell_key));
    says(PAGE, "A, with the key 0x%08X", (unsigned)key);
    says(FIGURE("hierarchical-z"), "key 0x%08X", (unsigned)cell_key);
    says(FIGURE("hierarchical-z"), "key is 0x%08X", (unsigned)key);
    shows_runs(FIGURE("hierarchical-z"), "filled", frame->right_cells, ZT_TILE_CELLS,
               (zt_rectangle){0, 0, ZT_TILE_CELLS, ZT_TILE_CELLS}, cell_key);
    says(PAGE, "*cells* of %d by %d samples", ZT_CELL_SIZE, ZT_CELL_SIZE);
    says(PAGE, "adds %d to that key", ZT_KEY_SLACK);
    says(PAGE, "its box is only %d by %d pixels", ZT_TILE_SIZE - box.left, box.bottom - box.top);
    const int all_fragments = count_pixels(draw_alone(OURS), 0) +
                              count_pixels(draw_alone(NEIGHBOUR), 0) +
                              count_pixels(draw_alone(OCCLUDER), 0);
    says(PAGE, "`pairs_hidden` is %" PRIu64, frame->counters[ZT_COUNT_PAIRS_HIDDEN]);
    says(PAGE, "rises from %" PRIu64 " to %d", frame->counters[ZT_COUNT_FRAGMENTS], all_fragments);
    json_t *stats = run_command(frame, "--no-hiz");
    assert_int_equal(json_field(stats, "fragments"), all_fragments);
    json_decref(stats);
}

static void samples_merge_as_told(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const int64_t *row = frame->left_samples + (ptrdiff_t)ROW * ZT_TILE_STRIDE;
    says(PAGE, "screen z at P is %.6f", (double)bits_float((int32_t)(row[P] >> 32)));
    says(PAGE, "R, the sample of pixel (%d, %d)", R, ROW);
    static const int columns[] = {P, R};
    const int64_t *before = draw_alone(OCCLUDER)->left_samples + (ptrdiff_t)ROW * ZT_TILE_STRIDE;
    for (int i = 0; i < 2; i++) {
        /* Drawn alone, the occluder is triangle 0, and so its packed id is greater. */
        const int64_t old = before[columns[i]] ? before[columns[i]] - OCCLUDER : 0;
        says(PAGE, "| %c | `%016" PRIX64 "` | `%016" PRIX64 "` | `%016" PRIX64 "` |", "PR"[i],
             (uint64_t)old, (uint64_t)fragment_of(frame, columns[i]), (uint64_t)row[columns[i]]);
    }
    says(FIGURE("sample"), ">%08X<", (unsigned)(row[P] >> 32));
    says(FIGURE("sample"), ">%08X<", (unsigned)row[P]);
}

static void a_second_copy_of_our_triangle_loses_every_tie(void **state) {
    (void)state;
    char obj[1024];
    (void)snprintf(obj, sizeof obj, "%s\nf 1 2 3\n", page_model());
    const watched_frame *doubled = draw_model(obj, zt_best_isa());
    says(PAGE, "the packed id 0x%08X, so it loses", (unsigned)doubled->bins[0][2].packed_id);
    assert_memory_equal(doubled->ids, draw_page()->ids, sizeof doubled->ids);
}

static void pixels_resolve_as_told(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    static const int columns[] = {P, Q, R};
    for (int i = 0; i < 3; i++)
        says(PAGE, "| %c | (%d, %d) | %.4f | %d |", 'P' + i, columns[i], ROW,
             (double)frame->depth[ROW][columns[i]], frame->ids[ROW][columns[i]]);
    says(PAGE, "is seen in %d pixels", count_pixels(frame, OURS));
    shows_pixels(FIGURE("resolve"), "ours", frame, OURS);
    shows_pixels(FIGURE("resolve"), "neighbour", frame, NEIGHBOUR);
    shows_pixels(FIGURE("resolve"), "occluder", frame, OCCLUDER);
}

static void the_block_has_the_values_told_in_any_number_of_lanes(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    const triangle_setups s = setup_of(frame, OURS);
    const int left = Q / 4 * 4;
    says(PAGE, "| | column %d | column %d | column %d | column %d |", left, left + 1, left + 2,
         left + 3);
    for (int y = ROW; y < ROW + 2; y++) {
        int values[4];
        for (int i = 0; i < 4; i++) {
            values[i] = biased_value(&s, EDGE_AB, sample_at(frame, left + i, y));
            assert_int_equal(values[i] >= 0, frame->ids[y][left + i] == OURS);
            says(FIGURE("lanes"), ">%d<", values[i]);
        }
        says(PAGE, "| row %d | %d | %d | %d | %d |", y, values[0], values[1], values[2], values[3]);
    }
    says(PAGE, "at most %d by %d samples", SMALL_SIDE, SMALL_SIDE);
    const watched_frame *scalar = draw_model(page_model(), ZT_ISA_SCALAR);
    assert_memory_equal(scalar->ids, frame->ids, sizeof frame->ids);
    assert_memory_equal(scalar->depth, frame->depth, sizeof frame->depth);
}

static void the_command_draws_that_frame_streamed_or_prepared(void **state) {
    (void)state;
    const watched_frame *frame = draw_page();
    static const char *const options[] = {"", "--path prepared"};
    for (int prepared = 0; prepared < 2; prepared++) {
        json_t *stats = run_command(frame, options[prepared]);
        assert_int_equal(json_field(stats, "fragments"), frame->counters[ZT_COUNT_FRAGMENTS]);
        if (prepared)
            says(PAGE, "`clusters` is %.0f", json_field(stats, "clusters"));
        else
            assert_int_equal(json_field(stats, "pairs"), frame->counters[ZT_COUNT_PAIRS]);
        json_decref(stats);
    }
    says(PAGE, "*clusters* of at most %d", ZT_CLUSTER_TRIANGLES);
}

/* ---- Links and quotations ---- */

static void each_link_leads_to_a_file_that_has_its_function(void **state) {
    (void)state;
    const char *page = read_doc(PAGE), *rest = page;
    for (const char *target; (target = take_between(&rest, "](", ")"));)
        assert_true(read_doc(target)[0]);
    int functions = 0;
    for (const char *name; (name = take_between(&page, "[`", "`]")); functions++) {
        const char *target = take_between(&page, "(", ")"), *source = read_doc(target);
        char plain[128], per_isa[128];
        (void)snprintf(plain, sizeof plain, " %s(", name);
        (void)snprintf(per_isa, sizeof per_isa, " PER_ISA(%s)(", name);
        if (!strstr(source, plain) && !strstr(source, per_isa))
            fail_msg("%s has no function called %s", target, name);
    }
    assert_true(functions > 0);
}

/* A quotation comes from the file that the page has linked to last. */
static void quoted_code_is_in_the_source(void **state) {
    (void)state;
    const char *page = read_doc(PAGE);
    const char *target = PAGE;
    int quotations = 0;
    for (const char *block; (block = strstr(page, "```c\n")); quotations++) {
        for (const char *link; (link = strstr(page, "](")) && link < block;)
            target = take_between(&page, "](", ")");
        says(target, "%s", take_between(&page, "```c\n", "\n```"));
    }
    assert_true(quotations > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(corners_are_transformed_and_snapped_as_told),
        scratch_test(edge_functions_have_the_values_told),
        scratch_test(the_shared_edge_belongs_to_our_triangle_alone),
        scratch_test(both_bins_hold_the_record_told),
        scratch_test(hierarchical_z_drops_our_triangle_in_the_right_tile),
        scratch_test(samples_merge_as_told),
        scratch_test(a_second_copy_of_our_triangle_loses_every_tie),
        scratch_test(pixels_resolve_as_told),
        scratch_test(the_block_has_the_values_told_in_any_number_of_lanes),
        scratch_test(the_command_draws_that_frame_streamed_or_prepared),
        scratch_test(each_link_leads_to_a_file_that_has_its_function),
        scratch_test(quoted_code_is_in_the_source)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
