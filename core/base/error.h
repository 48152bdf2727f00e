/* Filling in a caller's zt_error. */
#ifndef ZT_BASE_ERROR_H
#define ZT_BASE_ERROR_H

#include <ztile/ztile.h>

/* `error` may be NULL. */
void zt_set_error(zt_error *error, zt_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Has the value `status`, in a way that static analysis can follow: return zt_fail(...). */
#define zt_fail(error, status, ...) (zt_set_error(error, status, __VA_ARGS__), (status))

/* Says how much was wanted, if it was asked of base/memory.h. */
void zt_set_out_of_memory(zt_error *error);

static inline zt_status zt_out_of_memory(zt_error *error) {
    zt_set_out_of_memory(error);
    return ZT_ERROR_MEMORY;
}

/* A number of bytes as people write it, such as "1.5 GiB". */
typedef struct zt_size_text {
    char text[32];
} zt_size_text;

zt_size_text zt_write_size(uint64_t bytes);

#endif
