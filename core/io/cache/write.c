/* Writes a prepared model as a cache. Meshes may share arrays, and arrays may be interleaved, so
 * what is written is the union of all the memory that they point to. */
#include "base/memory.h"
#include "io/cache/cache.h"
#include "io/cache/spill.h"
#include "io/write/output.h"

#include <stdlib.h>

enum { PIECE_BYTES = 32 << 20 }; /* between reports of progress */

/* ---- Tables ---- */

static void append(zt_cache_tables *tables, zt_cache_table table, const void *bytes, size_t size) {
    size_t *count = &tables->of[table].count;
    tables->out_of_memory |=
        !zt_grow(&tables->of[table].bytes, &tables->of[table].capacity, *count + size, 1);
    if (tables->out_of_memory || !size)
        return;
    memcpy(tables->of[table].bytes + *count, bytes, size);
    *count += size;
}

void zt_add_record(zt_cache_tables *tables, zt_cache_table table, const void *record) {
    append(tables, table, record, zt_cache_record_bytes[table]);
}

uint64_t zt_add_text(zt_cache_tables *tables, const char *text) {
    const uint64_t offset = tables->of[ZT_CACHE_TEXT].count;
    append(tables, ZT_CACHE_TEXT, text, strlen(text) + 1);
    return offset;
}

/* ---- From addresses to places ---- */

typedef struct range {
    const char *start;
    size_t bytes;
    uint64_t place;
} range;

typedef struct ranges {
    range *items;
    size_t count, capacity;
    bool out_of_memory;
} ranges;

static void add_range(ranges *list, const void *start, size_t bytes, uint64_t place) {
    list->out_of_memory |= !zt_grow(&list->items, &list->capacity, list->count + 1, sizeof(range));
    if (start && !list->out_of_memory)
        list->items[list->count++] = (range){start, bytes, place};
}

static int compare_starts(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const range *)a)->start;
    const uintptr_t second = (uintptr_t)((const range *)b)->start;
    return (first > second) - (first < second);
}

static bool holds(const range *outer, const void *address) {
    return (uintptr_t)address - (uintptr_t)outer->start < outer->bytes || address == outer->start;
}

/* Sorts the ranges, and joins those that overlap. */
static void merge(ranges *list) {
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof(range), compare_starts);
    range *last = list->items;
    for (const range *next = last + 1; next < list->items + list->count; next++) {
        const size_t reach = (uintptr_t)next->start - (uintptr_t)last->start + next->bytes;
        if (holds(last, next->start))
            last->bytes = reach > last->bytes ? reach : last->bytes;
        else
            *++last = *next;
    }
    list->count = (size_t)(last + 1 - list->items);
}

static int compare_with_range(const void *key, const void *item) {
    return holds(item, ((const range *)key)->start) ? 0 : compare_starts(key, item);
}

/* 0 for an address that is in none of the merged ranges, such as NULL. */
static uint64_t place_of(const ranges *list, const void *address) {
    const range *found = list->count ? bsearch(&(range){.start = address}, list->items, list->count,
                                               sizeof(range), compare_with_range)
                                     : NULL;
    return found ? found->place + (uint64_t)((const char *)address - found->start) : 0;
}

/* ---- The model ---- */

typedef struct writing {
    const zt_model *model;
    zt_cache_tables *tables;
    ranges data;             /* placed in the file */
    ranges materials;        /* placed in their table, by the bytes that they take in memory */
    ranges textures, meshes; /* placed at their numbers */
    uint64_t file_bytes;
} writing;

static bool stays_in_model(const zt_model *model, zt_mesh_array array) {
    const range file = {model->own_file.at, zt_text_size(model->own_file), 0};
    return *array.pointer && !array.read_if_prepared && holds(&file, *array.pointer);
}

uint64_t zt_bytes_to_copy(const zt_model *model, const zt_mesh *mesh) {
    zt_mesh_desc desc = *zt_mesh_describe(mesh);
    zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT];
    zt_list_arrays(&desc, arrays);
    uint64_t bytes = 0;
    for (int i = 0; i < ZT_MESH_ARRAY_COUNT; i++)
        bytes += *arrays[i].pointer && !stays_in_model(model, arrays[i]) ? arrays[i].bytes : 0;
    return bytes;
}

