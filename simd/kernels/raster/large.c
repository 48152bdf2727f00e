/* Coverage and depth for a large triangle, by 8x8 cells.
 *
 * The cells of a row go in the lanes, and are tested at once against the three edges and against
 * hierarchical z, as in Abrash, "Rasterization on Larrabee" (Dr. Dobb's, 2009). An edge function is
 * linear, so over a cell it is greatest at one corner and least at the opposite one. A cell is
 * outside if some edge is negative at its best corner, and wholly inside if none is negative at its
 * worst. Cells that are wholly inside need only their depths. */
#include "simd/kernels/raster/hiz.h"
#include "simd/kernels/raster/large_setup.h"

enum { LAST_IN_CELL = ZT_CELL_SIZE - 1 };

/* Samples are whole pixels apart, so an edge function can be divided by ZT_SUBPIXELS, rounding
 * down, and keep its sign. It then changes by less than EDGE_REACH over half a tile each way, and
 * one that starts further from zero can be clamped to that without changing sign anywhere. */
enum { EDGE_REACH = 2 * (2 * ZT_GUARD_BAND + 2) * TILE_CENTRE };
_Static_assert(EDGE_REACH < INT32_MAX / 2, "edge functions fit 32 bits within a tile");

/* At the tile's pixel (x, y) it is at_zero + x * step_x + y * step_y, modulo 2^32. */
typedef struct edge {
    int32_t at_zero, step_x, step_y;
} edge;

/* See setup.h for edge functions and the fill rule. Here they need 64 bits until they are clamped.
 */
LANE_INLINE edge edge_in_tile(const zt_sample_plane *plane, const zt_large_triangle *t, int k) {
    const int32_t step_x = t->y[k] - t->y[(k + 1) % 3], step_y = t->x[(k + 1) % 3] - t->x[k];
    /* That is, step_x > 0, or step_x == 0 and step_y > 0, without a branch. */
    const bool top_left = (int64_t)step_x * ((int64_t)1 << 32) + step_y > 0;
    int64_t value = (int64_t)step_x * (plane->first_x + TILE_CENTRE * ZT_SUBPIXELS - t->x[k]) +
                    (int64_t)step_y * (plane->first_y + TILE_CENTRE * ZT_SUBPIXELS - t->y[k]) -
                    !top_left;
    value >>= ZT_SUBPIXEL_BITS;
    value = value < -EDGE_REACH ? -EDGE_REACH : value > EDGE_REACH ? EDGE_REACH : value;
    return (edge){(int32_t)value - TILE_CENTRE * (step_x + step_y), step_x, step_y};
}

/* A triangle in one plane. Its screen z is a row's term plus a column's, clamped to its range. */
typedef struct triangle_in_plane {
    edge edges[3];
    int32_t from_anchor[2]; /* subpixels to the tile's first sample */
    zt_large_triangle whole;
    int32_t key_flip;
} triangle_in_plane;

/* Subpixels from the anchor to the samples in one of the tile's columns or rows. */
LANE_INLINE int32_t past_anchor(const triangle_in_plane *t, int axis, int pixel) {
    return pixel * ZT_SUBPIXELS + t->from_anchor[axis];
}

LANE_INLINE vfloat row_terms(const triangle_in_plane *t, vint past_anchor_y) {
    return t->whole.screen_z + to_floats(past_anchor_y) * t->whole.dz_dy;
}

LANE_INLINE vfloat column_terms(const triangle_in_plane *t, vint past_anchor_x) {
    return to_floats(past_anchor_x) * t->whole.dz_dx;
}

LANE_INLINE vfloat clamped(const triangle_in_plane *t, vfloat screen_z) {
    return clamp_floats(screen_z, floats(t->whole.least_z), floats(t->whole.greatest_z));
}

LANE_INLINE vint keys_of(const triangle_in_plane *t, vfloat screen_z) {
    return float_bits(screen_z) ^ t->key_flip;
}

/* A cell is listed as row * ZT_TILE_CELLS + column. */
typedef struct cell_lists {
    int32_t inside[ZT_TILE_CELLS * ZT_TILE_CELLS + LANES],
        crossed[ZT_TILE_CELLS * ZT_TILE_CELLS + LANES];
    int inside_count, crossed_count, hidden_count;
} cell_lists;

/* Lists the cells that may show. If the triangle is `solid`, those wholly inside it are listed
 * apart, unless a screen z of theirs needs clamping, and hierarchical z learns at once how far they
 * can be. Rounding keeps order, so a cell's nearest and farthest samples are at the corners that
 * the slopes point to. */
