/* Merges the fragments whose alpha matters into their tile. They cannot wait for deferred shading,
 * since their alpha decides what is seen. Cut-outs get an alpha test, and blended fragments are
 * shaded in full and listed as layers. */
#include "simd/kernels/alpha.h"

#include "simd/kernels/shading/colors.h"
#include "simd/kernels/shading/work.h"
#include "simd/layers.h"

_Static_assert(ZT_FRAGMENT_ROOM <= (int)MOST_FRAGMENTS, "a whole list is shaded at once");

LANE_INLINE int64_t sample_of(const zt_fragment_list *fragments, int i) {
    return zt_make_sample(fragments->keys[i], fragments->packed_ids[i]);
}

/* Keeps the fragments that are in front of the tile's samples and behind the peel bound. */
static void test_depths(const int64_t *samples, const int64_t *peel_bound,
                        zt_fragment_list *fragments) {
    const int count = fragments->count;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const int32_t offset = fragments->offsets[i];
        const int64_t sample = sample_of(fragments, i);
        fragments->offsets[kept] = offset;
        fragments->keys[kept] = fragments->keys[i];
        fragments->packed_ids[kept] = fragments->packed_ids[i];
        kept += (sample > samples[offset]) & (sample < peel_bound[offset]);
    }
    fragments->count = kept;
}

static void list_for_shading(const zt_tile *tile, const zt_fragment_list *fragments) {
    /* For any offset in a tile, multiplying by this and shifting divides by the stride. */
    enum { SHIFT = 22, RECIPROCAL = (1 << SHIFT) / ZT_TILE_STRIDE + 1 };
    workspace *w = tile->shading;
    const vint first_pixel = ints(tile->x | tile->y << 16);
    for (int i = 0, count = fragments->count; i < count; i += LANES) {
        const vint offsets = load_ints(fragments->offsets + i);
        /* The offset is y * stride + x, and the pixel is (y << 16) + x. */
        const vint y = offsets * RECIPROCAL >> SHIFT;
        store_ints(w->pixels + i, first_pixel + offsets + y * ((1 << 16) - ZT_TILE_STRIDE));
        store_ints(w->ids + i, load_ints(fragments->packed_ids + i));
    }
}

static void drop_holes(const zt_tile *tile, zt_fragment_list *fragments) {
    uint16_t holes[ZT_FRAGMENT_ROOM / LANES];
    const int count = fragments->count;
    list_for_shading(tile, fragments);
    PER_ISA(find_holes)(tile->shading, count, tile->offset_x, tile->offset_y, holes);
    fragments->count = 0;
    for (int i = 0; i < count; i += LANES)
        append_fragments(fragments, mask_bits(first_lanes(count - i)) & ~(unsigned)holes[i / LANES],
                         load_ints(fragments->offsets + i), load_ints(fragments->keys + i),
                         load_ints(fragments->packed_ids + i));
}

LANE_INLINE void merge_solid(int64_t *samples, const zt_fragment_list *fragments, int i) {
    int64_t *old = &samples[fragments->offsets[i]];
    const int64_t fresh = sample_of(fragments, i);
    *old = fresh > *old ? fresh : *old;
}

/* A fragment that turns out to be solid hides what is behind it, and one that is wholly clear adds
 * nothing, so neither needs a place in the list. */
static void list_layers(const zt_tile *tile, const zt_fragment_list *fragments) {
    workspace *w = tile->shading;
    zt_layers *layers = tile->layers;
    list_for_shading(tile, fragments);
    (void)PER_ISA(shade_fragments)(w, fragments->count);
    for (int i = 0; i < fragments->count; i++) {
        const uint32_t alpha = (uint32_t)w->blue_alpha[i] >> 16;
        if (alpha == FULL) {
            merge_solid(tile->samples, fragments, i);
        } else if (alpha) {
            if (layers->count == layers->capacity)
                zt_truncate_layers(layers, tile);
            layers->offsets[layers->count] = (uint16_t)fragments->offsets[i];
            layers->fragments[layers->count++] =
                (zt_layer_fragment){sample_of(fragments, i), {w->red_green[i], w->blue_alpha[i]}};
        }
    }
}

void PER_ISA(merge_alpha_fragments)(const zt_tile *tile, zt_fragment_list *fragments) {
    int64_t *samples = tile->samples;
    if (tile->layers)
        test_depths(samples, tile->layers->peel_bound, fragments);
    if (tile->alpha_modes & ZT_CUT_OUT_BIT)
        drop_holes(tile, fragments);
    if (tile->layers)
        list_layers(tile, fragments);
    else
        for (int i = 0, count = fragments->count; i < count; i++)
            merge_solid(samples, fragments, i);
    fragments->count = 0;
}
