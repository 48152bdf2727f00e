/* Takes a beam down the instance tree, and then down each instance's own hierarchy, near to far. A
 * node's boxes are projected as the rasterizer projects them, and each is left with the pixels
 * whose rays may meet it. A box is skipped if it has none, or if they have all hit something
 * nearer. */
#include "simd/kernels/rays/hidden.h"

/* The rays that may meet each box of a vector. */
typedef struct ray_boxes {
    vfloat low[2], high[2];
    vint nearest_keys;
    vint order_keys; /* the greater is visited first */
    unsigned in_view;
} ray_boxes;

/* A box near the eye has wide bounds about its centre, or none, but may still lie to one side of
 * the rays. A point projects to middle + (x - middle * depth) / depth, so bounds on the numerator
 * and on the depth give a second pair. */
LANE_INLINE void tighten_near_eye(const zt_ray_bounds *rays, const zt_instance_transform *transform,
                                  const box_projections *projected, const vfloat extent[3],
                                  ray_boxes *boxes) {
    const view_points *centre = &projected->centre;
    const vfloat at_front = 1 / max_floats(projected->least_depth, floats(FLT_MIN));
    const vfloat at_back = 1 / projected->greatest_depth;
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        const float middle = 0.5f * (rays->low[k] + rays->high[k]);
        const float widest = fabsf(rays->low[k]) + fabsf(rays->high[k]);
        const vfloat offset = (k ? centre->y : centre->x) - middle * centre->depth;
        const vfloat reach = reach_across(transform, k, floats(middle), extent) +
                             (transform->error[k] + widest * transform->error[2]);
        const vfloat low = offset - reach, high = offset + reach;
        boxes->low[k] =
            max_floats(middle + min_floats(low * at_front, low * at_back), boxes->low[k]);
        boxes->high[k] =
            min_floats(middle + max_floats(high * at_front, high * at_back), boxes->high[k]);
    }
}

/* The rasterizer's bounds on rounding serve rays too. They allow 16 epsilons, of which a vertex and
 * a box use about 8, and shearing a vertex into a ray's frame takes three more roundings. */
LANE_INLINE ray_boxes project_for_rays(const zt_view *view, const zt_ray_bounds *rays,
                                       const zt_instance_transform *transform,
                                       const float centres[3][ZT_NODE_WIDTH],
                                       const float extents[3][ZT_NODE_WIDTH], int first,
                                       unsigned present) {
    vfloat centre[3], extent[3];
    load_axes(centres, first, centre);
    load_axes(extents, first, extent);
    const box_projections projected = project_extents(view, transform, centre, extent);
    ray_boxes boxes = {.nearest_keys = projected.nearest_keys,
                       .in_view = present >> first & ALL_LANES & ~projected.outside};
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        boxes.low[k] = projected.at[k] - projected.reach[k];
        boxes.high[k] = projected.at[k] + projected.reach[k];
    }
    /* Boxes that reach the near plane are all equally near, and go in the order of the node. */
    boxes.order_keys = select_ints(projected.in_front, boxes.nearest_keys,
                                   INT32_MAX - (lane_numbers() + first) * ZT_NODE_WIDTH);
    if (boxes.in_view & projected.near_eye)
        tighten_near_eye(rays, transform, &projected, extent, &boxes);
    return boxes;
}

/* Lists the children that some ray of the beam may meet, and returns how many they are. */
LANE_INLINE int order_children(const zt_beam *beam, const zt_instance_transform *transform,
                               const float centres[3][ZT_NODE_WIDTH],
                               const float extents[3][ZT_NODE_WIDTH], unsigned present,
                               zt_projected_children *children,
                               uint8_t near_to_far[ZT_NODE_WIDTH]) {
    _Alignas(64) int32_t order_keys[ZT_NODE_WIDTH];
    unsigned met = 0;
    int first = 0;
    for (; present >> first; first += LANES) {
        const ray_boxes boxes = project_for_rays(&beam->camera->view, &beam->bounds, transform,
                                                 centres, extents, first, present);
        rectangles pixels;
        const vmask has_rays = pixels_within(beam, boxes.low, boxes.high, &pixels);
        const vmask hidden = less_ints(boxes.nearest_keys, ints(beam->farthest_key));
        store_ints(children->left + first, pixels.low[0]);
        store_ints(children->top + first, pixels.low[1]);
        store_ints(children->right + first, pixels.high[0]);
        store_ints(children->bottom + first, pixels.high[1]);
        store_ints(children->nearest_keys + first, boxes.nearest_keys);
        store_ints(order_keys + first, boxes.order_keys);
        met |= (boxes.in_view & mask_bits(but_not(has_rays, hidden))) << first;
    }
    return sort_near_to_far(order_keys, met, first, near_to_far);
}

