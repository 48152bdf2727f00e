/* The stream front end: fetches, transforms, culls and bins triangles, one to a lane.
 *
 * Corners are transformed as they are fetched. In lanes that costs less than writing transformed
 * vertices out and fetching those, and it needs no memory and no barrier. */
#include "simd/kernels/raster/cull.h"
#include "simd/kernels/raster/queue.h"

enum { CORNERS = 3 * LANES };

/* A triangle's tiles, in each half of a pair: the first, and above it how many more. */
enum { MORE_TILES_SHIFT = 12, FIRST_TILE_MASK = (1 << MORE_TILES_SHIFT) - 1 };

static void copy_to_other_tiles(zt_binner *binner, const char *record, zt_list *first,
                                uint32_t tiles) {
    const int more_columns = (int)(tiles >> MORE_TILES_SHIFT & 15), more_rows = (int)(tiles >> 28);
    for (int row = 0; row <= more_rows; row++)
        for (int column = row == 0; column <= more_columns; column++)
            memcpy(zt_list_append(first + row * binner->tile_columns + column, binner->chunks,
                                  sizeof(zt_compact)),
                   record, sizeof(zt_compact));
}

/* Triangles whose box holds one sample only, which they miss. Where there are many triangles to a
 * pixel that is most of those that come this far, and they need not travel through memory. */
LANE_INLINE unsigned missing_only_sample(const zt_window *window, const compact_triangles *t) {
    if (window->to_first_x != window->to_end_x || window->to_first_y != window->to_end_y)
        return 0;
    const vpair zero = pairs(0, 0), fraction = pairs(ZT_SUBPIXELS - 1, ZT_SUBPIXELS - 1);
    const vpair b = wrap_pairs(subtract_pairs(t->corners[1], t->corners[0]));
    const vpair c = wrap_pairs(subtract_pairs(t->corners[2], t->corners[0]));
    const vpair low = min_pairs(min_pairs(b, c), zero), high = max_pairs(max_pairs(b, c), zero);
    const vpair shifted =
        add_pairs(add_pairs(t->corners[0], low), pairs(window->to_first_x, window->to_first_y));
    const vpair sample = add_pairs(low, subtract_pairs(fraction, and_pairs(shifted, fraction)));
    const vmask alone =
        both_less(subtract_pairs(high, sample), pairs(ZT_SUBPIXELS + 1, ZT_SUBPIXELS + 1));
    const vpair to_b = subtract_pairs(b, sample), to_c = subtract_pairs(c, sample);
    const vint sides[3] = {dot_pairs(perpendiculars(to_b), sample),
                           dot_pairs(perpendiculars(to_b), to_c),
                           dot_pairs(perpendiculars(sample), to_c)};
    return mask_bits(alone) & sign_bits(sides[0] | sides[1] | sides[2]) &
           sign_bits(-max_ints(max_ints(sides[0], sides[1]), sides[2]));
}

