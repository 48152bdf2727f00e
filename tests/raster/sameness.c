/* Rule 10: nothing but the input decides a byte. */
#include "tests/raster/fleet.h"
#include "tests/support/random.h"

#include <ztile/profile.h>

static const zt_renderer_desc settings[] = {{.threads = 1},
                                            {.threads = 3, .tile_size = 16},
                                            {.threads = 2, .tile_size = 32, .bin_bytes = 1},
                                            {.threads = 1, .tile_size = 64, .no_hiz = true},
                                            {.threads = 1, .tile_size = 128, .bin_bytes = 4096}};

/* FNV-1a, a word at a time. */
static uint64_t hash_picture(uint64_t hash, const picture *p) {
    for (size_t word = 0; word < p->bytes / 4; word++)
        hash = (hash ^ (uint32_t)p->ids[word]) * 0x100000001B3U;
    return hash;
}

/* The hashes change only with the pixel rules, or for the second with the shading. */
static void every_setting_gives_the_pinned_hash(void **state) {
    const fleet *plain = *state;
    fleet fleets[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        fleets[i] = make_fleet(settings[i]);
    uint64_t hashes[2] = {0xCBF29CE484222325U, 0xCBF29CE484222325U};
    for (uint64_t seed = 0; seed < 8; seed++) {
        world w = seed % 2 ? random_solid_world(seed) : random_screen_world(seed);
        picture bare = draw(plain->renderers[0], &w, false);
        picture shaded = draw(plain->renderers[0], &w, true);
        assert_true(same_pictures(&bare, &shaded));
        hashes[0] = hash_picture(hashes[0], &bare);
        hashes[1] = hash_picture(hashes[1], &shaded);
        prepare_world(&w);
        for (size_t i = 0; i < COUNT_OF(settings); i++)
            for (int run = 0; fleets[i].renderers[run / 2]; run++) {
                w.frame.stream = run % 2;
                if (!draws_the_same(fleets[i].renderers[run / 2], &w, i < 3 ? &shaded : &bare))
                    fail_msg("seed %d, setting %zu, run %d", (int)seed, i, run);
            }
        release_picture(&bare);
        release_picture(&shaded);
        release_world(&w);
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        release_fleet(&fleets[i]);
    assert_int_equal(hashes[0], 0xC2571700373EF9A0U);
    assert_int_equal(hashes[1], 0x7384C72E4DEE312EU);
}

/* Against the plainest way to draw: streamed, with no hierarchical z. */
static void prepared_equals_stream(void **state) {
    (void)state;
    static const zt_method methods[] = {ZT_METHOD_PAINTER, ZT_METHOD_BACKFACE};
    zt_renderer *plainest = make_renderer((zt_renderer_desc){.threads = 1, .no_hiz = true});
    size_t covered = 0, failures = 0;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        fleet f = make_fleet(settings[i]);
        for (uint64_t seed = i; seed < seed_count(100); seed += COUNT_OF(settings)) {
            world w = random_solid_world(seed);
            w.frame.method = seed % 16 < 2 ? methods[seed % 16] : ZT_METHOD_ZBUFFER;
            picture expected = draw(plainest, &w, seed % 7 == 0);
            for (int mesh = 0; mesh < w.mesh_count; mesh++)
                if (seed % 3 || mesh % 2) /* a third of the scenes mix both front ends */
                    zt_mesh_prepare(w.meshes[mesh], &(zt_prepare_desc){.threads = 1}, NULL);
            for (int k = 0; f.renderers[k]; k++)
                if (!draws_the_same(f.renderers[k], &w, &expected) && ++failures)
                    print_error("seed %d, renderer %d\n", (int)seed, k);
            covered += covered_pixels(&expected);
            release_picture(&expected);
            release_world(&w);
        }
        release_fleet(&f);
    }
    assert_int_equal(failures, 0);
    assert_true(covered > 100000);
    zt_renderer_destroy(plainest);
}

/* Two cubes pass through each other, and one is mirrored. The near plane cuts them open, so some
 * back faces do show. */
static void streamed_back_faces_are_dropped_only_where_hidden(void **state) {
    const fleet *f = *state;
    zt_renderer *plainest = make_renderer((zt_renderer_desc){.threads = 1, .no_hiz = true});
    for (uint64_t round = 0, seed = 0; round < 4; round++) {
        world w = flat_world(230, 190);
        zt_mesh *cube = add_cube(&w, round % 2 ? 14 : 40);
        for (int i = 0; i < 2; i++) {
            double transform[12];
            random_transform(&seed, (zt_vector){i ? -45 : 60, 60, 60},
                             (zt_vector){100 + 40 * i, 95, 200}, transform);
            add_instance(&w, cube, transform);
        }
        w.frame.camera.near_distance = 145;
        w.frame.samples = round < 2 ? 1 : 4;
        w.frame.measure = ZT_MEASURE_COUNTERS;
        picture expected = draw(plainest, &w, true);
        for (int k = 0; f->renderers[k]; k++) {
            assert_true(draws_the_same(f->renderers[k], &w, &expected));
            const uint64_t *counters = zt_renderer_profile(f->renderers[k])->counters;
            assert_true(counters[ZT_COUNT_PAIRS_HIDDEN] > counters[ZT_COUNT_PAIRS] / 20);
        }
        release_picture(&expected);
        release_world(&w);
    }
    zt_renderer_destroy(plainest);
}

static void instances_move_and_streamed_meshes_deform(void **state) {
    const fleet *f = *state;
    world w = flat_world(60, 50);
    add_instance(&w, add_cube(&w, 6), NULL);
    prepare_world(&w);
    add_triangles(&w, (zt_vector[]){{0, 0, 30}, {60, 0, 30}, {0, 50, 30}}, 1);
    uint64_t seed = 0;
    for (int frame = 0; frame < 6; frame++) {
        double transform[12];
        random_transform(&seed, (zt_vector){frame % 2 ? -9 : 9, 9, 9},
                         (zt_vector){10.0 * frame, 25, 30}, transform);
        assert_int_equal(zt_scene_move(w.scene, 0, transform, NULL), ZT_OK);
        ((float *)w.positions[1])[2] = 20 + 4 * (float)frame;
        w.frame.cull = (zt_cull)(frame % 3);

        world fresh = flat_world(60, 50);
        fresh.frame.cull = w.frame.cull;
        add_instance(&fresh, add_cube(&fresh, 6), transform);
        add_triangles(&fresh, (zt_vector[]){{0, 0, 20 + 4 * frame}, {60, 0, 30}, {0, 50, 30}}, 1);
        picture expected = draw(f->renderers[0], &fresh, true);
        for (int k = 0; f->renderers[k]; k++)
            assert_true(draws_the_same(f->renderers[k], &w, &expected));
        release_picture(&expected);
        release_world(&fresh);
    }
    release_world(&w);
}

static void a_fingerprint_follows_the_arrays_and_not_the_threads(void **state) {
    (void)state;
    world w = flat_world(1, 1);
    const zt_mesh *cube = add_cube(&w, 70);
    const zt_mesh_desc *desc = zt_mesh_describe(cube);
    const uint64_t original = zt_mesh_fingerprint(cube, 1);
    assert_int_equal(zt_mesh_fingerprint(cube, 3), original);
    for (uint64_t round = 0, seed = 0; round < 50; round++) {
        const size_t vertex =
            round ? (size_t)random_below(&seed, (int)desc->vertex_count) : desc->vertex_count - 1;
        uint8_t *byte = (uint8_t *)w.positions[0] + vertex * desc->position_stride + round % 12;
        *byte ^= 1;
        assert_int_not_equal(zt_mesh_fingerprint(cube, 2), original);
        *byte ^= 1;
    }
    assert_int_equal(zt_mesh_fingerprint(cube, 2), original);
    release_world(&w);

    uint16_t indices[3] = {0, 1, 2};
    const float positions[9] = {0};
    zt_mesh *triangle;
    assert_int_equal(zt_mesh_create(&(zt_mesh_desc){.positions = positions,
                                                    .vertex_count = 3,
                                                    .indices = indices,
                                                    .index_type = ZT_INDEX_UINT16,
                                                    .triangle_count = 1},
                                    &triangle, NULL),
                     ZT_OK);
    const uint64_t before = zt_mesh_fingerprint(triangle, 1);
    indices[2] = 1;
    assert_int_not_equal(zt_mesh_fingerprint(triangle, 1), before);
    zt_mesh_destroy(triangle);
}

/* A few cubes in view, some in the same place, among 400,000 that are not. */
static void instances_are_told_apart_past_four_billion_triangles(void **state) {
    const fleet *f = *state;
    enum { INSTANCES = 400000, EVERY = 39999 };
    world few = flat_world(150, 40), many = flat_world(150, 40);
    zt_mesh *cube = add_cube(&many, 32);
    zt_mesh *sheet = add_mesh(&many, (zt_vector[]){{-2, 0, 0}, {2, 0, 0}, {0, 2, 0}}, 1, 0, NULL);
    assert_int_equal(zt_mesh_prepare(cube, NULL, NULL), ZT_OK);
    for (int i = 0; i < INSTANCES; i++) {
        const int seen = i / EVERY;
        const double x = i % EVERY ? -100 : 20 + 17 * (seen % 7), z = seen == 9 ? 30 : 40;
        const double transform[12] = {12, 1, 0, x, 0, 12, 1, 20, 1, 0, 12, z};
        zt_mesh *mesh = i % EVERY || seen % 7 != 3 ? cube : sheet;
        add_instance(&many, mesh, transform);
        if (i % EVERY == 0)
            add_instance(&few, mesh, transform);
    }
    assert_true(zt_scene_triangle_count(many.scene) > UINT32_MAX);
    few.frame.samples = many.frame.samples = 4;
    picture expected = draw(f->renderers[0], &few, true);
    unsigned winners = 0;
    for (size_t i = 0; i < expected.pixels; i++)
        if (expected.instances[i] >= 0) {
            winners |= 1U << expected.instances[i];
            expected.instances[i] *= EVERY;
        }
    assert_int_equal(winners, 0x27B); /* 7, 8 and 10 lose ties to 0, 1 and 3, and 9 hides 2 */
    for (size_t i = 0; i < 4 * expected.pixels; i++)
        expected.sample_instances[i] *= expected.sample_instances[i] < 0 ? 1 : EVERY;
    zt_renderer *cramped = make_renderer(settings[2]);
    assert_true(draws_the_same(f->renderers[0], &many, &expected));
    assert_true(draws_the_same(cramped, &many, &expected));
    zt_renderer_destroy(cramped);
    release_picture(&expected);
    release_world(&few);
    release_world(&many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_gives_the_pinned_hash),
        cmocka_unit_test(prepared_equals_stream),
        cmocka_unit_test(streamed_back_faces_are_dropped_only_where_hidden),
        cmocka_unit_test(instances_move_and_streamed_meshes_deform),
        cmocka_unit_test(a_fingerprint_follows_the_arrays_and_not_the_threads),
        cmocka_unit_test(instances_are_told_apart_past_four_billion_triangles)};
    return cmocka_run_group_tests(tests, set_up_fleet, tear_down_fleet);
}
