/* The rare sides of a hit: a ray on an edge, a ceiling, and cut-outs. */
#include "simd/kernels/rays/hit.h"

static int sign_of(double value) { return (value > 0) - (value < 0); }

bool PER_ISA(hits_exactly)(const zt_placement *placement, const sheared *triangles, int lane,
                           const float *weights) {
    int signs = 0;
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        const int from = (k + 1) % 3, to = (k + 2) % 3;
        const double from_x = lane_float(triangles->x[from], lane);
        const double from_y = lane_float(triangles->y[from], lane);
        const double to_x = lane_float(triangles->x[to], lane);
        const double to_y = lane_float(triangles->y[to], lane);
        /* Products of floats are exact as doubles. On the edge, the ray counts as moved a little to
         * the right, and far less downwards. */
        const double edge = from_x * to_y - from_y * to_x;
        signs += sign_of(edge != 0 ? edge : from_y != to_y ? from_y - to_y : to_x - from_x);
        depth += edge * (weights ? weights[k] : 1);
    }
    const bool drawn =
        signs == 3 ? placement->keeps_clockwise : signs == -3 && placement->keeps_counter_clockwise;
    return drawn && (!weights || depth * signs > 0);
}

unsigned PER_ISA(filter_hits)(const zt_beam *beam, const zt_placement *placement, unsigned hits,
                              const fragments *found) {
    const zt_tile *tile = beam->tile;
    const zt_rectangle *region = &beam->pixels;
    int32_t x[16] = {0}, y[16] = {0}, keys[16], tags[16] = {0};
    store_ints(x, found->x);
    store_ints(y, found->y);
    store_ints(keys, keys_of(beam, found->levels));
    store_ints(tags, found->tags);
    for (unsigned rest = hits; rest; rest &= rest - 1) {
        const int i = lowest_bit(rest);
        const ptrdiff_t at = (ptrdiff_t)y[i] * ZT_TILE_STRIDE + x[i];
        const int64_t sample = make_sample(keys[i], tags[i]);
        const bool inside = x[i] >= region->left && x[i] < region->right && y[i] >= region->top &&
                            y[i] < region->bottom;
        if (!inside || sample <= tile->samples[at] ||
            (tile->ceiling && sample >= tile->ceiling[at]))
            hits ^= 1U << i;
    }
    if (hits && placement->has_cutouts && tile->alpha_test)
        hits &= tile->alpha_test(tile, hits, x, y, tags);
    return hits;
}
