/* Telling whether the library was loaded too late to guard a fork. */
#ifndef ZT_BASE_LATE_LOAD_H
#define ZT_BASE_LATE_LOAD_H

#include <stdbool.h>

/* Whether this process is a forked copy of another, and had libgomp before it had the library. That
 * is so in a Python worker which is the first to import ztile, under a parent that uses PyTorch. */
bool zt_loaded_after_fork_with_openmp(void);

#endif
