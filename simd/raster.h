/* What the rasterizer's kernels read and write, and their table.
 *
 * Triangles fall into two kinds by their own shape alone, so that a triangle has the same depths
 * whichever way it reaches a tile. A *compact* one has corners that fit 16 bits about any tile that
 * it touches, and stays in the lanes from transform to coverage. The rest are *large*: see large.h.
 */
#ifndef ZT_SIMD_RASTER_H
#define ZT_SIMD_RASTER_H

#include "simd/bins.h"
#include "simd/instance_tree.h"
#include "simd/large.h"
#include "simd/tile.h"

enum {
    /* A compact triangle spans fewer subpixels than this each way, and needs no clipping. */
    ZT_COMPACT_EXTENT = 62 * ZT_SUBPIXELS,
    /* Interpolation rounds a few times, so a sample's depth key may be a little nearer than that of
     * the triangle's nearest corner, but by less than this. */
    ZT_KEY_SLACK = 16
};

/* A compact triangle that touches a tile reaches at most its extent and a pixel beyond it. So its
 * corners fit 16 bits about the tile's centre, with a pixel to spare for rounding up. */
_Static_assert(ZT_COMPACT_EXTENT + (ZT_TILE_SIZE / 2 + 2) * ZT_SUBPIXELS <= 1 << 15,
               "16-bit corners");

/* Corners in subpixels from the view's origin, x in the low half and y in the high, each modulo
 * 2^16. Subtracting a tile's centre, also modulo 2^16, gives their true places in that tile. */
typedef struct zt_compact_triangle {
    int32_t corners[3], packed_id;
    float screen_z[3];
    int32_t padding; /* may hold anything */
} zt_compact_triangle;

/* What every cull needs to know. */
typedef struct zt_culler {
    const zt_frame_constants *constants;
    zt_view view;
    zt_scissor scissor;
    zt_counts *counts; /* NULL unless counting */
} zt_culler;

/* Compact triangles, an array for each component, waiting until they can fill the lanes. */
enum { ZT_QUEUE_LENGTH = 64, ZT_QUEUE_ROOM = ZT_QUEUE_LENGTH + ZT_MOST_LANES };

typedef struct zt_queue {
    _Alignas(64) int32_t corners[3][ZT_QUEUE_ROOM];
    int32_t screen_z[3][ZT_QUEUE_ROOM];
    int32_t packed_ids[ZT_QUEUE_ROOM];
    int count;
} zt_queue;

/* ---- The stream front end ---- */

/* A run of a mesh's triangles. */
typedef struct zt_run {
    const char *positions;
    size_t stride;
    uint32_t vertex_count;
    const void *indices; /* may be NULL */
    size_t index_stride; /* bytes from one triangle to the next; 0 without indices */
    bool short_indices;
    uint32_t first, count;
} zt_run;

typedef struct zt_binner {
    zt_culler culler;
    zt_bin_writer *writer;
    int32_t tile_bits, tile_columns;
    zt_queue queue;
    int32_t queued_tiles[ZT_QUEUE_ROOM];
} zt_binner;

/* ---- The back end ---- */

typedef enum zt_size_class {
    ZT_CLASS_SMALL,  /* at most 4x4 samples: drawn a triangle to a lane */
    ZT_CLASS_MEDIUM, /* drawn block by block, a sample to a lane */
    /* The same, but over 16 pixels. These are queued apart, because all the lanes of a vector
     * step for as long as its biggest box takes. */
    ZT_CLASS_WIDE,
    ZT_CLASS_THIN,  /* wide, but drawn as slivers */
    ZT_CLASS_ALPHA, /* of any size, with fragments that are shaded before they are merged */
    ZT_CLASS_COUNT
} zt_size_class;

/* Large triangles that are only a few pixels thick, waiting by component to be drawn together. */
typedef struct zt_slivers {
    _Alignas(64) int32_t words[ZT_LARGE_WORDS][2 * ZT_MOST_LANES]; /* of zt_large_triangle */
    int count;
} zt_slivers;

/* A tile's samples at one position in each pixel, while they are being drawn. With antialiasing a
 * tile has several such planes, which have nothing to do with planes in space. */
typedef struct zt_sample_plane {
    zt_tile tile;
    int32_t first_x, first_y; /* the tile's first sample, in subpixels from the view's origin */
    /* Hierarchical z. No sample of a cell has a lesser key. It may be stale, which is safe. */
    _Alignas(64) int32_t farthest[ZT_TILE_CELLS][ZT_TILE_CELLS];
    zt_fragment_list alpha_fragments;
} zt_sample_plane;

/* A floor or a wall that reaches behind the eye comes up in many tiles, and is clipped alike for
 * all of them. So a thread keeps its latest fans, each at a hash of its triangle's packed id. */
enum { ZT_KEPT_FAN_BITS = 7 };

