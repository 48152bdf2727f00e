/* Output files that appear whole or not at all. */
#ifndef ZTILE_IO_OUTPUT_H
#define ZTILE_IO_OUTPUT_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file being written. Nothing shows under its name until it is committed. */
typedef struct zt_output zt_output;

ZT_API zt_status zt_output_open(const char *path, zt_output **output, zt_error *error);
ZT_API zt_status zt_output_write(zt_output *output, const void *bytes, size_t size,
                                 zt_error *error);

/* Puts the file in place, and frees `output` whether or not that works. */
ZT_API zt_status zt_output_commit(zt_output *output, zt_error *error);

/* Leaves the folder as it was, and frees `output`, which may be NULL. */
ZT_API void zt_output_discard(zt_output *output);

#ifdef __cplusplus
}
#endif
#endif
