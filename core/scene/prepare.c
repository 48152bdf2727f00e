/* Prepares meshes and scenes, and gives a scene its missing normals. Large meshes take turns on all
 * threads, and small ones get a thread each. */
#include "scene/prepare.h"

#include "base/cancellation.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/dispatch.h"
#include "scene/normals/stages.h"
#include "scene/scene.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LEAST_TO_SHARE = 1 << 16 }; /* triangles */

typedef zt_status mesh_work(zt_preparation *one, const zt_prepare_desc *desc, zt_error *error);

typedef struct batch {
    zt_preparation *list;
    mesh_work *work;
    zt_progress progress;
    zt_cancellation cancellation;
    double total;
    atomic_size_t done;
    size_t in_hand;            /* the triangles of the large mesh being built */
    _Atomic zt_status failure; /* of a small mesh */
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
    if (mesh->triangle_count >= LEAST_TO_SHARE || job->failure)
        return;
    const zt_status status =
        job->work(one, &(zt_prepare_desc){.threads = 1, .cancellation = job->cancellation}, NULL);
    if (status)
        job->failure = status;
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

static zt_status work_on_all(zt_preparation *list, size_t count, mesh_work *work,
                             const zt_prepare_desc *desc, zt_error *error) {
    const zt_prepare_desc given = desc ? *desc : (zt_prepare_desc){0};
    batch job = {list, work, given.progress, given.cancellation, .total = 1};
    for (size_t i = 0; i < count; i++)
        job.total += (double)list[i].mesh->desc.triangle_count;
    const zt_prepare_desc shared = {given.threads, {report, &job}, given.cancellation};
    zt_parallel_for(shared.threads, count, small_mesh_task, &job);
    if (job.failure)
        return job.failure == ZT_ERROR_CANCELLED ? zt_cancelled(error) : zt_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        job.in_hand = list[i].mesh->desc.triangle_count;
        if (job.in_hand < LEAST_TO_SHARE)
            continue;
        const zt_status status = work(&list[i], &shared, error);
        if (status)
            return status;
        job.done += job.in_hand;
    }
    if (job.progress.report)
        job.progress.report(job.progress.context, 1);
    return ZT_OK;
}

zt_status zt_prepare_all(zt_preparation *list, size_t *count, const zt_prepare_desc *desc,
                         zt_error *error) {
    *count = drop_repeats(list, *count);
    const zt_status status = work_on_all(list, *count, build, desc, error);
    for (size_t i = 0; i < *count && status; i++) {
        zt_release_to(list[i].allocator, list[i].hierarchy);
        list[i].hierarchy = NULL;
    }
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

void zt_mesh_unprepare(zt_mesh *mesh) {
    if (mesh && mesh->hierarchy)
        zt_give_hierarchy(mesh, NULL, NULL);
}

size_t zt_mesh_prepared_bytes(const zt_mesh *mesh) {
    return mesh && mesh->hierarchy ? mesh->hierarchy->bytes : 0;
}

/* Lists the scene's meshes that lack something. The caller frees the list. */
static zt_status list_meshes(const zt_scene *scene, bool (*lacks)(const zt_mesh *mesh),
                             zt_preparation **list, size_t *count, zt_error *error) {
    if (!scene)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene is NULL");
    if (!(*list = zt_allocate(scene->mesh_count, sizeof **list)))
        return zt_out_of_memory(error);
    for (size_t i = 0; i < scene->mesh_places; i++) {
        zt_mesh *mesh = scene->meshes[i].mesh;
        if (mesh && lacks(mesh))
            (*list)[(*count)++] = (zt_preparation){.mesh = mesh, .allocator = mesh->desc.allocator};
    }
    return ZT_OK;
}

static bool lacks_hierarchy(const zt_mesh *mesh) { return !mesh->hierarchy; }

zt_status zt_scene_prepare(zt_scene *scene, const zt_prepare_desc *desc, zt_error *error) {
    zt_preparation *list = NULL;
    size_t count = 0;
    zt_status status = list_meshes(scene, lacks_hierarchy, &list, &count, error);
    status = status ? status : zt_prepare_all(list, &count, desc, error);
    for (size_t i = 0; i < count && !status; i++)
        zt_give_hierarchy(list[i].mesh, list[i].hierarchy, list[i].hierarchy);
    free(list);
    return status;
}

static bool lacks_normals(const zt_mesh *mesh) { return !mesh->desc.normals.values; }

static zt_status add_normals(zt_preparation *one, const zt_prepare_desc *desc, zt_error *error) {
    return zt_compute_normals_with(zt_kernels_for(zt_best_isa())->faces, one->mesh, 0, desc, error);
}

zt_status zt_scene_add_missing_normals(zt_scene *scene, const zt_prepare_desc *desc,
                                       zt_error *error) {
    zt_preparation *list = NULL;
    size_t count = 0;
    zt_status status = list_meshes(scene, lacks_normals, &list, &count, error);
    status = status ? status : work_on_all(list, count, add_normals, desc, error);
    free(list);
    return status;
}
