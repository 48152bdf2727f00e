/* Loading and preparing, with progress and warnings. */
#include "shared/models.h"

#include "shared/messages.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PROGRESS_DELAY_MS = 1000 };

typedef struct input_watch {
    const output_list *outputs;
    atomic_int status;
} input_watch;

void pass_on_warning(void *context, const char *message) {
    (void)context;
    say("warning: %s", message);
}

static void watch_input(void *context, const char *path) {
    input_watch *watch = context;
    if (!watch->status && protect_input(watch->outputs, path))
        watch->status = EXIT_BAD_INPUT;
}

static void watch_mention(void *context, const char *path) {
    input_watch *watch = context;
    if (!watch->status && protect_mentioned(watch->outputs, path))
        watch->status = EXIT_BAD_INPUT;
}

scene_needs needs_for(const view_options *view, unsigned images) {
    const bool lit = images & ZT_IMAGE_COLOR && view->look.lighting != ZT_LIGHTING_NONE;
    /* Flat shading needs no normals, since it takes them from the positions. */
    return (scene_needs){.appearance = images & (ZT_IMAGE_COLOR | ZT_IMAGE_BASE_COLORS),
                         .uvs = images & ZT_IMAGE_UVS,
                         .normals = (lit || images & ZT_IMAGE_NORMALS) &&
                                    view->shading == ZT_SHADING_SMOOTH};
}

zt_load_desc describe_drawn_loading(const view_options *view, scene_needs needs) {
    zt_load_desc desc = describe_loading(view);
    desc.no_appearance = !needs.appearance;
    desc.keep_normals = needs.normals;
    desc.keep_uvs = needs.uvs;
    desc.map = true;
    desc.use_cache = !view->no_cache && view->path == PATH_AUTO;
    return desc;
}

bool is_plain_file(const char *path) {
    struct stat facts;
    return strcmp(path, "/dev/stdin") != 0 && !stat(path, &facts) && S_ISREG(facts.st_mode);
}

static zt_progress progress_unless_hidden(const view_options *view, progress_bar *bar,
                                          const char *verb, const char *subject, double delay_ms) {
    return view->no_progress ? (zt_progress){0} : start_progress(bar, verb, subject, delay_ms);
}

static zt_status finish_scene(loaded_scene *loaded, scene_needs needs, const view_options *view,
                              zt_error *error) {
    const zt_framing_desc framing = {.up_axis = loaded->up_axis};
    zt_status status = zt_framing_up(loaded->scene, &framing, loaded->up, error);
    const size_t colored = view->look.color[3] ? zt_scene_instance_count(loaded->scene) : 0;
    for (size_t i = 0; i < colored && !status; i++)
        status = zt_scene_set_color(loaded->scene, i, ZT_COLORING_REPLACE, view->look.color, error);
    if (!status && needs.normals)
        status = zt_scene_add_missing_normals(
            loaded->scene, &(zt_prepare_desc){.threads = view->renderer.threads}, error);
    return status;
}

/* As `checked`, for work that `ztile prepare` can do in bounded memory. */
static int checked_with_advice(zt_status status, const zt_error *error) {
    if (status != ZT_ERROR_MEMORY)
        return checked(status, error);
    return input_error("%s; 'ztile prepare MODEL' works on disk, and writes a cache that is drawn "
                       "in little memory",
                       error->message);
}

/* Only these formats are read in bounded memory, when they are prepared. */
static bool is_read_out_of_core(const char *path) {
    return !fnmatch("*.@(ply|stl|obj|off)?(.gz)", path, FNM_EXTMATCH | FNM_CASEFOLD);
}

