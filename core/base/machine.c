/* Reading /proc and the control groups. The formats are those of proc(5) and cgroups(7). */
#include "base/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads the whole numbers that follow the first `skipped` words of a short file, with 0 for each
 * that is not there. It runs during frames, so it does without stdio's allocations. */
static void read_numbers(const char *folder, const char *name, int skipped, long long *numbers,
                         int count) {
    char path[PATH_MAX], text[128] = "";
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    const int file = length < PATH_MAX ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        if (read(file, text, sizeof text - 1) < 0)
            text[0] = '\0';
        (void)close(file);
    }
    char *rest = text;
    for (int word = 0; word < skipped; word++) {
        rest += strcspn(rest, " ");
        rest += strspn(rest, " ");
    }
    for (int i = 0; i < count; i++)
        numbers[i] = strtoll(rest, &rest, 10);
}

/* ---- The scheduler ---- */

int zt_idle_cores(void) {
    long long runnable;
    read_numbers("/proc", "loadavg", 3, &runnable, 1);
    /* Any of our own threads may be among the runnable, since OpenMP's spin while they are idle.
     * The task folder has a link for each thread, besides the two that every folder has. */
    struct stat tasks;
    const long long own = stat("/proc/self/task", &tasks) ? 1 : (long long)tasks.st_nlink - 2;
    return (int)(sysconf(_SC_NPROCESSORS_ONLN) - (runnable > own ? runnable - own : 0));
}

zt_core_time zt_take_core_time(void) {
    static _Thread_local long long before[2];
    long long now[2];
    read_numbers("/proc/thread-self", "schedstat", 0, now, 2);
    /* A forked child inherits `before`, and its own counts start again from zero. */
    if (now[0] < before[0] || now[1] < before[1])
        before[0] = before[1] = 0;
    const zt_core_time time = {(uint64_t)(now[0] - before[0]), (uint64_t)(now[1] - before[1])};
    memcpy(before, now, sizeof now);
    return time;
}

/* ---- Control groups ---- */

typedef struct search {
    const char *process;
    const char *controller; /* among the mounts, NULL for the one hierarchy of cgroup v2 */
    const char *group;
    zt_cgroup_reader *read_limit;
} search;

/* The least limit that the lines of one of the process's tables lead to. */
static double least_in_table(search wanted, const char *name,
                             double (*follow)(search, char *line)) {
    char path[PATH_MAX], *line = NULL;
    (void)snprintf(path, sizeof path, "%s/%s", wanted.process, name);
    FILE *table = fopen(path, "re");
    if (!table)
        return INFINITY;
    double least = INFINITY;
    for (size_t capacity = 0; getline(&line, &capacity, table) > 0;)
        least = fmin(least, follow(wanted, line));
    free(line);
    (void)fclose(table);
    return least;
}

static bool lists(char *commas, const char *word) {
    while (commas)
        if (!strcmp(strsep(&commas, ","), word))
            return true;
    return false;
}

/* In a mount table, a space, tab, newline or backslash is a backslash and three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        const bool escaped = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0' : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* A mount shows the groups from `root` downwards, which in a container is not all of them. */
static double least_in_mount(const char *root, const char *mount_point, const char *group,
                             zt_cgroup_reader *read_limit) {
    const size_t hidden = strcmp(root, "/") ? strlen(root) : 0;
    char folder[PATH_MAX];
    if (strncmp(group, root, hidden) != 0 || (group[hidden] && group[hidden] != '/') ||
        snprintf(folder, sizeof folder, "%s%s", mount_point, group + hidden) >= PATH_MAX)
        return INFINITY;
    double least = read_limit(folder);
    for (char *slash; (slash = strrchr(folder + strlen(mount_point), '/'));) {
        *slash = '\0';
        least = fmin(least, read_limit(folder));
    }
    return least;
}

/* The line is "id parent device root mount-point ... - type source options". */
static double follow_mount(search wanted, char *line) {
    char *tail = strstr(line, " - "), *before[5], *after[3];
    if (!tail)
        return INFINITY;
    *tail = '\0';
    tail += 3;
    for (int i = 0; i < 5; i++)
        before[i] = strsep(&line, " ");
    for (int i = 0; i < 3; i++)
        after[i] = strsep(&tail, " \n");
    if (!before[4] || strcmp(after[0], wanted.controller ? "cgroup" : "cgroup2") != 0 ||
        (wanted.controller && !lists(after[2], wanted.controller)))
        return INFINITY;
    return least_in_mount(unescape(before[3]), unescape(before[4]), wanted.group,
                          wanted.read_limit);
}

/* The line is "id:controllers:group", and that of v2 names no controllers. */
static double follow_group(search wanted, char *line) {
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    wanted.group = strsep(&line, "\n");
    if (!wanted.group)
        return INFINITY;
    if (!*controllers)
        wanted.controller = NULL;
    else if (!lists(controllers, wanted.controller))
        return INFINITY;
    return least_in_table(wanted, "mountinfo", follow_mount);
}

double zt_cgroup_limit(const char *process, const char *controller, zt_cgroup_reader *read_limit) {
    return least_in_table((search){process, controller, NULL, read_limit}, "cgroup", follow_group);
}

/* No quota is "max" in v2 and -1 in v1. */
double zt_read_cpu_quota(const char *folder) {
    long long quota_and_period[2], *quota = quota_and_period, *period = quota + 1;
    read_numbers(folder, "cpu.max", 0, quota_and_period, 2);
    if (!*quota) {
        read_numbers(folder, "cpu.cfs_quota_us", 0, quota, 1);
        read_numbers(folder, "cpu.cfs_period_us", 0, period, 1);
    }
    return *quota > 0 && *period > 0 ? (double)*quota / (double)*period : INFINITY;
}

double zt_read_memory_limit(const char *folder) {
    long long bytes;
    read_numbers(folder, "memory.max", 0, &bytes, 1);
    if (!bytes)
        read_numbers(folder, "memory.limit_in_bytes", 0, &bytes, 1);
    return bytes > 0 ? (double)bytes : INFINITY;
}

uint64_t zt_memory_at_hand(void) {
    double bytes = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                        zt_cgroup_limit("/proc/self", "memory", zt_read_memory_limit));
    struct rlimit limit;
    if (!getrlimit(RLIMIT_DATA, &limit))
        bytes = fmin(bytes, (double)limit.rlim_cur);
    if (!getrlimit(RLIMIT_AS, &limit))
        bytes = fmin(bytes, (double)limit.rlim_cur);
    return (uint64_t)bytes;
}
