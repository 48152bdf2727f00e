/* What ztile profile prints, traces and refuses. */
#include "tests/command/shell.h"

#include <math.h>
#include <ztile/ztile.h>

#define PROFILE "ztile profile --frames 1 --threads 2 "
#define KNOT " '" ZTILE_DATA_DIR "/knot.ply' --size 300x200 "

/* The first number after a label, commas and all. */
static long long count_after(const char *text, const char *label) {
    assert_contains(text, label);
    text = strstr(text, label);
    long long count = 0;
    for (text += strcspn(text, "0123456789"); *text != ' '; text++) {
        count = *text == ',' ? count : 10 * count + (*text - '0');
        assert_true(count < 1LL << 56); /* or a subtraction has wrapped round */
    }
    return count;
}

/* Each "- " row takes from what is left, each "+ " row adds to it, and each "= " row states it. */
static void assert_adds_up(const char *text, const char *first_row) {
    long long left = count_after(text, first_row);
    assert_true(left > 0);
    int checked = 0;
    for (text = strchr(strstr(text, first_row), '\n'); text[1] != '\n';
         text = strchr(text + 1, '\n')) {
        if (text[strspn(text, "\n ")] == '-') {
            left -= count_after(text, "-");
        } else if (text[strspn(text, "\n ")] == '+') {
            left += count_after(text, "+");
        } else {
            assert_int_equal(count_after(text, "="), left);
            checked++;
        }
    }
    assert_true(checked > 0 && left > 0);
}

static void the_funnel_adds_up(void **state) {
    (void)state;
    static const char *const options[] = {
        "--path stream --cull back", "--path prepared --cull back", "--images depth",
        "--method painter",          "--method backface",           "--eye 0,0,0.3 --samples 8"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        const char *text = run(0, PROFILE KNOT "--isa scalar %s", options[i]);
        assert_adds_up(text, "triangles submitted");
    }
}

static void the_funnel_does_not_count_a_prepared_mesh_again_for_each_tile(void **state) {
    (void)state;
    run(0, "ztile generate surface --triangles 200k -o m.ply");
    const char *text =
        run(0, PROFILE
            "m.ply --size 128x128 --tile-size 16 --path prepared --isa scalar --images depth");
    assert_true(count_after(text, "= tested in a tile") <
                2 * count_after(text, "triangles submitted"));
}

static void a_cube_seen_face_on_shows_two_triangles(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 5, 1, 0);
    const char *text = run(0, "ztile profile cube.obj --frames 1 --threads 1 --images depth "
                              "--path stream --cull back" OPENCV_CAMERA);
    assert_int_equal(count_after(text, "triangles submitted"), 12);
    assert_int_equal(count_after(text, "= visible"), 2);
    assert_contains(strstr(text, "\noverdraw"), " 1.00x");
    assert_null(strstr(text, "\nshade"));
    assert_string_equal(folder_listing("."), "cube.obj");
}

static void every_instruction_set_has_a_column(void **state) {
    (void)state;
    const char *text = run(0, PROFILE KNOT);
    for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        assert_int_equal(strstr(text, zt_isa_name(isa)) != NULL, zt_isa_available(isa));
    static const char *const rows[] = {"\nshade",        "\nlane occupancy",   "\nhierarchical z",
                                       "\nload balance", "\nserial share",     "\nheaviest task",
                                       "\nmemory",       "\ncost of measuring"};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_contains(text, rows[i]);
}

