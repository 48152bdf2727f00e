/* A scene: its instances, and the numbering of all their triangles in one sequence. */
#ifndef ZT_SCENE_SCENE_H
#define ZT_SCENE_SCENE_H

#include "scene/mesh.h"

typedef struct zt_scene_entry {
    zt_instance instance;
    uint64_t first_triangle; /* how many triangles the instances before it have */
    bool mirrored;
} zt_scene_entry;

struct zt_scene {
    zt_scene_entry *entries;
    size_t count, capacity;
    uint64_t triangle_count;
    bool has_cutouts, has_blending;
};

/* The instance that holds a triangle of the sequence. */
size_t zt_scene_find_instance(const zt_scene *scene, uint64_t triangle);

#endif
