/* A 16-wide bounding volume hierarchy over instances, in world space. It is the top level of a
 * two-level hierarchy, whose bottom level is each mesh's own (clusters.h).
 *
 * The tree needs no links. Its items are sorted so that neighbours in the list are near each other
 * in space. Leaf i holds the items from 16 i on, and node i of each higher level holds the nodes
 * from 16 i on of the level below. */
#ifndef ZT_SIMD_INSTANCE_TREE_H
#define ZT_SIMD_INSTANCE_TREE_H

#include "simd/clusters.h"
#include "simd/frame.h"

enum { ZT_TREE_LEVELS = 7 }; /* enough for 2^28 items */

typedef struct zt_tree_item {
    const zt_hierarchy *hierarchy; /* of the instance's mesh; not to be read once it is removed */
    uint32_t instance;
} zt_tree_item;

/* Each node measures its children's boxes from an origin of its own, so that floats suffice however
 * large the world is. The boxes are rounded to nearest, and zt_place_node allows for that. */
typedef struct zt_tree_node {
    _Alignas(64) float centre[3][ZT_NODE_WIDTH];
    float extent[3][ZT_NODE_WIDTH];
    double origin[3], half_size[3]; /* the box around all the children */
    /* Bounds the terms of the sum that takes any vertex below from its mesh to the world, measured
     * from the origin, and so bounds their rounding. If it is infinite, the boxes mean nothing. */
    double magnitude;
    uint32_t triangles; /* that can be drawn, in everything below */
    uint16_t present;   /* a bit for each child that has anything to draw */
    int16_t log_size;   /* of the box, in sixteenths of a doubling */
} zt_tree_node;

typedef struct zt_instance_tree {
    zt_tree_item *items;
    size_t count;                         /* if it is 0, there is no root */
    zt_tree_node *levels[ZT_TREE_LEVELS]; /* the leaves are level 0 */
    int root_level;
} zt_instance_tree;

/* Where a node's children may draw, and how near. */
typedef struct zt_projected_children {
    _Alignas(64) int32_t left[ZT_NODE_WIDTH];
    int32_t top[ZT_NODE_WIDTH], right[ZT_NODE_WIDTH], bottom[ZT_NODE_WIDTH];
    int32_t nearest_keys[ZT_NODE_WIDTH];
    int32_t nearness[ZT_NODE_WIDTH]; /* the order to visit them in, greatest first */
    unsigned sampled;                /* a bit for each child that may cover a sample */
    unsigned outside; /* a bit for each that is out of view, and not merely between samples */
    unsigned compact; /* a bit for each whose triangles are all compact: see raster.h */
} zt_projected_children;

static inline zt_rectangle zt_child_pixels(const zt_projected_children *children, int i) {
    return (zt_rectangle){children->left[i], children->top[i], children->right[i],
                          children->bottom[i]};
}

/* ---- plain/place.c ---- */

/* The transform for a node's boxes. Its errors take in the rounding of every instance below, so
 * that a box's projection holds all that its instances draw. */
void zt_place_node(const zt_frame_constants *constants, const zt_tree_node *node,
                   zt_instance_transform *transform);

/* zt_place_instance, with the bounds on rounding. */
void zt_place_item(const zt_frame_constants *constants, zt_tree_item item,
                   zt_instance_transform *transform);

#endif
