/* The stream front end: shares runs of triangles out among threads, until the bins are full. */
#include "base/parallel.h"
#include "raster/pass.h"

enum {
    SHORTEST_RUN = 256,
    FEW_TRIANGLES = 1024 /* which one thread bins sooner than a team could start */
};

typedef struct streaming {
    zt_pass *pass;
    const zt_run_binner *other;
    uint64_t length; /* of the ranges that threads claim */
    atomic_bool finished_any;
} streaming;

zt_run zt_run_of(const zt_scene *scene, size_t instance, uint32_t first, uint32_t count) {
    const zt_mesh_desc *mesh = &scene->entries[instance].instance.mesh->desc;
    return (zt_run){.positions = mesh->positions,
                    .stride = mesh->position_stride,
                    .vertex_count = (uint32_t)mesh->vertex_count,
                    .indices = mesh->indices,
                    .index_stride = zt_index_stride(mesh),
                    .short_indices = mesh->index_type == ZT_INDEX_UINT16,
                    .first = first,
                    .count = count};
}

/* The first instance from this one on that is streamed, or else the end of the range. It may be a
 * hidden one. */
static size_t next_streamed(const zt_pass *pass, size_t instance) {
    if (instance >= pass->range.end)
        return pass->range.end;
    const zt_mesh *mesh = pass->scene->entries[instance].instance.mesh;
    if (pass->streams_all || (mesh && !mesh->hierarchy))
        return instance;
    const zt_range_index *index = pass->index;
    size_t low = 0;
    for (size_t high = index->streamed_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (index->streamed[middle] < instance)
            low = middle + 1;
        else
            high = middle;
    }
    return low < index->streamed_count ? index->streamed[low] : pass->range.end;
}

void zt_begin_stream(zt_pass *pass) {
    const uint64_t first = zt_triangles_before(pass->scene, pass->range.first);
    pass->end_triangle = zt_triangles_before(pass->scene, pass->range.end);
    pass->streamed_triangles =
        pass->streams_all ? pass->end_triangle - first : pass->index->streamed_triangles;
    pass->next_triangle = pass->streamed_triangles ? first : pass->end_triangle;
}

/* Takes the next triangles of the scene that begin in a streamed instance. */
static bool claim(zt_pass *pass, uint64_t length, zt_triangle_range *claimed) {
    const zt_scene *scene = pass->scene;
    uint64_t next = pass->next_triangle, first, end;
    do {
        if (next >= pass->end_triangle)
            return false;
        first =
            zt_triangles_before(scene, next_streamed(pass, zt_scene_find_instance(scene, next)));
        first = first > next ? first : next;
        end = first + length < pass->end_triangle ? first + length : pass->end_triangle;
    } while (!atomic_compare_exchange_weak(&pass->next_triangle, &next, end));
    *claimed = (zt_triangle_range){first, end};
    return true;
}

static void bin_range(const streaming *job, zt_binner *binner, zt_triangle_range range) {
    const zt_pass *pass = job->pass;
    for (size_t instance = next_streamed(pass, zt_scene_find_instance(pass->scene, range.first));
         range.first < range.end; instance = next_streamed(pass, instance + 1)) {
        const uint64_t before = zt_triangles_before(pass->scene, instance);
        if (before >= range.end)
            break;
        const zt_scene_entry *entry = &pass->scene->entries[instance];
        if (entry->instance.hidden)
            continue;
        const uint64_t first = range.first > before ? range.first - before : 0;
        const uint64_t all = entry->triangle_count, end = range.end - before;
        const uint64_t count = (all < end ? all : end) - first;
        const zt_run run = zt_run_of(pass->scene, instance, (uint32_t)first, (uint32_t)count);
        zt_instance_transform transform;
        zt_place_instance(pass->culler.constants, instance, &transform);
        if (job->other)
            job->other->bin(job->other->context, binner, &transform, &run);
        else
            pass->kernels->bin_run(binner, &transform, &run);
        if (binner->culler.counts)
            binner->culler.counts->entered += count;
    }
    pass->kernels->finish_binning(binner);
}

/* A range that overflows the bins is binned again in the next pass. What did fit of it is then
 * drawn twice, which changes no sample. */
static void stream_until_full(void *context, size_t task, int thread) {
    streaming *job = context;
    zt_pass *pass = job->pass;
    zt_recorder *recorder = &pass->recorders[thread];
    zt_begin_stage(recorder, ZT_STAGE_BIN, NULL);
    const zt_grid *grid = &pass->store->bins.grid;
    zt_binner binner = {.culler = zt_binning_culler(pass, thread),
                        .writer = zt_bins_writer(pass->store, thread),
                        .tile_bits = grid->tile_bits,
                        .tile_columns = grid->columns[0]};
    zt_triangle_range *range = &pass->unfinished[task];
    while (!zt_bins_full(pass->store) && !zt_must_stop(pass->stop) &&
           (range->end || claim(pass, job->length, range))) {
        const zt_counts before = recorder->triangles;
        bin_range(job, &binner, *range);
        if (binner.writer->overflowed) {
            recorder->triangles = before;
            break;
        }
        *range = (zt_triangle_range){0};
        if (!job->finished_any)
            job->finished_any = true;
    }
    zt_end_stage(recorder);
}

bool zt_stream_is_done(const zt_pass *pass) {
    for (int i = 0; i < pass->store->writer_count; i++)
        if (pass->unfinished[i].end)
            return false;
    return pass->next_triangle >= pass->end_triangle;
}

bool zt_bin_stream(zt_pass *pass, const zt_run_binner *other) {
    if (zt_stream_is_done(pass))
        return true;
    /* Each writer gets many ranges, and the bins hold many. */
    const uint64_t writers = (uint64_t)pass->store->writer_count;
    const uint64_t held = pass->store->bins.arena_bytes / sizeof(zt_compact_triangle);
    const uint64_t share = (pass->streamed_triangles < held ? pass->streamed_triangles : held) /
                           (16 * writers) / SHORTEST_RUN * SHORTEST_RUN;
    streaming job = {pass, other, (uint64_t)zt_clamp((double)share, SHORTEST_RUN, ZT_LONGEST_RUN),
                     false};
    zt_parallel_for((int)writers, pass->streamed_triangles > FEW_TRIANGLES ? writers : 1,
                    stream_until_full, &job);
    return job.finished_any;
}
