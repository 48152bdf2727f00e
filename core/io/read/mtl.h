/* The materials in an OBJ file's MTL libraries. */
#ifndef ZT_IO_READ_MTL_H
#define ZT_IO_READ_MTL_H

#include "io/read/materials.h"

/* A map's -s and -o. The map is sampled at the offset plus the scale times a corner's uv. */
typedef struct zt_uv_mapping {
    double scale[2], offset[2];
} zt_uv_mapping;

static inline zt_uv_mapping zt_plain_mapping(void) { return (zt_uv_mapping){.scale = {1, 1}}; }

/* Text that was copied from a web page may have this after a keyword, where it looks like a space.
 */
#define ZT_NO_BREAK_SPACE "\xC2\xA0"

typedef struct zt_mtl_entry {
    zt_text name, bare_name; /* the second is without what may be a comment */
    size_t order;            /* of definition */
    uint32_t number;         /* for the caller to set; starts as UINT32_MAX */
    zt_material_source source;
    zt_uv_mapping mapping;                   /* of the colour map, or else of the opacity map */
    double color[3], dissolve, transparency; /* Kd, d and Tr; negative where absent */
} zt_mtl_entry;

/* Zeroed, it is empty. */
typedef struct zt_mtl {
    struct zt_mtl_file *files; /* kept open, since entries point into them */
    zt_mtl_entry *entries;
    size_t count, capacity;
    bool incomplete; /* a library could not be read */
} zt_mtl;

/* Reads what an mtllib statement names. A library that cannot be read is a warning. */
zt_status zt_mtl_read(zt_reader *reader, zt_mtl *mtl, zt_text names);

/* Completes the entries' sources and sorts them for zt_mtl_find. */
void zt_mtl_finish(zt_mtl *mtl);

/* NULL if there is none. */
zt_mtl_entry *zt_mtl_find(const zt_mtl *mtl, zt_text name);
void zt_mtl_release(zt_mtl *mtl);

#endif
