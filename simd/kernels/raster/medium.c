/* Coverage and depth for compact triangles that are not small.
 *
 * A vector of triangles is set up together. Each lane then steps through its own triangle's box, a
 * block at a time, and lists the blocks that no edge rules out. Last, one flat loop draws the list,
 * a sample to a lane. So a long thin triangle is drawn only where it is, and no loop's length
 * depends on a single triangle. */
#include "simd/kernels/raster/hiz.h"
#include "simd/kernels/raster/setup.h"

enum { STEPS_AT_ONCE = 1024 / LANES, LIST_ROOM = (STEPS_AT_ONCE + 1) * LANES };

/* A block is listed as the position of its first sample, which must also say whose block it is.
 * Samples lie at multiples of 16 subpixels, so the low four bits of x are free, and they take the
 * lane's number. That moves each lane's samples to the right by as many subpixels. Moving its
 * triangle along with them leaves every edge function as it was. */
LANE_INLINE void move_by_lane_number(triangle_setups *s) {
    UNROLLED_FOR (int k = 0; k < 2; k++)
        s->constants[k] -= dot_pairs(s->normals[k], bits_pair(lane_numbers()));
}

/* Each lane's progress through the blocks of its box, row by row. */
typedef struct stepper {
    vpair position, to_next_row;
    vint column, columns;
    vint steps_left;          /* negative once the lane is done */
    vint constants[2], total; /* for the most that each edge function reaches within a block */
    int longest;
} stepper;

/* It steps by blocks that are `height` rows high, which is a whole number of vectors. */
LANE_INLINE stepper start_stepping(const zt_tile_context *context, const triangle_setups *s,
                                   pair_boxes box, vmask wanted, int height) {
    const int32_t *least = context->least_offset, *greatest = context->greatest_offset;
    const vpair block_mask = pairs(-BLOCK_WIDTH, -height);
    const vpair first = and_pairs(box.first, block_mask);
    const vpair reach =
        subtract_pairs(and_pairs(subtract_pairs(box.end, pairs(1, 1)), block_mask), first);
    const vint columns = (pair_x(reach) >> __builtin_ctz(BLOCK_WIDTH)) + 1;
    const vint rows = (pair_y(reach) >> __builtin_ctz((unsigned)height)) + 1;
    const vint steps = select_ints(wanted, dot_pairs(bits_pair(columns), bits_pair(rows)), ints(0));
    stepper at = {.position = add_pairs(add_pairs(shift_pairs_left(first, ZT_SUBPIXEL_BITS),
                                                  pairs(least[0], least[1])),
                                        bits_pair(lane_numbers())),
                  .to_next_row =
                      make_pairs(pair_x(reach) * -ZT_SUBPIXELS, ints(height * ZT_SUBPIXELS)),
                  .column = ints(0),
                  .columns = columns,
                  .steps_left = steps - 1,
                  .total = s->total,
                  .longest = -least_int(-steps)};
    /* An edge function is greatest at the corner of the block that its normal points to. The third
     * edge's normal is minus the sum of the other two, and its gain goes into `total`. */
    const vpair span = pairs((BLOCK_WIDTH - 1) * ZT_SUBPIXELS + greatest[0] - least[0],
                             (height - 1) * ZT_SUBPIXELS + greatest[1] - least[1]);
    const vpair zero = pairs(0, 0);
    at.total -= dot_pairs(min_pairs(add_pairs(s->normals[0], s->normals[1]), zero), span);
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        const vint gain = dot_pairs(max_pairs(s->normals[k], zero), span);
        at.constants[k] = s->constants[k] + gain;
        at.total += gain;
    }
    return at;
}

/* Lists the next blocks that no edge rules out, and returns how many. */
LANE_INLINE int step_on(const triangle_setups *s, stepper *at, int32_t blocks[LIST_ROOM]) {
    const int steps = at->longest < STEPS_AT_ONCE ? at->longest : STEPS_AT_ONCE;
    const vpair across = pairs(BLOCK_WIDTH * ZT_SUBPIXELS, 0);
    int count = 0;
    for (int step = 0; step < steps; step++) {
        const vint first = dot_pairs(s->normals[0], at->position) + at->constants[0];
        const vint second = dot_pairs(s->normals[1], at->position) + at->constants[1];
        const unsigned touched =
            ALL_LANES ^ sign_bits(first | second | (at->total - first - second) | at->steps_left);
        store_packed(blocks + count, packer(touched), pair_bits(at->position));
        count += count_bits(touched);
        /* The second number is negative, and so huge as an unsigned one, until the row ends. Then
         * it is 0, and the column starts again. */
        at->column = min_unsigned(at->column + 1, at->column + (1 - at->columns));
        at->position = add_pairs(
            at->position, select_pairs(equal_ints(at->column, ints(0)), at->to_next_row, across));
        at->steps_left -= 1;
    }
    at->longest -= steps;
    return count;
}

