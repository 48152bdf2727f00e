/* The CPU's own counters for one thread, through Linux's perf_event_open. */
#ifndef ZT_BASE_CPU_COUNTERS_H
#define ZT_BASE_CPU_COUNTERS_H

#include <sys/types.h>
#include <ztile/profile.h>

/* Zeroed, they are closed. */
typedef struct zt_cpu_counters {
    pid_t thread; /* whose work they count */
    int open_count;
    int files[ZT_CPU_COUNTER_COUNT];
} zt_cpu_counters;

/* Opens them for the calling thread, unless they already count it. A failure leaves them closed. */
zt_status zt_follow_this_thread(zt_cpu_counters *counters, zt_error *error);
void zt_close_cpu_counters(zt_cpu_counters *counters);

/* Gives false if they cannot be read, as when another program has taken the CPU's registers. */
bool zt_read_cpu_counters(const zt_cpu_counters *counters, uint64_t counts[ZT_CPU_COUNTER_COUNT]);

#endif
