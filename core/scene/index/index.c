/* Keeps a scene's index up to date with its instances and their meshes. */
#include "scene/index/index.h"

#include "scene/prepare.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static const uint32_t not_in_tree = UINT32_MAX;

typedef struct contents {
    zt_range_index *ranges;
    size_t range_count, range_capacity;
    uint32_t *positions; /* for each instance, among the items of its range's tree */
    size_t position_capacity;
    uint64_t seen_time; /* on the preparation clock, when the meshes were last looked at */
} contents;

struct zt_scene_index {
    _Atomic uint64_t valid_time; /* on that clock, when all was up to date; 0 after a change */
    _Atomic pid_t owner;         /* the lock: the process that is updating, or 0 */
    contents held;
};

/* ---- The lock ---- */

/* A process that forks during an update leaves its child a lock that no thread will release, and
 * contents that are half written. The lock names its process so that the child can tell. It then
 * abandons the contents, whose pointers it cannot trust, and starts again. */
static void lock(zt_scene_index *index) {
    const pid_t self = getpid();
    pid_t owner;
    while ((owner = atomic_exchange(&index->owner, self)) == self)
        (void)nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    if (owner)
        index->held = (contents){0};
}

static void unlock(zt_scene_index *index) { index->owner = 0; }

/* Nobody draws a scene while it is changed, so a lock that is held then was left by a fork. */
static contents *contents_to_change(zt_scene_index *index) {
    if (index->owner) {
        lock(index);
        unlock(index);
    }
    atomic_store_explicit(&index->valid_time, 0, memory_order_relaxed);
    return &index->held;
}

/* ---- Changes ---- */

zt_scene_index *zt_index_create(void) { return zt_allocate_zeroed(1, sizeof(zt_scene_index)); }

static void drop_ranges_from(contents *held, size_t first) {
    while (held->range_count > first) {
        zt_range_index *last = &held->ranges[--held->range_count];
        zt_tree_release(&last->prepared);
        free(last->streamed);
    }
}

void zt_index_destroy(zt_scene_index *index) {
    contents *held = contents_to_change(index);
    drop_ranges_from(held, 0);
    free(held->ranges);
    free(held->positions);
    free(index);
}

/* NULL if the instance has yet to be taken in. */
static zt_range_index *find_range(const contents *held, size_t instance) {
    zt_range_index *found = held->ranges;
    for (size_t count = held->range_count; count > 1; count -= count / 2)
        if (found[count / 2].range.first <= instance)
            found += count / 2;
    return held->range_count && instance < found->range.end ? found : NULL;
}

void zt_index_note_change(zt_scene_index *index, size_t instance, int64_t triangles_gained) {
    const contents *held = contents_to_change(index);
    zt_range_index *part = find_range(held, instance);
    if (!part)
        return;
    if (held->positions[instance] == not_in_tree) {
        part->streamed_triangles += (uint64_t)triangles_gained;
    } else {
        part->prepared_triangles += (uint64_t)triangles_gained;
        zt_tree_touch(&part->prepared, held->positions[instance]);
    }
}

/* ---- Updating ---- */

static void empty_range(zt_range_index *part) {
    part->range.end = part->range.first;
    part->streamed_count = 0;
    part->prepared_triangles = part->streamed_triangles = 0;
    zt_tree_clear(&part->prepared);
}

/* A range with an instance that is no longer streamed, or no longer prepared, is taken in afresh.
 */
static void note_new_hierarchy(const zt_scene *scene, const contents *held,
                               const zt_scene_mesh *used) {
    for (int32_t i = used->last_instance; i >= 0; i = scene->entries[i].previous_of_mesh) {
        zt_range_index *part = scene->entries[i].instance.mesh ? find_range(held, (size_t)i) : NULL;
        if (part && (held->positions[i] == not_in_tree || !used->mesh->hierarchy)) {
            empty_range(part);
        } else if (part) {
            part->prepared.tree.items[held->positions[i]].hierarchy = used->mesh->hierarchy;
            zt_tree_touch(&part->prepared, held->positions[i]);
        }
    }
}

static bool take_in(const zt_scene *scene, zt_range_index *part, size_t end, uint32_t *positions) {
    for (; part->range.end < end; part->range.end++) {
        const uint32_t instance = (uint32_t)part->range.end;
        const zt_scene_entry *entry = &scene->entries[instance];
        const zt_mesh *mesh = entry->instance.mesh;
        const uint32_t triangles = entry->instance.hidden ? 0 : entry->triangle_count;
        positions[instance] = not_in_tree;
        if (!mesh)
            continue;
        if (mesh->hierarchy) {
            positions[instance] = (uint32_t)part->prepared.tree.count;
            if (!zt_tree_append(&part->prepared, (zt_tree_item){mesh->hierarchy, instance}))
                return false;
            part->prepared_triangles += triangles;
        } else {
            if (!zt_grow(&part->streamed, &part->streamed_capacity, part->streamed_count + 1,
                         sizeof instance))
                return false;
            part->streamed[part->streamed_count++] = instance;
            part->streamed_triangles += triangles;
        }
    }
    return true;
}

/* Adding an instance mostly lengthens the last range, but may move where all of them end. */
static bool update_ranges(const zt_scene *scene, contents *held, int threads) {
    if (!zt_grow(&held->positions, &held->position_capacity, scene->count, sizeof(uint32_t)))
        return false;
    zt_instance_range range = {0};
    size_t number = 0;
    do {
        range = zt_range_from(scene, range.end);
        if (number < held->range_count && held->ranges[number].range.end > range.end)
            drop_ranges_from(held, number);
        if (number + 1 < held->range_count && held->ranges[number + 1].range.first != range.end)
            drop_ranges_from(held, number + 1);
        if (number == held->range_count) {
            if (!zt_grow(&held->ranges, &held->range_capacity, number + 1, sizeof *held->ranges))
                return false;
            held->ranges[held->range_count++] =
                (zt_range_index){.range = {range.first, range.first}};
        }
        zt_range_index *part = &held->ranges[number++];
        if (!take_in(scene, part, range.end, held->positions) ||
            !zt_tree_update(&part->prepared, scene->kernel_instances, held->positions, threads))
            return false;
    } while (range.end < scene->count);
    return true;
}

/* The clock also moves when a mesh of another scene is prepared. Other renderers may be reading the
 * index then, so nothing that they read is written unless this scene has changed. */
static bool update(const zt_scene *scene, zt_scene_index *index, uint64_t now, int threads) {
    contents *held = &index->held;
    if (!held->range_count)
        index->valid_time = 0;
    for (size_t i = 0; held->seen_time < now && i < scene->mesh_places; i++) {
        const zt_scene_mesh *used = &scene->meshes[i];
        if (used->mesh && used->mesh->prepared_time > held->seen_time && held->range_count) {
            index->valid_time = 0;
            note_new_hierarchy(scene, held, used);
        }
    }
    held->seen_time = now;
    if (!index->valid_time && !update_ranges(scene, held, threads))
        return false;
    index->valid_time = now;
    return true;
}

bool zt_update_index(const zt_scene *scene, int threads) {
    zt_scene_index *index = scene->index;
    if (!index->owner && index->valid_time == zt_preparation_clock())
        return true;
    lock(index);
    const bool updated = update(scene, index, zt_preparation_clock(), threads);
    unlock(index);
    return updated;
}

const zt_range_index *zt_index_of_range(const zt_scene *scene, size_t instance) {
    const contents *held = &scene->index->held;
    return scene->count ? find_range(held, instance) : held->ranges;
}
