/* Coverage and depth for a large triangle: a row of cells at a time against its edges and
 * hierarchical z, then the samples of the cells that are left. */
#include "simd/kernels/raster/edges.h"
#include "simd/kernels/raster/hiz.h"

enum { BLOCKS_DOWN = ZT_CELL_SIZE / BLOCK_HEIGHT };

/* A triangle thinner than this would leave its cells mostly empty. */
enum { SLIVER_THICKNESS = 2 * ZT_SUBPIXELS };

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

LANE_INLINE zt_fate draw_cells(zt_canvas *canvas, tile_triangle s, zt_rectangle cells,
                               bool filtered, zt_tally *tally) {
    const zt_large copy = *s.whole; /* which stores to samples cannot be thought to change */
    s.whole = &copy;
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

zt_fate PER_ISA(draw_large)(zt_canvas *canvas, const zt_large *triangle, bool filtered) {
    const zt_tile *tile = &canvas->tile;
    const zt_rectangle pixels =
        held_within((zt_rectangle){triangle->left - tile->x, triangle->top - tile->y,
                                   triangle->right - tile->x, triangle->bottom - tile->y},
                    tile->region);
    if (pixels.left >= pixels.right || pixels.top >= pixels.bottom)
        return ZT_FATE_NO_SAMPLE;
    const tile_triangle s = set_up_in_tile(canvas, triangle);
    int32_t best = 0, span_x = 0, span_y = 0;
    UNROLLED for (int k = 0; k < 3; k++) {
        const edge *e = &s.edges[k];
        best |= edge_at(e, e->step_x > 0 ? pixels.right - 1 : pixels.left,
                        e->step_y > 0 ? pixels.bottom - 1 : pixels.top);
        span_x += e->step_y > 0 ? e->step_y : 0;
        span_y += e->step_x > 0 ? e->step_x : 0;
    }
    if (best < 0)
        return ZT_FATE_NO_SAMPLE;
    /* Twice the area, over the longer span, is the greatest thickness across it. */
    const int64_t area = (int64_t)s.edges[0].step_x * s.edges[1].step_y -
                         (int64_t)s.edges[0].step_y * s.edges[1].step_x;
    if (!filtered && area < (int64_t)(span_x > span_y ? span_x : span_y) * SLIVER_THICKNESS) {
        PER_ISA(queue_sliver)(canvas, &s, pixels, span_x > span_y);
        return ZT_FATE_LARGE;
    }
    if (RARELY(filtered || canvas->sink.tally))
        return draw_cells(canvas, s, cells_of(pixels), filtered, canvas->sink.tally);
    return draw_cells(canvas, s, cells_of(pixels), false, NULL);
}
