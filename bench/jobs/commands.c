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
    stage *on;
    zt_status status = stage_enter(&job->scene, &on, error);
    if (!status)
        status = scene_file(on, FORMAT_OWN, &job->model, error);
    if (!status)
        status = scratch_path(on, job->turntable_views ? "view-{name}.png" : "picture.png",
                              &job->output, error);
    if (!status)
        status = scratch_path(on, "messages.txt", &job->log, error);
    if (status)
        return status;
    const double pictures = job->turntable_views ? job->turntable_views : 1;
    work->pictures = job->turntable_views;
    work->triangles = pictures * stage_triangles(on);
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

static zt_status run_command(void *state, size_t view, zt_error *error) {
    (void)view;
    const command_job *job = state;
    char views[16], threads[16];
    snprintf(views, sizeof views, "%d", job->turntable_views);
    snprintf(threads, sizeof threads, "%d", zt_default_threads());
    /* One picture has the command's defaults: its list ends before the turntable's options. */
    const char *orbit = job->turntable_views ? "--orbit" : NULL;
    const char *arguments[] = {job->program, "render",    job->model,  "-o",    job->output,
                               "--size",     "1920x1080", "--threads", threads, orbit,
                               views,        "--samples", "1",         NULL};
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
