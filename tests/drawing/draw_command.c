/* ztile draw, run as users run it. */
#include "tests/command/shell.h"

#include <math.h>

static int occurrences(const char *path, const char *part) {
    int count = 0;
    for (const char *text = read_bytes(path, NULL); (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void options_reach_the_drawing(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile draw cube.obj" SMALL);
    assert_int_equal(occurrences("cube.svg", "viewBox=\"0 0 64 48\""), 1);
    assert_int_equal(occurrences("cube.svg", " L "), 9);
    run(0, "ztile draw cube.obj --hidden dashed -o a.svg");
    assert_int_equal(occurrences("a.svg", " L "), 12);
    run(0, "ztile draw cube.obj --crease 100 -o a.svg");
    assert_int_equal(occurrences("a.svg", " L ") + occurrences("a.svg", " Z"), 6);
    run(0, "ztile draw cube.obj --style facets -o a.svg");
    assert_int_equal(occurrences("a.svg", "<path fill="), 6);
    run(0, "ztile draw cube.obj --style facets --color red -o a.svg");
    assert_int_equal(occurrences("a.svg", "0000\" stroke"), 6);
}

/* The width on paper of the visible lines, in the SVG's unit, which must be a millimetre. */
static double drawn_millimetres(const char *path) {
    const char *text = read_bytes(path, NULL);
    char *end;
    const double page = strtod(strstr(text, "width=\"") + strlen("width=\""), &end);
    assert_memory_equal(end, "mm\"", 3);
    assert_true(page == strtod(strstr(text, "viewBox=\"0 0") + strlen("viewBox=\"0 0"), NULL));
    double least = INFINITY, most = -INFINITY;
    for (text = strstr(text, "<path"); (text = strpbrk(text, "ML")); text++) {
        least = fmin(least, strtod(text + 1, NULL));
        most = fmax(most, strtod(text + 1, NULL));
    }
    return most - least;
}

static void a_drawing_to_scale_has_true_millimetres(void **state) {
    (void)state;
    write_cube("cube.obj", 7, 0, 0, 40, 0);
    static const struct {
        const char *options;
        double millimetres;
    } cases[] = {{"--scale 1:2", 20},
                 {"--scale 5:1 --ortho 90 --size 300x200", 200},
                 {"--scale 0.1 --unit in", 101.6}};
    for (int i = 0; i < 3; i++) {
        run(0, "ztile draw cube.obj --view front %s", cases[i].options);
        assert_true(fabs(drawn_millimetres("cube.svg") - cases[i].millimetres) < 0.002);
    }
}

static void gltf_is_in_metres_even_from_its_cache(void **state) {
    (void)state;
    /* The triangle (0, 0, 0), (1, 0, 0), (0, 1, 0). */
    write_text(
        "a.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"buffers\":[{\"uri\":\"a.bin\",\"byteLength\":36}]}");
    write_bytes("a.bin", (const float[9]){[3] = 1, [7] = 1}, 9 * sizeof(float));
    run(0, "ztile draw a.gltf --view front --scale 1:20 && ztile prepare a.gltf && "
           "ztile draw a.gltf --view front --scale 1:20 -o cached.svg");
    assert_true(fabs(drawn_millimetres("a.svg") - 50) < 0.002);
    assert_same_files("a.svg", "cached.svg");
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    assert_contains(run(1, "ztile draw a.gltf cube.obj --scale 1:1"), "--unit");
}

static void bad_usage_writes_nothing(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    assert_contains(run(2, "ztile draw cube.obj -o a.png"), ".svg");
    assert_contains(run(2, "ztile draw cube.obj --style facets --hidden dashed"), "--style lines");
    assert_contains(run(2, "ztile draw cube.obj --scale 1:0"), "such as 1:2");
    assert_contains(run(2, "ztile draw cube.obj --scale 1:2 --fov 30"), "orthographic");
    assert_contains(run(2, "ztile draw cube.obj --unit m"), "--scale");
    assert_null(strstr(folder_listing("."), ".svg"));
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(options_reach_the_drawing),
                                       scratch_test(a_drawing_to_scale_has_true_millimetres),
                                       scratch_test(gltf_is_in_metres_even_from_its_cache),
                                       scratch_test(bad_usage_writes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
