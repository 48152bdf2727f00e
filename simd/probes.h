/* Loops that do nothing but read, write or compute, for measuring what the machine can do. */
#ifndef ZT_SIMD_PROBES_H
#define ZT_SIMD_PROBES_H

#include <stddef.h>
#include <stdint.h>

enum {
    ZT_PROBE_WORDS = 64, /* a count of words is a multiple of this */
    /* An operation takes up to four cycles and up to four can start in each, but 14 values and
     * their two constants are all that sixteen registers hold. */
    ZT_PROBE_CHAINS = 14
};

typedef struct zt_probe_kernels {
    int lanes;
    /* Gives the sum of the words, which wraps. */
    uint32_t (*read)(const int32_t *words, size_t count);
    void (*write)(int32_t *words, size_t count, int32_t value);
    /* Each step takes ZT_PROBE_CHAINS vector operations. Half of the chains start at 1, 2, 3...
     * and are multiplied by `factor`, and half start likewise and have `term` added. Gives the sum
     * of the chains in one lane. */
    float (*compute)(size_t steps, float factor, float term);
} zt_probe_kernels;

#endif
