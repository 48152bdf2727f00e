/* The rasterizer against the reference, and surfaces that must have neither cracks nor overlaps. */
#include "tests/raster/fleet.h"
#include "tests/raster/reference.h"
#include "tests/support/random.h"

static void hold_to_reference(const fleet *f, zt_method method, uint64_t seeds) {
    size_t covered = 0, doubtful = 0;
    for (uint64_t seed = 0; seed < seed_count(seeds); seed++) {
        world w = random_screen_world(seed);
        w.frame.method = method;
        picture p = draw_with_all(f, &w);
        const verdict v = judge_picture(&w, &p);
        if (v.wrong)
            fail_msg("seed %d has %zu wrong samples", (int)seed, v.wrong);
        covered += v.covered;
        doubtful += v.doubtful;
        release_picture(&p);
        release_world(&w);
    }
    assert_true(covered > 1000 * seeds && doubtful < covered / 100);
}

static void zbuffer_matches_the_reference(void **state) {
    hold_to_reference(*state, ZT_METHOD_ZBUFFER, 40);
}

static void painter_draws_far_centroids_first(void **state) {
    hold_to_reference(*state, ZT_METHOD_PAINTER, 10);
}

static void backface_draws_in_file_order(void **state) {
    hold_to_reference(*state, ZT_METHOD_BACKFACE, 10);
}

/* Compact triangles keep only 16 bits of their position, and the origin stays near the centre. */
static void the_longest_images_match_the_reference(void **state) {
    for (uint64_t tall = 0; tall < 2; tall++) {
        uint64_t seed = tall;
        world w = flat_world(tall ? 2 : ZT_MAX_IMAGE_SIZE, tall ? ZT_MAX_IMAGE_SIZE : 2);
        zt_vector corners[3 * 90];
        for (size_t i = 0; i < COUNT_OF(corners); i += 3) {
            const double along = random_between(&seed, 0, ZT_MAX_IMAGE_SIZE);
            const double reach = 1 << random_below(&seed, 16);
            for (size_t k = i; k < i + 3; k++) {
                const zt_vector v = random_vector(&seed, reach);
                corners[k] = (zt_vector){tall ? v.x : v.x + along, tall ? v.y + along : v.y,
                                         reach + v.z / 2};
            }
        }
        add_triangles(&w, corners, COUNT_OF(corners) / 3);
        picture p = draw_with_all(*state, &w);
        const verdict v = judge_picture(&w, &p);
        assert_true(!v.wrong && v.covered > 10000);
        release_picture(&p);
        release_world(&w);
    }
}

/* Their lengths lie on both sides of the limit for compact triangles, and their corners on a coarse
 * grid, so that edges often pass through samples. */
static void slivers_match_the_reference(void **state) {
    uint64_t seed = 1;
    world w = flat_world(200, 150);
    zt_vector corners[3 * 600];
    for (zt_vector *p = corners; p < corners + COUNT_OF(corners); p += 3) {
        p[0] = (zt_vector){random_below(&seed, 400) / 2.0, random_below(&seed, 300) / 2.0, 5};
        p[1] = p[2] =
            (zt_vector){p->x + random_below(&seed, 161) - 80, p->y + random_below(&seed, 161) - 80,
                        random_between(&seed, 1, 9)};
        p[2].x += (random_below(&seed, 9) - 4) / 4.0;
        p[2].y += (random_below(&seed, 9) - 4) / 4.0;
    }
    add_triangles(&w, corners, COUNT_OF(corners) / 3);
    picture p = draw_with_all(*state, &w);
    const verdict v = judge_picture(&w, &p);
    assert_true(!v.wrong && v.covered > 3000);
    release_picture(&p);
    release_world(&w);
}

static void the_reference_notices_a_wrong_sample(void **state) {
    world w = flat_world(8, 8);
    const zt_vector corners[] = {{0, 0, 2}, {8, 0, 2}, {0, 8, 2}, {0, 0, 3}, {8, 0, 3}, {0, 8, 3}};
    add_triangles(&w, corners, 2);
    picture p = draw_with_all(*state, &w);
    assert_int_equal(judge_picture(&w, &p).wrong, 0);
    p.depth[0] = 2.001F;
    p.ids[1] = 1, p.depth[1] = 3;
    p.ids[2] = p.instances[2] = -1, p.depth[2] = 0;
    p.ids[7] = p.instances[7] = 0, p.depth[7] = 2; /* on a right edge */
    assert_int_equal(judge_picture(&w, &p).wrong, 4);
    release_picture(&p);
    release_world(&w);
}

