/* A prepared mesh holds each finite triangle once, within all its boxes, compactly. */
#include "scene/hierarchy/hierarchy.h"
#include "scene/mesh.h"

#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <ztile/io.h>

#include <cmocka.h>

typedef struct survey {
    const zt_mesh_desc *mesh;
    const zt_hierarchy *hierarchy;
    bool *seen;
    size_t triangles, clusters, nodes, slab_reaches;
    double cluster_area; /* of their boxes, each taken as a square on its longest side */
} survey;

typedef struct box {
    double low[3], high[3];
} box;

static box within(box outer, const float *centre, const float *extent, size_t stride) {
    for (size_t axis = 0; axis < 3; axis++) {
        const double middle = centre[axis * stride], radius = extent[axis * stride];
        assert_true(isfinite(middle + radius));
        outer.low[axis] = fmax(outer.low[axis], middle - radius);
        outer.high[axis] = fmin(outer.high[axis], middle + radius);
    }
    return outer;
}

static void survey_cluster(survey *all, const zt_node *node, size_t slot, box bounds) {
    const zt_cluster cluster = zt_cluster_at(all->hierarchy, node->child[slot]);
    const size_t triangles = node->triangle_count[slot];
    assert_in_range(triangles, 1, ZT_CLUSTER_TRIANGLES);
    assert_int_equal(triangles, cluster.triangle_count);
    assert_in_range(cluster.vertex_count, 1, ZT_CLUSTER_VERTICES);
    assert_true((const char *)(cluster.ids + triangles) + ZT_CLUSTER_SLACK <=
                (const char *)zt_triangle_locations(all->hierarchy));
    const double unit =
        (double)node->extent[0][slot] + node->extent[1][slot] + node->extent[2][slot];
    for (int i = 0; i < cluster.triangle_count; i++) {
        const size_t id = cluster.ids[i];
        assert_true(id < all->mesh->triangle_count && !all->seen[id]);
        assert_int_equal(zt_triangle_locations(all->hierarchy)[id], node->child[slot]);
        all->seen[id] = true;
        float positions[9];
        zt_cluster_triangle(&cluster, i, positions);
        for (size_t k = 0; k < 3; k++) {
            float wanted[3];
            zt_vertex_floats(all->mesh, zt_corner_vertex(all->mesh, 3 * id + k), wanted);
            assert_true(zt_cluster_corner(&cluster, i, (int)k) < cluster.vertex_count);
            double height = 0;
            for (size_t axis = 0; axis < 3; axis++) {
                const float value = positions[3 * k + axis];
                assert_true(value == wanted[axis] && value >= bounds.low[axis] &&
                            value <= bounds.high[axis]);
                height +=
                    node->slab_normal[axis][slot] * ((double)value - node->centre[axis][slot]);
            }
            assert_true(fabs(height - node->slab_middle[slot] * unit) <=
                        node->slab_reach[slot] * unit);
        }
    }
    assert_true(abs(node->slab_normal[0][slot]) + abs(node->slab_normal[1][slot]) +
                    abs(node->slab_normal[2][slot]) <=
                ZT_SLAB_NORMAL_SUM);
    all->slab_reaches += node->slab_reach[slot];
    const double side =
        2.0 * fmaxf(fmaxf(node->extent[0][slot], node->extent[1][slot]), node->extent[2][slot]);
    all->cluster_area += side < 100 ? side * side : 0;
    all->triangles += triangles;
    all->clusters++;
}

static void survey_node(survey *all, size_t number, box bounds, int depth) {
    assert_true(number < all->hierarchy->node_count && depth <= ZT_HIERARCHY_DEPTH);
    const zt_node *node = &all->hierarchy->nodes[number];
    const size_t before = all->triangles;
    assert_in_range(node->count, number ? 2 : 0, ZT_NODE_WIDTH);
    for (size_t i = 0; i < node->count; i++) {
        const box inner = within(bounds, &node->centre[0][i], &node->extent[0][i], ZT_NODE_WIDTH);
        if (zt_is_cluster(node, (int)i))
            survey_cluster(all, node, i, inner);
        else
            survey_node(all, node->child[i], inner, depth + 1);
    }
    assert_int_equal(node->triangles, all->triangles - before);
    all->nodes++;
}

