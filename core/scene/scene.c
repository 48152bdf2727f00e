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
    free(scene->pages);
    free(scene->meshes);
    zt_index_destroy(scene->index);
    free(scene);
}

/* Pages about as large as the average instance keep both their number and the slots that they
 * waste in proportion. The slack means that their size changes only when that average has moved
 * by a factor, so all the renumbering together is a few times one pass. */
static int choose_page_bits(const zt_scene *scene, size_t count, uint64_t triangles) {
    const int ideal = 63 - __builtin_clzll(triangles / count | 1);
    const bool close = scene->page_bits <= ideal && scene->page_bits >= ideal - 3;
    return close ? scene->page_bits : ideal > 0 ? ideal - 1 : 0;
}

/* Gives slots to the entry after the last, which is in place but not counted yet. */
static bool give_slots(zt_scene *scene, uint64_t triangles) {
    const size_t count = scene->count + 1;
    const int bits = choose_page_bits(scene, count, triangles);
    if (!zt_grow(&scene->pages, &scene->page_capacity, (triangles >> bits) + count + 1,
                 sizeof(zt_id_page)))
        return false;
    size_t instance = scene->count;
    if (bits != scene->page_bits) {
        scene->page_bits = bits;
        scene->page_count = instance = 0;
    }
    for (; instance < count; instance++) {
        zt_scene_entry *entry = &scene->entries[instance];
        scene->kernel_instances[instance].first_slot = (uint64_t)scene->page_count << bits;
        for (size_t first = 0; first < entry->instance.mesh->desc.triangle_count;
             first += (size_t)1 << bits)
            scene->pages[scene->page_count++] = (zt_id_page){(int32_t)instance, (int32_t)first};
    }
    return true;
}

/* The place in a table of meshes that holds one, or that would. `places` is a power of two. */
static zt_scene_mesh *place_of_mesh(zt_scene_mesh *table, size_t places, const zt_mesh *mesh) {
    size_t place = (uintptr_t)mesh * 0x9E3779B97F4A7C15U >> 32 & (places - 1);
    while (table[place].mesh && table[place].mesh != mesh)
        place = (place + 1) & (places - 1);
    return &table[place];
}

/* Keeps the table at most half full. */
static bool make_room_for_mesh(zt_scene *scene) {
    if (2 * scene->mesh_count < scene->mesh_places)
        return true;
    const size_t places = scene->mesh_places ? 2 * scene->mesh_places : 4;
    zt_scene_mesh *table = zt_allocate_zeroed(places, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < scene->mesh_places; i++)
        if (scene->meshes[i].mesh)
            *place_of_mesh(table, places, scene->meshes[i].mesh) = scene->meshes[i];
    free(scene->meshes);
    scene->meshes = table;
    scene->mesh_places = places;
    return true;
}

/* Links the entry after the last to the other instances of its mesh. */
static void link_to_mesh(zt_scene *scene, zt_mesh *mesh) {
    zt_scene_mesh *used = place_of_mesh(scene->meshes, scene->mesh_places, mesh);
    scene->entries[scene->count].previous_of_mesh = used->mesh ? used->last_instance : -1;
    scene->mesh_count += !used->mesh;
    *used = (zt_scene_mesh){mesh, (int32_t)scene->count};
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

zt_status zt_scene_add(zt_scene *scene, zt_mesh *mesh, const double transform[12],
                       zt_error *error) {
    if (!scene || !mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene or the mesh is NULL");
    if (scene->count == ZT_MAX_INSTANCES)
        return zt_fail(error, ZT_ERROR_LIMIT, "a scene has at most %d instances", ZT_MAX_INSTANCES);
    zt_scene_entry entry = {.instance.mesh = mesh, .first_triangle = scene->triangle_count};
    zt_kernel_instance placed = {.mesh = &mesh->arrays};
    const zt_status status = set_transform(&entry, &placed, transform, error);
    if (status)
        return status;
    if (!make_room_for_mesh(scene) ||
        !zt_grow(&scene->entries, &scene->capacity, scene->count + 1, sizeof entry) ||
        !make_room_for_kernel_instance(scene))
        return zt_out_of_memory(error);
    scene->entries[scene->count] = entry;
    scene->kernel_instances[scene->count] = placed;
    if (!give_slots(scene, scene->triangle_count + mesh->desc.triangle_count))
        return zt_out_of_memory(error);
    link_to_mesh(scene, mesh);
    zt_index_note_change(scene->index, scene->count++);
    scene->triangle_count += mesh->desc.triangle_count;
    scene->has_cutouts |= (mesh->arrays.alpha_modes & ZT_CUT_OUT_BIT) != 0;
    scene->has_blending |= (mesh->arrays.alpha_modes & ZT_BLENDED_BIT) != 0;
    return ZT_OK;
}

zt_status zt_scene_move(zt_scene *scene, size_t instance, const double transform[12],
                        zt_error *error) {
    if (!scene || instance >= scene->count)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene has no instance %zu", instance);
    zt_index_note_change(scene->index, instance);
    return set_transform(&scene->entries[instance], &scene->kernel_instances[instance], transform,
                         error);
}

size_t zt_scene_instance_count(const zt_scene *scene) { return scene->count; }

uint64_t zt_scene_triangle_count(const zt_scene *scene) { return scene->triangle_count; }

const zt_instance *zt_scene_instance(const zt_scene *scene, size_t instance) {
    return instance < scene->count ? &scene->entries[instance].instance : NULL;
}

size_t zt_scene_find_instance(const zt_scene *scene, uint64_t triangle) {
    size_t first = 0;
    for (size_t count = scene->count; count > 1; count -= count / 2)
        if (scene->entries[first + count / 2].first_triangle <= triangle)
            first += count / 2;
    return first;
}

zt_instance_range zt_range_from(const zt_scene *scene, size_t first) {
    /* Packed ids run down from ZT_FIRST_PACKED_ID and stay above 0, as unsigned numbers. */
    const zt_kernel_instance *instances = scene->kernel_instances;
    size_t last = first;
    for (size_t count = scene->count - first; count > 1; count -= count / 2) {
        const size_t middle = last + count / 2;
        const uint64_t end_slot = instances[middle].first_slot +
                                  scene->entries[middle].instance.mesh->desc.triangle_count;
        if (end_slot - instances[first].first_slot < (uint32_t)ZT_FIRST_PACKED_ID)
            last = middle;
    }
    return (zt_instance_range){first, first < scene->count ? last + 1 : first};
}
