/* A scene's list of instances. */
#include "scene/scene.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/index/index.h"

#include <stdlib.h>

zt_status zt_scene_create(zt_scene **scene, zt_error *error) {
    if (!scene)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene is NULL");
    *scene = zt_allocate_zeroed(1, sizeof **scene);
    if (*scene && ((*scene)->index = zt_index_create()))
        return ZT_OK;
    free(*scene);
    *scene = NULL;
    return zt_out_of_memory(error);
}

void zt_scene_destroy(zt_scene *scene) {
    if (!scene)
        return;
    free(scene->entries);
    free(scene->kernel_instances);
    free(scene->slots.pages);
    free(scene->meshes);
    zt_index_destroy(scene->index);
    free(scene);
}

/* Frames read these in the order of their places in the world, which is all over the array. So it
 * is not left to zt_grow, which gives neither whole cache lines nor huge pages. */
static bool make_room_for_kernel_instance(zt_scene *scene) {
    if (scene->count < scene->kernel_capacity)
        return true;
    const size_t capacity = scene->count ? 2 * scene->count : 4;
    zt_kernel_instance *grown = zt_allocate(capacity, sizeof *grown);
    if (!grown)
        return false;
    if (scene->count)
        memcpy(grown, scene->kernel_instances, scene->count * sizeof *grown);
    free(scene->kernel_instances);
    scene->kernel_instances = grown;
    scene->kernel_capacity = capacity;
    return true;
}

static zt_status set_transform(zt_scene_entry *entry, zt_kernel_instance *placed,
                               const double *transform, zt_error *error) {
    static const double identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    if (!transform)
        transform = identity;
    for (int i = 0; i < 12; i++)
        if (!isfinite(transform[i]))
            return zt_fail(error, ZT_ERROR_ARGUMENT, "the transform is not finite");
    memmove(entry->instance.transform, transform, sizeof identity);
    const zt_float_mode mode = zt_enter_float_mode();
    memcpy(placed->to_world, entry->instance.transform, sizeof identity);
    placed->one_sided = entry->instance.mesh->desc.one_sided;
    placed->mirrored = zt_affine_determinant(transform) < 0;
    zt_restore_float_mode(mode);
    return ZT_OK;
}

/* Brings an instance into everything that counts what is visible, or takes it out. */
static void set_visible(zt_scene *scene, size_t instance, bool visible) {
    zt_scene_entry *entry = &scene->entries[instance];
    if (entry->instance.hidden != visible)
        return;
    scene->kernel_instances[instance].hidden = entry->instance.hidden = !visible;
    const int step = visible ? 1 : -1;
    const int64_t triangles = step * (int64_t)entry->triangle_count;
    const unsigned alpha_modes = entry->instance.mesh->arrays.alpha_modes;
    scene->cutout_instances += alpha_modes & ZT_CUT_OUT_BIT ? (size_t)step : 0;
    scene->blended_instances += alpha_modes & ZT_BLENDED_BIT ? (size_t)step : 0;
    zt_find_mesh(scene, entry->instance.mesh)->visible_instances += (uint32_t)step;
    zt_sequence_resize(scene, instance, triangles);
    zt_index_note_change(scene->index, instance, triangles);
}

zt_status zt_scene_add(zt_scene *scene, zt_mesh *mesh, const double transform[12],
                       zt_error *error) {
    if (!scene || !mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene or the mesh is NULL");
    if (scene->count == ZT_MAX_INSTANCES)
        return zt_fail(error, ZT_ERROR_LIMIT, "a scene has at most %d instances", ZT_MAX_INSTANCES);
    zt_scene_entry entry = {.instance = {.mesh = mesh, .hidden = true},
                            .triangle_count = (uint32_t)mesh->desc.triangle_count};
    zt_kernel_instance placed = {.mesh = &mesh->arrays};
    const zt_status status = set_transform(&entry, &placed, transform, error);
    if (status)
        return status;
    if (!zt_make_room_for_mesh(scene) ||
        !zt_grow(&scene->entries, &scene->capacity, scene->count + 1, sizeof entry) ||
        !make_room_for_kernel_instance(scene))
        return zt_out_of_memory(error);
    scene->entries[scene->count] = entry;
    scene->kernel_instances[scene->count] = placed;
    if (!zt_give_slots(scene))
        return zt_out_of_memory(error);
    zt_link_to_mesh(scene);
    zt_sequence_append(scene);
    set_visible(scene, scene->count++, true);
    return ZT_OK;
}

static zt_status check_instance(const zt_scene *scene, size_t instance, zt_error *error) {
    if (!scene || instance >= scene->count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene has no instance %zu", instance);
    if (!scene->entries[instance].instance.mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "instance %zu has been removed", instance);
    return ZT_OK;
}

zt_status zt_scene_move(zt_scene *scene, size_t instance, const double transform[12],
                        zt_error *error) {
    const zt_status status = check_instance(scene, instance, error);
    if (status)
        return status;
    zt_index_note_change(scene->index, instance, 0);
    return set_transform(&scene->entries[instance], &scene->kernel_instances[instance], transform,
                         error);
}

zt_status zt_scene_set_visible(zt_scene *scene, size_t instance, bool visible, zt_error *error) {
    const zt_status status = check_instance(scene, instance, error);
    if (!status)
        set_visible(scene, instance, visible);
    return status;
}

zt_status zt_scene_remove(zt_scene *scene, size_t instance, zt_error *error) {
    const zt_status status = check_instance(scene, instance, error);
    if (status)
        return status;
    set_visible(scene, instance, false);
    zt_abandon_slots(scene, instance);
    zt_index_note_change(scene->index, instance, 0); /* its range may end elsewhere now */
    zt_unlink_from_mesh(scene, scene->entries[instance].instance.mesh);
    scene->entries[instance].instance.mesh = NULL;
    scene->kernel_instances[instance].mesh = NULL;
    return ZT_OK;
}

zt_status zt_scene_set_color(zt_scene *scene, size_t instance, zt_coloring coloring,
                             const uint8_t color[3], zt_error *error) {
    const zt_status status = check_instance(scene, instance, error);
    if (status)
        return status;
    if ((unsigned)coloring > ZT_COLORING_TINT || (coloring && !color))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the colouring is unknown, or its colour is NULL");
    zt_instance *own = &scene->entries[instance].instance;
    zt_kernel_instance *placed = &scene->kernel_instances[instance];
    own->coloring = coloring;
    placed->replaces_colors = coloring == ZT_COLORING_REPLACE;
    placed->tinted = coloring != ZT_COLORING_NONE;
    for (int c = 0; c < 3; c++)
        placed->tint[c] = own->color[c] = coloring ? color[c] : 0;
    return ZT_OK;
}

size_t zt_scene_instance_count(const zt_scene *scene) { return scene->count; }

uint64_t zt_scene_triangle_count(const zt_scene *scene) { return scene->triangle_count; }

const zt_instance *zt_scene_instance(const zt_scene *scene, size_t instance) {
    return instance < scene->count ? &scene->entries[instance].instance : NULL;
}
