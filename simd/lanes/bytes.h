/* Byte lanes, for work on all of a cluster's vertices or triangles at once.
 *
 * vbytes       BYTE_LANES bytes, with &, | and ^
 * byte_table   32 bytes, to be looked up by vbytes
 *
 * split_pairs makes one table of the x of 32 pairs and one of their y, from the low byte of each or
 * the high one. Only the first `count` need be kept. Looking up an index past 31 gives any byte. */
#ifndef ZT_SIMD_LANES_BYTES_H
#define ZT_SIMD_LANES_BYTES_H

#include "simd/lanes.h"

enum { BYTE_LANES = LANES == 1 ? 1 : LANES == 4 ? 16 : 32, PAIR_VECTORS = 32 / LANES };

typedef enum which_byte { LOW_BYTE, HIGH_BYTE } which_byte;

#if ZT_LANES == 1
typedef uint8_t vbytes;
typedef struct byte_table {
    uint8_t bytes[32];
} byte_table;

LANE_INLINE void split_pairs(const vpair pairs[PAIR_VECTORS], int count, which_byte which,
                             byte_table *x, byte_table *y) {
    for (int i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): callers set `count` of them
        x->bytes[i] = (uint8_t)(pairs[i].x >> 8 * which);
        y->bytes[i] = (uint8_t)(pairs[i].y >> 8 * which);
    }
}

LANE_INLINE vbytes look_up_bytes(const byte_table *table, vbytes indices) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): callers hold it to their count
    return table->bytes[indices % 32];
}

LANE_INLINE vbytes bytes_held_to(vbytes a, uint8_t most) { return a < most ? a : most; }

/* A bit for each lane. */
LANE_INLINE uint32_t zero_bytes(vbytes a) { return a == 0; }

#else
#if ZT_LANES == 4
#define BYTE_REGISTER simde__m128i
#define BYTE_OP(name) simde_mm_##name
#else
#include <simde/x86/avx2.h>
#define BYTE_REGISTER simde__m256i
#define BYTE_OP(name) simde_mm256_##name
#endif

typedef uint8_t vbytes __attribute__((vector_size(BYTE_LANES)));

/* A byte shuffle reaches only 16 bytes, so each half of the table fills a vector of its own. */
typedef struct byte_table {
    BYTE_REGISTER low, high;
} byte_table;

/* Narrows two vectors of pairs to bytes. Each 16 bytes get eight x and then eight y. */
LANE_INLINE BYTE_REGISTER narrow_pairs(const BYTE_REGISTER pairs[2], which_byte which) {
    static const uint8_t by_place[32] = {0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15,
                                         0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15};
    BYTE_REGISTER order;
    memcpy(&order, by_place, sizeof order);
    const BYTE_REGISTER first = BYTE_OP(shuffle_epi8)(pairs[0], order);
    const BYTE_REGISTER second = BYTE_OP(shuffle_epi8)(pairs[1], order);
    return which == LOW_BYTE ? BYTE_OP(unpacklo_epi32)(first, second)
                             : BYTE_OP(unpackhi_epi32)(first, second);
}

LANE_INLINE void split_pairs(const vpair pairs[PAIR_VECTORS], int count, which_byte which,
                             byte_table *x, byte_table *y) {
    (void)count;
    BYTE_REGISTER in[128 / BYTE_LANES];
    memcpy(in, pairs, sizeof in);
    const BYTE_REGISTER first = narrow_pairs(in, which), second = narrow_pairs(in + 2, which);
    const BYTE_REGISTER xs = BYTE_OP(unpacklo_epi64)(first, second);
    const BYTE_REGISTER ys = BYTE_OP(unpackhi_epi64)(first, second);
#if ZT_LANES == 4
    const BYTE_REGISTER third = narrow_pairs(in + 4, which), fourth = narrow_pairs(in + 6, which);
    *x = (byte_table){xs, simde_mm_unpacklo_epi64(third, fourth)};
    *y = (byte_table){ys, simde_mm_unpackhi_epi64(third, fourth)};
#else
    /* Packing has dealt the entries, four at a time, to the two halves of the vector in turn. */
    const BYTE_REGISTER low = simde_mm256_setr_epi32(0, 4, 1, 5, 0, 4, 1, 5);
    const BYTE_REGISTER high = simde_mm256_setr_epi32(2, 6, 3, 7, 2, 6, 3, 7);
    *x = (byte_table){simde_mm256_permutevar8x32_epi32(xs, low),
                      simde_mm256_permutevar8x32_epi32(xs, high)};
    *y = (byte_table){simde_mm256_permutevar8x32_epi32(ys, low),
                      simde_mm256_permutevar8x32_epi32(ys, high)};
#endif
}

