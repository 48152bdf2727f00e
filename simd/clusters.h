/* A prepared mesh's shape: clusters of triangles under a 16-wide bounding volume hierarchy.
 *
 * It is one block of memory with no pointer in it, so it may be copied or mapped anywhere. The
 * block holds a header, the nodes, the clusters, for each triangle the cluster that it is in, and
 * the triangles that were left out. The rasterizer, the ray caster and shading all read it.
 *
 * A block from a file may be damaged, and checking all of it would take longer than a frame. So
 * only its header is checked. Every count and reference beyond that is read through a function
 * below, which holds it within the block, and no kernel trusts a box or a position with its own
 * memory. */
#ifndef ZT_SIMD_CLUSTERS_H
#define ZT_SIMD_CLUSTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ZT_NODE_WIDTH = 16,
    /* Both fit 32, so that a vector of bytes holds something for each triangle or each vertex. */
    ZT_CLUSTER_TRIANGLES = 32,
    ZT_CLUSTER_VERTICES = 32,
    ZT_HIERARCHY_DEPTH = 16, /* no path from the root passes more nodes */
    ZT_CLUSTER_UNIT = 16,    /* clusters start at multiples of this many bytes into the block */
    ZT_CLUSTER_SLACK = 640,  /* bytes after the last cluster: all that reading any cluster takes */
    ZT_SLAB_NORMAL_SUM = 224 /* no slab's normal has components whose magnitudes add up to more */
};

/* Child i lies within centre +- extent as real numbers, so extents are rounded up. The children
 * fill the first `count` slots, and the other slots are zero.
 *
 * A piece of a surface is nearly flat, and fills little of its box. So a cluster also lies in a
 * slab, between two parallel planes (Kay and Kajiya, "Ray Tracing Complex Scenes", SIGGRAPH 1986):
 * for each of its points, normal . (point - centre) is within slab_middle +- slab_reach, times the
 * sum of the three extents. */
typedef struct zt_node {
    float centre[3][ZT_NODE_WIDTH];
    float extent[3][ZT_NODE_WIDTH];
    uint32_t child[ZT_NODE_WIDTH]; /* a node's number, or a cluster's offset in units */
    int8_t slab_normal[3][ZT_NODE_WIDTH], slab_middle[ZT_NODE_WIDTH];
    uint8_t slab_reach[ZT_NODE_WIDTH];
    uint8_t triangle_count[ZT_NODE_WIDTH]; /* of a cluster */
    uint32_t count;
    uint32_t triangles;    /* in everything below this node */
    uint32_t clusters;     /* a bit for each child that is a cluster */
    uint32_t leaf_parents; /* a bit for each child that is a node of clusters alone */
    uint32_t place;        /* its parent's number times the width, plus its slot there */
    uint32_t height;       /* 0 for a node of clusters alone, and greater than any child's */
    uint32_t padding[2];
} zt_node;

_Static_assert(sizeof(zt_node) % 64 == 0, "a node fills whole cache lines");

/* Triangles with a coordinate that is not finite are left out. Node 0 is the root, and is there
 * even if it has no children. */
typedef struct zt_hierarchy {
    uint64_t bytes; /* of the whole block */
    uint32_t node_count;
    uint32_t clusters_end; /* in units */
    uint32_t triangle_count, left_out_count;
    float low[3], high[3];      /* exactly around all the clusters */
    float centre[3], extent[3]; /* the same, as a node would have it */
    _Alignas(64) zt_node nodes[];
} zt_hierarchy;

/* Bytes into the block. */
static inline size_t zt_locations_at(const zt_hierarchy *hierarchy) {
    return (size_t)hierarchy->clusters_end * ZT_CLUSTER_UNIT + ZT_CLUSTER_SLACK;
}

static inline size_t zt_left_out_at(const zt_hierarchy *hierarchy) {
    return zt_locations_at(hierarchy) + hierarchy->triangle_count * sizeof(uint32_t);
}

static inline size_t zt_hierarchy_bytes(const zt_hierarchy *hierarchy) {
    return zt_left_out_at(hierarchy) + hierarchy->left_out_count * sizeof(float[9]);
}

static inline uint32_t zt_held_to(uint32_t number, uint32_t most) {
    return number < most ? number : most;
}

