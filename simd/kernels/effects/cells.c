/* Measures ambient occlusion on the grid of cells, from depth alone.
 *
 * Each tap adds its elevation over the cell's tangent plane, less a bias, and counts less with
 * distance. That follows McGuire, Osman, Bukowski and Hennessy, "The Alchemy Screen-Space Ambient
 * Obscurance Algorithm", HPG 2011. Neighbouring cells use different taps, and a box filter of the
 * pattern's own size then gives each cell the benefit of them all. */
#include "simd/kernels/effects/entries.h"
#include "simd/kernels/lens.h"
#include "simd/kernels/shading/triples.h"

/* Squared sines of elevation. An occluder counts from 9 degrees on, so that the facets of a curved
 * surface do not show, and counts in full from about 30 degrees. */
static const float least_elevation = 0.025f;
static const float full_elevation = 0.25f;

/* Darkness is s / (1 + s), where s is the occlusion times `strength`. It sets in gently below
 * `onset`, where so few taps find anything that each would show as a band. */
static const float strength = 5.0f;
static const float onset = 0.015f;

typedef enum camera_kind { ORTHOGRAPHIC, PINHOLE, DISTORTING } camera_kind;

/* The centre of a cell, in pixels along either axis. */
LANE_INLINE vint centre_pixels(const zt_cell_grid *grid, vint cells) {
    return cells * grid->cell_size + grid->cell_size / 2;
}

LANE_INLINE vint columns_at(int phase, int i) { return (lane_numbers() + i) * ZT_PHASES + phase; }

LANE_INLINE vfloat centres(const zt_cell_grid *grid, vint cells) {
    return to_floats(centre_pixels(grid, cells)) + 0.5f;
}

/* Pixels of a row, outside which nothing is seen. Finding them is cheaper than gathering. */
static zt_span seen_pixels(const char *depths, int width) {
    zt_span seen = {0, width};
    while (seen.first < width && !any(positive(load_depths(depths, seen.first, width))))
        seen.first += LANES;
    while (seen.end > seen.first && !any(positive(load_depths(depths, seen.end - LANES, width))))
        seen.end -= LANES;
    return seen;
}

void PER_ISA(sample_cells)(const zt_cell_grid *grid, int row, const char *depths) {
    const zt_span pixels = seen_pixels(depths, grid->width);
    for (int phase = 0; phase < ZT_PHASES; phase++) {
        const ptrdiff_t first = zt_cell_index(grid, phase, row);
        for (int i = 0; i < grid->phase_length; i += LANES) {
            const vint columns = columns_at(phase, i), x = centre_pixels(grid, columns);
            vmask seen = but_not(less_ints(x, ints(pixels.end)), less_ints(x, ints(pixels.first)));
            vfloat depth = floats(0);
            if (any(seen))
                depth = bits_float(gather_ints(depths, min_ints(x, ints(grid->width - 1))));
            seen = seen & positive(depth);
            if (grid->lens.distorts) {
                vfloat ray_x = floats(0), ray_y = floats(0);
                if (any(seen))
                    seen = seen & lens_rays(&grid->lens, centres(grid, columns),
                                            centres(grid, ints(row)), &ray_x, &ray_y);
                store_floats(grid->rays[0] + first + i, ray_x);
                store_floats(grid->rays[1] + first + i, ray_y);
            }
            store_floats(grid->depth + first + i, select_floats(seen, depth, floats(NAN)));
        }
    }
}

/* ---- Measuring ---- */

/* The way from a cell to another: in the planes, and in camera space at unit depth. */
typedef struct step {
    ptrdiff_t index;
    float x, y;
} step;

static step step_to(const zt_cell_grid *grid, int phase, int row, int x, int y) {
    const int to_row = row + y < 0 ? -1 : row + y > grid->rows ? grid->rows : row + y;
    return (step){zt_cell_index(grid, phase + x, to_row) - zt_cell_index(grid, phase, row),
                  (float)(x * grid->cell_size) * grid->lens.inverse_fx,
                  (float)(y * grid->cell_size) * grid->lens.inverse_fy};
}

/* A vector of cells that receive occlusion. */
typedef struct receivers {
    ptrdiff_t index;
    vfloat depth, ray_x, ray_y;
    vfloat inverse_width; /* of a cell there */
    vfloat scaled_depth;  /* in those widths */
} receivers;

/* From each receiver to the surface that is seen a step away. It is measured in the receiver's own
 * width, so that its square is in range at any scale of model. */
LANE_INLINE triple offset_to(camera_kind camera, const zt_cell_grid *grid, const receivers *from,
                             step to) {
    const ptrdiff_t index = from->index + to.index;
    const vfloat z = (load_floats(grid->depth + index) - from->depth) * from->inverse_width;
    if (camera == ORTHOGRAPHIC)
        return (triple){to.x * from->inverse_width, to.y * from->inverse_width, z};
    const vfloat turn_x =
        camera == PINHOLE ? floats(to.x) : load_floats(grid->rays[0] + index) - from->ray_x;
    const vfloat turn_y =
        camera == PINHOLE ? floats(to.y) : load_floats(grid->rays[1] + index) - from->ray_y;
    const vfloat depth = from->scaled_depth + z;
    return (triple){from->ray_x * z + turn_x * depth, from->ray_y * z + turn_y * depth, z};
}