int load_scene(operands paths, scene_needs needs, const view_options *view,
               const output_list *outputs, loaded_scene *loaded) {
    const double start_ms = now_ms();
    *loaded = (loaded_scene){.models = calloc(paths.count + 1, sizeof(zt_model *))};
    if (!loaded->models)
        return out_of_memory();
    input_watch watch = {outputs, 0};
    for (size_t i = 0; i < paths.count; i++)
        watch_input(&watch, paths.words[i]);
    zt_load_desc desc = describe_drawn_loading(view, needs);
    desc.texture_bytes_in_use = &(size_t){0};
    desc.warn = pass_on_warning;
    desc.opened = watch_input;
    desc.mentioned = watch_mention;
    desc.context = &watch;
    zt_error error;
    zt_status status = zt_scene_create(&loaded->scene, &error);
    for (size_t i = 0; i < paths.count && !status && !watch.status; i++) {
        progress_bar bar;
        desc.progress = progress_unless_hidden(view, &bar, "loading", paths.words[i],
                                               start_ms + PROGRESS_DELAY_MS - now_ms());
        status = zt_model_load(paths.words[i], &desc, &loaded->models[i], &error);
        if (status && !watch.status && !is_read_out_of_core(paths.words[i]))
            return checked(status, &error);
        if (status)
            break;
        const zt_model *model = loaded->models[loaded->model_count++];
        const zt_up_axis up_axis = zt_model_up_axis(model);
        loaded->up_axis = !i || up_axis == loaded->up_axis ? up_axis : ZT_UP_PLUS_Y;
        loaded->cached_count += zt_model_is_cached(model);
        status =
            zt_model_add_to_scene_at(model, loaded->scene, operand_transform(paths, i), &error);
        if (desc.progress.report)
            end_progress();
    }
    if (!status && !watch.status)
        status = finish_scene(loaded, needs, view, &error);
    loaded->load_ms = now_ms() - start_ms;
    return watch.status ? watch.status : checked_with_advice(status, &error);
}

zt_framing_desc framing_for(const loaded_scene *loaded, const view_options *view) {
    zt_framing_desc framing = describe_framing(view);
    framing.up_axis = loaded->up_axis;
    return framing;
}

void light_from_above(const loaded_scene *loaded, const view_options *view, zt_frame_desc *frame) {
    memcpy(frame->up, view->look.sky.given ? view->look.sky.values : loaded->up, sizeof frame->up);
}

int load_view(operands paths, scene_needs needs, const view_options *view,
              const char *const *outputs, size_t output_count, loaded_scene *loaded,
              zt_frame_desc *frame) {
    *loaded = (loaded_scene){0};
    *frame = describe_frame(view, &(zt_camera){0});
    output_list listed;
    int status = list_outputs(outputs, output_count, true, &listed);
    if (!status)
        status = load_scene(paths, needs, view, &listed, loaded);
    release_outputs(&listed);
    light_from_above(loaded, view, frame);
    const zt_framing_desc framing = framing_for(loaded, view);
    return status ? status : fit_cameras(loaded->scene, &framing, &frame->camera, 1);
}

void release_scene(loaded_scene *loaded) {
    zt_scene_destroy(loaded->scene);
    for (size_t i = 0; i < loaded->model_count; i++)
        zt_model_destroy(loaded->models[i]);
    free(loaded->models);
    *loaded = (loaded_scene){0};
}

/* Glass is blended whatever its alpha mode. */
static bool has_alpha_mode(const zt_model *model, zt_alpha_mode mode) {
    for (size_t i = 0; i < zt_model_mesh_count(model); i++) {
        const zt_mesh_desc *mesh = zt_mesh_describe(zt_model_mesh(model, i));
        for (size_t material = 0; material < mesh->material_count; material++)
            if (mesh->materials[material].alpha_mode == mode ||
                (mode == ZT_ALPHA_BLEND && mesh->materials[material].transmission.factor[0] > 0))
                return true;
    }
    return false;
}

size_t find_alpha_mode(const loaded_scene *loaded, zt_alpha_mode mode) {
    size_t number = 0;
    while (number < loaded->model_count && !has_alpha_mode(loaded->models[number], mode))
        number++;
    return number;
}

int prepare_scene(loaded_scene *loaded, const view_options *view, const zt_frame_desc *frame,
                  size_t frame_count) {
    if (view->path == PATH_STREAM ||
        (loaded->cached_count && loaded->cached_count == loaded->model_count) ||
        (view->path == PATH_AUTO && !zt_worth_preparing(loaded->scene, frame, frame_count)))
        return 0;
    const double start_ms = now_ms();
    progress_bar bar;
    const zt_prepare_desc desc = {.threads = view->renderer.threads,
                                  .progress = progress_unless_hidden(
                                      view, &bar, "preparing", "the scene", PROGRESS_DELAY_MS)};
    zt_error error;
    const zt_status status = zt_scene_prepare(loaded->scene, &desc, &error);
    if (desc.progress.report)
        end_progress();
    loaded->prepared = !status;
    loaded->prepare_ms += now_ms() - start_ms;
    return checked_with_advice(status, &error);
}