/* Prepares the mesh, checks all that simd/clusters.h promises, and returns the counts. */
static survey check(const zt_mesh_desc *desc) {
    zt_mesh *mesh;
    assert_int_equal(zt_mesh_create(desc, &mesh, NULL), ZT_OK);
    assert_int_equal(zt_mesh_prepare(mesh, NULL, NULL), ZT_OK);
    const size_t count = mesh->desc.triangle_count;
    survey all = {.mesh = &mesh->desc, .hierarchy = mesh->hierarchy, .seen = calloc(count + 1, 1)};
    const box everywhere = {{-DBL_MAX, -DBL_MAX, -DBL_MAX}, {DBL_MAX, DBL_MAX, DBL_MAX}};
    survey_node(&all, 0, within(everywhere, all.hierarchy->centre, all.hierarchy->extent, 1), 1);
    assert_int_equal(all.nodes, all.hierarchy->node_count);
    for (size_t i = 0; i < count; i++) {
        bool finite = true;
        for (size_t k = 0; k < 3; k++)
            finite &= zt_is_finite(zt_corner_position(all.mesh, 3 * i + k));
        assert_true(all.seen[i] == finite && !zt_triangle_locations(all.hierarchy)[i] == !finite);
    }
    free(all.seen);
    zt_mesh_destroy(mesh);
    return all;
}

static zt_model *generate(zt_workload workload, size_t triangles, bool shuffle) {
    const zt_generate_desc desc = {
        .workload = workload, .triangles = triangles, .shuffle = shuffle};
    zt_model *model;
    assert_int_equal(zt_model_generate(&desc, &model, NULL), ZT_OK);
    return model;
}

static const zt_mesh_desc *shape(const zt_model *model) {
    return zt_mesh_describe(zt_model_mesh(model, 0));
}

enum { TRIANGLES = 60000, FLOATS = 9 * TRIANGLES };

/* A terrain's triangles with no shared vertices. */
static float *separate_triangles(void) {
    zt_model *model = generate(ZT_WORKLOAD_TERRAIN, TRIANGLES, false);
    float *positions = malloc(FLOATS * sizeof *positions);
    for (size_t corner = 0; corner < FLOATS / 3; corner++)
        zt_vertex_floats(shape(model), zt_corner_vertex(shape(model), corner),
                         positions + 3 * corner);
    zt_model_destroy(model);
    return positions;
}

static survey check_separate(const float *positions, size_t triangles) {
    return check(&(zt_mesh_desc){.positions = positions, .vertex_count = 3 * triangles});
}

static void every_workload_and_size_is_held_whole(void **state) {
    (void)state;
    const size_t sizes[] = {6, 32, 34, 64, 66, 512, 514, 12290, 30000};
    for (int workload = 0; workload < ZT_WORKLOAD_COUNT; workload++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            zt_model *model = generate((zt_workload)workload, sizes[i], i % 2);
            assert_int_equal(check(shape(model)).triangles, sizes[i]);
            zt_model_destroy(model);
        }
}

static void clusters_are_full_and_small_in_any_order(void **state) {
    (void)state;
    double areas[2];
    for (int shuffle = 0; shuffle < 2; shuffle++) {
        zt_model *model = generate(ZT_WORKLOAD_SURFACE, 200000, shuffle);
        const survey all = check(shape(model));
        assert_true(all.triangles > 30 * all.clusters && all.clusters > 13 * all.nodes);
        assert_true(all.slab_reaches < 10 * all.clusters); /* of up to 127 */
        areas[shuffle] = all.cluster_area;
        zt_mesh *mesh = zt_model_mesh(model, 0);
        assert_int_equal(zt_mesh_prepared_bytes(mesh), 0);
        assert_int_equal(zt_mesh_prepare(mesh, NULL, NULL), ZT_OK);
        assert_in_range(zt_mesh_prepared_bytes(mesh), 17 * all.triangles, 24 * all.triangles);
        zt_model_destroy(model);
    }
    assert_true(areas[1] < 1.1 * areas[0]);
}

static void separate_triangles_are_welded(void **state) {
    (void)state;
    float *positions = separate_triangles();
    const survey all = check_separate(positions, TRIANGLES);
    assert_true(all.triangles > 29 * all.clusters);
    free(positions);
}

static void triangles_that_share_nothing_take_at_most_52_bytes(void **state) {
    (void)state;
    zt_model *model = generate(ZT_WORKLOAD_RANDOM, 300000, false);
    zt_mesh *mesh = zt_model_mesh(model, 0);
    assert_int_equal(zt_mesh_prepare(mesh, NULL, NULL), ZT_OK);
    assert_in_range(zt_mesh_prepared_bytes(mesh), 44 * 300000, 52 * 300000);
    zt_model_destroy(model);
}

/* Boxes that hold one of them are too large to be counted, so the area left tells how many small
 * triangles they drew in, and whether the other boxes stayed tight. */
static void huge_triangles_and_outliers_leave_other_boxes_tight(void **state) {
    (void)state;
    float *positions = separate_triangles();
    const double plain_area = check_separate(positions, TRIANGLES).cluster_area;
    for (size_t i = 0; i < FLOATS; i += 9 * 50) {
        positions[i] -= 1000;
        positions[i + 3] += 1000;
    }
    for (size_t i = 9; i < 18; i++)
        positions[i] += 1e20f;
    const double area = check_separate(positions, TRIANGLES).cluster_area;
    assert_true(area > 0.9 * plain_area && area < 1.3 * plain_area);
    free(positions);
}

