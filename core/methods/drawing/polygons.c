/* The polygons of a drawing: the facets in priority order, less those that later ones cover.
 *
 * To see whether a facet shows, find a later one over its centroid, cut that away, and do the same
 * with each remnant. The facet shows as soon as nothing lies over some remnant's centroid.
 *
 * Where fans overlap, it takes thousands of facets to cover one. So the facets share a limited
 * number of comparisons, and one whose share runs out is kept, which leaves the picture as it is.
 */
#include "methods/drawing/drawing.h"

#include "methods/drawing/color.h"
#include "methods/priority/order.h"

#include <stdlib.h>

/* A facet that leaves a remnant with more corners is kept, which does no harm. */
enum { REMNANT_CORNERS = 24 };

enum { FIRST_ALLOWANCE = 512 };

enum { UNDECIDED, SHOWS, COVERED };

typedef struct remnant {
    size_t count;
    zt_vector corners[REMNANT_CORNERS];
} remnant;

typedef struct cover_search {
    const zt_facet_set *set;
    const uint32_t *sequence;
    size_t count;
    zt_box_tree tree;  /* of ranks in the sequence */
    uint8_t *verdicts; /* for each rank */
    size_t allowance;  /* the comparisons that one facet gets */
} cover_search;

static zt_facet facet_of_rank(const void *context, size_t rank) {
    const cover_search *search = context;
    return zt_facet_at(search->set, search->sequence[rank]);
}

/* A facet after `rank` that lies over a point; it has no corners if there is none. */
static zt_facet find_cover(const cover_search *search, size_t rank, zt_vector point, size_t *cost) {
    zt_box_search boxes;
    zt_box_search_start(&boxes, &search->tree, (zt_segment){point, point}, 0, -INFINITY,
                        point.z + 2 * ZT_TOLERANCE.relative_depth * fabs(point.z));
    for (uint32_t other; zt_box_search_next(&boxes, &other); ++*cost)
        if (other > rank &&
            zt_contains_by_crossings(facet_of_rank(search, other), point) != ZT_OUTSIDE)
            return facet_of_rank(search, other);
    return (zt_facet){NULL, 0};
}

static remnant remnant_of(zt_facet facet) {
    remnant made;
    made.count = facet.count;
    memcpy(made.corners, facet.corners, facet.count * sizeof *facet.corners);
    return made;
}

/* Adds what is outside `cover`, which lies over `centroid`, to the stack. */
static zt_status cut_away(remnant rest, zt_vector centroid, zt_facet cover, zt_list *stack,
                          bool *shows) {
    const int inner = zt_facet_normal(cover).z > 0 ? 0 : 1;
    for (size_t i = 0; i < cover.count; i++) {
        const zt_segment edge = zt_facet_edge(cover, i);
        if (zt_image_length(edge) < ZT_TOLERANCE.pixels) /* its direction is mere rounding */
            continue;
        zt_vector room[2][2 * REMNANT_CORNERS];
        zt_facet_part parts[2] = {{room[0], 0}, {room[1], 0}};
        zt_split_at_line((zt_facet){rest.corners, rest.count}, edge, &parts[0], &parts[1]);
        /* Rounding can leave a cover concave, which might then take nothing away. */
        *shows = parts[0].count > REMNANT_CORNERS || parts[1].count > REMNANT_CORNERS ||
                 zt_orient2d(edge.from, edge.to, centroid) == (inner ? 1 : -1);
        if (*shows)
            return ZT_OK;
        const zt_facet outer = zt_part_facet(parts[1 - inner]);
        if (zt_facet_width(outer) >= ZT_EDGE_ON_PIXELS) {
            const remnant left = remnant_of(outer);
            if (zt_list_append(stack, &left, 1, sizeof left))
                return ZT_ERROR_MEMORY;
        }
        rest = remnant_of(zt_part_facet(parts[inner]));
    }
    return ZT_OK;
}

