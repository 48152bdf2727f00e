/* What the library's own writers can do with an output, beyond ztile/io/output.h. */
#ifndef ZT_IO_WRITE_OUTPUT_H
#define ZT_IO_WRITE_OUTPUT_H

#include <sys/stat.h>
#include <ztile/io/output.h>

/* Lets nobody read the output who cannot read a file that it is made from. */
void zt_output_keep_as_private_as(zt_output *output, const struct stat *source);

/* Flushes the output, and waits until it is on the disk. */
zt_status zt_output_sync(zt_output *output, zt_error *error);

/* Opens a file with no name in a folder, for reading and writing. Returns -1 and sets errno if it
 * cannot. */
int zt_open_scratch_file(const char *folder);

#endif
