/* Gives each corner the number of its normal. A corner at a feature vertex has to meet the others
 * at the same position, so such corners are dealt into buckets by position. Each bucket is then
 * welded and cut into sectors by itself. In a mesh that is already welded, a vertex's number stands
 * for its position. No size here depends on the number of threads. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/weld.h"
#include "scene/normals/stages.h"

#include <stdlib.h>

enum {
    LEAST_TASK_TRIANGLES = 1 << 14,
    MOST_TASKS = 256,
    BUCKET_VERTICES = 1024,
    MOST_BUCKETS = 4096
};

/* An entry holds a corner's number, which may need 33 bits, under a label: first the number of its
 * vertex, then that of its position, and last that of its sector within the bucket. */
enum { CORNER_BITS = 33 };

static inline size_t corner_of(uint64_t entry) { return entry & ((1ULL << CORNER_BITS) - 1); }
static inline uint32_t label_of(uint64_t entry) { return (uint32_t)(entry >> CORNER_BITS); }

static inline uint64_t with_label(uint64_t entry, size_t label) {
    return (uint64_t)label << CORNER_BITS | corner_of(entry);
}

typedef struct bucket {
    size_t first, count; /* of its corners */
    zt_sector *sectors;
    size_t sector_count, first_sector;
} bucket;

typedef struct dealing {
    zt_smoothing *job;
    size_t task_triangles, bucket_count;
    uint64_t buckets_per_vertex; /* times 2^32 */
    size_t *cursors; /* for each task and bucket: how many corners, and then where the next goes */
    bucket *buckets;
    uint64_t *entries; /* in the order of their buckets */
    atomic_bool failed;
} dealing;

/* ---- Dealing ---- */

/* Only the upper half of each coordinate counts, so that neighbours often share a bucket, and with
 * it their cache lines. */
static uint32_t choose_bucket(const dealing *d, uint32_t vertex) {
    if (d->job->welded)
        return (uint32_t)(vertex * d->buckets_per_vertex >> 32);
    float position[3];
    uint32_t bits[3];
    zt_position_to_weld(&d->job->mesh, vertex, position);
    memcpy(bits, position, sizeof bits);
    const uint64_t cell = (uint64_t)(bits[0] >> 16) << 32 | (bits[1] & 0xFFFF0000) | bits[2] >> 16;
    return (uint32_t)((cell * 0x9E3779B97F4A7C15U >> 32) * d->bucket_count >> 32);
}

/* A corner at a feature vertex holds its bucket for now, counted from `first_sector`. */
static bool list_triangle(const dealing *d, size_t task, size_t triangle, zt_triangle_list *list) {
    const zt_smoothing *job = d->job;
    if (!zt_grow_from(job->mesh.allocator, &list->items, &list->capacity, list->count + 1,
                      sizeof *list->items))
        return false;
    list->items[list->count++] = (uint32_t)triangle;
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        const uint32_t vertex = job->corner_normals[corner];
        if (job->kinds[vertex] != ZT_VERTEX_FEATURE)
            continue;
        const uint32_t chosen = choose_bucket(d, vertex);
        d->cursors[task * d->bucket_count + chosen]++;
        job->corner_normals[corner] = job->first_sector + chosen;
    }
    return true;
}

/* A corner starts with its vertex's normal. A triangle with a planar vertex is flat, and takes that
 * vertex's normal at all three. */
static void count_corners(void *context, size_t task, int thread) {
    (void)thread;
    dealing *d = context;
    const zt_smoothing job = *d->job;
    zt_triangle_list list = {0};
    const size_t end = zt_task_end(task, d->task_triangles, job.mesh.triangle_count);
    for (size_t triangle = task * d->task_triangles; triangle < end; triangle++) {
        uint32_t vertices[3], *numbers = job.corner_normals + 3 * triangle;
        zt_triangle_vertices(&job.mesh, triangle, vertices);
        const unsigned kinds[3] = {job.kinds[vertices[0]], job.kinds[vertices[1]],
                                   job.kinds[vertices[2]]};
        const unsigned all = kinds[0] | kinds[1] | kinds[2];
        for (size_t k = 0; k < 3; k++)
            numbers[k] = vertices[k];
        if (all == ZT_VERTEX_PLANAR)
            numbers[0] = numbers[1] = numbers[2] = numbers[kinds[0] ? 0 : 2 - kinds[1]];
        else if (all != ZT_VERTEX_SMOOTH && !list_triangle(d, task, triangle, &list))
            d->failed = true;
    }
    job.lists[task] = list;
}

