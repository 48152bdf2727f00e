/* Which instances a beam may meet: a tree over their footprints, made anew for each frame. */
#ifndef ZT_METHODS_RAYCAST_INDEX_H
#define ZT_METHODS_RAYCAST_INDEX_H

#include "base/memory.h"
#include "simd/rays.h"

/* An instance as the camera sees it. Its footprint is empty if no ray can hit it. */
typedef struct zt_sighting {
    zt_footprint footprint;
    float least_depth; /* positive */
} zt_sighting;

enum { ZT_INDEX_LEVELS = 12 }; /* of eight branches, for 2^31 instances */

/* Zeroed, it is empty. */
typedef struct zt_ray_index {
    const zt_sighting *sightings;
    zt_scratch entry_memory, footprint_memory;
    const uint64_t *entries;               /* end in a sighting's number; along a Morton curve */
    zt_footprint *levels[ZT_INDEX_LEVELS]; /* around 1, 8, 64... consecutive entries */
    size_t counts[ZT_INDEX_LEVELS];
    int top;
} zt_ray_index;

zt_sighting zt_sight(const zt_view *view, const zt_target *target);

/* Takes in the sightings that overlap `image`, and borrows them. False if memory runs out. */
bool zt_ray_index_build(zt_ray_index *index, const zt_sighting *sightings, size_t count,
                        zt_footprint image);
void zt_ray_index_release(zt_ray_index *index);

bool zt_ray_index_any(const zt_ray_index *index, zt_footprint rays);

/* The sightings that overlap some rays, near to far, as the low halves of `*count` words somewhere
 * in `room`, which has two for each entry of the index. */
const uint64_t *zt_ray_index_find(const zt_ray_index *index, zt_footprint rays, uint64_t *room,
                                  size_t *count);

#endif
