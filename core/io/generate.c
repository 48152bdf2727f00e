/* Seeded workloads. Every value is a function of the seed and its own place, computed with basic
 * arithmetic and square roots only, so neither threads nor the C library can change a bit.
 *
 * Surfaces are rows of vertices joined by strips. Neighbouring rows may differ in length, which is
 * how a surface gets exactly the triangles asked for. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/model.h"

#include <stdlib.h>
#include <ztile/io/generate.h>

enum { WAVES = 24, TRIANGLES_PER_TASK = 1 << 14, DEFAULT_LAYERS = 16 };

typedef struct row {
    size_t first_vertex, first_triangle;
    uint32_t segments; /* edges along the row; 0 for a single point */
    bool joins_next;
    double across; /* from 0 at the sheet's first row to 1 at its last */
    double z;      /* of a layer */
} row;

typedef struct generator {
    zt_generate_desc desc;
    row *rows;
    size_t row_count, row_capacity, vertex_count, triangle_count;
    bool out_of_memory;
    struct {
        double x[WAVES], y[WAVES], z[WAVES], phase[WAVES], height[WAVES];
    } waves;
    float *positions;
    uint32_t *indices;
} generator;

/* ---- Arithmetic that is the same everywhere ---- */

/* The output function of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* Uniform in [-1, 1). */
static double draw(uint64_t *state) {
    return (double)(scramble(*state += 0x9E3779B97F4A7C15) >> 11) * 0x1p-52 - 1;
}

/* sin(2 pi turns) to within 1e-11, by its Taylor series over a quarter turn. */
static inline double sine(double turns) {
    const double fraction = turns - ((turns + 0x1.8p52) - 0x1.8p52);
    const double x = 2 * M_PI * copysign(0.25 - fabs(fabs(fraction) - 0.25), fraction);
    double sum = 1;
#pragma GCC unroll 7
    for (int n = 14; n; n -= 2)
        sum = 1 - sum * (x * x) * (1.0 / (n * (n + 1)));
    return sum * x;
}

static double cosine(double turns) { return sine(turns + 0.25); }

static zt_vector draw_direction(uint64_t *state) {
    const double z = draw(state), turns = draw(state), radius = sqrt(1 - z * z);
    return (zt_vector){radius * cosine(turns), radius * sine(turns), z};
}

/* Plane waves, each shorter and lower than the last, whose heights add up to 1. */
static void choose_waves(generator *job) {
    uint64_t state = scramble(job->desc.seed);
    double frequency = 0.55, height = 1, total = 0;
    for (int i = 0; i < WAVES; i++) {
        const zt_vector wave = zt_scale(draw_direction(&state), frequency);
        job->waves.x[i] = wave.x;
        job->waves.y[i] = wave.y;
        job->waves.z[i] = wave.z;
        job->waves.phase[i] = draw(&state);
        total += job->waves.height[i] = height;
        frequency *= 1.125;
        height *= 0.86;
    }
    for (int i = 0; i < WAVES; i++)
        job->waves.height[i] /= total;
}

/* Smooth, and between -1 and 1. */
static double lumps(const generator *job, zt_vector p) {
    double terms[WAVES], sum = 0;
    for (int i = 0; i < WAVES; i++)
        terms[i] = job->waves.height[i] * sine(job->waves.x[i] * p.x + job->waves.y[i] * p.y +
                                               job->waves.z[i] * p.z + job->waves.phase[i]);
    for (int i = 0; i < WAVES; i++)
        sum += terms[i];
    return 2 * sum / sqrt(1 + 3 * sum * sum);
}

/* A permutation of the triangles: a Feistel network, applied until it lands in range. */
static size_t shuffled(const generator *job, uint64_t triangle) {
    const int half_bits = (65 - __builtin_clzll(job->triangle_count)) / 2;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        for (uint64_t round = 1; round <= 4; round++) {
            const uint64_t low = triangle & mask;
            const uint64_t noise = scramble(job->desc.seed + (round << 32) + low);
            triangle = low << half_bits | ((triangle >> half_bits ^ noise) & mask);
        }
    } while (triangle >= job->triangle_count);
    return triangle;
}

static void put_vertex(generator *job, size_t vertex, zt_vector p) {
    float *position = job->positions + 3 * vertex;
    position[0] = (float)p.x;
    position[1] = (float)p.y;
    position[2] = (float)p.z;
}

static void put_triangle(generator *job, size_t triangle, size_t a, size_t b, size_t c) {
    uint32_t *corners = job->indices + 3 * (job->desc.shuffle ? shuffled(job, triangle) : triangle);
    corners[0] = (uint32_t)a;
    corners[1] = (uint32_t)b;
    corners[2] = (uint32_t)c;
}

/* ---- Surfaces ---- */

/* A ring has no vertex at its end, since that is its start. */
static size_t row_vertices(const generator *job, size_t segments) {
    return job->desc.workload == ZT_WORKLOAD_SURFACE && segments ? segments : segments + 1;
}

