/* Reading a pipe, and gzip (RFC 1952), within limits on how much may come out of them. */
#include "io/read/stream.h"

#include "base/machine.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Meshes shrink to a tenth at best, and a bomb to a thousandth. What is inflated may at no point
 * exceed GRACE_BYTES plus GREATEST_RATIO times what has been read. */
enum { GREATEST_RATIO = 100, GRACE_BYTES = 64 << 20, STEP_BYTES = 1 << 20 };

/* A file whose bytes are being collected. */
typedef struct growing_file {
    zt_file *file;
    size_t size, capacity;
    uint64_t limit;
} growing_file;

/* The mesh needs about as much again. An allocator has limits of its own. */
static growing_file start_file(zt_file *file, const char *path, const zt_allocator *allocator) {
    *file = (zt_file){.path = path, .allocator = allocator};
    return (growing_file){.file = file, .limit = allocator ? UINT64_MAX : zt_memory_at_hand() / 2};
}

/* Makes room for at least `more` bytes. */
static zt_status make_room(growing_file *out, size_t more, zt_error *error) {
    zt_file *file = out->file;
    if (out->size > out->limit)
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "%s: is past the limit for a pipe or a gzipped model, which is half of the "
                       "memory at hand; make it a plain file",
                       file->path);
    return zt_grow_from(file->allocator, &file->decoded, &out->capacity, out->size + more, 1)
               ? ZT_OK
               : zt_out_of_memory(error);
}

static size_t next_step(const growing_file *out) {
    return out->capacity - out->size < STEP_BYTES ? out->capacity - out->size : STEP_BYTES;
}

static void add_bytes(growing_file *out, size_t count) {
    out->size += count;
    out->file->bytes = (zt_text){out->file->decoded, out->file->decoded + out->size};
}

/* ---- Pipes ---- */

static bool is_standard_input(const char *path) { return !strcmp(path, "/dev/stdin"); }

bool zt_is_pipe(const char *path) {
    struct stat facts;
    return !stat(path, &facts) &&
           (S_ISFIFO(facts.st_mode) || (S_ISSOCK(facts.st_mode) && is_standard_input(path)));
}

zt_status zt_read_pipe(const char *path, const zt_allocator *allocator, zt_file *file,
                       zt_error *error) {
    growing_file out = start_file(file, path, allocator);
    /* A socket, or another user's pipe, cannot be opened anew by its name. */
    const int descriptor = is_standard_input(path)
                               ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC));
    if (descriptor < 0)
        return zt_fail_with_errno(path, error);
    zt_status status = ZT_OK;
    for (ssize_t count = -1; count && !status && !(status = make_room(&out, 4096, error));) {
        count = read(descriptor, file->decoded + out.size, next_step(&out));
        if (count >= 0)
            add_bytes(&out, (size_t)count);
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            status = zt_fail_with_errno(path, error);
    }
    (void)close(descriptor);
    return status;
}

/* ---- gzip ---- */

static bool starts_member(zt_text bytes) { return zt_text_skip(&bytes, "\x1F\x8B\x08"); }

static uint64_t greatest_size(size_t packed_bytes) {
    return GRACE_BYTES + (uint64_t)GREATEST_RATIO * packed_bytes;
}

/* A member ends with the low 32 bits of its size. That is all of the size in most files, and then
 * nothing has to be moved as it grows. */
static size_t likely_size(zt_text packed, uint64_t limit) {
    uint32_t size = 0;
    if (zt_text_size(packed) >= sizeof size)
        memcpy(&size, packed.end - sizeof size, sizeof size);
    return size <= greatest_size(zt_text_size(packed)) && size <= limit ? size : 0;
}

/* A file is one member or several, as after `cat a.gz b.gz` or bgzip. */
static zt_status inflate_members(const zt_reader *reader, z_stream *stream, growing_file *out) {
    const zt_file *packed = &reader->file;
    zt_text rest = packed->bytes;
    zt_status status = make_room(out, likely_size(rest, out->limit) + 1, reader->error);
    while (!status && !(status = make_room(out, 1, reader->error))) {
        const size_t room = next_step(out);
        const char *begin = rest.at;
        stream->next_in = (Bytef *)rest.at;
        stream->avail_in =
            (uInt)(zt_text_size(rest) < STEP_BYTES ? zt_text_size(rest) : STEP_BYTES);
        stream->next_out = (Bytef *)out->file->decoded + out->size;
        stream->avail_out = (uInt)room;
        const int result = inflate(stream, Z_NO_FLUSH);
        rest.at = (const char *)stream->next_in;
        add_bytes(out, room - stream->avail_out);
        zt_file_done_with(packed, (zt_text){begin, rest.at});
        if (result == Z_MEM_ERROR)
            return zt_out_of_memory(reader->error);
        if (result != Z_OK && result != Z_STREAM_END)
            return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: cannot be gunzipped: %s",
                           packed->path, stream->msg ? stream->msg : "the file is cut off");
        if (out->size > greatest_size((size_t)(rest.at - packed->bytes.at)))
            return zt_fail(reader->error, ZT_ERROR_LIMIT,
                           "%s: is past the limit for gzip of %d MiB plus %d times its own size; "
                           "if you trust it, gunzip it first",
                           packed->path, GRACE_BYTES >> 20, GREATEST_RATIO);
        if (result == Z_STREAM_END && !starts_member(rest))
            break;
        if (result == Z_STREAM_END)
            (void)inflateReset(stream);
    }
    while (!status && rest.at < rest.end && zt_is_space(*rest.at))
        rest.at++;
    if (!status && rest.at < rest.end)
        return zt_fail(reader->error, ZT_ERROR_FORMAT,
                       "%s: cannot be gunzipped: other data follows the gzip data", packed->path);
    return status;
}

zt_status zt_reader_gunzip(zt_reader *reader) {
    if (!starts_member(reader->file.bytes))
        return ZT_OK;
    z_stream stream = {0};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) /* 16 asks for gzip's header and trailer */
        return zt_out_of_memory(reader->error);
    zt_file content;
    growing_file out = start_file(&content, reader->file.path, reader->desc.allocator);
    const zt_status status = inflate_members(reader, &stream, &out);
    (void)inflateEnd(&stream);
    zt_file_close(&reader->file);
    reader->file = content;
    return status;
}
