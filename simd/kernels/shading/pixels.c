/* Gathers a tile's pixels into full vectors of fragments, and spreads their colours out again.
 *
 * As in multisampling on a GPU, a triangle is shaded once in each pixel, however many samples it
 * covers. A whole pixel is therefore one fragment, and needs no averaging. Mixed pixels are packed
 * into vectors of their own, and each gives a fragment for every triangle in it. */
#include "simd/kernels/rows.h"
#include "simd/kernels/shading/colors.h"
#include "simd/kernels/shading/work.h"

/* Some rows of a tile's region, and how many of each thing they hold. The whole pixels come first
 * among the fragments. */
typedef struct band {
    int top, bottom, width;
    int whole, mixed, fragments;
} band;

/* Appends some lanes to the fragments, and returns how many there are then. */
LANE_INLINE int add_fragments(workspace *w, int count, unsigned bits, vint pixels, vint ids) {
    const vpacker how = packer(bits);
    store_packed(w->pixels + count, how, pixels);
    store_packed(w->ids + count, how, ids);
    return count + count_bits(bits);
}

/* Sorts the vector of pixels at an offset in the planes of samples into the two lists. A sample
 * where nothing is drawn has the id 0. */
LANE_INLINE pixel_kinds sort_pixels(workspace *w, band *b, const int64_t *const *planes,
                                    int samples, ptrdiff_t offset, vint pixels, unsigned inside) {
    vint ids[ZT_MOST_SAMPLES], differences = ints(0);
    UNROLLED_FOR (int s = 0; s < samples; s++) {
        vint keys;
        load_samples(planes[s] + offset, &keys, &ids[s]);
        differences |= ids[s] ^ ids[0];
    }
    const unsigned mixed = inside & ~mask_bits(equal_ints(differences, ints(0)));
    const unsigned whole = (inside ^ mixed) & ~mask_bits(equal_ints(ids[0], ints(0)));
    b->whole = add_fragments(w, b->whole, whole, pixels, ids[0]);
    if (samples > 1 && mixed) {
        const vpacker how = packer(mixed);
        store_packed(w->mixed_pixels + b->mixed, how, pixels);
        UNROLLED_FOR (int s = 0; s < samples; s++)
            store_packed(w->mixed_ids[s] + b->mixed, how, ids[s]);
        b->mixed += count_bits(mixed);
    }
    return (pixel_kinds){(uint16_t)whole, (uint16_t)mixed};
}

/* The samples' ids in a vector of mixed pixels, of which those in `present` exist. */
typedef struct mixed_vector {
    vint ids[ZT_MOST_SAMPLES];
    unsigned present;
} mixed_vector;

LANE_INLINE mixed_vector load_mixed(const workspace *w, const band *b, int samples, int first) {
    mixed_vector found;
    UNROLLED_FOR (int s = 0; s < samples; s++)
        found.ids[s] = load_ints(w->mixed_ids[s] + first);
    found.present = mask_bits(first_lanes(b->mixed - first));
    return found;
}

/* The pixels in which a sample is the first to see its triangle. Each has a fragment for it. */
LANE_INLINE unsigned first_to_see(const mixed_vector *v, int sample) {
    vmask not_first = equal_ints(v->ids[sample], ints(0));
    UNROLLED_FOR (int earlier = 0; earlier < sample; earlier++)
        not_first = not_first | equal_ints(v->ids[earlier], v->ids[sample]);
    return v->present & ~mask_bits(not_first);
}

