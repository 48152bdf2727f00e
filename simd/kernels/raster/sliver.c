/* Coverage and depth for slivers: long triangles that are only a few pixels thick, as CAD models
 * are full of. Going by cells or blocks would test mostly empty samples.
 *
 * A sliver is taken as if it ran along x, with x and y exchanged if it is steep. It lies within a
 * strip along its longest edge. In each column of pixels, the strip holds a sample only if the
 * fraction of a pixel from its lower side to the next sample is within its thickness. That fraction
 * falls by a constant from column to column, modulo 1, so a 16-bit sum that wraps round tracks it.
 * Those sums pick out the few samples that are worth testing, and exact edge functions judge them.
 */
#include "simd/kernels/raster/large_setup.h"
#include "simd/kernels/raster/setup.h"

/* A vector of slivers, which are all large or all compact, since the two have different depths. */
typedef struct sliver_vector {
    vint x[3], y[3]; /* subpixels from the top-left corner of the tile's centre pixel, clockwise */
    vint packed_ids;
    int count;
    const large_triangles *large;   /* or NULL */
    const triangle_setups *compact; /* or NULL */
} sliver_vector;

/* Columns and rows count from the tile's centre. */
typedef struct sliver_setups {
    /* Exact: at column u and row v, edge function k is at_centre + u * along + v * across. */
    vint along[3], across[3], at_centre[3];
    /* Estimated, with a margin: the strip runs from row lower + u * slope, and is so thick. */
    vfloat lower, slope, thickness;
    vint first_column, end_column;
    vint steep; /* all ones if x and y are exchanged */
} sliver_setups;

/* More than all the roundings in the strip's position, the 16-bit sums' included. */
static const float margin = 1.0F / 128;

LANE_INLINE vfloat to_pixels(vint subpixels) {
    return to_floats(subpixels) * (1.0F / ZT_SUBPIXELS);
}

/* An edge function at a point (u, v) subpixels from the edge's start, with its fill bias, divided
 * by ZT_SUBPIXELS as in large.c. The products would overflow, so the distances are split into whole
 * pixels, which need no dividing, and small remainders. The result is right modulo 2^32. That is
 * enough, since close to a sliver every edge function is small. */
LANE_INLINE vint edge_function(vint along, vint across, vint u, vint v, vint bias) {
    const vint whole_u = (u + ZT_SUBPIXELS / 2) >> ZT_SUBPIXEL_BITS,
               whole_v = (v + ZT_SUBPIXELS / 2) >> ZT_SUBPIXEL_BITS;
    const vint rest = along * (u - (whole_u << ZT_SUBPIXEL_BITS)) +
                      across * (v - (whole_v << ZT_SUBPIXEL_BITS)) + bias;
    return along * whole_u + across * whole_v + (rest >> ZT_SUBPIXEL_BITS);
}

_Static_assert(2LL * (2 * ZT_GUARD_BAND) * (ZT_SUBPIXELS / 2) < INT32_MAX,
               "the remainders' sum fits");

