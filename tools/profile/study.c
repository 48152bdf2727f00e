/* Times the frame on each instruction set and thread count, and with measuring off and on. */
#include "profile/study.h"

#include "shared/pixels.h"

#include <string.h>

enum { TRIAL_BUDGET_MS = 600 };

/* Sets of zt_measure. */
enum {
    PLAIN = 1 << ZT_MEASURE_NOTHING,
    COUNTED = 1 << ZT_MEASURE_COUNTERS,
    TRACED = 1 << ZT_MEASURE_ALL
};

static int keep_profile(const zt_profile *profile, trial *result) {
    zt_event *events = calloc(profile->event_count + 1, sizeof *events);
    if (!events)
        return out_of_memory();
    if (profile->event_count)
        memcpy(events, profile->events, profile->event_count * sizeof *events);
    free((void *)result->profile.events);
    result->profile = *profile;
    result->profile.events = events;
    return 0;
}

static int compare_places(const void *first, const void *second) {
    const tile_cost *a = first, *b = second;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

/* Sums the events at each place, in the image's order. `tiles` has room for all the events. */
static size_t gather_tiles(const zt_profile *profile, tile_cost *tiles) {
    size_t count = 0, places = 0;
    for (const zt_event *e = profile->events; e < profile->events + profile->event_count; e++)
        if (e->width)
            tiles[count++] =
                (tile_cost){e->x, e->y, e->width, e->height, e->triangles, e->end_ms - e->begin_ms};
    qsort(tiles, count, sizeof *tiles, compare_places);
    for (size_t i = 0; i < count; i++)
        if (places && !compare_places(&tiles[places - 1], &tiles[i])) {
            tiles[places - 1].triangles += tiles[i].triangles;
            tiles[places - 1].ms += tiles[i].ms;
        } else {
            tiles[places++] = tiles[i];
        }
    return places;
}

static int keep_best_times(const zt_profile *profile, trial *result) {
    tile_cost *tiles = calloc(profile->event_count + 1, sizeof *tiles);
    if (!tiles)
        return out_of_memory();
    const size_t count = gather_tiles(profile, tiles);
    for (tile_cost *tile = tiles; result->tiles && tile < tiles + count; tile++) {
        const tile_cost *before =
            bsearch(tile, result->tiles, result->tile_count, sizeof *tile, compare_places);
        if (before && before->width == tile->width && before->height == tile->height &&
            before->ms < tile->ms)
            tile->ms = before->ms;
    }
    const double alone_ms = serial_ms(profile);
    if (!result->tiles || alone_ms < result->serial_ms)
        result->serial_ms = alone_ms;
    free(result->tiles);
    result->tiles = tiles;
    result->tile_count = count;
    return 0;
}

/* The ways of measuring take turns, so that a change in the machine's load affects all alike. */
static int time_round(const profile_setup *setup, const zt_images *images, zt_renderer *renderer,
                      unsigned measures, trial *result) {
    zt_frame_desc frame = setup->frame;
    int status = 0;
    for (frame.measure = 0; measures >> frame.measure && !status; frame.measure++) {
        if (!(measures >> frame.measure & 1))
            continue;
        double elapsed_ms;
        status = time_frame(setup, renderer, &frame, images, &elapsed_ms);
        if (!status && frame.measure == ZT_MEASURE_ALL)
            status = keep_best_times(zt_renderer_profile(renderer), result);
        if (status || (result->frames && elapsed_ms >= result->best_ms[frame.measure]))
            continue;
        result->best_ms[frame.measure] = elapsed_ms;
        if (measures >> frame.measure == 1)
            status = keep_profile(zt_renderer_profile(renderer), result);
    }
    result->frames++;
    return status;
}

static int run_trial(const profile_setup *setup, const zt_images *images, zt_renderer_desc desc,
                     unsigned measures, trial *result) {
    const double deadline_ms = now_ms() + TRIAL_BUDGET_MS;
    zt_renderer *renderer = NULL;
    int status = create_renderer(&desc, &renderer);
    if (status)
        return status;
    result->renderer = *zt_renderer_describe(renderer);
    /* An untimed frame starts the threads and touches the memory. Where time is budgeted, only the
     * trial that the facts come from gets one. A quick frame has later rounds, and a slow one
     * hardly notices. */
    if (setup->frames || measures == (PLAIN | COUNTED | TRACED))
        status = time_frame(setup, renderer, &setup->frame, images, &(double){0});
    while (!status && wants_another_round(setup, result->frames,
                                          result->best_ms[ZT_MEASURE_NOTHING], deadline_ms))
        status = time_round(setup, images, renderer, measures, result);
    zt_renderer_destroy(renderer);
    return status;
}

/* An instruction set that is asked for is compared with scalar alone. */
static int list_isas(zt_isa asked, zt_isa isas[ZT_ISA_COUNT]) {
    int count = 0;
    for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        if (zt_isa_available(isa) && (asked == ZT_ISA_AUTO || isa == asked || isa == ZT_ISA_SCALAR))
            isas[count++] = isa;
    return count;
}

static int run_trials(const profile_setup *setup, const zt_images *images, study *results) {
    zt_renderer_desc desc = setup->view.renderer;
    zt_isa isas[ZT_ISA_COUNT];
    results->isa_count = list_isas(desc.isa, isas);
    phase part;
    begin_phase(&part, setup, "timing", "the stages");
    int status = 0;
    for (int i = 0; i < results->isa_count && !status; i++) {
        const unsigned measures = PLAIN | TRACED | (i + 1 == results->isa_count ? COUNTED : 0);
        desc.isa = isas[i];
        status = run_trial(setup, images, desc, measures, &results->isas[i]);
        advance_phase(&part, (i + 1.0) / (results->isa_count + 1));
    }
    if (status)
        return status;
    const int threads = chosen_trial(results)->renderer.threads;
    for (desc.threads = 1; desc.threads < threads && !status; desc.threads *= 2)
        status =
            run_trial(setup, images, desc, PLAIN, &results->fewer_threads[results->fewer_count++]);
    if (status || desc.no_hiz || setup->method != ZT_METHOD_ZBUFFER || casts_rays(setup))
        return status;
    desc.threads = threads;
    desc.no_hiz = true;
    return run_trial(setup, images, desc, PLAIN | COUNTED, &results->without_hiz);
}

int run_study(const profile_setup *setup, study *results) {
    *results = (study){0};
    zt_images images;
    int status = allocate_images(setup, pixel_count(&setup->frame.camera), &images);
    if (!status)
        status = run_trials(setup, &images, results);
    release_images(&images);
    return status;
}

void release_study(study *results) {
    for (int i = 0; i < results->isa_count; i++) {
        free((void *)results->isas[i].profile.events);
        free(results->isas[i].tiles);
    }
    for (int i = 0; i < results->fewer_count; i++)
        free((void *)results->fewer_threads[i].profile.events);
    free((void *)results->without_hiz.profile.events);
}
