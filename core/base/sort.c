/* A radix sort, a byte at a time, and an insertion sort for a few words. */
#include "base/sort.h"

enum { FEW = 48 };

static void insert_each(uint64_t *words, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const uint64_t word = words[i];
        size_t at = i;
        for (; at > 0 && words[at - 1] >> 32 > word >> 32; at--)
            words[at] = words[at - 1];
        words[at] = word;
    }
}

uint64_t *zt_sort_by_high_half(uint64_t *words, uint64_t *spare, size_t count) {
    if (count <= FEW) {
        insert_each(words, count);
        return words;
    }
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= words[i] ^ words[0];
    for (int shift = 32; shift < 64; shift += 8) {
        if (!(varying >> shift & 0xFF))
            continue;
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(words[i] >> shift & 0xFF) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[words[i] >> shift & 0xFF]++] = words[i];
        uint64_t *sorted = spare;
        spare = words;
        words = sorted;
    }
    return words;
}
