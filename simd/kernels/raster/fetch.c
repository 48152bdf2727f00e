/* Fetches a batch of streamed triangles from the caller's arrays, and transforms them.
 *
 * Each corner is transformed as it is fetched, although a vertex usually serves six triangles. In
 * lanes that costs less than writing transformed vertices out and fetching those, and it needs no
 * memory and no barrier. With one lane it costs more, so there a batch's vertices are found first.
 */
#include "simd/kernels/raster/stream.h"

enum { CORNERS = 3 * LANES };

/* Corner k of lane i is at positions + stride * its index, with 16 bytes readable there. That index
 * is the kth word from indices + i * index_stride. */
typedef struct corner_source {
    const char *positions;
    size_t stride;
    const char *indices;
} corner_source;

enum { PACKED = 3 * sizeof(uint32_t) };

typedef struct fetch_room {
    uint32_t indices[CORNERS];
    float positions[CORNERS][4];
} fetch_room;

#define TWELVE_FROM(n)                                                                             \
    (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, (n) + 8, (n) + 9,          \
        (n) + 10, (n) + 11
static const uint32_t in_order[48] = {TWELVE_FROM(0), TWELVE_FROM(12), TWELVE_FROM(24),
                                      TWELVE_FROM(36)};

LANE_INLINE const char *indices_of(const zt_run *run, size_t triangle) {
    return (const char *)run->indices + triangle * run->index_stride;
}

LANE_INLINE uint32_t index_at(const zt_run *run, size_t triangle, size_t k) {
    return run->indices ? zt_read_index(indices_of(run, triangle), k, run->short_indices)
                        : (uint32_t)(3 * triangle + k);
}

/* For the end of a run, the last vertex, which has no 16 bytes behind it, and bad indices. */
static corner_source copy_corners(const zt_run *run, size_t triangle, int count, fetch_room *room) {
    memset(room->positions, 0, sizeof room->positions);
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        const uint32_t index =
            zt_held_to(index_at(run, triangle + i / 3, i % 3), run->vertex_count - 1);
        memcpy(room->positions[i], run->positions + index * run->stride, 3 * sizeof(float));
    }
    return (corner_source){(const char *)room->positions, sizeof room->positions[0],
                           (const char *)in_order};
}

/* Whether each of some indices leads to a vertex that has another after it. */
LANE_INLINE bool all_safe(const zt_run *run, vint a, vint b, vint c) {
    const vint last_safe = ints((int32_t)run->vertex_count - 2);
    return !sign_bits((a | b | c) | (last_safe - max_ints(max_ints(a, b), c)));
}

/* Gives a source whose indices are packed. */
LANE_INLINE corner_source find_corners(const zt_run *run, size_t triangle, int count,
                                       fetch_room *room) {
    if (RARELY(count < LANES))
        return copy_corners(run, triangle, count, room);
    if (!run->indices)
        return 3 * triangle + CORNERS < run->vertex_count
                   ? (corner_source){run->positions + 3 * triangle * run->stride, run->stride,
                                     (const char *)in_order}
                   : copy_corners(run, triangle, count, room);
    const char *indices = indices_of(run, triangle);
    if (run->short_indices) {
        UNROLLED_FOR (size_t i = 0; i < CORNERS; i++)
            room->indices[i] = zt_read_index(indices + i / 3 * run->index_stride, i % 3, true);
        indices = (const char *)room->indices;
    } else if (run->index_stride != PACKED) {
        return copy_corners(run, triangle, count, room);
    }
    if (RARELY(!all_safe(run, load_ints(indices), load_ints(indices + sizeof(vint)),
                         load_ints(indices + 2 * sizeof(vint)))))
        return copy_corners(run, triangle, count, room);
    return (corner_source){run->positions, run->stride, indices};
}

LANE_INLINE void load_corners(corner_source source, size_t index_stride, stream_vector *vector) {
    ROLLED_FOR (size_t k = 0; k < 3; k++) {
        const char *rows[LANES];
        UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++)
            rows[lane] =
                source.positions +
                zt_read_index(source.indices + lane * index_stride, k, false) * source.stride;
        vint columns[4];
        load_rows(rows, columns);
        UNROLLED_FOR (int axis = 0; axis < 3; axis++)
            vector->positions[k][axis] = bits_float(columns[axis]);
    }
}

