/* Sets up large triangles that need no clipping, a triangle to a lane. */
#ifndef ZT_KERNELS_RASTER_LARGE_SETUP_H
#define ZT_KERNELS_RASTER_LARGE_SETUP_H

#include "simd/kernels/raster/cull.h"

/* The words of a zt_large_triangle, in its order. */
typedef union large_triangles {
    struct {
        vint x[3], y[3], anchor[2];
        vfloat screen_z, slopes[2], least_z, greatest_z;
        vint packed_ids, first_pixel, end_pixel;
    };
    vint words[ZT_LARGE_WORDS];
} large_triangles;

LANE_INLINE unsigned sliver_lanes(const vint x[3], const vint y[3], vfloat area) {
    return thinner_than(ZT_SLIVER_THICKNESS, greatest_of_three(x) - least_of_three(x),
                        greatest_of_three(y) - least_of_three(y), area);
}

/* Returns the lanes among `wanted` that have area and a winding that is kept. `slivers` gets the
 * lanes that are slivers. */
LANE_INLINE unsigned set_up_large(const zt_scissor *image, const zt_instance_transform *transform,
                                  const screen_points p[3], vint packed_ids, unsigned wanted,
                                  zt_counts *counts, large_triangles *t, unsigned *slivers) {
    /* The plane of screen z is anchored at the corner where that is least, so that its small values
     * keep their precision. The corners are rotated to bring that one first. */
    const vmask second = less_floats(p[1].screen_z, p[0].screen_z);
    const vmask third = less_floats(p[2].screen_z, min_floats(p[1].screen_z, p[0].screen_z));
    vint x[3], y[3];
    vfloat z[3];
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const screen_points *next = &p[(k + 1) % 3], *last = &p[(k + 2) % 3];
        x[k] = select_ints(third, last->x, select_ints(second, next->x, p[k].x));
        y[k] = select_ints(third, last->y, select_ints(second, next->y, p[k].y));
        z[k] = select_floats(third, last->screen_z,
                             select_floats(second, next->screen_z, p[k].screen_z));
    }
    /* Sides are under 2^23 subpixels, so the area is exact in double precision. */
    const vdouble x1 = TO_DOUBLES(x[1] - x[0]), y1 = TO_DOUBLES(y[1] - y[0]);
    const vdouble x2 = TO_DOUBLES(x[2] - x[0]), y2 = TO_DOUBLES(y[2] - y[0]);
    const vdouble z1 = TO_DOUBLES(z[1]) - TO_DOUBLES(z[0]),
                  z2 = TO_DOUBLES(z[2]) - TO_DOUBLES(z[0]);
    const vdouble exact_area = x1 * y2 - y1 * x2, reciprocal = 1 / exact_area;
    const vfloat area = NARROW_DOUBLES(exact_area), steepest = floats(ZT_STEEPEST_SLOPE);
    t->slopes[0] =
        clamp_floats(NARROW_DOUBLES((z1 * y2 - z2 * y1) * reciprocal), -steepest, steepest);
    t->slopes[1] =
        clamp_floats(NARROW_DOUBLES((z2 * x1 - z1 * x2) * reciprocal), -steepest, steepest);
    t->screen_z = t->least_z = z[0];
    t->greatest_z = max_floats(z[1], z[2]);
    t->x[0] = t->anchor[0] = x[0];
    t->y[0] = t->anchor[1] = y[0];
    const vmask clockwise = less_floats(floats(0), area);
    UNROLLED_FOR (int k = 1; k < 3; k++) {
        t->x[k] = select_ints(clockwise, x[k], x[3 - k]);
        t->y[k] = select_ints(clockwise, y[k], y[3 - k]);
    }
    const pixel_boxes pixels = within_scissor(image, sampled_pixels(image, bounds_of_corners(p)));
    t->packed_ids = packed_ids;
    t->first_pixel = pair_bits(make_pairs(pixels.left, pixels.top));
    t->end_pixel = pair_bits(make_pairs(pixels.right, pixels.bottom));
    *slivers = sliver_lanes(x, y, area);
    return cull_by_winding(transform, mask_bits(clockwise), mask_bits(less_floats(area, floats(0))),
                           wanted, counts);
}

/* A sliver's pixels are not kept, since it finds them from its corners. */
enum { SLIVER_WORDS = ZT_LARGE_WORDS - 2 };

LANE_INLINE void queue_slivers(zt_tile_context *context, const large_triangles *t, unsigned lanes) {
    zt_slivers *slivers = &context->slivers;
    const vpacker how = packer(lanes);
    const int at = slivers->count;
    UNROLLED_FOR (int i = 0; i < SLIVER_WORDS; i++)
        store_packed(slivers->words[i] + at, how, t->words[i]);
    slivers->count = at + count_bits(lanes);
    if (slivers->count >= LANES)
        PER_ISA(draw_slivers)(context);
}

LANE_INLINE void store_large(const large_triangles *t, zt_large_triangle triangles[LANES]) {
    UNROLLED_FOR (int first = 0; first < ZT_LARGE_WORDS; first += 4) {
        char *rows[LANES];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            rows[lane] = (char *)&triangles[lane] + (size_t)first * sizeof(int32_t);
        store_rows(rows, t->words + first);
    }
}

#endif
