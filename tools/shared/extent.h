/* How far a scene reaches in given directions: all that framing needs to know of it. Every result
 * is a maximum over single instances, so it is the same however the scene is split up. */
#ifndef TOOLS_SHARED_EXTENT_H
#define TOOLS_SHARED_EXTENT_H

#include <ztile/ztile.h>

enum { EXTENT_DIRECTIONS = 6 };

typedef struct scene_extent {
    struct placed_mesh *instances; /* grouped by mesh */
    size_t count;
    int threads;
} scene_extent;

/* Release the extent whatever the result. */
int survey_scene(const zt_scene *scene, int threads, scene_extent *extent);
void release_extent(scene_extent *extent);

typedef struct extent_query {
    double map[12]; /* from the world into the space of the directions */
    bool turning;   /* about that space's y axis: (x, y, z) counts as (its radius, y, 0) */
    bool boxes;     /* each mesh counts as its box, which is looser and costs nothing */
    double directions[EXTENT_DIRECTIONS][3];
} extent_query;

/* The world's axes: +x, +y, +z, -x, -y, -z. */
extern const extent_query axes_query;

/* The greatest dot product of each direction with a vertex in use; -infinity if there is none. */
void measure_extent(const scene_extent *extent, const extent_query *query,
                    double reach[EXTENT_DIRECTIONS]);

#endif
