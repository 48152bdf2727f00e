/* ZIP archives in memory, read through libzip, with a limit on how far they may expand. */
#ifndef ZT_IO_READ_ZIP_H
#define ZT_IO_READ_ZIP_H

#include "io/read/file.h"

typedef struct zt_zip_member {
    zt_text name;
    uint64_t index, size; /* in the archive; once it is expanded */
} zt_zip_member;

typedef struct zt_zip {
    const zt_file *file;
    struct zip *archive;
    zt_zip_member *members; /* sorted by name */
    size_t member_count;
    uint64_t expanded_bytes; /* of the members that have been opened */
} zt_zip;

/* The archive is to be closed even on failure. */
zt_status zt_zip_open(const zt_file *file, zt_zip *zip, zt_error *error);
void zt_zip_close(zt_zip *zip);

/* Letter case, URL escapes, the kind of slash and a leading slash make no difference. NULL if there
 * is no such member. */
const zt_zip_member *zt_zip_find(const zt_zip *zip, zt_text name);

typedef struct zt_zip_stream {
    const zt_zip *zip;
    const zt_zip_member *member;
    struct zip_file *source;
    uint64_t bytes_left;
} zt_zip_stream;

/* Refuses a member that would take the archive past its limit, before any of it is expanded. */
zt_status zt_zip_stream_open(zt_zip *zip, const zt_zip_member *member, zt_zip_stream *stream,
                             zt_error *error);

/* Reads exactly `size` of the bytes that are left. With the last, it verifies the checksum. */
zt_status zt_zip_stream_read(zt_zip_stream *stream, char *bytes, size_t size, zt_error *error);
void zt_zip_stream_close(zt_zip_stream *stream);

/* A whole member, to be freed. */
zt_status zt_zip_extract(zt_zip *zip, const zt_zip_member *member, char **bytes, zt_error *error);

#endif
