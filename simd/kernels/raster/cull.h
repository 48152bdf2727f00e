/* Drops the triangles that cannot cover a sample, a triangle to a lane, and tells the compact ones
 * from the large. Both front ends pass through here. */
#ifndef ZT_KERNELS_RASTER_CULL_H
#define ZT_KERNELS_RASTER_CULL_H

#include "simd/kernels/raster/transform.h"

typedef struct pixel_boxes {
    vint left, top, right, bottom;
} pixel_boxes;

/* The pixels that have a sample within some subpixel bounds. By the top-left rule, a sample on the
 * right or bottom bound is never covered. */
LANE_INLINE pixel_boxes sampled_pixels(const zt_scissor *scissor, pixel_boxes bounds) {
    return (pixel_boxes){(bounds.left + scissor->to_first_x) >> ZT_SUBPIXEL_BITS,
                         (bounds.top + scissor->to_first_y) >> ZT_SUBPIXEL_BITS,
                         (bounds.right + scissor->to_end_x) >> ZT_SUBPIXEL_BITS,
                         (bounds.bottom + scissor->to_end_y) >> ZT_SUBPIXEL_BITS};
}

LANE_INLINE pixel_boxes within_scissor(const zt_scissor *scissor, pixel_boxes box) {
    const zt_rectangle *pixels = &scissor->pixels;
    return (pixel_boxes){
        max_ints(box.left, ints(pixels->left)), max_ints(box.top, ints(pixels->top)),
        min_ints(box.right, ints(pixels->right)), min_ints(box.bottom, ints(pixels->bottom))};
}

LANE_INLINE vmask has_pixels(pixel_boxes box) {
    return less_ints(box.left, box.right) & less_ints(box.top, box.bottom);
}

/* A box without pixels may lie between two samples, which leaves it with a width or height of zero,
 * or outside the scissor, which makes one negative. Only the profile tells the two apart. */
LANE_INLINE vmask misses_scissor(pixel_boxes box) {
    return less_ints(box.right, box.left) | less_ints(box.bottom, box.top);
}

LANE_INLINE vmask is_compact(pixel_boxes bounds) {
    return less_ints(max_ints(bounds.right - bounds.left, bounds.bottom - bounds.top),
                     ints(ZT_COMPACT_EXTENT));
}

/* Twice the area, positive if clockwise on screen. Each product is under 2^28. */
LANE_INLINE vint compact_areas(const vpair corners[3]) {
    return dot_pairs(perpendiculars(wrap_pairs(subtract_pairs(corners[1], corners[0]))),
                     wrap_pairs(subtract_pairs(corners[2], corners[0])));
}

/* Twice the area, over the longer side of the box, is the greatest thickness across that side. */
LANE_INLINE unsigned thinner_than(int subpixels, vint width, vint height, vfloat area) {
    return mask_bits(
        less_floats(abs_floats(area), to_floats(max_ints(width, height)) * (float)subpixels));
}

/* The lanes among `wanted` that have area and a winding that is kept. */
LANE_INLINE unsigned cull_by_winding(const zt_instance_transform *transform, unsigned clockwise,
                                     unsigned counter_clockwise, unsigned wanted,
                                     zt_counts *counts) {
    const unsigned kept =
        wanted & ((clockwise & -(unsigned)transform->keeps_clockwise) |
                  (counter_clockwise & -(unsigned)transform->keeps_counter_clockwise));
    if (RARELY(counts)) {
        count_outcome(counts, ZT_OUTCOME_NO_AREA, wanted & ~(clockwise | counter_clockwise));
        count_outcome(counts, ZT_OUTCOME_FACING, wanted & ~kept & (clockwise | counter_clockwise));
    }
    return kept;
}

LANE_INLINE unsigned cull_compact(const zt_instance_transform *transform, const vpair corners[3],
                                  unsigned wanted, zt_counts *counts) {
    const vint areas = compact_areas(corners);
    return cull_by_winding(transform, sign_bits(-areas), sign_bits(areas), wanted, counts);
}

typedef struct windings {
    vmask clockwise, counter_clockwise;
} windings;

/* The winding of a triangle of any size, whose area may overflow 32 bits. The area is a difference
 * of two products. Their factors are exact as floats, and rounding never reverses an order, so if
 * the rounded products differ, the exact ones differ in the same direction. If they are equal, the
 * lane is in neither mask, and the exact setup decides. */
LANE_INLINE windings sure_windings(const screen_points p[3]) {
    const vfloat positive = to_floats(p[1].x - p[0].x) * to_floats(p[2].y - p[0].y);
    const vfloat negative = to_floats(p[1].y - p[0].y) * to_floats(p[2].x - p[0].x);
    return (windings){less_floats(negative, positive), less_floats(positive, negative)};
}

