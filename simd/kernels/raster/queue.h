/* Packs the compact triangles that survive into queues, so that what follows has full lanes. */
#ifndef ZT_KERNELS_RASTER_QUEUE_H
#define ZT_KERNELS_RASTER_QUEUE_H

#include "simd/kernels/raster/cull.h"

/* In a tile, corners are subpixels from the top-left corner of its centre pixel. */
typedef struct compact_triangles {
    vpair corners[3];
    vfloat screen_z[3];
    vint packed_ids;
} compact_triangles;

enum { SMALL_SIDE = 4, MEDIUM_SIDE = 16 };

LANE_INLINE void push_triangles(zt_queue *queue, const compact_triangles *t, unsigned lanes) {
    const vpacker how = packer(lanes);
    const int at = queue->count;
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        store_packed(queue->corners[k] + at, how, pair_bits(t->corners[k]));
        store_packed(queue->screen_z[k] + at, how, float_bits(t->screen_z[k]));
    }
    store_packed(queue->packed_ids + at, how, t->packed_ids);
    queue->count = at + count_bits(lanes);
}

LANE_INLINE compact_triangles queued_triangles(const zt_queue *queue, int at) {
    compact_triangles t = {.packed_ids = load_ints(queue->packed_ids + at)};
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        t.corners[k] = bits_pair(load_ints(queue->corners[k] + at));
        t.screen_z[k] = load_floats(queue->screen_z[k] + at);
    }
    return t;
}

/* Removes the first `taken` triangles. Less than a vector may be left, and moves to the front. */
LANE_INLINE void pop_triangles(zt_queue *queue, int taken) {
    const int left = queue->count - taken;
    queue->count = 0;
    if (left > 0) {
        const compact_triangles rest = queued_triangles(queue, taken);
        push_triangles(queue, &rest, ALL_LANES);
        queue->count = left;
    }
}

/* No sample of a triangle has a greater depth key. */
LANE_INLINE vint nearest_keys_of(const compact_triangles *t, int32_t key_flip) {
    const vint keys[3] = {float_bits(t->screen_z[0]) ^ key_flip,
                          float_bits(t->screen_z[1]) ^ key_flip,
                          float_bits(t->screen_z[2]) ^ key_flip};
    return greatest_of_three(keys) + ZT_KEY_SLACK;
}

/* The tile's centre, from the view's origin. Subtracting it moves a corner into the tile's terms.
 */
LANE_INLINE vpair tile_shift(const zt_tile_context *context) {
    const zt_tile *tile = &context->planes->tile;
    const zt_view *view = &context->culler.view;
    return pairs((tile->x + TILE_CENTRE) * ZT_SUBPIXELS - view->origin_x,
                 (tile->y + TILE_CENTRE) * ZT_SUBPIXELS - view->origin_y);
}

/* Pixels from the tile's centre, `end` lying just outside. */
typedef struct pair_boxes {
    vpair first, end;
} pair_boxes;

/* A tile's scissor, in pairs. The first pixel whose sample lies at or past some subpixel is
 * (subpixel + 255 - offset) >> 8, where `offset` is the sample's place in its pixel. */
typedef struct pair_scissor {
    pair_boxes region;
    vpair to_first, to_end; /* 255 - offset, for the greatest offset and for the least */
} pair_scissor;

LANE_INLINE pair_scissor scissor_between(const zt_tile_context *context, const int32_t least[2],
                                         const int32_t greatest[2]) {
    const zt_rectangle *region = &context->culler.scissor.pixels;
    return (pair_scissor){{pairs(region->left - TILE_CENTRE, region->top - TILE_CENTRE),
                           pairs(region->right - TILE_CENTRE, region->bottom - TILE_CENTRE)},
                          pairs(ZT_SUBPIXELS - 1 - greatest[0], ZT_SUBPIXELS - 1 - greatest[1]),
                          pairs(ZT_SUBPIXELS - 1 - least[0], ZT_SUBPIXELS - 1 - least[1])};
}

LANE_INLINE pair_scissor scissor_of_all_planes(const zt_tile_context *context) {
    return scissor_between(context, context->least_offset, context->greatest_offset);
}

LANE_INLINE pair_scissor scissor_of_plane(const zt_tile_context *context, int plane) {
    const zt_tile *tile = &context->planes[plane].tile;
    const int32_t offset[2] = {tile->offset_x, tile->offset_y};
    return scissor_between(context, offset, offset);
}

LANE_INLINE vpair pixels_of(vpair subpixels, vpair rounding) {
    return shift_pairs_right(add_pairs(subpixels, rounding), ZT_SUBPIXEL_BITS);
}

