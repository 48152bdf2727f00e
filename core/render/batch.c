/* Many views, dealt to workers that share the threads. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "render/renderer.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <ztile/batch.h>

typedef struct worker {
    zt_renderer *renderer;
    size_t failed_view;
    zt_error error; /* its status is ZT_OK until a view fails */
} worker;

typedef struct batch {
    const zt_scene *scene;
    const zt_batch_desc *desc;
    worker *workers;
    int worker_count;
    bool outermost; /* the caller is in no OpenMP region of its own */
    atomic_size_t done;
    atomic_bool failed;
} batch;

static int count_workers(const zt_batch_desc *desc, int threads) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t limits[] = {desc->view_count,
                             desc->worker_bytes ? memory / 4 / desc->worker_bytes : SIZE_MAX,
                             desc->max_workers ? (size_t)desc->max_workers : SIZE_MAX};
    size_t workers = (size_t)threads;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        workers = limits[i] < workers ? limits[i] : workers;
    return workers ? (int)workers : 1;
}

/* A lone worker gets the descriptor as it is, to be accepted or refused as any renderer's is. */
static zt_status create_renderers(batch *job, int threads, zt_error *error) {
    zt_status status = ZT_OK;
    for (int i = 0; i < job->worker_count && !status; i++) {
        zt_renderer_desc share = job->desc->renderer;
        if (job->worker_count > 1)
            share.threads = (threads + i) / job->worker_count;
        status = zt_renderer_create(&share, &job->workers[i].renderer, error);
        if (!status)
            job->workers[i].renderer->insists = job->desc->renderer.threads > 0;
    }
    return status;
}

static zt_status run_steps(const batch *job, zt_batch_view *view, zt_error *error) {
    const zt_batch_desc *desc = job->desc;
    zt_status status = desc->begin(desc->context, view, error);
    if (!status)
        status = desc->draw
                     ? desc->draw(desc->context, view, error)
                     : zt_render(view->renderer, job->scene, &view->frame, &view->images, error);
    if (!status && desc->finish)
        status = desc->finish(desc->context, view, error);
    return status;
}

static void report_progress(const batch *job) {
    const zt_progress *progress = &job->desc->progress;
    if (progress->report && job->done)
        progress->report(progress->context, (double)job->done / (double)job->desc->view_count);
}

static void draw_view(void *context, size_t index, int thread) {
    batch *job = context;
    worker *self = &job->workers[thread];
    if (job->failed)
        return;
    /* A worker with several threads opens regions inside the batch's. The setting ends with the
     * batch's region, and does not reach the caller. */
    if (job->outermost && omp_in_parallel())
        omp_set_max_active_levels(2);
    zt_batch_view view = {.index = index, .worker = thread, .renderer = self->renderer};
    self->error.status = run_steps(job, &view, &self->error);
    if (self->error.status) {
        self->failed_view = index;
        job->failed = true;
    } else if (++job->done < job->desc->view_count && thread == 0) {
        report_progress(job);
    }
}

static zt_status draw_views(batch *job, zt_error *error) {
    const bool insisted = zt_insist_on_threads(job->desc->renderer.threads > 0);
    zt_parallel_for(job->worker_count, job->desc->view_count, draw_view, job);
    (void)zt_insist_on_threads(insisted);
    const worker *earliest = NULL;
    for (const worker *one = job->workers; one < job->workers + job->worker_count; one++)
        if (one->error.status && (!earliest || one->failed_view < earliest->failed_view))
            earliest = one;
    if (earliest)
        return zt_fail(error, earliest->error.status, "%s", earliest->error.message);
    report_progress(job);
    return ZT_OK;
}

zt_status zt_render_batch(const zt_scene *scene, const zt_batch_desc *desc, zt_batch_report *report,
                          zt_error *error) {
    if (!desc || !desc->begin || (!scene && !desc->draw))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene, the batch or its first step is NULL");
    if (desc->max_workers < 0)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the number of workers cannot be negative");
    const int requested = desc->renderer.threads, threads = zt_thread_count(requested);
    const bool can_share = requested == 0 || requested == threads;
    batch job = {.scene = scene,
                 .desc = desc,
                 .outermost = omp_get_level() == 0,
                 .worker_count = can_share ? count_workers(desc, threads) : 1};
    job.workers = zt_allocate_zeroed((size_t)job.worker_count, sizeof *job.workers);
    if (!job.workers)
        return zt_out_of_memory(error);
    zt_status status = create_renderers(&job, threads, error);
    if (!status)
        status = draw_views(&job, error);
    if (!status && report) {
        *report = (zt_batch_report){*zt_renderer_describe(job.workers->renderer), job.worker_count};
        report->renderer.threads = threads;
    }
    for (int i = 0; i < job.worker_count; i++)
        zt_renderer_destroy(job.workers[i].renderer);
    free(job.workers);
    return status;
}
