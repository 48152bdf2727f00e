/* The closing table: each instruction set over scalar, threads over one, ztile over its peers. */
#ifndef BENCH_RATIOS_H
#define BENCH_RATIOS_H

#include <stdbool.h>
#include <stdio.h>

/* Returns the name `job`/`contestant`, which holds until forget_contestants. The table knows these
 * elements of a contestant: an instruction set's name, "threads:N", and a peer's name. */
const char *enter_contestant(const char *job, const char *contestant);

/* A google_listener. Of repetitions, the median counts and the deviation widens the spread. */
void record_result(const char *name, const char *aggregate, double seconds, double spread);

/* A sweep's scenes are those with a colon in their names, such as "size:10". */
void print_ratios(FILE *out, bool with_sweeps);
void forget_contestants(void);

#endif
