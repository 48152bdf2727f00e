/* Texture images. JPEG goes through libjpeg-turbo, since a damaged one can make stb_image 2.27
 * write out of bounds, and PNG, TGA and BMP through a private copy of stb_image. */
#include "base/memory.h"
#include "io/read/materials.h"

#include <errno.h>
#include <turbojpeg.h>

/* stb declares a function that it never defines. */
#pragma GCC diagnostic ignored "-Wunused-function"
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ /* which would report on stb's code as if it were ours */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#include <stb_image.h>

/* The densest format is PNG, at a bit a pixel and deflate's best of 1032 to 1. */
enum { MOST_PIXELS_PER_BYTE = 8 * 1032 };

typedef struct encoded {
    const char *name;
    const unsigned char *data;
    int size;
} encoded;

static zt_status undecodable(encoded file, const char *reason, zt_error *error) {
    return zt_fail(error, ZT_ERROR_FORMAT, "%s: cannot be decoded (%s)", file.name, reason);
}

static zt_status check_size(encoded file, int width, int height, zt_error *error) {
    if (width > ZT_MAX_TEXTURE_SIZE || height > ZT_MAX_TEXTURE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "%s: the texture is %dx%d; the limit is %d a side",
                       file.name, width, height, ZT_MAX_TEXTURE_SIZE);
    if ((int64_t)width * height > (int64_t)file.size * MOST_PIXELS_PER_BYTE)
        return zt_fail(error, ZT_ERROR_FORMAT,
                       "%s: cannot be decoded (%d bytes are too few for %dx%d pixels)", file.name,
                       file.size, width, height);
    return width > 0 && height > 0 ? ZT_OK : undecodable(file, "it has no pixels", error);
}

/* The accurate transform is the one that gives the same bytes on every CPU. Real files often earn a
 * warning, for stray bytes or a missing end, and are taken all the same. */
static zt_status decode_jpeg(tjhandle decoder, encoded file, zt_pixels *pixels, zt_error *error) {
    const unsigned long size = (unsigned long)file.size;
    int width = 0, height = 0, subsampling, color_space;
    if (tjDecompressHeader3(decoder, file.data, size, &width, &height, &subsampling,
                            &color_space) &&
        !width)
        return undecodable(file, tjGetErrorStr2(decoder), error);
    const zt_status status = check_size(file, width, height, error);
    if (status)
        return status;
    uint8_t *rgba = zt_allocate_zeroed((size_t)width * (size_t)height, 4);
    if (!rgba)
        return zt_out_of_memory(error);
    if (tjDecompress2(decoder, file.data, size, rgba, width, 0, height, TJPF_RGBA,
                      TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) &&
        (tjGetErrorCode(decoder) == TJERR_FATAL || !rgba[4 * (size_t)width * (size_t)height - 1])) {
        free(rgba);
        return undecodable(file, tjGetErrorStr2(decoder), error);
    }
    pixels->rgba = rgba;
    pixels->width = width;
    pixels->height = height;
    return ZT_OK;
}

static zt_status decode_other(encoded file, zt_pixels *pixels, zt_error *error) {
    int width, height, channels;
    errno = 0;
    if (stbi_info_from_memory(file.data, file.size, &width, &height, &channels)) {
        /* A BMP whose rows run downwards has a negative height. */
        const zt_status status =
            check_size(file, width, height < 0 && height > INT_MIN ? -height : height, error);
        if (status)
            return status;
        pixels->rgba = stbi_load_from_memory(file.data, file.size, &pixels->width, &pixels->height,
                                             &channels, 4);
        if (pixels->rgba)
            return ZT_OK;
    }
    const char *reason = stbi_failure_reason();
    if (errno == ENOMEM || (reason && !strcmp(reason, "outofmem")))
        return zt_out_of_memory(error);
    return undecodable(file, reason ? reason : "damaged", error);
}

static encoded encoded_of(zt_text bytes, const char *name) {
    return (encoded){name, (const unsigned char *)bytes.at,
                     zt_text_size(bytes) < INT_MAX ? (int)zt_text_size(bytes) : INT_MAX};
}

static bool is_jpeg(encoded file) {
    return file.size >= 2 && file.data[0] == 0xFF && file.data[1] == 0xD8;
}

bool zt_image_size(zt_text bytes, int *width, int *height) {
    const encoded file = encoded_of(bytes, "");
    int channels, color_space;
    if (!is_jpeg(file))
        return stbi_info_from_memory(file.data, file.size, width, height, &channels);
    *width = 0;
    tjhandle decoder = tjInitDecompress();
    if (decoder) {
        (void)tjDecompressHeader3(decoder, file.data, (unsigned long)file.size, width, height,
                                  &channels, &color_space);
        (void)tjDestroy(decoder);
    }
    return *width > 0;
}

zt_status zt_decode_image(zt_text bytes, const char *name, zt_pixels *pixels, zt_error *error) {
    const encoded file = encoded_of(bytes, name);
    if (!is_jpeg(file))
        return decode_other(file, pixels, error);
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return zt_out_of_memory(error);
    const zt_status status = decode_jpeg(decoder, file, pixels, error);
    (void)tjDestroy(decoder);
    return status;
}