static void gather_ranges(writing *job) {
    const zt_model *model = job->model;
    for (size_t i = 0; i < model->textures.count; i++) {
        const zt_block texels = zt_texture_take_apart(model->textures.items[i]).texels;
        add_range(&job->data, texels.bytes, texels.size, 0);
        add_range(&job->textures, model->textures.items[i], 0, i + 1);
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        const zt_mesh *mesh = model->meshes.items[i];
        zt_mesh_desc desc = *zt_mesh_describe(mesh);
        zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT];
        zt_list_arrays(&desc, arrays);
        for (int k = 0; k < ZT_MESH_ARRAY_COUNT; k++)
            if (!stays_in_model(model, arrays[k]))
                add_range(&job->data, *arrays[k].pointer, arrays[k].bytes, 0);
        add_range(&job->data, zt_mesh_shape(mesh).bytes, zt_mesh_shape(mesh).size, 0);
        add_range(&job->materials, desc.materials, desc.material_count * sizeof(zt_material), 0);
        add_range(&job->meshes, mesh, 0, i);
    }
    merge(&job->data);
    merge(&job->materials);
    merge(&job->textures);
    merge(&job->meshes);
}

static void record_materials(writing *job) {
    uint64_t place = 0;
    for (size_t i = 0; i < job->materials.count; i++) {
        range *run = &job->materials.items[i];
        const zt_material *materials = (const zt_material *)run->start;
        run->place = place;
        place += run->bytes;
        for (size_t k = 0; k < run->bytes / sizeof *materials; k++) {
            zt_cached_material record = zt_record_material(&materials[k]);
            for (int slot = 0; slot < ZT_MATERIAL_TEXTURES; slot++)
                record.textures[slot] =
                    place_of(&job->textures, *zt_texture_of((zt_material *)&materials[k], slot));
            zt_add_record(job->tables, ZT_CACHE_MATERIALS, &record);
        }
    }
}

static void record_instances(const writing *job) {
    for (size_t i = 0; i < job->model->instance_count; i++) {
        const zt_instance *instance = &job->model->instances[i];
        zt_cached_instance record = {.mesh = place_of(&job->meshes, instance->mesh)};
        memcpy(record.transform, instance->transform, sizeof record.transform);
        zt_add_record(job->tables, ZT_CACHE_INSTANCES, &record);
    }
}

/* The data follow the directory, and each range keeps its place within a cache line. Only the
 * tables that point to the data are still to be made. */
static void place_data(writing *job) {
    uint64_t at = sizeof(zt_cache_header) + job->model->textures.count * sizeof(zt_cached_texture) +
                  job->model->meshes.count * sizeof(zt_cached_mesh);
    for (int table = 0; table < ZT_CACHE_TABLE_COUNT; table++)
        at += job->tables->of[table].count;
    for (size_t i = 0; i < job->data.count; i++) {
        range *next = &job->data.items[i];
        next->place = at + ((uintptr_t)next->start - at) % ZT_CACHE_LINE;
        at = next->place + next->bytes;
    }
    job->file_bytes = at;
}

static void record_texture(const writing *job, const zt_texture *texture) {
    const zt_texture_parts parts = zt_texture_take_apart(texture);
    zt_add_record(job->tables, ZT_CACHE_TEXTURES,
                  &(zt_cached_texture){.texels = place_of(&job->data, parts.texels.bytes),
                                       .bytes = parts.texels.size,
                                       .width = parts.width,
                                       .height = parts.height,
                                       .wrap_u = (int32_t)parts.wrap_u,
                                       .wrap_v = (int32_t)parts.wrap_v,
                                       .solid = parts.solid,
                                       .filter = (int32_t)parts.filter});
}