/* Transposes a vector of queued triangles straight into their first tiles' lists. */
LANE_INLINE void bin_vector(zt_binner *binner, int at, int count) {
    const compact_triangles t = queued_triangles(&binner->queue, at);
    const unsigned present = ALL_LANES >> (LANES - count);
    const unsigned wanted = present & ~missing_only_sample(&binner->sink.window, &t);
    if (RARELY(binner->sink.tally)) {
        count_fate(binner->sink.tally, ZT_FATE_NO_SAMPLE, present & ~wanted);
        count_fate(binner->sink.tally, ZT_FATE_BINNED, wanted);
    }
    const vint tiles = load_ints(binner->queued_tiles + at);
    const vpair first = and_pairs(bits_pair(tiles), pairs(FIRST_TILE_MASK, FIRST_TILE_MASK));
    int32_t lists[LANES];
    store_ints(lists, dot_pairs(first, pairs(1, binner->tile_columns)));
    zt_compact nowhere;
    char *records[LANES], *levels[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) records[lane] = (char *)&nowhere;
    for (unsigned lanes = wanted; lanes; lanes &= lanes - 1)
        records[lowest_bit(lanes)] = zt_list_append(&binner->lists[lists[lowest_bit(lanes)]],
                                                    binner->chunks, sizeof(zt_compact));
    UNROLLED for (int lane = 0; lane < LANES; lane++) levels[lane] =
        records[lane] + offsetof(zt_compact, levels);
    store_rows(records, (const vint[4]){pair_bits(t.corners[0]), pair_bits(t.corners[1]),
                                        pair_bits(t.corners[2]), t.tags});
    store_rows(levels, (const vint[4]){float_bits(t.levels[0]), float_bits(t.levels[1]),
                                       float_bits(t.levels[2]), tiles});
    const unsigned spanning = wanted & ~mask_bits(equal_ints(tiles, pair_bits(first)));
    for (unsigned lanes = spanning; lanes; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        copy_to_other_tiles(binner, records[lane], &binner->lists[lists[lane]],
                            (uint32_t)binner->queued_tiles[at + lane]);
    }
}

static void bin_whole_vectors(zt_binner *binner) {
    int at = 0;
    for (; at + LANES <= binner->queue.count; at += LANES)
        bin_vector(binner, at, LANES);
    store_ints(binner->queued_tiles, load_ints(binner->queued_tiles + at));
    pop_triangles(&binner->queue, at);
}

void PER_ISA(finish_binning)(zt_binner *binner) {
    bin_whole_vectors(binner);
    bin_vector(binner, 0, binner->queue.count);
    binner->queue.count = 0;
}

LANE_INLINE void queue_for_bins(zt_binner *binner, const compact_triangles *t, pixel_boxes pixels,
                                unsigned lanes) {
    const vpair first = shift_pairs_right(make_pairs(pixels.left, pixels.top), binner->tile_bits);
    const vpair end = make_pairs(pixels.right, pixels.bottom);
    const vpair last = shift_pairs_right(subtract_pairs(end, pairs(1, 1)), binner->tile_bits);
    store_packed(binner->queued_tiles + binner->queue.count, packer(lanes),
                 pair_bits(first) | pair_bits(subtract_pairs(last, first)) << MORE_TILES_SHIFT);
    push_triangles(&binner->queue, t, lanes);
    if (binner->queue.count >= ZT_QUEUE_LENGTH)
        bin_whole_vectors(binner);
}

/* Corner k of lane i is at positions + stride * indices[3 i + k], with 16 bytes readable there. */
typedef struct corner_source {
    const char *positions;
    size_t stride;
    const uint32_t *indices;
} corner_source;

typedef struct fetch_room {
    uint32_t indices[CORNERS];
    float positions[CORNERS][4];
} fetch_room;

