/* A queue of colours that wait to be multiplied by their textures. */
#ifndef ZT_SIMD_KERNELS_SHADING_FILTER_H
#define ZT_SIMD_KERNELS_SHADING_FILTER_H

#include "simd/isa.h"
#include "simd/lanes.h"
#include "simd/texture.h"

enum { TEXTURE_JOBS = 128 / LANES };

/* A place on a texture, and how it moves for a pixel's step across the image and down it. */
typedef struct footprint {
    vfloat at[2], across[2], down[2];
} footprint;

typedef struct texture_job {
    footprint print;
    const struct zt_texture *texture;
    vfloat *color;         /* four channels */
    unsigned lanes, clear; /* those to multiply, and those of them whose alpha counts */
} texture_job;

typedef struct texture_queue {
    texture_job jobs[TEXTURE_JOBS];
    int count;
} texture_queue;

/* Empties the queue. */
void PER_ISA(apply_textures)(texture_queue *queue);

/* Queues a job for each texture that the `wanted` lanes have, of which there is mostly one. Their
 * addresses are in two words. */
LANE_INLINE void queue_textures(texture_queue *queue, const footprint *print,
                                const vint addresses[2], unsigned wanted, unsigned clear,
                                vfloat color[4]) {
    while (wanted) {
        const int lane = lowest_bit(wanted);
        const int32_t words[2] = {lane_int(addresses[0], lane), lane_int(addresses[1], lane)};
        const unsigned same = wanted & mask_bits(equal_ints(addresses[0], ints(words[0])) &
                                                 equal_ints(addresses[1], ints(words[1])));
        if (__builtin_expect(queue->count == TEXTURE_JOBS, 0))
            PER_ISA(apply_textures)(queue);
        texture_job *job = &queue->jobs[queue->count++];
        job->print = *print;
        memcpy(&job->texture, words, sizeof words);
        job->color = color;
        job->lanes = same;
        job->clear = same & clear;
        wanted ^= same;
    }
}

#endif
