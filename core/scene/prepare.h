/* Building the hierarchies of many meshes at once. */
#ifndef ZT_SCENE_PREPARE_H
#define ZT_SCENE_PREPARE_H

#include "scene/hierarchy/hierarchy.h"

typedef struct zt_preparation {
    zt_mesh *mesh;
    const zt_allocator *allocator; /* of the hierarchy */
    zt_hierarchy *hierarchy;
} zt_preparation;

/* Orders preparations by their meshes' addresses, for qsort and bsearch. */
int zt_compare_preparations(const void *a, const void *b);

/* Sorts the list, drops repeats, and builds a hierarchy for each mesh that remains. The meshes are
 * only read. On failure no hierarchy is left. `desc` may be NULL. */
zt_status zt_prepare_all(zt_preparation *list, size_t *count, const zt_prepare_desc *desc,
                         zt_error *error);

/* Starts at 1, and moves on whenever any mesh is prepared. A mesh does not know its scenes, so this
 * is how a scene tells, without looking at its meshes, that none of them has changed. */
uint64_t zt_preparation_clock(void);

#endif
