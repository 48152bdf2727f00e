/* Image files: PNG, JPEG, WebP, BMP and TGA. */
#ifndef ZT_IO_READ_IMAGE_H
#define ZT_IO_READ_IMAGE_H

#include "io/read/file.h"

typedef struct zt_image_header {
    int width, height;
    bool may_have_alpha;
} zt_image_header;

/* Where an image is decoded to, as red, green, blue and alpha. */
typedef struct zt_pixels {
    uint8_t *rgba;
    size_t row_stride;
    int width, height;
} zt_pixels;

/* Decodes nothing. Fails with ZT_ERROR_FORMAT if the file is no image. */
zt_status zt_read_image_header(const zt_file *file, zt_image_header *header, zt_error *error);

/* From the header. False if there is none. */
bool zt_image_size(zt_text bytes, int *width, int *height);

/* Refuses a size that no texture can have, or that the file is too short to hold. */
zt_status zt_check_image_size(const zt_file *file, zt_image_header header, zt_error *error);

/* `to` has the size that the header states. An image that is damaged but still gives a picture
 * succeeds, and sets `damage` to a failure that describes it. */
zt_status zt_decode_image(const zt_file *file, zt_pixels to, zt_error *damage, zt_error *error);

/* ---- For the decoders ---- */

zt_status zt_undecodable(const zt_file *file, const char *reason, zt_error *error);
void zt_note_damage(const zt_file *file, const char *reason, zt_error *damage);

zt_status zt_read_png_header(const zt_file *file, zt_image_header *header, zt_error *error);
zt_status zt_decode_png(const zt_file *file, zt_pixels to, zt_error *damage, zt_error *error);

#endif