/* A triangle's bounding box in subpixels. Here `end` is its greatest corner. */
LANE_INLINE pair_boxes bounds_of(const vpair corners[3]) {
    return (pair_boxes){min_pairs(min_pairs(corners[0], corners[1]), corners[2]),
                        max_pairs(max_pairs(corners[0], corners[1]), corners[2])};
}

/* The pixels that have a sample within some bounds. By the top-left rule, a sample on the right or
 * bottom bound is never covered. */
LANE_INLINE pair_boxes covered_box(const pair_scissor *scissor, pair_boxes bounds) {
    return (pair_boxes){
        max_pairs(pixels_of(bounds.first, scissor->to_first), scissor->region.first),
        min_pairs(pixels_of(bounds.end, scissor->to_end), scissor->region.end)};
}

LANE_INLINE void queue_class(zt_tile_context *context, zt_size_class size_class,
                             const compact_triangles *t, unsigned lanes) {
    /* Larger triangles are drawn sooner, since they may hide what comes next. */
    const int length = size_class == ZT_CLASS_SMALL ? ZT_QUEUE_LENGTH : ZT_MOST_LANES;
    push_triangles(&context->queues[size_class], t, lanes);
    if (context->queues[size_class].count >= length)
        PER_ISA(draw_queue)(context, size_class, false);
}

/* The lanes whose material has fragments that must be shaded before they are merged. */
static inline unsigned alpha_lanes(const zt_tile_context *context, vint packed_ids,
                                   unsigned lanes) {
    for (unsigned rest = lanes; rest; rest &= rest - 1)
        if (!zt_id_has_alpha_mode(context->culler.constants, lane_int(packed_ids, lowest_bit(rest)),
                                  context->planes->tile.alpha_modes))
            lanes ^= rest & -rest;
    return lanes;
}

/* Of a vector of triangles, the lanes that are to be drawn, and those within two sizes. */
typedef struct size_classes {
    unsigned drawn, small, medium;
} size_classes;

/* The triangles in `lanes` have area, and a sample in their box. */
LANE_INLINE size_classes classify(const zt_tile_context *context, const pair_scissor *scissor,
                                  pair_boxes bounds, unsigned lanes) {
    /* The size is that of the whole triangle, so that a small one has small edge functions. */
    vpair size = subtract_pairs(pixels_of(bounds.end, scissor->to_end),
                                pixels_of(bounds.first, scissor->to_first));
    /* With several planes that overstates it. One plane's samples are a pixel apart, so it has no
     * more of them than the box's length in pixels, rounded up. */
    if (context->plane_count > 1)
        size = min_pairs(size, pixels_of(subtract_pairs(bounds.end, bounds.first),
                                         pairs(ZT_SUBPIXELS - 1, ZT_SUBPIXELS - 1)));
    return (size_classes){lanes, mask_bits(both_less(size, pairs(SMALL_SIDE + 1, SMALL_SIDE + 1))),
                          mask_bits(both_less(size, pairs(MEDIUM_SIDE + 1, MEDIUM_SIDE + 1)))};
}

/* A compact triangle has few blocks, so it must be thinner than a large one to gain as a sliver. */
LANE_INLINE unsigned thin_lanes(const vpair corners[3]) {
    const pair_boxes bounds = bounds_of(corners);
    const vpair size = subtract_pairs(bounds.end, bounds.first);
    return thinner_than(ZT_SLIVER_THICKNESS / 2, pair_x(size), pair_y(size),
                        to_floats(compact_areas(corners)));
}

LANE_INLINE void queue_by_size(zt_tile_context *context, const compact_triangles *t,
                               size_classes classes) {
    unsigned lanes = classes.drawn;
    if (RARELY(context->planes->tile.alpha_modes)) {
        const unsigned alpha = alpha_lanes(context, t->packed_ids, lanes);
        queue_class(context, ZT_CLASS_ALPHA, t, alpha);
        lanes &= ~alpha;
    }
    if (lanes & classes.small)
        queue_class(context, ZT_CLASS_SMALL, t, lanes & classes.small);
    lanes &= ~classes.small;
    if (!lanes)
        return;
    if (lanes & classes.medium)
        queue_class(context, ZT_CLASS_MEDIUM, t, lanes & classes.medium);
    lanes &= ~classes.medium;
    if (!lanes)
        return;
    const unsigned thin = lanes & thin_lanes(t->corners);
    if (thin)
        queue_class(context, ZT_CLASS_THIN, t, thin);
    if (lanes ^ thin)
        queue_class(context, ZT_CLASS_WIDE, t, lanes ^ thin);
}

#endif
