/* Whole frames, drawn by ztile and by its peers. */
#include "harness/benchmark.h"
#include "harness/failure.h"
#include "jobs/jobs.h"
#include "peers/peer.h"
#include "shared/camera_path.h"

#include <stdlib.h>
#include <string.h>

typedef struct frame_job {
    recipe scene;
    int color_samples; /* 0 for depth and ids */
    bool unculled, sunlit;

    zt_method method;
    bool stream;
    zt_renderer_desc settings;
    const peer_type *peer_type;

    fixture *setup;
    zt_renderer *renderer;
    picture drawn;
    void *peer;
} frame_job;

static zt_frame_desc describe_view(const frame_job *job, size_t view) {
    zt_frame_desc frame = job->setup->frames[view];
    frame.method = job->method;
    frame.stream = job->stream;
    frame.samples = job->color_samples;
    frame.cull = job->unculled ? ZT_CULL_NONE : frame.cull;
    if (job->sunlit)
        memcpy(frame.sun, (const double[3]){0.3, 1, 0.25}, sizeof frame.sun);
    memcpy(frame.background, background_color, sizeof frame.background);
    return frame;
}

static zt_status enter(frame_job *job, workload *work, zt_error *error) {
    const zt_status status = fixture_enter(&job->scene, &job->setup, error);
    if (status)
        return status;
    work->views = job->setup->view_count;
    work->triangles = fixture_triangles(job->setup);
    work->pixels = fixture_pixels(job->setup);
    return job->color_samples ? zt_scene_add_missing_normals(job->setup->scene, NULL, error)
                              : ZT_OK;
}

/* ---- ztile ---- */

static zt_status set_up_ztile(void *state, workload *work, zt_error *error) {
    frame_job *job = state;
    zt_status status = enter(job, work, error);
    if (!status && !job->stream)
        status = zt_scene_prepare(job->setup->scene, NULL, error);
    if (status)
        return status;
    if (job->method == ZT_METHOD_PRIORITY)
        work->rounds = 2;
    const zt_camera *camera = &job->setup->frames->camera;
    job->drawn = picture_create(camera->width, camera->height, job->color_samples);
    return zt_renderer_create(&job->settings, &job->renderer, error);
}

static zt_status step_ztile(void *state, size_t view, zt_error *error) {
    const frame_job *job = state;
    const zt_frame_desc frame = describe_view(job, view);
    zt_images images = picture_images(&job->drawn);
    images.instances.pixels = NULL;
    return zt_render(job->renderer, job->setup->scene, &frame, &images, error);
}

static void tear_down_ztile(void *state) {
    frame_job *job = state;
    zt_renderer_destroy(job->renderer);
    picture_destroy(&job->drawn);
}

static const benchmark_type ztile_frames = {sizeof(frame_job), set_up_ztile, NULL, step_ztile,
                                            tear_down_ztile};

/* ---- Peers ---- */

static zt_status set_up_peer(void *state, workload *work, zt_error *error) {
    frame_job *job = state;
    zt_status status = enter(job, work, error);
    if (status)
        return status;
    for (size_t view = 0; view < work->views; view++)
        if (has_distortion(&job->setup->frames[view].camera))
            return fail(error, ZT_ERROR_UNSUPPORTED,
                        "left out: %s is not set up for lens distortion", job->peer_type->name);
    const peer_desc desc = {.scene = job->setup->scene,
                            .frame = describe_view(job, 0),
                            .color = job->color_samples,
                            .texture = job->setup->texture,
                            .texture_desc = job->setup->texture_desc,
                            .isa = job->settings.isa};
    status = peer_create(job->peer_type, &desc, &job->peer, error);
    counter *disagreeing = &work->counters[0];
    disagreeing->name = "disagreeing_pixels";
    for (size_t view = 0; view < work->views && !status; view++) {
        agreement counts;
        status = peer_compare(job->peer_type, job->peer, &desc, &job->setup->frames[view].camera,
                              &counts, error);
        if (status)
            break;
        if (counts.disagreeing > allowed_disagreement(counts, job->color_samples))
            return fail(error, ZT_ERROR_FORMAT,
                        "%s's picture of view %zu disagrees with ztile's in %zu pixels of %zu",
                        job->peer_type->name, view, counts.disagreeing, counts.covered);
        disagreeing->value += (double)counts.disagreeing / (double)work->views;
    }
    if (!status)
        work->label = job->peer_type->describe(job->peer);
    return status;
}

static zt_status step_peer(void *state, size_t view, zt_error *error) {
    (void)error;
    const frame_job *job = state;
    job->peer_type->draw(job->peer, &job->setup->frames[view].camera);
    return ZT_OK;
}

