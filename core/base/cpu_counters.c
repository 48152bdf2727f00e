/* Opens the four counters as one group, so that they count over the same time and one system call
 * reads them all. See perf_event_open(2). */
#include "base/cpu_counters.h"

#include "base/error.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *explain_refusal(int number) {
    switch (number) {
    case EACCES:
    case EPERM:
        return "kernel.perf_event_paranoid is above 2, or a sandbox forbids the call";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this CPU or virtual machine does not offer them";
    case ENOSYS:
        return "this kernel or sandbox lacks the call";
    default:
        return strerror(number);
    }
}

/* `leader` is -1 for the first of a group. */
static int open_counter(zt_cpu_counter counter, int leader) {
    static const uint64_t events[ZT_CPU_COUNTER_COUNT] = {
        PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_MISSES,
        PERF_COUNT_HW_BRANCH_MISSES};
    /* Counting user space alone needs no privilege. A pinned group never takes turns with other
     * users of the registers: either its counts are whole, or reading it gives nothing. */
    struct perf_event_attr attributes = {.type = PERF_TYPE_HARDWARE,
                                         .size = sizeof attributes,
                                         .config = events[counter],
                                         .read_format = PERF_FORMAT_GROUP,
                                         .pinned = leader < 0,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    const long this_thread = 0, any_cpu = -1;
    return (int)syscall(SYS_perf_event_open, &attributes, this_thread, any_cpu, (long)leader,
                        PERF_FLAG_FD_CLOEXEC);
}

zt_status zt_follow_this_thread(zt_cpu_counters *counters, zt_error *error) {
    const pid_t thread = gettid();
    if (counters->thread == thread)
        return ZT_OK;
    zt_close_cpu_counters(counters);
    for (zt_cpu_counter counter = 0; counter < ZT_CPU_COUNTER_COUNT; counter++) {
        const int file = open_counter(counter, counter ? counters->files[0] : -1);
        if (file < 0) {
            const char *reason = explain_refusal(errno);
            zt_close_cpu_counters(counters);
            return zt_fail(error, ZT_ERROR_UNSUPPORTED,
                           "perf_event_open refused the CPU's counters: %s", reason);
        }
        counters->files[counters->open_count++] = file;
    }
    counters->thread = thread;
    return ZT_OK;
}

void zt_close_cpu_counters(zt_cpu_counters *counters) {
    while (counters->open_count)
        (void)close(counters->files[--counters->open_count]);
    counters->thread = 0;
}

bool zt_read_cpu_counters(const zt_cpu_counters *counters, uint64_t counts[ZT_CPU_COUNTER_COUNT]) {
    struct {
        uint64_t count, values[ZT_CPU_COUNTER_COUNT];
    } group;
    if (read(counters->files[0], &group, sizeof group) != sizeof group)
        return false;
    memcpy(counts, group.values, sizeof group.values);
    return true;
}
