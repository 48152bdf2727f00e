/* Allocation. Every function checks count * size for overflow and reports failure. */
#ifndef ZT_BASE_MEMORY_H
#define ZT_BASE_MEMORY_H

#include <ztile/ztile.h>

enum { ZT_CACHE_LINE = 64 };

/* Aligned to a cache line, and in huge pages if large. Never NULL for a count of zero. Release
 * with free(). */
void *zt_allocate(size_t count, size_t size);
void *zt_allocate_zeroed(size_t count, size_t size);

/* Makes room for `count` elements in the array whose pointer is at `array_address`, keeping its
 * contents and growing geometrically. On failure the array is as it was. Aligned as malloc is. */
bool zt_grow(void *array_address, size_t *capacity, size_t count, size_t size);

/* The same three from a caller's allocator, or as above if that is NULL. */
void *zt_allocate_from(const zt_allocator *allocator, size_t count, size_t size);
void *zt_allocate_zeroed_from(const zt_allocator *allocator, size_t count, size_t size);
bool zt_grow_from(const zt_allocator *allocator, void *array_address, size_t *capacity,
                  size_t count, size_t size);

/* `memory` may be NULL. */
void zt_release_to(const zt_allocator *allocator, const void *memory);

/* The size of the last allocation that failed since this was last asked, on any thread; or 0. */
size_t zt_take_refused_bytes(void);

/* Memory that is kept from frame to frame at its peak size. Zeroed, it is empty. */
typedef struct zt_scratch {
    void *memory;
    size_t bytes;
} zt_scratch;

/* Room for `count` elements as zt_allocate gives it; the contents are lost if it has to grow. */
void *zt_scratch_reserve(zt_scratch *scratch, size_t count, size_t size);
void zt_scratch_release(zt_scratch *scratch);

#endif
