/* ztile prepare: writes each model's cache. */
#include "commands.h"
#include "shared/messages.h"
#include "shared/models.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <ztile/io/cache.h>

typedef struct prepare_job {
    view_options view;
    size_t memory_bytes;
} prepare_job;

#define AT(field) .offset = offsetof(prepare_job, field)

static const option_spec prepare_options[] = {
    {"memory", "SIZE", "work on disk past this, such as 4G (default: half of all)", OPTION_BYTES,
     AT(memory_bytes)},
    {"cache", "DIR", "put the caches here (default: beside the models)", OPTION_PATH,
     AT(view.cache_folder)},
    {"threads", "N", "(default, and 0: all)", OPTION_INT, AT(view.renderer.threads),
     .most = ZT_MAX_THREADS},
    {0}};

static int read_options(prepare_job *job, int argc, char **argv, operands *models) {
    const command_line line = {
        .usage = "ztile prepare MODEL... [--memory SIZE] [--cache DIR] [options]",
        .about =
            "Writes MODEL.ztile, a cache of the prepared model that the other commands then map\n"
            "in place of reading it. A cache may be deleted at any time.",
        .groups = (const option_group[]){{"Options", prepare_options, job},
                                         {"Loading", loading_options, &job->view},
                                         {0}},
        .operand = "MODEL"};
    return parse_command_line(&line, argc, argv, models);
}

static int prepare_model(const prepare_job *job, const char *model) {
    const double start_ms = now_ms();
    progress_bar bar;
    zt_cache_desc desc = {describe_loading(&job->view), job->memory_bytes};
    desc.load.warn = pass_on_warning;
    desc.load.progress = start_progress(&bar, "preparing", model, 0);
    zt_error error;
    zt_output *output;
    zt_cache_report report;
    const zt_status result = zt_cache_encode(model, &desc, &output, &report, &error);
    end_progress();
    char path[PATH_MAX] = "";
    if (!result)
        (void)snprintf(path, sizeof path, "%s", zt_output_path(output));
    const int status = finish_output(output, result, &error);
    if (!status)
        say("%s: %" PRIu64 " triangles, %.1f MB, in %.2f s", path, report.triangles,
            (double)report.bytes / 1e6, (now_ms() - start_ms) / 1e3);
    return status;
}

int prepare_command(int argc, char **argv) {
    prepare_job job = {.view = default_view_options()};
    operands models;
    int status = read_options(&job, argc, argv, &models);
    if (status)
        return status;
    const char *folder = job.view.cache_folder;
    const bool made_folder = folder && !mkdir(folder, 0777);
    if (folder && !made_folder && errno != EEXIST)
        return input_error("%s: cannot make the folder: %s", folder, strerror(errno));
    /* One bad model does not cost the others their caches. */
    for (size_t i = 0; i < models.count; i++)
        status = prepare_model(&job, models.words[i]) ? EXIT_BAD_INPUT : status;
    if (status && made_folder)
        (void)rmdir(folder); /* unless it holds a cache */
    return status;
}
