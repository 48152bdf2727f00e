/* Allocation. */
#include "base/memory.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* Only a message depends on it, so it does no harm if two failures meet here. */
static atomic_size_t refused_bytes;

size_t zt_take_refused_bytes(void) { return atomic_exchange(&refused_bytes, 0); }

static void *unless_refused(void *memory, size_t bytes) {
    if (!memory)
        refused_bytes = bytes;
    return memory;
}

static bool total_bytes(size_t count, size_t size, size_t *bytes) {
    return !__builtin_mul_overflow(count, size, bytes) && *bytes <= PTRDIFF_MAX / 2;
}

static void *allocate_aligned(size_t bytes) {
    /* Huge pages save page faults, which cost more than most of what is done with the memory. The
     * last one is filled up too, unless that would add more than a quarter. */
    const size_t whole_pages = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    bytes = whole_pages - bytes <= bytes / 4 ? whole_pages : bytes;
    const size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : ZT_CACHE_LINE;
    void *memory;
    if (posix_memalign(&memory, alignment, bytes))
        return NULL;
    if (alignment == HUGE_PAGE)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *zt_allocate_from(const zt_allocator *allocator, size_t count, size_t size) {
    size_t bytes;
    if (!total_bytes(count, size, &bytes))
        return NULL;
    bytes += !bytes;
    return unless_refused(allocator ? allocator->allocate(allocator->context, bytes)
                                    : allocate_aligned(bytes),
                          bytes);
}

void *zt_allocate_zeroed_from(const zt_allocator *allocator, size_t count, size_t size) {
    void *memory = zt_allocate_from(allocator, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void zt_release_to(const zt_allocator *allocator, const void *memory) {
    if (!allocator)
        free((void *)memory);
    else if (memory)
        allocator->release(allocator->context, (void *)memory);
}

bool zt_grow_from(const zt_allocator *allocator, void *array_address, size_t *capacity,
                  size_t count, size_t size) {
    if (count <= *capacity)
        return true;
    const size_t geometric = *capacity + *capacity / 2 + 16;
    const size_t wanted = count > geometric ? count : geometric;
    size_t bytes;
    if (!total_bytes(wanted, size, &bytes))
        return false;
    void *old;
    memcpy(&old, array_address, sizeof old);
    void *array = allocator ? zt_allocate_from(allocator, bytes, 1)
                            : unless_refused(realloc(old, bytes), bytes);
    if (!array)
        return false;
    if (allocator && old) {
        memcpy(array, old, *capacity * size);
        zt_release_to(allocator, old);
    }
    memcpy(array_address, &array, sizeof array);
    *capacity = wanted;
    return true;
}

void *zt_allocate(size_t count, size_t size) { return zt_allocate_from(NULL, count, size); }

void *zt_allocate_zeroed(size_t count, size_t size) {
    return zt_allocate_zeroed_from(NULL, count, size);
}

bool zt_grow(void *array_address, size_t *capacity, size_t count, size_t size) {
    return zt_grow_from(NULL, array_address, capacity, count, size);
}

void *zt_scratch_reserve(zt_scratch *scratch, size_t count, size_t size) {
    size_t bytes;
    if (!total_bytes(count, size, &bytes))
        return NULL;
    if (!scratch->memory || bytes > scratch->bytes) {
        zt_scratch_release(scratch);
        scratch->memory = zt_allocate(count, size);
        scratch->bytes = scratch->memory ? bytes : 0;
    }
    return scratch->memory;
}

void zt_scratch_release(zt_scratch *scratch) {
    free(scratch->memory);
    *scratch = (zt_scratch){0};
}
