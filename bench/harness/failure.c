/* Allocation that ends the program when it fails. */
#include "harness/failure.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("ztile-bench: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *allocate(size_t count, size_t size) { return or_exit(calloc(count ? count : 1, size)); }

void *allocate_aligned(size_t size) { return or_exit(aligned_alloc(64, (size + 64) / 64 * 64)); }

void *resize(void *items, size_t count, size_t size) {
    return or_exit(reallocarray(items, count ? count : 1, size));
}

void *duplicate(const void *bytes, size_t size) { return memcpy(allocate(size, 1), bytes, size); }

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}
