/* Giloi's fifth function: whether a facet faces the viewer. */
#include "geometry/facet.h"

zt_facing zt_normal_facing(zt_vector sight, zt_vector normal) {
    return (zt_facing)zt_dot_sign(sight, normal);
}

zt_facing zt_facet_facing(zt_facet facet, zt_projection projection, zt_vector viewer) {
    const zt_plane plane = zt_facet_plane(facet);
    if (projection == ZT_PERSPECTIVE)
        return (zt_facing)zt_volume_sign(plane.points, viewer, plane.points[0]);
    return (zt_facing)zt_volume_sign(plane.points, (zt_vector){0, 0, 0}, viewer);
}
