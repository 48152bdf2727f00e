/* A vector in space for each lane. */
#ifndef ZT_SIMD_KERNELS_SHADING_TRIPLES_H
#define ZT_SIMD_KERNELS_SHADING_TRIPLES_H

#include "simd/lanes.h"

typedef struct triple {
    vfloat x, y, z;
} triple;

LANE_INLINE triple triple_of(const float v[3]) {
    return (triple){floats(v[0]), floats(v[1]), floats(v[2])};
}

LANE_INLINE triple columns_triple(const vint columns[4]) {
    return (triple){bits_float(columns[0]), bits_float(columns[1]), bits_float(columns[2])};
}

LANE_INLINE triple add(triple a, triple b) { return (triple){a.x + b.x, a.y + b.y, a.z + b.z}; }

LANE_INLINE triple subtract(triple a, triple b) {
    return (triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE triple scale(triple a, vfloat by) { return (triple){a.x * by, a.y * by, a.z * by}; }
LANE_INLINE vfloat dot(triple a, triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

LANE_INLINE triple normalize(triple a) {
    return scale(a, 1 / sqrt_floats(max_floats(dot(a, a), floats(1e-30f))));
}

LANE_INLINE triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE triple map_by_rows(const float x[3], const float y[3], const float z[3], triple a) {
    return (triple){dot(triple_of(x), a), dot(triple_of(y), a), dot(triple_of(z), a)};
}

LANE_INLINE triple select_triples(vmask mask, triple yes, triple no) {
    return (triple){select_floats(mask, yes.x, no.x), select_floats(mask, yes.y, no.y),
                    select_floats(mask, yes.z, no.z)};
}

/* `a`, negated where the sign of `by` is set. */
LANE_INLINE vfloat flip_by(vfloat a, vfloat by) {
    return bits_float(float_bits(a) ^ (float_bits(by) & INT32_MIN));
}

LANE_INLINE triple flip_triple_by(triple a, vfloat by) {
    return (triple){flip_by(a.x, by), flip_by(a.y, by), flip_by(a.z, by)};
}

/* A NaN's sign differs between CPUs, so it becomes 0 before it is passed on. */
LANE_INLINE vfloat without_nan(vfloat a) { return select_floats(equal_floats(a, a), a, floats(0)); }

#endif
