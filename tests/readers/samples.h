/* One shape as many kinds of file: a rectangle from (0, 0, 0.5) to (2, 1, 0.5), in two triangles
 * that face +Z. The fuzzers start from these too. */
#ifndef ZT_TESTS_READERS_SAMPLES_H
#define ZT_TESTS_READERS_SAMPLES_H

#include <stddef.h>

typedef struct sample {
    const char *name, *bytes;
    size_t size;
} sample;

#define SAMPLE(name, bytes)                                                                        \
    { name, bytes, sizeof(bytes) - 1 }

extern const sample samples[];
extern const size_t sample_count;

#endif