/* Indices of 32 bits that have something between them, as in a PLY file, are read where they lie.
 * Each triangle's are loaded as 16 bytes, which copy_batch allows for. */
LANE_INLINE bool fetch_spaced(const zt_run *run, uint32_t done, stream_vector *vector) {
    if (run->index_stride <= PACKED || run->short_indices || run->count - done < LANES)
        return false;
    const char *indices = indices_of(run, run->first + done), *rows[LANES];
    UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++)
        rows[lane] = indices + lane * run->index_stride;
    vint columns[4];
    load_rows(rows, columns);
    if (RARELY(!all_safe(run, columns[0], columns[1], columns[2])))
        return false;
    load_corners((corner_source){run->positions, run->stride, indices}, run->index_stride, vector);
    return true;
}

LANE_INLINE void fetch_triangles(const zt_run *run, uint32_t done, stream_vector *vector) {
    fetch_room room;
    const int count = run->count - done < LANES ? (int)(run->count - done) : LANES;
    vector->wanted = ALL_LANES >> (LANES - count);
    if (!fetch_spaced(run, done, vector))
        load_corners(find_corners(run, run->first + done, count, &room), PACKED, vector);
}

LANE_INLINE void transform_triangles(const zt_view *view, const zt_instance_transform *transform,
                                     stream_vector *vector) {
    UNROLLED_FOR (int k = 0; k < 3; k++)
        store_corner(to_screen(view, transform, corner_in_view(transform, vector, k)), k,
                     &vector->triangles);
}

/* Asks for every other corner of the next batch, whose neighbours bring the rest, and for the
 * indices of the batch after that. A prefetch cannot fault, so the indices need no check. */
LANE_INLINE void prefetch_ahead(const zt_run *run, uint32_t done) {
    if (!run->indices || run->short_indices || done + BATCH + LANES > run->count)
        return;
    const char *indices = indices_of(run, (size_t)run->first + done + BATCH);
    _Pragma("GCC unroll 48") for (size_t corner = 0; corner < CORNERS; corner += 2)
        __builtin_prefetch(run->positions + zt_read_index(indices + corner / 3 * run->index_stride,
                                                          corner % 3, false) *
                                                run->stride);
    UNROLLED_FOR (size_t lane = 0; lane < LANES; lane += 4)
        __builtin_prefetch(indices + (2 * BATCH + lane) * run->index_stride);
}

/* With the projection fixed the loop is one straight block, and its constants stay in registers. It
 * leaves the scalar units idle, so they prefetch meanwhile. */
LANE_INLINE void transform_batch(zt_view view, bool perspective, zt_instance_transform transform,
                                 zt_run run, uint32_t first, uint32_t vectors,
                                 stream_vector *batch) {
    view.perspective = perspective;
    for (uint32_t i = 0; i < vectors; i++) {
        prefetch_ahead(&run, first + i * LANES);
        transform_triangles(&view, &transform, &batch[i]);
    }
}

/* ---- One lane ---- */

enum { TABLE_SIZE = 256 };

/* The distinct vertices of a batch, and which of them each corner is. */
typedef struct batch_vertices {
    uint32_t indices[3 * BATCH], count;
    uint32_t numbers[3 * BATCH];
} batch_vertices;

/* A small table remembers the number that each index was given, and a collision merely lists a
 * vertex twice. Hits follow no pattern, so the loop has no branch on them. */
LANE_INLINE void find_vertices(zt_run run, bool short_indices, uint32_t first, uint32_t count,
                               batch_vertices *restrict found) {
    struct {
        uint32_t index, number;
    } table[TABLE_SIZE];
    memset(table, 0xFF, sizeof table);
    uint32_t known = 0;
    const char *triangle = indices_of(&run, (size_t)run.first + first);
    for (size_t corner = 0; corner < 3 * (size_t)count; triangle += run.index_stride)
        UNROLLED_FOR (size_t k = 0; k < 3; k++, corner++) {
            const uint32_t index =
                zt_held_to(zt_read_index(triangle, k, short_indices), run.vertex_count - 1);
            const size_t slot = index % TABLE_SIZE;
            const uint32_t is_new = table[slot].index != index;
            /* The next free number is greater than any that has been given. */
            const uint32_t number = zt_held_to(table[slot].number | -is_new, known);
            table[slot].index = found->indices[known] = index;
            table[slot].number = found->numbers[corner] = number;
            known += is_new;
        }
    found->count = known;
}

