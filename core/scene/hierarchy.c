/* Builds a mesh's hierarchy: buckets, then clusters within each bucket, then nodes above them. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/hierarchy_stages.h"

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
    zt_bucket *bucket = &job->build->buckets[index];
    zt_split_bucket(job->build, bucket, job->scratch + (size_t)thread * job->scratch_bytes);
    zt_weld_bucket(job->build, bucket);
    zt_build_advance(job->build, bucket->count, thread);
}

static bool find_clusters(zt_build *build) {
    size_t largest = 0;
    for (size_t i = 0; i < build->bucket_count; i++)
        largest = build->buckets[i].count > largest ? build->buckets[i].count : largest;
    splitting job = {.build = build, .scratch_bytes = zt_split_scratch_bytes(largest)};
    job.scratch = zt_allocate((size_t)build->threads, job.scratch_bytes);
    build->cuts = zt_allocate(build->mesh.triangle_count, 1);
    build->corners = zt_allocate(build->mesh.triangle_count, 3);
    const bool allocated = job.scratch && build->cuts && build->corners;
    if (allocated)
        zt_parallel_for(build->threads, build->bucket_count, split_task, &job);
    free(job.scratch);
    return allocated;
}

static void write_task(void *context, size_t index, int thread) {
    zt_build *build = context;
    zt_write_bucket(build, &build->buckets[index]);
    zt_build_advance(build, build->buckets[index].count, thread);
}

static zt_status write_clusters(zt_build *build, zt_error *error) {
    size_t units = 0;
    for (size_t i = 0; i < build->bucket_count; i++) {
        zt_bucket *bucket = &build->buckets[i];
        bucket->first_cluster = build->cluster_count;
        bucket->first_unit = units;
        build->cluster_count += bucket->cluster_count;
        units += bucket->unit_count;
    }
    if (units > UINT32_MAX)
        return zt_fail(error, ZT_ERROR_LIMIT, "a prepared mesh takes at most 64 GiB");
    zt_hierarchy *hierarchy = build->hierarchy;
    hierarchy->cluster_bytes = units * ZT_CLUSTER_UNIT;
    hierarchy->clusters = zt_allocate(hierarchy->cluster_bytes + ZT_CLUSTER_SLACK, 1);
    build->children = zt_allocate(build->cluster_count, sizeof *build->children);
    build->child_cuts = zt_allocate(build->cluster_count, 1);
    if (!hierarchy->clusters || !build->children || !build->child_cuts)
        return zt_out_of_memory(error);
    memset(hierarchy->clusters + hierarchy->cluster_bytes, 0, ZT_CLUSTER_SLACK);
    zt_parallel_for(build->threads, build->bucket_count, write_task, build);
    return ZT_OK;
}

zt_status zt_hierarchy_build(const zt_mesh_desc *mesh, const zt_prepare_desc *desc,
                             zt_hierarchy **hierarchy, zt_error *error) {
    zt_build build = {.mesh = *mesh,
                      .threads = zt_thread_count(desc ? desc->threads : 0),
                      .progress = desc ? desc->progress : (zt_progress){0},
                      .hierarchy = zt_allocate_zeroed(1, sizeof(zt_hierarchy))};
    const zt_float_mode mode = zt_enter_float_mode();
    zt_status status = build.hierarchy && zt_fill_buckets(&build) && find_clusters(&build)
                           ? write_clusters(&build, error)
                           : zt_out_of_memory(error);
    free(build.buckets);
    free(build.ids);
    free(build.cuts);
    free(build.corners);
    if (!status && !zt_gather_nodes(&build))
        status = zt_out_of_memory(error);
    free(build.children);
    free(build.child_cuts);
    zt_restore_float_mode(mode);
    if (status)
        zt_hierarchy_destroy(build.hierarchy);
    else if (build.progress.report)
        build.progress.report(build.progress.context, 1);
    *hierarchy = status ? NULL : build.hierarchy;
    return status;
}
