/* Narrowing positions to float, about an origin that keeps a far-away model precise. */
#include "io/read/polygons.h"

#include <stdlib.h>

enum { VERTICES_PER_TASK = 1 << 16 };

typedef struct narrowing {
    zt_polygons *polygons;
    zt_bounds *bounds; /* of each list of faces */
    double origin[3];
} narrowing;

static const zt_bounds empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline void widen(zt_bounds *bounds, const double point[3]) {
    bool inside = true; /* as nearly every point is, so this is the one branch that it takes */
    for (int i = 0; i < 3; i++)
        inside &= (point[i] >= bounds->min[i]) & (point[i] <= bounds->max[i]);
    if (inside || !isfinite(point[0] + point[1] + point[2]))
        return;
    for (int i = 0; i < 3; i++) {
        bounds->min[i] = point[i] < bounds->min[i] ? point[i] : bounds->min[i];
        bounds->max[i] = point[i] > bounds->max[i] ? point[i] : bounds->max[i];
    }
}

/* Only vertices in use count: exporters leave a stray one at zero. */
static zt_status bound_list(void *context, size_t index, zt_error *error) {
    (void)error;
    const narrowing *job = context;
    const zt_words *corners = &job->polygons->lists[index].channels[ZT_CORNER_VERTEX];
    zt_bounds bounds = empty;
    for (size_t i = 0; i < corners->count; i++)
        widen(&bounds, job->polygons->wide_positions + 3 * (size_t)corners->items[i]);
    job->bounds[index] = bounds;
    return ZT_OK;
}

/* A model is far away if floats would resolve less than 1/8192 of its size, or if it lies well
 * clear of zero where they resolve only about a thousandth of a unit. Its origin is then a multiple
 * of a power of two, so that subtracting is exact and neighbouring files tend to share it. */
static void choose_origin(const zt_bounds *bounds, double origin[3]) {
    double centre[3], size = 0, distance = 0;
    for (int i = 0; i < 3; i++) {
        centre[i] = bounds->min[i] / 2 + bounds->max[i] / 2;
        size = fmax(size, bounds->max[i] - bounds->min[i]);
        distance = fmax(distance, fabs(centre[i]));
    }
    if (!isnormal(size) || !(distance > 1024 * size || (distance > 8192 && distance > 4 * size)))
        return;
    const double step = ldexp(2, ilogb(size));
    for (int i = 0; i < 3; i++)
        origin[i] = centre[i] - remainder(centre[i], step);
}

/* Whether a part of a model shows that the whole is not far away. The whole is at least as large,
 * and its centre is within its size of any of its points, so these figures leave a margin. */
static bool is_surely_near(const zt_bounds *part) {
    double size = 0, distance = 0;
    for (int i = 0; i < 3; i++) {
        size = fmax(size, part->max[i] - part->min[i]);
        distance = fmax(distance, fabs(part->min[i]));
    }
    return distance <= 1000 * size && distance <= 6000;
}

static void find_origin(zt_reader *reader, narrowing *job) {
    const size_t count = job->polygons->list_count;
    (void)bound_list(job, count - 1, NULL); /* faces come last in most files */
    if (is_surely_near(&job->bounds[count - 1]))
        return;
    (void)zt_reader_run(reader, count - 1, bound_list, job, 0.88);
    zt_bounds bounds = empty;
    for (size_t i = 0; i < count; i++) {
        widen(&bounds, job->bounds[i].min);
        widen(&bounds, job->bounds[i].max);
    }
    choose_origin(&bounds, job->origin);
}

static zt_status narrow_vertices(void *context, size_t task, zt_error *error) {
    (void)error;
    const narrowing *job = context;
    const zt_polygons *polygons = job->polygons;
    const size_t end = (task + 1) * VERTICES_PER_TASK;
    for (size_t i = task * VERTICES_PER_TASK; i < end && i < polygons->vertex_count; i++)
        for (size_t axis = 0; axis < 3; axis++)
            polygons->positions[3 * i + axis] =
                (float)(polygons->wide_positions[3 * i + axis] - job->origin[axis]);
    return ZT_OK;
}

zt_status zt_polygons_narrow(zt_reader *reader, zt_polygons *polygons, double origin[3]) {
    polygons->positions = zt_allocate(polygons->vertex_count, 3 * sizeof(float));
    narrowing job = {polygons, zt_allocate(polygons->list_count, sizeof(zt_bounds)), {0}};
    if (!polygons->positions || !job.bounds) {
        free(job.bounds);
        return zt_out_of_memory(reader->error);
    }
    if (polygons->list_count)
        find_origin(reader, &job);
    (void)zt_reader_run(reader, polygons->vertex_count / VERTICES_PER_TASK + 1, narrow_vertices,
                        &job, 0.9);
    memcpy(origin, job.origin, sizeof job.origin);
    free(job.bounds);
    free(polygons->wide_positions);
    polygons->wide_positions = NULL;
    return ZT_OK;
}
