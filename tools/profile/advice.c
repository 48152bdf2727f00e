/* Times each alternative against the frame as it was asked for. The two take turns, so that a
 * change in the machine's load affects both alike. */
#include "profile/advice.h"

#include "profile/statistics.h"
#include "shared/pixels.h"

#include <math.h>
#include <string.h>

enum {
    /* No further alternative is begun once the command has run for the first of these times and
     * the alternatives for the second. Combinations are always tried. */
    COMMAND_BUDGET_MS = 11000,
    LEAST_BUDGET_MS = 4000,
    /* Within the first of these times, an alternative gets its rounds whatever they show. After
     * the second, it gets only those that its verdict needs. */
    GRACE_MS = 50,
    EACH_BUDGET_MS = 300,
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 15,
    LEAST_SAVING_MS = 10 /* of a run, since starting a process varies by nearly as much */
};

typedef struct contest {
    profile_setup *setup;
    const survey *views;
    zt_renderer *renderer; /* as asked for */
    zt_images images, other_images;
    double latest_ms;  /* of its frames */
    double prepare_ms; /* what preparing took, if it was tried */
} contest;

static size_t count_changed_pixels(const contest *self) {
    const zt_images *ours = &self->images, *theirs = &self->other_images;
    const bool color = ours->color.pixels;
    const uint32_t *first[2] = {color ? ours->color.pixels : ours->depth.pixels,
                                color ? theirs->color.pixels : theirs->depth.pixels};
    const uint32_t *ids[2] = {ours->ids.pixels, theirs->ids.pixels};
    size_t changed = 0;
    for (size_t i = 0, count = pixel_count(&self->setup->frame.camera); i < count; i++)
        changed += first[0][i] != first[1][i] || (!color && ids[0][i] != ids[1][i]);
    return changed;
}

static void apply(const change *made, zt_renderer_desc *desc, zt_frame_desc *frame) {
    desc->threads = made->threads ? made->threads : desc->threads;
    desc->tile_size = made->tile_size ? made->tile_size : desc->tile_size;
    desc->bin_bytes = made->bin_bytes ? made->bin_bytes : desc->bin_bytes;
    frame->samples = made->samples ? made->samples : frame->samples;
    frame->cull = made->cull ? made->cull : frame->cull;
    frame->stream = made->path ? made->path == PATH_STREAM : frame->stream;
}

/* A clear loser or winner is let go early, so that the time goes to the doubtful ones. Before the
 * first round, `gain` is that of a cold frame, so it must be far behind to count. */
static bool goes_on(const profile_setup *setup, int rounds, double gain, double spent_ms) {
    if (setup->frames)
        return rounds < setup->frames;
    if (spent_ms > GRACE_MS && gain < (rounds ? 1 : 0.75))
        return false;
    if (spent_ms < EACH_BUDGET_MS)
        return rounds < MOST_ROUNDS;
    return !rounds || (rounds < FEWEST_ROUNDS && gain >= LEAST_GAIN && gain < 1.3);
}

static int take_turns(contest *self, zt_renderer *renderer, const zt_frame_desc *frame,
                      double *gains, alternative *other) {
    const profile_setup *setup = self->setup;
    const double start_ms = now_ms();
    /* The first frame touches the new renderer's memory, so it is in no pair. */
    int status = time_frame(setup, renderer, frame, &self->other_images, &other->frame_ms);
    other->frame_factor = ratio(self->latest_ms, other->frame_ms);
    double best_ms = INFINITY;
    int rounds = 0;
    for (; !status && goes_on(setup, rounds, other->frame_factor, now_ms() - start_ms); rounds++) {
        double other_ms = 0;
        status = time_frame(setup, self->renderer, &setup->frame, &self->images, &self->latest_ms);
        if (!status)
            status = time_frame(setup, renderer, frame, &self->other_images, &other_ms);
        gains[rounds] = ratio(self->latest_ms, other_ms);
        best_ms = fmin(best_ms, self->latest_ms);
        other->frame_ms = fmin(other->frame_ms, other_ms);
        other->frame_factor = ratio(best_ms, other->frame_ms);
    }
    other->tried = !status;
    other->frame_wins = !status && rounds && is_a_win(other->frame_factor, gains, (size_t)rounds);
    return status;
}

/* `start_ms` is what the alternative takes before its first frame. The other views are taken to
 * gain as much as the examined one. */
static void estimate_run(const contest *self, double start_ms, alternative *other) {
    const loaded_scene *loaded = &self->setup->loaded;
    const double asked_ms = loaded->load_ms + loaded->prepare_ms + self->views->total_ms;
    const double other_ms = start_ms + ratio(self->views->total_ms, other->frame_factor);
    other->run_factor = ratio(asked_ms, other_ms);
    /* Any other alternative can win a run only by winning its frames. */
    other->run_wins = (other->family == FAMILY_CACHE || other->family == FAMILY_FRONT_END) &&
                      other->run_factor >= LEAST_GAIN && asked_ms - other_ms >= LEAST_SAVING_MS;
}

static void judge_run(const contest *self, alternative *other) {
    const loaded_scene *loaded = &self->setup->loaded;
    const front_end path = other->change.path;
    /* Both of these would change the time to load, which was not measured. */
    if (other->change.threads || (path && loaded->cached_count))
        return;
    const double prepare_ms = path == PATH_PREPARED ? self->prepare_ms
                              : path                ? 0
                                                    : loaded->prepare_ms;
    estimate_run(self, loaded->load_ms + prepare_ms, other);
    if (path == PATH_PREPARED && other->frame_wins)
        (void)snprintf(other->note, sizeof other->note,
                       "preparing takes %.1f ms, which is repaid by frame %.0f", prepare_ms,
                       ceil(ratio(prepare_ms, other->frame_ms * (other->frame_factor - 1))));
}