/* The sine of the angle by which the surface bends over two steps, squared; or 1 if it ends. */
LANE_INLINE vfloat squared_bend(triple one, triple two) {
    const triple second = subtract(two, one), area = cross(one, second);
    return min_floats(dot(area, area) / (dot(one, one) * dot(second, second)), floats(1));
}

/* The surface's direction along one axis of the image, given the steps of 1, 2, -1 and -2 cells. It
 * is taken on the side that runs straighter, so that it spans no crease or silhouette. */
LANE_INLINE triple tangent(camera_kind camera, const zt_cell_grid *grid, const receivers *cells,
                           const step steps[4], vfloat *bend) {
    triple to[4];
    UNROLLED_FOR (int k = 0; k < 4; k++)
        to[k] = offset_to(camera, grid, cells, steps[k]);
    const vfloat ahead = squared_bend(to[0], to[1]), behind = squared_bend(to[2], to[3]);
    *bend = min_floats(ahead, behind);
    return select_triples(less_floats(ahead, behind), to[0], scale(to[2], floats(-1)));
}

LANE_INLINE receivers receivers_at(camera_kind camera, const zt_cell_grid *grid, int phase, int row,
                                   int i, ptrdiff_t index) {
    const zt_lens *lens = &grid->lens;
    receivers cells = {.index = index, .depth = load_floats(grid->depth + index)};
    vfloat width = width_at(grid->cell_width, cells.depth);
    if (camera == PINHOLE) {
        cells.ray_x = (centres(grid, columns_at(phase, i)) - lens->cx) * lens->inverse_fx;
        cells.ray_y = (centres(grid, ints(row)) - lens->cy) * lens->inverse_fy;
    } else if (camera == DISTORTING) {
        cells.ray_x = load_floats(grid->rays[0] + index);
        cells.ray_y = load_floats(grid->rays[1] + index);
        /* A fisheye's pixels span equal angles, so they widen with distance and not with depth. */
        if (lens->fisheye)
            width *= sqrt_floats(1 + cells.ray_x * cells.ray_x + cells.ray_y * cells.ray_y);
    }
    cells.inverse_width = 1 / width;
    cells.scaled_depth = cells.depth * cells.inverse_width;
    return cells;
}

/* A cell's finding is one word: x and y of its normal in 10 bits each, and below them its
 * occlusion, from 0 to 1, in 12 bits. */
LANE_INLINE vint pack_finding(triple normal, vfloat occlusion) {
    const vint x = round_to_ints(clamp_floats(normal.x, floats(-1), floats(1)) * 511);
    const vint y = round_to_ints(clamp_floats(normal.y, floats(-1), floats(1)) * 511);
    return x << 22 | (y & 1023) << 12 | round_to_ints(occlusion * 4095);
}

LANE_INLINE vpair found_normal(vint finding) {
    return make_pairs(finding >> 22, finding << 10 >> 22);
}

LANE_INLINE vfloat found_occlusion(vint finding) {
    return to_floats(finding & 4095) * (1.0f / 4095);
}

/* Where one phase of a row looks. */
typedef struct surroundings {
    const zt_tap *taps;
    step to_taps[ZT_TAPS], across[4], down[4];
} surroundings;

LANE_INLINE vint measure(camera_kind camera, const zt_cell_grid *grid, const receivers *cells,
                         const surroundings *around) {
    vfloat bend_x, bend_y;
    triple normal = cross(tangent(camera, grid, cells, around->down, &bend_y),
                          tangent(camera, grid, cells, around->across, &bend_x));
    normal = scale(normal, 1 / sqrt_floats(dot(normal, normal)));
    /* The tangent plane is unsure where the surface bends on both sides, and where a depth's last
     * bit is a good part of a cell. */
    const vfloat rounding = 0x1p-21f * cells->scaled_depth;
    const vfloat bias = least_elevation + 0.25f * (bend_x + bend_y) + rounding * rounding;
    const float cap = full_elevation;
    vfloat sum = floats(0);
    ROLLED_FOR (int t = 0; t < ZT_TAPS; t++) {
        const zt_tap *tap = &around->taps[t];
        const triple offset = offset_to(camera, grid, cells, around->to_taps[t]);
        const vfloat squared = dot(offset, offset), height = at_least_zero(dot(offset, normal));
        /* The squared sine is height^2 / squared, whose division is shared with the falloff's. */
        const vfloat elevation = min_floats(height * height - bias * squared, cap * squared);
        sum +=
            at_least_zero(elevation / (squared * (tap->near_divisor + squared * tap->far_divisor)));
    }
    return pack_finding(normal, sum * (1 / (cap * ZT_TAPS)));
}

