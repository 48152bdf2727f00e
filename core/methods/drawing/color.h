/* The one colour that a triangle has in a drawing. */
#ifndef ZT_METHODS_DRAWING_COLOR_H
#define ZT_METHODS_DRAWING_COLOR_H

#include "scene/mesh.h"

/* The linear light of each sRGB code. */
typedef struct zt_palette {
    double linear[256];
} zt_palette;

void zt_palette_init(zt_palette *palette);

/* Gives the mean colour, lit from the viewer's upper left. The corners are in camera space. */
void zt_triangle_color(const zt_palette *palette, const zt_instance *instance, size_t triangle,
                       const zt_vector corners[3], zt_facing facing, uint8_t color[3]);

#endif
