/* The answers that need the scene: a camera that fits it, a picture, and what a pixel shows. */
#include "page/measures.h"
#include "shared/images.h"
#include "view/workspaces.h"

#include <math.h>
#include <ztile/io/image.h>

enum { IDENTITY = ZT_IMAGE_IDS | ZT_IMAGE_INSTANCES, HANG_UP_CHECK_MS = 5 };

typedef struct drawing {
    request *asked;
    workspace *own;
    zt_renderer_desc renderer;
    const zt_scene *scene;
    zt_frame_desc frame;
    zt_images images;
    _Atomic double next_check_ms;
    atomic_bool hung_up;
} drawing;

/* Nobody wants a frame whose connection has closed, nor a full picture of a camera that has moved
 * on. A draft is finished, since otherwise none would be while the camera moves. */
static bool is_unwanted(void *context) {
    drawing *job = context;
    const double now = now_ms();
    if (now > job->next_check_ms) {
        job->next_check_ms = now + HANG_UP_CHECK_MS;
        if (has_hung_up(job->asked->socket, 0))
            job->hung_up = true;
    }
    const query *asked = &job->asked->query;
    return job->hung_up || (!asked->draft && job->own->newest != asked->serial);
}

static int checked_unless_cancelled(zt_status status, const zt_error *error) {
    return status == ZT_ERROR_CANCELLED ? SUPERSEDED : checked(status, error);
}

static int place_camera(const request *asked, zt_camera *camera) {
    const loaded_scene *loaded = &asked->viewer->loaded;
    const zt_framing_desc framing = framing_for(loaded, &asked->query.view);
    return fit_cameras(loaded->scene, &framing, camera, 1);
}

int answer_fit(request *asked) {
    zt_camera camera;
    const int status = place_camera(asked, &camera);
    if (!status)
        asked->document = json_pack("{s:o, s:f, s:b}", "pose", json_numbers(camera.pose, 12),
                                    "span", camera.height / camera.fy, "orthographic",
                                    camera.projection == ZT_ORTHOGRAPHIC);
    return status;
}

/* Sets up the frame that `ztile render` would draw, and runs `work` when its turn comes. */
static int draw_in_turn(request *asked, int (*work)(drawing *job)) {
    const view_options *view = &asked->query.view;
    drawing job = {.asked = asked, .renderer = view->renderer};
    job.renderer.bin_bytes = asked->viewer->view.renderer.bin_bytes;
    /* Left to choose, a renderer gives up threads to the browser beside it. That makes it slower
     * here, and would belie the laboratory's switch. */
    if (!job.renderer.threads)
        job.renderer.threads = zt_default_threads();
    zt_camera camera;
    int status = place_camera(asked, &camera);
    if (!status)
        status = take_workspace(&asked->query, &job.own);
    if (status)
        return status;
    job.scene = asked->viewer->loaded.scene;
    job.frame = describe_frame(view, &camera);
    light_from_above(&asked->viewer->loaded, view, &job.frame);
    job.frame.method = asked->query.method;
    job.frame.cancellation = (zt_cancellation){is_unwanted, &job};
    status = work(&job);
    return_workspace(job.own);
    return status;
}

/* If memory runs out the document becomes NULL, which the server reports. */
static void add_member(request *asked, const char *key, json_t *value) {
    asked->document = with_member(asked->document, key, value);
}

/* ---- The laboratory's figures ---- */

/* A tile comes once for each stage and pass. */
static json_t *describe_tile_times(const zt_profile *profile) {
    json_t *tiles = json_array();
    for (const zt_event *at = profile->events; at < profile->events + profile->event_count; at++)
        if (at->width)
            tiles = appended(tiles, json_pack("[i, i, i, i, f]", at->x, at->y, at->width,
                                              at->height, at->end_ms - at->begin_ms));
    return tiles;
}

static int measure_overdraw(drawing *job) {
    zt_frame_desc frame = job->frame;
    memset(frame.sun, 0, sizeof frame.sun);
    zt_renderer_desc desc = job->renderer;
    desc.tile_size = overdraw_tile_size(&frame.camera);
    target *own = &job->own->overdraw;
    zt_images images;
    zt_error error;
    int status = ready_target(own, desc, &frame, ZT_IMAGE_IDS, &images);
    if (!status)
        status = checked_unless_cancelled(
            zt_render(own->renderer, job->scene, &frame, &images, &error), &error);
    if (!status)
        add_member(job->asked, "overdraw",
                   describe_overdraw(&frame.camera, zt_renderer_profile(own->renderer),
                                     images.ids.pixels));
    return status;
}

static int add_measures(drawing *job) {
    request *asked = job->asked;
    const zt_profile *profile = zt_renderer_profile(job->own->picture.renderer);
    add_member(asked, "stage_ms", by_stage(profile->stage_ms));
    if (asked->query.overlay == OVERLAY_TILES)
        add_member(asked, "tiles", describe_tile_times(profile));
    /* Ray casting counts neither triangles nor fragments. */
    if (job->frame.method == ZT_METHOD_RAYCAST)
        return 0;
    const zt_funnel funnel = zt_make_funnel(profile);
    add_member(asked, "funnel", describe_funnel(&funnel, ZT_FUNNEL_ROWS));
    return asked->query.overlay == OVERLAY_OVERDRAW ? measure_overdraw(job) : 0;
}

