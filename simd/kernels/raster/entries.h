/* The functions that the rasterizer's kernel files offer to the table and to each other. */
#ifndef ZT_KERNELS_RASTER_ENTRIES_H
#define ZT_KERNELS_RASTER_ENTRIES_H

#include "simd/kernels/alpha.h"
#include "simd/raster.h"

/* stream.c */
void PER_ISA(bin_run)(zt_binner *binner, const zt_instance_transform *transform, const zt_run *run);
void PER_ISA(finish_binning)(zt_binner *binner);

/* ranked.c */
void PER_ISA(bin_ranked_run)(zt_binner *binner, const zt_instance_transform *transform,
                             const zt_run *run, const uint32_t *ranks);
void PER_ISA(set_up_ranked)(const zt_culler *culler, const zt_instance_transform *transform,
                            const zt_run *run, uint32_t rank, zt_triangle_fan *fan);

/* walk.c */
zt_outcome PER_ISA(bound_box)(const zt_culler *culler, const zt_instance_transform *transform,
                              const float centre[3], const float extent[3], zt_rectangle *pixels,
                              int32_t *nearest_key);
void PER_ISA(draw_hierarchy)(zt_tile_context *context, const zt_instance_transform *transform,
                             const zt_hierarchy *hierarchy);

/* instances.c */
int PER_ISA(project_tree_node)(const zt_culler *culler, const zt_tree_node *node,
                               zt_projected_children *children, uint8_t near_to_far[ZT_NODE_WIDTH]);

/* compact_clusters.c. A cluster is compact if its box shows that all its triangles are. The first
 * `count` of a list of offsets are drawn, while as many of the rest, up to `known`, are fetched. */
enum { CLUSTER_BATCH = 8 };

void PER_ISA(draw_compact_clusters)(zt_tile_context *context,
                                    const zt_instance_transform *transform,
                                    const zt_hierarchy *hierarchy, const uint32_t *offsets,
                                    int count, int known);

/* any_cluster.c */
void PER_ISA(draw_any_cluster)(zt_tile_context *context, const zt_instance_transform *transform,
                               const zt_cluster *cluster);

/* queue.c. Unless told to flush it, draw_queue leaves what does not fill a vector. */
void PER_ISA(draw_compact)(zt_tile_context *context, const zt_compact_triangle *triangles,
                           int count, const zt_far_keys *far);
void PER_ISA(draw_queue)(zt_tile_context *context, zt_size_class size_class, bool flush);
void PER_ISA(finish_drawing)(zt_tile_context *context);

/* small.c and medium.c. Each draws the first `count` triangles of a queue. */
void PER_ISA(draw_small)(zt_tile_context *context, int count);
void PER_ISA(draw_medium)(zt_tile_context *context, zt_size_class size_class, int count);

/* large.c */
zt_outcome PER_ISA(draw_large)(zt_tile_context *context, const zt_large_triangle *triangle);
zt_outcome PER_ISA(draw_by_cells)(zt_tile_context *context, const zt_large_triangle *triangle,
                                  bool alpha);
zt_outcome PER_ISA(list_large)(zt_tile_context *context, zt_sample_plane *plane,
                               const zt_large_triangle *triangle, int row);

/* sliver.c. The first draws a vector of the context's large slivers, or as many as there are. The
 * second draws the first `count` triangles of the thin class. */
void PER_ISA(draw_slivers)(zt_tile_context *context);
void PER_ISA(draw_compact_slivers)(zt_tile_context *context, int count);

/* hiz.c */
void PER_ISA(find_far_keys)(zt_tile_context *context, zt_far_keys *far);
bool PER_ISA(is_hidden)(zt_tile_context *context, zt_rectangle pixels, int32_t nearest_key);

/* resolve.c */
void PER_ISA(clear)(const zt_tile *tile);
void PER_ISA(resolve)(const zt_tile *tile, bool perspective, const zt_id_table *id_table,
                      const zt_subimages *earlier, const zt_subimages *images);
void PER_ISA(fill)(zt_subimage image, int width, int height, int32_t value);

/* A tile's centre pixel, and its offset among the tile's samples. */
enum { TILE_CENTRE = ZT_TILE_SIZE / 2, CENTRE_OFFSET = TILE_CENTRE * ZT_TILE_STRIDE + TILE_CENTRE };

#define RARELY(condition) __builtin_expect(!!(condition), 0)

LANE_INLINE void count_outcome(zt_counts *counts, zt_outcome outcome, unsigned lanes) {
    counts->outcomes[outcome] += (uint64_t)count_bits(lanes);
}

/* The depth test and the tie rule, for samples that lie scattered over a tile. */
LANE_INLINE void merge_samples(int64_t *tile_samples, const int32_t *offsets,
                               const int64_t *samples, int count) {
    _Pragma("GCC unroll 4") for (size_t i = 0; i < (size_t)count; i++) {
        int64_t *old = tile_samples + (uint32_t)offsets[i];
        *old = samples[i] > *old ? samples[i] : *old;
    }
}

/* One lane of a vector in memory, in every lane. */
LANE_INLINE vint broadcast(const void *vector, size_t lane) {
    int32_t value;
    memcpy(&value, (const char *)vector + lane * sizeof value, sizeof value);
    return ints(value);
}

LANE_INLINE vfloat broadcast_float(const vfloat *vector, size_t lane) {
    return bits_float(broadcast(vector, lane));
}

LANE_INLINE vint least_of_three(const vint v[3]) { return min_ints(min_ints(v[0], v[1]), v[2]); }
LANE_INLINE vint greatest_of_three(const vint v[3]) { return max_ints(max_ints(v[0], v[1]), v[2]); }

LANE_INLINE void prefetch_lines(const void *memory, int lines) {
    UNROLLED_FOR (int line = 0; line < lines; line++)
        __builtin_prefetch((const char *)memory + 64 * line);
}

enum { NODE_LINES = sizeof(zt_node) / 64, CLUSTER_LINES = 9 };

LANE_INLINE vpair pairs(int32_t x, int32_t y) {
    return bits_pair(ints((x & 0xFFFF) | (int32_t)((uint32_t)y << 16)));
}

#endif
