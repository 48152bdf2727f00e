/* Describes an instance and its mesh's arrays to the shading kernels. */
#include "render/shaded_instance.h"

_Static_assert(sizeof(zt_finish) == sizeof(zt_material) &&
                   offsetof(zt_finish, texture) == offsetof(zt_material, texture) &&
                   offsetof(zt_finish, opacity) == offsetof(zt_material, alpha_mode) &&
                   offsetof(zt_finish, cutoff) == offsetof(zt_material, alpha_cutoff) &&
                   (int)ZT_CUT_OUT == ZT_ALPHA_CUTOUT && (int)ZT_BLENDED == ZT_ALPHA_BLEND,
               "the kernels read the caller's materials in place");

static const zt_finish light_grey = {.color = {0.56f, 0.56f, 0.56f, 1}};
static const zt_finish white = {.color = {1, 1, 1, 1}};

static zt_array array_of(const void *values, size_t count, size_t stride, size_t element_size) {
    if (!values)
        return (zt_array){0};
    /* Those whose 16 bytes would end after the last element does. */
    const size_t cramped = (16 - element_size + stride - 1) / stride;
    count = count < UINT32_MAX ? count : UINT32_MAX;
    return (zt_array){.values = values,
                      .stride = stride,
                      .last = (uint32_t)count - 1,
                      .first_cramped = (uint32_t)(count > cramped ? count - cramped : 0),
                      .element_size = (uint32_t)element_size};
}

static zt_array indices_of(const void *indices, size_t triangles, size_t index_size) {
    return array_of(indices, triangles, 3 * index_size, 3 * index_size);
}

static zt_corner_array corners_of(const zt_mesh_desc *mesh, zt_attribute from, size_t size) {
    const size_t triangles = mesh->triangle_count;
    const bool by_vertex = from.rate == ZT_PER_VERTEX && mesh->indices;
    if (by_vertex || from.indices || from.rate == ZT_PER_TRIANGLE)
        return (zt_corner_array){.array = array_of(from.values, from.count, from.stride, size),
                                 .indices = indices_of(from.indices, triangles, sizeof(uint32_t)),
                                 .by_vertex = by_vertex};
    return (zt_corner_array){.array = array_of(from.values, triangles, 3 * from.stride, size),
                             .corner_step = from.stride};
}

void zt_narrow_directions(const zt_vector rows[3], float narrowed[3][3]) {
    const double size = fmax(fmax(zt_length(rows[0]), zt_length(rows[1])), zt_length(rows[2]));
    for (int i = 0; i < 3; i++) {
        const zt_vector row = isnormal(size) ? zt_scale(rows[i], 1 / size) : (zt_vector){0};
        narrowed[i][0] = (float)row.x;
        narrowed[i][1] = (float)row.y;
        narrowed[i][2] = (float)row.z;
    }
}

/* Cofactors turn the cross product of two edges into that of the placed edges, even where the map
 * mirrors or flattens them. */
static void place_normals(const zt_viewing *viewing, const zt_instance *instance,
                          float normal_rows[3][3]) {
    double map[12];
    zt_map_compose(viewing->frame.camera.pose, instance->transform, map);
    const zt_vector x = zt_vector_of(map), y = zt_vector_of(map + 4), z = zt_vector_of(map + 8);
    const zt_vector cofactors[3] = {zt_cross(y, z), zt_cross(z, x), zt_cross(x, y)};
    zt_narrow_directions(cofactors, normal_rows);
}

void zt_shaded_instance_init(zt_shaded_instance *shaded, const zt_viewing *viewing,
                             size_t instance) {
    const zt_instance *placed = &viewing->scene->entries[instance].instance;
    const zt_mesh_desc *mesh = &placed->mesh->desc;
    const zt_attribute positions = {
        .values = mesh->positions, .stride = mesh->position_stride, .count = mesh->vertex_count};
    *shaded =
        (zt_shaded_instance){.indices = indices_of(mesh->indices, mesh->triangle_count,
                                                   mesh->index_type == ZT_INDEX_UINT16 ? 2 : 4),
                             .positions = corners_of(mesh, positions, 3 * sizeof(float)),
                             .colors = corners_of(mesh, mesh->colors, 4),
                             .uvs = corners_of(mesh, mesh->uvs, 2 * sizeof(float)),
                             .finishes = mesh->colors.values ? &white : &light_grey,
                             .cuts_out = placed->mesh->has_cutouts,
                             .blends = placed->mesh->has_blending};
    if (viewing->frame.shading == ZT_SHADING_SMOOTH)
        shaded->normals = corners_of(mesh, mesh->normals, 3 * sizeof(float));
    if (mesh->material_count) {
        shaded->finishes = (const zt_finish *)mesh->materials;
        shaded->triangle_finishes = mesh->material_count > 1 ? mesh->triangle_materials : NULL;
        shaded->last_finish = (uint32_t)(mesh->material_count - 1);
    }
    zt_placement placement;
    zt_place(viewing, (zt_span){instance, instance + 1}, instance, NULL, &placement);
    memcpy(shaded->pivot, placement.pivot, sizeof shaded->pivot);
    memcpy(shaded->rows, placement.rows, sizeof shaded->rows);
    if (!viewing->view.perspective)
        memcpy(shaded->rows[2], (const float[4]){0, 0, 0, 1}, sizeof shaded->rows[2]);
    place_normals(viewing, placed, shaded->normal_rows);
}