LANE_INLINE void list_cells(zt_sample_plane *plane, const triangle_in_plane *t, zt_rectangle cells,
                            bool solid, bool hiz, cell_lists *lists) {
    const int nearest_x = (t->whole.dz_dx > 0) != (t->key_flip != 0) ? LAST_IN_CELL : 0;
    const int nearest_y = (t->whole.dz_dy > 0) != (t->key_flip != 0) ? LAST_IN_CELL : 0;
    int inside = 0, crossed = 0, hidden = 0;
    for (int first = cells.left; first < cells.right; first += LANES) {
        /* A vector that would pass the end of the row starts earlier instead. */
        const int column = first < ZT_TILE_CELLS - LANES ? first : ZT_TILE_CELLS - LANES;
        const vint columns = lane_numbers() + column, x = columns << CELL_BITS;
        const vint unwanted = (columns - first) | (cells.right - 1 - columns);
        const vfloat near_columns =
            column_terms(t, x * ZT_SUBPIXELS + past_anchor(t, 0, nearest_x));
        const vfloat far_columns =
            column_terms(t, x * ZT_SUBPIXELS + past_anchor(t, 0, LAST_IN_CELL - nearest_x));
        vint best[3], spread[3];
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            const edge *e = &t->edges[k];
            const int32_t gain = (e->step_x > 0 ? e->step_x : 0) + (e->step_y > 0 ? e->step_y : 0);
            best[k] = x * e->step_x +
                      (e->at_zero + LAST_IN_CELL * gain + cells.top * ZT_CELL_SIZE * e->step_y);
            spread[k] = ints(LAST_IN_CELL * (2 * gain - e->step_x - e->step_y));
        }
        vint near_y = ints(past_anchor(t, 1, cells.top * ZT_CELL_SIZE + nearest_y));
        vint numbers = ints(cells.top * ZT_TILE_CELLS + column);
        for (int row = cells.top; row < cells.bottom;
             row++, near_y += ZT_CELL_SIZE * ZT_SUBPIXELS, numbers += ZT_TILE_CELLS) {
            int32_t *farthest = &plane->farthest[row][column];
            const vint old = load_ints(farthest);
            const vfloat near = row_terms(t, near_y) + near_columns;
            const vfloat far =
                row_terms(t, near_y + (LAST_IN_CELL - 2 * nearest_y) * ZT_SUBPIXELS) + far_columns;
            const unsigned touched = ALL_LANES ^ sign_bits(unwanted | best[0] | best[1] | best[2]);
            const unsigned shown = touched & ~sign_bits(keys_of(t, clamped(t, near)) - old);
            const vint worst =
                unwanted | (best[0] - spread[0]) | (best[1] - spread[1]) | (best[2] - spread[2]);
            const vmask plain = less_ints(ints(-1), worst) & equal_floats(near, clamped(t, near)) &
                                equal_floats(far, clamped(t, far));
            const unsigned whole = solid ? shown & mask_bits(plain) : 0;
            if (solid && hiz)
                store_ints(farthest, max_ints(old, select_ints(plain, keys_of(t, far), old)));
            store_lane_numbers(lists->inside + inside, whole, numbers);
            store_lane_numbers(lists->crossed + crossed, shown ^ whole, numbers);
            inside += count_bits(whole);
            crossed += count_bits(shown ^ whole);
            hidden += count_bits(touched ^ shown);
            UNROLLED_FOR (int k = 0; k < 3; k++)
                best[k] += ZT_CELL_SIZE * t->edges[k].step_y;
        }
    }
    lists->inside_count = inside;
    lists->crossed_count = crossed;
    lists->hidden_count = hidden;
}

typedef enum cell_kind { INSIDE, CROSSED, ALPHA } cell_kind;

