/* What the five functions share: a facet's edges and its plane. */
#ifndef ZT_GEOMETRY_FACET_H
#define ZT_GEOMETRY_FACET_H

#include "geometry/predicates.h"

/* Held as three points, since coefficients would be rounded. */
typedef struct zt_plane {
    zt_vector points[3];
} zt_plane;

/* A part of a segment, as places from 0 to 1; empty unless from < to. */
typedef struct zt_stretch {
    double from, to;
} zt_stretch;

/* a x + b y + c */
typedef struct zt_image_function {
    double a, b, c;
} zt_image_function;

/* Through three well-spread corners, wound as the facet is. */
zt_plane zt_facet_plane(zt_facet facet);

/* Twice the area over the greatest extent, by x and y: about the width of a convex facet. */
double zt_facet_width(zt_facet facet);

/* The mean of the corners. */
zt_vector zt_facet_middle(zt_facet facet);

/* The z of the plane of a facet that is not edge-on. */
zt_image_function zt_depth_function(zt_facet facet);

/* How near the point comes to the outline, by x and y. */
double zt_outline_distance(zt_facet facet, zt_vector point);

/* The quick part of the depth test: whether the line of some edge keeps the projections apart,
 * give or take `pixels`. Convex facets for which it does not, overlap. */
bool zt_facets_apart(zt_facet a, zt_facet b, double pixels);

/* Whether a point in image space is on a facet's plane, to a fraction of its z. */
bool zt_is_level(zt_facet facet, zt_vector point, double relative_depth);

/* By x and y, where a segment passes over a convex facet or within `pixels` along its outline. */
zt_stretch zt_stretch_over(zt_segment line, zt_facet facet, double pixels);

/* Splits a facet at the line of a segment, by x and y. */
void zt_split_at_line(zt_facet facet, zt_segment line, zt_facet_part *left, zt_facet_part *right);

/* `above` is the side that the plane's normal points to, and takes a facet that lies in it. */
void zt_split_at_plane(zt_facet facet, const zt_plane *plane, zt_facet_part *above,
                       zt_facet_part *below);

static inline size_t zt_next_corner(zt_facet facet, size_t corner) {
    return corner + 1 < facet.count ? corner + 1 : 0;
}

static inline zt_segment zt_facet_edge(zt_facet facet, size_t corner) {
    return (zt_segment){facet.corners[corner], facet.corners[zt_next_corner(facet, corner)]};
}

static inline zt_facet zt_part_facet(zt_facet_part part) {
    return (zt_facet){part.corners, part.count};
}

static inline zt_vector zt_direction(zt_segment segment) {
    return zt_subtract(segment.to, segment.from);
}

/* Exact at both ends. */
static inline zt_vector zt_point_at(zt_segment segment, double t) {
    return t == 1 ? segment.to : zt_add(segment.from, zt_scale(zt_direction(segment), t));
}

/* By x and y. */
static inline double zt_image_length(zt_segment segment) {
    const zt_vector d = zt_direction(segment);
    return sqrt(d.x * d.x + d.y * d.y);
}

/* The place on a line that is nearest to a point, by x and y. */
static inline double zt_nearest_place(zt_segment line, zt_vector point) {
    const zt_vector d = zt_direction(line), offset = zt_subtract(point, line.from);
    const double square = d.x * d.x + d.y * d.y;
    return square > 0 ? (offset.x * d.x + offset.y * d.y) / square : 0;
}

static inline double zt_lesser(double a, double b) { return a < b ? a : b; }
static inline double zt_greater(double a, double b) { return a > b ? a : b; }

/* NaN becomes 0. */
static inline double zt_clamp_place(double t) { return zt_lesser(zt_greater(t, 0), 1); }

static inline zt_stretch zt_stretch_between(double a, double b) {
    return (zt_stretch){zt_clamp_place(zt_lesser(a, b)), zt_clamp_place(zt_greater(a, b))};
}

static inline zt_vector zt_plane_normal(const zt_plane *plane) {
    return zt_cross(zt_subtract(plane->points[1], plane->points[0]),
                    zt_subtract(plane->points[2], plane->points[0]));
}

/* Positive on the side that the normal points to. */
static inline int zt_plane_side(const zt_plane *plane, zt_vector point) {
    return zt_volume_sign(plane->points, plane->points[0], point);
}

/* The sign of the normal's z. */
static inline int zt_plane_winding(const zt_plane *plane) {
    return zt_turn(plane->points[0], plane->points[1], plane->points[2]);
}

/* Where a line that is not parallel to the plane meets it. */
static inline double zt_plane_place(const zt_plane *plane, zt_segment line) {
    const zt_vector normal = zt_plane_normal(plane);
    return zt_dot(normal, zt_subtract(plane->points[0], line.from)) /
           zt_dot(normal, zt_direction(line));
}

/* Where an edge with one end on each side passes through. It is worked out from the end above, so
 * that the two facets on an edge get the same point. */
static inline zt_vector zt_plane_crossing(const zt_plane *plane, zt_segment edge, int from_side) {
    const zt_segment downward = from_side > 0 ? edge : (zt_segment){edge.to, edge.from};
    return zt_point_at(downward, zt_clamp_place(zt_plane_place(plane, downward)));
}

#endif
