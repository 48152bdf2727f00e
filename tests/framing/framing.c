/* zt_camera_fit: what it chooses, what it keeps and what it refuses. */
#include "tests/safety/heap.h"

#include <ztile/framing.h>

enum { VIEWS = 12 };

static const double shifted[12] = {3, 0, 0, 10, 0, 1, 0, 2, 0, 0, 1, 0};

/* A cube of `cells` a side, stretched to run from (7, 1, -1) to (13, 3, 1). */
static world box_world(int cells) {
    world w = flat_world(1, 1);
    add_instance(&w, add_cube(&w, cells), shifted);
    return w;
}

/* The greatest share of the way from the image's centre to its border that the box reaches. */
static double filled_share(const zt_camera *camera) {
    double share = 0;
    for (int i = 0; i < 8; i++) {
        const zt_vector corner = {i & 1 ? 13 : 7, i & 2 ? 3 : 1, i & 4 ? 1 : -1};
        const zt_vector p = zt_project_point(camera, zt_transform_point(camera->pose, corner));
        share = fmax(share, fmax(fabs(p.x / camera->cx - 1), fabs(p.y / camera->cy - 1)));
    }
    return share;
}

static zt_vector eye_of(const zt_camera *camera) {
    double to_world[12];
    zt_affine_invert(camera->pose, to_world);
    return (zt_vector){to_world[3], to_world[7], to_world[11]};
}

static zt_status fit_by_default(void *scene, zt_error *error) {
    zt_camera camera;
    watch_heap();
    const zt_status status = stop_watching(zt_camera_fit(scene, NULL, &camera, 1, error));
    assert_true(status || (camera.width == 1024 && fabs(filled_share(&camera) - 0.9) < 1e-6));
    return status;
}

static void the_scene_fills_nine_tenths_or_memory_is_reported_short(void **state) {
    (void)state;
    world w = box_world(50); /* enough vertices for several tasks */
    fail_each_allocation(fit_by_default, w.scene);
    release_world(&w);
}

static void an_orbit_turns_counter_clockwise_with_the_scene_in_view(void **state) {
    (void)state;
    world w = box_world(1);
    zt_camera cameras[VIEWS];
    const zt_framing_desc desc = {.z_up = true};
    assert_int_equal(zt_camera_fit(w.scene, &desc, cameras, VIEWS, NULL), ZT_OK);
    const zt_vector middle = {10, 2, 0}, first = zt_subtract(eye_of(cameras), middle);
    for (int i = 0; i < VIEWS; i++) {
        const zt_vector arm = zt_subtract(eye_of(&cameras[i]), middle);
        const double turn = atan2(arm.y, arm.x) - atan2(first.y, first.x);
        assert_true(fabs(remainder(turn - 2 * M_PI * i / VIEWS, 2 * M_PI)) < 1e-9);
        assert_true(fabs(arm.z - first.z) < 1e-9 && filled_share(&cameras[i]) < 0.9 + 1e-9);
    }
    release_world(&w);
}

static void a_given_eye_is_kept_and_looks_at_the_middle(void **state) {
    (void)state;
    world w = box_world(1);
    zt_camera fitted, expected;
    const zt_view_desc view = {.width = 64, .height = 48, .eye = {1, 5, 9}, .target = {10, 2, 0}};
    const zt_framing_desc desc = {.width = 64, .height = 48, .eye = view.eye};
    assert_int_equal(zt_camera_fit(w.scene, &desc, &fitted, 1, NULL), ZT_OK);
    assert_int_equal(zt_camera_look_at(&view, &expected, NULL), ZT_OK);
    assert_true(fitted.fx == expected.fx);
    for (int i = 0; i < 12; i++)
        assert_true(fitted.pose[i] == expected.pose[i]);
    release_world(&w);
}

