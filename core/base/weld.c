/* Numbering distinct points in the order they first appear, through a hash table. */
#include "base/weld.h"

#include "base/memory.h"

#include <string.h>

enum { NARROW = 3 * sizeof(float), WIDE = 3 * sizeof(double), BATCH = 256, CACHED_SLOTS = 1 << 16 };

static inline size_t first_slot(const zt_welder *welder, const char *point, size_t bytes) {
    uint64_t hash = 0;
    for (size_t i = 0; i < 3; i++) {
        uint64_t bits = 0;
        memcpy(&bits, point + i * (bytes / 3), bytes / 3);
        hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return hash & (welder->slot_count - 1);
}

/* Keeps the table at most half full. */
bool zt_welder_reserve(zt_welder *welder, size_t count) {
    if (!zt_grow_from(welder->allocator, &welder->points, &welder->capacity, count,
                      welder->point_bytes))
        return false;
    if (2 * count <= welder->slot_count)
        return true;
    zt_release_to(welder->allocator, welder->slots);
    for (welder->slot_count = 64; welder->slot_count < 2 * count;)
        welder->slot_count *= 2;
    welder->slots =
        zt_allocate_zeroed_from(welder->allocator, welder->slot_count, sizeof *welder->slots);
    for (size_t i = 0; welder->slots && i < welder->count; i++) {
        const char *point = welder->points + i * welder->point_bytes;
        size_t slot = welder->point_bytes == WIDE ? first_slot(welder, point, WIDE)
                                                  : first_slot(welder, point, NARROW);
        while (welder->slots[slot])
            slot = (slot + 1) & (welder->slot_count - 1);
        welder->slots[slot] = (uint32_t)i + 1;
    }
    return welder->slots;
}

/* Inlined for each size of point, so that comparing and copying are a few instructions. A large
 * table misses the cache at a slot and again at its point, so each is fetched in a loop of its own,
 * where the misses overlap. */
__attribute__((always_inline)) static inline void
weld_batch(zt_welder *welder, const char *points, size_t count, size_t bytes, uint32_t *numbers) {
    uint32_t *const slots = welder->slots;
    char *const known = welder->points;
    const size_t mask = welder->slot_count - 1;
    size_t firsts[BATCH], known_count = welder->count;
    for (size_t i = 0; i < count; i++) {
        firsts[i] = first_slot(welder, points + i * bytes, bytes);
        __builtin_prefetch(&slots[firsts[i]]);
    }
    for (size_t i = 0; mask >= CACHED_SLOTS && i < count; i++)
        __builtin_prefetch(known + (slots[firsts[i]] - !!slots[firsts[i]]) * bytes);
    for (size_t i = 0; i < count; i++) {
        const char *point = points + i * bytes;
        size_t slot = firsts[i];
        while (slots[slot] && memcmp(known + (slots[slot] - 1) * bytes, point, bytes) != 0)
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            memcpy(known + known_count * bytes, point, bytes);
            slots[slot] = (uint32_t)++known_count;
        }
        numbers[i] = slots[slot] - 1;
    }
    welder->count = known_count;
}

bool zt_weld(zt_welder *welder, const void *points, size_t count, uint32_t *numbers) {
    if (!zt_welder_reserve(welder, welder->count + count))
        return false;
    for (size_t first = 0; first < count; first += BATCH) {
        const char *batch = (const char *)points + first * welder->point_bytes;
        const size_t size = count - first < BATCH ? count - first : BATCH;
        if (welder->point_bytes == WIDE)
            weld_batch(welder, batch, size, WIDE, numbers + first);
        else
            weld_batch(welder, batch, size, NARROW, numbers + first);
    }
    return true;
}
