/* JPEG, through libjpeg-turbo. */
#include "base/error.h"
#include "base/memory.h"
#include "io/write/encoders.h"
#include "io/write/mark.h"

#include <limits.h>
#include <stdlib.h>
#include <turbojpeg.h>

enum { QUALITY = 92, DRAFT_QUALITY = 85 };

/* Packed rows of four bytes a pixel, or NULL without memory. */
static uint8_t *lay_over_white(const zt_image_file_desc *desc) {
    const size_t row_bytes = 4 * (size_t)desc->width;
    uint8_t *pixels = zt_allocate((size_t)desc->height, row_bytes);
    for (int y = 0; pixels && y < desc->height; y++) {
        const uint8_t *from = zt_image_file_row(desc, y);
        uint8_t *to = pixels + (size_t)y * row_bytes;
        for (size_t at = 0; at < row_bytes; at += 4)
            for (size_t channel = 0; channel < 4; channel++)
                to[at + channel] =
                    (uint8_t)(255 - ((255 - from[at + channel]) * from[at + 3] + 127) / 255);
    }
    return pixels;
}

zt_status zt_encode_jpeg(zt_output *output, const zt_image_file_desc *desc, zt_error *error) {
    /* The caller's pixels serve as they are if they are opaque and an int holds their stride. */
    const bool in_place = desc->image.row_stride <= INT_MAX && zt_is_opaque(desc);
    uint8_t *copy = in_place ? NULL : lay_over_white(desc);
    const uint8_t *pixels = in_place ? desc->image.pixels : copy;
    tjhandle encoder = tjInitCompress();
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    /* Except in a draft, colour keeps its full resolution, which sharp rendered edges need. The
     * arguments have been checked, so only memory can fail. */
    const bool done =
        pixels && encoder &&
        !tjCompress2(encoder, pixels, desc->width, in_place ? (int)desc->image.row_stride : 0,
                     desc->height, TJPF_RGBX, &bytes, &size, desc->draft ? TJSAMP_420 : TJSAMP_444,
                     desc->draft ? DRAFT_QUALITY : QUALITY,
                     desc->draft ? TJFLAG_FASTDCT : TJFLAG_ACCURATEDCT);
    zt_marker marker = {.output = output, .mark = ZT_MARK_JPEG};
    const zt_status status =
        done ? zt_marker_write(&marker, bytes, size, error) : zt_out_of_memory(error);
    tjFree(bytes);
    if (encoder)
        (void)tjDestroy(encoder);
    free(copy);
    return status;
}