LANE_INLINE void load_position(const zt_run *run, uint32_t index, vfloat position[3]) {
    float floats_of[3];
    memcpy(floats_of, run->positions + index * run->stride, sizeof floats_of);
    UNROLLED_FOR (int axis = 0; axis < 3; axis++)
        position[axis] = floats(floats_of[axis]);
}

/* Returns whether the batch shared enough vertices to have repaid the search. */
static bool transform_vertices_once(zt_view view, zt_instance_transform transform, zt_run run,
                                    uint32_t first, stream_batch *batch) {
    batch_vertices found;
#ifdef __clang_analyzer__ /* which cannot see that each step reads only what the last one wrote */
    memset(&found, 0, sizeof found);
#endif
    if (run.short_indices)
        find_vertices(run, true, first, batch->vectors, &found);
    else
        find_vertices(run, false, first, batch->vectors, &found);
    screen_points points[3 * BATCH];
    for (uint32_t i = 0; i < found.count; i++) {
        vfloat p[3];
        load_position(&run, found.indices[i], p);
        points[i] = to_screen(&view, &transform, to_view(&transform, p[0], p[1], p[2]));
    }
    for (uint32_t i = 0; i < batch->vectors; i++) {
        stream_vector *vector = &batch->vector[i];
        const uint32_t *numbers = found.numbers + 3 * i;
        vector->wanted = ALL_LANES;
        UNROLLED_FOR (int k = 0; k < 3; k++)
            store_corner(points[numbers[k]], k, &vector->triangles);
        /* Only clipping reads the positions again. */
        for (int k = 0; k < 3 && RARELY(!inside_lanes(vector)); k++)
            load_position(&run, found.indices[numbers[k]], vector->positions[k]);
    }
    return found.count < 2 * batch->vectors;
}

/* ---- Any number of lanes ---- */

enum { WIDEST_COPIED = 32 }; /* bytes from one triangle's indices to the next */

/* Indices are checked in lanes and then read again singly, and another of the caller's threads may
 * write to them in between. So a batch is fetched as a run of its own, from a copy of them. */
LANE_INLINE zt_run copy_batch(zt_run run, uint32_t first, uint32_t count,
                              char copy[(BATCH + 1) * WIDEST_COPIED]) {
    const char *indices = indices_of(&run, (size_t)run.first + first);
    const size_t own_bytes = run.short_indices ? PACKED / 2 : PACKED;
    if (run.index_stride <= WIDEST_COPIED) {
        const size_t bytes = (count - 1) * run.index_stride + own_bytes;
        memcpy(copy, indices, bytes);
        memset(copy + bytes, 0, sizeof(uint32_t)); /* which fetch_spaced loads and ignores */
    } else {
        for (size_t i = 0; i < count; i++)
            memcpy(copy + i * own_bytes, indices + i * run.index_stride, own_bytes);
        run.index_stride = own_bytes;
    }
    run.indices = copy;
    run.first = 0;
    run.count = count;
    return run;
}

void PER_ISA(fetch_batch)(const zt_view *view, const zt_instance_transform *transform,
                          const zt_run *run, uint32_t first, stream_batch *batch) {
    const uint32_t count = run->count - first < BATCH ? run->count - first : BATCH;
    const uint32_t vectors = (count + LANES - 1) / LANES;
    batch->first = first;
    batch->vectors = vectors;
    if (LANES == 1 && run->indices && (!first || batch->shared_vertices)) {
        batch->shared_vertices = transform_vertices_once(*view, *transform, *run, first, batch);
        return;
    }
    _Alignas(64) char copy[(BATCH + 1) * WIDEST_COPIED];
    const zt_run source = run->indices ? copy_batch(*run, first, count, copy) : *run;
    for (uint32_t i = 0, start = run->indices ? 0 : first; i < vectors; i++)
        fetch_triangles(&source, start + i * LANES, &batch->vector[i]);
    if (view->perspective)
        transform_batch(*view, true, *transform, *run, first, vectors, batch->vector);
    else
        transform_batch(*view, false, *transform, *run, first, vectors, batch->vector);
}
