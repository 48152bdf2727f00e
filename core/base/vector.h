/* Vectors and affine maps in double precision. A map is three rows of four. */
#ifndef ZT_BASE_VECTOR_H
#define ZT_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <ztile/geometry.h>

/* A NaN gives `low`. */
static inline double zt_clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline zt_vector zt_vector_of(const double v[3]) { return (zt_vector){v[0], v[1], v[2]}; }

static inline zt_vector zt_add(zt_vector a, zt_vector b) {
    return (zt_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline zt_vector zt_subtract(zt_vector a, zt_vector b) {
    return (zt_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline zt_vector zt_scale(zt_vector a, double factor) {
    return (zt_vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline double zt_dot(zt_vector a, zt_vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline zt_vector zt_cross(zt_vector a, zt_vector b) {
    return (zt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double zt_length(zt_vector a) { return sqrt(zt_dot(a, a)); }

static inline bool zt_is_finite(zt_vector a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline zt_vector zt_map_direction(const double map[12], zt_vector v) {
    return (zt_vector){zt_dot(zt_vector_of(map), v), zt_dot(zt_vector_of(map + 4), v),
                       zt_dot(zt_vector_of(map + 8), v)};
}

static inline zt_vector zt_map_point(const double map[12], zt_vector p) {
    return zt_add(zt_map_direction(map, p), (zt_vector){map[3], map[7], map[11]});
}

static inline double zt_map_determinant(const double map[12]) {
    return zt_dot(zt_vector_of(map), zt_cross(zt_vector_of(map + 4), zt_vector_of(map + 8)));
}

/* `first`, then `second`. The result is neither of them. */
static inline void zt_map_compose(const double second[12], const double first[12],
                                  double result[12]) {
    for (int row = 0; row < 12; row += 4) {
        for (int column = 0; column < 4; column++)
            result[row + column] = second[row] * first[column] +
                                   second[row + 1] * first[4 + column] +
                                   second[row + 2] * first[8 + column];
        result[row + 3] += second[row + 3];
    }
}

/* A singular map gives values that are not finite. The result is not `map`. */
static inline void zt_map_invert(const double map[12], double result[12]) {
    const zt_vector rows[3] = {zt_vector_of(map), zt_vector_of(map + 4), zt_vector_of(map + 8)};
    const double reciprocal = 1 / zt_map_determinant(map);
    for (int i = 0; i < 3; i++) {
        const zt_vector column =
            zt_scale(zt_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]), reciprocal);
        result[i] = column.x;
        result[4 + i] = column.y;
        result[8 + i] = column.z;
    }
    const zt_vector shift = zt_map_direction(result, (zt_vector){map[3], map[7], map[11]});
    result[3] = -shift.x;
    result[7] = -shift.y;
    result[11] = -shift.z;
}

#endif
