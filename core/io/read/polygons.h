/* A mesh as a file gives it, and its conversion to triangles. Tasks write vertices straight to
 * their places, and collect faces in lists of their own, since nobody knows beforehand how many
 * triangles those make. */
#ifndef ZT_IO_READ_POLYGONS_H
#define ZT_IO_READ_POLYGONS_H

#include "base/memory.h"
#include "io/read/reader.h"

/* What a list of faces records. Values that are never set are zero. */
typedef enum zt_channel {
    ZT_CORNER_VERTEX,
    ZT_CORNER_NORMAL,   /* an index */
    ZT_CORNER_UV,       /* an index */
    ZT_CORNER_UV_VALUE, /* the bits of two floats */
    ZT_FACE_COLOR,
    ZT_FACE_MATERIAL,
    ZT_FACE_SIZE,
    ZT_CHANNEL_COUNT
} zt_channel;

typedef struct zt_words {
    uint32_t *items;
    size_t count, capacity;
} zt_words;

static inline uint32_t zt_word_at(const zt_words *words, size_t place) {
    return place < words->count ? words->items[place] : 0;
}

typedef struct zt_faces {
    _Alignas(ZT_CACHE_LINE) zt_words channels[ZT_CHANNEL_COUNT];
    size_t face_count, corner_count; /* of the faces that are closed */
    size_t triangle_count, first_triangle, most_corners;
    const zt_allocator *allocator; /* of the channels */
    bool out_of_memory;            /* reported when the mesh is finished */
} zt_faces;

/* Owns its arrays until they pass to the model. Those that a file lacks are NULL. */
typedef struct zt_polygons {
    const zt_allocator *allocator; /* of all of them but `lists` */
    size_t vertex_count;
    float *positions;
    double *wide_positions; /* instead of `positions` where the file is more precise */
    uint32_t *colors;       /* from zt_pack_color, or 0 for a vertex that has none */
    float *normals, *uvs;
    size_t normal_count, uv_count; /* if corners choose them by index; 0 if there is one a vertex */
    zt_faces *lists;               /* in file order */
    size_t list_count;
    uint32_t *triangles; /* instead of `lists` where the file needs no conversion */
    size_t triangle_count;
    /* Indices that stay in the file, instead of `triangles`, and perhaps the positions too. */
    zt_mesh_desc in_file;
    const zt_material *materials; /* the model's */
    size_t material_count;
} zt_polygons;

/* `place` only rises from one call to the next. */
static inline void zt_faces_set(zt_faces *faces, zt_channel channel, size_t place, uint32_t value) {
    zt_words *words = &faces->channels[channel];
    if (place >= words->capacity &&
        (faces->out_of_memory || !zt_grow_from(faces->allocator, &words->items, &words->capacity,
                                               place + 1, sizeof value))) {
        faces->out_of_memory = true;
        return;
    }
    while (words->count < place)
        words->items[words->count++] = 0;
    words->items[place] = value;
    words->count = place + 1;
}

/* Ends a face. One of fewer than three corners makes no triangle. */
static inline void zt_faces_close(zt_faces *faces, size_t corners) {
    zt_faces_set(faces, ZT_FACE_SIZE, faces->face_count++, (uint32_t)corners);
    faces->corner_count += corners;
    faces->triangle_count += corners > 2 ? corners - 2 : 0;
    faces->most_corners = corners > faces->most_corners ? corners : faces->most_corners;
}

/* Sets a corner of the open face to the vertex that a file names at `place`, if there is one. */
static inline zt_status zt_faces_set_vertex(zt_faces *faces, size_t corner, int64_t vertex,
                                            const zt_polygons *polygons, const zt_file *file,
                                            const char *place, zt_error *error) {
    if ((uint64_t)vertex >= polygons->vertex_count)
        return zt_malformed(file, place, error,
                            "vertex index %lld is out of range: there are %zu vertices",
                            (long long)vertex, polygons->vertex_count);
    zt_faces_set(faces, ZT_CORNER_VERTEX, faces->corner_count + corner, (uint32_t)vertex);
    return ZT_OK;
}

/* Formats put v = 0 at an image's bottom row, and the library at its top. */
static inline void zt_store_uv(float uv[2], double u, double v) {
    uv[0] = (float)u;
    uv[1] = (float)(1 - v);
}

/* Packs sRGB whose full value is `full`, or for 0 either 1 or 255: whichever the file turns out to
 * use, which is settled when the mesh is finished. */
uint32_t zt_pack_color(const double rgb[3], double full);

typedef struct zt_vertex_layout {
    bool wide, colors, normals, uvs;
    bool in_file; /* the positions need no array */
} zt_vertex_layout;

/* The caller has made sure that the file is long enough to hold so many. */
zt_status zt_polygons_allocate_vertices(zt_reader *reader, zt_polygons *polygons, size_t count,
                                        zt_vertex_layout layout);
zt_status zt_polygons_allocate_lists(zt_reader *reader, zt_polygons *polygons, size_t count);

/* Turns `wide_positions` into `positions`, relative to an origin that keeps them precise. */
zt_status zt_polygons_narrow(zt_reader *reader, zt_polygons *polygons, double origin[3]);

/* Triangulates, and describes a mesh whose arrays now belong to the model. */
zt_status zt_polygons_finish(zt_reader *reader, zt_polygons *polygons, zt_mesh_desc *mesh);
void zt_polygons_release(zt_polygons *polygons);

/* The formats that hold one mesh. */
zt_status zt_read_obj(zt_reader *reader, zt_polygons *polygons);
zt_status zt_read_off(zt_reader *reader, zt_polygons *polygons);
zt_status zt_read_ply(zt_reader *reader, zt_polygons *polygons);
zt_status zt_read_stl(zt_reader *reader, zt_polygons *polygons);

#endif
