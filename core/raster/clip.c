/* Sutherland and Hodgman's clipping, one plane after another. */
#include "raster/clip.h"

/* The sides come first. Under perspective they meet at the eye and so cut away all that is behind
 * it, and the near plane, however close, then only cuts what projects inside the guard band. */
typedef enum plane { LEFT, RIGHT, TOP, BOTTOM, NEAR, FAR, PLANE_COUNT } plane;

typedef struct vertex {
    zt_vector point;
    int inside_corner; /* which corner of the triangle, if it is one that is inside; else -1 */
} vertex;

static double distance_inside(const zt_view *view, plane which, const vertex *v) {
    const zt_vector p = v->point;
    const double band = view->perspective ? ZT_GUARD_BAND * p.z : ZT_GUARD_BAND;
    const double distances[PLANE_COUNT] = {band + p.x, band - p.x,       band + p.y,
                                           band - p.y, p.z - view->near, view->far - p.z};
    /* Where single and double precision disagree, the verdict that the neighbours got holds. */
    return v->inside_corner >= 0 && distances[which] < 0 ? 0 : distances[which];
}

/* Always from the inner end to the outer, so that both triangles of an edge get the same point. */
static vertex cut_edge(const zt_view *view, plane which, const vertex *inner, double inner_distance,
                       const vertex *outer, double outer_distance) {
    const double length = inner_distance - outer_distance;
    zt_vector point = zt_add(zt_scale(inner->point, -outer_distance / length),
                             zt_scale(outer->point, inner_distance / length));
    if (which >= NEAR)
        point.z = which == NEAR ? view->near : view->far;
    return (vertex){point, -1};
}

static int clip_to_plane(const zt_view *view, plane which, const vertex *in, int count,
                         vertex *out) {
    int kept = 0;
    double distance = count ? distance_inside(view, which, &in[0]) : 0;
    for (int i = 0; i < count && kept + 2 <= ZT_MOST_CLIPPED_CORNERS; i++) {
        const vertex *next = &in[i + 1 < count ? i + 1 : 0];
        const double next_distance = distance_inside(view, which, next);
        if (distance >= 0)
            out[kept++] = in[i];
        if (distance > 0 && next_distance < 0)
            out[kept++] = cut_edge(view, which, &in[i], distance, next, next_distance);
        else if (distance < 0 && next_distance > 0)
            out[kept++] = cut_edge(view, which, next, next_distance, &in[i], distance);
        distance = next_distance;
    }
    return kept;
}

void zt_clip(const zt_view *view, const zt_stray *stray, const zt_vector corners[3],
             zt_outline *outline) {
    vertex polygons[2][ZT_MOST_CLIPPED_CORNERS];
    for (int k = 0; k < 3; k++)
        polygons[0][k] = (vertex){corners[k], stray->inside[k] ? k : -1};
    int count = 3;
    for (plane which = 0; which < PLANE_COUNT; which++)
        count = clip_to_plane(view, which, polygons[which % 2], count, polygons[(which + 1) % 2]);

    outline->count = count;
    outline->least_depth = view->far;
    outline->greatest_depth = view->near;
    for (int i = 0; i < count; i++) {
        const vertex *v = &polygons[PLANE_COUNT % 2][i];
        const double depth = zt_clamp(v->point.z, view->near, view->far);
        const double scale = view->perspective ? 1 / depth : 1;
        const bool known = v->inside_corner >= 0;
        outline->x[i] =
            known ? stray->x[v->inside_corner]
                  : (int32_t)lrint(zt_clamp(v->point.x * scale, -ZT_GUARD_BAND, ZT_GUARD_BAND));
        outline->y[i] =
            known ? stray->y[v->inside_corner]
                  : (int32_t)lrint(zt_clamp(v->point.y * scale, -ZT_GUARD_BAND, ZT_GUARD_BAND));
        outline->least_depth = depth < outline->least_depth ? depth : outline->least_depth;
        outline->greatest_depth = depth > outline->greatest_depth ? depth : outline->greatest_depth;
    }
}
