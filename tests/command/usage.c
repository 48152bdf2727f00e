/* Help, and the exit status and message for each kind of mistake. */
#include "tests/command/shell.h"

#include <ztile/ztile.h>

static void help_and_version_go_to_standard_output(void **state) {
    (void)state;
    assert_string_equal(run(0, "ztile --version 2>/dev/null"), "ztile " ZT_VERSION "\n");
    static const char *const commands[] = {"render", "compare", "info", "generate"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        assert_contains(run(0, "ztile --help 2>/dev/null"), commands[i]);
        assert_contains(run(0, "ztile %s --help 2>/dev/null", commands[i]), "Usage: ztile");
        assert_contains(run(0, "ztile help %s | head -n 1", commands[i]), commands[i]);
    }
    assert_contains(run(2, "ztile"), "Usage");
    assert_contains(run(2, "ztile paint"), "'paint'");
    assert_contains(run(2, "ztile render"), "MODEL");
}

static void the_manuals_name_every_option(void **state) {
    (void)state;
    assert_string_equal(
        run(0,
            "sed 's/\\\\-/-/g' '" ZTILE_DATA_DIR "/../tools/ztile.1' > manual; "
            "for command in render compare prepare info generate; do ztile $command --help; done | "
            "grep -o -e '--[a-z-]*' | sort -u > options; test -s options || exit; "
            "while read option; do grep -L -e $option manual '" ZTILE_DATA_DIR
            "/../docs/command.md' | sed \"s/^/$option: /\"; done < options"),
        "");
}

/* The model does not exist, so each mistake is found before any model is read. */
static void bad_usage_is_status_two_and_names_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--colour red", "--colour"},
        {"--color transparent", "opaque"},
        {"--sun 0,0,0", "no direction"},
        {"--sun 1,1,1 --lighting none", "--sun"},
        {"--sky 0,0,1", "--lighting world"},
        {"--view side", "front|back"},
        {"--view top --eye 1,1,1", "--view"},
        {"--cameras . --view top", "--cameras"},
        {"--ortho 0", "or fit"},
        {"--ortho fit --fov 30", "only one"},
        {"--transform 1,2,3 b.obj", "12 or 16"},
        {"--transform 1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1 b.obj", "by rows"},
        {"--transform 1,0,0,0,0,1,0,0,0,0,1,0", "none does"},
        {"-x", "-x"},
        {"--size", "needs a value"},
        {"--no-hiz=1", "takes no value"},
        {"--size 64", "WIDTHxHEIGHT"},
        {"--size 0x4", "'0x4'"},
        {"--size 64x48px", "'64x48px'"},
        {"--size 99999999999x4", "16384"},
        {"--eye 1,2", "3 numbers"},
        {"--eye 1,2,3,", "3 numbers"},
        {"--eye 1-2-3", "3 numbers"},
        {"--eye 1,nan,3", "--eye"},
        {"--up 0,0,0", "--up"},
        {"--fov 180", "below 180"},
        {"--fov 0", "above 0"},
        {"--fov 30 --ortho 2", "only one"},
        {"--near -1", "at least 0"},
        {"--near 2 --far 1", "--far"},
        {"--cull b", "none|back|front"},
        {"--samples 2", "1|4|8"},
        {"--threads 1.5", "whole number"},
        {"--repeat 0", "--repeat"},
        {"--background 0.5,0.5,0.5", "0 to 255"},
        {"--background 256,0,0", "0 to 255"},
        {"--intrinsics 1,1,1,1", "--size"},
        {"--eye 1,1,1" AT_ORIGIN, "--pose"},
        {"--orbit 2" AT_ORIGIN, "--orbit"},
        {"--cameras . --fov 30", "--cameras"},
        {"-o a.gif", ".png, .jpg"},
        {"--depth a.jpg", ".npy, .exr"},
        {"--ids a.png", ".npy"},
        {"-o ''", "empty"},
        {"--orbit 2 -o a.png", "{name}"},
        {"--depth a.npy --ids ./a.npy", "same file"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(run(2, "ztile render absent.obj %s", cases[i][0]), cases[i][1]);
    assert_string_equal(folder_listing("."), "");
}

static void bad_input_is_status_one_and_names_its_file(void **state) {
    (void)state;
    write_cube("good.obj", 0, 0, 0, 1, 0);
    write_text("bad.obj", "v 0 0 0\nf 1 2 9\n");
    assert_contains(run(1, "ztile render absent.obj"), "absent.obj");
    assert_contains(run(1, "ztile render good.obj bad.obj"), "bad.obj");
    assert_contains(run(1, "ztile render good.obj --cameras absent"), "absent");
    assert_contains(run(1, "ztile render absent.obj -o no/a.png"), "no/a.png");
    assert_contains(run(1, "ztile render \"$(printf 'a\\033b.obj')\""), "a?b.obj");
    const char *lacking = zt_isa_available(ZT_ISA_NEON) ? "avx2" : "neon";
    assert_contains(run(1, "ztile render good.obj --isa %s", lacking), lacking);
    assert_string_equal(folder_listing("."), "bad.obj good.obj");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(help_and_version_go_to_standard_output),
                                       scratch_test(the_manuals_name_every_option),
                                       scratch_test(bad_usage_is_status_two_and_names_its_cause),
                                       scratch_test(bad_input_is_status_one_and_names_its_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
