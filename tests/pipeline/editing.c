/* Hiding, showing, colouring and removing instances. A scene built afresh from those that are
 * visible tells what the edited one must give. */
#include "scene/scene.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"

#include <ztile/drawing.h>
#include <ztile/effects.h>
#include <ztile/framing.h>

enum { SIZE = 64, KINDS = 12, MOST_INSTANCES = 1024, BOXES = 256 };

typedef struct editor {
    world w;
    uint64_t seed;
    zt_mesh *cube;         /* lends its arrays to the others */
    zt_mesh *kinds[KINDS]; /* each is destroyed with its last instance */
    int uses[KINDS], kind_of[MOST_INSTANCES];
} editor;

static void add_one(editor *e) {
    static const zt_material materials[3] = {
        {.base_color = {1, 0, 0, 1}},
        {.base_color = {0, 1, 0, 0.5f}, .alpha_mode = ZT_ALPHA_BLEND},
        {.base_color = {0, 0, 1, 0.2f}, .alpha_mode = ZT_ALPHA_CUTOUT}};
    const int kind = random_below(&e->seed, KINDS);
    if (!e->uses[kind]++) {
        zt_mesh_desc desc = *zt_mesh_describe(e->cube);
        desc.triangle_count = (size_t)random_below(&e->seed, (int)desc.triangle_count + 1);
        desc.materials = &materials[kind < 3 ? kind : 0];
        desc.material_count = 1;
        assert_int_equal(zt_mesh_create(&desc, &e->kinds[kind], NULL), ZT_OK);
    }
    double transform[12];
    const zt_vector shift = random_vector(&e->seed, 3);
    random_transform(&e->seed, (zt_vector){0.4, 0.3, 0.5}, shift, transform);
    e->kind_of[zt_scene_instance_count(e->w.scene)] = kind;
    add_instance(&e->w, e->kinds[kind], transform);
}

static void remove_one(editor *e, size_t instance) {
    assert_int_equal(zt_scene_remove(e->w.scene, instance, NULL), ZT_OK);
    if (!--e->uses[e->kind_of[instance]])
        zt_mesh_destroy(e->kinds[e->kind_of[instance]]);
}

static void edit(editor *e) {
    const size_t number = (size_t)random_below(&e->seed, (int)zt_scene_instance_count(e->w.scene));
    const zt_instance *instance = zt_scene_instance(e->w.scene, number);
    const int choice = random_below(&e->seed, 12);
    double transform[12];
    random_transform(&e->seed, (zt_vector){0.5, 0.4, 0.3}, random_vector(&e->seed, 3), transform);
    if (choice < 2)
        add_one(e);
    else if (!instance->mesh)
        assert_int_equal(zt_scene_set_visible(e->w.scene, number, true, NULL), ZT_ERROR_ARGUMENT);
    else if (choice < 5)
        remove_one(e, number);
    else if (choice < 6 && zt_mesh_prepared_bytes(instance->mesh) && number % 2)
        zt_mesh_unprepare(instance->mesh);
    else if (choice < 6)
        assert_int_equal(zt_mesh_prepare(instance->mesh, NULL, NULL), ZT_OK);
    else if (choice < 7)
        assert_int_equal(zt_scene_move(e->w.scene, number, transform, NULL), ZT_OK);
    else if (choice < 8)
        assert_int_equal(zt_scene_set_color(e->w.scene, number, (zt_coloring)(number % 3),
                                            (uint8_t[3]){40, 200, (uint8_t)number}, NULL),
                         ZT_OK);
    else
        assert_int_equal(zt_scene_set_visible(e->w.scene, number, instance->hidden, NULL), ZT_OK);
}

