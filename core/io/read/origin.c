/* Narrowing positions to float, about an origin that keeps a far-away model precise. The origin
 * comes from the bounds of the whole model, unless stray faces stretch them: it then comes from the
 * model's body, which is the place where most of its corners lie together. */
#include "io/read/polygons.h"

#include <stdlib.h>

enum { VERTICES_PER_TASK = 1 << 16, SAMPLE_POINTS = 128 };

/* A point is a stray if it is this many times as far from the body's middle as any of the body. */
enum { STRAY_GAP = 8 };

/* The distances beyond which floats resolve only a thousandth of a unit, and only a hundredth.
 * Moving a body costs the rest of the model precision, so it waits for the second. */
enum { FAR_FOR_WHOLE = 8192, FAR_FOR_BODY = 65536 };

/* A cube about `middle`. */
typedef struct region {
    double middle[3], reach;
} region;

/* Finite corners from all over the file. */
typedef struct sample {
    const double *points[SAMPLE_POINTS];
    size_t count;
} sample;

typedef struct narrowing {
    zt_polygons *polygons;
    zt_bounds *bounds; /* of each list of faces */
    region counted;    /* what the bounds take in */
    double origin[3];
} narrowing;

static const zt_bounds empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static const region everywhere = {{0}, INFINITY};

/* Along whichever axis it is greatest. */
static double distance_between(const double a[3], const double b[3]) {
    double distance = 0;
    for (int i = 0; i < 3; i++)
        distance = fabs(a[i] - b[i]) > distance ? fabs(a[i] - b[i]) : distance;
    return distance;
}

static inline void widen(zt_bounds *bounds, const double point[3], const region *counted) {
    bool inside = true; /* as nearly every point is, so this is the one branch that it takes */
    for (int i = 0; i < 3; i++)
        inside &= (point[i] >= bounds->min[i]) & (point[i] <= bounds->max[i]);
    if (inside || !isfinite(point[0] + point[1] + point[2]) ||
        distance_between(point, counted->middle) > counted->reach)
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
        widen(&bounds, job->polygons->wide_positions + 3 * (size_t)corners->items[i],
              &job->counted);
    job->bounds[index] = bounds;
    return ZT_OK;
}

static zt_bounds bound_model(zt_reader *reader, narrowing *job, region counted) {
    job->counted = counted;
    (void)zt_reader_run(reader, job->polygons->list_count, bound_list, job, 0.88);
    zt_bounds bounds = empty;
    for (size_t i = 0; i < job->polygons->list_count; i++) {
        widen(&bounds, job->bounds[i].min, &everywhere);
        widen(&bounds, job->bounds[i].max, &everywhere);
    }
    return bounds;
}

/* Moves `origin` to a model that is far from it: one of whose size floats would resolve less than
 * 1/8192, or one that lies well clear of it and beyond `far`. The new origin is a multiple of a
 * power of two, so that subtracting is exact and neighbouring files tend to share it. */
static void move_origin_if_far(const zt_bounds *bounds, double far, double origin[3]) {
    double centre[3], size = 0;
    for (int i = 0; i < 3; i++) {
        centre[i] = bounds->min[i] / 2 + bounds->max[i] / 2;
        size = fmax(size, bounds->max[i] - bounds->min[i]);
    }
    const double distance = distance_between(centre, origin);
    if (!isnormal(size) || !(distance > 1024 * size || (distance > far && distance > 4 * size)))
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

/* Takes a corner from each of equal stretches of the file. Its place in the stretch varies, by a
 * multiplicative hash, so that the sample cannot fall on the same corner of every face. */
static sample take_sample(const zt_polygons *polygons) {
    size_t total = 0;
    for (size_t i = 0; i < polygons->list_count; i++)
        total += polygons->lists[i].channels[ZT_CORNER_VERTEX].count;
    const size_t stretches = total < SAMPLE_POINTS ? total : SAMPLE_POINTS;
    const zt_faces *list = polygons->lists;
    sample taken = {0};
    for (size_t i = 0, passed = 0; i < stretches; i++) {
        const size_t begin = i * total / stretches, end = (i + 1) * total / stretches;
        const size_t corner = begin + (uint32_t)(i * 2654435761u) % (end - begin);
        while (corner - passed >= list->channels[ZT_CORNER_VERTEX].count)
            passed += list++->channels[ZT_CORNER_VERTEX].count;
        const size_t vertex = list->channels[ZT_CORNER_VERTEX].items[corner - passed];
        const double *point = polygons->wide_positions + 3 * vertex;
        if (isfinite(point[0] + point[1] + point[2]))
            taken.points[taken.count++] = point;
    }
    return taken;
}

static int compare_doubles(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The body lies about the median point. It holds the nearest two thirds of the sample, and then
 * every further point up to the first wide gap. */
static region find_body(const sample *taken) {
    region body = {0};
    double values[SAMPLE_POINTS];
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < taken->count; i++)
            values[i] = taken->points[i][axis];
        qsort(values, taken->count, sizeof *values, compare_doubles);
        body.middle[axis] = values[taken->count / 2];
    }
    for (size_t i = 0; i < taken->count; i++)
        values[i] = distance_between(taken->points[i], body.middle);
    qsort(values, taken->count, sizeof *values, compare_doubles);
    for (size_t i = 0; i < taken->count && (3 * i < 2 * taken->count || values[i] <= body.reach);
         i++)
        body.reach = STRAY_GAP * values[i];
    return body;
}

static void find_origin(zt_reader *reader, narrowing *job) {
    const sample taken = take_sample(job->polygons);
    zt_bounds part = empty;
    for (size_t i = 0; i < taken.count; i++)
        widen(&part, taken.points[i], &everywhere);
    if (!is_surely_near(&part)) {
        const zt_bounds whole = bound_model(reader, job, everywhere);
        move_origin_if_far(&whole, FAR_FOR_WHOLE, job->origin);
    }
    if (!taken.count)
        return;
    /* The body's centre is within its size of its middle, so these figures leave a margin too. They
     * spare nearly every model a pass over its corners. */
    const region body = find_body(&taken);
    const double distance = distance_between(body.middle, job->origin);
    const double least_size = body.reach / STRAY_GAP;
    if (distance > 1000 * least_size ||
        (distance > FAR_FOR_BODY / 2.0 && distance > 3 * least_size)) {
        const zt_bounds bounds = bound_model(reader, job, body);
        move_origin_if_far(&bounds, FAR_FOR_BODY, job->origin);
    }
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
    polygons->positions =
        zt_allocate_from(polygons->allocator, polygons->vertex_count, 3 * sizeof(float));
    narrowing job = {.polygons = polygons,
                     .bounds = zt_allocate(polygons->list_count, sizeof(zt_bounds))};
    if (!polygons->positions || !job.bounds) {
        free(job.bounds);
        return zt_out_of_memory(reader->error);
    }
    find_origin(reader, &job);
    (void)zt_reader_run(reader, polygons->vertex_count / VERTICES_PER_TASK + 1, narrow_vertices,
                        &job, 0.9);
    memcpy(origin, job.origin, sizeof job.origin);
    free(job.bounds);
    zt_release_to(polygons->allocator, polygons->wide_positions);
    polygons->wide_positions = NULL;
    return ZT_OK;
}
