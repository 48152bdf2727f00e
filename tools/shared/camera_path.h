/* The views that the options ask for: one, an orbit, or those of a camera file. */
#ifndef TOOLS_SHARED_CAMERA_PATH_H
#define TOOLS_SHARED_CAMERA_PATH_H

#include "shared/models.h"
#include "shared/path_list.h"

#include <ztile/io/cameras.h>

typedef struct camera_path {
    size_t count;
    zt_camera *cameras; /* without a file, they are zero until they are fitted to the scene */
    zt_cameras *file;   /* NULL without --cameras */
    path_list inputs, mentions; /* what the file was read from, and the photographs that it names */
    bool out_of_memory;
} camera_path;

/* Counts the views, and reads --cameras. Release the path whatever the result. */
int open_camera_path(const view_options *view, bool warns, camera_path *path);
void release_camera_path(camera_path *path);

/* Refuses outputs that would replace the camera file or its photographs. */
int protect_camera_file(const camera_path *path, const output_list *outputs);

/* Opens the path, loads the models and places the cameras. `outputs` may be NULL. Release the scene
 * and the path whatever the result. */
int load_with_camera_path(operands models, scene_needs needs, const view_options *view,
                          const output_list *outputs, loaded_scene *loaded, camera_path *path);

/* The pixels of the largest view. */
size_t most_pixels(const camera_path *path);

bool has_distortion(const zt_camera *camera);

#endif
