/* Trilinear filtering of mipmapped textures, in linear light (Williams, "Pyramidal Parametrics",
 * SIGGRAPH 1983). A fragment reads 2x2 texels in each of the two mip levels whose texels are
 * nearest in size to its pixel, and mixes all eight. */
#include "simd/kernels/shading/filter.h"

typedef struct filter_sums {
    vfloat color[3], alpha;
} filter_sums;

/* The result is always from 0 to 1, whatever comes in, so no uv can lead outside the texture. */
LANE_INLINE vfloat wrap(vfloat at, zt_kernel_wrap mode) {
    if (mode == ZT_KERNEL_REPEAT)
        at -= floor_floats(at);
    else if (mode == ZT_KERNEL_MIRROR)
        at = abs_floats(at - 2 * floor_floats(0.5f * at + 0.5f));
    return clamp_floats(at, floats(0), floats(1));
}

/* The level of detail is log2 of the longer side of the footprint, in texels of mip level 0. A
 * float's bits, less those of 1, are 2^23 times its log2 to within 0.09. The length is squared
 * here, so the factor is 2^-24, and the error is under 0.05 of a mip level. */
LANE_INLINE vfloat level_of_detail(const struct zt_texture *texture, const footprint *f) {
    vfloat across = floats(0), down = floats(0);
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        const float size = (float)texture->size[axis];
        across += (f->across[axis] * size) * (f->across[axis] * size);
        down += (f->down[axis] * size) * (f->down[axis] * size);
    }
    const vfloat square = max_floats(max_floats(across, down), floats(1));
    return min_floats(to_floats(float_bits(square) - 0x3F800000) * 0x1p-24f,
                      floats((float)texture->last_mip_level));
}

/* The 2x2 texels to read in one mip level: the byte at which each row of them starts, and how far
 * the uv lies past the first texel's centre. */
typedef struct taps {
    uint32_t rows[2][LANES];
    vfloat fractions[2];
} taps;

typedef struct lookup {
    taps levels[2];
    vint mip_level;
    vfloat coarser; /* the share of the second, coarser mip level */
    bool two_levels;
} lookup;

/* Finds the taps in a mip level of `sizes` that begins at `start`, and returns where it ends. Its
 * texels have a fifth byte where `fifth_byte` is all ones. */
LANE_INLINE vint find_taps(const struct zt_texture *texture, const vfloat uv[2],
                           const vint sizes[2], vint start, vint fifth_byte, taps *found) {
    vint first[2];
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        const vfloat size = to_floats(sizes[axis]);
        /* Half a texel is taken off to count from the texels' centres, and one is added for the
         * border. */
        vfloat texel = uv[axis] * size + 0.5f;
        /* Past the outermost centres, clamping and mirroring both show the outermost texel. */
        if (texture->wraps[axis] != ZT_KERNEL_REPEAT)
            texel = clamp_floats(texel, floats(1), size);
        first[axis] = truncate_to_ints(texel);
        found->fractions[axis] = texel - to_floats(first[axis]);
    }
    const vint pitch = ZT_MIP_PITCH(sizes[0]), row_bytes = (pitch << 2) + (pitch & fifth_byte);
    const vint upper = start + first[1] * row_bytes + (first[0] << 2) + (first[0] & fifth_byte);
    store_ints(found->rows[0], upper);
    store_ints(found->rows[1], upper + row_bytes);
    return start + (sizes[1] + 2) * row_bytes;
}

LANE_INLINE void find_mip_levels(const struct zt_texture *texture, const footprint *f,
                                 lookup *found) {
    const vfloat detail =
        texture->filter == ZT_KERNEL_NEAREST ? floats(0) : level_of_detail(texture, f);
    found->mip_level = truncate_to_ints(detail);
    found->coarser = detail - to_floats(found->mip_level);
    found->two_levels = any(less_floats(floats(0), found->coarser));
}

/* Gives the nearest of the four texels all the weight, in the lanes that read only mip level 0. */
LANE_INLINE void snap_to_texels(lookup *found) {
    const vmask finest =
        equal_ints(found->mip_level, ints(0)) & equal_floats(found->coarser, floats(0));
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        vfloat *fraction = &found->levels[0].fractions[axis];
        *fraction = select_floats(finest, floor_floats(*fraction + 0.5f), *fraction);
    }
}

