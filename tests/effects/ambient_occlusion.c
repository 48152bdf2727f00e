/* What ambient occlusion darkens, and what it leaves alone. */
#include "scene/texture.h"
#include "tests/effects/pictures.h"

static const zt_effects_desc occlusion = {.ambient_occlusion = true};
static const zt_distortion lenses[] = {{.k1 = 0}, {.k1 = -0.2, .p1 = 0.02}, {.fisheye = true}};

/* The larger image has cells of two pixels. */
static void a_step_seen_from_above_casts_a_smooth_shade(void **state) {
    (void)state;
    for (int size = 400; size <= 800; size *= 2) {
        world w = step_world(size, 1, ZT_ORTHOGRAPHIC);
        treated t = draw_treated(&w, occlusion);
        const int top = size * 3 / 10, bottom = size - top, middle = size / 2;
        for (int y = top; y < bottom; y++)
            for (int x = top; x < bottom; x++)
                assert_int_equal(darkening_at(&t, x, y), 0);
        assert_in_range(darkening_at(&t, middle, top - 2), 40, 90);
        assert_in_range(darkening_at(&t, bottom + 1, middle), 40, 90);
        assert_int_equal(darkening_at(&t, middle, size / 8), 0);
        /* It has no grain along the step, and no band or seam on the way out from it. */
        for (int y = size / 8; y < top - 2; y++)
            for (int x = middle - 8; x < middle + 8; x++) {
                assert_int_equal(darkening_at(&t, x, y), darkening_at(&t, middle, y));
                assert_in_range(darkening_at(&t, x, y + 1) - darkening_at(&t, x, y), 0, 5);
            }
        release_treated(&t);
        release_world(&w);
    }
}

static void the_models_scale_changes_nothing(void **state) {
    (void)state;
    static const double scales[] = {1, 1e-12, 1e-3, 7e4, 1e15};
    for (zt_projection projection = ZT_PERSPECTIVE; projection <= ZT_ORTHOGRAPHIC; projection++) {
        int expected = 0;
        for (size_t i = 0; i < COUNT_OF(scales); i++) {
            world w = step_world(100, scales[i], projection);
            treated t = draw_treated(&w, occlusion);
            expected = i ? expected : darkening_at(&t, 50, 25);
            assert_true(expected > 15);
            assert_in_range(darkening_at(&t, 50, 25), expected - 1, expected + 1);
            release_treated(&t);
            release_world(&w);
        }
    }
}

static int darkened_pixels(const world *w) {
    treated t = draw_treated(w, occlusion);
    assert_true(covered_pixels(&t.after) > t.after.pixels / 10);
    int count = 0;
    for (size_t i = 0; i < t.after.pixels; i++)
        count += memcmp(t.before[i], t.after.color[i], 4) != 0;
    release_treated(&t);
    return count;
}

static void a_floor_stays_as_it_is_up_to_the_horizon_through_any_lens(void **state) {
    (void)state;
    world w = flat_world(200, 150);
    push_rectangle(&w, (zt_vector){-1e3, 0, -1e3}, (zt_vector){0, 0, 2e3}, (zt_vector){2e3, 0, 0});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    look_at(&w, (zt_view_desc){.eye = {0, 1, 5}, .up = {0.2, 1, 0}, .fov_degrees = 60});
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        w.frame.camera.distortion = lenses[i];
        assert_int_equal(darkened_pixels(&w), 0);
    }
    /* From so far away, depth has steps of several pixels. */
    look_at(&w, (zt_view_desc){.eye = {0, 1e6, 3e5}, .ortho_height = 4});
    assert_int_equal(darkened_pixels(&w), 0);
    release_world(&w);
}

static void convex_solids_stay_as_they_are(void **state) {
    (void)state;
    for (int shape = 0; shape < 2; shape++) {
        world w = flat_world(160, 120);
        if (shape)
            add_sphere(&w);
        else
            add_instance(&w, add_cube(&w, 1), NULL);
        uint64_t seed = 1;
        for (int view = 0; view < 20; view++) {
            const zt_vector eye = zt_scale(zt_normalize(random_vector(&seed, 1)), 5);
            look_at(&w, (zt_view_desc){.eye = {eye.x, eye.y, eye.z}, .ortho_height = view % 2 * 4});
            /* Where a face narrows to a point, it has too few cells to show its plane. */
            assert_in_range(darkened_pixels(&w), 0, shape ? 0 : 12);
        }
        release_world(&w);
    }
}

