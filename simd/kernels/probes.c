/* The probes, in the same vocabulary as the kernels that are held against them. */
#include "simd/probes.h"

#include "simd/isa.h"
#include "simd/lanes.h"

/* So many vectors go in one step, so that the loop's own work is small beside them. */
enum { VECTORS_PER_STEP = ZT_PROBE_WORDS / 16, HALF_THE_CHAINS = ZT_PROBE_CHAINS / 2 };

static uint32_t read_words(const int32_t *words, size_t count) {
    vint sums[VECTORS_PER_STEP] = {0};
    for (size_t at = 0; at < count; at += (size_t)VECTORS_PER_STEP * LANES)
        UNROLLED_FOR (int i = 0; i < VECTORS_PER_STEP; i++)
            sums[i] += load_ints(words + at + i * LANES);
    uint32_t sum = 0;
    for (int i = 0; i < VECTORS_PER_STEP; i++)
        for (int lane = 0; lane < LANES; lane++)
            sum += (uint32_t)lane_int(sums[i], lane);
    return sum;
}

static void write_words(int32_t *words, size_t count, int32_t value) {
    for (size_t at = 0; at < count; at += (size_t)VECTORS_PER_STEP * LANES)
        UNROLLED_FOR (int i = 0; i < VECTORS_PER_STEP; i++)
            store_ints(words + at + i * LANES, ints(value));
}

/* No chain waits for another, so the CPU's units are the only limit. Nothing is fused, because the
 * kernels may not fuse either. */
static float compute(size_t steps, float factor, float term) {
    vfloat products[HALF_THE_CHAINS], sums[HALF_THE_CHAINS];
    UNROLLED_FOR (int i = 0; i < HALF_THE_CHAINS; i++)
        products[i] = sums[i] = floats((float)(i + 1));
    for (size_t step = 0; step < steps; step++)
        UNROLLED_FOR (int i = 0; i < HALF_THE_CHAINS; i++) {
            products[i] *= factor;
            sums[i] += term;
        }
    vfloat total = floats(0);
    UNROLLED_FOR (int i = 0; i < HALF_THE_CHAINS; i++)
        total += products[i] + sums[i];
    /* Every lane is used, or else the compiler would compute only one. */
    float greatest = lane_float(total, 0);
    for (int lane = 1; lane < LANES; lane++)
        greatest = lane_float(total, lane) > greatest ? lane_float(total, lane) : greatest;
    return greatest;
}

const zt_probe_kernels PER_ISA(probe_kernels) = {LANES, read_words, write_words, compute};
