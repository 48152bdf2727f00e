/* Cameras from the view options, with whatever they leave open chosen to suit the scene. */
#ifndef TOOLS_SHARED_FRAMING_H
#define TOOLS_SHARED_FRAMING_H

#include "shared/models.h"

/* Replaces each value with the greatest that any holder of a part of the scene has. */
typedef void combine_maxima(double *values, int count);

int frame_scene(const view_options *view, const loaded_scene *loaded, zt_camera *camera);

/* `count` cameras evenly spaced about the up axis through the target. `combine` is NULL where
 * `loaded` is the whole scene. */
int frame_orbit(const view_options *view, const loaded_scene *loaded, combine_maxima *combine,
                zt_camera *cameras, size_t count);

#endif
