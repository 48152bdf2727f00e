/* Models that cannot be mapped as they are: those that come from a pipe, and gzipped ones. Either
 * is read whole, into memory from the load's allocator. */
#ifndef ZT_IO_READ_STREAM_H
#define ZT_IO_READ_STREAM_H

#include "io/read/reader.h"

/* Whether `path` leads to a pipe, or is a standard input that is a socket. */
bool zt_is_pipe(const char *path);

/* Waits for the pipe's end. Close the file whatever the result. */
zt_status zt_read_pipe(const char *path, const zt_allocator *allocator, zt_file *file,
                       zt_error *error);

/* If the reader's file is gzipped, puts its content in its place. */
zt_status zt_reader_gunzip(zt_reader *reader);

#endif
