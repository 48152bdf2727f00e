/* A mesh: the caller's arrays, and what has been derived from them. */
#ifndef ZT_SCENE_MESH_H
#define ZT_SCENE_MESH_H

#include "base/vector.h"
#include "simd/mesh.h"
#include "simd/shape.h"

#include <string.h>
#include <ztile/ztile.h>

struct zt_mesh {
    zt_mesh_desc desc;                      /* checked, with strides and counts filled in */
    zt_kernel_mesh arrays;                  /* the same, as the kernels read it */
    void *own_normals, *own_normal_indices; /* from zt_mesh_compute_normals */
    const zt_hierarchy *hierarchy;          /* NULL unless prepared */
    zt_hierarchy *own_hierarchy;            /* the same, unless that is borrowed */
    uint64_t prepared_time;                 /* on zt_preparation_clock */
};

/* What a choice of culling comes to for one mesh: none, back or front. */
static inline zt_cull zt_cull_for(zt_cull cull, bool one_sided) {
    return cull != ZT_CULL_MATERIAL ? cull : one_sided ? ZT_CULL_BACK : ZT_CULL_NONE;
}

/* What one triangle's indices take. */
static inline size_t zt_packed_index_bytes(const zt_mesh_desc *mesh) {
    return mesh->index_type == ZT_INDEX_UINT16 ? sizeof(uint16_t[3]) : sizeof(uint32_t[3]);
}

/* Bytes from one triangle's indices to the next; 0 if there are none. */
static inline size_t zt_index_stride(const zt_mesh_desc *mesh) {
    return !mesh->indices       ? 0
           : mesh->index_stride ? mesh->index_stride
                                : zt_packed_index_bytes(mesh);
}

/* The vertices at a triangle's corners. Indices may change after the mesh is made, so one that is
 * out of range is taken as the last vertex. */
static inline void zt_triangle_vertices(const zt_mesh_desc *mesh, size_t triangle,
                                        uint32_t vertices[3]) {
    const size_t at = triangle * zt_index_stride(mesh);
    const uint32_t most = (uint32_t)mesh->vertex_count - 1;
    if (__builtin_expect(mesh->indices && mesh->index_type == ZT_INDEX_UINT32, 1))
        for (size_t k = 0; k < 3; k++)
            vertices[k] =
                zt_held_to(zt_read_index((const char *)mesh->indices + at, k, false), most);
    else
        for (size_t k = 0; k < 3; k++)
            vertices[k] =
                mesh->indices
                    ? zt_held_to(zt_read_index((const char *)mesh->indices + at, k, true), most)
                    : (uint32_t)(3 * triangle + k);
}

/* The vertex at corner 3 * triangle + 0, 1 or 2. */
static inline uint32_t zt_corner_vertex(const zt_mesh_desc *mesh, size_t corner) {
    uint32_t vertices[3];
    zt_triangle_vertices(mesh, corner / 3, vertices);
    return vertices[corner % 3];
}

static inline void zt_vertex_floats(const zt_mesh_desc *mesh, size_t vertex, float position[3]) {
    memcpy(position, (const char *)mesh->positions + vertex * mesh->position_stride,
           3 * sizeof(float));
}

static inline void zt_triangle_floats(const zt_mesh_desc *mesh, size_t triangle,
                                      float positions[9]) {
    uint32_t vertices[3];
    zt_triangle_vertices(mesh, triangle, vertices);
    for (size_t k = 0; k < 3; k++)
        zt_vertex_floats(mesh, vertices[k], positions + 3 * k);
}

static inline zt_vector zt_corner_position(const zt_mesh_desc *mesh, size_t corner) {
    float position[3];
    zt_vertex_floats(mesh, zt_corner_vertex(mesh, corner), position);
    return (zt_vector){position[0], position[1], position[2]};
}

/* The positions of a triangle's three corners, as a frame sees them. A prepared mesh has the shape
 * that it was prepared with, unless the frame `streams`. */
static inline void zt_mesh_triangle(const zt_mesh *mesh, bool streams, size_t triangle,
                                    float positions[9]) {
    if (mesh->hierarchy && !streams)
        zt_prepared_triangle(mesh->hierarchy, (uint32_t)triangle, positions);
    else
        zt_triangle_floats(&mesh->desc, triangle, positions);
}

/* prepare.c. Gives the mesh a shape, or none, in place of any that it has. `own` is the same, or
 * NULL if the shape is borrowed. */
void zt_give_hierarchy(zt_mesh *mesh, const zt_hierarchy *hierarchy, zt_hierarchy *own);

/* kernel_mesh.c. Brings `arrays` up to date with `desc`, but for what it notes of the materials. */
void zt_describe_to_kernels(zt_mesh *mesh);

/* A checked attribute whose values take `size` bytes, at most 16, as the kernels read it. */
zt_corner_array zt_corners_of(const zt_mesh_desc *mesh, zt_attribute from, size_t size);

/* mesh.c. Fills in the stride and count of an attribute whose values take `packed` bytes. */
zt_status zt_check_attribute(const char *what, zt_attribute *attribute, size_t packed,
                             const zt_mesh_desc *mesh, zt_error *error);

#endif
