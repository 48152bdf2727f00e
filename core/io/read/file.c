/* Input files, mapped into memory, and the search for those that a model names. */
#include "io/read/file.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL_FILE = 16 << 20, /* costs more to give back piece by piece than to keep */
    RELEASE_UNIT = 1 << 16 /* a multiple of every page size, and what Linux maps on one fault */
};

zt_status zt_fail_with_errno(const char *path, zt_error *error) {
    char reason[128];
    const zt_status status = errno == ENOMEM ? ZT_ERROR_MEMORY : ZT_ERROR_FILE;
    return zt_fail(error, status, "%s: %s", path, strerror_r(errno, reason, sizeof reason));
}

zt_status zt_file_open_as(const char *location, const char *path, zt_file *file, zt_error *error) {
    static const char empty[1];
    *file = (zt_file){.path = path, .bytes = {empty, empty}};
    struct stat facts;
    if (stat(location, &facts))
        return zt_fail_with_errno(path, error);
    if (!S_ISREG(facts.st_mode))
        return zt_fail(error, ZT_ERROR_FILE, "%s: not a regular file", path);
    const int descriptor = open(location, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return zt_fail_with_errno(path, error);
    zt_status status = fstat(descriptor, &facts) ? zt_fail_with_errno(path, error) : ZT_OK;
    const size_t size = (size_t)facts.st_size;
    if (!status && size) {
        const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes == MAP_FAILED)
            status = zt_fail_with_errno(path, error);
        else
            *file = (zt_file){.path = path, .bytes = {bytes, bytes + size}, .mapped_bytes = size};
    }
    (void)close(descriptor);
    return status;
}

zt_status zt_file_open(const char *path, zt_file *file, zt_error *error) {
    return zt_file_open_as(path, path, file, error);
}

void zt_file_close(zt_file *file) {
    if (file->mapped_bytes)
        (void)munmap((void *)file->bytes.at, file->mapped_bytes);
    zt_release_to(file->allocator, file->decoded);
    *file = (zt_file){.path = file->path};
}

static zt_status decode_utf16(zt_file *file, zt_error *error) {
    size_t input_left = zt_text_size(file->bytes), output_left = input_left / 2 * 3;
    char *input = (char *)file->bytes.at, *decoded = zt_allocate(output_left, 1), *output = decoded;
    if (!decoded)
        return zt_out_of_memory(error);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter != -1) {
        (void)iconv(converter, &input, &input_left, &output, &output_left);
        (void)iconv_close(converter);
    }
    if (input_left) {
        free(decoded);
        return zt_fail(error, ZT_ERROR_FORMAT, "%s: its UTF-16 cannot be read; save it as UTF-8",
                       file->path);
    }
    zt_file_close(file);
    file->decoded = decoded;
    file->bytes = (zt_text){decoded, output};
    return ZT_OK;
}

zt_status zt_file_text(zt_file *file, zt_text *text, zt_error *error) {
    *text = file->bytes;
    const bool utf16 = zt_text_skip(text, "\xFF\xFE") || zt_text_skip(text, "\xFE\xFF");
    const zt_status status = utf16 ? decode_utf16(file, error) : ZT_OK;
    *text = file->bytes;
    (void)zt_text_skip(text, ZT_BYTE_ORDER_MARK);
    const char *start = text->at;
    if (!status && zt_text_size(*text) >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
        !start[1] == !start[3])
        return zt_fail(error, ZT_ERROR_FORMAT,
                       "%s: seems to be UTF-16 without a byte-order mark; save it as UTF-8",
                       file->path);
    return status;
}

void zt_file_done_with(const zt_file *file, zt_text part) {
    if (file->mapped_bytes <= SMALL_FILE)
        return;
    const char *begin = part.at - (part.at - file->bytes.at) % RELEASE_UNIT;
    (void)madvise((void *)begin, (size_t)(part.end - begin), MADV_DONTNEED);
}

static void unescape_url(char *name) {
    char *out = name;
    for (const char *in = name; *in; in++) {
        const bool escape = *in == '%' && zt_hex_digit(in[1]) >= 0 && zt_hex_digit(in[2]) >= 0;
        *out++ = (char)(escape ? 16 * zt_hex_digit(in[1]) + zt_hex_digit(in[2]) : *in);
        in += escape ? 2 : 0;
    }
    *out = 0;
}

bool zt_names_a_descriptor(const char *path) {
    return !strcmp(path, "/dev/stdin") || !fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
           !fnmatch("/proc/*/fd/*", path, FNM_PATHNAME);
}

bool zt_file_exists(const char *path) {
    struct stat facts;
    return !stat(path, &facts) && !S_ISDIR(facts.st_mode);
}

/* False if the path is too long. */
static bool path_beside(const char *referrer, const char *name, char path[PATH_MAX]) {
    const char *slash = strrchr(referrer, '/');
    const int folder = slash && *name != '/' ? (int)(slash + 1 - referrer) : 0;
    return snprintf(path, PATH_MAX, "%.*s%s", folder, referrer, name) < PATH_MAX;
}

bool zt_file_search(const char *referrer, zt_text name,
                    bool (*accept)(void *context, const char *path), void *context,
                    char path[PATH_MAX]) {
    char written[PATH_MAX], slashed[PATH_MAX], unescaped[PATH_MAX];
    const size_t length = zt_text_size(name) < PATH_MAX ? zt_text_size(name) : PATH_MAX - 1;
    memcpy(written, name.at, length);
    written[length] = 0;
    memcpy(slashed, written, length + 1);
    for (char *c = slashed; (c = strchr(c, '\\'));)
        *c = '/';
    memcpy(unescaped, slashed, length + 1);
    unescape_url(unescaped);
    const char *const guesses[] = {written, slashed, unescaped, basename(unescaped)};
    for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++)
        if ((!i || strcmp(guesses[i], guesses[i - 1]) != 0) &&
            path_beside(referrer, guesses[i], path) && accept(context, path))
            return true;
    if (!path_beside(referrer, written, path))
        memcpy(path, written, length + 1);
    return false;
}

static bool exists_anywhere(void *context, const char *path) {
    (void)context;
    return zt_file_exists(path);
}

bool zt_file_find(const char *referrer, zt_text name, char path[PATH_MAX]) {
    return zt_file_search(referrer, name, exists_anywhere, NULL, path);
}

static size_t line_number(const zt_file *file, const char *place) {
    size_t number = 1;
    for (zt_text rest = file->bytes; rest.at < rest.end && zt_text_line(&rest).end < place;)
        number++;
    return number;
}

void zt_set_error_at(const zt_file *file, const char *place, zt_error *error, zt_status status,
                     const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    zt_set_error(error, status, "%s: %s %zu: %s", file->path, file->binary ? "byte" : "line",
                 file->binary ? (size_t)(place - file->bytes.at) : line_number(file, place), cause);
}

void zt_set_unexpected(const zt_file *file, zt_text rest, const char *wanted, zt_error *error) {
    const zt_text word = file->binary ? (zt_text){rest.at, rest.at} : zt_text_word(&rest);
    const size_t size = zt_text_size(word);
    if (size)
        zt_set_error_at(file, word.at, error, ZT_ERROR_FORMAT, "expected %s, found \"%.*s\"%s",
                        wanted, ZT_TEXT_ARGUMENTS(word),
                        memchr(word.at, ',', size)
                            ? " (numbers take a decimal point, and spaces between them)"
                            : "");
    else
        zt_set_error_at(file, word.at, error, ZT_ERROR_FORMAT, "expected %s, but the %s", wanted,
                        file->binary || word.at == file->bytes.end ? "file is cut off"
                                                                   : "line ends");
}
