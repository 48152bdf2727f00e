/* llvmpipe follows the same snapping and fill rules as ztile, and Embree finds the same surfaces by
 * other means. So both are oracles for the z-buffer, and llvmpipe for the lighting too. */
#include "peers/peer.h"
#include "scenes/recipes.h"
#include "scenes/shapes.h"

#ifdef HAVE_EMBREE
#include "peers/embree_scene.h"
#endif

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { WIDTH = 479, HEIGHT = 271 };

static fixture *enter(recipe scene) {
    scene.width = WIDTH;
    scene.height = HEIGHT;
    fixture_clear();
    fixture *setup;
    zt_error error;
    if (fixture_enter(&scene, &setup, &error))
        fail_msg("%s", error.message);
    return setup;
}

/* Skips the test where the peer is absent. */
static agreement compare(const peer_type *type, const fixture *setup, zt_frame_desc frame,
                         bool color) {
    const peer_desc desc = {setup->scene,        frame,      color, setup->texture,
                            setup->texture_desc, ZT_ISA_AUTO};
    void *peer = NULL;
    zt_error error = {ZT_ERROR_UNSUPPORTED, "not in this build"};
    agreement counts = {0};
    zt_status status = type ? peer_create(type, &desc, &peer, &error) : error.status;
    if (status == ZT_ERROR_UNSUPPORTED)
        skip();
    if (!status) {
        status = peer_compare(type, peer, &desc, &frame.camera, &counts, &error);
        type->destroy(peer);
    }
    if (status)
        fail_msg("%s", error.message);
    assert_true(counts.covered > WIDTH * HEIGHT / 50);
    return counts;
}

static void expect_agreement(const peer_type *type, const fixture *setup) {
    for (size_t view = 0; view < setup->view_count; view++) {
        const agreement counts = compare(type, setup, setup->frames[view], false);
        assert_int_equal(counts.disagreeing, 0);
        if (type != embree_peer)
            assert_in_range(counts.coverage_differs, 0, 9);
    }
}

static const peer_type *oracle(void **state) { return *(const peer_type **)*state; }

static recipe generated(zt_workload workload, size_t triangles, double size) {
    return (recipe){"generated",
                    build_generated,
                    .generate = {.workload = workload, .triangles = triangles, .size = size},
                    .both_sides = true,
                    .view_count = 1,
                    .views = {{.eye = {0.9, 1.3, 2.2}}}};
}

static void triangles_of_every_size_agree(void **state) {
    expect_agreement(oracle(state), enter(generated(ZT_WORKLOAD_SURFACE, 100000, 0)));
    expect_agreement(oracle(state), enter(generated(ZT_WORKLOAD_RANDOM, 5000, 0.05)));
    expect_agreement(oracle(state), enter(generated(ZT_WORKLOAD_RANDOM, 50, 1)));
    expect_agreement(oracle(state), enter(generated(ZT_WORKLOAD_THIN, 3000, 1)));
}

static void clipped_triangles_agree(void **state) {
    recipe inside = generated(ZT_WORKLOAD_RANDOM, 200, 0.8);
    memcpy(inside.views->eye, (double[3]){0.1, 0.2, 0.3}, sizeof inside.views->eye);
    fixture *setup = enter(inside);
    expect_agreement(oracle(state), setup);
    setup->frames->camera.near_distance = 0.4;
    setup->frames->camera.far_distance = 0.9;
    expect_agreement(oracle(state), setup);
}

static void orthographic_and_off_centre_cameras_agree(void **state) {
    recipe terrain = generated(ZT_WORKLOAD_TERRAIN, 5000, 0);
    terrain.ortho_height = 1.5;
    fixture *setup = enter(terrain);
    setup->frames->camera.cx += 40.25;
    setup->frames->camera.fy *= 1.3;
    expect_agreement(oracle(state), setup);
}

/* Two meshes, placed plainly, mirrored and sheared, far from the origin. */
static void build_instances(fixture *setup) {
    shape box = {0};
    add_box(&box, (zt_vector){-0.4, -0.3, -0.5}, (zt_vector){0.4, 0.3, 0.5});
    zt_mesh *meshes[2] = {finish_shape(setup, &box)};
    meshes[1] = fixture_generate(setup, &(zt_generate_desc){.triangles = 2000});
    for (int i = 0; i < 8; i++) {
        const double transform[12] = {i & 2 ? -1 : 1,
                                      0.1 * i,
                                      0,
                                      500000 + 0.7 * (i - 3.5),
                                      0,
                                      0.8,
                                      0,
                                      0.3 * (i % 3),
                                      0,
                                      0.2,
                                      1.2,
                                      -0.4 * (i % 2)};
        fixture_place(setup, meshes[i % 2], transform);
    }
}