/* Returns how many corners there are in all. */
static size_t place_buckets(const dealing *d) {
    size_t total = 0;
    for (size_t i = 0; i < d->bucket_count; i++) {
        d->buckets[i].first = total;
        for (size_t task = 0; task < d->job->list_count; task++) {
            size_t *cursor = &d->cursors[task * d->bucket_count + i];
            const size_t count = *cursor;
            *cursor = total;
            total += count;
        }
        d->buckets[i].count = total - d->buckets[i].first;
    }
    return total;
}

static void deal_corners(void *context, size_t task, int thread) {
    (void)thread;
    const dealing *d = context;
    const zt_smoothing *job = d->job;
    size_t *cursors = d->cursors + task * d->bucket_count;
    for (size_t i = 0; i < job->lists[task].count; i++) {
        const size_t triangle = job->lists[task].items[i];
        uint32_t vertices[3];
        zt_triangle_vertices(&job->mesh, triangle, vertices);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t number = job->corner_normals[3 * triangle + k];
            if (number >= job->first_sector)
                d->entries[cursors[number - job->first_sector]++] =
                    with_label(3 * triangle + k, vertices[k]);
        }
    }
}

/* ---- One bucket ---- */

/* Changes each label from the number of a vertex to that of its position. */
static bool weld_labels(const zt_mesh_desc *mesh, uint64_t *entries, size_t count) {
    enum { AT_ONCE = 256 };
    zt_welder welder = {.point_bytes = 3 * sizeof(float), .allocator = mesh->allocator};
    bool welded = zt_welder_reserve(&welder, count / 4 + AT_ONCE);
    for (size_t first = 0; welded && first < count; first += AT_ONCE) {
        const size_t size = count - first < AT_ONCE ? count - first : AT_ONCE;
        float positions[AT_ONCE][3];
        uint32_t numbers[AT_ONCE];
        for (size_t i = 0; i < size; i++)
            zt_position_to_weld(mesh, label_of(entries[first + i]), positions[i]);
        welded = zt_weld(&welder, positions, size, numbers);
        for (size_t i = 0; welded && i < size; i++)
            entries[first + i] = with_label(entries[first + i], numbers[i]);
    }
    zt_release_to(mesh->allocator, welder.points);
    zt_release_to(mesh->allocator, welder.slots);
    return welded;
}

static bool group_by_position(const zt_smoothing *job, uint64_t *entries, size_t count) {
    uint64_t *spare = zt_allocate_from(job->mesh.allocator, count, sizeof *spare);
    const bool labelled = spare && (job->welded || weld_labels(&job->mesh, entries, count));
    if (labelled && zt_sort_by_high_half(entries, spare, count) == spare)
        memcpy(entries, spare, count * sizeof *spare);
    zt_release_to(job->mesh.allocator, spare);
    return labelled;
}

/* `wedges` has room for whole batches. */
static void measure_wedges(const zt_smoothing *job, const uint64_t *entries, size_t count,
                           zt_wedge *wedges) {
    for (size_t first = 0; first < count; first += ZT_FACE_BATCH) {
        const size_t size = count - first < ZT_FACE_BATCH ? count - first : ZT_FACE_BATCH;
        uint32_t triangles[ZT_FACE_BATCH];
        int32_t corners[ZT_FACE_BATCH];
        for (size_t i = 0; i < size; i++) {
            triangles[i] = (uint32_t)(corner_of(entries[first + i]) / 3);
            corners[i] = (int32_t)(corner_of(entries[first + i]) % 3);
        }
        job->kernels->measure_wedges(&job->arrays, triangles, corners, (int)size, wedges + first);
    }
}

