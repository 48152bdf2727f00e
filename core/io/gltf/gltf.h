/* What the parts of the glTF 2.0 reader share. A load goes through them in this order:
 *
 *   read.c        the GLB container, the version and the required extensions
 *   nodes.c       walks the scene, and lists the nodes that have a mesh
 *   materials.c   converts the materials that those meshes use
 *   instances.c   adds an instance for each primitive of each such node
 *   primitives.c  makes a primitive's mesh, with vertices.c for its attributes
 *
 * Below them, accessors.c and buffers.c fetch data when it is first needed, and only once.
 *
 * The first failure is kept in `status`, and later ones are ignored. A function that fails returns
 * NULL, false or a harmless value, so a caller may read several properties and then check once. */
#ifndef ZT_IO_GLTF_GLTF_H
#define ZT_IO_GLTF_GLTF_H

#include "io/gltf/draco.h"
#include "io/read/materials.h"

#include <jansson.h>

/* A load may take this much memory, and this many bytes more for each byte of its files. */
enum { ZT_GLTF_FREE_BYTES = 512 << 20, ZT_GLTF_MAX_EXPANSION = 512 };

/* The file's lists that are referred to by number. */
typedef enum zt_gltf_list {
    ZT_GLTF_ACCESSORS,
    ZT_GLTF_BUFFERS,
    ZT_GLTF_VIEWS,
    ZT_GLTF_IMAGES,
    ZT_GLTF_MATERIALS,
    ZT_GLTF_MESHES,
    ZT_GLTF_NODES,
    ZT_GLTF_SAMPLERS,
    ZT_GLTF_SCENES,
    ZT_GLTF_SKINS,
    ZT_GLTF_TEXTURES,
    ZT_GLTF_LIST_COUNT
} zt_gltf_list;

/* A member of one of those lists. */
typedef struct zt_gltf_item {
    const json_t *json; /* NULL if there is none */
    size_t number;
} zt_gltf_item;

typedef enum zt_gltf_component {
    ZT_GLTF_BYTE = 5120,
    ZT_GLTF_UNSIGNED_BYTE,
    ZT_GLTF_SHORT,
    ZT_GLTF_UNSIGNED_SHORT,
    ZT_GLTF_UNSIGNED_INT = 5125,
    ZT_GLTF_FLOAT
} zt_gltf_component;

typedef enum zt_gltf_mode { ZT_GLTF_TRIANGLES = 4, ZT_GLTF_STRIP, ZT_GLTF_FAN } zt_gltf_mode;

/* A file that holds buffers. */
typedef struct zt_gltf_file {
    zt_file file;
    bool lent; /* meshes point into it */
} zt_gltf_file;

typedef struct zt_gltf_bytes {
    zt_text text;
    zt_gltf_file *file; /* NULL if the bytes were decoded, and last only as long as the load */
} zt_gltf_bytes;

/* Three indices for each triangle, which last as long as the model. */
typedef struct zt_gltf_triangles {
    const void *indices;
    zt_index_type type;
    size_t count;
    uint32_t greatest;
} zt_gltf_triangles;

/* An accessor's elements, after any decompression and sparse substitution. */
typedef struct zt_gltf_accessor {
    const char *elements;
    size_t count, stride, width; /* the width is in components */
    zt_gltf_component component;
    bool normalized;
    zt_gltf_file *file;

    /* What has been made of it, for the next primitive that shares it. */
    zt_attribute floats, colors;
    zt_gltf_triangles triangles[3]; /* by mode */
    bool has_bounds;
    zt_bounds bounds;
} zt_gltf_accessor;

/* Which uv set a texture takes, and its KHR_texture_transform as two rows of three. */
typedef struct zt_gltf_mapping {
    size_t set;
    double transform[6];
} zt_gltf_mapping;

typedef struct zt_gltf_material {
    bool used, one_sided;
    const zt_material *made;
    zt_gltf_mapping mapping, term_mapping;
    bool has_term_mapping; /* that differs from the other */
} zt_gltf_material;

typedef struct zt_gltf_skin {
    double (*joints)[12]; /* each from the mesh to the world */
    size_t joint_count;
    double spread[12]; /* the most that any joint's matrix differs from the first's */
} zt_gltf_skin;

/* A node that has a mesh, as the walk of the scene met it. */
typedef struct zt_gltf_placement {
    const json_t *node;
    zt_gltf_item mesh;
    double to_world[12];
    bool hidden;
} zt_gltf_placement;

