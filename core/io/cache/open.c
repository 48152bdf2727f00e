/* Makes a model of a cache, in a time that does not depend on the size of its meshes. Nothing in
 * the directory is trusted, though it has a checksum, and nothing outside it is read. */
#include "base/memory.h"
#include "io/cache/cache.h"

#include <stdio.h>
#include <stdlib.h>

static const char damaged[] = "it is damaged";

/* ---- The directory ---- */

const char *zt_read_cache_directory(zt_text file, zt_cache_directory *directory) {
    const zt_cache_version own = zt_own_cache_version();
    const zt_cache_header *header = directory->header = (const void *)file.at;
    const size_t size = zt_text_size(file);
    if (memcmp(file.at, own.magic, size < sizeof own.magic ? size : sizeof own.magic) != 0)
        return "it is not a cache";
    if (size >= sizeof own && memcmp(file.at, &own, sizeof own) != 0)
        return "it has another layout, from another version of ztile";
    if (size < sizeof *header || size < header->file_bytes)
        return "it is cut off";
    size_t at = sizeof *header;
    for (int table = 0; table < ZT_CACHE_TABLE_COUNT; table++) {
        if (header->counts[table] > (size - at) / zt_cache_record_bytes[table])
            return damaged;
        directory->tables[table] = file.at + at;
        at += header->counts[table] * zt_cache_record_bytes[table];
    }
    const bool whole = size == header->file_bytes && header->counts[ZT_CACHE_SOURCES] &&
                       header->counts[ZT_CACHE_TEXT] && !file.at[at - 1] &&
                       header->checksum == zt_cache_checksum(header, at);
    return whole ? NULL : damaged;
}

static const char *text_at(const zt_cache_directory *directory, uint64_t offset) {
    const char *texts = directory->tables[ZT_CACHE_TEXT];
    return offset < directory->header->counts[ZT_CACHE_TEXT] ? texts + offset : "";
}

bool zt_cache_is_of(const zt_cache_directory *directory, const char *model) {
    const zt_cached_source *first = directory->tables[ZT_CACHE_SOURCES];
    char real[PATH_MAX];
    return realpath(model, real) && !strcmp(real, text_at(directory, first->path));
}

typedef struct opening {
    zt_reader *reader;
    zt_file cache;
    zt_cache_directory directory;
    const uint64_t *counts;
    zt_model *model;
    zt_material *materials;
    char reason[512];
} opening;

/* ---- The sources ---- */

/* The path that a load would have for a source. */
static const char *source_path(const opening *job, size_t number, char path[PATH_MAX]) {
    const zt_cached_source *sources = job->directory.tables[ZT_CACHE_SOURCES];
    const char *model = job->reader->file.path;
    const int folder = sources[number].beside_model ? (int)(basename(model) - model) : 0;
    (void)snprintf(path, PATH_MAX, "%.*s%s", folder, model,
                   text_at(&job->directory, sources[number].path));
    return number ? path : model;
}

static const char *how_changed(const zt_source_state *then, const zt_source_state *now) {
    if (then->in_reach != now->in_reach)
        return now->in_reach ? "was out of the model's reach" : "is out of the model's reach";
    if (then->exists != now->exists)
        return now->exists ? "is new" : "is gone";
    if (then->stand_in != now->stand_in && now->stand_in)
        return "is new, in another letter case";
    return memcmp(then, now, sizeof *now) != 0 ? "has changed" : NULL;
}

static const char *check_sources(opening *job) {
    const zt_cached_source *sources = job->directory.tables[ZT_CACHE_SOURCES];
    for (size_t i = 0; i < job->counts[ZT_CACHE_SOURCES]; i++) {
        char room[PATH_MAX];
        const char *path = source_path(job, i, room);
        const zt_source_state now =
            zt_source_state_of(&job->reader->reach, path, !i || sources[i].opened, NULL);
        const char *change = how_changed(&sources[i].state, &now);
        if (!change)
            continue;
        (void)snprintf(job->reason, sizeof job->reason, "it is stale: %.400s %s", path, change);
        return job->reason;
    }
    return NULL;
}

