/* The stages of building a hierarchy, which hierarchy.c runs in turn.
 *
 * Triangles are ordered by a binary tree that halves each part along its longest axis. That tree is
 * never stored: each boundary between two clusters is marked with the depth of the cut that made
 * it, 1 at the root, and the wide nodes are read off those marks. */
#ifndef ZT_SCENE_HIERARCHY_STAGES_H
#define ZT_SCENE_HIERARCHY_STAGES_H

#include "scene/hierarchy.h"
#include "scene/mesh.h"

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

/* The centre of a triangle's box, which both halves of a quad share, and its longest side. Both are
 * halved, so that no difference overflows. What is not finite lies at zero, with NaN for a size. */
typedef struct zt_spot {
    float centre[3], size;
} zt_spot;

enum { ZT_SPOT_BATCH = 64 };

/* hierarchy_spots.c: of at most a batch of triangles. */
void zt_find_spots(const zt_mesh_desc *mesh, const uint32_t *ids, size_t count, zt_spot *spots);

static inline void zt_prefetch_indices(const zt_mesh_desc *mesh, size_t triangle) {
    if (mesh->indices)
        __builtin_prefetch((const char *)mesh->indices +
                           triangle * (mesh->index_type == ZT_INDEX_UINT16 ? 6 : 12));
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

/* A cluster or a node, as its parent records it. */
typedef struct zt_child {
    zt_mesh_box box;
    uint32_t reference, triangles, vertex_count;
} zt_child;

typedef struct zt_build {
    zt_mesh_desc mesh;
    int threads;
    zt_progress progress;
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

/* hierarchy_buckets.c: fills in `buckets` and `ids`, leaving out what is not finite. */
bool zt_fill_buckets(zt_build *build);

/* hierarchy_split.c: orders a bucket's `ids` and marks its `cuts`. */
size_t zt_split_scratch_bytes(size_t triangles);
void zt_split_bucket(const zt_build *build, const zt_bucket *bucket, void *scratch);

/* hierarchy_clusters.c: finds a bucket's `corners` and counts, and later writes its clusters. */
void zt_weld_bucket(const zt_build *build, zt_bucket *bucket);
void zt_write_bucket(const zt_build *build, const zt_bucket *bucket);

/* hierarchy_nodes.c: gathers `children` under nodes. */
bool zt_gather_nodes(zt_build *build);

#endif
