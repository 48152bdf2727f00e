/* Builds a mesh's hierarchy: buckets, then clusters within each bucket, then nodes above them. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/hierarchy/stages.h"

void zt_build_advance(zt_build *build, size_t triangles, int thread) {
    if (!build->progress.report || !triangles)
        return;
    const size_t done = atomic_fetch_add(&build->work_done, triangles) + triangles;
    if (thread == 0)
        build->progress.report(build->progress.context,
                               (double)done / (3 * (double)build->mesh.triangle_count));
}

typedef struct splitting {
    zt_build *build;
    char *scratch;
    size_t scratch_bytes; /* of each thread */
} splitting;

static void split_task(void *context, size_t index, int thread) {
    const splitting *job = context;
    if (zt_must_stop(&job->build->stop))
        return;
    zt_bucket *bucket = &job->build->buckets[index];
    void *scratch = job->scratch + (size_t)thread * job->scratch_bytes;
    zt_split_bucket(job->build, bucket, scratch);
    zt_weld_bucket(job->build, bucket);
    zt_build_advance(job->build, bucket->count, thread);
}

static bool find_clusters(zt_build *build) {
    size_t largest = 0;
    for (size_t i = 0; i < build->bucket_count; i++)
        largest = build->buckets[i].count > largest ? build->buckets[i].count : largest;
    splitting job = {.build = build, .scratch_bytes = zt_split_scratch_bytes(largest)};
    job.scratch = zt_allocate((size_t)build->threads, job.scratch_bytes);
    build->cuts = zt_allocate_from(build->mesh.allocator, build->mesh.triangle_count, 1);
    build->corners = zt_allocate_from(build->mesh.allocator, build->mesh.triangle_count, 3);
    const bool allocated = job.scratch && build->cuts && build->corners;
    if (allocated)
        zt_parallel_for(build->threads, build->bucket_count, split_task, &job);
    free(job.scratch);
    return allocated && !build->stop.stopped;
}

static void write_task(void *context, size_t index, int thread) {
    zt_build *build = context;
    if (zt_must_stop(&build->stop))
        return;
    zt_write_bucket(build, &build->buckets[index]);
    zt_build_advance(build, build->buckets[index].count, thread);
}

static void list_cuts_task(void *context, size_t index, int thread) {
    (void)thread;
    const zt_build *build = context;
    const zt_bucket *bucket = &build->buckets[index];
    uint8_t *next = build->child_cuts + bucket->first_cluster;
    for (size_t i = bucket->first; i < bucket->first + bucket->count; i++)
        if (build->cuts[i])
            *next++ = build->cuts[i];
}

/* Returns the number of nodes, or 0 if memory runs out. */
static size_t plan_nodes(zt_build *build, zt_node_plan *plan) {
    for (size_t i = 0; i < build->bucket_count; i++) {
        build->buckets[i].first_cluster = build->cluster_count;
        build->cluster_count += build->buckets[i].cluster_count;
    }
    build->children =
        zt_allocate_from(build->mesh.allocator, build->cluster_count, sizeof *build->children);
    build->child_cuts = zt_allocate_from(build->mesh.allocator, build->cluster_count, 1);
    if (!build->children || !build->child_cuts)
        return 0;
    zt_parallel_for(build->threads, build->bucket_count, list_cuts_task, build);
    return zt_plan_nodes(build, plan);
}

static void write_left_out(const zt_build *build, size_t first) {
    uint32_t *locations = (uint32_t *)zt_triangle_locations(build->hierarchy);
    float *corners = (float *)zt_left_out_corners(build->hierarchy);
    for (size_t i = first; i < build->mesh.triangle_count; i++) {
        locations[build->ids[i]] = 0;
        zt_triangle_floats(&build->mesh, build->ids[i], corners + 9 * (i - first));
    }
}

static zt_status write_block(zt_build *build, zt_node_plan *plan, zt_error *error) {
    const size_t node_count = plan_nodes(build, plan);
    if (!node_count)
        return zt_out_of_memory(error);
    size_t units = (sizeof(zt_hierarchy) + node_count * sizeof(zt_node)) / ZT_CLUSTER_UNIT,
           held = 0;
    for (size_t i = 0; i < build->bucket_count; i++) {
        build->buckets[i].first_unit = units;
        units += build->buckets[i].unit_count;
        held += build->buckets[i].count;
    }
    if (units > UINT32_MAX)
        return zt_fail(error, ZT_ERROR_LIMIT, "a prepared mesh's clusters take at most 64 GiB");
    const size_t triangles = build->mesh.triangle_count;
    const zt_hierarchy header = {.node_count = (uint32_t)node_count,
                                 .clusters_end = (uint32_t)units,
                                 .triangle_count = (uint32_t)triangles,
                                 .left_out_count = (uint32_t)(triangles - held)};
    char *block = zt_allocate_from(build->mesh.allocator, zt_hierarchy_bytes(&header), 1);
    if (!block)
        return zt_out_of_memory(error);
    build->hierarchy = memset(block, 0, sizeof header);
    memcpy(block, &header, offsetof(zt_hierarchy, low));
    build->hierarchy->bytes = zt_hierarchy_bytes(&header);
    memset(block + units * ZT_CLUSTER_UNIT, 0, ZT_CLUSTER_SLACK);
    write_left_out(build, held);
    zt_parallel_for(build->threads, build->bucket_count, write_task, build);
    if (build->stop.stopped)
        return zt_cancelled(error);
    return zt_make_nodes(build, plan) ? ZT_OK : zt_out_of_memory(error);
}

zt_status zt_hierarchy_build(const zt_mesh_desc *mesh, const zt_prepare_desc *desc,
                             zt_hierarchy **hierarchy, zt_error *error) {
    zt_build build = {.mesh = *mesh,
                      .threads = zt_thread_count(desc ? desc->threads : 0),
                      .progress = desc ? desc->progress : (zt_progress){0},
                      .stop.cancellation = desc ? desc->cancellation : (zt_cancellation){0}};
    zt_node_plan plan = {0};
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status = zt_fill_buckets(&build) && find_clusters(&build)
                                 ? write_block(&build, &plan, error)
                             : build.stop.stopped ? zt_cancelled(error)
                                                  : zt_out_of_memory(error);
    zt_restore_float_mode(mode);
    free(build.buckets);
    zt_release_to(mesh->allocator, build.ids);
    zt_release_to(mesh->allocator, build.cuts);
    zt_release_to(mesh->allocator, build.corners);
    zt_release_to(mesh->allocator, build.children);
    zt_release_to(mesh->allocator, build.child_cuts);
    zt_release_to(mesh->allocator, plan.groups);
    if (status)
        zt_release_to(mesh->allocator, build.hierarchy);
    else if (build.progress.report)
        build.progress.report(build.progress.context, 1);
    *hierarchy = status ? NULL : build.hierarchy;
    return status;
}
