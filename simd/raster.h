/* What the rasterizer's kernels read and write, and their table.
 *
 * Triangles fall in two kinds, by their own shape alone, so that a triangle has the same depths
 * whichever way it reaches a tile. A compact one stays in the lanes from transform to coverage. The
 * rest are strays: they go to core/raster one at a time, and come back as large triangles. */
#ifndef ZT_SIMD_RASTER_H
#define ZT_SIMD_RASTER_H

#include "simd/bins.h"
#include "simd/clusters.h"
#include "simd/tile.h"
#include "simd/view.h"

enum {
    ZT_MOST_LANES = 16,
    /* A compact triangle spans fewer subpixels than this each way, and needs no clipping. */
    ZT_COMPACT_EXTENT = 62 * ZT_SUBPIXELS,
    /* A compact triangle's levels pass its greatest corner's by a few roundings at most. */
    ZT_KEY_SLACK = 16,
    /* A rank plus this is the bits of a normal float, which serves as a level that never varies. */
    ZT_RANK_LEVEL = 0x00800000
};

/* One that reaches a tile lies within a pixel more than its extent of it, so its corners fit 16
 * bits about the tile's centre, with a pixel to spare for rounding up. */
_Static_assert(ZT_COMPACT_EXTENT + (ZT_TILE_SIZE / 2 + 2) * ZT_SUBPIXELS <= 1 << 15,
               "16-bit corners");

/* What became of some triangles. */
typedef enum zt_fate {
    ZT_FATE_INVALID,
    ZT_FATE_OUTSIDE,
    ZT_FATE_NO_SAMPLE,
    ZT_FATE_NO_AREA,
    ZT_FATE_FACING,
    ZT_FATE_BOX_OUTSIDE,
    ZT_FATE_BOX_NO_SAMPLE,
    ZT_FATE_BOX_HIDDEN,
    ZT_FATE_HIDDEN,
    ZT_FATE_BINNED,
    ZT_FATE_SMALL,
    ZT_FATE_MEDIUM,
    ZT_FATE_LARGE,
    ZT_FATE_COUNT
} zt_fate;

typedef struct zt_tally {
    uint64_t entered; /* counted apart from the fates, which must add up to it */
    uint64_t fates[ZT_FATE_COUNT];
    uint64_t clipped, clusters, cells_hidden, lanes, fragments;
} zt_tally;

/* The samples that matter. Something that spans the subpixels from `low` to `high`, counted from
 * the view's origin, may cover the columns from (low + to_first_x) >> 8 up to (high + to_end_x)
 * >> 8. */
typedef struct zt_window {
    zt_rectangle pixels;
    int32_t to_first_x, to_first_y, to_end_x, to_end_y;
} zt_window;

/* Corners in subpixels from the view's origin, x in the low half and y in the high, each modulo
 * 2^16. A tile knows where it is, and so what they stand for. */
typedef struct zt_compact {
    int32_t corners[3], tag;
    float levels[3];
    int32_t unused;
} zt_compact;

typedef struct zt_stray {
    float positions[3][3];
    bool inside[3];     /* the near and far planes and the guard band */
    int32_t x[3], y[3]; /* of corners that are inside */
    float levels[3];
    int32_t tag;
    uint32_t rank; /* 0 under the depth test */
} zt_stray;

/* Takes strays, and counts their fates. */
typedef struct zt_sink zt_sink;
struct zt_sink {
    void (*take)(zt_sink *sink, const zt_placement *placement, const zt_stray *stray);
    zt_view view;
    zt_window window;
    zt_tally *tally; /* NULL unless counting */
};

typedef struct zt_large {
    int32_t x[3], y[3]; /* subpixels from the view's origin, clockwise */
    int32_t anchor_x, anchor_y;
    float level, slope_x, slope_y; /* at the anchor, and for each subpixel from it */
    float least_level, greatest_level;
    int32_t tag;
    int16_t left, top, right, bottom; /* the pixels that it may cover */
} zt_large;

/* Compact triangles by component, waiting until there are enough to fill the lanes. */
enum { ZT_QUEUE_LENGTH = 64, ZT_QUEUE_ROOM = ZT_QUEUE_LENGTH + ZT_MOST_LANES };

typedef struct zt_queue {
    _Alignas(64) int32_t corners[3][ZT_QUEUE_ROOM];
    int32_t levels[3][ZT_QUEUE_ROOM];
    int32_t tags[ZT_QUEUE_ROOM];
    int count;
} zt_queue;

/* ---- The stream front end ---- */

/* A run of a mesh's triangles. */
typedef struct zt_run {
    const char *positions;
    size_t stride;
    uint32_t vertex_count;
    const void *indices; /* may be NULL */
    bool short_indices;
    uint32_t first, count;
    const uint32_t
        *ranks; /* from `first` on, readable in whole vectors; NULL under the depth test */
    bool all_stray;
} zt_run;

