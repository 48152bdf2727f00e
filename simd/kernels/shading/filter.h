/* A queue of colours that wait to be multiplied by their textures. */
#ifndef ZT_SIMD_KERNELS_SHADING_FILTER_H
#define ZT_SIMD_KERNELS_SHADING_FILTER_H

#include "simd/isa.h"
#include "simd/lanes.h"
#include "simd/texture.h"

enum { TEXTURE_JOBS = 128 / LANES };

/* A pixel's footprint on a texture: its uv, and how that changes from one pixel to the next, across
 * the image and down it. */
typedef struct footprint {
    vfloat uv[2], across[2], down[2];
} footprint;

/* A bit for each lane. The last two count only among the first. */
typedef struct texture_lanes {
    unsigned any;         /* that are multiplied */
    unsigned alpha;       /* whose alpha counts */
    unsigned alpha_alone; /* whose other channels are left as they are */
} texture_lanes;

typedef struct texture_job {
    footprint footprint;
    const struct zt_texture *texture;
    vfloat *color; /* four channels */
    texture_lanes lanes;
} texture_job;

typedef struct texture_queue {
    texture_job jobs[TEXTURE_JOBS];
    int count;
    bool alpha_alone; /* in every lane of every job */
} texture_queue;

/* Does the jobs, and empties the queue. */
void PER_ISA(apply_textures)(texture_queue *queue);

/* Each lane has an address, in two words. This takes the first of the `lanes` out of them, along
 * with all that have the same address, and returns those. */
LANE_INLINE unsigned take_same_address(const vint addresses[2], unsigned *lanes,
                                       const void **address) {
    const int lane = lowest_bit(*lanes);
    const int32_t words[2] = {lane_int(addresses[0], lane), lane_int(addresses[1], lane)};
    const unsigned same = *lanes & mask_bits(equal_ints(addresses[0], ints(words[0])) &
                                             equal_ints(addresses[1], ints(words[1])));
    memcpy(address, words, sizeof words);
    *lanes ^= same;
    return same;
}

/* Queues a job for each texture that the lanes have, of which there is mostly one. */
LANE_INLINE void queue_textures(texture_queue *queue, const footprint *where,
                                const vint addresses[2], texture_lanes lanes, vfloat color[4]) {
    while (lanes.any) {
        const void *texture;
        const unsigned same = take_same_address(addresses, &lanes.any, &texture);
        if (__builtin_expect(queue->count == TEXTURE_JOBS, 0))
            PER_ISA(apply_textures)(queue);
        texture_job *job = &queue->jobs[queue->count++];
        job->footprint = *where;
        job->texture = texture;
        job->color = color;
        job->lanes = (texture_lanes){same, same & lanes.alpha, lanes.alpha_alone};
    }
}

#endif
