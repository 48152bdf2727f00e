/* What the parts of the cache share. A cache file holds, in order:
 *
 *   a header
 *   a directory: tables of the records below, and then their texts
 *   the arrays, shapes and texels, as they lie in memory
 *
 * The directory is small, has a checksum and is read whole. The rest is mapped, and only what a
 * frame needs of it is ever read. An array that no prepared frame reads stays in the model's own
 * file, if it was used in place there. */
#ifndef ZT_IO_CACHE_CACHE_H
#define ZT_IO_CACHE_CACHE_H

#include "io/read/materials.h"

#include <sys/stat.h>

/* Raise it with any change to this file's records, or to what a reader or the normals give. */
enum { ZT_CACHE_LAYOUT = 5 };

#define ZT_CACHE_MAGIC "ztile cache\n"

/* ---- The file ---- */

typedef enum zt_cache_table {
    ZT_CACHE_SOURCES, /* the model itself comes first */
    ZT_CACHE_WARNINGS,
    ZT_CACHE_TEXTURES,
    ZT_CACHE_MATERIALS,
    ZT_CACHE_MESHES,
    ZT_CACHE_INSTANCES,
    ZT_CACHE_TEXT, /* strings, each ending in a zero */
    ZT_CACHE_TABLE_COUNT
} zt_cache_table;

typedef struct zt_cache_version {
    char magic[16], release[16];
    uint32_t layout, block_layout;
} zt_cache_version;

typedef struct zt_cache_header {
    zt_cache_version version;
    uint64_t file_bytes;
    uint64_t checksum; /* the CRC-32 of all that follows, up to the directory's end */
    uint64_t counts[ZT_CACHE_TABLE_COUNT];
    uint64_t texture_bytes, up_axis;
    double unit_millimetres;
} zt_cache_header;

/* How a file looks from a load: all zero if it is out of reach. */
typedef struct zt_source_state {
    uint64_t in_reach, exists, readable;
    uint64_t stand_in; /* of a file that is absent: a hash of its name in another letter case */
    int64_t size, seconds, nanoseconds; /* only of a file that was opened */
} zt_source_state;

/* A file that the model opened or named. The model's own path is its real one. */
typedef struct zt_cached_source {
    uint64_t path;        /* among the texts */
    uint8_t beside_model; /* the path goes on from the model's folder */
    uint8_t opened, mentioned, padding[5];
    zt_source_state state;
} zt_cached_source;

/* A place in the cache file, or with this bit in the model's. It is 0 for an array that is absent.
 */
#define ZT_IN_MODEL ((uint64_t)1 << 63)

typedef struct zt_cached_texture {
    uint64_t texels, bytes;
    int32_t width, height, wrap_u, wrap_v, solid, filter;
} zt_cached_texture;

enum { ZT_MATERIAL_TEXTURES = 1 + ZT_MATERIAL_TERMS };

typedef struct zt_cached_material {
    float base_color[4], alpha_cutoff;
    uint32_t alpha_mode;
    float term_factors[ZT_MATERIAL_TERMS][3];
    uint64_t unlit;
    uint64_t textures[ZT_MATERIAL_TEXTURES]; /* each its number plus one */
} zt_cached_material;

enum { ZT_ATTRIBUTE_COUNT = 4, ZT_MESH_ARRAY_COUNT = 3 + 2 * ZT_ATTRIBUTE_COUNT };

typedef struct zt_cached_mesh {
    uint64_t arrays[ZT_MESH_ARRAY_COUNT]; /* in the order of zt_list_arrays */
    uint64_t shape, shape_bytes;
    uint64_t vertex_count, triangle_count, position_stride, index_stride, index_type;
    struct {
        uint64_t stride, rate, count;
    } attributes[ZT_ATTRIBUTE_COUNT];
    uint64_t first_material, material_count, one_sided;
} zt_cached_mesh;

typedef struct zt_cached_instance {
    uint64_t mesh;
    double transform[12];
} zt_cached_instance;

/* ---- records.c: between the records and the library's structs ---- */

zt_cache_version zt_own_cache_version(void);
extern const size_t zt_cache_record_bytes[ZT_CACHE_TABLE_COUNT];

/* Of the directory that starts with `header` and is `bytes` long. */
uint64_t zt_cache_checksum(const zt_cache_header *header, size_t bytes);

typedef struct zt_mesh_array {
    const void **pointer; /* within the descriptor */
    size_t bytes;         /* SIZE_MAX if there could be no such array */
    bool read_if_prepared;
} zt_mesh_array;

/* The sizes hold only for a descriptor that has its defaults filled in. */
void zt_list_arrays(zt_mesh_desc *mesh, zt_mesh_array arrays[ZT_MESH_ARRAY_COUNT]);

/* The base colour's texture comes first, and then those of the terms. */
const zt_texture **zt_texture_of(zt_material *material, int number);

/* These carry over all but the pointers. */
zt_cached_mesh zt_record_mesh(const zt_mesh_desc *mesh);
zt_mesh_desc zt_restore_mesh(const zt_cached_mesh *record);
zt_cached_material zt_record_material(const zt_material *material);
zt_material zt_restore_material(const zt_cached_material *record);

/* ---- sources.c: where a cache is, and whether it is fresh ---- */

/* The places for a model's cache, in the order in which they are searched. In a folder of caches, a
 * model whose name is taken by another's has a hash of its path in its name too. */
typedef enum zt_cache_place {
    ZT_IN_FOLDER_HASHED,
    ZT_IN_FOLDER,
    ZT_BESIDE_MODEL,
    ZT_PLACE_COUNT
} zt_cache_place;

/* False if the path is too long, or the model's real one cannot be found. */
bool zt_cache_path(const char *model, const char *folder, zt_cache_place place,
                   char path[PATH_MAX]);

/* `facts` may be NULL, and is set only if the file exists. */
zt_source_state zt_source_state_of(const zt_reach *reach, const char *path, bool opened,
                                   struct stat *facts);

/* ---- open.c ---- */

/* A cache file whose directory is whole. */
typedef struct zt_cache_directory {
    const zt_cache_header *header;
    const void *tables[ZT_CACHE_TABLE_COUNT];
} zt_cache_directory;

/* Returns NULL, or else why the file cannot serve. */
const char *zt_read_cache_directory(zt_text file, zt_cache_directory *directory);

/* Whether the cache was made from the model at this path, and not from a namesake. */
bool zt_cache_is_of(const zt_cache_directory *directory, const char *model);

/* Gives the reader's empty model the content of its cache, if there is a fresh one. */
bool zt_cache_take(zt_reader *reader);

/* ---- write.c ---- */

/* What a load told of itself. Each table's `count` is in bytes. */
typedef struct zt_cache_tables {
    struct {
        char *bytes;
        size_t count, capacity;
    } of[ZT_CACHE_TABLE_COUNT];
    bool out_of_memory;
} zt_cache_tables;

void zt_add_record(zt_cache_tables *tables, zt_cache_table table, const void *record);
uint64_t zt_add_text(zt_cache_tables *tables, const char *text);

/* The bytes that a mesh's own arrays add to its cache, if it shares none. */
uint64_t zt_bytes_to_copy(const zt_model *model, const zt_mesh *mesh);

struct zt_spill;

/* Adds a prepared model to the tables, and writes it all. What the model has spilled is dropped as
 * it is written, so the model is fit only to be destroyed. */
zt_status zt_write_cache(zt_output *output, const zt_model *model, zt_cache_tables *tables,
                         struct zt_spill *spill, zt_progress progress, uint64_t *file_bytes,
                         zt_error *error);

#endif
