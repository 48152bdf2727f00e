/* A writer of ZIP archives, which can also write them wrongly. */
#ifndef ZT_TESTS_3MF_ARCHIVE_H
#define ZT_TESTS_3MF_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct archive_member {
    const char *name; /* NULL ends a list */
    const void *bytes;
    size_t size;
    uint64_t stated_size; /* default: the true one */
} archive_member;

typedef struct archive_form {
    bool deflated, zip64;
} archive_form;

/* The result is to be freed. */
char *make_archive(const archive_member *members, archive_form form, size_t *size);

#endif