LANE_INLINE void draw_cells(zt_sample_plane *plane, const triangle_in_plane *t,
                            const int32_t *cells, int count, cell_kind kind, bool hiz,
                            zt_counts *counts) {
    if (!count)
        return;
    int64_t *const samples = plane->tile.samples;
    const vint packed_ids = ints(t->whole.packed_id);
    vint in_block[3];
    UNROLLED_FOR (int k = 0; k < 3; k++)
        in_block[k] = block_columns() * t->edges[k].step_x + block_rows() * t->edges[k].step_y +
                      t->edges[k].at_zero;
    for (int i = 0; i < count; i++) {
        const int row = cells[i] >> 4, column = cells[i] & 15;
        _Static_assert(ZT_TILE_CELLS == 16, "a cell's number has four bits of column");
        const int left = column * ZT_CELL_SIZE, top = row * ZT_CELL_SIZE;
        vint rows = block_rows() * ZT_SUBPIXELS + past_anchor(t, 1, top);
        int64_t *const cell = samples + top * ZT_TILE_STRIDE + left;
        vfloat by_column[ZT_CELL_SIZE / BLOCK_WIDTH];
        UNROLLED_FOR (int x = 0; x < ZT_CELL_SIZE; x += BLOCK_WIDTH)
            by_column[x / BLOCK_WIDTH] =
                column_terms(t, (block_columns() + x) * ZT_SUBPIXELS + past_anchor(t, 0, left));
        vint at_row[3], least_keys = ints(INT32_MAX);
        UNROLLED_FOR (int k = 0; k < 3; k++)
            at_row[k] = in_block[k] + (left * t->edges[k].step_x + top * t->edges[k].step_y);
        ROLLED_FOR (int y = 0; y < ZT_CELL_SIZE; y += BLOCK_HEIGHT) {
            const vfloat by_row = row_terms(t, rows);
            rows += BLOCK_HEIGHT * ZT_SUBPIXELS;
            vint values[3] = {at_row[0], at_row[1], at_row[2]};
            UNROLLED_FOR (int x = 0; x < ZT_CELL_SIZE; x += BLOCK_WIDTH) {
                const vint coverage = kind == INSIDE ? ints(0) : values[0] | values[1] | values[2];
                const vfloat screen_z = by_row + by_column[x / BLOCK_WIDTH];
                const vint keys = keys_of(t, kind == INSIDE ? screen_z : clamped(t, screen_z));
                if (kind == ALPHA)
                    list_alpha_block(plane, left + x, top + y, coverage, keys, packed_ids);
                else
                    least_keys = min_ints(least_keys,
                                          merge_block(cell + y * ZT_TILE_STRIDE + x, ZT_TILE_STRIDE,
                                                      coverage, keys, packed_ids));
                if (counts)
                    counts->fragments += (uint64_t)count_bits(
                        covered_in_region(&plane->tile, left + x, top + y, coverage));
                UNROLLED_FOR (int k = 0; k < 3; k++)
                    values[k] += BLOCK_WIDTH * t->edges[k].step_x;
            }
            UNROLLED_FOR (int k = 0; k < 3; k++)
                at_row[k] += BLOCK_HEIGHT * t->edges[k].step_y;
        }
        if (kind == CROSSED && hiz)
            plane->farthest[row][column] = least_int(least_keys);
    }
}

static void draw_counted_cells(zt_sample_plane *plane, const triangle_in_plane *t,
                               const int32_t *cells, int count, bool hiz, zt_counts *counts) {
    draw_cells(plane, t, cells, count, CROSSED, hiz, counts);
}

static void list_alpha_cells(zt_sample_plane *plane, const triangle_in_plane *t,
                             const int32_t *cells, int count, zt_counts *counts) {
    if (RARELY(counts))
        draw_cells(plane, t, cells, count, ALPHA, false, counts);
    else
        draw_cells(plane, t, cells, count, ALPHA, false, NULL);
}

/* At most this many cells are listed before their fragments are shaded. */
enum { ALPHA_CELLS = ZT_TILE_CELLS };
_Static_assert(ALPHA_BATCH + ALPHA_CELLS * ZT_CELL_SIZE * ZT_CELL_SIZE + LANES <= ZT_FRAGMENT_ROOM,
               "room for them");

/* Whether fragments are merged at once, after shading has tested their alpha, or by the caller. */
typedef enum drawing { SOLID, SHADED, ONLY_LISTED } drawing;

/* Whether every cell hides the triangle's nearest point. That is far quicker to ask than listing
 * the cells is, and where there is much overdraw it is true of most triangles. */
LANE_INLINE bool hidden_at_its_nearest(const zt_sample_plane *plane, const zt_large_triangle *t,
                                       zt_rectangle cells, int32_t key_flip) {
    const vint nearest = float_bits(floats(key_flip ? t->least_z : t->greatest_z)) ^ key_flip;
    return !open_columns(plane, cells, lane_int(nearest, 0));
}

