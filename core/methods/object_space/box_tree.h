/* A binary tree of boxes in image space, which finds the few things worth comparing. */
#ifndef ZT_METHODS_OBJECT_SPACE_BOX_TREE_H
#define ZT_METHODS_OBJECT_SPACE_BOX_TREE_H

#include "methods/object_space/collect.h"

#include <math.h>
#include <ztile/geometry.h>

enum { ZT_BOX_TREE_DEPTH = 80 };

typedef struct zt_box {
    float min[3], max[3];
} zt_box;

/* A node, or one of the items that the leaves hold. */
typedef struct zt_box_entry {
    zt_box box;
    uint32_t first; /* an item's number, a leaf's first item, or the first of two children */
    uint32_t count; /* of a leaf's items; otherwise 0 */
} zt_box_entry;

typedef struct zt_box_tree {
    zt_box_entry *items, *nodes; /* node 0 is the root, unless there are no items */
    size_t item_count, node_count;
} zt_box_tree;

/* Around the corners and `pixels` beyond them, rounded outwards. */
zt_box zt_box_around(zt_facet facet, double pixels);

typedef zt_box zt_box_of(const void *context, size_t item);

/* The tree is to be released even if this fails. */
zt_status zt_box_tree_build(zt_box_tree *tree, size_t count, zt_box_of *box_of, const void *context,
                            int threads);
void zt_box_tree_release(zt_box_tree *tree);

typedef zt_status zt_pair_finder(const void *context, uint32_t a, uint32_t b, zt_list *found);

/* Collects over each pair of items whose boxes meet: on the image, or if `in_space`, in z too. */
zt_status zt_box_tree_pairs(const zt_box_tree *tree, bool in_space, int threads,
                            zt_pair_finder *find, const void *context, size_t item_size,
                            zt_list *list);

static inline bool zt_boxes_meet(const zt_box *a, const zt_box *b) {
    int meet = 1;
    for (int axis = 0; axis < 3; axis++)
        meet &= (a->min[axis] <= b->max[axis]) & (b->min[axis] <= a->max[axis]);
    return meet;
}

static inline zt_box zt_box_at_any_depth(zt_box box) {
    box.min[2] = -INFINITY;
    box.max[2] = INFINITY;
    return box;
}

/* A search for the items that meet a box and come near a segment in it. */
typedef struct zt_box_search {
    const zt_box_tree *tree;
    zt_box box;
    double a, b, c, reach; /* on the segment's line, a x + b y + c is 0 */
    uint32_t item, end;
    int depth;
    uint32_t stack[ZT_BOX_TREE_DEPTH + 1];
} zt_box_search;

/* Finds what comes within `pixels` of a segment in the image, and has some z within the bounds. */
void zt_box_search_start(zt_box_search *search, const zt_box_tree *tree, zt_segment segment,
                         double pixels, double nearest, double farthest);
bool zt_box_search_next(zt_box_search *search, uint32_t *item);

#endif
