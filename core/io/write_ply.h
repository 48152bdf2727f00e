/* Writing a mesh as binary PLY, a part at a time. */
#ifndef ZT_IO_WRITE_PLY_H
#define ZT_IO_WRITE_PLY_H

#include <ztile/io/output.h>

/* Parts start at multiples of this, which holds whole triangles of three vertices. */
enum { ZT_PLY_PART = 3 * 1024 };

/* Each function gives three values for each of at most a part's vertices or triangles. Any thread
 * may call them. */
typedef struct zt_mesh_source {
    size_t vertex_count, triangle_count;
    void (*positions)(const void *context, size_t first, size_t count, float *positions);
    void (*indices)(const void *context, size_t first, size_t count, uint32_t *indices);
    const void *context;
} zt_mesh_source;

zt_status zt_encode_ply_from(zt_output *output, const zt_mesh_source *source, int threads,
                             zt_error *error);

#endif
