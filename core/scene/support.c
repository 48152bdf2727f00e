/* The support of points, boxes and meshes. A mesh's is exact, though most of its vertices are
 * passed over in boxes that cannot raise it. A maximum does not depend on order, so the result is
 * the same whether the mesh is prepared or not. */
#include "scene/support.h"

#include "base/parallel.h"

#include <stdatomic.h>

enum {
    BLOCK_POINTS = 192, /* that share a box; a whole number of triangles */
    POINTS_PER_TASK = 256 * BLOCK_POINTS,
    STRETCH_TRIANGLES = 1 << 17,
    SAMPLED_TRIANGLES = 1024
};

static inline void raise_to(zt_support *support, const zt_support *other) {
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        support->along[i] =
            other->along[i] > support->along[i] ? other->along[i] : support->along[i];
}

static inline void add_point(zt_support *support, const zt_support_query *query, zt_vector p) {
    if (query->transform)
        p = zt_transform_point(query->transform, p);
    if (!isfinite(p.x + p.y + p.z))
        return;
    if (query->revolved)
        p = (zt_vector){sqrt(p.x * p.x + p.z * p.z), p.y, 0};
    zt_support own = {{p.x, p.y, p.z, -p.x, -p.y, -p.z}};
    if (query->directions)
        for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
            own.along[i] = zt_dot(query->directions[i], p);
    raise_to(support, &own);
}

void zt_support_add_point(zt_support *support, zt_support_query query, zt_vector point) {
    add_point(support, &query, point);
}

void zt_support_add_box(zt_support *support, zt_support_query query, const zt_support *box) {
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = corner >> axis & 1 ? box->along[axis] : -box->along[3 + axis];
        add_point(support, &query, zt_vector_of(point));
    }
}

/* ---- What a box can reach ---- */

/* A query, with its defaults filled in and its transform folded into each direction. */
typedef struct reach {
    zt_support_query query;
    double transform[12];
    zt_vector directions[ZT_SUPPORT_DIRECTIONS];
    double rows[ZT_SUPPORT_DIRECTIONS][4];
    double term_sizes[4]; /* of the transform's columns */
} reach;

static reach plan_reach(zt_support_query query) {
    static const zt_vector axes[ZT_SUPPORT_DIRECTIONS] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                                          {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    reach plan = {.query = query, .transform = {[0] = 1, [5] = 1, [10] = 1}};
    if (query.transform)
        memcpy(plan.transform, query.transform, sizeof plan.transform);
    memcpy(plan.directions, query.directions ? query.directions : axes, sizeof axes);
    for (int k = 0; k < 4; k++) {
        const zt_vector column = {plan.transform[k], plan.transform[4 + k], plan.transform[8 + k]};
        plan.term_sizes[k] = fabs(column.x) + fabs(column.y) + fabs(column.z);
        for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
            plan.rows[i][k] = zt_dot(plan.directions[i], column);
    }
    return plan;
}

typedef struct centred_box {
    double centre[3], extent[3];
} centred_box;

/* The greatest that row . (point, 1) is within a box, if `sign` is 1, and the least if it is -1. */
static inline double extreme_of(const double row[4], const centred_box *box, double sign) {
    const double sizes[3] = {fabs(row[0]), fabs(row[1]), fabs(row[2])};
    return zt_dot3(row, box->centre) + row[3] + sign * zt_dot3(sizes, box->extent);
}

static inline double greatest_size(const double row[4], const centred_box *box) {
    return fmax(extreme_of(row, box, 1), -extreme_of(row, box, -1));
}

/* No point of the box reaches further along one direction. The margin is far more than all the
 * roundings here and in add_point, each of which is 2^-53 of the terms' sizes at most. */
static double bound_along(const reach *plan, int direction, const centred_box *box) {
    const zt_vector d = plan->directions[direction];
    double bound, terms = plan->term_sizes[3];
    if (plan->query.revolved) {
        const double x = greatest_size(plan->transform, box);
        const double z = greatest_size(plan->transform + 8, box);
        bound = fabs(d.x) * sqrt(x * x + z * z) +
                d.y * extreme_of(plan->transform + 4, box, copysign(1, d.y));
    } else {
        bound = extreme_of(plan->rows[direction], box, 1);
    }
    for (int k = 0; k < 3; k++)
        terms += plan->term_sizes[k] * (fabs(box->centre[k]) + box->extent[k]);
    bound += 0x1p-45 * terms * (fabs(d.x) + fabs(d.y) + fabs(d.z));
    return isnan(bound) ? INFINITY : bound;
}

/* ---- A prepared mesh: branch and bound ---- */

static void add_cluster(zt_support *support, const reach *plan, zt_cluster cluster) {
    const ptrdiff_t count = cluster.vertex_count;
    for (const float *x = cluster.positions; x < cluster.positions + count; x++)
        add_point(support, &plan->query, (zt_vector){x[0], x[count], x[2 * count]});
}

/* Opens a node's children in the order of their bounds, until none could raise the support. */
static void search(zt_support *support, const reach *plan, int direction, const zt_hierarchy *shape,
                   const zt_node *node) {
    const int count = zt_child_count(node);
    double bounds[ZT_NODE_WIDTH];
    for (int i = 0; i < count; i++) {
        centred_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.centre[axis] = node->centre[axis][i];
            box.extent[axis] = node->extent[axis][i];
        }
        bounds[i] = bound_along(plan, direction, &box);
    }
    for (int opened = 0; opened < count; opened++) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = bounds[i] > bounds[best] ? i : best;
        if (bounds[best] <= support->along[direction])
            return;
        bounds[best] = -INFINITY;
        if (zt_is_cluster(node, best))
            add_cluster(support, plan, zt_cluster_at(shape, node->child[best]));
        else
            search(support, plan, direction, shape, zt_child_node(shape, node, best));
    }
}