LANE_INLINE void find_texels(const struct zt_texture *texture, const footprint *f, lookup *found) {
    const vfloat uv[2] = {wrap(f->uv[0], texture->wraps[0]), wrap(f->uv[1], texture->wraps[1])};
    const vint mip_level = found->mip_level, fifth_byte = ints(texture->solid ? 0 : -1);
    vint sizes[2];
    UNROLLED_FOR (int axis = 0; axis < 2; axis++)
        sizes[axis] = max_ints(texture->size[axis] >> mip_level, ints(1));
    /* Most vectors lie within one mip level, and need no gather. */
    const int32_t first_mip_level = lane_int(mip_level, 0);
    const vint start = all(equal_ints(mip_level, ints(first_mip_level)))
                           ? ints(texture->starts[first_mip_level])
                           : gather_ints(texture->starts, mip_level);
    const vint end = find_taps(texture, uv, sizes, start,
                               select_ints(equal_ints(mip_level, ints(0)), ints(0), fifth_byte),
                               &found->levels[0]);
    if (texture->filter != ZT_KERNEL_LINEAR)
        snap_to_texels(found);
    if (!found->two_levels)
        return;
    /* A lane that is at the last mip level already reads it again, with no weight. */
    UNROLLED_FOR (int axis = 0; axis < 2; axis++)
        sizes[axis] = max_ints(sizes[axis] >> 1, ints(1));
    (void)find_taps(texture, uv, sizes,
                    min_ints(end, ints(texture->starts[texture->last_mip_level])), fifth_byte,
                    &found->levels[1]);
}

/* Only some lanes are prefetched, since neighbours mostly share their cache lines, and more so in
 * the coarser mip level. A small texture is taken to be in the cache already. */
LANE_INLINE void prefetch_texels(const struct zt_texture *texture, const lookup *wanted) {
    enum { CACHED_BYTES = 512 << 10 };
    if (texture->starts[texture->last_mip_level] < CACHED_BYTES)
        return;
    UNROLLED_FOR (int level = 0; level < 2; level++) {
        const taps *t = &wanted->levels[wanted->two_levels ? level : 0];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane += 2 + 2 * level) {
            __builtin_prefetch(texture->texels + t->rows[0][lane]);
            __builtin_prefetch(texture->texels + t->rows[1][lane]);
        }
    }
}

/* Whether a texture has alpha, and whether any lane uses it. Each kind is compiled separately. */
typedef enum filter_kind { SOLID, ALPHA_IGNORED, ALPHA_COUNTS } filter_kind;

/* The light of a solid texel's channel, on a scale of its own. Green is masked where it stands,
 * which saves a shift and only scales its sums by a power of two. Blue reaches the sign bit, so is
 * shifted. */
LANE_INLINE vfloat solid_light(vint word, int channel) {
    const int shift = zt_channel_shift(channel);
    const vfloat root = to_floats(channel == 2 ? shift_right_unsigned(word, shift)
                                               : word & zt_channel_one(channel) << shift);
    return root * root;
}

/* The cubic is a minimax fit to the curved part of sRGB that ends at full light. It is within a
 * third of a code, so every code survives being decoded and encoded. */
LANE_INLINE vfloat srgb_light(vint word, int channel) {
    const vfloat code = to_floats(word >> 8 * channel & 0xFF);
    const vfloat curve =
        0.001692f + code * (0.01133829f / 255 + code * (0.66859272f / (255 * 255) +
                                                        code * (0.31837698f / (255 * 255 * 255))));
    return select_floats(less_floats(code, floats(11)), code * (1 / (255 * 12.92f)), curve);
}

/* In the lanes `with_alpha`, a texel's colour is weighted by its 16-bit alpha plus 1. So almost no
 * colour comes from a transparent texel, and yet the weights never add up to 0. */
LANE_INLINE void add_texel(filter_sums *sums, vint word, vint alpha, vfloat weight,
                           filter_kind kind, vmask with_alpha) {
    if (kind == ALPHA_COUNTS) {
        const vfloat cover = weight * to_floats(alpha);
        sums->alpha += cover;
        weight += select_floats(with_alpha, cover, floats(0));
    }
    UNROLLED_FOR (int c = 0; c < 3; c++)
        sums->color[c] += weight * (kind == SOLID ? solid_light(word, c) : srgb_light(word, c));
}

/* The weights of the 2x2 texels in the first or the second mip level, by row and column. */
LANE_INLINE void weigh_taps(const lookup *l, int which, vfloat weights[2][2]) {
    const vfloat *fractions = l->levels[which].fractions;
    const vfloat weight = which ? l->coarser : 1 - l->coarser;
    const vfloat lower = weight * fractions[1], row_weights[2] = {weight - lower, lower};
    UNROLLED_FOR (int row = 0; row < 2; row++) {
        weights[row][1] = row_weights[row] * fractions[0];
        weights[row][0] = row_weights[row] - weights[row][1];
    }
}

/* The sum is rounded, so that a filter over solid texels is exactly solid, as a cutoff of 1 needs.
 */
LANE_INLINE vfloat finish_alpha(vfloat sum) {
    return to_floats(round_to_ints(sum)) / (float)ZT_ALPHA_ONE;
}

/* The `finest` lanes read mip level 0, whose texels have no fifth byte. Only the first of a
 * lookup's two levels can be that one. */
