/* Passes over a frame's finished images that bring out the shape in its picture. Those who draw in
 * bands or composite several scenes run them last, over the whole. */
#ifndef ZTILE_EFFECTS_H
#define ZTILE_EFFECTS_H

#include <ztile/inspect.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_effects_desc {
    bool ambient_occlusion; /* darkens pockets, steps and contacts */
    bool edges;             /* draws silhouettes and creases */
    /* The scene that was drawn. If it has blended materials or glass, which the depth image holds
     * as solid, the effects draw it once more to see through them. Default: they count as solid. */
    const zt_scene *scene;
} zt_effects_desc;

/* The images that zt_render must draw for these effects, as ZT_IMAGE_ bits. */
ZT_API unsigned zt_effects_inputs(const zt_frame_desc *frame, const zt_effects_desc *effects);

/* Changes `images->color` in place, with the renderer's threads and instruction set. The
 * last frame's profile and occlusion queries stay as they are. If the frame's cancellation stops
 * it, the picture is partly changed. */
ZT_API zt_status zt_apply_effects(zt_renderer *renderer, const zt_frame_desc *frame,
                                  const zt_effects_desc *effects, const zt_images *images,
                                  zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