typedef struct zt_gltf {
    zt_reader *reader;
    zt_status status;
    json_t *root;
    const json_t *lists[ZT_GLTF_LIST_COUNT];
    const char *unread_images; /* a required extension for an image format that we lack */

    size_t free_bytes, input_bytes, spent_bytes; /* see zt_gltf_spend */
    zt_pointer_list scratch;

    zt_gltf_file own_file; /* a copy of the reader's */
    zt_text binary_chunk;
    json_t *file_numbers; /* by real path, so that a file is opened once */

    /* Each of these has an entry for each member of its list, zeroed until it is needed. */
    zt_gltf_file *files; /* by the first buffer that names each */
    zt_gltf_bytes *buffers, *views;
    struct zt_gltf_draco *dracos; /* by buffer view */
    zt_gltf_accessor *accessors;
    zt_gltf_material *materials; /* with one more at the end, for primitives that have none */
    zt_gltf_skin *skins;
    struct zt_gltf_node *nodes;

    zt_gltf_placement *placements;
    size_t placement_count, placement_capacity;
    uint32_t *renumbering; /* all zero between primitives */
    size_t renumbering_count;
    uint8_t *srgb_codes;
} zt_gltf;

/* ---- read.c ---- */

/* Reads nothing, and sets `is_version_1`, if the file is of that earlier and unrelated format.
 * `free_bytes` is ZT_GLTF_FREE_BYTES, except for a fuzzer. */
zt_status zt_read_gltf_2(zt_reader *reader, size_t free_bytes, bool *is_version_1);

/* ---- document.c: the JSON, failures and memory ---- */

