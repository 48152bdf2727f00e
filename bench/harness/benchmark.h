/* Adding benchmarks, and running them. A benchmark says what one step of its work is; the harness
 * repeats the step, times it and reports. */
#ifndef BENCH_BENCHMARK_H
#define BENCH_BENCHMARK_H

#include <ztile/ztile.h>

enum { MAX_COUNTERS = 4 };

typedef struct counter {
    const char *name;
    double value;
} counter;

/* What set_up finds out. It stays in place until tear_down, so a step may fill in counters. */
typedef struct workload {
    size_t views; /* steps take turns at them; default: 1 */
    int rounds;   /* the fewest steps for each view; default: 3 */
    /* In one step. Those above 0 are reported as rates. */
    double triangles, pixels, bytes, pictures;
    counter counters[MAX_COUNTERS];
    const char *label;
} workload;

/* Each function gets the benchmark's own copy of its state. ZT_ERROR_UNSUPPORTED leaves a benchmark
 * out with a message, and any other error also fails the run. */
typedef struct benchmark_type {
    size_t state_size;
    /* Called only when the benchmark's turn comes. The place to check results before they count. */
    zt_status (*set_up)(void *state, workload *work, zt_error *error);
    /* Optional and not timed. */
    zt_status (*before_step)(void *state, zt_error *error);
    /* Timed one call at a time, so it should last some microseconds at least. */
    zt_status (*step)(void *state, size_t view, zt_error *error);
    /* Optional. Follows every set_up, failed or not. */
    void (*tear_down)(void *state);
} benchmark_type;

/* The name is `job`/`contestant`. Contestants at one job do the same work, as "stream/avx2" and
 * "llvmpipe" do at "frame/dragon", or "scalar" and "avx2" at "kernel/transform". */
void add_benchmark(const char *job, const char *contestant, const benchmark_type *type,
                   const void *state);

/* False if any benchmark failed, or if the filter selected none. */
bool run_benchmarks(void);
void forget_benchmarks(void);

#endif
