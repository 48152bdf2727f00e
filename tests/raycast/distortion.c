/* Each pixel's ray, read back from the depths of two tilted planes, obeys OpenCV's equations. */
#include "scene/camera.h"
#include "scene/mesh.h"
#include "tests/raycast/rays.h"

static picture tilted[2];

#define TILT 0.25

/* The plane z = 1 + TILT x or y, which the ray (x, y, 1) meets at a depth of 1 / (1 - TILT x). */
static void draw_planes(const zt_frame_desc *frame) {
    for (int axis = 0; axis < 2; axis++) {
        world w = flat_world(WIDTH, HEIGHT);
        w.frame = *frame;
        zt_vector corners[3] = {{-1000, -1000, 0}, {1000, -1000, 0}, {0, 1000, 0}};
        for (int k = 0; k < 3; k++)
            corners[k].z = 1 + TILT * (axis ? corners[k].y : corners[k].x);
        add_triangles(&w, corners, 1);
        redraw(&tilted[axis], &w, NULL);
        release_world(&w);
    }
}

static zt_vector ray_of(int pixel) {
    return (zt_vector){(1 - 1.0 / tilted[0].depth[pixel]) / TILT,
                       (1 - 1.0 / tilted[1].depth[pixel]) / TILT, 1};
}

static double miss_in_pixels(const zt_camera *camera, int column, int row) {
    const zt_distortion *d = &camera->distortion;
    const zt_vector ray = ray_of(row * WIDTH + column);
    const double x = ray.x, y = ray.y, r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;
    const double radial = (1 + d->k1 * r2 + d->k2 * r4 + d->k3 * r6 + d->r8 * r4 * r4) /
                          (1 + d->k4 * r2 + d->k5 * r4 + d->k6 * r6);
    const double bent_x = x * radial + 2 * d->p1 * x * y + d->p2 * (r2 + 2 * x * x);
    const double bent_y = y * radial + d->p1 * (r2 + 2 * y * y) + 2 * d->p2 * x * y;
    return hypot(camera->fx * bent_x + camera->cx - (column + 0.5),
                 camera->fy * bent_y + camera->cy - (row + 0.5));
}

static void every_term_follows_the_forward_equations(void **state) {
    (void)state;
    const zt_distortion lenses[] = {
        {.k1 = -0.12},
        {.k1 = 3},
        {.k2 = 0.2},
        {.k3 = 0.3},
        {.k4 = 0.1},
        {.k5 = 0.05},
        {.k6 = -0.2},
        {.p1 = 0.03},
        {.p2 = -0.03},
        {.r8 = 0.4},
        {.k1 = -0.28, .k2 = 0.07, .p1 = 0.002, .p2 = -0.001, .k3 = 0.01},
        {.k1 = 0.5,
         .k2 = -2.7,
         .p1 = 0.0007,
         .p2 = -0.0003,
         .k3 = 1.6,
         .k4 = 0.4,
         .k5 = -2.5,
         .k6 = 1.5}};
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        zt_frame_desc frame = ray_frame(130);
        frame.camera.fy = 140;
        frame.camera.cx = 70.3;
        frame.camera.distortion = lenses[i];
        draw_planes(&frame);
        for (int row = 0; row < HEIGHT; row++)
            for (int column = 0; column < WIDTH; column++)
                assert_true(miss_in_pixels(&frame.camera, column, row) < 0.002);
    }
}

/* r (1 - r^2 / 3) rises to 2/3 at r = 1. With a little k2 it rises again far outside, where the
 * model no longer describes the lens. */
