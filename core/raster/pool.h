/* The chunks that bins are made of: kept from frame to frame, and taken by threads in slabs. */
#ifndef ZT_RASTER_POOL_H
#define ZT_RASTER_POOL_H

#include "simd/bins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct zt_pool {
    pthread_mutex_t lock; /* libomp's own locks do not survive a fork */
    char **blocks;
    size_t block_count, block_capacity, slabs_taken;
    atomic_size_t filled_bytes; /* in chunks that are full, give or take a slab for each thread */
    atomic_bool failed;
} zt_pool;

/* One thread's share. When memory runs out it marks the pool as failed and lets records fall into
 * `spill`, so that kernels need no error path. The lists are then not to be read. */
typedef struct zt_pool_tap {
    zt_chunk_source source;
    zt_pool *pool;
    char *next, *end;
    size_t filled_bytes;
    char spill[2 * ZT_CHUNK_BYTES];
} zt_pool_tap;

void zt_pool_init(zt_pool *pool);
void zt_pool_release(zt_pool *pool);
size_t zt_pool_bytes(const zt_pool *pool);
size_t zt_pool_bytes_taken(const zt_pool *pool);

/* Takes every chunk back. Each tap must then be opened again. */
void zt_pool_reset(zt_pool *pool);
void zt_pool_open_tap(zt_pool *pool, zt_pool_tap *tap);

/* Reads a list a chunk at a time. */
typedef struct zt_list_reader {
    const char *chunk, *cursor;
} zt_list_reader;

static inline zt_list_reader zt_read_list(const zt_list *list) {
    return (zt_list_reader){list->first, list->cursor};
}

/* The next records and how many they are, or NULL at the end. */
const void *zt_read_chunk(zt_list_reader *reader, size_t record_bytes, int *count);

#endif
