/* The ztile command that stands beside ztile-bench, timed from its start to its exit. */
#include "harness/benchmark.h"
#include "harness/failure.h"
#include "jobs/jobs.h"
#include "scenes/files.h"

#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct command_job {
    recipe scene;
    int turntable_views; /* 0 for one picture */

    char *program;
    const char *model, *output, *log;
} command_job;

static zt_status set_up(void *state, workload *work, zt_error *error) {
    command_job *job = state;
    char *self = realpath("/proc/self/exe", NULL);
    job->program = format_text("%s/ztile", self ? dirname(self) : ".");
    free(self);
    if (access(job->program, X_OK))
        return fail(error, ZT_ERROR_UNSUPPORTED, "left out: there is no %s", job->program);
    fixture *setup;
    zt_status status = fixture_enter(&job->scene, &setup, error);
    if (!status)
        status = scene_file(setup, FORMAT_OWN, &job->model, error);
    if (!status)
        status = scratch_path(setup, job->turntable_views ? "view-{name}.png" : "picture.png",
                              &job->output, error);
    if (!status)
        status = scratch_path(setup, "messages.txt", &job->log, error);
    if (status)
        return status;
    const double pictures = job->turntable_views ? job->turntable_views : 1;
    work->pictures = job->turntable_views;
    work->triangles = pictures * fixture_triangles(setup);
    work->pixels = pictures * 1920 * 1080;
    return ZT_OK;
}

static zt_status quote_log(const command_job *job, zt_error *error) {
    char line[512] = "";
    FILE *log = fopen(job->log, "r");
    if (log) {
        if (fscanf(log, "%511[^\n]", line) != 1)
            *line = '\0';
        fclose(log);
    }
    return fail(error, ZT_ERROR_FILE, "the command failed: %s", line);
}

static const char **add_option(const char **arguments, const char *name, const char *value) {
    arguments[0] = name;
    arguments[1] = value;
    return arguments + 2;
}

static zt_status run_command(void *state, size_t view, zt_error *error) {
    (void)view;
    const command_job *job = state;
    char views[16], threads[16], texture_bytes[24];
    snprintf(views, sizeof views, "%d", job->turntable_views);
    snprintf(threads, sizeof threads, "%d", zt_default_threads());
    const char *arguments[18 + 2 * MOST_FOLDERS] = {job->program, "render", job->model,
                                                    "--no-cache"};
    const char **next = add_option(arguments + 4, "-o", job->output);
    next = add_option(add_option(next, "--size", "1920x1080"), "--threads", threads);
    if (job->turntable_views)
        next = add_option(add_option(next, "--orbit", views), "--samples", "1");
    const view_options *options = job->scene.options;
    for (size_t i = 0; options && i < options->assets.count; i++)
        next = add_option(next, "--assets", options->assets.paths[i]);
    if (options && options->texture_bytes) {
        snprintf(texture_bytes, sizeof texture_bytes, "%zu", options->texture_bytes);
        add_option(next, "--texture-memory", texture_bytes);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, job->log,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int outcome = posix_spawn(&child, job->program, &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (outcome || waitpid(child, &outcome, 0) < 0 || outcome)
        return quote_log(job, error);
    return ZT_OK;
}

static void tear_down(void *state) { free(((command_job *)state)->program); }

void add_commands(const recipe *scene, int turntable_views) {
    static const benchmark_type type = {sizeof(command_job), set_up, NULL, run_command, tear_down};
    char *name = format_text("command/%s", scene->name);
    char *turntable = format_text("turntable:%d", turntable_views);
    add_benchmark(name, "render", &type, &(command_job){.scene = *scene});
    add_benchmark(name, turntable, &type,
                  &(command_job){.scene = *scene, .turntable_views = turntable_views});
    free(turntable);
    free(name);
}