static void pixels_beyond_the_fold_see_nothing(void **state) {
    (void)state;
    for (int rises_again = 0; rises_again < 2; rises_again++) {
        zt_frame_desc frame = ray_frame(60);
        frame.camera.distortion = (zt_distortion){.k1 = -1.0 / 3, .k2 = 0.02 * rises_again};
        const double fold = rises_again ? 0.6892 : 2.0 / 3;
        draw_planes(&frame);
        for (int row = 0; row < HEIGHT; row++)
            for (int column = 0; column < WIDTH; column++) {
                const double radius =
                    hypot(column + 0.5 - frame.camera.cx, row + 0.5 - frame.camera.cy) / 60;
                const zt_vector ray = ray_of(row * WIDTH + column);
                if (radius > fold + 0.001)
                    assert_int_equal(tilted[0].ids[row * WIDTH + column], -1);
                else if (radius < fold - 0.001)
                    assert_true(miss_in_pixels(&frame.camera, column, row) < 0.002 &&
                                hypot(ray.x, ray.y) < 1.07);
            }
    }
}

static double fisheye_radius(const zt_distortion *d, double angle) {
    return angle * (1 + d->k1 * pow(angle, 2) + d->k2 * pow(angle, 4) + d->k3 * pow(angle, 6) +
                    d->k4 * pow(angle, 8));
}

/* Inside a closed surface every ray hits, and the barycentrics tell where. */
static void a_fisheye_follows_opencv_out_to_a_right_angle(void **state) {
    (void)state;
    const zt_distortion lenses[] = {{.fisheye = true},
                                    {.k4 = 0.004, .fisheye = true},
                                    {.k1 = -0.03, .k2 = 0.01, .k3 = -0.003, .fisheye = true}};
    for (size_t i = 0; i < 2 * COUNT_OF(lenses); i++) {
        world w = ray_world(42);
        zt_mesh *surface = add_surface(&w, i % 2 ? 50000 : 200, i);
        const zt_mesh_desc *mesh = zt_mesh_describe(surface);
        add_instance(&w, surface, NULL);
        const zt_camera *camera = &w.frame.camera;
        w.frame.camera.distortion = lenses[i / 2];
        zt_renderer *renderer = make_renderer((zt_renderer_desc){.isa = ZT_ISA_SCALAR});
        picture seen = draw(renderer, &w, true);
        redraw(&tilted[0], &w, NULL);
        assert_memory_equal(seen.depth, tilted[0].depth, PIXELS * sizeof(float));
        assert_memory_equal(seen.ids, tilted[0].ids, PIXELS * sizeof(int32_t));
        const double rim = 42 * fisheye_radius(&camera->distortion, M_PI / 2);
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            const int row = pixel / WIDTH;
            const double x = pixel % WIDTH + 0.5 - camera->cx, y = row + 0.5 - camera->cy;
            if (hypot(x, y) > rim || hypot(x, y) < rim - 0.1)
                assert_int_equal(seen.ids[pixel] >= 0, hypot(x, y) < rim);
            if (seen.ids[pixel] < 0)
                continue;
            zt_vector hit = {0};
            for (size_t k = 0; k < 3; k++)
                hit =
                    zt_add(hit, zt_scale(zt_corner_position(mesh, 3 * (size_t)seen.ids[pixel] + k),
                                         seen.barycentrics[pixel][k]));
            const double sideways = hypot(hit.x, hit.y);
            const double scale =
                42 * fisheye_radius(&camera->distortion, atan2(sideways, hit.z)) / sideways;
            assert_true(hypot(scale * hit.x - x, scale * hit.y - y) < 0.02);
            assert_float_equal(seen.depth[pixel], hit.z, 1e-3);
        }
        release_picture(&seen);
        zt_renderer_destroy(renderer);
        release_world(&w);
    }
}

static void a_fisheye_with_other_terms_is_refused(void **state) {
    (void)state;
    zt_camera camera = ray_frame(60).camera;
    camera.distortion = (zt_distortion){.p1 = 0.1, .fisheye = true};
    assert_int_equal(zt_camera_check(&camera, &(zt_camera){0}, NULL), ZT_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_term_follows_the_forward_equations),
        cmocka_unit_test(pixels_beyond_the_fold_see_nothing),
        cmocka_unit_test(a_fisheye_follows_opencv_out_to_a_right_angle),
        cmocka_unit_test(a_fisheye_with_other_terms_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
