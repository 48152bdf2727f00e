/* What preparing does to the disk. */
#include "io/cache/cache.h"
#include "tests/cache/models.h"

#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ztile/io.h>

static void a_failure_leaves_the_old_cache_and_nothing_else(void **state) {
    (void)state;
    write_hills("m.ply", 200, (ply_layout){0});
    write_text("m.ply.ztile", ZT_CACHE_MAGIC "old");
    assert_contains(run(1, "ulimit -f 500; ztile prepare m.ply"), "cannot write");
    assert_contains(run(1, "ulimit -f 500; ztile prepare m.ply --memory 1"), "working file");
    run(1, "ztile prepare absent.ply --cache caches");
    assert_string_equal(folder_listing("."), "m.ply m.ply.ztile");
    assert_string_equal(read_bytes("m.ply.ztile", NULL), ZT_CACHE_MAGIC "old");
    assert_contains(run(1, "ztile prepare absent.ply m.ply"), "absent.ply");
    assert_string_equal(render_into("out", "m.ply"), "cached");
}

static void die_at(void *context, double fraction) {
    if (fraction >= *(const double *)context)
        (void)raise(SIGKILL);
}

static void being_killed_at_any_step_leaves_nothing(void **state) {
    (void)state;
    write_hills("m.ply", 200, (ply_layout){0});
    for (int step = 1; step <= 5; step++) {
        const pid_t child = fork();
        const zt_cache_desc desc = {
            {.threads = 1, .progress = {die_at, &(double){step / 5.0 - 0.01}}}, 1};
        zt_output *output;
        if (!child)
            _exit((int)zt_cache_encode("m.ply", &desc, &output, NULL, NULL));
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        assert_string_equal(folder_listing("."), "m.ply");
    }
}

static uint64_t free_bytes;

/* Stands in for the C library's, for this whole program. */
int statvfs(const char *path, struct statvfs *facts) {
    (void)path;
    *facts = (struct statvfs){.f_frsize = 1, .f_bavail = free_bytes ? free_bytes : UINT32_MAX};
    return 0;
}

static void keep_progress(void *context, double fraction) {
    assert_true(fraction >= *(double *)context && fraction <= 1);
    *(double *)context = fraction;
}

static void a_disk_that_is_too_small_is_found_before_the_work(void **state) {
    (void)state;
    write_hills("m.ply", 200, (ply_layout){0});
    double progress = 0;
    const zt_cache_desc desc = {.load = {.threads = 1, .progress = {keep_progress, &progress}}};
    zt_output *output;
    zt_cache_report report;
    zt_error error;
    assert_int_equal(zt_cache_encode("m.ply", &desc, &output, &report, &error), ZT_OK);
    assert_true(progress == 1);
    zt_output_discard(output);

    progress = 0;
    free_bytes = report.bytes / 10 * 8;
    assert_int_equal(zt_cache_encode("m.ply", &desc, &output, NULL, &error), ZT_ERROR_FILE);
    assert_contains(error.message, "of disk space");
    assert_true(progress < 0.11);

    progress = 0;
    free_bytes = report.bytes;
    assert_int_equal(zt_cache_encode("m.ply", &desc, &output, NULL, &error), ZT_OK);
    zt_output_discard(output);
    free_bytes = 0;
}

static void a_cache_is_as_private_as_the_files_that_it_holds(void **state) {
    (void)state;
    copy_lantern(".");
#define MODE_OF_CACHE                                                                              \
    "umask 022; ztile prepare lantern.obj 2>/dev/null; stat -c %%a lantern.obj.ztile"
    assert_string_equal(run(0, "chmod 644 *; " MODE_OF_CACHE), "644\n");
    assert_string_equal(run(0, "chmod 640 lantern_tile.png; " MODE_OF_CACHE), "640\n");
    assert_string_equal(run(0, "rm *.ztile; chmod 400 lantern.obj; " MODE_OF_CACHE), "600\n");
}

static void no_file_of_the_user_s_is_lost_to_a_cache(void **state) {
    (void)state;
    copy_lantern(".");
    write_text("notes", "mine");
    assert_contains(run(1, "ln -s notes lantern.obj.ztile; ztile prepare lantern.obj"),
                    "in the way");
    assert_string_equal(read_bytes("notes", NULL), "mine");
    assert_contains(run(1, "mv notes lantern.obj.ztile; ztile prepare lantern.obj"), "in the way");
    assert_string_equal(read_bytes("lantern.obj.ztile", NULL), "mine");
    run(0, "for size in 0 5 60; do truncate -s $size *.ztile; ztile prepare lantern.obj || exit; "
           "done");
    run(0, "rm lantern.obj.ztile; cp lantern_tile.png copy; ztile prepare lantern.obj");
    run(1, "ztile render lantern.obj -o lantern_tile.png");
    assert_same_files("lantern_tile.png", "copy");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_failure_leaves_the_old_cache_and_nothing_else),
        scratch_test(being_killed_at_any_step_leaves_nothing),
        scratch_test(a_disk_that_is_too_small_is_found_before_the_work),
        scratch_test(a_cache_is_as_private_as_the_files_that_it_holds),
        scratch_test(no_file_of_the_user_s_is_lost_to_a_cache)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
