/* The lights. They stand round a camera, in whose space x is right, y down and z forward. */
#ifndef ZT_SIMD_KERNELS_SHADING_LIGHT_H
#define ZT_SIMD_KERNELS_SHADING_LIGHT_H

#include "simd/kernels/shading/colors.h"
#include "simd/kernels/shading/triples.h"

/* These unit vectors point towards the two lights, and half way between the key and the camera. */
static const float key_direction[3] = {-0.36f, -0.80f, -0.48f};
static const float fill_direction[3] = {0.96f, 0, -0.28f};
static const float highlight_direction[3] = {-0.209246f, -0.464991f, -0.860233f};

/* A warm key and a cool fill, under a blue sky over brown ground. */
static const float key_color[3] = {0.82f, 0.77f, 0.69f};
static const float fill_color[3] = {0.11f, 0.14f, 0.20f};
static const float horizon_color[3] = {0.05f, 0.05f, 0.06f};
static const float sky_less_horizon[3] = {0.02f, 0.03f, 0.045f};

/* A lamp at the eye. It alone changes across a flat face, and so parts walls that are parallel. */
static const float lamp_strength = 0.40f, highlight_strength = 0.16f;

/* Lights a colour, given a unit normal on the camera's side and its squared cosine with the line of
 * sight. The two lights are diffuse, and the key also gives a Blinn-Phong highlight. The result is
 * scaled to FULL, which is folded into the constants. */
LANE_INLINE void light(triple normal, vfloat squared_facing, vfloat color[3]) {
    const vfloat key = max_floats(dot(normal, triple_of(key_direction)), floats(0));
    const vfloat fill =
        max_floats(normal.x * fill_direction[0] + normal.z * fill_direction[2], floats(0));
    const vfloat lamp = FULL * lamp_strength * squared_facing;
    /* Six squarings give the power 64. The floor keeps it from becoming subnormal, which is slow.
     */
    vfloat highlight = max_floats(dot(normal, triple_of(highlight_direction)), floats(0.5f));
    UNROLLED_FOR (int squaring = 0; squaring < 6; squaring++)
        highlight *= highlight;
    UNROLLED_FOR (int c = 0; c < 3; c++) {
        const vfloat ambient =
            (FULL * horizon_color[c] + lamp) - FULL * sky_less_horizon[c] * normal.y;
        const vfloat direct = FULL * key_color[c] * key + FULL * fill_color[c] * fill;
        color[c] = color[c] * (direct + ambient) + FULL * highlight_strength * highlight;
    }
}

/* When the lights are fixed in the world there is no eye to hold the lamp. It then shines along z,
 * both ways, and this share of it comes from all round, so that no side is left dark. */
static const float lamp_all_round = 0.3f;

LANE_INLINE vfloat fixed_facing(triple normal) {
    return lamp_all_round + (1 - lamp_all_round) * (normal.z * normal.z);
}

/* The sun is warm, and diffuse. The other lights alone come close to white, so they are dimmed to
 * make room for it. */
static const float sun_color[3] = {0.80f, 0.75f, 0.66f};
static const float share_beside_sun = 0.5f;

/* What falls on a vector of fragments. */
typedef struct illumination {
    triple normal; /* in the lights' space */
    vfloat squared_facing, sunlight;
    bool has_lights, has_sun;
} illumination;

/* As `light`, for any choice of lights. With none, the light is 1 from all sides. */
LANE_INLINE void illuminate(const illumination *by, vfloat color[3]) {
    const vfloat own[3] = {color[0], color[1], color[2]};
    if (by->has_lights)
        light(by->normal, by->squared_facing, color);
    UNROLLED_FOR (int c = 0; c < 3; c++) {
        if (!by->has_lights)
            color[c] *= (float)FULL;
        if (by->has_sun)
            color[c] = color[c] * share_beside_sun + own[c] * (FULL * sun_color[c] * by->sunlight);
    }
}

#endif