static void the_trace_covers_the_image_with_slices_that_never_overlap(void **state) {
    (void)state;
    const char *text = run(0, PROFILE KNOT "--images depth --trace - 2>&1 >trace.json");
    json_t *trace = read_json("trace.json"), *event;
    double ends[3] = {0}, resolved = 0, drawn = 0;
    size_t index, tracks = 0;
    json_array_foreach(json_object_get(trace, "traceEvents"), index, event) {
        const char *name = json_string_value(json_object_get(event, "name"));
        tracks += !strcmp(name, "thread_name");
        if (strcmp(json_string_value(json_object_get(event, "ph")), "X") != 0)
            continue;
        const int track = (int)json_field(event, "tid");
        assert_in_range(track, 1, 2);
        assert_true(json_field(event, "ts") > ends[track] - 1e-4 && json_field(event, "dur") >= 0);
        ends[track] = json_field(event, "ts") + json_field(event, "dur");
        const json_t *tile = json_object_get(event, "args");
        drawn += json_number_value(json_object_get(tile, "triangles"));
        if (!strcmp(name, "resolve"))
            resolved += json_field(tile, "width") * json_field(tile, "height");
    }
    json_decref(trace);
    assert_int_equal(tracks, 2);
    assert_int_equal(lround(resolved), 300 * 200);
    assert_int_equal(lround(drawn), count_after(text, "= drawn"));
}

/* A glTF scene of so many instances of one triangle. */
static void write_instances(const char *path, int count) {
    write_bytes("corners.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, sizeof(float[9]));
    json_t *nodes = json_array(), *roots = json_array();
    for (int i = 0; i < count; i++)
        assert_false(json_array_append_new(nodes, json_pack("{s:i}", "mesh", 0)) ||
                     json_array_append_new(roots, json_integer(i)));
    json_t *scene =
        json_pack("{s:{s:s}, s:i, s:[{s:o}], s:o, s:[{s:[{s:{s:i}}]}], s:[{s:i, s:i, s:i, s:s}],"
                  "s:[{s:i, s:i}], s:[{s:s, s:i}]}",
                  "asset", "version", "2.0", "scene", 0, "scenes", "nodes", roots, "nodes", nodes,
                  "meshes", "primitives", "attributes", "POSITION", 0, "accessors", "bufferView", 0,
                  "componentType", 5126, "count", 3, "type", "VEC3", "bufferViews", "buffer", 0,
                  "byteLength", 36, "buffers", "uri", "corners.bin", "byteLength", 36);
    assert_int_equal(json_dump_file(scene, path, 0), 0);
    json_decref(scene);
}

static void depth_is_timed_on_the_front_end_that_render_would_take(void **state) {
    (void)state;
    bool samples_mattered = false;
    for (int count = 4; count < 100; count *= 2) {
        write_instances("m.gltf", count);
        const bool for_depth =
            strstr(run(0, "ztile render m.gltf --size 1x1 --depth d.npy"), "prepared");
        const bool for_color =
            strstr(run(0, "ztile render m.gltf --size 1x1 -o c.png"), "prepared");
        assert_contains(run(0, PROFILE "m.gltf --size 1x1 --isa scalar --images depth"),
                        for_depth ? "zbuffer, prepared" : "zbuffer, streamed");
        samples_mattered |= for_depth != for_color;
    }
    assert_true(samples_mattered);
}

static void a_refusal_leaves_no_file(void **state) {
    (void)state;
    assert_contains(run(2, PROFILE KNOT "-o report.png"), ".html");
    assert_contains(run(2, PROFILE KNOT "-o same --trace same"), "same file");
    assert_contains(run(1, PROFILE "absent.obj -o report.html"), "absent.obj");
    assert_contains(run(1, PROFILE KNOT "-o report.html --trace absent/trace.json"), "absent");
    assert_string_equal(folder_listing("."), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_funnel_adds_up),
        scratch_test(the_funnel_does_not_count_a_prepared_mesh_again_for_each_tile),
        scratch_test(a_cube_seen_face_on_shows_two_triangles),
        scratch_test(every_instruction_set_has_a_column),
        scratch_test(the_trace_covers_the_image_with_slices_that_never_overlap),
        scratch_test(depth_is_timed_on_the_front_end_that_render_would_take),
        scratch_test(a_refusal_leaves_no_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
