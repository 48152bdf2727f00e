/* Tests small boxes against the samples in their rectangles, a batch at a time. */
#include "simd/kernels/raster/hiz.h"
#include "simd/kernels/raster/walk.h"

enum { NODES_AHEAD = 4 }; /* leaf parents that are on their way from memory */

enum { PROBE_HEIGHT = LANES > 1 ? 4 : 1 };

/* The top-left corner of each box, of a block's width and a few rows. Its samples settle most
 * boxes, and testing them takes no branch. */
typedef struct corners {
    int32_t rows[PROBE_HEIGHT][BOX_ROOM]; /* offsets among the samples; a box's last row repeats */
    int32_t lanes[BOX_ROOM];              /* a bit for each of a block's that is in the box */
} corners;

/* The lanes of a block's first so many columns. They come in fours, of two columns and two rows. */
LANE_INLINE vint first_columns(vint count) {
    const vint whole = (count >> 1) * 4;
    return ((ints(1) << whole) - 1) | (count & 1) * 5 << whole;
}

LANE_INLINE void find_corners(const box_batch *batch, int i, int last_left, corners *found) {
    const vpair first = bits_pair(load_ints(batch->firsts + i));
    const vpair end = bits_pair(load_ints(batch->ends + i));
    const vint left = min_ints(pair_x(first), ints(last_left));
    vint row = pair_y(first) * ZT_TILE_STRIDE + left;
    const vint last_row = (pair_y(end) - 1) * ZT_TILE_STRIDE + left;
    UNROLLED_FOR (int k = 0; k < PROBE_HEIGHT; k++, row += ZT_TILE_STRIDE)
        store_ints(found->rows[k] + i, min_ints(row, last_row));
    const vint most = ints(BLOCK_WIDTH);
    store_ints(found->lanes + i, first_columns(min_unsigned(pair_x(end) - left, most)) &
                                     ~first_columns(min_unsigned(pair_x(first) - left, most)) &
                                     ALL_LANES);
}

/* Whether something this near could show in a box's corner. */
LANE_INLINE bool corner_may_show(const int64_t *samples, const corners *found, int i,
                                 int32_t nearest_key) {
    vint farthest = ints(INT32_MAX);
    UNROLLED_FOR (int k = 0; k < PROBE_HEIGHT; k += BLOCK_HEIGHT) {
        const ptrdiff_t upper = found->rows[k][i], lower = found->rows[k + BLOCK_HEIGHT - 1][i];
        farthest = min_ints(farthest, block_keys(samples + upper, lower - upper));
    }
    return ~mask_bits(less_ints(ints(nearest_key), farthest)) & (unsigned)found->lanes[i];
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
    corners found;
    for (int i = 0; i < batch->count; i += LANES) {
        find_corners(batch, i, last_left, &found);
        const vpair size = subtract_pairs(bits_pair(load_ints(batch->ends + i)),
                                          bits_pair(load_ints(batch->firsts + i)));
        larger |=
            (uint64_t)mask_bits(but_not(first_lanes(batch->count - i),
                                        both_less(size, pairs(BLOCK_WIDTH + 1, PROBE_HEIGHT + 1))))
            << i;
    }
    for (int i = batch->count; i--;)
        shown = 2 * shown + corner_may_show(tile->samples, &found, i, batch->nearest_keys[i]);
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
