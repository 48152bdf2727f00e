/* A tile of the visibility buffer, which every method fills and the resolve reads.
 *
 * A visibility buffer holds only which triangle is seen at each sample, and leaves all shading for
 * afterwards (Burns and Hunt, "The Visibility Buffer: A Cache-Friendly Approach to Deferred
 * Shading", Journal of Computer Graphics Techniques 2(2), 2013).
 *
 * A sample is a point within a pixel, and the word also means what is stored for that point. Here
 * that is one positive 64-bit integer, or 0 where nothing is drawn. Its high half is the depth key,
 * which is greater for what is nearer. Its low half is the triangle's packed id, which is greater
 * for lower instance and triangle numbers. So the depth test and the tie rule together are one
 * maximum, and the order of drawing changes nothing. */
#ifndef ZT_SIMD_TILE_H
#define ZT_SIMD_TILE_H

#include "simd/rectangle.h"

#include <stddef.h>

enum {
    ZT_TILE_SIZE = 128, /* the largest */
    /* A row has a cache line to spare, so that a column's samples fall in different sets. */
    ZT_TILE_STRIDE = ZT_TILE_SIZE + 8,
    ZT_TILE_SAMPLES = ZT_TILE_SIZE * ZT_TILE_STRIDE,
    ZT_TILE_PIXELS = ZT_TILE_SIZE * ZT_TILE_SIZE,
    ZT_REGION_ALIGNMENT = 16, /* threads that share a tile cut it at multiples of this */
    ZT_CELL_SIZE = 8,         /* hierarchical z keeps one key for each cell */
    ZT_TILE_CELLS = ZT_TILE_SIZE / ZT_CELL_SIZE,
    ZT_NEAREST_KEY = 0x7F7FFFFF,
    ZT_MOST_POSITIONS = 9, /* in a pixel: eight for colour, and its centre */
    ZT_MOST_LANES = 16
};

static inline int64_t zt_make_sample(int32_t key, int32_t packed_id) {
    return (int64_t)((uint64_t)key << 32 | (uint32_t)packed_id);
}

/* A fragment is a sample that a triangle covers. These are listed by component, until they are
 * merged into their tile. */
enum { ZT_FRAGMENT_ROOM = 2048 + ZT_MOST_LANES };

typedef struct zt_fragment_list {
    _Alignas(64) int32_t offsets[ZT_FRAGMENT_ROOM]; /* among the tile's samples */
    int32_t keys[ZT_FRAGMENT_ROOM];
    int32_t packed_ids[ZT_FRAGMENT_ROOM];
    int count;
} zt_fragment_list;

/* The samples at one position in each pixel of a tile. */
typedef struct zt_tile {
    int64_t *samples;           /* rows of ZT_TILE_STRIDE, aligned to 64 bytes */
    int32_t x, y;               /* the image's pixel at samples[0] */
    zt_rectangle region;        /* the part to draw; whole blocks around it may be written too */
    int32_t offset_x, offset_y; /* where a pixel is sampled, in subpixels */
    /* Nothing reads the samples after the resolve, so it may clear them for the next tile. That
     * costs almost nothing there, since the resolve is waiting for memory anyway. */
    bool cleared_by_resolve;

    /* Fragments in these alpha modes are shaded before they are merged: see shading/alpha.c. */
    unsigned alpha_modes;
    struct zt_shading_work *shading;
    struct zt_layers *layers; /* takes the blended ones; NULL while those count as solid */
} zt_tile;

/* Whether something this near could show at a pixel. */
static inline bool zt_shows_at(const zt_tile *tile, int x, int y, int32_t nearest_key) {
    return tile->samples[y * ZT_TILE_STRIDE + x] >> 32 <= nearest_key;
}

static inline bool zt_shows_at_middle(const zt_tile *tile, zt_rectangle pixels,
                                      int32_t nearest_key) {
    return zt_shows_at(tile, (pixels.left + pixels.right) >> 1, (pixels.top + pixels.bottom) >> 1,
                       nearest_key);
}

/* A part of an image, from its first pixel. */
typedef struct zt_subimage {
    char *pixels; /* NULL if not wanted */
    size_t stride;
} zt_subimage;

/* What is seen at one sample position over a tile's region. Rows are ZT_TILE_SIZE long, begin at
 * the region's left, and hold -1 where nothing is seen. They are readable in whole vectors, but
 * what lies past the width is unspecified. */
typedef struct zt_id_plane {
    int32_t x, y, width, height; /* in the image */
    int32_t *instances, *triangles;
} zt_id_plane;

#endif