/* `numbers` gets the number in the edited scene of each instance of the fresh one. */
static world rebuild(const world *edited, int32_t *numbers) {
    world fresh = flat_world(SIZE, SIZE);
    fresh.frame = edited->frame;
    const zt_instance *instance;
    for (int32_t i = 0; (instance = zt_scene_instance(edited->scene, (size_t)i)); i++)
        if (!instance->hidden) {
            *numbers++ = i;
            add_instance(&fresh, instance->mesh, instance->transform);
            assert_int_equal(zt_scene_set_color(fresh.scene,
                                                zt_scene_instance_count(fresh.scene) - 1,
                                                instance->coloring, instance->color, NULL),
                             ZT_OK);
        }
    return fresh;
}

static void renumber(int32_t *instances, size_t count, const int32_t *numbers) {
    for (size_t i = 0; i < count; i++)
        instances[i] = instances[i] < 0 ? -1 : numbers[instances[i]];
}

static size_t count_points(const world *w) {
    zt_drawing *drawing;
    const zt_drawing_desc desc = {.camera = w->frame.camera};
    assert_int_equal(zt_drawing_create(w->scene, &desc, &drawing, NULL), ZT_OK);
    size_t points = 0;
    for (size_t i = 0; i < drawing->visible_count; i++)
        points += drawing->visible[i].count;
    zt_drawing_destroy(drawing);
    return points;
}

/* What the rest of the library makes of a scene. */
typedef struct findings {
    double framing_pose[12];
    uint64_t triangles, visible_samples;
    zt_triangle_sizes sizes;
    zt_empty_cause cause;
    bool could_be_visible[BOXES];
    uint8_t with_effects[SIZE * SIZE][4];
} findings;

static void examine(zt_renderer *renderer, const world *w, findings *found) {
    memset(found, 0, sizeof *found);
    zt_camera framed;
    assert_int_equal(zt_camera_fit(w->scene, NULL, &framed, 1, NULL), ZT_OK);
    memcpy(found->framing_pose, framed.pose, sizeof framed.pose);
    assert_int_equal(zt_measure_triangle_sizes(w->scene, &w->frame.camera, &found->sizes, NULL),
                     ZT_OK);
    assert_int_equal(zt_explain_empty_view(w->scene, &w->frame, &found->cause, NULL), ZT_OK);

    world measured = *w;
    measured.frame.measure = ZT_MEASURE_ALL;
    measured.frame.occlusion_queries = true;
    picture p = draw(renderer, &measured, true);
    const zt_effects_desc effects = {.ambient_occlusion = true, .edges = true, .scene = w->scene};
    assert_int_equal(zt_apply_effects(renderer, &measured.frame, &effects, &p.images, NULL), ZT_OK);
    memcpy(found->with_effects, p.color, sizeof found->with_effects);
    release_picture(&p);
    found->triangles = zt_renderer_profile(renderer)->counters[ZT_COUNT_TRIANGLES];
    found->visible_samples = zt_renderer_profile(renderer)->counters[ZT_COUNT_SAMPLES_VISIBLE];
    zt_bounds boxes[BOXES];
    uint64_t seed = 1;
    for (int i = 0; i < BOXES; i++) {
        const zt_vector at = random_vector(&seed, 3);
        boxes[i] = (zt_bounds){{at.x, at.y, at.z}, {at.x + 0.01, at.y + 0.01, at.z + 0.01}};
    }
    assert_int_equal(zt_query_boxes(renderer, boxes, BOXES, found->could_be_visible, NULL), ZT_OK);
}

static size_t check_against_fresh(zt_renderer *renderer, const world *edited) {
    int32_t numbers[MOST_INSTANCES];
    world fresh = rebuild(edited, numbers);
    assert_int_equal(zt_scene_triangle_count(edited->scene), zt_scene_triangle_count(fresh.scene));
    const zt_bounds bounds[2] = {zt_scene_bounds(edited->scene, 1),
                                 zt_scene_bounds(fresh.scene, 1)};
    assert_memory_equal(&bounds[0], &bounds[1], sizeof *bounds);
    picture expected = draw(renderer, &fresh, true);
    renumber(expected.instances, expected.pixels, numbers);
    renumber(expected.sample_instances, expected.pixels * (size_t)fresh.frame.samples, numbers);
    assert_true(draws_the_same(renderer, edited, &expected));
    if (edited->frame.method == ZT_METHOD_PRIORITY)
        assert_int_equal(count_points(edited), count_points(&fresh));
    findings found[2];
    examine(renderer, edited, &found[0]);
    examine(renderer, &fresh, &found[1]);
    assert_memory_equal(&found[0], &found[1], sizeof *found);
    const size_t covered = covered_pixels(&expected);
    release_picture(&expected);
    release_world(&fresh);
    return covered;
}

