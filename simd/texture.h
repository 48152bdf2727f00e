/* A texture as the kernels read it: its mip levels, one after another. Each mip level is half as
 * wide and half as high as the one before it.
 *
 * A mip level has a border of one texel, copied from the opposite side, so the filter can read any
 * texel's neighbours without a test for the edge. That suits a texture that repeats. The other wrap
 * modes never give the border any weight, so textures that wrap differently can share their texels.
 *
 * A texel is a 32-bit word, with red in the lowest bits.
 *
 *   solid texture    11 bits of red, 11 of green and 10 of blue, as square roots of linear light,
 *                    which tell all sRGB codes apart and take one multiplication to decode
 *   any other        the sRGB codes themselves, and 8 bits of straight alpha
 *
 * Alpha is filtered in 16 bits. The 8 in mip level 0 are all that the image had. In the others
 * they are the lower half, and a fifth byte after the word holds the upper half. */
#ifndef ZT_SIMD_TEXTURE_H
#define ZT_SIMD_TEXTURE_H

#include <stdbool.h>
#include <stdint.h>

enum { ZT_MAX_MIP_LEVELS = 15, ZT_ALPHA_ONE = 65535 };

/* The filter loads this many bytes at a texel, so as many must follow the last one. */
enum { ZT_TEXEL_LOAD_BYTES = 16 };

typedef enum zt_kernel_wrap { ZT_KERNEL_REPEAT, ZT_KERNEL_CLAMP, ZT_KERNEL_MIRROR } zt_kernel_wrap;

typedef enum zt_kernel_filter {
    ZT_KERNEL_LINEAR,
    ZT_KERNEL_NEAREST_MAGNIFIED,
    ZT_KERNEL_NEAREST
} zt_kernel_filter;

struct zt_texture {
    uint8_t *texels;
    int32_t size[2]; /* of mip level 0; halving rounds down, but not below 1 */
    int32_t last_mip_level;
    zt_kernel_wrap wraps[2];
    zt_kernel_filter filter;
    bool borrowed;                     /* the texels are not the library's to free */
    bool solid;                        /* alpha is 1 everywhere */
    int32_t starts[ZT_MAX_MIP_LEVELS]; /* the byte at which each mip level's border begins */
};

/* The texels from one row of a mip level to the next, for integers and for lanes of them. Widths
 * are mostly powers of two, so without the padding a column would crowd into a few cache sets. */
#define ZT_MIP_PITCH(width) ((width) + 2 + ((width) >> 6))

/* Where in a solid texel a colour channel starts, and the value that stands for full light. */
static inline int zt_channel_shift(int channel) { return 11 * channel; }
static inline int32_t zt_channel_one(int channel) { return channel == 2 ? 1023 : 2047; }

#endif
