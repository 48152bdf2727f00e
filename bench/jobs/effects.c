/* Ambient occlusion and edges over a frame's finished images. */
#include "harness/benchmark.h"
#include "harness/failure.h"
#include "jobs/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <ztile/effects.h>

typedef struct effects_job {
    recipe scene;
    zt_effects_desc effects;

    zt_renderer *renderer;
    zt_frame_desc frame;
    zt_images images;
    void *drawn_colors;
    size_t pixels;
} effects_job;

static zt_status set_up(void *state, workload *work, zt_error *error) {
    effects_job *job = state;
    fixture *setup;
    zt_status status = fixture_enter(&job->scene, &setup, error);
    if (status)
        return status;
    job->frame = setup->frames[0];
    job->frame.samples = 4;
    work->pixels = fixture_pixels(setup);
    job->pixels = (size_t)work->pixels;
    job->drawn_colors = calloc(job->pixels, 4);
    job->images = (zt_images){.color.pixels = calloc(job->pixels, 4),
                              .depth.pixels = calloc(job->pixels, sizeof(float)),
                              .normals.pixels = calloc(job->pixels, sizeof(float[3]))};
    if (!job->drawn_colors || !job->images.color.pixels || !job->images.depth.pixels ||
        !job->images.normals.pixels)
        return fail(error, ZT_ERROR_MEMORY, "out of memory");
    status = zt_scene_add_missing_normals(setup->scene, 0, error);
    if (!status)
        status = zt_renderer_create(NULL, &job->renderer, error);
    if (!status)
        status = zt_render(job->renderer, setup->scene, &job->frame, &job->images, error);
    memcpy(job->drawn_colors, job->images.color.pixels, 4 * job->pixels);
    return status;
}

static zt_status restore_colors(void *state, zt_error *error) {
    (void)error;
    const effects_job *job = state;
    memcpy(job->images.color.pixels, job->drawn_colors, 4 * job->pixels);
    return ZT_OK;
}

static zt_status apply(void *state, size_t view, zt_error *error) {
    (void)view;
    const effects_job *job = state;
    return zt_apply_effects(job->renderer, &job->frame, &job->effects, &job->images, error);
}

static void tear_down(void *state) {
    const effects_job *job = state;
    zt_renderer_destroy(job->renderer);
    free(job->drawn_colors);
    free(job->images.color.pixels);
    free(job->images.depth.pixels);
    free(job->images.normals.pixels);
}

void add_effects(const recipe *scene) {
    static const benchmark_type type = {sizeof(effects_job), set_up, restore_colors, apply,
                                        tear_down};
    char *name = format_text("effects/%s", scene->name);
    add_benchmark(name, "ambient-occlusion", &type,
                  &(effects_job){.scene = *scene, .effects.ambient_occlusion = true});
    add_benchmark(name, "edges", &type, &(effects_job){.scene = *scene, .effects.edges = true});
    free(name);
}
