/* The models of a command line, loaded into one scene. */
#ifndef TOOLS_SHARED_MODELS_H
#define TOOLS_SHARED_MODELS_H

#include "shared/outputs.h"
#include "shared/view.h"

/* What will be drawn beyond depth and ids, so that nothing else is read or computed. */
typedef struct scene_needs {
    bool appearance; /* colours and textures */
    bool normals;    /* the file's own, or computed ones for meshes that have none */
    bool uvs;        /* which also come with the appearance */
} scene_needs;

typedef struct loaded_scene {
    zt_scene *scene;
    zt_model **models;
    size_t model_count;
    zt_up_axis up_axis; /* of every model, or +Y if they differ */
    double up[3];       /* that axis as a direction */
    bool prepared;
    size_t cached_count; /* of the models */
    double load_ms, prepare_ms;
} loaded_scene;

/* For these images, as ZT_IMAGE_ bits. */
scene_needs needs_for(const view_options *view, unsigned images);

/* As describe_loading, for a model that is only drawn: it is mapped, or taken from its cache. */
zt_load_desc describe_drawn_loading(const view_options *view, scene_needs needs);

/* Whether the model can be read again, as a pipe cannot. */
bool is_plain_file(const char *path);

/* Refuses a model that is, reads or names one of `outputs`, which may be NULL. `view` gives the
 * threads, the loading options and --color. Release the scene whatever the result. */
int load_scene(operands paths, scene_needs needs, const view_options *view,
               const output_list *outputs, loaded_scene *loaded);
void release_scene(loaded_scene *loaded);

/* As describe_framing, with the models' up axis. */
zt_framing_desc framing_for(const loaded_scene *loaded, const view_options *view);

/* Tells the frame where the sky is. That does not follow the camera's --up, so that views agree. */
void light_from_above(const loaded_scene *loaded, const view_options *view, zt_frame_desc *frame);

/* Starts a command that draws one view: checks its outputs, loads the models and places the camera.
 * NULL outputs are skipped. Release the scene whatever the result. */
int load_view(operands paths, scene_needs needs, const view_options *view,
              const char *const *outputs, size_t output_count, loaded_scene *loaded,
              zt_frame_desc *frame);

/* For zt_load_desc. */
void pass_on_warning(void *context, const char *message);

/* The number of the first model that has a material of this mode, or else `model_count`. */
size_t find_alpha_mode(const loaded_scene *loaded, zt_alpha_mode mode);

/* Prepares the scene if --path asks for it, or leaves the choice and `frame_count` frames like this
 * one would finish sooner. */
int prepare_scene(loaded_scene *loaded, const view_options *view, const zt_frame_desc *frame,
                  size_t frame_count);

#endif
