/* The stream front end: culls transformed triangles, and bins those that are left. */
#include "simd/kernels/raster/stream.h"

#include "simd/kernels/raster/large_setup.h"
#include "simd/kernels/raster/queue.h"

/* The tiles that a triangle touches are packed in a pair, columns in one half and rows in the
 * other. The low 11 bits of a half number the first tile, and the top 4 say how many more follow
 * it. The bit between those, in the low half, says that the triangle's front is clockwise. */
enum { MORE_TILES_SHIFT = 12, CLOCKWISE_SHIFT = 11, FIRST_TILE_MASK = (1 << CLOCKWISE_SHIFT) - 1 };

LANE_INLINE char *append_to_tile(zt_binner *binner, int tile) {
    return zt_append_record(binner->writer, (size_t)tile, sizeof(zt_compact_triangle));
}

static void copy_to_other_tiles(zt_binner *binner, const char *record, int first_tile,
                                uint32_t tiles) {
    const int more_columns = (int)(tiles >> MORE_TILES_SHIFT & 15), more_rows = (int)(tiles >> 28);
    for (int row = 0; row <= more_rows; row++)
        for (int column = row == 0; column <= more_columns; column++)
            memcpy(append_to_tile(binner, first_tile + row * binner->tile_columns + column), record,
                   sizeof(zt_compact_triangle));
}

/* Finds the triangles whose box holds a single sample, and which miss it. Where there are many
 * triangles to a pixel, that is most of those that come this far, and they need not be binned.
 *
 * With corner 0 as the origin, the other corners are b and c. The first sample at or past the box's
 * low corner is found by rounding up to the grid of samples. It is the only one if the box ends no
 * more than a pixel past it. The sample and each edge make a triangle, whose signed area is that
 * edge's function. The sample is inside if no two of the three areas have opposite signs, whichever
 * way the triangle winds. An area of zero counts as inside, and the fill rule judges it later.
 *
 * With several samples in a pixel the test does not apply, and nothing is dropped. */
