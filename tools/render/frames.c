/* The batch that deals a run's views, or with --each its models, to the workers. */
#include "render/job.h"
#include "shared/messages.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <ztile/batch.h>

/* A generous count of a worker's images and the encoders' copies of them. */
enum { WORKER_BYTES_PER_PIXEL = 64 };

typedef struct batch {
    render_job *job;
    render_worker *workers;
    atomic_int status; /* of a step that failed, and has said why */
} batch;

/* The batch needs to know only that a step failed. Its exit status is kept here. */
static zt_status end_step(batch *views, int status) {
    status = agree(drawing_team(views->job), status);
    if (status)
        views->status = status;
    return status ? ZT_ERROR_FILE : ZT_OK;
}

/* A worker's images are allocated for its first view, and serve all the rest. */
static zt_status begin_step(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    batch *views = context;
    const render_job *job = views->job;
    view->frame = view_frame(job, job->options.each ? 0 : view->index);
    return end_step(views, reserve_worker(job, &views->workers[view->worker], &view->frame));
}

static zt_status view_step(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    batch *views = context;
    const picture shot = {view->index, view->renderer, views->job->loaded.scene, view->frame};
    return end_step(views, make_picture(views->job, &views->workers[view->worker], &shot));
}

/* A model that fails does not stop the others. */
static zt_status model_step(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    batch *models = context;
    draw_model_alone(models->job, &models->workers[view->worker], view->renderer,
                     models->job->first_model + view->index);
    return ZT_OK;
}

static int run_batch(render_job *job, batch *views) {
    const bool each = job->options.each;
    const size_t count = each ? job->share.count : job->views.count;
    progress_bar bar;
    const zt_batch_desc desc = {
        .view_count = count,
        .begin = begin_step,
        .draw = each ? model_step : view_step,
        .context = views,
        .renderer = job->options.view.renderer,
        /* Repeated frames are there to be timed, and a team draws in step. */
        .max_workers = drawing_team(job) || job->options.repeat > 1 ? 1 : 0,
        .worker_bytes = job->most_pixels * WORKER_BYTES_PER_PIXEL + job->most_model_bytes,
        .progress = count > 1
                        ? start_progress(&bar, "drawing", each ? "the models" : "the views", 0)
                        : (zt_progress){0}};
    zt_batch_report report = {0};
    zt_error error;
    const zt_status status = zt_render_batch(job->loaded.scene, &desc, &report, &error);
    end_progress();
    job->renderer = report.renderer;
    job->concurrent_views = report.workers;
    /* If the batch could not start, the rest of a team is waiting to agree on the first view. */
    return status && !views->status ? agree(drawing_team(job), checked(status, &error))
                                    : views->status;
}

static void add_totals(render_totals *sum, const render_totals *part) {
    sum->load_ms += part->load_ms;
    sum->prepare_ms += part->prepare_ms;
    sum->effects_ms += part->effects_ms;
    sum->write_ms += part->write_ms;
    sum->triangles += part->triangles;
    sum->prepared |= part->prepared;
    sum->cached |= part->cached;
}

void count_scene(render_totals *totals, const loaded_scene *loaded) {
    add_totals(totals, &(render_totals){.load_ms = loaded->load_ms,
                                        .prepare_ms = loaded->prepare_ms,
                                        .triangles = zt_scene_triangle_count(loaded->scene),
                                        .prepared = loaded->prepared,
                                        .cached = loaded->cached_count > 0});
}

int draw_pictures(render_job *job) {
    const int requested = job->options.view.renderer.threads;
    const int threads = requested ? requested : zt_default_threads();
    batch views = {.job = job, .workers = calloc((size_t)threads, sizeof *views.workers)};
    job->most_pixels = most_pixels(&job->views);
    job->frame_ms = calloc(job->picture_count * (size_t)job->options.repeat, sizeof *job->frame_ms);
    int status = agree(job->team, job->frame_ms && views.workers ? 0 : out_of_memory());
    if (!status) {
        status = run_batch(job, &views);
        for (int i = 0; i < threads; i++) {
            add_totals(&job->totals, &views.workers[i].totals);
            release_images(&views.workers[i].images);
        }
    }
    free(views.workers);
    return status;
}
