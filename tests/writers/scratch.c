/* A fresh current folder for each test, and its files. */
#include "tests/writers/scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stb_image.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEPT = 4096 };

static char folder[PATH_MAX];
static void *kept[MOST_KEPT];
static size_t kept_count;

int enter_scratch(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/ztile-test-XXXXXX", parent ? parent : "/tmp");
    return !mkdtemp(folder) || chdir(folder) ? -1 : 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int leave_scratch(void **state) {
    (void)state;
    while (kept_count)
        free(kept[--kept_count]);
    return chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) ? -1 : 0;
}

void *until_test_ends(void *memory) {
    assert_non_null(memory);
    assert_true(kept_count < MOST_KEPT);
    return kept[kept_count++] = memory;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    write_bytes(path, until_test_ends(text), (size_t)length);
}

char *read_bytes(const char *path, size_t *size) {
    struct stat status;
    if (stat(path, &status))
        fail_msg("%s does not exist", path);
    const size_t length = (size_t)status.st_size;
    char *bytes = until_test_ends(calloc(length + 1, 1));
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    if (size)
        *size = length;
    return bytes;
}

const char *folder_listing(const char *path) {
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    assert_true(count > 0);
    char *listing = until_test_ends(calloc((size_t)count, NAME_MAX + 2)), *end = listing;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            end += sprintf(end, "%s%s", end > listing ? " " : "", name);
        free(entries[i]);
    }
    free(entries);
    return listing;
}

void assert_same_files(const char *first, const char *second) {
    size_t sizes[2];
    const char *a = read_bytes(first, &sizes[0]), *b = read_bytes(second, &sizes[1]);
    if (sizes[0] != sizes[1] || memcmp(a, b, sizes[0]) != 0)
        fail_msg("%s and %s differ", first, second);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

void *read_npy(const char *path, const char *type, const char *shape) {
    size_t size, count = 1;
    char *bytes = read_bytes(path, &size), header[128];
    assert_memory_equal(bytes, "\x93NUMPY\1\0", 8);
    const size_t start = 10 + (size_t)(uint8_t)bytes[8] + 256 * (size_t)(uint8_t)bytes[9];
    assert_true(start % 64 == 0 && bytes[start - 1] == '\n');
    (void)snprintf(header, sizeof header,
                   "{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", type, shape);
    assert_memory_equal(bytes + 10, header, strlen(header));
    for (char *end; *shape; shape = end + (*end == ','))
        count *= strtoul(shape, &end, 10);
    assert_int_equal(size, start + 4 * count);
    return bytes + start;
}

picture read_picture(const char *path) {
    picture read;
    read.pixels = until_test_ends(stbi_load(path, &read.width, &read.height, &read.channels, 4));
    return read;
}
