/* A C face for Draco's mesh decoder. */
#ifndef ZT_IO_GLTF_DRACO_H
#define ZT_IO_GLTF_DRACO_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_draco_mesh zt_draco_mesh;

typedef struct zt_draco_counts {
    size_t vertices, triangles;
} zt_draco_counts;

/* What the data claims to hold, before anything is allocated for that. These two fail with
 * ZT_ERROR_FORMAT or ZT_ERROR_MEMORY. */
zt_status zt_draco_peek(const char *data, size_t size, zt_draco_counts *counts);
zt_status zt_draco_decode(const char *data, size_t size, zt_draco_mesh **mesh);
void zt_draco_destroy(zt_draco_mesh *mesh);

zt_draco_counts zt_draco_count(const zt_draco_mesh *mesh);
void zt_draco_copy_indices(const zt_draco_mesh *mesh, uint32_t *indices);

typedef struct zt_draco_attribute {
    size_t width;
    size_t
        component; /* glTF's number for its type; 0 if it has none, or no such attribute exists */
} zt_draco_attribute;

zt_draco_attribute zt_draco_describe(const zt_draco_mesh *mesh, uint32_t id);

/* Writes a packed element for each vertex. False if the mesh lacks one. */
bool zt_draco_copy_attribute(const zt_draco_mesh *mesh, uint32_t id, char *elements);

#ifdef __cplusplus
}
#endif
#endif
