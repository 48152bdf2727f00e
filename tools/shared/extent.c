/* Passes over the vertices in use. These visit each vertex once, not each corner, and a mesh with
 * many instances stands as its box, so that framing never costs more than loading. */
#include "shared/extent.h"

#include "shared/messages.h"
#include "shared/vertices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXACT_INSTANCES = 4, RUN = 1 << 15 /* elements that are worth a thread */ };

typedef struct placed_mesh {
    const zt_instance *instance;
    uint8_t *used; /* a flag for each vertex; NULL where the box stands for the mesh */
    bool owns_used;
    double box[EXTENT_DIRECTIONS]; /* the reach along the mesh's own axes */
} placed_mesh;

const extent_query axes_query = {
    .map = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
    .boxes = true,
    .directions = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

static inline double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double greater(double a, double b) { return a > b ? a : b; }

/* With no query, along the axes, which spares the arithmetic. */
static inline void reach_point(const extent_query *query, double q[3], double *reach) {
    if (query)
        map_point(query->map, q);
    if (!isfinite(q[0] + q[1] + q[2]))
        return;
    if (query && query->turning) {
        q[0] = sqrt(q[0] * q[0] + q[2] * q[2]);
        q[2] = 0;
    }
    for (int i = 0; i < EXTENT_DIRECTIONS; i++)
        reach[i] = greater(query   ? dot(query->directions[i], q)
                           : i < 3 ? q[i]
                                   : -q[i - 3],
                           reach[i]);
}

static void reach_run(const zt_mesh_desc *mesh, const uint8_t *used, const extent_query *query,
                      size_t first, double *restrict reach) {
    const size_t end = first + RUN < mesh->vertex_count ? first + RUN : mesh->vertex_count;
    double best[EXTENT_DIRECTIONS];
    memcpy(best, reach, sizeof best);
    for (size_t vertex = first; vertex < end; vertex++) {
        double point[3];
        read_vertex(mesh, vertex, point);
        if (used[vertex])
            reach_point(query, point, best);
    }
    memcpy(reach, best, sizeof best);
}

static void reach_vertices(const zt_mesh_desc *mesh, const uint8_t *used, const extent_query *query,
                           int threads, double *reach) {
    const size_t count = mesh->vertex_count;
#pragma omp parallel for num_threads(threads) if (count > RUN) schedule(dynamic)                   \
    reduction(max                                                                                  \
              : reach[:EXTENT_DIRECTIONS])
    for (size_t first = 0; first < count; first += RUN)
        reach_run(mesh, used, query, first, reach);
}

static void mark_used(zt_mesh_desc mesh, int threads, uint8_t *used) {
    const size_t corners = 3 * mesh.triangle_count;
#pragma omp parallel for num_threads(threads) if (corners > RUN) firstprivate(mesh)
    for (size_t corner = 0; corner < corners; corner++) {
        const size_t vertex = corner_vertex(&mesh, corner);
#pragma omp atomic write
        used[vertex] = 1;
    }
}

static void clear(double reach[EXTENT_DIRECTIONS]) {
    for (int i = 0; i < EXTENT_DIRECTIONS; i++)
        reach[i] = -INFINITY;
}

static int compare_meshes(const void *first, const void *second) {
    const uintptr_t a = (uintptr_t)((const placed_mesh *)first)->instance->mesh;
    const uintptr_t b = (uintptr_t)((const placed_mesh *)second)->instance->mesh;
    return (a > b) - (a < b);
}

static int survey_mesh(placed_mesh *instances, size_t count, int threads) {
    const zt_mesh_desc *mesh = zt_mesh_describe(instances->instance->mesh);
    uint8_t *used = calloc(mesh->vertex_count + 1, 1);
    if (!used)
        return out_of_memory();
    mark_used(*mesh, threads, used);
    double box[EXTENT_DIRECTIONS];
    clear(box);
    reach_vertices(mesh, used, NULL, threads, box);
    instances->used = used;
    instances->owns_used = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(instances[i].box, box, sizeof box);
        instances[i].used = count <= MOST_EXACT_INSTANCES ? used : NULL;
    }
    if (count > MOST_EXACT_INSTANCES)
        free(used);
    return 0;
}

int survey_scene(const zt_scene *scene, int threads, scene_extent *extent) {
    const size_t count = zt_scene_instance_count(scene);
    placed_mesh *instances = calloc(count + 1, sizeof *instances);
    *extent = (scene_extent){instances, instances ? count : 0,
                             threads > 0 ? threads : zt_default_threads()};
    if (!instances)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        instances[i].instance = zt_scene_instance(scene, i);
    qsort(instances, count, sizeof *instances, compare_meshes);
    int status = 0;
    for (size_t first = 0, end = 0; first < count && !status; first = end) {
        while (end < count && !compare_meshes(&instances[first], &instances[end]))
            end++;
        status = survey_mesh(instances + first, end - first, extent->threads);
    }
    return status;
}

void release_extent(scene_extent *extent) {
    for (size_t i = 0; i < extent->count; i++)
        if (extent->instances[i].owns_used)
            free(extent->instances[i].used);
    free(extent->instances);
    *extent = (scene_extent){0};
}

/* The same query, asked of points that have yet to go through `transform`. */
static extent_query before(const extent_query *query, const double transform[12]) {
    extent_query local = *query;
    for (int row = 0; row < 12; row += 4)
        for (int column = 0; column < 4; column++) {
            const double axis[3] = {transform[column], transform[4 + column],
                                    transform[8 + column]};
            local.map[row + column] =
                dot(query->map + row, axis) + (column == 3 ? query->map[row + 3] : 0);
        }
    return local;
}

/* A scale of zero is how glTF hides a node, wherever it may stand. */
static bool is_collapsed(const double transform[12]) {
    for (const double *row = transform; row < transform + 12; row += 4)
        if (row[0] != 0 || row[1] != 0 || row[2] != 0)
            return false;
    return true;
}

void measure_extent(const scene_extent *extent, const extent_query *query,
                    double reach[EXTENT_DIRECTIONS]) {
    clear(reach);
    for (size_t i = 0; i < extent->count; i++) {
        const placed_mesh *placed = &extent->instances[i];
        if (is_collapsed(placed->instance->transform))
            continue;
        const extent_query local = before(query, placed->instance->transform);
        if (placed->used && !query->boxes) {
            reach_vertices(zt_mesh_describe(placed->instance->mesh), placed->used, &local,
                           extent->threads, reach);
            continue;
        }
        for (int corner = 0; corner < 8; corner++) {
            double point[3];
            for (int axis = 0; axis < 3; axis++)
                point[axis] = corner >> axis & 1 ? placed->box[axis] : -placed->box[3 + axis];
            reach_point(&local, point, reach);
        }
    }
}
