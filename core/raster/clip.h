/* Clips a triangle to the guard band and the near and far planes, in double precision. */
#ifndef ZT_RASTER_CLIP_H
#define ZT_RASTER_CLIP_H

#include "base/vector.h"
#include "simd/raster.h"

/* Each of six planes adds a corner at most, but for rounding, which the rest allows for. */
enum { ZT_MOST_CLIPPED_CORNERS = 16 };

typedef struct zt_outline {
    int32_t x[ZT_MOST_CLIPPED_CORNERS], y[ZT_MOST_CLIPPED_CORNERS]; /* snapped */
    int count;
    double least_depth, greatest_depth;
} zt_outline;

/* `corners` are (x, y, depth) as simd/view.h defines them. The stray's corners that are inside keep
 * the snapped positions that its unclipped neighbours have for them. */
void zt_clip(const zt_view *view, const zt_stray *stray, const zt_vector corners[3],
             zt_outline *outline);

#endif
