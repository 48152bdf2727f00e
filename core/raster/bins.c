/* Lays the bins out within their budget, and reads them. */
#include "raster/bins.h"

#include <string.h>

/* However small the budget is, the arena holds a few slabs. */
enum { LEAST_ARENA_BYTES = 64 << 10 };

void zt_bins_release(zt_bin_store *store) {
    zt_scratch_release(&store->heads);
    zt_scratch_release(&store->lists);
    zt_scratch_release(&store->writers);
    zt_scratch_release(&store->arena);
}

size_t zt_bins_bytes(const zt_bin_store *store) {
    const size_t taken = zt_bins_taken(store);
    return (taken > store->peak_bytes ? taken : store->peak_bytes) + store->heads.bytes +
           store->lists.bytes + store->writers.bytes;
}

static size_t bins_of_all_kinds(const zt_grid *grid) { return zt_bin_index(grid, ZT_BIN_KINDS, 0); }

/* What a writer may cost before it has stored anything much: its lists, the rest of its slab, and
 * a nearly empty chunk for every tile. */
static size_t writer_overhead(const zt_grid *grid, size_t chunk_bytes) {
    return bins_of_all_kinds(grid) * sizeof(zt_bin_list) +
           (size_t)(zt_tile_count(grid) + ZT_CHUNKS_PER_SLAB) * chunk_bytes;
}

bool zt_bins_reset(zt_bin_store *store, const zt_grid *grid, int threads, size_t budget) {
    zt_bins *bins = &store->bins;
    if (zt_bins_taken(store) > store->peak_bytes)
        store->peak_bytes = zt_bins_taken(store);
    bins->bytes_taken = 0;

    /* Half of the budget is left for records: first by smaller chunks, and then by fewer writers.
     */
    size_t chunk_bytes = ZT_MOST_CHUNK_BYTES, writers = (size_t)threads;
    while (chunk_bytes > ZT_LEAST_CHUNK_BYTES &&
           writers * writer_overhead(grid, chunk_bytes) > budget / 2)
        chunk_bytes /= 2;
    while (writers > 1 && writers * writer_overhead(grid, chunk_bytes) > budget / 2)
        writers--;
    const size_t lists = writers * bins_of_all_kinds(grid);
    const size_t fixed = lists * sizeof(zt_bin_list) + bins_of_all_kinds(grid) * sizeof(zt_bin) +
                         writers * sizeof(zt_bin_writer);
    const size_t arena_bytes =
        budget > fixed + LEAST_ARENA_BYTES ? budget - fixed : LEAST_ARENA_BYTES;

    /* The system gives the arena its pages only as they are used. */
    char *arena = zt_scratch_reserve(&store->arena, 1, arena_bytes + ZT_MOST_CHUNK_BYTES);
    bins->bins = zt_scratch_reserve(&store->heads, bins_of_all_kinds(grid), sizeof(zt_bin));
    if (!arena || !bins->bins || !zt_scratch_reserve(&store->lists, lists, sizeof(zt_bin_list)) ||
        !zt_scratch_reserve(&store->writers, writers, sizeof(zt_bin_writer)))
        return false;
    memset(bins->bins, 0, bins_of_all_kinds(grid) * sizeof(zt_bin));
    bins->grid = *grid;
    bins->arena = arena + -(uintptr_t)arena % ZT_MOST_CHUNK_BYTES;
    bins->arena_bytes = arena_bytes;
    bins->chunk_bytes = chunk_bytes;
    store->writer_count = (int)writers;
    for (size_t i = 0; i < writers; i++)
        ((zt_bin_writer *)store->writers.memory)[i].bins = NULL;
    return true;
}

/* Each thread clears its own lists, and only if it has something to write. */
zt_bin_writer *zt_bins_writer(zt_bin_store *store, int thread) {
    zt_bin_writer *writer = (zt_bin_writer *)store->writers.memory + thread;
    if (!writer->bins) {
        const size_t count = bins_of_all_kinds(&store->bins.grid);
        zt_bin_list *lists = (zt_bin_list *)store->lists.memory + (size_t)thread * count;
        *writer = (zt_bin_writer){.bins = &store->bins,
                                  .lists = memset(lists, 0, count * sizeof *lists),
                                  .chunk_mask = store->bins.chunk_bytes - 1};
    }
    return writer;
}

/* Moves on to the next list of the tile's bin, or of a coarser bin that holds the tile. */
static const zt_bin_list *next_list(zt_bin_reader *reader) {
    const zt_grid *grid = &reader->bins->grid;
    reader->list = reader->list ? reader->list->next : NULL;
    while (!reader->list && reader->grid_level < grid->level_count) {
        const int bin = zt_bin_at(grid, reader->grid_level++, reader->x, reader->y);
        reader->list = reader->bins->bins[zt_bin_index(grid, reader->kind, bin)];
    }
    return reader->list;
}

uint64_t zt_bin_weight(const zt_bins *bins, zt_bin_kind kind, int x, int y) {
    uint64_t weight = 0;
    for (zt_bin_reader reader = zt_read_bins(bins, kind, x, y); next_list(&reader);)
        weight += reader.list->weight;
    return weight;
}

uint64_t zt_tile_weight(const zt_bins *bins, int tile) {
    const zt_rectangle pixels = zt_tile_pixels(&bins->grid, tile);
    uint64_t weight = 0;
    for (zt_bin_kind kind = 0; kind < ZT_BIN_KINDS; kind++)
        weight += zt_bin_weight(bins, kind, pixels.left, pixels.top);
    return weight;
}

const void *zt_next_records(zt_bin_reader *reader, size_t record_bytes, int *count) {
    if (!reader->chunk && !next_list(reader))
        return NULL;
    const char *chunk = reader->chunk ? reader->chunk : reader->list->first_chunk;
    const size_t chunk_bytes = reader->bins->chunk_bytes;
    size_t used = (uintptr_t)reader->list->cursor - (uintptr_t)chunk;
    reader->chunk = NULL;
    if (used - 1 >= chunk_bytes) { /* the cursor is elsewhere, so this chunk is full */
        used = chunk_bytes;
        memcpy(&reader->chunk, chunk, sizeof reader->chunk);
        for (size_t at = 0; at < chunk_bytes; at += ZT_CACHE_LINE)
            __builtin_prefetch(reader->chunk + at);
    }
    *count = (int)(used / record_bytes) - 1;
    return chunk + record_bytes;
}
