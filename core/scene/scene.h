/* A scene: its instances, and the numbering of all their triangles in one sequence. */
#ifndef ZT_SCENE_SCENE_H
#define ZT_SCENE_SCENE_H

#include "scene/mesh.h"
#include "simd/tile.h"

typedef struct zt_scene_entry {
    zt_instance instance;
    uint64_t first_triangle; /* how many triangles the instances before it have */
    uint64_t first_slot;     /* the same, with each instance starting a page: see simd/tile.h */
    bool mirrored;
} zt_scene_entry;

struct zt_scene {
    zt_scene_entry *entries;
    size_t count, capacity;
    uint64_t triangle_count;
    bool has_cutouts, has_blending;
    zt_page *pages;
    size_t page_count, page_capacity;
    int page_bits;
};

/* The instance that holds a triangle of the sequence. */
size_t zt_scene_find_instance(const zt_scene *scene, uint64_t triangle);

/* Whether what a surface shows at (x, y) lets what is behind it show too. */
static inline bool zt_is_blended(const zt_scene *scene, const zt_surface *surface, int x, int y) {
    const int32_t instance = surface->instances[y * ZT_TILE_SIZE + x];
    return scene->has_blending && instance >= 0 &&
           zt_triangle_alpha_mode(&scene->entries[instance].instance.mesh->desc,
                                  (size_t)surface->triangles[y * ZT_TILE_SIZE + x]) ==
               ZT_ALPHA_BLEND;
}

#endif
