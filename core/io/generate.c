/* Seeded workloads. Every value is a function of the seed and its own place, computed with basic
 * arithmetic and square roots only, so neither threads nor the C library can change a bit. Any part
 * of a mesh can be made without the rest, so a file of any size can be written as it is made.
 *
 * Surfaces are rows of vertices joined by strips. Neighbouring rows may differ in length, which is
 * how a surface gets exactly the triangles asked for. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/model.h"
#include "io/write_ply.h"

#include <stdlib.h>
#include <ztile/io/generate.h>

enum { WAVES = 24, DEFAULT_LAYERS = 16 };

/* Vertices and triangles are both numbered row by row. */
typedef enum counted { VERTICES, TRIANGLES } counted;

typedef struct row {
    size_t first[2];   /* its first vertex, and the first triangle of the strip that follows it */
    uint32_t segments; /* edges along the row; 0 for a single point */
    double across;     /* from 0 at the sheet's first row to 1 at its last */
} row;

typedef struct sheet {
    row *rows;
    size_t row_count, row_capacity, counts[2];
} sheet;

typedef struct generator {
    zt_generate_desc desc;
    /* A surface is one layer. The first few layers may have a triangle more than the rest. */
    sheet larger, smaller;
    size_t layer_count, larger_count;
    size_t counts[2];
    bool out_of_memory;
    struct {
        double x[WAVES], y[WAVES], z[WAVES], phase[WAVES], height[WAVES];
    } waves;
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

/* The triangle that a shuffle puts at a place. The shuffle is a Feistel network, applied until it
 * lands in range, and this runs it backwards. */
static size_t shuffled_to(const generator *job, uint64_t place) {
    const int half_bits = (65 - __builtin_clzll(job->counts[TRIANGLES])) / 2;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        for (uint64_t round = 4; round; round--) {
            const uint64_t high = place >> half_bits;
            const uint64_t noise = scramble(job->desc.seed + (round << 32) + high);
            place = ((place ^ noise) & mask) << half_bits | high;
        }
    } while (place >= job->counts[TRIANGLES]);
    return place;
}

static void put_vertex(float position[3], zt_vector p) {
    position[0] = (float)p.x;
    position[1] = (float)p.y;
    position[2] = (float)p.z;
}

/* ---- Surfaces ---- */

/* A ring has no vertex at its end, since that is its start. */
static size_t row_vertices(const generator *job, size_t segments) {
    return job->desc.workload == ZT_WORKLOAD_SURFACE && segments ? segments : segments + 1;
}

static void add_row(generator *job, sheet *to, size_t segments, size_t strips) {
    job->out_of_memory = job->out_of_memory ||
                         !zt_grow(&to->rows, &to->row_capacity, to->row_count + 1, sizeof(row));
    if (job->out_of_memory)
        return;
    if (to->row_count)
        to->counts[TRIANGLES] += to->rows[to->row_count - 1].segments + segments;
    to->rows[to->row_count] = (row){.first = {to->counts[VERTICES], to->counts[TRIANGLES]},
                                    .segments = (uint32_t)segments,
                                    .across = (double)to->row_count / (double)strips};
    to->row_count++;
    to->counts[VERTICES] += row_vertices(job, segments);
}

/* A square. Each segment of an inner row is an edge of two triangles, and of an outer row, one. */
static void plan_square(generator *job, sheet *to, size_t triangles) {
    const size_t strips = (size_t)(sqrt((double)triangles / 2) + 0.5);
    const size_t first = triangles / (2 * strips), last = first + triangles % 2;
    const size_t inner = (triangles - first - last) / 2;
    add_row(job, to, first, strips);
    for (size_t i = 1; i < strips; i++)
        add_row(job, to, inner / (strips - 1) + (i <= inner % (strips - 1)), strips);
    add_row(job, to, last, strips);
}

/* Rings between two poles. Each has three segments, and of the rest a share by its area. */
static void plan_sphere(generator *job, sheet *to, size_t triangles) {
    const size_t segments = triangles < 6 ? 3 : triangles / 2;
    const size_t rings = (size_t)sqrt((double)segments * 0.75);
    const size_t spare = segments - 3 * rings;
    add_row(job, to, 0, rings + 1);
    for (size_t i = 1, given = 0; i <= rings; i++) {
        const double share = (1 - cosine(((double)i + 0.5) / (double)(rings + 1) / 2)) / 2;
        const size_t due = i == rings ? spare : (size_t)(share * (double)spare);
        add_row(job, to, 3 + due - given, rings + 1);
        given = due;
    }
    add_row(job, to, 0, rings + 1);
}

/* A row of some layer, and the vertices or the triangles of the mesh that belong to it. */
typedef struct found_row {
    const row *line;
    size_t layer, first_vertex; /* of the layer */
    size_t first, count;
} found_row;

