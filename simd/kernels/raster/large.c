/* Coverage and depth for a large triangle: a row of cells at a time against its edges and
 * hierarchical z, then the samples of the cells that are left. */
#include "simd/kernels/raster/hiz.h"

enum { CENTRE = ZT_TILE_SIZE / 2, BLOCKS_DOWN = ZT_CELL_SIZE / BLOCK_HEIGHT };

/* Samples are whole pixels apart, so an edge function can be divided by ZT_SUBPIXELS, rounding
 * down, and keep its sign. It then changes by less than EDGE_REACH over half a tile each way, and
 * one that starts further from zero can be held there without changing sign anywhere. */
enum { EDGE_REACH = 2 * (2 * ZT_GUARD_BAND + 2) * CENTRE };
_Static_assert(EDGE_REACH < INT32_MAX / 2, "edge functions fit 32 bits within a tile");

/* At the tile's pixel (x, y) it is at_zero + x * step_x + y * step_y, modulo 2^32. */
typedef struct edge {
    int32_t at_zero, step_x, step_y;
} edge;

typedef struct tile_triangle {
    edge edges[3];
    int32_t from_anchor_x, from_anchor_y; /* subpixels to the tile's first sample */
    const zt_large *whole;
    int32_t key_flip;
} tile_triangle;

LANE_INLINE tile_triangle set_up(const zt_canvas *canvas, const zt_large *t) {
    const int32_t first_x = ZT_SUBPIXELS - 1 - canvas->sink.window.to_first_x;
    const int32_t first_y = ZT_SUBPIXELS - 1 - canvas->sink.window.to_first_y;
    tile_triangle s = {.from_anchor_x = first_x - t->anchor_x,
                       .from_anchor_y = first_y - t->anchor_y,
                       .whole = t,
                       .key_flip = canvas->sink.view.key_flip};
    UNROLLED for (int k = 0; k < 3; k++) {
        const int32_t step_x = t->y[k] - t->y[(k + 1) % 3], step_y = t->x[(k + 1) % 3] - t->x[k];
        const bool top_left = (int64_t)step_x * ((int64_t)1 << 32) + step_y > 0;
        int64_t value = (int64_t)step_x * (first_x + CENTRE * ZT_SUBPIXELS - t->x[k]) +
                        (int64_t)step_y * (first_y + CENTRE * ZT_SUBPIXELS - t->y[k]) - !top_left;
        value >>= ZT_SUBPIXEL_BITS;
        value = value < -EDGE_REACH ? -EDGE_REACH : value > EDGE_REACH ? EDGE_REACH : value;
        s.edges[k] = (edge){(int32_t)value - CENTRE * (step_x + step_y), step_x, step_y};
    }
    return s;
}

/* A level is a row's term plus a column's. Rounding keeps order, so a cell's nearest sample is at
 * the corner that the slopes point to. */
LANE_INLINE vfloat row_terms(const tile_triangle *s, vint y) {
    return s->whole->level +
           to_floats((y << ZT_SUBPIXEL_BITS) + s->from_anchor_y) * s->whole->slope_y;
}

LANE_INLINE vfloat column_terms(const tile_triangle *s, vint x) {
    return to_floats((x << ZT_SUBPIXEL_BITS) + s->from_anchor_x) * s->whole->slope_x;
}

LANE_INLINE vint keys_of(const tile_triangle *s, vfloat levels) {
    return float_bits(clamp_floats(levels, floats(s->whole->least_level),
                                   floats(s->whole->greatest_level))) ^
           s->key_flip;
}

typedef struct cell_row {
    unsigned touched, shown;
} cell_row;

LANE_INLINE cell_row classify_row(const zt_canvas *canvas, const tile_triangle *s,
                                  zt_rectangle cells, int row) {
    const int last = ZT_CELL_SIZE - 1, y = row * ZT_CELL_SIZE;
    const int nearest_x = (s->whole->slope_x > 0) != (s->key_flip != 0) ? last : 0;
    const int nearest_y = (s->whole->slope_y > 0) != (s->key_flip != 0) ? last : 0;
    unsigned outside = 0, hidden = 0;
    for (int column = cells.left & -LANES; column < cells.right; column += LANES) {
        const vint x = (lane_numbers() + column) << CELL_BITS;
        vint best = ints(0);
        UNROLLED for (int k = 0; k < 3; k++) {
            const edge *e = &s->edges[k];
            const int32_t gain =
                last * ((e->step_x > 0 ? e->step_x : 0) + (e->step_y > 0 ? e->step_y : 0));
            best |= x * e->step_x + (e->at_zero + gain + y * e->step_y);
        }
        const vint nearest =
            keys_of(s, row_terms(s, ints(y + nearest_y)) + column_terms(s, x + nearest_x));
        outside |= sign_bits(best) << column;
        hidden |= sign_bits(nearest - load_ints(&canvas->farthest[row][column])) << column;
    }
    const unsigned touched = column_bits(cells) & ~outside;
    return (cell_row){touched, touched & ~hidden};
}

