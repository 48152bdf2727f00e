/* What a PLY header says (Turk, "The PLY polygon file format", 1994). */
#ifndef ZT_IO_READ_PLY_H
#define ZT_IO_READ_PLY_H

#include "io/read/materials.h"
#include "io/read/polygons.h"

typedef enum zt_ply_type {
    ZT_PLY_NONE,
    ZT_PLY_INT8,
    ZT_PLY_UINT8,
    ZT_PLY_INT16,
    ZT_PLY_UINT16,
    ZT_PLY_INT32,
    ZT_PLY_UINT32,
    ZT_PLY_INT64,
    ZT_PLY_UINT64,
    ZT_PLY_FLOAT32,
    ZT_PLY_FLOAT64,
    ZT_PLY_TYPE_COUNT
} zt_ply_type;

static inline size_t zt_ply_size(zt_ply_type type) {
    static const uint8_t sizes[ZT_PLY_TYPE_COUNT] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

typedef enum zt_ply_role {
    ZT_PLY_IGNORED,
    ZT_PLY_X,
    ZT_PLY_Y,
    ZT_PLY_Z,
    ZT_PLY_NORMAL_X,
    ZT_PLY_NORMAL_Y,
    ZT_PLY_NORMAL_Z,
    ZT_PLY_RED,
    ZT_PLY_GREEN,
    ZT_PLY_BLUE,
    ZT_PLY_U,
    ZT_PLY_V,
    ZT_PLY_TEXTURE_NUMBER,
    ZT_PLY_INDICES, /* this and the next are lists */
    ZT_PLY_CORNER_UVS,
    ZT_PLY_ROLE_COUNT
} zt_ply_role;

typedef struct zt_ply_property {
    zt_ply_type type, count_type; /* the second only for a list */
    zt_ply_role role;
} zt_ply_property;

typedef enum zt_ply_kind { ZT_PLY_OTHER, ZT_PLY_VERTICES, ZT_PLY_FACES, ZT_PLY_STRIPS } zt_ply_kind;

typedef struct zt_ply_element {
    zt_text name;
    zt_ply_kind kind;
    size_t count;
    zt_ply_property *properties;
    size_t property_count, property_capacity;
    size_t list_count, least_bytes;       /* of a binary record whose lists are empty */
    zt_ply_type types[ZT_PLY_ROLE_COUNT]; /* of the roles that it has */
    size_t offsets[ZT_PLY_ROLE_COUNT];    /* of those, in such a record */
} zt_ply_element;

typedef struct zt_ply_header {
    bool binary, big_endian;
    zt_ply_element elements[ZT_MAX_PLY_ELEMENTS];
    size_t element_count;
    const zt_ply_element *vertices;
    zt_material_source *textures; /* one for each TextureFile comment */
    size_t texture_count, texture_capacity;
    zt_text body;
} zt_ply_header;

/* Fills a zeroed header, to be released even on failure. On success there are vertices with
 * positions, and the body is long enough for what is declared. */
zt_status zt_ply_read_header(zt_reader *reader, zt_ply_header *header);
void zt_ply_release_header(zt_ply_header *header);

/* Where one task's records go, and how they are read. */
typedef struct zt_ply_body {
    const zt_file *file;
    const zt_ply_header *header;
    zt_polygons *polygons;
    bool wants_colors, wants_uvs;
} zt_ply_body;

/* Takes one record of any layout from `input`. `number` counts within the element. */
zt_status zt_ply_read_record(const zt_ply_body *body, const zt_ply_element *element, size_t number,
                             zt_text *input, zt_faces *faces, zt_error *error);

/* `values` are the vertex's properties, by role. */
void zt_ply_store_vertex(zt_polygons *polygons, const zt_ply_element *element, size_t vertex,
                         const double *values);

/* Passes over one binary record. */
zt_status zt_ply_skip_record(const zt_ply_body *body, const zt_ply_element *element, zt_text *input,
                             zt_error *error);

/* ---- ply_bulk.c, for little-endian files ---- */

/* If the faces are all triangles and nothing else of theirs is wanted, gives them to the polygons,
 * and sets `taken` to their records. */
zt_status zt_ply_take_triangles(zt_reader *reader, const zt_ply_body *body, zt_text *taken);

/* Whether three floats in a row are all that is wanted of each vertex. If so, the second function
 * takes them from `input`, unless that is too short. With no array for them they stay in the file.
 */
bool zt_ply_has_bare_positions(const zt_ply_element *vertices, zt_vertex_layout layout);
void zt_ply_take_positions(zt_reader *reader, const zt_ply_body *body, zt_text *input);

#endif
