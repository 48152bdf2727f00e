/* Asks hierarchical z about a box, refreshing the cells that it has to look into. */
#include "simd/kernels/raster/hiz.h"

/* Up to this many pixels, the samples are quicker to ask than the cells. */
enum { SMALL_AREA = 12 * 12 };

/* A cell's key may be out of date, since compact triangles do not maintain it. So where a key does
 * not hide the box, it is refreshed and asked again, and last the samples under the box are asked.
 */
LANE_INLINE bool is_hidden_in(zt_sample_plane *plane, zt_rectangle pixels, int32_t nearest_key) {
    /* Most boxes that show at all do so at their middle, or else at a corner. */
    if (zt_shows_at_middle(&plane->tile, pixels, nearest_key))
        return false;
    if ((pixels.right - pixels.left) * (pixels.bottom - pixels.top) <= SMALL_AREA)
        return !any_sample_behind(&plane->tile, pixels, nearest_key);
    bool at_a_corner = false;
    UNROLLED_FOR (int k = 0; k < 4; k++)
        at_a_corner |= zt_shows_at(&plane->tile, k % 2 ? pixels.right - 1 : pixels.left,
                                   k / 2 ? pixels.bottom - 1 : pixels.top, nearest_key);
    if (at_a_corner)
        return false;
    const zt_rectangle cells = cells_of(pixels);
    for (int row = cells.top; row < cells.bottom; row++) {
        const zt_rectangle in_row = {cells.left, row, cells.right, row + 1};
        for (unsigned open = open_columns(plane, in_row, nearest_key); open; open &= open - 1) {
            const int column = lowest_bit(open);
            const int x = column * ZT_CELL_SIZE, y = row * ZT_CELL_SIZE;
            const zt_rectangle part =
                zt_intersection(pixels, (zt_rectangle){x, y, x + ZT_CELL_SIZE, y + ZT_CELL_SIZE});
            if (refresh_cell(plane, column, row) <= nearest_key &&
                any_sample_behind(&plane->tile, part, nearest_key))
                return false;
        }
    }
    return true;
}

bool PER_ISA(is_hidden)(zt_tile_context *context, zt_rectangle pixels, int32_t nearest_key) {
    for (int i = 0; i < context->plane_count; i++)
        if (!is_hidden_in(&context->planes[i], pixels, nearest_key))
            return false;
    return true;
}

void PER_ISA(find_far_keys)(zt_tile_context *context, zt_far_keys *far) {
    enum { ROW = ZT_TILE_CELLS, CELLS = ROW * ROW };
    /* No box reaches a cell outside the region, so those hide everything. */
    for (size_t i = 0; i < sizeof far->keys / sizeof *far->keys; i++)
        far->keys[i] = INT32_MAX;
    const zt_rectangle cells = cells_of(context->culler.scissor.pixels);
    for (int i = 0; i < context->plane_count; i++)
        for (int row = cells.top; row < cells.bottom; row++)
            for (int column = cells.left; column < cells.right; column++) {
                int32_t *least = &far->keys[row * ROW + column];
                const int32_t key = *least ? refresh_cell(&context->planes[i], column, row) : 0;
                *least = key < *least ? key : *least;
            }
    /* A square is four of the next smaller side, which overlap. */
    for (int32_t *smaller = far->keys; smaller < far->keys + (ZT_FAR_SIDES - 1) * CELLS;
         smaller += CELLS)
        for (int i = 0; i < CELLS; i += LANES) {
            const int below = i + ROW < CELLS ? i + ROW : i;
            const vmask at_end = equal_ints((lane_numbers() + i) & (ROW - 1), ints(ROW - 1));
            const vint left = min_ints(load_ints(smaller + i), load_ints(smaller + below));
            const vint right = min_ints(load_ints(smaller + i + 1), load_ints(smaller + below + 1));
            store_ints(smaller + CELLS + i, select_ints(at_end, left, min_ints(left, right)));
        }
}
