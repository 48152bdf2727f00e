/* What the stages of computing normals share. normals.c gives the rule and runs them. */
#ifndef ZT_SCENE_NORMALS_STAGES_H
#define ZT_SCENE_NORMALS_STAGES_H

#include "base/cancellation.h"
#include "scene/mesh.h"
#include "simd/faces.h"

#include <stdatomic.h>

static inline float zt_dot_floats(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A vector with no length stays zero, which shading takes to mean the triangle's own normal. */
static inline void zt_unit_floats(const float vector[3], float unit[3]) {
    const float length = sqrtf(zt_dot_floats(vector, vector));
    const float scale = length > 0 ? 1 / length : 0;
    for (int axis = 0; axis < 3; axis++)
        unit[axis] = vector[axis] * scale;
}

/* The coplanar faces round one feature vertex. They share a normal. */
typedef struct zt_sector {
    float normal[3], angle; /* of the faces themselves */
    uint32_t fan;  /* a bit for each of the vertex's sectors that no crease parts from this one */
    uint8_t rank;  /* this sector's own bit; a vertex's sectors lie together in that order */
    bool reversed; /* `normal` was turned round to agree with faces that are wound the other way */
    _Atomic uint8_t flat_since; /* the round, from 1, in which it was found flat; or 0 */
    uint8_t flat_neighbour;     /* the rank of the nearest flat sector of its fan, or its own */
    /* If the sector is all of its fan: a bit for each of 16 directions in which the normal leans at
     * the other corners of its triangles. */
    _Atomic uint16_t leanings;
} zt_sector;

/* The triangles of one task that have a feature vertex. */
typedef struct zt_triangle_list {
    uint32_t *items;
    size_t count, capacity;
} zt_triangle_list;

typedef struct zt_smoothing {
    zt_mesh_desc mesh; /* indexed */
    bool welded;       /* no two of its vertices have the same position */
    zt_kernel_mesh arrays;
    const zt_face_kernels *kernels;
    int threads;
    zt_progress progress;
    zt_stop *stop;
    float crease_cosine;

    /* From vertices.c. */
    uint8_t *kinds;
    size_t feature_count;

    /* The result. Normal v is that of vertex v, and the sectors' normals follow. */
    float (*normals)[3];
    size_t normal_capacity;
    uint32_t *corner_normals;
    uint32_t first_sector;

    /* From corners.c. */
    zt_triangle_list *lists;
    size_t list_count;
    zt_sector *sectors;
    size_t sector_count;
} zt_smoothing;

/* Tells the caller, on the thread that it called from, and returns whether to go on. */
static inline bool zt_smoothing_reached(const zt_smoothing *job, double fraction, int thread) {
    if (thread == 0 && job->progress.report)
        job->progress.report(job->progress.context, fraction);
    return !zt_must_stop(job->stop);
}

/* The share of the work that adding the faces to their vertices takes, on a scan. */
#define ZT_FACES_SHARE 0.6

/* Adding 0 turns -0 into 0, so that equal positions have equal bytes. */
static inline void zt_position_to_weld(const zt_mesh_desc *mesh, size_t vertex, float position[3]) {
    zt_vertex_floats(mesh, vertex, position);
    for (int axis = 0; axis < 3; axis++)
        position[axis] += 0.0f;
}

/* These three return false if memory runs out, or the work is cancelled. */

/* welded.c. Describes a copy of the mesh with no duplicate vertices. Release its positions and
 * indices either way. */
bool zt_weld_mesh(const zt_mesh_desc *mesh, int threads, zt_mesh_desc *welded);

/* vertices.c. Finds each vertex's kind, and the normals of those that are not features. */
bool zt_classify_vertices(zt_smoothing *job);

/* corners.c. Gives each corner the number of its vertex's or sector's normal. */
bool zt_number_corners(zt_smoothing *job);

/* ---- sectors.c ---- */

/* Makes the sectors of one vertex, of which there are at most `count`, and returns how many. Each
 * wedge's sector goes to `owners`, counted from the first. */
size_t zt_find_sectors(const zt_wedge *wedges, size_t count, float crease_cosine,
                       zt_sector *sectors, uint32_t *owners);

/* ---- normals.c ---- */

/* zt_mesh_compute_normals with chosen kernels, which all give the same bytes. */
zt_status zt_compute_normals_with(const zt_face_kernels *kernels, zt_mesh *mesh,
                                  double crease_degrees, const zt_prepare_desc *desc,
                                  zt_error *error);

#endif
