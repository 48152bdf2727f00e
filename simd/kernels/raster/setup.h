/* Sets compact triangles up for coverage and depth, a triangle to a lane.
 *
 * Coverage uses edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization", SIGGRAPH
 * 1988). An edge's function at a sample is dot(normal, sample - a point of the edge), where the
 * normal points into the triangle and is as long as the edge. So it is zero on the edge, positive
 * inside, and at the opposite corner twice the triangle's area. The three functions always add up
 * to that, and divided by it they are the sample's barycentric weights. Corners and samples are
 * whole subpixels, so all of this is exact in integers. */
#ifndef ZT_KERNELS_RASTER_SETUP_H
#define ZT_KERNELS_RASTER_SETUP_H

#include "simd/kernels/raster/queue.h"

/* The edge functions that weigh corners 1 and 2 are dot(normals[k], sample) + constants[k]. The one
 * for corner 0 is what they leave of `total`. A sample is covered where none is negative. */
typedef struct triangle_setups {
    vpair normals[2];
    vint constants[2], total;
    vfloat screen_z;    /* where both functions, with their biases, are zero */
    vfloat z_slopes[2]; /* for each unit of a function */
    vint packed_ids;
} triangle_setups;

LANE_INLINE void swap_corners(compact_triangles *t, vmask where, int a, int b) {
    const vpair corner = t->corners[a];
    const vfloat screen_z = t->screen_z[a];
    t->corners[a] = select_pairs(where, t->corners[b], corner);
    t->corners[b] = select_pairs(where, corner, t->corners[b]);
    t->screen_z[a] = select_floats(where, t->screen_z[b], screen_z);
    t->screen_z[b] = select_floats(where, screen_z, t->screen_z[b]);
}

/* The fill rule. A sample exactly on an edge belongs to the triangle only if that is a left edge,
 * whose inward normal has a positive x, or a top edge, where x is zero and y is positive. Any other
 * edge gets a bias of -1, which turns its "not negative" into "positive". Since |y| is under 2^14,
 * the number x * 2^14 + y is positive in just those two cases. */
LANE_INLINE vint fill_bias(vpair normal) {
    return (dot_pairs(normal, pairs(1 << 14, 1)) - 1) >> 31;
}

LANE_INLINE triangle_setups set_up(compact_triangles t) {
    /* Corner 0 becomes the one of least screen z. Interpolating from there adds only positive
     * terms, so nothing cancels and the result is within a few roundings of the truth. */
    swap_corners(&t, less_floats(t.screen_z[1], t.screen_z[0]), 0, 1);
    swap_corners(&t, less_floats(t.screen_z[2], t.screen_z[0]), 0, 2);
    /* The other two are put in clockwise order, so that the normals point inwards. */
    const vint signed_area = dot_pairs(perpendiculars(subtract_pairs(t.corners[1], t.corners[0])),
                                       subtract_pairs(t.corners[2], t.corners[0]));
    swap_corners(&t, less_ints(signed_area, ints(0)), 1, 2);
    const vint area = max_ints(signed_area, -signed_area);
    const vfloat reciprocal = 1.0F / to_floats(area);

    triangle_setups s = {.normals = {perpendiculars(subtract_pairs(t.corners[0], t.corners[2])),
                                     perpendiculars(subtract_pairs(t.corners[1], t.corners[0]))},
                         .screen_z = t.screen_z[0],
                         .packed_ids = t.packed_ids};
    /* The three normals add up to zero, and `total` takes all three biases. */
    s.total = area + fill_bias(subtract_pairs(pairs(0, 0), add_pairs(s.normals[0], s.normals[1])));
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        const vint bias = fill_bias(s.normals[k]);
        s.constants[k] = bias - dot_pairs(s.normals[k], t.corners[0]);
        s.total += bias;
        s.z_slopes[k] = (t.screen_z[k + 1] - t.screen_z[0]) * reciprocal;
        /* A biased function is 1 too low everywhere, which would make screen z one slope too low.
         * Adding that slope here cancels it. The bias is all ones or zero, and so is a mask. */
        s.screen_z += bits_float(float_bits(s.z_slopes[k]) & bias);
    }
    return s;
}

/* The depth keys where the two edge functions have these values. */
LANE_INLINE vint keys_at(const triangle_setups *s, vint first, vint second, int32_t key_flip) {
    return float_bits(s->screen_z +
                      (to_floats(first) * s->z_slopes[0] + to_floats(second) * s->z_slopes[1])) ^
           key_flip;
}

/* For samples that are listed with their triangle's lane in the low bits of `whose`. */
LANE_INLINE vfloat own_floats(vfloat values, vint whose) {
    return bits_float(permute_ints(float_bits(values), whose));
}

/* Their depth keys, at `step` from where the two edge functions have the values `at_start`. */
LANE_INLINE vint listed_keys(const triangle_setups *s, const vint at_start[2], vint whose,
                             vpair step, int32_t key_flip) {
    triangle_setups own = {.screen_z = own_floats(s->screen_z, whose)};
    vint values[2];
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        values[k] =
            dot_pairs(permute_pairs(s->normals[k], whose), step) + permute_ints(at_start[k], whose);
        own.z_slopes[k] = own_floats(s->z_slopes[k], whose);
    }
    return keys_at(&own, values[0], values[1], key_flip);
}

#endif
