/* Turns counters and times into the funnel and a few stated facts. */
#include "profile/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <ztile/io/output.h>

count_text with_commas(uint64_t count) {
    count_text result = {""};
    char digits[24], *to = result.text;
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return result;
}

static void name_setup(const profile_setup *setup, const trial *chosen, summary *digest) {
    char others[48] = "", images[48] = "depth and ids";
    if (setup->models.count > 1)
        (void)snprintf(others, sizeof others, " and %zu more", setup->models.count - 1);
    (void)snprintf(digest->title, sizeof digest->title, "%s%s", basename(setup->models.words[0]),
                   others);
    zt_make_printable(digest->title);
    if (setup->images == IMAGES_COLOR)
        (void)snprintf(images, sizeof images, "colour with %d sample%s", setup->frame.samples,
                       setup->frame.samples == 1 ? "" : "s");
    (void)snprintf(
        digest->setting, sizeof digest->setting, "%s triangles, %dx%d, %s, %s, %s, %s, %d thread%s",
        with_commas(zt_scene_triangle_count(setup->loaded.scene)).text, setup->frame.camera.width,
        setup->frame.camera.height, images, zt_method_name(setup->method),
        walks(setup) ? "prepared" : "streamed", zt_isa_name(chosen->renderer.isa),
        chosen->renderer.threads, chosen->renderer.threads == 1 ? "" : "s");
}

/* `figure` is a format for `value`, and `detail` for what follows. */
__attribute__((format(printf, 5, 6))) static void add_fact(summary *digest, const char *label,
                                                           const char *figure, double value,
                                                           const char *detail, ...) {
    fact *added = &digest->facts[digest->fact_count++];
    added->label = label;
    added->value = value;
    (void)snprintf(added->figure, sizeof added->figure, figure, value);
    va_list arguments;
    va_start(arguments, detail);
    (void)vsnprintf(added->detail, sizeof added->detail, detail, arguments);
    va_end(arguments);
}

static void state_coverage(const uint64_t *count, summary *digest) {
    const double fragments = (double)count[ZT_COUNT_FRAGMENTS];
    add_fact(digest, "lane occupancy", "%.1f%%",
             100 * ratio(fragments, (double)count[ZT_COUNT_LANES]),
             "of %s lanes held a covered sample; drawn: %s small, %s medium, %s large",
             with_commas(count[ZT_COUNT_LANES]).text, with_commas(count[ZT_COUNT_PAIRS_SMALL]).text,
             with_commas(count[ZT_COUNT_PAIRS_MEDIUM]).text,
             with_commas(count[ZT_COUNT_PAIRS_LARGE]).text);
    add_fact(digest, "overdraw", "%.2fx", ratio(fragments, (double)count[ZT_COUNT_SAMPLES_VISIBLE]),
             "%s fragments for %s visible samples", with_commas(count[ZT_COUNT_FRAGMENTS]).text,
             with_commas(count[ZT_COUNT_SAMPLES_VISIBLE]).text);
}

static void state_hiz(const trial *with, const trial *without, summary *digest) {
    const uint64_t *count = with->profile.counters;
    const double all = (double)without->profile.counters[ZT_COUNT_FRAGMENTS];
    add_fact(digest, "hierarchical z", "%.1f%%",
             100 * ratio(all - (double)count[ZT_COUNT_FRAGMENTS], all),
             "of fragments saved; a frame without it takes %.2f ms",
             without->best_ms[ZT_MEASURE_NOTHING]);
}

static void state_balance(const trial *chosen, summary *digest) {
    double busy_ms[ZT_MAX_THREADS] = {0}, total_ms = 0, most_ms = 0;
    for (size_t i = 0; i < chosen->profile.event_count; i++) {
        const zt_event *event = &chosen->profile.events[i];
        busy_ms[event->thread] += event->end_ms - event->begin_ms;
        total_ms += event->end_ms - event->begin_ms;
        most_ms = fmax(most_ms, busy_ms[event->thread]);
    }
    const double mean_ms = total_ms / chosen->renderer.threads;
    add_fact(digest, "load balance", "%.1f%%", 100 * ratio(mean_ms, most_ms),
             "the mean thread works %.2f ms, and the busiest %.2f ms", mean_ms, most_ms);
}

