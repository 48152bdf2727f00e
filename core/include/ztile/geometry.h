/* The five functions that Giloi builds every hidden-surface method from: projective mapping,
 * intersection, containment, the depth test and the visibility test.
 *
 * Which side of a line or plane a corner is on is decided exactly, in the default floating-point
 * mode, for coordinates that are zero or between 1e-60 and 1e60 in size. Points that a function
 * constructs are rounded. Other coordinates, NaN included, are safe but give no reliable answer.
 * Nothing here allocates. */
#ifndef ZTILE_GEOMETRY_H
#define ZTILE_GEOMETRY_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_vector {
    double x, y, z;
} zt_vector;

/* Also the line through its ends: from + t (to - from). */
typedef struct zt_segment {
    zt_vector from, to;
} zt_segment;

/* A planar polygon, convex or concave, whose outline does not cross itself. */
typedef struct zt_facet {
    const zt_vector *corners;
    size_t count;
} zt_facet;

/* Towards the side from which the corners run counter-clockwise; twice the area in length. */
ZT_API zt_vector zt_facet_normal(zt_facet facet);

/* ---- 1. Projective mapping ---- */

/* Camera space to image space, where x and y are pixels, z grows away from the viewer, and planes
 * are still planes: z is the depth if orthographic and -1 / depth under perspective, where the
 * depth must be positive. Lens distortion is ignored. */
ZT_API zt_vector zt_project_point(const zt_camera *camera, zt_vector point);

/* World space to image space. False if a corner is not before the eye of a perspective camera. */
ZT_API bool zt_project_facet(const zt_camera *camera, zt_facet facet, zt_vector *corners);

/* ---- 2. Intersection ---- */

typedef enum zt_meeting {
    ZT_MEET_NOWHERE,
    ZT_MEET_ACROSS, /* in one point; for two facets, on one line */
    ZT_MEET_ALONG   /* on a common line or plane */
} zt_meeting;

/* By x and y alone. Where the lines meet across, `t` is the place on `a`. */
ZT_API zt_meeting zt_intersect_lines(zt_segment a, zt_segment b, double *t);

/* By x and y alone, ends included. The common part runs from t[0] to t[1] on `a`. */
ZT_API zt_meeting zt_intersect_segments(zt_segment a, zt_segment b, double t[2]);

/* With the whole plane of a facet. Where they meet across, `t` is the place on the line. */
ZT_API zt_meeting zt_intersect_line_plane(zt_segment line, zt_facet plane, double *t);

/* Facets that meet across have `count` segments in common, a touch being one of no length. The
 * first `capacity` are stored; convex facets have one. Coplanar facets meet along their plane
 * wherever they lie in it, and a facet with no area meets nothing. */
ZT_API zt_meeting zt_intersect_facets(zt_facet a, zt_facet b, zt_segment *segments, size_t capacity,
                                      size_t *count);

/* ---- 3. Containment, by x and y alone ---- */

typedef enum zt_containment { ZT_OUTSIDE, ZT_ON_OUTLINE, ZT_INSIDE } zt_containment;

/* Counts how often a ray from the point crosses the outline. */
ZT_API zt_containment zt_contains_by_crossings(zt_facet facet, zt_vector point);

/* Sums the angles under which the point sees the edges. */
ZT_API zt_containment zt_contains_by_angles(zt_facet facet, zt_vector point);

/* ---- 4. Depth test, in image space ---- */

/* Projecting and splitting round their results, so what was coplanar or touching is then only
 * nearly so. All zero, the tests are exact. */
typedef struct zt_tolerance {
    double pixels;         /* outlines and points this close are touching */
    double relative_depth; /* values of z that differ by this fraction are level */
} zt_tolerance;

typedef enum zt_priority {
    ZT_FACETS_DISJOINT, /* their projections have no area in common */
    ZT_FIRST_IN_FRONT,
    ZT_SECOND_IN_FRONT,
    ZT_FACETS_LEVEL, /* they overlap in one plane */
    ZT_FACETS_CROSS  /* each hides a part of the other */
} zt_priority;

/* Whether the point is behind the facet or its outline. An edge-on facet hides nothing. */
ZT_API bool zt_facet_hides(zt_facet facet, zt_vector point, zt_tolerance tolerance);

ZT_API zt_priority zt_compare_facets(zt_facet first, zt_facet second, zt_tolerance tolerance);

typedef struct zt_facet_part {
    zt_vector *corners; /* the caller's, with room for twice as many as the whole facet has */
    size_t count;       /* 0 if there is nothing on this side */
} zt_facet_part;

/* Splits a facet where it meets the plane of `other`; one that lies in the plane goes before it.
 * Where a concave facet leaves several lobes on one side, edges along the cut join them. If `other`
 * is edge-on, `before` is the side that its normal points to. */
ZT_API void zt_split_facet(zt_facet facet, zt_facet other, zt_facet_part *before,
                           zt_facet_part *behind);

/* ---- 5. Visibility test ---- */

typedef enum zt_facing { ZT_FACES_VIEWER = -1, ZT_EDGE_ON, ZT_FACES_AWAY } zt_facing;

/* The sign of the line of sight times the outward normal. */
ZT_API zt_facing zt_normal_facing(zt_vector sight, zt_vector normal);

/* `viewer` is the eye under perspective, and the line of sight if orthographic. */
ZT_API zt_facing zt_facet_facing(zt_facet facet, zt_projection projection, zt_vector viewer);

#ifdef __cplusplus
}
#endif
#endif
