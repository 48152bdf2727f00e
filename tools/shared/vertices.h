/* Reading a mesh's arrays through the descriptor that zt_mesh_describe gives. */
#ifndef TOOLS_SHARED_VERTICES_H
#define TOOLS_SHARED_VERTICES_H

#include <string.h>
#include <ztile/ztile.h>

static inline size_t corner_vertex(const zt_mesh_desc *mesh, size_t corner) {
    return !mesh->indices                        ? corner
           : mesh->index_type == ZT_INDEX_UINT16 ? ((const uint16_t *)mesh->indices)[corner]
                                                 : ((const uint32_t *)mesh->indices)[corner];
}

static inline void read_vertex(const zt_mesh_desc *mesh, size_t vertex, double point[3]) {
    float position[3];
    memcpy(position, (const char *)mesh->positions + vertex * mesh->position_stride,
           sizeof position);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = position[axis];
}

/* Applies a map of three rows of four in place. */
static inline void map_point(const double map[12], double point[3]) {
    const double x = point[0], y = point[1], z = point[2];
    for (int row = 0; row < 3; row++, map += 4)
        point[row] = map[0] * x + map[1] * y + map[2] * z + map[3];
}

#endif
