/* A renderer: its settings, the memory that it keeps between frames, and the frame in progress. */
#ifndef ZT_RENDER_RENDERER_H
#define ZT_RENDER_RENDERER_H

#include "methods/ordered/ordered.h"
#include "methods/raycast/raycast.h"
#include "render/occlusion.h"
#include "render/schedule.h"
#include "render/shader.h"
#include "render/sun.h"

/* One thread's memory for the tile that it is on. */
typedef struct zt_workspace {
    zt_tile_scratch *scratch;
    zt_scratch samples;   /* a tile's worth for each position, and a spare */
    zt_rectangle cleared; /* a part of each position's samples that is known to be empty */
    zt_scratch id_plane;
    zt_scratch id_pages;       /* for zt_renumber_samples */
    zt_scratch layers, blends; /* with blending: the list, and a blend plane for each sample */
    zt_scratch seen;           /* for counting the triangles that are visible */
} zt_workspace;

/* Every tile's samples, between the passes of a frame that has several. */
typedef struct zt_saved_tiles {
    zt_scratch samples;
    zt_scratch ranges; /* for each tile, the first instance of the range last drawn there */
    zt_scratch ids;    /* of the samples of earlier ranges */
} zt_saved_tiles;

struct zt_renderer {
    zt_bin_store bins;
    zt_renderer_desc desc;
    bool insists; /* its threads were asked for by number, so a busy machine takes none away */
    int last_width, last_height; /* of the previous frame */
    const zt_kernels *kernels;
    zt_workspace *workspaces;
    zt_recorder *recorders;
    zt_triangle_range *unfinished; /* for each thread: see zt_pass */
    size_t bin_bytes;         /* what the bins may take: the budget, or what a frame has needed */
    size_t single_pass_bytes; /* the same, for frames that cannot take several passes */
    int layer_capacity;       /* tests make it smaller */
    zt_schedule schedule;
    zt_saved_tiles saved;
    zt_raycaster *raycaster;
    zt_shader *shader;
    zt_shadows shadows;
    zt_occlusion occlusion;
    zt_profile profile;
    zt_scratch events;
    zt_scratch effects, solids; /* for zt_apply_effects: the passes' memory, and its own images */
};

/* A sunlit picture takes the first three kinds of frame, in this order: see sunlit.c. The last is
 * the camera's view of what would cast a shadow, for the effects. */
typedef enum zt_purpose {
    ZT_FOR_SURVEY,
    ZT_FOR_SHADOW_MAP,
    ZT_FOR_PICTURE,
    ZT_FOR_EFFECTS
} zt_purpose;

typedef struct zt_frame {
    zt_purpose purpose;
    zt_renderer *renderer;
    const zt_scene *scene;
    zt_frame_desc desc; /* checked, with its defaults filled in */
    zt_images images;   /* with their strides filled in */
    zt_frame_constants constants;
    zt_grid grid;
    zt_pattern pattern;
    bool casts_rays, draws_in_order;
    bool shades_color, shades_geometry;
    bool blends;           /* colour is wanted of a scene with blended materials */
    unsigned alpha_tested; /* the scene's alpha modes whose fragments may be holes */

    zt_stop stop;
    zt_pass pass;
    zt_ordering ordering;
    bool saves_tiles; /* there is more than one pass */
    bool last_pass;
} zt_frame;

/* For tests, which have a table of their own. */
zt_status zt_renderer_create_with(const zt_renderer_desc *desc, const zt_kernels *kernels,
                                  zt_renderer **renderer, zt_error *error);

/* render.c. Draws a frame of which only the purpose, renderer, scene, descriptor and images are
 * set.
 */
zt_status zt_draw_frame(zt_frame *frame, zt_error *error);

/* sunlit.c. The same for a picture whose colours the sun lights. */
zt_status zt_draw_sunlit_frame(zt_frame *picture, zt_error *error);

/* check.c. Each copies its argument with the defaults filled in. */
zt_status zt_check_frame(const zt_frame_desc *desc, zt_frame_desc *checked, zt_error *error);
zt_status zt_check_images(const zt_images *images, const zt_frame_desc *frame, zt_images *checked,
                          zt_error *error);

/* Fills in one image's stride. */
zt_status zt_check_image(const char *name, zt_image *image, int width, size_t pixel_bytes,
                         zt_error *error);

/* tiles.c and saved_tiles.c. The first two give false if memory runs out. */
bool zt_reserve_workspaces(zt_frame *frame);
bool zt_reserve_saved_tiles(zt_frame *frame);
void zt_run_tile_tasks(zt_frame *frame);

/* profile.c. zt_finish_profile gives false if memory ran out. */
void zt_start_profile(zt_renderer *renderer, zt_measure measure);
/* Makes the frame begin earlier, and counts the time that this adds as the order stage. */
void zt_backdate_profile(zt_renderer *renderer, double begin_ms);
void zt_count_visible(zt_recorder *recorder, zt_workspace *workspace, const zt_id_plane *ids,
                      int position);
bool zt_finish_profile(zt_renderer *renderer);

#endif
