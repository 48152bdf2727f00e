/* Finds silhouettes and creases between pixels, and inks the lines that are drawn along them. */
#include "simd/kernels/effects/entries.h"
#include "simd/kernels/shading/triples.h"

/* The squared distance between unit normals that are 30 degrees apart. */
static const float crease_turn = 0.268f;

LANE_INLINE triple load_normals(const char *row, int x, int width) {
    const vint first = 3 * max_ints(min_ints(lane_numbers() + x, ints(width - 1)), ints(0));
    return (triple){bits_float(gather_ints(row, first)), bits_float(gather_ints(row, first + 1)),
                    bits_float(gather_ints(row, first + 2))};
}

/* Whether depth jumps. Across a crease, the middle step's slope lies between those of the steps on
 * either side, however steep they are. So a silhouette is a step that lies outside their range.
 * Slopes are in pixels, and under perspective of inverse depth, in which a plane's is constant. */
LANE_INLINE vmask depth_jumps(const vfloat depths[4], zt_pixel_width pixel_width) {
    const vfloat inverse_width = 1 / width_at(pixel_width, depths[1]);
    vfloat heights[4];
    UNROLLED_FOR (int k = 0; k < 4; k++) {
        vfloat height = (depths[1] - depths[k]) * inverse_width;
        if (pixel_width.per_depth > 0)
            height *= depths[1] / depths[k];
        heights[k] = select_floats(positive(depths[k]), height, floats(-INFINITY));
    }
    const vfloat before = -heights[0], slope = heights[2], after = heights[3] - heights[2];
    const vfloat excess =
        max_floats(slope - max_floats(before, after), min_floats(before, after) - slope);
    const vfloat rounding = 0x1p-21f * depths[1] * inverse_width;
    return less_floats(1 + rounding + 0.6f * abs_floats(slope), excess);
}

/* A crack is looked for between the middle two of four pixels in a line, which runs across the
 * image or down it. Pixel 1 is at x in row 1. */
LANE_INLINE vfloat line_depth(const zt_crack_rows *rows, int x, bool down, int k) {
    return load_depths(rows->depths[down ? k : 1], down ? x : x + k - 1, rows->width);
}

LANE_INLINE triple line_normal(const zt_crack_rows *rows, int x, bool down, int k) {
    return load_normals(rows->normals[down ? k : 1], down ? x : x + k - 1, rows->width);
}

LANE_INLINE vfloat turn(triple from, triple to) {
    return dot(subtract(to, from), subtract(to, from));
}

/* Whether the normal turns sharply, and by much more than it does on one side at least. That leaves
 * out smooth surfaces whose curves are only a few pixels across. */
LANE_INLINE vmask normal_jumps(const zt_crack_rows *rows, int x, bool down, triple own) {
    const triple next = line_normal(rows, x, down, 2);
    const vmask sharp = less_floats(floats(crease_turn), turn(own, next));
    if (!any(sharp))
        return sharp;
    const vfloat beside = min_floats(turn(line_normal(rows, x, down, 0), own),
                                     turn(next, line_normal(rows, x, down, 3)));
    return less_floats(crease_turn + 16 * beside, turn(own, next));
}

LANE_INLINE vmask has_crack(const zt_crack_rows *rows, int x, bool down, triple normal) {
    vfloat depths[4];
    UNROLLED_FOR (int k = 0; k < 4; k++)
        depths[k] = line_depth(rows, x, down, k);
    const vmask first = positive(depths[1]), second = positive(depths[2]);
    const vmask jumps =
        depth_jumps(depths, rows->pixel_width) | normal_jumps(rows, x, down, normal);
    return but_not(first | second, first & second) | (first & second & jumps);
}

void PER_ISA(find_cracks)(const zt_crack_rows *rows, uint8_t *cracks) {
    const int width = rows->width;
    memset(cracks, 0, (size_t)width);
    for (int x = 0; x < width; x += LANES) {
        if (!any(positive(line_depth(rows, x, false, 1)) | positive(line_depth(rows, x, false, 2)) |
                 positive(line_depth(rows, x, true, 2))))
            continue;
        const triple normal = line_normal(rows, x, false, 1);
        const vmask inside = first_lanes(width - x);
        const unsigned right = mask_bits(inside & has_crack(rows, x, false, normal));
        const unsigned below = mask_bits(inside & has_crack(rows, x, true, normal));
        for (unsigned bits = right | below; bits; bits &= bits - 1) {
            const int lane = lowest_bit(bits);
            cracks[x + lane] = (uint8_t)((right >> lane & 1) * ZT_CRACK_RIGHT |
                                         (below >> lane & 1) * ZT_CRACK_BELOW);
        }
    }
}

/* It blends sRGB codes. Blended as light, a thin dark line would seem to swell and fade. */
void PER_ISA(ink)(float *coverage, int width, char *colors) {
    static const float ink[3] = {16, 18, 24};
    for (int x = 0; x < width; x += LANES) {
        const vfloat share = load_floats(coverage + x);
        if (!any(positive(share)))
            continue;
        store_floats(coverage + x, floats(0));
        const vint drawn = load_pixels(colors, x, width);
        const vfloat behind = channel_of(drawn, 3) * (1.0f / 255) * (1 - share);
        const vfloat alpha = share + behind, ink_share = at_least_zero(share / alpha);
        vint inked = round_to_ints(alpha * 255) << 24;
        UNROLLED_FOR (int c = 0; c < 3; c++) {
            const vfloat code = channel_of(drawn, c);
            inked |= round_to_ints(code + (ink[c] - code) * ink_share) << 8 * c;
        }
        store_first(colors + 4 * x, inked, width - x);
    }
}
