/* Coverage and depth for small triangles, whose box holds at most 4x4 samples.
 *
 * There are four loops, each over a whole queue. The first sets the triangles up, one to a lane.
 * In the second, all lanes step through their boxes together and list the samples that they cover.
 * The third finds the depths of the listed samples, one to a lane, and the last merges them into
 * the tile. No loop's length depends on a single triangle, which matters because a mispredicted
 * branch costs more than drawing a small triangle does. */
#include "simd/kernels/raster/setup.h"

enum { VECTORS = ZT_QUEUE_ROOM / LANES, ROOM = ZT_QUEUE_ROOM * SMALL_SIDE * SMALL_SIDE + LANES };

/* A vector of triangles, and where they start in the plane that is being drawn. */
typedef struct small_triangles {
    triangle_setups setups;
    pair_boxes bounds;
    vint at_first[2];  /* the two edge functions at the first sample of the box */
    vint first_offset; /* of that sample, among the tile's */
    int end;           /* of its samples in the list */
} small_triangles;

/* A sample is listed as a pair of subpixels from the first of its box. Those are whole pixels, so
 * the low bits of x are free, and they take the number of the triangle's lane. */
#define STEP(x, y) ((x)*ZT_SUBPIXELS + ((y)*ZT_SUBPIXELS << 16))

/* An edge function is linear, so a step to the next sample adds a constant to it. Where the region
 * has cut a box short, samples past its end get FAR_OUTSIDE added, so that none is covered. */
LANE_INLINE int list_covered(const small_triangles *t, vpair size, int columns, int rows,
                             int32_t *list, int count) {
    enum { FAR_OUTSIDE = -(1 << 28) };
    const triangle_setups *s = &t->setups;
    vint values[3] = {s->total - t->at_first[0] - t->at_first[1], t->at_first[0], t->at_first[1]};
    vint across[3], down[3];
    UNROLLED_FOR (int k = 1; k < 3; k++) {
        across[k] = dot_pairs(s->normals[k - 1], pairs(ZT_SUBPIXELS, 0));
        down[k] = dot_pairs(s->normals[k - 1], pairs(0, ZT_SUBPIXELS));
    }
    across[0] = -(across[1] + across[2]);
    down[0] = -(down[1] + down[2]);
    vint to_column[SMALL_SIDE] = {0}, step = ints(0), sum = ints(0);
    const vint width = pair_x(size);
    UNROLLED_FOR (int x = 0; x < columns; x++, sum += across[0])
        to_column[x] = sum + select_ints(less_ints(ints(x), width), ints(0), ints(FAR_OUTSIDE));
    vint rows_left = pair_y(size);
    ROLLED_FOR (int y = 0; y < rows; y++) {
        rows_left -= 1;
        const vint at_row = values[0] + (rows_left >> 31 & FAR_OUTSIDE);
        vint first = values[1], second = values[2];
        UNROLLED_FOR (int x = 0; x < columns; x++) {
            const unsigned covered =
                ALL_LANES ^ sign_bits((at_row + to_column[x]) | first | second);
            store_lane_numbers(list + count, covered, step + STEP(x, 0));
            count += count_bits(covered);
            first += across[1];
            second += across[2];
        }
        UNROLLED_FOR (int k = 0; k < 3; k++)
            values[k] += down[k];
        step += STEP(0, 1);
    }
    return count;
}

LANE_INLINE bool all_within(vpair size, int pixels) {
    return all(both_less(size, pairs(pixels + 1, pixels + 1)));
}

/* Returns the list's new length. A vector steps through the least square that holds all its boxes.
 */
