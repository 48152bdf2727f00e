/* Settles the ordinary vertices, which are nearly all of a scan's, in one pass over the triangles
 * and with no adjacency. Each face adds to a summary at each of its vertices. */
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/normals/stages.h"

#include <sched.h>
#include <stdlib.h>

enum {
    VERTICES_PER_TASK = 1 << 16, /* whose summaries fill a huge page */
    TRIANGLES_PER_TASK = 1 << 15,
    FINE_FRACTION = 128 /* of the mesh's size: smoothing across a face that narrow does not show */
};

typedef struct box {
    float low[3], high[3];
} box;

typedef struct survey {
    zt_smoothing *job;
    zt_vertex_summary *summaries;
    box *boxes; /* of each task's finite coordinates */
    float fine_width;
    atomic_size_t feature_count;
    _Atomic uint64_t locked_stripes;
} survey;

static void start_vertices(void *context, size_t task, int thread) {
    (void)thread;
    const survey *s = context;
    const zt_mesh_desc mesh = s->job->mesh;
    box found = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    const size_t first = task * VERTICES_PER_TASK,
                 end = zt_task_end(task, VERTICES_PER_TASK, mesh.vertex_count);
    for (size_t vertex = first; vertex < end; vertex++) {
        float position[3];
        zt_vertex_floats(&mesh, vertex, position);
        for (int axis = 0; axis < 3; axis++) {
            const float at =
                position[axis] + (position[axis] - position[axis]); /* infinity to NaN */
            found.low[axis] = at < found.low[axis] ? at : found.low[axis];
            found.high[axis] = at > found.high[axis] ? at : found.high[axis];
        }
    }
    s->boxes[task] = found;
    memset(s->summaries + first, 0, (end - first) * sizeof *s->summaries);
}

static float longest_side(const box *boxes, size_t count) {
    float longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = fminf(low, boxes[i].low[axis]);
            high = fmaxf(high, boxes[i].high[axis]);
        }
        longest = fmaxf(longest, high - low);
    }
    return longest;
}

/* ---- Adding the faces ---- */

/* Runs of vertices take turns among 64 stripes, and a batch locks all of its stripes at once.
 * Threads work on triangles that are far apart in the mesh, so they seldom want the same one. */
static void lock_stripes(survey *s, uint64_t stripes) {
    for (unsigned tries = 1;; tries++) {
        uint64_t held = atomic_load_explicit(&s->locked_stripes, memory_order_relaxed);
        if (!(held & stripes) &&
            atomic_compare_exchange_weak(&s->locked_stripes, &held, held | stripes))
            return;
        if (tries % 4096 == 0) /* the holder may be waiting for a core */
            (void)sched_yield();
    }
}

static inline void add_share(zt_vertex_summary *restrict to, const uint32_t sums[4],
                             const int16_t ranges[8]) {
#pragma omp simd
    for (int lane = 0; lane < 4; lane++)
        to->sums[lane] += sums[lane];
#pragma omp simd
    for (int lane = 0; lane < 8; lane++)
        to->ranges[lane] =
            (int16_t)(to->ranges[lane] > ranges[lane] ? to->ranges[lane] : ranges[lane]);
}

static void add_faces(void *context, size_t task, int thread) {
    survey *s = context;
    const double done = (double)(task * TRIANGLES_PER_TASK) / (double)s->job->mesh.triangle_count;
    if (!zt_smoothing_reached(s->job, ZT_FACES_SHARE * done, thread))
        return;
    const zt_smoothing *job = s->job;
    zt_vertex_summary *summaries = s->summaries;
    const size_t end = zt_task_end(task, TRIANGLES_PER_TASK, job->mesh.triangle_count);
    for (size_t first = task * TRIANGLES_PER_TASK; first < end; first += ZT_FACE_BATCH) {
        const int count = end - first < ZT_FACE_BATCH ? (int)(end - first) : ZT_FACE_BATCH;
        zt_face_shares shares;
        job->kernels->share(&job->arrays, (uint32_t)first, count, summaries, &shares);
        lock_stripes(s, shares.stripes);
        for (int i = 0; i < count; i++)
            for (int k = 0; k < 3; k++)
                add_share(&summaries[shares.vertices[k][i]], shares.sums[k][i], shares.ranges[i]);
        s->locked_stripes &= ~shares.stripes;
    }
}

/* ---- Reading the summaries ---- */

static void finish_vertices(void *context, size_t task, int thread) {
    (void)thread;
    survey *s = context;
    const zt_smoothing job = *s->job;
    const size_t end = zt_task_end(task, VERTICES_PER_TASK, job.mesh.vertex_count);
    size_t features = 0;
    for (size_t first = task * VERTICES_PER_TASK; first < end; first += ZT_FACE_BATCH) {
        const size_t count = end - first < ZT_FACE_BATCH ? end - first : ZT_FACE_BATCH;
        zt_judged_vertex judged[ZT_FACE_BATCH];
        job.kernels->judge(s->summaries + first, (int)count, job.crease_cosine, s->fine_width,
                           judged);
        for (size_t i = 0; i < count; i++) {
            memcpy(job.normals[first + i], judged[i].normal, sizeof *job.normals);
            job.kinds[first + i] = (uint8_t)judged[i].kind;
            features += judged[i].kind == ZT_VERTEX_FEATURE;
        }
    }
    s->feature_count += features;
}

bool zt_classify_vertices(zt_smoothing *job) {
    const size_t count = job->mesh.vertex_count, tasks = zt_task_count(count, VERTICES_PER_TASK);
    const zt_allocator *allocator = job->mesh.allocator;
    survey s = {.job = job,
                .summaries = zt_allocate_from(allocator, count, sizeof(zt_vertex_summary)),
                .boxes = zt_allocate(tasks, sizeof(box))};
    job->kinds = zt_allocate_from(allocator, count, sizeof *job->kinds);
    /* The spare room usually holds the sectors' normals too, which saves moving the array. */
    job->normal_capacity = count + count / 4;
    job->normals = zt_allocate_from(allocator, job->normal_capacity, sizeof *job->normals);
    job->first_sector = (uint32_t)count;
    const bool allocated = s.summaries && s.boxes && job->kinds && job->normals;
    if (allocated) {
        zt_parallel_for(job->threads, tasks, start_vertices, &s);
        s.fine_width = longest_side(s.boxes, tasks) / FINE_FRACTION;
        zt_parallel_for(job->threads, zt_task_count(job->mesh.triangle_count, TRIANGLES_PER_TASK),
                        add_faces, &s);
        zt_parallel_for(job->threads, job->stop->stopped ? 0 : tasks, finish_vertices, &s);
        job->feature_count = s.feature_count;
    }
    zt_release_to(allocator, s.summaries);
    free(s.boxes);
    return allocated && !job->stop->stopped;
}
