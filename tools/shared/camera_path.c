/* Reading a camera file, and placing the cameras where there is none. */
#include "shared/camera_path.h"

#include "shared/messages.h"
#include "shared/pixels.h"

static void note_input(void *context, const char *input) {
    camera_path *path = context;
    path->out_of_memory |= !append_path(&path->inputs, input);
}

static void note_mention(void *context, const char *mentioned) {
    camera_path *path = context;
    path->out_of_memory |= !append_path(&path->mentions, mentioned);
}

static int read_camera_file(const view_options *view, bool warns, camera_path *path) {
    const zt_cameras_desc desc = {
        .width = view->size[0],
        .height = view->size[1],
        .opened = note_input,
        .context = path,
        .mentioned = note_mention,
        .warn = warns ? pass_on_warning : NULL,
        .applied_transform =
            (zt_applied_transform)(ZT_APPLIED_TRANSFORM_KEEP + view->applied_transform)};
    zt_error error;
    return checked(zt_cameras_load(view->cameras, &desc, &path->file, &error), &error);
}

int open_camera_path(const view_options *view, bool warns, camera_path *path) {
    *path = (camera_path){.count = view->orbit ? (size_t)view->orbit : 1};
    if (view->cameras && read_camera_file(view, warns, path))
        return EXIT_BAD_INPUT;
    if (path->file)
        path->count = zt_cameras_count(path->file);
    path->cameras = calloc(path->count, sizeof *path->cameras);
    if (!path->cameras || path->out_of_memory)
        return out_of_memory();
    const int *size = view->size;
    bool size_unused = false;
    for (size_t i = 0; path->file && i < path->count; i++) {
        zt_camera *camera = &path->cameras[i];
        *camera = zt_cameras_view(path->file, i)->camera;
        camera->near_distance = view->near_distance;
        camera->far_distance = view->far_distance;
        size_unused |= size[0] && (camera->width != size[0] || camera->height != size[1]);
    }
    if (size_unused && warns)
        say("warning: %s gives each view its own size, so --size is not used", view->cameras);
    return 0;
}

void release_camera_path(camera_path *path) {
    free_paths(path->mentions.paths, path->mentions.count);
    free_paths(path->inputs.paths, path->inputs.count);
    zt_cameras_destroy(path->file);
    free(path->cameras);
    *path = (camera_path){0};
}

int protect_camera_file(const camera_path *path, const output_list *outputs) {
    int status = 0;
    for (size_t i = 0; i < path->inputs.count && !status; i++)
        status = protect_input(outputs, path->inputs.paths[i]);
    for (size_t i = 0; i < path->mentions.count && !status; i++)
        status = protect_mentioned(outputs, path->mentions.paths[i]);
    return status;
}

int load_with_camera_path(operands models, scene_needs needs, const view_options *view,
                          const output_list *outputs, loaded_scene *loaded, camera_path *path) {
    *loaded = (loaded_scene){0};
    int status = open_camera_path(view, true, path);
    if (!status)
        status = protect_camera_file(path, outputs);
    if (!status)
        status = load_scene(models, needs, view, outputs, loaded);
    if (status || path->file)
        return status;
    const zt_framing_desc framing = framing_for(loaded, view);
    return fit_cameras(loaded->scene, &framing, path->cameras, path->count);
}

size_t most_pixels(const camera_path *path) {
    size_t most = 0;
    for (size_t i = 0; i < path->count; i++)
        if (pixel_count(&path->cameras[i]) > most)
            most = pixel_count(&path->cameras[i]);
    return most;
}

bool has_distortion(const zt_camera *camera) {
    const zt_distortion *lens = &camera->distortion;
    return lens->fisheye || lens->k1 != 0 || lens->k2 != 0 || lens->k3 != 0 || lens->k4 != 0 ||
           lens->k5 != 0 || lens->k6 != 0 || lens->p1 != 0 || lens->p2 != 0;
}