#define TWELVE_FROM(n)                                                                             \
    (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, (n) + 8, (n) + 9,          \
        (n) + 10, (n) + 11
static const uint32_t in_order[48] = {TWELVE_FROM(0), TWELVE_FROM(12), TWELVE_FROM(24),
                                      TWELVE_FROM(36)};

LANE_INLINE uint32_t index_at(const zt_run *run, size_t corner) {
    if (!run->indices)
        return (uint32_t)corner;
    return run->short_indices ? ((const uint16_t *)run->indices)[corner]
                              : ((const uint32_t *)run->indices)[corner];
}

LANE_INLINE const char *position_at(const zt_run *run, size_t corner) {
    const uint32_t index = index_at(run, corner);
    return run->positions +
           (index < run->vertex_count ? index : run->vertex_count - 1) * run->stride;
}

/* For the end of a run, the last vertex, which has no 16 bytes behind it, and bad indices. */
static corner_source copy_corners(const zt_run *run, size_t corner, int count, fetch_room *room) {
    memset(room->positions, 0, sizeof room->positions);
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        memcpy(room->positions[i], position_at(run, corner + i), 3 * sizeof(float));
    return (corner_source){(const char *)room->positions, sizeof room->positions[0], in_order};
}

LANE_INLINE corner_source find_corners(const zt_run *run, size_t triangle, int count,
                                       fetch_room *room) {
    const size_t corner = 3 * triangle;
    if (RARELY(count < LANES))
        return copy_corners(run, corner, count, room);
    if (!run->indices)
        return corner + CORNERS < run->vertex_count
                   ? (corner_source){run->positions + corner * run->stride, run->stride, in_order}
                   : copy_corners(run, corner, count, room);
    const uint32_t *indices = room->indices;
    if (run->short_indices)
        UNROLLED for (size_t i = 0; i < CORNERS; i++) room->indices[i] = index_at(run, corner + i);
    else
        indices = (const uint32_t *)run->indices + corner;

    const vint a = load_ints(indices), b = load_ints(indices + LANES),
               c = load_ints(indices + 2 * LANES);
    const vint last_safe = ints((int32_t)run->vertex_count - 2);
    if (RARELY(sign_bits((a | b | c) | (last_safe - max_ints(max_ints(a, b), c)))))
        return copy_corners(run, corner, count, room);
    return (corner_source){run->positions, run->stride, indices};
}

/* A vector of triangles on its way through the three loops. */
typedef struct in_flight {
    vfloat positions[3][3]; /* by corner and axis */
    screen_triangles triangles;
} in_flight;

LANE_INLINE int triangles_from(const zt_run *run, uint32_t done) {
    return run->count - done < LANES ? (int)(run->count - done) : LANES;
}

LANE_INLINE void fetch_triangles(const zt_run *run, uint32_t done, in_flight *vector) {
    fetch_room room;
    const corner_source source =
        find_corners(run, run->first + done, triangles_from(run, done), &room);
    _Pragma("GCC unroll 1") for (size_t k = 0; k < 3; k++) {
        const char *rows[LANES];
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) rows[lane] =
            source.positions + source.indices[3 * lane + k] * source.stride;
        vint columns[4];
        load_rows(rows, columns);
        UNROLLED for (int axis = 0; axis < 3; axis++) vector->positions[k][axis] =
            bits_float(columns[axis]);
    }
}

static __attribute__((noinline)) void hand_over(zt_sink *sink, const zt_placement *placement,
                                                const zt_run *run, uint32_t done,
                                                const screen_triangles *triangles, unsigned lanes) {
    for (; lanes; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        const uint32_t triangle = run->first + done + (uint32_t)lane;
        zt_stray stray;
        read_stray(triangles, lane, &stray);
        for (size_t k = 0; k < 3; k++)
            memcpy(stray.positions[k], position_at(run, 3 * (size_t)triangle + k),
                   sizeof stray.positions[k]);
        stray.tag = placement->first_tag - (int32_t)triangle;
        stray.rank = run->ranks ? run->ranks[triangle - run->first] : 0;
        sink->take(sink, placement, &stray);
    }
}

LANE_INLINE view_points corner_in_view(const zt_placement *placement, const in_flight *vector,
                                       int k) {
    return to_view(placement, vector->positions[k][0], vector->positions[k][1],
                   vector->positions[k][2]);
}

static unsigned worth_clipping(const zt_view *view, const zt_placement *placement,
                               const in_flight *vector, unsigned wanted) {
    const view_points corners[3] = {corner_in_view(placement, vector, 0),
                                    corner_in_view(placement, vector, 1),
                                    corner_in_view(placement, vector, 2)};
    return may_reach_image(view, corners, wanted);
}

LANE_INLINE void transform_triangles(const zt_view *view, const zt_placement *placement,
                                     in_flight *vector) {
    screen_points p[3];
    UNROLLED for (int k = 0; k < 3; k++) p[k] =
        to_screen(view, corner_in_view(placement, vector, k));
    store_triangles(p, &vector->triangles);
}

enum { BATCH = 128 };

