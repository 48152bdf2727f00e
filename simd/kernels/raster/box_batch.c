/* Tests small boxes against the samples in their rectangles, a batch at a time. */
#include "simd/kernels/raster/hiz.h"
#include "simd/kernels/raster/walk.h"

enum { NODES_AHEAD = 4 }; /* leaf parents that are on their way from memory */

enum { PROBE_HEIGHT = LANES > 1 ? 4 : 1 };

/* Whether something this near could show in a box's corner, of a block's width and a few rows. That
 * settles most boxes, and takes no branch. */
LANE_INLINE bool corner_may_show(const int64_t *samples, int last_left, zt_rectangle box,
                                 int32_t nearest_key) {
    /* The lanes of a block's first so many columns. */
    static const uint16_t columns[9] = {0, 0x5, 0xF, 0x5F, 0xFF, 0x5FF, 0xFFF, 0x5FFF, 0xFFFF};
    const int left = box.left < last_left ? box.left : last_left,
              last_row = box.bottom - box.top - 1;
    const int64_t *corner = samples + box.top * ZT_TILE_STRIDE + left;
    vint farthest = ints(INT32_MAX);
    UNROLLED_FOR (int row = 0; row < PROBE_HEIGHT; row += BLOCK_HEIGHT) {
        const int upper = row < last_row ? row : last_row,
                  lower = row + 1 < last_row ? row + 1 : last_row;
        farthest = min_ints(farthest, block_keys(corner + upper * ZT_TILE_STRIDE,
                                                 (lower - upper) * ZT_TILE_STRIDE));
    }
    const int right = box.right - left < BLOCK_WIDTH ? box.right - left : BLOCK_WIDTH;
    return ~mask_bits(less_ints(ints(nearest_key), farthest)) & columns[right] &
           ~columns[box.left - left] & ALL_LANES;
}

LANE_INLINE zt_rectangle box_at(const box_batch *batch, int i) {
    return (zt_rectangle){batch->firsts[i] & 0xFFFF, batch->firsts[i] >> 16,
                          batch->ends[i] & 0xFFFF, batch->ends[i] >> 16};
}

/* A bit for each box that may show in some plane. */
LANE_INLINE uint64_t boxes_that_may_show(const zt_tile_context *context, const box_batch *batch) {
    const zt_tile *tile = &context->planes->tile;
    /* Another thread may be drawing what lies further right. */
    const int last_left = ((tile->region.right + BLOCK_WIDTH - 1) & -BLOCK_WIDTH) - BLOCK_WIDTH;
    uint64_t shown = 0, larger = 0;
    for (int i = batch->count; i--;)
        shown = 2 * shown +
                corner_may_show(tile->samples, last_left, box_at(batch, i), batch->nearest_keys[i]);
    for (int i = 0; i < batch->count; i += LANES) {
        const vpair size = subtract_pairs(bits_pair(load_ints(batch->ends + i)),
                                          bits_pair(load_ints(batch->firsts + i)));
        larger |=
            (uint64_t)mask_bits(but_not(first_lanes(batch->count - i),
                                        both_less(size, pairs(BLOCK_WIDTH + 1, PROBE_HEIGHT + 1))))
            << i;
    }
    /* That corner was the whole of the smaller boxes, in the first plane. */
    for (int plane = 0; plane < context->plane_count; plane++) {
        const uint64_t unsettled = plane ? ((uint64_t)1 << batch->count) - 1 : larger;
        for (uint64_t open = unsettled & ~shown; open; open &= open - 1) {
            const int i = __builtin_ctzll(open);
            shown |= (uint64_t)any_sample_behind(&context->planes[plane].tile, box_at(batch, i),
                                                 batch->nearest_keys[i])
                     << i;
        }
    }
    return shown;
}

static void count_hidden(const walk *w, uint64_t hidden) {
    for (; hidden; hidden &= hidden - 1) {
        const int i = __builtin_ctzll(hidden);
        const uint32_t child = w->boxes.children[i];
        w->context->culler.counts->outcomes[ZT_OUTCOME_BOX_HIDDEN] +=
            w->boxes.nearest_keys[i] & 1
                ? zt_node_at(w->hierarchy, child)->triangles
                : (uint32_t)zt_cluster_at(w->hierarchy, child).triangle_count;
    }
}

/* Moves the boxes that may show to the lists of clusters and of leaf parents. */
static void sort_out_boxes(walk *w) {
    box_batch *batch = &w->boxes;
    const uint64_t present = ((uint64_t)1 << batch->count) - 1;
    const uint64_t shown = w->context->hiz ? boxes_that_may_show(w->context, batch) : present;
    if (RARELY(w->context->culler.counts))
        count_hidden(w, present & ~shown);
    const int first_cluster = w->cluster_count, first_leaf_parent = batch->leaf_parent_count;
    for (int i = 0; i < batch->count; i += LANES) {
        const vint children = load_ints(batch->children + i);
        const unsigned lanes = (unsigned)(shown >> i) & ALL_LANES;
        const unsigned nodes = lanes & sign_bits(load_ints(batch->nearest_keys + i) << 31);
        store_packed(w->clusters + w->cluster_count, packer(lanes ^ nodes), children);
        store_packed(batch->leaf_parents + batch->leaf_parent_count, packer(nodes), children);
        w->cluster_count += count_bits(lanes ^ nodes);
        batch->leaf_parent_count += count_bits(nodes);
    }
    for (int i = first_leaf_parent; i < batch->leaf_parent_count && i < NODES_AHEAD; i++)
        prefetch_lines(zt_node_at(w->hierarchy, batch->leaf_parents[i]), NODE_LINES);
    batch->count = 0;
    PER_ISA(draw_listed_clusters)(w, first_cluster, false);
}

/* What is inside a compact box is compact. */
LANE_INLINE void open_leaf_parents(walk *w, bool perspective) {
    box_batch *batch = &w->boxes;
    zt_culler culler = w->context->culler;
    const zt_instance_transform transform = w->transform;
    culler.view.perspective = perspective;
    int done = 0;
    for (; done < batch->leaf_parent_count && batch->count < BOX_BATCH; done++) {
        if (done + NODES_AHEAD < batch->leaf_parent_count)
            prefetch_lines(zt_node_at(w->hierarchy, batch->leaf_parents[done + NODES_AHEAD]),
                           NODE_LINES);
        const zt_node *node = zt_node_at(w->hierarchy, batch->leaf_parents[done]);
        for (int first = 0; first < zt_child_count(node); first += LANES) {
            const screen_boxes boxes = project_children(&culler, &transform, node, first);
            add_boxes(batch, node, first, &boxes, boxes.sampled, ints(0));
            count_unsampled(w, node, first, &boxes);
        }
    }
    batch->leaf_parent_count -= done;
    memmove(batch->leaf_parents, batch->leaf_parents + done,
            (size_t)batch->leaf_parent_count * sizeof *batch->leaf_parents);
}

void PER_ISA(test_boxes)(walk *w, bool flush) {
    const box_batch *batch = &w->boxes;
    while (batch->count >= (flush ? 1 : BOX_BATCH) || batch->leaf_parent_count) {
        if (batch->count >= BOX_BATCH || !batch->leaf_parent_count)
            sort_out_boxes(w);
        else if (w->context->culler.view.perspective)
            open_leaf_parents(w, true);
        else
            open_leaf_parents(w, false);
    }
}
