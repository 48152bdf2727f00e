/* What the front ends have binned for a pass. */
#include "raster/bins.h"

#include "base/parallel.h"

#include <string.h>

void zt_bins_init(zt_bins *bins, int threads) {
    memset(bins, 0, sizeof *bins);
    bins->threads = threads;
    zt_pool_init(&bins->pool);
}

void zt_bins_release(zt_bins *bins) {
    zt_pool_release(&bins->pool);
    zt_scratch_release(&bins->lists);
    zt_scratch_release(&bins->taps);
}

size_t zt_bins_bytes(const zt_bins *bins) {
    return zt_pool_bytes(&bins->pool) + bins->lists.bytes + bins->taps.bytes;
}

static size_t lists_per_thread(const zt_bins *bins) {
    return ZT_BIN_KINDS * (size_t)bins->grid.bin_count;
}

static void reset_share(void *context, size_t share, int thread) {
    (void)thread;
    zt_bins *bins = context;
    memset(zt_bin_lists(bins, (int)share, 0), 0, lists_per_thread(bins) * sizeof(zt_list));
    zt_pool_open_tap(&bins->pool, (zt_pool_tap *)bins->taps.memory + share);
}

bool zt_bins_reset(zt_bins *bins, const zt_grid *grid) {
    const size_t threads = (size_t)bins->threads;
    bins->grid = *grid;
    const size_t lists = threads * lists_per_thread(bins);
    if (!zt_scratch_reserve(&bins->lists, lists, sizeof(zt_list)) ||
        !zt_scratch_reserve(&bins->taps, threads, sizeof(zt_pool_tap)))
        return false;
    zt_pool_reset(&bins->pool);
    zt_parallel_for(lists < 4096 ? 1 : bins->threads, threads, reset_share, bins);
    return true;
}

void zt_bin_record(zt_bins *bins, int thread, zt_bin_kind kind, const void *record, size_t bytes,
                   zt_rectangle pixels, uint64_t weight) {
    const zt_grid *grid = &bins->grid;
    int level = 0;
    zt_rectangle over = zt_bins_over(grid, 0, pixels);
    if (zt_area(over) > 1)
        weight /= (uint64_t)zt_area(over);
    while (zt_area(over) > ZT_MOST_BINS)
        over = zt_bins_over(grid, ++level, pixels);
    zt_list *lists = zt_bin_lists(bins, thread, kind) + grid->first_bin[level];
    for (int row = over.top; row < over.bottom; row++)
        for (int column = over.left; column < over.right; column++) {
            zt_list *list = &lists[row * grid->columns[level] + column];
            memcpy(zt_list_append(list, zt_bin_chunks(bins, thread), bytes), record, bytes);
            list->weight += weight;
        }
}

uint64_t zt_tile_weight(const zt_bins *bins, int tile) {
    const zt_rectangle pixels = zt_tile_pixels(&bins->grid, tile);
    uint64_t weight = 0;
    for (int level = 0; level < bins->grid.level_count; level++) {
        const int bin = zt_bin_at(&bins->grid, level, pixels.left, pixels.top);
        for (int thread = 0; thread < bins->threads; thread++)
            for (zt_bin_kind kind = 0; kind < ZT_BIN_KINDS; kind++)
                weight += zt_bin_lists(bins, thread, kind)[bin].weight;
    }
    return weight;
}

const void *zt_next_records(zt_bin_reader *reader, size_t record_bytes, int *count) {
    const zt_bins *bins = reader->bins;
    const int levels = reader->kind == ZT_BIN_COMPACT ? 1 : bins->grid.level_count;
    while (!reader->list.chunk && reader->level < levels) {
        const int bin = zt_bin_at(&bins->grid, reader->level, reader->x, reader->y);
        reader->list = zt_read_list(&zt_bin_lists(bins, reader->thread, reader->kind)[bin]);
        if (++reader->thread == bins->threads) {
            reader->thread = 0;
            reader->level++;
        }
    }
    return zt_read_chunk(&reader->list, record_bytes, count);
}
