/* The distinct meshes of a scene, in a hash table with linear probing. */
#include "base/memory.h"
#include "scene/scene.h"

#include <stdlib.h>

/* The place that holds a mesh, or that would. `places` is a power of two. */
static zt_scene_mesh *place_of(zt_scene_mesh *table, size_t places, const zt_mesh *mesh) {
    size_t place = (uintptr_t)mesh * 0x9E3779B97F4A7C15U >> 32 & (places - 1);
    while (table[place].mesh && table[place].mesh != mesh)
        place = (place + 1) & (places - 1);
    return &table[place];
}

zt_scene_mesh *zt_find_mesh(const zt_scene *scene, const zt_mesh *mesh) {
    return place_of(scene->meshes, scene->mesh_places, mesh);
}

/* The table stays at most half full. */
bool zt_make_room_for_mesh(zt_scene *scene) {
    if (2 * scene->mesh_count < scene->mesh_places)
        return true;
    const size_t places = scene->mesh_places ? 2 * scene->mesh_places : 4;
    zt_scene_mesh *table = zt_allocate_zeroed(places, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < scene->mesh_places; i++)
        if (scene->meshes[i].mesh)
            *place_of(table, places, scene->meshes[i].mesh) = scene->meshes[i];
    free(scene->meshes);
    scene->meshes = table;
    scene->mesh_places = places;
    return true;
}

void zt_link_to_mesh(zt_scene *scene) {
    zt_scene_entry *entry = &scene->entries[scene->count];
    zt_scene_mesh *used = zt_find_mesh(scene, entry->instance.mesh);
    if (!used->mesh) {
        *used = (zt_scene_mesh){.mesh = entry->instance.mesh, .last_instance = -1};
        scene->mesh_count++;
    }
    entry->previous_of_mesh = used->last_instance;
    used->last_instance = (int32_t)scene->count;
    used->instances++;
}

/* A gap would end the search for the meshes that probed past it, so those are put in again. */
void zt_unlink_from_mesh(zt_scene *scene, const zt_mesh *mesh) {
    zt_scene_mesh *used = zt_find_mesh(scene, mesh);
    if (--used->instances)
        return;
    used->mesh = NULL;
    scene->mesh_count--;
    const size_t last = scene->mesh_places - 1;
    for (size_t place = (size_t)(used - scene->meshes + 1) & last; scene->meshes[place].mesh;
         place = (place + 1) & last) {
        const zt_scene_mesh moved = scene->meshes[place];
        scene->meshes[place].mesh = NULL;
        *zt_find_mesh(scene, moved.mesh) = moved;
    }
}
