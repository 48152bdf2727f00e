/* The prepared front end's own culls, on the cases that each is closest to getting wrong. Streaming
 * uses none of them, and so tells what must be drawn. */
#include "tests/raster/fleet.h"
#include "tests/support/random.h"

enum { CELLS = 60 };

/* A sheet of triangles smaller than pixels, a little folded so that some face away. Its vertices
 * lie on a grid of `steps` to a pixel, and a coarse one puts many samples on edges and corners. */
static void push_fine_sheet(world *w, uint64_t *seed, double left, int steps) {
    zt_vector points[CELLS + 1][CELLS + 1];
    for (int i = 0; i < (CELLS + 1) * (CELLS + 1); i++) {
        const int column = i % (CELLS + 1), row = i / (CELLS + 1);
        const zt_vector stray = random_vector(seed, 0.35);
        points[row][column] =
            (zt_vector){left + round((0.6 * column + stray.x) * steps) / steps,
                        round((0.6 * row - 2 + stray.y) * steps) / steps, 10 + stray.z};
    }
    for (int row = 0; row < CELLS; row++)
        for (int column = 0; column < CELLS; column++) {
            const zt_vector *upper = &points[row][column], *lower = &points[row + 1][column];
            push_triangle(w, upper[0], upper[1], lower[0]);
            push_triangle(w, upper[1], lower[1], lower[0]);
        }
}

/* The sheet lies over the border between two tiles, and over the image's top and bottom. */
static void a_triangle_with_one_sample_keeps_it_even_on_an_edge(void **state) {
    size_t covered = 0;
    for (uint64_t round = 0, seed = 0; round < seed_count(6); round++) {
        world w = flat_world(160, 30);
        push_fine_sheet(&w, &seed, 110, round % 2 ? 256 : 4);
        add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
        w.frame.cull = (zt_cull)(round % 3);
        picture p = draw_with_all(*state, &w);
        covered += covered_pixels(&p);
        release_picture(&p);
        release_world(&w);
    }
    assert_true(covered > 4000);
}

/* Each rod has a cluster of its own. They run along the mesh's axes, and aslant on the screen. */
static world rods_world(uint64_t seed) {
    world w = flat_world(500, 400);
    for (int rod = 0; rod < 3; rod++) {
        const zt_vector at = random_vector(&seed, 20);
        for (int part = 0; part < 16; part++)
            push_rectangle(&w, zt_add(at, (zt_vector){-300, 0.02 * part, 9.0 * rod}),
                           (zt_vector){600, 0, 0}, (zt_vector){0, 0.02, 0.01});
    }
    double transform[12];
    random_transform(&seed, (zt_vector){seed % 2 ? -1 : 1, 9, 2}, (zt_vector){0}, transform);
    add_instance(&w, pop_mesh(&w, 0, NULL), transform);
    return w;
}

static void a_long_box_is_opened_in_just_the_tiles_that_it_crosses(void **state) {
    (void)state;
    fleet f = make_fleet((zt_renderer_desc){.threads = 1, .tile_size = 16});
    uint64_t clusters = 0, covered = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        world w = rods_world(seed);
        /* From the nearest of these, the rods reach behind the eye. */
        look_at(&w, (zt_view_desc){.eye = {0, 0, seed % 3 ? 600 : 150},
                                   .ortho_height = seed % 3 == 1 ? 500 : 0});
        w.frame.measure = ZT_MEASURE_COUNTERS;
        picture p = draw_with_all(&f, &w);
        clusters += zt_renderer_profile(f.renderers[0])->counters[ZT_COUNT_CLUSTERS];
        covered += covered_pixels(&p);
        release_picture(&p);
        release_world(&w);
    }
    assert_true(covered > 10000);
    assert_true(clusters < 4000); /* their rectangles alone would open over 20,000 */
    release_fleet(&f);
}

/* Only an instance that is small on the screen and clear of the near plane may skip the walk. */
static void an_instance_of_a_few_clusters_is_drawn_at_any_size_and_depth(void **state) {
    world w = flat_world(200, 150);
    look_at(&w, (zt_view_desc){.eye = {0, 0, 10}, .near_distance = 6, .far_distance = 13});
    zt_mesh *cube = add_cube(&w, 2);
    uint64_t seed = 0;
    for (int i = 0; i < 400; i++) {
        const double size = i % 100 ? random_between(&seed, 0.01, 0.3) : 1.8;
        const zt_vector place = random_vector(&seed, 5);
        double transform[12];
        random_transform(&seed, (zt_vector){size, size, size}, place, transform);
        add_instance(&w, cube, transform);
    }
    picture p = draw_with_all(*state, &w);
    assert_true(covered_pixels(&p) > 3000);
    release_picture(&p);
    release_world(&w);
}

/* The instances' matrices undo the scale, so the picture is an ordinary one. */
static void meshes_at_the_ends_of_the_float_range_lose_nothing(void **state) {
    static const double scales[] = {1e-36, 1e28, 1e33, 1e36};
    for (uint64_t round = 0, seed = 0; round < seed_count(16); round++) {
        world w = flat_world(90, 70);
        const double scale = scales[round % COUNT_OF(scales)], unit = round % 8 < 4 ? 1 : 1e-8;
        look_at(&w, (zt_view_desc){.eye = {0, 0, 100 * unit},
                                   .ortho_height = round % 16 < 8 ? 0 : 90 * unit});
        for (int small = 0; small < 2; small++) {
            if (small)
                push_box(&w, (zt_vector){0}, (zt_vector){30, 30, 30});
            else
                push_fine_sheet(&w, &seed, 0, 256);
            for (size_t i = 0; i < w.pushed_count; i++)
                w.pushed[i] = zt_scale(w.pushed[i], scale);
            zt_mesh *mesh = pop_mesh(&w, 0, NULL);
            for (int i = 0; i < 6; i++) {
                const double size = (i || small ? 0.15 : 3) * unit / scale;
                const zt_vector place = random_vector(&seed, 30 * unit);
                double transform[12];
                random_transform(&seed, (zt_vector){size, size, size}, place, transform);
                add_instance(&w, mesh, transform);
            }
        }
        picture p = draw_with_all(*state, &w);
        assert_true(covered_pixels(&p) > 50);
        release_picture(&p);
        release_world(&w);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_triangle_with_one_sample_keeps_it_even_on_an_edge),
        cmocka_unit_test(a_long_box_is_opened_in_just_the_tiles_that_it_crosses),
        cmocka_unit_test(an_instance_of_a_few_clusters_is_drawn_at_any_size_and_depth),
        cmocka_unit_test(meshes_at_the_ends_of_the_float_range_lose_nothing)};
    return cmocka_run_group_tests(tests, set_up_fleet, tear_down_fleet);
}
