/* Our own formats give the same geometry however it is spelt, cut into chunks or threaded. */
#include "fixture.h"
#include "samples.h"

#include <locale.h>

static void every_sample_is_the_rectangle(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + sample_count; s++) {
        save(s->name, s->bytes, s->size);
        load(s->name);
        const zt_bounds bounds = zt_scene_bounds(last.scene, 1);
        if (last.mesh->triangle_count != 2 || area_of(last.mesh, 0).z != 1 ||
            area_of(last.mesh, 1).z != 1 || bounds.min[0] != 0 || bounds.max[0] != 2 ||
            bounds.max[1] != 1 || bounds.min[2] != 0.5)
            fail_msg("%s is misread", s->name);
        assert_int_equal(zt_model_z_up(last.model), !!strcasestr(s->name, ".stl"));
        if (zt_model_z_up(last.model))
            assert_int_equal(last.mesh->vertex_count, 4);
    }
}

static void a_decimal_comma_locale_changes_nothing(void **state) {
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    every_sample_is_the_rectangle(state);
    (void)setlocale(LC_NUMERIC, "C");
}

static void save_as_text(const char *path, const zt_mesh_desc *mesh) {
    const bool obj = strstr(path, ".obj"), stl = strstr(path, ".stl");
    const float *p = mesh->positions;
    const uint32_t *index = mesh->indices;
    FILE *file = fopen(path, "w");
    if (!obj && !stl)
        (void)fprintf(file,
                      strstr(path, ".off")
                          ? "OFF\n%zu %zu 0\n"
                          : "ply\nformat ascii 1.0\nelement vertex %zu\nproperty float x\n"
                            "property float y\nproperty float z\nelement face %zu\n"
                            "property list uchar int vertex_indices\nend_header\n",
                      mesh->vertex_count, mesh->triangle_count);
    for (size_t i = 0; !stl && i < 3 * mesh->vertex_count; i += 3)
        (void)fprintf(file, "%s%.9g %.9g %.9g\r\n", obj ? "v " : "", p[i], p[i + 1], p[i + 2]);
    const long shift = obj ? -(long)mesh->vertex_count : 0;
    for (size_t i = 0; !stl && i < 3 * mesh->triangle_count; i += 3)
        (void)fprintf(file, "%s %ld %ld %ld\n", obj ? "f \\\n" : "3", index[i] + shift,
                      index[i + 1] + shift, index[i + 2] + shift);
    for (size_t i = 0; stl && i < 3 * mesh->triangle_count; i++) {
        const zt_vector v = corner_of(mesh, i);
        (void)fprintf(file, "%svertex %.9g %.9g %.9g\n%s", i % 3 ? "" : "facet\nouter loop\n", v.x,
                      v.y, v.z, i % 3 == 2 ? "endloop\nendfacet\n" : "");
    }
    (void)fputs(stl ? "endsolid\n" : "", file);
    assert_int_equal(fclose(file), 0);
}

static void save_as_binary_stl(const char *path, const zt_mesh_desc *mesh) {
    const size_t size = 84 + 50 * mesh->triangle_count;
    char *bytes = calloc(size, 1);
    memcpy(bytes + 80, &mesh->triangle_count, 4);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        memcpy(bytes + 96 + i / 3 * 50 + i % 3 * 12,
               (const float *)mesh->positions + 3 * ((const uint32_t *)mesh->indices)[i], 12);
    save(path, bytes, size);
    free(bytes);
}

static void files_of_many_chunks_come_back_exactly(void **state) {
    (void)state;
    static const char *const paths[] = {"binary.ply", "binary.stl", "text.ply",
                                        "text.obj",   "text.off",   "text.stl"};
    zt_model *model;
    assert_int_equal(zt_model_generate(&(zt_generate_desc){.triangles = 40000}, &model, NULL), 0);
    const zt_mesh_desc *mesh = zt_mesh_describe(zt_model_mesh(model, 0));
    assert_int_equal(zt_write_ply(paths[0], zt_model_mesh(model, 0), NULL), ZT_OK);
    save_as_binary_stl(paths[1], mesh);
    for (int i = 0; i < 6; i++) {
        if (i >= 2)
            save_as_text(paths[i], mesh);
        for (int threads = 1; threads <= 3; threads += 2) {
            assert_int_equal(load_with(paths[i], (zt_load_desc){.threads = threads}), ZT_OK);
            assert_same_geometry(last.mesh, mesh);
            assert_null(last.mesh->normals.values);
        }
    }
    zt_model_destroy(model);
}

static void ids_follow_the_file_with_degenerate_faces_kept(void **state) {
    (void)state;
    load_text("ids.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 1 1 1 1\nf 1 2\nf 1 3 2\nf 1 2 2 3\n");
    assert_int_equal(last.mesh->triangle_count, 6);
    assert_true(area_of(last.mesh, 3).z == -0.5);
}

static void text_ply_lines_of_any_spacing_give_the_same_vertices(void **state) {
    (void)state;
    load_text("a.ply",
              "ply\nformat ascii 1.0\nelement vertex 3\nproperty float quality\n"
              "property int z\nproperty float y\nproperty float x\nproperty uchar red\n"
              "property uchar green\nproperty uchar blue\nelement face 1\n"
              "property list uchar int vertex_indices\nend_header\n"
              "9 -3 2 1 10 20 30 \r\n9 -3.5 2 1 10.0 20 30\n9  -3\t2 1e1 10 20 30\n3 0 1 2\n");
    assert_memory_equal(last.mesh->positions, ((float[]){1, 2, -3, 1, 2, -3.5f, 10, 2, -3}), 36);
    for (size_t i = 0; i < 3; i++)
        assert_memory_equal((const char *)last.mesh->colors.values + 4 * i, ((char[]){10, 20, 30}),
                            3);
}

static void only_far_models_move_their_origin(void **state) {
    (void)state;
    load_text("far.obj", "v 0 0 0\nv 500000 4000000 0\nv 500000.01 4000000 0\n"
                         "v 500000 4000000.01 0\nf 2 3 4\n");
    assert_true(fabs(area_of(last.mesh, 0).z / 0.00005 - 1) < 1e-6);
    assert_true(fabs(zt_scene_bounds(last.scene, 1).max[1] - 4000000.01) < 1e-8);
    load_text("near.obj", "v 100 7 0\nv 101 7 0\nv 100 8 0\nf 1 2 3\n");
    assert_true(corner_of(last.mesh, 0).x == 100);
    load_text("wide.obj", "v 1e6 0 0\nv -1e5 0 0\nv 0 1e6 0\nf 1 2 3\n");
    assert_true(corner_of(last.mesh, 0).x == 1e6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_is_the_rectangle),
        cmocka_unit_test(files_of_many_chunks_come_back_exactly),
        cmocka_unit_test(ids_follow_the_file_with_degenerate_faces_kept),
        cmocka_unit_test(text_ply_lines_of_any_spacing_give_the_same_vertices),
        cmocka_unit_test(only_far_models_move_their_origin),
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
