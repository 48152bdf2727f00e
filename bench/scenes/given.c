/* The user's own models, loaded and framed as the ztile command does it. */
#include "harness/failure.h"
#include "scenes/recipes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void release_loaded(void *loaded) {
    release_scene(loaded);
    free(loaded);
}

static void build_given(fixture *setup) {
    view_options options = *setup->recipe.options;
    options.no_cache = true; /* the front ends are timed from the start */
    if (!options.size[0]) {
        options.size[0] = 1920;
        options.size[1] = 1080;
    }
    loaded_scene *loaded = fixture_own(setup, allocate(1, sizeof *loaded), release_loaded);
    zt_frame_desc frame;
    if (load_view(setup->recipe.models, (scene_needs){.appearance = true}, &options, NULL, 0,
                  loaded, &frame)) {
        setup->error.status = ZT_ERROR_FILE; /* they have said why */
        return;
    }
    setup->own_file = setup->recipe.models.words[0];
    setup->frames[setup->view_count++] = (zt_frame_desc){.camera = frame.camera,
                                                         .cull = options.cull,
                                                         .front_face = options.front_face,
                                                         .shading = options.shading};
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
