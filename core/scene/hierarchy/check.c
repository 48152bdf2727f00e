/* Checks the header of a shape that was made elsewhere. simd/clusters.h bounds the rest as it is
 * read. */
#include "base/error.h"
#include "scene/hierarchy/hierarchy.h"

#include <math.h>

static bool is_sound(const zt_hierarchy *shape, size_t bytes, size_t triangles) {
    if (bytes < sizeof *shape || shape->bytes != bytes || zt_hierarchy_bytes(shape) != bytes ||
        shape->triangle_count != triangles || !shape->node_count ||
        sizeof *shape + shape->node_count * sizeof(zt_node) >
            (size_t)shape->clusters_end * ZT_CLUSTER_UNIT)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(shape->centre[axis]) || !isfinite(shape->extent[axis]) ||
            shape->extent[axis] < 0)
            return false;
    /* A shape is drawn only if its root has triangles, and then it must have ids to give them. */
    return shape->nodes->height < ZT_HIERARCHY_DEPTH && shape->nodes->triangles <= triangles &&
           (shape->nodes->triangles || !shape->nodes->count);
}

zt_status zt_hierarchy_check(const void *block, size_t bytes, size_t triangles, zt_error *error) {
    if (!block || (uintptr_t)block % _Alignof(zt_hierarchy))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the shape is NULL or not aligned");
    return is_sound(block, bytes, triangles)
               ? ZT_OK
               : zt_fail(error, ZT_ERROR_FORMAT, "the shape is damaged, or is another mesh's");
}
