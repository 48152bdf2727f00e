/* Cameras in their several spellings, and runs of many views. */
#include "tests/cameras/colmap_binary.h"
#include "tests/command/shell.h"

#include <math.h>

static void the_same_camera_in_every_spelling_gives_the_same_image(void **state) {
    (void)state;
    /* From (4, 1, 2) along -x, with +z up and a focal length of 24 pixels. */
    run(0, "mkdir text binary && ztile generate surface --triangles 500 -o m.ply");
    write_text("text/cameras.txt", "7 PINHOLE 64 48 24 24 32 24\n");
    write_text("text/images.txt", "3 0.5 0.5 0.5 -0.5 -1 2 4 7 view.jpg\n\n");
    write_binary_cameras("binary/cameras.bin", 0, (double[]){24, 32, 24}, 3);
    write_binary_images("binary/images.bin", (double[]){0.5, 0.5, 0.5, -0.5, -1, 2, 4});
    static const char frames[] =
        "\"frames\": [{\"transform_matrix\": [[0,0,1,4],[1,0,0,1],[0,1,0,2],[0,0,0,1]]}]";
    write_text("studio.json", "{\"w\":64, \"h\":48, \"fl_x\":24, \"cx\":32, \"cy\":24, %s}",
               frames);
    write_text("nerf.json", "{\"camera_angle_x\": %.17g, %s}", 2 * atan(32.0 / 24), frames);
    static const char *const spellings[] = {
        "--eye 4,1,2 --target 0,1,2 --up 0,0,1 --fov 90" SMALL,
        "--intrinsics 24,24,31.5,23.5 --pose 0,1,0,-1,0,0,-1,2,-1,0,0,4" SMALL,
        "--fov 90 --pose '0 1 0 -1  0 0 -1 2  -1 0 0 4'" SMALL,
        "--cameras text",
        "--cameras binary",
        "--cameras studio.json",
        "--cameras nerf.json" SMALL};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *name = i ? "b" : "a";
        run(0, "ztile render m.ply %s -o %s.png --depth %s.npy", spellings[i], name, name);
        if (i) {
            assert_same_files("a.png", "b.png");
            assert_same_files("a.npy", "b.npy");
        }
    }
    assert_true(measure_coverage(read_depth("a.npy"), WIDTH, HEIGHT).count > 50);
}

static void a_distorting_lens_shows_each_point_where_opencv_puts_it(void **state) {
    (void)state;
    /* The weights of corners 1 and 2 give x and y of the point that a pixel sees. */
    write_text("m.obj", "v -4 -4 1\nv 12 -4 1\nv -4 12 1\nf 1 2 3\n");
    write_text("cameras.txt", "1 OPENCV 64 48 50 52 30 25 -0.12 0.03 0.01 -0.02\n");
    write_text("images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n\n");
    run(0, "ztile render m.obj --cameras . --barycentrics b.npy");
    const float *weights = read_npy("b.npy", "f4", "48, 64, 3");
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++, weights += 3) {
            const double x = 16.0 * weights[1] - 4, y = 16.0 * weights[2] - 4, r2 = x * x + y * y;
            const double radial = 1 - 0.12 * r2 + 0.03 * r2 * r2;
            const double u = x * radial + 2 * 0.01 * x * y - 0.02 * (r2 + 2 * x * x);
            const double v = y * radial + 0.01 * (r2 + 2 * y * y) - 2 * 0.02 * x * y;
            assert_true(hypot(50 * u + 30 - (column + 0.5), 52 * v + 25 - (row + 0.5)) < 0.01);
        }
}

static void names_stay_in_their_folder_and_apart(void **state) {
    (void)state;
    write_square("m.obj", 0, 2, 1);
    write_text("cameras.txt", "1 PINHOLE 64 48 9 9 9 9\n2 PINHOLE 20 30 9 9 9 9\n");
    run(0,
        "for name in ../../up.jpg /root.png .. left/a.jpg 'right\\a.jpg' b.jpg b.png r.01 "
        "'%%s {name}.jpg'; do printf '1 1 0 0 0 0 0 0 1 %%s\\n\\n' \"$name\"; done > images.txt; "
        "echo '1 1 0 0 0 0 0 0 2 small.JPG' >> images.txt");
    run(0, "ztile render m.obj --cameras . -o out/{name}.png --ids by-view/{name}/ids.npy");
    assert_string_equal(folder_listing("out"), "%s {name}.png 2.png b-5.png b-6.png left_a.png "
                                               "r.01.png right_a.png root.png small.png up.png");
    assert_string_equal(folder_listing("."), "by-view cameras.txt images.txt m.obj out");
    assert_int_equal(read_picture("out/small.png").width, 20);
    assert_int_equal(read_picture("out/up.png").width, 64);
    assert_string_equal(folder_listing("by-view/up"), "ids.npy");
}