static void each_up_axis_points_to_the_top_of_the_image(void **state) {
    (void)state;
    world w = box_world(1);
    for (zt_up_axis axis = ZT_UP_PLUS_Y; axis <= ZT_UP_MINUS_X; axis++) {
        zt_camera camera;
        const char *name = zt_up_axis_name(axis);
        assert_int_equal(
            zt_camera_fit(w.scene, &(zt_framing_desc){.up_axis = axis}, &camera, 1, NULL), ZT_OK);
        /* The pose's second row is the direction that runs down the image. */
        assert_true(camera.pose[4 + name[1] - 'X'] * (name[0] == '+' ? -1 : 1) > 0.7);
        double up[3];
        assert_int_equal(zt_framing_up(w.scene, &(zt_framing_desc){.up_axis = axis}, up, NULL),
                         ZT_OK);
        assert_true(up[name[1] - 'X'] == (name[0] == '+' ? 1 : -1));
    }
    release_world(&w);
}

static void assert_row(const double *row, zt_vector expected) {
    assert_true(row[0] == expected.x && row[1] == expected.y && row[2] == expected.z);
}

static void named_views_are_exactly_square_on_and_fill_nine_tenths(void **state) {
    (void)state;
    /* What points right and what points down in the image, with +Y up and with +Z up. */
    static const zt_vector expected[][2][2] = {
        [ZT_VIEW_FRONT] = {{{1, 0, 0}, {0, -1, 0}}, {{1, 0, 0}, {0, 0, -1}}},
        [ZT_VIEW_BACK] = {{{-1, 0, 0}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, -1}}},
        [ZT_VIEW_LEFT] = {{{0, 0, 1}, {0, -1, 0}}, {{0, -1, 0}, {0, 0, -1}}},
        [ZT_VIEW_RIGHT] = {{{0, 0, -1}, {0, -1, 0}}, {{0, 1, 0}, {0, 0, -1}}},
        [ZT_VIEW_TOP] = {{{1, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, -1, 0}}},
        [ZT_VIEW_BOTTOM] = {{{1, 0, 0}, {0, 0, -1}}, {{1, 0, 0}, {0, 1, 0}}}};
    world w = box_world(1);
    for (zt_named_view view = ZT_VIEW_FRONT; view <= ZT_VIEW_BOTTOM; view++)
        for (int i = 0; i < 8; i++) {
            const bool z_up = i & 1, orthographic = i & 2;
            const double up[3] = {0, !z_up, z_up};
            const zt_framing_desc desc = {
                .view = view, .z_up = z_up, .ortho_fit = orthographic, .up = i & 4 ? up : NULL};
            zt_camera camera;
            assert_int_equal(zt_camera_fit(w.scene, &desc, &camera, 1, NULL), ZT_OK);
            assert_row(camera.pose, expected[view][z_up][0]);
            assert_row(camera.pose + 4, expected[view][z_up][1]);
            assert_int_equal(camera.projection, orthographic ? ZT_ORTHOGRAPHIC : ZT_PERSPECTIVE);
            assert_true(fabs(filled_share(&camera) - 0.9) < 1e-6);
        }
    release_world(&w);
}

static void the_isometric_view_shortens_all_axes_alike(void **state) {
    (void)state;
    world w = box_world(1);
    zt_camera camera;
    const zt_framing_desc desc = {.view = ZT_VIEW_ISO, .ortho_fit = true, .z_up = true};
    assert_int_equal(zt_camera_fit(w.scene, &desc, &camera, 1, NULL), ZT_OK);
    for (int axis = 0; axis < 3; axis++)
        assert_true(fabs(camera.pose[8 + axis] * sqrt(3) - (axis == 1 ? 1 : -1)) < 1e-12);
    assert_true(fabs(filled_share(&camera) - 0.9) < 1e-6);
    release_world(&w);
}

