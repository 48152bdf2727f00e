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

void PER_ISA(spread_cells)(const zt_cell_grid *grid, int row, zt_span pixels,
                           zt_spread_row spread) {
    const ptrdiff_t first = zt_cell_index(grid, -ZT_PHASES, row);
    const int stride = (int)zt_phase_stride(grid), size = grid->cell_size;
    for (int x = pixels.first; x < pixels.end + size + LANES; x += LANES) {
        /* These count from column -ZT_PHASES, and stop at the first column past the grid. */
        const vint columns =
            min_ints(quotients(past_first_centre(grid, x), size) - 1, ints(grid->columns)) +
            ZT_PHASES;
        const vint places = quotients(columns, ZT_PHASES);
        const vint indices = (columns - places * ZT_PHASES) * stride + places;
        store_floats(spread.depth + x, gather_floats(grid->depth + first, indices));
        store_floats(spread.darkness + x, gather_floats(grid->darkness + first, indices));
    }
}

/* Joint bilateral upsampling: bilinear weights, which fall where a cell's depth is not the pixel's.
 * None is quite 0, since the only cell on the pixel's surface may be the farthest of the four. */
LANE_INLINE vfloat interpolate(const zt_cell_grid *grid, const zt_spread_row cells[2], float down,
                               int x, vfloat depth) {
    const int size = grid->cell_size;
    const vint place = past_first_centre(grid, x);
    const vfloat right = to_floats(place - quotients(place, size) * size) * (1 / (float)size);
    const vfloat inverse_tolerance = 0.5f / width_at(grid->cell_width, depth);
    /* A pixel that is far from all four, as on a wire, stays as it is. */
    vfloat sum = floats(0), total = floats(1e-7f);
    UNROLLED_FOR (int k = 0; k < 4; k++) {
        const int at = x + k % 2 * size;
        const vfloat error = (load_floats(cells[k / 2].depth + at) - depth) * inverse_tolerance;
        const vfloat spread = 1 + error * error;
        const vfloat bilinear = (k % 2 ? right : 1 - right) * (k / 2 ? down : 1 - down);
        const vfloat weight = at_least_zero((bilinear + 0.01f) / (spread * spread));
        sum += weight * load_floats(cells[k / 2].darkness + at);
        total += weight;
    }
    return sum / total;
}

void PER_ISA(upsample)(const zt_cell_grid *grid, const zt_spread_row cells[2], float down,
                       const char *depths, zt_span pixels, float *darkness) {
    for (int x = pixels.first; x < pixels.end; x += LANES) {
        const vfloat depth = bits_float(load_pixels(depths, x, grid->width));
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

/* The pixel, of the four beside each, whose darkness differs most from its own. */
typedef struct neighbour {
    vfloat darkness; /* negative for the background */
    vint color, opposite_color;
} neighbour;

static const int sides[4][2] = {
    {-1, 1}, {1, 1}, {0, 0}, {0, 2}}; /* x and row; opposites in pairs */

LANE_INLINE vfloat jump_to(const zt_shaded_row rows[3], int x, int side, vfloat own) {
    return abs_floats(
        at_least_zero(load_floats(rows[sides[side][1]].darkness + x + sides[side][0])) - own);
}

LANE_INLINE neighbour neighbour_with_jump(const zt_shaded_row rows[3], int x, vfloat own,
                                          vfloat jump) {
    neighbour found = {floats(0), ints(0), ints(0)};
    UNROLLED_FOR (int side = 0; side < 4; side++) {
        const int *to = sides[side], *back = sides[side ^ 1];
        const vmask here = equal_floats(jump_to(rows, x, side, own), jump);
        found.darkness =
            select_floats(here, load_floats(rows[to[1]].darkness + x + to[0]), found.darkness);
        found.color = select_ints(here, load_ints(rows[to[1]].colors + x + to[0]), found.color);
        found.opposite_color =
            select_ints(here, load_ints(rows[back[1]].colors + x + back[0]), found.opposite_color);
    }
    return found;
}

/* The share of a pixel that a lighter surface covers, guessed from a tent filter over 3x3. */
LANE_INLINE vfloat likely_share(const zt_shaded_row rows[3], int x, vfloat own, vfloat other) {
    vfloat mean = floats(0);
    UNROLLED_FOR (int k = 0; k < 9; k++)
        mean += at_least_zero(load_floats(rows[k / 3].darkness + x + k % 3 - 1)) *
                ((k / 3 == 1 ? 0.5f : 0.25f) * (k % 3 == 1 ? 0.5f : 0.25f));
    return clamp_floats((own - mean) / (own - other), floats(0), floats(0.5f));
}

/* An antialiased pixel on a silhouette shows two surfaces, but has the depth of only one. Darkened
 * as a whole, it would make a jagged fringe. Its colour lies between those of its neighbours on the
 * two sides, and that tells how much of it the other surface covers. So each part is darkened by
 * its own amount. Where the two have the same colour, the share has to be guessed. */
LANE_INLINE vint darken_in_parts(const zt_shaded_row rows[3], int x, vfloat jump,
                                 int32_t background) {
    const vfloat marked = load_floats(rows[1].darkness + x), own = at_least_zero(marked);
    const neighbour beside = neighbour_with_jump(rows, x, own, jump);
    const vmask empty = less_floats(marked, floats(0));
    const vmask beside_empty = less_floats(beside.darkness, floats(0));
    const vfloat other = at_least_zero(beside.darkness);
    vfloat mixed[4], ours[4], theirs[4];
    premultiplied_light(load_ints(rows[1].colors + x), mixed);
    premultiplied_light(select_ints(empty, ints(background), beside.opposite_color), ours);
    premultiplied_light(select_ints(beside_empty, ints(background), beside.color), theirs);

    /* Least squares, in which the guess weighs as much as a contrast of 1% would. */
    const float guess_weight = 1e-4f;
    const vmask guesses = but_not(less_floats(other, own), beside_empty);
    vfloat along =
        select_floats(guesses, guess_weight * likely_share(rows, x, own, other), floats(0));
    vfloat contrast = floats(guess_weight);
    UNROLLED_FOR (int c = 0; c < 4; c++) {
        along += (mixed[c] - ours[c]) * (theirs[c] - ours[c]);
        contrast += (theirs[c] - ours[c]) * (theirs[c] - ours[c]);
    }
    const vfloat share = clamp_floats(along / contrast, floats(0), floats(1));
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
        UNROLLED_FOR (int side = 0; side < 4; side++)
            jump = max_floats(jump, jump_to(rows, x, side, darkness));
        if (!any(positive(darkness + jump)))
            continue;
        const vint drawn = load_ints(rows[1].colors + x);
        vint darkened = drawn & alpha;
        UNROLLED_FOR (int c = 0; c < 3; c++)
            darkened |= round_to_ints(channel_of(drawn, c) * (1 - darkness)) << 8 * c;
        const vmask in_parts =
            but_not(less_floats(floats(least_jump), jump), equal_ints(drawn & alpha, ints(0)));
        if (antialiased && any(in_parts))
            darkened = select_ints(in_parts, darken_in_parts(rows, x, jump, background), darkened);
        store_first(colors + 4 * x, darkened, pixels.end - x);
    }
}
