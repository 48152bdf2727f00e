/* A tile's rays in the space of one mesh, where its boxes are aligned with the axes. Testing them
 * there is tighter than going by a box's rectangle on the screen. The rays only cull: what they
 * meet is rasterized as ever, so no sample changes. */
#ifndef ZT_KERNELS_RASTER_TILE_RAYS_H
#define ZT_KERNELS_RASTER_TILE_RAYS_H

#include "simd/kernels/raster/boxes.h"

/* Measured along an axis, forwards or backwards, each ray's point at some depth is at least
 * origin + depth * slope. A box ends at its greatest coordinate that way. So with a negative slope
 * no ray enters the box before that line has fallen to its end, and with a positive one all have
 * left once it has risen to it. 1 / slope stands in the field for that case, and NaN in the other.
 */
typedef struct ray_bound {
    float origin, to_enter, to_leave;
} ray_bound;

typedef struct tile_rays {
    bool ready;          /* the rest is worked out when it is first needed */
    float to_mesh[3][4]; /* from view space to the mesh, relative to the pivot */
    float margin, margin_for_reach;
    ray_bound bounds[3][2]; /* for each axis, forwards and backwards */
} tile_rays;

tile_rays PER_ISA(aim_tile_rays)(const zt_culler *culler, const zt_instance_transform *transform);

/* How far to grow boxes that reach no further than this from the pivot along any axis. It is NaN
 * for those that lie so far out that a test might overflow. */
LANE_INLINE vfloat margins_for(const tile_rays *rays, vfloat reach) {
    return select_floats(less_floats(reach, floats(1e30F)),
                         rays->margin + rays->margin_for_reach * reach, floats(NAN));
}

/* The depths between which rays are inside some bounds. */
typedef struct depth_ranges {
    vfloat enter, leave;
} depth_ranges;

/* The lanes of a vector of a node's children that every ray misses. A long box that lies aslant on
 * the screen misses most of the tiles in its rectangle. All the rays are tested at once by interval
 * arithmetic (Wald, Boulos and Shirley, "Ray Tracing Deformable Scenes Using Dynamic Bounding
 * Volume Hierarchies", ACM Transactions on Graphics 26(1), 2007).
 *
 * The depth at which they enter is not used to hide a box, since rounding can put a sample of a
 * thin large triangle anywhere between the depths of its corners. */
LANE_INLINE unsigned missed_by_tile(const tile_rays *rays, const float pivot[3],
                                    const zt_node *node, int first) {
    vfloat centre[3], extent[3], reach = floats(0);
    load_axes(node->centre, first, centre);
    load_axes(node->extent, first, extent);
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        centre[axis] -= pivot[axis];
        reach = max_floats(abs_floats(centre[axis]) + extent[axis], reach);
    }
    const vfloat margin = margins_for(rays, reach);
    depth_ranges ranges = {floats(0), floats(INFINITY)};
    UNROLLED_FOR (int axis = 0; axis < 3; axis++)
        UNROLLED_FOR (int backwards = 0; backwards < 2; backwards++) {
            const ray_bound *bound = &rays->bounds[axis][backwards];
            const vfloat face =
                (backwards ? -centre[axis] : centre[axis]) + (extent[axis] + margin);
            ranges.enter = max_floats((face - bound->origin) * bound->to_enter, ranges.enter);
            ranges.leave = min_floats((face - bound->origin) * bound->to_leave, ranges.leave);
        }
    return mask_bits(less_floats(ranges.leave, ranges.enter));
}

#endif
