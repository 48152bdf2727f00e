/* Which alternatives are worth trying, and how each is typed. */
#include "profile/advice.h"

#include <stdarg.h>
#include <string.h>

enum {
    MEBIBYTE = 1 << 20,
    SMALL_BIN_MEBIBYTES = 16,      /* about what the last cache holds */
    PREPARING_BYTES = 100,         /* for a triangle, at the peak and with room to spare */
    MOST_TO_PREPARE = 50 * 1000000 /* triangles, which take some seconds */
};

__attribute__((format(printf, 4, 5))) static alternative *
add(advice *results, family kind, change made, const char *option, ...) {
    alternative *added = &results->list[results->count++];
    *added = (alternative){.family = kind, .change = made};
    va_list arguments;
    va_start(arguments, option);
    (void)vsnprintf(added->option, sizeof added->option, option, arguments);
    va_end(arguments);
    return added;
}

static void rule_out(alternative *other, const char *reason) {
    (void)snprintf(other->note, sizeof other->note, "%s", reason);
}

static double distinct_triangles(const loaded_scene *loaded) {
    double triangles = 0;
    for (size_t i = 0; i < loaded->model_count; i++)
        for (size_t k = 0; k < zt_model_mesh_count(loaded->models[i]); k++)
            triangles +=
                (double)zt_mesh_describe(zt_model_mesh(loaded->models[i], k))->triangle_count;
    return triangles;
}

static void add_front_end(const profile_setup *setup, const trial *chosen, const zt_limits *limits,
                          advice *results) {
    if (walks(setup)) {
        alternative *other =
            add(results, FAMILY_FRONT_END, (change){.path = PATH_STREAM}, "--path stream");
        /* No CPU streams a triangle in a tenth of a nanosecond. The frame could take hours. */
        const double least_ms =
            1e-7 * (double)zt_scene_triangle_count(setup->loaded.scene) / chosen->renderer.threads;
        if (least_ms > chosen->best_ms[ZT_MEASURE_NOTHING] + setup->loaded.prepare_ms)
            rule_out(other, "so many triangles cannot be streamed as quickly");
        return;
    }
    alternative *other =
        add(results, FAMILY_FRONT_END, (change){.path = PATH_PREPARED}, "--path prepared");
    const double triangles = distinct_triangles(&setup->loaded);
    if (2 * PREPARING_BYTES * triangles > (double)limits->memory_bytes)
        rule_out(other, "preparing may not fit in memory, but 'ztile prepare' works on disk");
    else if (triangles > MOST_TO_PREPARE && !setup->frames)
        rule_out(other, "preparing would take too long, unless --frames is given");
}

static void add_cache(const profile_setup *setup, advice *results) {
    if (setup->loaded.cached_count == setup->loaded.model_count)
        return;
    alternative *other = add(results, FAMILY_CACHE, (change){0}, "ztile prepare MODEL");
    if (!are_plain_files(setup->models))
        rule_out(other, "a model that is piped can have no cache");
}

/* A frame of several passes gets a budget that should hold it in one. */
static void add_bin_budgets(const trial *chosen, const zt_limits *limits, advice *results) {
    const size_t budget = chosen->renderer.bin_bytes;
    const uint64_t passes = chosen->profile.counters[ZT_COUNT_PASSES];
    size_t larger = 64;
    while ((double)larger * MEBIBYTE < 1.5 * (double)budget * (double)passes &&
           8 * larger * MEBIBYTE <= limits->memory_bytes)
        larger *= 2;
    if (passes > 1 && larger * MEBIBYTE > budget)
        add(results, FAMILY_BIN_BUDGET, (change){.bin_bytes = larger * MEBIBYTE},
            "--bin-budget %zuM", larger);
    if (budget > (size_t)SMALL_BIN_MEBIBYTES * MEBIBYTE)
        add(results, FAMILY_BIN_BUDGET,
            (change){.bin_bytes = (size_t)SMALL_BIN_MEBIBYTES * MEBIBYTE}, "--bin-budget %dM",
            SMALL_BIN_MEBIBYTES);
}

void list_alternatives(const profile_setup *setup, const trial *chosen, const zt_limits *limits,
                       advice *results) {
    if (can_walk(setup)) {
        add_front_end(setup, chosen, limits, results);
        add_cache(setup, results);
    }
    for (int samples = 1; samples < samples_per_pixel(setup); samples *= 4)
        add(results, FAMILY_SAMPLES, (change){.samples = samples}, "--samples %d", samples);
    const zt_cull cull = setup->frame.cull;
    if (cull != ZT_CULL_BACK && cull != ZT_CULL_FRONT && setup->method != ZT_METHOD_BACKFACE)
        add(results, FAMILY_CULLING, (change){.cull = ZT_CULL_BACK}, "--cull back");
    const int threads = chosen->renderer.threads, all = zt_default_threads();
    if (all != threads)
        add(results, FAMILY_THREADS, (change){.threads = all}, "--threads %d", all);
    if (threads > 1 && threads / 2 != all)
        add(results, FAMILY_THREADS, (change){.threads = threads / 2}, "--threads %d", threads / 2);
    if (!casts_rays(setup))
        add_bin_budgets(chosen, limits, results);
    for (int size = 128; size >= 16; size /= 2)
        if (size != chosen->profile.tile_size)
            add(results, FAMILY_TILE_SIZE, (change){.tile_size = size}, "--tile-size %d", size);
}

static void join(alternative *combined, const alternative *part) {
    change *to = &combined->change;
    const change *from = &part->change;
    /* The parts are of different families, so at most one of them sets each field. */
    to->path |= from->path;
    to->samples |= from->samples;
    to->threads |= from->threads;
    to->tile_size |= from->tile_size;
    to->cull |= from->cull;
    to->bin_bytes |= from->bin_bytes;
    const size_t used = strlen(combined->option);
    (void)snprintf(combined->option + used, sizeof combined->option - used, "%s%.24s",
                   used ? " " : "", part->option);
}

bool combine_winners(const advice *results, bool same_image, alternative *combined) {
    *combined = (alternative){.family = FAMILY_COMBINATION};
    int parts = 0;
    for (family kind = 0; kind < FAMILY_CACHE; kind++) {
        const alternative *best = NULL;
        for (const alternative *other = results->list; other < results->list + results->count;
             other++)
            if (other->family == kind && other->frame_wins &&
                !(same_image && other->changed_pixels) &&
                (!best || other->frame_factor > best->frame_factor))
                best = other;
        if (best) {
            join(combined, best);
            parts++;
        }
    }
    return parts > 1;
}