LANE_INLINE sliver_setups set_up_slivers(const sliver_vector *slivers,
                                         const zt_sample_plane *plane) {
    vint x[3], y[3], u[3], v[3];
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        x[k] = slivers->x[k] - plane->tile.offset_x;
        y[k] = slivers->y[k] - plane->tile.offset_y;
    }
    const vint width = greatest_of_three(x) - least_of_three(x),
               height = greatest_of_three(y) - least_of_three(y);
    const vmask steep = less_ints(width, height);
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        u[k] = select_ints(steep, y[k], x[k]);
        v[k] = select_ints(steep, x[k], y[k]);
    }
    sliver_setups s = {.steep = select_ints(steep, ints(-1), ints(0))};
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const vint step_x = y[k] - y[(k + 1) % 3], step_y = x[(k + 1) % 3] - x[k];
        const vint bias = (select_ints(equal_ints(step_x, ints(0)), step_y, step_x) - 1) >> 31;
        s.along[k] = select_ints(steep, step_y, step_x);
        s.across[k] = select_ints(steep, step_x, step_y);
        s.at_centre[k] = edge_function(s.along[k], s.across[k], -u[k], -v[k], bias);
    }
    const zt_rectangle region = zt_moved(plane->tile.region, -TILE_CENTRE, -TILE_CENTRE);
    const vint first_row = select_ints(steep, ints(region.left), ints(region.top));
    const vint end_row = select_ints(steep, ints(region.right), ints(region.bottom));
    /* The corners, in order along the sliver. */
    UNROLLED_FOR (int i = 0; i < 3; i++) {
        const int a = i % 2, b = a + 1;
        const vmask swapped = less_ints(u[b], u[a]);
        const vint first_u = u[a], first_v = v[a];
        u[a] = select_ints(swapped, u[b], first_u);
        v[a] = select_ints(swapped, v[b], first_v);
        u[b] = select_ints(swapped, first_u, u[b]);
        v[b] = select_ints(swapped, first_v, v[b]);
    }
    s.first_column = max_ints((u[0] + (ZT_SUBPIXELS - 1)) >> ZT_SUBPIXEL_BITS,
                              select_ints(steep, ints(region.top), ints(region.left)));
    s.end_column = min_ints((u[2] >> ZT_SUBPIXEL_BITS) + 1,
                            select_ints(steep, ints(region.bottom), ints(region.right)));
    s.slope = to_floats(v[2] - v[0]) / to_floats(u[2] - u[0]);
    const vfloat start = to_pixels(u[0]), middle = to_pixels(u[1]), end = to_pixels(u[2]);
    /* How far the middle corner is from the longest edge. From there the sliver tapers both ways.
     */
    const vfloat bulge = to_pixels(v[1] - v[0]) - s.slope * (middle - start);
    const vfloat taper = max_floats(
        min_floats((to_floats(s.end_column) - start) / (middle - start),
                   min_floats((end - to_floats(s.first_column)) / (end - middle), floats(1))),
        floats(0));
    const vfloat own_margin = margin + (end - start) * 0x1p-20F;
    s.lower = to_pixels(v[0]) - s.slope * start + min_floats(bulge * taper, floats(0)) - own_margin;
    s.thickness = abs_floats(bulge) * taper + 2 * own_margin;
    /* Columns where the strip is above or below the region are left out. A level strip gives
     * infinities or NaN here, and then all columns or none. */
    const vfloat inverse = 1.0F / s.slope;
    const vfloat at_top = (to_floats(first_row - 1) - s.lower - s.thickness) * inverse;
    const vfloat at_bottom = (to_floats(end_row) - s.lower) * inverse;
    const vfloat low = floats(-ZT_TILE_SIZE), high = floats(ZT_TILE_SIZE);
    s.first_column =
        max_ints(s.first_column,
                 truncate_to_ints(clamp_floats(min_floats(at_top, at_bottom), low, high)) - 1);
    s.end_column = min_ints(
        s.end_column,
        truncate_to_ints(max_floats(min_floats(max_floats(at_top, at_bottom), high), low)) + 2);
    return s;
}

/* A candidate is listed as its sliver's lane, its column among the tile's, and which of the rows
 * from the strip's lower side it is in. */
enum { COLUMN_SHIFT = 8, ROW_SHIFT = 16 };
enum { MOST_ROWS = ZT_SLIVER_THICKNESS / ZT_SUBPIXELS + 1, LIST_LENGTH = 1024 };
enum { LIST_ROOM = LIST_LENGTH + MOST_ROWS * ZT_TILE_SIZE + 2 * LANES };

