/* Grouping instances, and reading a mesh's borrowed arrays. */
#include "peers/batches.h"

#include "base/vector.h"
#include "harness/failure.h"

#include <stdlib.h>
#include <string.h>

static int compare_instances(const void *left, const void *right) {
    const peer_instance *a = left, *b = right;
    if (a->mesh != b->mesh)
        return (uintptr_t)a->mesh < (uintptr_t)b->mesh ? -1 : 1;
    return a->mirrored != b->mirrored ? a->mirrored - b->mirrored : a->instance - b->instance;
}

static void place_instances(const zt_scene *scene, batches *made) {
    const double *first = zt_scene_instance(scene, 0)->transform;
    for (int i = 0; i < 12; i++)
        made->to_world[i] = made->instance_count == 1 || i % 4 == 3 ? first[i] : i % 5 == 0;
    double from_world[12];
    zt_affine_invert(made->to_world, from_world);
    for (size_t i = 0; i < made->instance_count; i++) {
        const zt_instance *instance = zt_scene_instance(scene, i);
        peer_instance *placed = &made->instances[i];
        *placed = (peer_instance){.mesh = instance->mesh,
                                  .mirrored = zt_affine_determinant(instance->transform) < 0,
                                  .instance = (int32_t)i};
        double transform[12];
        zt_affine_compose(from_world, instance->transform, transform);
        for (int k = 0; k < 12; k++)
            placed->transform[k] = (float)transform[k];
    }
}

batches batches_create(const zt_scene *scene) {
    const size_t count = zt_scene_instance_count(scene);
    batches made = {.instances = allocate(count, sizeof(peer_instance)),
                    .instance_count = count,
                    .items = allocate(count, sizeof(batch))};
    if (count)
        place_instances(scene, &made);
    qsort(made.instances, count, sizeof(peer_instance), compare_instances);
    for (size_t i = 0; i < count; i++) {
        const peer_instance *placed = &made.instances[i];
        if (!i || placed->mesh != placed[-1].mesh || placed->mirrored != placed[-1].mirrored)
            made.items[made.count++] = (batch){placed->mesh, placed->mirrored, i, 0};
        made.items[made.count - 1].count++;
    }
    return made;
}

void batches_destroy(batches *destroyed) {
    free(destroyed->instances);
    free(destroyed->items);
    *destroyed = (batches){0};
}

uint32_t corner_vertex(const zt_mesh_desc *mesh, size_t corner) {
    if (!mesh->indices)
        return (uint32_t)corner;
    const size_t size = mesh->index_type == ZT_INDEX_UINT16 ? 2 : 4;
    const size_t stride = mesh->index_stride ? mesh->index_stride : 3 * size;
    uint32_t vertex = 0;
    memcpy(&vertex, (const char *)mesh->indices + corner / 3 * stride + corner % 3 * size, size);
    return vertex;
}

void read_position(const zt_mesh_desc *mesh, size_t vertex, float position[3]) {
    memcpy(position, (const char *)mesh->positions + vertex * mesh->position_stride,
           3 * sizeof(float));
}

void copy_positions(const zt_mesh_desc *mesh, float *positions) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        read_position(mesh, vertex, positions + 3 * vertex);
}

void copy_indices(const zt_mesh_desc *mesh, uint32_t *indices) {
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
        indices[corner] = corner_vertex(mesh, corner);
}
