/* Bins: for each tile, lists of what may draw in it. Sorting triangles to tiles before they are
 * rasterized is what Molnar, Cox, Ellsworth and Fuchs call sort-middle ("A Sorting Classification
 * of Parallel Rendering", IEEE Computer Graphics and Applications 14(4), 1994).
 *
 * Each thread appends to lists of its own, and a bin links the lists that are not empty. So writing
 * takes no lock and hardly an atomic operation, and reading costs nothing for idle threads. Lists
 * are chains of chunks from one arena, whose size is the budget. The bins are read only after every
 * thread has finished writing. */
#ifndef ZT_SIMD_BINS_H
#define ZT_SIMD_BINS_H

#include "simd/grid.h"

#include <stdatomic.h>
#include <stddef.h>

/* Compact triangles go to tiles only, and the other kinds to bins of any grid level. */
typedef enum zt_bin_kind {
    ZT_BIN_COMPACT,
    ZT_BIN_BACK, /* compact triangles that are seen from behind, and so are mostly hidden */
    ZT_BIN_LARGE,
    ZT_BIN_INSTANCE,
    ZT_BIN_PIECE, /* a part of a triangle that the priority method has split */
    ZT_BIN_KINDS
} zt_bin_kind;

/* Sizes of records and of chunks are powers of two within these. */
enum {
    ZT_LEAST_RECORD_BYTES = 32,
    ZT_MOST_RECORD_BYTES = 128,
    ZT_LEAST_CHUNK_BYTES = 256,
    ZT_MOST_CHUNK_BYTES = 2048
};

enum { ZT_CHUNKS_PER_SLAB = 16 };

/* One thread's records in one bin. A chunk is aligned to its size, and a pointer to the next chunk
 * takes the place of its first record. */
typedef struct zt_bin_list {
    char *cursor; /* where the next record goes; on a chunk's boundary if there is no room */
    char *first_chunk;
    uint64_t weight;          /* about how much work the records are, in small triangles */
    struct zt_bin_list *next; /* another thread's, in the same bin */
} zt_bin_list;

typedef zt_bin_list *_Atomic zt_bin;

typedef struct zt_bins {
    /* Every thread adds to this, so it has a cache line to itself. It passes arena_bytes once the
     * arena has run out. */
    _Alignas(64) atomic_size_t bytes_taken;
    char rest_of_line[64 - sizeof(atomic_size_t)];
    zt_grid grid;
    zt_bin *bins; /* for each kind, one for each bin of the grid */
    char *arena;
    size_t arena_bytes, chunk_bytes;
} zt_bins;

/* One thread's means of writing. */
typedef struct zt_bin_writer {
    zt_bins *bins;
    zt_bin_list *lists; /* laid out like the bins */
    size_t chunk_mask;
    char *next_chunk, *slab_end; /* chunks are taken from the arena a slab at a time */
    /* When the arena has run out, records fall into `lost`, so that kernels need no error path. */
    bool overflowed;
    _Alignas(64) char lost[ZT_MOST_RECORD_BYTES];
} zt_bin_writer;

static inline size_t zt_bin_index(const zt_grid *grid, zt_bin_kind kind, int bin) {
    return (size_t)kind * (size_t)grid->bin_count + (size_t)bin;
}

/* ---- plain/bins.c ---- */

/* The slow side of zt_append_record. */
void *zt_append_to_new_chunk(zt_bin_writer *writer, size_t index, size_t record_bytes);

/* Copies a record to the bins that its pixels touch, at the finest grid level where those are few.
 * `weight` is its work in all tiles together. */
void zt_bin_record(zt_bin_writer *writer, zt_bin_kind kind, const void *record, size_t record_bytes,
                   zt_rectangle pixels, uint64_t weight);

/* Room for one more record in the bin with that index. */
static inline void *zt_append_record(zt_bin_writer *writer, size_t index, size_t record_bytes) {
    char *record = writer->lists[index].cursor;
    if (__builtin_expect(!((uintptr_t)record & writer->chunk_mask), 0))
        return zt_append_to_new_chunk(writer, index, record_bytes);
    writer->lists[index].cursor = record + record_bytes;
    return record;
}

#endif