/* A shuffle gives zero where an index has its top bit set. The two offsets set that bit for the
 * indices that belong to the other half. */
LANE_INLINE vbytes look_up_bytes(const byte_table *table, vbytes indices) {
    return (vbytes)BYTE_OP(shuffle_epi8)(table->low, (BYTE_REGISTER)(indices + 0x70)) |
           (vbytes)BYTE_OP(shuffle_epi8)(table->high, (BYTE_REGISTER)(indices - 16));
}

LANE_INLINE vbytes bytes_held_to(vbytes a, uint8_t most) {
    return (vbytes)BYTE_OP(min_epu8)((BYTE_REGISTER)a, BYTE_OP(set1_epi8)((int8_t)most));
}

/* The next few take bytes as signed, and a comparison that holds gives all ones. */
LANE_INLINE vbytes bytes(int value) { return (vbytes)BYTE_OP(set1_epi8)((int8_t)value); }
LANE_INLINE vbytes equal_bytes(vbytes a, vbytes b) { return (vbytes)(a == b); }

LANE_INLINE vbytes less_bytes(vbytes a, vbytes b) {
    return (vbytes)BYTE_OP(cmpgt_epi8)((BYTE_REGISTER)b, (BYTE_REGISTER)a);
}

LANE_INLINE vbytes min_bytes(vbytes a, vbytes b) {
    return (vbytes)BYTE_OP(min_epi8)((BYTE_REGISTER)a, (BYTE_REGISTER)b);
}

LANE_INLINE vbytes max_bytes(vbytes a, vbytes b) {
    return (vbytes)BYTE_OP(max_epi8)((BYTE_REGISTER)a, (BYTE_REGISTER)b);
}

LANE_INLINE uint32_t byte_signs(vbytes a) {
    return (uint32_t)BYTE_OP(movemask_epi8)((BYTE_REGISTER)a);
}

LANE_INLINE uint32_t zero_bytes(vbytes a) { return byte_signs(equal_bytes(a, bytes(0))); }

/* Signed numbers of nine bits. Each stands at the top of 16, so that the high half of a product is
 * a quarter of it. */
typedef struct wide_bytes {
    BYTE_REGISTER halves[2];
} wide_bytes;

/* `low`, less 256 where `negative` is all ones. */
LANE_INLINE wide_bytes join_bytes(vbytes low, vbytes negative) {
    const BYTE_REGISTER a = (BYTE_REGISTER)low, b = (BYTE_REGISTER)negative;
    return (wide_bytes){{BYTE_OP(slli_epi16)(BYTE_OP(unpacklo_epi8)(a, b), 7),
                         BYTE_OP(slli_epi16)(BYTE_OP(unpackhi_epi8)(a, b), 7)}};
}

/* floor(ax * by / 4) - floor(ay * bx / 4), held within a signed byte. So unless it is zero, it has
 * the sign of the true cross product. */
LANE_INLINE vbytes cross_bytes(wide_bytes ax, wide_bytes ay, wide_bytes bx, wide_bytes by) {
    BYTE_REGISTER halves[2];
    UNROLLED_FOR (int k = 0; k < 2; k++)
        halves[k] = BYTE_OP(sub_epi16)(BYTE_OP(mulhi_epi16)(ax.halves[k], by.halves[k]),
                                       BYTE_OP(mulhi_epi16)(ay.halves[k], bx.halves[k]));
    return (vbytes)BYTE_OP(packs_epi16)(halves[0], halves[1]);
}
#endif

LANE_INLINE void store_byte_lanes(uint8_t *to, vbytes values) {
    memcpy(to, &values, sizeof values);
}

LANE_INLINE vbytes load_byte_lanes(const uint8_t *from) {
    vbytes values;
    memcpy(&values, from, sizeof values);
    return values;
}

#endif