static int try_alternative(contest *self, alternative *other) {
    zt_renderer_desc desc = self->setup->view.renderer;
    zt_frame_desc frame = self->setup->frame;
    apply(&other->change, &desc, &frame);
    double *gains = calloc((size_t)self->setup->frames + MOST_ROUNDS, sizeof *gains);
    zt_renderer *renderer = NULL;
    int status = gains ? create_renderer(&desc, &renderer) : out_of_memory();
    if (!status)
        status = take_turns(self, renderer, &frame, gains, other);
    if (!status) {
        other->changed_pixels = count_changed_pixels(self);
        judge_run(self, other);
    }
    zt_renderer_destroy(renderer);
    free(gains);
    return status;
}

/* Failing to prepare costs the profile only this alternative. */
static bool prepare_for(contest *self, alternative *other) {
    profile_setup *setup = self->setup;
    setup->frame.stream = true;
    const double start_ms = now_ms();
    zt_error error;
    const zt_status status = zt_scene_prepare(
        setup->loaded.scene, &(zt_prepare_desc){.threads = setup->view.renderer.threads}, &error);
    self->prepare_ms = now_ms() - start_ms;
    if (status)
        (void)snprintf(other->note, sizeof other->note, "%.200s", error.message);
    return !status;
}

/* A cache holds the prepared scene, so its frames are prepared frames, and opening it takes the
 * place of loading and preparing. */
static void estimate_cache(const contest *self, const alternative *front, alternative *cache) {
    const profile_setup *setup = self->setup;
    const bool walked = walks(setup);
    const double opening_ms = estimate_opening_ms(prepared_bytes(&setup->loaded));
    if ((!walked && !front->tried) || opening_ms < 0) {
        (void)snprintf(cache->note, sizeof cache->note, "%s",
                       opening_ms < 0 ? "no file could be mapped"
                                      : "there is no prepared frame to judge it by");
        return;
    }
    cache->tried = true;
    cache->frame_ms = walked ? self->views->views[self->views->worst].frame_ms : front->frame_ms;
    cache->frame_factor = walked ? 1 : front->frame_factor;
    cache->changed_pixels = walked ? 0 : front->changed_pixels;
    estimate_run(self, opening_ms, cache);
    (void)snprintf(
        cache->note, sizeof cache->note,
        "estimated with no cache written: prepared frames, and %.1f ms to map it%s", opening_ms,
        setup->view.no_cache || setup->view.path ? "; leave out --path and --no-cache" : "");
}

static bool is_out_of_time(const contest *self, double start_ms) {
    return !self->setup->frames && now_ms() - self->setup->start_ms > COMMAND_BUDGET_MS &&
           now_ms() - start_ms - self->prepare_ms > LEAST_BUDGET_MS;
}

static int try_each(contest *self, advice *results) {
    const double start_ms = now_ms();
    phase part;
    begin_phase(&part, self->setup, "trying", "alternatives");
    int status = time_frame(self->setup, self->renderer, &self->setup->frame, &self->images,
                            &self->latest_ms);
    for (int i = 0; i < results->count && !status; i++) {
        alternative *other = &results->list[i];
        if (*other->note)
            continue;
        /* The front end is the first in the list wherever a cache is in it. */
        if (other->family == FAMILY_CACHE)
            estimate_cache(self, results->list, other);
        else if (i && is_out_of_time(self, start_ms))
            (void)snprintf(other->note, sizeof other->note,
                           "time ran out, which --frames prevents");
        else if (other->change.path != PATH_PREPARED || prepare_for(self, other))
            status = try_alternative(self, other);
        advance_phase(&part, (i + 1.0) / (results->count + 1));
    }
    return status;
}

/* First come the winners that keep the image, and then all of them, if that is another set. */
static int try_combinations(contest *self, advice *results) {
    int status = 0;
    for (int same_image = 1; same_image >= 0 && !status; same_image--) {
        alternative *next = &results->list[results->count];
        if (combine_winners(results, same_image, next) &&
            strcmp(next->option, next[-1].option) != 0) {
            results->count++;
            status = try_alternative(self, next);
        }
    }
    return status;
}

static double rank_of(const alternative *other) {
    const double factor = leading_factor(other);
    return other->frame_wins || other->run_wins ? factor : -1 / (1 + factor);
}

static int compare_ranks(const void *first, const void *second) {
    const double a = rank_of(first), b = rank_of(second);
    return (a < b) - (a > b);
}

int find_advice(profile_setup *setup, const survey *views, const trial *chosen,
                const zt_limits *limits, advice *results) {
    *results = (advice){0};
    list_alternatives(setup, chosen, limits, results);
    contest self = {.setup = setup, .views = views};
    const size_t pixels = pixel_count(&setup->frame.camera);
    int status = allocate_images(setup, pixels, &self.images);
    if (!status)
        status = allocate_images(setup, pixels, &self.other_images);
    if (!status)
        status = create_renderer(&setup->view.renderer, &self.renderer);
    if (!status)
        status = try_each(&self, results);
    if (!status)
        status = try_combinations(&self, results);
    zt_renderer_destroy(self.renderer);
    release_images(&self.images);
    release_images(&self.other_images);
    qsort(results->list, (size_t)results->count, sizeof *results->list, compare_ranks);
    while (results->winner_count < results->count &&
           rank_of(&results->list[results->winner_count]) > 0)
        results->winner_count++;
    return status;
}
