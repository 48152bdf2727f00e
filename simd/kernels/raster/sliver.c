/* Coverage and depth for a large triangle that is only a few pixels thick. Each lane takes one line
 * across it and lists the samples between its edges, as floats estimate them with a margin. The
 * exact edge functions then judge the list. */
#include "simd/kernels/raster/edges.h"

enum { LIST_LENGTH = 256 };
_Static_assert(LIST_LENGTH + 2 * LANES <= ZT_FRAGMENT_ROOM, "room for a list");

/* On the line at `along`, samples lie past at_centre + slope * along. Both count pixels from the
 * tile's centre. */
typedef struct limit {
    float at_centre, slope;
} limit;

/* Steps across sum to zero, so at most two edges bound each side. The upper limits are negated,
 * which makes them lower ones. Six roundings are far within the margin. */
LANE_INLINE void find_limits(const tile_triangle *s, bool along_x, limit limits[2][2]) {
    size_t counts[2] = {0, 0};
    UNROLLED for (int k = 0; k < 4; k++) limits[k / 2][k % 2] = (limit){-ZT_TILE_SIZE, 0};
    UNROLLED for (int k = 0; k < 3; k++) {
        const edge *e = &s->edges[k];
        const int32_t across = along_x ? e->step_y : e->step_x, along = along_x ? e->step_x : e->step_y;
        if (!across)
            continue;
        const float scale = -1 / __builtin_fabsf((float)across);
        const float at_centre = (float)edge_at(e, TILE_CENTRE, TILE_CENTRE) * scale, slope = (float)along * scale;
        const float margin = 0x1p-20F * (__builtin_fabsf(at_centre) + __builtin_fabsf(slope) * TILE_CENTRE);
        limits[across < 0][counts[across < 0]++] = (limit){at_centre - margin, slope};
    }
}

LANE_INLINE vfloat greatest_limit(const limit limits[2], vfloat along, int32_t least) {
    return max_floats(max_floats(along * limits[0].slope + limits[0].at_centre, along * limits[1].slope + limits[1].at_centre),
                      floats((float)least));
}

/* The list holds `along` in the low half of each word, and `across` in the high. */
LANE_INLINE void draw_list(zt_canvas *canvas, const tile_triangle *s, const int32_t *list, int count, bool along_x, bool filtered) {
    zt_fragments *fragments = &canvas->fragments;
    int found = 0;
    for (int i = 0; i < count; i += LANES) {
        const vint words = load_ints(list + i);
        const vint x = along_x ? words & 0xFFFF : words >> 16, y = along_x ? words >> 16 : words & 0xFFFF;
        vint coverage = (count - 1 - i) - lane_numbers();
        UNROLLED for (int k = 0; k < 3; k++)
            coverage |= x * s->edges[k].step_x + y * s->edges[k].step_y + s->edges[k].at_zero;
        const unsigned covered = sign_bits(~coverage);
        const vpacker how = packer(covered);
        store_packed(fragments->places + found, how, y * ZT_TILE_STRIDE + x);
        store_packed(fragments->keys + found, how, keys_of(s, row_terms(s, y) + column_terms(s, x)));
        store_ints(fragments->tags + found, ints(s->whole->tag));
        found += count_bits(covered);
    }
    fragments->count = found;
    PER_ISA(merge_fragments)(canvas, filtered);
}

zt_fate PER_ISA(draw_sliver)(zt_canvas *canvas, const tile_triangle *triangle, zt_rectangle pixels, bool along_x, bool filtered) {
    limit limits[2][2];
    find_limits(triangle, along_x, limits);
    /* As if it ran along x. */
    const zt_rectangle box = along_x ? pixels : (zt_rectangle){pixels.top, pixels.left, pixels.bottom, pixels.right};
    int32_t list[LIST_LENGTH + LANES];
    int count = 0, lanes = 0;
    bool drawn = false;
    for (int first = box.left; first < box.right; first += LANES) {
        const vint lines = lane_numbers() + first;
        const vfloat along = to_floats(lines - TILE_CENTRE);
        const vfloat low = min_floats(greatest_limit(limits[0], along, box.top - TILE_CENTRE), floats(ZT_TILE_SIZE));
        const vfloat high = -min_floats(greatest_limit(limits[1], along, TILE_CENTRE + 1 - box.bottom), floats(ZT_TILE_SIZE));
        const vint before = truncate_to_ints(floor_floats(-low));
        vint more = (truncate_to_ints(floor_floats(high)) + before) | ((box.right - 1 - lines) >> 31);
        vint words = lines | (TILE_CENTRE - before) << 16;
        unsigned open = sign_bits(~more);
        do {
            store_packed(list + count, packer(open), words);
            count += count_bits(open);
            lanes += LANES;
            if (RARELY(count >= LIST_LENGTH)) {
                draw_list(canvas, triangle, list, count, along_x, filtered);
                count = 0;
                drawn = true;
            }
            words += 1 << 16;
            more -= 1;
            open = sign_bits(~more);
        } while (open);
    }
    if (RARELY(canvas->sink.tally))
        canvas->sink.tally->lanes += (uint64_t)lanes;
    if (count)
        draw_list(canvas, triangle, list, count, along_x, filtered);
    return drawn || count ? ZT_FATE_LARGE : ZT_FATE_NO_SAMPLE;
}