LANE_INLINE int list_samples(small_triangles *t, const pair_scissor *scissor, vpair offset,
                             vmask present, int32_t *list, int count, uint64_t *lanes) {
    const pair_boxes box = covered_box(scissor, t->bounds);
    const vpair first_sample = add_pairs(shift_pairs_left(box.first, ZT_SUBPIXEL_BITS), offset);
    UNROLLED_FOR (int k = 0; k < 2; k++)
        t->at_first[k] = dot_pairs(t->setups.normals[k], first_sample) + t->setups.constants[k];
    /* Lanes past the queue's end may hold anything, and so must start beyond any step's reach. */
    t->at_first[0] = select_ints(present, t->at_first[0], ints(INT32_MIN / 2));
    t->first_offset = dot_pairs(box.first, pairs(1, ZT_TILE_STRIDE)) + CENTRE_OFFSET;
    const vpair size = select_pairs(present, subtract_pairs(box.end, box.first), pairs(0, 0));
    int side = SMALL_SIDE;
    if (LANES == 1)
        count = list_covered(t, size, lane_int(pair_x(size), 0), lane_int(pair_y(size), 0), list,
                             count);
    else if (all_within(size, 1))
        count = list_covered(t, size, 1, side = 1, list, count);
    else if (all_within(size, 2))
        count = list_covered(t, size, 2, side = 2, list, count);
    else if (all_within(size, 3))
        count = list_covered(t, size, 3, side = 3, list, count);
    else
        count = list_covered(t, size, SMALL_SIDE, SMALL_SIDE, list, count);
    *lanes +=
        (uint64_t)(LANES > 1 ? side * side * LANES : lane_int(pair_x(size) * pair_y(size), 0));
    return count;
}

/* Each lane takes one listed sample, and fetches what it needs from its triangle's lane. */
LANE_INLINE void find_depths(const small_triangles *t, const int32_t *list, int32_t key_flip,
                             int64_t *samples, int32_t *offsets) {
    const triangle_setups *s = &t->setups;
    /* permute_ints reads only the low bits, which are the lane. The rest are the step. */
    const vint whose = load_ints(list);
    const vpair step = bits_pair(whose & -LANES);
    store_double_words(samples, permute_ints(s->packed_ids, whose),
                       listed_keys(s, t->at_first, whose, step, key_flip));
    store_ints(offsets, permute_ints(t->first_offset, whose) +
                            (dot_pairs(step, pairs(1, ZT_TILE_STRIDE)) >> ZT_SUBPIXEL_BITS));
}

void PER_ISA(draw_small)(zt_tile_context *context, int count) {
    small_triangles vectors[VECTORS], *end = vectors;
    for (int at = 0; at < count; at += LANES, end++) {
        const compact_triangles t = queued_triangles(&context->queues[ZT_CLASS_SMALL], at);
        end->bounds = bounds_of(t.corners);
        end->setups = set_up(t);
    }
    _Alignas(64) int64_t samples[ROOM];
    int32_t list[ROOM], offsets[ROOM];
    uint64_t lanes = 0, fragments = 0;
    const int32_t key_flip = context->culler.view.key_flip;
    for (int plane = 0; plane < context->plane_count; plane++) {
        const zt_tile *tile = &context->planes[plane].tile;
        const pair_scissor scissor = scissor_of_plane(context, plane);
        const vpair offset = pairs(tile->offset_x, tile->offset_y);
        int listed = 0, left = count;
        for (small_triangles *t = vectors; t < end; t++, left -= LANES)
            listed = t->end =
                list_samples(t, &scissor, offset, first_lanes(left), list, listed, &lanes);
        /* What a vector writes past the end of its samples, the next one overwrites. */
        const small_triangles *t = vectors;
        for (int i = 0; i < listed;) {
            find_depths(t, list + i, key_flip, samples + i, offsets + i);
            const bool last = i + LANES >= t->end;
            i = last ? t->end : i + LANES;
            t += last;
        }
        merge_samples(tile->samples, offsets, samples, listed);
        fragments += (uint64_t)listed;
    }
    zt_counts *counts = context->culler.counts;
    if (RARELY(counts)) {
        counts->outcomes[ZT_OUTCOME_SMALL] += (uint64_t)count;
        counts->lanes += lanes;
        counts->fragments += fragments;
    }
}
