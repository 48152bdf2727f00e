/* Sixteen lanes: AVX-512 F, BW, DQ and VL. Without those flags SIMDe emulates them, for tests. */
#ifndef ZT_SIMD_LANES_SIXTEEN_H
#define ZT_SIMD_LANES_SIXTEEN_H

#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/blend.h>
#include <simde/x86/avx512/cmp.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/compress.h>
#include <simde/x86/avx512/extract.h>
#include <simde/x86/avx512/insert.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mov_mask.h>
#include <simde/x86/avx512/permutex2var.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/shuffle.h>
#include <simde/x86/avx512/sqrt.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/subs.h>
#include <simde/x86/avx512/unpackhi.h>
#include <simde/x86/avx512/unpacklo.h>

#define INTEGER_REGISTER simde__m512i
#define FLOAT_REGISTER simde__m512
#define DOUBLE_REGISTER simde__m512d
#define OP(name) simde_mm512_##name
#include "simd/lanes/vector.h"

typedef vmask vpacker;

/* What SIMDe 0.7 lacks in 512 bits. */
#ifdef SIMDE_X86_AVX512F_NATIVE
LANE_INLINE vint load_bytes(const uint8_t *from) {
    return (vint)_mm512_cvtepu8_epi32(simde_mm_loadu_si128(from));
}
LANE_INLINE vint round_to_ints(vfloat a) { return (vint)_mm512_cvtps_epi32(F(a)); }
LANE_INLINE vfloat floor_floats(vfloat a) { return (vfloat)_mm512_floor_ps(F(a)); }
LANE_INLINE vint gather_ints(const void *table, vint indices) {
    return (vint)_mm512_i32gather_epi32(I(indices), table, 4);
}
LANE_INLINE vint load_unpacked(const int32_t *from, unsigned bits, vint others) {
    return (vint)_mm512_mask_expand_epi32(I(others), (vmask)bits, _mm512_loadu_si512(from));
}
LANE_INLINE void stream_ints(void *to, vint values) { _mm512_stream_si512(to, I(values)); }
#else
#include <math.h>

LANE_INLINE vint load_bytes(const uint8_t *from) {
    vint values = {0};
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = from[lane];
    return values;
}
LANE_INLINE vint round_to_ints(vfloat a) {
    vint values = {0};
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = (int32_t)lrintf(a[lane]);
    return values;
}
LANE_INLINE vfloat floor_floats(vfloat a) {
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = floorf(a[lane]);
    return a;
}
LANE_INLINE vint gather_ints(const void *table, vint indices) {
    return gather_one_by_one(table, indices);
}
LANE_INLINE vint load_unpacked(const int32_t *from, unsigned bits, vint others) {
    for (int lane = 0; lane < LANES; lane++)
        if (bits >> lane & 1)
            others[lane] = *from++;
    return others;
}
LANE_INLINE void stream_ints(void *to, vint values) { *(vint *)to = values; }
#endif

LANE_INLINE int32_t least_int(vint a) {
    const simde__m256i half = simde_mm256_min_epi32(simde_mm512_castsi512_si256(I(a)),
                                                    simde_mm512_extracti64x4_epi64(I(a), 1));
    return least_of_quad(simde_mm_min_epi32(simde_mm256_castsi256_si128(half),
                                            simde_mm256_extracti128_si256(half, 1)));
}

LANE_INLINE vmask less_floats(vfloat a, vfloat b) {
    return simde_mm512_cmp_ps_mask(F(a), F(b), SIMDE_CMP_LT_OQ);
}
LANE_INLINE vmask less_equal_floats(vfloat a, vfloat b) {
    return simde_mm512_cmp_ps_mask(F(a), F(b), SIMDE_CMP_LE_OQ);
}
LANE_INLINE vmask equal_floats(vfloat a, vfloat b) {
    return simde_mm512_cmp_ps_mask(F(a), F(b), SIMDE_CMP_EQ_OQ);
}
LANE_INLINE vmask less_ints(vint a, vint b) { return simde_mm512_cmpgt_epi32_mask(I(b), I(a)); }
LANE_INLINE vmask equal_ints(vint a, vint b) { return simde_mm512_cmpeq_epi32_mask(I(a), I(b)); }
LANE_INLINE vmask but_not(vmask a, vmask b) { return (vmask)(a & ~b); }
/* gcc 12 can widen a mask by spilling 16 bits and reloading 32. So it is widened only after it has
 * been moved to an ordinary register. */