LANE_INLINE void add_mip_level(filter_sums *sums, const struct zt_texture *texture, const lookup *l,
                               int which, filter_kind kind, vmask with_alpha) {
    const taps *t = &l->levels[which];
    const vmask finest = equal_ints(l->mip_level, ints(0));
    vfloat weights[2][2];
    weigh_taps(l, which, weights);
    UNROLLED_FOR (int row = 0; row < 2; row++) {
        const char *pairs[LANES];
        vint words[4];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            pairs[lane] = (const char *)texture->texels + t->rows[row][lane];
        load_rows(pairs, words);
        /* Two texels of five bytes load as (r g b low) (high r g b) (low high . .). */
        vint right_word = kind == SOLID ? words[1] : words[1] >> 8;
        const vint left_low = shift_right_unsigned(words[0], 24);
        vint left_high = words[1] & 0xFF, right_alpha = words[2] & 0xFFFF;
        if (kind != SOLID && !which && any(finest)) {
            /* Repeating a byte widens it to 16 bits. */
            const vint right_byte = shift_right_unsigned(words[1], 24);
            right_word = select_ints(finest, words[1], right_word);
            left_high = select_ints(finest, left_low, left_high);
            right_alpha = select_ints(finest, right_byte << 8 | right_byte, right_alpha);
        }
        add_texel(sums, words[0], left_high << 8 | left_low, weights[row][0], kind, with_alpha);
        add_texel(sums, right_word, right_alpha, weights[row][1], kind, with_alpha);
    }
}

/* Alpha means something only in the lanes `with_alpha`. */
LANE_INLINE void filter(const struct zt_texture *texture, const lookup *l, filter_kind kind,
                        vmask with_alpha, vfloat color[4]) {
    filter_sums sums = {0};
    add_mip_level(&sums, texture, l, 0, kind, with_alpha);
    if (l->two_levels)
        add_mip_level(&sums, texture, l, 1, kind, with_alpha);
    vfloat share = floats(1);
    color[3] = floats(1);
    if (kind == ALPHA_COUNTS) {
        color[3] = finish_alpha(sums.alpha);
        share = select_floats(with_alpha, 1 / (sums.alpha + 1), share);
    }
    UNROLLED_FOR (int c = 0; c < 3; c++)
        color[c] = sums.color[c] * (kind == SOLID ? 1 / solid_light(ints(-1), c) : share);
}

/* The same sums as `filter` makes for alpha. Eight bytes from the first texel's alpha on hold the
 * second's too: they are (alpha r g b) (alpha . . .) in mip level 0, and (low high r g)
 * (b low high .) in the others. */
LANE_INLINE vfloat filter_alpha(const struct zt_texture *texture, const lookup *l) {
    const vmask finest = equal_ints(l->mip_level, ints(0));
    const char *alphas = (const char *)texture->texels + 3;
    vfloat sum = floats(0);
    UNROLLED_FOR (int which = 0; which < 2; which++) {
        if (which && !l->two_levels)
            break;
        const taps *t = &l->levels[which];
        vfloat weights[2][2];
        weigh_taps(l, which, weights);
        UNROLLED_FOR (int row = 0; row < 2; row++) {
            const void *pairs[LANES];
            vint words[2];
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                pairs[lane] = alphas + t->rows[row][lane];
            load_double_words(pairs, &words[0], &words[1]);
            UNROLLED_FOR (int column = 0; column < 2; column++) {
                const vint byte = words[column] & 0xFF, wide = words[column] >> 8 * column & 0xFFFF;
                sum += weights[row][column] *
                       to_floats(which ? wide : select_ints(finest, byte << 8 | byte, wide));
            }
        }
    }
    return finish_alpha(sum);
}

LANE_INLINE void multiply_channel(const texture_job *job, int channel, vfloat by) {
    vfloat *value = &job->color[channel];
    const unsigned lanes = job->lanes.any & ~(channel < 3 ? job->lanes.alpha_alone : 0);
    *value = select_floats(bits_mask(lanes), *value * by, *value);
}

/* The steps are separate loops, so that the texels are on their way long before they are needed. */
void PER_ISA(apply_textures)(texture_queue *queue) {
    lookup lookups[TEXTURE_JOBS];
    for (int i = 0; i < queue->count; i++)
        find_mip_levels(queue->jobs[i].texture, &queue->jobs[i].footprint, &lookups[i]);
    for (int i = 0; i < queue->count; i++)
        find_texels(queue->jobs[i].texture, &queue->jobs[i].footprint, &lookups[i]);
    for (int i = 0; i < queue->count; i++)
        prefetch_texels(queue->jobs[i].texture, &lookups[i]);
    for (int i = 0; i < queue->count; i++) {
        const texture_job *job = &queue->jobs[i];
        if (queue->alpha_alone) {
            if (!job->texture->solid)
                multiply_channel(job, 3, filter_alpha(job->texture, &lookups[i]));
            continue;
        }
        vfloat texel[4];
        if (job->texture->solid)
            filter(job->texture, &lookups[i], SOLID, bits_mask(0), texel);
        else if (job->lanes.alpha)
            filter(job->texture, &lookups[i], ALPHA_COUNTS, bits_mask(job->lanes.alpha), texel);
        else
            filter(job->texture, &lookups[i], ALPHA_IGNORED, bits_mask(0), texel);
        UNROLLED_FOR (int c = 0; c < 4; c++)
            multiply_channel(job, c, texel[c]);
    }
    queue->count = 0;
}
