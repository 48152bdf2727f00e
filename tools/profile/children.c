/* Child processes, and a folder that is gone however the command ends. */
#include "profile/children.h"

#include "shared/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int stopping_signals[STOPPING_SIGNALS] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static atomic_int caught_signal, running_child;

static void pass_on_signal(int number) {
    const int former_errno = errno, child = running_child;
    caught_signal = number;
    if (child)
        (void)kill(child, number);
    errno = former_errno;
}

static void restore_signals(const work_folder *folder) {
    for (int i = 0; i < STOPPING_SIGNALS; i++)
        (void)sigaction(stopping_signals[i], &folder->former_actions[i], NULL);
    if (caught_signal)
        (void)raise(caught_signal);
}

int open_work_folder(work_folder *folder) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    if (snprintf(folder->path, sizeof folder->path, "%s/ztile-profile-XXXXXX", parent) >=
        (int)sizeof folder->path)
        return input_error("TMPDIR is too long");
    const struct sigaction action = {.sa_handler = pass_on_signal, .sa_flags = SA_RESTART};
    for (int i = 0; i < STOPPING_SIGNALS; i++)
        if (!sigaction(stopping_signals[i], NULL, &folder->former_actions[i]) &&
            folder->former_actions[i].sa_handler != SIG_IGN)
            (void)sigaction(stopping_signals[i], &action, NULL);
    if (!mkdtemp(folder->path)) {
        say("%s: cannot make a folder to work in: %s", parent, strerror(errno));
        restore_signals(folder);
        return EXIT_BAD_INPUT;
    }
    (void)snprintf(folder->log, sizeof folder->log, "%s/log", folder->path);
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    (void)remove(path);
    return 0;
}

void close_work_folder(work_folder *folder) {
    (void)nftw(folder->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    restore_signals(folder);
}

/* Gives 0, or an error's number. */
static int start_child(const work_folder *folder, char *const *arguments, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder->log,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!failure)
        failure = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* A program's last line usually says what went wrong. */
static int report_failure(const work_folder *folder, const char *title, int outcome) {
    char line[2048] = "it printed nothing";
    FILE *log = fopen(folder->log, "re");
    for (char next[sizeof line]; log && fgets(next, sizeof next, log);)
        (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(next, "\n"), next);
    if (log)
        (void)fclose(log);
    if (WIFSIGNALED(outcome))
        return input_error("%s was stopped by signal %d: %s", title, WTERMSIG(outcome), line);
    return input_error("%s ended with status %d: %s", title, WEXITSTATUS(outcome), line);
}

int run_child(const work_folder *folder, const char *title, char *const *arguments,
              double *elapsed_ms) {
    if (caught_signal)
        return EXIT_BAD_INPUT;
    const double start_ms = now_ms();
    pid_t child;
    int failure = start_child(folder, arguments, &child), outcome = 0;
    if (!failure) {
        running_child = child;
        /* A signal that came while the child was starting could not be passed on. */
        if (caught_signal)
            (void)kill(child, caught_signal);
        failure = waitpid(child, &outcome, 0) == child ? 0 : errno;
        running_child = 0;
    }
    *elapsed_ms = now_ms() - start_ms;
    if (caught_signal)
        return EXIT_BAD_INPUT;
    if (failure)
        return input_error("%s: cannot run it: %s", title, strerror(failure));
    return outcome ? report_failure(folder, title, outcome) : 0;
}
