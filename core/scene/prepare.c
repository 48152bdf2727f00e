/* Prepares meshes and scenes. Large meshes take turns on all threads, and small ones get a thread
 * each. */
#include "scene/prepare.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/scene.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LEAST_TO_SHARE = 1 << 16 }; /* triangles */

typedef struct batch {
    zt_preparation *list;
    zt_progress progress;
    double total;
    atomic_size_t done;
    size_t in_hand; /* the triangles of the large mesh being built */
    atomic_bool out_of_memory;
} batch;

static void report(void *context, double fraction_in_hand) {
    const batch *job = context;
    const double done = (double)job->done + fraction_in_hand * (double)job->in_hand;
    if (job->progress.report)
        job->progress.report(job->progress.context, done / job->total);
}

static zt_status build(zt_preparation *one, const zt_prepare_desc *desc, zt_error *error) {
    zt_mesh_desc mesh = one->mesh->desc;
    mesh.allocator = one->allocator;
    return zt_hierarchy_build(&mesh, desc, &one->hierarchy, error);
}

static void small_mesh_task(void *context, size_t index, int thread) {
    batch *job = context;
    zt_preparation *one = &job->list[index];
    const zt_mesh_desc *mesh = &one->mesh->desc;
    if (mesh->triangle_count >= LEAST_TO_SHARE || job->out_of_memory)
        return;
    if (build(one, &(zt_prepare_desc){.threads = 1}, NULL))
        job->out_of_memory = true;
    job->done += mesh->triangle_count;
    if (thread == 0)
        report(job, 0);
}

int zt_compare_preparations(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const zt_preparation *)a)->mesh;
    const uintptr_t second = (uintptr_t)((const zt_preparation *)b)->mesh;
    return (first > second) - (first < second);
}

static size_t drop_repeats(zt_preparation *list, size_t count) {
    if (count > 1)
        qsort(list, count, sizeof *list, zt_compare_preparations);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || list[i].mesh != list[kept - 1].mesh)
            list[kept++] = (zt_preparation){.mesh = list[i].mesh, .allocator = list[i].allocator};
    return kept;
}

zt_status zt_prepare_all(zt_preparation *list, size_t *count, const zt_prepare_desc *desc,
                         zt_error *error) {
    *count = drop_repeats(list, *count);
    batch job = {.list = list, .progress = desc ? desc->progress : (zt_progress){0}, .total = 1};
    for (size_t i = 0; i < *count; i++)
        job.total += (double)list[i].mesh->desc.triangle_count;
    const zt_prepare_desc shared = {desc ? desc->threads : 0, {report, &job}};
    zt_parallel_for(shared.threads, *count, small_mesh_task, &job);
    zt_status status = job.out_of_memory ? zt_out_of_memory(error) : ZT_OK;
    for (size_t i = 0; i < *count && !status; i++)
        if (!list[i].hierarchy) {
            job.in_hand = list[i].mesh->desc.triangle_count;
            status = build(&list[i], &shared, error);
            job.done += job.in_hand;
        }
    for (size_t i = 0; i < *count && status; i++) {
        zt_release_to(list[i].allocator, list[i].hierarchy);
        list[i].hierarchy = NULL;
    }
    if (!status && job.progress.report)
        job.progress.report(job.progress.context, 1);
    return status;
}

static _Atomic uint64_t preparation_clock = 1;

uint64_t zt_preparation_clock(void) { return preparation_clock; }

void zt_give_hierarchy(zt_mesh *mesh, const zt_hierarchy *hierarchy, zt_hierarchy *own) {
    zt_release_to(mesh->desc.allocator, mesh->own_hierarchy);
    mesh->own_hierarchy = own;
    mesh->arrays.shape = mesh->hierarchy = hierarchy;
    mesh->prepared_time = ++preparation_clock;
}

zt_status zt_mesh_prepare(zt_mesh *mesh, const zt_prepare_desc *desc, zt_error *error) {
    if (!mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the mesh is NULL");
    zt_hierarchy *hierarchy;
    const zt_status status = zt_hierarchy_build(&mesh->desc, desc, &hierarchy, error);
    if (!status)
        zt_give_hierarchy(mesh, hierarchy, hierarchy);
    return status;
}

size_t zt_mesh_prepared_bytes(const zt_mesh *mesh) {
    return mesh && mesh->hierarchy ? mesh->hierarchy->bytes : 0;
}

zt_status zt_scene_prepare(zt_scene *scene, const zt_prepare_desc *desc, zt_error *error) {
    if (!scene)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene is NULL");
    zt_preparation *list = zt_allocate(scene->mesh_count, sizeof *list);
    if (!list)
        return zt_out_of_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < scene->mesh_places; i++)
        if (scene->meshes[i].mesh && !scene->meshes[i].mesh->hierarchy)
            list[count++] = (zt_preparation){.mesh = scene->meshes[i].mesh,
                                             .allocator = scene->meshes[i].mesh->desc.allocator};
    const zt_status status = zt_prepare_all(list, &count, desc, error);
    for (size_t i = 0; i < count && !status; i++)
        zt_give_hierarchy(list[i].mesh, list[i].hierarchy, list[i].hierarchy);
    free(list);
    return status;
}
