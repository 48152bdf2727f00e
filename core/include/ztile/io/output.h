/* Output files that appear whole or not at all, and text that is safe to print. */
#ifndef ZTILE_IO_OUTPUT_H
#define ZTILE_IO_OUTPUT_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file being written. Nothing shows in its folder until it is committed, even if the process is
 * killed. A symbolic link is followed, and a file that is replaced passes on its permissions.
 * Pipes, devices and /dev/stdout cannot be replaced: they take the bytes as they come. */
typedef struct zt_output zt_output;

/* Opening and discarding has no effect, even on a pipe, so it tests a path before slow work. */
ZT_API zt_status zt_output_open(const char *path, zt_output **output, zt_error *error);

/* An output to memory. `name` stands for its path, so that its extension chooses an image's format.
 * Once it is committed or discarded, `*bytes` holds `*size` bytes, which the caller frees. */
ZT_API zt_status zt_output_open_memory(const char *name, char **bytes, size_t *size,
                                       zt_output **output, zt_error *error);

/* Buffered. A failure is remembered: later writes and the commit report it too. */
ZT_API zt_status zt_output_write(zt_output *output, const void *bytes, size_t size,
                                 zt_error *error);

/* Empties the buffer, which for a pipe may wait. Committing does this anyway. */
ZT_API zt_status zt_output_flush(zt_output *output, zt_error *error);

/* The path as it was given. */
ZT_API const char *zt_output_path(const zt_output *output);

/* The absolute path, free of links, that the file will have; NULL if it is no such file. */
ZT_API const char *zt_output_destination(const zt_output *output);

/* Puts the file in place, and frees `output` whether or not that works. */
ZT_API zt_status zt_output_commit(zt_output *output, zt_error *error);

/* The same for several: none is put in place until all are written out. NULLs are skipped. */
ZT_API zt_status zt_output_commit_all(zt_output *const *outputs, size_t count, zt_error *error);

/* Leaves the folder as it was, and frees `output`, which may be NULL. */
ZT_API void zt_output_discard(zt_output *output);

/* Whether `path` leads to a PNG, JPEG or SVG file with the constant text that this library puts in
 * them. Ask it before replacing a file whose name the user did not choose. */
ZT_API bool zt_written_by_ztile(const char *path);

/* Puts '?' for each byte of a control character, and for each byte that is not UTF-8, so that the
 * text cannot drive a terminal. The errors and warnings about a model's or a camera file's content
 * have been through this already. Paths and names that the library hands over have not. */
ZT_API void zt_make_printable(char *text);

#ifdef __cplusplus
}
#endif
#endif
