/* Shades the fragments whose materials are more than a colour: those that are unlit, or have terms.
 * The terms are cheap likenesses of what glTF means by them, since nothing here is reflected or
 * refracted. */
#ifndef ZT_SIMD_KERNELS_SHADING_TERMS_H
#define ZT_SIMD_KERNELS_SHADING_TERMS_H

#include "simd/kernels/shading/filter.h"
#include "simd/kernels/shading/light.h"
#include "simd/mesh.h"

/* The terms of a vector of fragments. They are all zero in a lane that has none. */
typedef struct term_values {
    vfloat of[ZT_TERM_COUNT][4];
    vfloat tint[3];
    unsigned unlit_lanes;
} term_values;

/* Gives the `lanes` a material's factors, and queues their multiplication by its textures. */
LANE_INLINE void queue_terms(const zt_kernel_material *material, unsigned lanes,
                             const footprint *where, texture_queue *queue, term_values *values) {
    values->unlit_lanes |= material->unlit ? lanes : 0;
    for (int k = 0; k < ZT_TERM_COUNT; k++) {
        const zt_kernel_term *term = &material->terms[k];
        bool present = false;
        for (int c = 0; c < 3; c++) {
            const float most = k == ZT_EMISSION ? 1e6f : 1, given = term->factor[c];
            float factor = given > most ? most : given > 0 ? given : 0;
            /* A transmission texture is not in sRGB. A square root nearly undoes its decoding, so
             * the factor is squared until then. */
            factor *= k == ZT_TRANSMISSION ? factor : 1;
            values->of[k][c] = select_floats(bits_mask(lanes), floats(factor), values->of[k][c]);
            present |= factor > 0;
        }
        if (!present || !term->texture)
            continue;
        int32_t words[2];
        memcpy(words, &term->texture, sizeof words);
        queue_textures(queue, where, (const vint[2]){ints(words[0]), ints(words[1])},
                       (texture_lanes){.any = lanes}, values->of[k]);
    }
}

/* Transmission has no colour. */
LANE_INLINE void tint_terms(term_values *values) {
    UNROLLED_FOR (int c = 0; c < 3; c++) {
        values->of[ZT_EMISSION][c] *= values->tint[c];
        values->of[ZT_SPECULAR][c] *= values->tint[c];
        values->of[ZT_SHEEN][c] *= values->tint[c];
    }
}

LANE_INLINE vfloat greatest_channel(const vfloat color[3]) {
    return max_floats(color[0], max_floats(color[1], color[2]));
}

/* The share of what is behind glass that shows through it. Blending has one share for all three
 * channels, so that lies between the glass's darkest channel and its mean, and the rest of its
 * colour is shown as a tint. As Fresnel's equations have it, less gets through at a grazing angle.
 */
LANE_INLINE vfloat share_transmitted(const vfloat color[3], vfloat transmission, vfloat grazing) {
    const vfloat darkest = min_floats(color[0], min_floats(color[1], color[2]));
    const vfloat clarity = darkest * 0.5f + (color[0] + color[1] + color[2]) * (0.5f / 3);
    return transmission * min_floats(clarity, floats(1)) * (0.96f - 0.6f * grazing * grazing);
}

/* Cutting off each channel at 1 would turn any bright lamp white. So its colour is scaled down as a
 * whole, and only pales a little as it gets brighter. */
LANE_INLINE void compress_emission(const vfloat emission[3], vfloat shown[3]) {
    const vfloat scale = 1 / max_floats(greatest_channel(emission), floats(1));
    const vfloat pallor = 0.25f * (1 - scale);
    UNROLLED_FOR (int c = 0; c < 3; c++)
        shown[c] = emission[c] * scale * (1 - pallor) + pallor;
}

/* As `illuminate`, but it also sets alpha. Only the lanes that `may_transmit` can be seen through.
 */
LANE_INLINE void light_with_terms(const illumination *by, const term_values *values,
                                  vmask may_transmit, vfloat color[4]) {
    const vfloat squared_sine = clamp_floats(1 - by->squared_facing, floats(0), floats(1));
    const vfloat grazing = squared_sine * squared_sine;
    const vfloat *specular = values->of[ZT_SPECULAR];
    UNROLLED_FOR (int c = 0; c < 3; c++)
        color[c] = clamp_floats(color[c], floats(0), floats(1e6f));
    const vfloat transmission =
        select_floats(may_transmit, sqrt_floats(values->of[ZT_TRANSMISSION][0]), floats(0));
    const vfloat behind = share_transmitted(color, transmission, grazing);
    /* Light that is mirrored is not there to be scattered. Sheen is strongest at the outline. */
    const vfloat scattered = 1 - greatest_channel(specular), sheen = 0.15f + 0.6f * grazing;
    vfloat own[3], lit[3], emission[3];
    compress_emission(values->of[ZT_EMISSION], emission);
    UNROLLED_FOR (int c = 0; c < 3; c++)
        lit[c] = own[c] = max_floats(color[c] - behind, floats(0)) * scattered + specular[c] +
                          values->of[ZT_SHEEN][c] * sheen;
    illuminate(by, lit);
    UNROLLED_FOR (int c = 0; c < 3; c++)
        color[c] = select_floats(bits_mask(values->unlit_lanes), own[c] * FULL, lit[c]) +
                   emission[c] * FULL;
    /* Alpha is straight, so clear glass can show a highlight only by covering more there. */
    const vfloat cover =
        max_floats(1 - behind, min_floats(greatest_channel(color) * (1.0f / FULL), floats(1)));
    UNROLLED_FOR (int c = 0; c < 3; c++)
        color[c] /= cover;
    color[3] = cover * FULL;
}

#endif
