/* Welding: distinct points are numbered in the order in which they first appear, so that duplicate
 * vertices get one number. */
#ifndef ZT_BASE_WELD_H
#define ZT_BASE_WELD_H

#include <ztile/ztile.h>

/* Zeroed but for its first two fields, it is empty. Points are equal if their bytes are, so a
 * caller to whom -0 is 0 adds 0 to each coordinate first. */
typedef struct zt_welder {
    size_t point_bytes;            /* of three floats or three doubles */
    const zt_allocator *allocator; /* of `points` and `slots`, which the caller releases */
    char *points;
    size_t count, capacity;
    uint32_t *slots; /* a point's number plus one */
    size_t slot_count;
} zt_welder;

/* Makes room for `count` distinct points in all. False if memory runs out. */
bool zt_welder_reserve(zt_welder *welder, size_t count);

/* Gives each of `count` points its number. Several hundred at a time are faster than a few,
 * since their cache misses overlap. False if memory runs out. */
bool zt_weld(zt_welder *welder, const void *points, size_t count, uint32_t *numbers);

#endif
