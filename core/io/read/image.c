/* Image files. JPEG goes through libjpeg-turbo, since a damaged one can make stb_image 2.27 write
 * out of bounds, PNG through libspng, WebP through libwebp, and TGA and BMP through a private copy
 * of stb_image. */
#include "io/read/image.h"

#include "base/error.h"

#include <errno.h>
#include <turbojpeg.h>
#include <webp/decode.h>

/* stb declares a function that it never defines. */
#pragma GCC diagnostic ignored "-Wunused-function"
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ /* which would report on stb's code as if it were ours */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#include <stb_image.h>

/* PNG is at its densest at a bit a pixel and deflate's best of 1032 to 1. Only WebP is denser: it
 * holds one colour at any size in a few bytes. */
enum { MOST_PIXELS_PER_BYTE = 8 * 1032 };

zt_status zt_undecodable(const zt_file *file, const char *reason, zt_error *error) {
    return zt_fail(error, ZT_ERROR_FORMAT, "%s: cannot be decoded (%s)", file->path, reason);
}

void zt_note_damage(const zt_file *file, const char *reason, zt_error *damage) {
    zt_set_error(damage, ZT_ERROR_FORMAT, "%s: is cut off or damaged (%s)", file->path, reason);
}

static const unsigned char *data_of(const zt_file *file) {
    return (const unsigned char *)file->bytes.at;
}

/* ---- JPEG ---- */

static zt_status read_jpeg_header(const zt_file *file, zt_image_header *header, zt_error *error) {
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return zt_out_of_memory(error);
    int subsampling, color_space;
    zt_status status = ZT_OK;
    if (tjDecompressHeader3(decoder, data_of(file), zt_text_size(file->bytes), &header->width,
                            &header->height, &subsampling, &color_space) &&
        !header->width)
        status = zt_undecodable(file, tjGetErrorStr2(decoder), error);
    (void)tjDestroy(decoder);
    return status;
}

/* The accurate transform is the one that gives the same bytes on every CPU. libjpeg makes up what a
 * file lacks, and only warns. An error that follows a warning is reported as a warning too, but
 * leaves the last pixel unwritten. */
static zt_status decode_jpeg(const zt_file *file, zt_pixels to, zt_error *damage, zt_error *error) {
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return zt_out_of_memory(error);
    uint8_t *last_alpha =
        to.rgba + (size_t)(to.height - 1) * to.row_stride + 4 * (size_t)to.width - 1;
    *last_alpha = 0;
    zt_status status = ZT_OK;
    if (tjDecompress2(decoder, data_of(file), zt_text_size(file->bytes), to.rgba, to.width,
                      (int)to.row_stride, to.height, TJPF_RGBA,
                      TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS)) {
        if (tjGetErrorCode(decoder) == TJERR_FATAL || !*last_alpha)
            status = zt_undecodable(file, tjGetErrorStr2(decoder), error);
        else
            zt_note_damage(file, tjGetErrorStr2(decoder), damage);
    }
    (void)tjDestroy(decoder);
    return status;
}

/* ---- WebP ---- */

static zt_status check_webp(const zt_file *file, VP8StatusCode code, zt_error *error) {
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return zt_out_of_memory(error);
    return code == VP8_STATUS_OK
               ? ZT_OK
               : zt_undecodable(file,
                                code == VP8_STATUS_NOT_ENOUGH_DATA       ? "it is cut off"
                                : code == VP8_STATUS_UNSUPPORTED_FEATURE ? "it is animated"
                                                                         : "it is damaged",
                                error);
}

static zt_status read_webp_header(const zt_file *file, zt_image_header *header, zt_error *error) {
    WebPBitstreamFeatures features = {0};
    const VP8StatusCode code = WebPGetFeatures(data_of(file), zt_text_size(file->bytes), &features);
    *header = (zt_image_header){features.width, features.height, features.has_alpha};
    return check_webp(file, code, error);
}

static zt_status decode_webp(const zt_file *file, zt_pixels to, zt_error *error) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return zt_undecodable(file, "libwebp is of another version", error);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA =
        (WebPRGBABuffer){to.rgba, (int)to.row_stride,
                         (size_t)(to.height - 1) * to.row_stride + 4 * (size_t)to.width};
    return check_webp(file, WebPDecode(data_of(file), zt_text_size(file->bytes), &config), error);
}

/* ---- BMP and TGA ---- */

/* stb_image reads on past the end of a file without a word, so it is fed by callbacks that notice.
 * It first fills a buffer of its own, and refills that only when it needs another byte. Whatever it
 * asks for into any other place, it needs in full. */
typedef struct stb_input {
    zt_text rest;
    const char *own_buffer;
    bool cut_off;
} stb_input;

static void skip_input(void *context, int count) {
    zt_text *rest = &((stb_input *)context)->rest;
    rest->at += (size_t)count < zt_text_size(*rest) ? (size_t)count : zt_text_size(*rest);
}

