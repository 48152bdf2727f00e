/* Making a texture: its pixels in linear light, and their mipmaps. */
#include "scene/texture.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

_Static_assert((int)ZT_WRAP_REPEAT == ZT_EDGE_REPEAT && (int)ZT_WRAP_CLAMP == ZT_EDGE_CLAMP &&
                   (int)ZT_WRAP_MIRROR == ZT_EDGE_MIRROR,
               "wrap modes pass to the kernels as they are");
_Static_assert((ZT_MAX_TEXTURE_SIZE + 64LL) * 2 * ZT_MAX_TEXTURE_SIZE < INT32_MAX,
               "a sheet is less than twice as high as its texture, so texel numbers fit 32 bits");

/* The power 2.4 is a square times that square's fifth root. Newton's method finds the root, since
 * the last bit of libm's pow varies between machines. */
double zt_decode_srgb(uint8_t code) {
    const double encoded = code / 255.0;
    if (encoded <= 0.04045)
        return encoded / 12.92;
    const double base = (encoded + 0.055) / 1.055, square = base * base;
    double root = 0.4 + 0.6 * base;
    for (int step = 0; step < 6; step++)
        root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

typedef struct level {
    zt_texel *texels; /* the first inside the border */
    ptrdiff_t pitch;
    int width, height;
} level;

static level level_of(const zt_texture *texture, int number) {
    const int width = texture->size[0] >> number, height = texture->size[1] >> number;
    const int start = number ? ZT_LEVEL_START(texture, number - 1) : 0;
    return (level){texture->sheet + start + texture->pitch + 1, texture->pitch, width ? width : 1,
                   height ? height : 1};
}

static void decode_pixels(const zt_texture_desc *desc, level to) {
    uint16_t linear[256];
    for (int code = 0; code < 256; code++)
        linear[code] = (uint16_t)(zt_decode_srgb((uint8_t)code) * ZT_TEXEL_ONE + 0.5);
    const size_t stride = desc->row_stride ? desc->row_stride : 4 * (size_t)desc->width;
    for (int y = 0; y < to.height; y++) {
        const uint8_t *pixel = desc->pixels + (size_t)y * stride;
        for (int x = 0; x < to.width; x++, pixel += 4)
            to.texels[y * to.pitch + x] = (zt_texel){
                {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]], (uint16_t)(pixel[3] * 257)}};
    }
}

/* The texels of the level above that one texel covers along an axis, and how much of each. */
typedef struct footprint {
    int count;
    uint64_t shares[3];
} footprint;

static footprint footprint_of(int index, int size_above) {
    const uint64_t size = (uint64_t)size_above / 2, i = (uint64_t)index;
    if (size_above == 1)
        return (footprint){1, {1}};
    return size_above % 2 ? (footprint){3, {size - i, size, i + 1}} : (footprint){2, {1, 1}};
}

/* Colour is weighted by alpha, so that what cannot be seen does not bleed into what can. The weight
 * is never quite zero, because an opaque material shows the colour whatever the alpha. */
static zt_texel average(const zt_texel *corner, ptrdiff_t pitch, footprint across, footprint down) {
    uint64_t sums[3] = {0}, weights = 0, area = 0;
    for (int y = 0; y < down.count; y++)
        for (int x = 0; x < across.count; x++) {
            const uint16_t *channels = corner[y * pitch + x].channels;
            const uint64_t share = across.shares[x] * down.shares[y];
            const uint64_t weight = share * (channels[3] + 1U);
            for (int c = 0; c < 3; c++)
                sums[c] += weight * channels[c];
            weights += weight;
            area += share;
        }
    const double scale = 1 / (double)weights;
    zt_texel mean = {.channels[3] = (uint16_t)((double)weights / (double)area - 0.5)};
    for (int c = 0; c < 3; c++)
        mean.channels[c] = (uint16_t)((double)sums[c] * scale + 0.5);
    return mean;
}

static void halve(level from, level to) {
    for (int y = 0; y < to.height; y++) {
        const footprint down = footprint_of(y, from.height);
        for (int x = 0; x < to.width; x++)
            to.texels[y * to.pitch + x] = average(from.texels + 2 * (y * from.pitch + x),
                                                  from.pitch, footprint_of(x, from.width), down);
    }
}

static void close_line(zt_texel *first, ptrdiff_t step, int count, zt_edge edge) {
    zt_texel *last = first + (count - 1) * step;
    first[-step] = edge == ZT_EDGE_REPEAT ? *last : *first;
    last[step] = edge == ZT_EDGE_REPEAT ? *first : *last;
}

static void fill_levels(zt_texture *texture, const zt_texture_desc *desc) {
    for (int number = 0; number <= texture->last_level; number++) {
        const level made = level_of(texture, number);
        if (number)
            halve(level_of(texture, number - 1), made);
        else
            decode_pixels(desc, made);
        for (int y = 0; y < made.height; y++)
            close_line(made.texels + y * made.pitch, 1, made.width, texture->edges[0]);
        for (int x = -1; x <= made.width; x++)
            close_line(made.texels + x, made.pitch, made.height, texture->edges[1]);
    }
}

static zt_status check_texture(const zt_texture_desc *desc, zt_error *error) {
    if (!desc->pixels || desc->width < 1 || desc->height < 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the texture has no pixels");
    if (desc->width > ZT_MAX_TEXTURE_SIZE || desc->height > ZT_MAX_TEXTURE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "a texture of %dx%d is past the limit of %d a side",
                       desc->width, desc->height, ZT_MAX_TEXTURE_SIZE);
    if (desc->row_stride && desc->row_stride < 4 * (size_t)desc->width)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a row stride of %zu bytes cannot hold %d pixels",
                       desc->row_stride, desc->width);
    if ((unsigned)desc->wrap_u > ZT_WRAP_MIRROR || (unsigned)desc->wrap_v > ZT_WRAP_MIRROR)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown wrap mode");
    return ZT_OK;
}

zt_status zt_texture_create(const zt_texture_desc *desc, zt_texture **texture, zt_error *error) {
    if (!desc || !texture)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the descriptor or the texture is NULL");
    *texture = NULL;
    const zt_status status = check_texture(desc, error);
    if (status)
        return status;
    const int last_level = 31 - __builtin_clz((unsigned)(desc->width | desc->height));
    const int pitch = desc->width + 2 + ZT_LEVEL_GAP * last_level;
    const int rows = desc->height + 2 + desc->height / 2 + ZT_LEVEL_GAP;
    zt_texture *made = zt_allocate(1, sizeof *made);
    zt_texel *sheet = zt_allocate((size_t)pitch * (size_t)rows, sizeof *sheet);
    if (!made || !sheet) {
        free(made);
        free(sheet);
        return zt_out_of_memory(error);
    }
    *made = (zt_texture){.sheet = sheet,
                         .pitch = pitch,
                         .size = {desc->width, desc->height},
                         .last_level = last_level,
                         .edges = {(zt_edge)desc->wrap_u, (zt_edge)desc->wrap_v}};
    const zt_float_mode mode = zt_enter_float_mode();
    fill_levels(made, desc);
    zt_restore_float_mode(mode);
    *texture = made;
    return ZT_OK;
}

void zt_texture_destroy(zt_texture *texture) {
    if (texture)
        free(texture->sheet);
    free(texture);
}
