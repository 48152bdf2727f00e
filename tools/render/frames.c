/* Drawing and encoding the views, as the steps of a batch. */
#include "render/job.h"
#include "shared/messages.h"
#include "shared/pixels.h"

#include <stdatomic.h>
#include <string.h>
#include <ztile/batch.h>

/* A generous count of a worker's images and the encoders' copies of them. */
enum { WORKER_BYTES_PER_PIXEL = 64 };

typedef struct worker {
    void *pixels[IMAGE_COUNT];
    double write_ms;
} worker;

typedef struct batch {
    render_job *job;
    worker *workers;
    size_t most_pixels;
    atomic_int status; /* of a step that failed, and has said why */
} batch;

zt_frame_desc view_frame(const render_job *job, size_t view) {
    zt_frame_desc frame = describe_frame(&job->options.view, &job->views.cameras[view]);
    frame.method = job->options.method;
    if (!job->drawn[IMAGE_COLOR])
        frame.samples = 1;
    return frame;
}

/* A worker's images are allocated for its first view, and serve all the rest. */
static int reserve_images(const render_job *job, worker *self, size_t pixels) {
    for (int i = 0; i < IMAGE_COUNT; i++)
        if ((job->drawn[i] || job->options.patterns[i]) && !self->pixels[i] &&
            !(self->pixels[i] =
                  allocate_pixels(pixels, pixel_type_of(i) == ZT_PIXEL_FLOAT3 ? 12 : 4)))
            return out_of_memory();
    return 0;
}

static int draw_frames(render_job *job, const zt_batch_view *view) {
    zt_frame_desc frame = view->frame;
    const zt_scene *scene = job->loaded.scene;
    const size_t repeat = (size_t)job->options.repeat, first = view->index * repeat;
    int status = 0;
    for (size_t number = first; number < first + repeat && !status; number++) {
        /* Only the first frame is counted, so that the rest run at full speed. */
        frame.measure = job->options.stats && !number ? ZT_MEASURE_COUNTERS : ZT_MEASURE_NOTHING;
        zt_error error;
        const double start_ms = now_ms();
        status =
            job->team
                ? job->team->draw(job->team, view->renderer, scene, &frame, &view->images)
                : checked(zt_render(view->renderer, scene, &frame, &view->images, &error), &error);
        job->frame_ms[number] = now_ms() - start_ms;
        if (frame.measure)
            memcpy(job->counters, zt_renderer_profile(view->renderer)->counters,
                   sizeof job->counters);
    }
    return status;
}

/* A view's files appear together or not at all. */
static int write_images(render_job *job, worker *self, const zt_batch_view *view) {
    const zt_frame_desc *frame = &view->frame;
    const double start_ms = now_ms();
    zt_output *own[IMAGE_COUNT] = {0}, **outputs = job->views.count == 1 ? job->pending : own;
    zt_error error;
    zt_images painted = view->images;
    painted.color.pixels = self->pixels[IMAGE_COLOR];
    zt_status status =
        painted.color.pixels ? zt_show_paint(job->options.show, frame, &painted, &error) : ZT_OK;
    for (int i = 0; i < IMAGE_COUNT && !status; i++) {
        const char *path = job->paths[view->index * IMAGE_COUNT + (size_t)i];
        const zt_image_file_desc desc = {.image = {.pixels = self->pixels[i]},
                                         .width = frame->camera.width,
                                         .height = frame->camera.height,
                                         .type = pixel_type_of(i),
                                         .depth_scale = job->options.depth_scale,
                                         .threads = zt_renderer_describe(view->renderer)->threads};
        if (path && !(status = zt_output_open(path, &outputs[i], &error)))
            status = zt_image_encode(outputs[i], &desc, &error);
    }
    if (status)
        for (int i = 0; i < IMAGE_COUNT; i++)
            zt_output_discard(own[i]);
    else
        status = commit_outputs(own, IMAGE_COUNT, &error);
    self->write_ms += now_ms() - start_ms;
    return checked(status, &error);
}

/* The batch needs to know only that a step failed. Its exit status is kept here. */
static zt_status end_step(batch *views, int status) {
    if (status)
        views->status = status;
    return status ? ZT_ERROR_FILE : ZT_OK;
}

static zt_status begin_view(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    batch *views = context;
    worker *self = &views->workers[view->worker];
    const render_job *job = views->job;
    const int status = agree(job->team, reserve_images(job, self, views->most_pixels));
    zt_images *images = &view->images;
    zt_image *const members[IMAGE_COUNT] = {&images->color,   &images->depth,
                                            &images->ids,     &images->instances,
                                            &images->normals, &images->barycentrics};
    for (int i = 0; i < IMAGE_COUNT; i++)
        members[i]->pixels = job->drawn[i] ? self->pixels[i] : NULL;
    view->frame = view_frame(job, view->index);
    return end_step(views, status);
}

static zt_status draw_and_write_view(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    batch *views = context;
    render_job *job = views->job;
    int status = draw_frames(job, view);
    if (!status && job->writes) {
        job->sees_nothing[view->index] = zt_images_are_empty(&view->frame, &view->images);
        status = write_images(job, &views->workers[view->worker], view);
    }
    return end_step(views, agree(job->team, status));
}

static int run_batch(render_job *job, batch *views) {
    views->most_pixels = most_pixels(&job->views);
    progress_bar bar;
    const zt_batch_desc desc = {
        .view_count = job->views.count,
        .begin = begin_view,
        .draw = draw_and_write_view,
        .context = views,
        .renderer = job->options.view.renderer,
        /* Repeated frames are there to be timed, and a team draws in step. */
        .max_workers = job->team || job->options.repeat > 1 ? 1 : 0,
        .worker_bytes = views->most_pixels * WORKER_BYTES_PER_PIXEL,
        .progress = job->views.count > 1 ? start_progress(&bar, "drawing", "the views", 0)
                                         : (zt_progress){0}};
    zt_batch_report report = {0};
    zt_error error;
    const zt_status status = zt_render_batch(job->loaded.scene, &desc, &report, &error);
    end_progress();
    job->renderer = report.renderer;
    job->concurrent_views = report.workers;
    /* If the batch could not start, the rest of a team is waiting to agree on the first view. */
    return status && !views->status ? agree(job->team, checked(status, &error)) : views->status;
}

int draw_views(render_job *job) {
    const int requested = job->options.view.renderer.threads;
    const int threads = requested ? requested : zt_default_threads();
    batch views = {.job = job, .workers = calloc((size_t)threads, sizeof *views.workers)};
    job->frame_ms = calloc(job->views.count * (size_t)job->options.repeat, sizeof *job->frame_ms);
    int status = agree(job->team, job->frame_ms && views.workers ? 0 : out_of_memory());
    if (!status) {
        status = run_batch(job, &views);
        for (int i = 0; i < threads; i++) {
            job->write_ms += views.workers[i].write_ms;
            for (int which = 0; which < IMAGE_COUNT; which++)
                free(views.workers[i].pixels[which]);
        }
    }
    free(views.workers);
    return status;
}
