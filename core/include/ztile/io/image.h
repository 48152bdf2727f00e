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
    ZT_PIXEL_FLOAT2, /* to .npy */
} zt_pixel_type;

typedef struct zt_image_file_desc {
    zt_image image;
    int width, height;
    zt_pixel_type type;
    double depth_scale; /* 16-bit PNG steps to a unit of depth; default: 1000 */
    int threads; /* for PNG and EXR, whose bytes do not depend on it; default: all, or one for a
                    caller that is itself one of several OpenMP threads, as a batch's workers are */
    bool draft;  /* a JPEG takes about half the time and bytes, and loses fine colour */
} zt_image_file_desc;

struct zt_output;

/* Whether the path's extension, in any letter case, names a format for this type. A pipe or device
 * needs none, and then gets PNG for colour and NumPy's format for the rest. */
ZT_API zt_status zt_image_check_path(const char *path, zt_pixel_type type, zt_error *error);

/* Encodes in the format that the output's extension names. An opaque image gets no alpha channel,
 * and JPEG, which has none, is laid over white. A depth that 16 bits cannot hold is an error. */
ZT_API zt_status zt_image_encode(struct zt_output *output, const zt_image_file_desc *desc,
                                 zt_error *error);

/* Opens, encodes and commits. */
ZT_API zt_status zt_write_image(const char *path, const zt_image_file_desc *desc, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
