/* A fuzzer's input, which may be two files with a marker between them. */
#ifndef ZT_TESTS_FUZZ_INPUT_H
#define ZT_TESTS_FUZZ_INPUT_H

#include "io/read/text.h"

#define SECOND_FILE "@@@@"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void split_input(const uint8_t *data, size_t size, zt_text files[2]) {
    const char *begin = (const char *)data, *end = begin + size;
    const char *marker = memmem(begin, size, SECOND_FILE, strlen(SECOND_FILE));
    files[0] = (zt_text){begin, marker ? marker : end};
    files[1] = (zt_text){marker ? marker + strlen(SECOND_FILE) : end, end};
}

#endif
