/* The priority method: the facets' order, as ranks and cuts for the rasterizer. */
#include "methods/priority/priority.h"

#include "base/parallel.h"
#include "methods/object_space/limits.h"
#include "methods/priority/order.h"

#include <stdlib.h>

_Static_assert(ZT_MAX_FACETS + ZT_MAX_SPLITS(ZT_MAX_FACETS) < ZT_MAX_RANK, "every rank fits");

/* Appends the cuts that lead from a whole facet to one of its pieces. */
static zt_status add_cuts(const zt_facet_order *sorted, size_t facet, zt_list *cuts) {
    zt_status status = ZT_OK;
    while (facet >= sorted->whole_count && !status) {
        const size_t piece = facet - sorted->whole_count;
        const zt_split *split = (const zt_split *)sorted->splits.items + piece / 2;
        const zt_cut cut =
            piece % 2 ? (zt_cut){-split->cut.a, -split->cut.b, -split->cut.c} : split->cut;
        status = zt_list_append(cuts, &cut, 1, sizeof cut);
        facet = split->parent;
    }
    return !status && cuts->count > ZT_MAX_COMPARISONS(0) ? ZT_ERROR_LIMIT : status;
}

static zt_status assign_ranks(const zt_facet_set *set, const zt_facet_order *sorted,
                              zt_order *order) {
    zt_list pieces = {0}, cuts = {0};
    zt_status status = ZT_OK;
    for (uint32_t rank = 1; rank <= sorted->sequence.count && !status; rank++) {
        const uint32_t facet = ((const uint32_t *)sorted->sequence.items)[rank - 1];
        const uint32_t triangle = zt_record_at(set, facet)->triangle;
        if (facet < sorted->whole_count) {
            order->ranks[triangle] = rank;
            continue;
        }
        const size_t first_cut = cuts.count;
        status = add_cuts(sorted, facet, &cuts);
        const zt_box box = zt_box_around(zt_facet_at(set, facet), ZT_PIECE_MARGIN_PIXELS);
        const zt_piece piece = {.triangle = triangle,
                                .rank = rank,
                                .first_cut = (uint32_t)first_cut,
                                .cut_count = (uint32_t)(cuts.count - first_cut),
                                .min = {box.min[0], box.min[1]},
                                .max = {box.max[0], box.max[1]}};
        if (!status)
            status = zt_list_append(&pieces, &piece, 1, sizeof piece);
    }
    order->pieces = pieces.items;
    order->piece_count = pieces.count;
    order->cuts = cuts.items;
    order->cut_count = cuts.count;
    return status;
}

zt_status zt_priority_order(const zt_scene *scene, const zt_frame_desc *frame, int threads,
                            zt_order *order, zt_error *error) {
    *order = (zt_order){0};
    zt_status status = zt_check_object_space(scene, &frame->camera, error);
    if (status)
        return status;
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_frustum frustum = {frame->camera, frame->cull, frame->front_face, .margin = 1,
                                .streams = frame->stream};
    zt_facet_set set;
    zt_facet_order sorted = {0};
    status = zt_facet_set_gather(&set, scene, &frustum,
                                 frame->samples > 1 ? ZT_FOR_SAMPLES : ZT_FOR_CENTRES, threads);
    zt_stop stop = {.cancellation = frame->cancellation};
    set.stop = &stop;
    if (!status)
        status = zt_facet_order_find(
            &sorted, &set, !scene->cutout_instances && !scene->blended_instances, threads);
    if (!status) {
        order->ranks = zt_allocate_zeroed(scene->triangle_count, sizeof *order->ranks);
        order->peak_bytes = sorted.peak_bytes + scene->triangle_count * sizeof *order->ranks;
        status = order->ranks ? assign_ranks(&set, &sorted, order) : ZT_ERROR_MEMORY;
    }
    zt_facet_order_release(&sorted);
    zt_facet_set_release(&set);
    zt_restore_float_mode(mode);
    if (status) {
        free(order->ranks);
        free(order->pieces);
        free(order->cuts);
        *order = (zt_order){0};
    }
    return zt_explain_stage(status, error);
}
