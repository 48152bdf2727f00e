/* One thread's timeline for a frame. */
#include "raster/recorder.h"

#include "base/clock.h"
#include "base/memory.h"

static uint64_t drawn(const zt_counts *pairs) {
    return pairs->outcomes[ZT_OUTCOME_SMALL] + pairs->outcomes[ZT_OUTCOME_MEDIUM] +
           pairs->outcomes[ZT_OUTCOME_LARGE];
}

/* A recorder may be on another of the system's threads in each loop, and counters follow one. */
static void begin_cpu_counts(zt_recorder *recorder) {
    recorder->lost_cpu_counters = zt_follow_this_thread(&recorder->cpu, NULL) ||
                                  !zt_read_cpu_counters(&recorder->cpu, recorder->cpu_at_begin);
}

static void end_cpu_counts(zt_recorder *recorder) {
    uint64_t now[ZT_CPU_COUNTER_COUNT];
    recorder->lost_cpu_counters = !zt_read_cpu_counters(&recorder->cpu, now);
    for (int i = 0; i < ZT_CPU_COUNTER_COUNT && !recorder->lost_cpu_counters; i++)
        recorder->cpu_by_stage[recorder->open.stage][i] += now[i] - recorder->cpu_at_begin[i];
}

static bool counts_cpu(const zt_recorder *recorder) {
    return recorder->uses_cpu_counters && !recorder->lost_cpu_counters;
}

void zt_begin_stage(zt_recorder *recorder, zt_stage stage, const zt_rectangle *pixels) {
    if (recorder->measure != ZT_MEASURE_ALL)
        return;
    const zt_rectangle tile = pixels ? *pixels : (zt_rectangle){0};
    recorder->open = (zt_event){.stage = stage,
                                .thread = recorder->thread,
                                .begin_ms = zt_now_ms() - recorder->frame_begin_ms,
                                .x = tile.left,
                                .y = tile.top,
                                .width = tile.right - tile.left,
                                .height = tile.bottom - tile.top,
                                .triangles = drawn(&recorder->pairs),
                                .fragments = recorder->pairs.fragments};
    if (counts_cpu(recorder))
        begin_cpu_counts(recorder);
}

void zt_end_stage(zt_recorder *recorder) {
    if (recorder->measure != ZT_MEASURE_ALL)
        return;
    if (counts_cpu(recorder))
        end_cpu_counts(recorder);
    zt_event event = recorder->open;
    event.end_ms = zt_now_ms() - recorder->frame_begin_ms;
    event.triangles = drawn(&recorder->pairs) - event.triangles;
    event.fragments = recorder->pairs.fragments - event.fragments;
    if (zt_grow(&recorder->events, &recorder->event_capacity, recorder->event_count + 1,
                sizeof event))
        recorder->events[recorder->event_count++] = event;
    else
        recorder->failed = true;
}
