/* The verdicts on times, given times that are written out or drawn from a seed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/statistics.h"
#include "tests/support/random.h"

#include <cmocka.h>

/* The ranks are those at which the binomial distribution's two tails hold at most 0.1%. */
static void the_interval_is_that_of_the_sign_test(void **state) {
    (void)state;
    static const struct {
        int count, low;
    } cases[] = {{FEWEST_PAIRS, 1}, {14, 1},   {15, 2},          {20, 3},
                 {61, 18},          {100, 34}, {MOST_PAIRS, 448}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const int count = cases[i].count;
        double values[MOST_PAIRS];
        for (int k = 0; k < count; k++)
            values[k] = count - k;
        const interval found = median_interval(values, (size_t)count);
        assert_int_equal((int)found.low, cases[i].low);
        assert_int_equal((int)found.high, count + 1 - cases[i].low);
        assert_int_equal((int)(2 * found.median), count + 1);
    }
}

/* A run takes up to twice its time, and one in five is held up for up to ten times as long. */
static double noisy_time(uint64_t *seed) {
    const double time = random_between(seed, 1, 2);
    return random_below(seed, 5) ? time : time * random_between(seed, 1, 10);
}

static int count_failures(double slowdown, double percent, int comparisons) {
    uint64_t seed = 1;
    int failures = 0;
    for (int i = 0; i < comparisons; i++) {
        double ratios[61];
        for (int pair = 0; pair < 61; pair++) {
            ratios[pair] = slowdown * noisy_time(&seed);
            ratios[pair] /= noisy_time(&seed);
        }
        failures += is_surely_over(median_interval(ratios, 61), percent);
    }
    return failures;
}

static void on_a_busy_machine_only_a_slower_build_fails(void **state) {
    (void)state;
    assert_in_range(count_failures(1, 0, 4000), 0, 5);
    assert_in_range(count_failures(1.5, 50, 4000), 0, 5);
    assert_int_equal(count_failures(0.5, 0, 1000), 0);
    assert_in_range(count_failures(2, 10, 1000), 950, 1000);
}

static void one_lucky_frame_is_no_win(void **state) {
    (void)state;
    assert_true(is_a_win(1.5, (double[]){1.4, 0.3, 1.6, 1.5}, 4));
    assert_false(is_a_win(1.5, (double[]){1.4, 0.7, 1.6, 0.8, 1.5}, 5));
    assert_false(is_a_win(1.5, (double[]){1, 1.5, 0.99}, 3));
    assert_false(is_a_win(1.02, (double[]){1.4, 1.5, 1.6}, 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_is_that_of_the_sign_test),
        cmocka_unit_test(on_a_busy_machine_only_a_slower_build_fails),
        cmocka_unit_test(one_lucky_frame_is_no_win)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
