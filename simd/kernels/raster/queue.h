/* Packs the compact triangles that survive into queues, so that what follows has full lanes. */
#ifndef ZT_KERNELS_RASTER_QUEUE_H
#define ZT_KERNELS_RASTER_QUEUE_H

#include "simd/kernels/raster/entries.h"

/* In a tile, corners are subpixels from the sample of its centre pixel. */
typedef struct compact_triangles {
    vpair corners[3];
    vfloat levels[3];
    vint tags;
} compact_triangles;

enum { SMALL_PIXELS = 4, MEDIUM_PIXELS = 16 };

LANE_INLINE void push_triangles(zt_queue *queue, const compact_triangles *t, unsigned lanes) {
    const vpacker how = packer(lanes);
    const int at = queue->count;
    UNROLLED for (int k = 0; k < 3; k++) {
        store_packed(queue->corners[k] + at, how, pair_bits(t->corners[k]));
        store_packed(queue->levels[k] + at, how, float_bits(t->levels[k]));
    }
    store_packed(queue->tags + at, how, t->tags);
    queue->count = at + count_bits(lanes);
}

LANE_INLINE compact_triangles queued_triangles(const zt_queue *queue, int at) {
    compact_triangles t = {.tags = load_ints(queue->tags + at)};
    UNROLLED for (int k = 0; k < 3; k++) {
        t.corners[k] = bits_pair(load_ints(queue->corners[k] + at));
        t.levels[k] = load_floats(queue->levels[k] + at);
    }
    return t;
}

/* Drops the first `taken` triangles, which leaves less than a vector. */
LANE_INLINE void pop_triangles(zt_queue *queue, int taken) {
    const int left = queue->count - taken;
    queue->count = 0;
    if (left > 0) {
        const compact_triangles rest = queued_triangles(queue, taken);
        push_triangles(queue, &rest, ALL_LANES);
        queue->count = left;
    }
}

/* What to take from corners that count from the view's origin, to have them count from the tile. */
LANE_INLINE vpair tile_shift(const zt_canvas *canvas) {
    const int32_t centre = TILE_CENTRE * ZT_SUBPIXELS + ZT_SUBPIXELS - 1;
    return pairs(centre - canvas->sink.window.to_first_x, centre - canvas->sink.window.to_first_y);
}

/* Pixels from the tile's centre, `end` lying just outside. */
typedef struct pair_boxes {
    vpair first, end;
} pair_boxes;

LANE_INLINE vpair next_pixel(vpair subpixels) {
    return shift_pairs_right(add_pairs(subpixels, pairs(ZT_SUBPIXELS - 1, ZT_SUBPIXELS - 1)),
                             ZT_SUBPIXEL_BITS);
}

LANE_INLINE pair_boxes region_box(const zt_canvas *canvas) {
    const zt_rectangle *region = &canvas->tile.region;
    return (pair_boxes){pairs(region->left - TILE_CENTRE, region->top - TILE_CENTRE),
                        pairs(region->right - TILE_CENTRE, region->bottom - TILE_CENTRE)};
}

LANE_INLINE pair_boxes covered_box(pair_boxes region, const vpair corners[3]) {
    const vpair low = min_pairs(min_pairs(corners[0], corners[1]), corners[2]);
    const vpair high = max_pairs(max_pairs(corners[0], corners[1]), corners[2]);
    return (pair_boxes){max_pairs(next_pixel(low), region.first),
                        min_pairs(next_pixel(high), region.end)};
}

/* The lanes among `wanted` whose box holds a sample. */
LANE_INLINE unsigned sampled_lanes(pair_boxes box, unsigned wanted, zt_tally *tally) {
    const unsigned sampled = wanted & mask_bits(both_less(box.first, box.end));
    if (RARELY(tally))
        count_fate(tally, ZT_FATE_NO_SAMPLE, wanted & ~sampled);
    return sampled;
}

LANE_INLINE void queue_class(zt_canvas *canvas, zt_size_class size_class,
                             const compact_triangles *t, unsigned lanes) {
    /* Larger triangles wait less, since they hide more. */
    const int length = size_class == ZT_CLASS_SMALL ? ZT_QUEUE_LENGTH : ZT_MOST_LANES;
    push_triangles(&canvas->queues[size_class], t, lanes);
    if (canvas->queues[size_class].count >= length)
        PER_ISA(draw_queue)(canvas, size_class, false);
}

LANE_INLINE unsigned filtered_lanes(const zt_canvas *canvas, vint tags, unsigned lanes) {
    if (canvas->tile.ceiling)
        return lanes;
    int32_t spilled[ZT_MOST_LANES];
    store_ints(spilled, tags);
    return canvas->find_cutouts(&canvas->tile, lanes, spilled);
}

/* The triangles in `lanes` have area, and a sample in their box. */
LANE_INLINE void queue_by_size(zt_canvas *canvas, const compact_triangles *t, pair_boxes box,
                               unsigned lanes) {
    if (RARELY(canvas->tile.ceiling || canvas->find_cutouts)) {
        const unsigned filtered = filtered_lanes(canvas, t->tags, lanes);
        queue_class(canvas, ZT_CLASS_FILTERED, t, filtered);
        lanes &= ~filtered;
    }
    const vpair size = subtract_pairs(box.end, box.first);
    const unsigned small =
        lanes & mask_bits(both_less(size, pairs(SMALL_PIXELS + 1, SMALL_PIXELS + 1)));
    if (small)
        queue_class(canvas, ZT_CLASS_SMALL, t, small);
    lanes &= ~small;
    if (!lanes)
        return;
    const unsigned medium =
        lanes & mask_bits(both_less(size, pairs(MEDIUM_PIXELS + 1, MEDIUM_PIXELS + 1)));
    if (medium)
        queue_class(canvas, ZT_CLASS_MEDIUM, t, medium);
    if (lanes != medium)
        queue_class(canvas, ZT_CLASS_WIDE, t, lanes & ~medium);
}

#endif
