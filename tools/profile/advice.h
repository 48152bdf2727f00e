/* Other ways to draw the examined view, each timed against the way that was asked for. */
#ifndef TOOLS_PROFILE_ADVICE_H
#define TOOLS_PROFILE_ADVICE_H

#include "profile/ceilings.h"
#include "profile/survey.h"

/* Two alternatives of one family exclude each other. */
typedef enum family {
    FAMILY_FRONT_END,
    FAMILY_SAMPLES,
    FAMILY_CULLING,
    FAMILY_THREADS,
    FAMILY_BIN_BUDGET,
    FAMILY_TILE_SIZE,
    FAMILY_CACHE,
    FAMILY_COMBINATION
} family;

/* What an alternative changes. The fields that it leaves alone are zero. */
typedef struct change {
    front_end path;
    int samples, threads, tile_size;
    zt_cull cull;
    size_t bin_bytes;
} change;

/* A factor is how many times as fast the alternative is. */
typedef struct alternative {
    family family;
    change change;
    char option[128]; /* what to type */
    char note[256];   /* why it was not tried, or what else it costs; may be empty */
    bool tried, frame_wins, run_wins;
    double frame_ms, frame_factor;
    double run_factor; /* of loading, preparing and drawing each view once; 0 if it is not known */
    size_t changed_pixels;
} alternative;

enum { MOST_ALTERNATIVES = 16 };

typedef struct advice {
    alternative list[MOST_ALTERNATIVES]; /* the winners come first, from the greatest factor down */
    int count, winner_count;
} advice;

/* The factor that makes it a winner. */
static inline double leading_factor(const alternative *other) {
    return other->run_wins && !other->frame_wins ? other->run_factor : other->frame_factor;
}

static inline const char *leading_measure(const alternative *other) {
    return other->run_wins && !other->frame_wins ? "run" : "frame";
}

/* alternatives.c: those that could make a difference to this frame, the most promising first. */
void list_alternatives(const profile_setup *setup, const trial *chosen, const zt_limits *limits,
                       advice *results);

/* alternatives.c: joins the best winner of each family, and gives false unless there are several.
 * With `same_image`, it takes only winners that change no pixel. */
bool combine_winners(const advice *results, bool same_image, alternative *combined);

/* opening.c: an estimate of the time to open a cache of this size and to bring in all its pages. */
double estimate_opening_ms(size_t bytes);

/* This may prepare the scene, and then makes the setup's frame stream as it did before. */
int find_advice(profile_setup *setup, const survey *views, const trial *chosen,
                const zt_limits *limits, advice *results);

#endif