static int read_input(void *context, char *to, int wanted) {
    stb_input *input = context;
    const char *from = input->rest.at;
    skip_input(input, wanted);
    const int count = (int)(input->rest.at - from);
    memcpy(to, from, (size_t)count);
    input->own_buffer = input->own_buffer ? input->own_buffer : to;
    input->cut_off |= to == input->own_buffer ? !count : count < wanted;
    return count;
}

static int input_ended(void *context) { return !zt_text_size(((stb_input *)context)->rest); }

static const stbi_io_callbacks stb_callbacks = {read_input, skip_input, input_ended};

static zt_status read_stb_header(const zt_file *file, zt_image_header *header, zt_error *error) {
    const size_t size = zt_text_size(file->bytes);
    int channels;
    if (!stbi_info_from_memory(data_of(file), size < INT_MAX ? (int)size : INT_MAX, &header->width,
                               &header->height, &channels))
        return zt_undecodable(file, "it is not PNG, JPEG, WebP, BMP or TGA", error);
    /* A BMP whose rows run downwards has a negative height. */
    if (header->height < 0 && header->height > INT_MIN)
        header->height = -header->height;
    header->may_have_alpha = channels % 2 == 0;
    return ZT_OK;
}

static zt_status decode_with_stb(const zt_file *file, zt_pixels to, zt_error *error) {
    stb_input input = {.rest = file->bytes};
    int width, height, channels;
    errno = 0;
    uint8_t *rgba = stbi_load_from_callbacks(&stb_callbacks, &input, &width, &height, &channels, 4);
    if (!rgba && errno == ENOMEM)
        return zt_out_of_memory(error);
    const bool whole = rgba && !input.cut_off && width == to.width && height == to.height;
    const size_t row_bytes = 4 * (size_t)to.width;
    for (size_t y = 0; whole && y < (size_t)to.height; y++)
        memcpy(to.rgba + y * to.row_stride, rgba + y * row_bytes, row_bytes);
    const char *reason = input.cut_off ? "it is cut off" : rgba ? NULL : stbi_failure_reason();
    stbi_image_free(rgba);
    return whole ? ZT_OK : zt_undecodable(file, reason ? reason : "it is damaged", error);
}

/* ---- Any format ---- */

static bool starts_with(const zt_file *file, const char *signature) {
    return zt_text_size(file->bytes) >= strlen(signature) &&
           !memcmp(file->bytes.at, signature, strlen(signature));
}

static bool is_jpeg(const zt_file *file) { return starts_with(file, "\xFF\xD8"); }
static bool is_png(const zt_file *file) { return starts_with(file, "\x89PNG\r\n\x1A\n"); }

static bool is_webp(const zt_file *file) {
    return zt_text_size(file->bytes) >= 12 && starts_with(file, "RIFF") &&
           !memcmp(file->bytes.at + 8, "WEBP", 4);
}

zt_status zt_read_image_header(const zt_file *file, zt_image_header *header, zt_error *error) {
    *header = (zt_image_header){0};
    const zt_status status = is_jpeg(file)   ? read_jpeg_header(file, header, error)
                             : is_png(file)  ? zt_read_png_header(file, header, error)
                             : is_webp(file) ? read_webp_header(file, header, error)
                                             : read_stb_header(file, header, error);
    return status || (header->width > 0 && header->height > 0)
               ? status
               : zt_undecodable(file, "it has no pixels", error);
}

bool zt_image_size(zt_text bytes, int *width, int *height) {
    zt_image_header header;
    const zt_status status =
        zt_read_image_header(&(zt_file){.path = "", .bytes = bytes}, &header, NULL);
    *width = header.width;
    *height = header.height;
    return !status;
}

zt_status zt_check_image_size(const zt_file *file, zt_image_header header, zt_error *error) {
    const size_t size = zt_text_size(file->bytes);
    if (header.width > ZT_MAX_TEXTURE_SIZE || header.height > ZT_MAX_TEXTURE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "%s: the texture is %dx%d; the limit is %d a side",
                       file->path, header.width, header.height, ZT_MAX_TEXTURE_SIZE);
    if (!is_webp(file) &&
        (size_t)header.width * (size_t)header.height > size * MOST_PIXELS_PER_BYTE)
        return zt_fail(error, ZT_ERROR_FORMAT,
                       "%s: cannot be decoded (%zu bytes are too few for %dx%d pixels)", file->path,
                       size, header.width, header.height);
    return ZT_OK;
}

zt_status zt_decode_image(const zt_file *file, zt_pixels to, zt_error *damage, zt_error *error) {
    zt_image_header header;
    const zt_status status = zt_read_image_header(file, &header, error);
    if (status)
        return status;
    if (header.width != to.width || header.height != to.height)
        return zt_undecodable(file, "it changed while the model was loading", error);
    return is_jpeg(file)   ? decode_jpeg(file, to, damage, error)
           : is_png(file)  ? zt_decode_png(file, to, damage, error)
           : is_webp(file) ? decode_webp(file, to, error)
                           : decode_with_stb(file, to, error);
}
