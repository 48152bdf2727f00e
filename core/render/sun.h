/* Plans a frame's shadow maps, which simd/sun.h describes, and keeps their memory. */
#ifndef ZT_RENDER_SUN_H
#define ZT_RENDER_SUN_H

#include "base/memory.h"
#include "scene/scene.h"
#include "simd/sun.h"

/* Zeroed, it is empty. */
typedef struct zt_shadows {
    zt_sun sun;
    zt_scratch surveys, keys;
} zt_shadows;

void zt_shadows_release(zt_shadows *shadows);

/* Chooses sun space for a checked frame, and starts an empty survey for each thread. This and the
 * next give false if memory runs out. */
bool zt_begin_survey(zt_shadows *shadows, const zt_scene *scene, const zt_frame_desc *frame,
                     int threads);

/* Makes room for a map of each level that the surveys ask for. */
bool zt_end_survey(zt_shadows *shadows, int threads);

/* The camera and the image with which to draw a level's map. False if the level needs none. */
bool zt_describe_shadow_map(const zt_shadows *shadows, int level, zt_camera *camera,
                            zt_image *keys);

#endif
