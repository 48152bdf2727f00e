/* ztile info, generate and compare. */
#include "tests/command/shell.h"

#include <ztile/io/generate.h>

static void info_counts_a_model_and_bounds_the_vertices_in_use(void **state) {
    (void)state;
    write_text("m.obj", "v -1 2 3\nv 4 2 3\nv 4 5.5 3\nv -1 5.5 6\nv 99 99 99\nf 1 2 3 4\n");
    run(0, "ztile info m.obj --json > info.json");
    json_t *info = read_json("info.json");
    double found[6];
    assert_int_equal(json_unpack(json_object_get(info, "bounds"), "{s:[FFF], s:[FFF]}", "min",
                                 found, found + 1, found + 2, "max", found + 3, found + 4,
                                 found + 5),
                     0);
    assert_memory_equal(found, ((double[]){-1, 2, 3, 4, 5.5, 6}), sizeof found);
    assert_true(json_field(info, "triangles") == 2 && json_field(info, "vertices") >= 4);
    json_decref(info);
    assert_contains(run(0, "ztile info m.obj"), "min -1 2 3 max 4 5.5 6\n");
    assert_contains(run(2, "ztile info m.obj m.obj"), "too many");
    assert_contains(run(1, "ztile info m.obj > /dev/full"), "No space left");
}

static void info_alone_describes_the_machine(void **state) {
    (void)state;
    const char *text = run(0, "OMP_NUM_THREADS=3 ztile info");
    for (int isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        assert_int_equal(!!strstr(text, zt_isa_name((zt_isa)isa)), zt_isa_available((zt_isa)isa));
    assert_contains(run(0, "OMP_NUM_THREADS=3 ztile info --json"), "\"threads\": 3");
}

static void generate_makes_each_kind_as_seeded(void **state) {
    (void)state;
    for (int i = 0; i < ZT_WORKLOAD_COUNT; i++) {
        const char *kind = zt_workload_name((zt_workload)i);
        assert_contains(run(0, "ztile generate --help"), kind);
        assert_contains(
            run(0, "ztile generate %s --triangles 3.2k -o a.ply && ztile info a.ply", kind),
            "triangles  3200\n");
    }
    run(0, "for f in 1a 1b 2c; do ztile generate random --triangles 1e2 --seed ${f%%?} -o $f.ply; "
           "done; cmp 1a.ply 1b.ply && ! cmp 1a.ply 2c.ply && test -s 2c.ply");
    assert_contains(run(2, "ztile generate teapot --triangles 9 -o a.ply"), "'teapot'");
    assert_contains(run(2, "ztile generate thin -o a.ply"), "--triangles");
    assert_contains(run(2, "ztile generate thin --triangles 9 -o a.obj"), ".ply");
}

/* The last column of the table. */
static long wrong_pixels(const char *table, zt_method method) {
    const char *row = strstr(table, zt_method_name(method));
    assert_non_null(row);
    char *end;
    assert_true(strtod(strchrnul(row, ' '), &end) > 0);
    (void)strtol(end, &end, 10);
    return strtol(end, NULL, 10);
}

static void compare_marks_the_pixels_that_it_counts(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    write_text("crossing.obj", "v -1 -1 -1\nv 1 -1 1\nv 0 1 0\nv -1 -1 1\nv 1 -1 -1\nv 0 1 0.1\n"
                               "f 1 2 3\nf 4 5 6\n");
    const char *table = run(0, "ztile compare cube.obj" SMALL);
    for (int method = 0; method < ZT_METHOD_COUNT; method++)
        if (method != ZT_METHOD_PAINTER)
            assert_int_equal(wrong_pixels(table, (zt_method)method), 0);
    assert_true(read_picture("cube-methods.png").width > ZT_METHOD_COUNT * WIDTH);

    table = run(0, "ztile compare crossing.obj -o sheet.png --eye 0,0,4 --target 0,0,0" SMALL);
    long counted = 0, marked = 0;
    for (int method = 0; method < ZT_METHOD_COUNT; method++) {
        const long wrong = wrong_pixels(table, (zt_method)method);
        assert_int_equal(wrong > 50, method == ZT_METHOD_BACKFACE || method == ZT_METHOD_PAINTER);
        counted += wrong;
    }
    const picture sheet = read_picture("sheet.png");
    for (int i = 0; i < sheet.width * sheet.height; i++)
        marked += sheet.pixels[i][0] > sheet.pixels[i][1] + 100;
    assert_int_equal(marked, counted);
    assert_contains(run(2, "ztile compare cube.obj --size 4000x100"), "past the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(info_counts_a_model_and_bounds_the_vertices_in_use),
        scratch_test(info_alone_describes_the_machine),
        scratch_test(generate_makes_each_kind_as_seeded),
        scratch_test(compare_marks_the_pixels_that_it_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
