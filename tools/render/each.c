/* --each: every model alone, in a scene of its own. One that fails does not stop the others. */
#include "render/job.h"
#include "shared/messages.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A generous count of the memory that a loaded model takes, for each byte of its file. */
enum { BYTES_PER_FILE_BYTE = 16 };

/* ---- Before anything is written ---- */

typedef struct survey {
    render_job *job;
    bool reads_textures;
} survey;

/* Gives up the model that has an output at `path`, if `protect` refuses that output. */
static void keep_safe(render_job *job, const char *path,
                      int (*protect)(const output_list *, const char *)) {
    size_t number;
    if (!find_output_number(&job->outputs, path, &number))
        return;
    const size_t model = number / IMAGE_COUNT / job->views.count;
    /* The statistics are numbered after the last model's images, and have the last flag. */
    if (job->failed[model] == 0 && protect(&job->outputs, path))
        job->failed[model] = 1;
}

static void hear_opened(void *context, const char *path) {
    keep_safe(((survey *)context)->job, path, protect_input);
}

/* The survey opens no textures, so it takes those that are named for those that will be read. */
static void hear_mentioned(void *context, const char *path) {
    const survey *self = context;
    keep_safe(self->job, path, self->reads_textures ? protect_input : protect_mentioned);
}

static bool names_other_files(const char *path) {
    return fnmatch("*.@(stl|off|3mf)?(.gz)", path, FNM_EXTMATCH | FNM_CASEFOLD) != 0;
}

/* A model that cannot be read is reported when its turn comes. */
static void protect_companions(render_job *job, const char *path) {
    survey self = {job, job_needs(job).appearance};
    zt_load_desc desc = describe_drawn_loading(&job->options.view, (scene_needs){0});
    desc.opened = hear_opened;
    desc.mentioned = hear_mentioned;
    desc.context = &self;
    zt_model *model = NULL;
    if (!zt_model_load(path, &desc, &model, NULL))
        zt_model_destroy(model);
}

static void protect_default_names(render_job *job, size_t model) {
    const size_t first = model * job->views.count;
    for (size_t i = first; i < first + job->views.count && job->failed[model] == 0; i++)
        if (check_default_name(job->paths[i * IMAGE_COUNT + IMAGE_COLOR]))
            job->failed[model] = 1;
}

/* One model's picture may have the path of another's texture, and be written before that model is
 * read. So if any output would replace a file, the models are first read for the files they name.
 */
int survey_models(render_job *job) {
    const size_t count = job->options.models.count;
    job->failed = calloc(count + 1, sizeof *job->failed);
    const int status = agree(job->team, job->failed ? 0 : out_of_memory());
    if (status)
        return status;
    const bool replaces = any_output_exists(&job->outputs);
    for (size_t i = 0; i < job->share.count; i++) {
        const char *path = job->share.words[i];
        keep_safe(job, path, protect_input);
        if (job->options.patterns[IMAGE_COLOR] == job->default_pattern)
            protect_default_names(job, job->first_model + i);
        struct stat file;
        if (!is_plain_file(path) || stat(path, &file))
            continue;
        if (replaces && names_other_files(path))
            protect_companions(job, path);
        if ((size_t)file.st_size * BYTES_PER_FILE_BYTE > job->most_model_bytes)
            job->most_model_bytes = (size_t)file.st_size * BYTES_PER_FILE_BYTE;
    }
    if (job->team)
        job->team->maxima(job->failed, (int)count + 1);
    return job->failed[count] > 0 ? EXIT_BAD_INPUT : 0;
}

/* ---- Drawing ---- */

static void warn_if_unseen(const render_job *job, const picture *shot, const char *path) {
    zt_empty_cause cause = ZT_EMPTY_INVISIBLE;
    (void)zt_explain_empty_view(shot->scene, &shot->frame, &cause, NULL);
    char lead[PATH_MAX + 32];
    (void)snprintf(lead, sizeof lead, "a view of %s sees nothing", path);
    warn_of_empty_view(lead, cause, &job->options.view, job->options.view.cameras);
}

static int draw_model_views(render_job *job, render_worker *worker, zt_renderer *renderer,
                            size_t model, const view_options *view, loaded_scene *loaded) {
    const size_t count = job->views.count;
    zt_camera *fitted = job->views.file ? NULL : calloc(count, sizeof *fitted);
    const zt_camera *cameras = job->views.file ? job->views.cameras : fitted;
    if (!cameras)
        return out_of_memory();
    const zt_framing_desc framing = framing_for(loaded, view);
    int status = fitted ? fit_cameras(loaded->scene, &framing, fitted, count) : 0;
    picture shot = {.renderer = renderer, .scene = loaded->scene};
    shot.frame = picture_frame(job, loaded, cameras);
    if (!status)
        status = prepare_scene(loaded, view, &shot.frame, count * (size_t)job->options.repeat);
    bool warned = false;
    for (size_t i = 0; i < count && !status; i++) {
        shot.number = model * count + i;
        shot.frame.camera = cameras[i];
        status = make_picture(job, worker, &shot);
        if (!status && job->sees_nothing[shot.number] && !warned) {
            warn_if_unseen(job, &shot, job->options.models.words[model]);
            warned = true;
        }
    }
    free(fitted);
    return status;
}

void draw_model_alone(render_job *job, render_worker *worker, zt_renderer *renderer, size_t model) {
    const operands alone = some_operands(job->options.models, model, 1);
    view_options view = job->options.view;
    view.renderer.threads = zt_renderer_describe(renderer)->threads;
    view.no_progress = true;
    /* A pipe can be read only once, so the survey has not seen the files that it names. */
    const output_list *unsurveyed = is_plain_file(alone.words[0]) ? NULL : &job->outputs;
    loaded_scene loaded = {0};
    int status = job->failed[model] > 0
                     ? EXIT_BAD_INPUT
                     : load_scene(alone, job_needs(job), &view, unsurveyed, &loaded);
    if (!status)
        status = draw_model_views(job, worker, renderer, model, &view, &loaded);
    if (status) {
        job->failed[model] = 1;
        say("%s is not drawn", alone.words[0]);
    } else {
        count_scene(&worker->totals, &loaded);
    }
    release_scene(&loaded);
}
