/* A camera from OpenGL's matrices puts points where OpenGL's own arithmetic does. */
#include "tests/support/picture.h"
#include "tests/support/random.h"

#include <math.h>
#include <ztile/geometry.h>

enum { WIDTH = 640, HEIGHT = 400 };

static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

/* As the specification of OpenGL 2.1 gives them, in section 2.11.2, for the planes left -1, right
 * 3, bottom -2, top 0.5, near 2 and far 50. */
static const double frustum[16] = {
    [0] = 2 * 2 / 4.0, [5] = 2 * 2 / 2.5, [8] = 2 / 4.0,     [9] = -1.5 / 2.5,
    [10] = -52 / 48.0, [11] = -1,         [14] = -200 / 48.0};
static const double ortho[16] = {
    [0] = 2 / 4.0,    [5] = 2 / 2.5,     [10] = -2 / 48.0, [12] = -2 / 4.0,
    [13] = 1.5 / 2.5, [14] = -52 / 48.0, [15] = 1};

static void multiply(const double matrix[16], double point[4]) {
    double product[4] = {0};
    for (int i = 0; i < 16; i++)
        product[i % 4] += matrix[i] * point[i / 4];
    memcpy(point, product, sizeof product);
}

static void points_land_where_opengl_puts_them(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        double rows[12], view[16] = {[15] = 1};
        random_transform(&seed, (zt_vector){1, 1, 1}, (zt_vector){0.3, -0.2, -9}, rows);
        for (int i = 0; i < 12; i++)
            view[i % 4 * 4 + i / 4] = rows[i];
        /* Swapping left with right, or bottom with top, negates a row. */
        double projection[16];
        for (int i = 0; i < 16; i++)
            projection[i] =
                (round % 2 ? ortho : frustum)[i] * (i % 4 < 2 && round >> (1 + i % 4) & 1 ? -1 : 1);
        zt_camera camera;
        assert_int_equal(zt_camera_from_opengl(view, projection, WIDTH, HEIGHT, &camera, NULL),
                         ZT_OK);
        assert_true(fabs(camera.near_distance - 2) < 1e-9 && fabs(camera.far_distance - 50) < 1e-9);
        const zt_vector point = random_vector(&seed, 2);
        const zt_vector own = zt_project_point(&camera, zt_transform_point(camera.pose, point));
        double clip[4] = {point.x, point.y, point.z, 1};
        multiply(view, clip);
        assert_true(fabs(zt_transform_point(camera.pose, point).z + clip[2]) < 1e-9);
        multiply(projection, clip);
        assert_true(fabs(own.x - (1 + clip[0] / clip[3]) * WIDTH / 2) < 1e-9);
        assert_true(fabs(own.y - (1 - clip[1] / clip[3]) * HEIGHT / 2) < 1e-9);
    }
}

static void the_far_plane_may_be_at_infinity(void **state) {
    (void)state;
    const double endless[16] = {[0] = 1, [5] = 1, [10] = -1, [11] = -1, [14] = -0.5};
    zt_camera camera;
    assert_int_equal(zt_camera_from_opengl(identity, endless, WIDTH, HEIGHT, &camera, NULL), ZT_OK);
    assert_true(camera.near_distance == 0.25 && camera.far_distance == 0);
}

/* The usual projection for drawing in pixels, glOrtho(0, WIDTH, HEIGHT, 0, -1, 1). */
static void an_orthographic_view_may_begin_behind_the_eye(void **state) {
    (void)state;
    const double in_pixels[16] = {
        [0] = 2.0 / WIDTH, [5] = -2.0 / HEIGHT, [10] = -1, [12] = -1, [13] = 1, [15] = 1};
    world w = flat_world(WIDTH, HEIGHT);
    assert_int_equal(
        zt_camera_from_opengl(identity, in_pixels, WIDTH, HEIGHT, &w.frame.camera, NULL), ZT_OK);
    const zt_material plain = {0};
    add_card(&w, &plain, 10, 20, 30, 25, 0.5);
    add_card(&w, &plain, 0, 0, WIDTH, HEIGHT, 1.01);
    add_card(&w, &plain, 0, 0, WIDTH, HEIGHT, -1.01);
    picture p = {0};
    redraw(&p, &w, NULL);
    assert_int_equal(covered_pixels(&p), 20 * 5);
    assert_true(fabs(p.depth[20 * WIDTH + 10] - 0.5) < 1e-6);
    release_picture(&p);
    release_world(&w);
}

static void expect_refusal(const double view[16], const double projection[16], const char *words) {
    zt_camera camera;
    zt_error error;
    assert_int_equal(zt_camera_from_opengl(view, projection, WIDTH, HEIGHT, &camera, &error),
                     ZT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
}

static void matrices_that_opengl_would_not_make_are_refused(void **state) {
    (void)state;
    double transposed[16];
    for (int i = 0; i < 16; i++)
        transposed[i] = frustum[i % 4 * 4 + i / 4];
    expect_refusal(identity, transposed, "transposed");
    expect_refusal((double[16]){[0] = 1, [3] = 4, [5] = 1, [10] = 1, [15] = 1}, frustum,
                   "view matrix");
    expect_refusal(identity, identity, "reversed");
    expect_refusal(identity, (double[16]){[0] = 1, [5] = 1, [11] = -1, [14] = 0.1}, "reversed");
    expect_refusal(identity, (double[16]){[0] = 1, [5] = 1, [10] = -1, [11] = -1, [14] = 0.5},
                   "behind the eye");
    expect_refusal(identity, (double[16]){[0] = NAN}, "glFrustum");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_land_where_opengl_puts_them),
        cmocka_unit_test(the_far_plane_may_be_at_infinity),
        cmocka_unit_test(an_orthographic_view_may_begin_behind_the_eye),
        cmocka_unit_test(matrices_that_opengl_would_not_make_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
