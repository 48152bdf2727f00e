/* PNG, of 8-bit colour or 16-bit depth. Each band of rows becomes one IDAT chunk. */
#include "base/error.h"
#include "io/write/bands.h"
#include "io/write/encoders.h"
#include "io/write/mark.h"

#include <endian.h>
#include <stdatomic.h>
#include <string.h>
#include <zlib.h>

/* A band fits zlib's buffer of 64 KiB, less the few hundred bytes that it looks ahead. With more
 * input zlib would slide that buffer and rewrite its hash tables, which takes a seventh longer. */
enum { BAND_BYTES = 65000 };

enum { GREY = 0, RGB = 2, RGBA = 6 }; /* PNG's colour types */
enum { FILTER_UP = 2 };

typedef struct png {
    const zt_image_file_desc *desc;
    uint8_t color_type;
    size_t row_bytes;  /* with the byte that names the filter */
    atomic_bool unfit; /* some depth does not fit 16 bits */
} png;

/* ---- Rows ---- */

static double depth_at(const void *row, int x) {
    float depth;
    memcpy(&depth, (const char *)row + (size_t)x * sizeof depth, sizeof depth);
    return depth;
}

/* Step 0 means that nothing is seen, so a surface may no more round to it than pass 65535. */
static bool quantize(double depth, double scale, uint16_t *step) {
    const double exact = depth * scale + 0.5;
    const bool in_range = exact >= 1 && exact < UINT16_MAX + 1;
    *step = in_range ? (uint16_t)exact : 0;
    return in_range || depth == 0;
}

static bool pack_depths(const void *row, int width, double scale, uint8_t *packed) {
    bool fit = true;
    for (int x = 0; x < width; x++) {
        uint16_t step;
        fit &= quantize(depth_at(row, x), scale, &step);
        step = htobe16(step);
        memcpy(packed + 2 * x, &step, sizeof step);
    }
    return fit;
}

static zt_status report_unfit_depth(const char *path, const zt_image_file_desc *desc,
                                    zt_error *error) {
    for (int y = 0; y < desc->height; y++)
        for (int x = 0; x < desc->width; x++) {
            const double depth = depth_at(zt_image_file_row(desc, y), x);
            uint16_t step;
            if (!quantize(depth, desc->depth_scale, &step))
                return zt_fail(error, ZT_ERROR_LIMIT,
                               "%s: the depth %g at pixel (%d, %d) does not fit 16 bits at a depth "
                               "scale of %g; use a %s scale, or .npy or .exr",
                               path, depth, x, y, desc->depth_scale,
                               depth * desc->depth_scale < 1 ? "larger" : "smaller");
        }
    return ZT_OK;
}

static void pack_row(png *file, int y, uint8_t *packed) {
    const zt_image_file_desc *desc = file->desc;
    if (y < 0)
        memset(packed, 0, file->row_bytes - 1);
    else if (file->color_type != GREY)
        zt_pack_colors(desc, y, file->color_type == RGBA ? 4 : 3, packed);
    else if (!pack_depths(zt_image_file_row(desc, y), desc->width, desc->depth_scale, packed))
        file->unfit = true;
}

/* Every row is stored as its difference from the row above. Going from the last row to the first
 * leaves that row unchanged until it has been subtracted. */
static void filter_band(void *context, const zt_band *band, uint8_t *raw) {
    png *file = context;
    const size_t row_bytes = file->row_bytes;
    uint8_t *row = raw + band->raw_size - row_bytes;
    int y = band->first_row + band->row_count - 1;
    pack_row(file, y, row + 1);
    for (; y >= band->first_row; y--, row -= row_bytes) {
        uint8_t *above = row - row_bytes;
        pack_row(file, y - 1, above + 1);
        row[0] = FILTER_UP;
        for (size_t i = 1; i < row_bytes; i++)
            row[i] -= above[i];
    }
}

/* ---- Chunks ---- */

typedef struct piece {
    const void *bytes;
    size_t size;
} piece;

/* The first piece is the chunk's type, and the others are its data. The output remembers a failed
 * write, so none is checked here. */
static void write_chunk(zt_marker *marker, const piece *pieces, size_t count) {
    size_t data_size = 0;
    for (size_t i = 1; i < count; i++)
        data_size += pieces[i].size;
    (void)zt_marker_write(marker, &(uint32_t){htobe32((uint32_t)data_size)}, 4, NULL);
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc = (uint32_t)crc32_z(crc, pieces[i].bytes, pieces[i].size);
        (void)zt_marker_write(marker, pieces[i].bytes, pieces[i].size, NULL);
    }
    (void)zt_marker_write(marker, &(uint32_t){htobe32(crc)}, 4, NULL);
}

static void write_file(zt_output *output, const png *file, const zt_bands *bands) {
    zt_marker marker = {.output = output, .mark = ZT_MARK_PNG};
    (void)zt_marker_write(&marker, "\x89PNG\r\n\x1A\n", 8, NULL);
    const uint32_t size[2] = {htobe32((uint32_t)file->desc->width),
                              htobe32((uint32_t)file->desc->height)};
    /* Bits to a sample, the colour type, and the usual compression, filters and row order. */
    const uint8_t layout[5] = {file->color_type == GREY ? 16 : 8, file->color_type};
    write_chunk(&marker, (piece[]){{"IHDR", 4}, {size, sizeof size}, {layout, sizeof layout}}, 3);

    uLong checksum = 1; /* Adler-32 of no bytes */
    for (size_t i = 0; i < bands->count; i++) {
        const zt_band *band = &bands->items[i];
        checksum = adler32_combine(checksum, band->checksum, (z_off_t)band->raw_size);
        const uint32_t trailer = htobe32((uint32_t)checksum);
        const piece pieces[4] = {{"IDAT", 4},
                                 {ZT_ZLIB_HEADER, i == 0 ? 2 : 0},
                                 {band->bytes, band->size},
                                 {&trailer, i + 1 == bands->count ? 4 : 0}};
        write_chunk(&marker, pieces, 4);
    }
    write_chunk(&marker, &(piece){"IEND", 4}, 1);
}

zt_status zt_encode_png(zt_output *output, const zt_image_file_desc *desc, zt_error *error) {
    static const size_t pixel_bytes[] = {[GREY] = 2, [RGB] = 3, [RGBA] = 4};
    png file = {.desc = desc,
                .color_type = desc->type == ZT_PIXEL_DEPTH ? GREY
                              : zt_is_opaque(desc)         ? RGB
                                                           : RGBA};
    file.row_bytes = 1 + (size_t)desc->width * pixel_bytes[file.color_type];
    zt_bands bands = {.image = desc,
                      .row_bytes = file.row_bytes,
                      .rows_per_band =
                          file.row_bytes < BAND_BYTES ? (int)(BAND_BYTES / file.row_bytes) : 1,
                      .one_stream = true,
                      .runs_only = true,
                      .filter = filter_band,
                      .context = &file};
    zt_status status = zt_compress_bands(&bands) ? ZT_OK : zt_out_of_memory(error);
    if (!status && file.unfit)
        status = report_unfit_depth(zt_output_path(output), desc, error);
    if (!status)
        write_file(output, &file, &bands);
    zt_release_bands(&bands);
    return status;
}
