/* Image files: the choice of format by extension. */
#include "base/error.h"
#include "base/parallel.h"
#include "io/read/text.h"
#include "io/write/encoders.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* The first of each type is also what a pipe gets. */
static const struct {
    zt_pixel_type type;
    const char *extension;
    zt_encoder *encode;
} formats[] = {{ZT_PIXEL_COLOR, ".png", zt_encode_png},   {ZT_PIXEL_COLOR, ".jpg", zt_encode_jpeg},
               {ZT_PIXEL_COLOR, ".jpeg", zt_encode_jpeg}, {ZT_PIXEL_COLOR, ".bmp", zt_encode_bmp},
               {ZT_PIXEL_COLOR, ".tga", zt_encode_tga},   {ZT_PIXEL_DEPTH, ".npy", zt_encode_npy},
               {ZT_PIXEL_DEPTH, ".exr", zt_encode_exr},   {ZT_PIXEL_DEPTH, ".png", zt_encode_png},
               {ZT_PIXEL_INT32, ".npy", zt_encode_npy},   {ZT_PIXEL_FLOAT3, ".npy", zt_encode_npy},
               {ZT_PIXEL_FLOAT2, ".npy", zt_encode_npy}};

size_t zt_pixel_bytes(zt_pixel_type type) {
    return type == ZT_PIXEL_FLOAT3 ? 12 : type == ZT_PIXEL_FLOAT2 ? 8 : 4;
}

static bool is_stream(const char *path) {
    zt_output *output;
    if (zt_output_open(path, &output, NULL))
        return false;
    const bool stream = !zt_output_destination(output);
    zt_output_discard(output);
    return stream;
}

static zt_status find_encoder(const char *path, zt_pixel_type type, zt_encoder **encode,
                              zt_error *error) {
    const char *extension = strrchr(basename(path), '.');
    const bool any = !extension && is_stream(path);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].type == type &&
            (any || (extension && zt_text_is(zt_text_of(extension), formats[i].extension)))) {
            *encode = formats[i].encode;
            return ZT_OK;
        }
    return zt_fail(error, ZT_ERROR_ARGUMENT, "%s: the name of this image must end in %s", path,
                   type == ZT_PIXEL_COLOR   ? ".png, .jpg, .jpeg, .bmp or .tga"
                   : type == ZT_PIXEL_DEPTH ? ".npy, .exr or .png"
                                            : ".npy");
}

zt_status zt_image_check_path(const char *path, zt_pixel_type type, zt_error *error) {
    if (!path)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the path is NULL");
    zt_encoder *encode;
    return find_encoder(path, type, &encode, error);
}

static zt_status check_image(const zt_image_file_desc *desc, zt_image_file_desc *checked,
                             zt_error *error) {
    if (desc->width < 1 || desc->height < 1 || desc->width > ZT_MAX_IMAGE_SIZE ||
        desc->height > ZT_MAX_IMAGE_SIZE)
        return zt_fail(error, ZT_ERROR_LIMIT, "an image of %dx%d is not from 1 to %d a side",
                       desc->width, desc->height, ZT_MAX_IMAGE_SIZE);
    if (!(desc->depth_scale >= 0 && isfinite(desc->depth_scale)))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the depth scale must be a positive number");
    const size_t row_bytes = (size_t)desc->width * zt_pixel_bytes(desc->type);
    *checked = *desc;
    checked->image.row_stride = desc->image.row_stride ? desc->image.row_stride : row_bytes;
    checked->depth_scale = desc->depth_scale > 0 ? desc->depth_scale : 1000;
    /* Among the workers of a batch, the other cores have images of their own to write. */
    if (desc->threads <= 0 && omp_in_parallel())
        checked->threads = 1;
    if (checked->image.row_stride < row_bytes)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the row stride is less than a row");
    return ZT_OK;
}

zt_status zt_image_encode(zt_output *output, const zt_image_file_desc *desc, zt_error *error) {
    if (!output || !desc || !desc->image.pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the output or the image is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    zt_image_file_desc checked;
    zt_encoder *encode;
    zt_status status = check_image(desc, &checked, error);
    if (!status)
        status = find_encoder(zt_output_path(output), desc->type, &encode, error);
    if (!status)
        status = encode(output, &checked, error);
    zt_restore_float_mode(mode);
    /* Encoders may leave a failed write for this to report. */
    return status ? status : zt_output_flush(output, error);
}

zt_status zt_write_image(const char *path, const zt_image_file_desc *desc, zt_error *error) {
    zt_output *output = NULL;
    zt_status status = zt_output_open(path, &output, error);
    if (!status)
        status = zt_image_encode(output, desc, error);
    if (!status)
        return zt_output_commit(output, error);
    zt_output_discard(output);
    return status;
}
