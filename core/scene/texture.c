/* Making a texture: its texels and their mip levels, laid out as simd/texture.h describes. */
#include "scene/texture.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ztile/blocks.h>

_Static_assert((int)ZT_WRAP_REPEAT == ZT_KERNEL_REPEAT && (int)ZT_WRAP_CLAMP == ZT_KERNEL_CLAMP &&
                   (int)ZT_WRAP_MIRROR == ZT_KERNEL_MIRROR,
               "wrap modes pass to the kernels as they are");
_Static_assert((int)ZT_FILTER_NEAREST_MAGNIFIED == ZT_KERNEL_NEAREST_MAGNIFIED &&
                   (int)ZT_FILTER_NEAREST == ZT_KERNEL_NEAREST,
               "and so do filters");
_Static_assert(6LL * ZT_MAX_TEXTURE_SIZE * ZT_MAX_TEXTURE_SIZE < INT32_MAX &&
                   ZT_MAX_TEXTURE_SIZE >> ZT_MAX_MIP_LEVELS == 0,
               "the largest texture's levels are all listed, and its offsets fit 32 bits");

/* The memory of the textures that share their texels. The last of them to go frees it. */
typedef struct texel_store {
    atomic_size_t users;
    uint8_t texels[];
} texel_store;

static texel_store *store_of(const zt_texture *texture) {
    return (void *)(texture->texels - offsetof(texel_store, texels));
}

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

/* ---- Levels and texels ---- */

typedef struct level {
    uint8_t *first; /* texel inside the border */
    ptrdiff_t texel_bytes, row_bytes;
    int width, height;
    bool solid;
} level;

static level shape_of(const zt_texture *texture, int number) {
    const int width = texture->size[0] >> number, height = texture->size[1] >> number;
    level shape = {.texel_bytes = number && !texture->solid ? 5 : 4,
                   .width = width ? width : 1,
                   .height = height ? height : 1,
                   .solid = texture->solid};
    shape.row_bytes = ZT_MIP_PITCH(shape.width) * shape.texel_bytes;
    return shape;
}

static level level_of(const zt_texture *texture, int number) {
    level found = shape_of(texture, number);
    found.first = texture->texels + texture->starts[number] + found.row_bytes + found.texel_bytes;
    return found;
}

/* Places the levels of a texture whose size is set, and returns the size of their store. */
static size_t lay_out(zt_texture *texture) {
    texture->last_mip_level = 31 - __builtin_clz((unsigned)(texture->size[0] | texture->size[1]));
    ptrdiff_t bytes = 0;
    for (int number = 0; number <= texture->last_mip_level; number++) {
        const level shape = shape_of(texture, number);
        texture->starts[number] = (int32_t)bytes;
        bytes += shape.row_bytes * (shape.height + 2);
    }
    return sizeof(texel_store) + (size_t)bytes + ZT_TEXEL_LOAD_BYTES;
}

static uint8_t *texel_at(const level *in, int x, int y) {
    return in->first + y * in->row_bytes + x * in->texel_bytes;
}

/* Takes the channels of a texture with alpha to light and back. Light is scaled as a solid texel's
 * red is, and its square root leads to the nearest code. */
enum { FULL_ROOT = 2047 };

typedef struct srgb_tables {
    uint32_t light[256];
    uint8_t codes[FULL_ROOT + 1];
} srgb_tables;

static srgb_tables srgb;

static void make_srgb_tables(void) {
    for (int code = 0; code < 256; code++)
        srgb.light[code] = (uint32_t)(zt_decode_srgb((uint8_t)code) * FULL_ROOT * FULL_ROOT + 0.5);
    for (uint32_t root = 0, code = 0; root <= FULL_ROOT; root++) {
        while (code < 255 && 2 * root * root >= srgb.light[code] + srgb.light[code + 1])
            code++;
        srgb.codes[root] = (uint8_t)code;
    }
}

/* Light is the square of a solid texel's channel, and alpha runs to ZT_ALPHA_ONE. */
typedef struct texel {
    uint32_t light[3], alpha;
} texel;

static inline uint32_t solid_root(const uint8_t *bytes, int channel) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word >> zt_channel_shift(channel) & (uint32_t)zt_channel_one(channel);
}

static inline texel read_texel(const level *from, int x, int y) {
    const uint8_t *bytes = texel_at(from, x, y);
    texel found = {.alpha =
                       from->solid ? ZT_ALPHA_ONE : bytes[3] + 256U * bytes[from->texel_bytes - 1]};
    for (int c = 0; c < 3; c++)
        found.light[c] =
            from->solid ? solid_root(bytes, c) * solid_root(bytes, c) : srgb.light[bytes[c]];
    return found;
}

void zt_texel_light(const zt_texture *texture, int x, int y, double light[3]) {
    const level finest = level_of(texture, 0);
    const uint8_t *bytes = texel_at(&finest, x, y);
    for (int c = 0; c < 3; c++) {
        const double root = (double)solid_root(bytes, c) / zt_channel_one(c);
        light[c] = texture->solid ? root * root : zt_decode_srgb(bytes[c]);
    }
}

