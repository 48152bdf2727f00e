/* Fuzzes the reader of one FORMAT. Files that a model names never come from the disk: an MTL file
 * is the second part of the input, and a TGA file is a fixed image. Each input is also read
 * gzipped, and has its format guessed. */
#include "base/error.h"
#include "input.h"
#include "io/read/reader.h"
#include "io/read/sniff.h"

#include <stdlib.h>
#include <zlib.h>

static zt_text files[2];

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the name */
zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error);
zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error) {
    (void)location;
    static const char image[] = {0, 0, 2, [12] = 2, 0, 1, 0, 32, 8, 1, 2, 3, 4, 5, 6, 7, 8};
    *file = (zt_file){.path = path, .bytes = {image, image + sizeof image}};
    if (strstr(path, ".mtl"))
        file->bytes = files[1];
    else if (!strstr(path, ".tga"))
        return zt_fail(error, ZT_ERROR_FILE, "%s: absent", path);
    return ZT_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The triangles, or 0 for a refusal. A mesh that the library itself rejects is the reader's bug. */
static size_t count_triangles(zt_text bytes, bool no_appearance) {
    const zt_load_desc desc = {.threads = 1, .no_appearance = no_appearance};
    const zt_file file = {.path = "input." FORMAT, .bytes = bytes};
    zt_model *model;
    const zt_status status = zt_model_read(file, &desc, &model, &(zt_error){0});
    if (status == ZT_ERROR_ARGUMENT || status == ZT_ERROR_MEMORY)
        abort();
    const size_t count = status ? 0 : zt_mesh_describe(zt_model_mesh(model, 0))->triangle_count;
    zt_model_destroy(model);
    return count;
}

/* It also reads a copy in which the input has chosen a byte to damage and a place to cut. */
static size_t count_gzipped(zt_text bytes) {
    const size_t size = zt_text_size(bytes), room = 2 * size + 64;
    char *packed = malloc(room);
    z_stream stream = {.next_in = (Bytef *)bytes.at,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    if (!packed || deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort();
    const size_t length = stream.total_out, choice = stream.adler;
    (void)deflateEnd(&stream);
    const size_t count = count_triangles((zt_text){packed, packed + length}, true);
    ((Bytef *)packed)[choice % length] ^= (Bytef)(choice >> 24);
    (void)count_triangles((zt_text){packed, packed + length - (choice >> 16) % 2 * (size % length)},
                          true);
    free(packed);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    split_input(data, size, files);
    (void)zt_sniff_format(files[0]);
    const size_t whole = count_triangles(files[0], false);
    if (whole && count_triangles(files[0], true) != whole)
        abort();
    if (whole && *files[0].at != '\x1F' && count_gzipped(files[0]) != whole)
        abort();
    return 0;
}
