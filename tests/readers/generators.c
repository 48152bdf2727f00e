/* Generated workloads have the count and shape that they promise, and the same bytes everywhere. */
#include "fixture.h"

static zt_model *model;

static const zt_mesh_desc *generate(zt_generate_desc desc) {
    zt_model_destroy(model);
    assert_int_equal(zt_model_generate(&desc, &model, NULL), ZT_OK);
    return zt_mesh_describe(zt_model_mesh(model, 0));
}

static void counts_are_exact_and_shapes_stay_in_the_cube(void **state) {
    (void)state;
    for (int workload = 0; workload < ZT_WORKLOAD_COUNT; workload++)
        for (size_t count = 1; count < 5000; count += 1 + count / 16) {
            const zt_mesh_desc *mesh =
                generate((zt_generate_desc){(zt_workload)workload, count, .threads = 1});
            const size_t closed = count < 6 ? 6 : count - count % 2;
            assert_int_equal(mesh->triangle_count, workload ? count : closed);
            for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
                assert_true(fabsf(((const float *)mesh->positions)[i]) <= 1);
            for (size_t i = 0; i < mesh->triangle_count; i++) {
                const zt_vector area = area_of(mesh, i);
                const double facing[] = {zt_dot(area, corner_of(mesh, 3 * i)),
                                         area.y,
                                         zt_length(area),
                                         zt_length(area),
                                         area.z,
                                         area.z};
                assert_true(facing[workload] > 0);
            }
        }
}

static void each_edge_of_the_surface_has_one_opposite(void **state) {
    (void)state;
    for (size_t count = 6; count < 1000; count += 2 + count / 8) {
        const zt_mesh_desc *mesh =
            generate((zt_generate_desc){.triangles = count, .shuffle = true, .threads = 1});
        const uint32_t *index = mesh->indices;
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
            int opposites = 0;
            for (size_t j = 0; j < 3 * mesh->triangle_count; j++)
                opposites += index[i] == index[j - j % 3 + (j + 1) % 3] &&
                             index[j] == index[i - i % 3 + (i + 1) % 3];
            assert_int_equal(opposites, 1);
        }
    }
}

static uint64_t hash_workloads(uint64_t seed, int threads) {
    uint64_t hash = 0;
    for (int workload = 0; workload < ZT_WORKLOAD_COUNT; workload++) {
        const zt_mesh_desc *mesh = generate((zt_generate_desc){
            (zt_workload)workload, 40001, seed, .shuffle = workload % 2, .threads = threads});
        for (size_t i = 0; i < 12 * mesh->vertex_count; i++)
            hash = hash * 1099511628211 + ((const uint8_t *)mesh->positions)[i];
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
            hash = hash * 1099511628211 + ((const uint32_t *)mesh->indices)[i];
    }
    return hash;
}

static void the_seed_alone_decides_the_bytes(void **state) {
    (void)state;
    const uint64_t pinned = 0xB769AEA0AF381F23;
    assert_int_equal(hash_workloads(7, 1), pinned);
    assert_int_equal(hash_workloads(7, 3), pinned);
    assert_int_not_equal(hash_workloads(8, 1), pinned);
}

static void senseless_requests_are_refused(void **state) {
    (void)state;
    zt_model_destroy(model);
    assert_int_equal(zt_model_generate(&(zt_generate_desc){0}, &model, NULL), ZT_ERROR_ARGUMENT);
    const zt_generate_desc huge = {.workload = ZT_WORKLOAD_RANDOM, .triangles = 1000000000};
    assert_int_equal(zt_model_generate(&huge, &model, NULL), ZT_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_and_shapes_stay_in_the_cube),
        cmocka_unit_test(each_edge_of_the_surface_has_one_opposite),
        cmocka_unit_test(the_seed_alone_decides_the_bytes),
        cmocka_unit_test(senseless_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
