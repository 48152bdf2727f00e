/* Each bad argument is refused with its status, and a message that names the cause. */
#include "tests/raster/fleet.h"

#include <string.h>

static zt_error error;

static void assert_refused(zt_status got, zt_status status, const char *cause) {
    if (got != status || error.status != status || !strstr(error.message, cause))
        fail_msg("expected \"%s\", but got status %d and \"%s\"", cause, got, error.message);
    error = (zt_error){0};
}

static void assert_senseless(zt_status got, const char *cause) {
    assert_refused(got, ZT_ERROR_ARGUMENT, cause);
}

static zt_status try_renderer(zt_renderer_desc desc) {
    zt_renderer *renderer;
    const zt_status status = zt_renderer_create(&desc, &renderer, &error);
    assert_null(renderer);
    return status;
}

static void bad_renderers_are_refused(void **state) {
    (void)state;
    const zt_isa foreign = zt_isa_available(ZT_ISA_NEON) ? ZT_ISA_AVX2 : ZT_ISA_NEON;
    assert_refused(try_renderer((zt_renderer_desc){.isa = foreign}), ZT_ERROR_UNSUPPORTED,
                   zt_isa_name(foreign));
    assert_refused(try_renderer((zt_renderer_desc){.isa = 99}), ZT_ERROR_UNSUPPORTED, "unknown");
    assert_senseless(try_renderer((zt_renderer_desc){.threads = -1}), "threads");
    assert_refused(try_renderer((zt_renderer_desc){.threads = 1025}), ZT_ERROR_LIMIT, "1024");
    assert_senseless(try_renderer((zt_renderer_desc){.tile_size = 48}), "not 48");
    assert_senseless(zt_renderer_create(NULL, NULL, &error), "NULL");
}

static void bad_meshes_are_refused(void **state) {
    (void)state;
    static const float values[9];
    static const uint32_t indices[4] = {3, 1, 2, 0};
    static const zt_material odd = {.alpha_mode = 9};
    const struct {
        const char *cause;
        zt_mesh_desc desc; /* but for three positions */
    } cases[] = {{"need 6 vertices", {.triangle_count = 2}},
                 {"index type", {.index_type = 9}},
                 {"stride of 8", {.position_stride = 8}},
                 {"vertex index 3", {.indices = indices, .triangle_count = 1}},
                 {"vertex index 3",
                  {.indices = indices, .index_type = ZT_INDEX_UINT16, .triangle_count = 1}},
                 {"not aligned", {.triangle_materials = (const void *)((const char *)indices + 1)}},
                 {"stride of 11", {.indices = indices, .triangle_count = 1, .index_stride = 11}},
                 {"lacks a function", {.allocator = &(zt_allocator){0}}},
                 {"normal rate", {.normals = {values, .rate = 9}}},
                 {"ZT_PER_CORNER", {.uvs = {values, .indices = indices}}},
                 {"colour of 4", {.colors = {values, .stride = 3}}},
                 {"uv index 3", {.uvs = {values, 0, ZT_PER_CORNER, indices, 3}}},
                 {"materials are NULL", {.material_count = 1}},
                 {"alpha mode", {.materials = &odd, .material_count = 1}},
                 {"material index 3", {.triangle_materials = indices}}};
    zt_mesh *mesh;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        zt_mesh_desc desc = cases[i].desc;
        desc.positions = values;
        desc.vertex_count = 3;
        assert_senseless(zt_mesh_create(&desc, &mesh, &error), cases[i].cause);
        assert_null(mesh);
    }
    assert_senseless(zt_mesh_create(NULL, &mesh, &error), "NULL");
    assert_senseless(zt_mesh_create(&(zt_mesh_desc){.vertex_count = 3}, &mesh, &error),
                     "positions");
    assert_refused(zt_mesh_create(&(zt_mesh_desc){.triangle_count = 1U << 31}, &mesh, &error),
                   ZT_ERROR_LIMIT, "2147483647");
}

static void bad_instances_are_refused(void **state) {
    (void)state;
    world w = flat_world(1, 1);
    add_instance(&w, add_cube(&w, 1), NULL);
    const double broken[12] = {[7] = NAN};
    assert_senseless(zt_scene_create(NULL, &error), "NULL");
    assert_senseless(zt_scene_add(w.scene, NULL, NULL, &error), "NULL");
    assert_senseless(zt_scene_add(w.scene, w.meshes[0], broken, &error), "not finite");
    assert_senseless(zt_scene_move(w.scene, 0, broken, &error), "not finite");
    assert_senseless(zt_scene_move(w.scene, 1, NULL, &error), "no instance 1");
    assert_int_equal(zt_scene_instance_count(w.scene), 1);
    assert_true(zt_scene_instance(w.scene, 0)->transform[0] == 1);
    release_world(&w);
}

