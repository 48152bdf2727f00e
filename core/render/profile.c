/* Gathers the threads' counters and timelines into a frame's profile. */
#include "base/clock.h"
#include "base/error.h"
#include "render/renderer.h"

const char *zt_counter_name(zt_counter counter) {
    static const char *const names[] = {"triangles",         "triangles_invalid",
                                        "triangles_outside", "triangles_no_sample",
                                        "triangles_no_area", "triangles_facing",
                                        "triangles_binned",  "pairs",
                                        "pairs_box_outside", "pairs_box_no_sample",
                                        "pairs_box_hidden",  "pairs_no_sample",
                                        "pairs_no_area",     "pairs_facing",
                                        "pairs_hidden",      "pairs_small",
                                        "pairs_medium",      "pairs_large",
                                        "triangles_clipped", "clusters",
                                        "cells_hidden",      "lanes",
                                        "fragments",         "passes",
                                        "samples_visible",   "pairs_visible"};
    _Static_assert(sizeof names / sizeof *names == ZT_COUNTER_COUNT, "a name for each counter");
    return (unsigned)counter < ZT_COUNTER_COUNT ? names[counter] : "unknown";
}

const char *zt_stage_name(zt_stage stage) {
    static const char *const names[ZT_STAGE_COUNT] = {"place", "order",   "bin",  "raster",
                                                      "walk",  "resolve", "shade"};
    return (unsigned)stage < ZT_STAGE_COUNT ? names[stage] : "unknown";
}

const char *zt_cpu_counter_name(zt_cpu_counter counter) {
    static const char *const names[ZT_CPU_COUNTER_COUNT] = {"cycles", "instructions",
                                                            "cache_misses", "branch_misses"};
    return (unsigned)counter < ZT_CPU_COUNTER_COUNT ? names[counter] : "unknown";
}

const zt_profile *zt_renderer_profile(const zt_renderer *renderer) { return &renderer->profile; }

zt_status zt_renderer_use_cpu_counters(zt_renderer *renderer, zt_error *error) {
    if (!renderer)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer is NULL");
    const zt_status status = zt_follow_this_thread(&renderer->recorders->cpu, error);
    for (int thread = 0; thread < renderer->desc.threads; thread++)
        renderer->recorders[thread].uses_cpu_counters = !status;
    return status;
}

void zt_start_profile(zt_renderer *renderer, zt_measure measure) {
    renderer->profile = (zt_profile){0};
    const double now_ms = measure == ZT_MEASURE_ALL ? zt_now_ms() : 0;
    for (int thread = 0; thread < renderer->desc.threads; thread++) {
        zt_recorder *recorder = &renderer->recorders[thread];
        if (measure != ZT_MEASURE_NOTHING || recorder->measure != ZT_MEASURE_NOTHING)
            *recorder = (zt_recorder){.measure = measure,
                                      .thread = thread,
                                      .frame_begin_ms = now_ms,
                                      .events = recorder->events,
                                      .event_capacity = recorder->event_capacity,
                                      .cpu = recorder->cpu,
                                      .uses_cpu_counters = recorder->uses_cpu_counters};
    }
}

void zt_backdate_profile(zt_renderer *renderer, double begin_ms) {
    zt_recorder *first = renderer->recorders;
    const double earlier_ms = first->frame_begin_ms - begin_ms;
    if (first->measure != ZT_MEASURE_ALL)
        return;
    for (zt_recorder *recorder = first; recorder < first + renderer->desc.threads; recorder++) {
        zt_event *events = recorder->events;
        recorder->frame_begin_ms = begin_ms;
        for (size_t i = 0; i < recorder->event_count; i++) {
            events[i].begin_ms += earlier_ms;
            events[i].end_ms += earlier_ms;
        }
    }
    const size_t later = first->event_count;
    if (!zt_grow(&first->events, &first->event_capacity, later + 1, sizeof *first->events)) {
        first->failed = true;
        return;
    }
    memmove(first->events + 1, first->events, later * sizeof *first->events);
    first->events[0] = (zt_event){.stage = ZT_STAGE_ORDER, .end_ms = earlier_ms};
    first->event_count++;
}

/* A hash set of triangles, with linear probing. It has many more slots than a tile has samples. */
enum { SEEN_BITS = 18, SEEN_SLOTS = 1 << SEEN_BITS };
_Static_assert(ZT_MOST_POSITIONS *ZT_TILE_PIXELS < SEEN_SLOTS * 2 / 3, "probes stay short");

