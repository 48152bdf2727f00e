/* The images and statistics of `ztile render`. */
#include "tests/command/shell.h"

#include <math.h>
#include <stb_image.h>
#include <ztile/profile.h>

enum { MIDDLE = 24 * WIDTH + 30 };

static void only_what_is_named_is_written(void **state) {
    (void)state;
    run(0, "mkdir models");
    write_cube("models/my cube.v2.obj", 0, 0, 0, 1, 0);
    run(0, "ztile render models/* --depth d.npy" SMALL);
    assert_string_equal(folder_listing("."), "d.npy models");
    const char *summary = run(0, "ztile render models/* 2>&1 >/dev/null");
    assert_string_equal(folder_listing("."), "d.npy models my cube.v2.png");
    assert_contains(summary, "12 triangles");
    assert_string_equal(strchr(summary, '\n'), "\n");
    const picture drawn = read_picture("my cube.v2.png");
    assert_true(drawn.width == 1024 && drawn.height == 768 && drawn.channels == 3);
}

static void backgrounds_are_as_spelled(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint8_t color[4];
    } cases[] = {{"White", {255, 255, 255, 255}}, {"'#102030'", {16, 32, 48, 255}},
                 {"f80", {255, 136, 0, 255}},     {"1,2,250", {1, 2, 250, 255}},
                 {"transparent", {0, 0, 0, 0}},   {"'#ff000080'", {255, 0, 0, 128}}};
    write_square("m.obj", 0, 2, 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run(0, "ztile render m.obj --background %s" OPENCV_CAMERA, cases[i].text);
        const picture drawn = read_picture("m.png");
        assert_memory_equal(drawn.pixels[0], cases[i].color, 4);
        assert_int_equal(drawn.pixels[MIDDLE][3], 255);
    }
}

static int count_alphas(const char *path) {
    const picture drawn = read_picture(path);
    bool found[256] = {0};
    int count = 0;
    for (int i = 0; i < PIXELS; i++) {
        count += !found[drawn.pixels[i][3]];
        found[drawn.pixels[i][3]] = true;
    }
    return count;
}

static void samples_soften_colour_and_leave_depth_alone(void **state) {
    (void)state;
    write_cube("m.obj", 0, 0, 0, 1, 0);
    run(0, "for n in 1 4 8; do ztile render m.obj --samples $n --background transparent -o $n.png "
           "--depth $n.npy" SMALL "|| exit; done");
    assert_int_equal(count_alphas("1.png"), 2);
    assert_int_equal(count_alphas("4.png"), 5);
    assert_int_equal(count_alphas("8.png"), 9);
    assert_same_files("1.npy", "4.npy");
    assert_same_files("1.npy", "8.npy");
    run(0, "ztile render m.obj --background transparent" SMALL);
    assert_same_files("m.png", "4.png");
}

static void normals_barycentrics_and_depth_files_hold_the_surface(void **state) {
    (void)state;
    write_square("m.obj", 0, 2, 1);
    run(0, "ztile render m.obj --normals n.npy --barycentrics b.npy --ids i.npy --depth d.png "
           "--depth-scale 5000" OPENCV_CAMERA);
    const float *normals = read_npy("n.npy", "f4", "48, 64, 3");
    const float *weights = read_npy("b.npy", "f4", "48, 64, 3");
    const int32_t *ids = read_ids("i.npy");
    int width, height;
    const uint16_t *steps = until_test_ends(stbi_load_16("d.png", &width, &height, NULL, 1));
    assert_true(ids[0] == -1 && ids[MIDDLE] == 1);
    for (int i = 0; i < PIXELS; i++, normals += 3, weights += 3) {
        const float seen = ids[i] >= 0 ? 1 : 0;
        assert_true(fabsf(normals[2] + seen) < 1e-5F);
        assert_true(fabsf(weights[0] + weights[1] + weights[2] - seen) < 1e-5F);
        assert_int_equal(steps[i], ids[i] >= 0 ? 10000 : 0);
    }
}

static void show_pictures_what_it_names(void **state) {
    (void)state;
    write_square("near.obj", 0, 2, 1);
    write_square("far.obj", 0, 4, 4);
    run(0, "for show in color depth normals ids wireframe; do ztile render near.obj far.obj "
           "--show $show -o $show.png --background blue" OPENCV_CAMERA "|| exit; done");
    const picture color = read_picture("color.png"), depth = read_picture("depth.png"),
                  normals = read_picture("normals.png"), ids = read_picture("ids.png"),
                  wires = read_picture("wireframe.png");
    const int lower = 30 * WIDTH + 26, upper = 17 * WIDTH + 38, diagonal = 24 * WIDTH + 32,
              behind = 24 * WIDTH + 16;
    assert_memory_equal(depth.pixels[0], "\0\0\xFF\xFF", 4);
    assert_memory_equal(wires.pixels[0], "\0\0\xFF\xFF", 4);
    assert_true(depth.pixels[lower][1] > depth.pixels[behind][1] + 100);
    assert_memory_equal(normals.pixels[lower], "\x80\x80\0\xFF", 4);
    assert_memory_equal(ids.pixels[lower], ids.pixels[lower + 1], 4);
    assert_memory_not_equal(ids.pixels[lower], ids.pixels[upper], 4);
    assert_memory_not_equal(ids.pixels[lower], ids.pixels[behind], 4);
    assert_memory_equal(wires.pixels[lower], color.pixels[lower], 4);
    assert_true(wires.pixels[diagonal][0] < color.pixels[diagonal][0] / 2);
}

static void speed_options_change_no_byte(void **state) {
    (void)state;
    static const char *const options[] = {"--path stream", "--path prepared", "--isa scalar",
                                          "--threads 3",   "--no-hiz",        "--repeat 2"};
    run(0, "ztile generate random --triangles 2k --size 0.2 -o m.ply");
    run(0, "ztile render m.ply -o a.png --depth a.npy" SMALL);
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        run(0, "ztile render m.ply -o b.png --depth b.npy %s" SMALL, options[i]);
        assert_same_files("a.png", "b.png");
        assert_same_files("a.npy", "b.npy");
    }
}

static void stats_describe_the_run(void **state) {
    (void)state;
    write_cube("m.obj", 0, 0, 0, 1, 0);
    for (int prepared = 0; prepared < 2; prepared++) {
        const char *path = prepared ? "prepared" : "stream";
        run(0,
            "ztile render m.obj --repeat 3 --threads 2 --isa scalar --stats s.json --path %s" SMALL,
            path);
        json_t *stats = read_json("s.json");
        assert_int_equal(json_array_size(json_object_get(stats, "frame_ms")), 3);
        assert_string_equal(json_string_value(json_object_get(stats, "path")), path);
        assert_string_equal(json_string_value(json_object_get(stats, "isa")), "scalar");
        assert_true(json_field(stats, "threads") == 2 && json_field(stats, "load_ms") > 0 &&
                    json_field(stats, "write_ms") > 0);
        assert_int_equal(json_field(stats, "prepare_ms") > 0, prepared);
        assert_true(json_field(stats, zt_counter_name(ZT_COUNT_TRIANGLES)) == 12);
        assert_true(json_field(stats, zt_counter_name(ZT_COUNT_FRAGMENTS)) > 0);
        json_decref(stats);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_what_is_named_is_written),
        scratch_test(backgrounds_are_as_spelled),
        scratch_test(samples_soften_colour_and_leave_depth_alone),
        scratch_test(normals_barycentrics_and_depth_files_hold_the_surface),
        scratch_test(show_pictures_what_it_names),
        scratch_test(speed_options_change_no_byte),
        scratch_test(stats_describe_the_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
