/* Results that are probably not what the user wanted do not pass in silence. */
#include "tests/command/shell.h"

#define FRONT SMALL " --eye 0,0,5 --target 0,0,0 "

static void assert_warns_once(const char *said, const char *part) {
    assert_contains(said, "warning");
    assert_null(strstr(strstr(said, "warning") + 1, "warning"));
    assert_contains(said, part);
}

static void a_view_that_sees_nothing_says_why(void **state) {
    (void)state;
    write_square("m.obj", 0, 0, 2);
    write_square("speck.obj", 0, 0, 1e-6);
    static const char *const commands[] = {"render", "render --depth d.npy", "compare",
                                           "profile --frames 1 --isa scalar", "draw"};
    static const char *const cases[][2] = {
        {"m.obj" SMALL "--eye 0,0,5 --target 0,0,9", "behind the camera"},
        {"m.obj" SMALL "--pose 1,0,0,0,0,1,0,0,0,0,1,-5", "along +z"},
        {"m.obj" SMALL "--eye 9,0,5 --target 9,0,0", "outside the field of view"},
        {"m.obj" FRONT "--near 6", "nearer than"},
        {"m.obj" FRONT "--far 4 --ortho 3", "beyond the far"},
        {"m.obj" FRONT "--cull front", "culled"}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        assert_null(strstr(run(0, "ztile %s m.obj" FRONT, commands[i]), "warning"));
        for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
            assert_warns_once(run(0, "ztile %s %s", commands[i], cases[k][0]), cases[k][1]);
    }
    assert_warns_once(run(0, "ztile render speck.obj" FRONT), "too small");
    assert_warns_once(run(0, "ztile render m.obj --eye 5,0,0 --target 0,0,0" SMALL), "edge-on");
    assert_warns_once(run(0, "ztile render m.obj --eye 0,0,-5 --method backface" SMALL), "culled");
    assert_warns_once(run(0, "ztile draw m.obj --ortho 0.1" FRONT), "no outline");
    write_text("black.obj", "mtllib b.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("b.mtl", "newmtl a\nKd 0 0 0\n");
    assert_warns_once(run(0, "ztile render black.obj --background black" FRONT), "background's");
}

static void every_kind_of_image_can_be_empty(void **state) {
    (void)state;
    /* This square covers only a few pixels, in the top row. */
    write_square("m.obj", 0, 0, 0.2);
    static const char *const outputs[] = {"--background transparent",
                                          "--background '#12345680'",
                                          "--background '#fe803301' --samples 8",
                                          "--background '#ff000000' --samples 1",
                                          "--show depth",
                                          "--ids a.npy",
                                          "--instances a.npy",
                                          "--normals a.npy",
                                          "--barycentrics a.npy",
                                          "--base-colors a.png",
                                          "--positions a.npy"};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *const line = "ztile render m.obj --ortho 4.8" SMALL;
        assert_null(
            strstr(run(0, "%s --eye 0,-2.4,5 --target 0,-2.4,0 %s", line, outputs[i]), "warning"));
        assert_warns_once(run(0, "%s --eye 0,-3,5 --target 0,-3,0 %s", line, outputs[i]),
                          "sees nothing");
    }
}

static void empty_views_of_a_batch_share_one_warning(void **state) {
    (void)state;
    write_square("m.obj", 0, 0, 2);
    assert_warns_once(run(0, "ztile render m.obj --orbit 6 --cull back" FRONT),
                      "3 of 6 views see nothing, first that of m-2.png");
}

static void a_drawing_says_that_it_takes_cut_outs_as_opaque(void **state) {
    (void)state;
    write_cube("solid.obj", 0, 0, 0, 1, 0);
    write_text("leaf.obj", "mtllib leaf.mtl\nv 0 0 1\nv 1 0 1\nv 0 1 1\nvt 0 0\nusemtl a\n"
                           "f 1/1 2/1 3/1\n");
    write_text("leaf.mtl", "newmtl a\nmap_Kd holes.png\n");
    run(0, "ztile render solid.obj -o holes.png --background transparent" SMALL);
    assert_null(strstr(run(0, "ztile draw solid.obj"), "warning"));
    assert_warns_once(run(0, "ztile draw solid.obj leaf.obj leaf.obj"), "leaf.obj has cut-outs");
    assert_warns_once(run(0, "ztile draw leaf.obj --style facets"), "opaque");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_view_that_sees_nothing_says_why),
        scratch_test(every_kind_of_image_can_be_empty),
        scratch_test(empty_views_of_a_batch_share_one_warning),
        scratch_test(a_drawing_says_that_it_takes_cut_outs_as_opaque)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