static void an_orthographic_fit_suits_an_eye_a_pose_and_an_orbit(void **state) {
    (void)state;
    world w = box_world(1);
    const double eye[3] = {1, 5, 9}, target[3] = {9, 1, 0};
    const zt_framing_desc descs[] = {{.ortho_fit = true, .pose = shifted},
                                     {.ortho_fit = true},
                                     {.ortho_fit = true, .eye = eye},
                                     {.ortho_fit = true, .eye = eye, .target = target},
                                     {.ortho_fit = true, .view = ZT_VIEW_TOP}};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        zt_camera cameras[360];
        assert_int_equal(zt_camera_fit(w.scene, &descs[i], cameras, 1, NULL), ZT_OK);
        assert_true(fabs(filled_share(cameras) - 0.9) < 1e-6);
        if (descs[i].pose)
            continue;
        assert_int_equal(zt_camera_fit(w.scene, &descs[i], cameras, 360, NULL), ZT_OK);
        double most = 0;
        for (int view = 0; view < 360; view++)
            most = fmax(most, filled_share(&cameras[view]));
        assert_true(most > 0.899 && most < 0.9 + 1e-6);
    }
    release_world(&w);
}

/* Stands in for the other processes: the first run writes its values down, and the second, which
 * has an empty scene, takes them. */
static void share_values(void *context, double *values, int count) {
    double **next = context;
    for (int i = 0; i < count; i++, ++*next)
        values[i] = **next = fmax(values[i], **next);
}

static void an_empty_part_gets_the_camera_of_the_whole(void **state) {
    (void)state;
    world parts[2] = {box_world(1), flat_world(1, 1)};
    double shared[64];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        shared[i] = -INFINITY;
    for (int i = 0; i < 2; i++) {
        zt_camera camera;
        const zt_framing_desc desc = {.combine_maxima = share_values,
                                      .context = &(double *){shared},
                                      .up_axis = i ? ZT_UP_PLUS_Y : ZT_UP_MINUS_Z};
        assert_int_equal(zt_camera_fit(parts[i].scene, &desc, &camera, 1, NULL), ZT_OK);
        assert_true(fabs(filled_share(&camera) - 0.9) < 1e-6 && camera.pose[6] > 0.7);
        release_world(&parts[i]);
    }
}

static void senseless_requests_are_refused(void **state) {
    (void)state;
    world w = box_world(1);
    const double zeros[12] = {0}, above[3] = {10, 9, 0}, y_axis[3] = {0, 1, 0};
    const zt_framing_desc senseless[] = {{.pose = zeros},
                                         {.up = zeros},
                                         {.fov_degrees = -1},
                                         {.fx = 1},
                                         {.width = -1},
                                         {.eye = above, .up = y_axis},
                                         {.up_axis = (zt_up_axis)6},
                                         {.view = (zt_named_view)8},
                                         {.view = ZT_VIEW_TOP, .eye = above},
                                         {.view = ZT_VIEW_TOP, .up = zeros},
                                         {.ortho_fit = true, .ortho_height = 1}};
    zt_camera cameras[2];
    for (size_t i = 0; i < COUNT_OF(senseless); i++)
        assert_int_equal(zt_camera_fit(w.scene, &senseless[i], cameras, 1, NULL),
                         ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_camera_fit(w.scene, &(zt_framing_desc){.pose = shifted}, cameras, 2, NULL),
                     ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_camera_fit(NULL, NULL, cameras, 1, NULL), ZT_ERROR_ARGUMENT);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scene_fills_nine_tenths_or_memory_is_reported_short),
        cmocka_unit_test(an_orbit_turns_counter_clockwise_with_the_scene_in_view),
        cmocka_unit_test(a_given_eye_is_kept_and_looks_at_the_middle),
        cmocka_unit_test(each_up_axis_points_to_the_top_of_the_image),
        cmocka_unit_test(named_views_are_exactly_square_on_and_fill_nine_tenths),
        cmocka_unit_test(the_isometric_view_shortens_all_axes_alike),
        cmocka_unit_test(an_orthographic_fit_suits_an_eye_a_pose_and_an_orbit),
        cmocka_unit_test(an_empty_part_gets_the_camera_of_the_whole),
        cmocka_unit_test(senseless_requests_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
