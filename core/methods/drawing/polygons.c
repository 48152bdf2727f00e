/* The polygons of a drawing: the facets in priority order, less those that later ones cover.
 *
 * To see whether a facet shows, find a later one over its middle, cut that away, and do the same
 * with each remnant. It shows as soon as some remnant's middle is bare. */
#include "methods/drawing/drawing.h"

#include "methods/drawing/color.h"
#include "methods/priority/order.h"

#include <stdlib.h>

/* A facet that leaves a remnant with more corners is kept, which does no harm. */
enum { REMNANT_CORNERS = 24 };

typedef struct remnant {
    size_t count;
    zt_vector corners[REMNANT_CORNERS];
} remnant;

typedef struct cover_search {
    const zt_facet_set *set;
    const uint32_t *sequence;
    size_t count;
    zt_box_tree tree; /* of places in the sequence */
    zt_budget budget;
} cover_search;

static zt_facet facet_in_place(const cover_search *search, size_t place) {
    return zt_facet_at(search->set, search->sequence[place]);
}

static zt_box box_in_place(const void *search, size_t place) {
    return zt_box_around(facet_in_place(search, place), 0);
}

/* A facet after `place` that lies over a point; it has no corners if there is none. */
static zt_facet find_cover(const cover_search *search, size_t place, zt_vector point,
                           size_t *cost) {
    zt_box_search boxes;
    zt_box_search_start(&boxes, &search->tree, (zt_segment){point, point}, 0, -INFINITY,
                        point.z + 2 * ZT_TOLERANCE.relative_depth * fabs(point.z));
    for (uint32_t other; zt_box_search_next(&boxes, &other); ++*cost)
        if (other > place &&
            zt_contains_by_crossings(facet_in_place(search, other), point) != ZT_OUTSIDE)
            return facet_in_place(search, other);
    return (zt_facet){NULL, 0};
}

static remnant remnant_of(zt_facet facet) {
    remnant made;
    made.count = facet.count;
    memcpy(made.corners, facet.corners, facet.count * sizeof *facet.corners);
    return made;
}

/* Adds what is outside `cover`, which lies over `middle`, to the stack. */
static zt_status cut_away(remnant rest, zt_vector middle, zt_facet cover, zt_list *stack,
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
                 zt_turn(edge.from, edge.to, middle) == (inner ? 1 : -1);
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

static zt_status find_if_shown(cover_search *search, size_t place, zt_list *stack, bool *shows) {
    const zt_facet facet = facet_in_place(search, place);
    *shows = facet.count > REMNANT_CORNERS;
    if (*shows || zt_facet_width(facet) < ZT_EDGE_ON_PIXELS)
        return ZT_OK;
    const remnant whole = remnant_of(facet);
    stack->count = 0;
    zt_status status = zt_list_append(stack, &whole, 1, sizeof whole);
    size_t cost = 0;
    while (!status && !*shows && stack->count) {
        const remnant next = ((const remnant *)stack->items)[--stack->count];
        const zt_vector middle = zt_facet_middle((zt_facet){next.corners, next.count});
        const zt_facet cover = find_cover(search, place, middle, &cost);
        cost += cover.count;
        *shows = cover.count == 0;
        status = cut_away(next, middle, cover, stack, shows);
        if (!status && (cost > 1024 || *shows || !stack->count)) {
            status = zt_budget_spend(&search->budget, cost);
            cost = 0;
        }
    }
    return status;
}

static zt_status keep_shown(void *context, size_t first, size_t end, zt_list *found) {
    cover_search *search = context;
    zt_list stack = {0};
    zt_status status = ZT_OK;
    for (size_t place = first; place < end && !status; place++) {
        bool shows;
        status = find_if_shown(search, place, &stack, &shows);
        if (!status && shows)
            status = zt_list_append(found, &search->sequence[place], 1, sizeof(uint32_t));
    }
    free(stack.items);
    return status;
}

static zt_status describe(const zt_drawing_job *job, const zt_list *shown, zt_list *polygons,
                          zt_list *points) {
    zt_palette palette;
    zt_palette_init(&palette);
    zt_triangle_reader reader = {.scene = job->scene, .camera = &job->frustum.camera};
    zt_status status = ZT_OK;
    for (size_t i = 0; i < shown->count && !status; i++) {
        const uint32_t number = ((const uint32_t *)shown->items)[i];
        const zt_facet facet = zt_facet_at(&job->facets, number);
        zt_vector corners[3];
        const size_t triangle =
            zt_read_triangle(&reader, zt_record_at(&job->facets, number)->triangle, corners);
        zt_polygon polygon = {.outline = {NULL, facet.count, true},
                              .instance = (int32_t)(reader.entry - job->scene->entries),
                              .triangle = (int32_t)triangle};
        zt_triangle_color(&palette, &reader.entry->instance.mesh->desc, triangle, corners,
                          zt_frustum_facing(&job->frustum, corners), polygon.color);
        status = zt_list_append(polygons, &polygon, 1, sizeof polygon);
        for (size_t j = 0; j < facet.count && !status; j++) {
            const zt_image_point point = {facet.corners[j].x, facet.corners[j].y};
            status = zt_list_append(points, &point, 1, sizeof point);
        }
    }
    return status;
}

zt_status zt_find_polygons(zt_drawing_job *job, zt_list *polygons, zt_list *points) {
    zt_facet_order order;
    zt_list shown = {0};
    zt_status status = zt_facet_order_find(&order, &job->facets, job->threads);
    zt_box_tree_release(&job->facets.tree);
    cover_search search = {
        .set = &job->facets, .sequence = order.sequence.items, .count = order.sequence.count};
    zt_budget_start(&search.budget, search.count);
    if (!status)
        status = zt_box_tree_build(&search.tree, search.count, box_in_place, &search, job->threads);
    if (!status)
        status =
            zt_collect(job->threads, search.count, keep_shown, &search, sizeof(uint32_t), &shown);
    zt_box_tree_release(&search.tree);
    zt_facet_order_release(&order);
    if (!status)
        status = describe(job, &shown, polygons, points);
    free(shown.items);
    return status;
}
