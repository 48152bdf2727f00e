/* One picture from start to end: its frames, its effects and its files. */
#include "render/job.h"
#include "shared/messages.h"

#include <string.h>

scene_needs job_needs(const render_job *job) { return needs_for(&job->options.view, job->drawn); }

zt_frame_desc picture_frame(const render_job *job, const loaded_scene *loaded,
                            const zt_camera *camera) {
    zt_frame_desc frame = describe_frame(&job->options.view, camera);
    light_from_above(loaded, &job->options.view, &frame);
    frame.method = job->options.method;
    if (!(job->drawn & ZT_IMAGE_COLOR))
        frame.samples = 1;
    return frame;
}

int reserve_worker(const render_job *job, render_worker *worker, const zt_frame_desc *frame) {
    const unsigned painted = job->options.patterns[IMAGE_COLOR] ? ZT_IMAGE_COLOR : 0;
    return reserve_images(&worker->images, job->drawn | painted, job->most_pixels, frame->samples);
}

static int draw_frames(render_job *job, const picture *shot, const zt_images *images) {
    zt_frame_desc frame = shot->frame;
    render_team *team = drawing_team(job);
    const size_t repeat = (size_t)job->options.repeat, first = shot->number * repeat;
    int status = 0;
    for (size_t number = first; number < first + repeat && !status; number++) {
        /* Only the first frame is counted, so that the rest run at full speed. */
        frame.measure = job->options.stats && !number ? ZT_MEASURE_COUNTERS : ZT_MEASURE_NOTHING;
        zt_error error;
        const double start_ms = now_ms();
        status =
            team ? team->draw(team, shot->renderer, shot->scene, &frame, images)
                 : checked(zt_render(shot->renderer, shot->scene, &frame, images, &error), &error);
        job->frame_ms[number] = now_ms() - start_ms;
        if (frame.measure)
            memcpy(job->counters, zt_renderer_profile(shot->renderer)->counters,
                   sizeof job->counters);
    }
    return status;
}

static int apply_effects(const render_job *job, render_worker *worker, const picture *shot,
                         const zt_images *images) {
    if (!job->effects.ambient_occlusion && !job->effects.edges)
        return 0;
    zt_error error;
    const double start_ms = now_ms();
    zt_effects_desc effects = job->effects;
    effects.scene = shot->scene;
    const zt_status status =
        zt_apply_effects(shot->renderer, &shot->frame, &effects, images, &error);
    worker->totals.effects_ms += now_ms() - start_ms;
    return checked(status, &error);
}

/* A picture's files appear together or not at all. */
static int write_images(render_job *job, render_worker *worker, const picture *shot) {
    const double start_ms = now_ms();
    const bool lone = job->picture_count == 1 && !job->options.each;
    zt_output *own[IMAGE_COUNT] = {0}, **outputs = lone ? job->pending : own;
    zt_error error;
    zt_status status = worker->images.color.pixels
                           ? zt_show_paint(job->options.show, &shot->frame, &worker->images, &error)
                           : ZT_OK;
    for (int i = 0; i < IMAGE_COUNT && !status; i++) {
        const char *path = job->paths[shot->number * IMAGE_COUNT + (size_t)i];
        const zt_image_file_desc desc = {.image = *image_in(&worker->images, i),
                                         .width = shot->frame.camera.width,
                                         .height = shot->frame.camera.height,
                                         .type = pixel_type_of(i),
                                         .depth_scale = job->options.depth_scale,
                                         .threads = zt_renderer_describe(shot->renderer)->threads};
        if (path && !(status = zt_output_open(path, &outputs[i], &error)))
            status = zt_image_encode(outputs[i], &desc, &error);
    }
    if (status)
        for (int i = 0; i < IMAGE_COUNT; i++)
            zt_output_discard(own[i]);
    else
        status = commit_outputs(own, IMAGE_COUNT, &error);
    worker->totals.write_ms += now_ms() - start_ms;
    return checked(status, &error);
}

int make_picture(render_job *job, render_worker *worker, const picture *shot) {
    const zt_images images = select_images(worker->images, job->drawn);
    int status = draw_frames(job, shot, &images);
    if (status || !writes_pictures(job))
        return status;
    const zt_images shown = select_images(images, job->shown);
    job->sees_nothing[shot->number] = zt_images_are_empty(&shot->frame, &shown);
    status = apply_effects(job, worker, shot, &images);
    return status ? status : write_images(job, worker, shot);
}
