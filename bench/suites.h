/* Which work is timed on which scenes. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "jobs/jobs.h"

typedef struct suite_options {
    operands models;
    const char *standard_folder;
    bool generated, workloads;
    int scale_millions;
    const char *picture_folder; /* saves a picture of each scene there, and adds no benchmark */
    view_options view;
} suite_options;

/* Returns an exit status. The options must outlive the benchmarks. */
int add_suites(const suite_options *options);

#endif