static void add_row(generator *job, size_t segments, size_t number, size_t strips, double z) {
    job->out_of_memory = job->out_of_memory ||
                         !zt_grow(&job->rows, &job->row_capacity, job->row_count + 1, sizeof(row));
    if (job->out_of_memory)
        return;
    if (number)
        job->triangle_count += job->rows[job->row_count - 1].segments + segments;
    job->rows[job->row_count++] = (row){.first_vertex = job->vertex_count,
                                        .first_triangle = job->triangle_count,
                                        .segments = (uint32_t)segments,
                                        .joins_next = number < strips,
                                        .across = (double)number / (double)strips,
                                        .z = z};
    job->vertex_count += row_vertices(job, segments);
}

/* A square. Each segment of an inner row is an edge of two triangles, and of an outer row, one. */
static void plan_sheet(generator *job, size_t triangles, double z) {
    const size_t strips = (size_t)(sqrt((double)triangles / 2) + 0.5);
    const size_t first = triangles / (2 * strips), last = first + triangles % 2;
    const size_t inner = (triangles - first - last) / 2;
    add_row(job, first, 0, strips, z);
    for (size_t i = 1; i < strips; i++)
        add_row(job, inner / (strips - 1) + (i <= inner % (strips - 1)), i, strips, z);
    add_row(job, last, strips, strips, z);
}

/* Rings between two poles. Each has three segments, and of the rest a share by its area. */
static void plan_sphere(generator *job, size_t triangles) {
    const size_t segments = triangles < 6 ? 3 : triangles / 2;
    const size_t rings = (size_t)sqrt((double)segments * 0.75);
    const size_t spare = segments - 3 * rings;
    add_row(job, 0, 0, rings + 1, 0);
    for (size_t i = 1, given = 0; i <= rings; i++) {
        const double share = (1 - cosine(((double)i + 0.5) / (double)(rings + 1) / 2)) / 2;
        const size_t due = i == rings ? spare : (size_t)(share * (double)spare);
        add_row(job, 3 + due - given, i, rings + 1, 0);
        given = due;
    }
    add_row(job, 0, rings + 1, rings + 1, 0);
}

static void plan_layers(generator *job) {
    const size_t triangles = job->desc.triangles, asked = (size_t)job->desc.layers;
    const size_t layers = asked < triangles ? asked : triangles;
    const double first_z = job->desc.workload == ZT_WORKLOAD_LAYERS_NEAR_FIRST ? 1 : -1;
    for (size_t i = 0; i < layers && !job->out_of_memory; i++)
        plan_sheet(job, triangles / layers + (i < triangles % layers),
                   first_z * (i ? 1 - 2 * (double)i / (double)(layers - 1) : 1));
}

static zt_vector point_on_row(const generator *job, const row *line, double along) {
    const double x = 2 * along - 1, across = 2 * line->across - 1;
    if (job->desc.workload == ZT_WORKLOAD_TERRAIN)
        return (zt_vector){x, 0.2 * lumps(job, (zt_vector){1.5 * x, 0, 1.5 * across}), across};
    if (job->desc.workload != ZT_WORKLOAD_SURFACE)
        return (zt_vector){x, -across, line->z};
    const double radius = sine(line->across / 2);
    const zt_vector direction = {radius * sine(along), cosine(line->across / 2),
                                 radius * cosine(along)};
    return zt_scale(direction, 0.78 + 0.22 * lumps(job, direction));
}

/* A row's vertices, and the strip that joins it to the next: each triangle takes the next segment
 * of whichever row is behind. */
static void make_row(void *context, size_t number, int thread) {
    (void)thread;
    generator *job = context;
    const row *upper = &job->rows[number], *lower = upper + 1;
    const size_t upper_count = row_vertices(job, upper->segments);
    for (size_t i = 0; i < upper_count; i++)
        put_vertex(job, upper->first_vertex + i,
                   point_on_row(job, upper, i ? (double)i / upper->segments : 0));
    if (!upper->joins_next)
        return;
    const size_t lower_count = row_vertices(job, lower->segments);
    size_t above = upper->first_vertex, below = lower->first_vertex;
    for (size_t i = 0, j = 0; i < upper->segments || j < lower->segments;) {
        const size_t triangle = upper->first_triangle + i + j, a = above, b = below;
        if (j == lower->segments ||
            (2 * i + 1) * lower->segments <= (2 * j + 1) * upper->segments) {
            above = upper->first_vertex + (++i < upper_count ? i : 0);
            put_triangle(job, triangle, a, b, above);
        } else {
            below = lower->first_vertex + (++j < lower_count ? j : 0);
            put_triangle(job, triangle, a, b, below);
        }
    }
}

/* ---- Separate triangles ---- */

