/* What Linux says about the machine and this process's share of it. */
#ifndef ZT_BASE_MACHINE_H
#define ZT_BASE_MACHINE_H

#include <stdint.h>

/* The cores that no other process is using or waiting for at this instant; may be 0 or less. */
int zt_idle_cores(void);

typedef struct zt_core_time {
    uint64_t running_ns, waiting_ns; /* on a core, and ready to run but without one */
} zt_core_time;

/* The calling thread's time since it last asked. Zero if the kernel does not keep count. */
zt_core_time zt_take_core_time(void);

/* Reads a limit from the files in one control group's folder; infinity if it sets none. */
typedef double zt_cgroup_reader(const char *folder);

/* The least limit among the process's groups for `controller`, in cgroup v1 or v2, and the groups
 * above them. `process` is "/proc/self", or a folder like it. */
double zt_cgroup_limit(const char *process, const char *controller, zt_cgroup_reader *read_limit);

/* The CPU quota, in cores. */
double zt_read_cpu_quota(const char *folder);

/* The limit on memory, in bytes. */
double zt_read_memory_limit(const char *folder);

/* The most private memory that the process can have: the least of the machine's memory, its control
 * groups' limits and its own limits on data and address space. */
uint64_t zt_memory_at_hand(void);

#endif
