/* Brings the cells' darkness to the pixels, and darkens the picture by it. */
#include "simd/kernels/effects/entries.h"

/* floor(a / b), for a small `a` that is not negative. The half keeps rounding from mattering. */
LANE_INLINE vint quotients(vint a, int b) {
    return truncate_to_ints((to_floats(a) + 0.5f) * (1 / (float)b));
}

/* How far pixels are from the centre of column -1, which is to the left of them all. */
LANE_INLINE vint past_first_centre(const zt_cell_grid *grid, int x) {
    return lane_numbers() + (x + grid->cell_size - grid->cell_size / 2);
}

/* A vector's pixels span less than a vector of each phase, so three loads stand in for a gather. */
LANE_INLINE vfloat pick_cells(const float *first, ptrdiff_t stride, vint phases, vint places) {
    vint picked = permute_ints(load_ints(first), places);
    UNROLLED_FOR (int phase = 1; phase < ZT_PHASES; phase++)
        picked = select_ints(equal_ints(phases, ints(phase)),
                             permute_ints(load_ints(first + phase * stride), places), picked);
    return bits_float(picked);
}

void PER_ISA(spread_cells)(const zt_cell_grid *grid, int row, zt_span pixels,
                           zt_spread_row spread) {
    const ptrdiff_t first = zt_cell_index(grid, -ZT_PHASES, row), stride = zt_phase_stride(grid);
    const int size = grid->cell_size;
    for (int x = pixels.first; x < pixels.end + size + LANES; x += LANES) {
        /* These count from column -ZT_PHASES, and stop at the first column past the grid. */
        const vint columns =
            min_ints(quotients(past_first_centre(grid, x), size) - 1, ints(grid->columns)) +
            ZT_PHASES;
        const vint places = quotients(columns, ZT_PHASES), phases = columns - places * ZT_PHASES;
        const int least = lane_int(places, 0);
        store_floats(spread.depth + x,
                     pick_cells(grid->depth + first + least, stride, phases, places - least));
        store_floats(spread.darkness + x,
                     pick_cells(grid->darkness + first + least, stride, phases, places - least));
    }
}

/* Joint bilateral upsampling: bilinear weights, which fall where a cell's depth is not the pixel's.
 * None is quite 0, since the only cell on the pixel's surface may be the farthest of the four.
 * Light cells weigh more, which keeps a pocket's darkness from spilling over its rim. */
LANE_INLINE vfloat interpolate(const zt_cell_grid *grid, const zt_spread_row cells[2], float down,
                               int x, vfloat depth) {
    const int size = grid->cell_size;
    const vint place = past_first_centre(grid, x);
    const vfloat right = to_floats(place - quotients(place, size) * size) * (1 / (float)size);
    const vfloat inverse_tolerance = 0.5f / width_at(grid->cell_width, depth);
    /* A pixel that is far from all four, as on a wire, stays as it is. */
    vfloat sum = floats(0), total = floats(1e-6f);
    UNROLLED_FOR (int k = 0; k < 4; k++) {
        const int at = x + k % 2 * size;
        const vfloat error = (load_floats(cells[k / 2].depth + at) - depth) * inverse_tolerance;
        const vfloat spread = 1 + error * error;
        const vfloat bilinear = (k % 2 ? right : 1 - right) * (k / 2 ? down : 1 - down);
        const vfloat darkness = load_floats(cells[k / 2].darkness + at);
        const vfloat weight =
            at_least_zero((bilinear + 0.01f) / (spread * spread * (0.12f + darkness)));
        sum += weight * darkness;
        total += weight;
    }
    return sum / total;
}

void PER_ISA(upsample)(const zt_cell_grid *grid, const zt_spread_row cells[2], float down,
                       const char *depths, zt_span pixels, float *darkness) {
    for (int x = pixels.first; x < pixels.end; x += LANES) {
        const vfloat depth = load_depths(depths, x, grid->width);
        vfloat found = load_floats(cells[0].darkness + x);
        if (grid->cell_size > 1) {
            found += load_floats(cells[0].darkness + x + grid->cell_size) +
                     load_floats(cells[1].darkness + x) +
                     load_floats(cells[1].darkness + x + grid->cell_size);
            if (any(positive(found)))
                found = interpolate(grid, cells, down, x, depth);
        }
        store_floats(darkness + x, select_floats(positive(depth), found, floats(-1)));
    }
}