/* Each is isosceles, turned at random, and within `size` / sqrt(3) of its centre. */
static void make_separate(void *context, size_t task, int thread) {
    (void)thread;
    generator *job = context;
    const bool thin = job->desc.workload == ZT_WORKLOAD_THIN;
    const double size = job->desc.size, radius = thin ? size / 2 : size / sqrt(3);
    const double room = fmax(0, 1 - radius * 1.001);
    const size_t end = (task + 1) * TRIANGLES_PER_TASK;
    for (size_t i = task * TRIANGLES_PER_TASK; i < end && i < job->triangle_count; i++) {
        uint64_t state = scramble(scramble(job->desc.seed) + i);
        zt_vector centre, side;
        centre.x = room * draw(&state);
        centre.y = room * draw(&state);
        centre.z = room * draw(&state);
        const zt_vector axis = draw_direction(&state);
        do
            side = zt_cross(axis, draw_direction(&state));
        while (zt_length(side) < 0.01);
        side = zt_scale(side, (thin ? size / 1000 : size / 2) / zt_length(side));
        const zt_vector base = zt_subtract(centre, zt_scale(axis, thin ? radius : radius / 2));
        put_vertex(job, 3 * i, zt_add(centre, zt_scale(axis, radius)));
        put_vertex(job, 3 * i + 1, zt_add(base, side));
        put_vertex(job, 3 * i + 2, zt_subtract(base, side));
        put_triangle(job, i, 3 * i, 3 * i + 1, 3 * i + 2);
    }
}

/* ---- The whole job ---- */

static void plan(generator *job) {
    choose_waves(job);
    switch (job->desc.workload) {
    case ZT_WORKLOAD_SURFACE:
        plan_sphere(job, job->desc.triangles);
        break;
    case ZT_WORKLOAD_TERRAIN:
        plan_sheet(job, job->desc.triangles, 0);
        break;
    case ZT_WORKLOAD_RANDOM:
    case ZT_WORKLOAD_THIN:
        job->triangle_count = job->desc.triangles;
        job->vertex_count = 3 * job->triangle_count;
        break;
    default:
        plan_layers(job);
    }
}

static zt_status generate(generator *job, zt_model *model, zt_error *error) {
    plan(job);
    if (job->vertex_count > ZT_MAX_MESH_VERTICES)
        return zt_fail(error, ZT_ERROR_LIMIT, "%zu such triangles need more than %d vertices",
                       job->desc.triangles, ZT_MAX_MESH_VERTICES);
    job->positions = zt_model_allocate(model, job->vertex_count, 3 * sizeof(float));
    job->indices = zt_model_allocate(model, job->triangle_count, 3 * sizeof(uint32_t));
    if (job->out_of_memory || !job->positions || !job->indices)
        return zt_out_of_memory(error);
    if (job->rows)
        zt_parallel_for(job->desc.threads, job->row_count, make_row, job);
    else
        zt_parallel_for(job->desc.threads, job->triangle_count / TRIANGLES_PER_TASK + 1,
                        make_separate, job);
    const zt_mesh_desc mesh = {.positions = job->positions,
                               .vertex_count = job->vertex_count,
                               .indices = job->indices,
                               .triangle_count = job->triangle_count};
    return zt_model_place_mesh(model, &mesh, (double[3]){0}, error);
}

static zt_status check(const zt_generate_desc *desc, zt_error *error) {
    if ((unsigned)desc->workload >= ZT_WORKLOAD_COUNT)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown workload");
    if (!desc->triangles)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a workload needs at least one triangle");
    if (desc->triangles > ZT_MAX_MESH_TRIANGLES)
        return zt_fail(error, ZT_ERROR_LIMIT, "a mesh has at most %d triangles",
                       ZT_MAX_MESH_TRIANGLES);
    if (!(desc->size >= 0 && desc->size <= 1e6))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the size must be from 0 to 1000000");
    if (desc->layers < 0)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the number of layers is negative");
    return ZT_OK;
}

zt_status zt_model_generate(const zt_generate_desc *desc, zt_model **model, zt_error *error) {
    if (!desc || !model)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the descriptor or the model is NULL");
    *model = NULL;
    zt_status status = check(desc, error);
    if (status)
        return status;
    generator job = {.desc = *desc};
    if (desc->size == 0)
        job.desc.size = desc->workload == ZT_WORKLOAD_THIN ? 0.5 : 0.02;
    if (!desc->layers)
        job.desc.layers = DEFAULT_LAYERS;
    zt_model *made = zt_allocate_zeroed(1, sizeof *made);
    const zt_float_mode mode = zt_enter_float_mode();
    status = made ? generate(&job, made, error) : zt_out_of_memory(error);
    zt_restore_float_mode(mode);
    free(job.rows);
    if (status)
        zt_model_destroy(made);
    else
        *model = made;
    return status;
}

const char *zt_workload_name(zt_workload workload) {
    static const char *const names[ZT_WORKLOAD_COUNT] = {
        "surface", "terrain", "random", "thin", "layers-near-first", "layers-far-first"};
    return (unsigned)workload < ZT_WORKLOAD_COUNT ? names[workload] : NULL;
}
