/* The edges worth drawing: silhouettes, borders and creases of the scene with its vertices welded.
 */
#include "methods/drawing/drawing.h"

#include "base/weld.h"

#include <stdlib.h>

#define NONE UINT32_MAX

enum { WELDED_AT_ONCE = 128 }; /* triangles */

/* In a triangle flatter than this, for its length, the normal is mostly rounding. */
#define LEAST_ASPECT 1e-6

/* Faces whose cosine is beyond this lie in one plane. */
#define PARALLEL_COSINE (1 - 1e-6)

zt_edge_face zt_triangle_face(const zt_frustum *frustum, const zt_vector corners[3]) {
    const zt_facet triangle = {corners, 3};
    double longest = 0; /* squared */
    for (size_t i = 0; i < 3; i++) {
        const zt_vector edge = zt_direction(zt_facet_edge(triangle, i));
        longest = zt_greater(longest, zt_dot(edge, edge));
    }
    const zt_vector normal = zt_facet_normal(triangle);
    const double length = zt_length(normal);
    if (!isnormal(length) || !(length > LEAST_ASPECT * longest))
        return (zt_edge_face){0};
    const zt_vector unit = zt_scale(normal, 1 / length);
    return (zt_edge_face){{(float)unit.x, (float)unit.y, (float)unit.z},
                          zt_frustum_facing(frustum, corners)};
}

bool zt_join_smoothly(const zt_drawing_state *state, zt_edge_face a, zt_edge_face b) {
    return -zt_face_cosine(a, b) >= state->crease_cosine && a.side == -b.side;
}

/* Edge number 3 t + i of triangle t runs from its corner i to the next. */
typedef struct welded_scene {
    const zt_drawing_state *state;
    zt_edge_face *faces;  /* for each triangle; none if it is culled or has no area */
    zt_welder welder;     /* holds each vertex as a zt_vector in camera space */
    uint32_t *vertices;   /* for each corner */
    uint32_t *first_edge; /* for each vertex, a list of the edges whose lower vertex it is */
    uint32_t *next_edge;
} welded_scene;

