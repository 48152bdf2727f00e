/* The sun and its shadow maps, as the shading kernels read them.
 *
 * A shadow map is a depth image drawn from the light. A point is in shadow if the map holds
 * something nearer to the light than it is (Williams, "Casting Curved Shadows on Curved Surfaces",
 * SIGGRAPH 1978).
 *
 * *Sun space* is the camera space of those images: z runs along the light, and the unit is about
 * the size of the scene. Each *shadow level* lays a grid of texels over x and y, with a corner at
 * the origin, and its texels are twice as wide as those of the level before. A fragment takes the
 * level whose texels are about as large as its pixel, so shadows are as sharp as the picture is,
 * however large the scene. A level's map holds only the rectangle of texels that fragments read. */
#ifndef ZT_SIMD_SUN_H
#define ZT_SIMD_SUN_H

#include "simd/frame.h"

enum {
    ZT_SHADOW_LEVELS = 32,
    /* Level 0 has texels of 2 to this power. Finer ones would be lost in the rounding of
     * positions on a triangle as large as the scene. */
    ZT_FINEST_SHADOW_POWER = -22,
    /* No fragment lies further than this many texels from the origin, in the level that it takes.
     */
    ZT_SHADOW_REACH = 4000,
    ZT_SHADOW_TAPS = 6 /* a fragment reads a square of texels, this many across */
};

_Static_assert(ZT_SHADOW_REACH + 2 * ZT_SHADOW_TAPS < (int)ZT_ORIGIN_REACH,
               "a texel is drawn alike in every rectangle, since all have the same origin");

typedef struct zt_shadow_map {
    zt_rectangle texels; /* at least as many as a fragment reads */
    int32_t start;       /* where their packed rows begin among the keys */
} zt_shadow_map;

/* The texels of each level that one thread's fragments read. */
typedef struct zt_shadow_survey {
    _Alignas(64) zt_rectangle texels[ZT_SHADOW_LEVELS];
} zt_shadow_survey;

typedef struct zt_sun {
    zt_frame_constants constants; /* whose view space is sun space */
    float normal_rows[3][3];      /* from camera space to sun space */
    float eye[4]; /* a point and 1, or for an orthographic camera its direction and 0 */
    /* A point's texel is at most as wide as this plane's value there. That gives way, where it has
     * to, so that a texel is over half of `width_per_offset` times the greater of |x| and |y|. */
    float width_plane[4], width_per_offset;
    /* One for each thread. While this is not NULL there are no maps yet, and fragments only note
     * what they would read. */
    zt_shadow_survey *surveys;
    int32_t *keys; /* the depth keys of all the maps */
    zt_shadow_map maps[ZT_SHADOW_LEVELS];
} zt_sun;

#endif
