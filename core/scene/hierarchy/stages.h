/* The stages of building a hierarchy, which build.c runs in turn.
 *
 * Triangles are ordered by a binary tree that halves each part along its longest axis. That tree is
 * never stored: each boundary between two clusters is marked with the depth of the cut that made
 * it, 1 at the root, and the wide nodes are read off those marks. */
#ifndef ZT_SCENE_HIERARCHY_STAGES_H
#define ZT_SCENE_HIERARCHY_STAGES_H

#include "base/cancellation.h"
#include "scene/hierarchy/hierarchy.h"
#include "scene/mesh.h"

#include <float.h>
#include <stdatomic.h>

typedef struct zt_mesh_box {
    float low[3], high[3];
} zt_mesh_box;

static inline zt_mesh_box zt_empty_box(void) {
    return (zt_mesh_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void zt_box_include(zt_mesh_box *box, const float low[3], const float high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = box->low[axis] < low[axis] ? box->low[axis] : low[axis];
        box->high[axis] = box->high[axis] > high[axis] ? box->high[axis] : high[axis];
    }
}

/* What stands for a triangle when it is sorted: the centre of its box, which both halves of a quad
 * share, and its longest side. Both are halved, so that no difference overflows. What is not finite
 * lies at zero, with NaN for a size. */
typedef struct zt_centroid {
    float centre[3], size;
} zt_centroid;

enum { ZT_CENTROID_BATCH = 64 };

/* centroids.c: of at most a batch of triangles. */
void zt_find_centroids(const zt_mesh_desc *mesh, const uint32_t *ids, size_t count,
                       zt_centroid *centroids);

static inline void zt_prefetch_indices(const zt_mesh_desc *mesh, size_t triangle) {
    if (mesh->indices)
        __builtin_prefetch((const char *)mesh->indices + triangle * zt_index_stride(mesh));
}

/* A float's bits, changed so that they order as it does. */
static inline uint32_t zt_ordered_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

static inline int zt_longest_axis(const float sides[3]) {
    const int axis = sides[1] > sides[0];
    return sides[2] > sides[axis] ? 2 : axis;
}

/* A run of the ordered triangles that one thread finishes within its cache. */
typedef struct zt_bucket {
    size_t first, count;
    size_t first_cluster, cluster_count;
    size_t first_unit, unit_count; /* of cluster memory */
    uint8_t cut;                   /* at its start */
} zt_bucket;

/* The factor outweighs the roundings of the difference and of the product. */
static inline void zt_centre_and_extent(float low, float high, float *centre, float *extent) {
    *centre = 0.5f * low + 0.5f * high;
    const float below = *centre - low, above = high - *centre;
    const float padded = (below > above ? below : above) * (1 + 2 * FLT_EPSILON);
    *extent = padded < FLT_MAX ? padded : FLT_MAX;
}

/* A cluster or a node, as its parent records it. */
typedef struct zt_child {
    zt_mesh_box box;
    uint32_t reference, triangles;
    bool is_cluster;
    int8_t slab_normal[3], slab_middle;
    uint8_t slab_reach;
} zt_child;

typedef struct zt_build {
    zt_mesh_desc mesh;
    int threads;
    zt_progress progress;
    zt_stop stop;
    atomic_size_t work_done;

    zt_bucket *buckets;
    size_t bucket_count;
    int bucket_depth; /* of the deepest cut between buckets */

    /* For each triangle in the order so far. */
    uint32_t *ids;
    uint8_t *cuts;    /* the depth of the cut before it; 0 within a cluster */
    uint8_t *corners; /* three numbers of its cluster's vertices */

    /* For each cluster. */
    zt_child *children;
    uint8_t *child_cuts;
    size_t cluster_count;

    zt_hierarchy *hierarchy;
} zt_build;

/* Each of three passes reports every triangle once. */
void zt_build_advance(zt_build *build, size_t triangles, int thread);

/* buckets.c: fills in `buckets` and `ids`. What is not finite follows the last bucket. */
bool zt_fill_buckets(zt_build *build);

/* split.c: orders a bucket's `ids` and marks its `cuts`. */
size_t zt_split_scratch_bytes(size_t triangles);
void zt_split_bucket(const zt_build *build, const zt_bucket *bucket, void *scratch);

/* clusters.c. The first looks at some of a bucket's clusters. If many have too many vertices, it
 * returns a number of triangles that would suit better, and otherwise 0. The
 * second finds the bucket's `corners` and counts, halving any cluster that has too many vertices.
 */
size_t zt_better_cluster_size(const zt_build *build, const zt_bucket *bucket);
void zt_weld_bucket(const zt_build *build, zt_bucket *bucket);
void zt_write_bucket(const zt_build *build, const zt_bucket *bucket);

/* slabs.c: fits a slab to a cluster's positions, whose box is known. */
void zt_fit_slab(const float *positions, size_t count, zt_child *child);

/* nodes.c. The first plans the nodes from `child_cuts`, and returns how many there are, or 0 if
 * memory runs out. The second makes them from `children`. The plan is to be freed. */
typedef struct zt_node_plan {
    struct zt_node_group *groups;
    size_t group_count, group_capacity;
    size_t round_starts[ZT_HIERARCHY_DEPTH + 1];
    int rounds;
} zt_node_plan;

size_t zt_plan_nodes(const zt_build *build, zt_node_plan *plan);
bool zt_make_nodes(const zt_build *build, const zt_node_plan *plan);

#endif