static void a_rooms_corner_is_darker_than_its_walls_through_any_lens(void **state) {
    (void)state;
    world w = flat_world(200, 200);
    add_instance(&w, add_cube(&w, 1), NULL);
    look_at(&w, (zt_view_desc){.target = {1, 0, 1}, .fov_degrees = 50});
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        w.frame.camera.distortion = lenses[i];
        treated t = draw_treated(&w, occlusion);
        assert_true(darkening_at(&t, 98, 100) > 30);
        assert_true(darkening_at(&t, 98, 100) > darkening_at(&t, 90, 100));
        assert_int_equal(darkening_at(&t, 60, 100), 0);
        release_treated(&t);
    }
    release_world(&w);
}

static void what_is_far_before_a_wall_gives_it_no_halo(void **state) {
    (void)state;
    world w = step_world(200, 1, ZT_PERSPECTIVE);
    push_rectangle(&w, (zt_vector){-50, -50, -40}, (zt_vector){100, 0, 0}, (zt_vector){0, 100, 0});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    look_at(&w, (zt_view_desc){.eye = {0, 0, 10}});
    treated t = draw_treated(&w, occlusion);
    for (int y = 0; y < 51; y++)
        assert_in_range(darkening_at(&t, 100, y), 0, 5);
    release_treated(&t);
    release_world(&w);
}

/* A groove that runs at a slant, so that shade reaches the outline at both its ends. */
static treated draw_groove(const uint8_t background[4]) {
    world w = flat_world(160, 160);
    for (int side = -1; side <= 1; side += 2)
        push_rectangle(&w, (zt_vector){70, 30, 100}, (zt_vector){20, 100, 0},
                       (zt_vector){side * 20, side * -4, -40});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    w.frame.samples = 4;
    memcpy(w.frame.background, background, 4);
    const treated t = draw_treated(&w, occlusion);
    release_world(&w);
    return t;
}

/* Over any background, the picture should be the transparent one laid over that background. */
static void the_background_is_untouched_and_the_outline_has_no_fringe(void **state) {
    (void)state;
    treated clear = draw_groove((uint8_t[]){0, 0, 0, 0});
    static const uint8_t backgrounds[][4] = {{255, 255, 255, 255}, {43, 48, 58, 255}};
    for (size_t b = 0; b < COUNT_OF(backgrounds); b++) {
        treated t = draw_groove(backgrounds[b]);
        int shaded_outline = 0;
        for (size_t i = 0; i < t.after.pixels; i++) {
            const uint8_t *model = clear.after.color[i];
            assert_int_equal(model[3], clear.before[i][3]);
            if (!model[3]) {
                assert_memory_equal(model, clear.before[i], 4);
                assert_memory_equal(t.after.color[i], backgrounds[b], 4);
            }
            const double alpha = model[3] / 255.0;
            const double expected =
                alpha * zt_decode_srgb(model[1]) + (1 - alpha) * zt_decode_srgb(backgrounds[b][1]);
            assert_float_equal(sqrt(zt_decode_srgb(t.after.color[i][1])), sqrt(expected), 0.04);
            shaded_outline += model[3] < 255 && model[1] < 0.8 * clear.before[i][1];
        }
        assert_true(shaded_outline > 10);
        release_treated(&t);
    }
    release_treated(&clear);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_seen_from_above_casts_a_smooth_shade),
        cmocka_unit_test(the_models_scale_changes_nothing),
        cmocka_unit_test(a_floor_stays_as_it_is_up_to_the_horizon_through_any_lens),
        cmocka_unit_test(convex_solids_stay_as_they_are),
        cmocka_unit_test(a_rooms_corner_is_darker_than_its_walls_through_any_lens),
        cmocka_unit_test(what_is_far_before_a_wall_gives_it_no_halo),
        cmocka_unit_test(the_background_is_untouched_and_the_outline_has_no_fringe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