LANE_INLINE unsigned surely_culled(const zt_instance_transform *transform,
                                   const screen_points p[3]) {
    const windings wound = sure_windings(p);
    return (transform->keeps_clockwise ? 0 : mask_bits(wound.clockwise)) |
           (transform->keeps_counter_clockwise ? 0 : mask_bits(wound.counter_clockwise));
}

/* A triangle's bounding box, in subpixels. */
LANE_INLINE pixel_boxes bounds_of_corners(const screen_points p[3]) {
    const vint x[3] = {p[0].x, p[1].x, p[2].x}, y[3] = {p[0].y, p[1].y, p[2].y};
    return (pixel_boxes){least_of_three(x), least_of_three(y), greatest_of_three(x),
                         greatest_of_three(y)};
}

/* The lanes that culling leaves, by kind, and what it has found out about them. */
typedef struct survivors {
    unsigned compact, large;
    vpair corners[3]; /* modulo 2^16 */
    pixel_boxes pixels;
} survivors;

/* Culls the lanes in `wanted`, none of which needs clipping: first by box, then by winding. */
LANE_INLINE survivors cull_triangles(const zt_culler *culler,
                                     const zt_instance_transform *transform,
                                     const screen_points p[3], unsigned wanted) {
    const pixel_boxes bounds = bounds_of_corners(p);
    survivors kept = {
        .pixels = within_scissor(&culler->scissor, sampled_pixels(&culler->scissor, bounds))};
    const unsigned sampled = wanted & mask_bits(has_pixels(kept.pixels));
    if (RARELY(culler->counts)) {
        const unsigned outside = mask_bits(misses_scissor(kept.pixels));
        count_outcome(culler->counts, ZT_OUTCOME_OUTSIDE, wanted & outside);
        count_outcome(culler->counts, ZT_OUTCOME_NO_SAMPLE, wanted & ~sampled & ~outside);
    }
    if (!sampled)
        return kept;
    const unsigned compact = mask_bits(is_compact(bounds));
    UNROLLED_FOR (int k = 0; k < 3; k++)
        kept.corners[k] = make_pairs(p[k].x, p[k].y);
    kept.compact = cull_compact(transform, kept.corners, sampled & compact, culler->counts);
    kept.large = sampled & ~compact;
    if (RARELY(kept.large)) {
        const unsigned culled = kept.large & surely_culled(transform, p);
        if (culler->counts)
            count_outcome(culler->counts, ZT_OUTCOME_FACING, culled);
        kept.large &= ~culled;
    }
    return kept;
}

/* The lanes among `wanted` that do not lie wholly past one plane of the image's frustum, and so are
 * worth clipping. The test makes no allowance for rounding, so both front ends must apply just this
 * one, or they could disagree about a triangle on the border. */
LANE_INLINE unsigned may_reach_image(const zt_view *view, const view_points p[3], unsigned wanted) {
    const zt_scissor image = {{-1, -1, view->width + 1, view->height + 1},
                              view->origin_x,
                              view->origin_y,
                              view->origin_x,
                              view->origin_y};
    const frustum bounds = scissor_frustum(&image, (const float[3]){0});
    const vint shared = outcodes(view, &bounds, p[0]) & outcodes(view, &bounds, p[1]) &
                        outcodes(view, &bounds, p[2]);
    return wanted & mask_bits(equal_ints(shared, ints(0)));
}

/* A vector of triangles, in memory, where single lanes can be read. */
typedef struct screen_triangles {
    _Alignas(vint) int32_t x[3][LANES];
    int32_t y[3][LANES];
    float screen_z[3][LANES];
    unsigned inside[3];
} screen_triangles;

LANE_INLINE void store_corner(screen_points p, int k, screen_triangles *lanes) {
    store_ints(lanes->x[k], p.x);
    store_ints(lanes->y[k], p.y);
    store_floats(lanes->screen_z[k], p.screen_z);
    lanes->inside[k] = mask_bits(p.inside);
}

/* Loads all but `inside`, which stays in memory as bits. */
LANE_INLINE void load_triangles(const screen_triangles *lanes, screen_points p[3]) {
    UNROLLED_FOR (int k = 0; k < 3; k++)
        p[k] = (screen_points){.x = load_ints(lanes->x[k]),
                               .y = load_ints(lanes->y[k]),
                               .screen_z = load_floats(lanes->screen_z[k])};
}

LANE_INLINE void read_projected(const screen_triangles *lanes, int lane,
                                zt_projected_triangle *projected) {
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        projected->x[k] = lanes->x[k][lane];
        projected->y[k] = lanes->y[k][lane];
        projected->inside[k] = lanes->inside[k] >> lane & 1;
    }
}

#endif
