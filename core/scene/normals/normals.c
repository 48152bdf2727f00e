/* Normals for smooth shading, which keep creases sharp and flat faces flat.
 *
 * A corner's normal is the mean of the faces round its vertex that no crease parts from its own,
 * weighted by their angles there, so that how a polygon was cut into triangles hardly matters.
 *
 * That alone would round off a shallow bend, and from one vertex a bend looks just like the side of
 * a coarse cylinder. The difference lies across the face: a cylinder bends again on the far side,
 * whereas a flat face goes on, or ends at a crease or a border. So a triangle is flat if the
 * surface does not bend at one of its vertices, or if its plane dwarfs its neighbours there. Flat
 * triangles keep their own normal, and the others smooth among themselves.
 *
 * vertices.c settles the ordinary vertices, corners.c and sectors.c take the rest apart, and this
 * file carries flatness across the triangles. Each stage is a pass over vertices or triangles that
 * looks at nothing but their own triangles or vertices, so the rule needs no whole mesh at hand. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/dispatch.h"
#include "scene/normals/stages.h"

#include <stdlib.h>

enum { DEFAULT_CREASE_DEGREES = 40, FLATNESS_ROUNDS = 2, SECTORS_PER_TASK = 1 << 14 };

static inline zt_sector *sector_of(const zt_smoothing *job, uint32_t number) {
    return number >= job->first_sector ? &job->sectors[number - job->first_sector] : NULL;
}

static inline int flat_since(const zt_sector *sector) {
    return atomic_load_explicit(&sector->flat_since, memory_order_relaxed);
}

/* The mean normal of some of the sectors at `own`'s vertex, which have a bit each in `chosen`. */
static inline void mean_of(const zt_sector *own, uint32_t chosen, float mean[3]) {
    memset(mean, 0, 3 * sizeof *mean);
    for (; chosen; chosen &= chosen - 1) {
        const zt_sector *other = own - own->rank + __builtin_ctz(chosen);
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += other->normal[axis] * other->angle;
    }
    zt_unit_floats(mean, mean);
}

/* ---- Vertices within the side of a cylinder ---- */

/* The surface does not bend at a vertex that a cut has left in the middle of one side of a
 * cylinder, and yet that side is no flat face. It is known by bending in just two opposite
 * directions. */

/* The bit for the direction in which `leaning` departs from `normal`, seen along the axis nearest
 * to that, in sixteenths of a turn. No bit if it does not depart. */
static unsigned leaning_bit(const float normal[3], const float leaning[3]) {
    const float side = copysignf(1, zt_dot_floats(normal, leaning));
    float step[3];
    int up = 0;
    for (int axis = 0; axis < 3; axis++) {
        step[axis] = side * leaning[axis] - normal[axis];
        up = fabsf(normal[axis]) > fabsf(normal[up]) ? axis : up;
    }
    if (zt_dot_floats(step, step) <= ZT_COPLANAR_CHORD * ZT_COPLANAR_CHORD)
        return 0;
    const float along = zt_dot_floats(step, normal);
    const float x = step[(up + 1) % 3] - along * normal[(up + 1) % 3];
    const float y = step[(up + 2) % 3] - along * normal[(up + 2) % 3];
    const float right_angles = 1 - x / (fabsf(x) + fabsf(y)); /* roughly */
    return right_angles >= 0 ? 1U << (int)(4 * (y < 0 ? 4 - right_angles : right_angles)) % 16 : 0;
}

static void find_leanings(void *context, size_t task, int thread) {
    (void)thread;
    const zt_smoothing *job = context;
    const zt_triangle_list list = job->lists[task];
    for (size_t i = 0; i < list.count; i++) {
        const uint32_t *numbers = job->corner_normals + 3 * (size_t)list.items[i];
        for (int k = 0; k < 3; k++) {
            zt_sector *own = sector_of(job, numbers[k]);
            if (!own || own->fan != 1U << own->rank || !flat_since(own))
                continue;
            for (int other = (k + 1) % 3; other != k; other = (other + 1) % 3) {
                const zt_sector *far = sector_of(job, numbers[other]);
                if (far && flat_since(far))
                    continue;
                float mean[3];
                if (far)
                    mean_of(far, far->fan, mean);
                const unsigned bit =
                    leaning_bit(own->normal, far ? mean : job->normals[numbers[other]]);
                /* Reading costs far less than an atomic write. */
                if (bit & ~(unsigned)own->leanings)
                    own->leanings |= (uint16_t)bit;
            }
        }
    }
}

/* Rounding may put a direction on either side of a boundary, so each is a pair of sixteenths. */
static bool are_opposite(unsigned leanings) {
    for (int turn = 0; leanings && turn < 8; turn++) {
        const unsigned turned = (leanings * 0x10001U >> turn) & 0xFFFF;
        if ((turned & 0x3) && (turned & 0x300) && !(turned & ~0x303U))
            return true;
    }
    return false;
}

static void excuse_cylinders(void *context, size_t task, int thread) {
    (void)thread;
    const zt_smoothing *job = context;
    const size_t end = zt_task_end(task, SECTORS_PER_TASK, job->sector_count);
    for (size_t i = task * SECTORS_PER_TASK; i < end; i++)
        if (are_opposite(job->sectors[i].leanings))
            job->sectors[i].flat_since = 0;
}

