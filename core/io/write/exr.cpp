/* A shim over tinyexr, whose C interface throws when memory runs out. */
#include "io/write/encoders.h"

#include <exception>
#include <tinyexr.h>

size_t zt_exr_from_floats(float *values, int width, int height, unsigned char **bytes) {
    EXRChannelInfo channel = {};
    channel.name[0] = 'Z'; /* OpenEXR's name for depth */
    int type = TINYEXR_PIXELTYPE_FLOAT;
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = 1;
    header.channels = &channel;
    header.pixel_types = header.requested_pixel_types = &type;
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;

    auto *plane = reinterpret_cast<unsigned char *>(values);
    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = 1;
    image.images = &plane;
    image.width = width;
    image.height = height;
    try {
        return SaveEXRImageToMemory(&image, &header, bytes, nullptr);
    } catch (const std::exception &) {
        return 0;
    }
}