static inline int zt_child_count(const zt_node *node) {
    return (int)zt_held_to(node->count, ZT_NODE_WIDTH);
}

/* For a node whose children are all taken as clusters. */
static inline const zt_node *zt_node_at(const zt_hierarchy *hierarchy, uint32_t number) {
    return &hierarchy->nodes[zt_held_to(number, hierarchy->node_count - 1)];
}

/* For walks that go on down. A child counts as empty unless it names this very slot as its place
 * and is lower than its parent. So a walk meets no node twice, and goes no deeper than the root is
 * high.
 */
static inline const zt_node *zt_child_node(const zt_hierarchy *hierarchy, const zt_node *node,
                                           int child) {
    static const zt_node empty;
    const zt_node *found = zt_node_at(hierarchy, node->child[child]);
    const bool belongs = found->place == (node - hierarchy->nodes) * ZT_NODE_WIDTH + child &&
                         found->height < node->height;
    return belongs ? found : &empty;
}

/* Where the parts of a cluster are. It starts with its two counts, a byte each and less one, and
 * the three arrays follow. What lies past the end of an array is readable, but may be anything. */
typedef struct zt_cluster {
    int vertex_count, triangle_count;
    const uint8_t *corners; /* the vertex at corner k of triangle t is [k * triangle_count + t] */
    const float *positions; /* all the x, then all the y, then all the z */
    const uint32_t *ids;    /* each triangle's number in its mesh */
} zt_cluster;

/* Bytes from a cluster's start. */
static inline size_t zt_cluster_positions_at(size_t triangles) {
    return (2 + 3 * triangles + 3) & ~(size_t)3;
}

static inline const uint8_t *zt_cluster_memory(const zt_hierarchy *hierarchy, uint32_t offset) {
    return (const uint8_t *)hierarchy +
           (size_t)zt_held_to(offset, hierarchy->clusters_end) * ZT_CLUSTER_UNIT;
}

static inline zt_cluster zt_cluster_at(const zt_hierarchy *hierarchy, uint32_t offset) {
    const uint8_t *start = zt_cluster_memory(hierarchy, offset);
    const size_t vertices = start[0] % ZT_CLUSTER_VERTICES + 1U;
    const size_t triangles = start[1] % ZT_CLUSTER_TRIANGLES + 1U;
    const float *positions = (const float *)(start + zt_cluster_positions_at(triangles));
    return (zt_cluster){(int)vertices, (int)triangles, start + 2, positions,
                        (const uint32_t *)(positions + 3 * vertices)};
}

/* For each triangle of the mesh, the offset of its cluster, or 0 if it was left out. */
static inline const uint32_t *zt_triangle_locations(const zt_hierarchy *hierarchy) {
    return (const uint32_t *)((const char *)hierarchy + zt_locations_at(hierarchy));
}

/* The three corners of each triangle that was left out. The finite ones count towards bounds. */
static inline const float *zt_left_out_corners(const zt_hierarchy *hierarchy) {
    return (const float *)((const char *)hierarchy + zt_left_out_at(hierarchy));
}

static inline int zt_cluster_corner(const zt_cluster *cluster, int triangle, int corner) {
    return (int)zt_held_to(cluster->corners[corner * cluster->triangle_count + triangle],
                           (uint32_t)cluster->vertex_count - 1);
}

/* The positions of a triangle's three corners. */
static inline void zt_cluster_triangle(const zt_cluster *cluster, int triangle,
                                       float positions[9]) {
    for (int corner = 0; corner < 3; corner++) {
        const float *x = cluster->positions + zt_cluster_corner(cluster, triangle, corner);
        for (int axis = 0; axis < 3; axis++)
            positions[3 * corner + axis] = x[axis * cluster->vertex_count];
    }
}

static inline bool zt_is_cluster(const zt_node *node, int child) {
    return node->clusters >> child & 1;
}

static inline uint32_t zt_child_triangles(const zt_hierarchy *hierarchy, const zt_node *node,
                                          int child) {
    return zt_is_cluster(node, child) ? node->triangle_count[child]
                                      : zt_node_at(hierarchy, node->child[child])->triangles;
}

#endif
