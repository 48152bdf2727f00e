/* Input files, mapped into memory, and the search for those that a model names. */
#ifndef ZT_IO_READ_FILE_H
#define ZT_IO_READ_FILE_H

#include "io/read/text.h"

#include <limits.h>
#include <ztile/ztile.h>

typedef struct zt_file {
    const char *path;              /* borrowed */
    zt_text bytes;                 /* nothing past their end may be read */
    bool binary;                   /* whether errors name a byte and not a line */
    size_t mapped_bytes;           /* 0 unless `bytes` is a mapping */
    char *decoded;                 /* holds `bytes` if they were converted, or came from a pipe */
    const zt_allocator *allocator; /* of `decoded` */
} zt_file;

/* Opens regular files only, since a pipe or a device might never end. */
zt_status zt_file_open(const char *path, zt_file *file, zt_error *error);

/* The same, for a file that is at `location` and goes by `path` in messages. */
zt_status zt_file_open_as(const char *location, const char *path, zt_file *file, zt_error *error);
void zt_file_close(zt_file *file);

/* The file as UTF-8, or in whatever superset of ASCII it uses, without a byte-order mark. */
zt_status zt_file_text(zt_file *file, zt_text *text, zt_error *error);

/* Says that `part` has been read, so that a large file never stays resident beside its mesh. The
 * bytes remain readable. */
void zt_file_done_with(const zt_file *file, zt_text part);

/* Fails with the reason that errno gives. */
zt_status zt_fail_with_errno(const char *path, zt_error *error);

/* Whether `path` stands for an open descriptor, as /dev/stdin does. Such a file has no folder. */
bool zt_names_a_descriptor(const char *path);

/* Whether there is anything but a folder at `path`. */
bool zt_file_exists(const char *path);

/* Looks for the file that `referrer` calls `name`: as written, with Windows separators, with URL
 * escapes, and last by its bare name beside the referrer. It stops at the first path that `accept`
 * takes. If there is none, `path` is the one as written. */
bool zt_file_search(const char *referrer, zt_text name,
                    bool (*accept)(void *context, const char *path), void *context,
                    char path[PATH_MAX]);

/* The search for a file that exists anywhere. Models use zt_reader_find instead. */
bool zt_file_find(const char *referrer, zt_text name, char path[PATH_MAX]);

void zt_set_error_at(const zt_file *file, const char *place, zt_error *error, zt_status status,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));

/* As zt_fail with ZT_ERROR_FORMAT, naming the file and the line or byte of `place`. */
#define zt_malformed(file, place, error, ...)                                                      \
    (zt_set_error_at(file, place, error, ZT_ERROR_FORMAT, __VA_ARGS__), ZT_ERROR_FORMAT)

void zt_set_unexpected(const zt_file *file, zt_text rest, const char *wanted, zt_error *error);

/* Fails because `rest` does not start with what is `wanted`, and says what is there instead. */
static inline zt_status zt_expected(const zt_file *file, zt_text rest, const char *wanted,
                                    zt_error *error) {
    zt_set_unexpected(file, rest, wanted, error);
    return ZT_ERROR_FORMAT;
}

#endif
