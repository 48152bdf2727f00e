/* A sunlit frame has the same bytes however it is drawn, and the sun changes only its colour. */
#include "tests/lighting/yard.h"
#include "tests/support/random.h"

#include <stdatomic.h>

enum { WIDTH = 150, HEIGHT = 110, PIXELS = WIDTH * HEIGHT };

/* Cubes, some mirrored, and a blended card, over a ground that reaches through many shadow levels.
 */
static world busy_yard(zt_view_desc view) {
    static const zt_material veil = {.base_color = {1, 0.5f, 0.2f, 0.6f},
                                     .alpha_mode = ZT_ALPHA_BLEND};
    uint64_t seed = 5;
    world w = empty_yard(WIDTH, HEIGHT);
    look_at(&w, view);
    w.frame.lighting = ZT_LIGHTING_STUDIO;
    w.frame.samples = 4;
    add_instance(&w, make_ground(&w, 200), NULL);
    zt_mesh *cube = add_cube(&w, 6);
    for (int i = 0; i < 30; i++) {
        double transform[12];
        random_transform(&seed, (zt_vector){i % 2 ? 0.3 : -0.3, 0.2, 0.4}, random_vector(&seed, 2),
                         transform);
        add_instance(&w, cube, transform);
    }
    add_card(&w, &veil, -1, 0, 1, 1.5, 2);
    return w;
}

static const zt_view_desc views[] = {{.eye = {2, 1.2, 5}, .fov_degrees = 60},
                                     {.eye = {2, 1.2, 5}, .ortho_height = 5},
                                     {.eye = {200, 120, 500}, .fov_degrees = 0.6}};

static void front_ends_instruction_sets_threads_and_tiles_agree(void **state) {
    (void)state;
    for (size_t n = 0; n < COUNT_OF(views); n++) {
        world w = busy_yard(views[n]);
        picture first = draw_colors(&w, &(zt_renderer_desc){.isa = ZT_ISA_SCALAR, .threads = 1});
        prepare_world(&w);
        for (zt_isa isa = ZT_ISA_AUTO; isa < ZT_ISA_COUNT; isa++) {
            if (!zt_isa_available(isa))
                continue;
            w.frame.stream = isa % 2;
            picture p = draw_colors(&w, &(zt_renderer_desc){.isa = isa,
                                                            .threads = 1 + (int)isa % 3,
                                                            .tile_size = 128 >> isa % 4,
                                                            .no_hiz = isa == ZT_ISA_SCALAR,
                                                            .bin_bytes = isa % 2});
            assert_true(same_pictures(&first, &p));
            assert_memory_equal(first.sample_colors, p.sample_colors, 4 * 8 * PIXELS);
            release_picture(&p);
        }
        release_picture(&first);
        release_world(&w);
    }
}

static void bands_agree_with_the_whole(void **state) {
    (void)state;
    enum { BAND = 22, STRIP = 75 };
    static uint8_t assembled[HEIGHT][WIDTH][4];
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    for (size_t n = 0; n < COUNT_OF(views); n++) {
        world w = busy_yard(views[n]);
        picture whole = draw(renderer, &w, true);
        for (int top = 0; top < HEIGHT; top += BAND)
            for (int left = 0; left < WIDTH; left += STRIP) {
                zt_frame_desc part = w.frame;
                part.camera.width = STRIP;
                part.camera.height = BAND;
                part.camera.cx -= left;
                part.camera.cy -= top;
                const zt_images images = {.color = {assembled[top][left], sizeof *assembled}};
                assert_int_equal(zt_render(renderer, w.scene, &part, &images, NULL), ZT_OK);
            }
        assert_memory_equal(assembled, whole.color, sizeof assembled);
        release_picture(&whole);
        release_world(&w);
    }
    zt_renderer_destroy(renderer);
}

