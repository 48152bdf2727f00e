/* Small seeded scenes, and frames of them, for the ray caster's tests. */
#ifndef ZT_TESTS_RAYCAST_STAGE_H
#define ZT_TESTS_RAYCAST_STAGE_H

#include "base/vector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <ztile/io.h>

#include <cmocka.h>

enum { WIDTH = 150, HEIGHT = 134, PIXELS = WIDTH * HEIGHT, STAGE_MESHES = 8 };

/* A scene with all that it borrows. */
typedef struct stage {
    zt_scene *scene;
    zt_mesh *meshes[STAGE_MESHES];
    float *positions[STAGE_MESHES];
    size_t mesh_count;
    zt_model *model;
    uint64_t seed;
} stage;

typedef struct picture {
    float depth[PIXELS];
    int32_t ids[PIXELS], instances[PIXELS];
} picture;

stage open_stage(uint64_t seed);
void close_stage(stage *set);

/* From -1 to 1. */
double uniform(stage *set);

/* Neither is in the scene yet. The first copies its nine floats a triangle. */
zt_mesh *make_mesh(stage *set, const float *positions, size_t triangles);
zt_mesh *make_workload(stage *set, zt_workload workload, size_t triangles);

void add(stage *set, zt_mesh *mesh, const double transform[12]);

/* Crossing, coplanar, touching and tiny facets and a dense surface, under transforms of all kinds.
 */
void add_random_things(stage *set);

/* From outside or within those, with any projection, culling and clipping planes. */
zt_frame_desc random_frame(stage *set);

/* At the origin, looking along +z with y down. */
zt_frame_desc axis_frame(double focal_length);

/* `desc` may be NULL. */
void draw(const stage *set, const zt_renderer_desc *desc, const zt_frame_desc *frame, picture *out);

size_t covered_pixels(const picture *image);

#endif
