/* Vectors in double precision, and what the affine matrices of simd/affine.h do to them. */
#ifndef ZT_BASE_VECTOR_H
#define ZT_BASE_VECTOR_H

#include "simd/affine.h"

#include <math.h>
#include <stdbool.h>
#include <ztile/geometry.h>

static inline zt_vector zt_vector_of(const double v[3]) { return (zt_vector){v[0], v[1], v[2]}; }
static inline zt_vector zt_from_floats(const float v[3]) { return (zt_vector){v[0], v[1], v[2]}; }

static inline zt_vector zt_add(zt_vector a, zt_vector b) {
    return (zt_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline zt_vector zt_subtract(zt_vector a, zt_vector b) {
    return (zt_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline zt_vector zt_scale(zt_vector a, double factor) {
    return (zt_vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline zt_vector zt_add_scaled(zt_vector start, zt_vector direction, double factor) {
    return zt_add(start, zt_scale(direction, factor));
}

static inline double zt_dot(zt_vector a, zt_vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double zt_dot_xy(zt_vector a, zt_vector b) { return a.x * b.x + a.y * b.y; }

static inline zt_vector zt_cross(zt_vector a, zt_vector b) {
    return (zt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double zt_length(zt_vector a) { return sqrt(zt_dot(a, a)); }
static inline zt_vector zt_normalize(zt_vector a) { return zt_scale(a, 1 / zt_length(a)); }

/* A triangle's normal, twice as long as the triangle's area. */
static inline zt_vector zt_normal_of(zt_vector a, zt_vector b, zt_vector c) {
    return zt_cross(zt_subtract(b, a), zt_subtract(c, a));
}

static inline bool zt_is_finite(zt_vector a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline zt_vector zt_transform_direction(const double matrix[12], zt_vector v) {
    return (zt_vector){zt_dot(zt_vector_of(matrix), v), zt_dot(zt_vector_of(matrix + 4), v),
                       zt_dot(zt_vector_of(matrix + 8), v)};
}

static inline zt_vector zt_transform_point(const double matrix[12], zt_vector p) {
    return zt_add(zt_transform_direction(matrix, p), (zt_vector){matrix[3], matrix[7], matrix[11]});
}

#endif
