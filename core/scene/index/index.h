/* What a frame needs in order to cost only what is in view: for each range of a scene's instances,
 * a tree over the prepared ones and a list of the others.
 *
 * The index is a cache. Changing the scene only marks it, and the next frame brings it up to date.
 * Any number of renderers may try that at once, so it is done under a lock. */
#ifndef ZT_SCENE_INDEX_INDEX_H
#define ZT_SCENE_INDEX_INDEX_H

#include "scene/index/tree.h"
#include "scene/scene.h"

typedef struct zt_range_index {
    zt_instance_range range; /* the instances that have been taken in */
    zt_tree_builder prepared;
    uint32_t *streamed; /* in ascending order, hidden ones included */
    size_t streamed_count, streamed_capacity;
    uint64_t prepared_triangles, streamed_triangles; /* that are visible */
} zt_range_index;

/* NULL if memory runs out. */
zt_scene_index *zt_index_create(void);
void zt_index_destroy(zt_scene_index *index);

/* To be called when an instance has been added, moved, hidden or shown. */
void zt_index_note_change(zt_scene_index *index, size_t instance, int64_t triangles_gained);

/* Returns false if memory runs out. It allocates only if instances were added, or their meshes
 * prepared for the first time. */
bool zt_update_index(const zt_scene *scene, int threads);

/* For the range that holds an instance, once the index is up to date. */
const zt_range_index *zt_index_of_range(const zt_scene *scene, size_t instance);

#endif