static void an_edited_scene_draws_as_one_built_afresh(void **state) {
    (void)state;
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 2, .tile_size = 32});
    size_t covered = 0;
    for (uint64_t round = 0; round < 6; round++) {
        editor e = {.w = flat_world(SIZE, SIZE), .seed = round};
        look_at(&e.w, (zt_view_desc){.eye = {2, 3, 9}});
        e.cube = add_cube(&e.w, 2);
        for (uint64_t i = 0; i <= round * round * 3; i++)
            add_one(&e);
        for (int step = 0; step < 40; step++) {
            for (int edits = random_below(&e.seed, 8); edits >= 0; edits--)
                edit(&e);
            e.w.frame.method =
                step % 2 ? ZT_METHOD_ZBUFFER : (zt_method)(step / 2 % ZT_METHOD_COUNT);
            e.w.frame.stream = step % 7 == 0;
            e.w.frame.samples = step % 3 ? 1 : 4;
            e.w.frame.sun[0] = e.w.frame.sun[1] = step % 4 == 1 || step % 9 == 0;
            covered += check_against_fresh(renderer, &e.w);
        }
        for (size_t i = 0; i < zt_scene_instance_count(e.w.scene); i++)
            if (zt_scene_instance(e.w.scene, i)->mesh)
                remove_one(&e, i);
        assert_int_equal(e.w.scene->mesh_count, 0);
        assert_int_equal(check_against_fresh(renderer, &e.w), 0);
        release_world(&e.w);
    }
    assert_true(covered > 20000);
    zt_renderer_destroy(renderer);
}

/* Blending needs all packed ids in one range, which ten billion slots would overflow. */
static void adding_and_removing_for_ever_uses_up_no_ids(void **state) {
    (void)state;
    world w = flat_world(SIZE, SIZE);
    add_card(&w, &(zt_material){.base_color = {1, 1, 1, 0.5f}, .alpha_mode = ZT_ALPHA_BLEND}, 0, 0,
             SIZE, SIZE, 1);
    zt_mesh *large = add_cube(&w, 150);
    for (size_t i = 1; i < 40000; i++) {
        add_instance(&w, large, NULL);
        assert_int_equal(zt_scene_remove(w.scene, i, NULL), ZT_OK);
    }
    picture p = draw_colors(&w, NULL);
    assert_int_equal(covered_pixels(&p), SIZE * SIZE);
    release_picture(&p);
    release_world(&w);
}

static void an_instance_that_is_not_there_is_refused(void **state) {
    (void)state;
    world w = flat_world(SIZE, SIZE);
    add_instance(&w, add_cube(&w, 1), NULL);
    zt_error error;
    assert_int_equal(zt_scene_set_color(w.scene, 0, ZT_COLORING_TINT, NULL, NULL),
                     ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_scene_set_visible(w.scene, 1, false, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_scene_remove(w.scene, 0, NULL), ZT_OK);
    assert_int_equal(zt_scene_remove(w.scene, 0, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_scene_set_color(w.scene, 0, ZT_COLORING_NONE, NULL, NULL),
                     ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_scene_move(w.scene, 0, NULL, &error), ZT_ERROR_ARGUMENT);
    assert_string_equal(error.message, "instance 0 has been removed");
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edited_scene_draws_as_one_built_afresh),
        cmocka_unit_test(adding_and_removing_for_ever_uses_up_no_ids),
        cmocka_unit_test(an_instance_that_is_not_there_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
