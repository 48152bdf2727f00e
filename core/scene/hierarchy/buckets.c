/* Deals a mesh's triangles into buckets that fit a cache, in one pass over memory. The top of the
 * binary tree is found on a sample, as in a sample sort, and every triangle then descends it. */
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/hierarchy/stages.h"

enum {
    BUCKET_TRIANGLES = 12288, /* the average is between this and its half */
    MAX_DEPTH = 15,           /* leaves a 16-bit number for what is left out */
    SAMPLES_PER_BUCKET = 32,
    FEW_BUCKETS = 32,         /* their sample is cut sooner than threads meet at each level */
    SHARE_TRIANGLES = 1 << 14 /* at least */
};

_Static_assert((int)SAMPLES_PER_BUCKET <= (int)ZT_CENTROID_BATCH,
               "a bucket's samples are one batch");

typedef struct sample {
    float centre[3];
    uint32_t id;
} sample;

/* Cut 1 is the root, and cut i has 2i and 2i + 1 below it. */
typedef struct cut {
    uint64_t key; /* the least on the upper side */
    size_t axis;
} cut;

typedef struct dealing {
    zt_build *build;
    sample *samples;
    cut *cuts;
    int depth; /* being cut */
    size_t share_count;
    uint16_t *destinations;
    uint32_t *cursors; /* for each share and destination: first a count, then where the next goes */
} dealing;

/* A coordinate above the triangle's number, so that coincident triangles spread evenly too. */
static uint64_t key_of(float coordinate, size_t id) {
    return (uint64_t)zt_ordered_bits(coordinate) << 32 | id;
}

static uint64_t sample_key(const sample *one, int axis) {
    return key_of(one->centre[axis], one->id);
}

