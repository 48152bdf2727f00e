/* The lines that are no mesh's edges: where facets cut each other, or the near or far plane. */
#include "methods/drawing/drawing.h"

/* Within half a degree, two facets may be one surface laid down twice. */
#define NEARLY_PARALLEL_COSINE 0.99996

typedef struct cut_search {
    const zt_drawing_job *job;
    zt_budget *cuts_left;
} cut_search;

static zt_status add_stroke(zt_segment segment, zt_list *found) {
    return zt_list_append(found, &(zt_stroke){.segment = segment}, 1, sizeof(zt_stroke));
}

static bool share_an_edge(zt_facet a, zt_facet b) {
    int shared = 0;
    for (size_t i = 0; i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            shared += zt_same_point(a.corners[i], b.corners[j]);
    return shared >= 2;
}

static zt_wing wing_of(const zt_drawing_job *job, size_t facet) {
    zt_triangle_reader reader = {.scene = job->scene, .camera = &job->frustum.camera};
    zt_vector corners[3];
    (void)zt_read_triangle(&reader, zt_record_at(&job->facets, facet)->triangle, corners);
    return zt_triangle_wing(&job->frustum, corners);
}

/* An edge of `a` that lies on `b`, which rounding may have lifted off in whole or in part. */
static bool rests_on(zt_facet a, zt_facet b, zt_segment *cut) {
    bool level = zt_is_level(b, a.corners[0], ZT_TOLERANCE.relative_depth);
    for (size_t i = 0; i < a.count; i++) {
        const zt_segment edge = zt_facet_edge(a, i);
        const bool was_level = level;
        level = zt_is_level(b, edge.to, ZT_TOLERANCE.relative_depth);
        if (!was_level || !level || zt_image_length(edge) < ZT_SAME_LINE_PIXELS)
            continue;
        const zt_stretch over = zt_stretch_over(edge, b, ZT_TOLERANCE.pixels);
        *cut = (zt_segment){zt_point_at(edge, over.from), zt_point_at(edge, over.to)};
        if (over.from < over.to)
            return true;
    }
    return false;
}

static bool meet(zt_facet a, zt_facet b, zt_segment *cut) {
    size_t count;
    return rests_on(a, b, cut) || rests_on(b, a, cut) ||
           zt_intersect_facets(a, b, cut, 1, &count) == ZT_MEET_ACROSS;
}

static zt_status cut_pair(const void *context, uint32_t first, uint32_t second, zt_list *found) {
    const cut_search *search = context;
    const zt_drawing_job *job = search->job;
    const zt_facet a = zt_facet_at(&job->facets, first), b = zt_facet_at(&job->facets, second);
    zt_segment cut;
    if (zt_facets_apart(a, b, ZT_TOLERANCE.pixels) || share_an_edge(a, b) || !meet(a, b, &cut) ||
        zt_image_length(cut) < ZT_TOLERANCE.pixels)
        return ZT_OK;

    /* Rounding also makes facets cross that were meant to be level, or to meet edge to edge. */
    const double cosine = fabs(zt_wing_cosine(wing_of(job, first), wing_of(job, second)));
    if (cosine > NEARLY_PARALLEL_COSINE && zt_compare_facets(a, b, ZT_TOLERANCE) != ZT_FACETS_CROSS)
        return ZT_OK;
    const zt_vector middle = zt_point_at(cut, 0.5);
    if (cosine >= job->crease_cosine && zt_outline_distance(a, middle) < ZT_SAME_LINE_PIXELS &&
        zt_outline_distance(b, middle) < ZT_SAME_LINE_PIXELS)
        return ZT_OK;
    const zt_status status = zt_budget_spend(search->cuts_left, 1);
    return status ? status : add_stroke(cut, found);
}

static bool faces_squarely(zt_facet facet) {
    const zt_vector normal = zt_facet_normal(facet);
    return normal.x == 0 && normal.y == 0;
}

/* Clipping puts corners exactly on the near and far planes. */
static zt_status find_sections(void *context, size_t first, size_t end, zt_list *found) {
    const zt_drawing_job *job = context;
    const zt_camera *camera = &job->frustum.camera;
    const double near = zt_project_point(camera, (zt_vector){0, 0, camera->near_distance}).z;
    const double far = zt_project_point(camera, (zt_vector){0, 0, camera->far_distance}).z;
    zt_status status = ZT_OK;
    for (size_t i = first; i < end; i++) {
        const zt_facet facet = zt_facet_at(&job->facets, i);
        for (size_t corner = 0; corner < facet.count && !status; corner++) {
            const zt_segment edge = zt_facet_edge(facet, corner);
            if ((edge.from.z == near || edge.from.z == far) && edge.to.z == edge.from.z &&
                !zt_same_place(edge.from, edge.to) && !faces_squarely(facet))
                status = add_stroke(edge, found);
        }
    }
    return status;
}

zt_status zt_find_cuts(const zt_drawing_job *job, zt_list *strokes) {
    zt_budget cuts_left;
    zt_budget_start(&cuts_left, ZT_MAX_SPLITS(job->facets.records.count));
    const zt_status status =
        zt_box_tree_pairs(&job->facets.tree, true, job->threads, cut_pair,
                          &(cut_search){job, &cuts_left}, sizeof(zt_stroke), strokes);
    return status ? status
                  : zt_collect(job->threads, job->facets.records.count, find_sections, (void *)job,
                               sizeof(zt_stroke), strokes);
}
