/* The support of a whole scene. A mesh with many instances counts as its box, so that framing never
 * costs more than loading. */
#include "scene/extent.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

enum { MOST_EXACT_INSTANCES = 4 };

typedef struct zt_extent_instance {
    const zt_instance *instance;
    bool exact;     /* otherwise the box stands for the mesh */
    zt_support box; /* in the mesh's own space */
} entry;

static int compare_meshes(const void *first, const void *second) {
    const uintptr_t a = (uintptr_t)((const entry *)first)->instance->mesh;
    const uintptr_t b = (uintptr_t)((const entry *)second)->instance->mesh;
    return (a > b) - (a < b);
}

static void measure_mesh(entry *instances, size_t count, int threads) {
    zt_support box = zt_empty_support;
    zt_support_add_mesh(&box, (zt_support_query){0}, instances->instance->mesh, threads);
    for (size_t i = 0; i < count; i++)
        instances[i] = (entry){instances[i].instance, count <= MOST_EXACT_INSTANCES, box};
}

bool zt_extent_init(zt_extent *extent, const zt_scene *scene, int threads) {
    entry *instances = zt_allocate(zt_scene_instance_count(scene), sizeof *instances);
    *extent = (zt_extent){instances, 0, zt_thread_count(threads)};
    if (!instances)
        return false;
    const zt_instance *instance;
    for (size_t i = 0; (instance = zt_scene_instance(scene, i)); i++)
        if (!instance->hidden)
            instances[extent->count++].instance = instance;
    const size_t count = extent->count;
    qsort(instances, count, sizeof *instances, compare_meshes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_meshes(&instances[first], &instances[end]))
            end++;
        measure_mesh(instances + first, end - first, extent->threads);
    }
    return true;
}

void zt_extent_release(zt_extent *extent) { free(extent->instances); }

/* glTF hides a node by scaling it to zero, so such an instance does not count, wherever it is. */
static bool is_collapsed(const double transform[12]) {
    for (const double *row = transform; row < transform + 12; row += 4)
        if (row[0] != 0 || row[1] != 0 || row[2] != 0)
            return false;
    return true;
}

zt_support zt_extent_support(const zt_extent *extent, zt_support_query query, bool boxes) {
    zt_support support = zt_empty_support;
    for (const entry *each = extent->instances; each < extent->instances + extent->count; each++) {
        if (is_collapsed(each->instance->transform))
            continue;
        double from_mesh[12];
        zt_affine_compose(query.transform, each->instance->transform, from_mesh);
        const zt_support_query own = {from_mesh, query.directions, query.revolved};
        if (each->exact && !boxes)
            zt_support_add_mesh(&support, own, each->instance->mesh, extent->threads);
        else
            zt_support_add_box(&support, own, &each->box);
    }
    return support;
}
