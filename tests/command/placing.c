/* Named views, --ortho fit and --transform. */
#include "tests/command/shell.h"

#include <math.h>

/* Moves a cube by (2, 0.5, 0), and makes it twice as large. */
#define MOVED " --transform 2,0,0,2,0,2,0,0.5,0,0,2,0 "

static void a_named_view_is_square_on_and_fills_nine_tenths(void **state) {
    (void)state;
    write_cube("cube.obj", 3, 4, 5, 2, 0);
    static const char *const sides[] = {"front", "back", "left", "right", "top", "bottom"};
    for (int i = 0; i < 12; i++) {
        run(0, "ztile render cube.obj --view %s %s --size 100x60 --depth d.npy", sides[i / 2],
            i % 2 ? "--ortho fit" : "");
        const float *depth = read_npy("d.npy", "f4", "60, 100");
        const coverage seen = measure_coverage(depth, 100, 60);
        assert_true(seen.left == 23 && seen.right == 76 && seen.top == 3 && seen.bottom == 56);
        assert_int_equal(seen.count, 54 * 54);
        assert_true(depth[3 * 100 + 23] == depth[56 * 100 + 76]);
    }
}

static void every_command_takes_a_named_view(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile compare cube.obj --view iso --ortho fit" SMALL);
    run(0, "ztile profile cube.obj --view iso --ortho fit --frames 1" SMALL);
    run(0, "ztile draw cube.obj --view top --up 0,0,1 --ortho fit --size 100x100");
    assert_contains(read_bytes("cube.svg", NULL), " 5 95");
}

static void a_transform_places_only_the_model_that_follows(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    write_cube("moved.obj", 2, 0.5, 0, 2, 0);
    run(0, "ztile render moved.obj cube.obj --instances baked.npy" SMALL);
    static const char *const spellings[] = {
        MOVED "cube.obj cube.obj", MOVED "--cull none -- cube.obj cube.obj",
        "--transform '2 0 0 2  0 2 0 0.5  0 0 2 0  0 0 0 1' cube.obj cube.obj"};
    for (int i = 0; i < 3; i++) {
        run(0, "ztile render --instances placed.npy" SMALL "%s", spellings[i]);
        assert_same_files("baked.npy", "placed.npy");
    }
    assert_string_equal(run(0, "ztile info" MOVED "cube.obj"), run(0, "ztile info moved.obj"));
}

static void a_cache_is_placed_as_its_model_is(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile render cube.obj" MOVED "cube.obj -o read.png" SMALL "&& ztile prepare cube.obj");
    assert_contains(run(0, "ztile render cube.obj" MOVED "cube.obj -o mapped.png" SMALL), "cached");
    assert_same_files("read.png", "mapped.png");
}

static void positions_lie_on_the_placed_model(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile render" MOVED "cube.obj --view front --ortho 4.8 --positions p.npy" SMALL);
    const float(*positions)[3] = read_npy("p.npy", "f4", "48, 64, 3");
    const float *middle = positions[24 * WIDTH + 32];
    assert_true(fabsf(middle[0] - 2.05F) + fabsf(middle[1] - 0.45F) + fabsf(middle[2] - 1) < 1e-4F);
    assert_true(positions[0][2] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_named_view_is_square_on_and_fills_nine_tenths),
        scratch_test(every_command_takes_a_named_view),
        scratch_test(a_transform_places_only_the_model_that_follows),
        scratch_test(a_cache_is_placed_as_its_model_is),
        scratch_test(positions_lie_on_the_placed_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