LANE_INLINE void measure_phase(camera_kind camera, const zt_cell_grid *grid, int phase, int row) {
    surroundings around = {.taps = grid->taps[row % ZT_PHASES][phase]};
    for (int t = 0; t < ZT_TAPS; t++)
        around.to_taps[t] = step_to(grid, phase, row, around.taps[t].x, around.taps[t].y);
    for (int k = 0; k < 4; k++) {
        static const int distances[4] = {1, 2, -1, -2};
        around.across[k] = step_to(grid, phase, row, distances[k], 0);
        around.down[k] = step_to(grid, phase, row, 0, distances[k]);
    }
    const ptrdiff_t first = zt_cell_index(grid, phase, row);
    for (int i = 0; i < grid->phase_length; i += LANES) {
        vint finding = ints(0);
        if (any(positive(load_floats(grid->depth + first + i)))) {
            const receivers cells = receivers_at(camera, grid, phase, row, i, first + i);
            finding = measure(camera, grid, &cells, &around);
        }
        store_ints(grid->findings + first + i, finding);
    }
}

void PER_ISA(measure_cells)(const zt_cell_grid *grid, int row) {
    for (int phase = 0; phase < ZT_PHASES; phase++)
        if (grid->lens.distorts)
            measure_phase(DISTORTING, grid, phase, row);
        else if (grid->perspective)
            measure_phase(PINHOLE, grid, phase, row);
        else
            measure_phase(ORTHOGRAPHIC, grid, phase, row);
}

/* ---- Smoothing ---- */

/* The gentler of the slopes on a cell's two sides, or 0 if it has no neighbour. */
LANE_INLINE vfloat gentler_slope(vfloat behind, vfloat ahead) {
    const vmask take_ahead =
        less_floats(abs_floats(ahead), min_floats(abs_floats(behind), floats(INFINITY)));
    return without_nan(select_floats(take_ahead, ahead, -behind));
}

/* The mean over 3x3 cells, of those that lie on the middle one's surface. Where few do, as in fine
 * detail, their mean would be noisy, and gives way to that of all the cells that are near. */
LANE_INLINE vfloat mean_occlusion(const zt_cell_grid *grid, ptrdiff_t index,
                                  const ptrdiff_t around[9]) {
    const vfloat depth = load_floats(grid->depth + index);
    const vfloat inverse_width = 1 / width_at(grid->cell_width, depth);
    const vpair normal = found_normal(load_ints(grid->findings + index));
    vfloat rises[9], sum = floats(0), total = floats(0), near_sum = floats(0),
                     near_total = floats(0);
    UNROLLED_FOR (int k = 0; k < 9; k++)
        rises[k] = (load_floats(grid->depth + index + around[k]) - depth) * inverse_width;
    const vfloat slope_x = gentler_slope(rises[3], rises[5]);
    const vfloat slope_y = gentler_slope(rises[1], rises[7]);
    const vfloat inverse_tolerance = 1 / (4.0f + 2 * (slope_x * slope_x + slope_y * slope_y));
    const vfloat inverse_reach = inverse_tolerance * (1 / 100.0f);
    UNROLLED_FOR (int k = 0; k < 9; k++) {
        const int x = k % 3 - 1, y = k / 3 - 1;
        const vfloat error = rises[k] - slope_x * (float)x - slope_y * (float)y;
        const vint finding = load_ints(grid->findings + index + around[k]);
        const vpair turn = subtract_pairs(found_normal(finding), normal);
        /* The weight falls to 0 as the normals come to differ by about 40 degrees. */
        const vfloat weight =
            at_least_zero(1 - error * error * inverse_tolerance -
                          to_floats(dot_pairs(turn, turn)) * (2.5f / (511 * 511)));
        sum += weight * found_occlusion(finding);
        total += weight;
        const vfloat near = at_least_zero(1 - rises[k] * rises[k] * inverse_reach);
        near_sum += near * found_occlusion(finding);
        near_total += near;
    }
    const vfloat trust = clamp_floats((total - 1.5f) * (1 / 2.0f), floats(0), floats(1));
    return at_least_zero(trust * sum / total + (1 - trust) * near_sum / near_total);
}

zt_span PER_ISA(smooth_cells)(const zt_cell_grid *grid, int row) {
    _Static_assert(ZT_PHASES == 3, "the filter must take in each phase once");
    zt_span dark = {grid->columns, 0};
    for (int phase = 0; phase < ZT_PHASES; phase++) {
        ptrdiff_t around[9];
        for (int k = 0; k < 9; k++)
            around[k] = step_to(grid, phase, row, k % 3 - 1, k / 3 - 1).index;
        const ptrdiff_t first = zt_cell_index(grid, phase, row);
        for (int i = 0; i < grid->phase_length; i += LANES) {
            vfloat darkness = floats(0);
            if (any(positive(load_floats(grid->depth + first + i)))) {
                const vfloat mean = mean_occlusion(grid, first + i, around);
                const vfloat scaled = strength * mean * mean;
                darkness = scaled / (mean + onset + scaled);
            }
            store_floats(grid->darkness + first + i, darkness);
            if (any(positive(darkness))) {
                dark.first = i * ZT_PHASES < dark.first ? i * ZT_PHASES : dark.first;
                dark.end = (i + LANES) * ZT_PHASES > dark.end ? (i + LANES) * ZT_PHASES : dark.end;
            }
        }
    }
    return dark;
}
