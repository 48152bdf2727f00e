/* Between a cache's records and the library's structs. The records have no padding and no pointers.
 */
#include "io/cache/cache.h"
#include "scene/mesh.h"

#include <zlib.h>

zt_cache_version zt_own_cache_version(void) {
    return (zt_cache_version){ZT_CACHE_MAGIC, ZT_VERSION, ZT_CACHE_LAYOUT, zt_block_layout()};
}

const size_t zt_cache_record_bytes[ZT_CACHE_TABLE_COUNT] = {
    [ZT_CACHE_SOURCES] = sizeof(zt_cached_source),
    [ZT_CACHE_WARNINGS] = sizeof(uint64_t),
    [ZT_CACHE_TEXTURES] = sizeof(zt_cached_texture),
    [ZT_CACHE_MATERIALS] = sizeof(zt_cached_material),
    [ZT_CACHE_MESHES] = sizeof(zt_cached_mesh),
    [ZT_CACHE_INSTANCES] = sizeof(zt_cached_instance),
    [ZT_CACHE_TEXT] = 1};

uint64_t zt_cache_checksum(const zt_cache_header *header, size_t bytes) {
    return crc32_z(0, (const Bytef *)header + offsetof(zt_cache_header, counts),
                   bytes - offsetof(zt_cache_header, counts));
}

/* ---- Meshes ---- */

static zt_attribute *attribute_of(zt_mesh_desc *mesh, int number) {
    zt_attribute *const attributes[ZT_ATTRIBUTE_COUNT] = {&mesh->normals, &mesh->colors, &mesh->uvs,
                                                          &mesh->term_uvs};
    return attributes[number];
}

static const size_t value_bytes[ZT_ATTRIBUTE_COUNT] = {sizeof(float[3]), 4, sizeof(float[2]),
                                                       sizeof(float[2])};

static size_t span_of(size_t count, size_t stride, size_t size) {
    size_t bytes;
    if (!count)
        return 0;
    return __builtin_mul_overflow(count - 1, stride ? stride : size, &bytes) ||
                   __builtin_add_overflow(bytes, size, &bytes)
               ? SIZE_MAX
               : bytes;
}

void zt_list_arrays(zt_mesh_desc *mesh, zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT]) {
    const size_t triangles = mesh->triangle_count;
    const size_t triple = zt_packed_index_bytes(mesh);
    bool by_vertex = false;
    for (int i = 0; i < ZT_ATTRIBUTE_COUNT; i++) {
        zt_attribute *attribute = attribute_of(mesh, i);
        by_vertex |= attribute->values && attribute->rate == ZT_PER_VERTEX;
        *arrays++ = (zt_mesh_array){
            &attribute->values, span_of(attribute->count, attribute->stride, value_bytes[i]), true};
        *arrays++ = (zt_mesh_array){(const void **)&attribute->indices,
                                    span_of(triangles, 0, sizeof(uint32_t[3])), true};
    }
    *arrays++ = (zt_mesh_array){(const void **)&mesh->triangle_materials,
                                span_of(triangles, 0, sizeof(uint32_t)), true};
    *arrays++ =
        (zt_mesh_array){&mesh->indices, span_of(triangles, mesh->index_stride, triple), by_vertex};
    *arrays = (zt_mesh_array){&mesh->positions,
                              span_of(mesh->vertex_count, mesh->position_stride, sizeof(float[3])),
                              false};
}

zt_cached_mesh zt_record_mesh(const zt_mesh_desc *mesh) {
    zt_cached_mesh record = {.vertex_count = mesh->vertex_count,
                             .triangle_count = mesh->triangle_count,
                             .position_stride = mesh->position_stride,
                             .index_stride = mesh->index_stride,
                             .index_type = mesh->index_type,
                             .material_count = mesh->material_count,
                             .one_sided = mesh->one_sided};
    for (int i = 0; i < ZT_ATTRIBUTE_COUNT; i++) {
        const zt_attribute *attribute = attribute_of((zt_mesh_desc *)mesh, i);
        record.attributes[i].stride = attribute->stride;
        record.attributes[i].rate = attribute->rate;
        record.attributes[i].count = attribute->count;
    }
    return record;
}

zt_mesh_desc zt_restore_mesh(const zt_cached_mesh *record) {
    zt_mesh_desc mesh = {.vertex_count = record->vertex_count,
                         .triangle_count = record->triangle_count,
                         .position_stride = record->position_stride,
                         .index_stride = record->index_stride,
                         .index_type = (zt_index_type)record->index_type,
                         .material_count = record->material_count,
                         .one_sided = record->one_sided};
    for (int i = 0; i < ZT_ATTRIBUTE_COUNT; i++)
        *attribute_of(&mesh, i) = (zt_attribute){.stride = record->attributes[i].stride,
                                                 .rate = (zt_rate)record->attributes[i].rate,
                                                 .count = record->attributes[i].count};
    return mesh;
}

/* ---- Materials ---- */

_Static_assert(sizeof(zt_material) == 136, "a field that is added must be carried over here");

const zt_texture **zt_texture_of(zt_material *material, int number) {
    return number ? &zt_term_of(material, number - 1)->texture : &material->texture;
}

zt_cached_material zt_record_material(const zt_material *material) {
    zt_cached_material record = {.alpha_cutoff = material->alpha_cutoff,
                                 .alpha_mode = material->alpha_mode,
                                 .unlit = material->unlit};
    memcpy(record.base_color, material->base_color, sizeof record.base_color);
    for (int k = 0; k < ZT_MATERIAL_TERMS; k++)
        memcpy(record.term_factors[k], zt_term_of((zt_material *)material, k)->factor,
               sizeof record.term_factors[k]);
    return record;
}

zt_material zt_restore_material(const zt_cached_material *record) {
    zt_material material = {.alpha_mode = (zt_alpha_mode)record->alpha_mode,
                            .alpha_cutoff = record->alpha_cutoff,
                            .unlit = record->unlit};
    memcpy(material.base_color, record->base_color, sizeof material.base_color);
    for (int k = 0; k < ZT_MATERIAL_TERMS; k++)
        memcpy(zt_term_of(&material, k)->factor, record->term_factors[k],
               sizeof record->term_factors[k]);
    return material;
}