LANE_INLINE vpair broadcast_pair(const vpair *vector, size_t lane) {
    return LANES == 1 ? *vector : bits_pair(broadcast(vector, lane));
}

/* The edge functions at a block's samples. `coverage` is negative where one of the three is. */
typedef struct block_values {
    vint first, second, coverage;
} block_values;

LANE_INLINE block_values evaluate(const triangle_setups own, vpair samples) {
    const vint first = dot_pairs(own.normals[0], samples) + own.constants[0];
    const vint second = dot_pairs(own.normals[1], samples) + own.constants[1];
    const vint coverage = first | second | (own.total - first - second);
    return (block_values){first, second, coverage};
}

/* What drawing a block needs to know of the plane. */
typedef struct block_target {
    zt_sample_plane *plane;
    int64_t *centre;
    int32_t key_flip;
    bool alpha;
    zt_counts *counts;
} block_target;

/* The block starts (x, y) pixels from the tile's centre. */
LANE_INLINE void draw_block(block_target to, const triangle_setups *own, block_values values, int x,
                            int y) {
    const vint keys = keys_at(own, values.first, values.second, to.key_flip);
    if (to.alpha) {
        list_alpha_block(to.plane, TILE_CENTRE + x, TILE_CENTRE + y, values.coverage, keys,
                         own->packed_ids);
        merge_alpha_if_due(to.plane);
    } else {
        merge_block(to.centre + y * ZT_TILE_STRIDE + x, ZT_TILE_STRIDE, values.coverage, keys,
                    own->packed_ids);
    }
    if (to.counts) {
        to.counts->lanes += LANES;
        to.counts->fragments += (uint64_t)count_bits(
            covered_in_region(&to.plane->tile, TILE_CENTRE + x, TILE_CENTRE + y, values.coverage));
    }
}

LANE_INLINE void draw_blocks(const zt_tile_context *context, block_target to,
                             const triangle_setups *s, const int32_t *blocks, int count,
                             int height) {
    const zt_tile *tile = &to.plane->tile;
    const vpair within_block =
        make_pairs(block_columns() * ZT_SUBPIXELS + (tile->offset_x - context->least_offset[0]),
                   block_rows() * ZT_SUBPIXELS + (tile->offset_y - context->least_offset[1]));
    for (int i = 0; i < count; i++) {
        const int32_t block = blocks[i];
        const size_t lane = (size_t)block % LANES;
        const triangle_setups own = {
            {broadcast_pair(&s->normals[0], lane), broadcast_pair(&s->normals[1], lane)},
            {broadcast(&s->constants[0], lane), broadcast(&s->constants[1], lane)},
            broadcast(&s->total, lane),
            broadcast_float(&s->screen_z, lane),
            {broadcast_float(&s->z_slopes[0], lane), broadcast_float(&s->z_slopes[1], lane)},
            broadcast(&s->packed_ids, lane)};
        const vpair samples = add_pairs(bits_pair(broadcast(blocks, (size_t)i)), within_block);
        /* In pixels, from the low and the high half of the position. */
        const int left = (int16_t)block >> ZT_SUBPIXEL_BITS, top = block >> (16 + ZT_SUBPIXEL_BITS);
        UNROLLED_FOR (int y = 0; y < height; y += BLOCK_HEIGHT)
            draw_block(to, &own, evaluate(own, add_pairs(samples, pairs(0, y * ZT_SUBPIXELS))),
                       left, top + y);
    }
}

LANE_INLINE vpair along_row(vpair row, int x) {
    return add_pairs(row, make_pairs(ints(x * ZT_SUBPIXELS), ints(0)));
}

/* With one lane a block is one sample, and listing it would test it twice. So each row of the box
 * is drawn at once, from where it enters the triangle to where it leaves. */