/* Lists the fragments of the band that starts `top` rows into the region. */
LANE_INLINE band list_fragments(workspace *w, const zt_tile *tiles, int samples, int top) {
    const zt_rectangle region = tiles->region;
    const int64_t *planes[ZT_MOST_SAMPLES];
    UNROLLED_FOR (int s = 0; s < samples; s++)
        planes[s] = tiles[s].samples;
    band b = {.top = top, .bottom = top, .width = region.right - region.left};
    const unsigned in_last = mask_bits(first_lanes((b.width - 1) % LANES + 1));
    pixel_kinds *kinds = w->kinds;
    do {
        const int y = region.top + b.bottom++;
        vint pixels = lane_numbers() + ((tiles->x + region.left) | (tiles->y + y) << 16);
        ptrdiff_t offset = y * ZT_TILE_STRIDE + region.left;
        for (const ptrdiff_t last = offset + b.width - LANES; offset < last;
             offset += LANES, pixels += LANES)
            *kinds++ = sort_pixels(w, &b, planes, samples, offset, pixels, ALL_LANES);
        *kinds++ = sort_pixels(w, &b, planes, samples, offset, pixels, in_last);
    } while (b.bottom < region.bottom - region.top && b.bottom < top + BAND_ROWS &&
             b.whole + samples * (b.mixed + b.width) <= MOST_FRAGMENTS);
    b.fragments = b.whole;
    for (int i = 0; i < b.mixed; i += LANES) {
        const mixed_vector v = load_mixed(w, &b, samples, i);
        const vint pixels = load_ints(w->mixed_pixels + i);
        UNROLLED_FOR (int s = 0; s < samples; s++)
            b.fragments = add_fragments(w, b.fragments, first_to_see(&v, s), pixels, v.ids[s]);
    }
    return b;
}

LANE_INLINE vcolor unpack_colors(const int32_t *red_green, const int32_t *blue_alpha, int at,
                                 unsigned bits, vcolor others) {
    return (vcolor){load_unpacked(red_green + at, bits, others.red_green),
                    load_unpacked(blue_alpha + at, bits, others.blue_alpha)};
}

/* Gives each sample of a vector of mixed pixels its colour. Their fragments start at `*next`, in
 * the order in which list_fragments put them. */
LANE_INLINE void color_mixed(const workspace *w, const band *b, int samples, int first, int *next,
                             vcolor found[ZT_MOST_SAMPLES]) {
    const mixed_vector v = load_mixed(w, b, samples, first);
    UNROLLED_FOR (int s = 0; s < samples; s++) {
        const unsigned fresh = first_to_see(&v, s);
        found[s] =
            unpack_colors(w->red_green, w->blue_alpha, *next, fresh, colors(w->frame->background));
        *next += count_bits(fresh);
        UNROLLED_FOR (int earlier = 0; earlier < s; earlier++)
            found[s] =
                select_colors(equal_ints(v.ids[earlier], v.ids[s]), found[earlier], found[s]);
    }
}

/* Every fragment is opaque here. The pixels are encoded while they are still packed, each in the
 * place of its colour's first word. */
LANE_INLINE void write_pixels(workspace *w, const band *b, int samples, zt_subimage image) {
    for (int i = 0, next = b->whole; i < b->mixed; i += LANES) {
        vcolor found[ZT_MOST_SAMPLES];
        color_mixed(w, b, samples, i, &next, found);
        store_ints(w->mixed_red_green[0] + i, resolve_colors(found, samples));
    }
    for (int i = 0; i < b->whole; i += LANES) {
        vfloat channels[4];
        unpack_color(load_colors(w->red_green, w->blue_alpha, i), channels);
        store_ints(w->red_green + i, encode_opaque(channels));
    }
    const vint background = encode(colors(w->frame->background));
    const int32_t *whole = w->red_green, *mixed = w->mixed_red_green[0];
    const pixel_kinds *next_kinds = w->kinds;
    for (int y = b->top; y < b->bottom; y++) {
        _Alignas(64) int32_t row[ZT_TILE_SIZE];
        for (int x = 0; x < b->width; x += LANES) {
            const pixel_kinds kinds = *next_kinds++;
            const vint pixels = load_unpacked(whole, kinds.whole, background);
            store_ints(row + x, samples > 1 ? load_unpacked(mixed, kinds.mixed, pixels) : pixels);
            whole += count_bits(kinds.whole);
            mixed += count_bits(kinds.mixed);
        }
        write_row(image, y, row, b->width);
    }
}

