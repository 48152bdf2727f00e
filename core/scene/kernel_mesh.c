/* Describes a mesh's arrays and materials to the kernels. */
#include "scene/mesh.h"

_Static_assert(sizeof(zt_kernel_material) == sizeof(zt_material) &&
                   offsetof(zt_kernel_material, texture) == offsetof(zt_material, texture) &&
                   offsetof(zt_kernel_material, alpha_mode) == offsetof(zt_material, alpha_mode) &&
                   offsetof(zt_kernel_material, cutoff) == offsetof(zt_material, alpha_cutoff) &&
                   offsetof(zt_kernel_material, terms[ZT_EMISSION].texture) ==
                       offsetof(zt_material, emission.texture) &&
                   offsetof(zt_kernel_material, terms[ZT_SPECULAR]) ==
                       offsetof(zt_material, specular) &&
                   offsetof(zt_kernel_material, terms[ZT_SHEEN]) == offsetof(zt_material, sheen) &&
                   offsetof(zt_kernel_material, terms[ZT_TRANSMISSION]) ==
                       offsetof(zt_material, transmission) &&
                   offsetof(zt_kernel_material, unlit) == offsetof(zt_material, unlit) &&
                   (int)ZT_CUT_OUT == ZT_ALPHA_CUTOUT && (int)ZT_BLENDED == ZT_ALPHA_BLEND,
               "the kernels read the caller's materials in place");

static const zt_kernel_material light_grey = {.color = {0.56f, 0.56f, 0.56f, 1}};
static const zt_kernel_material white = {.color = {1, 1, 1, 1}};

static zt_array array_of(const void *values, size_t count, size_t stride, size_t element_size) {
    if (!values)
        return (zt_array){0};
    /* A load of 16 bytes at one of this many last elements would end after the array does. */
    const size_t near_end = (16 - element_size + stride - 1) / stride;
    count = count < UINT32_MAX ? count : UINT32_MAX;
    return (zt_array){.values = values,
                      .stride = stride,
                      .last = (uint32_t)count - 1,
                      .first_near_end = (uint32_t)(count > near_end ? count - near_end : 0),
                      .element_size = (uint32_t)element_size};
}

zt_corner_array zt_corners_of(const zt_mesh_desc *mesh, zt_attribute from, size_t size) {
    const size_t triangles = mesh->triangle_count;
    const bool by_vertex = from.rate == ZT_PER_VERTEX && mesh->indices;
    if (by_vertex || from.indices || from.rate == ZT_PER_TRIANGLE)
        return (zt_corner_array){
            .array = array_of(from.values, from.count, from.stride, size),
            .indices = array_of(from.indices, triangles, sizeof(uint32_t[3]), sizeof(uint32_t[3])),
            .by_vertex = by_vertex};
    return (zt_corner_array){.array = array_of(from.values, triangles, 3 * from.stride, size),
                             .corner_step = from.stride};
}

void zt_describe_to_kernels(zt_mesh *mesh) {
    const zt_mesh_desc *desc = &mesh->desc;
    const zt_attribute positions = {
        .values = desc->positions, .stride = desc->position_stride, .count = desc->vertex_count};
    mesh->arrays = (zt_kernel_mesh){
        .indices = array_of(desc->indices, desc->triangle_count, zt_index_stride(desc),
                            zt_packed_index_bytes(desc)),
        .positions = zt_corners_of(desc, positions, 3 * sizeof(float)),
        .normals = zt_corners_of(desc, desc->normals, 3 * sizeof(float)),
        .colors = zt_corners_of(desc, desc->colors, 4),
        .uvs = zt_corners_of(desc, desc->uvs, 2 * sizeof(float)),
        .shape = mesh->hierarchy,
        .materials = desc->colors.values ? &white : &light_grey,
        .alpha_modes = mesh->arrays.alpha_modes,
        .has_terms = mesh->arrays.has_terms,
        .term_uvs = zt_corners_of(desc, desc->term_uvs.values ? desc->term_uvs : desc->uvs,
                                  2 * sizeof(float))};
    if (desc->material_count) {
        mesh->arrays.materials = (const zt_kernel_material *)desc->materials;
        mesh->arrays.triangle_materials =
            desc->material_count > 1 ? desc->triangle_materials : NULL;
        mesh->arrays.last_material = (uint32_t)(desc->material_count - 1);
    }
}
