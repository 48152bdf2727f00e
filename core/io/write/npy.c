/* NumPy's array format, version 1.0. */
#include "io/write/encoders.h"

#include <stdio.h>
#include <string.h>

/* The header is padded so that the data is aligned to 64 bytes. */
enum { PREFIX_BYTES = 10, HEADER_BYTES = 128 };

zt_status zt_encode_npy(zt_output *output, const zt_image_file_desc *desc, zt_error *error) {
    char header[HEADER_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES};
    const size_t length =
        PREFIX_BYTES + (size_t)snprintf(header + PREFIX_BYTES, HEADER_BYTES - PREFIX_BYTES,
                                        "{'descr': '<%c4', 'fortran_order': False, "
                                        "'shape': (%d, %d%s), }",
                                        desc->type == ZT_PIXEL_INT32 ? 'i' : 'f', desc->height,
                                        desc->width,
                                        desc->type == ZT_PIXEL_FLOAT3   ? ", 3"
                                        : desc->type == ZT_PIXEL_FLOAT2 ? ", 2"
                                                                        : "");
    memset(header + length, ' ', HEADER_BYTES - length);
    header[HEADER_BYTES - 1] = '\n';
    zt_status status = zt_output_write(output, header, sizeof header, error);

    /* Packed rows go in one write, which the buffer then has no part in. */
    const size_t row_bytes = (size_t)desc->width * zt_pixel_bytes(desc->type);
    const int rows = desc->image.row_stride == row_bytes ? desc->height : 1;
    for (int y = 0; y < desc->height && !status; y += rows)
        status =
            zt_output_write(output, zt_image_file_row(desc, y), (size_t)rows * row_bytes, error);
    return status;
}
