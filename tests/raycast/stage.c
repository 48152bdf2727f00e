/* Small seeded scenes, and frames of them. */
#include "stage.h"

stage open_stage(uint64_t seed) {
    stage set = {.seed = seed * 0x9E3779B97F4A7C15U};
    assert_int_equal(zt_scene_create(&set.scene, NULL), ZT_OK);
    return set;
}

void close_stage(stage *set) {
    zt_scene_destroy(set->scene);
    zt_model_destroy(set->model);
    for (size_t i = 0; i < set->mesh_count; i++) {
        zt_mesh_destroy(set->meshes[i]);
        free(set->positions[i]);
    }
}

double uniform(stage *set) {
    set->seed = set->seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(set->seed >> 32) * 0x1p-31 - 1;
}

static bool chance(stage *set, double probability) { return uniform(set) < 2 * probability - 1; }

zt_mesh *make_mesh(stage *set, const float *positions, size_t triangles) {
    const size_t i = set->mesh_count++, bytes = 9 * triangles * sizeof *positions;
    assert_true(i < STAGE_MESHES);
    set->positions[i] = malloc(bytes);
    memcpy(set->positions[i], positions, bytes);
    const zt_mesh_desc desc = {.positions = set->positions[i], .vertex_count = 3 * triangles};
    assert_int_equal(zt_mesh_create(&desc, &set->meshes[i], NULL), ZT_OK);
    return set->meshes[i];
}

zt_mesh *make_workload(stage *set, zt_workload workload, size_t triangles) {
    const zt_generate_desc desc = {.workload = workload, .triangles = triangles, .seed = set->seed};
    assert_null(set->model);
    assert_int_equal(zt_model_generate(&desc, &set->model, NULL), ZT_OK);
    return zt_model_mesh(set->model, 0);
}

void add(stage *set, zt_mesh *mesh, const double transform[12]) {
    assert_int_equal(zt_scene_add(set->scene, mesh, transform, NULL), ZT_OK);
}

static zt_mesh *make_facets(stage *set) {
    enum { FACETS = 150 };
    float facets[FACETS][9];
    for (int i = 0; i < FACETS; i++) {
        const double size = i % 10 ? exp(2 * uniform(set) - 2) : 1.5;
        const double centre[3] = {uniform(set), uniform(set), uniform(set)};
        for (int k = 0; k < 9; k++)
            facets[i][k] = (float)(centre[k % 3] + size * uniform(set));
        if (i % 7 == 1) /* hinged on the one before */
            memcpy(facets[i], facets[i - 1] + 3, 6 * sizeof(float));
        if (i % 7 == 2) /* in a plane with others */
            facets[i][2] = facets[i][5] = facets[i][8] = 0.25f;
        if (i % 7 == 3) /* a copy */
            memcpy(facets[i], facets[i - 3], sizeof facets[i]);
        if (i % 7 == 4) /* a sliver */
            for (int k = 0; k < 3; k++)
                facets[i][k] = facets[i][k + 3] + 0.01f * (float)uniform(set);
    }
    return make_mesh(set, facets[0], FACETS);
}

void add_random_things(stage *set) {
    zt_mesh *facets = make_facets(set), *surface = make_workload(set, ZT_WORKLOAD_SURFACE, 6000);
    add(set, facets, NULL);
    for (int i = 0; i < 5; i++) {
        double transform[12];
        const double scale = exp(1.5 * uniform(set) - 1.5);
        for (int k = 0; k < 12; k++)
            transform[k] = uniform(set) * (k % 4 == 3 ? 1.5 : scale);
        if (i == 3) /* flattened */
            transform[1] = transform[5] = transform[9] = 0;
        add(set, i % 2 ? facets : surface, transform);
    }
}

zt_frame_desc random_frame(stage *set) {
    zt_view_desc view = {.width = WIDTH, .height = HEIGHT};
    const double distance = chance(set, 0.5) ? 1 : 4;
    for (int k = 0; k < 3; k++) {
        view.eye[k] = distance * uniform(set);
        view.target[k] = 0.3 * uniform(set);
    }
    view.fov_degrees = 60 + 40 * uniform(set);
    view.ortho_height = chance(set, 0.25) ? 3 + uniform(set) : 0;
    view.near_distance = chance(set, 0.5) ? 0.3 : 0;
    view.far_distance = chance(set, 0.25) ? distance + 1 : 0;
    zt_frame_desc frame = {.method = ZT_METHOD_RAYCAST};
    frame.cull = (zt_cull)(1.5 * uniform(set) + 1.5);
    frame.front_face = chance(set, 0.5) ? ZT_CLOCKWISE : ZT_COUNTER_CLOCKWISE;
    assert_int_equal(zt_camera_look_at(&view, &frame.camera, NULL), ZT_OK);
    frame.camera.cx += 10 * uniform(set);
    frame.camera.fy *= 1 + 0.1 * uniform(set);
    return frame;
}

zt_frame_desc axis_frame(double focal_length) {
    return (zt_frame_desc){.method = ZT_METHOD_RAYCAST,
                           .camera = {.width = WIDTH,
                                      .height = HEIGHT,
                                      .pose = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                      .fx = focal_length,
                                      .fy = focal_length,
                                      .cx = 0.5 * WIDTH,
                                      .cy = 0.5 * HEIGHT}};
}

void draw(const stage *set, const zt_renderer_desc *desc, const zt_frame_desc *frame,
          picture *out) {
    const zt_images images = {
        .depth.pixels = out->depth, .ids.pixels = out->ids, .instances.pixels = out->instances};
    zt_renderer *renderer;
    assert_int_equal(zt_renderer_create(desc, &renderer, NULL), ZT_OK);
    assert_int_equal(zt_render(renderer, set->scene, frame, &images, NULL), ZT_OK);
    zt_renderer_destroy(renderer);
}

size_t covered_pixels(const picture *image) {
    size_t count = 0;
    for (size_t i = 0; i < PIXELS; i++)
        count += image->ids[i] >= 0;
    return count;
}