typedef struct zt_kept_fans {
    int32_t packed_ids[1 << ZT_KEPT_FAN_BITS]; /* to be zeroed before each pass */
    zt_triangle_fan fans[1 << ZT_KEPT_FAN_BITS];
} zt_kept_fans;

/* A tile being rasterized. Its geometry is walked, transformed and set up once, and only coverage
 * and depth are found for each plane. */
typedef struct zt_tile_context {
    zt_culler culler; /* its scissor is the region, in the tile's own pixels, with all the planes */
    zt_scissor image; /* all of the frame's samples */
    bool hiz;
    bool touched; /* a sample may have been written */
    int plane_count;
    /* The subpixels within a pixel that the planes' samples range over. */
    int32_t least_offset[2], greatest_offset[2];
    zt_queue queues[ZT_CLASS_COUNT];
    zt_slivers slivers;
    zt_sample_plane planes[ZT_MOST_POSITIONS];
    zt_kept_fans kept;
} zt_tile_context;

/* Hierarchical z as it stands at one moment, in a form that tests a triangle with one look-up. For
 * each side of 1, 2 and 3 cells, and then for each cell row by row, it holds the least key of any
 * plane in the square of that side which starts at the cell. */
enum { ZT_FAR_SIDES = 3 };

typedef struct zt_far_keys {
    int32_t keys[ZT_FAR_SIDES * ZT_TILE_CELLS * ZT_TILE_CELLS + 1]; /* a load reads a word more */
} zt_far_keys;

typedef struct zt_subimages {
    zt_subimage depth, keys, instances, triangles;
} zt_subimages;

typedef struct zt_raster_kernels {
    /* Transforms, culls and bins. The last few triangles wait in the binner for finish_binning. */
    void (*bin_run)(zt_binner *binner, const zt_instance_transform *transform, const zt_run *run);
    void (*finish_binning)(zt_binner *binner);

    /* For the methods that draw in a given order. The first is bin_run with a rank in place of each
     * triangle's depth; `ranks` is readable in whole vectors, and a rank of 0 is not drawn. The
     * second sets up the run's first triangle as if it were large, whatever its size. */
    void (*bin_ranked_run)(zt_binner *binner, const zt_instance_transform *transform,
                           const zt_run *run, const uint32_t *ranks);
    void (*set_up_ranked)(const zt_culler *culler, const zt_instance_transform *transform,
                          const zt_run *run, uint32_t rank, zt_triangle_fan *fan);

    /* Where a box may draw and how near. Gives ZT_OUTCOME_BINNED if it may draw, and so is to be
     * binned, or else why it cannot. */
    zt_outcome (*bound_box)(const zt_culler *culler, const zt_instance_transform *transform,
                            const float centre[3], const float extent[3], zt_rectangle *pixels,
                            int32_t *nearest_key);

    /* The same for a node's children. Lists those that may draw, and returns how many they are. */
    int (*project_tree_node)(const zt_culler *culler, const zt_tree_node *node,
                             zt_projected_children *children, uint8_t near_to_far[ZT_NODE_WIDTH]);

    /* Compact triangles and slivers may wait in the context until finish_drawing. draw_compact
     * drops what lies behind `far`, unless that is NULL. */
    void (*clear)(const zt_tile *tile);
    void (*draw_compact)(zt_tile_context *context, const zt_compact_triangle *triangles, int count,
                         const zt_far_keys *far);
    void (*find_far_keys)(zt_tile_context *context, zt_far_keys *far);
    zt_outcome (*draw_large)(zt_tile_context *context, const zt_large_triangle *triangle);
    void (*draw_hierarchy)(zt_tile_context *context, const zt_instance_transform *transform,
                           const zt_hierarchy *hierarchy);
    void (*draw_compact_clusters)(zt_tile_context *context, const zt_instance_transform *transform,
                                  const zt_hierarchy *hierarchy, const uint32_t *offsets, int count,
                                  int known);
    bool (*is_hidden)(zt_tile_context *context, zt_rectangle pixels, int32_t nearest_key);
    void (*finish_drawing)(zt_tile_context *context);

    /* For the priority method, which keeps only the fragments that lie in a piece of a triangle.
     * The first appends a triangle's fragments in one row of cells to a plane's alpha fragments,
     * and the second merges and empties that list. */
    zt_outcome (*list_large)(zt_tile_context *context, zt_sample_plane *plane,
                             const zt_large_triangle *triangle, int row);
    void (*merge_alpha_fragments)(const zt_tile *tile, zt_fragment_list *fragments);

    /* Samples with ZT_EARLIER_PACKED_ID take their ids from `earlier`, which may be `images`.
     */
    void (*resolve)(const zt_tile *tile, bool perspective, const zt_id_table *id_table,
                    const zt_subimages *earlier, const zt_subimages *images);
    void (*fill)(zt_subimage image, int width, int height, int32_t value);
} zt_raster_kernels;

#endif
