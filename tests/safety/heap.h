/* Watches the libraries' allocations, and makes them fail. */
#ifndef TESTS_SAFETY_HEAP_H
#define TESTS_SAFETY_HEAP_H

#include "tests/support/world.h"

/* Allocations count, and may fail, only between these two. The second passes `status` on. */
void watch_heap(void);
zt_status stop_watching(zt_status status);

/* How many were counted since this was last called. */
size_t take_allocation_count(void);

/* Watches one call, and frees all that it made. */
typedef zt_status attempt(void *context, zt_error *error);

/* Runs the attempt with its first allocation failing, then its second, and so on until it needs no
 * more. Each must be reported as such, and leak nothing. */
void fail_each_allocation(attempt *run, void *context);

#endif