/* `found` is kept if it holds that number already, as it mostly does. */
static void find_row(const generator *job, counted what, size_t number, found_row *found) {
    if (number - found->first < found->count)
        return;
    const size_t in_larger = job->larger_count * job->larger.counts[what];
    const sheet *in = number < in_larger ? &job->larger : &job->smaller;
    const size_t larger = number < in_larger ? 0 : job->larger_count;
    const size_t rest = number - larger * job->larger.counts[what];
    const size_t alike = rest / in->counts[what], within = rest % in->counts[what];
    const row *line = in->rows, *end = line + in->row_count;
    for (size_t left = in->row_count; left > 1; left -= left / 2)
        line += line[left / 2].first[what] <= within ? left / 2 : 0;
    *found = (found_row){
        .line = line,
        .layer = larger + alike,
        .first_vertex = larger * job->larger.counts[VERTICES] + alike * in->counts[VERTICES],
        .first = number - within + line->first[what],
        .count = (line + 1 < end ? line[1].first[what] : in->counts[what]) - line->first[what]};
}

static double layer_z(const generator *job, size_t layer) {
    const double first_z = job->desc.workload == ZT_WORKLOAD_LAYERS_NEAR_FIRST ? 1 : -1;
    return first_z * (layer ? 1 - 2 * (double)layer / (double)(job->layer_count - 1) : 1);
}

static zt_vector point_on_row(const generator *job, const found_row *found, double along) {
    const row *line = found->line;
    const double x = 2 * along - 1, across = 2 * line->across - 1;
    if (job->desc.workload == ZT_WORKLOAD_TERRAIN)
        return (zt_vector){x, 0.2 * lumps(job, (zt_vector){1.5 * x, 0, 1.5 * across}), across};
    if (job->desc.workload != ZT_WORKLOAD_SURFACE)
        return (zt_vector){x, -across, layer_z(job, found->layer)};
    const double radius = sine(line->across / 2);
    const zt_vector direction = {radius * sine(along), cosine(line->across / 2),
                                 radius * cosine(along)};
    return zt_scale(direction, 0.78 + 0.22 * lumps(job, direction));
}

static void make_surface_positions(const void *context, size_t first, size_t count,
                                   float *positions) {
    found_row found = {0};
    for (size_t vertex = first; vertex < first + count; vertex++, positions += 3) {
        find_row(context, VERTICES, vertex, &found);
        const size_t i = vertex - found.first;
        put_vertex(positions,
                   point_on_row(context, &found, i ? (double)i / found.line->segments : 0));
    }
}

/* In the strip between two rows, each triangle takes the next segment of whichever row is behind.
 * With u segments above and l below, the upper row is behind while (2 i + 1) l <= (2 j + 1) u.
 * Solving that for i + j = n says how many of the first n triangles took an upper segment. */
static void make_strip_triangle(const generator *job, const found_row *found, size_t n,
                                uint32_t corners[3]) {
    const row *upper = found->line, *lower = upper + 1;
    const size_t u = upper->segments, l = lower->segments;
    const size_t i = ((2 * n + 1) * u + l) / (2 * (u + l)), j = n - i;
    const bool takes_upper = j == l || (2 * i + 1) * l <= (2 * j + 1) * u;
    const row *rows[3] = {upper, lower, takes_upper ? upper : lower};
    const size_t places[3] = {i, j, takes_upper ? i + 1 : j + 1};
    for (int k = 0; k < 3; k++)
        corners[k] = (uint32_t)(found->first_vertex + rows[k]->first[VERTICES] +
                                (places[k] < row_vertices(job, rows[k]->segments) ? places[k] : 0));
}

/* ---- Separate triangles ---- */

/* Each is isosceles, turned at random, and within `size` / sqrt(3) of its centre. */
static void make_separate_positions(const void *context, size_t first, size_t count,
                                    float *positions) {
    const generator *job = context;
    const bool thin = job->desc.workload == ZT_WORKLOAD_THIN;
    const double size = job->desc.size, radius = thin ? size / 2 : size / sqrt(3);
    const double room = fmax(0, 1 - radius * 1.001);
    for (size_t i = first / 3; i < (first + count) / 3; i++, positions += 9) {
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
        put_vertex(positions, zt_add(centre, zt_scale(axis, radius)));
        put_vertex(positions + 3, zt_add(base, side));
        put_vertex(positions + 6, zt_subtract(base, side));
    }
}

/* ---- The whole job ---- */

static void make_indices(const void *context, size_t first, size_t count, uint32_t *indices) {
    const generator *job = context;
    found_row found = {0};
    for (size_t place = first; place < first + count; place++, indices += 3) {
        const size_t triangle = job->desc.shuffle ? shuffled_to(job, place) : place;
        if (job->layer_count) {
            find_row(job, TRIANGLES, triangle, &found);
            make_strip_triangle(job, &found, triangle - found.first, indices);
        } else {
            for (size_t k = 0; k < 3; k++)
                indices[k] = (uint32_t)(3 * triangle + k);
        }
    }
}