static void any_coordinates_stay_within_the_limits(void **state) {
    (void)state;
    const float odd[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, -0.0f};
    float *positions = separate_triangles();
    for (size_t i = 0; i < FLOATS; i += 101)
        positions[i] = odd[i % 7];
    assert_in_range(check_separate(positions, TRIANGLES).triangles, 1, TRIANGLES - 1);

    for (size_t i = 0; i < FLOATS; i++) /* nested, and of every size that a float has */
        positions[i] = ldexpf(i % 9 == 0 ? -1.0f : (float)(i % 9 == 3), (int)(i / 9 % 270) - 145);
    check_separate(positions, TRIANGLES);

    for (size_t i = 0; i < FLOATS; i++)
        positions[i] = (float)(i % 9 % 4);
    const survey coincident = check_separate(positions, TRIANGLES);
    assert_true(coincident.triangles > 31 * coincident.clusters);

    for (size_t i = 0; i < FLOATS; i++)
        positions[i] = NAN;
    assert_int_equal(check_separate(positions, TRIANGLES).clusters, 0);
    assert_int_equal(check_separate(NULL, 0).nodes, 1);
    free(positions);
}

static void strides_and_short_indices_are_followed(void **state) {
    (void)state;
    float *positions = separate_triangles();
    uint16_t indices[3000];
    for (size_t i = 0; i < 3000; i++)
        indices[i] = (uint16_t)(i * 7 % 1999);
    const zt_mesh_desc desc = {.positions = positions,
                               .position_stride = 20,
                               .vertex_count = 1999,
                               .indices = indices,
                               .index_type = ZT_INDEX_UINT16,
                               .triangle_count = 1000};
    assert_int_equal(check(&desc).triangles, 1000);
    free(positions);
}

static void the_thread_count_changes_no_byte(void **state) {
    (void)state;
    zt_model *model = generate(ZT_WORKLOAD_SURFACE, 400000, true);
    zt_hierarchy *one, *many;
    assert_int_equal(zt_hierarchy_build(shape(model), &(zt_prepare_desc){.threads = 1}, &one, NULL),
                     ZT_OK);
    assert_int_equal(
        zt_hierarchy_build(shape(model), &(zt_prepare_desc){.threads = 5}, &many, NULL), ZT_OK);
    assert_int_equal(one->bytes, many->bytes);
    assert_memory_equal(one, many, one->bytes);
    free(one);
    free(many);
    zt_model_destroy(model);
}

typedef struct listener {
    double fraction;
    int steps;
    bool fell;
} listener;

static void listen(void *context, double fraction) {
    listener *heard = context;
    heard->fell |= fraction < heard->fraction;
    heard->steps += fraction > heard->fraction;
    heard->fraction = fraction;
}

static void a_scene_prepares_each_mesh_once_with_rising_progress(void **state) {
    (void)state;
    enum { MESHES = 20 };
    zt_model *models[MESHES];
    zt_scene *scene;
    assert_int_equal(zt_scene_create(&scene, NULL), ZT_OK);
    for (size_t i = 0; i < MESHES; i++)
        models[i] = generate(ZT_WORKLOAD_TERRAIN, i % 10 == 5 ? 100000 : 10 + 100 * i, false);
    for (size_t i = 0; i < 3 * (size_t)MESHES; i++)
        assert_int_equal(zt_model_add_to_scene(models[i % MESHES], scene, NULL), ZT_OK);
    zt_mesh *early = zt_model_mesh(models[3], 0);
    assert_int_equal(zt_mesh_prepare(early, NULL, NULL), ZT_OK);
    const zt_hierarchy *kept = early->hierarchy;

    listener heard = {0};
    assert_int_equal(
        zt_scene_prepare(scene, &(zt_prepare_desc){.threads = 3, .progress = {listen, &heard}},
                         NULL),
        ZT_OK);
    assert_true(!heard.fell && heard.fraction == 1 && heard.steps >= 3);
    assert_ptr_equal(early->hierarchy, kept);
    zt_scene_destroy(scene);
    for (size_t i = 0; i < MESHES; i++) {
        assert_int_equal(zt_model_mesh(models[i], 0)->hierarchy->nodes->triangles,
                         shape(models[i])->triangle_count);
        zt_model_destroy(models[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_workload_and_size_is_held_whole),
        cmocka_unit_test(clusters_are_full_and_small_in_any_order),
        cmocka_unit_test(separate_triangles_are_welded),
        cmocka_unit_test(triangles_that_share_nothing_take_at_most_52_bytes),
        cmocka_unit_test(huge_triangles_and_outliers_leave_other_boxes_tight),
        cmocka_unit_test(any_coordinates_stay_within_the_limits),
        cmocka_unit_test(strides_and_short_indices_are_followed),
        cmocka_unit_test(the_thread_count_changes_no_byte),
        cmocka_unit_test(a_scene_prepares_each_mesh_once_with_rising_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
