/* Lets a caller stop long work. */
#ifndef ZT_BASE_CANCELLATION_H
#define ZT_BASE_CANCELLATION_H

#include "base/error.h"

#include <stdatomic.h>

/* Once one thread has skipped some work the result is of no use, whatever the caller answers later.
 * So the first yes is remembered. */
typedef struct zt_stop {
    zt_cancellation cancellation;
    atomic_bool stopped;
} zt_stop;

static inline bool zt_must_stop(zt_stop *stop) {
    const zt_cancellation *asked = &stop->cancellation;
    if (asked->requested && !stop->stopped && asked->requested(asked->context))
        stop->stopped = true;
    return stop->stopped;
}

static inline zt_status zt_cancelled(zt_error *error) {
    return zt_fail(error, ZT_ERROR_CANCELLED, "the work was cancelled");
}

#endif
