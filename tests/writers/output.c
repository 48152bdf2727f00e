/* zt_output: whole or not at all. Every test runs with O_TMPFILE, and again as on a filesystem that
 * lacks it. */
#include "tests/writers/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ztile/io/output.h>

static bool without_nameless_files;
static int refusals;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's --wrap dictates the name. */
int __wrap_open(const char *path, int flags, mode_t mode);

/* NOLINTNEXTLINE(bugprone-reserved-identifier): as above. */
int __wrap_open(const char *path, int flags, mode_t mode) {
    if (!without_nameless_files || (flags & O_TMPFILE) != O_TMPFILE)
        return openat(AT_FDCWD, path, flags, mode);
    refusals++;
    errno = EOPNOTSUPP;
    return -1;
}

static zt_output *start(const char *path, const char *text) {
    zt_output *output;
    assert_int_equal(zt_output_open(path, &output, NULL), ZT_OK);
    assert_int_equal(zt_output_write(output, text, strlen(text), NULL), ZT_OK);
    return output;
}

static void put(const char *path, const char *text) {
    assert_int_equal(zt_output_commit(start(path, text), NULL), ZT_OK);
}

static void nothing_shows_until_the_commit(void **state) {
    (void)state;
    refusals = 0;
    zt_output *output = start("new", "content");
    assert_int_equal(refusals, without_nameless_files);
    assert_int_equal(zt_output_flush(output, NULL), ZT_OK);
    assert_string_equal(folder_listing("."), "");
    assert_int_equal(zt_output_commit(output, NULL), ZT_OK);
    assert_string_equal(folder_listing("."), "new");
    assert_string_equal(read_bytes("new", NULL), "content");

    zt_output_discard(start("new", "other"));
    assert_string_equal(folder_listing("."), "new");
    assert_string_equal(read_bytes("new", NULL), "content");
}

static void a_killed_process_leaves_nothing(void **state) {
    (void)state;
    const pid_t child = fork();
    if (!child) {
        (void)zt_output_flush(start("new", "content"), NULL);
        (void)raise(SIGKILL);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_string_equal(folder_listing("."), "");
}

static void permissions_are_kept_or_follow_the_umask(void **state) {
    (void)state;
    struct stat status;
    const mode_t mask = umask(027);
    put("file", "first");
    (void)umask(mask);
    assert_true(!stat("file", &status) && (status.st_mode & 0777) == 0640);
    assert_int_equal(chmod("file", 0600), 0);
    put("file", "second");
    assert_true(!stat("file", &status) && (status.st_mode & 0777) == 0600);
}

static void links_are_followed_and_stay_links(void **state) {
    (void)state;
    assert_false(mkdir("folder", 0777) || symlink("../target", "folder/link"));
    put("folder/link", "first");
    put("folder/link", "second");
    struct stat status;
    assert_true(!lstat("folder/link", &status) && S_ISLNK(status.st_mode));
    assert_string_equal(read_bytes("target", NULL), "second");
}

static void pipes_and_descriptors_are_written_in_place(void **state) {
    (void)state;
    char text[32] = "";
    zt_output *output;
    assert_int_equal(mkfifo("pipe", 0666), 0);
    /* With no reader yet, this would hang if it opened the pipe. */
    assert_int_equal(zt_output_open("pipe", &output, NULL), ZT_OK);
    assert_null(zt_output_destination(output));
    zt_output_discard(output);
    const int reader = openat(AT_FDCWD, "pipe", O_RDONLY | O_NONBLOCK);
    put("pipe", "piped");
    assert_int_equal(read(reader, text, sizeof text), 5);
    assert_string_equal(text, "piped");

    write_text("log", "old ");
    const int appender = openat(AT_FDCWD, "log", O_WRONLY | O_APPEND);
    (void)snprintf(text, sizeof text, "/dev/fd/%d", appender);
    put(text, "new");
    assert_string_equal(read_bytes("log", NULL), "old new");
    assert_false(close(reader) || close(appender));
}

static void one_failed_write_stops_every_file(void **state) {
    (void)state;
    write_text("old", "kept");
    zt_output *outputs[] = {start("old", "a"), NULL, start("new", "b"), start("big", "too long")};
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    zt_error error;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max}), 0);
    const zt_status status = zt_output_commit_all(outputs, 4, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(status, ZT_ERROR_FILE);
    assert_contains(error.message, "big: cannot write");
    assert_string_equal(folder_listing("."), "old");
    assert_string_equal(read_bytes("old", NULL), "kept");
}

static void impossible_paths_are_refused_when_opened(void **state) {
    (void)state;
    char long_name[300] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    write_text("file", "text");
    assert_int_equal(symlink("loop", "loop"), 0);
    const char *const paths[] = {"", ".", "missing/", "missing/x", "file/x", "loop", long_name};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        zt_output *output;
        zt_error error;
        assert_int_equal(zt_output_open(paths[i], &output, &error), ZT_ERROR_FILE);
        assert_contains(error.message, paths[i]);
        assert_null(output);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(nothing_shows_until_the_commit),
                                       scratch_test(a_killed_process_leaves_nothing),
                                       scratch_test(permissions_are_kept_or_follow_the_umask),
                                       scratch_test(links_are_followed_and_stay_links),
                                       scratch_test(pipes_and_descriptors_are_written_in_place),
                                       scratch_test(one_failed_write_stops_every_file),
                                       scratch_test(impossible_paths_are_refused_when_opened)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    without_nameless_files = true;
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
