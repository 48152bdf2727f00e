/* Trilinear filtering of one texture, in linear light. */
#ifndef ZT_SIMD_KERNELS_SHADING_FILTER_H
#define ZT_SIMD_KERNELS_SHADING_FILTER_H

#include "simd/lanes.h"
#include "simd/texture.h"

/* A place on a texture, and how it moves for a pixel's step across the image and down it. */
typedef struct footprint {
    vfloat at[2], across[2], down[2];
} footprint;

typedef struct filter_sums {
    vfloat color[3], alpha, weight;
} filter_sums;

/* Always from 0 to 1, whatever comes in. */
LANE_INLINE vfloat wrap(vfloat at, zt_edge edge) {
    if (edge == ZT_EDGE_REPEAT)
        at -= floor_floats(at);
    else if (edge == ZT_EDGE_MIRROR)
        at = abs_floats(at - 2 * floor_floats(0.5f * at + 0.5f));
    return clamp_floats(at, floats(0), floats(1));
}

/* A float's bits are its logarithm, to within 0.09, which is 0.05 of a level here. */
LANE_INLINE vfloat level_of_detail(const struct zt_texture *texture, const footprint *f) {
    vfloat across = floats(0), down = floats(0);
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        const float size = (float)texture->size[axis];
        across += (f->across[axis] * size) * (f->across[axis] * size);
        down += (f->down[axis] * size) * (f->down[axis] * size);
    }
    const vfloat square = max_floats(max_floats(across, down), floats(1));
    return min_floats(to_floats(float_bits(square) - 0x3F800000) * 0x1p-24f,
                      floats((float)texture->last_level));
}

/* In the `clear` lanes colour is weighted by alpha, so that none comes from what cannot be seen. */
LANE_INLINE void add_texel(filter_sums *sums, const vint words[2], vfloat weight, bool any_clear,
                           vmask clear) {
    if (any_clear) {
        const vfloat alpha = to_floats(shift_right_unsigned(words[1], 16));
        sums->alpha += weight * alpha;
        weight = select_floats(clear, weight * (alpha + 1), weight);
        sums->weight += weight;
    }
    sums->color[0] += weight * to_floats(words[0] & 0xFFFF);
    sums->color[1] += weight * to_floats(shift_right_unsigned(words[0], 16));
    sums->color[2] += weight * to_floats(words[1] & 0xFFFF);
}

LANE_INLINE void add_level(filter_sums *sums, const struct zt_texture *texture, const vfloat at[2],
                           vint level, vfloat weight, bool any_clear, vmask clear) {
    vint first[2];
    vfloat beyond[2];
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        const vint size = max_ints(texture->size[axis] >> level, ints(1));
        /* Back by half a texel to count from their centres, and on by one for the border. */
        const vfloat place = at[axis] * to_floats(size) + 0.5f;
        first[axis] = truncate_to_ints(place);
        beyond[axis] = place - to_floats(first[axis]);
    }
    const vint start = select_ints(equal_ints(level, ints(0)), ints(0),
                                   ZT_LEVEL_START(texture, max_ints(level - 1, ints(0))));
    uint32_t texels[LANES];
    store_ints(texels, start + first[1] * texture->pitch + first[0]);
    const vfloat lower = weight * beyond[1], row_weights[2] = {weight - lower, lower};
    UNROLLED for (int row = 0; row < 2; row++) {
        const zt_texel *sheet = texture->sheet + row * texture->pitch;
        const char *pairs[LANES];
        vint words[4];
        UNROLLED for (int lane = 0; lane < LANES; lane++) pairs[lane] =
            (const char *)(sheet + texels[lane]);
        load_rows(pairs, words);
        const vfloat right = row_weights[row] * beyond[0];
        add_texel(sums, words, row_weights[row] - right, any_clear, clear);
        add_texel(sums, words + 2, right, any_clear, clear);
    }
}

/* Alpha means something only in the `clear` lanes. */
LANE_INLINE void filter(const struct zt_texture *texture, const footprint *f, bool any_clear,
                        vmask clear, vfloat color[4]) {
    const vfloat at[2] = {wrap(f->at[0], texture->edges[0]), wrap(f->at[1], texture->edges[1])};
    const vfloat detail = level_of_detail(texture, f);
    const vint level = truncate_to_ints(detail);
    const vfloat coarser = detail - to_floats(level);
    filter_sums sums = {0};
    add_level(&sums, texture, at, level, 1 - coarser, any_clear, clear);
    if (any(less_floats(floats(0), coarser)))
        add_level(&sums, texture, at, min_ints(level + 1, ints(texture->last_level)), coarser,
                  any_clear, clear);
    vfloat unit = floats(1.0f / ZT_TEXEL_ONE);
    /* Rounded, so that a filter over solid texels is solid, as a cutoff of 1 needs. */
    color[3] = any_clear ? to_floats(round_to_ints(sums.alpha)) / (float)ZT_TEXEL_ONE : floats(1);
    if (any_clear)
        unit = select_floats(clear, unit / sums.weight, unit);
    UNROLLED for (int c = 0; c < 3; c++) color[c] = sums.color[c] * unit;
}

#endif