static void plan_layers(generator *job, size_t asked) {
    const size_t triangles = job->desc.triangles;
    job->layer_count = asked < triangles ? asked : triangles;
    job->larger_count = triangles % job->layer_count;
    if (job->larger_count)
        plan_square(job, &job->larger, triangles / job->layer_count + 1);
    if (job->desc.workload == ZT_WORKLOAD_SURFACE)
        plan_sphere(job, &job->smaller, triangles);
    else
        plan_square(job, &job->smaller, triangles / job->layer_count);
    for (counted what = VERTICES; what <= TRIANGLES; what++)
        job->counts[what] = job->larger_count * job->larger.counts[what] +
                            (job->layer_count - job->larger_count) * job->smaller.counts[what];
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

/* Release the generator whatever the result. */
static zt_status plan(const zt_generate_desc *desc, generator *job, zt_mesh_source *source,
                      zt_error *error) {
    *job = (generator){.desc = *desc, .counts = {3 * desc->triangles, desc->triangles}};
    const zt_status status = check(desc, error);
    if (status)
        return status;
    if (desc->size == 0)
        job->desc.size = desc->workload == ZT_WORKLOAD_THIN ? 0.5 : 0.02;
    const zt_float_mode mode = zt_enter_float_mode();
    choose_waves(job);
    if (desc->workload == ZT_WORKLOAD_SURFACE || desc->workload == ZT_WORKLOAD_TERRAIN)
        plan_layers(job, 1);
    else if (desc->workload != ZT_WORKLOAD_RANDOM && desc->workload != ZT_WORKLOAD_THIN)
        plan_layers(job, desc->layers ? (size_t)desc->layers : DEFAULT_LAYERS);
    zt_restore_float_mode(mode);
    *source = (zt_mesh_source){job->counts[VERTICES], job->counts[TRIANGLES],
                               job->layer_count ? make_surface_positions : make_separate_positions,
                               make_indices, job};
    if (job->out_of_memory)
        return zt_out_of_memory(error);
    if (job->counts[VERTICES] > ZT_MAX_MESH_VERTICES)
        return zt_fail(error, ZT_ERROR_LIMIT, "%zu such triangles need more than %d vertices",
                       desc->triangles, ZT_MAX_MESH_VERTICES);
    return ZT_OK;
}

static void release(generator *job) {
    free(job->larger.rows);
    free(job->smaller.rows);
}

typedef struct filling {
    zt_mesh_source source;
    float *positions;
    uint32_t *indices;
} filling;

static void fill_part(void *context, size_t part, int thread) {
    (void)thread;
    const filling *job = context;
    const zt_mesh_source *source = &job->source;
    const size_t first = part * ZT_PLY_PART;
    if (first < source->vertex_count)
        source->positions(source->context, first,
                          zt_task_end(part, ZT_PLY_PART, source->vertex_count) - first,
                          job->positions + 3 * first);
    if (first < source->triangle_count)
        source->indices(source->context, first,
                        zt_task_end(part, ZT_PLY_PART, source->triangle_count) - first,
                        job->indices + 3 * first);
}

static zt_status fill_model(zt_model *model, zt_mesh_source source, int threads, zt_error *error) {
    filling job = {source, zt_model_allocate(model, source.vertex_count, sizeof(float[3])),
                   zt_model_allocate(model, source.triangle_count, sizeof(uint32_t[3]))};
    if (!job.positions || !job.indices)
        return zt_out_of_memory(error);
    const size_t most =
        source.vertex_count > source.triangle_count ? source.vertex_count : source.triangle_count;
    zt_parallel_for(threads, zt_task_count(most, ZT_PLY_PART), fill_part, &job);
    const zt_mesh_desc mesh = {.positions = job.positions,
                               .vertex_count = source.vertex_count,
                               .indices = job.indices,
                               .triangle_count = source.triangle_count};
    return zt_model_place_mesh(model, &mesh, (double[3]){0}, error);
}

zt_status zt_model_generate(const zt_generate_desc *desc, zt_model **model, zt_error *error) {
    if (!desc || !model)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the descriptor or the model is NULL");
    generator job;
    zt_mesh_source source;
    zt_status status = plan(desc, &job, &source, error);
    zt_model *made = status ? NULL : zt_allocate_zeroed(1, sizeof *made);
    if (!status)
        status = made ? fill_model(made, source, desc->threads, error) : zt_out_of_memory(error);
    release(&job);
    if (status)
        zt_model_destroy(made);
    *model = status ? NULL : made;
    return status;
}

zt_status zt_ply_generate(zt_output *output, const zt_generate_desc *desc, size_t *vertex_count,
                          size_t *triangle_count, zt_error *error) {
    if (!output || !desc)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the output or the descriptor is NULL");
    generator job;
    zt_mesh_source source;
    zt_status status = plan(desc, &job, &source, error);
    status = status ? status : zt_encode_ply_from(output, &source, desc->threads, error);
    release(&job);
    if (vertex_count)
        *vertex_count = job.counts[VERTICES];
    if (triangle_count)
        *triangle_count = job.counts[TRIANGLES];
    return status;
}

const char *zt_workload_name(zt_workload workload) {
    static const char *const names[ZT_WORKLOAD_COUNT] = {
        "surface", "terrain", "random", "thin", "layers-near-first", "layers-far-first"};
    return (unsigned)workload < ZT_WORKLOAD_COUNT ? names[workload] : NULL;
}
