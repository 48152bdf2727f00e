/* What the passes of ztile/effects.h are given, and the memory that a renderer keeps for them. */
#ifndef ZT_RENDER_EFFECTS_EFFECTS_H
#define ZT_RENDER_EFFECTS_EFFECTS_H

#include "base/cancellation.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "simd/effects.h"

/* A task takes a band of this many rows of the picture. */
enum { ZT_BAND_ROWS = 32 };

typedef struct zt_effects_job {
    const zt_effect_kernels *kernels;
    int threads;
    const zt_frame_desc *frame; /* checked */
    const zt_images *images;    /* with their strides filled in */
    zt_stop *stop;
    zt_pixel_width pixel_width;
    double image_size; /* the side of a square of the image's area, by which the effects scale */
} zt_effects_job;

/* Each pass says how much memory it needs, and is then given that much, aligned to a cache line. */
size_t zt_ambient_occlusion_bytes(const zt_effects_job *job);
void zt_apply_ambient_occlusion(const zt_effects_job *job, char *memory);
size_t zt_edges_bytes(const zt_effects_job *job);
void zt_apply_edges(const zt_effects_job *job, char *memory);

/* Hands out consecutive parts of a block of memory. With no memory it only adds up their sizes. */
typedef struct zt_parts {
    char *memory;
    size_t bytes;
} zt_parts;

static inline void *zt_take_part(zt_parts *parts, size_t count, size_t size) {
    char *part = parts->memory ? parts->memory + parts->bytes : NULL;
    parts->bytes += (count * size + ZT_CACHE_LINE - 1) / ZT_CACHE_LINE * ZT_CACHE_LINE;
    return part;
}

static inline int zt_clamp_int(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

/* The rows that a task takes, if each takes `size` of them and there are `rows` in all. */
static inline zt_span zt_task_rows(size_t task, size_t size, int rows) {
    return (zt_span){(int)(task * size), (int)zt_task_end(task, size, (size_t)rows)};
}

static inline size_t zt_band_count(const zt_effects_job *job) {
    return zt_task_count((size_t)job->frame->camera.height, ZT_BAND_ROWS);
}

/* Row y of one of the job's images, or the nearest row that there is. */
static inline char *zt_nearest_row(const zt_effects_job *job, zt_image image, int y) {
    return (char *)image.pixels +
           (size_t)zt_clamp_int(y, 0, job->frame->camera.height - 1) * image.row_stride;
}

#endif
