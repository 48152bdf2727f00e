/* Polygons become n - 2 triangles that cover them exactly. */
#include "fixture.h"
#include "io/read/triangulate.h"

enum { MANY = 100000 };

static float points[MANY][3];
static uint32_t vertices[MANY];

static void put(uint32_t i, double x, double y) {
    points[i][0] = (float)y;
    points[i][2] = (float)x;
    vertices[i] = i;
}

static void put_polar(uint32_t i, double radius, double turns) {
    put(i, radius * cos(2 * M_PI * turns), radius * sin(2 * M_PI * turns));
}

/* The triangles' signed areas add up to the polygon's whatever is done, so they cover it exactly
 * if none is turned over. Work is limited to a fixed amount a corner, so success also bounds time.
 */
static void assert_covered(uint32_t count) {
    zt_triangulator triangulator = {0};
    const uint32_t *order;
    assert_int_equal(zt_triangulate(&triangulator, points[0], vertices, count, &order), ZT_OK);
    const zt_mesh_desc mesh = {
        .positions = points, .position_stride = 12, .vertex_count = count, .indices = order};
    double area = 0, covered = 0;
    for (uint32_t i = 0, j = count - 1; i < count; j = i++)
        area += ((double)points[j][2] * points[i][0] - (double)points[i][2] * points[j][0]) / 2;
    for (uint32_t i = 0; i < count - 2; i++)
        covered += zt_length(area_of(&mesh, i));
    zt_triangulator_release(&triangulator);
    assert_true(fabs(covered - fabs(area)) <= 1e-9 * fabs(area));
}

static uint32_t next_random(void) {
    static uint32_t state = 1;
    return (state = state * 1664525 + 1013904223) >> 8;
}

static void random_stars_are_covered_in_either_winding(void **state) {
    (void)state;
    for (int trial = 0; trial < 2000; trial++) {
        const uint32_t count = 4 + next_random() % 40;
        for (uint32_t i = 0; i < count; i++)
            put_polar(i, 1 + next_random() % 9, (trial % 2 ? 1.0 : -1.0) * i / count);
        assert_covered(count);
    }
}

static void holes_repeats_and_straight_corners_are_covered(void **state) {
    (void)state;
    static const int outline[][2] = {{0, 0}, {3, 0}, {6, 0}, {6, 0}, {6, 6}, {3, 6}, {0, 6},
                                     {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 3}, {4, 2}, {2, 2}};
    enum { COUNT = sizeof outline / sizeof *outline };
    for (uint32_t start = 0; start < COUNT; start++) {
        for (uint32_t i = 0; i < COUNT; i++)
            put((i + start) % COUNT, outline[i][0], outline[i][1]);
        assert_covered(COUNT);
    }
}

static void a_hundred_thousand_corners_are_covered(void **state) {
    (void)state;
    for (int shape = 0; shape < 4; shape++) {
        for (uint32_t i = 0; i < MANY; i++) {
            const double turns = (i < MANY / 2 ? i : MANY - 1 - i) / 500.0;
            const uint32_t tooth = (i + 1) / 2;
            if (shape < 2) /* a circle, and a star */
                put_polar(i, shape && i % 2 ? 0.3 : 1, (double)i / MANY);
            else if (shape == 2) /* a spiral */
                put_polar(i, 1 + turns + (i < MANY / 2 ? 0.5 : 0), turns);
            else /* a comb */
                put(i, i < MANY - 2 ? tooth : (MANY - 1 - i) * (MANY / 2.0),
                    i < MANY - 2 ? 1 + (i & 2) * 500.0 : 0);
        }
        assert_covered(MANY);
    }
}

static void too_many_corners_are_refused(void **state) {
    (void)state;
    FILE *file = fopen("a.obj", "w");
    (void)fputs("v 0 0 0\nf", file);
    for (int i = 0; i <= ZT_MAX_POLYGON_CORNERS; i++)
        (void)fputs(" 1", file);
    assert_int_equal(fclose(file), 0);
    assert_refused("a.obj", ZT_ERROR_LIMIT, "a polygon has 1000001 corners");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_stars_are_covered_in_either_winding),
        cmocka_unit_test(holes_repeats_and_straight_corners_are_covered),
        cmocka_unit_test(a_hundred_thousand_corners_are_covered),
        cmocka_unit_test(too_many_corners_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
