/* The probes, and stages held against limits that are written out. */
#include "scene/dispatch.h"
#include "simd/probes.h"
#include "tests/support/picture.h"

#include <math.h>

/* A probe that skipped some of its work would report a rate that the machine does not have. */
static void each_probe_does_all_the_work_that_it_is_credited_with(void **state) {
    (void)state;
    enum { WORDS = 3 * ZT_PROBE_WORDS };
    for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++) {
        if (!zt_isa_available(isa))
            continue;
        const zt_probe_kernels *probes = zt_kernels_for(isa)->probes;
        int32_t words[WORDS + 1] = {0};
        probes->write(words, WORDS, 7);
        assert_int_equal(words[WORDS], 0);
        for (int i = 0; i <= WORDS; i++)
            words[i] += i;
        assert_int_equal(probes->read(words, WORDS), 7 * WORDS + WORDS * (WORDS - 1) / 2);
        const int half = ZT_PROBE_CHAINS / 2, starts = half * (half + 1) / 2;
        assert_int_equal((int)probes->compute(10, 2, 3), 1024 * starts + starts + 10 * 3 * half);
    }
}

static void limits_describe_what_was_asked_for(void **state) {
    (void)state;
    zt_limits limits;
    assert_int_equal(zt_measure_limits(&(zt_limits_desc){ZT_ISA_SCALAR, 2, 1}, &limits, NULL),
                     ZT_OK);
    assert_true(limits.isa == ZT_ISA_SCALAR && limits.threads == 2 && limits.lanes == 1);
    assert_in_range(limits.probe_bytes, 1 << 20, limits.memory_bytes / 8);
    const double rates[] = {limits.read_bytes_per_second, limits.write_bytes_per_second,
                            limits.vector_operations_per_second};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        assert_true(rates[i] > 0 && isfinite(rates[i]));
    assert_int_equal(zt_measure_limits(NULL, NULL, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_measure_limits(&(zt_limits_desc){.threads = -1}, &limits, NULL),
                     ZT_ERROR_ARGUMENT);
}

/* Every stage is given the same long time, so that nothing depends on the clock. */
static void cost_frame(const world *w, zt_limits limits, zt_stage_cost costs[ZT_STAGE_COUNT]) {
    static float depth[64 * 48];
    const zt_images images = {.depth.pixels = depth};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
    zt_frame_desc frame = w->frame;
    frame.measure = ZT_MEASURE_ALL;
    assert_int_equal(zt_render(renderer, w->scene, &frame, &images, NULL), ZT_OK);
    zt_profile profile = *zt_renderer_profile(renderer);
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++)
        profile.stage_ms[stage] = 1e9;
    limits.threads = 2;
    limits.lanes = 4;
    zt_cost_stages(&profile, w->scene, &frame, &images, &limits, costs);
    zt_renderer_destroy(renderer);
}

static void the_slowest_limit_binds_a_stage(void **state) {
    (void)state;
    world w = flat_world(64, 48);
    push_rectangle(&w, (zt_vector){8, 8, 1}, (zt_vector){10, 0, 0}, (zt_vector){0, 10, 0});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    zt_limits limits = {.read_bytes_per_second = 1e9,
                        .write_bytes_per_second = 1e9,
                        .vector_operations_per_second = 1};
    zt_stage_cost costs[ZT_STAGE_COUNT];
    const zt_stage_cost *bin = &costs[ZT_STAGE_BIN], *resolve = &costs[ZT_STAGE_RESOLVE];
    cost_frame(&w, limits, costs);
    assert_string_equal(bin->unit, "triangle");
    assert_true(bin->units == 2 && bin->unit_ns == 5e14 && bin->ceiling == ZT_CEILING_VECTOR);
    assert_true(bin->least_ms == 2e3 * bin->lane_operations / 4);

    assert_true(!costs[ZT_STAGE_WALK].units && !costs[ZT_STAGE_SHADE].units);

    limits.write_bytes_per_second = 1;
    cost_frame(&w, limits, costs);
    assert_true(resolve->units == (uint64_t)64 * 48 && resolve->ceiling == ZT_CEILING_WRITE);
    assert_true(resolve->least_ms == 2e3 * 64 * 48 * sizeof(float));

    limits.write_bytes_per_second = 1e9;
    limits.read_bytes_per_second = 1e-3;
    cost_frame(&w, limits, costs);
    assert_int_equal(bin->ceiling, ZT_CEILING_READ);

    /* At this rate the stage could not have read its data, so they came from a cache. */
    limits.read_bytes_per_second = 1e-9;
    cost_frame(&w, limits, costs);
    assert_int_equal(bin->ceiling, ZT_CEILING_VECTOR);

    prepare_world(&w);
    cost_frame(&w, limits, costs);
    assert_true(!bin->units && bin->ceiling == ZT_CEILING_NONE);
    assert_string_equal(costs[ZT_STAGE_WALK].unit, "cluster");
    assert_int_equal(costs[ZT_STAGE_WALK].units, 1);

    w.frame.method = ZT_METHOD_RAYCAST;
    cost_frame(&w, limits, costs);
    assert_string_equal(costs[ZT_STAGE_WALK].unit, "sample");
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_probe_does_all_the_work_that_it_is_credited_with),
        cmocka_unit_test(limits_describe_what_was_asked_for),
        cmocka_unit_test(the_slowest_limit_binds_a_stage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
