/* The functions that the rasterizer's kernel files offer to the table and to each other. */
#ifndef ZT_KERNELS_RASTER_ENTRIES_H
#define ZT_KERNELS_RASTER_ENTRIES_H

#include "simd/isa.h"
#include "simd/lanes.h"
#include "simd/raster.h"

/* stream.c */
void PER_ISA(bin_run)(zt_binner *binner, const zt_placement *placement, const zt_run *run);
void PER_ISA(finish_binning)(zt_binner *binner);

/* walk.c */
zt_fate PER_ISA(bound_box)(const zt_sink *sink, const zt_placement *placement,
                           const float centre[3], const float extent[3], zt_rectangle *pixels,
                           int32_t *nearest_key);
void PER_ISA(draw_hierarchy)(zt_canvas *canvas, const zt_placement *placement,
                             const zt_hierarchy *hierarchy);

/* cluster.c. A cluster is compact if its box shows that all its triangles are. The first `count` of
 * a list are drawn, while as many of the rest, up to `known`, are fetched. */
typedef struct cluster_entry {
    uint32_t offset;
    uint16_t vertex_count, triangle_count;
} cluster_entry;

enum { CLUSTER_BATCH = 8 };

void PER_ISA(draw_compact_clusters)(zt_canvas *canvas, const zt_placement *placement,
                                    const zt_hierarchy *hierarchy, const cluster_entry *list,
                                    int count, int known);
void PER_ISA(draw_any_cluster)(zt_canvas *canvas, const zt_placement *placement,
                               const zt_hierarchy *hierarchy, cluster_entry entry);

/* compact.c. Unless told to empty it, draw_queue leaves what does not fill a vector. */
void PER_ISA(draw_compact)(zt_canvas *canvas, const zt_compact *triangles, int count);
void PER_ISA(draw_queue)(zt_canvas *canvas, zt_size_class size_class, bool empty);
void PER_ISA(finish_drawing)(zt_canvas *canvas);

/* large.c */
zt_fate PER_ISA(draw_large)(zt_canvas *canvas, const zt_large *triangle, bool filtered);

/* sliver.c */
void PER_ISA(draw_slivers)(zt_canvas *canvas);

/* fragments.c */
void PER_ISA(merge_fragments)(zt_canvas *canvas, bool filtered);

/* hiz.c */
bool PER_ISA(is_hidden)(zt_canvas *canvas, zt_rectangle pixels, int32_t nearest_key);

/* resolve.c */
void PER_ISA(clear)(const zt_tile *tile);
void PER_ISA(resolve)(const zt_tile *tile, bool perspective, const zt_numbering *numbering,
                      const zt_patches *earlier, const zt_patches *planes);
void PER_ISA(fill)(zt_patch plane, int width, int height, int32_t value);

enum { TILE_CENTRE = ZT_TILE_SIZE / 2 };

#define RARELY(condition) __builtin_expect(!!(condition), 0)

LANE_INLINE void count_fate(zt_tally *tally, zt_fate fate, unsigned lanes) {
    tally->fates[fate] += (uint64_t)count_bits(lanes);
}

LANE_INLINE void prefetch_lines(const void *memory, int lines) {
    UNROLLED for (int line = 0; line < lines; line++)
        __builtin_prefetch((const char *)memory + 64 * line);
}

enum { NODE_LINES = sizeof(zt_node) / 64, CLUSTER_LINES = 10 };

LANE_INLINE vpair pairs(int32_t x, int32_t y) {
    return bits_pair(ints((x & 0xFFFF) | (int32_t)((uint32_t)y << 16)));
}

#endif
