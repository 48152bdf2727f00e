/* One thread's counters and timeline for a frame. */
#ifndef ZT_RASTER_RECORDER_H
#define ZT_RASTER_RECORDER_H

#include "base/cpu_counters.h"
#include "simd/raster.h"

#include <ztile/profile.h>

typedef struct zt_recorder {
    _Alignas(64) zt_measure measure;
    int thread;
    double frame_begin_ms;
    zt_counts triangles, pairs; /* before binning, and after */
    uint64_t samples_visible, pairs_visible;

    zt_event *events;
    size_t event_count, event_capacity;
    zt_event open;
    bool failed; /* to find room for an event */

    bool uses_cpu_counters;
    bool lost_cpu_counters; /* at some time in this frame */
    zt_cpu_counters cpu;    /* stays open from frame to frame */
    uint64_t cpu_at_begin[ZT_CPU_COUNTER_COUNT];
    uint64_t cpu_by_stage[ZT_STAGE_COUNT][ZT_CPU_COUNTER_COUNT];
} zt_recorder;

static inline zt_counts *zt_if_counting(zt_recorder *recorder, zt_counts *counts) {
    return recorder->measure != ZT_MEASURE_NOTHING ? counts : NULL;
}

/* A stage lasts from zt_begin_stage to zt_end_stage. `pixels` is NULL for work on no tile. */
void zt_begin_stage(zt_recorder *recorder, zt_stage stage, const zt_rectangle *pixels);
void zt_end_stage(zt_recorder *recorder);

#endif
