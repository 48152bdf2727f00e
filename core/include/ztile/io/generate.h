/* Seeded workloads for throughput testing. The same descriptor gives the same mesh anywhere. */
#ifndef ZTILE_IO_GENERATE_H
#define ZTILE_IO_GENERATE_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum zt_workload {
    ZT_WORKLOAD_SURFACE,           /* a dense closed surface, wound outwards */
    ZT_WORKLOAD_TERRAIN,           /* a height field over x and z */
    ZT_WORKLOAD_RANDOM,            /* separate triangles of a chosen size */
    ZT_WORKLOAD_THIN,              /* separate long thin triangles */
    ZT_WORKLOAD_LAYERS_NEAR_FIRST, /* sheets that face +Z, from z = 1 down */
    ZT_WORKLOAD_LAYERS_FAR_FIRST,  /* the same from z = -1 up */
    ZT_WORKLOAD_COUNT
} zt_workload;

/* Every workload lies about the origin, within 1 along each axis unless `size` is over 1.7. */
typedef struct zt_generate_desc {
    zt_workload workload;
    size_t triangles; /* exactly; but a closed surface has an even number, and at least 6 */
    uint64_t seed;
    double size;  /* a random or thin triangle's length; default: 0.02 and 0.5 */
    int layers;   /* default: 16 */
    bool shuffle; /* the triangles in random order */
    int threads;  /* default: all */
} zt_generate_desc;

struct zt_model;
struct zt_output;

ZT_API const char *zt_workload_name(zt_workload workload);

/* A model of one mesh with packed positions and 32-bit indices. */
ZT_API zt_status zt_model_generate(const zt_generate_desc *desc, struct zt_model **model,
                                   zt_error *error);

/* Encodes the same mesh as binary PLY, in a few megabytes of memory whatever its size. The counts
 * are set unless they are NULL. */
ZT_API zt_status zt_ply_generate(struct zt_output *output, const zt_generate_desc *desc,
                                 size_t *vertex_count, size_t *triangle_count, zt_error *error);

/* Encodes positions and triangles as binary PLY. */
ZT_API zt_status zt_ply_encode(struct zt_output *output, const zt_mesh *mesh, zt_error *error);

/* Opens, encodes and commits. */
ZT_API zt_status zt_write_ply(const char *path, const zt_mesh *mesh, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