LANE_INLINE void write_samples(workspace *w, const band *b, int samples, zt_color_plane *planes) {
    for (int i = 0, next = b->whole; i < b->mixed; i += LANES) {
        vcolor found[ZT_MOST_SAMPLES];
        color_mixed(w, b, samples, i, &next, found);
        for (int s = 0; s < samples; s++)
            store_colors(w->mixed_red_green[s], w->mixed_blue_alpha[s], i, found[s]);
    }
    const pixel_kinds *kinds = w->kinds;
    for (int y = b->top, whole = 0, mixed = 0; y < b->bottom; y++)
        for (int x = 0; x < b->width; x += LANES, kinds++) {
            const vcolor shared = unpack_colors(w->red_green, w->blue_alpha, whole, kinds->whole,
                                                colors(w->frame->background));
            for (int s = 0; s < samples; s++)
                store_colors(planes[s].red_green, planes[s].blue_alpha, y * ZT_TILE_SIZE + x,
                             unpack_colors(w->mixed_red_green[s], w->mixed_blue_alpha[s], mixed,
                                           kinds->mixed, shared));
            whole += count_bits(kinds->whole);
            mixed += count_bits(kinds->mixed);
        }
}

/* Writes the planes if there are any, and otherwise the image. Returns whether it met a see-through
 * fragment, at which it gives up on the image. */
LANE_INLINE bool shade_bands(workspace *w, const zt_tile *tiles, int samples, zt_subimage image,
                             zt_color_plane *planes) {
    bool see_through = false;
    for (int top = 0; top < tiles->region.bottom - tiles->region.top;) {
        const band b = list_fragments(w, tiles, samples, top);
        see_through |= PER_ISA(shade_fragments)(w, b.fragments);
        if (planes)
            write_samples(w, &b, samples, planes);
        else if (see_through)
            break;
        else
            write_pixels(w, &b, samples, image);
        top = b.bottom;
    }
    finish_streaming();
    return see_through;
}

/* With the number of samples a constant, their loops unroll and their vectors stay in registers. */
static bool shade_tile(zt_shading_work *work, const zt_tile *tiles, zt_subimage image,
                       zt_color_plane *planes) {
    switch (work->frame->samples) {
    case 1:
        return shade_bands(work, tiles, 1, image, planes);
    case 4:
        return shade_bands(work, tiles, 4, image, planes);
    default:
        return shade_bands(work, tiles, 8, image, planes);
    }
}

bool PER_ISA(shade_pixels)(zt_shading_work *work, const zt_tile *tiles, zt_subimage color) {
    return !shade_tile(work, tiles, color, NULL);
}

__attribute__((nonnull)) bool PER_ISA(shade_samples)(zt_shading_work *work, const zt_tile *tiles,
                                                     zt_color_plane *planes) {
    return shade_tile(work, tiles, (zt_subimage){0}, planes);
}

void PER_ISA(survey_shadows)(zt_shading_work *work, const zt_tile *tiles) {
    const int samples = work->frame->samples;
    for (int top = 0; top < tiles->region.bottom - tiles->region.top;) {
        const band b = samples == 1   ? list_fragments(work, tiles, 1, top)
                       : samples == 4 ? list_fragments(work, tiles, 4, top)
                                      : list_fragments(work, tiles, 8, top);
        PER_ISA(survey_fragments)(work, b.fragments);
        top = b.bottom;
    }
}

void PER_ISA(shade_geometry)(zt_shading_work *work, const zt_tile *centre,
                             const zt_geometry_images *images) {
    for (int top = 0; top < centre->region.bottom - centre->region.top;) {
        const band b = list_fragments(work, centre, 1, top);
        PER_ISA(write_geometry)(work, b.fragments, centre, images);
        top = b.bottom;
    }
}
