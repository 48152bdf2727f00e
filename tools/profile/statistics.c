/* Medians, and the confidence interval that the sign test gives for one. */
#include "profile/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_values(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double sort_for_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool is_a_win(double best_gain, double *gains, size_t count) {
    return best_gain >= LEAST_GAIN && sort_for_median(gains, count) >= LEAST_GAIN &&
           gains[count / 4] > 1;
}

/* Each value falls below the true median as a fair coin falls heads. So the interval that leaves
 * out k values at each end misses the median on one side as often as `count` tosses give at most k
 * heads. This takes the greatest k for which that is rare enough. */
interval median_interval(double *values, size_t count) {
    const double median = sort_for_median(values, count);
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    size_t left_out = 0;
    for (;; left_out++) {
        exactly *= (double)(count - left_out) / (double)(left_out + 1);
        at_most += exactly;
        if (2 * at_most > 1 - CONFIDENCE)
            break;
    }
    return (interval){median, values[left_out], values[count - 1 - left_out]};
}

bool is_surely_over(interval ratios, double percent) { return ratios.low > 1 + percent / 100; }
