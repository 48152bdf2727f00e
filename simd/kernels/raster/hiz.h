/* Hierarchical z (Greene, Kass and Miller, "Hierarchical Z-Buffer Visibility", SIGGRAPH 1993), with
 * one level above the samples: the farthest key of each 8x8 cell. Whatever is behind that key is
 * hidden in all of the cell. A key that only ties hides nothing, since the tie rule may let it in.
 */
#ifndef ZT_KERNELS_RASTER_HIZ_H
#define ZT_KERNELS_RASTER_HIZ_H

#include "simd/kernels/boxes.h"

enum { CELL_BITS = 3 };
_Static_assert(1 << CELL_BITS == ZT_CELL_SIZE && ZT_CELL_SIZE % BLOCK_WIDTH == 0, "whole blocks");

LANE_INLINE int64_t *cell_samples(const zt_sample_plane *plane, int column, int row) {
    return plane->tile.samples + (row * ZT_TILE_STRIDE + column) * ZT_CELL_SIZE;
}

LANE_INLINE int32_t refresh_cell(zt_sample_plane *plane, int column, int row) {
    const int64_t *cell = cell_samples(plane, column, row);
    vint keys = ints(INT32_MAX);
    UNROLLED_FOR (int y = 0; y < ZT_CELL_SIZE; y += BLOCK_HEIGHT)
        UNROLLED_FOR (int x = 0; x < ZT_CELL_SIZE; x += BLOCK_WIDTH)
            keys = min_ints(keys, block_keys(cell + y * ZT_TILE_STRIDE + x, ZT_TILE_STRIDE));
    return plane->farthest[row][column] = least_int(keys);
}

/* The cells that some pixels touch. */
LANE_INLINE zt_rectangle cells_of(zt_rectangle pixels) {
    return (zt_rectangle){pixels.left >> CELL_BITS, pixels.top >> CELL_BITS,
                          ((pixels.right - 1) >> CELL_BITS) + 1,
                          ((pixels.bottom - 1) >> CELL_BITS) + 1};
}

LANE_INLINE unsigned column_bits(zt_rectangle cells) {
    return (1U << cells.right) - (1U << cells.left);
}

/* The columns of some cells, as bits, in which a cell's key does not hide something this near. */
LANE_INLINE unsigned open_columns(const zt_sample_plane *plane, zt_rectangle cells,
                                  int32_t nearest_key) {
    unsigned hiding = 0;
    for (int column = cells.left & -LANES; column < cells.right; column += LANES) {
        vint behind = ints(-1);
        for (int row = cells.top; row < cells.bottom; row++)
            behind &= nearest_key - load_ints(&plane->farthest[row][column]);
        hiding |= sign_bits(behind) << column;
    }
    return column_bits(cells) & ~hiding;
}

/* The covered samples of the block at (x, y), less those that hang over the region's end. */
LANE_INLINE unsigned covered_in_region(const zt_tile *tile, int x, int y, vint coverage) {
    const zt_rectangle *region = &tile->region;
    return sign_bits(~(coverage | (ints(region->right - 1 - x) - block_columns()) |
                       (ints(region->bottom - 1 - y) - block_rows())));
}

/* Lists a block's fragments for shading, but for those that are already behind a sample. */
LANE_INLINE void list_alpha_block(zt_sample_plane *plane, int x, int y, vint coverage, vint keys,
                                  vint packed_ids) {
    const int offset = y * ZT_TILE_STRIDE + x;
    const vint in_front = keys - block_keys(plane->tile.samples + offset, ZT_TILE_STRIDE);
    append_fragments(&plane->alpha_fragments,
                     covered_in_region(&plane->tile, x, y, coverage | in_front),
                     block_rows() * ZT_TILE_STRIDE + block_columns() + offset, keys, packed_ids);
}

LANE_INLINE void merge_alpha_if_due(zt_sample_plane *plane) {
    if (plane->alpha_fragments.count >= ALPHA_BATCH)
        PER_ISA(merge_alpha_fragments)(&plane->tile, &plane->alpha_fragments);
}

#endif