static void add_shape(zt_support *support, const reach *plan, const zt_hierarchy *shape) {
    const float *left_out = zt_left_out_corners(shape);
    for (size_t i = 0; i < 3 * (size_t)shape->left_out_count; i++)
        add_point(support, &plan->query, zt_from_floats(left_out + 3 * i));
    /* Along the axes the answer is stored. A search would visit all of a face that is flat. */
    if (!plan->query.transform && !plan->query.directions && !plan->query.revolved) {
        add_point(support, &plan->query, zt_from_floats(shape->low));
        add_point(support, &plan->query, zt_from_floats(shape->high));
        return;
    }
    for (int direction = 0; direction < ZT_SUPPORT_DIRECTIONS; direction++)
        search(support, plan, direction, shape, shape->nodes);
}

/* ---- A streamed mesh ---- */

/* A support, and for each direction the vertex that raised it last. */
typedef struct extremes {
    zt_support support;
    uint32_t vertices[ZT_SUPPORT_DIRECTIONS];
} extremes;

static const uint32_t no_vertex = UINT32_MAX;

static void take_greater(extremes *found, const zt_support *other, const uint32_t *vertices,
                         size_t step) {
    for (size_t i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        if (other->along[i] > found->support.along[i]) {
            found->support.along[i] = other->along[i];
            found->vertices[i] = vertices[i * step];
        }
}

/* A NaN widens no box, and add_point passes it over too. */
static centred_box box_around(const zt_mesh_desc *mesh, const uint32_t *vertices, size_t count) {
    float low[4] = {INFINITY, INFINITY, INFINITY}, high[4] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        /* A fourth float lets the compiler use a vector. Only the last vertex has none after it. */
        float p[4] = {0};
        if (vertices[i] + 1 < mesh->vertex_count)
            memcpy(p, (const char *)mesh->positions + vertices[i] * mesh->position_stride,
                   sizeof p);
        else
            zt_vertex_floats(mesh, vertices[i], p);
#pragma omp simd
        for (int k = 0; k < 4; k++) {
            low[k] = p[k] < low[k] ? p[k] : low[k];
            high[k] = p[k] > high[k] ? p[k] : high[k];
        }
    }
    centred_box box;
    for (int k = 0; k < 3; k++) {
        box.centre[k] = ((double)high[k] + low[k]) / 2;
        box.extent[k] = ((double)high[k] - low[k]) / 2;
    }
    return box;
}

static void add_block(extremes *found, const reach *plan, const zt_mesh_desc *mesh,
                      const uint32_t *vertices, size_t count) {
    const centred_box box = box_around(mesh, vertices, count);
    bool may_raise = false;
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS && !may_raise; i++)
        may_raise = bound_along(plan, i, &box) > found->support.along[i];
    for (size_t i = 0; i < count && may_raise; i++) {
        float p[3];
        zt_support own = zt_empty_support;
        zt_vertex_floats(mesh, vertices[i], p);
        add_point(&own, &plan->query, zt_from_floats(p));
        take_greater(found, &own, &vertices[i], 0);
    }
}

typedef struct mesh_pass {
    zt_mesh_desc mesh;
    const reach *plan;
    bool by_corner; /* or else by vertex, in use or not */
    size_t points;
    extremes *by_thread;
} mesh_pass;

static void add_points(void *context, size_t task, int thread) {
    const mesh_pass pass = *(const mesh_pass *)context;
    extremes found = pass.by_thread[thread];
    uint32_t vertices[BLOCK_POINTS] = {0};
    const size_t end = zt_task_end(task, POINTS_PER_TASK, pass.points);
    for (size_t first = task * POINTS_PER_TASK; first < end; first += BLOCK_POINTS) {
        const size_t count = end - first < BLOCK_POINTS ? end - first : BLOCK_POINTS;
        for (size_t i = 0; i < count && !pass.by_corner; i++)
            vertices[i] = (uint32_t)(first + i);
        for (size_t i = 0; i < count && pass.by_corner; i += 3)
            zt_triangle_vertices(&pass.mesh, (first + i) / 3, vertices + i);
        add_block(&found, pass.plan, &pass.mesh, vertices, count);
    }
    pass.by_thread[thread] = found;
}

