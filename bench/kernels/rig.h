/* What a kernel needs around it. The renderer draws the input once, and so leaves its bins full. */
#ifndef BENCH_KERNELS_RIG_H
#define BENCH_KERNELS_RIG_H

#include "kernels/cases.h"
#include "render/renderer.h"

enum { TILE_PIXELS = ZT_TILE_SIZE * ZT_TILE_SIZE, BOX_COUNT = 4096 };

typedef struct box_query {
    zt_rectangle pixels;
    int32_t nearest_key;
} box_query;

struct kernel_rig {
    zt_tile_context context;
    zt_binner binner;
    _Alignas(64) int64_t samples[ZT_TILE_SIZE * ZT_TILE_STRIDE];
    struct {
        int32_t instances[TILE_PIXELS], triangles[TILE_PIXELS];
        int32_t values[TILE_PIXELS]; /* depths, colours or answers */
    } output;
    box_query boxes[BOX_COUNT];
    struct {
        int32_t colors[TILE_PIXELS];
        float depths[TILE_PIXELS], normals[TILE_PIXELS][3];
    } finished; /* the images that the effects start from */

    float (*positions)[3];
    uint32_t *indices;
    zt_mesh *mesh;
    zt_scene *scene;
    zt_renderer *renderer;
    const zt_raster_kernels *kernels;
    zt_frame_constants constants;
    zt_instance_transform transform;
    zt_frame_desc frame;
    zt_images images;
    zt_culler culler; /* over the whole image, and counting only while the rig is being tried */
    uint64_t random;
    bool drawn; /* the tile, for kernels that only read it */
};

/* From `least` up to `most`. */
double next_random(kernel_rig *rig, double least, double most);

#endif
