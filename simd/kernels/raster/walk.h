/* The state of a walk down one instance's hierarchy, within one tile.
 *
 * Large boxes are visited near to far, one at a time (walk.c). Boxes of a few pixels are too many
 * for that, and seldom hide their neighbours, so they go through lists in no particular order. They
 * are tested in batches, and what they lead to is fetched from memory while it waits. One list
 * tests boxes by their rectangles on the screen (box_batch.c). The other is for nodes that hold
 * only a few samples, and tests those samples' rays against the clusters (sample_rays.c). */
#ifndef ZT_KERNELS_RASTER_WALK_H
#define ZT_KERNELS_RASTER_WALK_H

#include "simd/kernels/raster/tile_rays.h"

enum { BOX_BATCH = 32, BOX_ROOM = BOX_BATCH + 2 * ZT_NODE_WIDTH };

/* Compact clusters and leaf parents that have a sample in their rectangle, yet to be tested. */
typedef struct box_batch {
    int32_t firsts[BOX_ROOM], ends[BOX_ROOM]; /* pixels, as pairs */
    /* The lowest bit of a key says whether the box is a leaf parent. Keys are first rounded up to
     * even numbers, so that this never moves a box farther away. */
    int32_t nearest_keys[BOX_ROOM];
    uint32_t children[BOX_ROOM];
    int count;
    uint32_t leaf_parents[BOX_ROOM]; /* that may show, and are yet to be opened */
    int leaf_parent_count;
} box_batch;

/* A leaf parent goes by its samples' rays if its rectangle holds no more of them than this. */
enum { FEW_SAMPLES = 16 };

enum { RAY_BATCH = 32, BLOCK_ROOM = RAY_BATCH + FEW_SAMPLES + 1 };

/* The rays of a block of samples. The ray reaches origin + depth * direction, from the pivot. */
typedef struct ray_block {
    vfloat origin[3], direction[3], inverse[3];
    vfloat farthest; /* the depth beyond which nothing can show */
} ray_block;

typedef struct ray_batch {
    ray_block blocks[BLOCK_ROOM];
    uint8_t block_nodes[BLOCK_ROOM];  /* which of `nodes` each block is for */
    int32_t rays[BLOCK_ROOM + LANES]; /* that meet their node's box: block * LANES + lane */
    const zt_node *nodes[BLOCK_ROOM];
    float margins[BLOCK_ROOM];
    int block_count, ray_count, node_count;
} ray_batch;

typedef struct walk {
    ray_batch rays;
    tile_rays tile_rays;
    zt_tile_context *context;
    const zt_hierarchy *hierarchy;
    zt_instance_transform transform; /* with errors that hold for every leaf parent in `boxes` */
    box_batch boxes;
    /* Compact clusters that may show. */
    uint32_t clusters[2 * CLUSTER_BATCH + BLOCK_ROOM * ZT_NODE_WIDTH];
    int cluster_count;
} walk;

LANE_INLINE const tile_rays *tile_rays_of(walk *w) {
    if (RARELY(!w->tile_rays.ready))
        w->tile_rays = PER_ISA(aim_tile_rays)(&w->context->culler, &w->transform);
    return &w->tile_rays;
}

/* There is room for one node's children between calls of test_boxes. */
LANE_INLINE void add_boxes(box_batch *batch, const zt_node *node, int first,
                           const screen_boxes *boxes, unsigned lanes, vint is_leaf_parent) {
    const vpacker how = packer(lanes);
    const int at = batch->count;
    store_packed(batch->firsts + at, how,
                 pair_bits(make_pairs(boxes->pixels.left, boxes->pixels.top)));
    store_packed(batch->ends + at, how,
                 pair_bits(make_pairs(boxes->pixels.right, boxes->pixels.bottom)));
    store_packed(batch->nearest_keys + at, how, ((boxes->nearest_keys + 1) & ~1) | is_leaf_parent);
    store_packed(batch->children + at, how, load_ints(node->child + first));
    batch->count = at + count_bits(lanes);
}

/* box_batch.c. Works off whole batches, or with `flush` everything. */
void PER_ISA(test_boxes)(walk *w, bool flush);

/* sample_rays.c. The first takes a child of a node that is a leaf parent, with its pixels. */
void PER_ISA(add_sample_rays)(walk *w, const zt_node *node, int child, zt_rectangle pixels);
void PER_ISA(test_sample_rays)(walk *w);

/* walk.c. Draws the listed clusters, of which those from `first_new` on have just been added.
 * Unless it is to be flushed, the list keeps a batch that is on its way from memory. */
void PER_ISA(draw_listed_clusters)(walk *w, int first_new, bool flush);

/* Adds the triangles under some of a node's children to an outcome. */
static inline void count_children(const walk *w, const zt_node *node, unsigned which,
                                  zt_outcome outcome) {
    for (which &= (1U << zt_child_count(node)) - 1; which; which &= which - 1)
        w->context->culler.counts->outcomes[outcome] +=
            zt_child_triangles(w->hierarchy, node, lowest_bit(which));
}

LANE_INLINE void count_unsampled(const walk *w, const zt_node *node, int first,
                                 const screen_boxes *boxes) {
    if (RARELY(w->context->culler.counts)) {
        count_children(w, node, boxes->outside << first, ZT_OUTCOME_BOX_OUTSIDE);
        count_children(w, node, (ALL_LANES & ~boxes->outside & ~boxes->sampled) << first,
                       ZT_OUTCOME_BOX_NO_SAMPLE);
    }
}

#endif
