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

static void without_lighting_the_colour_is_exact_even_in_a_corner(void **state) {
    (void)state;
    write_step();
    run(0, "ztile render" STEP "--lighting none --color '#c86432' -o a.png --base-colors base.png");
    assert_memory_equal(pixel_at("a.png", 80, 64), "\xc8\x64\x32\xff", 4);
    assert_memory_equal(pixel_at("base.png", 80, 64), "\xc8\x64\x32\xff", 4);
    assert_memory_equal(pixel_at("base.png", 0, 0), "\0\0\0\0", 4);
    run(0, "ztile render" STEP "--lighting none --color '#c86432' --ambient-occlusion on -o b.png");
    assert_true(differ("a.png", "b.png"));
}

static void world_lighting_does_not_follow_the_camera(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    static const char *const views[] = {"--eye 1,3,2", "--eye -2,3,0 --up 0,0,1",
                                        "--eye 1,3,2 --sky 0,-1,0"};
    int greens[3];
    for (int i = 0; i < 3; i++) {
        run(0, "ztile render cube.obj --lighting world --target 0,0.5,0 %s" SMALL, views[i]);
        greens[i] = pixel_at("cube.png", 32, 24)[1];
    }
    assert_true(abs(greens[0] - greens[1]) <= 1 && greens[2] < greens[0] - 10);
}

static void the_sun_casts_a_shadow_away_from_itself(void **state) {
    (void)state;
    write_step();
    run(0, "ztile render" STEP "--sun 1,1,0 --ambient-occlusion off -o a.png");
    assert_true(pixel_at("a.png", 36, 64)[1] < pixel_at("a.png", 92, 64)[1] - 20);
}

static void texture_coordinates_are_written_without_a_picture(void **state) {
    (void)state;
    write_text(
        "t.obj",
        "mtllib t.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0.25 0.5\nusemtl m\nf 1/1 2/1 3/1\n");
    write_text("t.mtl", "newmtl m\nmap_Kd texture.png\n");
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0,
        "ztile render cube.obj -o texture.png --size 8x8 && ztile render t.obj --uvs uv.npy" SMALL);
    const float(*uvs)[2] = read_npy("uv.npy", "f4", "48, 64, 2");
    assert_true(fabsf(uvs[24 * WIDTH + 32][0] - 0.25F) + fabsf(uvs[24 * WIDTH + 32][1] - 0.5F) <
                1e-5F);
    assert_null(strstr(folder_listing("."), "t.png"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_step_shows_from_above_unless_occlusion_is_off),
        scratch_test(no_look_changes_the_data_or_a_picture_of_them),
        scratch_test(edges_reach_render_and_compare),
        scratch_test(without_lighting_the_colour_is_exact_even_in_a_corner),
        scratch_test(world_lighting_does_not_follow_the_camera),
        scratch_test(the_sun_casts_a_shadow_away_from_itself),
        scratch_test(texture_coordinates_are_written_without_a_picture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
