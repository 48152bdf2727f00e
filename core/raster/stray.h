/* Sets up the triangles that leave the lanes: those too large for 16 bits, or in need of clipping.
 */
#ifndef ZT_RASTER_STRAY_H
#define ZT_RASTER_STRAY_H

#include "raster/clip.h"
#include "raster/place.h"

typedef struct zt_fan {
    zt_large triangles[ZT_MOST_CLIPPED_CORNERS - 2];
    int count;
    zt_fate fate; /* why there are none, if there are none */
} zt_fan;

/* The large triangles that stand for a stray, with their pixels as `image` samples them. */
void zt_set_up_stray(const zt_viewing *viewing, const zt_window *image,
                     const zt_placement *placement, const zt_stray *stray, zt_fan *fan);

static inline bool zt_needs_clipping(const zt_stray *stray) {
    return !(stray->inside[0] && stray->inside[1] && stray->inside[2]);
}

static inline zt_rectangle zt_large_pixels(const zt_large *triangle) {
    return (zt_rectangle){triangle->left, triangle->top, triangle->right, triangle->bottom};
}

/* For pixels inside the image. */
static inline void zt_set_large_pixels(zt_large *triangle, zt_rectangle pixels) {
    triangle->left = (int16_t)pixels.left;
    triangle->top = (int16_t)pixels.top;
    triangle->right = (int16_t)pixels.right;
    triangle->bottom = (int16_t)pixels.bottom;
}

#endif
