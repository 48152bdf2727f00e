/* Projects the boxes of one node of an instance tree. */
#include "simd/kernels/raster/boxes.h"

int PER_ISA(project_tree_node)(const zt_culler *culler, const zt_tree_node *node,
                               zt_projected_children *children,
                               uint8_t near_to_far[ZT_NODE_WIDTH]) {
    zt_instance_transform transform;
    zt_place_node(culler->constants, node, &transform);
    children->sampled = children->outside = children->compact = 0;
    for (int first = 0; first < ZT_NODE_WIDTH; first += LANES) {
        vfloat centre[3], extent[3];
        load_axes(node->centre, first, centre);
        load_axes(node->extent, first, extent);
        const unsigned present = node->present >> first & ALL_LANES;
        const screen_boxes boxes = project_boxes(culler, &transform, centre, extent, present);
        store_children(&boxes, first, children);
        children->sampled |= boxes.sampled << first;
        children->outside |= (boxes.outside & present) << first;
        children->compact |= boxes.compact << first;
    }
    return sort_near_to_far(children->nearness, children->sampled, ZT_NODE_WIDTH, near_to_far);
}
