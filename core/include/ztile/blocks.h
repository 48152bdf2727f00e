/* Prepared shapes and textures as blocks of plain bytes, which may be written out and later used
 * where they lie, as in a mapped file. ztile/io/cache.h does all of this for model files.
 *
 * Making an object from a block takes a time that does not depend on its size, and a frame reads
 * only the parts that it needs. A block that is damaged may give a wrong image, but never a crash
 * or a hang. */
#ifndef ZTILE_BLOCKS_H
#define ZTILE_BLOCKS_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed, for as long as the object that it came from or that is made from it. */
typedef struct zt_block {
    const void *bytes;
    size_t size;
} zt_block;

/* Blocks suit only a library that returns the same number. It may change in any release. */
ZT_API uint32_t zt_block_layout(void);

/* Empty for a mesh that is not prepared. */
ZT_API zt_block zt_mesh_shape(const zt_mesh *mesh);

/* As zt_mesh_create, but no array is read, so an index that is out of range is not refused. It
 * counts as the last one that is in range. Unless `shape` is empty the mesh is prepared with it,
 * and it must be aligned to 64 bytes. */
ZT_API zt_status zt_mesh_assemble(const zt_mesh_desc *desc, zt_block shape, zt_mesh **mesh,
                                  zt_error *error);

typedef struct zt_texture_parts {
    zt_block texels; /* with their mipmaps */
    int width, height;
    zt_wrap wrap_u, wrap_v;
    int solid; /* not 0 if alpha is 1 everywhere */
    zt_filter filter;
} zt_texture_parts;

ZT_API zt_texture_parts zt_texture_take_apart(const zt_texture *texture);
ZT_API zt_status zt_texture_assemble(const zt_texture_parts *parts, zt_texture **texture,
                                     zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