LANE_INLINE void draw_rows(block_target to, const triangle_setups own, pair_boxes box) {
    const vpair offset = pairs(to.plane->tile.offset_x, to.plane->tile.offset_y);
    const int left = lane_int(pair_x(box.first), 0), right = lane_int(pair_x(box.end), 0);
    for (int y = lane_int(pair_y(box.first), 0); y < lane_int(pair_y(box.end), 0); y++) {
        const vpair row = add_pairs(offset, make_pairs(ints(0), ints(y * ZT_SUBPIXELS)));
        int x = left;
        while (x < right && sign_bits(evaluate(own, along_row(row, x)).coverage))
            x++;
        block_values values;
        for (; x < right && !sign_bits((values = evaluate(own, along_row(row, x))).coverage); x++)
            draw_block(to, &own, values, x, y);
    }
}

LANE_INLINE void draw_in_planes(zt_tile_context *context, triangle_setups s, pair_boxes box,
                                vmask shown, int height, bool alpha, zt_counts *counts) {
    block_target to = {.key_flip = context->culler.view.key_flip, .alpha = alpha, .counts = counts};
    move_by_lane_number(&s);
    stepper stepping = start_stepping(context, &s, box, shown, height);
    do {
        int32_t blocks[LIST_ROOM];
        const int listed = LANES > 1 ? step_on(&s, &stepping, blocks) : 0;
        for (to.plane = context->planes; to.plane < context->planes + context->plane_count;
             to.plane++) {
            to.centre = to.plane->tile.samples + CENTRE_OFFSET;
            if (LANES > 1)
                draw_blocks(context, to, &s, blocks, listed, height);
            else if (any(shown))
                draw_rows(to, s, box);
        }
    } while (LANES > 1 && stepping.longest);
}

/* Asks hierarchical z about each box among `shown`, and returns the lanes that are left. Triangles
 * of the medium class skip this, since they are drawn about as quickly as they are tested. */
static vmask drop_hidden(zt_tile_context *context, const compact_triangles *t, pair_boxes box,
                         unsigned shown) {
    int32_t left[LANES], top[LANES], right[LANES], bottom[LANES], keys[LANES];
    store_ints(left, pair_x(box.first) + TILE_CENTRE);
    store_ints(top, pair_y(box.first) + TILE_CENTRE);
    store_ints(right, pair_x(box.end) + TILE_CENTRE);
    store_ints(bottom, pair_y(box.end) + TILE_CENTRE);
    store_ints(keys, nearest_keys_of(t, context->culler.view.key_flip));
    for (unsigned rest = shown; rest; rest &= rest - 1) {
        const int lane = lowest_bit(rest);
        const zt_rectangle pixels = {left[lane], top[lane], right[lane], bottom[lane]};
        shown ^= (unsigned)PER_ISA(is_hidden)(context, pixels, keys[lane]) << lane;
    }
    return bits_mask(shown);
}

void PER_ISA(draw_medium)(zt_tile_context *context, zt_size_class size_class, int count) {
    const pair_scissor scissor = scissor_of_all_planes(context);
    zt_counts *counts = context->culler.counts;
    const bool alpha = size_class == ZT_CLASS_ALPHA;
    for (int at = 0; at < count; at += LANES) {
        const compact_triangles t = queued_triangles(&context->queues[size_class], at);
        const pair_boxes box = covered_box(&scissor, bounds_of(t.corners));
        const vmask present = first_lanes(count - at);
        const vmask shown = size_class != ZT_CLASS_MEDIUM && context->hiz
                                ? drop_hidden(context, &t, box, mask_bits(present))
                                : present;
        if (RARELY(counts)) {
            count_outcome(counts, ZT_OUTCOME_HIDDEN, mask_bits(but_not(present, shown)));
            count_outcome(counts, ZT_OUTCOME_MEDIUM, mask_bits(shown));
        }
        /* Wide triangles mostly fill two vectors at a time, which halves the stepping. */
        const int height = size_class == ZT_CLASS_WIDE ? 2 * BLOCK_HEIGHT : BLOCK_HEIGHT;
        if (RARELY(counts || alpha))
            draw_in_planes(context, set_up(t), box, shown, height, alpha, counts);
        else if (height > BLOCK_HEIGHT)
            draw_in_planes(context, set_up(t), box, shown, 2 * BLOCK_HEIGHT, false, NULL);
        else
            draw_in_planes(context, set_up(t), box, shown, BLOCK_HEIGHT, false, NULL);
    }
}
