/* The chunks that bins are made of. */
#include "raster/pool.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 64 << 10, BLOCK_BYTES = 2 << 20, SLABS_PER_BLOCK = BLOCK_BYTES / SLAB_BYTES };

void zt_pool_init(zt_pool *pool) {
    memset(pool, 0, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
}

void zt_pool_release(zt_pool *pool) {
    for (size_t i = 0; i < pool->block_count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    pthread_mutex_destroy(&pool->lock);
}

size_t zt_pool_bytes(const zt_pool *pool) { return pool->block_count * BLOCK_BYTES; }

size_t zt_pool_bytes_taken(const zt_pool *pool) { return pool->slabs_taken * SLAB_BYTES; }

/* A block is a huge page, and so aligned well enough for chunks. */
static bool add_block(zt_pool *pool) {
    if (!zt_grow(&pool->blocks, &pool->block_capacity, pool->block_count + 1, sizeof(char *)))
        return false;
    pool->blocks[pool->block_count] = zt_allocate(1, BLOCK_BYTES);
    if (!pool->blocks[pool->block_count])
        return false;
    pool->block_count++;
    return true;
}

void zt_pool_reset(zt_pool *pool) {
    pool->slabs_taken = 0;
    pool->filled_bytes = 0;
    pool->failed = false;
}

static char *take_slab(zt_pool *pool) {
    char *slab = NULL;
    pthread_mutex_lock(&pool->lock);
    const size_t block = pool->slabs_taken / SLABS_PER_BLOCK;
    /* How many slabs a frame takes varies a little with which thread gets which work. A spare block
     * is added only along with a needed one, so that this never makes a repeated frame allocate. */
    if (block < pool->block_count || (!pool->failed && add_block(pool) && add_block(pool)))
        slab = pool->blocks[block] + pool->slabs_taken++ % SLABS_PER_BLOCK * SLAB_BYTES;
    else
        pool->failed = true;
    pthread_mutex_unlock(&pool->lock);
    return slab;
}

/* The instruction that takes a line for writing is a no-op on any x86-64 that lacks it. */
#if defined(__x86_64__)
__attribute__((target("prfchw")))
#endif
static void
extend(zt_chunk_source *source, zt_list *list, size_t record_bytes) {
    zt_pool_tap *tap = (zt_pool_tap *)source;
    if (tap->next == tap->end) {
        tap->pool->filled_bytes += tap->filled_bytes;
        tap->filled_bytes = 0;
        char *slab = take_slab(tap->pool);
        if (!slab) {
            char *end = tap->spill + sizeof tap->spill;
            list->cursor = end - (uintptr_t)end % ZT_CHUNK_BYTES - record_bytes;
            return;
        }
        tap->next = slab;
        tap->end = slab + SLAB_BYTES;
    }
    char *chunk = tap->next;
    tap->next += ZT_CHUNK_BYTES;
    /* Another core may have read the next chunk last, and takes a while to give it up. */
    for (int at = 0; at < ZT_CHUNK_BYTES; at += ZT_CACHE_LINE)
        __builtin_prefetch((tap->next < tap->end ? tap->next : chunk) + at, 1);
    if (list->cursor) {
        memcpy(list->cursor - ZT_CHUNK_BYTES, &chunk, sizeof chunk);
        tap->filled_bytes += ZT_CHUNK_BYTES;
    } else {
        list->first = chunk;
    }
    list->cursor = chunk + record_bytes;
    list->weight += ZT_CHUNK_BYTES / record_bytes;
}

void zt_pool_open_tap(zt_pool *pool, zt_pool_tap *tap) {
    tap->source.extend = extend;
    tap->pool = pool;
    tap->next = tap->end = NULL;
    tap->filled_bytes = 0;
}

const void *zt_read_chunk(zt_list_reader *reader, size_t record_bytes, int *count) {
    const char *chunk = reader->chunk;
    if (!chunk)
        return NULL;
    size_t used = (uintptr_t)reader->cursor - (uintptr_t)chunk;
    if (used - 1 < ZT_CHUNK_BYTES) {
        reader->chunk = NULL;
    } else {
        used = ZT_CHUNK_BYTES;
        memcpy(&reader->chunk, chunk, sizeof reader->chunk);
        for (int at = 0; at < ZT_CHUNK_BYTES; at += ZT_CACHE_LINE)
            __builtin_prefetch(reader->chunk + at);
    }
    *count = (int)(used / record_bytes) - 1;
    return chunk + record_bytes;
}
