/* The models of a command line, loaded into one scene. */
#ifndef TOOLS_SHARED_MODELS_H
#define TOOLS_SHARED_MODELS_H

#include "shared/outputs.h"
#include "shared/view.h"

/* What will be drawn beyond depth and ids, so that nothing else is read or computed. */
typedef struct scene_needs {
    bool appearance; /* colours and textures */
    bool normals;    /* the file's own, or computed ones for meshes that have none */
} scene_needs;

typedef struct loaded_scene {
    zt_scene *scene;
    zt_model **models;
    size_t model_count;
    zt_up_axis up_axis; /* of every model, or +Y if they differ */
    bool prepared;
    size_t cached_count; /* of the models */
    double load_ms, prepare_ms;
} loaded_scene;

/* Flat shading needs no normals, since it takes them from the positions. */
static inline scene_needs needs_for(const view_options *view, bool color, bool normal_image) {
    return (scene_needs){color, (color || normal_image) && view->shading == ZT_SHADING_SMOOTH};
}

/* Refuses a model that is, reads or names one of `outputs`, which may be NULL. `view` gives the
 * threads and the loading options. Release the scene whatever the result. */
int load_scene(operands paths, scene_needs needs, const view_options *view,
               const output_list *outputs, loaded_scene *loaded);
void release_scene(loaded_scene *loaded);

/* Starts a command that draws one view: checks its outputs, loads the models and places the camera.
 * NULL outputs are skipped. Release the scene whatever the result. */
int load_view(operands paths, scene_needs needs, const view_options *view,
              const char *const *outputs, size_t output_count, loaded_scene *loaded,
              zt_frame_desc *frame);

/* For zt_load_desc. */
void pass_on_warning(void *context, const char *message);

/* Gives smooth normals to the meshes that have none. */
zt_status add_missing_normals(const zt_scene *scene, int threads, zt_error *error);

/* The number of the first model that has a material of this mode, or else `model_count`. */
size_t find_alpha_mode(const loaded_scene *loaded, zt_alpha_mode mode);

/* Prepares the scene if --path asks for it, or leaves the choice and `frame_count` frames like this
 * one would finish sooner. */
int prepare_scene(loaded_scene *loaded, const view_options *view, const zt_frame_desc *frame,
                  size_t frame_count);

#endif
