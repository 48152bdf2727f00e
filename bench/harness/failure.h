/* How the benchmarks fail: with a message in a zt_error, or at once when memory runs out. */
#ifndef BENCH_FAILURE_H
#define BENCH_FAILURE_H

#include <ztile/ztile.h>

#include <stdio.h>

/* Has the value `code`, in a way that static analysis can follow: return fail(...). */
#define fail(error, code, ...)                                                                     \
    (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), (error)->status = (code))

/* None of these returns NULL. Only `allocate` gives zeros. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_aligned(size_t size) __attribute__((returns_nonnull)); /* to a cache line */
void *resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* A string to free. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