/* The wedges of several whole vertices are measured together, to fill the batches. */
static bool cut_into_sectors(const zt_smoothing *job, uint64_t *entries, bucket *own) {
    enum { AT_ONCE = 256 };
    zt_scratch wedge_room = {0}, owner_room = {0};
    size_t sector_capacity = 0, first = 0;
    while (first < own->count) {
        uint64_t *run = entries + first;
        const size_t left = own->count - first;
        size_t count = left < AT_ONCE ? left : AT_ONCE;
        while (count < left && label_of(run[count]) == label_of(run[count - 1]))
            count++;
        const size_t room = (count / AT_ONCE + 1) * AT_ONCE;
        zt_wedge *wedges = zt_scratch_reserve(&wedge_room, room, sizeof *wedges);
        uint32_t *owners = zt_scratch_reserve(&owner_room, room, sizeof *owners);
        if (!wedges || !owners ||
            !zt_grow_from(job->mesh.allocator, &own->sectors, &sector_capacity,
                          own->sector_count + count, sizeof(zt_sector)))
            break;
        measure_wedges(job, run, count, wedges);
        for (size_t at = 0, end = 0; at < count;) {
            while (end < count && label_of(run[end]) == label_of(run[at]))
                end++;
            const size_t made = zt_find_sectors(wedges + at, end - at, job->crease_cosine,
                                                own->sectors + own->sector_count, owners + at);
            for (; at < end; at++)
                run[at] = with_label(run[at], own->sector_count + owners[at]);
            own->sector_count += made;
        }
        first += count;
    }
    zt_scratch_release(&wedge_room);
    zt_scratch_release(&owner_room);
    return first == own->count;
}

static void divide_bucket(void *context, size_t index, int thread) {
    (void)thread;
    dealing *d = context;
    bucket own = d->buckets[index];
    uint64_t *entries = d->entries + own.first;
    if (!group_by_position(d->job, entries, own.count) || !cut_into_sectors(d->job, entries, &own))
        d->failed = true;
    d->buckets[index] = own;
}

static void gather_bucket(void *context, size_t index, int thread) {
    (void)thread;
    const dealing *d = context;
    const zt_smoothing *job = d->job;
    const bucket *own = &d->buckets[index];
    if (own->sector_count)
        memcpy(job->sectors + own->first_sector, own->sectors,
               own->sector_count * sizeof(zt_sector));
    const uint32_t first_normal = job->first_sector + (uint32_t)own->first_sector;
    for (size_t i = own->first; i < own->first + own->count; i++)
        job->corner_normals[corner_of(d->entries[i])] = first_normal + label_of(d->entries[i]);
}

/* ---- All of them ---- */

static bool run_stages(dealing *d) {
    zt_smoothing *job = d->job;
    zt_parallel_for(job->threads, job->list_count, count_corners, d);
    if (d->failed ||
        !(d->entries = zt_allocate_from(job->mesh.allocator, place_buckets(d), sizeof *d->entries)))
        return false;
    zt_parallel_for(job->threads, job->list_count, deal_corners, d);
    zt_parallel_for(job->threads, d->bucket_count, divide_bucket, d);
    for (size_t i = 0; i < d->bucket_count; i++) {
        d->buckets[i].first_sector = job->sector_count;
        job->sector_count += d->buckets[i].sector_count;
    }
    if (d->failed || job->sector_count > INT32_MAX ||
        !(job->sectors =
              zt_allocate_from(job->mesh.allocator, job->sector_count, sizeof *job->sectors)))
        return false;
    zt_parallel_for(job->threads, d->bucket_count, gather_bucket, d);
    return true;
}

bool zt_number_corners(zt_smoothing *job) {
    const size_t triangles = job->mesh.triangle_count, share = zt_task_count(triangles, MOST_TASKS);
    const size_t buckets = job->feature_count / BUCKET_VERTICES + 1;
    dealing d = {.job = job,
                 .task_triangles = share > LEAST_TASK_TRIANGLES ? share : LEAST_TASK_TRIANGLES,
                 .bucket_count = buckets < MOST_BUCKETS ? buckets : MOST_BUCKETS};
    d.buckets_per_vertex = ((uint64_t)d.bucket_count << 32) / job->mesh.vertex_count;
    const size_t tasks = zt_task_count(triangles, d.task_triangles);
    job->corner_normals =
        zt_allocate_from(job->mesh.allocator, 3 * triangles, sizeof *job->corner_normals);
    job->lists = zt_allocate_zeroed(tasks, sizeof *job->lists);
    job->list_count = job->lists ? tasks : 0;
    d.cursors = zt_allocate_zeroed(tasks * d.bucket_count, sizeof *d.cursors);
    d.buckets = zt_allocate_zeroed(d.bucket_count, sizeof *d.buckets);
    const bool done = job->corner_normals && job->lists && d.cursors && d.buckets && run_stages(&d);
    for (size_t i = 0; d.buckets && i < d.bucket_count; i++)
        zt_release_to(job->mesh.allocator, d.buckets[i].sectors);
    free(d.buckets);
    free(d.cursors);
    zt_release_to(job->mesh.allocator, d.entries);
    return done;
}
