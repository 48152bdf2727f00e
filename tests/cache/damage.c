/* Seeded damage to caches. A crash or a hang fails the test as surely as an assertion does. */
#include "tests/cache/damaged_frame.h"
#include "tests/support/random.h"
#include "tests/support/world.h"

static void no_damage_stops_a_frame_or_names_a_triangle_that_is_not_there(void **state) {
    (void)state;
    enum { TRIALS = 1200 };
    int outcomes[DAMAGE_OUTCOMES] = {0};
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t directions[400];
        const size_t size = 12 + (size_t)random_below(&seed, trial % 2 ? 24 : 388);
        for (size_t i = 0; i < size; i++)
            directions[i] = (uint8_t)random_bits(&seed);
        outcomes[draw_damaged_frame(directions, size)]++;
    }
    assert_int_equal(outcomes[DAMAGE_ESCAPED], 0);
    assert_true(outcomes[DAMAGE_DRAWN] > TRIALS / 2 && outcomes[DAMAGE_REFUSED] > TRIALS / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_damage_stops_a_frame_or_names_a_triangle_that_is_not_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
