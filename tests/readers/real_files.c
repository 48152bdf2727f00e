/* Files as other programs save them give the triangles and bounds that are listed for them. */
#include "fixture.h"

static void check_row(char *row) {
    char path[4096];
    (void)snprintf(path, sizeof path, ZTILE_SHARED_DIR "/formats/%s", strsep(&row, "\t"));
    const uint64_t triangles = strtoull(row, &row, 10);
    if (!triangles) {
        assert_refused(path, ZT_ERROR_FORMAT, "has no triangles");
        return;
    }
    load(path);
    const zt_bounds bounds = zt_scene_bounds(last.scene, 1);
    bool right = zt_scene_triangle_count(last.scene) == triangles;
    for (int i = 0; i < 6; i++)
        right &= fabs(strtod(row, &row) - (i < 3 ? bounds.min[i] : bounds.max[i - 3])) <=
                 2e-6 * (1 + bounds.max[i % 3] - bounds.min[i % 3] + fabs(bounds.max[i % 3]));
    bool textured = false;
    for (size_t i = 0; i < zt_model_mesh_count(last.model); i++) {
        const zt_mesh_desc *mesh = zt_mesh_describe(zt_model_mesh(last.model, i));
        for (size_t j = 0; j < mesh->material_count; j++)
            textured |= mesh->materials[j].texture && mesh->uvs.values;
    }
    if (!right || (strstr(row, "textured:") && (!textured || *last.warnings)))
        fail_msg("%s is misread\n%s", path, last.warnings);
}

static void every_listed_file_is_read_right(void **state) {
    (void)state;
    FILE *list = fopen(ZTILE_SHARED_DIR "/formats/expected.tsv", "r");
    if (!list)
        skip();
    int rows = 0;
    for (char row[2048]; fgets(row, sizeof row, list);)
        if (rows++)
            check_row(row);
    (void)fclose(list);
    assert_true(rows > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_listed_file_is_read_right)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