/* The sums are in units of 2^-16 of a pixel. Each lane takes two columns, a vector apart. */
LANE_INLINE int list_candidates(int sliver, int32_t first_column, int32_t end_column, int32_t gap,
                                int32_t step, int32_t thickness, int32_t *list, int count) {
    const vint gaps = gap - lane_numbers() * step;
    /* Flipping the top bit lets a signed comparison order the unsigned sums. */
    const vpair first_gaps =
        bits_pair(pair_bits(make_pairs(gaps, gaps - LANES * step)) ^ (int32_t)0x80008000);
    const vpair to_next = pairs(2 * LANES * step, 2 * LANES * step);
    for (int32_t row = 0; thickness >= 0; row += 1 << ROW_SHIFT, thickness -= 1 << 16) {
        const int32_t most = (thickness < UINT16_MAX ? thickness : UINT16_MAX) + INT16_MIN;
        vpair next_gaps = first_gaps;
        vint words =
            (lane_numbers() + (first_column + TILE_CENTRE)) << COLUMN_SHIFT | (sliver | row);
        for (int column = first_column; column < end_column; column += 2 * LANES) {
            const vint beyond = pair_bits(greater_pairs(next_gaps, pairs(most, most)));
            UNROLLED_FOR (int half = 0; half < 2; half++) {
                const unsigned lanes = ALL_LANES ^ sign_bits(half ? beyond : beyond * (1 << 16));
                store_packed(list + count, packer(lanes), words);
                count += count_bits(lanes);
                words += LANES << COLUMN_SHIFT;
            }
            next_gaps = wrap_pairs(subtract_pairs(next_gaps, to_next));
        }
    }
    return count;
}

/* The depth keys of listed samples, each so many subpixels from the plane's centre sample. */
LANE_INLINE vint large_keys(const large_triangles *t, const zt_sample_plane *plane, vint words,
                            vpair at, int32_t key_flip) {
    const vint x = pair_x(at) + (plane->first_x + TILE_CENTRE * ZT_SUBPIXELS) -
                   permute_ints(t->anchor[0], words);
    const vint y = pair_y(at) + (plane->first_y + TILE_CENTRE * ZT_SUBPIXELS) -
                   permute_ints(t->anchor[1], words);
    const vfloat screen_z =
        (own_floats(t->screen_z, words) + to_floats(y) * own_floats(t->slopes[1], words)) +
        to_floats(x) * own_floats(t->slopes[0], words);
    return float_bits(clamp_floats(screen_z, own_floats(t->least_z, words),
                                   own_floats(t->greatest_z, words))) ^
           key_flip;
}

LANE_INLINE vint compact_keys(const triangle_setups *s, const zt_sample_plane *plane, vint words,
                              vpair at, int32_t key_flip) {
    return listed_keys(s, s->constants, words,
                       add_pairs(at, pairs(plane->tile.offset_x, plane->tile.offset_y)), key_flip);
}

/* The row of the strip's first sample, in units of 2^-16 of a pixel, is start + column * step. */
static void draw_candidates(const zt_tile_context *context, const zt_sample_plane *plane,
                            const sliver_vector *slivers, const sliver_setups *s, vint start,
                            vint step, const int32_t *list, int count) {
    const zt_rectangle region = zt_moved(plane->tile.region, -TILE_CENTRE, -TILE_CENTRE);
    const vpair before_region = pairs(region.left - 1, region.top - 1),
                after_region = pairs(region.right, region.bottom);
    int32_t covered[LIST_ROOM];
    int found = 0;
    for (int i = 0; i < count; i += LANES) {
        const vint words = load_ints(list + i);
        const vint column = (words >> COLUMN_SHIFT & 255) - TILE_CENTRE;
        const vint row = ((permute_ints(start, words) + column * permute_ints(step, words)) >> 16) +
                         (words >> ROW_SHIFT);
        vint coverage = (count - 1 - i) - lane_numbers();
        UNROLLED_FOR (int k = 0; k < 3; k++)
            coverage |= permute_ints(s->at_centre[k], words) +
                        column * permute_ints(s->along[k], words) +
                        row * permute_ints(s->across[k], words);
        const vint exchange = (column ^ row) & permute_ints(s->steep, words);
        const vpair pixels = make_pairs(column ^ exchange, row ^ exchange);
        const unsigned lanes =
            mask_bits(both_less(before_region, pixels) & both_less(pixels, after_region)) &
            ~sign_bits(coverage);
        store_packed(covered + found, packer(lanes),
                     pair_bits(shift_pairs_left(pixels, ZT_SUBPIXEL_BITS)) | (words & (LANES - 1)));
        found += count_bits(lanes);
    }
    _Alignas(64) int64_t samples[LIST_ROOM];
    int32_t offsets[LIST_ROOM];
    const int32_t key_flip = context->culler.view.key_flip;
    for (int i = 0; i < found; i += LANES) {
        const vint words = load_ints(covered + i);
        const vpair at = bits_pair(words & -LANES);
        const vint keys = slivers->large
                              ? large_keys(slivers->large, plane, words, at, key_flip)
                              : compact_keys(slivers->compact, plane, words, at, key_flip);
        store_double_words(samples + i, permute_ints(slivers->packed_ids, words), keys);
        store_ints(offsets + i,
                   (dot_pairs(at, pairs(1, ZT_TILE_STRIDE)) >> ZT_SUBPIXEL_BITS) + CENTRE_OFFSET);
    }
    merge_samples(plane->tile.samples, offsets, samples, found);
    if (RARELY(context->culler.counts)) {
        context->culler.counts->lanes += (uint64_t)count;
        context->culler.counts->fragments += (uint64_t)found;
    }
}