static void an_orbit_turns_the_eye_about_the_target(void **state) {
    (void)state;
    run(0, "ztile generate surface --triangles 500 -o m.ply");
    run(0, "ztile render m.ply --orbit 4 --eye 0,1,3 --target 0,0,0 --ids {name}.npy" SMALL);
    run(0, "ztile render m.ply --eye 0,1,3 --target 0,0,0 --ids front.npy" SMALL);
    run(0, "ztile render m.ply --eye 3,1,0 --target 0,0,0 --ids right.npy" SMALL);
    assert_string_equal(folder_listing("."), "0.npy 1.npy 2.npy 3.npy front.npy m.ply right.npy");
    assert_same_files("0.npy", "front.npy");
    assert_same_files("1.npy", "right.npy");
}

static void a_default_orbit_shows_the_whole_model_alike_on_any_threads(void **state) {
    (void)state;
    write_cube("a.obj", 0, 0, 0, 1, 0);
    write_cube("b.obj", 4, 1, 0, 1, 0);
    for (int threads = 1; threads <= 13; threads += 6)
        run(0, "ztile render a.obj b.obj --orbit 11 --threads %d --depth %d/{name}.npy" SMALL,
            threads, threads);
    run(0, "diff -r 1 7 && diff -r 1 13");
    for (int view = 0; view < 11; view++) {
        char path[32];
        (void)snprintf(path, sizeof path, "1/%02d.npy", view);
        const coverage seen = measure_coverage(read_depth(path), WIDTH, HEIGHT);
        assert_true(seen.count > 100 && seen.left > 1 && seen.top > 1 && seen.right < WIDTH - 2 &&
                    seen.bottom < HEIGHT - 2);
    }
    run(0, "ztile render a.obj --orbit 2" SMALL);
    assert_string_equal(folder_listing("."), "1 13 7 a-0.png a-1.png a.obj b.obj");
}

static void a_node_scaled_to_nothing_is_not_framed(void **state) {
    (void)state;
    for (int nodes = 1; nodes <= 2; nodes++) {
        write_text("a.gltf",
                   "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0%s]}],\"nodes\":["
                   "{\"mesh\":0},{\"mesh\":0,\"scale\":[0,0,0],\"translation\":[9,9,9]}],"
                   "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
                   "\"accessors\":[{\"bufferView\":0,\"componentType\":5121,\"count\":3,"
                   "\"type\":\"VEC3\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],"
                   "\"buffers\":[{\"uri\":\"a.bin\",\"byteLength\":9}]}",
                   nodes == 2 ? ",1" : "");
        run(0, "printf 000100010 > a.bin && ztile render a.gltf --depth %d.npy" SMALL, nodes);
    }
    assert_true(measure_coverage(read_depth("2.npy"), WIDTH, HEIGHT).count > 100);
    run(0, "cmp 1.npy 2.npy");
}

#define POSE(z) "{\"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,1," z "]]}"

static void views_keep_their_numbers_after_a_lost_one(void **state) {
    (void)state;
    write_square("m.obj", 0, 0, 2);
    write_text("t.json", "{\"w\": 8, \"h\": 8, \"fl_x\": 8, \"frames\": [%s, %s, %s]}", POSE("2"),
               POSE("NaN"), POSE("3"));
    assert_contains(run(0, "ztile render m.obj --cameras t.json -o 'out/{name}.png'"),
                    "warning: t.json: frame 1");
    assert_string_equal(folder_listing("out"), "0.png 2.png");
}

static void the_user_chooses_whether_to_undo_an_applied_transform(void **state) {
    (void)state;
    write_square("m.obj", 0, 0, 2);
    write_text("t.json", "{\"w\": 64, \"h\": 48, \"fl_x\": 8, \"frames\": [" POSE(
                             "5") "], "
                                  "\"applied_transform\": [[1,0,0,0],[0,1,0,0],[0,0,1,1]]}");
    static const char *const options[] = {"", "--applied-transform keep",
                                          "--applied-transform undo"};
    for (int i = 0; i < 3; i++) {
        const char *said =
            run(0, "ztile render m.obj --cameras t.json --depth d.npy %s", options[i]);
        assert_int_equal(strstr(said, "applied_transform") != NULL, i == 0);
        assert_float_equal(read_depth("d.npy")[HEIGHT / 2 * WIDTH + WIDTH / 2], i < 2 ? 5 : 4,
                           1e-5);
    }
    assert_contains(run(2, "ztile render m.obj --applied-transform undo"), "needs --cameras");
}

static void a_scaled_pose_option_keeps_the_models_units(void **state) {
    (void)state;
    write_square("m.obj", 0, 0, 2);
    run(0, "ztile render m.obj --pose 2,0,0,0,0,2,0,0,0,0,2,10 --depth d.npy" SMALL);
    assert_float_equal(read_depth("d.npy")[HEIGHT / 2 * WIDTH + WIDTH / 2], 5, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_scaled_pose_option_keeps_the_models_units),
        scratch_test(views_keep_their_numbers_after_a_lost_one),
        scratch_test(the_user_chooses_whether_to_undo_an_applied_transform),
        scratch_test(the_same_camera_in_every_spelling_gives_the_same_image),
        scratch_test(a_distorting_lens_shows_each_point_where_opencv_puts_it),
        scratch_test(a_node_scaled_to_nothing_is_not_framed),
        scratch_test(names_stay_in_their_folder_and_apart),
        scratch_test(an_orbit_turns_the_eye_about_the_target),
        scratch_test(a_default_orbit_shows_the_whole_model_alike_on_any_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
