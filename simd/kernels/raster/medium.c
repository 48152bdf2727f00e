/* Coverage and depth for compact triangles that are not small.
 *
 * A vector of triangles is set up together. Each lane then steps through its own triangle's box, a
 * block at a time, and lists the blocks that no edge rules out. Last, one flat loop draws the list,
 * a sample to a lane. So a long thin triangle is drawn only where it is, and no loop's length
 * depends on a single triangle. */
#include "simd/kernels/raster/hiz.h"
#include "simd/kernels/raster/setup.h"

enum { STEPS_AT_ONCE = 1024 / LANES, LIST_ROOM = (STEPS_AT_ONCE + 1) * LANES };

/* Each lane's progress through the blocks of its box, row by row. */
typedef struct stepper {
    vpair position, to_next_row; /* in subpixels; a block's position is the least of its samples */
    vint column, columns;
    vint steps_left; /* negative once the lane is done */
    /* How much each edge function can rise within a block. The last also holds their total. */
    vint gains[3];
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
    stepper at = {
        .position = add_pairs(shift_pairs_left(first, ZT_SUBPIXEL_BITS), pairs(least[0], least[1])),
        .to_next_row = make_pairs(pair_x(reach) * -ZT_SUBPIXELS, ints(height * ZT_SUBPIXELS)),
        .column = ints(0),
        .columns = columns,
        .steps_left = steps - 1,
        .longest = -least_int(-steps)};
    /* An edge function is greatest at the corner of the block that its normal points to. The third
     * edge's normal is minus the sum of the other two. */
    const vpair span = pairs((BLOCK_WIDTH - 1) * ZT_SUBPIXELS + greatest[0] - least[0],
                             (height - 1) * ZT_SUBPIXELS + greatest[1] - least[1]);
    const vpair zero = pairs(0, 0);
    UNROLLED_FOR (int k = 0; k < 2; k++)
        at.gains[k] = dot_pairs(max_pairs(s->normals[k], zero), span);
    at.gains[2] =
        s->total - dot_pairs(min_pairs(add_pairs(s->normals[0], s->normals[1]), zero), span);
    return at;
}

/* The blocks that the lanes have stepped over. A block's number is its step times LANES, plus its
 * triangle's lane. */
typedef struct block_list {
    _Alignas(64) int32_t values[2][LIST_ROOM]; /* of the two edge functions, at its position */
    int32_t offsets[LIST_ROOM];                /* among the tile's samples, from its centre */
    int32_t touched[LIST_ROOM];                /* the numbers of those that no edge rules out */
} block_list;

/* Lists the next blocks, and returns how many of them are touched. */
LANE_INLINE int step_on(const triangle_setups *s, stepper *at, block_list *list) {
    const int steps = at->longest < STEPS_AT_ONCE ? at->longest : STEPS_AT_ONCE;
    const vpair across = pairs(BLOCK_WIDTH * ZT_SUBPIXELS, 0);
    size_t count = 0;
    vint numbers = ints(0);
    for (size_t i = 0; i < (size_t)steps * LANES; i += LANES, numbers += LANES) {
        const vint first = dot_pairs(s->normals[0], at->position) + s->constants[0];
        const vint second = dot_pairs(s->normals[1], at->position) + s->constants[1];
        const unsigned touched =
            ALL_LANES ^ sign_bits((first + at->gains[0]) | (second + at->gains[1]) |
                                  (at->gains[2] - first - second) | at->steps_left);
        store_ints(list->values[0] + i, first);
        store_ints(list->values[1] + i, second);
        store_ints(list->offsets + i, dot_pairs(shift_pairs_right(at->position, ZT_SUBPIXEL_BITS),
                                                pairs(1, ZT_TILE_STRIDE)));
        store_lane_numbers(list->touched + count, touched, numbers);
        count += (size_t)count_bits(touched);
        /* The second number is negative, and so huge as an unsigned one, until the row ends. Then
         * it is 0, and the column starts again. */
        at->column = min_unsigned(at->column + 1, at->column + (1 - at->columns));
        at->position = add_pairs(
            at->position, select_pairs(equal_ints(at->column, ints(0)), at->to_next_row, across));
        at->steps_left -= 1;
    }
    at->longest -= steps;
    return (int)count;
}

/* A vector of one triangle's fragments. There is none where `coverage` is negative. */
typedef struct block_fragments {
    vint coverage, keys, packed_ids;
    ptrdiff_t offset;
} block_fragments;

/* What drawing a block needs to know of the plane. */
typedef struct block_target {
    zt_sample_plane *plane;
    int64_t *centre;
    int32_t key_flip;
    bool alpha;
    zt_counts *counts;
} block_target;

LANE_INLINE vint coverage_at(const triangle_setups *own, vint first, vint second) {
    return first | second | (own->total - first - second);
}

LANE_INLINE block_fragments fragments_at(block_target to, const triangle_setups *own, vint first,
                                         vint second, ptrdiff_t offset) {
    if (to.counts)
        to.counts->lanes += LANES;
    return (block_fragments){coverage_at(own, first, second),
                             keys_at(own, first, second, to.key_flip), own->packed_ids, offset};
}

