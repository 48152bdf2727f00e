/* The renderer's library when memory runs out, and when it needs none. */
#include "tests/safety/heap.h"
#include "tests/support/picture.h"

#include <ztile/drawing.h>
#include <ztile/effects.h>

/* Three cubes that cut each other, and optionally a pane of glass before them. */
static world make_world(int cells, bool glazed) {
    static const zt_material glass = {{1, 1, 1, 0.5F}, .alpha_mode = ZT_ALPHA_BLEND};
    world w = flat_world(70, 50);
    const zt_view_desc view = {.width = 70, .height = 50, .eye = {1, 2, 4}};
    assert_int_equal(zt_camera_look_at(&view, &w.frame.camera, NULL), ZT_OK);
    zt_mesh *cube = add_cube(&w, cells);
    for (uint64_t i = 0; i < 3; i++) {
        double transform[12];
        random_transform(&(uint64_t){i}, (zt_vector){1, 1, 1}, (zt_vector){0, 0, 0}, transform);
        add_instance(&w, cube, transform);
    }
    const zt_vector pane[] = {{0, 0, 2}, {9, 0, 2}, {0, 9, 2}};
    add_instance(&w, add_mesh(&w, pane, 1, 0, glazed ? &glass : NULL), NULL);
    return w;
}

static picture draw_once(const world *w) {
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    const picture p = draw(renderer, w, true);
    zt_renderer_destroy(renderer);
    return p;
}

static zt_status create_objects(void *context, zt_error *error) {
    static const uint8_t pixels[4 * 8 * 8];
    zt_renderer *renderer = NULL;
    zt_texture *texture = NULL;
    zt_scene *scene = NULL;
    zt_mesh *mesh = NULL;
    watch_heap();
    zt_status status = zt_renderer_create(&(zt_renderer_desc){.threads = 2}, &renderer, error);
    if (!status)
        status = zt_texture_create(&(zt_texture_desc){pixels, 8, .height = 8}, &texture, error);
    if (!status)
        status = zt_mesh_create(zt_mesh_describe(context), &mesh, error);
    if (!status)
        status = zt_scene_create(&scene, error);
    for (size_t count = 0; !status && count < 50; count++) {
        status = zt_scene_add(scene, mesh, NULL, error);
        assert_int_equal(zt_scene_instance_count(scene), count + !status);
    }
    zt_scene_destroy(scene);
    zt_mesh_destroy(mesh);
    zt_texture_destroy(texture);
    zt_renderer_destroy(renderer);
    return stop_watching(status);
}

static void creating_survives_each_failure(void **state) {
    (void)state;
    world w = make_world(1, false);
    fail_each_allocation(create_objects, w.meshes[0]);
    release_world(&w);
}

/* `context` tells whether to compute normals, which for a cube change nothing but rounding. */
static zt_status change_meshes(void *context, zt_error *error) {
    const bool normals = *(bool *)context;
    world w = make_world(12, false);
    picture before = draw_once(&w);
    watch_heap();
    const zt_status status =
        stop_watching(normals ? zt_mesh_compute_normals(w.meshes[0], 0, 2, error)
                              : zt_scene_prepare(w.scene, &(zt_prepare_desc){.threads = 2}, error));
    picture after = draw_once(&w);
    assert_true((normals && !status) || same_pictures(&before, &after));
    release_picture(&before);
    release_picture(&after);
    release_world(&w);
    return status;
}

static void preparing_and_normals_survive_each_failure(void **state) {
    (void)state;
    fail_each_allocation(change_meshes, &(bool){false});
    fail_each_allocation(change_meshes, &(bool){true});
}

typedef struct trial {
    world world;
    picture expected;
    zt_renderer_desc desc;
} trial;

/* The variants that take memory of their own. */
enum { GLAZED = 1, PREPARED = 2, MEASURED = 4, CRAMPED = 8, DISTORTED = 16, SUNLIT = 32 };

