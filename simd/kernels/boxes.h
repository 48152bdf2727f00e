/* What every walk down a hierarchy does with a node's boxes, whether it rasterizes or casts rays:
 * it projects them, a box to a lane, visits them near to far, and skips those that are hidden.
 * Every bound allows for rounding, and a NaN makes it wider, never narrower. */
#ifndef ZT_KERNELS_BOXES_H
#define ZT_KERNELS_BOXES_H

#include "simd/kernels/raster/transform.h"

/* How far row . position strays from its value at the box's centre. */
LANE_INLINE vfloat reach_along(const vfloat row[3], const vfloat extent[3]) {
    return abs_floats(row[0]) * extent[0] + abs_floats(row[1]) * extent[1] +
           abs_floats(row[2]) * extent[2];
}

/* The same for coordinate - at * depth, which is zero on the plane that projects to `at`. */
LANE_INLINE vfloat reach_across(const zt_instance_transform *transform, int axis, vfloat at,
                                const vfloat extent[3]) {
    const float *row = transform->rows[axis], *depth = transform->rows[2];
    const vfloat across[3] = {row[0] - at * depth[0], row[1] - at * depth[1],
                              row[2] - at * depth[2]};
    return reach_along(across, extent);
}

/* For boxes too near the eye for their projection to say much. */
static inline unsigned past_a_side(const zt_view *view, const frustum *bounds,
                                   const zt_instance_transform *transform, view_points centre,
                                   const vfloat extent[3]) {
    unsigned past = 0;
    UNROLLED_FOR (int side = 0; side < 4; side++) {
        const vfloat reach = reach_across(transform, side % 2, floats(bounds->sides[side]), extent);
        const vfloat distance = past_side(view, bounds, side, centre);
        past |= mask_bits(less_floats(reach, distance) &
                          less_floats(distance, floats(__builtin_inff())));
    }
    return past;
}

typedef struct box_projections {
    view_points centre;
    vfloat at[2], reach[2]; /* a box lies within at +- reach on the screen, in subpixels */
    vfloat least_depth, greatest_depth;
    vint nearest_keys;
    vmask in_front;    /* of the depth at which triangles are clipped */
    unsigned outside;  /* the near and far planes */
    unsigned near_eye; /* too near for `reach` to say much */
} box_projections;

LANE_INLINE box_projections project_extents(const zt_view *view,
                                            const zt_instance_transform *transform,
                                            const vfloat centre[3], const vfloat extent[3]) {
    const float *depth_row = transform->rows[2], *error = transform->error;
    const view_points c = to_view(transform, centre[0], centre[1], centre[2]);
    const vfloat depth_reach =
        reach_along(
            (const vfloat[3]){floats(depth_row[0]), floats(depth_row[1]), floats(depth_row[2])},
            extent) +
        error[2];
    const vfloat least_depth = c.depth - depth_reach, greatest_depth = c.depth + depth_reach;
    box_projections boxes = {.centre = c,
                             .at = {c.x, c.y},
                             .least_depth = least_depth,
                             .greatest_depth = greatest_depth,
                             .in_front =
                                 less_floats(floats(transform->least_unclipped_depth), least_depth),
                             .outside = mask_bits(less_floats(greatest_depth, floats(view->near)) |
                                                  less_floats(floats(view->far), least_depth))};
    vfloat nearest_z = max_floats(least_depth, floats(view->near));
    if (view->perspective) {
        nearest_z = 1.0F / nearest_z;
        const vfloat screen_z = 1.0F / c.depth;
        UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
            const vfloat at = boxes.at[axis] *= screen_z;
            const vfloat across = reach_across(transform, axis, at, extent) +
                                  (abs_floats(at) * error[2] + error[axis]);
            boxes.reach[axis] =
                select_floats(boxes.in_front, across * nearest_z, floats(__builtin_inff()));
        }
        boxes.near_eye = ~boxes.outside & ~mask_bits(less_floats(depth_reach * 4, c.depth));
    } else {
        UNROLLED_FOR (int axis = 0; axis < 2; axis++)
            boxes.reach[axis] = reach_across(transform, axis, floats(0), extent) + error[axis];
    }
    boxes.nearest_keys = (float_bits(nearest_z) ^ view->key_flip) + ZT_KEY_SLACK;
    return boxes;
}

/* A vector of a node's centres or extents, from the `first` child. */
LANE_INLINE void load_axes(const float from[3][ZT_NODE_WIDTH], int first, vfloat axes[3]) {
    UNROLLED_FOR (int axis = 0; axis < 3; axis++)
        axes[axis] = load_floats(from[axis] + first);
}

/* Sorts by counting, for each child, those that are nearer. That takes no branch. Each child's
 * number replaces the low bits of its nearness, so that no two are equal. */
LANE_INLINE int sort_near_to_far(const int32_t nearness[ZT_NODE_WIDTH], unsigned which, int count,
                                 uint8_t order[ZT_NODE_WIDTH]) {
    _Alignas(64) int32_t keys[ZT_NODE_WIDTH];
    for (int first = 0; first < count; first += LANES)
        store_ints(keys + first,
                   (load_ints(nearness + first) & -ZT_NODE_WIDTH) | (lane_numbers() + first));
    int sorted = 0;
    for (unsigned rest = which; rest; rest &= rest - 1, sorted++) {
        const int i = lowest_bit(rest);
        unsigned nearer = 0;
        for (int first = 0; first < count; first += LANES)
            nearer |= mask_bits(less_ints(ints(keys[i]), load_ints(keys + first))) << first;
        order[__builtin_popcount(nearer & which)] = (uint8_t)i;
    }
    return sorted;
}

LANE_INLINE void prefetch_child(const zt_hierarchy *hierarchy, const zt_node *node, int i) {
    prefetch_lines(zt_is_cluster(node, i)
                       ? (const void *)zt_cluster_memory(hierarchy, node->child[i])
                       : zt_node_at(hierarchy, node->child[i]),
                   NODE_LINES);
}

/* The errors for one child alone. Those of a whole mesh can be far too wide for a part that is near
 * the eye, or of no use at all if one vertex lies far out. */
static inline zt_instance_transform narrow_errors(const zt_instance_transform *transform,
                                                  const zt_node *node, int i) {
    zt_instance_transform narrowed = *transform;
    zt_bound_errors((const float[3]){node->centre[0][i], node->centre[1][i], node->centre[2][i]},
                    (const float[3]){node->extent[0][i], node->extent[1][i], node->extent[2][i]},
                    &narrowed);
    return narrowed;
}

/* Whether something this near could show at any of the pixels. */
LANE_INLINE bool any_sample_behind(const zt_tile *tile, zt_rectangle pixels, int32_t nearest_key) {
    const int left = pixels.left & -BLOCK_WIDTH, top = pixels.top & -BLOCK_HEIGHT;
    for (int x = left; x < pixels.right; x += BLOCK_WIDTH) {
        const vint columns = block_columns() + x;
        const vint beside = (columns - pixels.left) | (pixels.right - 1 - columns);
        vint hidden = ints(-1);
        for (int y = top; y < pixels.bottom; y += BLOCK_HEIGHT) {
            const vint rows = block_rows() + y;
            const vint keys = block_keys(tile->samples + y * ZT_TILE_STRIDE + x, ZT_TILE_STRIDE);
            hidden &= (nearest_key - keys) | (rows - pixels.top) | (pixels.bottom - 1 - rows);
            if (LANES == 1 && sign_bits(~hidden))
                break;
        }
        if (sign_bits(~(hidden | beside)))
            return true;
    }
    return false;
}

#endif
