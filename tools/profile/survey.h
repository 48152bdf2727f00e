/* The time of every view on a camera path. */
#ifndef TOOLS_PROFILE_SURVEY_H
#define TOOLS_PROFILE_SURVEY_H

#include "profile/setup.h"

typedef struct view_time {
    double frame_ms;  /* the best, with measuring off */
    double traced_ms; /* the best with it on, which is the frame that the rest describe */
    double stage_ms[ZT_STAGE_COUNT];
    uint64_t passes;
} view_time;

typedef struct survey {
    view_time *views; /* release with free() */
    size_t count, worst;
    double median_ms, total_ms;
} survey;

int survey_views(const profile_setup *setup, survey *results);

#endif
