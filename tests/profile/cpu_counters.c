/* The CPU's counters, with a stand-in for perf_event_open, since many machines refuse the call. */
#include "tests/support/picture.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the stand-in does. */
static struct {
    atomic_int grants; /* how many more counters it opens */
    int refusal;       /* the error after that */
    int readings;      /* how often a group can be read */
    bool software;     /* it asks the kernel for a software event instead */
} kernel;

/* Each reading of this file finds the four counters greater by 1, 2, 3 and 4. */
static int open_scripted_group(void) {
    const int file = memfd_create("counters", MFD_CLOEXEC);
    for (uint64_t i = 0; i < (uint64_t)kernel.readings; i++) {
        const uint64_t group[] = {ZT_CPU_COUNTER_COUNT, i, 2 * i, 3 * i, 4 * i};
        (void)!pwrite(file, group, sizeof group, (off_t)(i * sizeof group));
    }
    return file;
}

/* The linker's --wrap chooses these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
long __real_syscall(long number, ...);
long __wrap_syscall(long number, struct perf_event_attr *event, long thread, long cpu, long leader,
                    long flags, long last);

long __wrap_syscall(long number, struct perf_event_attr *event, long thread, long cpu, long leader,
                    long flags, long last) {
    if (number != SYS_perf_event_open)
        return __real_syscall(number, event, thread, cpu, leader, flags, last);
    if (kernel.grants-- <= 0) {
        errno = kernel.refusal;
        return -1;
    }
    if (!kernel.software)
        return open_scripted_group();
    event->type = PERF_TYPE_SOFTWARE;
    event->config = PERF_COUNT_SW_PAGE_FAULTS;
    return __real_syscall(number, event, thread, cpu, leader, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void set_kernel(int grants, int refusal, int readings, bool software) {
    kernel.grants = grants;
    kernel.refusal = refusal;
    kernel.readings = readings;
    kernel.software = software;
}

static int count_open_files(void) {
    int count = 0;
    for (int file = 0; file < 256; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

/* The image's pages are new, so resolving into them faults. */
static const zt_profile *draw_cube(zt_renderer *renderer, zt_measure measure) {
    enum { SIDE = 256, BYTES = SIDE * SIDE * sizeof(float) };
    world w = flat_world(SIDE, SIDE);
    push_box(&w, (zt_vector){10, 10, 1}, (zt_vector){200, 200, 1});
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    w.frame.measure = measure;
    void *depth = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(
        zt_render(renderer, w.scene, &w.frame, &(zt_images){.depth.pixels = depth}, NULL), ZT_OK);
    assert_int_equal(munmap(depth, BYTES), 0);
    release_world(&w);
    return zt_renderer_profile(renderer);
}

static void each_stage_gets_what_every_thread_counted_in_it(void **state) {
    (void)state;
    set_kernel(1000, 0, 2000, false);
    const int files = count_open_files();
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 3, .tile_size = 32});
    assert_false(draw_cube(renderer, ZT_MEASURE_ALL)->has_cpu_counters);
    assert_int_equal(count_open_files(), files);
    assert_int_equal(zt_renderer_use_cpu_counters(renderer, NULL), ZT_OK);
    for (int frame = 0; frame < 2; frame++) {
        assert_false(draw_cube(renderer, ZT_MEASURE_COUNTERS)->has_cpu_counters);
        const zt_profile *profile = draw_cube(renderer, ZT_MEASURE_ALL);
        assert_true(profile->has_cpu_counters && profile->event_count > 64);
        uint64_t events[ZT_STAGE_COUNT] = {0};
        for (size_t i = 0; i < profile->event_count; i++)
            events[profile->events[i].stage]++;
        for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++)
            for (zt_cpu_counter counter = 0; counter < ZT_CPU_COUNTER_COUNT; counter++)
                assert_int_equal(profile->cpu_counters[stage][counter],
                                 (counter + 1) * events[stage]);
    }
    zt_renderer_destroy(renderer);
    assert_int_equal(count_open_files(), files);
}

static void a_refusal_says_why_and_costs_no_frame(void **state) {
    (void)state;
    static const struct {
        int grants, refusal;
        const char *reason;
    } cases[] = {{0, EACCES, "perf_event_paranoid"}, {2, ENOENT, "virtual machine"}};
    const int files = count_open_files();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_kernel(cases[i].grants, cases[i].refusal, 0, false);
        zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
        zt_error error;
        assert_int_equal(zt_renderer_use_cpu_counters(renderer, &error), ZT_ERROR_UNSUPPORTED);
        assert_non_null(strstr(error.message, cases[i].reason));
        assert_int_equal(count_open_files(), files);
        assert_false(draw_cube(renderer, ZT_MEASURE_ALL)->has_cpu_counters);
        zt_renderer_destroy(renderer);
    }
}

static void counters_that_are_lost_within_a_frame_are_not_reported(void **state) {
    (void)state;
    for (int readings = 4; readings <= 5; readings++) {
        set_kernel(1000, 0, readings, false);
        zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 1});
        assert_int_equal(zt_renderer_use_cpu_counters(renderer, NULL), ZT_OK);
        assert_false(draw_cube(renderer, ZT_MEASURE_ALL)->has_cpu_counters);
        zt_renderer_destroy(renderer);
    }
}

static void the_kernel_accepts_the_group_with_software_events_in_it(void **state) {
    (void)state;
    set_kernel(1000, 0, 0, true);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 2});
    zt_error error;
    const zt_status status = zt_renderer_use_cpu_counters(renderer, &error);
    const zt_profile profile = *draw_cube(renderer, ZT_MEASURE_ALL);
    zt_renderer_destroy(renderer);
    if (status && strstr(error.message, "sandbox"))
        skip();
    assert_true(profile.has_cpu_counters);
    for (zt_cpu_counter counter = 0; counter < ZT_CPU_COUNTER_COUNT; counter++)
        assert_true(profile.cpu_counters[ZT_STAGE_RESOLVE][counter] > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stage_gets_what_every_thread_counted_in_it),
        cmocka_unit_test(a_refusal_says_why_and_costs_no_frame),
        cmocka_unit_test(counters_that_are_lost_within_a_frame_are_not_reported),
        cmocka_unit_test(the_kernel_accepts_the_group_with_software_events_in_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