/* A colour channel's bits, in their place in the word. `light` is scaled as a texel's is. */
static uint32_t channel_bits(bool solid, int channel, double light) {
    const uint32_t root = (uint32_t)(sqrt(light) + 0.5);
    return solid ? root << zt_channel_shift(channel) : (uint32_t)srgb.codes[root] << 8 * channel;
}

/* ---- Level 0 ---- */

static zt_status copy_pixels(void *context, uint8_t *pixels, size_t row_stride, zt_error *error) {
    const zt_texture_desc *desc = context;
    const size_t packed = 4 * (size_t)desc->width;
    const size_t stride = desc->row_stride ? desc->row_stride : packed;
    if (!desc->pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the texture's pixels are NULL");
    for (size_t y = 0; y < (size_t)desc->height; y++)
        memcpy(pixels + y * row_stride, desc->pixels + y * stride, packed);
    return ZT_OK;
}

static bool pixels_are_solid(level in) {
    uint8_t common = 255;
    for (int y = 0; y < in.height && common == 255; y++)
        for (int x = 0; x < in.width; x++)
            common &= texel_at(&in, x, y)[3];
    return common == 255;
}

/* A pixel and its texel are the same size, so one takes the other's place. */
static void encode_solid_pixels(level in) {
    uint32_t bits[3][256];
    for (int code = 0; code < 256; code++) {
        const double light = zt_decode_srgb((uint8_t)code);
        for (int c = 0; c < 3; c++) {
            const double one = zt_channel_one(c);
            bits[c][code] = channel_bits(true, c, light * one * one);
        }
    }
    for (int y = 0; y < in.height; y++)
        for (int x = 0; x < in.width; x++) {
            uint8_t *pixel = texel_at(&in, x, y);
            const uint32_t word = bits[0][pixel[0]] | bits[1][pixel[1]] | bits[2][pixel[2]];
            memcpy(pixel, &word, sizeof word);
        }
}

/* ---- The other levels ---- */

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
static void average(const level *from, const level *to, int to_x, int to_y) {
    const footprint across = footprint_of(to_x, from->width);
    const footprint down = footprint_of(to_y, from->height);
    /* Shares and alpha multiply to 44 bits and light has 22, so an integer would overflow. */
    double sums[3] = {0};
    uint64_t weights = 0, area = 0;
    for (int y = 0; y < down.count; y++)
        for (int x = 0; x < across.count; x++) {
            const texel above = read_texel(from, 2 * to_x + x, 2 * to_y + y);
            const uint64_t share = across.shares[x] * down.shares[y];
            const uint64_t weight = share * (above.alpha + 1);
            for (int c = 0; c < 3; c++)
                sums[c] += (double)(int64_t)weight * above.light[c];
            weights += weight;
            area += share;
        }
    const double scale = 1 / (double)weights;
    uint32_t word = 0;
    for (int c = 0; c < 3; c++)
        word |= channel_bits(to->solid, c, sums[c] * scale);
    uint8_t *bytes = texel_at(to, to_x, to_y);
    memcpy(bytes, &word, sizeof word);
    if (!to->solid) {
        const uint16_t alpha = (uint16_t)((double)weights / (double)area - 0.5);
        bytes[3] = (uint8_t)alpha;
        bytes[4] = (uint8_t)(alpha >> 8);
    }
}

static void halve(level from, level to) {
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x++)
            average(&from, &to, x, y);
}

static void fill_border(level of) {
    for (int y = 0; y < of.height; y++) {
        memcpy(texel_at(&of, -1, y), texel_at(&of, of.width - 1, y), (size_t)of.texel_bytes);
        memcpy(texel_at(&of, of.width, y), texel_at(&of, 0, y), (size_t)of.texel_bytes);
        /* The padding is cleared, since the texels may be written to a file. */
        memset(texel_at(&of, of.width + 1, y), 0,
               (size_t)(of.row_bytes - (of.width + 2) * of.texel_bytes));
    }
    memcpy(texel_at(&of, -1, -1), texel_at(&of, -1, of.height - 1), (size_t)of.row_bytes);
    memcpy(texel_at(&of, -1, of.height), texel_at(&of, -1, 0), (size_t)of.row_bytes);
}

/* Level 0 holds the pixels, and lies in the same place whether or not the texture is solid. A solid
 * one leaves the end of its store untouched. */
static void fill_levels(zt_texture *texture) {
    texture->solid = pixels_are_solid(level_of(texture, 0));
    memset(texture->texels + lay_out(texture) - sizeof(texel_store) - ZT_TEXEL_LOAD_BYTES, 0,
           ZT_TEXEL_LOAD_BYTES);
    const zt_float_mode mode = zt_enter_float_mode();
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_srgb_tables);
    for (int number = 0; number <= texture->last_mip_level; number++) {
        const level made = level_of(texture, number);
        if (number)
            halve(level_of(texture, number - 1), made);
        else if (made.solid)
            encode_solid_pixels(made);
        fill_border(made);
    }
    zt_restore_float_mode(mode);
}

