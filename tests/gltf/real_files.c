/* Khronos's sample files give the triangles and bounds that are listed for them. */
#include "builder.h"

/* The list may have been made from a file's uncompressed twin, so the bounds are not exact. */
static void check_row(char *row) {
    char path[4096];
    (void)snprintf(path, sizeof path, ZTILE_SHARED_DIR "/real/%s", strsep(&row, "\t"));
    load(path);
    assert_string_equal(last.warnings, "");
    const zt_bounds bounds = zt_scene_bounds(last.scene, 1);
    const double size = zt_length(zt_subtract(zt_vector_of(bounds.max), zt_vector_of(bounds.min)));
    bool right = zt_scene_triangle_count(last.scene) == strtoull(row, &row, 10);
    for (int i = 0; i < 6; i++)
        right &= fabs(strtod(row, &row) - (i < 3 ? bounds.min[i] : bounds.max[i - 3])) <=
                 (strstr(path, "Draco") ? 5e-4 : 2e-6) * size;
    if (!right)
        fail_msg("%s is misread", path);
}

static void every_sample_is_read_right(void **state) {
    (void)state;
    FILE *list = fopen(ZTILE_SHARED_DIR "/real/expected.tsv", "r");
    if (!list)
        skip();
    int checked = 0;
    for (char row[2048]; fgets(row, sizeof row, list);)
        if (!strncmp(row, "gltf/", strlen("gltf/"))) {
            check_row(row);
            checked++;
        }
    (void)fclose(list);
    assert_true(checked > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_sample_is_read_right)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
