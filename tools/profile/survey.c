/* Goes round the camera path several times, so that an interruption cannot make a view the worst.
 */
#include "profile/survey.h"

#include "profile/statistics.h"
#include "shared/pixels.h"

#include <math.h>
#include <string.h>

enum { BUDGET_MS = 2000, BUDGET_FOR_ONE_VIEW_MS = 300 };

typedef struct surveyor {
    const profile_setup *setup;
    zt_renderer *renderer;
    zt_images images;
    size_t empty_count, first_empty;
} surveyor;

static zt_frame_desc frame_of(const profile_setup *setup, size_t view) {
    zt_frame_desc frame = setup->frame;
    frame.camera = setup->views.cameras[view];
    return frame;
}

static int time_view(surveyor *self, size_t view, int round, view_time *times) {
    zt_frame_desc frame = frame_of(self->setup, view);
    double plain_ms, traced_ms;
    frame.measure = ZT_MEASURE_ALL;
    int status = time_frame(self->setup, self->renderer, &frame, &self->images, &traced_ms);
    if (status)
        return status;
    if (!round || traced_ms < times->traced_ms) {
        const zt_profile *profile = zt_renderer_profile(self->renderer);
        times->traced_ms = traced_ms;
        times->passes = profile->counters[ZT_COUNT_PASSES];
        memcpy(times->stage_ms, profile->stage_ms, sizeof times->stage_ms);
    }
    frame.measure = ZT_MEASURE_NOTHING;
    status = time_frame(self->setup, self->renderer, &frame, &self->images, &plain_ms);
    times->frame_ms = round ? fmin(times->frame_ms, plain_ms) : plain_ms;
    if (!status && !round && zt_images_are_empty(&frame, &self->images) && !self->empty_count++)
        self->first_empty = view;
    return status;
}

static int go_round(surveyor *self, survey *results) {
    const profile_setup *setup = self->setup;
    const double start_ms = now_ms();
    const double budget_ms = results->count > 1 ? BUDGET_MS : BUDGET_FOR_ONE_VIEW_MS;
    phase part;
    begin_phase(&part, setup, "timing", "the views");
    /* An untimed frame starts the threads and touches the memory, or else the first view would look
     * worse than the others. */
    int status = results->count > 1
                     ? time_frame(setup, self->renderer, &setup->frame, &self->images, &(double){0})
                     : 0;
    for (int round = 0;
         !status && wants_another_round(setup, round, results->total_ms, start_ms + budget_ms);
         round++) {
        results->total_ms = 0;
        for (size_t view = 0; view < results->count && !status; view++) {
            status = time_view(self, view, round, &results->views[view]);
            results->total_ms += results->views[view].frame_ms;
            advance_phase(&part, (double)(view + 1) / (double)results->count);
        }
    }
    return status;
}

static void warn_of_empty_views(const surveyor *self, size_t count) {
    const profile_setup *setup = self->setup;
    const zt_frame_desc frame = frame_of(setup, self->first_empty);
    zt_empty_cause cause;
    if (!self->empty_count || zt_explain_empty_view(setup->loaded.scene, &frame, &cause, NULL))
        return;
    char lead[128] = "the view sees nothing";
    if (count > 1)
        (void)snprintf(lead, sizeof lead, "view %zu is the first of %zu to see nothing",
                       self->first_empty, self->empty_count);
    warn_of_empty_view(lead, cause, &setup->view, setup->views.file);
}

static int rank_views(survey *results) {
    double *times_ms = calloc(results->count, sizeof *times_ms);
    if (!times_ms)
        return out_of_memory();
    for (size_t view = 0; view < results->count; view++) {
        times_ms[view] = results->views[view].frame_ms;
        if (times_ms[view] > times_ms[results->worst])
            results->worst = view;
    }
    results->median_ms = sort_for_median(times_ms, results->count);
    free(times_ms);
    return 0;
}

int survey_views(const profile_setup *setup, survey *results) {
    const size_t count = setup->views.count;
    *results = (survey){calloc(count, sizeof *results->views), .count = count};
    surveyor self = {.setup = setup};
    int status = results->views ? allocate_images(setup, most_pixels(&setup->views), &self.images)
                                : out_of_memory();
    if (!status)
        status = create_renderer(&setup->view.renderer, &self.renderer);
    if (!status)
        status = go_round(&self, results);
    zt_renderer_destroy(self.renderer);
    release_images(&self.images);
    if (status)
        return status;
    warn_of_empty_views(&self, count);
    return rank_views(results);
}
