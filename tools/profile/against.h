/* This build's `render` against another's, on the same work. */
#ifndef TOOLS_PROFILE_AGAINST_H
#define TOOLS_PROFILE_AGAINST_H

#include "profile/setup.h"
#include "profile/statistics.h"
#include "shared/path_list.h"

typedef struct against_options {
    const char *program; /* NULL for no comparison */
    double fail_percent; /* negative if it was not given */
    int pairs;           /* 0 for as many as fit a while */
    path_list typed;     /* the words of the user's options that `render` takes too */
} against_options;

enum { THIS_BUILD, OTHER_BUILD, BUILDS };

typedef struct compared_time {
    double median_ms[BUILDS];
    interval ratio; /* this build's time over the other's, pair by pair */
} compared_time;

typedef struct comparison {
    int pairs;              /* 0 if nothing was compared */
    char program[PATH_MAX]; /* printable */
    compared_time run;      /* from the start of the process to its end */
    compared_time frames;   /* as --stats gives them */
    char paths[BUILDS][16]; /* the front ends, also printable */
    bool images_equal;
    double fail_percent;
    bool fails;
} comparison;

int compare_builds(const profile_setup *setup, const against_options *options, comparison *results);

#endif
