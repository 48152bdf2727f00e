/* A triangle's level as a linear function of the screen, in double precision. */
#ifndef ZT_RASTER_PLANE_H
#define ZT_RASTER_PLANE_H

#include "base/vector.h"

/* level = at_origin + slope_x * x + slope_y * y, in subpixels from the view's origin. */
typedef struct zt_level_plane {
    double at_origin, slope_x, slope_y;
} zt_level_plane;

/* From corners in (x, y, depth), which may be behind the eye. Not finite if the triangle is seen
 * edge-on. */
static inline zt_level_plane zt_plane_through(const zt_vector corners[3], bool perspective) {
    const zt_vector normal =
        zt_cross(zt_subtract(corners[1], corners[0]), zt_subtract(corners[2], corners[0]));
    const double offset = zt_dot(normal, corners[0]);
    if (perspective)
        return (zt_level_plane){normal.z / offset, normal.x / offset, normal.y / offset};
    return (zt_level_plane){offset / normal.z, -normal.x / normal.z, -normal.y / normal.z};
}

#endif
