/* Where edges are drawn, and how smoothly. */
#include "tests/effects/pictures.h"

static const zt_effects_desc edges = {.edges = true};

/* How many separate lines a row of the picture crosses. */
static int lines_across(const world *w, int y) {
    treated t = draw_treated(w, edges);
    int count = 0;
    bool was_inked = false;
    for (int x = 0; x < t.width; x++) {
        const bool inked = memcmp(t.before[y * t.width + x], t.after.color[y * t.width + x], 4);
        count += inked && !was_inked;
        was_inked = inked;
    }
    release_treated(&t);
    return count;
}

static void a_cube_has_its_outline_and_creases_but_not_its_triangles(void **state) {
    (void)state;
    world w = flat_world(200, 200);
    add_instance(&w, add_cube(&w, 5), NULL);
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        look_at(&w, (zt_view_desc){.eye = {3, 1, 5}, .ortho_height = 4 * orthographic});
        assert_int_equal(lines_across(&w, 110), 3);
    }
    /* From inside, only the corner between two walls. */
    look_at(&w, (zt_view_desc){.target = {1, 0, 1}});
    w.frame.camera.distortion.fisheye = true;
    assert_int_equal(lines_across(&w, 100), 1);
    release_world(&w);
}

static void a_smooth_solid_has_only_its_outline(void **state) {
    (void)state;
    for (int size = 24; size <= 384; size *= 4) {
        world w = flat_world(size, size);
        add_sphere(&w);
        look_at(&w, (zt_view_desc){.eye = {1, 1, 3}});
        for (w.frame.shading = 0; w.frame.shading <= ZT_SHADING_FLAT; w.frame.shading++)
            assert_int_equal(lines_across(&w, size / 2), 2);
        release_world(&w);
    }
}

static void a_step_between_parallel_faces_is_drawn_at_any_scale(void **state) {
    (void)state;
    for (int power = -12; power <= 12; power += 12)
        for (zt_projection kind = ZT_PERSPECTIVE; kind <= ZT_ORTHOGRAPHIC; kind++) {
            world w = step_world(100, pow(10, power), kind);
            assert_int_equal(lines_across(&w, 50), 4);
            release_world(&w);
        }
}

/* The line lies over a transparent background, so its alpha there is the ink's own coverage. */
static void a_slanting_line_keeps_its_width_and_follows_the_edge(void **state) {
    (void)state;
    static const double slopes[] = {0.13, 0.37, 0.8};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        world w = flat_world(120, 120);
        add_triangles(&w, (zt_vector[]){{0, 10, 5}, {120, 10 + 120 * slopes[i], 5}, {0, 900, 5}},
                      1);
        zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
        picture p = draw(renderer, &w, true);
        memset(p.color, 0, 4 * p.pixels);
        assert_int_equal(zt_apply_effects(renderer, &w.frame, &edges, &p.images, NULL), ZT_OK);
        for (int x = 15; x < 100; x++) {
            double ink = 0, moment = 0;
            for (int y = 0; y < 120; y++) {
                ink += p.color[y * 120 + x][3] / 255.0;
                moment += p.color[y * 120 + x][3] / 255.0 * (y + 0.5);
            }
            assert_true(fabs(ink / sqrt(1 + slopes[i] * slopes[i]) - 1.3) < 0.2);
            assert_true(fabs(moment / ink - (10 + (x + 0.5) * slopes[i])) < 0.2);
        }
        release_picture(&p);
        zt_renderer_destroy(renderer);
        release_world(&w);
    }
}

static void a_speck_gets_no_outline(void **state) {
    (void)state;
    world w = flat_world(40, 40);
    add_card(&w, &(zt_material){0}, 10, 20, 11, 21, 5);
    assert_int_equal(lines_across(&w, 20), 0);
    add_card(&w, &(zt_material){0}, 20, 16, 28, 24, 5);
    assert_int_equal(lines_across(&w, 20), 2);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_has_its_outline_and_creases_but_not_its_triangles),
        cmocka_unit_test(a_smooth_solid_has_only_its_outline),
        cmocka_unit_test(a_step_between_parallel_faces_is_drawn_at_any_scale),
        cmocka_unit_test(a_slanting_line_keeps_its_width_and_follows_the_edge),
        cmocka_unit_test(a_speck_gets_no_outline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
