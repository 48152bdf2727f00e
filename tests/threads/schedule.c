/* The tile tasks for 64 threads, which are split far more finely than those for a few. */
#include "render/schedule.h"
#include "base/parallel.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"

enum { THREADS = 64, SIDE = 700 };

/* Schedules an image whose tiles have these weights. The bins hold nothing else. */
static zt_schedule schedule_of(const zt_grid *grid, const uint64_t *weights) {
    static zt_bin_list lists[4096];
    static zt_bin heads[ZT_BIN_KINDS * COUNT_OF(lists)];
    memset(heads, 0, sizeof heads);
    for (int tile = 0; tile < zt_tile_count(grid); tile++) {
        lists[tile].weight = weights[tile];
        heads[zt_bin_index(grid, ZT_BIN_COMPACT, tile)] = &lists[tile];
    }
    zt_schedule schedule = {0};
    assert_true(zt_schedule_bins(&schedule, &(zt_bins){.grid = *grid, .bins = heads}, THREADS));
    assert_true(schedule.count * sizeof *schedule.tasks <= schedule.room.bytes);
    return schedule;
}

static void assert_covers_once(const zt_schedule *schedule, const zt_grid *grid) {
    static bool covered[SIDE][SIDE];
    memset(covered, 0, sizeof covered);
    int area = 0, repeats = 0;
    for (size_t i = 0; i < schedule->count; i++) {
        const zt_rectangle r = schedule->tasks[i].pixels;
        const zt_rectangle in_tile =
            zt_intersection(r, zt_tile_pixels(grid, schedule->tasks[i].tile));
        assert_memory_equal(&in_tile, &r, sizeof r);
        assert_true(!zt_is_empty(r) && (r.left | r.top) % ZT_REGION_ALIGNMENT == 0);
        area += zt_area(r);
        for (int y = r.top; y < r.bottom; y++)
            for (int x = r.left; x < r.right; x++) {
                repeats += covered[y][x];
                covered[y][x] = true;
            }
    }
    assert_int_equal(repeats, 0);
    assert_int_equal(area, grid->width * grid->height);
}

static void tasks_cover_each_pixel_once_with_the_heavy_tiles_first(void **state) {
    (void)state;
    static uint64_t weights[4096];
    for (uint64_t trial = 0, seed = 0; trial < 200; trial++) {
        const int width = 1 + random_below(&seed, SIDE), height = 1 + random_below(&seed, SIDE);
        const zt_grid grid = zt_make_grid(width, height, 16 << trial % 4);
        const int bits = 1 + random_below(&seed, 30);
        for (int tile = 0; tile < zt_tile_count(&grid); tile++)
            weights[tile] = (uint64_t)random_below(&seed, 1 << random_below(&seed, bits));
        zt_schedule schedule = schedule_of(&grid, weights);
        assert_covers_once(&schedule, &grid);
        /* The order is by powers of two, so no tile is twice as heavy as an earlier one with work.
         */
        uint64_t lightest = UINT32_MAX;
        for (size_t i = 0; i < schedule.count; i++) {
            const uint64_t weight = weights[schedule.tasks[i].tile];
            assert_true(weight < 2 * lightest);
            assert_int_equal(schedule.tasks[i].has_work, weight > 0);
            if (weight && weight < lightest)
                lightest = weight;
        }
        zt_schedule_release(&schedule);
    }
}

/* Every number of equally heavy tiles is tried. Some make each tile just heavy enough to be halved
 * once more, and those need the most room. */
static void heavy_tiles_are_split_so_that_every_thread_has_work(void **state) {
    (void)state;
    const zt_grid grid = zt_make_grid(640, 640, 128);
    uint64_t weights[25] = {0};
    for (size_t heavy = 1; heavy <= COUNT_OF(weights); heavy++) {
        weights[COUNT_OF(weights) - heavy] = 100000000;
        zt_schedule schedule = schedule_of(&grid, weights);
        assert_covers_once(&schedule, &grid);
        size_t busy = 0;
        for (size_t i = 0; i < schedule.count; i++)
            busy += schedule.tasks[i].has_work;
        assert_true(busy >= THREADS);
        assert_int_equal(schedule.count - busy,
                         COUNT_OF(weights) - heavy); /* empty ones stay whole */
        zt_schedule_release(&schedule);
    }
}

/* A fine cube lies within one tile, which is therefore split, and a coarse one spans them all. */
static void sixty_four_threads_draw_what_one_does(void **state) {
    (void)state;
    world w = flat_world(301, 203);
    uint64_t seed = 1;
    for (int i = 0; i < 2; i++) {
        const double size = i ? 90 : 30;
        double transform[12];
        random_transform(&seed, (zt_vector){size, size, size},
                         (zt_vector){64 + 90 * i, 64 + 40 * i, 100 + 300 * i}, transform);
        add_instance(&w, add_cube(&w, i ? 2 : 60), transform);
    }
    prepare_world(&w);
    zt_renderer *one = make_renderer((zt_renderer_desc){.threads = 1});
    zt_renderer *many[] = {make_renderer((zt_renderer_desc){.threads = THREADS}),
                           make_renderer((zt_renderer_desc){.threads = THREADS, .tile_size = 128})};
    for (int run = 0; run < 4; run++) {
        w.frame.stream = run % 2;
        w.frame.method = run < 2 ? ZT_METHOD_ZBUFFER : ZT_METHOD_RAYCAST;
        picture expected = draw(one, &w, true);
        assert_true(covered_pixels(&expected) > expected.pixels / 2);
        assert_true(draws_the_same(many[0], &w, &expected) &&
                    draws_the_same(many[1], &w, &expected));
        release_picture(&expected);
    }
    zt_renderer_destroy(one);
    zt_renderer_destroy(many[0]);
    zt_renderer_destroy(many[1]);
    release_world(&w);
}

int main(void) {
    (void)zt_insist_on_threads(true); /* or a large, busy machine would schedule for fewer */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_cover_each_pixel_once_with_the_heavy_tiles_first),
        cmocka_unit_test(heavy_tiles_are_split_so_that_every_thread_has_work),
        cmocka_unit_test(sixty_four_threads_draw_what_one_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
