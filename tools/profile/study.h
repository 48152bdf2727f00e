/* One view of a scene, timed on each instruction set and thread count. */
#ifndef TOOLS_PROFILE_STUDY_H
#define TOOLS_PROFILE_STUDY_H

#include "profile/setup.h"

/* A tile, or a part of one that was a tile task of its own. */
typedef struct tile_cost {
    int x, y, width, height;
    uint64_t triangles;
    double ms; /* in all its stages */
} tile_cost;

/* The same frame, drawn several times by one renderer. */
typedef struct trial {
    zt_renderer_desc renderer;
    int frames;
    double best_ms[ZT_MEASURE_ALL + 1]; /* for each zt_measure that was tried */
    zt_profile profile; /* of the best frame that measured most; the trial owns its events */
    /* Each has its best time in any frame, so that an interruption does not make it look slow. */
    tile_cost *tiles;
    size_t tile_count;
    double serial_ms; /* also the best of any frame */
} trial;

/* Powers of two up to ZT_MAX_THREADS. */
enum { MOST_THREAD_COUNTS = 11 };

typedef struct study {
    trial isas[ZT_ISA_COUNT]; /* from scalar to the one in use */
    int isa_count;
    trial fewer_threads[MOST_THREAD_COUNTS];
    int fewer_count;
    trial without_hiz; /* has no frames where hierarchical z plays no part */
} study;

static inline const trial *chosen_trial(const study *results) {
    return &results->isas[results->isa_count - 1];
}

/* scaling.c: the time that lies outside the parallel phases of placing, binning and tiles. */
double serial_ms(const zt_profile *profile);

/* Release the study whatever the result. */
int run_study(const profile_setup *setup, study *results);
void release_study(study *results);

#endif
