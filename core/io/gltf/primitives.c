/* Makes the mesh of a primitive: its triangles, and the choice of vertices that goes with them. */
#include "io/gltf/gltf.h"

#include "simd/mesh.h"

#include <stdatomic.h>

static zt_gltf_mode mode_of(zt_gltf *gltf, const json_t *primitive) {
    const size_t mode = zt_gltf_size(gltf, primitive, "mode", ZT_GLTF_TRIANGLES);
    if (mode <= ZT_GLTF_FAN)
        return (zt_gltf_mode)mode;
    (void)zt_gltf_malformed(gltf, "a primitive has the unknown mode %zu", mode);
    return ZT_GLTF_TRIANGLES;
}

bool zt_gltf_has_triangles(zt_gltf *gltf, const json_t *primitive) {
    const json_t *attributes = json_object_get(primitive, "attributes");
    if (!json_is_object(attributes))
        return zt_gltf_malformed(gltf, "a primitive has no \"attributes\"");
    return mode_of(gltf, primitive) >= ZT_GLTF_TRIANGLES &&
           zt_gltf_follow(gltf, attributes, "POSITION", ZT_GLTF_ACCESSORS).json;
}

/* ---- Triangles ---- */

typedef struct listing {
    const zt_gltf_accessor *from; /* NULL for the vertices in order */
    zt_gltf_mode mode;
    uint32_t *to;
} listing;

/* Every other triangle of a strip has its first two corners swapped, so that all wind alike. */
static void list_triangles(const void *context, size_t first, size_t end) {
    const listing *job = context;
    for (size_t triangle = first; triangle < end; triangle++)
        for (size_t k = 0; k < 3; k++) {
            const size_t place = job->mode == ZT_GLTF_TRIANGLES ? 3 * triangle + k
                                 : job->mode == ZT_GLTF_FAN     ? (k ? triangle + k : 0)
                                 : k < 2                        ? triangle + (k ^ triangle % 2)
                                                                : triangle + 2;
            job->to[3 * triangle + k] =
                job->from ? zt_gltf_index(job->from, place) : (uint32_t)place;
        }
}

typedef struct search {
    const zt_gltf_triangles *triangles;
    _Atomic uint32_t *greatest;
} search;

/* It is inlined for each width, so that the compiler turns the loop into vectors. */
static inline uint32_t greatest_of(const char *indices, size_t first, size_t end, bool is_short) {
    uint32_t greatest = 0;
    for (size_t i = first; i < end; i++) {
        const uint32_t index = zt_read_index(indices, i, is_short);
        greatest = index > greatest ? index : greatest;
    }
    return greatest;
}

static void find_greatest(const void *context, size_t first, size_t end) {
    const search *job = context;
    const char *indices = job->triangles->indices;
    const uint32_t found = job->triangles->type == ZT_INDEX_UINT16
                               ? greatest_of(indices, first, end, true)
                               : greatest_of(indices, first, end, false);
    uint32_t known = *job->greatest;
    while (known < found && !atomic_compare_exchange_weak(job->greatest, &known, found))
        continue;
}

/* `indices` may be NULL, and `count` is then that of the vertices. */
static zt_gltf_triangles make_triangles(zt_gltf *gltf, const zt_gltf_accessor *indices,
                                        size_t count, zt_gltf_mode mode) {
    zt_gltf_triangles made = {.count = mode == ZT_GLTF_TRIANGLES ? count / 3
                                       : count > 2               ? count - 2
                                                                 : 0};
    if (made.count > ZT_MAX_MESH_TRIANGLES)
        (void)zt_gltf_fail(gltf, ZT_ERROR_LIMIT, "a primitive has more than %d triangles",
                           ZT_MAX_MESH_TRIANGLES);
    if (gltf->status || !made.count || (mode == ZT_GLTF_TRIANGLES && !indices))
        return made;
    const size_t size = indices ? zt_gltf_component_bytes(indices->component) : 0;
    if (mode == ZT_GLTF_TRIANGLES && size > 1 && indices->stride == size) {
        made.indices = zt_gltf_keep(gltf, indices).values;
        made.type = size == sizeof(uint16_t) ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32;
    } else {
        const listing job = {indices, mode,
                             zt_gltf_allocate(gltf, made.count, sizeof(uint32_t[3]))};
        if (job.to)
            zt_gltf_for_ranges(gltf, made.count, list_triangles, &job);
        made.indices = job.to;
    }
    _Atomic uint32_t greatest = 0;
    if (made.indices && zt_gltf_spend(gltf, made.count, 3))
        zt_gltf_for_ranges(gltf, 3 * made.count, find_greatest, &(search){&made, &greatest});
    made.greatest = greatest;
    return made;
}