void zt_gltf_set_failure(zt_gltf *gltf, zt_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These have the value false. */
#define zt_gltf_fail(gltf, ...) (zt_gltf_set_failure(gltf, __VA_ARGS__), false)
#define zt_gltf_malformed(gltf, ...) zt_gltf_fail(gltf, ZT_ERROR_FORMAT, __VA_ARGS__)

/* These fail, and return false. */
bool zt_gltf_out_of_memory(zt_gltf *gltf);
bool zt_gltf_refuse_extension(zt_gltf *gltf, const char *name);

/* Takes note of the outcome of a call that was given the reader's error. True if all is well. */
static inline bool zt_gltf_check(zt_gltf *gltf, zt_status status) {
    gltf->status = gltf->status ? gltf->status : status;
    return !gltf->status;
}

/* Sets `root` and `lists`. */
bool zt_gltf_parse(zt_gltf *gltf, zt_text json);

/* A few bytes of a file can ask for any amount of memory or work, through compression, sharing or
 * instancing. So all of it is counted here, against a limit that grows with the input. */
bool zt_gltf_spend(zt_gltf *gltf, size_t count, size_t size);

/* Memory that is counted so. It lasts as long as the model, or only as long as the load. */
void *zt_gltf_allocate(zt_gltf *gltf, size_t count, size_t size);
void *zt_gltf_scratch(zt_gltf *gltf, size_t count, size_t size);
void *zt_gltf_zeroed_scratch(zt_gltf *gltf, size_t count, size_t size);

static inline size_t zt_gltf_count(const zt_gltf *gltf, zt_gltf_list list) {
    return json_array_size(gltf->lists[list]);
}

/* In all of these, `object` may be NULL, and then has no properties. */
static inline const json_t *zt_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

static inline const char *zt_gltf_string(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

/* NULL, which counts as empty, if there is none. */
const json_t *zt_gltf_array(zt_gltf *gltf, const json_t *object, const char *key);

size_t zt_gltf_size(zt_gltf *gltf, const json_t *object, const char *key, size_t otherwise);
double zt_gltf_number(zt_gltf *gltf, const json_t *object, const char *key, double otherwise);

/* Returns whether the property is there, and leaves `values` as they are if not. */
bool zt_gltf_numbers(zt_gltf *gltf, const json_t *object, const char *key, size_t count,
                     double *values);

/* The member of a list that `number` names. A NULL number names none, which is no failure. */
zt_gltf_item zt_gltf_member(zt_gltf *gltf, zt_gltf_list list, const json_t *number);

static inline zt_gltf_item zt_gltf_follow(zt_gltf *gltf, const json_t *object, const char *key,
                                          zt_gltf_list list) {
    return zt_gltf_member(gltf, list, json_object_get(object, key));
}

/* The same for a property that has to be there. */
zt_gltf_item zt_gltf_require(zt_gltf *gltf, const json_t *object, const char *key,
                             zt_gltf_list list);

/* ---- buffers.c ---- */

bool zt_gltf_is_data_uri(const char *uri);
bool zt_gltf_decode_data_uri(zt_gltf *gltf, const char *uri, zt_text *bytes);

/* The bytes that an object's "buffer", "byteOffset" and "byteLength" stand for. */
bool zt_gltf_buffer_range(zt_gltf *gltf, const json_t *object, zt_gltf_bytes *bytes);

/* The bytes of a buffer view, decompressed. */
const zt_gltf_bytes *zt_gltf_view(zt_gltf *gltf, zt_gltf_item view);

/* Hands the model the files that its meshes point into, and closes the others. */
void zt_gltf_close_files(zt_gltf *gltf);

/* ---- meshopt.c ---- */

bool zt_gltf_decode_meshopt(zt_gltf *gltf, const json_t *compression, zt_text *decoded);

/* ---- accessors.c ---- */

/* 0 for a number that is no component type. */
size_t zt_gltf_component_bytes(size_t component);

/* The accessor that a property names, or NULL. Its elements have from `least_width` to `most_width`
 * components, or else it is a failure. */
zt_gltf_accessor *zt_gltf_accessor_at(zt_gltf *gltf, const json_t *object, const char *key,
                                      size_t least_width, size_t most_width);
bool zt_gltf_check_width(zt_gltf *gltf, const zt_gltf_accessor *accessor, const char *name,
                         size_t least_width, size_t most_width);

bool zt_gltf_holds_indices(const zt_gltf_accessor *accessor);
uint32_t zt_gltf_index(const zt_gltf_accessor *accessor, size_t element);

/* Writes as many values as the accessor is wide. */
void zt_gltf_element(const zt_gltf_accessor *accessor, size_t element, float *values);

/* Does some work on the elements from `first` up to `end`. */
typedef void zt_gltf_range_task(const void *context, size_t first, size_t end);
void zt_gltf_for_ranges(const zt_gltf *gltf, size_t count, zt_gltf_range_task *task,
                        const void *context);

/* The elements as they are, in memory that lasts as long as the model: where they lie if the load
 * allows that, and otherwise in a packed copy. */
zt_attribute zt_gltf_keep(zt_gltf *gltf, const zt_gltf_accessor *accessor);

/* ---- compressed.c: primitives in KHR_draco_mesh_compression ---- */

/* Asks for a primitive to be decoded, if it is compressed. Then all are decoded, in parallel. */
void zt_gltf_want_draco(zt_gltf *gltf, const json_t *primitive);
bool zt_gltf_decode_dracos(zt_gltf *gltf);
void zt_gltf_release_dracos(zt_gltf *gltf);

/* The attribute of this name, and the triangles' indices. NULL if Draco does not hold them. */
zt_gltf_accessor *zt_gltf_draco_attribute(zt_gltf *gltf, const json_t *primitive, const char *name);
zt_gltf_accessor *zt_gltf_draco_indices(zt_gltf *gltf, const json_t *primitive);

/* ---- nodes.c ---- */

extern const double zt_gltf_identity[12];

/* From glTF's sixteen numbers, which run down the columns. */
void zt_gltf_matrix_of_columns(const double columns[16], double matrix[12]);
void zt_gltf_matrix_of_parts(const double translation[3], const double rotation[4],
                             const double scale[3], double matrix[12]);

/* Fills `placements`, in depth-first order. */
bool zt_gltf_walk_scene(zt_gltf *gltf);

/* The matrix of any node, whether or not it is in the scene. */
const double *zt_gltf_node_to_world(zt_gltf *gltf, zt_gltf_item node);

/* ---- materials.c ---- */

/* Never NULL. */
zt_gltf_material *zt_gltf_material_of(zt_gltf *gltf, const json_t *primitive);

/* Makes those that are marked as used. */
bool zt_gltf_make_materials(zt_gltf *gltf);

/* ---- instances.c ---- */

void zt_gltf_add_instances(zt_gltf *gltf);

/* ---- primitives.c, vertices.c and skins.c ---- */

/* A primitive in some pose, on its way to being a mesh. */
typedef struct zt_gltf_primitive {
    const json_t *json;
    const json_t *weights;    /* of the morph targets; may be NULL */
    const zt_gltf_skin *skin; /* NULL unless it bends the mesh */
    double from_world[12];    /* with a skin: to the space that the mesh is to be in */
    size_t stored_count;      /* of the vertices in the file */
    size_t vertex_count;      /* of those in the mesh */
    const uint32_t *chosen;   /* the stored vertex for each of the mesh's; NULL if it has all */
} zt_gltf_primitive;

static inline size_t zt_gltf_stored_vertex(const zt_gltf_primitive *primitive, size_t vertex) {
    return primitive->chosen ? primitive->chosen[vertex] : vertex;
}

/* False for points, lines and primitives without positions. */
bool zt_gltf_has_triangles(zt_gltf *gltf, const json_t *primitive);

/* For a primitive that has triangles, and whose pose is filled in. */
zt_mesh *zt_gltf_make_mesh(zt_gltf *gltf, zt_gltf_primitive *primitive);

/* An attribute as it is stored, or NULL. It has at least `stored_count` elements. */
zt_gltf_accessor *zt_gltf_attribute(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                                    const char *name, size_t least_width, size_t most_width);

/* Gives the mesh its positions, and those of its other attributes that the load needs. */
bool zt_gltf_read_vertices(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                           const zt_gltf_material *material, zt_mesh_desc *mesh);

/* Works out where a node's skin puts a primitive. If it moves the primitive as a whole, only
 * `to_world` changes. Otherwise the primitive is given the skin too. */
void zt_gltf_pose_skin(zt_gltf *gltf, const json_t *node, zt_gltf_primitive *primitive,
                       double to_world[12]);

/* Bends packed positions, and normals unless they are NULL, by the primitive's skin. */
bool zt_gltf_apply_skin(zt_gltf *gltf, const zt_gltf_primitive *primitive, float *positions,
                        float *normals);

#endif