/* From inside, a cube's walls hold triangles of every size, and those beside the eye are clipped.
 * With no sample empty and as many fragments as samples, each was covered once. */
static void a_closed_surface_covers_each_sample_once(void **state) {
    (void)state;
    static const int cells[] = {1, 2, 5, 16, 48};
    fleet f = make_fleet((zt_renderer_desc){.threads = 1, .no_hiz = true});
    uint64_t sizes[3] = {0}, clipped = 0;
    for (uint64_t round = 0; round < seed_count(15); round++) {
        uint64_t seed = round;
        world w = flat_world(161, 131);
        add_instance(&w, add_cube(&w, cells[round % COUNT_OF(cells)]), NULL);
        prepare_world(&w);
        zt_camera *camera = &w.frame.camera;
        camera->projection = ZT_PERSPECTIVE;
        camera->fx = camera->fy = round % 2 ? 32 : 96;
        camera->cx = 80.5, camera->cy = 64.5;
        if (round % 3) /* the others look along an axis, which puts edges on samples */
            random_transform(&seed, (zt_vector){1, 1, 1}, random_vector(&seed, 0.5), camera->pose);
        w.frame.measure = ZT_MEASURE_COUNTERS;
        for (int run = 0; f.renderers[run / 2]; run++) {
            w.frame.stream = run % 2;
            picture p = draw(f.renderers[run / 2], &w, false);
            for (size_t i = 0; i < p.pixels; i++)
                assert_true(p.ids[i] >= 0);
            const uint64_t *counters = zt_renderer_profile(f.renderers[run / 2])->counters;
            assert_int_equal(counters[ZT_COUNT_FRAGMENTS], p.pixels);
            for (int size = 0; size < 3; size++)
                sizes[size] += counters[ZT_COUNT_PAIRS_SMALL + size];
            clipped += counters[ZT_COUNT_TRIANGLES_CLIPPED];
            release_picture(&p);
        }
        release_world(&w);
    }
    assert_true(sizes[0] && sizes[1] && sizes[2] && clipped);
    release_fleet(&f);
}

/* A corner just past the near plane leaves an edge of a subpixel or so, which snapping may turn
 * round. The sliver on that edge runs through the triangle, and here along a row of samples. */
static void no_sliver_of_a_culled_clipped_triangle_shows(void **state) {
    world w = flat_world(64, 16);
    w.frame.camera.near_distance = 1;
    w.frame.cull = ZT_CULL_FRONT;
    uint64_t seed = 1;
    zt_vector corners[3 * 2000];
    for (zt_vector *p = corners; p < corners + COUNT_OF(corners); p += 3) {
        const zt_vector tip = random_vector(&seed, 0.01);
        p[0] = (zt_vector){0.5, 0.5, 2};
        p[1] = (zt_vector){14.5 + tip.x, 14.5 + tip.y, 1 - fabs(tip.z) / 20};
        p[2] = (zt_vector){14.5, 10.5, 2};
    }
    add_triangles(&w, corners, COUNT_OF(corners) / 3);
    picture p = draw_with_all(*state, &w);
    for (size_t i = 0; i < p.pixels; i++)
        assert_int_equal(p.ids[i], -1);
    release_picture(&p);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zbuffer_matches_the_reference),
        cmocka_unit_test(painter_draws_far_centroids_first),
        cmocka_unit_test(backface_draws_in_file_order),
        cmocka_unit_test(the_longest_images_match_the_reference),
        cmocka_unit_test(slivers_match_the_reference),
        cmocka_unit_test(the_reference_notices_a_wrong_sample),
        cmocka_unit_test(a_closed_surface_covers_each_sample_once),
        cmocka_unit_test(no_sliver_of_a_culled_clipped_triangle_shows)};
    return cmocka_run_group_tests(tests, set_up_fleet, tear_down_fleet);
}
