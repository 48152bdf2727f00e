/* ztile draw, run as users run it. */
#include "tests/command/shell.h"

static int occurrences(const char *path, const char *part) {
    int count = 0;
    for (const char *text = read_bytes(path, NULL); (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void options_reach_the_drawing(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "ztile draw cube.obj" SMALL);
    assert_int_equal(occurrences("cube.svg", "viewBox=\"0 0 64 48\""), 1);
    assert_int_equal(occurrences("cube.svg", " L "), 9);
    run(0, "ztile draw cube.obj --hidden dashed -o a.svg");
    assert_int_equal(occurrences("a.svg", " L "), 12);
    run(0, "ztile draw cube.obj --crease 100 -o a.svg");
    assert_int_equal(occurrences("a.svg", " L ") + occurrences("a.svg", " Z"), 6);
    run(0, "ztile draw cube.obj --style facets -o a.svg");
    assert_int_equal(occurrences("a.svg", "<path fill="), 6);
}

static void bad_usage_writes_nothing(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    assert_contains(run(2, "ztile draw cube.obj -o a.png"), ".svg");
    assert_contains(run(2, "ztile draw cube.obj --style facets --hidden dashed"), "--style lines");
    assert_null(strstr(folder_listing("."), ".svg"));
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(options_reach_the_drawing),
                                       scratch_test(bad_usage_writes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