typedef struct seen_set {
    uint64_t taken[SEEN_SLOTS / 64];
    uint64_t triangles[SEEN_SLOTS];
} seen_set;

static bool add_if_new(seen_set *seen, uint64_t triangle) {
    size_t slot = (triangle * 0x9E3779B97F4A7C15U) >> (64 - SEEN_BITS);
    for (; seen->taken[slot / 64] >> slot % 64 & 1; slot = (slot + 1) % SEEN_SLOTS)
        if (seen->triangles[slot] == triangle)
            return false;
    seen->taken[slot / 64] |= (uint64_t)1 << slot % 64;
    seen->triangles[slot] = triangle;
    return true;
}

void zt_count_visible(zt_recorder *recorder, zt_workspace *workspace, const zt_id_plane *ids,
                      int position) {
    seen_set *seen = zt_scratch_reserve(&workspace->seen, 1, sizeof *seen);
    if (!seen) {
        recorder->failed = true;
        return;
    }
    /* A triangle counts once in a tile, however many of the positions see it. */
    if (position == 0)
        memset(seen->taken, 0, sizeof seen->taken);
    uint64_t samples = 0, pairs = 0, last = UINT64_MAX;
    for (int y = 0; y < ids->height; y++)
        for (int at = y * ZT_TILE_SIZE; at < y * ZT_TILE_SIZE + ids->width; at++) {
            const uint64_t triangle =
                (uint64_t)(uint32_t)ids->instances[at] << 32 | (uint32_t)ids->triangles[at];
            samples += triangle != UINT64_MAX;
            if (triangle != last && triangle != UINT64_MAX)
                pairs += add_if_new(seen, triangle);
            last = triangle;
        }
    recorder->samples_visible += samples;
    recorder->pairs_visible += pairs;
}

static void add_counters(uint64_t *counters, const zt_recorder *recorder) {
    static const zt_counter before_binning[ZT_OUTCOME_BINNED + 1] = {
        [ZT_OUTCOME_INVALID] = ZT_COUNT_TRIANGLES_INVALID,
        [ZT_OUTCOME_OUTSIDE] = ZT_COUNT_TRIANGLES_OUTSIDE,
        [ZT_OUTCOME_NO_SAMPLE] = ZT_COUNT_TRIANGLES_NO_SAMPLE,
        [ZT_OUTCOME_NO_AREA] = ZT_COUNT_TRIANGLES_NO_AREA,
        [ZT_OUTCOME_FACING] = ZT_COUNT_TRIANGLES_FACING,
        [ZT_OUTCOME_BOX_OUTSIDE] = ZT_COUNT_TRIANGLES_OUTSIDE,
        [ZT_OUTCOME_BOX_NO_SAMPLE] = ZT_COUNT_TRIANGLES_NO_SAMPLE,
        [ZT_OUTCOME_BINNED] = ZT_COUNT_TRIANGLES_BINNED};
    static const zt_counter in_tiles[ZT_OUTCOME_COUNT] = {
        [ZT_OUTCOME_INVALID] = ZT_COUNT_PAIRS_NO_AREA,
        [ZT_OUTCOME_OUTSIDE] = ZT_COUNT_PAIRS_NO_SAMPLE,
        [ZT_OUTCOME_NO_SAMPLE] = ZT_COUNT_PAIRS_NO_SAMPLE,
        [ZT_OUTCOME_NO_AREA] = ZT_COUNT_PAIRS_NO_AREA,
        [ZT_OUTCOME_FACING] = ZT_COUNT_PAIRS_FACING,
        [ZT_OUTCOME_BOX_OUTSIDE] = ZT_COUNT_PAIRS_BOX_OUTSIDE,
        [ZT_OUTCOME_BOX_NO_SAMPLE] = ZT_COUNT_PAIRS_BOX_NO_SAMPLE,
        [ZT_OUTCOME_BOX_HIDDEN] = ZT_COUNT_PAIRS_BOX_HIDDEN,
        [ZT_OUTCOME_HIDDEN] = ZT_COUNT_PAIRS_HIDDEN,
        [ZT_OUTCOME_SMALL] = ZT_COUNT_PAIRS_SMALL,
        [ZT_OUTCOME_MEDIUM] = ZT_COUNT_PAIRS_MEDIUM,
        [ZT_OUTCOME_LARGE] = ZT_COUNT_PAIRS_LARGE};
    const zt_counts *triangles = &recorder->triangles, *pairs = &recorder->pairs;
    /* An outcome that a table leaves out cannot happen on that side, so it adds 0 to the first
     * counter. */
    for (zt_outcome outcome = 0; outcome <= ZT_OUTCOME_BINNED; outcome++)
        counters[before_binning[outcome]] += triangles->outcomes[outcome];
    for (zt_outcome outcome = 0; outcome < ZT_OUTCOME_COUNT; outcome++)
        counters[in_tiles[outcome]] += pairs->outcomes[outcome];
    counters[ZT_COUNT_TRIANGLES] += triangles->entered;
    counters[ZT_COUNT_PAIRS] += pairs->entered;
    counters[ZT_COUNT_TRIANGLES_CLIPPED] += triangles->clipped + pairs->clipped;
    counters[ZT_COUNT_CLUSTERS] += pairs->clusters;
    counters[ZT_COUNT_CELLS_HIDDEN] += pairs->cells_hidden;
    counters[ZT_COUNT_LANES] += pairs->lanes;
    counters[ZT_COUNT_FRAGMENTS] += pairs->fragments;
    counters[ZT_COUNT_SAMPLES_VISIBLE] += recorder->samples_visible;
    counters[ZT_COUNT_PAIRS_VISIBLE] += recorder->pairs_visible;
}

