/* Takes compact triangles from the bins into the queues, and draws the queues. */
#include "simd/kernels/raster/queue.h"

#include "simd/kernels/raster/hiz.h"

void PER_ISA(draw_queue)(zt_tile_context *context, zt_size_class size_class, bool flush) {
    zt_queue *queue = &context->queues[size_class];
    const int count = flush ? queue->count : queue->count / LANES * LANES;
    context->touched = true;
    if (size_class == ZT_CLASS_SMALL)
        PER_ISA(draw_small)(context, count);
    else if (size_class == ZT_CLASS_THIN)
        PER_ISA(draw_compact_slivers)(context, count);
    else
        PER_ISA(draw_medium)(context, size_class, count);
    pop_triangles(queue, count);
}

void PER_ISA(finish_drawing)(zt_tile_context *context) {
    for (zt_size_class size_class = 0; size_class < ZT_CLASS_COUNT; size_class++)
        if (context->queues[size_class].count)
            PER_ISA(draw_queue)(context, size_class, true);
    if (context->slivers.count)
        PER_ISA(draw_slivers)(context);
    for (int i = 0; i < context->plane_count; i++) {
        zt_sample_plane *plane = &context->planes[i];
        if (plane->alpha_fragments.count)
            PER_ISA(merge_alpha_fragments)(&plane->tile, &plane->alpha_fragments);
    }
}

/* The lanes among `sampled` whose box spans at most three cells each way, and is hidden there. */
LANE_INLINE unsigned behind_far_keys(const zt_far_keys *far, const compact_triangles *t,
                                     pair_boxes box, int32_t key_flip, unsigned sampled) {
    const vpair last_cell = pairs(ZT_TILE_CELLS - 1, ZT_TILE_CELLS - 1);
    const vpair first = and_pairs(
        shift_pairs_right(add_pairs(box.first, pairs(TILE_CENTRE, TILE_CENTRE)), CELL_BITS),
        last_cell);
    const vpair last =
        shift_pairs_right(add_pairs(box.end, pairs(TILE_CENTRE - 1, TILE_CENTRE - 1)), CELL_BITS);
    const vpair more = subtract_pairs(last, first);
    const vint further = max_ints(pair_x(more), pair_y(more));
    uint32_t places[LANES];
    store_ints(places,
               min_unsigned(further, ints(ZT_FAR_SIDES - 1)) * (ZT_TILE_CELLS * ZT_TILE_CELLS) +
                   dot_pairs(first, pairs(1, ZT_TILE_CELLS)));
    const void *from[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        from[lane] = &far->keys[places[lane]];
    return sampled &
           sign_bits((nearest_keys_of(t, key_flip) - load_words(from)) & (further - ZT_FAR_SIDES));
}

LANE_INLINE void queue_records(zt_tile_context *context, const zt_compact_triangle *records,
                               int count, vpair shift, const pair_scissor *scissor,
                               const zt_far_keys *far) {
    const char *corner_rows[LANES], *z_rows[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
        const zt_compact_triangle *record = records + (lane < count ? lane : 0);
        corner_rows[lane] = (const char *)record->corners;
        z_rows[lane] = (const char *)record->screen_z;
    }
    vint corners[4], screen_z[4];
    load_rows(corner_rows, corners);
    load_rows(z_rows, screen_z);
    compact_triangles t = {.packed_ids = corners[3]};
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        t.corners[k] = wrap_pairs(subtract_pairs(bits_pair(corners[k]), shift));
        t.screen_z[k] = bits_float(screen_z[k]);
    }
    const pair_boxes bounds = bounds_of(t.corners), box = covered_box(scissor, bounds);
    const unsigned present = ALL_LANES >> (LANES - count);
    const unsigned sampled = present & mask_bits(both_less(box.first, box.end));
    const unsigned hidden =
        far ? behind_far_keys(far, &t, box, context->culler.view.key_flip, sampled) : 0;
    if (RARELY(context->culler.counts)) {
        count_outcome(context->culler.counts, ZT_OUTCOME_NO_SAMPLE, present & ~sampled);
        count_outcome(context->culler.counts, ZT_OUTCOME_HIDDEN, hidden);
    }
    if (sampled != hidden)
        queue_by_size(context, &t, classify(context, scissor, bounds, sampled ^ hidden));
}

void PER_ISA(draw_compact)(zt_tile_context *context, const zt_compact_triangle *triangles,
                           int count, const zt_far_keys *far) {
    const vpair shift = tile_shift(context);
    const pair_scissor scissor = scissor_of_all_planes(context);
    for (; count >= LANES; count -= LANES, triangles += LANES)
        queue_records(context, triangles, LANES, shift, &scissor, far);
    if (count)
        queue_records(context, triangles, count, shift, &scissor, far);
}