LANE_INLINE void list_fragments(zt_canvas *canvas, int x, int y, vint coverage, vint keys,
                                int32_t tag) {
    zt_fragments *fragments = &canvas->fragments;
    const vint columns = block_columns() + x, rows = block_rows() + y;
    const unsigned covered = covered_in_region(canvas, x, y, coverage);
    const vpacker how = packer(covered);
    store_packed(fragments->places + fragments->count, how, rows * ZT_TILE_STRIDE + columns);
    store_packed(fragments->keys + fragments->count, how, keys);
    store_ints(fragments->tags + fragments->count, ints(tag));
    fragments->count += count_bits(covered);
}

LANE_INLINE void draw_row(zt_canvas *canvas, const tile_triangle *s, int row, unsigned columns,
                          bool filtered, zt_tally *tally) {
    const int top = row * ZT_CELL_SIZE;
    vfloat by_row[BLOCKS_DOWN];
    UNROLLED for (int j = 0; j < BLOCKS_DOWN; j++) by_row[j] =
        row_terms(s, block_rows() + (top + j * BLOCK_HEIGHT));
    vint at_row[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        const edge *e = &s->edges[k];
        at_row[k] =
            block_columns() * e->step_x + block_rows() * e->step_y + (e->at_zero + top * e->step_y);
    }
    int64_t *const samples = cell_samples(canvas, 0, row);
    const int32_t tag = s->whole->tag;
    for (; columns; columns &= columns - 1) {
        const int left = lowest_bit(columns) * ZT_CELL_SIZE;
        for (int x = left; x < left + ZT_CELL_SIZE; x += BLOCK_WIDTH) {
            const vfloat by_column = column_terms(s, block_columns() + x);
            vint values[3];
            UNROLLED for (int k = 0; k < 3; k++) values[k] = at_row[k] + x * s->edges[k].step_x;
            UNROLLED for (int j = 0; j < BLOCKS_DOWN; j++) {
                const vint coverage = values[0] | values[1] | values[2];
                const vint keys = keys_of(s, by_row[j] + by_column);
                if (filtered)
                    list_fragments(canvas, x, top + j * BLOCK_HEIGHT, coverage, keys, tag);
                else
                    merge_block(samples + j * BLOCK_HEIGHT * ZT_TILE_STRIDE + x, ZT_TILE_STRIDE,
                                coverage, keys, ints(tag));
                if (tally && !filtered)
                    tally->fragments += (uint64_t)count_bits(
                        covered_in_region(canvas, x, top + j * BLOCK_HEIGHT, coverage));
                UNROLLED for (int k = 0; k < 3; k++) values[k] += BLOCK_HEIGHT * s->edges[k].step_y;
            }
        }
        if (canvas->hiz && !filtered)
            refresh_cell(canvas, left / ZT_CELL_SIZE, row);
    }
    if (filtered)
        PER_ISA(merge_fragments)(canvas, true);
}

_Static_assert(ZT_TILE_SIZE *ZT_CELL_SIZE + LANES <= ZT_FRAGMENT_ROOM, "room for a row of cells");

LANE_INLINE zt_fate draw_cells(zt_canvas *canvas, const zt_large *triangle, zt_rectangle cells,
                               bool filtered, zt_tally *tally) {
    const zt_large copy = *triangle; /* which stores to samples cannot be thought to change */
    const tile_triangle s = set_up(canvas, &copy);
    unsigned touched = 0, shown = 0;
    for (int row = cells.top; row < cells.bottom; row++) {
        const cell_row found = classify_row(canvas, &s, cells, row);
        touched |= found.touched;
        shown |= found.shown;
        if (found.shown)
            draw_row(canvas, &s, row, found.shown, filtered, tally);
        if (tally) {
            tally->cells_hidden += (uint64_t)__builtin_popcount(found.touched & ~found.shown);
            tally->lanes += (uint64_t)__builtin_popcount(found.shown) * ZT_CELL_SIZE * ZT_CELL_SIZE;
        }
    }
    return shown ? ZT_FATE_LARGE : touched ? ZT_FATE_HIDDEN : ZT_FATE_NO_SAMPLE;
}

LANE_INLINE int32_t held(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

zt_fate PER_ISA(draw_large)(zt_canvas *canvas, const zt_large *triangle, bool filtered) {
    const zt_tile *tile = &canvas->tile;
    const zt_rectangle *region = &tile->region;
    const zt_rectangle pixels = {held(triangle->left - tile->x, region->left, region->right),
                                 held(triangle->top - tile->y, region->top, region->bottom),
                                 held(triangle->right - tile->x, region->left, region->right),
                                 held(triangle->bottom - tile->y, region->top, region->bottom)};
    if (pixels.left >= pixels.right || pixels.top >= pixels.bottom)
        return ZT_FATE_NO_SAMPLE;
    if (RARELY(filtered || canvas->sink.tally))
        return draw_cells(canvas, triangle, cells_of(pixels), filtered, canvas->sink.tally);
    return draw_cells(canvas, triangle, cells_of(pixels), false, NULL);
}
