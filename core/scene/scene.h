/* A scene: its instances, their meshes, and two numberings of their triangles. */
#ifndef ZT_SCENE_SCENE_H
#define ZT_SCENE_SCENE_H

#include "scene/mesh.h"
#include "simd/frame.h"

typedef struct zt_scene_entry {
    zt_instance instance;
    uint64_t partial_total;   /* see sequence.c */
    uint32_t triangle_count;  /* of its mesh; 0 once it is removed */
    int32_t previous_of_mesh; /* the last instance before it that was given the same mesh, or -1 */
} zt_scene_entry;

typedef struct zt_scene_mesh {
    zt_mesh *mesh;
    int32_t last_instance;
    uint32_t instances, visible_instances;
} zt_scene_mesh;

typedef struct zt_slots {
    zt_id_page *pages; /* of packed ids: see simd/frame.h */
    size_t page_count, page_capacity;
    int page_bits;
    size_t instances;   /* that are not removed */
    uint64_t triangles; /* of those */
    uint64_t abandoned; /* slots of the others */
} zt_slots;

typedef struct zt_scene_index zt_scene_index; /* index/index.h */

struct zt_scene {
    zt_scene_entry *entries;
    zt_kernel_instance *kernel_instances; /* the same, as the kernels read them */
    size_t count, capacity, kernel_capacity;
    /* These three count only what is visible. */
    uint64_t triangle_count;
    size_t cutout_instances, blended_instances;
    zt_slots slots;
    /* Each mesh once, in a hash table whose free places have a NULL mesh. */
    zt_scene_mesh *meshes;
    size_t mesh_count, mesh_places;
    zt_scene_index *index;
};

/* Some of these functions take part in adding an instance. They work on the entry after the last,
 * which is in place but not counted yet. */

/* ---- sequence.c: the triangles of the visible instances, numbered in order ---- */

/* `instance` may be the scene's count. */
uint64_t zt_triangles_before(const zt_scene *scene, size_t instance);

/* The instance that holds a triangle of the sequence; past its end, the scene's count. */
size_t zt_scene_find_instance(const zt_scene *scene, uint64_t triangle);

/* The new instance has no triangles in the sequence until it is resized. */
void zt_sequence_append(zt_scene *scene);
void zt_sequence_resize(zt_scene *scene, size_t instance, int64_t change);

/* ---- slots.c ---- */

/* False if memory runs out. */
bool zt_give_slots(zt_scene *scene);
void zt_abandon_slots(zt_scene *scene, size_t instance);

/* The instances from `first` up to `end`, whose triangles all have packed ids of their own. Only
 * scenes of billions of triangles have more than one such range. */
typedef struct zt_instance_range {
    size_t first, end;
} zt_instance_range;

/* The longest range that begins with an instance. */
zt_instance_range zt_range_from(const zt_scene *scene, size_t first);

/* ---- mesh_table.c ---- */

zt_scene_mesh *zt_find_mesh(const zt_scene *scene, const zt_mesh *mesh);

/* False if memory runs out. */
bool zt_make_room_for_mesh(zt_scene *scene);
void zt_link_to_mesh(zt_scene *scene);

/* With its last instance a mesh leaves the table, since the caller may then destroy it. */
void zt_unlink_from_mesh(zt_scene *scene, const zt_mesh *mesh);

#endif