typedef struct zt_binner {
    zt_sink sink;
    zt_list *lists; /* of compact triangles, for each tile */
    zt_chunk_source *chunks;
    int32_t tile_bits, tile_columns;
    zt_queue queue;
    int32_t queued_tiles[ZT_QUEUE_ROOM];
} zt_binner;

/* ---- The back end ---- */

typedef enum zt_size_class {
    ZT_CLASS_SMALL,    /* drawn sample by sample, a triangle to a lane */
    ZT_CLASS_MEDIUM,   /* drawn block by block, a sample to a lane */
    ZT_CLASS_WIDE,     /* the same, and worth asking hierarchical z first */
    ZT_CLASS_FILTERED, /* of any size, but each fragment needs a further test */
    ZT_CLASS_COUNT
} zt_size_class;

enum { ZT_FRAGMENT_ROOM = 2048 + ZT_MOST_LANES };

typedef struct zt_fragments {
    _Alignas(64) int32_t places[ZT_FRAGMENT_ROOM]; /* among the tile's samples */
    int32_t keys[ZT_FRAGMENT_ROOM];
    int32_t tags[ZT_FRAGMENT_ROOM];
    int count;
} zt_fragments;

/* On the line at `along`, a sliver's samples lie past at_centre + slope * along. Both count pixels
 * from the tile's centre. */
typedef struct zt_limit {
    float at_centre, slope;
} zt_limit;

/* Large triangles that are only a few pixels thick, waiting by component to be drawn together. */
typedef struct zt_slivers {
    _Alignas(64) int32_t edges[3][3][ZT_MOST_LANES]; /* at zero, and the steps in x and y */
    int32_t from_anchor[2][ZT_MOST_LANES];
    float level[ZT_MOST_LANES], slopes[2][ZT_MOST_LANES], level_range[2][ZT_MOST_LANES];
    int32_t tags[ZT_MOST_LANES];
    zt_limit limits[ZT_MOST_LANES][2][2]; /* the upper ones are negated */
    zt_rectangle pixels[ZT_MOST_LANES];   /* as if each ran along x */
    bool along_x[ZT_MOST_LANES];
    int count;
} zt_slivers;

/* A tile being rasterized. The sink's window is its region, in its own pixels. */
typedef struct zt_canvas {
    zt_sink sink;
    zt_tile tile;
    bool hiz;
    /* Of up to 16 triangles, the bits of those that need the alpha test; NULL if none can. */
    unsigned (*find_cutouts)(const zt_tile *tile, unsigned wanted, const int32_t tags[16]);

    /* No sample of a cell has a lesser key. It may be stale, which errs on the safe side. */
    _Alignas(64) int32_t farthest[ZT_TILE_CELLS][ZT_TILE_CELLS];
    zt_queue queues[ZT_CLASS_COUNT];
    zt_slivers slivers;
    zt_fragments fragments;
} zt_canvas;

typedef struct zt_patches {
    zt_patch depth, keys, instances, triangles;

} zt_patches;

typedef struct zt_raster_kernels {
    /* Transforms, culls and bins. The last few triangles wait in the binner for finish_binning. */
    void (*bin_run)(zt_binner *binner, const zt_placement *placement, const zt_run *run);
    void (*finish_binning)(zt_binner *binner);

    /* Where a box may draw and how near. Gives ZT_FATE_BINNED, or why it cannot draw at all. */
    zt_fate (*bound_box)(const zt_sink *sink, const zt_placement *placement, const float centre[3],
                         const float extent[3], zt_rectangle *pixels, int32_t *nearest_key);

    /* Compact triangles and slivers may wait in the canvas until finish_drawing. */
    void (*clear)(const zt_tile *tile);
    void (*draw_compact)(zt_canvas *canvas, const zt_compact *triangles, int count);
    zt_fate (*draw_large)(zt_canvas *canvas, const zt_large *triangle, bool filtered);
    void (*draw_hierarchy)(zt_canvas *canvas, const zt_placement *placement,
                           const zt_hierarchy *hierarchy);
    bool (*is_hidden)(zt_canvas *canvas, zt_rectangle pixels, int32_t nearest_key);
    void (*finish_drawing)(zt_canvas *canvas);

    /* Samples with ZT_EARLIER_TAG take their numbers from `earlier`, which may be `planes`. */
    void (*resolve)(const zt_tile *tile, bool perspective, const zt_numbering *numbering,
                    const zt_patches *earlier, const zt_patches *planes);
    void (*fill)(zt_patch plane, int width, int height, int32_t value);
} zt_raster_kernels;

#endif
