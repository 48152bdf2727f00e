/* The real ztile-assimp, on files that defeat Assimp and under callers of every kind. */
#include "tests/readers/fixture.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIANGLE "0 0 0 1 0 0 0 1 0\n"

/* Each node holds the next `copies` times, and the last holds the first if it is to loop. */
static void save_nested_nodes(int levels, int copies, bool loops) {
    FILE *file = fopen("a.dae", "w");
    (void)fputs("<COLLADA version='1.4.1'><library_nodes>", file);
    for (int i = 0; i < levels; i++) {
        (void)fprintf(file, "<node id='n%d'>", i);
        for (int j = 0; j < copies && (loops || i + 1 < levels); j++)
            (void)fprintf(file, "<instance_node url='#n%d'/>", (i + 1) % levels);
        (void)fputs("</node>", file);
    }
    (void)fputs("</library_nodes><library_visual_scenes><visual_scene id='s'><node><instance_node "
                "url='#n0'/></node></visual_scene></library_visual_scenes><scene>"
                "<instance_visual_scene url='#s'/></scene></COLLADA>",
                file);
    assert_int_equal(fclose(file), 0);
}

static void nodes_that_loop_multiply_or_nest_are_refused(void **state) {
    (void)state;
    const zt_load_desc desc = {.assimp_limit_scale = 0.25};
    save_nested_nodes(2, 1, true);
    assert_int_not_equal(load_with("a.dae", desc), ZT_OK);
    assert_contains(last.error.message, "a.dae: ");
    save_nested_nodes(40, 2, false);
    assert_int_not_equal(load_with("a.dae", desc), ZT_OK);
    assert_contains(last.error.message, "its limit for this file");
    save_nested_nodes(ZT_MAX_NODE_DEPTH, 1, false);
    assert_refused("a.dae", ZT_ERROR_LIMIT, "more than 1024 deep");
}

static void threads_load_at_once_and_assimp_stays_out_of_the_caller(void **state) {
    (void)state;
    save_text("a.raw", TRIANGLE);
    int loaded = 0;
#pragma omp parallel for num_threads(4) reduction(+ : loaded)
    for (int i = 0; i < 8; i++) {
        zt_model *model;
        loaded += !zt_model_load("a.raw", NULL, &model, NULL);
        zt_model_destroy(model);
    }
    assert_int_equal(loaded, 8);
    assert_null(dlsym(RTLD_DEFAULT, "aiImportFile"));
}

static void a_caller_may_have_closed_its_standard_streams(void **state) {
    (void)state;
    save_text("a.raw", TRIANGLE);
    const pid_t caller = fork();
    if (!caller) {
        for (int descriptor = 0; descriptor < 3; descriptor++)
            (void)close(descriptor);
        _exit((int)load_with("a.raw", (zt_load_desc){.threads = 1}));
    }
    int outcome;
    assert_int_equal(waitpid(caller, &outcome, 0), caller);
    assert_int_equal(outcome, 0);
}

static void die(void *context, const char *path) {
    (void)context, (void)path;
    (void)raise(SIGKILL);
}

/* The caller dies when the scene asks for its object, and this process inherits the program. */
static void the_program_dies_with_its_caller(void **state) {
    (void)state;
    save_text("a.lws", "LWSC\n3\nLoadObjectLayer 1 a.raw\n");
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    const pid_t caller = fork();
    if (!caller)
        _exit((int)zt_model_load("a.lws", &(zt_load_desc){.threads = 1, .mentioned = die},
                                 &(zt_model *){NULL}, NULL));
    int outcome;
    assert_int_equal(waitpid(caller, &outcome, 0), caller);
    assert_true(WIFSIGNALED(outcome));
    assert_true(wait(NULL) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caller_may_have_closed_its_standard_streams),
        cmocka_unit_test(the_program_dies_with_its_caller),
        cmocka_unit_test(nodes_that_loop_multiply_or_nest_are_refused),
        cmocka_unit_test(threads_load_at_once_and_assimp_stays_out_of_the_caller),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
