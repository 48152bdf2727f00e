/* Making a mesh from a descriptor, and checking it. */
#include "scene/mesh.h"

#include "base/error.h"
#include "base/memory.h"
#include "scene/hierarchy/hierarchy.h"

#include <stdlib.h>
#include <ztile/blocks.h>

/* ---- The descriptor ---- */

static zt_status check_alignment(const char *what, const uint32_t *indices, zt_error *error) {
    return (uintptr_t)indices % sizeof *indices
               ? zt_fail(error, ZT_ERROR_ARGUMENT, "the %s indices are not aligned", what)
               : ZT_OK;
}

static zt_status check_stride(const char *what, size_t *stride, size_t packed, zt_error *error) {
    if (!*stride)
        *stride = packed;
    if (*stride < packed || *stride > INT32_MAX)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a stride of %zu bytes does not suit a %s of %zu",
                       *stride, what, packed);
    return ZT_OK;
}

static zt_status check_shape(zt_mesh_desc *mesh, zt_error *error) {
    if (!mesh->indices && !mesh->triangle_count)
        mesh->triangle_count = mesh->vertex_count / 3;
    if (mesh->triangle_count > ZT_MAX_MESH_TRIANGLES || mesh->vertex_count > ZT_MAX_MESH_VERTICES)
        return zt_fail(error, ZT_ERROR_LIMIT, "a mesh has at most %d triangles and %d vertices",
                       ZT_MAX_MESH_TRIANGLES, ZT_MAX_MESH_VERTICES);
    if (mesh->vertex_count && !mesh->positions)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the positions are NULL");
    if (!mesh->indices && mesh->triangle_count > mesh->vertex_count / 3)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "%zu triangles without indices need %zu vertices",
                       mesh->triangle_count, 3 * mesh->triangle_count);
    if (mesh->index_type != ZT_INDEX_UINT32 && mesh->index_type != ZT_INDEX_UINT16)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown index type");
    if (mesh->triangle_count && !mesh->vertex_count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "there are triangles but no vertices");
    const zt_status status = check_stride("position", &mesh->position_stride, 12, error);
    return status ? status
                  : check_stride("triangle", &(size_t){mesh->index_stride},
                                 zt_packed_index_bytes(mesh), error);
}

zt_status zt_check_attribute(const char *what, zt_attribute *attribute, size_t packed,
                             const zt_mesh_desc *mesh, zt_error *error) {
    if (!attribute->values) {
        *attribute = (zt_attribute){0};
        return ZT_OK;
    }
    if ((unsigned)attribute->rate > ZT_PER_TRIANGLE)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown %s rate", what);
    if (attribute->indices && attribute->rate != ZT_PER_CORNER)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "%s indices need the rate ZT_PER_CORNER", what);
    const size_t counts[] = {mesh->vertex_count, 3 * mesh->triangle_count, mesh->triangle_count};
    if (!attribute->indices)
        attribute->count = counts[attribute->rate];
    if (mesh->triangle_count && !attribute->count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "%s indices need a count of values", what);
    const zt_status status = check_stride(what, &attribute->stride, packed, error);
    return status ? status : check_alignment(what, attribute->indices, error);
}

static bool is_present(const zt_material_term *term) {
    return term->factor[0] > 0 || term->factor[1] > 0 || term->factor[2] > 0;
}

static zt_status check_materials(zt_mesh *mesh, zt_error *error) {
    const zt_mesh_desc *desc = &mesh->desc;
    if (desc->material_count && !desc->materials)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the materials are NULL");
    for (size_t i = 0; i < desc->material_count; i++) {
        const zt_material *material = &desc->materials[i];
        const zt_alpha_mode mode = material->alpha_mode;
        if ((unsigned)mode > ZT_ALPHA_BLEND)
            return zt_fail(error, ZT_ERROR_ARGUMENT, "material %zu has an unknown alpha mode", i);
        mesh->arrays.alpha_modes |=
            1U << mode | (material->transmission.factor[0] > 0 ? ZT_BLENDED_BIT : 0);
        mesh->arrays.has_terms |= material->unlit || is_present(&material->emission) ||
                                  is_present(&material->specular) || is_present(&material->sheen) ||
                                  is_present(&material->transmission);
    }
    return check_alignment("material", desc->triangle_materials, error);
}

static zt_status check_descriptor(zt_mesh *mesh, zt_error *error) {
    zt_mesh_desc *desc = &mesh->desc;
    if (desc->allocator && !(desc->allocator->allocate && desc->allocator->release))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the allocator lacks a function");
    zt_status status = check_shape(desc, error);
    status = status ? status : zt_check_attribute("normal", &desc->normals, 12, desc, error);
    status = status ? status : zt_check_attribute("colour", &desc->colors, 4, desc, error);
    status = status ? status : zt_check_attribute("uv", &desc->uvs, 8, desc, error);
    status = status ? status : zt_check_attribute("term uv", &desc->term_uvs, 8, desc, error);
    return status ? status : check_materials(mesh, error);
}

