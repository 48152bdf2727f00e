/* What opening a cache would cost, found without writing one. A cache is mapped, and a frame then
 * takes a fault for each stretch of it that it touches. This program's own file stands in for it,
 * since the system is sure to hold that in memory, as it holds a cache that is in use. */
#include "profile/advice.h"
#include "profile/statistics.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static double touch_pages(const volatile char *memory, size_t bytes) {
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const double start_ms = now_ms();
    for (size_t at = 0; at < bytes; at += page_bytes)
        (void)memory[at];
    return now_ms() - start_ms;
}

/* Gives a negative time if the file cannot be mapped. */
static double open_once(size_t bytes) {
    const double start_ms = now_ms();
    const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    struct stat facts;
    const size_t own_bytes = fstat(file, &facts) ? 0 : (size_t)facts.st_size;
    void *memory = mmap(NULL, own_bytes, PROT_READ, MAP_PRIVATE, file, 0);
    (void)close(file);
    if (memory == MAP_FAILED)
        return -1;
    const double mapping_ms = now_ms() - start_ms;
    const double paging_ms = touch_pages(memory, own_bytes);
    (void)munmap(memory, own_bytes);
    return mapping_ms + paging_ms * (double)bytes / (double)own_bytes;
}

double estimate_opening_ms(size_t bytes) {
    double times_ms[5];
    for (int i = 0; i < 5; i++)
        times_ms[i] = open_once(bytes);
    return sort_for_median(times_ms, 5);
}