static void the_sun_changes_only_colour_and_leaves_nothing_behind(void **state) {
    (void)state;
    world w = busy_yard(views[0]);
    const zt_frame_desc sunny = w.frame;
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    memset(w.frame.sun, 0, sizeof w.frame.sun);
    w.frame.measure = ZT_MEASURE_ALL;
    picture plain = draw(renderer, &w, true);
    const zt_profile plain_profile = *zt_renderer_profile(renderer);

    memcpy(w.frame.sun, sunny.sun, sizeof w.frame.sun);
    picture sunlit = draw(renderer, &w, true);
    const zt_profile *profile = zt_renderer_profile(renderer);
    assert_memory_equal(profile->counters, plain_profile.counters, sizeof profile->counters);
    assert_true(profile->events[0].stage == ZT_STAGE_ORDER &&
                profile->events[0].end_ms <= profile->events[1].begin_ms);
    assert_true(profile->memory_bytes > plain_profile.memory_bytes + PIXELS);
    assert_memory_not_equal(sunlit.color, plain.color, 4 * PIXELS);
    memcpy(sunlit.color, plain.color, 4 * PIXELS);
    assert_true(same_pictures(&plain, &sunlit));

    memset(w.frame.sun, 0, sizeof w.frame.sun);
    assert_true(draws_the_same(renderer, &w, &plain));
    zt_renderer_destroy(renderer);
    release_picture(&plain);
    release_picture(&sunlit);
    release_world(&w);
}

static void only_the_direction_of_the_sun_counts(void **state) {
    (void)state;
    world w = busy_yard(views[0]);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    picture expected = draw(renderer, &w, true);
    const zt_frame_desc given = w.frame;
    for (int power = -1000; power <= 1000; power += 2000) {
        for (int axis = 0; axis < 3; axis++)
            w.frame.sun[axis] = ldexp(given.sun[axis], power);
        assert_true(draws_the_same(renderer, &w, &expected));
    }
    zt_renderer_destroy(renderer);
    release_picture(&expected);
    release_world(&w);
}

static bool count_down(void *context) { return atomic_fetch_sub((atomic_int *)context, 1) <= 0; }

static void any_pass_can_be_cancelled(void **state) {
    (void)state;
    enum { NEVER = 1 << 30, TRIES = 12 };
    world w = busy_yard(views[0]);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1, .tile_size = 32});
    atomic_int left = NEVER;
    w.frame.cancellation = (zt_cancellation){count_down, &left};
    picture expected = draw(renderer, &w, true), p = blank_picture(&w.frame, true);
    const int asked = NEVER - left;
    for (int i = 0; i < TRIES; i++) {
        left = asked * i / TRIES;
        assert_int_equal(zt_render(renderer, w.scene, &w.frame, &p.images, NULL),
                         ZT_ERROR_CANCELLED);
    }
    left = NEVER;
    assert_true(draws_the_same(renderer, &w, &expected));

    /* The survey and the picture together ask twice as often as a frame without a sun. */
    left = NEVER;
    memset(w.frame.sun, 0, sizeof w.frame.sun);
    assert_int_equal(zt_render(renderer, w.scene, &w.frame, &p.images, NULL), ZT_OK);
    assert_true(asked > 2 * (NEVER - left) + 10);
    zt_renderer_destroy(renderer);
    release_picture(&expected);
    release_picture(&p);
    release_world(&w);
}

static void empty_and_boundless_scenes_are_drawn(void **state) {
    (void)state;
    static const double scales[] = {0, 1e-300, 1e300};
    world w = empty_yard(20, 20);
    picture p = draw_colors(&w, NULL);
    assert_int_equal(covered_pixels(&p), 0);
    release_picture(&p);
    zt_mesh *ground = make_ground(&w, 20);
    add_instance(&w, ground, NULL);
    for (size_t n = 0; n < COUNT_OF(scales); n++) {
        const double s = scales[n];
        add_instance(&w, ground, (const double[12]){s, 0, 0, 0, 0, s, 0, -s, 0, 0, s, 0});
        p = draw_colors(&w, NULL);
        assert_int_equal(covered_pixels(&p), 20 * 20);
        release_picture(&p);
    }
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(front_ends_instruction_sets_threads_and_tiles_agree),
        cmocka_unit_test(bands_agree_with_the_whole),
        cmocka_unit_test(the_sun_changes_only_colour_and_leaves_nothing_behind),
        cmocka_unit_test(only_the_direction_of_the_sun_counts),
        cmocka_unit_test(any_pass_can_be_cancelled),
        cmocka_unit_test(empty_and_boundless_scenes_are_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
