/* The tile tasks of a pass: tiles, split where they are too heavy, with the heavy ones first and
 * the empty ones in between. */
#ifndef ZT_RENDER_SCHEDULE_H
#define ZT_RENDER_SCHEDULE_H

#include "methods/raycast/raycast.h"
#include "raster/bins.h"

typedef struct zt_tile_task {
    int tile;
    zt_rectangle pixels; /* of the image, inside that tile */
    bool has_work;
} zt_tile_task;

typedef struct zt_schedule {
    zt_tile_task *tasks;
    size_t count;
    zt_scratch weights, words, room;
} zt_schedule;

/* False if memory runs out. */
bool zt_schedule_bins(zt_schedule *schedule, const zt_bins *bins, int threads);
bool zt_schedule_rays(zt_schedule *schedule, const zt_grid *grid, int threads,
                      const zt_raycaster *raycaster);

void zt_schedule_release(zt_schedule *schedule);

#endif
