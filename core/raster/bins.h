/* The memory behind the bins of simd/bins.h, which is kept from frame to frame, and their reading.
 */
#ifndef ZT_RASTER_BINS_H
#define ZT_RASTER_BINS_H

#include "base/memory.h"
#include "simd/bins.h"
#include "simd/tile.h"

/* Zeroed, it is empty. */
typedef struct zt_bin_store {
    zt_bins bins;
    int writer_count;  /* how many threads may write; a small budget allows fewer than there are */
    size_t peak_bytes; /* of the arena, in any pass */
    zt_scratch heads, lists, writers, arena;
} zt_bin_store;

void zt_bins_release(zt_bin_store *store);

/* What has been touched of that memory. */
size_t zt_bins_bytes(const zt_bin_store *store);

/* Lays empty bins out within a budget. False if memory runs out. */
bool zt_bins_reset(zt_bin_store *store, const zt_grid *grid, int threads, size_t budget);

/* For a thread below `writer_count`. */
zt_bin_writer *zt_bins_writer(zt_bin_store *store, int thread);

static inline bool zt_bins_full(const zt_bin_store *store) {
    return store->bins.bytes_taken > store->bins.arena_bytes;
}

static inline size_t zt_bins_taken(const zt_bin_store *store) {
    return zt_bins_full(store) ? store->bins.arena_bytes : store->bins.bytes_taken;
}

/* About how much work a tile has, of one kind or in all; 0 if none. */
uint64_t zt_bin_weight(const zt_bins *bins, zt_bin_kind kind, int x, int y);
uint64_t zt_tile_weight(const zt_bins *bins, int tile);

/* Reads all of one kind that may touch a tile, a chunk at a time. */
typedef struct zt_bin_reader {
    const zt_bins *bins;
    zt_bin_kind kind;
    int x, y, grid_level;
    const zt_bin_list *list;
    const char *chunk;
} zt_bin_reader;

static inline zt_bin_reader zt_read_bins(const zt_bins *bins, zt_bin_kind kind, int x, int y) {
    return (zt_bin_reader){.bins = bins, .kind = kind, .x = x, .y = y};
}

/* The next records and how many they are, or NULL at the end. */
const void *zt_next_records(zt_bin_reader *reader, size_t record_bytes, int *count);

#endif
