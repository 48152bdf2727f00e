/* Trimming strokes to what is drawn. Three passes each take stretches out of them: where two
 * borders meet in a smooth surface, where a facet hides them, and where another stroke runs
 * already. */
#include "methods/drawing/drawing.h"

#include <stdlib.h>

/* Borders whose depths agree to this fraction meet. */
#define SAME_LINE_DEPTH 2e-5

typedef struct pass pass;

struct pass {
    /* What one item of the tree takes out of a stroke. */
    zt_stretch (*take)(const pass *, const zt_stroke *, uint32_t item);
    bool against_facets; /* or else against the other strokes */
    bool borders_only;

    const zt_drawing_job *job;
    const zt_stroke *strokes;
    const zt_box_tree *tree;
    zt_budget budget;
};

/* ---- Facets that hide a stroke ---- */

/* A stroke changes sides only where it passes through the facet's plane, so one point on each side
 * of that decides. */
static zt_stretch take_hidden(const pass *by, const zt_stroke *stroke, uint32_t item) {
    const zt_facet facet = zt_facet_at(&by->job->facets, item);
    const zt_segment line = stroke->segment;
    const zt_stretch over = zt_stretch_over(line, facet, ZT_TOLERANCE.pixels / 2);
    if (over.from >= over.to)
        return over;
    double t = over.to;
    (void)zt_intersect_line_plane(line, facet, &t);
    t = zt_lesser(zt_greater(t, over.from), over.to);
    if (over.from < t &&
        zt_facet_hides(facet, zt_point_at(line, (over.from + t) / 2), ZT_TOLERANCE))
        return (zt_stretch){over.from, t};
    if (t < over.to && zt_facet_hides(facet, zt_point_at(line, (t + over.to) / 2), ZT_TOLERANCE))
        return (zt_stretch){t, over.to};
    return (zt_stretch){0, 0};
}

/* ---- Strokes that run along each other ---- */

static zt_stretch stretch_along(zt_segment line, zt_segment other, double relative_depth) {
    const zt_stretch along =
        zt_stretch_between(zt_nearest_place(line, other.from), zt_nearest_place(line, other.to));
    for (int end = 0; end < 2 && along.from < along.to; end++) {
        const zt_vector point = zt_point_at(line, end ? along.to : along.from);
        const zt_vector nearest = zt_point_at(other, zt_nearest_place(other, point));
        if (zt_image_length((zt_segment){point, nearest}) > ZT_SAME_LINE_PIXELS ||
            fabs(point.z - nearest.z) > relative_depth * fabs(point.z))
            return (zt_stretch){0, 0};
    }
    return along;
}

static bool is_border(const zt_stroke *stroke) {
    return zt_wing_cosine(stroke->border, stroke->border) > 0;
}

/* Welding misses a vertex in the middle of an edge, and one that is a rounding away. */
static zt_stretch take_seam(const pass *by, const zt_stroke *stroke, uint32_t item) {
    const zt_stroke *other = &by->strokes[item];
    const zt_vector a = zt_direction(stroke->segment), b = zt_direction(other->segment);
    const zt_wing wing = a.x * b.x + a.y * b.y < 0 ? zt_reverse_wing(other->border) : other->border;
    if (other == stroke || !is_border(other) || !zt_wings_continue(by->job, stroke->border, wing))
        return (zt_stretch){0, 0};
    return stretch_along(stroke->segment, other->segment, SAME_LINE_DEPTH);
}

/* Visible strokes go before hidden ones, and then earlier ones before later. */
static zt_stretch take_repeat(const pass *by, const zt_stroke *stroke, uint32_t item) {
    const zt_stroke *other = &by->strokes[item];
    if (other->hidden == stroke->hidden ? other >= stroke : other->hidden)
        return (zt_stretch){0, 0};
    return stretch_along(stroke->segment, other->segment, INFINITY);
}

/* ---- One pass ---- */

static int earlier_first(const void *first, const void *second) {
    return zt_sign(((const zt_stretch *)first)->from - ((const zt_stretch *)second)->from);
}

