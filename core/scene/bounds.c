/* The world bounds of a scene's vertices in use. They are exact, yet most instances of a mesh are
 * settled by its box, so the time does not grow with the instanced total. */
#include "base/parallel.h"
#include "scene/scene.h"
#include "scene/support.h"

enum { CACHED_BOXES = 251 };

typedef struct cached_box {
    const zt_mesh *mesh;
    zt_support box;
} cached_box;

static const zt_support *mesh_box(const zt_mesh *mesh, cached_box *cache, int threads) {
    cached_box *entry = &cache[(uintptr_t)mesh % CACHED_BOXES];
    if (entry->mesh != mesh) {
        *entry = (cached_box){mesh, zt_empty_support};
        zt_support_add_mesh(&entry->box, (zt_support_query){0}, mesh, threads);
    }
    return &entry->box;
}

/* Whether an axis-aligned box stays axis-aligned, and therefore as tight as it was. */
static bool keeps_axes(const double transform[12]) {
    for (const double *row = transform; row < transform + 12; row += 4)
        if ((row[0] != 0) + (row[1] != 0) + (row[2] != 0) > 1)
            return false;
    return true;
}

static bool exceeds(const zt_support *first, const zt_support *second) {
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        if (first->along[i] > second->along[i])
            return true;
    return false;
}

zt_bounds zt_scene_bounds(const zt_scene *scene, int threads) {
    threads = zt_thread_count(threads);
    const zt_float_mode mode = zt_enter_float_mode();
    /* One vertex of each instance gives a first estimate. An instance whose box lies inside it
     * cannot widen the bounds, so its other vertices are never visited. */
    zt_support all = zt_empty_support;
    for (size_t i = 0; i < scene->count; i++) {
        const zt_instance *instance = &scene->entries[i].instance;
        if (instance->hidden || !instance->mesh->desc.triangle_count)
            continue;
        float p[9];
        zt_mesh_triangle(instance->mesh, false, 0, p);
        zt_support_add_point(&all, (zt_support_query){.transform = instance->transform},
                             (zt_vector){p[0], p[1], p[2]});
    }
    cached_box cache[CACHED_BOXES] = {{0}};
    for (size_t i = 0; i < scene->count; i++) {
        const zt_instance *instance = &scene->entries[i].instance;
        if (instance->hidden)
            continue;
        const zt_support_query in_world = {.transform = instance->transform};
        zt_support with_box = all;
        zt_support_add_box(&with_box, in_world, mesh_box(instance->mesh, cache, threads));
        if (keeps_axes(instance->transform))
            all = with_box;
        else if (exceeds(&with_box, &all))
            zt_support_add_mesh(&all, in_world, instance->mesh, threads);
    }
    zt_restore_float_mode(mode);
    /* Going by way of 0 makes every zero positive, whichever vertex gave it. */
    return (zt_bounds){{0 - all.along[3], 0 - all.along[4], 0 - all.along[5]},
                       {0 + all.along[0], 0 + all.along[1], 0 + all.along[2]}};
}