static void draw_slivers_in(const zt_tile_context *context, const zt_sample_plane *plane,
                            const sliver_vector *slivers) {
    const sliver_setups s = set_up_slivers(slivers, plane);
    /* The first row at or past the lower side is (start + column * step) >> 16, and what that shift
     * drops, taken from 65535, is the gap up to that row. */
    const vint step = round_to_ints(s.slope * 65536);
    const vint start =
        round_to_ints(clamp_floats(s.lower, floats(-1024), floats(1024)) * 65536) + 65535;
    int32_t first_columns[LANES], end_columns[LANES], gaps[LANES], steps[LANES], thicknesses[LANES];
    store_ints(first_columns, s.first_column);
    store_ints(end_columns, s.end_column);
    store_ints(gaps, ~(start + s.first_column * step));
    store_ints(steps, step);
    store_ints(thicknesses, truncate_to_ints(s.thickness * 65536));
    int32_t list[LIST_ROOM];
    int count = 0;
    for (int i = 0; i < slivers->count; i++) {
        count = list_candidates(i, first_columns[i], end_columns[i], gaps[i], steps[i],
                                thicknesses[i], list, count);
        if (count >= LIST_LENGTH || i + 1 == slivers->count) {
            draw_candidates(context, plane, slivers, &s, start, step, list, count);
            count = 0;
        }
    }
}

void PER_ISA(draw_slivers)(zt_tile_context *context) {
    zt_slivers *queue = &context->slivers;
    large_triangles large;
    UNROLLED_FOR (int i = 0; i < SLIVER_WORDS; i++) {
        large.words[i] = load_ints(queue->words[i]);
        store_ints(queue->words[i], load_ints(queue->words[i] + LANES));
    }
    sliver_vector slivers = {.packed_ids = large.packed_ids,
                             .count = queue->count < LANES ? queue->count : LANES,
                             .large = &large};
    const zt_sample_plane *first = context->planes;
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        slivers.x[k] =
            large.x[k] - (first->first_x - first->tile.offset_x + TILE_CENTRE * ZT_SUBPIXELS);
        slivers.y[k] =
            large.y[k] - (first->first_y - first->tile.offset_y + TILE_CENTRE * ZT_SUBPIXELS);
    }
    queue->count -= slivers.count;
    context->touched = true;
    for (int i = 0; i < context->plane_count; i++)
        draw_slivers_in(context, &context->planes[i], &slivers);
}

void PER_ISA(draw_compact_slivers)(zt_tile_context *context, int count) {
    for (int at = 0; at < count; at += LANES) {
        compact_triangles t = queued_triangles(&context->queues[ZT_CLASS_THIN], at);
        const triangle_setups setups = set_up(t);
        sliver_vector slivers = {.packed_ids = t.packed_ids,
                                 .count = count - at < LANES ? count - at : LANES,
                                 .compact = &setups};
        swap_corners(&t, less_ints(compact_areas(t.corners), ints(0)), 1, 2);
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            slivers.x[k] = pair_x(t.corners[k]);
            slivers.y[k] = pair_y(t.corners[k]);
        }
        for (int i = 0; i < context->plane_count; i++)
            draw_slivers_in(context, &context->planes[i], &slivers);
    }
    if (RARELY(context->culler.counts))
        context->culler.counts->outcomes[ZT_OUTCOME_MEDIUM] += (uint64_t)count;
}
