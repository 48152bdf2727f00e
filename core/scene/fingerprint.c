/* A hash of all of a mesh's vertices and faces. Nothing records a write to borrowed arrays, so
 * reading them again is the only sure way to learn of an edit. */
#include "base/parallel.h"
#include "scene/mesh.h"

#include <stdatomic.h>

enum {
    ROWS_IN_A_TASK = 1 << 14,
    MOST_QUICK_ROWS = 2 * ROWS_IN_A_TASK /* are read before other threads could be woken */
};

typedef struct row_list {
    const char *first;
    size_t count, stride, row_bytes;
} row_list;

typedef struct hashing {
    row_list vertices, faces;
    _Atomic uint64_t sum; /* of the tasks' hashes, so that their order does not matter */
} hashing;

/* Takes in up to 16 bytes through a product of 128 bits, folded in half. A factor of 0 would wipe
 * out the hash, so the constant's upper half is a NaN as a float and too large for a 32-bit index.
 */
static inline uint64_t mix(uint64_t hash, const char *bytes, size_t size) {
    uint64_t words[2] = {0};
    memcpy(words, bytes, size);
    const __uint128_t product = (__uint128_t)(words[0] ^ 0xFFD1B54A32D192EDU) * (words[1] ^ hash);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Four hashes run side by side, since each step has to wait for the product before it. */
static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size) {
    enum { LANES = 4, STEP = 16, ROUND = LANES * STEP };
    uint64_t lanes[LANES] = {hash, hash, hash, hash};
    size_t at = 0;
    for (; at + ROUND <= size; at += ROUND)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] = mix(lanes[lane], bytes + at + lane * STEP, STEP);
    for (size_t lane = 0; lane < LANES; lane++)
        hash = mix(hash, (const char *)&lanes[lane], sizeof *lanes);
    for (; at < size; at += STEP)
        hash = mix(hash, bytes + at, size - at < STEP ? size - at : STEP);
    return hash;
}

/* What lies between the rows is not the mesh's, and may change freely. */
static uint64_t hash_rows(uint64_t hash, const row_list *rows, size_t begin, size_t end) {
    if (rows->stride == rows->row_bytes)
        return hash_bytes(hash, rows->first + begin * rows->stride, (end - begin) * rows->stride);
    for (size_t i = begin; i < end; i++) {
        const char *row = rows->first + i * rows->stride;
        /* A size that the compiler knows spares a call of memcpy for each row. */
        hash = rows->row_bytes == sizeof(uint32_t[3]) ? mix(hash, row, sizeof(uint32_t[3]))
                                                      : mix(hash, row, sizeof(uint16_t[3]));
    }
    return hash;
}

static void hash_task(void *context, size_t task, int thread) {
    (void)thread;
    hashing *job = context;
    const size_t vertex_tasks = zt_task_count(job->vertices.count, ROWS_IN_A_TASK);
    const row_list *rows = task < vertex_tasks ? &job->vertices : &job->faces;
    const size_t part = task < vertex_tasks ? task : task - vertex_tasks;
    const uint64_t seed = (task + 1) * 0x9E3779B97F4A7C15U;
    atomic_fetch_add_explicit(&job->sum,
                              hash_rows(seed, rows, part * ROWS_IN_A_TASK,
                                        zt_task_end(part, ROWS_IN_A_TASK, rows->count)),
                              memory_order_relaxed);
}

uint64_t zt_mesh_fingerprint(const zt_mesh *mesh, int threads) {
    if (!mesh)
        return 0;
    const zt_mesh_desc *desc = &mesh->desc;
    hashing job = {.vertices = {desc->positions, desc->positions ? desc->vertex_count : 0,
                                desc->position_stride, sizeof(float[3])},
                   .faces = {desc->indices, desc->indices ? desc->triangle_count : 0,
                             zt_index_stride(desc), zt_packed_index_bytes(desc)}};
    const size_t tasks = zt_task_count(job.vertices.count, ROWS_IN_A_TASK) +
                         zt_task_count(job.faces.count, ROWS_IN_A_TASK);
    zt_parallel_for(job.vertices.count + job.faces.count <= MOST_QUICK_ROWS ? 1 : threads, tasks,
                    hash_task, &job);
    return job.sum;
}