/* ---- Flat faces ---- */

typedef struct flatness_round {
    const zt_smoothing *job;
    int number;
} flatness_round;

/* What other threads find in this round is passed over until the next, so they change nothing. */
static inline bool known_flat(flatness_round round, uint32_t number) {
    const zt_sector *sector = sector_of(round.job, number);
    return sector ? flat_since(sector) && flat_since(sector) <= round.number
                  : round.job->kinds[number] == ZT_VERTEX_PLANAR;
}

/* A triangle that is flat at one corner is flat at all three. */
static void spread_flatness(void *context, size_t task, int thread) {
    (void)thread;
    const flatness_round round = *(const flatness_round *)context;
    const zt_triangle_list list = round.job->lists[task];
    for (size_t i = 0; i < list.count; i++) {
        uint32_t *numbers = round.job->corner_normals + 3 * (size_t)list.items[i];
        int flat = 0;
        while (flat < 3 && !known_flat(round, numbers[flat]))
            flat++;
        for (int k = 0; flat < 3 && k < 3; k++) {
            zt_sector *sector = sector_of(round.job, numbers[k]);
            if (!sector)
                numbers[k] = numbers[flat];
            else if (!flat_since(sector))
                atomic_store_explicit(&sector->flat_since, (uint8_t)(round.number + 1),
                                      memory_order_relaxed);
        }
    }
}

/* ---- Curved faces ---- */

static inline void as_wound(const zt_sector *sector, const float normal[3], float result[3]) {
    for (int axis = 0; axis < 3; axis++)
        result[axis] = sector->reversed ? -normal[axis] : normal[axis];
}

/* The flat sector, of those in `flat`, whose normal is nearest to this one's. */
static uint8_t nearest_flat(const zt_sector *own, uint32_t flat) {
    uint8_t found = own->rank;
    for (float nearest = -INFINITY; flat; flat &= flat - 1) {
        const zt_sector *other = own - own->rank + __builtin_ctz(flat);
        const float cosine = zt_dot_floats(own->normal, other->normal);
        found = cosine > nearest ? other->rank : found;
        nearest = cosine > nearest ? cosine : nearest;
    }
    return found;
}

/* Gives normals to the sectors of one vertex, and returns how many they are. */
static size_t smooth_vertex(const zt_smoothing *job, size_t first) {
    zt_sector *sectors = job->sectors + first;
    float(*normals)[3] = job->normals + job->first_sector + first;
    uint32_t flat = 0, curved = 0;
    size_t count = 0;
    do {
        zt_sector *own = &sectors[count];
        flat |= (uint32_t)(flat_since(own) != 0) << count;
        curved |= (uint32_t)(flat_since(own) == 0) << count;
        own->flat_neighbour = own->rank;
        as_wound(own, own->normal, normals[count]);
    } while (first + ++count < job->sector_count && sectors[count].rank);
    const float least_cosine = job->crease_cosine > 0 ? job->crease_cosine : 0;
    while (curved) {
        const uint32_t fan = sectors[__builtin_ctz(curved)].fan;
        float mean[3];
        mean_of(sectors, fan & curved, mean);
        for (uint32_t left = fan & curved; left; left &= left - 1) {
            zt_sector *own = &sectors[__builtin_ctz(left)];
            own->flat_neighbour = nearest_flat(own, fan & flat);
            /* At the tip of a sharp cone, the mean of the fan suits none of its faces. */
            if (zt_dot_floats(mean, own->normal) > least_cosine)
                as_wound(own, mean, normals[own->rank]);
        }
        curved &= ~fan;
    }
    return count;
}

/* A task takes the vertices whose first sector lies in its share. */
static void smooth_sectors(void *context, size_t task, int thread) {
    (void)thread;
    const zt_smoothing *job = context;
    const size_t end = zt_task_end(task, SECTORS_PER_TASK, job->sector_count);
    for (size_t i = task * SECTORS_PER_TASK; i < end;)
        i += job->sectors[i].rank ? 1 : smooth_vertex(job, i);
}

/* A fillet leaves a flat face along its tangent, so the normal of the fillet's first face lies
 * about midway between the flat one and that at its own far side. A ramp's or a countersink's does
 * not. */
static inline bool lies_midway(const float own[3], const float flat[3], const float far[3]) {
    float step[3], miss[3];
    for (int axis = 0; axis < 3; axis++) {
        step[axis] = own[axis] - flat[axis];
        miss[axis] = far[axis] - (own[axis] + step[axis]);
    }
    return zt_dot_floats(miss, miss) < 0.36f * zt_dot_floats(step, step); /* within 0.6 of a step */
}