/* 32 bits that look random. */
static size_t scatter_bits(size_t number) {
    const uint64_t product = (number + 1) * 0x9E3779B97F4A7C15U;
    return (size_t)((product ^ product >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

/* One from each of equal runs of triangles, at an irregular place so as not to beat with a grid. */
static void sample_task(void *context, size_t bucket, int thread) {
    (void)thread;
    const dealing *job = context;
    const zt_mesh_desc *mesh = &job->build->mesh;
    const size_t first = bucket * SAMPLES_PER_BUCKET;
    const size_t run = mesh->triangle_count / SAMPLES_PER_BUCKET >> job->build->bucket_depth;
    uint32_t ids[SAMPLES_PER_BUCKET];
    zt_centroid centroids[SAMPLES_PER_BUCKET];
    for (size_t i = 0; i < SAMPLES_PER_BUCKET; i++) {
        const size_t start =
            (first + i) * mesh->triangle_count / SAMPLES_PER_BUCKET >> job->build->bucket_depth;
        ids[i] = (uint32_t)(start + (scatter_bits(first + i) * run >> 32));
    }
    zt_find_centroids(mesh, ids, SAMPLES_PER_BUCKET, centroids);
    for (size_t i = 0; i < SAMPLES_PER_BUCKET; i++) {
        const float *centre = centroids[i].centre;
        job->samples[first + i] = (sample){{centre[0], centre[1], centre[2]}, ids[i]};
    }
}

static void swap(sample *a, sample *b) {
    const sample held = *a;
    *a = *b;
    *b = held;
}

/* Quickselect. No two keys are equal. */
static void move_median_to_middle(sample *samples, size_t count, int axis) {
    for (size_t first = 0, last = count - 1; first < last;) {
        swap(&samples[first + (scatter_bits(first + last) * (last - first + 1) >> 32)],
             &samples[last]);
        const uint64_t pivot = sample_key(&samples[last], axis);
        size_t lower = first;
        for (size_t i = first; i < last; i++) {
            const bool is_lower = sample_key(&samples[i], axis) < pivot;
            swap(&samples[i], &samples[lower]);
            lower += is_lower;
        }
        swap(&samples[lower], &samples[last]);
        if (lower == count / 2)
            return;
        if (lower < count / 2)
            first = lower + 1;
        else
            last = lower - 1;
    }
}

static void cut_task(void *context, size_t index, int thread) {
    (void)thread;
    const dealing *job = context;
    const size_t count = (size_t)SAMPLES_PER_BUCKET << (job->build->bucket_depth - job->depth);
    sample *samples = job->samples + index * count;
    zt_mesh_box box = zt_empty_box();
    for (size_t i = 0; i < count; i++)
        zt_box_include(&box, samples[i].centre, samples[i].centre);
    const int axis = zt_longest_axis(
        (float[]){box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]});
    move_median_to_middle(samples, count, axis);
    job->cuts[((size_t)1 << job->depth) + index] =
        (cut){sample_key(&samples[count / 2], axis), (size_t)axis};
}

static size_t share_start(const dealing *job, size_t share) {
    return share * job->build->mesh.triangle_count / job->share_count;
}

static uint32_t *share_cursors(const dealing *job, size_t share) {
    return job->cursors + share * (job->build->bucket_count + 1);
}

/* The first cut that may part a batch, or a bucket's number past them all. Most meshes keep their
 * neighbours together, and then this is far down. */
static size_t common_cut(const dealing *job, const zt_centroid *centroids, size_t first,
                         size_t count) {
    zt_mesh_box box = zt_empty_box();
    for (size_t i = 0; i < count; i++)
        zt_box_include(&box, centroids[i].centre, centroids[i].centre);
    size_t at = 1;
    while (at < job->build->bucket_count) {
        const cut *here = &job->cuts[at];
        const bool all_upper = key_of(box.low[here->axis], first) >= here->key;
        if (!all_upper && key_of(box.high[here->axis], first + count - 1) >= here->key)
            break;
        at = 2 * at + all_upper;
    }
    return at;
}

/* A batch descends level by level, so that its loads overlap. */
static void classify(const dealing *job, size_t first, size_t count, uint32_t *counts) {
    const size_t buckets = job->build->bucket_count;
    uint32_t ids[ZT_CENTROID_BATCH], at[ZT_CENTROID_BATCH];
    zt_centroid centroids[ZT_CENTROID_BATCH];
    uint64_t keys[3][ZT_CENTROID_BATCH];
    for (size_t i = 0; i < ZT_CENTROID_BATCH; i++)
        ids[i] = (uint32_t)(first + i);
    zt_find_centroids(&job->build->mesh, ids, count, centroids);
    const size_t common = common_cut(job, centroids, first, count);
    for (size_t i = 0; i < count; i++)
        at[i] = (uint32_t)common;
    for (size_t i = 0; i < count && common < buckets; i++)
        for (int axis = 0; axis < 3; axis++)
            keys[axis][i] = key_of(centroids[i].centre[axis], first + i);
    for (size_t level = common; level < buckets; level *= 2)
        for (size_t i = 0; i < count; i++) {
            const cut *here = &job->cuts[at[i]];
            at[i] = 2 * at[i] + (keys[here->axis][i] >= here->key);
        }
    for (size_t i = 0; i < count; i++) {
        const size_t destination = isnan(centroids[i].size) ? buckets : at[i] - buckets;
        job->destinations[first + i] = (uint16_t)destination;
        counts[destination]++;
    }
}

static void classify_task(void *context, size_t share, int thread) {
    const dealing *job = context;
    const size_t start = share_start(job, share), end = share_start(job, share + 1);
    for (size_t first = start; first < end; first += ZT_CENTROID_BATCH) {
        if ((first - start) % SHARE_TRIANGLES == 0 && zt_must_stop(&job->build->stop))
            return;
        classify(job, first, end - first < ZT_CENTROID_BATCH ? end - first : ZT_CENTROID_BATCH,
                 share_cursors(job, share));
    }
    zt_build_advance(job->build, end - start, thread);
}

/* Shares follow each other in every bucket, so their number changes nothing. */
static void lay_out_buckets(const dealing *job) {
    zt_build *build = job->build;
    uint32_t next = 0;
    int shallowest = 1; /* since the last bucket that holds anything */
    for (size_t bucket = 0; bucket <= build->bucket_count; bucket++) {
        const uint32_t first = next;
        for (size_t share = 0; share < job->share_count; share++) {
            uint32_t *cursor = &share_cursors(job, share)[bucket];
            const uint32_t count = *cursor;
            *cursor = next;
            next += count;
        }
        if (bucket == build->bucket_count)
            break;
        const int depth = bucket ? build->bucket_depth - __builtin_ctzl(bucket) : 1;
        shallowest = depth < shallowest ? depth : shallowest;
        build->buckets[bucket] =
            (zt_bucket){.first = first, .count = next - first, .cut = (uint8_t)shallowest};
        if (next > first)
            shallowest = MAX_DEPTH;
    }
}

static void deal_task(void *context, size_t share, int thread) {
    (void)thread;
    const dealing *job = context;
    uint32_t *cursors = share_cursors(job, share), *ids = job->build->ids;
    for (size_t id = share_start(job, share), end = share_start(job, share + 1); id < end; id++)
        ids[cursors[job->destinations[id]]++] = (uint32_t)id;
}

static void deal(dealing *job) {
    const zt_build *build = job->build;
    const int sample_threads = build->bucket_count > FEW_BUCKETS ? build->threads : 1;
    if (build->bucket_depth)
        zt_parallel_for(sample_threads, build->bucket_count, sample_task, job);
    for (job->depth = 0; job->depth < build->bucket_depth; job->depth++)
        zt_parallel_for(sample_threads, (size_t)1 << job->depth, cut_task, job);
    zt_parallel_for(build->threads, job->share_count, classify_task, job);
    if (build->stop.stopped)
        return;
    lay_out_buckets(job);
    zt_parallel_for(build->threads, job->share_count, deal_task, job);
}

bool zt_fill_buckets(zt_build *build) {
    const size_t triangles = build->mesh.triangle_count;
    while (build->bucket_depth < MAX_DEPTH && triangles >> build->bucket_depth > BUCKET_TRIANGLES)
        build->bucket_depth++;
    const size_t buckets = build->bucket_count = (size_t)1 << build->bucket_depth;
    if ((size_t)build->threads > buckets)
        build->threads = (int)buckets;
    const size_t enough = 16 * (size_t)build->threads, possible = triangles / SHARE_TRIANGLES + 1;
    const zt_allocator *allocator = build->mesh.allocator;
    dealing job = {.build = build, .share_count = enough < possible ? enough : possible};
    job.samples = zt_allocate_from(allocator, buckets * SAMPLES_PER_BUCKET, sizeof *job.samples);
    job.cuts = zt_allocate(buckets, sizeof *job.cuts);
    job.destinations = zt_allocate_from(allocator, triangles, sizeof *job.destinations);
    job.cursors =
        zt_allocate_zeroed_from(allocator, job.share_count * (buckets + 1), sizeof *job.cursors);
    build->buckets = zt_allocate(buckets, sizeof *build->buckets);
    build->ids = zt_allocate_from(allocator, triangles, sizeof *build->ids);
    const bool allocated =
        job.samples && job.cuts && job.destinations && job.cursors && build->buckets && build->ids;
    if (allocated)
        deal(&job);
    zt_release_to(allocator, job.samples);
    free(job.cuts);
    zt_release_to(allocator, job.destinations);
    zt_release_to(allocator, job.cursors);
    return allocated && !build->stop.stopped;
}