/* Both are shares of the work, which is what one thread would take over the frame. */
static void state_scaling(const trial *chosen, summary *digest) {
    const zt_profile *profile = &chosen->profile;
    const double alone_ms = chosen->serial_ms;
    double work_ms = alone_ms + profile->stage_ms[ZT_STAGE_PLACE] + profile->stage_ms[ZT_STAGE_BIN];
    tile_cost heaviest = {0};
    for (size_t i = 0; i < chosen->tile_count; i++) {
        work_ms += chosen->tiles[i].ms;
        if (chosen->tiles[i].ms > heaviest.ms)
            heaviest = chosen->tiles[i];
    }
    add_fact(digest, "serial share", "%.1f%%", 100 * ratio(alone_ms, work_ms),
             "of %.2f ms of work; %.3f ms lie outside the parallel phases", work_ms, alone_ms);
    add_fact(digest, "heaviest task", "%.1f%%", 100 * ratio(heaviest.ms, work_ms),
             "of that work: %.3f ms for the %dx%d pixels at (%d, %d)", heaviest.ms, heaviest.width,
             heaviest.height, heaviest.x, heaviest.y);
}

static void state_memory(const profile_setup *setup, const zt_profile *profile, summary *digest) {
    const double mebibyte = 1 << 20;
    add_fact(digest, "memory", "%.1f MiB", (double)profile->memory_bytes / mebibyte,
             "in the renderer; the method's peak is %.1f MiB, and prepared meshes take %.1f MiB",
             (double)profile->method_bytes / mebibyte,
             (double)prepared_bytes(&setup->loaded) / mebibyte);
}

/* Whether even the best frame's tiles took far longer than each can. */
static bool was_interrupted(const trial *timed) {
    double taken_ms = 0, best_ms = 0;
    for (zt_stage stage = ZT_STAGE_RASTER; stage < ZT_STAGE_COUNT; stage++)
        taken_ms += timed->profile.stage_ms[stage];
    for (size_t i = 0; i < timed->tile_count; i++)
        best_ms += timed->tiles[i].ms;
    return taken_ms > 1.3 * best_ms + 0.1;
}

void summarize(const profile_setup *setup, const study *results, summary *digest) {
    const trial *chosen = chosen_trial(results);
    const double frame_ms = chosen->best_ms[ZT_MEASURE_NOTHING];
    *digest = (summary){.caution = ""};
    for (int i = 0; i < results->isa_count; i++)
        if (was_interrupted(&results->isas[i]))
            digest->caution =
                "Threads were interrupted, so these times are unreliable. Use an idle "
                "machine, and no more threads than cores.";
    name_setup(setup, chosen, digest);
    add_fact(digest, "frame", "%.2f ms", frame_ms,
             "%.1f million triangles a second, after %.0f ms to load and %.0f ms to prepare",
             ratio((double)zt_scene_triangle_count(setup->loaded.scene), frame_ms) / 1e3,
             setup->loaded.load_ms, setup->loaded.prepare_ms);
    const trial *alone = results->fewer_count ? results->fewer_threads : chosen;
    add_fact(digest, "threads", "%.2fx", ratio(alone->best_ms[ZT_MEASURE_NOTHING], frame_ms),
             "as fast on %d as on one, which takes %.2f ms", chosen->renderer.threads,
             alone->best_ms[ZT_MEASURE_NOTHING]);
    add_fact(digest, "passes", "%.0f", (double)chosen->profile.counters[ZT_COUNT_PASSES],
             "over tiles of %d pixels, with a bin budget of %.4g MiB", chosen->profile.tile_size,
             (double)chosen->renderer.bin_bytes / (1 << 20));
    if (!casts_rays(setup)) {
        digest->funnel = zt_make_funnel(&chosen->profile);
        digest->funnel_rows = ZT_FUNNEL_ROWS;
        state_coverage(chosen->profile.counters, digest);
    }
    if (results->without_hiz.frames)
        state_hiz(chosen, &results->without_hiz, digest);
    state_balance(chosen, digest);
    state_scaling(chosen, digest);
    state_memory(setup, &chosen->profile, digest);
    add_fact(digest, "cost of measuring", "%+.1f%%",
             100 * (ratio(chosen->best_ms[ZT_MEASURE_ALL], frame_ms) - 1),
             "of a frame with the timeline and the visible count; %+.1f%% with counters alone",
             100 * (ratio(chosen->best_ms[ZT_MEASURE_COUNTERS], frame_ms) - 1));
}
