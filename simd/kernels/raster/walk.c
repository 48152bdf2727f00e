/* The prepared front end: walks a hierarchy near to far within one tile, and drops every box that
 * misses the tile, lies between samples or is hidden. */
#include "simd/kernels/raster/walk.h"

zt_outcome PER_ISA(bound_box)(const zt_culler *culler, const zt_instance_transform *transform,
                              const float centre[3], const float extent[3], zt_rectangle *pixels,
                              int32_t *nearest_key) {
    const screen_boxes box = project_boxes(
        culler, transform,
        (const vfloat[3]){floats(centre[0]), floats(centre[1]), floats(centre[2])},
        (const vfloat[3]){floats(extent[0]), floats(extent[1]), floats(extent[2])}, 1);
    *pixels = (zt_rectangle){lane_int(box.pixels.left, 0), lane_int(box.pixels.top, 0),
                             lane_int(box.pixels.right, 0), lane_int(box.pixels.bottom, 0)};
    *nearest_key = lane_int(box.nearest_keys, 0);
    return box.sampled       ? ZT_OUTCOME_BINNED
           : box.outside & 1 ? ZT_OUTCOME_BOX_OUTSIDE
                             : ZT_OUTCOME_BOX_NO_SAMPLE;
}

/* Compact clusters and leaf parents of up to this many pixels are tested in batches. */
enum { BATCHED_AREA = 16 * 16 };

/* A node's children on the screen. Each mask has a bit for each child. */
typedef struct children {
    zt_projected_children boxes;
    unsigned to_visit, by_rays;
} children;

/* Projects a node's children, and picks a way for each that has a sample in its rectangle. Those of
 * a few pixels go to the batch of boxes or by their samples' rays, and the rest are to be visited.
 */
LANE_INLINE void divide_children(walk *w, const zt_instance_transform *transform,
                                 const zt_node *node, children *found) {
    found->to_visit = found->boxes.compact = found->by_rays = 0;
    for (int first = 0; first < ZT_NODE_WIDTH && first < zt_child_count(node); first += LANES) {
        screen_boxes boxes = project_children(&w->context->culler, transform, node, first);
        if (boxes.sampled & ~boxes.compact) {
            boxes.outside |= missed_by_tile(tile_rays_of(w), transform->pivot, node, first);
            boxes.sampled &= ~boxes.outside;
        }
        const pixel_boxes *pixels = &boxes.pixels;
        const vint area = (pixels->right - pixels->left) * (pixels->bottom - pixels->top);
        const unsigned leaf_parents = node->leaf_parents >> first;
        const unsigned fine = boxes.sampled & boxes.compact & sign_bits(area - (BATCHED_AREA + 1)) &
                              (node->clusters >> first | leaf_parents);
        const unsigned by_rays =
            fine & leaf_parents & sign_bits(area * w->context->plane_count - (FEW_SAMPLES + 1));
        count_unsampled(w, node, first, &boxes);
        if (fine != by_rays) {
            add_boxes(&w->boxes, node, first, &boxes, fine ^ by_rays,
                      ints((int32_t)leaf_parents) >> lane_numbers() & 1);
            /* The batch is opened later under one transform, whose errors must hold for all. */
            if (fine & leaf_parents)
                UNROLLED_FOR (int k = 0; k < 3; k++)
                    w->transform.error[k] = transform->error[k] > w->transform.error[k]
                                                ? transform->error[k]
                                                : w->transform.error[k];
        }
        found->by_rays |= by_rays << first;
        store_children(&boxes, first, &found->boxes);
        found->to_visit |= (boxes.sampled & ~fine) << first;
        found->boxes.compact |= boxes.compact << first;
    }
}

