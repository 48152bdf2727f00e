/* Texture images, through a private copy of stb_image. */
#include "io/read/materials.h"

#include <errno.h>

/* stb declares a function that it never defines. */
#pragma GCC diagnostic ignored "-Wunused-function"
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ /* which would report on stb's code as if it were ours */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_HDR
#define STBI_NO_PIC
#include <stb_image.h>

/* The densest format is PNG, at a bit a pixel and deflate's best of 1032 to 1. */
enum { MOST_PIXELS_PER_BYTE = 8 * 1032 };

zt_status zt_decode_image(zt_text bytes, const char *name, zt_pixels *pixels, zt_error *error) {
    const stbi_uc *data = (const stbi_uc *)bytes.at;
    const int size = zt_text_size(bytes) < INT_MAX ? (int)zt_text_size(bytes) : INT_MAX;
    int width, height, channels;
    if (!stbi_info_from_memory(data, size, &width, &height, &channels))
        width = height = 0;
    if (width > ZT_MAX_TEXTURE_SIZE || height > ZT_MAX_TEXTURE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "%s: the texture is %dx%d; the limit is %d a side",
                       name, width, height, ZT_MAX_TEXTURE_SIZE);
    if ((int64_t)width * height > (int64_t)size * MOST_PIXELS_PER_BYTE)
        return zt_fail(error, ZT_ERROR_FORMAT,
                       "%s: cannot be decoded (%d bytes are too few for %dx%d pixels)", name, size,
                       width, height);
    errno = 0;
    pixels->rgba = stbi_load_from_memory(data, size, &pixels->width, &pixels->height, &channels, 4);
    if (pixels->rgba && pixels->width > 0 && pixels->height > 0)
        return ZT_OK;
    const char *reason = stbi_failure_reason();
    if (errno == ENOMEM || (reason && !strcmp(reason, "outofmem")))
        return zt_out_of_memory(error);
    return zt_fail(error, ZT_ERROR_FORMAT, "%s: cannot be decoded (%s)", name,
                   reason ? reason : "damaged");
}
