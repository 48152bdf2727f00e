/* Building a mesh's clusters and their box hierarchy, which simd/clusters.h lays out. */
#ifndef ZT_SCENE_HIERARCHY_H
#define ZT_SCENE_HIERARCHY_H

#include "simd/clusters.h"

#include <stdlib.h>
#include <ztile/ztile.h>

/* The result comes from the mesh's allocator. `desc` may be NULL. */
zt_status zt_hierarchy_build(const zt_mesh_desc *mesh, const zt_prepare_desc *desc,
                             zt_hierarchy **hierarchy, zt_error *error);

/* Checks all that the kernels take on trust in a block from elsewhere. */
zt_status zt_hierarchy_check(const void *block, size_t bytes, size_t triangles, zt_error *error);

#endif
