/* A texture as the kernels read it: all its mipmap levels on one sheet.
 *
 * Level 0 is at the top left, and the others stand side by side below it. Each has a border of one
 * texel that follows the wrap modes, so a filter reads neighbours without looking where it is. */
#ifndef ZT_SIMD_TEXTURE_H
#define ZT_SIMD_TEXTURE_H

#include <stdint.h>

enum { ZT_TEXEL_ONE = 65535, ZT_LEVEL_GAP = 3 };

/* Linear red, green, blue and straight alpha. */
typedef struct zt_texel {
    uint16_t channels[4];
} zt_texel;

typedef enum zt_edge { ZT_EDGE_REPEAT, ZT_EDGE_CLAMP, ZT_EDGE_MIRROR } zt_edge;

struct zt_texture {
    zt_texel *sheet;
    int32_t pitch;   /* texels in a row of the sheet */
    int32_t size[2]; /* of level 0; each level halves them, rounding down, but not below 1 */
    int32_t last_level;
    zt_edge edges[2];
};

/* Where on the sheet the border of level 1 + `step` begins, for integers and for lanes of them.
 * The next one is at least (width >> level) + ZT_LEVEL_GAP further on, which leaves room for the
 * border even where the width has stopped at 1. */
#define ZT_LEVEL_START(texture, step)                                                              \
    (((texture)->size[1] + 2) * (texture)->pitch + (texture)->size[0] -                            \
     ((texture)->size[0] >> (step)) + ZT_LEVEL_GAP * (step))

#endif
