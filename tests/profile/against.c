/* ztile profile --against, with scripts around this build standing in for other builds. */
#include "tests/profile/document.h"

#define AGAINST                                                                                    \
    "TMPDIR=work ztile profile --frames 1 --isa scalar --runs 11 --json p.json --against ./other "

static void write_other_build(const char *script) {
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    write_text("other", "#!/bin/sh\n%s\n", script);
    run(0, "chmod +x other && mkdir -p work");
}

static void a_build_from_before_caches_gets_only_the_typed_options(void **state) {
    (void)state;
    write_other_build("echo \"$*\" >> calls; [ \"$2\" = --help ] || exec ztile \"$@\"");
    const char *text = run(
        0, AGAINST
        "cube.obj --no-hiz --size=64x48 --cache work --orbit 2 --method painter --fail-over 1e9");
    assert_contains(text, "images are equal");
    assert_string_equal(run(0, "sed 's/ --stats .*//; s/ -o .*//' calls | uniq -c | tr -s ' '"),
                        " 1 render --help\n 12 render cube.obj --isa scalar --no-hiz --size 64x48 "
                        "--orbit 2 --method painter\n");
    json_t *profile = read_json("p.json");
    const json_t *against = member(profile, "against"), *times = member(against, "run");
    assert_true(json_field(against, "runs") == 11 && truth_of(against, "images_equal") &&
                !truth_of(against, "fails"));
    assert_true(json_field(times, "low") <= json_field(times, "ratio") &&
                json_field(times, "ratio") <= json_field(times, "high"));
    json_decref(profile);
    assert_string_equal(folder_listing("work"), "");
}

static void a_build_without_effects_is_given_the_same_work(void **state) {
    (void)state;
    write_other_build("for word; do [ \"$last\" = --stats ] && stats=$word; last=$word; done; "
                      "ztile \"$@\" --ambient-occlusion off && { [ -z \"$stats\" ] || sed -i "
                      "/effects_ms/d \"$stats\"; }");
    assert_contains(run(0, AGAINST "cube.obj --transform 3,0,0,0,0,3,0,-2,0,0,3,0 cube.obj" SMALL),
                    "images are equal");
}

static void neither_build_uses_a_cache_that_is_there(void **state) {
    (void)state;
    write_other_build("exec ztile \"$@\"");
    run(0, "ztile prepare cube.obj && " AGAINST "cube.obj" SMALL);
    json_t *profile = read_json("p.json");
    assert_string_equal(text_of(member(profile, "against"), "this_path"), "stream");
    assert_string_equal(text_of(member(profile, "against"), "other_path"), "stream");
    json_decref(profile);
    write_other_build("[ \"$2\" = --help ] || exec ztile \"$@\"");
    assert_contains(run(1, "ztile prepare cube.obj && " AGAINST "cube.obj" SMALL), "used a cache");
}

static void images_that_differ_are_reported(void **state) {
    (void)state;
    write_other_build("exec ztile \"$@\" --cull front");
    assert_contains(run(0, AGAINST "cube.obj" SMALL), "images differ");
    assert_contains(run(0, AGAINST "cube.obj --images depth --orbit 2" SMALL), "images differ");
}

static void a_failure_of_the_other_build_is_quoted_and_leaves_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"printf 'first\\nno \\033way\\n' >&2; exit 7", "status 7: no ?way"},
        {"kill -KILL $$", "signal 9"},
        {"exit 0", "no --stats"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_other_build(cases[i][0]);
        assert_contains(run(1, AGAINST "cube.obj" SMALL), cases[i][1]);
    }
    write_other_build("kill -TERM $PPID; exec sleep 20");
    run(128 + 15, AGAINST "cube.obj" SMALL "; exit $?");
    assert_string_equal(folder_listing("work"), "");
    assert_string_equal(folder_listing("."), "cube.obj other work");
}

static void mistakes_are_named(void **state) {
    (void)state;
    write_other_build("exec ztile \"$@\"");
    assert_contains(run(2, "ztile profile cube.obj --fail-over 5"), "--against");
    assert_contains(run(2, AGAINST "cube.obj --runs 10"), "from 11");
    assert_contains(run(2, "cat cube.obj | " AGAINST "-"), "pipe");
    assert_contains(run(1, AGAINST "cube.obj --against ./absent"), "cannot run");
    assert_contains(run(1, AGAINST "cube.obj --json other"), "would replace");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_build_from_before_caches_gets_only_the_typed_options),
        scratch_test(a_build_without_effects_is_given_the_same_work),
        scratch_test(neither_build_uses_a_cache_that_is_there),
        scratch_test(images_that_differ_are_reported),
        scratch_test(a_failure_of_the_other_build_is_quoted_and_leaves_nothing),
        scratch_test(mistakes_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
