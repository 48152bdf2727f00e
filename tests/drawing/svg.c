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

static const zt_drawing one_line = {
    .width = 40, .height = 30, .visible = &open_path, .visible_count = 1};

/* It has four pixels to a unit. */
static const zt_camera flat_camera = {.width = 40,
                                      .height = 30,
                                      .projection = ZT_ORTHOGRAPHIC,
                                      .pose = {[0] = 1, [5] = 1, [10] = 1},
                                      .fx = 4,
                                      .fy = 4};

static void a_drawing_to_scale_is_in_millimetres(void **state) {
    (void)state;
    zt_svg_scale scale = {.camera = flat_camera, .ratio = 0.5, .unit_millimetres = 10};
    assert_int_equal(zt_write_svg_to_scale("a.svg", &one_line, &scale, NULL), ZT_OK);
    const char *text = read_bytes("a.svg", NULL);
    assert_contains(text, "width=\"50mm\" height=\"37.5mm\" viewBox=\"0 0 50 37.5\"");
    assert_contains(text, "stroke-width=\"0.35\"");
    assert_contains(text, "M 0 0.063 L 15.432 ");

    /* A tiny page keeps a thousandth of a pixel. */
    scale = (zt_svg_scale){.camera = flat_camera, .ratio = 0.005};
    assert_int_equal(zt_write_svg_to_scale("a.svg", &one_line, &scale, NULL), ZT_OK);
    assert_contains(read_bytes("a.svg", NULL), "M 0 0.000063 L 0.015432 ");
}

static void a_senseless_scale_leaves_no_file(void **state) {
    (void)state;
    zt_svg_scale bad[] = {{flat_camera, 1, 1},
                          {flat_camera, 1, 1},
                          {flat_camera, -1, 1},
                          {flat_camera, 1, NAN},
                          {flat_camera, 1e30, 1}};
    bad[0].camera.projection = ZT_PERSPECTIVE;
    bad[1].camera.width = 41;
    for (int i = 0; i < 5; i++)
        assert_int_equal(zt_write_svg_to_scale("a.svg", &one_line, &bad[i], NULL),
                         i < 4 ? ZT_ERROR_ARGUMENT : ZT_ERROR_LIMIT);
    assert_string_equal(folder_listing("."), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(lines_are_absolute_paths_in_groups_of_their_own),
        scratch_test(every_polygon_of_a_long_drawing_is_written),
        scratch_test(a_drawing_to_scale_is_in_millimetres),
        scratch_test(a_senseless_scale_leaves_no_file),
        scratch_test(a_point_that_is_not_finite_leaves_no_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
