/* Whether a ray meets a triangle, and what a hit does to the tile.
 *
 * The test is that of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): shear
 * the vertices so that the ray is the origin of a plane, and take the signs of three determinants.
 * Triangles that share a vertex shear it alike and the signs are exact, so nothing slips between
 * them. A ray exactly on an edge goes to one side by the top-left rule, and is never hit twice. */
#ifndef ZT_SIMD_KERNELS_RAYS_HIT_H
#define ZT_SIMD_KERNELS_RAYS_HIT_H

#include "simd/kernels/rays/beam.h"

/* Before any shear, each vertex is scaled along its own line of sight, which changes no sign. One
 * that lands within this many subpixels of the origin is plain: it is divided by its depth, and
 * shearing it is a subtraction. */
#define PLAIN_REACH 0x1p24f

/* The pixel and the fragment in each lane. */
typedef struct fragments {
    vint x, y, tags;
    vfloat levels;
} fragments;

/* A triangle in each lane, seen along that lane's ray. */
typedef struct sheared {
    vfloat x[3], y[3];
} sheared;

/* One lane's exact answer. `weights` are the vertices' scaled depths, or NULL if all are plain. */
bool PER_ISA(hits_exactly)(const zt_placement *placement, const sheared *triangles, int lane,
                           const float *weights);

/* Of the `hits`, those under the tile's ceiling that are not cut out. */
unsigned PER_ISA(filter_hits)(const zt_beam *beam, const zt_placement *placement, unsigned hits,
                              const fragments *found);

/* The bits of the `wanted` lanes that hit a side which is drawn. `edges` get the corners' weights,
 * not yet divided by their sum.
 *
 * Rounding two products cannot swap their order, so a determinant's sign is right unless it is
 * zero. Only then, or if the caller is in doubt, is the exact answer needed. */
LANE_INLINE unsigned test_hits(const zt_placement *placement, const sheared *at, unsigned wanted,
                               const float *doubtful_weights, vfloat edges[3]) {
    UNROLLED for (int k = 0; k < 3; k++) edges[k] =
        at->x[(k + 1) % 3] * at->y[(k + 2) % 3] - at->y[(k + 1) % 3] * at->x[(k + 2) % 3];
    vfloat margin = floats(-1);
    if (placement->keeps_clockwise)
        margin = min_floats(min_floats(edges[0], edges[1]), edges[2]);
    if (placement->keeps_counter_clockwise)
        margin = max_floats(margin, -max_floats(max_floats(edges[0], edges[1]), edges[2]));
    unsigned hits = wanted & mask_bits(less_equal_floats(floats(0), margin));
    unsigned unsure = doubtful_weights ? hits : hits & mask_bits(equal_floats(margin, floats(0)));
    if (__builtin_expect(unsure != 0, 0))
        for (const sheared copy = *at; unsure; unsure &= unsure - 1)
            if (!PER_ISA(hits_exactly)(placement, &copy, lowest_bit(unsure), doubtful_weights))
                hits ^= 1U << lowest_bit(unsure);
    return hits;
}

LANE_INLINE vint keys_of(const zt_beam *beam, vfloat levels) {
    return float_bits(levels) ^ beam->camera->view.key_flip;
}

/* Of the hits whose levels lie in a range. */
LANE_INLINE vint nearest_keys(const zt_beam *beam, vfloat lowest, vfloat highest) {
    const zt_ray_camera *camera = beam->camera;
    return keys_of(beam, clamp_floats(camera->view.perspective ? highest : lowest,
                                      floats(camera->lowest_level), floats(camera->highest_level)));
}

LANE_INLINE int64_t make_sample(int32_t key, int32_t tag) {
    return (int64_t)((uint64_t)key << 32 | (uint32_t)tag);
}

/* Of the `hits`, those that count. */
LANE_INLINE unsigned keep_hits(const zt_beam *beam, const zt_placement *placement, unsigned hits,
                               fragments found) {
    hits &= mask_bits(less_equal_floats(floats(beam->camera->lowest_level), found.levels) &
                      less_equal_floats(found.levels, floats(beam->camera->highest_level)));
    if (__builtin_expect(beam->tile->ceiling || placement->has_cutouts, 0) && hits) {
        const fragments copy = found;
        return PER_ISA(filter_hits)(beam, placement, hits, &copy);
    }
    return hits;
}

/* A cluster's vertices before the camera. Those that are not plain have NaN for a level. */
typedef struct cluster_vertices {
    float placed[3][ZT_CLUSTER_VERTICES];
    float landed[2][ZT_CLUSTER_VERTICES], levels[ZT_CLUSTER_VERTICES];
} cluster_vertices;

/* Casts the rays of some pixels at one triangle, with the rays in the lanes. */
void PER_ISA(cast_at_large)(zt_beam *beam, const zt_placement *placement,
                            const cluster_visit *visit, const cluster_vertices *vertices,
                            int triangle, zt_rectangle pixels);

#endif
