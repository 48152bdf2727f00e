/* Trilinear filtering of textures, in linear light. */
#include "simd/kernels/shading/filter.h"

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

/* The 2x2 texels to read in one level: the first of them, and how far past it the place is. */
typedef struct taps {
    uint32_t texels[LANES];
    vfloat beyond[2];
} taps;

typedef struct lookup {
    taps levels[2];
    vint level;
    vfloat coarser; /* the second level's share */
    bool two_levels;
} lookup;

LANE_INLINE void find_taps(const struct zt_texture *texture, const vfloat at[2], vint level,
                           taps *found) {
    vint first[2];
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        const vint size = max_ints(texture->size[axis] >> level, ints(1));
        /* Back by half a texel to count from their centres, and on by one for the border. */
        const vfloat place = at[axis] * to_floats(size) + 0.5f;
        first[axis] = truncate_to_ints(place);
        found->beyond[axis] = place - to_floats(first[axis]);
    }
    const vint start = select_ints(equal_ints(level, ints(0)), ints(0),
                                   ZT_LEVEL_START(texture, max_ints(level - 1, ints(0))));
    store_ints(found->texels, start + first[1] * texture->pitch + first[0]);
}

LANE_INLINE void find_levels(const struct zt_texture *texture, const footprint *f, lookup *found) {
    const vfloat detail = level_of_detail(texture, f);
    found->level = truncate_to_ints(detail);
    found->coarser = detail - to_floats(found->level);
    found->two_levels = any(less_floats(floats(0), found->coarser));
}

LANE_INLINE void find_texels(const struct zt_texture *texture, const footprint *f, lookup *found) {
    const vfloat at[2] = {wrap(f->at[0], texture->edges[0]), wrap(f->at[1], texture->edges[1])};
    find_taps(texture, at, found->level, &found->levels[0]);
    if (found->two_levels)
        find_taps(texture, at, min_ints(found->level + 1, ints(texture->last_level)),
                  &found->levels[1]);
}

/* Neighbouring lanes mostly share their cache lines, and more so in the coarser level. */
LANE_INLINE void prefetch_texels(const struct zt_texture *texture, const lookup *wanted) {
    const zt_texel *upper = texture->sheet, *lower = upper + texture->pitch;
    UNROLLED for (int level = 0; level < 2; level++) {
        const uint32_t *texels = wanted->levels[wanted->two_levels ? level : 0].texels;
        UNROLLED for (int lane = 0; lane < LANES; lane += 1 + level) {
            __builtin_prefetch(upper + texels[lane]);
            __builtin_prefetch(lower + texels[lane]);
        }
    }
}

LANE_INLINE void add_level(filter_sums *sums, const struct zt_texture *texture, const taps *t,
                           vfloat weight, bool any_clear, vmask clear) {
    const vfloat lower = weight * t->beyond[1], row_weights[2] = {weight - lower, lower};
    UNROLLED for (int row = 0; row < 2; row++) {
        const zt_texel *sheet = texture->sheet + row * texture->pitch;
        const char *pairs[LANES];
        vint words[4];
        UNROLLED for (int lane = 0; lane < LANES; lane++) pairs[lane] =
            (const char *)(sheet + t->texels[lane]);
        load_rows(pairs, words);
        const vfloat right = row_weights[row] * t->beyond[0];
        add_texel(sums, words, row_weights[row] - right, any_clear, clear);
        add_texel(sums, words + 2, right, any_clear, clear);
    }
}

/* Alpha means something only in the `clear` lanes. */
LANE_INLINE void filter(const struct zt_texture *texture, const lookup *l, bool any_clear,
                        vmask clear, vfloat color[4]) {
    filter_sums sums = {0};
    add_level(&sums, texture, &l->levels[0], 1 - l->coarser, any_clear, clear);
    if (l->two_levels)
        add_level(&sums, texture, &l->levels[1], l->coarser, any_clear, clear);
    vfloat unit = floats(1.0f / ZT_TEXEL_ONE);
    /* Rounded, so that a filter over solid texels is solid, as a cutoff of 1 needs. */
    color[3] = any_clear ? to_floats(round_to_ints(sums.alpha)) / (float)ZT_TEXEL_ONE : floats(1);
    if (any_clear)
        unit = select_floats(clear, unit / sums.weight, unit);
    UNROLLED for (int c = 0; c < 3; c++) color[c] = sums.color[c] * unit;
}

/* In separate loops, so that the texels are on their way long before they are needed. */
void PER_ISA(apply_textures)(texture_queue *queue) {
    lookup lookups[TEXTURE_JOBS];
    for (int i = 0; i < queue->count; i++)
        find_levels(queue->jobs[i].texture, &queue->jobs[i].print, &lookups[i]);
    for (int i = 0; i < queue->count; i++)
        find_texels(queue->jobs[i].texture, &queue->jobs[i].print, &lookups[i]);
    for (int i = 0; i < queue->count; i++)
        prefetch_texels(queue->jobs[i].texture, &lookups[i]);
    for (int i = 0; i < queue->count; i++) {
        const texture_job *job = &queue->jobs[i];
        vfloat texel[4];
        if (job->clear)
            filter(job->texture, &lookups[i], true, bits_mask(job->clear), texel);
        else
            filter(job->texture, &lookups[i], false, bits_mask(0), texel);
        UNROLLED for (int c = 0; c < 4; c++) job->color[c] =
            select_floats(bits_mask(job->lanes), job->color[c] * texel[c], job->color[c]);
    }
    queue->count = 0;
}