/* Gives the vertices that reach further than `known`. */
static extremes pass_over(const zt_support *known, const reach *plan, const zt_mesh_desc *mesh,
                          bool by_corner, int threads) {
    extremes by_thread[ZT_MAX_THREADS], found = {.support = *known};
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        found.vertices[i] = no_vertex;
    for (int thread = 0; thread < threads; thread++)
        by_thread[thread] = found;
    const size_t points = by_corner ? 3 * mesh->triangle_count : mesh->vertex_count;
    zt_parallel_for(threads, zt_task_count(points, POINTS_PER_TASK), add_points,
                    &(mesh_pass){*mesh, plan, by_corner, points, by_thread});
    for (int thread = 0; thread < threads; thread++)
        take_greater(&found, &by_thread[thread].support, by_thread[thread].vertices, 1);
    return found;
}

/* A search of the triangles for the extreme vertices, in stretches that are each read at most once.
 */
typedef struct vertex_search {
    zt_mesh_desc mesh;
    const uint32_t *vertices;
    uint8_t candidates[1024]; /* for an index's low bits, a bit for each vertex that it may be */
    atomic_uint missing;      /* a bit for each vertex */
    int sought;
    size_t stretch_count;
    atomic_bool read[ZT_MAX_MESH_TRIANGLES / STRETCH_TRIANGLES + 1];
} vertex_search;

/* Most meshes list triangles and vertices in much the same order. So the search works outwards from
 * the stretch that lies as far through the triangles as the sought vertex does through the
 * vertices. */
static void read_stretch(void *context, size_t number, int thread) {
    (void)thread;
    vertex_search *job = context;
    const zt_mesh_desc mesh = job->mesh;
    const size_t likeliest = job->vertices[job->sought] * job->stretch_count / mesh.vertex_count;
    const size_t step = number % 2 ? job->stretch_count - (number + 1) / 2 : number / 2;
    const size_t stretch = (likeliest + step) % job->stretch_count;
    if (!(job->missing >> job->sought & 1) || atomic_exchange(&job->read[stretch], true))
        return;
    const size_t end = zt_task_end(stretch, STRETCH_TRIANGLES, mesh.triangle_count);
    for (size_t triangle = stretch * STRETCH_TRIANGLES; triangle < end; triangle++) {
        uint32_t own[3];
        zt_triangle_vertices(&mesh, triangle, own);
        unsigned rest = 0;
        for (size_t k = 0; k < 3; k++)
            rest |= job->candidates[own[k] % sizeof job->candidates];
        for (; __builtin_expect(rest, 0); rest &= rest - 1) {
            const uint32_t vertex = job->vertices[__builtin_ctz(rest)];
            if (own[0] == vertex || own[1] == vertex || own[2] == vertex)
                job->missing &= ~(rest & -rest);
        }
    }
}

static bool are_in_use(const zt_mesh_desc *mesh, const extremes *found, int threads) {
    vertex_search job = {.mesh = *mesh,
                         .vertices = found->vertices,
                         .stretch_count = zt_task_count(mesh->triangle_count, STRETCH_TRIANGLES)};
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        if (found->vertices[i] != no_vertex) {
            job.candidates[found->vertices[i] % sizeof job.candidates] |= (uint8_t)(1 << i);
            job.missing |= 1U << i;
        }
    for (; job.sought < ZT_SUPPORT_DIRECTIONS; job.sought++)
        if (job.missing >> job.sought & 1)
            zt_parallel_for(threads, job.stretch_count, read_stretch, &job);
    return !job.missing;
}

/* There are far fewer vertices than corners, so they are tried first. That settles it if the
 * extreme ones turn out to be in use, as they nearly always are. */
static void add_arrays(zt_support *support, const reach *plan, const zt_mesh_desc *mesh,
                       int threads) {
    const size_t triangles = mesh->triangle_count;
    const bool large = triangles > 4 * (size_t)SAMPLED_TRIANGLES;
    /* A sample gives a support that most boxes cannot raise. */
    for (size_t i = 0; large && i < SAMPLED_TRIANGLES; i++)
        add_point(support, &plan->query,
                  zt_corner_position(mesh, i * triangles / SAMPLED_TRIANGLES * 3));
    if (large && mesh->vertex_count < 2 * triangles) {
        const extremes found = pass_over(support, plan, mesh, false, threads);
        if (are_in_use(mesh, &found, threads)) {
            *support = found.support;
            return;
        }
    }
    *support = pass_over(support, plan, mesh, true, threads).support;
}

void zt_support_add_mesh(zt_support *support, zt_support_query query, const zt_mesh *mesh,
                         int threads) {
    const reach plan = plan_reach(query);
    if (mesh->hierarchy)
        add_shape(support, &plan, mesh->hierarchy);
    else
        add_arrays(support, &plan, &mesh->desc, threads);
}
