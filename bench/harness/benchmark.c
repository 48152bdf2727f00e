/* The method of timing: the mean over views of each view's best step. */
#include "harness/benchmark.h"

#include "harness/failure.h"
#include "harness/google_benchmark.h"
#include "harness/ratios.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct benchmark {
    struct benchmark *next;
    const benchmark_type *type;
    void *initial_state;
} benchmark;

/* Google Benchmark calls a benchmark several times, to find an iteration count and to repeat it. So
 * one stays set up until another's turn comes. */
static struct {
    const benchmark *benchmark;
    void *state;
    workload work;
    zt_status status;
    zt_error error;
} current;

static benchmark *benchmarks;
static bool any_failed;

static void end_turn(void) {
    if (current.benchmark && current.benchmark->type->tear_down)
        current.benchmark->type->tear_down(current.state);
    free(current.state);
    memset(&current, 0, sizeof current);
}

static void begin_turn(const benchmark *next) {
    end_turn();
    current.benchmark = next;
    current.state = duplicate(next->initial_state, next->type->state_size);
    current.work = (workload){.views = 1, .rounds = 3};
    current.status = next->type->set_up(current.state, &current.work, &current.error);
}

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Idle workers spin for a while before they sleep, and would take cores from the next contestant.
 * OpenMP's can be set to spin for ever. They are dismissed only then, since new threads may share a
 * core at first. */
static void let_threads_settle(void) {
    for (int tries = 0; tries < 100; tries++) {
        if (tries == 10)
            omp_pause_resource_all(omp_pause_soft);
        const double before = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        if (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - before < 0.0005)
            break;
    }
}

enum { KEPT_TIMES = 63 };

typedef struct view_times {
    double best;
    double latest[KEPT_TIMES];
    size_t count;
} view_times;

static zt_status time_step(size_t view, view_times *times) {
    const benchmark_type *type = current.benchmark->type;
    zt_status status = type->before_step ? type->before_step(current.state, &current.error) : ZT_OK;
    if (status)
        return status;
    const double start = seconds_on(CLOCK_MONOTONIC);
    status = type->step(current.state, view, &current.error);
    const double elapsed = seconds_on(CLOCK_MONOTONIC) - start;
    times->best = times->count ? fmin(times->best, elapsed) : elapsed;
    times->latest[times->count++ % KEPT_TIMES] = elapsed;
    return status;
}

static int compare_times(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(view_times *times) {
    const size_t count = times->count < KEPT_TIMES ? times->count : KEPT_TIMES;
    qsort(times->latest, count, sizeof *times->latest, compare_times);
    return times->latest[count / 2];
}

static void report(google_state *state, const workload *work, view_times *times) {
    double best = 0, typical = 0;
    for (size_t view = 0; view < work->views; view++) {
        best += times[view].best;
        typical += median(&times[view]);
    }
    google_set_seconds(state, best / (double)work->views);
    google_set_counter(state, "spread", typical / best - 1);
    const counter rates[] = {{"triangles_per_second", work->triangles},
                             {"pixels_per_second", work->pixels},
                             {"bytes_per_second", work->bytes},
                             {"pictures_per_second", work->pictures}};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        if (rates[i].value > 0)
            google_set_rate(state, rates[i].name, rates[i].value);
    for (size_t i = 0; i < MAX_COUNTERS && work->counters[i].name; i++)
        google_set_counter(state, work->counters[i].name, work->counters[i].value);
    if (work->label)
        google_set_label(state, work->label);
}

static zt_status measure(google_state *state, const workload *work) {
    view_times *times = allocate(work->views, sizeof *times);
    const size_t batch = work->views * (size_t)work->rounds;
    zt_status status = ZT_OK;
    let_threads_settle();
    while (!status && google_keep_running(state, (int64_t)batch))
        for (size_t i = 0; i < batch && !status; i++)
            status = time_step(i % work->views, &times[i % work->views]);
    if (!status)
        report(state, work, times);
    free(times);
    return status;
}

static void run(google_state *state, void *context) {
    if (current.benchmark != context)
        begin_turn(context);
    if (!current.status)
        current.status = measure(state, &current.work);
    if (current.status) {
        any_failed |= current.status != ZT_ERROR_UNSUPPORTED;
        google_skip(state, current.error.message);
    }
}

void add_benchmark(const char *job, const char *contestant, const benchmark_type *type,
                   const void *state) {
    const benchmark added = {benchmarks, type, duplicate(state, type->state_size)};
    benchmarks = duplicate(&added, sizeof added);
    google_register(enter_contestant(job, contestant), run, benchmarks);
}

bool run_benchmarks(void) {
    const bool any_ran = google_run(record_result);
    end_turn();
    return any_ran && !any_failed;
}

void forget_benchmarks(void) {
    forget_contestants();
    while (benchmarks) {
        benchmark *next = benchmarks->next;
        free(benchmarks->initial_state);
        free(benchmarks);
        benchmarks = next;
    }
}
