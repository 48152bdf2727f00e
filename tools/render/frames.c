/* Drawing and encoding the views. Encoding an image keeps only one core busy, so several views are
 * drawn at once, each by a worker with a renderer and images of its own. */
#include "render/job.h"
#include "shared/messages.h"
#include "shared/pixels.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A generous count of a worker's images and the encoders' copies of them. */
enum { WORKER_BYTES_PER_PIXEL = 64 };

typedef struct worker {
    render_job *job;
    zt_renderer *renderer;
    void *pixels[LAYER_COUNT];
    double write_ms;
} worker;

zt_frame_desc view_frame(const render_job *job, size_t view) {
    zt_frame_desc frame = describe_frame(&job->options.view, &job->cameras[view]);
    frame.method = job->options.method;
    if (!job->drawn[LAYER_COLOR])
        frame.samples = 1;
    return frame;
}

static int start_worker(worker *self, int threads, size_t most_pixels) {
    const render_job *job = self->job;
    for (int i = 0; i < LAYER_COUNT; i++)
        if ((job->drawn[i] || job->options.patterns[i]) &&
            !(self->pixels[i] =
                  allocate_pixels(most_pixels, layer_type(i) == ZT_PIXEL_FLOAT3 ? 12 : 4)))
            return out_of_memory();
    zt_renderer_desc desc = job->options.view.renderer;
    desc.threads = threads;
    zt_error error;
    return checked(zt_renderer_create(&desc, &self->renderer, &error), &error);
}

static int draw_frames(const worker *self, size_t view, zt_frame_desc frame) {
    render_job *job = self->job;
    zt_images images = {0};
    zt_image *const layers[LAYER_COUNT] = {&images.color,   &images.depth,
                                           &images.ids,     &images.instances,
                                           &images.normals, &images.barycentrics};
    for (int i = 0; i < LAYER_COUNT; i++)
        layers[i]->pixels = job->drawn[i] ? self->pixels[i] : NULL;
    const zt_scene *scene = job->loaded.scene;
    const size_t repeat = (size_t)job->options.repeat;
    int status = 0;
    for (size_t number = view * repeat; number < (view + 1) * repeat && !status; number++) {
        /* Only the first frame is counted, so that the rest run at full speed. */
        frame.measure = job->options.stats && !number ? ZT_MEASURE_COUNTERS : ZT_MEASURE_NOTHING;
        zt_error error;
        const double start_ms = now_ms();
        status = job->team
                     ? job->team->draw(job->team, self->renderer, scene, &frame, &images)
                     : checked(zt_render(self->renderer, scene, &frame, &images, &error), &error);
        job->frame_ms[number] = now_ms() - start_ms;
        if (frame.measure)
            memcpy(job->counters, zt_renderer_profile(self->renderer)->counters,
                   sizeof job->counters);
    }
    return status;
}

/* A view's files appear together or not at all. */
static int write_images(worker *self, size_t view, const zt_frame_desc *frame) {
    render_job *job = self->job;
    const double start_ms = now_ms();
    if (job->options.patterns[LAYER_COLOR])
        paint_picture(job->options.show, frame, self->pixels);
    zt_output *own[LAYER_COUNT] = {0}, **outputs = job->view_count == 1 ? job->pending : own;
    zt_error error;
    zt_status status = ZT_OK;
    for (int i = 0; i < LAYER_COUNT && !status; i++) {
        const char *path = job->paths[view * LAYER_COUNT + (size_t)i];
        const zt_image_file_desc desc = {.image = {.pixels = self->pixels[i]},
                                         .width = frame->camera.width,
                                         .height = frame->camera.height,
                                         .type = layer_type(i),
                                         .depth_scale = job->options.depth_scale};
        if (path && !(status = zt_output_open(path, &outputs[i], &error)))
            status = zt_image_encode(outputs[i], &desc, &error);
    }
    if (status)
        for (int i = 0; i < LAYER_COUNT; i++)
            zt_output_discard(own[i]);
    else
        status = commit_outputs(own, LAYER_COUNT, &error);
    self->write_ms += now_ms() - start_ms;
    return checked(status, &error);
}

typedef struct view_queue {
    atomic_size_t next;
    atomic_int status;
    size_t done, most_pixels;
    zt_progress progress;
} view_queue;

static void work(render_job *job, view_queue *queue, int threads) {
    worker self = {.job = job};
    int status = agree(job->team, start_worker(&self, threads, queue->most_pixels));
    for (size_t view; !status && !queue->status && (view = queue->next++) < job->view_count;) {
        const zt_frame_desc frame = view_frame(job, view);
        status = draw_frames(&self, view, frame);
        if (!status && job->writes)
            status = write_images(&self, view, &frame);
        status = agree(job->team, status);
#pragma omp critical(render_results)
        if (queue->progress.report && job->view_count > 1 && !status)
            queue->progress.report(queue->progress.context,
                                   (double)++queue->done / (double)job->view_count);
    }
    if (status)
        queue->status = status;
#pragma omp critical(render_results)
    if (self.renderer) {
        job->write_ms += self.write_ms;
        job->renderer.isa = zt_renderer_describe(self.renderer)->isa;
        job->renderer.threads += zt_renderer_describe(self.renderer)->threads;
        job->concurrent_views++;
    }
    zt_renderer_destroy(self.renderer);
    for (int i = 0; i < LAYER_COUNT; i++)
        free(self.pixels[i]);
}

/* Repeated frames are there to be timed, and a team draws in step, so both take one at a time. */
static int count_workers(const render_job *job, int threads, size_t most_pixels) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t fitting = memory / 4 / (most_pixels * WORKER_BYTES_PER_PIXEL + 1);
    size_t workers = job->view_count < (size_t)threads ? job->view_count : (size_t)threads;
    workers = workers < fitting ? workers : fitting;
    return job->team || job->options.repeat > 1 || !workers ? 1 : (int)workers;
}

int draw_views(render_job *job) {
    job->frame_ms = calloc(job->view_count * (size_t)job->options.repeat, sizeof *job->frame_ms);
    if (agree(job->team, job->frame_ms ? 0 : out_of_memory()))
        return EXIT_BAD_INPUT;
    progress_bar bar;
    view_queue queue = {.progress = start_progress(&bar, "drawing", "the views", 0)};
    for (size_t i = 0; i < job->view_count; i++)
        if (pixel_count(&job->cameras[i]) > queue.most_pixels)
            queue.most_pixels = pixel_count(&job->cameras[i]);

    const int requested = job->options.view.renderer.threads;
    const int threads = requested ? requested : zt_default_threads();
    const int workers = count_workers(job, threads, queue.most_pixels);
    if (workers == 1) {
        work(job, &queue, threads);
    } else {
        omp_set_max_active_levels(2); /* for fewer views than threads */
#pragma omp parallel num_threads(workers)
        work(job, &queue, (threads + omp_get_thread_num()) / workers);
    }
    end_progress();
    return queue.status;
}
