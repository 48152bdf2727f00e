/* Judging noisy times, with no assumption about how the noise is distributed. */
#ifndef TOOLS_PROFILE_STATISTICS_H
#define TOOLS_PROFILE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

static inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/* Sorts the values, of which there is at least one. */
double sort_for_median(double *values, size_t count);

/* An alternative must be at least so many times as fast to be worth advising. */
#define LEAST_GAIN 1.05

/* `gains` has the factor of each pair of frames, and is sorted. `best_gain` is that of the two best
 * frames. Luck can sway that, so the median must agree, and three pairs in four must be ahead. */
bool is_a_win(double best_gain, double *gains, size_t count);

#define CONFIDENCE 0.999

/* With fewer values, even the least and the greatest do not reach that confidence. */
enum { FEWEST_PAIRS = 11, MOST_PAIRS = 1000 };

typedef struct interval {
    double median, low, high;
} interval;

/* Sorts the values. The true median lies between `low` and `high` with at least CONFIDENCE. */
interval median_interval(double *values, size_t count);

/* Whether a ratio's whole interval lies more than so many percent above 1. */
bool is_surely_over(interval ratios, double percent);

#endif
