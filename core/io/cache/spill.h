/* An allocator for working out of core. It gives private memory up to a budget, and past that it
 * gives parts of a mapped file that has no name. The system keeps as much of that file in memory as
 * it has room for, and writes the rest out. Since the file has no name, nothing is left however the
 * process ends. */
#ifndef ZT_IO_CACHE_SPILL_H
#define ZT_IO_CACHE_SPILL_H

#include <pthread.h>
#include <ztile/ztile.h>

typedef struct zt_spill {
    zt_allocator allocator;
    const char *folder; /* borrowed */
    size_t budget;
    int failure; /* the errno with which the file last refused, or 0 */

    pthread_mutex_t lock; /* over all the rest, and `failure` */
    size_t in_memory;
    int descriptor; /* -1 until something is spilled */
    struct zt_spill_window *windows;
    size_t window_count, window_capacity;
    size_t used;         /* of the last window */
    uint64_t file_bytes; /* under all the windows; most of that is holes */
} zt_spill;

/* The spill must stay where it is. Release it after all that was allocated from it. */
void zt_spill_init(zt_spill *spill, const char *folder, size_t budget);
void zt_spill_release(zt_spill *spill);

/* Gives back the disk space under some bytes that will not be read again, if they were spilled. */
void zt_spill_drop(zt_spill *spill, const void *memory, size_t bytes);

#endif
