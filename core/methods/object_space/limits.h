/* The tolerances and limits that the priority order and the drawings share. */
#ifndef ZT_METHODS_OBJECT_SPACE_LIMITS_H
#define ZT_METHODS_OBJECT_SPACE_LIMITS_H

#include <stdatomic.h>
#include <ztile/drawing.h>

/* Image coordinates are below 2^15, so constructed points are off by about 1e-11 pixel. Positions
 * are floats, so faces that were meant to be coplanar differ by some 1e-7 of their depth. */
#define ZT_TOLERANCE ((zt_tolerance){.pixels = 1e-6, .relative_depth = 2e-6})

/* In a narrower facet, rounding the corners could tilt the plane by more than the tolerance. */
#define ZT_EDGE_ON_PIXELS 1e-5

/* What one stage may still do: see ZT_MAX_COMPARISONS and ZT_MAX_SPLITS. */
typedef struct zt_budget {
    atomic_llong left;
} zt_budget;

static inline void zt_budget_start(zt_budget *budget, size_t limit) {
    atomic_init(&budget->left, (long long)limit);
}

static inline zt_status zt_budget_spend(zt_budget *budget, size_t amount) {
    const long long cost = (long long)amount;
    const long long had = atomic_fetch_sub_explicit(&budget->left, cost, memory_order_relaxed);
    return had < cost ? ZT_ERROR_LIMIT : ZT_OK;
}

/* The stages return a bare status, to which this adds the message. */
zt_status zt_explain_stage(zt_status status, zt_error *error);

zt_status zt_check_object_space(const zt_scene *scene, const zt_camera *camera, zt_error *error);

#endif