/* Every other corner of the next batch, whose neighbours bring the rest, and the indices of the one
 * after. A prefetch cannot fault, so
 * the indices need no check. */
LANE_INLINE void prefetch_ahead(const zt_run *run, uint32_t done) {
    if (!run->indices || run->short_indices || done + BATCH + LANES > run->count)
        return;
    const uint32_t *indices =
        (const uint32_t *)run->indices + 3 * (size_t)(run->first + done + BATCH);
    _Pragma("GCC unroll 48") for (size_t corner = 0; corner < CORNERS; corner += 2)
        __builtin_prefetch(run->positions + indices[corner] * run->stride);
    UNROLLED for (size_t corner = 0; corner < CORNERS; corner += 16)
        __builtin_prefetch(indices + 6 * BATCH + corner);
}

/* With the projection fixed the loop is one straight block, and its constants stay in registers. It
 * leaves the scalar units idle, so they prefetch meanwhile. */
LANE_INLINE void transform_batch(zt_view view, bool perspective, zt_placement placement, zt_run run,
                                 uint32_t first, uint32_t vectors, in_flight *batch) {
    view.perspective = perspective;
    for (uint32_t i = 0; i < vectors; i++) {
        prefetch_ahead(&run, first + i * LANES);
        transform_triangles(&view, &placement, &batch[i]);
    }
}

LANE_INLINE void cull_and_bin(zt_binner *binner, const zt_placement *placement, const zt_run *run,
                              uint32_t done, const in_flight *from) {
    zt_sink *sink = &binner->sink;
    const unsigned present = ALL_LANES >> (LANES - triangles_from(run, done));
    const unsigned wanted =
        run->ranks ? present & sign_bits(-load_ints(run->ranks + done)) : present;
    const unsigned *corners_inside = from->triangles.inside;
    const unsigned inside =
        run->all_stray ? 0 : wanted & corners_inside[0] & corners_inside[1] & corners_inside[2];
    const unsigned to_clip =
        wanted != inside ? worth_clipping(&sink->view, placement, from, wanted & ~inside) : 0;
    if (RARELY(sink->tally))
        count_fate(sink->tally, ZT_FATE_OUTSIDE, present & ~inside & ~to_clip);
    screen_points p[3];
    load_triangles(&from->triangles, p);
    const survivors left = cull_triangles(sink, placement, p, inside);
    if (left.compact) {
        compact_triangles t = {{left.corners[0], left.corners[1], left.corners[2]},
                               {p[0].level, p[1].level, p[2].level},
                               placement->first_tag - (int32_t)(run->first + done) -
                                   lane_numbers()};
        if (run->ranks)
            t.levels[0] = t.levels[1] = t.levels[2] =
                bits_float(load_ints(run->ranks + done) + ZT_RANK_LEVEL);

        queue_for_bins(binner, &t, left.pixels, left.compact);
    }
    if (RARELY(to_clip | left.large))
        hand_over(sink, placement, run, done, &from->triangles, to_clip | left.large);
}

/* Three short loops overlap many vectors' cache misses and divisions, where one long one would wait
 * on each, and again on every branch that culling mispredicts. */
void PER_ISA(bin_run)(zt_binner *binner, const zt_placement *placement, const zt_run *run) {
    in_flight batch[BATCH / LANES];
    for (uint32_t first = 0; first < run->count; first += BATCH) {
        const uint32_t vectors =
            ((run->count - first < BATCH ? run->count - first : BATCH) + LANES - 1) / LANES;
        for (uint32_t i = 0; i < vectors; i++)
            fetch_triangles(run, first + i * LANES, &batch[i]);
        if (binner->sink.view.perspective)
            transform_batch(binner->sink.view, true, *placement, *run, first, vectors, batch);
        else
            transform_batch(binner->sink.view, false, *placement, *run, first, vectors, batch);
        for (uint32_t i = 0; i < vectors; i++)
            cull_and_bin(binner, placement, run, first + i * LANES, &batch[i]);
    }
}
