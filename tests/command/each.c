/* render --each: every model alone, whatever becomes of the others. */
#include "tests/command/shell.h"

static void write_models(void) {
    write_cube("a.obj", 0, 0, 0, 1, 0);
    write_square("b.obj", 5, 1, 30);
    run(0, "ztile generate surface --triangles 500 -o c.ply && gzip c.ply");
}

static void each_picture_is_that_of_its_model_alone(void **state) {
    (void)state;
    write_models();
    run(0, "for m in a.obj b.obj c.ply.gz; do ztile render $m --edges" SMALL
           "-o alone/${m%%%%.*}-{name}.png --depth alone/${m%%%%.*}-{name}.npy --orbit 2; done");
    for (int threads = 1; threads <= 5; threads += 2) {
        run(0,
            "rm -rf each && ztile render --each a.obj b.obj c.ply.gz --edges --orbit 2 --threads "
            "%d" SMALL "-o each/{name}.png --depth each/{name}.npy",
            threads);
        run(0, "diff -r alone each");
    }
    run(0,
        "ztile render --each a.obj b.obj c.ply.gz" SMALL "&& ztile render b.obj -o one.png" SMALL);
    assert_contains(folder_listing("."), "a.png alone b.obj b.png c.ply.gz c.png");
    assert_same_files("b.png", "one.png");
}

static void a_bad_model_is_named_and_the_rest_are_drawn(void **state) {
    (void)state;
    write_models();
    write_text("bad.obj", "v 0 0 0\nf 1 2 9\n");
    const char *said =
        run(1, "ztile render --each bad.obj a.obj absent.stl b.obj -o out/{name}.png "
               "--stats s.json" SMALL);
    assert_contains(said, "bad.obj is not drawn");
    assert_contains(said, "absent.stl is not drawn");
    assert_contains(said, "2 of 4 models failed");
    assert_string_equal(folder_listing("out"), "a.png b.png");
    json_t *stats = read_json("s.json");
    assert_true(json_field(stats, "models") == 4 && json_field(stats, "failed_models") == 2);
    assert_int_equal(json_array_size(json_object_get(stats, "frame_ms")), 2);
    json_decref(stats);
}

static void models_of_one_name_get_pictures_of_their_own(void **state) {
    (void)state;
    run(0, "mkdir -p in/x in/y && ztile generate surface --triangles 50 -o in/x/q.ply");
    write_cube("in/x/p.obj", 0, 0, 0, 1, 0);
    write_cube("in/y/p.obj", 0, 0, 0, 1, 0);
    write_cube("in/x/q.obj", 0, 0, 0, 1, 0);
    assert_contains(run(0, "ztile render --each in/*/* -o out/{name}.png" SMALL),
                    "y_p for in/y/p.obj");
    assert_string_equal(folder_listing("out"), "x_p.png x_q-1.png x_q-2.png y_p.png");
    assert_contains(run(2, "ztile render --each in/*/* -o one.png"), "{name}");
}

/* The first model would be finished before the second is read. */
static void no_picture_replaces_another_models_texture(void **state) {
    (void)state;
    write_models();
    run(0, "ztile render b.obj -o a.png --size 8x8 && cp a.png kept");
    write_text("t.obj",
               "mtllib t.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
    write_text("t.mtl", "newmtl m\nmap_Kd a.png\n");
    const char *said = run(1, "ztile render --each a.obj t.obj -o {name}.png --threads 1" SMALL);
    assert_contains(said, "would replace the input");
    assert_contains(said, "a.obj is not drawn");
    assert_same_files("a.png", "kept");
    assert_int_equal(read_picture("t.png").width, WIDTH);
}

static void no_output_replaces_a_model_or_a_file_of_the_users(void **state) {
    (void)state;
    write_models();
    write_text("a.png", "mine");
    assert_contains(run(1, "ztile render --each a.obj b.obj" SMALL), "a.png exists");
    assert_string_equal(read_bytes("a.png", NULL), "mine");
    assert_int_equal(read_picture("b.png").width, WIDTH);

    run(0, "cp b.obj kept && ln -s b.obj a.npy");
    assert_contains(run(1, "ztile render --each a.obj b.obj --depth {name}.npy" SMALL),
                    "input b.obj");
    assert_contains(run(1, "ztile render --each a.obj b.obj --stats b.obj" SMALL), "input b.obj");
    assert_same_files("b.obj", "kept");
}

static void a_model_that_is_out_of_view_is_named(void **state) {
    (void)state;
    write_square("behind.obj", 0, -2, 1);
    write_square("ahead.obj", 0, 2, 1);
    const char *said = run(0, "ztile render --each ahead.obj behind.obj" OPENCV_CAMERA);
    assert_contains(said, "behind.obj sees nothing");
    assert_null(strstr(said, "ahead.obj"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_picture_is_that_of_its_model_alone),
        scratch_test(a_bad_model_is_named_and_the_rest_are_drawn),
        scratch_test(models_of_one_name_get_pictures_of_their_own),
        scratch_test(no_picture_replaces_another_models_texture),
        scratch_test(no_output_replaces_a_model_or_a_file_of_the_users),
        scratch_test(a_model_that_is_out_of_view_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
