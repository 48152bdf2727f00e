/* The depth test for fragments that lie scattered over a tile, and the tests that some take first.
 */
#include "simd/kernels/raster/entries.h"

LANE_INLINE int64_t sample_of(const zt_fragments *fragments, int i) {
    return (int64_t)((uint64_t)fragments->keys[i] << 32 | (uint32_t)fragments->tags[i]);
}

LANE_INLINE void merge_fragment(int64_t *samples, const zt_fragments *fragments, int i) {
    const int64_t fresh = sample_of(fragments, i), old = samples[fragments->places[i]];
    samples[fragments->places[i]] = fresh > old ? fresh : old;
}

/* Keeps the fragments that would show and are under the ceiling. */
static void keep_candidates(const zt_tile *tile, zt_fragments *fragments) {
    int kept = 0;
    for (int i = 0; i < fragments->count; i++) {
        const int32_t place = fragments->places[i];
        const int64_t sample = sample_of(fragments, i);
        fragments->places[kept] = place;
        fragments->keys[kept] = fragments->keys[i];
        fragments->tags[kept] = fragments->tags[i];
        kept += (sample > tile->samples[place]) & (!tile->ceiling || sample < tile->ceiling[place]);
    }
    fragments->count = kept;
}

static void merge_uncut(const zt_tile *tile, const zt_fragments *fragments) {
    for (int first = 0; first < fragments->count; first += ZT_MOST_LANES) {
        int32_t x[ZT_MOST_LANES] = {0}, y[ZT_MOST_LANES] = {0};
        unsigned wanted = 0;
        for (int i = 0; i < ZT_MOST_LANES && first + i < fragments->count; i++) {
            x[i] = fragments->places[first + i] % ZT_TILE_STRIDE;
            y[i] = fragments->places[first + i] / ZT_TILE_STRIDE;
            wanted |= 1U << i;
        }
        for (unsigned kept = wanted & tile->alpha_test(tile, wanted, x, y, fragments->tags + first);
             kept; kept &= kept - 1)
            merge_fragment(tile->samples, fragments, first + lowest_bit(kept));
    }
}

void PER_ISA(merge_fragments)(zt_canvas *canvas, bool filtered) {
    zt_fragments *fragments = &canvas->fragments;
    if (RARELY(canvas->sink.tally))
        canvas->sink.tally->fragments += (uint64_t)fragments->count;
    if (filtered)
        keep_candidates(&canvas->tile, fragments);
    if (filtered && canvas->tile.alpha_test) {
        merge_uncut(&canvas->tile, fragments);
    } else {
        int64_t *const samples = canvas->tile.samples;
        const int count = fragments->count;
        _Pragma("GCC unroll 2") for (int i = 0; i < count; i++)
            merge_fragment(samples, fragments, i);
    }
    fragments->count = 0;
}