static void tear_down_peer(void *state) {
    const frame_job *job = state;
    if (job->peer)
        job->peer_type->destroy(job->peer);
}

static const benchmark_type peer_frames = {sizeof(frame_job), set_up_peer, NULL, step_peer,
                                           tear_down_peer};

/* ---- Choosing the contestants ---- */

static void add_contestant(const frame_job *job, const benchmark_type *type,
                           const char *contestant) {
    char *name = job->color_samples
                     ? format_text("frame/%s/color:%d%s", job->scene.name, job->color_samples,
                                   job->sunlit ? "/sun" : "")
                     : format_text("frame/%s%s", job->scene.name, job->unculled ? "/unculled" : "");
    add_benchmark(name, contestant, type, job);
    free(name);
}

static void add_peer(frame_job job, const peer_type *peer) {
    job.peer_type = peer;
    if (peer && suits_peers(&job.scene))
        add_contestant(&job, &peer_frames, peer->name);
}

static void add_ztile(frame_job job, zt_isa isa, int threads) {
    const char *way = job.method != ZT_METHOD_ZBUFFER ? zt_method_name(job.method)
                      : job.stream                    ? "stream"
                                                      : "prepared";
    job.settings.isa = isa;
    job.settings.threads = threads;
    char *contestant = format_text("%s/%s/threads:%d", way, zt_isa_name(isa), threads);
    add_contestant(&job, &ztile_frames, contestant);
    free(contestant);
}

static void add_variants(frame_job job, frame_plan plan) {
    zt_isa widest = job.settings.isa;
    for (zt_isa isa = ZT_ISA_SCALAR; !job.settings.isa && isa < ZT_ISA_COUNT; isa++)
        widest = zt_isa_available(isa) ? isa : widest;
    const int all = zt_default_threads();
    for (zt_isa isa = ZT_ISA_SCALAR; plan.isas && !job.settings.isa && isa < widest; isa++)
        if (zt_isa_available(isa))
            add_ztile(job, isa, all);
    for (int threads = 1; plan.threads && threads < all; threads *= 2)
        add_ztile(job, widest, threads);
    add_ztile(job, widest, all);
}

static void add_front_ends(frame_job job, frame_plan plan, front_end path) {
    job.stream = true;
    if (!plan.no_stream && path != PATH_PREPARED)
        add_variants(job, plan);
    job.stream = false;
    if (path != PATH_STREAM)
        add_variants(job, plan);
}

static void add_method(frame_job job, zt_method method) {
    job.method = method;
    job.stream = method != ZT_METHOD_RAYCAST;
    add_variants(job, (frame_plan){0});
}

void add_frames(const recipe *scene, frame_plan plan, const view_options *options) {
    frame_job job = {.scene = *scene, .settings = options->renderer};
    const peer_type *llvmpipe = plan.no_stream ? NULL : llvmpipe_peer;
    add_front_ends(job, plan, options->path);
    if (plan.raycast)
        add_method(job, ZT_METHOD_RAYCAST);
    if (plan.ordered) {
        add_method(job, ZT_METHOD_BACKFACE);
        add_method(job, ZT_METHOD_PAINTER);
    }
    if (plan.priority)
        add_method(job, ZT_METHOD_PRIORITY);
    add_peer(job, llvmpipe);
    add_peer(job, plan.no_stream ? NULL : llvmpipe_depth_peer);
    add_peer(job, embree_peer);

    const frame_plan widest_only = {.no_stream = plan.no_stream};
    job.unculled = true;
    if (plan.unculled)
        add_front_ends(job, widest_only, options->path);
    job.unculled = false;
    const int sample_counts[] = {1, plan.color_samples};
    for (int i = 0; i < 2 && i < plan.color_samples; i++) {
        job.color_samples = sample_counts[i];
        add_front_ends(job, widest_only, options->path);
        add_peer(job, llvmpipe);
    }
    job.sunlit = true;
    if (plan.color_samples)
        add_front_ends(job, widest_only, options->path);
}

zt_status draw_first_view(const fixture *setup, bool color, picture *drawn, zt_error *error) {
    zt_frame_desc frame = setup->frames[0];
    memcpy(frame.background, default_view_options().background, sizeof frame.background);
    *drawn = picture_create(frame.camera.width, frame.camera.height, color);
    zt_status status = color ? zt_scene_add_missing_normals(setup->scene, NULL, error) : ZT_OK;
    if (!status && zt_worth_preparing(setup->scene, &frame, 1))
        status = zt_scene_prepare(setup->scene, NULL, error);
    return status ? status : picture_draw(drawn, setup->scene, &frame, error);
}