/* ---- Textures ---- */

static zt_status check_texture(const zt_texture_desc *desc, zt_error *error) {
    if (desc->width < 1 || desc->height < 1)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the texture has no pixels");
    if (desc->width > ZT_MAX_TEXTURE_SIZE || desc->height > ZT_MAX_TEXTURE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "a texture of %dx%d is past the limit of %d a side",
                       desc->width, desc->height, ZT_MAX_TEXTURE_SIZE);
    if (desc->row_stride && desc->row_stride < 4 * (size_t)desc->width)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a row stride of %zu bytes cannot hold %d pixels",
                       desc->row_stride, desc->width);
    return ZT_OK;
}

size_t zt_texture_bytes(int width, int height) {
    if (width < 1 || height < 1 || width > ZT_MAX_TEXTURE_SIZE || height > ZT_MAX_TEXTURE_SIZE)
        return 0;
    return lay_out(&(zt_texture){.size = {width, height}});
}

zt_status zt_texture_share(const zt_texture *source, zt_wrap wrap_u, zt_wrap wrap_v,
                           zt_texture **texture, zt_error *error) {
    if (!source || !texture)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the source or the texture is NULL");
    *texture = NULL;
    if ((unsigned)wrap_u > ZT_WRAP_MIRROR || (unsigned)wrap_v > ZT_WRAP_MIRROR)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown wrap mode");
    zt_texture *made = zt_allocate(1, sizeof *made);
    if (!made)
        return zt_out_of_memory(error);
    *made = *source;
    made->wraps[0] = (zt_kernel_wrap)wrap_u;
    made->wraps[1] = (zt_kernel_wrap)wrap_v;
    if (!made->borrowed)
        store_of(made)->users++;
    *texture = made;
    return ZT_OK;
}

zt_status zt_texture_set_filter(zt_texture *texture, zt_filter filter, zt_error *error) {
    if (!texture || (unsigned)filter > ZT_FILTER_NEAREST)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the texture is NULL, or the filter is unknown");
    texture->filter = (zt_kernel_filter)filter;
    return ZT_OK;
}

zt_status zt_texture_create_in_place(const zt_texture_desc *desc, zt_pixel_writer *write,
                                     void *context, zt_texture **texture, zt_error *error) {
    if (!desc || !write || !texture)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the descriptor, writer or texture is NULL");
    *texture = NULL;
    zt_status status = check_texture(desc, error);
    zt_texture plan = {.size = {desc->width, desc->height}};
    status = status ? status : zt_texture_set_filter(&plan, desc->filter, error);
    if (status)
        return status;
    texel_store *store = zt_allocate(lay_out(&plan), 1);
    if (!store)
        return zt_out_of_memory(error);
    atomic_init(&store->users, 0);
    plan.texels = store->texels;
    const level finest = level_of(&plan, 0);
    status = write(context, finest.first, (size_t)finest.row_bytes, error);
    if (!status) {
        fill_levels(&plan);
        status = zt_texture_share(&plan, desc->wrap_u, desc->wrap_v, texture, error);
    }
    if (status)
        free(store);
    return status;
}

zt_status zt_texture_create(const zt_texture_desc *desc, zt_texture **texture, zt_error *error) {
    return zt_texture_create_in_place(desc, copy_pixels, (void *)desc, texture, error);
}

zt_texture_parts zt_texture_take_apart(const zt_texture *texture) {
    zt_texture plan = *texture;
    return (zt_texture_parts){.texels = {texture->texels, lay_out(&plan) - sizeof(texel_store)},
                              .width = texture->size[0],
                              .height = texture->size[1],
                              .wrap_u = (zt_wrap)texture->wraps[0],
                              .wrap_v = (zt_wrap)texture->wraps[1],
                              .solid = texture->solid,
                              .filter = (zt_filter)texture->filter};
}

zt_status zt_texture_assemble(const zt_texture_parts *parts, zt_texture **texture,
                              zt_error *error) {
    if (!parts || !parts->texels.bytes || !texture)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the parts, their texels or the texture is NULL");
    *texture = NULL;
    zt_texture plan = {.texels = (uint8_t *)parts->texels.bytes,
                       .size = {parts->width, parts->height},
                       .borrowed = true,
                       .solid = parts->solid};
    zt_status status =
        check_texture(&(zt_texture_desc){.width = parts->width, .height = parts->height}, error);
    status = status ? status : zt_texture_set_filter(&plan, parts->filter, error);
    if (status)
        return status;
    if (lay_out(&plan) - sizeof(texel_store) != parts->texels.size)
        return zt_fail(error, ZT_ERROR_FORMAT, "the texels are not those of such a texture");
    return zt_texture_share(&plan, parts->wrap_u, parts->wrap_v, texture, error);
}

void zt_texture_destroy(zt_texture *texture) {
    if (texture && !texture->borrowed && !--store_of(texture)->users)
        free(store_of(texture));
    free(texture);
}
