/* Numbering distinct points in the order they first appear, through a hash table. */
#include "io/read/weld.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NARROW = 3 * sizeof(float), WIDE = 3 * sizeof(double), PREFETCH_DISTANCE = 16 };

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
static bool make_room(zt_welder *welder, size_t count) {
    if (!zt_grow(&welder->points, &welder->capacity, count, welder->point_bytes))
        return false;
    if (2 * count <= welder->slot_count)
        return true;
    free(welder->slots);
    for (welder->slot_count = 64; welder->slot_count < 2 * count;)
        welder->slot_count *= 2;
    welder->slots = zt_allocate_zeroed(welder->slot_count, sizeof *welder->slots);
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

/* Inlined for each size of point, so that comparing and copying are a few instructions. */
__attribute__((always_inline)) static inline void
weld(zt_welder *welder, const char *point, size_t count, size_t bytes, uint32_t *numbers) {
    for (size_t i = 0; i < count; i++, point += bytes) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(
                &welder->slots[first_slot(welder, point + PREFETCH_DISTANCE * bytes, bytes)]);
        size_t slot = first_slot(welder, point, bytes);
        while (welder->slots[slot] &&
               memcmp(welder->points + (welder->slots[slot] - 1) * bytes, point, bytes) != 0)
            slot = (slot + 1) & (welder->slot_count - 1);
        if (!welder->slots[slot]) {
            memcpy(welder->points + welder->count * bytes, point, bytes);
            welder->slots[slot] = (uint32_t)++welder->count;
        }
        numbers[i] = welder->slots[slot] - 1;
    }
}

bool zt_weld(zt_welder *welder, const void *points, size_t count, uint32_t *numbers) {
    if (!make_room(welder, welder->count + count))
        return false;
    if (welder->point_bytes == WIDE)
        weld(welder, points, count, WIDE, numbers);
    else
        weld(welder, points, count, NARROW, numbers);
    return true;
}