LANE_INLINE unsigned mask_bits(vmask mask) {
    __asm__("" : "+r"(mask));
    return mask;
}

LANE_INLINE unsigned sign_bits(vint a) { return mask_bits(simde_mm512_movepi32_mask(I(a))); }

/* A saturating difference keeps the sign. */
LANE_INLINE vmask both_less(vpair a, vpair b) {
    const vint difference = (vint)simde_mm512_subs_epi16(I(a), I(b));
    return equal_ints(~difference & (int32_t)0x80008000, ints(0));
}

LANE_INLINE vint select_ints(vmask mask, vint yes, vint no) {
    return (vint)simde_mm512_mask_blend_epi32(mask, I(no), I(yes));
}

LANE_INLINE vint permute_ints(vint values, vint indices) {
    return (vint)simde_mm512_permutexvar_epi32(I(indices), I(values));
}

LANE_INLINE vpacker packer(unsigned bits) { return (vpacker)bits; }

/* In a register, since compressing straight to memory is microcoded on Zen 4, and merging, since
 * the zeroing form waits there for its destination. */
LANE_INLINE void store_packed(void *to, vpacker how, vint values) {
    simde_mm512_storeu_si512(to, simde_mm512_mask_compress_epi32(I(values), how, I(values)));
}

LANE_INLINE vint look_up_32(const void *table, vint indices) {
    return (vint)simde_mm512_permutex2var_epi32(simde_mm512_loadu_si512(table), I(indices),
                                                simde_mm512_loadu_si512((const char *)table + 64));
}

LANE_INLINE vint look_up(const int32_t *table, const uint8_t *indices) {
    return look_up_32(table, load_bytes(indices));
}

LANE_INLINE vint load_signed_bytes(const int8_t *from) {
    return load_bytes((const uint8_t *)from) << 24 >> 24;
}

LANE_INLINE void store_lane_numbers(void *to, unsigned bits, vint first) {
    store_packed(to, packer(bits),
                 first + (vint){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

LANE_INLINE vint load_double_word_quads(const void *const *from) {
    simde__m512i quads = simde_mm512_castsi128_si512(load_two_double_words(from));
    quads = simde_mm512_inserti32x4(quads, load_two_double_words(from + 4), 1);
    quads = simde_mm512_inserti32x4(quads, load_two_double_words(from + 8), 2);
    return (vint)simde_mm512_inserti32x4(quads, load_two_double_words(from + 12), 3);
}

LANE_INLINE void store_double_words(int64_t *to, vint low, vint high) {
    const vint first = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    simde_mm512_storeu_si512(to, simde_mm512_permutex2var_epi32(I(low), I(first), I(high)));
    simde_mm512_storeu_si512(to + 8, simde_mm512_permutex2var_epi32(I(low), I(first + 8), I(high)));
}

LANE_INLINE vint load_quads(const char *const *rows) {
    simde__m512i quads = simde_mm512_castsi128_si512(simde_mm_loadu_si128(rows[0]));
    quads = simde_mm512_inserti32x4(quads, simde_mm_loadu_si128(rows[4]), 1);
    quads = simde_mm512_inserti32x4(quads, simde_mm_loadu_si128(rows[8]), 2);
    return (vint)simde_mm512_inserti32x4(quads, simde_mm_loadu_si128(rows[12]), 3);
}

LANE_INLINE void store_quads(char *const *rows, vint quads) {
    simde_mm_storeu_si128(rows[0], simde_mm512_castsi512_si128(I(quads)));
    simde_mm_storeu_si128(rows[4], simde_mm512_extracti32x4_epi32(I(quads), 1));
    simde_mm_storeu_si128(rows[8], simde_mm512_extracti32x4_epi32(I(quads), 2));
    simde_mm_storeu_si128(rows[12], simde_mm512_extracti32x4_epi32(I(quads), 3));
}

LANE_INLINE void load_samples(const int64_t *from, vint *keys, vint *packed_ids) {
    const vint even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    *keys = look_up_32(from, even + 1);
    *packed_ids = look_up_32(from, even);
}

LANE_INLINE vint greater_samples(vint fresh, vint old) {
    return (vint)simde_mm512_max_epi64(I(fresh), I(old));
}

#endif
