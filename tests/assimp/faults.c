/* Whatever the program that runs Assimp does, the caller gets a model or an error. */
#include "tests/readers/fixture.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ztile/io/cache.h>

/* Also checks that no process is left behind, whether running or dead. */
static void expect_with(zt_load_desc desc, const char *name, zt_status status, const char *words) {
    const zt_status got = load_with(name, desc);
    if (got != status)
        fail_msg("%s gives status %d: %s", name, got, last.error.message);
    if (status) {
        assert_contains(last.error.message, name);
        assert_contains(last.error.message, words);
    }
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void expect(const char *name, zt_status status, const char *words) {
    save_text(name, "a model");
    expect_with((zt_load_desc){.assimp_program = IMPOSTOR}, name, status, words);
}

/* The file is too large for the socket to hold, so the program dies while it is being sent. */
static void a_crash_is_an_error_whatever_the_caller_does_with_signals(void **state) {
    (void)state;
    static char large[4 << 20];
    memset(large, '?', sizeof large);
    save("crash.fbx", large, sizeof large);
    for (int ignored = 1; ignored >= 0; ignored--) {
        (void)signal(SIGCHLD, ignored ? SIG_IGN : SIG_DFL);
        (void)signal(SIGPIPE, ignored ? SIG_IGN : SIG_DFL);
        expect_with((zt_load_desc){.assimp_program = IMPOSTOR}, "crash.fbx", ZT_ERROR_FORMAT,
                    "Assimp crashed");
        expect("linger.fbx", ZT_OK, "");
    }
}

static void a_program_that_never_finishes_meets_its_limit(void **state) {
    (void)state;
    const zt_load_desc desc = {.assimp_program = IMPOSTOR, .assimp_limit_scale = 0.005};
    save_text("spin.fbx", "a model");
    save_text("stop.fbx", "a model");
    expect_with(desc, "spin.fbx", ZT_ERROR_LIMIT, "did not finish");
    expect_with(desc, "stop.fbx", ZT_ERROR_LIMIT, "did not finish");
}

static void what_comes_back_is_checked(void **state) {
    (void)state;
    expect("sound.fbx", ZT_OK, "");
    static const char *const names[] = {"name.fbx",  "image.fbx",    "wrap.fbx", "material.fbx",
                                        "count.fbx", "overflow.fbx", "face.fbx", "mesh.fbx",
                                        "short.fbx", "pixels.fbx",   "kind.fbx", "axis.fbx"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        expect(names[i], ZT_ERROR_FORMAT, "not valid");
    expect("index.fbx", ZT_ERROR_FORMAT, "vertex index 3 is out of range");
    expect("transform.fbx", ZT_ERROR_FORMAT, "not finite");
    expect("flood.fbx", ZT_ERROR_MEMORY, "its limit");
}

static void the_program_is_given_no_file_that_is_out_of_reach(void **state) {
    (void)state;
    assert_int_equal(mkdir("in", 0700), 0);
    save_text("secret", "private");
    expect("in/pry.fbx", ZT_OK, "");
    assert_contains(last.warnings, "secret: leads outside");
    assert_contains(last.mentioned, "in/../secret");
}

static void a_program_that_cannot_run_assimp_is_named(void **state) {
    (void)state;
    save_text("a.fbx", "a model");
    expect_with((zt_load_desc){.assimp_program = "/absent/program"}, "a.fbx", ZT_ERROR_UNSUPPORTED,
                "/absent/program cannot run it");
    zt_output *cache;
    zt_error error;
    const zt_cache_desc caching = {.load.assimp_program = "/absent/program"};
    assert_int_equal(zt_cache_encode("a.fbx", &caching, &cache, NULL, &error),
                     ZT_ERROR_UNSUPPORTED);
    assert_contains(error.message, "/absent/program cannot run it");
    assert_int_equal(setenv("ZTILE_ASSIMP_PROGRAM", "/bin/true", 1), 0);
    expect_with((zt_load_desc){0}, "a.fbx", ZT_ERROR_UNSUPPORTED, "/bin/true cannot run it");
    expect("sound.fbx", ZT_OK, "");
    load_text("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    assert_int_equal(unsetenv("ZTILE_ASSIMP_PROGRAM"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_is_an_error_whatever_the_caller_does_with_signals),
        cmocka_unit_test(a_program_that_never_finishes_meets_its_limit),
        cmocka_unit_test(what_comes_back_is_checked),
        cmocka_unit_test(the_program_is_given_no_file_that_is_out_of_reach),
        cmocka_unit_test(a_program_that_cannot_run_assimp_is_named),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