static void record_mesh(const writing *job, const zt_mesh *mesh) {
    zt_mesh_desc desc = *zt_mesh_describe(mesh);
    zt_cached_mesh record = zt_record_mesh(&desc);
    zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT];
    zt_list_arrays(&desc, arrays);
    for (int i = 0; i < ZT_MESH_ARRAY_COUNT; i++) {
        const char *array = *arrays[i].pointer;
        record.arrays[i] = stays_in_model(job->model, arrays[i])
                               ? ZT_IN_MODEL | (uint64_t)(array - job->model->own_file.at)
                               : place_of(&job->data, array);
    }
    record.shape = place_of(&job->data, zt_mesh_shape(mesh).bytes);
    record.shape_bytes = zt_mesh_shape(mesh).size;
    record.first_material = place_of(&job->materials, desc.materials) / sizeof(zt_material);
    zt_add_record(job->tables, ZT_CACHE_MESHES, &record);
}

/* ---- The file ---- */

static zt_status write_directory(const writing *job, zt_output *output, uint64_t *written,
                                 zt_error *error) {
    zt_cache_header header = {.version = zt_own_cache_version(),
                              .file_bytes = job->file_bytes,
                              .texture_bytes = job->model->texture_bytes,
                              .up_axis = job->model->up_axis,
                              .unit_millimetres = job->model->unit_millimetres};
    zt_cache_tables whole = {.out_of_memory =
                                 job->tables->out_of_memory || job->data.out_of_memory ||
                                 job->materials.out_of_memory || job->textures.out_of_memory ||
                                 job->meshes.out_of_memory};
    for (int table = 0; table < ZT_CACHE_TABLE_COUNT; table++)
        header.counts[table] = job->tables->of[table].count / zt_cache_record_bytes[table];
    append(&whole, 0, &header, sizeof header);
    for (int table = 0; table < ZT_CACHE_TABLE_COUNT; table++)
        append(&whole, 0, job->tables->of[table].bytes, job->tables->of[table].count);
    zt_cache_header *start = (zt_cache_header *)whole.of->bytes;
    *written = whole.of->count;
    if (!whole.out_of_memory)
        start->checksum = zt_cache_checksum(start, *written);
    const zt_status status = whole.out_of_memory ? zt_out_of_memory(error)
                                                 : zt_output_write(output, start, *written, error);
    free(start);
    return status;
}

static zt_status write_file(const writing *job, zt_output *output, zt_spill *spill,
                            zt_progress progress, zt_error *error) {
    static const char padding[ZT_CACHE_LINE];
    uint64_t written;
    zt_status status = write_directory(job, output, &written, error);
    for (size_t i = 0; i < job->data.count && !status; i++) {
        const range next = job->data.items[i];
        status = zt_output_write(output, padding, next.place - written, error);
        for (written = next.place; written < next.place + next.bytes && !status;) {
            /* Whole pieces of the file let the system cache it in large pages. */
            const size_t done = written - next.place, room = PIECE_BYTES - written % PIECE_BYTES;
            const size_t bytes = next.bytes - done < room ? next.bytes - done : room;
            status = zt_output_write(output, next.start + done, bytes, error);
            zt_spill_drop(spill, next.start + done, bytes);
            written += bytes;
            progress.report(progress.context, (double)written / (double)job->file_bytes);
        }
    }
    /* After a power cut, a file that has its name must have its content too. */
    return status ? status : zt_output_sync(output, error);
}

zt_status zt_write_cache(zt_output *output, const zt_model *model, zt_cache_tables *tables,
                         zt_spill *spill, zt_progress progress, uint64_t *file_bytes,
                         zt_error *error) {
    writing job = {.model = model, .tables = tables};
    gather_ranges(&job);
    record_materials(&job);
    record_instances(&job);
    place_data(&job);
    for (size_t i = 0; i < model->textures.count; i++)
        record_texture(&job, model->textures.items[i]);
    for (size_t i = 0; i < model->meshes.count; i++)
        record_mesh(&job, model->meshes.items[i]);
    const zt_status status = write_file(&job, output, spill, progress, error);
    *file_bytes = job.file_bytes;
    free(job.data.items);
    free(job.materials.items);
    free(job.textures.items);
    free(job.meshes.items);
    return status;
}