static zt_outcome draw_in_plane(zt_tile_context *context, zt_sample_plane *plane,
                                const zt_large_triangle *triangle, zt_rectangle cells,
                                drawing how) {
    /* The profile counts hidden cells, so it needs them listed. */
    if (!context->culler.counts &&
        hidden_at_its_nearest(plane, triangle, cells, context->culler.view.key_flip))
        return ZT_OUTCOME_HIDDEN;
    const triangle_in_plane t = {
        {edge_in_tile(plane, triangle, 0), edge_in_tile(plane, triangle, 1),
         edge_in_tile(plane, triangle, 2)},
        {plane->first_x - triangle->anchor_x, plane->first_y - triangle->anchor_y},
        *triangle,
        context->culler.view.key_flip};
    zt_counts *counts = context->culler.counts;
    const bool hiz = context->hiz;
    cell_lists lists;
    list_cells(plane, &t, cells, how == SOLID, hiz, &lists);
    const int shown = lists.inside_count + lists.crossed_count;
    context->touched |= shown != 0;
    if (RARELY(counts)) {
        counts->cells_hidden += (uint64_t)lists.hidden_count;
        counts->lanes += (uint64_t)shown * ZT_CELL_SIZE * ZT_CELL_SIZE;
    }
    if (RARELY(how != SOLID)) {
        for (int i = 0; i < shown; i += ALPHA_CELLS) {
            list_alpha_cells(plane, &t, lists.crossed + i,
                             shown - i < ALPHA_CELLS ? shown - i : ALPHA_CELLS, counts);
            if (how == SHADED)
                merge_alpha_if_due(plane);
        }
    } else if (RARELY(counts)) {
        draw_counted_cells(plane, &t, lists.inside, lists.inside_count, hiz, counts);
        draw_counted_cells(plane, &t, lists.crossed, lists.crossed_count, hiz, counts);
    } else {
        draw_cells(plane, &t, lists.inside, lists.inside_count, INSIDE, hiz, NULL);
        draw_cells(plane, &t, lists.crossed, lists.crossed_count, CROSSED, hiz, NULL);
    }
    return shown ? ZT_OUTCOME_LARGE : lists.hidden_count ? ZT_OUTCOME_HIDDEN : ZT_OUTCOME_NO_SAMPLE;
}

LANE_INLINE zt_rectangle pixels_in_region(const zt_tile *tile, const zt_large_triangle *triangle) {
    return zt_intersection(zt_moved(zt_large_pixels(triangle), -tile->x, -tile->y), tile->region);
}

zt_outcome PER_ISA(list_large)(zt_tile_context *context, zt_sample_plane *plane,
                               const zt_large_triangle *triangle, int row) {
    const zt_rectangle cells = cells_of(pixels_in_region(&plane->tile, triangle));
    return draw_in_plane(context, plane, triangle,
                         (zt_rectangle){cells.left, row, cells.right, row + 1}, ONLY_LISTED);
}

zt_outcome PER_ISA(draw_by_cells)(zt_tile_context *context, const zt_large_triangle *triangle,
                                  bool alpha) {
    const zt_rectangle pixels = pixels_in_region(&context->planes->tile, triangle);
    zt_outcome outcome = ZT_OUTCOME_NO_SAMPLE;
    for (int i = 0; i < context->plane_count && !zt_is_empty(pixels); i++) {
        const zt_outcome drawn = draw_in_plane(context, &context->planes[i], triangle,
                                               cells_of(pixels), alpha ? SHADED : SOLID);
        outcome = drawn > outcome ? drawn : outcome;
    }
    return outcome;
}

zt_outcome PER_ISA(draw_large)(zt_tile_context *context, const zt_large_triangle *triangle) {
    const unsigned modes = context->planes->tile.alpha_modes;
    const bool alpha = RARELY(modes) &&
                       zt_id_has_alpha_mode(context->culler.constants, triangle->packed_id, modes);
    const int32_t *x = triangle->x, *y = triangle->y;
    const int64_t area =
        (int64_t)(x[1] - x[0]) * (y[2] - y[0]) - (int64_t)(y[1] - y[0]) * (x[2] - x[0]);
    if (alpha ||
        !sliver_lanes((const vint[3]){ints(x[0]), ints(x[1]), ints(x[2])},
                      (const vint[3]){ints(y[0]), ints(y[1]), ints(y[2])}, floats((float)area)))
        return PER_ISA(draw_by_cells)(context, triangle, alpha);
    zt_slivers *slivers = &context->slivers;
    const int at = slivers->count++;
    UNROLLED_FOR (size_t i = 0; i < SLIVER_WORDS; i++)
        memcpy(&slivers->words[i][at], (const char *)triangle + i * sizeof(int32_t),
               sizeof(int32_t));
    if (slivers->count >= LANES)
        PER_ISA(draw_slivers)(context);
    return ZT_OUTCOME_LARGE;
}