static zt_status judge(const cover_search *search, size_t rank, zt_list *stack) {
    const zt_facet facet = facet_of_rank(search, rank);
    bool shows = facet.count > REMNANT_CORNERS;
    zt_status status = ZT_OK;
    stack->count = 0;
    if (!shows && zt_facet_width(facet) >= ZT_EDGE_ON_PIXELS) {
        const remnant whole = remnant_of(facet);
        status = zt_list_append(stack, &whole, 1, sizeof whole);
    }
    for (size_t cost = 0; !status && !shows && stack->count && cost < search->allowance;) {
        const remnant next = ((const remnant *)stack->items)[--stack->count];
        const zt_vector centroid = zt_facet_centroid((zt_facet){next.corners, next.count});
        const zt_facet cover = find_cover(search, rank, centroid, &cost);
        cost += cover.count;
        shows = cover.count == 0;
        status = cut_away(next, centroid, cover, stack, &shows);
    }
    search->verdicts[rank] = shows ? SHOWS : stack->count ? UNDECIDED : COVERED;
    return status;
}

static zt_status judge_batch(void *context, size_t first, size_t end, zt_list *found) {
    (void)found;
    const cover_search *search = context;
    zt_list stack = {0};
    zt_status status = ZT_OK;
    for (size_t rank = first; rank < end && !status; rank++)
        if (search->verdicts[rank] == UNDECIDED)
            status = judge(search, rank, &stack);
    free(stack.items);
    return status;
}

/* Works in rounds, each of which gives a larger share to the fewer facets that are undecided. */
static zt_status judge_all(cover_search *search, int threads) {
    for (size_t share = FIRST_ALLOWANCE; share > 2 * search->allowance;) {
        search->allowance = share;
        const zt_status status = zt_collect(threads, search->count, judge_batch, search, 0, NULL);
        size_t undecided = 0;
        for (size_t rank = 0; rank < search->count; rank++)
            undecided += search->verdicts[rank] == UNDECIDED;
        if (status || undecided == 0)
            return status;
        share = ZT_MAX_COMPARISONS(search->count) / 8 / undecided;
    }
    return ZT_OK;
}

static zt_status describe(const zt_drawing_state *state, const cover_search *search,
                          zt_list *polygons, zt_list *points) {
    zt_palette palette;
    zt_palette_init(&palette);
    zt_triangle_reader reader = {.scene = state->scene, .camera = &state->frustum.camera};
    zt_status status = ZT_OK;
    for (size_t i = 0; i < search->count && !status; i++) {
        if (search->verdicts[i] == COVERED)
            continue;
        const uint32_t number = search->sequence[i];
        const zt_facet facet = zt_facet_at(&state->facets, number);
        zt_vector corners[3];
        const size_t triangle =
            zt_read_triangle(&reader, zt_record_at(&state->facets, number)->triangle, corners);
        zt_polygon polygon = {.outline = {NULL, facet.count, true},
                              .instance = (int32_t)(reader.entry - state->scene->entries),
                              .triangle = (int32_t)triangle};
        zt_triangle_color(&palette, &reader.entry->instance, triangle, corners,
                          zt_frustum_facing(&state->frustum, corners), polygon.color);
        status = zt_list_append(polygons, &polygon, 1, sizeof polygon);
        for (size_t j = 0; j < facet.count && !status; j++) {
            const zt_image_point point = {facet.corners[j].x, facet.corners[j].y};
            status = zt_list_append(points, &point, 1, sizeof point);
        }
    }
    return status;
}

zt_status zt_find_polygons(zt_drawing_state *state, zt_list *polygons, zt_list *points) {
    zt_facet_order order;
    zt_status status = zt_facet_order_find(&order, &state->facets, true, state->threads);
    zt_box_tree_release(&state->facets.tree);
    cover_search search = {
        .set = &state->facets, .sequence = order.sequence.items, .count = order.sequence.count};
    search.verdicts = zt_allocate_zeroed(search.count, sizeof *search.verdicts);
    if (!status && !search.verdicts)
        status = ZT_ERROR_MEMORY;
    if (!status)
        status =
            zt_box_tree_build(&search.tree, search.count, facet_of_rank, &search, state->threads);
    if (!status)
        status = judge_all(&search, state->threads);
    zt_box_tree_release(&search.tree);
    if (!status)
        status = describe(state, &search, polygons, points);
    zt_facet_order_release(&order);
    free(search.verdicts);
    return status;
}
