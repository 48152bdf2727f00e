/* The materials in an OBJ file's MTL libraries. */
#ifndef ZT_IO_READ_MTL_H
#define ZT_IO_READ_MTL_H

#include "io/read/materials.h"

typedef struct zt_mtl_entry {
    zt_text name;
    size_t order;    /* of definition */
    uint32_t number; /* for the caller to set; starts as UINT32_MAX */
    zt_material_source source;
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
