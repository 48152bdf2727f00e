/* Lists of records for each tile, which one thread appends to and any may read afterwards. */
#ifndef ZT_SIMD_BINS_H
#define ZT_SIMD_BINS_H

#include <stddef.h>
#include <stdint.h>

/* A list is a chain of chunks, each aligned to its size. A chunk's first record is its link. */
enum { ZT_CHUNK_BYTES = 2048 };

typedef struct zt_list {
    char *cursor; /* where the next record goes; on a chunk's boundary if there is no room */
    char *first;
    uint64_t weight; /* about how much work the records are, in small triangles */
} zt_list;

typedef struct zt_chunk_source zt_chunk_source;
struct zt_chunk_source {
    /* Moves the list's cursor into a fresh chunk. It cannot fail: see core/raster/pool.h. */
    void (*extend)(zt_chunk_source *source, zt_list *list, size_t record_bytes);
};

static inline void *zt_list_append(zt_list *list, zt_chunk_source *source, size_t record_bytes) {
    if (__builtin_expect((uintptr_t)list->cursor % ZT_CHUNK_BYTES == 0, 0))
        source->extend(source, list, record_bytes);
    char *record = list->cursor;
    list->cursor = record + record_bytes;
    return record;
}

#endif
