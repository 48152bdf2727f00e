/* Loading a model: the choice of reader, and what follows every one of them. */
#include "base/parallel.h"
#include "io/cache/cache.h"
#include "io/read/formats.h"
#include "io/read/polygons.h"
#include "io/read/sniff.h"
#include "io/read/stream.h"
#include "io/read/zeros.h"

#include <stdlib.h>

typedef zt_status format_reader(zt_reader *reader, zt_polygons *polygons);

static bool has_faces(const zt_polygons *polygons) {
    for (size_t i = 0; i < polygons->list_count; i++)
        if (polygons->lists[i].triangle_count || polygons->lists[i].out_of_memory)
            return true;
    return polygons->triangle_count;
}

static zt_status read_one_mesh(zt_reader *reader, format_reader *read) {
    zt_polygons polygons = {.allocator = reader->desc.allocator};
    zt_status status = read(reader, &polygons);
    if (!status && !has_faces(&polygons))
        status = zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: has no triangles%s",
                         reader->file.path, polygons.vertex_count ? ", only points or lines" : "");
    status = zt_check_zero_tail(reader, &polygons, status);
    if (!status && polygons.in_file.indices)
        status = zt_reader_keep_file(reader);
    zt_file_close(&reader->file);
    double origin[3] = {0};
    if (!status && polygons.wide_positions)
        status = zt_polygons_narrow(reader, &polygons, origin);
    zt_mesh_desc mesh;
    status = status ? status : zt_polygons_finish(reader, &polygons, &mesh);
    zt_polygons_release(&polygons);
    return status ? status : zt_model_place_mesh(reader->model, &mesh, origin, reader->error);
}

/* With its dot, and without any ".gz" after it. Empty if there is none. */
static zt_text extension_of(const char *path) {
    zt_text name = zt_text_of(basename(path));
    if (zt_text_size(name) >= 3 && zt_text_is((zt_text){name.end - 3, name.end}, ".gz"))
        name.end -= 3;
    const char *dot = memrchr(name.at, '.', zt_text_size(name));
    return (zt_text){dot ? dot : name.end, name.end};
}

/* The name decides if it has the extension of a format that ztile reads itself. Otherwise the
 * content does if it can, and what is left is for Assimp to know by its extension. */
static zt_status choose_format(zt_reader *reader) {
    static const char *const trusted[] = {".obj", ".off", ".ply", ".stl", ".gltf", ".glb", ".3mf"};
    const char *path = reader->file.path;
    if (!zt_text_size(reader->file.bytes))
        return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: is empty, so has no triangles", path);
    reader->extension = extension_of(path);
    for (size_t i = 0; i < sizeof trusted / sizeof *trusted; i++)
        if (zt_text_is(reader->extension, trusted[i]))
            return ZT_OK;
    const char *sniffed = zt_sniff_format(reader->file.bytes);
    if (sniffed)
        reader->extension = zt_text_of(sniffed);
    return zt_text_size(reader->extension)
               ? ZT_OK
               : zt_fail(reader->error, ZT_ERROR_UNSUPPORTED,
                         "%s: has no extension, and its content is in no known model format", path);
}

static zt_status read_model(zt_reader *reader) {
    static const struct {
        const char *extension;
        format_reader *read;
    } own[] = {
        {".obj", zt_read_obj}, {".off", zt_read_off}, {".ply", zt_read_ply}, {".stl", zt_read_stl}};
    const char *path = reader->file.path;
    const zt_text extension = reader->extension;
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (zt_text_is(extension, own[i].extension))
            return read_one_mesh(reader, own[i].read);
    const bool is_gltf = zt_text_is(extension, ".gltf") || zt_text_is(extension, ".glb");
    const zt_status status = is_gltf                         ? zt_read_gltf(reader)
                             : zt_text_is(extension, ".3mf") ? zt_read_3mf(reader)
                                                             : zt_read_with_assimp(reader);
    for (size_t i = 0; !status && i < zt_model_mesh_count(reader->model); i++)
        if (zt_mesh_describe(zt_model_mesh(reader->model, i))->triangle_count)
            return ZT_OK;
    if (status)
        return status;
    return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: has no triangles", path);
}

zt_status zt_model_read(zt_file file, const zt_load_desc *desc, zt_model **model, zt_error *error) {
    zt_listings listings = {.lock = PTHREAD_MUTEX_INITIALIZER};
    zt_reader reader = {.file = file,
                        .reach.listings = &listings,
                        .desc = desc ? *desc : (zt_load_desc){0},
                        .model = zt_allocate_zeroed(1, sizeof(zt_model)),
                        .error = error};
    zt_reader_opened(&reader, file.path);
    const zt_float_mode mode = zt_enter_float_mode();
    zt_status status = reader.model ? zt_reach_init(&reader.reach, file.path, &reader.desc, error)
                                    : zt_out_of_memory(error);
    if (!status && !(reader.desc.use_cache && zt_cache_take(&reader))) {
        reader.model->allocator = reader.desc.allocator;
        status = zt_reader_gunzip(&reader);
        status = status ? status : choose_format(&reader);
        status = status ? status : read_model(&reader);
    }
    if (listings.out_of_memory)
        status = zt_out_of_memory(error);
    zt_listings_release(&listings);
    free(reader.reach.folders);
    zt_restore_float_mode(mode);
    zt_file_close(&reader.file);
    if (status && error)
        zt_make_printable(error->message);
    if (!status && reader.desc.texture_bytes_in_use)
        *reader.desc.texture_bytes_in_use += reader.model->texture_bytes;
    if (status)
        zt_model_destroy(reader.model);
    else
        zt_reader_report(&reader, 1);
    *model = status ? NULL : reader.model;
    return status;
}

zt_status zt_model_load(const char *path, const zt_load_desc *desc, zt_model **model,
                        zt_error *error) {
    if (!path || !model)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the path or the model is NULL");
    *model = NULL;
    zt_file file;
    zt_load_desc own = desc ? *desc : (zt_load_desc){0};
    const bool is_pipe = zt_is_pipe(path);
    own.use_cache = own.use_cache && !is_pipe && !zt_names_a_descriptor(path);
    const zt_status status = is_pipe ? zt_read_pipe(path, own.allocator, &file, error)
                                     : zt_file_open(path, &file, error);
    if (!status)
        return zt_model_read(file, &own, model, error);
    zt_file_close(&file);
    return status;
}
