/* One lane: plain C. This header is also the definition of what the wider ones do. */
#ifndef ZT_SIMD_LANES_ONE_H
#define ZT_SIMD_LANES_ONE_H

#include <math.h>

typedef float vfloat;
typedef double vdouble;
typedef int32_t vint;
typedef unsigned vmask;
typedef unsigned vpacker;
typedef struct vpair {
    int32_t x, y;
} vpair;

LANE_INLINE vfloat floats(float value) { return value; }
LANE_INLINE vint ints(int32_t value) { return value; }
LANE_INLINE vint load_bytes(const uint8_t *from) { return *from; }
LANE_INLINE vint load_signed_bytes(const int8_t *from) { return (vint)*from; }

LANE_INLINE vint float_bits(vfloat a) {
    vint bits;
    memcpy(&bits, &a, sizeof bits);
    return bits;
}

LANE_INLINE vfloat bits_float(vint bits) {
    vfloat a;
    memcpy(&a, &bits, sizeof a);
    return a;
}

LANE_INLINE vfloat to_floats(vint a) { return (float)a; }
#define TO_DOUBLES(values) ((double)(values))
#define NARROW_DOUBLES(values) ((float)(values))
LANE_INLINE vint round_to_ints(vfloat a) { return (vint)lrintf(a); } /* ties to even */
LANE_INLINE vint truncate_to_ints(vfloat a) { return (vint)a; }
LANE_INLINE vfloat floor_floats(vfloat a) { return floorf(a); }
LANE_INLINE vfloat sqrt_floats(vfloat a) { return sqrtf(a); }

/* On x86 gcc compiles a minimum or maximum with a constant as a branch, which is often
 * mispredicted. It uses the instruction if it cannot see the value. */
LANE_INLINE float hide_constant(float value) {
#if defined(__x86_64__) && !defined(__clang__)
    if (__builtin_constant_p(value))
        __asm__("" : "+x"(value));
#endif
    return value;
}

LANE_INLINE vfloat min_floats(vfloat a, vfloat b) {
    b = hide_constant(b);
    return a < b ? a : b;
}

LANE_INLINE vfloat max_floats(vfloat a, vfloat b) {
    b = hide_constant(b);
    return a > b ? a : b;
}

LANE_INLINE vint min_ints(vint a, vint b) { return a < b ? a : b; }
LANE_INLINE vint max_ints(vint a, vint b) { return a > b ? a : b; }
LANE_INLINE vint min_unsigned(vint a, vint b) { return (uint32_t)a < (uint32_t)b ? a : b; }
LANE_INLINE vint shift_right_unsigned(vint a, int bits) { return (vint)((uint32_t)a >> bits); }
LANE_INLINE int32_t least_int(vint a) { return a; } /* over the lanes */

LANE_INLINE vmask less_floats(vfloat a, vfloat b) { return a < b; }
LANE_INLINE vmask less_equal_floats(vfloat a, vfloat b) { return a <= b; }
LANE_INLINE vmask equal_floats(vfloat a, vfloat b) { return a == b; }
LANE_INLINE vmask less_ints(vint a, vint b) { return a < b; }
LANE_INLINE vmask equal_ints(vint a, vint b) { return a == b; }
LANE_INLINE vmask but_not(vmask a, vmask b) { return a & ~b; }
LANE_INLINE unsigned mask_bits(vmask mask) { return mask; }
LANE_INLINE unsigned sign_bits(vint a) { return a < 0; }
LANE_INLINE vint select_ints(vmask mask, vint yes, vint no) { return mask ? yes : no; }

/* Stores a whole vector, which begins with the lanes whose bits the packer was made from. */
LANE_INLINE vpacker packer(unsigned bits) { return bits; }
LANE_INLINE void store_packed(void *to, vpacker how, vint values) {
    (void)how;
    memcpy(to, &values, sizeof values);
}

/* Undoes packing. The lanes in `bits` take the values at `from` in order, and the others come from
 * `others`. A whole vector must be readable there. */
LANE_INLINE vint load_unpacked(const int32_t *from, unsigned bits, vint others) {
    return bits ? *from : others;
}

/* Like store_packed, for the numbers of the lanes, each plus `first`. */
LANE_INLINE void store_lane_numbers(void *to, unsigned bits, vint first) {
    store_packed(to, bits, first);
}

/* Elements of 4 bytes. A gather is slow; prefer rows, or look_up for a table of 32 entries. That
 * takes its indices modulo 32, and permute_ints takes them modulo LANES. */
LANE_INLINE vint gather_ints(const void *table, vint indices) {
    vint value;
    memcpy(&value, (const char *)table + (ptrdiff_t)indices * 4, sizeof value);
    return value;
}

LANE_INLINE vint look_up(const int32_t *table, const uint8_t *indices) {
    return table[*indices % 32];
}

LANE_INLINE vint permute_ints(vint values, vint indices) {
    (void)indices;
    return values;
}

