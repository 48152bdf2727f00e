/* The SVG writer. */
#include "../writers/scratch.h"

#include <math.h>
#include <ztile/io/svg.h>

static const zt_image_point points[] = {{0, 0.0504}, {12.3456, -0.0004}, {-100.25, 0.9996}};
static const zt_path open_path = {points, 2, false}, closed_path = {points, 3, true};

static void lines_are_absolute_paths_in_groups_of_their_own(void **state) {
    (void)state;
    const zt_drawing drawing = {.width = 40,
                                .height = 30,
                                .visible = &closed_path,
                                .visible_count = 1,
                                .hidden = &open_path,
                                .hidden_count = 1};
    assert_int_equal(zt_write_svg("a.svg", &drawing, NULL), ZT_OK);
    const char *text = read_bytes("a.svg", NULL);
    assert_contains(text, "viewBox=\"0 0 40 30\"");
    assert_contains(text, "<path d=\"M 0 0.05 L 12.346 0\"/>\n</g>\n<g id=\"visible\"");
    assert_contains(text, "<path d=\"M 0 0.05 L 12.346 0 L -100.25 1 Z\"/>\n</g>\n</svg>\n");
    assert_contains(text, "stroke-dasharray");
}

static void every_polygon_of_a_long_drawing_is_written(void **state) {
    (void)state;
    static zt_polygon polygons[3000];
    for (int i = 0; i < 3000; i++)
        polygons[i] = (zt_polygon){.outline = closed_path, .color = {1, 171, 255}};
    const zt_drawing drawing = {
        .width = 4, .height = 3, .polygons = polygons, .polygon_count = 3000};
    assert_int_equal(zt_write_svg("a.svg", &drawing, NULL), ZT_OK);
    int count = 0;
    for (const char *text = read_bytes("a.svg", NULL); (text = strstr(text, "fill=\"#01abff\""));
         text++)
        count++;
    assert_int_equal(count, 3000);
}

static void a_point_that_is_not_finite_leaves_no_file(void **state) {
    (void)state;
    const zt_path path = {(const zt_image_point[]){{0, 0}, {NAN, 0}}, 2, false};
    const zt_drawing drawing = {.width = 4, .height = 3, .visible = &path, .visible_count = 1};
    assert_int_equal(zt_write_svg("a.svg", &drawing, NULL), ZT_ERROR_ARGUMENT);
    assert_string_equal(folder_listing("."), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(lines_are_absolute_paths_in_groups_of_their_own),
        scratch_test(every_polygon_of_a_long_drawing_is_written),
        scratch_test(a_point_that_is_not_finite_leaves_no_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
