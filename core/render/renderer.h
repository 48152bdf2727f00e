/* A renderer: its settings, the memory that it keeps between frames, and the frame in progress. */
#ifndef ZT_RENDER_RENDERER_H
#define ZT_RENDER_RENDERER_H

#include "methods/raycast/raycast.h"
#include "raster/pass.h"
#include "render/occlusion.h"
#include "render/schedule.h"
#include "render/shader.h"

/* One thread's memory for the tile that it is on. */
typedef struct zt_workspace {
    zt_easel *easel;
    zt_scratch samples; /* a tile's worth, or with blending one for each position and a spare */
    zt_scratch numbers; /* a surface's two planes for each position */
    zt_scratch seen;    /* for counting the triangles that are visible */
} zt_workspace;

struct zt_renderer {
    zt_renderer_desc desc;
    const zt_kernels *kernels;
    zt_workspace *workspaces;
    zt_recorder *recorders;
    zt_bins bins;
    zt_schedule schedule;
    zt_scratch saved_samples, saved_numbers, saved_spans; /* of tiles, between passes */
    zt_raycaster *raycaster;
    zt_shader *shader;
    zt_occlusion occlusion;
    zt_profile profile;
    zt_scratch events;
};

typedef struct zt_frame {
    zt_renderer *renderer;
    zt_viewing viewing;
    zt_images images; /* with their strides filled in */
    zt_grid grid;
    zt_pattern pattern;
    bool casts_rays;
    bool shades_color, shades_geometry;
    bool peels; /* colour is wanted of a scene with blended materials */

    zt_pass pass;
    bool saves_tiles; /* there is more than one pass */
    bool last_pass;
} zt_frame;

/* For tests, which have a table of their own. */
zt_status zt_renderer_create_with(const zt_renderer_desc *desc, const zt_kernels *kernels,
                                  zt_renderer **renderer, zt_error *error);

/* check.c. Each copies its argument with the defaults filled in. */
zt_status zt_check_frame(const zt_frame_desc *desc, zt_frame_desc *checked, zt_error *error);
zt_status zt_check_images(const zt_images *images, const zt_frame_desc *frame, zt_images *checked,
                          zt_error *error);

/* tiles.c. The first two give false if memory runs out. */
bool zt_reserve_workspaces(zt_frame *frame);
bool zt_reserve_saved_tiles(zt_frame *frame);
void zt_draw_jobs(zt_frame *frame);

/* profile.c. zt_finish_profile gives false if memory ran out. */
void zt_start_profile(zt_renderer *renderer, zt_measure measure);
void zt_count_visible(zt_recorder *recorder, zt_workspace *workspace, const zt_surface *surface);
bool zt_finish_profile(zt_renderer *renderer);

#endif