static void for_each_trial(void (*test)(trial *)) {
    static const int variants[][2] = {{ZT_METHOD_ZBUFFER, 0},
                                      {ZT_METHOD_ZBUFFER, GLAZED | PREPARED | MEASURED},
                                      {ZT_METHOD_ZBUFFER, CRAMPED},
                                      {ZT_METHOD_ZBUFFER, SUNLIT},
                                      {ZT_METHOD_ZBUFFER, SUNLIT | GLAZED | PREPARED | MEASURED},
                                      {ZT_METHOD_BACKFACE, 0},
                                      {ZT_METHOD_PAINTER, GLAZED},
                                      {ZT_METHOD_RAYCAST, 0},
                                      {ZT_METHOD_RAYCAST, PREPARED | DISTORTED},
                                      {ZT_METHOD_PRIORITY, 0}};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const int flags = variants[i][1];
        trial t = {.world = make_world(flags & CRAMPED ? 20 : 1, flags & GLAZED),
                   .desc = {.threads = flags & MEASURED ? 1 : 2, .bin_bytes = flags & CRAMPED}};
        zt_frame_desc *frame = &t.world.frame;
        frame->method = (zt_method)variants[i][0];
        frame->samples = flags & GLAZED ? 4 : 1;
        frame->occlusion_queries = flags & MEASURED;
        frame->measure = flags & MEASURED ? ZT_MEASURE_ALL : ZT_MEASURE_NOTHING;
        frame->camera.distortion.k1 = flags & DISTORTED ? 0.1 : 0;
        frame->sun[2] = flags & SUNLIT ? 1 : 0;
        if (flags & PREPARED)
            prepare_world(&t.world);
        t.expected = draw_once(&t.world);
        test(&t);
        release_picture(&t.expected);
        release_world(&t.world);
    }
}

static zt_status draw_first_frame(void *context, zt_error *error) {
    const trial *t = context;
    zt_renderer *renderer = make_renderer(t->desc);
    picture p = blank_picture(&t->world.frame, true);
    watch_heap();
    const zt_status status =
        stop_watching(zt_render(renderer, t->world.scene, &t->world.frame, &p.images, error));
    assert_true(status ? draws_the_same(renderer, &t->world, &t->expected)
                       : same_pictures(&t->expected, &p));
    release_picture(&p);
    zt_renderer_destroy(renderer);
    return status;
}

static void fail_first_frame(trial *t) { fail_each_allocation(draw_first_frame, t); }

static void every_method_survives_each_failure(void **state) {
    (void)state;
    for_each_trial(fail_first_frame);
}

static void count_warm_allocations(trial *t) {
    /* These build, for each frame, an order or the hierarchy that a mesh lacks. */
    if (t->world.frame.method == ZT_METHOD_PRIORITY ||
        (t->world.frame.method == ZT_METHOD_RAYCAST && !zt_mesh_prepared_bytes(t->world.meshes[0])))
        return;
    zt_renderer *renderer = make_renderer(t->desc);
    for (int frame = 0; frame < 4; frame++) {
        take_allocation_count();
        watch_heap();
        const zt_status status = stop_watching(
            zt_render(renderer, t->world.scene, &t->world.frame, &t->expected.images, NULL));
        assert_int_equal(status, ZT_OK);
        if ((take_allocation_count() > 0) != (frame == 0))
            fail_msg("frame %d of %s", frame, zt_method_name(t->world.frame.method));
    }
    zt_renderer_destroy(renderer);
}

static void a_warmed_up_frame_allocates_nothing(void **state) {
    (void)state;
    for_each_trial(count_warm_allocations);
}