/* The caller hears all that it would have heard from the model. */
static void retell_load(const opening *job) {
    const zt_load_desc *desc = &job->reader->desc;
    const zt_cached_source *sources = job->directory.tables[ZT_CACHE_SOURCES];
    const uint64_t *warnings = job->directory.tables[ZT_CACHE_WARNINGS];
    for (size_t i = 1; i < job->counts[ZT_CACHE_SOURCES]; i++) {
        char path[PATH_MAX];
        if (sources[i].mentioned && desc->mentioned)
            desc->mentioned(desc->context, source_path(job, i, path));
        if (sources[i].opened)
            zt_reader_opened(job->reader, source_path(job, i, path));
    }
    for (size_t i = 0; i < job->counts[ZT_CACHE_WARNINGS]; i++)
        zt_reader_warn(job->reader, "%s", text_at(&job->directory, warnings[i]));
}

/* ---- The model ---- */

/* NULL unless that many bytes lie there. */
static const void *bytes_at(const opening *job, uint64_t place, size_t bytes) {
    const zt_text file = place & ZT_IN_MODEL ? job->reader->file.bytes : job->cache.bytes;
    const uint64_t offset = place & ~ZT_IN_MODEL;
    return place && offset <= zt_text_size(file) && bytes <= zt_text_size(file) - offset
               ? file.at + offset
               : NULL;
}

static zt_status restore_textures(const opening *job) {
    const zt_cached_texture *record = job->directory.tables[ZT_CACHE_TEXTURES];
    for (size_t i = 0; i < job->counts[ZT_CACHE_TEXTURES]; i++, record++) {
        const zt_texture_parts parts = {
            {bytes_at(job, record->texels, record->bytes), record->bytes},
            record->width,
            record->height,
            (zt_wrap)record->wrap_u,
            (zt_wrap)record->wrap_v,
            record->solid,
            (zt_filter)record->filter};
        zt_texture *texture;
        const zt_status status = zt_texture_assemble(&parts, &texture, NULL);
        if (status || !zt_model_adopt_texture(job->model, texture))
            return status ? status : ZT_ERROR_MEMORY;
    }
    return ZT_OK;
}

static zt_status restore_materials(opening *job) {
    const zt_cached_material *records = job->directory.tables[ZT_CACHE_MATERIALS];
    const zt_pointer_list *textures = &job->model->textures;
    job->materials =
        zt_model_allocate(job->model, job->counts[ZT_CACHE_MATERIALS], sizeof *job->materials);
    if (!job->materials)
        return ZT_ERROR_MEMORY;
    for (size_t i = 0; i < job->counts[ZT_CACHE_MATERIALS]; i++) {
        job->materials[i] = zt_restore_material(&records[i]);
        for (int k = 0; k < ZT_MATERIAL_TEXTURES; k++) {
            const uint64_t number = records[i].textures[k];
            if (number > textures->count)
                return ZT_ERROR_FORMAT;
            *zt_texture_of(&job->materials[i], k) = number ? textures->items[number - 1] : NULL;
        }
    }
    return ZT_OK;
}

static zt_status restore_mesh(const opening *job, const zt_cached_mesh *record) {
    const uint64_t materials = job->counts[ZT_CACHE_MATERIALS];
    const zt_block shape = {bytes_at(job, record->shape, record->shape_bytes), record->shape_bytes};
    if (!shape.size || record->first_material > materials ||
        record->material_count > materials - record->first_material)
        return ZT_ERROR_FORMAT;
    zt_mesh_desc desc = zt_restore_mesh(record);
    zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT];
    zt_list_arrays(&desc, arrays);
    for (int i = 0; i < ZT_MESH_ARRAY_COUNT; i++)
        *arrays[i].pointer = bytes_at(job, record->arrays[i], 0);
    desc.materials = desc.material_count ? job->materials + record->first_material : NULL;
    zt_mesh *mesh;
    const zt_status status = zt_model_assemble_mesh(job->model, &desc, shape, &mesh, NULL);
    if (status)
        return status;
    /* The arrays' sizes follow from the descriptor as the mesh has understood it. */
    desc = *zt_mesh_describe(mesh);
    zt_list_arrays(&desc, arrays);
    for (int i = 0; i < ZT_MESH_ARRAY_COUNT; i++)
        if (record->arrays[i] && !bytes_at(job, record->arrays[i], arrays[i].bytes))
            return ZT_ERROR_FORMAT;
    return ZT_OK;
}

