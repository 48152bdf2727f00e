/* The pixels in which boxes can draw and how near, a box to a lane. */
#ifndef ZT_KERNELS_RASTER_BOXES_H
#define ZT_KERNELS_RASTER_BOXES_H

#include "simd/kernels/boxes.h"
#include "simd/kernels/raster/cull.h"

typedef struct screen_boxes {
    pixel_boxes pixels; /* within the scissor */
    vint nearest_keys;
    /* Greater for a nearer centre. A floor or a wall comes close to the eye, though most of it lies
     * behind other things, so centres give a better order to draw in than nearest points do. */
    vint nearness;
    unsigned outside, sampled;
    unsigned compact; /* everything inside needs no clipping and is compact */
} screen_boxes;

LANE_INLINE screen_boxes project_boxes(const zt_culler *culler,
                                       const zt_instance_transform *transform,
                                       const vfloat centre[3], const vfloat extent[3],
                                       unsigned wanted) {
    const zt_view *view = &culler->view;
    const box_projections projected = project_extents(view, transform, centre, extent);
    screen_boxes boxes = {.nearest_keys = projected.nearest_keys,
                          .nearness = -float_bits(max_floats(projected.centre.depth, floats(0))),
                          .outside = projected.outside};
    if (wanted & projected.near_eye) {
        const frustum sides = scissor_frustum(&culler->scissor, transform->error);
        boxes.outside |= past_a_side(view, &sides, transform, projected.centre, extent);
    }
    const vfloat *at = projected.at, *reach = projected.reach;
    const vfloat high = floats(ZT_GUARD_BAND), low = -high;
    const pixel_boxes bounds = {round_to_ints(min_floats(max_floats(at[0] - reach[0], low), high)),
                                round_to_ints(min_floats(max_floats(at[1] - reach[1], low), high)),
                                round_to_ints(max_floats(min_floats(at[0] + reach[0], high), low)),
                                round_to_ints(max_floats(min_floats(at[1] + reach[1], high), low))};
    boxes.pixels = within_scissor(&culler->scissor, sampled_pixels(&culler->scissor, bounds));
    boxes.sampled = wanted & ~boxes.outside & mask_bits(has_pixels(boxes.pixels));
    boxes.outside |= mask_bits(misses_scissor(boxes.pixels));
    boxes.compact =
        mask_bits(projected.in_front & less_floats(projected.greatest_depth, floats(view->far)) &
                  is_compact(bounds));
    return boxes;
}

LANE_INLINE void store_children(const screen_boxes *boxes, int first,
                                zt_projected_children *children) {
    store_ints(children->left + first, boxes->pixels.left);
    store_ints(children->top + first, boxes->pixels.top);
    store_ints(children->right + first, boxes->pixels.right);
    store_ints(children->bottom + first, boxes->pixels.bottom);
    store_ints(children->nearest_keys + first, boxes->nearest_keys);
    store_ints(children->nearness + first, boxes->nearness);
}

/* A vector of a node's children, from the `first`. */
LANE_INLINE screen_boxes project_children(const zt_culler *culler,
                                          const zt_instance_transform *transform,
                                          const zt_node *node, int first) {
    vfloat centre[3], extent[3];
    load_axes(node->centre, first, centre);
    load_axes(node->extent, first, extent);
    const unsigned present = mask_bits(first_lanes(zt_child_count(node) - first));
    return project_boxes(culler, transform, centre, extent, present);
}

#endif