static bool gather_events(zt_renderer *renderer) {
    zt_profile *profile = &renderer->profile;
    profile->frame_ms = zt_now_ms() - renderer->recorders->frame_begin_ms;
    size_t count = 0;
    for (int thread = 0; thread < renderer->desc.threads; thread++) {
        if (renderer->recorders[thread].failed)
            return false;
        count += renderer->recorders[thread].event_count;
    }
    zt_event *events = zt_scratch_reserve(&renderer->events, count, sizeof *events);
    if (!events)
        return false;
    profile->events = events;
    for (int thread = 0; thread < renderer->desc.threads; thread++)
        for (size_t i = 0; i < renderer->recorders[thread].event_count; i++) {
            const zt_event *event = &renderer->recorders[thread].events[i];
            events[profile->event_count++] = *event;
            profile->stage_ms[event->stage] += event->end_ms - event->begin_ms;
        }
    return true;
}

static void gather_cpu_counters(zt_renderer *renderer) {
    zt_profile *profile = &renderer->profile;
    const zt_recorder *first = renderer->recorders, *end = first + renderer->desc.threads;
    for (const zt_recorder *recorder = first; recorder < end; recorder++)
        if (!recorder->uses_cpu_counters || recorder->lost_cpu_counters)
            return;
    profile->has_cpu_counters = true;
    for (const zt_recorder *recorder = first; recorder < end; recorder++)
        for (int stage = 0; stage < ZT_STAGE_COUNT; stage++)
            for (int i = 0; i < ZT_CPU_COUNTER_COUNT; i++)
                profile->cpu_counters[stage][i] += recorder->cpu_by_stage[stage][i];
}

static size_t memory_bytes(const zt_renderer *renderer) {
    const zt_workspace *workspace = renderer->workspaces;
    const size_t per_thread = sizeof(zt_tile_scratch) + workspace->samples.bytes +
                              workspace->id_plane.bytes + workspace->id_pages.bytes +
                              workspace->layers.bytes + workspace->blends.bytes;
    return (size_t)renderer->desc.threads * per_thread + zt_bins_bytes(&renderer->bins) +
           renderer->shadows.keys.bytes + renderer->saved.samples.bytes +
           renderer->saved.ids.bytes + renderer->occlusion.pixels.bytes +
           renderer->occlusion.cells.bytes + zt_shader_bytes(renderer->shader) +
           zt_raycaster_bytes(renderer->raycaster);
}

bool zt_finish_profile(zt_renderer *renderer) {
    const zt_measure measure = renderer->recorders->measure;
    renderer->profile.memory_bytes = memory_bytes(renderer);
    for (int thread = 0; measure != ZT_MEASURE_NOTHING && thread < renderer->desc.threads; thread++)
        add_counters(renderer->profile.counters, &renderer->recorders[thread]);
    if (measure != ZT_MEASURE_ALL)
        return true;
    gather_cpu_counters(renderer);
    return gather_events(renderer);
}