/* Where a fillet meets a flat face it takes that face's normal, so that no line shows. */
static void join_fillets(void *context, size_t task, int thread) {
    (void)thread;
    const zt_smoothing *job = context;
    const zt_triangle_list list = job->lists[task];
    for (size_t i = 0; i < list.count; i++) {
        uint32_t *numbers = job->corner_normals + 3 * (size_t)list.items[i];
        const uint32_t before[3] = {numbers[0], numbers[1], numbers[2]};
        for (int k = 0; k < 3; k++) {
            const zt_sector *sector = sector_of(job, before[k]);
            if (!sector || sector->flat_neighbour == sector->rank)
                continue;
            const uint32_t flat = before[k] - sector->rank + sector->flat_neighbour;
            float own[3];
            as_wound(sector, sector->normal, own);
            if (lies_midway(own, job->normals[flat], job->normals[before[(k + 1) % 3]]) ||
                lies_midway(own, job->normals[flat], job->normals[before[(k + 2) % 3]]))
                numbers[k] = flat;
        }
    }
}

/* ---- The whole mesh ---- */

/* False if memory runs out, or the work is cancelled. */
static bool smooth(zt_smoothing *job) {
    if (!zt_classify_vertices(job) || !zt_smoothing_reached(job, 0.7, 0) ||
        !zt_number_corners(job) || !zt_smoothing_reached(job, 0.9, 0) ||
        !zt_grow_from(job->mesh.allocator, &job->normals, &job->normal_capacity,
                      job->first_sector + job->sector_count, sizeof *job->normals))
        return false;
    const size_t sector_tasks = zt_task_count(job->sector_count, SECTORS_PER_TASK);
    zt_parallel_for(job->threads, job->list_count, find_leanings, job);
    zt_parallel_for(job->threads, sector_tasks, excuse_cylinders, job);
    for (flatness_round round = {job, 1}; round.number <= FLATNESS_ROUNDS; round.number++)
        zt_parallel_for(job->threads, job->list_count, spread_flatness, &round);
    zt_parallel_for(job->threads, sector_tasks, smooth_sectors, job);
    zt_parallel_for(job->threads, job->list_count, join_fillets, job);
    return true;
}

/* A closed surface has about one vertex to two triangles. A mesh with many more is full of seams,
 * or of separate triangles, and once it is welded most of its vertices become ordinary ones. */
static bool weld_and_smooth(zt_smoothing *job) {
    if (job->mesh.indices && 5 * job->mesh.vertex_count < 3 * job->mesh.triangle_count)
        return smooth(job);
    zt_mesh welded = {0};
    bool done = zt_weld_mesh(&job->mesh, job->threads, &welded.desc);
    if (done) {
        zt_describe_to_kernels(&welded);
        job->mesh = welded.desc;
        job->arrays = welded.arrays;
        job->welded = true;
        done = smooth(job);
    }
    zt_release_to(job->mesh.allocator, welded.desc.positions);
    zt_release_to(job->mesh.allocator, welded.desc.indices);
    return done;
}

zt_status zt_compute_normals_with(const zt_face_kernels *kernels, zt_mesh *mesh,
                                  double crease_degrees, const zt_prepare_desc *desc,
                                  zt_error *error) {
    if (!mesh)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the mesh is NULL");
    if (!(crease_degrees >= 0 && crease_degrees <= 180))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the crease angle must be from 0 to 180 degrees");
    if (!mesh->desc.triangle_count)
        return ZT_OK;
    const zt_float_mode mode = zt_enter_float_mode();
    const double degrees = crease_degrees > 0 ? crease_degrees : DEFAULT_CREASE_DEGREES;
    zt_stop stop = {.cancellation = desc->cancellation};
    zt_smoothing job = {.mesh = mesh->desc,
                        .threads = zt_thread_count(desc->threads),
                        .progress = desc->progress,
                        .stop = &stop,
                        .crease_cosine = (float)cos(degrees * (M_PI / 180)),
                        .arrays = mesh->arrays,
                        .kernels = kernels};
    const bool done = weld_and_smooth(&job);
    zt_restore_float_mode(mode);
    const zt_allocator *allocator = mesh->desc.allocator;
    for (size_t i = 0; i < job.list_count; i++)
        zt_release_to(allocator, job.lists[i].items);
    free(job.lists);
    zt_release_to(allocator, job.kinds);
    zt_release_to(allocator, job.sectors);
    if (!done) {
        zt_release_to(allocator, job.normals);
        zt_release_to(allocator, job.corner_normals);
        return stop.stopped ? zt_cancelled(error) : zt_out_of_memory(error);
    }
    zt_release_to(allocator, mesh->own_normals);
    zt_release_to(allocator, mesh->own_normal_indices);
    mesh->own_normals = job.normals;
    mesh->own_normal_indices = job.corner_normals;
    mesh->desc.normals = (zt_attribute){.values = job.normals,
                                        .stride = sizeof *job.normals,
                                        .rate = ZT_PER_CORNER,
                                        .indices = job.corner_normals,
                                        .count = job.first_sector + job.sector_count};
    zt_describe_to_kernels(mesh);
    return ZT_OK;
}

zt_status zt_mesh_compute_normals(zt_mesh *mesh, double crease_degrees, int threads,
                                  zt_error *error) {
    return zt_compute_normals_with(zt_kernels_for(zt_best_isa())->faces, mesh, crease_degrees,
                                   &(zt_prepare_desc){.threads = threads}, error);
}
