/* How the rasterizer and the ray caster hand over fragments whose alpha matters. */
#ifndef ZT_SIMD_KERNELS_ALPHA_H
#define ZT_SIMD_KERNELS_ALPHA_H

#include "simd/isa.h"
#include "simd/lanes.h"
#include "simd/tile.h"

/* A list is merged once it is this long. A longer one is shaded more cheaply, but what is in it
 * hides nothing yet. */
enum { ALPHA_BATCH = 256 };

LANE_INLINE void append_fragments(zt_fragment_list *fragments, unsigned lanes, vint offsets,
                                  vint keys, vint packed_ids) {
    const vpacker how = packer(lanes);
    const int at = fragments->count;
    store_packed(fragments->offsets + at, how, offsets);
    store_packed(fragments->keys + at, how, keys);
    store_packed(fragments->packed_ids + at, how, packed_ids);
    fragments->count = at + count_bits(lanes);
}

/* shading/alpha.c. It empties the list. */
void PER_ISA(merge_alpha_fragments)(const zt_tile *tile, zt_fragment_list *fragments);

#endif
