/* The pictures of zt_show_paint, the rule of zt_images_compare, and the histogram of sizes. */
#include "tests/support/picture.h"

#include <string.h>
#include <ztile/inspect.h>

enum { SIDE = 16, PADDED_ROW = 4 * SIDE + 3 };

/* The pixel (x, y) shows this triangle, at depth 1.5 + x, if x + y < 14. */
static world slope_world(void) {
    world w = flat_world(SIDE, SIDE);
    add_triangles(&w, (zt_vector[]){{0, 0, 1}, {15, 0, 16}, {0, 15, 1}}, 1);
    memcpy(w.frame.background, (uint8_t[]){1, 2, 3, 4}, 4);
    return w;
}

static picture draw_shaded(const world *w) {
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    const picture drawn = draw(renderer, w, true);
    zt_renderer_destroy(renderer);
    return drawn;
}

static void pictures_are_painted_into_rows_of_any_stride(void **state) {
    (void)state;
    world w = slope_world();
    picture drawn = draw_shaded(&w);
    const struct {
        zt_show show;
        unsigned x, y;
        uint8_t color[4];
    } expected[] = {{ZT_SHOW_DEPTH, 0, 5, {255, 250, 205, 255}},
                    {ZT_SHOW_DEPTH, 13, 0, {84, 48, 150, 255}},
                    {ZT_SHOW_NORMALS, 4, 4, {218, 128, 37, 255}},
                    {ZT_SHOW_DEPTH, 15, 15, {1, 2, 3, 4}},
                    {ZT_SHOW_NORMALS, 15, 15, {1, 2, 3, 4}},
                    {ZT_SHOW_IDS, 15, 15, {1, 2, 3, 4}},
                    /* Half a pixel from an edge, the ink's share is 0.3. */
                    {ZT_SHOW_WIREFRAME, 0, 5, {145, 150, 159, 200}},
                    {ZT_SHOW_WIREFRAME, 4, 4, {200, 200, 200, 200}}};
    uint8_t rows[SIDE][PADDED_ROW];
    zt_images images = drawn.images;
    images.color = (zt_image){rows, PADDED_ROW};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        memset(rows, 200, sizeof rows);
        assert_int_equal(zt_show_paint(expected[i].show, &w.frame, &images, NULL), ZT_OK);
        assert_memory_equal(&rows[expected[i].y][4 * (size_t)expected[i].x], expected[i].color, 4);
        assert_int_equal(rows[SIDE - 1][PADDED_ROW - 1], 200);
    }
    drawn.ids[0] = drawn.instances[1] = 1;
    assert_int_equal(zt_show_paint(ZT_SHOW_IDS, &w.frame, &images, NULL), ZT_OK);
    assert_memory_not_equal(rows[0], rows[1], 4);
    assert_memory_not_equal(rows[0] + 4, rows[1], 4);
    assert_memory_equal(rows[0] + 8, rows[1], 4);

    images.barycentrics.pixels = NULL;
    assert_int_equal(zt_show_paint(ZT_SHOW_WIREFRAME, &w.frame, &images, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_show_paint(ZT_SHOW_COUNT, &w.frame, &images, NULL), ZT_ERROR_ARGUMENT);
    release_picture(&drawn);
    release_world(&w);
}

typedef struct sample {
    int32_t instance, triangle;
    float depth;
} sample;

static zt_images images_of(sample *one) {
    return (zt_images){.depth.pixels = &one->depth,
                       .ids.pixels = &one->triangle,
                       .instances.pixels = &one->instance};
}

/* Compares two images of one pixel, whose centre is at (x, y) in the world. */
static bool agree(const world *w, double x, double y, sample a, sample b) {
    zt_camera camera = w->frame.camera;
    camera.width = camera.height = 1;
    camera.cx = 0.5 - x;
    camera.cy = 0.5 - y;
    const zt_images first = images_of(&a), second = images_of(&b);
    uint8_t mask;
    size_t count, reversed;
    assert_false(zt_images_compare(w->scene, &camera, &first, &second, &mask, &count, NULL));
    assert_false(zt_images_compare(w->scene, &camera, &second, &first, NULL, &reversed, NULL));
    assert_true(mask == count && reversed == count);
    return !count;
}

