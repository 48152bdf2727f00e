/* Support functions. The support of a set of points in a direction is the greatest dot product of
 * that direction with any of the points. Along the six axes it gives their bounding box, and along
 * a frustum's normals it says how far back a camera must stand. */
#ifndef ZT_SCENE_SUPPORT_H
#define ZT_SCENE_SUPPORT_H

#include "scene/mesh.h"

enum { ZT_SUPPORT_DIRECTIONS = 6 };

typedef struct zt_support {
    double along[ZT_SUPPORT_DIRECTIONS];
} zt_support;

static const zt_support zt_empty_support = {
    {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}};

typedef struct zt_support_query {
    const double *transform;     /* is applied to each point first; default: none */
    const zt_vector *directions; /* default: +x, +y, +z, -x, -y and -z */
    bool revolved; /* about the y axis, so that (x, y, z) counts as (its radius, y, 0) */
} zt_support_query;

/* Each of these raises `support` to cover more points, and passes over any that is not finite. */
void zt_support_add_point(zt_support *support, zt_support_query query, zt_vector point);

/* Adds the corners of a box, which is given by its support along the axes. */
void zt_support_add_box(zt_support *support, zt_support_query query, const zt_support *box);

/* Adds the vertices that triangles use, with no memory of its own. Of a prepared mesh it reads only
 * the few clusters that may hold an extreme. */
void zt_support_add_mesh(zt_support *support, zt_support_query query, const zt_mesh *mesh,
                         int threads);

#endif
