/* The user's own models, loaded and framed as the ztile command does it. */
#include "harness/failure.h"
#include "scenes/recipes.h"
#include "shared/camera_path.h"
#include "shared/messages.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void release_loaded(void *loaded) {
    release_scene(loaded);
    free(loaded);
}

static int take_views(fixture *setup, const view_options *options, const camera_path *path) {
    fixture_make_views(setup, path->count);
    for (size_t i = 0; i < path->count; i++) {
        const zt_camera *camera = &path->cameras[i];
        /* The peers' targets and the counter of pixels are made for one size. */
        if (camera->width != path->cameras->width || camera->height != path->cameras->height)
            return input_error("%s: a benchmark needs views of one size, and view %zu has another",
                               options->cameras, i);
        setup->frames[i] = (zt_frame_desc){.camera = *camera,
                                           .cull = options->cull,
                                           .front_face = options->front_face,
                                           .shading = options->shading};
    }
    return 0;
}

static void build_given(fixture *setup) {
    view_options options = *setup->recipe.options;
    options.no_cache = true; /* the front ends are timed from the start */
    if (!options.size[0] && !options.cameras) {
        options.size[0] = 1920;
        options.size[1] = 1080;
    }
    loaded_scene *loaded = fixture_own(setup, allocate(1, sizeof *loaded), release_loaded);
    camera_path path;
    const bool failed =
        load_with_camera_path(setup->recipe.models, (scene_needs){.appearance = true}, &options,
                              NULL, loaded, &path) ||
        take_views(setup, &options, &path);
    release_camera_path(&path);
    if (failed) {
        setup->error.status = ZT_ERROR_FILE; /* they have said why */
        return;
    }
    setup->own_file = setup->recipe.models.words[0];
    for (size_t i = 0; i < loaded->model_count && !setup->error.status; i++)
        zt_model_add_to_scene(loaded->models[i], setup->scene, &setup->error);
}

recipe given_recipe(operands models, const view_options *options) {
    recipe made = {.build = build_given, .models = models, .options = options};
    /* Named after the first file, in characters that are plain in JSON, CSV and on a terminal. */
    snprintf(made.name, sizeof made.name, "%s", basename(models.words[0]));
    char *extension = strrchr(made.name + 1, '.');
    if (extension)
        *extension = '\0';
    for (char *c = made.name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-.", *c))
            *c = '_';
    if (!*made.name)
        *made.name = '_';
    return made;
}
