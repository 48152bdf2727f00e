/* A scene that owns its meshes' arrays, with a frame to draw of it. */
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include "base/vector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <ztile/profile.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MOST_MESHES = 8 };

typedef struct world {
    zt_scene *scene;
    zt_frame_desc frame;
    int mesh_count;
    zt_mesh *meshes[MOST_MESHES];
    void *positions[MOST_MESHES], *indices[MOST_MESHES];
} world;

/* Empty, and seen by an orthographic camera for which x and y are pixels and z is depth. */
world flat_world(int width, int height);
void release_world(world *w);

/* Three corners for each triangle, copied. `layout` picks the index type and the stride. */
zt_mesh *add_mesh(world *w, const zt_vector *corners, size_t triangles, int layout,
                  const zt_material *material);
void add_instance(world *w, zt_mesh *mesh, const double transform[12]);
void add_triangles(world *w, const zt_vector *corners, size_t triangles);
void prepare_world(world *w);

/* The cube from -1 to 1, of 12 * cells * cells triangles that face outwards. */
zt_mesh *add_cube(world *w, int cells);

/* A rotation, times a scale along each axis, and then a shift. */
void random_transform(uint64_t *seed, zt_vector scale, zt_vector shift, double transform[12]);
zt_vector random_vector(uint64_t *seed, double reach);

/* Triangles of every size, placed on the screen so that most corners snap beyond doubt. */
world random_screen_world(uint64_t seed);

/* Solids and sheets under awkward transforms and cameras, some with cut-outs or blending. */
world random_solid_world(uint64_t seed);

#endif