/* ---- Darkening ---- */

/* Neighbours whose darkness differs by more than this are taken to show different surfaces. */
static const float least_jump = 0.03f;

/* Red, green and blue times alpha, and then alpha, all from 0 to 1. Light is taken to be the square
 * of an sRGB code, which is near enough for sharing out one pixel between two colours. */
LANE_INLINE void premultiplied_light(vint pixels, vfloat light[4]) {
    light[3] = channel_of(pixels, 3) * (1.0f / 255);
    UNROLLED_FOR (int c = 0; c < 3; c++) {
        const vfloat code = channel_of(pixels, c) * (1.0f / 255);
        light[c] = code * code * light[3];
    }
}

/* The way back. A pixel with no alpha comes out black. */
LANE_INLINE vint pixels_of_light(const vfloat light[4]) {
    const vfloat inverse_alpha = 1 / light[3];
    vint pixels = round_to_ints(light[3] * 255) << 24;
    UNROLLED_FOR (int c = 0; c < 3; c++) {
        const vfloat straight = clamp_floats(light[c] * inverse_alpha, floats(0), floats(1));
        pixels |= round_to_ints(sqrt_floats(straight) * 255) << 8 * c;
    }
    return pixels;
}

/* The darkness of the pixels around each, in reading order. Its own is number 4. */
typedef struct neighbourhood {
    vfloat darkness[9];
} neighbourhood;

LANE_INLINE vfloat marked_darkness(const zt_shaded_row rows[3], int x, int k) {
    return load_floats(rows[k / 3].darkness + x + k % 3 - 1);
}

LANE_INLINE vint color_around(const zt_shaded_row rows[3], int x, int k) {
    return load_ints(rows[k / 3].colors + x + k % 3 - 1);
}

/* The pixel that lies across a silhouette, and the one on the opposite side. */
typedef struct neighbour {
    vfloat darkness; /* negative for the background */
    vint color, opposite_color;
} neighbour;

/* Of the four beside each pixel, takes one whose darkness differs much. Neighbours along the
 * silhouette are as mixed as the pixel itself. So it favours the axis of Sobel's gradient, and a
 * colour that differs too. */
LANE_INLINE neighbour neighbour_across(const zt_shaded_row rows[3], int x,
                                       const neighbourhood *around) {
    const vfloat *d = around->darkness;
    const vfloat gradients[2] = {(d[2] + 2 * d[5] + d[8]) - (d[0] + 2 * d[3] + d[6]),
                                 (d[6] + 2 * d[7] + d[8]) - (d[0] + 2 * d[1] + d[2])};
    neighbour found = {floats(0), ints(0), ints(0)};
    const vfloat green = channel_of(color_around(rows, x, 4), 1);
    vfloat best = floats(-1);
    UNROLLED_FOR (int k = 1; k < 9; k += 2) {
        const vfloat contrast = abs_floats(channel_of(color_around(rows, x, k), 1) - green) + 16;
        const vfloat score =
            abs_floats(d[k] - d[4]) * (abs_floats(gradients[k % 3 == 1]) + 0.01f) * contrast;
        const vmask better = less_floats(best, score);
        best = max_floats(best, score);
        found.darkness = select_floats(better, marked_darkness(rows, x, k), found.darkness);
        found.color = select_ints(better, color_around(rows, x, k), found.color);
        found.opposite_color =
            select_ints(better, color_around(rows, x, 8 - k), found.opposite_color);
    }
    return found;
}