LANE_INLINE unsigned missing_only_sample(const zt_scissor *scissor, const compact_triangles *t) {
    if (scissor->to_first_x != scissor->to_end_x || scissor->to_first_y != scissor->to_end_y)
        return 0;
    const vpair zero = pairs(0, 0), fraction = pairs(ZT_SUBPIXELS - 1, ZT_SUBPIXELS - 1);
    const vpair b = wrap_pairs(subtract_pairs(t->corners[1], t->corners[0]));
    const vpair c = wrap_pairs(subtract_pairs(t->corners[2], t->corners[0]));
    const vpair low = min_pairs(min_pairs(b, c), zero), high = max_pairs(max_pairs(b, c), zero);
    const vpair shifted =
        add_pairs(add_pairs(t->corners[0], low), pairs(scissor->to_first_x, scissor->to_first_y));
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

/* Writes a vector of queued triangles to their bins. The queue holds them by component and a bin by
 * triangle, so store_rows transposes them on the way. Lanes that are not wanted write to `nowhere`.
 */
LANE_INLINE void bin_vector(zt_binner *binner, int at, int count) {
    const compact_triangles t = queued_triangles(&binner->queue, at);
    const unsigned present = ALL_LANES >> (LANES - count);
    const unsigned wanted = present & ~missing_only_sample(&binner->culler.scissor, &t);
    if (RARELY(binner->culler.counts)) {
        count_outcome(binner->culler.counts, ZT_OUTCOME_NO_SAMPLE, present & ~wanted);
        count_outcome(binner->culler.counts, ZT_OUTCOME_BINNED, wanted);
    }
    const vint tiles = load_ints(binner->queued_tiles + at);
    const vpair first = and_pairs(bits_pair(tiles), pairs(FIRST_TILE_MASK, FIRST_TILE_MASK));
    int32_t first_tiles[LANES];
    _Static_assert(
        ZT_BIN_COMPACT == 0 && ZT_BIN_BACK == 1,
        "a tile's number is its front faces' bin, and one grid further on is its back faces'");
    const vint from_behind = (-compact_areas(t.corners) ^ tiles << (31 - CLOCKWISE_SHIFT)) >> 31;
    store_ints(first_tiles, dot_pairs(first, pairs(1, binner->tile_columns)) +
                                (from_behind & binner->writer->bins->grid.bin_count));
    zt_compact_triangle nowhere;
    char *records[LANES], *screen_z[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        records[lane] = (char *)&nowhere;
    for (unsigned lanes = wanted; lanes; lanes &= lanes - 1)
        records[lowest_bit(lanes)] = append_to_tile(binner, first_tiles[lowest_bit(lanes)]);
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        screen_z[lane] = records[lane] + offsetof(zt_compact_triangle, screen_z);
    store_rows(records, (const vint[4]){pair_bits(t.corners[0]), pair_bits(t.corners[1]),
                                        pair_bits(t.corners[2]), t.packed_ids});
    store_rows(screen_z, (const vint[4]){float_bits(t.screen_z[0]), float_bits(t.screen_z[1]),
                                         float_bits(t.screen_z[2]), tiles});
    const unsigned spanning =
        wanted & ~mask_bits(equal_ints(tiles & ~(1 << CLOCKWISE_SHIFT), pair_bits(first)));
    /* After an overflow some of the records were never stored, and cannot be copied. */
    for (unsigned lanes = spanning; lanes && !binner->writer->overflowed; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        copy_to_other_tiles(binner, records[lane], first_tiles[lane],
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
                                bool front_is_clockwise, unsigned lanes) {
    const vpair first = shift_pairs_right(make_pairs(pixels.left, pixels.top), binner->tile_bits);
    const vpair end = make_pairs(pixels.right, pixels.bottom);
    const vpair last = shift_pairs_right(subtract_pairs(end, pairs(1, 1)), binner->tile_bits);
    store_packed(binner->queued_tiles + binner->queue.count, packer(lanes),
                 pair_bits(first) | pair_bits(subtract_pairs(last, first)) << MORE_TILES_SHIFT |
                     front_is_clockwise << CLOCKWISE_SHIFT);
    push_triangles(&binner->queue, t, lanes);
    if (binner->queue.count >= ZT_QUEUE_LENGTH)
        bin_whole_vectors(binner);
}

LANE_INLINE void cull_and_bin(zt_binner *binner, const zt_culler *culler,
                              const zt_instance_transform *transform, uint32_t first_triangle,
                              stream_vector *vector) {
    const unsigned wanted = vector->wanted, inside = wanted & inside_lanes(vector);
    const unsigned to_clip =
        wanted != inside ? worth_clipping(&binner->culler.view, transform, vector, wanted & ~inside)
                         : 0;
    if (RARELY(culler->counts))
        count_outcome(culler->counts, ZT_OUTCOME_OUTSIDE, wanted & ~inside & ~to_clip);
    screen_points p[3];
    load_triangles(&vector->triangles, p);
    const survivors kept = cull_triangles(culler, transform, p, inside);
    if (kept.compact) {
        const compact_triangles t = {{kept.corners[0], kept.corners[1], kept.corners[2]},
                                     {p[0].screen_z, p[1].screen_z, p[2].screen_z},
                                     transform->first_packed_id - (int32_t)first_triangle -
                                         lane_numbers()};
        queue_for_bins(binner, &t, kept.pixels, transform->front_is_clockwise, kept.compact);
    }
    vector->wanted = to_clip | kept.large;
}

/* The culler is a copy, so that the compiler need not read it again after each store. */
LANE_INLINE void bin_batch(zt_binner *binner, zt_counts *counts,
                           const zt_instance_transform *transform, uint32_t first_triangle,
                           stream_batch *batch) {
    zt_culler culler = binner->culler;
    culler.counts = counts;
    for (stream_vector *vector = batch->vector, *end = vector + batch->vectors; vector < end;
         vector++, first_triangle += LANES)
        cull_and_bin(binner, &culler, transform, first_triangle, vector);
}

void PER_ISA(bin_compact)(zt_binner *binner, const zt_instance_transform *transform,
                          const zt_run *run, stream_batch *batch) {
    if (RARELY(binner->culler.counts))
        bin_batch(binner, binner->culler.counts, transform, run->first + batch->first, batch);
    else
        bin_batch(binner, NULL, transform, run->first + batch->first, batch);
}

unsigned PER_ISA(set_up_unclipped)(const zt_culler *culler, const zt_instance_transform *transform,
                                   const stream_vector *vector, uint32_t first, unsigned wanted,
                                   zt_large_triangle triangles[LANES]) {
    screen_points p[3];
    load_triangles(&vector->triangles, p);
    large_triangles t;
    unsigned slivers;
    const unsigned kept = set_up_large(&culler->scissor, transform, p,
                                       transform->first_packed_id - (int32_t)first - lane_numbers(),
                                       wanted, culler->counts, &t, &slivers);
    store_large(&t, triangles);
    return kept;
}

void PER_ISA(set_up_clipped)(const zt_culler *culler, const zt_instance_transform *transform,
                             const stream_vector *vector, uint32_t first, int lane,
                             zt_triangle_fan *fan) {
    zt_projected_triangle projected;
    read_projected(&vector->triangles, lane, &projected);
    for (int k = 0; k < 9; k++)
        projected.positions[k] = lane_float(vector->positions[k / 3][k % 3], lane);
    projected.packed_id = transform->first_packed_id - (int32_t)first - lane;
    zt_set_up_clipped(culler->constants, &culler->scissor, transform, &projected, fan);
    if (culler->counts)
        culler->counts->clipped += fan->count != 0;
}

/* The weight is an estimate of its work: about 16 small triangles', and one more for 128 pixels. */
static void bin_large(zt_binner *binner, const zt_large_triangle *triangle) {
    const zt_rectangle pixels = zt_large_pixels(triangle);
    zt_bin_record(binner->writer, ZT_BIN_LARGE, triangle, sizeof *triangle, pixels,
                  16 + (uint64_t)zt_area(pixels) / 128);
}

void PER_ISA(bin_fan)(zt_binner *binner, const zt_triangle_fan *fan) {
    for (int i = 0; i < fan->count; i++)
        bin_large(binner, &fan->triangles[i]);
    if (binner->culler.counts)
        binner->culler.counts->outcomes[fan->count ? ZT_OUTCOME_BINNED : fan->outcome]++;
}

static void bin_large_lanes(zt_binner *binner, const zt_instance_transform *transform,
                            const stream_vector *vector, uint32_t first) {
    const unsigned inside = vector->wanted & inside_lanes(vector);
    zt_triangle_fan fan;
    for (unsigned rest = vector->wanted ^ inside; rest; rest &= rest - 1) {
        PER_ISA(set_up_clipped)(&binner->culler, transform, vector, first, lowest_bit(rest), &fan);
        PER_ISA(bin_fan)(binner, &fan);
    }
    zt_large_triangle triangles[LANES];
    const unsigned kept = inside ? PER_ISA(set_up_unclipped)(&binner->culler, transform, vector,
                                                             first, inside, triangles)
                                 : 0;
    for (unsigned rest = kept; rest; rest &= rest - 1)
        bin_large(binner, &triangles[lowest_bit(rest)]);
    if (binner->culler.counts)
        count_outcome(binner->culler.counts, ZT_OUTCOME_BINNED, kept);
}

void PER_ISA(bin_run)(zt_binner *binner, const zt_instance_transform *transform,
                      const zt_run *run) {
    stream_batch batch;
    for (uint32_t first = 0; first < run->count; first += BATCH) {
        PER_ISA(fetch_batch)(&binner->culler.view, transform, run, first, &batch);
        PER_ISA(bin_compact)(binner, transform, run, &batch);
        for (uint32_t i = 0; i < batch.vectors; i++)
            if (RARELY(batch.vector[i].wanted))
                bin_large_lanes(binner, transform, &batch.vector[i],
                                run->first + first + i * LANES);
    }
}
