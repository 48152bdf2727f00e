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

/* Transposes a vector of queued triangles straight into their first tiles' lists. */
LANE_INLINE void bin_vector(zt_binner *binner, int at, int count) {
    const zt_queue *queue = &binner->queue;
    const vint tiles = load_ints(binner->queued_tiles + at);
    const vpair first = and_pairs(bits_pair(tiles), pairs(FIRST_TILE_MASK, FIRST_TILE_MASK));
    int32_t lists[LANES];
    store_ints(lists, dot_pairs(first, pairs(1, binner->tile_columns)));
    zt_compact nowhere;
    char *records[LANES], *levels[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        records[lane] = lane < count ? zt_list_append(&binner->lists[lists[lane]], binner->chunks,
                                                      sizeof(zt_compact))
                                     : &nowhere;
        levels[lane] = records[lane] + offsetof(zt_compact, levels);
    }
    store_rows(records,
               (const vint[4]){load_ints(queue->corners[0] + at), load_ints(queue->corners[1] + at),
                               load_ints(queue->corners[2] + at), load_ints(queue->tags + at)});
    store_rows(levels,
               (const vint[4]){load_ints(queue->levels[0] + at), load_ints(queue->levels[1] + at),
                               load_ints(queue->levels[2] + at), tiles});
    const vmask spanning = but_not(first_lanes(count), equal_ints(tiles, pair_bits(first)));
    for (unsigned lanes = mask_bits(spanning); lanes; lanes &= lanes - 1) {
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
    return run->positions + (index < run->vertex_count ? index : run->vertex_count - 1) * run->stride;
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
    __builtin_prefetch(indices + 512);
    __builtin_prefetch(indices + 512+16);__builtin_prefetch(indices + 512+32);
    const vint a = load_ints(indices), b = load_ints(indices + LANES),
               c = load_ints(indices + 2 * LANES);
    const vint last_safe = ints((int32_t)run->vertex_count - 2);
    if (RARELY(sign_bits((a | b | c) | (last_safe - max_ints(max_ints(a, b), c)))))
        return copy_corners(run, corner, count, room);
    return (corner_source){run->positions, run->stride, indices};
}

LANE_INLINE view_points fetch_corner(const zt_placement *placement, corner_source source, int k) {
    const char *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] =
        source.positions + source.indices[3 * lane + k] * source.stride;
    vint columns[4];
    load_rows(rows, columns);
    return to_view(placement, bits_float(columns[0]), bits_float(columns[1]),
                   bits_float(columns[2]));
}

static __attribute__((noinline)) void hand_over(zt_sink *sink, const zt_placement *placement, const zt_run *run,
                      uint32_t done, const screen_triangles *triangles, unsigned lanes) {
    for (; lanes; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        const uint32_t triangle = run->first + done + (uint32_t)lane;
        zt_stray stray;
        read_stray(triangles, lane, &stray);
        for (size_t k = 0; k < 3; k++)
            memcpy(stray.positions[k], position_at(run, 3 * (size_t)triangle + k), sizeof stray.positions[k]);
        stray.tag = placement->first_tag - (int32_t)triangle;
        stray.rank = run->ranks ? run->ranks[triangle - run->first] : 0;
        sink->take(sink, placement, &stray);
    }
}

/* A vector of triangles between the two steps. */
typedef struct transformed {
    screen_triangles triangles;
    unsigned inside, to_clip;
} transformed;

LANE_INLINE void transform_triangles(zt_sink *sink, const zt_placement *placement, const zt_run *run,
                                     uint32_t done, transformed *result) {
    const int count = run->count - done < LANES ? (int)(run->count - done) : LANES;
    fetch_room room;
    const corner_source source = find_corners(run, run->first + done, count, &room);
    view_points corners[3];
    screen_points p[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        corners[k] = fetch_corner(placement, source, k);
        p[k] = to_screen(&sink->view, corners[k]);
    }
    store_triangles(p, &result->triangles);
    const unsigned present = ALL_LANES >> (LANES - count);
    const unsigned wanted = run->ranks ? present & sign_bits(-load_ints(run->ranks + done)) : present;
    result->inside = run->all_stray ? 0 : wanted & mask_bits(p[0].inside & p[1].inside & p[2].inside);
    result->to_clip = wanted & ~result->inside;
    if (result->to_clip)
        result->to_clip = may_reach_image(&sink->view, corners, result->to_clip);
    if (RARELY(sink->tally))
        count_fate(sink->tally, ZT_FATE_OUTSIDE, present & ~result->inside & ~result->to_clip);
}

LANE_INLINE void cull_and_bin(zt_binner *binner, const zt_placement *placement, const zt_run *run,
                              uint32_t done, const transformed *from) {
    zt_sink *sink = &binner->sink;
    screen_points p[3];
    load_triangles(&from->triangles, p);
    const survivors left = cull_triangles(sink, placement, p, from->inside);
    if (left.compact) {
        compact_triangles t = {{left.corners[0], left.corners[1], left.corners[2]},
                               {p[0].level, p[1].level, p[2].level},
                               placement->first_tag - (int32_t)(run->first + done) - lane_numbers()};
        if (run->ranks)
            t.levels[0] = t.levels[1] = t.levels[2] = bits_float(load_ints(run->ranks + done) + ZT_RANK_LEVEL);
        if (RARELY(sink->tally))
            count_fate(sink->tally, ZT_FATE_BINNED, left.compact);
        queue_for_bins(binner, &t, left.pixels, left.compact);
    }
    if (RARELY(from->to_clip | left.large))
        hand_over(sink, placement, run, done, &from->triangles, from->to_clip | left.large);
}

/* Culling branches unpredictably. In a loop of its own, it does not hold up the long chains from
 * index to screen position, and those of several vectors overlap. */
void PER_ISA(bin_run)(zt_binner *binner, const zt_placement *placement, const zt_run *run) {
    enum { BATCH = 128 };
    transformed batch[BATCH / LANES];
    for (uint32_t first = 0; first < run->count; first += BATCH) {
        const uint32_t count = run->count - first < BATCH ? run->count - first : BATCH;
        for (uint32_t i = 0; i * LANES < count; i++)
            transform_triangles(&binner->sink, placement, run, first + i * LANES, &batch[i]);
        for (uint32_t i = 0; i * LANES < count; i++)
            cull_and_bin(binner, placement, run, first + i * LANES, &batch[i]);
    }
}
