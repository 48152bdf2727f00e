/* Google Benchmark, as seen from C. */
#ifndef BENCH_GOOGLE_BENCHMARK_H
#define BENCH_GOOGLE_BENCHMARK_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct google_state google_state;
typedef void google_function(google_state *state, void *context);

/* One line of the report. `aggregate` is "" or a statistic over repetitions, such as "median". */
typedef void google_listener(const char *name, const char *aggregate, double seconds,
                             double spread);

/* Takes the --benchmark_* options out of the arguments. `help` answers --help. */
void google_initialize(int *argc, char **argv, void (*help)(void));
void google_print_help(void);
void google_add_context(const char *key, const char *value);
void google_register(const char *name, google_function *function, void *context);

/* Runs what the filter selects, and says whether that was anything. */
bool google_run(google_listener *listener);

bool google_keep_running(google_state *state, int64_t iterations);

/* After the last iteration: the wall time to report for each. */
void google_set_seconds(google_state *state, double seconds);
void google_set_counter(google_state *state, const char *name, double value);
void google_set_rate(google_state *state, const char *name, double per_iteration);
void google_set_label(google_state *state, const char *label);
void google_skip(google_state *state, const char *message);

#ifdef __cplusplus
}
#endif
#endif
