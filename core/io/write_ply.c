/* Positions and triangles as binary PLY. Threads encode a wave of parts, and then that is written.
 */
#include "io/write_ply.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/mesh.h"

#include <stdio.h>
#include <stdlib.h>
#include <ztile/io/generate.h>

enum { VERTEX_BYTES = 12, FACE_BYTES = 13, WAVE_RECORDS = 128 * ZT_PLY_PART };

typedef struct wave {
    const zt_mesh_source *source;
    size_t first, count;
    char *records;
} wave;

static void encode_vertices(void *context, size_t part, int thread) {
    (void)thread;
    const wave *job = context;
    const size_t first = part * ZT_PLY_PART;
    job->source->positions(job->source->context, job->first + first,
                           zt_task_end(part, ZT_PLY_PART, job->count) - first,
                           (float *)(job->records + first * VERTEX_BYTES));
}

static void encode_faces(void *context, size_t part, int thread) {
    (void)thread;
    const wave *job = context;
    const size_t first = part * ZT_PLY_PART,
                 count = zt_task_end(part, ZT_PLY_PART, job->count) - first;
    uint32_t indices[3 * ZT_PLY_PART];
    job->source->indices(job->source->context, job->first + first, count, indices);
    char *record = job->records + first * FACE_BYTES;
    for (size_t i = 0; i < count; i++, record += FACE_BYTES) {
        record[0] = 3;
        memcpy(record + 1, indices + 3 * i, FACE_BYTES - 1);
    }
}

static zt_status write_records(zt_output *output, wave job, size_t total, size_t size,
                               zt_task *encode, int threads, zt_error *error) {
    zt_status status = ZT_OK;
    for (; job.first < total && !status; job.first += WAVE_RECORDS) {
        job.count = total - job.first < WAVE_RECORDS ? total - job.first : WAVE_RECORDS;
        zt_parallel_for(threads, zt_task_count(job.count, ZT_PLY_PART), encode, &job);
        status = zt_output_write(output, job.records, job.count * size, error);
    }
    return status;
}

zt_status zt_encode_ply_from(zt_output *output, const zt_mesh_source *source, int threads,
                             zt_error *error) {
    const wave job = {.source = source, .records = zt_allocate(WAVE_RECORDS, FACE_BYTES)};
    if (!job.records)
        return zt_out_of_memory(error);
    char header[256];
    (void)snprintf(header, sizeof header,
                   "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
                   "property float x\nproperty float y\nproperty float z\n"
                   "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                   source->vertex_count, source->triangle_count);
    zt_status status = zt_output_write(output, header, strlen(header), error);
    if (!status)
        status = write_records(output, job, source->vertex_count, VERTEX_BYTES, encode_vertices,
                               threads, error);
    if (!status)
        status = write_records(output, job, source->triangle_count, FACE_BYTES, encode_faces,
                               threads, error);
    free(job.records);
    return status;
}

/* ---- A mesh in memory ---- */

static void copy_positions(const void *mesh, size_t first, size_t count, float *positions) {
    for (size_t i = 0; i < count; i++)
        zt_vertex_floats(mesh, first + i, positions + 3 * i);
}

static void copy_indices(const void *mesh, size_t first, size_t count, uint32_t *indices) {
    for (size_t i = 0; i < count; i++)
        zt_triangle_vertices(mesh, first + i, indices + 3 * i);
}

zt_status zt_ply_encode(zt_output *output, const zt_mesh *mesh, zt_error *error) {
    if (!output || !mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the output or the mesh is NULL");
    const zt_mesh_desc *desc = zt_mesh_describe(mesh);
    const zt_mesh_source source = {desc->vertex_count, desc->triangle_count, copy_positions,
                                   copy_indices, desc};
    return zt_encode_ply_from(output, &source, 1, error);
}

zt_status zt_write_ply(const char *path, const zt_mesh *mesh, zt_error *error) {
    zt_output *output = NULL;
    zt_status status = zt_output_open(path, &output, error);
    if (!status)
        status = zt_ply_encode(output, mesh, error);
    if (!status)
        return zt_output_commit(output, error);
    zt_output_discard(output);
    return status;
}
