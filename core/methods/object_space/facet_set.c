/* Gathering the facets in view. */
#include "methods/object_space/facet_set.h"

#include "base/parallel.h"
#include "methods/object_space/limits.h"

#include <stdlib.h>

enum { BATCH = 2048 };

/* This is twice as far as the rasterizer's snapping can move a vertex along an axis. */
#define SNAPPING_PIXELS (1.0 / 256)

/* An edge-on facet gets this width, which is enough for a plane but far less than snapping adds. */
#define WIDENED_PIXELS 1e-3

_Static_assert(ZT_MAX_FACETS < INT32_MAX / ZT_CLIPPED_CORNERS, "corners are numbered in 32 bits");

static zt_vector farthest_corner(zt_facet facet, zt_vector from) {
    zt_vector farthest = from;
    for (size_t i = 0; i < facet.count; i++)
        if (zt_image_length((zt_segment){from, facet.corners[i]}) >
            zt_image_length((zt_segment){from, farthest}))
            farthest = facet.corners[i];
    return farthest;
}

/* Replaces an edge-on facet by a thin triangle between its two ends. */
static size_t widen(zt_vector *corners, size_t count) {
    const zt_facet facet = {corners, count};
    zt_segment spine = {.from = farthest_corner(facet, corners[0])};
    spine.to = farthest_corner(facet, spine.from);
    if (zt_image_length(spine) < WIDENED_PIXELS)
        spine.to = zt_add(spine.from, (zt_vector){WIDENED_PIXELS, 0, 0});
    const zt_vector d = zt_scale(zt_direction(spine), WIDENED_PIXELS / zt_image_length(spine));
    corners[0] = spine.from;
    corners[1] = spine.to;
    corners[2] = zt_add(zt_point_at(spine, 0.5), (zt_vector){-d.y, d.x, 0});
    return 3;
}

static bool box_holds_a_centre(zt_facet facet) {
    const zt_box box = zt_box_around(facet, SNAPPING_PIXELS);
    return ceil(box.min[0] - 0.5) <= box.max[0] - 0.5 && ceil(box.min[1] - 0.5) <= box.max[1] - 0.5;
}

typedef struct batch_start {
    size_t record, corner;
} batch_start;

typedef struct gathering {
    zt_facet_set *set;
    const zt_scene *scene;
    const zt_frustum *frustum;
    batch_start *starts;
} gathering;

static size_t make_facet(const gathering *work, zt_triangle_reader *reader, size_t triangle,
                         zt_vector corners[ZT_CLIPPED_CORNERS]) {
    zt_vector in_camera[3];
    (void)zt_read_triangle(reader, triangle, in_camera);
    const zt_facet facet = {corners,
                            zt_frustum_project(work->frustum, (zt_facet){in_camera, 3}, corners)};
    if (facet.count < 3 || (work->set->use == ZT_FOR_CENTRES && !box_holds_a_centre(facet)))
        return 0;
    if (zt_read_edge_on(reader))
        return 0;
    const double width = zt_facet_width(facet);
    /* Snapping can turn a sliver over, and so save it from culling. */
    const bool may_turn = work->set->use != ZT_FOR_DRAWING && width < 8 * SNAPPING_PIXELS;
    if (!may_turn && zt_frustum_culls(work->frustum, in_camera, reader))
        return 0;
    if (width >= ZT_EDGE_ON_PIXELS)
        return facet.count;
    return work->set->use == ZT_FOR_DRAWING ? 0 : widen(corners, facet.count);
}

/* Runs twice: it counts a batch's facets, and once the set has room for them all, stores them. */
static void gather_batch(void *context, size_t batch, int thread) {
    (void)thread;
    const gathering *work = context;
    zt_facet_record *records = work->set->records.items;
    zt_vector *all_corners = work->set->corners.items;
    zt_triangle_reader reader = {
        .scene = work->scene, .camera = &work->frustum->camera, .streams = work->frustum->streams};
    batch_start next = work->starts[batch];
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < work->scene->triangle_count;
         i++) {
        zt_vector corners[ZT_CLIPPED_CORNERS];
        const size_t count = make_facet(work, &reader, i, corners);
        if (count && records) {
            records[next.record] =
                (zt_facet_record){(uint32_t)next.corner, (uint32_t)count, (uint32_t)i};
            for (size_t corner = 0; corner < count; corner++)
                all_corners[next.corner + corner] = corners[corner];
        }
        next.record += count > 0;
        next.corner += count;
    }
    work->starts[batch] = next;
}

static zt_facet facet_of(const void *set, size_t number) { return zt_facet_at(set, number); }

zt_status zt_facet_set_gather(zt_facet_set *set, const zt_scene *scene, const zt_frustum *frustum,
                              zt_facet_use use, int threads) {
    *set = (zt_facet_set){.use = use};
    const size_t batch_count = (scene->triangle_count + BATCH - 1) / BATCH;
    gathering work = {set, scene, frustum, zt_allocate_zeroed(batch_count, sizeof *work.starts)};
    if (!work.starts)
        return ZT_ERROR_MEMORY;
    zt_parallel_for(threads, batch_count, gather_batch, &work);
    batch_start total = {0, 0};
    for (size_t i = 0; i < batch_count; i++) {
        const batch_start size = work.starts[i];
        work.starts[i] = total;
        total = (batch_start){total.record + size.record, total.corner + size.corner};
    }
    set->records =
        (zt_list){zt_allocate(total.record, sizeof(zt_facet_record)), total.record, total.record};
    set->corners =
        (zt_list){zt_allocate(total.corner, sizeof(zt_vector)), total.corner, total.corner};
    const bool has_room = set->records.items && set->corners.items;
    if (has_room)
        zt_parallel_for(threads, batch_count, gather_batch, &work);
    free(work.starts);
    return has_room ? zt_box_tree_build(&set->tree, total.record, facet_of, set, threads)
                    : ZT_ERROR_MEMORY;
}

void zt_facet_set_release(zt_facet_set *set) {
    free(set->records.items);
    free(set->corners.items);
    zt_box_tree_release(&set->tree);
    *set = (zt_facet_set){0};
}
