/* One round of the rasterizer: the front ends fill the bins, and then tiles are drawn from them. A
 * frame takes several if its triangles overflow the bins' budget or its packed ids run out. */
#ifndef ZT_RASTER_PASS_H
#define ZT_RASTER_PASS_H

#include "base/cancellation.h"
#include "raster/bins.h"
#include "raster/constants.h"
#include "raster/recorder.h"
#include "raster/samples.h"
#include "scene/index/index.h"

/* Some consecutive triangles, among all those of the scene. */
typedef struct zt_triangle_range {
    uint64_t first, end;
} zt_triangle_range;

typedef struct zt_pass {
    const zt_raster_kernels *kernels;
    const zt_scene *scene;
    zt_culler culler; /* over the whole image, and not counting */
    zt_bin_store *store;
    zt_recorder *recorders; /* for each thread */
    zt_stop *stop;
    bool hiz;
    bool streams_all; /* even the meshes that are prepared */
    zt_instance_range range;
    const zt_range_index *index; /* of the range; NULL if it streams all */

    /* The streamed triangles that have yet to be binned: all from `next_triangle` on, and for each
     * writer those that it was on when the bins overflowed. */
    _Atomic uint64_t next_triangle;
    uint64_t end_triangle;
    zt_triangle_range *unfinished;
    uint64_t streamed_triangles; /* in the range */
} zt_pass;

/* The pass's culler, counting the triangles that a thread bins if its recorder asks for that. */
static inline zt_culler zt_binning_culler(const zt_pass *pass, int thread) {
    zt_culler culler = pass->culler;
    culler.counts = zt_if_counting(&pass->recorders[thread], &pass->recorders[thread].triangles);
    return culler;
}

/* ---- instances.c ---- */

typedef struct zt_binned_instance {
    _Alignas(ZT_LEAST_RECORD_BYTES) zt_rectangle pixels;
    int32_t nearest_key;
    uint32_t instance : 29;
    uint32_t few_clusters : 3; /* how many, if it is just a few compact ones; otherwise 0 */
    const zt_hierarchy *hierarchy;
} zt_binned_instance;

/* Bins those of the range's prepared instances that are in view. */
void zt_bin_instances(const zt_pass *pass);

/* ---- stream.c ---- */

enum { ZT_LONGEST_RUN = 8192 };

zt_run zt_run_of(const zt_scene *scene, size_t instance, uint32_t first, uint32_t count);

/* What is done with each run. This is a callback so that the methods which draw in a given order,
 * and of which the rasterizer knows nothing, can share its way of dealing runs out to threads. */
typedef struct zt_run_binner {
    void (*bin)(const void *context, zt_binner *binner, const zt_instance_transform *transform,
                const zt_run *run);
    const void *context;
} zt_run_binner;

/* Starts on the range's streamed triangles. */
void zt_begin_stream(zt_pass *pass);

/* Bins streamed triangles until they or the budget run out; with `other` NULL, for the z-buffer.
 * Returns false if the bins overflowed before any run was finished. */
bool zt_bin_stream(zt_pass *pass, const zt_run_binner *other);
bool zt_stream_is_done(const zt_pass *pass);

/* ---- draw.c ---- */

/* Records are sorted this many at a time, which keeps the scratch fixed. */
enum { ZT_SORT_BATCH = 4096 };

/* One thread's working memory for drawing a tile, zeroed at first. */
typedef struct zt_tile_scratch {
    zt_tile_context context;
    const void *records[ZT_SORT_BATCH];
    uint64_t keys[ZT_SORT_BATCH], spare_keys[ZT_SORT_BATCH];
    size_t count;
} zt_tile_scratch;

/* Makes a context ready to draw a tile's samples at `count` positions. */
void zt_open_context(zt_tile_context *context, const zt_culler *image, const zt_tile *tiles,
                     int count);

/* Draws a tile's samples at `count` positions. It is called inside a raster stage of the thread's
 * recorder, which it may follow with a walk stage. */
void zt_draw_tile(const zt_pass *pass, zt_tile_scratch *scratch, int thread, const zt_tile *tiles,
                  int count);

#endif
