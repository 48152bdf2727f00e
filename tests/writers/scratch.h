/* A fresh current folder for each test, and its files. */
#ifndef TESTS_WRITERS_SCRATCH_H
#define TESTS_WRITERS_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

int enter_scratch(void **state);
int leave_scratch(void **state);

#define scratch_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, enter_scratch, leave_scratch)

/* Memory that the functions below return lasts until the test ends, as does what is given here. */
void *until_test_ends(void *memory);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Followed by a zero byte. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);

/* The names in a folder, hidden ones too, sorted, with spaces between. */
const char *folder_listing(const char *path);

void assert_same_files(const char *first, const char *second);
void assert_contains(const char *text, const char *part);

/* The values of a .npy file, whose header must give this type ("f4", "i4") and shape ("48, 64"). */
void *read_npy(const char *path, const char *type, const char *shape);

typedef struct picture {
    uint8_t (*pixels)[4];
    int width, height, channels; /* the file's own channels */
} picture;

picture read_picture(const char *path);

#endif
