/* What the terminal and the page both say of a study, so that they cannot disagree. */
#ifndef TOOLS_PROFILE_SUMMARY_H
#define TOOLS_PROFILE_SUMMARY_H

#include "profile/statistics.h"
#include "profile/study.h"

#include <stdio.h>

typedef struct fact {
    const char *label;
    double value;
    char figure[48], detail[208];
} fact;

enum { MOST_FACTS = 11 };

typedef struct summary {
    char title[1024]; /* valid UTF-8 with no control characters */
    char setting[256];
    zt_funnel funnel;
    int funnel_rows; /* 0 for ray casting */
    fact facts[MOST_FACTS];
    int fact_count;
    const char *caution; /* empty unless the times are in doubt */
} summary;

typedef struct count_text {
    char text[32];
} count_text;

/* As in 1,234,567. */
count_text with_commas(uint64_t count);

void summarize(const profile_setup *setup, const study *results, summary *digest);

#endif