static void visit_mesh_node(zt_beam *beam, const zt_instance_transform *transform,
                            const zt_hierarchy *hierarchy, const zt_node *node) {
    zt_projected_children children;
    uint8_t order[ZT_NODE_WIDTH];
    const int count = order_children(beam, transform, node->centre, node->extent,
                                     (1U << zt_child_count(node)) - 1, &children, order);
    for (int k = 0; k < count; k++) {
        const int i = order[k];
        if (k + 1 < count)
            prefetch_child(hierarchy, node, order[k + 1]);
        const zt_rectangle pixels = zt_child_pixels(&children, i);
        if (is_hidden(beam, pixels, children.nearest_keys[i]))
            continue;
        if (zt_is_cluster(node, i)) {
            const cluster_visit visit = {zt_cluster_at(hierarchy, node->child[i]), pixels};
            PER_ISA(cast_at_cluster)(beam, transform, &visit);
        } else if (node->leaf_parents >> i & 1) {
            visit_mesh_node(beam, transform, hierarchy, zt_child_node(hierarchy, node, i));
        } else {
            const zt_instance_transform narrowed = narrow_errors(transform, node, i);
            visit_mesh_node(beam, &narrowed, hierarchy, zt_child_node(hierarchy, node, i));
        }
    }
}

static void cast_at_instance(zt_beam *beam, zt_tree_item item) {
    zt_instance_transform transform;
    zt_place_item(beam->camera->constants, item, &transform);
    visit_mesh_node(beam, &transform, item.hierarchy, item.hierarchy->nodes);
    if (beam->alpha_fragments->count)
        PER_ISA(merge_alpha_fragments)(beam->tile, beam->alpha_fragments);
}

static void visit_tree_node(zt_beam *beam, const zt_instance_tree *tree, int level, size_t index) {
    const zt_frame_constants *constants = beam->camera->constants;
    const zt_tree_node *node = &tree->levels[level][index];
    zt_instance_transform transform;
    zt_place_node(constants, node, &transform);
    zt_projected_children children;
    uint8_t order[ZT_NODE_WIDTH];
    const int count = order_children(beam, &transform, node->centre, node->extent, node->present,
                                     &children, order);
    const size_t first = index * ZT_NODE_WIDTH;
    for (int k = 0; k < count; k++) {
        const int i = order[k];
        if (!level && k + 1 < count)
            zt_prefetch_instance(&constants->instances[tree->items[first + order[k + 1]].instance]);
        if (is_hidden(beam, zt_child_pixels(&children, i), children.nearest_keys[i]))
            continue;
        if (level)
            visit_tree_node(beam, tree, level - 1, first + (size_t)i);
        else
            cast_at_instance(beam, tree->items[first + (size_t)i]);
    }
}

static void cast(zt_beam *beam, const zt_instance_tree *tree) {
    if (tree->count)
        visit_tree_node(beam, tree, tree->root_level, 0);
}

static bool may_hit_below(const zt_ray_camera *camera, const zt_ray_bounds *rays,
                          const zt_instance_tree *tree, int level, size_t index) {
    const zt_tree_node *node = &tree->levels[level][index];
    zt_instance_transform transform;
    zt_place_node(camera->constants, node, &transform);
    for (int first = 0; node->present >> first; first += LANES) {
        ray_boxes boxes = project_for_rays(&camera->view, rays, &transform, node->centre,
                                           node->extent, first, node->present);
        UNROLLED_FOR (int k = 0; k < 2; k++)
            boxes.in_view &= ~mask_bits(less_floats(boxes.high[k], floats(rays->low[k])) |
                                        less_floats(floats(rays->high[k]), boxes.low[k]));
        for (unsigned rest = boxes.in_view << first; rest; rest &= rest - 1)
            if (!level || may_hit_below(camera, rays, tree, level - 1,
                                        index * ZT_NODE_WIDTH + (size_t)lowest_bit(rest)))
                return true;
    }
    return false;
}

static bool may_hit(const zt_ray_camera *camera, const zt_ray_bounds *rays,
                    const zt_instance_tree *tree) {
    return tree->count && may_hit_below(camera, rays, tree, tree->root_level, 0);
}

const zt_ray_kernels PER_ISA(ray_kernels) = {
    .generate_rays = PER_ISA(generate_rays), .cast = cast, .may_hit = may_hit};
