/* A mesh's arrays and materials, as the kernels read them. */
#ifndef ZT_SIMD_MESH_H
#define ZT_SIMD_MESH_H

#include "simd/clusters.h"

#include <string.h>

/* The index at one corner of the triangle whose indices start at `triangle`, aligned or not. */
static inline uint32_t zt_read_index(const char *triangle, size_t corner, bool is_short) {
    uint32_t wide;
    uint16_t narrow;
    if (is_short)
        memcpy(&narrow, triangle + corner * sizeof narrow, sizeof narrow);
    else
        memcpy(&wide, triangle + corner * sizeof wide, sizeof wide);
    return is_short ? narrow : wide;
}

/* One of the caller's arrays. The kernels load 16 bytes at a time, which would overrun the array
 * near its end, so the elements from `first_near_end` on are copied out first. */
typedef struct zt_array {
    const char *values; /* NULL if there is no such array */
    size_t stride;
    uint32_t last, first_near_end, element_size;
} zt_array;

/* A value for each corner of each triangle. It is found in one of three ways: at the corner's
 * vertex; through `indices`, three to an element; or at the triangle's number, `corner_step` bytes
 * further on for each corner. */
typedef struct zt_corner_array {
    zt_array array, indices;
    size_t corner_step;
    bool by_vertex;
} zt_corner_array;

typedef enum zt_kernel_alpha_mode { ZT_SOLID, ZT_CUT_OUT, ZT_BLENDED } zt_kernel_alpha_mode;

/* A set of alpha modes has a bit for each. */
enum { ZT_CUT_OUT_BIT = 1 << ZT_CUT_OUT, ZT_BLENDED_BIT = 1 << ZT_BLENDED };

enum { ZT_EMISSION, ZT_SPECULAR, ZT_SHEEN, ZT_TRANSMISSION, ZT_TERM_COUNT };

typedef struct zt_kernel_term {
    float factor[3];
    const struct zt_texture *texture;
} zt_kernel_term;

/* Laid out as zt_material, so that the caller's materials are read in place. */
typedef struct zt_kernel_material {
    float color[4];
    const struct zt_texture *texture;
    zt_kernel_alpha_mode alpha_mode;
    float cutoff;
    zt_kernel_term terms[ZT_TERM_COUNT];
    bool unlit;
} zt_kernel_material;

typedef struct zt_kernel_mesh {
    zt_array indices; /* three of 16 or 32 bits to an element */
    zt_corner_array positions, normals, colors, uvs;
    const zt_hierarchy *shape; /* if the mesh is prepared; it then stands in for `positions` */
    const zt_kernel_material *materials;
    const uint32_t *triangle_materials; /* NULL if all triangles have the first material */
    uint32_t last_material;
    unsigned alpha_modes; /* the set that the mesh was made with; any other is drawn as solid */
    bool has_terms;       /* or is unlit, in some material, when it was made */
    zt_corner_array term_uvs;
} zt_kernel_mesh;

/* The indices that lead to an attribute's values; NULL if those go by the triangle's number. */
static inline const zt_array *zt_indices_of(const zt_kernel_mesh *mesh,
                                            const zt_corner_array *from) {
    return from->by_vertex ? &mesh->indices : from->indices.values ? &from->indices : NULL;
}

static inline const zt_kernel_material *zt_material_of(const zt_kernel_mesh *mesh,
                                                       uint32_t triangle) {
    const uint32_t number = mesh->triangle_materials ? mesh->triangle_materials[triangle] : 0;
    return &mesh->materials[number < mesh->last_material ? number : mesh->last_material];
}

/* Whether a triangle is drawn in one of a set of alpha modes. Glass is blended as well as
 * whatever else it is. */
static inline bool zt_has_alpha_mode(const zt_kernel_mesh *mesh, uint32_t triangle,
                                     unsigned modes) {
    modes &= mesh->alpha_modes;
    if (!modes)
        return false;
    const zt_kernel_material *material = zt_material_of(mesh, triangle);
    const unsigned mode = material->alpha_mode;
    return (mode <= ZT_BLENDED && modes >> mode & 1) ||
           (modes & ZT_BLENDED_BIT && mesh->has_terms &&
            material->terms[ZT_TRANSMISSION].factor[0] > 0);
}

#endif
