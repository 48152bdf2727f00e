/* Half-pixels, depth and winding, which are easy to get wrong; and default framing. */
#include "tests/command/shell.h"

#include <math.h>

static coverage cover(const char *arguments) {
    run(0, "ztile render %s --depth d.npy", arguments);
    return measure_coverage(read_depth("d.npy"), WIDTH, HEIGHT);
}

static void a_centred_square_is_symmetric_and_follows_cx(void **state) {
    (void)state;
    /* Its edges fall a fifth of a pixel from samples, so half a pixel either way would show. */
    write_square("square.obj", 0, 2, 1.03);
    coverage seen = cover("square.obj" OPENCV_CAMERA);
    assert_memory_equal(&seen, (&(coverage){400, 22, 41, 14, 33}), sizeof seen);
    seen = cover("square.obj --intrinsics 40,40,41.5,23.5" SMALL AT_ORIGIN);
    assert_memory_equal(&seen, (&(coverage){400, 32, 51, 14, 33}), sizeof seen);
}

static void a_wall_at_two_reads_two_everywhere(void **state) {
    (void)state;
    write_square("wall.obj", 0, 2, 10);
    run(0, "ztile render wall.obj --depth d.npy" OPENCV_CAMERA);
    const float *depth = read_depth("d.npy");
    for (int i = 0; i < PIXELS; i++)
        assert_true(depth[i] == 2);
}

static void orthographic_planes_read_their_distances(void **state) {
    (void)state;
    write_square("1.obj", -2, -1, 1.5);
    write_square("2.obj", 0, -2, 1.5);
    write_square("3.obj", 2, -3, 1.5);
    run(0, "ztile render 1.obj 2.obj 3.obj --eye 0,0,0 --target 0,0,-1 --ortho 6 --depth d.npy "
           "--instances i.npy" SMALL);
    const float *depth = read_depth("d.npy");
    const int32_t *instances = read_ids("i.npy");
    assert_int_equal(measure_coverage(depth, WIDTH, HEIGHT).count, 3 * 12 * 12);
    for (int i = 0; i < PIXELS; i++)
        assert_true(fabsf(depth[i] - (float)(instances[i] + 1)) <= 3e-7F * depth[i]);
    assert_true(instances[24 * WIDTH + 16] == 0 && instances[24 * WIDTH + 48] == 2);
}

static void a_far_tilted_plane_keeps_its_precision_under_a_tiny_near(void **state) {
    (void)state;
    const double slope = sqrt(3); /* z = 100 + y tan 60, which runs on behind the eye */
    write_text("plane.obj",
               "v -900 -500 %.9g\nv 900 -500 %.9g\nv 900 500 %.9g\nv -900 500 %.9g\nf 1 2 3 4\n",
               100 - 500 * slope, 100 - 500 * slope, 100 + 500 * slope, 100 + 500 * slope);
    run(0, "ztile render plane.obj --depth d.npy --near 0.0001 --intrinsics 120,120,31.5,23.5" SMALL
               AT_ORIGIN);
    const float *depth = read_depth("d.npy");
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_true(fabs(depth[y * WIDTH + x] * (1 - slope * (y - 23.5) / 120) - 100) < 0.01);
}

static void from_inside_a_cube_no_pixel_is_background(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 2, 0);
    assert_int_equal(cover("cube.obj --eye 0,0,0 --target 1,1,1 --fov 150" SMALL).count, PIXELS);
    assert_int_equal(cover("cube.obj --eye .999,0,0 --target 1,0,-1" SMALL).count, PIXELS);
    assert_int_equal(cover("cube.obj --eye 0,0,0" SMALL).count, PIXELS);
    assert_int_equal(cover("cube.obj --eye 0,0,0 --cull back" SMALL).count, 0);
    assert_int_equal(cover("cube.obj --eye 0,0,0 --cull front" SMALL).count, PIXELS);
    assert_int_equal(cover("cube.obj --eye 0,0,0 --cull back --front-face cw" SMALL).count, PIXELS);
}

static void assert_alike(const char *first, const char *second) {
    const float *a = read_depth(first), *b = read_depth(second);
    assert_true(measure_coverage(a, WIDTH, HEIGHT).count > PIXELS / 10);
    for (int i = 0; i < PIXELS; i++)
        assert_true(fabsf(a[i] - b[i]) <= 1e-4F * a[i]);
}

