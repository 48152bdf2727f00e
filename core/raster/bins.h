/* What the front ends have binned for a pass: each thread's own lists for every bin of the grid. */
#ifndef ZT_RASTER_BINS_H
#define ZT_RASTER_BINS_H

#include "base/memory.h"
#include "raster/grid.h"
#include "raster/order.h"
#include "raster/pool.h"
#include "simd/raster.h"

/* Compact triangles go to tiles only, and the other kinds to bins of any level. */
typedef enum zt_bin_kind {
    ZT_BIN_COMPACT,
    ZT_BIN_LARGE,
    ZT_BIN_INSTANCE,
    ZT_BIN_PIECE,
    ZT_BIN_KINDS
} zt_bin_kind;

typedef struct zt_binned_instance {
    _Alignas(128) zt_placement placement;
    int32_t nearest_key;
    const zt_hierarchy *hierarchy;
    zt_rectangle pixels;
} zt_binned_instance;

typedef struct zt_binned_piece {
    _Alignas(128) zt_large triangle;
    const zt_piece *piece;
} zt_binned_piece;

_Static_assert(sizeof(zt_compact) == 32 && sizeof(zt_large) == 64 &&
                   sizeof(zt_binned_instance) == 128 && sizeof(zt_binned_piece) == 128,
               "records fill a chunk exactly");

typedef struct zt_bins {
    zt_grid grid;
    int threads;
    zt_pool pool;
    zt_scratch lists, taps;
} zt_bins;

void zt_bins_init(zt_bins *bins, int threads);
void zt_bins_release(zt_bins *bins);
size_t zt_bins_bytes(const zt_bins *bins);

/* Empties every list. False if memory runs out. */
bool zt_bins_reset(zt_bins *bins, const zt_grid *grid);

/* One for each bin. */
static inline zt_list *zt_bin_lists(const zt_bins *bins, int thread, zt_bin_kind kind) {
    return (zt_list *)bins->lists.memory +
           ((size_t)thread * ZT_BIN_KINDS + kind) * (size_t)bins->grid.bin_count;
}

static inline zt_chunk_source *zt_bin_chunks(const zt_bins *bins, int thread) {
    return &((zt_pool_tap *)bins->taps.memory)[thread].source;
}

/* Copies a record to the bins that its pixels touch, at the finest level where those are few.
 * `weight` is its work in all tiles together. */
void zt_bin_record(zt_bins *bins, int thread, zt_bin_kind kind, const void *record, size_t bytes,
                   zt_rectangle pixels, uint64_t weight);

/* About how much work a tile has; 0 if none. */
uint64_t zt_tile_weight(const zt_bins *bins, int tile);

/* Reads all of one kind that may touch a tile, a chunk at a time. */
typedef struct zt_bin_reader {
    const zt_bins *bins;
    zt_bin_kind kind;
    int x, y, level, thread;
    zt_list_reader list;
} zt_bin_reader;

static inline zt_bin_reader zt_read_bins(const zt_bins *bins, zt_bin_kind kind,
                                         const zt_tile *tile) {
    return (zt_bin_reader){.bins = bins, .kind = kind, .x = tile->x, .y = tile->y};
}

/* The next records and how many they are, or NULL at the end. */
const void *zt_next_records(zt_bin_reader *reader, size_t record_bytes, int *count);

#endif
