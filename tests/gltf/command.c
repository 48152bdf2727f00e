/* The commands' choice of which sides to draw. */
#include "tests/command/shell.h"

#define FROM_BEHIND SMALL "--eye 1,1,-5 --target 1,1,0 "

static void the_commands_hide_a_one_sided_materials_back_unless_told(void **state) {
    (void)state;
    /* The triangle is (0, 0, 0), (65, 0, 0), (0, 7, 0). */
    run(0, "echo '{\"asset\":{\"version\":\"2.0\"},\"materials\":[{}],\"meshes\":[{\"primitives\":"
           "[{\"material\":0,\"attributes\":{\"POSITION\":0}}]}],\"accessors\":[{\"bufferView\":0,"
           "\"componentType\":5121,\"count\":3,\"type\":\"VEC3\"}],\"bufferViews\":[{\"buffer\":0,"
           "\"byteLength\":9}],\"buffers\":[{\"uri\":\"data:;base64,AAAAQQAAAAcA\"}]}' > a.gltf");
    assert_non_null(strstr(run(0, "ztile render a.gltf --depth d.npy" FROM_BEHIND), "--cull none"));
    assert_int_equal(measure_coverage(read_depth("d.npy"), WIDTH, HEIGHT).count, 0);
    assert_non_null(strstr(run(0, "ztile draw a.gltf -o a.svg" FROM_BEHIND), "culled"));
    run(0, "ztile render a.gltf --depth d.npy --cull none" FROM_BEHIND);
    assert_true(measure_coverage(read_depth("d.npy"), WIDTH, HEIGHT).count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_commands_hide_a_one_sided_materials_back_unless_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
