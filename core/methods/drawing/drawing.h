/* The stages of a drawing. Each returns a bare status, and appends to lists that its caller frees.
 */
#ifndef ZT_METHODS_DRAWING_H
#define ZT_METHODS_DRAWING_H

#include "methods/object_space/facet_set.h"
#include "methods/object_space/limits.h"

/* Lines this close are one line. Float positions put a vertex about 1e-3 pixel off its edge. */
#define ZT_SAME_LINE_PIXELS (1.0 / 256)

typedef struct zt_drawing_job {
    const zt_scene *scene;
    zt_frustum frustum;
    zt_facet_set facets;
    double crease_cosine;
    bool hidden_lines;
    int threads;
} zt_drawing_job;

/* A facet as seen from one of its edges. Both fields change sign with the edge's direction, so the
 * two wings of an edge in a flat face are opposite however the facets are wound. */
typedef struct zt_wing {
    float normal[3]; /* of unit length in camera space; zero for no wing */
    int side;        /* of the edge, in the image; 0 if edge-on */
} zt_wing;

typedef struct zt_stroke {
    union { /* in image space */
        zt_segment segment;
        zt_vector ends[2];
    };
    zt_wing border; /* the only wing, if the stroke is a border */
    bool hidden;
} zt_stroke;

/* Of a triangle in camera space, seen from the edge that runs from its first corner. */
zt_wing zt_triangle_wing(const zt_frustum *frustum, const zt_vector corners[3]);

/* Whether the surface neither creases nor turns out of sight between two wings. */
bool zt_wings_continue(const zt_drawing_job *job, zt_wing a, zt_wing b);

static inline zt_wing zt_reverse_wing(zt_wing wing) {
    return (zt_wing){{-wing.normal[0], -wing.normal[1], -wing.normal[2]}, -wing.side};
}

static inline double zt_wing_cosine(zt_wing a, zt_wing b) {
    return a.normal[0] * b.normal[0] + a.normal[1] * b.normal[1] + a.normal[2] * b.normal[2];
}

/* The silhouettes, borders and creases in view, hidden or not. */
zt_status zt_find_edges(const zt_drawing_job *job, zt_list *strokes);

/* The lines where facets cut each other, or are cut by the near or far plane. */
zt_status zt_find_cuts(const zt_drawing_job *job, zt_list *strokes);

/* Leaves of the strokes what is to be drawn, marking the hidden parts if they are wanted. */
zt_status zt_trim_strokes(const zt_drawing_job *job, zt_list *strokes);

/* Joins the visible or the hidden strokes into paths, whose `points` are left for the caller to
 * set: each path's follow those of the one before. */
zt_status zt_chain_strokes(const zt_list *strokes, bool hidden, zt_list *paths, zt_list *points);

/* The polygons that show, far to near, with their points left likewise. */
zt_status zt_find_polygons(zt_drawing_job *job, zt_list *polygons, zt_list *points);

#endif