LANE_INLINE void draw_block(block_target to, block_fragments block) {
    const int x = (int)(CENTRE_OFFSET + block.offset) % ZT_TILE_STRIDE,
              y = (int)(CENTRE_OFFSET + block.offset) / ZT_TILE_STRIDE;
    if (to.alpha) {
        list_alpha_block(to.plane, x, y, block.coverage, block.keys, block.packed_ids);
        merge_alpha_if_due(to.plane);
    } else {
        merge_block(to.centre + block.offset, ZT_TILE_STRIDE, block.coverage, block.keys,
                    block.packed_ids);
    }
    if (to.counts)
        to.counts->fragments +=
            (uint64_t)count_bits(covered_in_region(&to.plane->tile, x, y, block.coverage));
}

LANE_INLINE void draw_blocks(const zt_tile_context *context, block_target to,
                             const triangle_setups *s, const block_list *list, int count,
                             int height) {
    const zt_tile *tile = &to.plane->tile;
    const vpair within_block =
        make_pairs(block_columns() * ZT_SUBPIXELS + (tile->offset_x - context->least_offset[0]),
                   block_rows() * ZT_SUBPIXELS + (tile->offset_y - context->least_offset[1]));
    /* From a block's position to each of its samples, an edge function changes alike in every block
     * of its triangle. */
    vint changes[LANES][2][2];
    ROLLED_FOR (size_t lane = 0; lane < LANES; lane++)
        UNROLLED_FOR (int y = 0; y < height; y += BLOCK_HEIGHT)
            UNROLLED_FOR (int k = 0; k < 2; k++)
                changes[lane][y / BLOCK_HEIGHT][k] =
                    dot_pairs(bits_pair(broadcast(&s->normals[k], lane)),
                              add_pairs(within_block, pairs(0, y * ZT_SUBPIXELS)));
    /* Each block is merged while the next is worked out. Its long chain of arithmetic has ended by
     * then, so the merge takes no room among the instructions that the CPU has waiting. */
    block_fragments previous = {ints(-1), ints(0), ints(0), list->offsets[list->touched[0]]};
    for (size_t i = 0; i < (size_t)count; i++) {
        const size_t block = (uint32_t)list->touched[i], lane = block % LANES;
        const triangle_setups own = {.total = broadcast(&s->total, lane),
                                     .screen_z = broadcast_float(&s->screen_z, lane),
                                     .z_slopes = {broadcast_float(&s->z_slopes[0], lane),
                                                  broadcast_float(&s->z_slopes[1], lane)},
                                     .packed_ids = broadcast(&s->packed_ids, lane)};
        const vint first = broadcast(list->values[0], block);
        const vint second = broadcast(list->values[1], block);
        const ptrdiff_t offset = list->offsets[block];
        UNROLLED_FOR (int y = 0; y < height; y += BLOCK_HEIGHT) {
            const vint *change = changes[lane][y / BLOCK_HEIGHT];
            const block_fragments next = fragments_at(
                to, &own, first + change[0], second + change[1], offset + y * ZT_TILE_STRIDE);
            draw_block(to, previous);
            previous = next;
        }
    }
    draw_block(to, previous);
}

/* With one lane a block is one sample, and listing it would test it twice. So each row of the box
 * is drawn at once, from where it enters the triangle to where it leaves. */
LANE_INLINE void draw_rows(block_target to, const triangle_setups own, pair_boxes box) {
    const vpair offset = pairs(to.plane->tile.offset_x, to.plane->tile.offset_y);
    const vint across[2] = {dot_pairs(own.normals[0], pairs(ZT_SUBPIXELS, 0)),
                            dot_pairs(own.normals[1], pairs(ZT_SUBPIXELS, 0))};
    const int left = lane_int(pair_x(box.first), 0), right = lane_int(pair_x(box.end), 0);
    for (int y = lane_int(pair_y(box.first), 0); y < lane_int(pair_y(box.end), 0); y++) {
        const vpair start = add_pairs(offset, pairs(left * ZT_SUBPIXELS, y * ZT_SUBPIXELS));
        vint first = dot_pairs(own.normals[0], start) + own.constants[0];
        vint second = dot_pairs(own.normals[1], start) + own.constants[1];
        int x = left;
        for (; x < right && sign_bits(coverage_at(&own, first, second));
             first += across[0], second += across[1])
            x++;
        for (; x < right && !sign_bits(coverage_at(&own, first, second));
             first += across[0], second += across[1])
            draw_block(to, fragments_at(to, &own, first, second, y * ZT_TILE_STRIDE + x++));
    }
}

LANE_INLINE void draw_in_planes(zt_tile_context *context, triangle_setups s, pair_boxes box,
                                vmask shown, int height, bool alpha, zt_counts *counts) {
    block_target to = {.key_flip = context->culler.view.key_flip, .alpha = alpha, .counts = counts};
    stepper stepping = start_stepping(context, &s, box, shown, height);
    do {
        block_list blocks;
        const int listed = LANES > 1 ? step_on(&s, &stepping, &blocks) : 0;
        for (to.plane = context->planes; to.plane < context->planes + context->plane_count;
             to.plane++) {
            to.centre = to.plane->tile.samples + CENTRE_OFFSET;
            if (listed)
                draw_blocks(context, to, &s, &blocks, listed, height);
            else if (LANES == 1 && any(shown))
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