static void bad_views_are_refused(void **state) {
    (void)state;
    static const struct {
        const char *cause;
        zt_view_desc view;
    } cases[] = {{"apart", {.width = 1, .height = 1}},
                 {"finite", {1, 1, .eye = {NAN, 0, 1}}},
                 {"up direction", {1, 1, .eye = {0, 1, 0}}},
                 {"field of view", {1, 1, {0, 0, 1}, .fov_degrees = 180}},
                 {"orthographic height", {1, 1, {0, 0, 1}, .ortho_height = -1}},
                 {"no pixels", {0, 1, .eye = {0, 0, 1}}},
                 {"negative", {1, 1, {0, 0, 1}, .near_distance = -1}},
                 {"must exceed", {1, 1, {0, 0, 1}, .near_distance = 2, .far_distance = 2}}};
    zt_camera camera;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_senseless(zt_camera_look_at(&cases[i].view, &camera, &error), cases[i].cause);
    assert_senseless(zt_camera_look_at(NULL, &camera, &error), "NULL");
}

/* Tries the world's frame, and then puts a sound one back. */
static zt_status try_frame(zt_renderer *renderer, world *w) {
    const zt_status status = zt_render(renderer, w->scene, &w->frame, NULL, &error);
    release_world(w);
    *w = flat_world(4, 4);
    w->frame.camera.projection = ZT_PERSPECTIVE;
    return status;
}

static void bad_frames_are_refused(void **state) {
    zt_renderer *renderer = ((const fleet *)*state)->renderers[0];
    world w = flat_world(4, 4);
    zt_camera *camera = &w.frame.camera;
    camera->distortion.k1 = 0.1;
    assert_senseless(try_frame(renderer, &w), "perspective");
    camera->width = ZT_MAX_IMAGE_SIZE + 1;
    assert_refused(try_frame(renderer, &w), ZT_ERROR_LIMIT, "16384");
    camera->projection = 9;
    assert_senseless(try_frame(renderer, &w), "projection");
    camera->fy = 0;
    assert_senseless(try_frame(renderer, &w), "fx and fy");
    camera->cx = NAN;
    assert_senseless(try_frame(renderer, &w), "cx and cy");
    camera->distortion.k6 = INFINITY;
    assert_senseless(try_frame(renderer, &w), "not finite");
    camera->pose[5] = 0;
    assert_senseless(try_frame(renderer, &w), "singular");
    w.frame.method = ZT_METHOD_COUNT;
    assert_senseless(try_frame(renderer, &w), "unknown method");
    w.frame.samples = 2;
    assert_senseless(try_frame(renderer, &w), "not 2");
    camera->distortion.k1 = 0.1, w.frame.method = ZT_METHOD_PAINTER;
    assert_refused(try_frame(renderer, &w), ZT_ERROR_UNSUPPORTED, "painter");
    camera->distortion.k1 = 0.1, w.frame.occlusion_queries = true;
    assert_refused(try_frame(renderer, &w), ZT_ERROR_UNSUPPORTED, "occlusion queries");

    float depth[16];
    const zt_images cramped = {.depth = {depth, 15}};
    assert_senseless(zt_render(renderer, w.scene, &w.frame, &cramped, &error), "depth rows of 16");
    assert_senseless(zt_render(renderer, NULL, &w.frame, NULL, &error), "NULL");
    assert_senseless(zt_resolve_samples(renderer, &w.frame, cramped.ids, cramped.ids, &error),
                     "NULL");
    assert_int_equal(try_frame(renderer, &w), ZT_OK);
    bool answer;
    assert_senseless(zt_query_boxes(renderer, &(zt_bounds){0}, 1, &answer, &error), "occlusion");
    assert_senseless(zt_query_boxes(renderer, NULL, 1, &answer, &error), "NULL");
    release_world(&w);
}

static void scenes_past_a_method_s_limit_are_refused(void **state) {
    zt_renderer *renderer = ((const fleet *)*state)->renderers[0];
    static const zt_material glass = {{1, 1, 1, 0.5F}, .alpha_mode = ZT_ALPHA_BLEND};
    world w = flat_world(1, 1);
    add_instance(&w, add_mesh(&w, (zt_vector[3]){{0}}, 1, 0, &glass), NULL);
    zt_mesh *cube = add_cube(&w, 100);
    while (zt_scene_triangle_count(w.scene) <= UINT32_MAX)
        add_instance(&w, cube, NULL);
    uint8_t color[4];
    const zt_images images = {.color.pixels = color};
    assert_refused(zt_render(renderer, w.scene, &w.frame, &images, &error), ZT_ERROR_LIMIT,
                   "blended");
    w.frame.method = ZT_METHOD_BACKFACE;
    assert_refused(try_frame(renderer, &w), ZT_ERROR_LIMIT, "backface");
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bad_renderers_are_refused),
                                       cmocka_unit_test(bad_meshes_are_refused),
                                       cmocka_unit_test(bad_instances_are_refused),
                                       cmocka_unit_test(bad_views_are_refused),
                                       cmocka_unit_test(bad_frames_are_refused),
                                       cmocka_unit_test(scenes_past_a_method_s_limit_are_refused)};
    return cmocka_run_group_tests(tests, set_up_fleet, tear_down_fleet);
}