static void a_cube_with_half_its_faces_flipped_stays_whole(void **state) {
    (void)state;
    write_cube("whole.obj", 0, 0, 0, 1, 0);
    write_cube("flipped.obj", 0, 0, 0, 1, 3);
    run(0, "for m in whole flipped; do ztile render $m.obj -o $m.png --depth $m.npy" SMALL
           "|| exit; done");
    assert_alike("whole.npy", "flipped.npy");
    const picture whole = read_picture("whole.png"), flipped = read_picture("flipped.png");
    for (int i = 0; i < PIXELS; i++)
        assert_true(abs(whole.pixels[i][1] - flipped.pixels[i][1]) <= 1);
}

static void a_centimetre_cube_at_survey_coordinates_looks_as_at_the_origin(void **state) {
    (void)state;
    write_cube("here.obj", 0, 0, 0, 0.01, 0);
    write_cube("far.obj", 500000, 4000000, 0, 0.01, 0);
    run(0, "ztile render here.obj --depth a.npy --eye .01,.012,.02 --target 0,0,0" SMALL);
    run(0, "ztile render far.obj --depth b.npy --eye 500000.01,4000000.012,.02 "
           "--target 500000,4000000,0" SMALL);
    assert_alike("a.npy", "b.npy");
    run(0,
        "ztile render here.obj --depth a.npy" SMALL "&& ztile render far.obj --depth b.npy" SMALL);
    assert_alike("a.npy", "b.npy");
}

static void near_and_far_cut(void **state) {
    (void)state;
    write_square("wall.obj", 0, 2, 10);
    assert_int_equal(cover("wall.obj --near 2.1" OPENCV_CAMERA).count, 0);
    assert_int_equal(cover("wall.obj --far 1.9" OPENCV_CAMERA).count, 0);
    assert_int_equal(cover("wall.obj --near 1.9 --far 2.1" OPENCV_CAMERA).count, PIXELS);
}

static void default_framing_is_whole_and_tight(void **state) {
    (void)state;
    write_cube("cube.obj", 7, -3, 100, 1e-3, 0);
    write_square("wall.obj", 0, 0, 1e6);
    write_text("floor.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 99 99 99\nf 1 2 3 4\n");
    write_text("side.obj", "v 0 0 0\nv 0 1 0\nv 0 1 1\nv 0 0 1\nv nan 0 0\nf 1 2 3 4\nf 1 2 5\n");
    static const char *const cases[] = {"cube.obj",
                                        "wall.obj",
                                        "floor.obj",
                                        "side.obj",
                                        "cube.obj --fov 90",
                                        "cube.obj --up 1,0,0",
                                        "floor.obj --target 0.2,0,0.5"};
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const int width = i % 2 ? 100 : 200, height = 300 - width;
        run(0, "ztile render %s --size %dx%d --depth d.npy", cases[i / 2], width, height);
        const coverage seen = measure_coverage(
            read_npy("d.npy", "f4", i % 2 ? "200, 100" : "100, 200"), width, height);
        const int across = seen.left < width - 1 - seen.right ? seen.left : width - 1 - seen.right;
        const int down = seen.top < height - 1 - seen.bottom ? seen.top : height - 1 - seen.bottom;
        assert_true(across >= width / 25 && down >= height / 25);
        assert_true(across <= width / 12 || down <= height / 12);
        assert_true(seen.count > width * height / 25);
    }
}

static void up_is_z_for_stl_and_gives_way_to_a_view_along_it(void **state) {
    (void)state;
    write_text("spike.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex -1 0 0\nvertex 1 0 0\n"
                            "vertex 0 0 9\nendloop\nendfacet\nendsolid\n");
    const coverage spike = cover("spike.stl" SMALL);
    assert_true(spike.bottom - spike.top > 3 * (spike.right - spike.left));

    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile render cube.obj --eye 0,3,0 --ids a.npy" SMALL);
    run(0, "ztile render cube.obj --eye 0,3,0 --up 0,0,-1 --ids b.npy" SMALL);
    assert_same_files("a.npy", "b.npy");
    assert_int_equal(read_ids("a.npy")[24 * WIDTH + 32] / 2, 4);
    assert_contains(run(2, "ztile render cube.obj --eye 0,3,0 --up 0,1,0"), "along the up");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_centred_square_is_symmetric_and_follows_cx),
        scratch_test(a_wall_at_two_reads_two_everywhere),
        scratch_test(orthographic_planes_read_their_distances),
        scratch_test(a_far_tilted_plane_keeps_its_precision_under_a_tiny_near),
        scratch_test(from_inside_a_cube_no_pixel_is_background),
        scratch_test(a_cube_with_half_its_faces_flipped_stays_whole),
        scratch_test(a_centimetre_cube_at_survey_coordinates_looks_as_at_the_origin),
        scratch_test(near_and_far_cut),
        scratch_test(default_framing_is_whole_and_tight),
        scratch_test(up_is_z_for_stl_and_gives_way_to_a_view_along_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
