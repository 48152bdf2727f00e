/* A tile of the visibility buffer, which every method fills and the resolve reads.
 *
 * A sample is one positive 64-bit integer, a key above a tag, and 0 where nothing is drawn. The
 * key is greater for what is nearer; the tag names a triangle, and is greater for lower instance
 * and triangle numbers. So the depth test and the tie rule together are one maximum, and the order
 * of drawing changes nothing. */
#ifndef ZT_SIMD_TILE_H
#define ZT_SIMD_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ZT_TILE_SIZE = 128,                /* the largest */
    ZT_TILE_STRIDE = ZT_TILE_SIZE + 8, /* a line more, so that a column spreads over the cache */
    ZT_REGION_ALIGNMENT = 16,
    ZT_CELL_SIZE = 8, /* hierarchical z keeps one key for each cell */
    ZT_TILE_CELLS = ZT_TILE_SIZE / ZT_CELL_SIZE,
    ZT_NEAREST_KEY = 0x7F7FFFFF
};

/* Right and bottom lie just outside. */
typedef struct zt_rectangle {
    int32_t left, top, right, bottom;
} zt_rectangle;

typedef struct zt_tile zt_tile;

/* Of up to 16 fragments, at pixels (x, y) of the tile, the bits of those that are not cut out. */
typedef unsigned zt_alpha_test(const zt_tile *tile, unsigned wanted, const int32_t x[16],
                               const int32_t y[16], const int32_t tags[16]);

struct zt_tile {
    int64_t *samples;           /* rows of ZT_TILE_STRIDE, aligned to 64 bytes */
    int32_t x, y;               /* the image's pixel at samples[0] */
    zt_rectangle region;        /* the part to draw; whole blocks around it may be written too */
    int32_t offset_x, offset_y; /* where a pixel is sampled, in subpixels */

    /* If not NULL, laid out like `samples`: only what is less than these is drawn. */
    const int64_t *ceiling;
    zt_alpha_test *alpha_test; /* for placements that have cut-outs */
    void *context;
};

/* Turns tags into instance and triangle numbers. Instances take consecutive runs of slots, each
 * starting on a page, and slot s has the tag ZT_FIRST_TAG - s. */
typedef struct zt_page {
    int32_t instance;
    int32_t first_triangle; /* of that instance, in this page */
} zt_page;

enum {
    ZT_FIRST_TAG = -2,
    /* Stands for a triangle of an earlier pass whose tags have been given out anew. */
    ZT_EARLIER_TAG = -1
};

typedef struct zt_numbering {
    const zt_page *pages;
    int page_bits;
    bool one_instance; /* then there is no need to look */
} zt_numbering;

typedef struct zt_numbers {
    int32_t instance, triangle;
} zt_numbers;

static inline zt_numbers zt_numbers_of(const zt_numbering *numbering, int32_t tag) {
    const uint32_t slot = (uint32_t)ZT_FIRST_TAG - (uint32_t)tag;
    const zt_page page = numbering->pages[slot >> numbering->page_bits];
    return (zt_numbers){page.instance,
                        page.first_triangle + (int32_t)(slot & ((1U << numbering->page_bits) - 1))};
}

/* A part of an image, from its first pixel. */
typedef struct zt_patch {
    char *pixels; /* NULL if not wanted */
    size_t stride;

} zt_patch;

/* What is seen at one sample position over a tile's region. Rows are ZT_TILE_SIZE long, begin at
 * the region's left, and hold -1 where nothing is seen. They are readable in whole vectors, but
 * what lies past the width is unspecified. */
typedef struct zt_surface {
    int32_t x, y, width, height; /* in the image */
    int32_t offset_x, offset_y;
    int32_t *instances, *triangles;
} zt_surface;

#endif
