/* Image files. */
#ifndef ZTILE_IO_IMAGE_H
#define ZTILE_IO_IMAGE_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum zt_pixel_type {
    ZT_PIXEL_COLOR,  /* to .png, .jpg, .jpeg, .bmp, .tga */
    ZT_PIXEL_DEPTH,  /* to .npy, .exr, 16-bit .png */
    ZT_PIXEL_INT32,  /* to .npy */
    ZT_PIXEL_FLOAT3, /* to .npy */
} zt_pixel_type;

typedef struct zt_image_file_desc {
    zt_image image;
    int width, height;
    zt_pixel_type type;
    double depth_scale; /* 16-bit PNG steps to a unit of depth; default: 1000 */
    int threads;        /* default: all */
} zt_image_file_desc;

struct zt_output;

/* Encodes in the format that the output's extension names. */
ZT_API zt_status zt_image_encode(struct zt_output *output, const zt_image_file_desc *desc,
                                 zt_error *error);

/* Opens, encodes and commits. */
ZT_API zt_status zt_write_image(const char *path, const zt_image_file_desc *desc, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