/* Each step along the row scatters its instances further, until their tree is rebuilt. */
static void moving_instances_allocates_nothing(void **state) {
    (void)state;
    enum { COUNT = 500 };
    world w = make_world(1, false);
    for (int i = 0; i < COUNT; i++)
        add_instance(&w, w.meshes[0], (double[12]){1, 0, 0, i, 0, 1, 0, 0, 0, 0, 1, 0});
    prepare_world(&w);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    picture p = draw(renderer, &w, false);
    take_allocation_count();
    watch_heap();
    zt_status status = ZT_OK;
    for (int step = 1; step < 1000 && !status; step *= 7) {
        for (int i = 0; i < COUNT && !status; i++)
            status = zt_scene_move(w.scene, (size_t)i,
                                   (double[12]){1, 0, 0, i * step % COUNT, 0, 1, 0, 0, 0, 0, 1, 0},
                                   NULL);
        if (!status)
            status = zt_render(renderer, w.scene, &w.frame, &p.images, NULL);
    }
    assert_int_equal(stop_watching(status), ZT_OK);
    assert_int_equal(take_allocation_count(), 0);
    release_picture(&p);
    zt_renderer_destroy(renderer);
    release_world(&w);
}

/* The first frame of a scene makes its index. */
static zt_status draw_new_scene(void *context, zt_error *error) {
    trial t = {.world = make_world(1, false), .expected = *(picture *)context, .desc.threads = 1};
    assert_int_equal(zt_mesh_prepare(t.world.meshes[0], NULL, NULL), ZT_OK);
    const zt_status status = draw_first_frame(&t, error);
    release_world(&t.world);
    return status;
}

static void indexing_a_scene_survives_each_failure(void **state) {
    (void)state;
    world w = make_world(1, false);
    picture expected = draw_once(&w);
    fail_each_allocation(draw_new_scene, &expected);
    release_picture(&expected);
    release_world(&w);
}

static zt_status make_drawings(void *context, zt_error *error) {
    const world *w = context;
    zt_drawing_desc desc = {.camera = w->frame.camera, .threads = 2};
    zt_status status = ZT_OK;
    for (; !status && desc.style <= ZT_STYLE_FACETS; desc.style++) {
        zt_drawing *drawing;
        desc.hidden_lines = desc.style == ZT_STYLE_LINES;
        watch_heap();
        status = stop_watching(zt_drawing_create(w->scene, &desc, &drawing, error));
        assert_true(status ? !drawing : drawing->visible_count + drawing->polygon_count > 0);
        zt_drawing_destroy(drawing);
    }
    return status;
}

static void drawings_survive_each_failure(void **state) {
    (void)state;
    world w = make_world(1, false);
    fail_each_allocation(make_drawings, &w);
    release_world(&w);
}

/* A failure leaves the picture as it was. */
static zt_status apply_effects(void *context, zt_error *error) {
    const world *w = context;
    const zt_effects_desc effects = {.ambient_occlusion = true, .edges = true, .scene = w->scene};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    picture plain = draw_once(w), p = draw_once(w);
    watch_heap();
    const zt_status status =
        stop_watching(zt_apply_effects(renderer, &w->frame, &effects, &p.images, error));
    assert_int_equal(!memcmp(plain.color, p.color, 4 * p.pixels), status != ZT_OK);
    release_picture(&plain);
    release_picture(&p);
    zt_renderer_destroy(renderer);
    return status;
}

static void effects_survive_each_failure_and_then_allocate_nothing(void **state) {
    (void)state;
    world w = make_world(1, true);
    fail_each_allocation(apply_effects, &w);
    const zt_effects_desc effects = {.ambient_occlusion = true, .edges = true, .scene = w.scene};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 2});
    picture p = draw(renderer, &w, true);
    for (int turn = 0; turn < 3; turn++) {
        take_allocation_count();
        watch_heap();
        assert_int_equal(
            stop_watching(zt_apply_effects(renderer, &w.frame, &effects, &p.images, NULL)), ZT_OK);
        assert_int_equal(take_allocation_count() > 0, turn == 0);
    }
    release_picture(&p);
    zt_renderer_destroy(renderer);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creating_survives_each_failure),
        cmocka_unit_test(preparing_and_normals_survive_each_failure),
        cmocka_unit_test(every_method_survives_each_failure),
        cmocka_unit_test(a_warmed_up_frame_allocates_nothing),
        cmocka_unit_test(moving_instances_allocates_nothing),
        cmocka_unit_test(indexing_a_scene_survives_each_failure),
        cmocka_unit_test(effects_survive_each_failure_and_then_allocate_nothing),
        cmocka_unit_test(drawings_survive_each_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