static size_t edge_end(size_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

static zt_status find_faces(void *context, size_t first, size_t end, zt_list *found) {
    (void)found;
    const welded_scene *welded = context;
    const zt_frustum *frustum = &welded->state->frustum;
    zt_triangle_reader reader = {.scene = welded->state->scene, .camera = &frustum->camera};
    for (size_t i = first; i < end; i++) {
        zt_vector corners[3];
        (void)zt_read_triangle(&reader, i, corners);
        zt_edge_face face = zt_triangle_face(frustum, corners);
        if (zt_read_edge_on(&reader))
            face.side = ZT_EDGE_ON;
        const bool culled = face.side && zt_frustum_culls(frustum, corners, &reader);
        welded->faces[i] = culled ? (zt_edge_face){0} : face;
    }
    return ZT_OK;
}

static void list_edges(welded_scene *welded, size_t triangle, const uint32_t numbers[3]) {
    uint32_t *vertices = welded->vertices;
    memcpy(vertices + 3 * triangle, numbers, 3 * sizeof *numbers);
    for (size_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        const uint32_t from = vertices[edge], to = vertices[edge_end(edge)];
        uint32_t *list = &welded->first_edge[from < to ? from : to];
        welded->next_edge[edge] = *list;
        *list = (uint32_t)edge;
    }
}

static zt_status weld(welded_scene *welded) {
    const zt_drawing_state *state = welded->state;
    zt_triangle_reader reader = {.scene = state->scene, .camera = &state->frustum.camera};
    for (size_t next = 0; next < state->scene->triangle_count;) {
        size_t triangles[WELDED_AT_ONCE], count = 0;
        zt_vector corners[3 * WELDED_AT_ONCE];
        uint32_t numbers[3 * WELDED_AT_ONCE];
        for (; next < state->scene->triangle_count && count < WELDED_AT_ONCE; next++)
            if (zt_face_cosine(welded->faces[next], welded->faces[next]) != 0) {
                (void)zt_read_triangle(&reader, next, corners + 3 * count);
                triangles[count++] = next;
            }
        for (size_t i = 0; i < 3 * count; i++)
            corners[i] = zt_add(corners[i], (zt_vector){0, 0, 0}); /* turns -0 into 0 */
        const size_t known = welded->welder.count;
        if (!zt_weld(&welded->welder, corners, 3 * count, numbers))
            return ZT_ERROR_MEMORY;
        for (size_t vertex = known; vertex < welded->welder.count; vertex++)
            welded->first_edge[vertex] = NONE;
        for (size_t i = 0; i < count; i++)
            list_edges(welded, triangles[i], numbers + 3 * i);
    }
    return ZT_OK;
}

static zt_status add_stroke(const zt_frustum *frustum, const zt_vector ends[2], zt_edge_face border,
                            zt_list *found) {
    zt_vector corners[ZT_CLIPPED_CORNERS];
    const size_t count = zt_frustum_project(frustum, (zt_facet){ends, 2}, corners);
    /* Clipping repeats the ends, as it would the corners of a polygon with no width. */
    for (size_t i = 1; i < count; i++)
        if (!zt_same_xy(corners[0], corners[i]))
            return zt_list_append(
                found, &(zt_stroke){.segment = {corners[0], corners[i]}, .border = border}, 1,
                sizeof(zt_stroke));
    return ZT_OK;
}

/* `uses` are the triangles' edges between two vertices, each below the higher vertex's number. */
static zt_status judge_edge(const welded_scene *welded, size_t lower, const uint64_t *uses,
                            size_t count, zt_list *found) {
    zt_edge_face faces[3]; /* a facet that is there twice, as in a two-sided sheet, counts once */
    int distinct = 0;
    for (size_t i = 0; i < count && distinct < 3; i++) {
        const uint32_t edge = (uint32_t)uses[i];
        const zt_edge_face face = welded->faces[edge / 3];
        faces[distinct] = welded->vertices[edge] == lower ? face : zt_reverse_face(face);
        bool is_new = true;
        for (int j = 0; j < distinct; j++)
            is_new &= zt_face_cosine(faces[j], faces[distinct]) < PARALLEL_COSINE;
        distinct += is_new;
    }
    if (distinct == 2 && zt_join_smoothly(welded->state, faces[0], faces[1]))
        return ZT_OK;
    const zt_vector *points = (const void *)welded->welder.points;
    const zt_vector ends[2] = {points[lower], points[uses[0] >> 32]};
    return add_stroke(&welded->state->frustum, ends, distinct == 1 ? faces[0] : (zt_edge_face){0},
                      found);
}

static int ascending(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static zt_status judge_edges(void *context, size_t first, size_t end, zt_list *found) {
    const welded_scene *welded = context;
    zt_list list = {0};
    zt_status status = ZT_OK;
    for (size_t lower = first; lower < end && !status; lower++) {
        list.count = 0;
        for (uint32_t edge = welded->first_edge[lower]; edge != NONE && !status;
             edge = welded->next_edge[edge]) {
            const uint64_t higher =
                welded->vertices[edge] ^ welded->vertices[edge_end(edge)] ^ lower;
            status = zt_list_append(&list, &(uint64_t){higher << 32 | edge}, 1, sizeof(uint64_t));
        }
        uint64_t *uses = list.items;
        if (list.count > 1)
            qsort(uses, list.count, sizeof *uses, ascending);
        for (size_t run = 0, next = 0; run < list.count && !status; run = next) {
            while (next < list.count && uses[next] >> 32 == uses[run] >> 32)
                next++;
            status = judge_edge(welded, lower, uses + run, next - run, found);
        }
    }
    free(list.items);
    return status;
}

zt_status zt_find_edges(const zt_drawing_state *state, zt_list *strokes) {
    const size_t triangles = state->scene->triangle_count;
    /* Only a guess: a damaged shape, or one prepared while its arrays changed, may have more. */
    size_t likely_vertices = 0;
    for (size_t i = 0; i < state->scene->count; i++) {
        const zt_instance *instance = &state->scene->entries[i].instance;
        if (instance->hidden)
            continue;
        const zt_mesh_desc *mesh = &instance->mesh->desc;
        const size_t corners = 3 * mesh->triangle_count;
        likely_vertices += mesh->vertex_count < corners ? mesh->vertex_count : corners;
    }
    welded_scene welded = {.state = state,
                           .faces = zt_allocate(triangles, sizeof(zt_edge_face)),
                           .welder = {.point_bytes = sizeof(zt_vector)},
                           .vertices = zt_allocate(3 * triangles, sizeof(uint32_t)),
                           .first_edge = zt_allocate(3 * triangles, sizeof(uint32_t)),
                           .next_edge = zt_allocate(3 * triangles, sizeof(uint32_t))};
    zt_status status = ZT_ERROR_MEMORY;
    if (welded.faces && welded.vertices && welded.first_edge && welded.next_edge &&
        zt_welder_reserve(&welded.welder, likely_vertices + 3 * (size_t)WELDED_AT_ONCE))
        status = zt_collect(state->threads, triangles, find_faces, &welded, 0, NULL);
    if (!status)
        status = weld(&welded);
    if (!status)
        status = zt_collect(state->threads, welded.welder.count, judge_edges, &welded,
                            sizeof(zt_stroke), strokes);
    free(welded.faces);
    free(welded.welder.points);
    free(welded.welder.slots);
    free(welded.vertices);
    free(welded.first_edge);
    free(welded.next_edge);
    return status;
}
