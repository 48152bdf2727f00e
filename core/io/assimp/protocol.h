/* What the file library and the program ztile-assimp say to each other, over a socket that is the
 * program's standard input. The program opens no files, and the library trusts nothing that it
 * says.
 *
 * The program greets, and is sent the model's name and then its bytes. While Assimp runs, it may
 * ask for more files. It then sends a refusal, or else the scene, in the order of the kinds below.
 */
#ifndef ZT_IO_ASSIMP_PROTOCOL_H
#define ZT_IO_ASSIMP_PROTOCOL_H

#include <stdint.h>

/* The number rises with any change to this file. */
#define ZT_ASSIMP_GREETING "ztile-assimp 1"

typedef enum zt_assimp_kind {
    /* From the library. */
    ZT_ASSIMP_NAME,   /* text */
    ZT_ASSIMP_FILE,   /* its bytes, unless the program has them. The value is the memory limit. */
    ZT_ASSIMP_ABSENT, /* nothing */

    /* From the program. */
    ZT_ASSIMP_HELLO,     /* the greeting */
    ZT_ASSIMP_OPEN,      /* a path. The value holds the flags below. */
    ZT_ASSIMP_REFUSAL,   /* text. The value is a zt_status. */
    ZT_ASSIMP_IMAGE,     /* an image file; or bare pixels, and the value is then their width */
    ZT_ASSIMP_MENTION,   /* the name of a file that a material refers to */
    ZT_ASSIMP_MATERIAL,  /* a zt_assimp_material, and then the two names */
    ZT_ASSIMP_MESH,      /* a zt_assimp_mesh, and then its arrays */
    ZT_ASSIMP_UNIT,      /* a double: the millimetres in a unit of the coordinates */
    ZT_ASSIMP_INSTANCES, /* an array of zt_assimp_instance, which ends the scene. The value is a
                            zt_up_axis. */
    ZT_ASSIMP_KIND_COUNT
} zt_assimp_kind;

/* The program has had the file before; its extension is that of a format that Assimp reads. */
enum { ZT_ASSIMP_HAS_BYTES = 1, ZT_ASSIMP_IS_MODEL = 2 };

/* Starts each message. Images, materials and meshes are numbered in the order that they come. */
typedef struct zt_assimp_header {
    uint64_t kind, value, size;
} zt_assimp_header;

#define ZT_ASSIMP_NONE UINT32_MAX

typedef struct zt_assimp_map {
    uint32_t name_size; /* 0 if the material has no such map */
    uint32_t image;     /* ZT_ASSIMP_NONE if the name is a file's */
} zt_assimp_map;

typedef struct zt_assimp_material {
    float color[4]; /* blended if alpha is below 1 */
    zt_assimp_map color_map, opacity_map;
    uint32_t wraps[2]; /* each a zt_wrap */
} zt_assimp_material;

/* The arrays are those of positions, normals, uvs and colours, in the library's forms; the number
 * of corners of each face; and the vertex of each corner. All are made of 32-bit words. */
typedef struct zt_assimp_mesh {
    uint32_t material; /* may be ZT_ASSIMP_NONE */
    uint32_t has_normals, has_uvs, has_colors;
    uint32_t vertex_count, face_count;
    uint64_t corner_count;
} zt_assimp_mesh;

static inline uint64_t zt_assimp_mesh_bytes(const zt_assimp_mesh *mesh) {
    const uint64_t words_per_vertex =
        3u + (mesh->has_normals ? 3 : 0) + (mesh->has_uvs ? 2 : 0) + (mesh->has_colors ? 1 : 0);
    return sizeof *mesh +
           4 * (words_per_vertex * mesh->vertex_count + mesh->face_count + mesh->corner_count);
}

typedef struct zt_assimp_instance {
    double transform[12];
    uint64_t mesh; /* ZT_ASSIMP_NONE for one that is hidden */
} zt_assimp_instance;

#endif