/* ---- Pictures ---- */

static zt_status finish_picture(const drawing *job, const zt_effects_desc *effects,
                                zt_error *error) {
    const query *asked = &job->asked->query;
    zt_renderer *renderer = job->own->picture.renderer;
    zt_status status = ZT_OK;
    if (effects->ambient_occlusion || effects->edges)
        status = zt_apply_effects(renderer, &job->frame, effects, &job->images, error);
    if (!status)
        status = zt_show_paint(asked->show, &job->frame, &job->images, error);
    if (!status && asked->overlay == OVERLAY_CLUSTERS)
        status = zt_tint_clusters(renderer, job->scene, &job->frame, &job->images, error);
    return status;
}

static zt_status encode_picture(const drawing *job, zt_error *error) {
    request *asked = job->asked;
    const zt_image_file_desc desc = {.image = job->images.color,
                                     .width = job->frame.camera.width,
                                     .height = job->frame.camera.height,
                                     .threads = job->renderer.threads,
                                     .draft = asked->query.draft};
    zt_output *output = NULL;
    zt_status status = zt_output_open_memory(desc.draft ? "draft.jpg" : "picture.png",
                                             &asked->image, &asked->image_size, &output, error);
    if (!status)
        status = zt_image_encode(output, &desc, error);
    zt_output_discard(output);
    return status;
}

/* NULL if the images show something. */
static const char *explain_if_empty(const drawing *job, const zt_images *drawn) {
    zt_empty_cause cause;
    return zt_images_are_empty(&job->frame, drawn) &&
                   !zt_explain_empty_view(job->scene, &job->frame, &cause, NULL)
               ? zt_empty_cause_text(cause)
               : NULL;
}

static int make_picture(drawing *job) {
    request *asked = job->asked;
    const query *wanted = &asked->query;
    const zt_effects_desc effects = describe_effects(&wanted->view.look, wanted->show);
    const unsigned kinds = zt_show_inputs(wanted->show) | zt_effects_inputs(&job->frame, &effects) |
                           (wanted->overlay == OVERLAY_CLUSTERS ? IDENTITY : 0);
    job->frame.samples = kinds & ZT_IMAGE_COLOR ? job->frame.samples : 1;
    job->frame.measure = wanted->measure ? ZT_MEASURE_ALL : ZT_MEASURE_NOTHING;
    target *own = &job->own->picture;
    int status = scene_in_color(job->own, job->scene, &wanted->view.look, &job->scene);
    if (!status)
        status =
            ready_target(own, job->renderer, &job->frame, kinds | ZT_IMAGE_COLOR, &job->images);
    if (status)
        return status;

    const zt_images drawn = select_images(job->images, kinds);
    zt_error error;
    const double start_ms = now_ms();
    zt_status result = zt_render(own->renderer, job->scene, &job->frame, &drawn, &error);
    const double drawn_ms = now_ms();
    const char *empty = result || wanted->draft ? NULL : explain_if_empty(job, &drawn);
    if (!result)
        result = finish_picture(job, &effects, &error);
    const double finished_ms = now_ms();
    if (!result)
        result = is_unwanted(job) ? ZT_ERROR_CANCELLED : encode_picture(job, &error);
    if (result)
        return checked_unless_cancelled(result, &error);
    asked->document =
        json_pack("{s:f, s:f, s:f, s:s?}", "draw_ms", drawn_ms - start_ms, "effects_ms",
                  finished_ms - drawn_ms, "encode_ms", now_ms() - finished_ms, "empty", empty);
    return wanted->measure ? add_measures(job) : 0;
}

int answer_frame(request *asked) { return draw_in_turn(asked, make_picture); }

/* ---- Picking ---- */

/* Draws the one pixel, through a camera that is cropped to it. */
static int pick(drawing *job) {
    const number_list *pixel = &job->asked->query.pixel;
    zt_camera *camera = &job->frame.camera;
    const double x = floor(pixel->values[0]), y = floor(pixel->values[1]);
    if (!pixel->given || x < 0 || y < 0 || x >= camera->width || y >= camera->height)
        return usage_error("the pixel is not in the picture");
    camera->cx -= x;
    camera->cy -= y;
    camera->width = camera->height = 1;
    target *own = &job->own->picture;
    zt_images images;
    zt_error error;
    int status = ready_target(own, job->renderer, &job->frame,
                              IDENTITY | ZT_IMAGE_DEPTH | ZT_IMAGE_POSITIONS, &images);
    if (!status)
        status = checked_unless_cancelled(
            zt_render(own->renderer, job->scene, &job->frame, &images, &error), &error);
    if (status)
        return status;
    const int32_t *instance = images.instances.pixels, *triangle = images.ids.pixels;
    const float *depth = images.depth.pixels, *position = images.positions.pixels;
    job->asked->document = *triangle < 0
                               ? json_pack("{s:n}", "hit")
                               : json_pack("{s:{s:i, s:i, s:f, s:[f, f, f]}}", "hit", "instance",
                                           *instance, "triangle", *triangle, "depth", *depth,
                                           "position", position[0], position[1], position[2]);
    return 0;
}

int answer_pick(request *asked) { return draw_in_turn(asked, pick); }