static zt_status restore_model(opening *job) {
    const zt_cached_mesh *meshes = job->directory.tables[ZT_CACHE_MESHES];
    const zt_cached_instance *instances = job->directory.tables[ZT_CACHE_INSTANCES];
    zt_model *model = job->model;
    *model = (zt_model){.allocator = job->reader->desc.allocator,
                        .texture_bytes = job->directory.header->texture_bytes,
                        .up_axis = (zt_up_axis)job->directory.header->up_axis,
                        .unit_millimetres = job->directory.header->unit_millimetres,
                        .cached = true};
    zt_status status = zt_up_axis_name(model->up_axis) ? restore_textures(job) : ZT_ERROR_FORMAT;
    status = status ? status : restore_materials(job);
    for (size_t i = 0; i < job->counts[ZT_CACHE_MESHES] && !status; i++)
        status = restore_mesh(job, &meshes[i]);
    for (size_t i = 0; i < job->counts[ZT_CACHE_INSTANCES] && !status; i++) {
        zt_mesh *mesh = zt_model_mesh(model, instances[i].mesh);
        status = mesh ? zt_model_add_instance(model, mesh, instances[i].transform, NULL)
                      : ZT_ERROR_FORMAT;
    }
    /* With room made first, the two files pass to the model together or not at all. */
    if (!status && !zt_grow(&model->files, &model->file_capacity, 2, sizeof *model->files))
        return ZT_ERROR_MEMORY;
    return status;
}

/* Returns NULL if the reader has its model, and otherwise why not. */
static const char *take(opening *job, zt_cache_place place, const char *path) {
    zt_reader *reader = job->reader;
    const char *reason = zt_read_cache_directory(job->cache.bytes, &job->directory);
    if (reason)
        return reason;
    job->counts = job->directory.header->counts;
    /* A cache beside its model may be moved or copied along with it. */
    if (place != ZT_BESIDE_MODEL && !zt_cache_is_of(&job->directory, reader->file.path))
        return "it was made from another file of that name";
    if ((reason = check_sources(job)))
        return reason;
    if (!zt_reader_has_room_for_textures(reader, job->directory.header->texture_bytes))
        return "its textures are past the limit on texture memory";
    job->model = zt_allocate(1, sizeof *job->model);
    const zt_status status = job->model ? restore_model(job) : ZT_ERROR_MEMORY;
    if (status) {
        zt_model_destroy(job->model);
        return status == ZT_ERROR_MEMORY ? "memory ran out" : damaged;
    }
    zt_reader_opened(reader, path);
    retell_load(job);
    zt_model_destroy(reader->model);
    reader->model = job->model;
    (void)zt_model_adopt_file(job->model, &job->cache);
    (void)zt_reader_keep_file(reader);
    return NULL;
}

bool zt_cache_take(zt_reader *reader) {
    const char *folder = reader->desc.cache_folder;
    zt_error passed_over = {0};
    for (zt_cache_place place = folder ? 0 : ZT_BESIDE_MODEL; place < ZT_PLACE_COUNT; place++) {
        char path[PATH_MAX];
        if (!zt_cache_path(reader->file.path, folder, place, path) || !zt_file_exists(path))
            continue;
        opening job = {.reader = reader};
        zt_error failure;
        const char *reason = zt_file_open_as(path, "it cannot be opened", &job.cache, &failure)
                                 ? failure.message
                                 : take(&job, place, path);
        zt_file_close(&job.cache);
        if (!reason)
            return true;
        if (!passed_over.status)
            zt_set_error(&passed_over, ZT_ERROR_FORMAT, "%.400s: cache passed over: %s", path,
                         reason);
    }
    if (passed_over.status)
        zt_reader_warn(reader, "%s", passed_over.message);
    return false;
}
