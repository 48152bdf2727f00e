/* Occlusion queries. A box could be visible if its nearest depth is no farther than what the last
 * frame saw in some pixel that the box touches. As in hierarchical z, whole cells are tested first,
 * and their pixels only where that does not settle it. */
#include "render/occlusion.h"

#include "base/parallel.h"
#include "raster/samples.h"

enum { BOXES_PER_TASK = 256 };

static int cells_across(int pixels) { return (pixels + ZT_CELL_SIZE - 1) / ZT_CELL_SIZE; }

static int32_t *pixel_row(const zt_occlusion *occlusion, int y) {
    return (int32_t *)occlusion->pixels.memory + (ptrdiff_t)y * occlusion->constants.view.width;
}

static int32_t *cell_at(const zt_occlusion *occlusion, int x, int y) {
    return (int32_t *)occlusion->cells.memory +
           y / ZT_CELL_SIZE * cells_across(occlusion->constants.view.width) + x / ZT_CELL_SIZE;
}

bool zt_occlusion_begin(zt_occlusion *occlusion, const zt_frame_constants *constants) {
    const zt_view *view = &constants->view;
    occlusion->constants = *constants;
    return zt_scratch_reserve(&occlusion->pixels, (size_t)view->width * (size_t)view->height,
                              sizeof(int32_t)) &&
           zt_scratch_reserve(&occlusion->cells,
                              (size_t)cells_across(view->width) *
                                  (size_t)cells_across(view->height),
                              sizeof(int32_t));
}

void zt_occlusion_release(zt_occlusion *occlusion) {
    zt_scratch_release(&occlusion->pixels);
    zt_scratch_release(&occlusion->cells);
}

/* The least depth key in the cell that starts at (left, top), among the pixels within `bounds`. */
static int32_t farthest_in_cell(const zt_occlusion *occlusion, zt_rectangle bounds, int left,
                                int top) {
    const zt_rectangle part =
        zt_intersection(bounds, (zt_rectangle){left, top, left + ZT_CELL_SIZE, top + ZT_CELL_SIZE});
    int32_t farthest = INT32_MAX;
    for (int y = part.top; y < part.bottom; y++) {
        const int32_t *keys = pixel_row(occlusion, y);
        for (int x = part.left; x < part.right; x++)
            farthest = keys[x] < farthest ? keys[x] : farthest;
    }
    return farthest;
}

static void update_cells(zt_occlusion *occlusion, zt_rectangle pixels) {
    for (int y = pixels.top; y < pixels.bottom; y += ZT_CELL_SIZE)
        for (int x = pixels.left; x < pixels.right; x += ZT_CELL_SIZE)
            *cell_at(occlusion, x, y) = farthest_in_cell(occlusion, pixels, x, y);
}

void zt_occlusion_keep(zt_occlusion *occlusion, const zt_scene *scene, const zt_tile *tile,
                       const zt_id_plane *ids, bool first_position) {
    const int width = ids->width;
    for (int y = 0; y < ids->height; y++) {
        const int64_t *samples =
            tile->samples + (tile->region.top + y) * ZT_TILE_STRIDE + tile->region.left;
        int32_t *keys = pixel_row(occlusion, ids->y + y) + ids->x;
        for (int x = 0; x < width; x++) {
            const int32_t key = (int32_t)(samples[x] >> 32);
            keys[x] = first_position || key < keys[x] ? key : keys[x];
        }
        /* A blended surface hides nothing. */
        for (int x = 0; scene->blended_instances && x < width; x++) {
            const int at = y * ZT_TILE_SIZE + x, instance = ids->instances[at];
            if (instance >= 0 && zt_has_alpha_mode(scene->kernel_instances[instance].mesh,
                                                   (uint32_t)ids->triangles[at], ZT_BLENDED_BIT))
                keys[x] = 0;
        }
    }
    update_cells(occlusion, zt_moved(tile->region, tile->x, tile->y));
}

void zt_occlusion_keep_nothing(zt_occlusion *occlusion, zt_rectangle pixels) {
    for (int y = pixels.top; y < pixels.bottom; y++)
        memset(pixel_row(occlusion, y) + pixels.left, 0,
               (size_t)(pixels.right - pixels.left) * sizeof(int32_t));
    update_cells(occlusion, pixels);
}

typedef struct query_list {
    const zt_occlusion *occlusion;
    const zt_raster_kernels *kernels;
    zt_culler culler;
    const zt_bounds *boxes;
    size_t count;
    bool *answers;
} query_list;

static bool could_show(const query_list *queries, const zt_bounds *box) {
    const zt_vector low = zt_vector_of(box->min), high = zt_vector_of(box->max);
    if (low.x > high.x || low.y > high.y || low.z > high.z)
        return false;
    /* What is in the box has rounding errors of its own, in a mesh space that is not known here, so
     * the box grows by more than those come to. */
    const zt_vector middle = zt_scale(zt_add(low, high), 0.5),
                    half = zt_scale(zt_subtract(high, low), 0.5);
    const zt_frame_constants *constants = &queries->occlusion->constants;
    const double margin =
        1e-5 * (zt_length(half) + zt_length(zt_transform_point(constants->pose, middle)));
    if (!(margin < 1e25))
        return true;
    const float centre[3] = {0, 0, 0};
    const float extent[3] = {(float)(half.x + margin), (float)(half.y + margin),
                             (float)(half.z + margin)};
    zt_instance_transform transform;
    zt_place_matrix(constants,
                    (const double[12]){1, 0, 0, middle.x, 0, 1, 0, middle.y, 0, 0, 1, middle.z},
                    &transform);
    zt_bound_errors(centre, extent, &transform);
    zt_rectangle pixels;
    int32_t nearest_key;
    if (queries->kernels->bound_box(&queries->culler, &transform, centre, extent, &pixels,
                                    &nearest_key) != ZT_OUTCOME_BINNED)
        return false;
    for (int y = pixels.top & -ZT_CELL_SIZE; y < pixels.bottom; y += ZT_CELL_SIZE)
        for (int x = pixels.left & -ZT_CELL_SIZE; x < pixels.right; x += ZT_CELL_SIZE)
            if (*cell_at(queries->occlusion, x, y) <= nearest_key &&
                farthest_in_cell(queries->occlusion, pixels, x, y) <= nearest_key)
                return true;
    return false;
}

static void query_some(void *context, size_t task, int thread) {
    (void)thread;
    const query_list *queries = context;
    for (size_t i = task * BOXES_PER_TASK; i < queries->count && i < (task + 1) * BOXES_PER_TASK;
         i++)
        queries->answers[i] = could_show(queries, &queries->boxes[i]);
}

void zt_occlusion_query(const zt_occlusion *occlusion, const zt_raster_kernels *kernels,
                        int threads, const zt_bounds *boxes, size_t count, bool *could_be_visible) {
    /* A box counts at every pixel that it touches, wherever in them the samples were. */
    const zt_offset corners[2] = {{-1, -1}, {ZT_SUBPIXELS, ZT_SUBPIXELS}};
    const zt_view *view = &occlusion->constants.view;
    const zt_scissor scissor =
        zt_make_scissor(view, 0, 0, (zt_rectangle){0, 0, view->width, view->height}, corners, 2);
    query_list queries = {occlusion, kernels, {.view = *view, .scissor = scissor},
                          boxes,     count,   NULL};
    queries.answers = could_be_visible;
    zt_parallel_for(threads, (count + BOXES_PER_TASK - 1) / BOXES_PER_TASK, query_some, &queries);
}