static const recipe instances = {"instances", build_instances, .view_count = 1,
                                 .views = {{{500001, 2, 4}, {500000, 0, 0}}}};

static void instances_agree_under_every_culling(void **state) {
    fixture *setup = enter(instances);
    for (zt_cull cull = ZT_CULL_NONE; cull <= ZT_CULL_FRONT; cull++) {
        setup->frames->cull = cull;
        expect_agreement(oracle(state), setup);
    }
    setup->frames->front_face = ZT_CLOCKWISE;
    assert_int_equal(zt_scene_prepare(setup->scene, NULL, NULL), ZT_OK);
    expect_agreement(oracle(state), setup);
}

static void real_meshes_agree(void **state) {
    if (access(ZTILE_SHARED_DIR "/meshes", R_OK))
        skip();
    for (standard_scene which = BUNNY; which <= SPONZA; which++) {
        recipe scene = standard_recipe(which, ZTILE_SHARED_DIR "/meshes");
        scene.view_count = 1;
        expect_agreement(oracle(state), enter(scene));
    }
}

static void embree_held_to_avx2_has_no_wider_packets(void **state) {
    (void)state;
#ifdef HAVE_EMBREE
    embree_scene held;
    assert_int_equal(embree_scene_create(enter(instances)->scene, RTC_BUILD_QUALITY_LOW,
                                         ZT_ISA_AVX2, &held, NULL),
                     ZT_OK);
    assert_false(rtcGetDeviceProperty(held.device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED));
    embree_scene_destroy(&held);
#else
    skip();
#endif
}

static void lit_colour_agrees_with_llvmpipe(void **state) {
    (void)state;
    const recipe *scenes[] = {&instances, &textured_recipe};
    for (int i = 0; i < 2; i++) {
        const fixture *setup = enter(*scenes[i]);
        assert_int_equal(zt_scene_add_missing_normals(setup->scene, NULL, NULL), ZT_OK);
        zt_frame_desc frame = setup->frames[0];
        for (frame.samples = 1; frame.samples <= 4; frame.samples *= 4) {
            frame.shading = i == 0 && frame.samples == 1 ? ZT_SHADING_FLAT : ZT_SHADING_SMOOTH;
            const agreement counts = compare(llvmpipe_peer, setup, frame, true);
            assert_in_range(counts.disagreeing, 0, counts.covered / 100);
        }
    }
}

static picture draw(const fixture *setup, const zt_frame_desc *frame) {
    picture drawn = picture_create(WIDTH, HEIGHT, false);
    assert_int_equal(picture_draw(&drawn, setup->scene, frame, NULL), ZT_OK);
    return drawn;
}

static void a_quarter_pixel_shift_is_a_disagreement(void **state) {
    (void)state;
    const fixture *setup = enter(generated(ZT_WORKLOAD_RANDOM, 500, 0.2));
    zt_frame_desc shifted = setup->frames[0];
    shifted.camera.cx += 0.25;
    picture right = draw(setup, setup->frames), wrong = draw(setup, &shifted);
    const agreement counts = compare_pictures(setup->scene, &setup->frames->camera, &right, &wrong);
    picture_destroy(&right);
    picture_destroy(&wrong);
    assert_true(counts.disagreeing > 10 * allowed_disagreement(counts, 0));
    assert_true(counts.coverage_differs > 100);
}

#define WITH_PEER(test, peer)                                                                      \
    { #test " (" #peer ")", test, NULL, NULL, (void *)&peer##_peer }
#define WITH_EACH(test)                                                                            \
    WITH_PEER(test, llvmpipe), WITH_PEER(test, llvmpipe_depth), WITH_PEER(test, embree)

int main(void) {
    const struct CMUnitTest tests[] = {WITH_EACH(triangles_of_every_size_agree),
                                       WITH_EACH(clipped_triangles_agree),
                                       WITH_EACH(orthographic_and_off_centre_cameras_agree),
                                       WITH_EACH(instances_agree_under_every_culling),
                                       WITH_EACH(real_meshes_agree),
                                       cmocka_unit_test(embree_held_to_avx2_has_no_wider_packets),
                                       cmocka_unit_test(lit_colour_agrees_with_llvmpipe),
                                       cmocka_unit_test(a_quarter_pixel_shift_is_a_disagreement)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_clear();
    return failures;
}
