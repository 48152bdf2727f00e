/* The closing table: each instruction set over scalar, threads over one, ztile over its peers. */
#ifndef BENCH_RATIOS_H
#define BENCH_RATIOS_H

#include <stdio.h>

/* Returns the name `job`/`contestant`, which holds until forget_contestants. The table knows these
 * elements of a contestant: an instruction set's name, "threads:N", and a peer's name. */
const char *enter_contestant(const char *job, const char *contestant);

/* A google_listener. Of repetitions, the median counts and the deviation widens the spread. */
void record_result(const char *name, const char *aggregate, double seconds, double spread);

void print_ratios(FILE *out);
void forget_contestants(void);

#endif