/* Each lane's row is 16 bytes; column k holds word k of every row. */
LANE_INLINE void load_rows(const char *const rows[LANES], vint columns[4]) {
    UNROLLED_FOR (size_t k = 0; k < 4; k++)
        memcpy(&columns[k], rows[0] + 4 * k, 4);
}

LANE_INLINE void store_rows(char *const rows[LANES], const vint columns[4]) {
    UNROLLED_FOR (size_t k = 0; k < 4; k++)
        memcpy(rows[0] + 4 * k, &columns[k], 4);
}

/* Two words for each lane, which lie together as the low and high half of 64 bits. The lanes are
 * stored one after another, and loaded each from its own address. */
LANE_INLINE void store_double_words(int64_t *to, vint low, vint high) {
    *to = (int64_t)((uint64_t)high << 32 | (uint32_t)low);
}

LANE_INLINE void load_double_words(const void *const from[LANES], vint *low, vint *high) {
    memcpy(low, from[0], sizeof *low);
    memcpy(high, (const char *)from[0] + sizeof *low, sizeof *high);
}

/* Pairs hold 16-bit values: make_pairs needs them to fit, and only pair_bits and bits_pair wrap. */
LANE_INLINE vpair make_pairs(vint x, vint y) { return (vpair){x, y}; }
LANE_INLINE vint pair_bits(vpair a) { return (a.x & 0xFFFF) | (vint)((uint32_t)a.y << 16); }
LANE_INLINE vpair bits_pair(vint bits) { return (vpair){(int16_t)bits, bits >> 16}; }
LANE_INLINE vpair wrap_pairs(vpair a) { return (vpair){(int16_t)a.x, (int16_t)a.y}; }
LANE_INLINE vint pair_x(vpair a) { return a.x; }
LANE_INLINE vint pair_y(vpair a) { return a.y; }
LANE_INLINE vpair add_pairs(vpair a, vpair b) { return (vpair){a.x + b.x, a.y + b.y}; }
LANE_INLINE vpair subtract_pairs(vpair a, vpair b) { return (vpair){a.x - b.x, a.y - b.y}; }
LANE_INLINE vpair shift_pairs_right(vpair a, int bits) { return (vpair){a.x >> bits, a.y >> bits}; }
LANE_INLINE vpair shift_pairs_left(vpair a, int bits) {
    return (vpair){a.x * (1 << bits), a.y * (1 << bits)};
}
LANE_INLINE vpair and_pairs(vpair a, vpair b) { return (vpair){a.x & b.x, a.y & b.y}; }
/* (x, y) becomes (-y, x), which is a quarter turn clockwise on the screen. */
LANE_INLINE vpair perpendiculars(vpair a) { return (vpair){-a.y, a.x}; }
LANE_INLINE vint dot_pairs(vpair a, vpair b) { return a.x * b.x + a.y * b.y; }
LANE_INLINE vmask both_less(vpair a, vpair b) { return (a.x < b.x) & (a.y < b.y); }
/* All ones in each half where `a` is greater. */
LANE_INLINE vpair greater_pairs(vpair a, vpair b) { return (vpair){-(a.x > b.x), -(a.y > b.y)}; }
LANE_INLINE vpair select_pairs(vmask mask, vpair yes, vpair no) { return mask ? yes : no; }

LANE_INLINE vpair permute_pairs(vpair values, vint indices) {
    (void)indices;
    return values;
}

LANE_INLINE vpair min_pairs(vpair a, vpair b) {
    return (vpair){min_ints(a.x, b.x), min_ints(a.y, b.y)};
}

LANE_INLINE vpair max_pairs(vpair a, vpair b) {
    return (vpair){max_ints(a.x, b.x), max_ints(a.y, b.y)};
}

/* A sample is a key above a packed_id. These take the LANES samples along a row. */
LANE_INLINE void load_samples(const int64_t *from, vint *keys, vint *packed_ids) {
    *keys = (vint)(*from >> 32);
    *packed_ids = (vint)*from;
}

LANE_INLINE vint block_keys(const int64_t *block, ptrdiff_t stride) {
    (void)stride;
    return (vint)(*block >> 32);
}

/* Each sample of an aligned block becomes the greater of itself and the new one, but for lanes
 * whose `coverage` is negative. Keys are the bits of positive, normal floats. Returns the keys
 * that the block then has. */
LANE_INLINE vint merge_block(int64_t *block, ptrdiff_t stride, vint coverage, vint keys,
                             vint packed_ids) {
    (void)stride;
    if (coverage >= 0) {
        const int64_t sample = (int64_t)((uint64_t)keys << 32 | (uint32_t)packed_ids);
        *block = sample > *block ? sample : *block;
    }
    return (vint)(*block >> 32);
}

/* A store that passes the cache by, to an address aligned to a vector. Other threads may rely on
 * it after finish_streaming. */
LANE_INLINE void stream_ints(void *to, vint values) { memcpy(to, &values, sizeof values); }
LANE_INLINE void finish_streaming(void) {}

#endif