void PER_ISA(draw_listed_clusters)(walk *w, int first_new, bool flush) {
    /* Each batch fetches the next one while it is drawn, so only the first needs fetching here. */
    for (int i = first_new; i < w->cluster_count && i < CLUSTER_BATCH; i++)
        prefetch_lines(zt_cluster_memory(w->hierarchy, w->clusters[i]), CLUSTER_LINES);
    int done = 0;
    for (int left; (left = w->cluster_count - done) >= (flush ? 1 : 2 * CLUSTER_BATCH);) {
        const int count = left < CLUSTER_BATCH ? left : CLUSTER_BATCH;
        const uint32_t *next = w->clusters + done;
        PER_ISA(draw_compact_clusters)(w->context, &w->transform, w->hierarchy, next, count, left);
        done += count;
    }
    w->cluster_count -= done;
    if (done)
        memmove(w->clusters, w->clusters + done, (size_t)w->cluster_count * sizeof *w->clusters);
}

/* A triangle of a rare size waits long in its queue. Its samples stay empty meanwhile, so no box
 * behind them counts as hidden. The queues are therefore drawn before a node is tested in full. */
LANE_INLINE bool is_child_hidden(zt_tile_context *context, const zt_node *node,
                                 const zt_projected_children *boxes, int i) {
    const zt_rectangle pixels = zt_child_pixels(boxes, i);
    if (zt_shows_at_middle(&context->planes->tile, pixels, boxes->nearest_keys[i]))
        return false;
    if (!zt_is_cluster(node, i))
        PER_ISA(finish_drawing)(context);
    return PER_ISA(is_hidden)(context, pixels, boxes->nearest_keys[i]);
}

static void visit(walk *w, const zt_instance_transform *transform, const zt_node *node) {
    zt_tile_context *context = w->context;
    const zt_hierarchy *hierarchy = w->hierarchy;
    children found;
    divide_children(w, transform, node, &found);
    if (w->boxes.count >= BOX_BATCH)
        PER_ISA(test_boxes)(w, false);
    for (unsigned rest = found.by_rays; rest; rest &= rest - 1) {
        const int i = lowest_bit(rest);
        PER_ISA(add_sample_rays)(w, node, i, zt_child_pixels(&found.boxes, i));
    }

    uint8_t order[ZT_NODE_WIDTH];
    const int count =
        sort_near_to_far(found.boxes.nearness, found.to_visit, zt_child_count(node), order);
    for (int k = 0; k < count; k++) {
        const int i = order[k];
        if (k + 1 < count)
            prefetch_child(hierarchy, node, order[k + 1]);
        const bool compact = found.boxes.compact >> i & 1;
        if (context->hiz && is_child_hidden(context, node, &found.boxes, i)) {
            if (RARELY(context->culler.counts))
                count_children(w, node, 1U << i, ZT_OUTCOME_BOX_HIDDEN);
        } else if (zt_is_cluster(node, i) && compact) {
            PER_ISA(draw_compact_clusters)(context, transform, hierarchy, &node->child[i], 1, 1);
        } else if (zt_is_cluster(node, i)) {
            const zt_cluster cluster = zt_cluster_at(hierarchy, node->child[i]);
            PER_ISA(draw_any_cluster)(context, transform, &cluster);
        } else if (compact) {
            visit(w, transform, zt_child_node(hierarchy, node, i));
        } else {
            const zt_instance_transform narrowed = narrow_errors(transform, node, i);
            visit(w, &narrowed, zt_child_node(hierarchy, node, i));
        }
    }
}

void PER_ISA(draw_hierarchy)(zt_tile_context *context, const zt_instance_transform *transform,
                             const zt_hierarchy *hierarchy) {
    walk w; /* far too large to clear */
    w.context = context;
    w.hierarchy = hierarchy;
    w.transform = *transform;
    memset(w.transform.error, 0, sizeof w.transform.error);
    w.boxes.count = w.boxes.leaf_parent_count = w.cluster_count = 0;
    w.tile_rays.ready = false;
    w.rays.block_count = w.rays.ray_count = w.rays.node_count = 0;
    visit(&w, transform, hierarchy->nodes);
    if (w.rays.ray_count)
        PER_ISA(test_sample_rays)(&w);
    PER_ISA(test_boxes)(&w, true);
    PER_ISA(draw_listed_clusters)(&w, w.cluster_count, true);
}