static zt_status find_stretches(pass *by, const zt_stroke *stroke, zt_list *stretches,
                                size_t *cost) {
    const zt_segment line = stroke->segment;
    zt_box_search search;
    const double nearest = zt_lesser(line.from.z, line.to.z);
    const double farthest = zt_greater(line.from.z, line.to.z);
    const double slack = SAME_LINE_DEPTH * zt_greater(fabs(nearest), fabs(farthest));
    if (by->against_facets)
        zt_box_search_start(&search, by->tree, line, ZT_TOLERANCE.pixels, -INFINITY, farthest);
    else if (by->borders_only)
        zt_box_search_start(&search, by->tree, line, ZT_SAME_LINE_PIXELS, nearest - slack,
                            farthest + slack);
    else
        zt_box_search_start(&search, by->tree, line, ZT_SAME_LINE_PIXELS, -INFINITY, INFINITY);
    zt_stretch run = {0, 0}; /* a long stretch that is gone, which ends the search if it is all */
    for (uint32_t item; run.to - run.from < 1 && zt_box_search_next(&search, &item); ++*cost) {
        const zt_stretch taken = by->take(by, stroke, item);
        if (taken.from < taken.to && zt_list_append(stretches, &taken, 1, sizeof taken))
            return ZT_ERROR_MEMORY;
        if (taken.from <= run.to && taken.to >= run.from)
            run = (zt_stretch){zt_lesser(run.from, taken.from), zt_greater(run.to, taken.to)};
        else if (taken.to - taken.from > run.to - run.from)
            run = taken;
    }
    if (stretches->count > 1)
        qsort(stretches->items, stretches->count, sizeof(zt_stretch), earlier_first);
    return ZT_OK;
}

static zt_status add_part(const zt_stroke *stroke, zt_stretch part, bool hidden, zt_list *found) {
    zt_stroke made = *stroke;
    made.segment = (zt_segment){zt_point_at(stroke->segment, part.from),
                                zt_point_at(stroke->segment, part.to)};
    made.hidden |= hidden;
    return zt_list_append(found, &made, !zt_same_place(made.segment.from, made.segment.to),
                          sizeof made);
}

/* Specks, kept or taken, go with what is around them. */
static zt_status add_parts(const pass *by, const zt_stroke *stroke, const zt_list *list,
                           zt_list *found) {
    const zt_stretch *stretches = list->items;
    const double speck = zt_lesser(ZT_SAME_LINE_PIXELS / zt_image_length(stroke->segment), 0.25);
    double kept_from = 0;
    zt_status status = ZT_OK;
    for (size_t i = 0; i < list->count && !status;) {
        zt_stretch taken = stretches[i++];
        for (; i < list->count && stretches[i].from <= taken.to + speck; i++)
            taken.to = zt_greater(taken.to, stretches[i].to);
        if (taken.to - taken.from < speck)
            continue;
        taken =
            (zt_stretch){taken.from < speck ? 0 : taken.from, taken.to > 1 - speck ? 1 : taken.to};
        status = add_part(stroke, (zt_stretch){kept_from, taken.from}, false, found);
        if (!status && by->against_facets && by->job->hidden_lines)
            status = add_part(stroke, taken, true, found);
        kept_from = taken.to;
    }
    return status ? status : add_part(stroke, (zt_stretch){kept_from, 1}, false, found);
}

static zt_status trim_batch(void *context, size_t first, size_t end, zt_list *found) {
    pass *by = context;
    zt_list stretches = {0};
    zt_status status = ZT_OK;
    for (size_t i = first; i < end && !status; i++) {
        const zt_stroke *stroke = &by->strokes[i];
        size_t cost = 0;
        stretches.count = 0;
        if (!by->borders_only || is_border(stroke))
            status = find_stretches(by, stroke, &stretches, &cost);
        if (!status)
            status = zt_budget_spend(&by->budget, cost);
        if (!status)
            status = add_parts(by, stroke, &stretches, found);
    }
    free(stretches.items);
    return status;
}

static zt_facet stroke_ends(const void *strokes, size_t number) {
    return (zt_facet){((const zt_stroke *)strokes)[number].ends, 2};
}

static zt_status run_pass(pass *by, const zt_drawing_job *job, zt_list *strokes) {
    zt_box_tree stroke_tree = {0};
    zt_list trimmed = {0};
    by->job = job;
    by->strokes = strokes->items;
    by->tree = by->against_facets ? &job->facets.tree : &stroke_tree;
    zt_budget_start(&by->budget, ZT_MAX_COMPARISONS(job->facets.records.count));
    zt_status status = strokes->count > INT32_MAX ? ZT_ERROR_LIMIT : ZT_OK;
    if (!status && !by->against_facets)
        status =
            zt_box_tree_build(&stroke_tree, strokes->count, stroke_ends, by->strokes, job->threads);
    if (!status)
        status =
            zt_collect(job->threads, strokes->count, trim_batch, by, sizeof(zt_stroke), &trimmed);
    zt_box_tree_release(&stroke_tree);
    free(strokes->items);
    *strokes = trimmed;
    return status;
}

zt_status zt_trim_strokes(const zt_drawing_job *job, zt_list *strokes) {
    zt_status status = run_pass(&(pass){.take = take_seam, .borders_only = true}, job, strokes);
    if (!status)
        status = run_pass(&(pass){.take = take_hidden, .against_facets = true}, job, strokes);
    return status ? status : run_pass(&(pass){.take = take_repeat}, job, strokes);
}
