/* The linker's wrappers around the allocator. */
#include "tests/safety/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_bool watching;
static atomic_size_t counted, doomed = SIZE_MAX;

/* What was allocated under watch and is not freed yet. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live[1 << 16];
static size_t live_count;

static bool fails(void) {
    if (!watching || counted++ != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *memory) {
    pthread_mutex_lock(&lock);
    if (memory && watching && live_count < COUNT_OF(live))
        live[live_count++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void forget(const void *memory) {
    pthread_mutex_lock(&lock);
    for (size_t i = live_count; i--;)
        if (live[i] == memory)
            live[i] = live[--live_count];
    pthread_mutex_unlock(&lock);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
__typeof__(posix_memalign) __real_posix_memalign, __wrap_posix_memalign;
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    const int failure = fails() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    if (!failure)
        remember(*memory);
    return failure;
}

void *__wrap_malloc(size_t size) { return fails() ? NULL : remember(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : remember(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    if (fails())
        return NULL;
    forget(memory);
    return remember(__real_realloc(memory, size));
}

void __wrap_free(void *memory) {
    forget(memory);
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void watch_heap(void) { watching = true; }

zt_status stop_watching(zt_status status) {
    watching = false;
    return status;
}

size_t take_allocation_count(void) { return atomic_exchange(&counted, 0); }

void fail_each_allocation(attempt *run, void *context) {
    size_t refusals = 0;
    for (size_t victim = 0;; victim++) {
        counted = live_count = 0;
        doomed = victim;
        zt_error error = {0};
        const zt_status status = run(context, &error);
        doomed = SIZE_MAX;
        if (live_count)
            fail_msg("failing allocation %zu leaks %zu others", victim, live_count);
        if (counted <= victim) {
            if (status)
                fail_msg("%s", error.message);
            break;
        }
        /* Success is allowed, since shrinking an array may fail without harm. */
        if (status && (status != ZT_ERROR_MEMORY || error.status != status))
            fail_msg("failing allocation %zu gives status %d: %s", victim, status, error.message);
        refusals += status != ZT_OK;
    }
    assert_true(refusals > 0);
}