/* ---- The arrays ---- */

static uint32_t greatest_word(const char *words, size_t count) {
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = zt_read_index(words, i, false);
        greatest = word > greatest ? word : greatest;
    }
    return greatest;
}

static uint32_t greatest_vertex_index(zt_mesh_desc mesh) {
    /* Packed words are one run, which the compiler turns into vectors. */
    if (mesh.index_type == ZT_INDEX_UINT32 && zt_index_stride(&mesh) == sizeof(uint32_t[3]))
        return greatest_word(mesh.indices, 3 * mesh.triangle_count);
    uint32_t greatest = 0;
    for (size_t triangle = 0; triangle < mesh.triangle_count; triangle++)
        for (size_t k = 0; k < 3; k++) {
            const uint32_t index =
                zt_read_index((const char *)mesh.indices + triangle * zt_index_stride(&mesh), k,
                              mesh.index_type == ZT_INDEX_UINT16);
            greatest = index > greatest ? index : greatest;
        }
    return greatest;
}

static zt_status check_range(const char *what, uint32_t greatest, size_t limit, zt_error *error) {
    return greatest < limit
               ? ZT_OK
               : zt_fail(error, ZT_ERROR_ARGUMENT, "%s index %u is out of range: there are %zu",
                         what, greatest, limit);
}

static zt_status check_indices(const zt_mesh_desc *mesh, zt_error *error) {
    const size_t triangles = mesh->triangle_count;
    const struct {
        const char *what;
        const void *words;
        size_t count, limit;
    } arrays[] = {{"normal", mesh->normals.indices, 3 * triangles, mesh->normals.count},
                  {"colour", mesh->colors.indices, 3 * triangles, mesh->colors.count},
                  {"uv", mesh->uvs.indices, 3 * triangles, mesh->uvs.count},
                  {"term uv", mesh->term_uvs.indices, 3 * triangles, mesh->term_uvs.count},
                  {"material", mesh->triangle_materials, triangles, mesh->material_count}};
    zt_status status =
        mesh->indices && triangles
            ? check_range("vertex", greatest_vertex_index(*mesh), mesh->vertex_count, error)
            : ZT_OK;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays && triangles && !status; i++)
        if (arrays[i].words)
            status = check_range(arrays[i].what, greatest_word(arrays[i].words, arrays[i].count),
                                 arrays[i].limit, error);
    return status;
}

/* ---- The mesh ---- */

zt_status zt_mesh_assemble(const zt_mesh_desc *desc, zt_block shape, zt_mesh **mesh,
                           zt_error *error) {
    if (!desc || !mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the descriptor or the mesh is NULL");
    *mesh = NULL;
    zt_mesh made = {.desc = *desc};
    zt_status status = check_descriptor(&made, error);
    if (!status && shape.size)
        status = zt_hierarchy_check(shape.bytes, shape.size, made.desc.triangle_count, error);
    if (status)
        return status;
    *mesh = zt_allocate(1, sizeof made);
    if (!*mesh)
        return zt_out_of_memory(error);
    **mesh = made;
    zt_describe_to_kernels(*mesh);
    if (shape.size)
        zt_give_hierarchy(*mesh, shape.bytes, NULL);
    return ZT_OK;
}

zt_status zt_mesh_create(const zt_mesh_desc *desc, zt_mesh **mesh, zt_error *error) {
    zt_status status = zt_mesh_assemble(desc, (zt_block){0}, mesh, error);
    if (!status && (status = check_indices(&(*mesh)->desc, error))) {
        zt_mesh_destroy(*mesh);
        *mesh = NULL;
    }
    return status;
}

void zt_mesh_destroy(zt_mesh *mesh) {
    if (!mesh)
        return;
    zt_release_to(mesh->desc.allocator, mesh->own_normals);
    zt_release_to(mesh->desc.allocator, mesh->own_normal_indices);
    zt_release_to(mesh->desc.allocator, mesh->own_hierarchy);
    free(mesh);
}

/* Raise it with any change to simd/clusters.h or simd/texture.h that moves a byte. */
uint32_t zt_block_layout(void) { return 2; }

zt_block zt_mesh_shape(const zt_mesh *mesh) {
    return (zt_block){mesh->hierarchy, zt_mesh_prepared_bytes(mesh)};
}

const zt_mesh_desc *zt_mesh_describe(const zt_mesh *mesh) { return &mesh->desc; }