static zt_gltf_triangles find_triangles(zt_gltf *gltf, const zt_gltf_primitive *primitive) {
    zt_gltf_accessor *indices = zt_gltf_draco_indices(gltf, primitive->json);
    const zt_gltf_mode mode = indices ? ZT_GLTF_TRIANGLES : mode_of(gltf, primitive->json);
    indices = indices ? indices : zt_gltf_accessor_at(gltf, primitive->json, "indices", 1, 1);
    if (!indices)
        return make_triangles(gltf, NULL, primitive->stored_count, mode);
    if (!zt_gltf_holds_indices(indices))
        (void)zt_gltf_malformed(gltf, "a primitive's indices are not unsigned integers");
    zt_gltf_triangles *triangles = &indices->triangles[mode - ZT_GLTF_TRIANGLES];
    if (!triangles->indices)
        *triangles = make_triangles(gltf, indices, indices->count, mode);
    if (triangles->count && triangles->greatest >= primitive->stored_count)
        (void)zt_gltf_malformed(gltf, "vertex index %u is out of range: there are %zu vertices",
                                triangles->greatest, primitive->stored_count);
    return *triangles;
}

/* Many primitives may each use a little of one long array of vertices. Such a primitive takes only
 * its own, since posing it, or later computing its normals, is work for every vertex that it has.
 */
static bool choose_vertices(zt_gltf *gltf, zt_gltf_primitive *primitive,
                            zt_gltf_triangles *triangles) {
    const size_t corners = 3 * triangles->count;
    if (gltf->renumbering_count < primitive->stored_count) {
        gltf->renumbering_count = 2 * primitive->stored_count;
        gltf->renumbering = zt_gltf_zeroed_scratch(gltf, gltf->renumbering_count, sizeof(uint32_t));
    }
    uint32_t *chosen = zt_gltf_scratch(gltf, corners, sizeof *chosen), count = 0;
    uint32_t *indices = zt_gltf_allocate(gltf, corners, sizeof *indices);
    uint32_t *numbers = gltf->renumbering; /* each vertex's new number plus one */
    if (!numbers || !chosen || !indices)
        return false;
    for (size_t i = 0; i < corners; i++) {
        const uint32_t vertex =
            zt_read_index(triangles->indices, i, triangles->type == ZT_INDEX_UINT16);
        if (!numbers[vertex]) {
            chosen[count] = vertex;
            numbers[vertex] = ++count;
        }
        indices[i] = numbers[vertex] - 1;
    }
    for (size_t i = 0; i < count; i++)
        numbers[chosen[i]] = 0;
    *triangles = (zt_gltf_triangles){.indices = indices, .count = triangles->count};
    primitive->chosen = chosen;
    primitive->vertex_count = count;
    return true;
}

/* ---- The mesh ---- */

zt_mesh *zt_gltf_make_mesh(zt_gltf *gltf, zt_gltf_primitive *primitive) {
    /* About what a mesh takes besides its arrays. */
    enum { MESH_BYTES = 1024, FEW_VERTICES = 256 };
    const zt_gltf_accessor *positions = zt_gltf_attribute(gltf, primitive, "POSITION", 3, 3);
    if (!positions || !zt_gltf_spend(gltf, 1, MESH_BYTES))
        return NULL;
    if (positions->count > ZT_MAX_MESH_VERTICES)
        (void)zt_gltf_fail(gltf, ZT_ERROR_LIMIT, "a primitive has more than %d vertices",
                           ZT_MAX_MESH_VERTICES);
    primitive->stored_count = primitive->vertex_count = positions->count;
    zt_gltf_triangles triangles = find_triangles(gltf, primitive);
    if (gltf->status ||
        (triangles.indices && positions->count > 3 * triangles.count + FEW_VERTICES &&
         !choose_vertices(gltf, primitive, &triangles)))
        return NULL;
    zt_mesh_desc desc = {0};
    if (triangles.count) {
        const zt_gltf_material *material = zt_gltf_material_of(gltf, primitive->json);
        desc = (zt_mesh_desc){.vertex_count = primitive->vertex_count,
                              .indices = triangles.indices,
                              .index_type = triangles.type,
                              .triangle_count = triangles.count,
                              .materials = material->made,
                              .material_count = 1,
                              .one_sided = material->one_sided};
        if (!zt_gltf_read_vertices(gltf, primitive, material, &desc))
            return NULL;
    }
    zt_mesh *mesh = NULL;
    gltf->status = zt_model_assemble_mesh(gltf->reader->model, &desc, (zt_block){0}, &mesh,
                                          gltf->reader->error);
    return mesh;
}