static void pixels_agree_by_id_by_depth_or_beside_an_edge(void **state) {
    (void)state;
    world w = slope_world();
    const sample seen = {0, 0, 5}, nothing = {-1, -1, 0};
    assert_true(agree(&w, 4, 4, seen, (sample){0, 0, 6}));
    assert_true(agree(&w, 4, 4, seen, (sample){0, 7, 5.0004F}));
    assert_false(agree(&w, 4, 4, seen, (sample){0, 7, 5.0006F}));
    assert_false(agree(&w, 4, 4, seen, (sample){7, 0, INFINITY}));
    assert_true(agree(&w, 4, 1.0 / 130, seen, nothing));
    assert_false(agree(&w, 4, 1.0 / 126, seen, nothing));
    /* An edge ends at its corners, and the near plane makes one where it cuts. */
    assert_false(agree(&w, 15.25, 0, seen, nothing));
    w.frame.camera.near_distance = 5;
    assert_true(agree(&w, 4, 4, seen, nothing));

    size_t count;
    const zt_images none = {0};
    assert_int_equal(zt_images_compare(w.scene, &w.frame.camera, &none, &none, NULL, &count, NULL),
                     ZT_ERROR_ARGUMENT);
    release_world(&w);
}

static void sizes_count_whole_triangles_in_view(void **state) {
    (void)state;
    world w = slope_world();
    const zt_vector corners[3][3] = {{{1, 1, 1}, {2, 1, 1}, {1, 2, 1}},
                                     {{-9, 1, 1}, {-8, 1, 1}, {-9, 2, 1}},
                                     {{1, 1, -1}, {2, 1, 1}, {1, 2, 1}}};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        add_triangles(&w, corners[i], 1);
    zt_triangle_sizes sizes, expected = {.step = 1};
    expected.counts[6 - ZT_LEAST_SIZE_POWER] = expected.counts[-1 - ZT_LEAST_SIZE_POWER] = 1;
    assert_int_equal(zt_measure_triangle_sizes(w.scene, &w.frame.camera, &sizes, NULL), ZT_OK);
    assert_memory_equal(&sizes, &expected, sizeof sizes);
    release_world(&w);
}

static void each_cluster_of_a_prepared_mesh_gets_one_tint(void **state) {
    (void)state;
    enum { PIXELS = SIDE * SIDE };
    world w = flat_world(SIDE, SIDE);
    /* A square for each pixel but the last. A cluster holds at most 16 of them. */
    for (int i = 0; i < PIXELS - 1; i++)
        push_rectangle(&w, (zt_vector){i % SIDE, (i - i % SIDE) / (double)SIDE, 1},
                       (zt_vector){1, 0, 0}, (zt_vector){0, 1, 0});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    picture drawn = draw(renderer, &w, true);
    uint32_t colors[PIXELS] = {0};
    zt_images images = drawn.images;
    images.color = (zt_image){colors, 0};
    assert_int_equal(zt_tint_clusters(renderer, w.scene, &w.frame, &images, NULL), ZT_OK);
    assert_memory_equal(colors, (uint32_t[PIXELS]){0}, sizeof colors);

    prepare_world(&w);
    assert_int_equal(zt_tint_clusters(renderer, w.scene, &w.frame, &images, NULL), ZT_OK);
    int tints = 0;
    for (int i = 0; i < PIXELS - 1; i++) {
        int first = 0;
        while (colors[first] != colors[i])
            first++;
        tints += first == i;
        assert_int_not_equal(colors[i], 0);
    }
    assert_in_range(tints, PIXELS / 16, PIXELS / 4);
    assert_int_equal(colors[PIXELS - 1], 0);

    images.ids.pixels = NULL;
    assert_int_equal(zt_tint_clusters(renderer, w.scene, &w.frame, &images, NULL),
                     ZT_ERROR_ARGUMENT);
    zt_renderer_destroy(renderer);
    release_picture(&drawn);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_are_painted_into_rows_of_any_stride),
        cmocka_unit_test(each_cluster_of_a_prepared_mesh_gets_one_tint),
        cmocka_unit_test(pixels_agree_by_id_by_depth_or_beside_an_edge),
        cmocka_unit_test(sizes_count_whole_triangles_in_view)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
