/* Assimp's file system, in which every file comes from the library. */
#include "assimp_program/program.h"

#include <assimp/cimport.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct file {
    const char *path;
    char *bytes;
    size_t size;
} file;

typedef struct stream {
    struct aiFile functions; /* first, so that Assimp's pointer to it is one to the stream */
    const file *file;
    size_t position;
} stream;

static const file *model;
static void *files; /* a search tree of all that have been received */

static int compare_files(const void *a, const void *b) {
    return strcmp(((const file *)a)->path, ((const file *)b)->path);
}

static const file *add_file(const char *path, char *bytes, size_t size) {
    file *added = allocate(1, sizeof *added + strlen(path) + 1);
    *added = (file){memcpy(added + 1, path, strlen(path) + 1), bytes, size};
    expose_fbx_visibility(bytes, size);
    if (!tsearch(added, &files, compare_files))
        refuse(ZT_ERROR_MEMORY, "");
    return added;
}

const char *receive_model(void) {
    zt_assimp_header header;
    char *name = receive(&header), *bytes = receive(&header);
    model = add_file(name, bytes, header.size);
    free(name);
    return model->path;
}

bool names_a_model(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot && dot[1] && aiIsExtensionSupported(dot);
}

/* The library hears even of a file that is here already, since what it makes of the paths that were
 * out of reach depends on whether the next one was found. */
static const file *request(const char *path) {
    if (!strcmp(path, model->path))
        return model;
    const file *const *known = tfind(&(file){.path = path}, &files, compare_files);
    send_text(ZT_ASSIMP_OPEN,
              (known ? ZT_ASSIMP_HAS_BYTES : 0u) | (names_a_model(path) ? ZT_ASSIMP_IS_MODEL : 0u),
              path);
    zt_assimp_header header;
    char *bytes = receive(&header);
    if (header.kind == ZT_ASSIMP_FILE && !known)
        return add_file(path, bytes, header.size);
    free(bytes);
    return header.kind == ZT_ASSIMP_FILE ? *known : NULL;
}

static size_t stream_size(struct aiFile *handle) { return ((stream *)handle)->file->size; }
static size_t stream_tell(struct aiFile *handle) { return ((stream *)handle)->position; }

static size_t stream_read(struct aiFile *handle, char *buffer, size_t size, size_t count) {
    stream *input = (stream *)handle;
    const size_t left = size ? (input->file->size - input->position) / size : 0;
    count = count < left ? count : left;
    if (count)
        memcpy(buffer, input->file->bytes + input->position, count * size);
    input->position += count * size;
    return count;
}

static enum aiReturn stream_seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR   ? stream_tell(handle)
              : origin == aiOrigin_END ? stream_size(handle)
                                       : 0;
    if (offset > stream_size(handle))
        return aiReturn_FAILURE;
    ((stream *)handle)->position = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_stream(struct aiFileIO *system, const char *path, const char *mode) {
    (void)system;
    const file *found = *mode == 'r' ? request(path) : NULL;
    if (!found)
        return NULL;
    stream *input = allocate(1, sizeof *input);
    *input = (stream){.functions = {.ReadProc = stream_read,
                                    .TellProc = stream_tell,
                                    .FileSizeProc = stream_size,
                                    .SeekProc = stream_seek},
                      .file = found};
    return &input->functions;
}

static void close_stream(struct aiFileIO *system, struct aiFile *handle) {
    (void)system;
    free(handle);
}

struct aiFileIO library_files = {open_stream, close_stream, NULL};
