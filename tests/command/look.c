/* The options of a picture's look reach the picture, and leave the data alone. */
#include "tests/command/shell.h"

#include <math.h>

/* A block on a floor, from above. */
#define STEP " floor.obj block.obj --view top --ortho fit --size 128x128 "

static void write_step(void) {
    write_cube("floor.obj", 0, -2, 0, 4, 0);
    write_cube("block.obj", 0, 0.5, 0, 1, 0);
}

static bool differ(const char *first, const char *second) {
    const picture a = read_picture(first), b = read_picture(second);
    return memcmp(a.pixels, b.pixels, (size_t)a.width * (size_t)a.height * 4) != 0;
}

static const uint8_t *pixel_at(const char *path, int x, int y) {
    const picture image = read_picture(path);
    return image.pixels[y * image.width + x];
}

static void a_step_shows_from_above_unless_occlusion_is_off(void **state) {
    (void)state;
    write_step();
    run(0, "ztile render" STEP "-o default.png && ztile render" STEP
           "--ambient-occlusion on -o on.png "
           "&& ztile render" STEP "--ambient-occlusion off -o off.png");
    assert_same_files("default.png", "on.png");
    assert_int_equal(pixel_at("off.png", 80, 64)[1], pixel_at("off.png", 64, 64)[1]);
    assert_true(pixel_at("on.png", 80, 64)[1] < pixel_at("on.png", 64, 64)[1] - 10);
}

static void no_look_changes_the_data_or_a_picture_of_them(void **state) {
    (void)state;
    write_step();
    static const char *const looks[] = {
        "--ambient-occlusion off", "", "--ambient-occlusion on --edges",
        "--lighting none --color red", "--lighting world --sun 1,2,0"};
    for (int i = 0; i < 5; i++)
        run(0,
            "ztile render" STEP "%s -o /dev/null --depth %d/d{name}.npy --ids %d/i{name}.npy "
            "--normals %d/n{name}.npy && ztile render" STEP
            "%s --show normals -o %d/n.png && diff -r 0 %d",
            looks[i], i, i, i, looks[i], i, i);
    assert_contains(run(0, "ztile render" STEP "--show depth --edges"), "warning");
}

static void edges_reach_render_and_compare(void **state) {
    (void)state;
    write_step();
    static const char *const commands[] = {"render", "compare"};
    for (int i = 0; i < 2; i++) {
        run(0,
            "ztile %s" STEP "-o plain.png --ambient-occlusion off && ztile %s" STEP
            "-o occluded.png && ztile %s" STEP "-o edges.png --edges",
            commands[i], commands[i], commands[i]);
        assert_true(differ("plain.png", "occluded.png") && differ("occluded.png", "edges.png"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_step_shows_from_above_unless_occlusion_is_off),
        scratch_test(no_look_changes_the_data_or_a_picture_of_them),
        scratch_test(edges_reach_render_and_compare)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