/* The share of a pixel that a lighter surface covers, guessed from a tent filter. */
LANE_INLINE vfloat likely_share(const neighbourhood *around, vfloat other) {
    const vfloat own = around->darkness[4];
    vfloat mean = floats(0);
    UNROLLED_FOR (int k = 0; k < 9; k++)
        mean += around->darkness[k] * ((k / 3 == 1 ? 0.5f : 0.25f) * (k % 3 == 1 ? 0.5f : 0.25f));
    return clamp_floats((own - mean) / (own - other), floats(0), floats(0.5f));
}

/* An antialiased pixel on a silhouette shows two surfaces, but has the depth of only one. Darkened
 * as a whole, it would make a jagged fringe. Its colour lies between those of its neighbours on the
 * two sides, and that tells how much of it the other surface covers. So each part is darkened by
 * its own amount. Where the two have the same colour, the share has to be guessed. */
LANE_INLINE vint darken_in_parts(const zt_shaded_row rows[3], int x, int32_t background) {
    neighbourhood around;
    UNROLLED_FOR (int k = 0; k < 9; k++)
        around.darkness[k] = at_least_zero(marked_darkness(rows, x, k));
    const vfloat own = around.darkness[4];
    const neighbour beside = neighbour_across(rows, x, &around);
    const vmask empty = less_floats(marked_darkness(rows, x, 4), floats(0));
    const vmask beside_empty = less_floats(beside.darkness, floats(0));
    const vfloat other = at_least_zero(beside.darkness);
    vfloat mixed[4], ours[4], theirs[4];
    premultiplied_light(load_ints(rows[1].colors + x), mixed);
    premultiplied_light(select_ints(empty, ints(background), beside.opposite_color), ours);
    premultiplied_light(select_ints(beside_empty, ints(background), beside.color), theirs);

    /* Least squares. Between two surfaces, the guess weighs as much as the contrast that their own
     * shading may have. The background has none. */
    const vfloat guess_weight =
        select_floats(empty | beside_empty, floats(1e-5f), 1e-5f + 0.05f * mixed[1] * mixed[1]);
    const vmask guesses = but_not(less_floats(other, own), beside_empty);
    vfloat along = select_floats(guesses, guess_weight * likely_share(&around, other), floats(0));
    vfloat contrast = guess_weight;
    UNROLLED_FOR (int c = 0; c < 4; c++) {
        along += (mixed[c] - ours[c]) * (theirs[c] - ours[c]);
        contrast += (theirs[c] - ours[c]) * (theirs[c] - ours[c]);
    }
    const vfloat share =
        clamp_floats(along / contrast, floats(0), select_floats(empty, floats(1), floats(0.75f)));
    const vfloat kept = (1 - own) * (1 - own), other_kept = (1 - other) * (1 - other);
    UNROLLED_FOR (int c = 0; c < 3; c++)
        mixed[c] = mixed[c] * kept + min_floats(share * theirs[c], mixed[c]) * (other_kept - kept);
    return pixels_of_light(mixed);
}

void PER_ISA(darken)(const zt_shaded_row rows[3], zt_span pixels, bool antialiased,
                     int32_t background, char *colors) {
    const int32_t alpha = (int32_t)0xFF000000;
    for (int x = pixels.first; x < pixels.end; x += LANES) {
        const vfloat darkness = at_least_zero(load_floats(rows[1].darkness + x));
        vfloat jump = floats(0);
        UNROLLED_FOR (int k = 1; k < 9; k += 2)
            jump =
                max_floats(jump, abs_floats(at_least_zero(marked_darkness(rows, x, k)) - darkness));
        if (!any(positive(darkness + jump)))
            continue;
        const vint drawn = load_ints(rows[1].colors + x);
        vint darkened = drawn & alpha;
        UNROLLED_FOR (int c = 0; c < 3; c++)
            darkened |= round_to_ints(channel_of(drawn, c) * (1 - darkness)) << 8 * c;
        const vmask in_parts =
            but_not(less_floats(floats(least_jump), jump), equal_ints(drawn & alpha, ints(0)));
        if (antialiased && any(in_parts))
            darkened = select_ints(in_parts, darken_in_parts(rows, x, background), darkened);
        store_first(colors + 4 * x, darkened, pixels.end - x);
    }
}
