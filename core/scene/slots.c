/* Gives a scene's triangles the slots that their packed ids come from: see simd/frame.h. A hidden
 * instance keeps its slots. */
#include "base/memory.h"
#include "scene/scene.h"

/* The slots of removed instances are taken back once there are this many, and more than are in use.
 * That takes a pass over all instances, which so many triangles make up for. */
enum { MOST_ABANDONED_SLOTS = 1 << 28 };

/* Pages about as large as the average instance keep both their number and the slots that they
 * waste in proportion. The slack means that their size changes only when that average has moved
 * by a factor, so all the renumbering together is a few times one pass. */
static int choose_page_bits(const zt_slots *slots, size_t instances, uint64_t triangles) {
    const int ideal = 63 - __builtin_clzll(triangles / instances | 1);
    const bool close = slots->page_bits <= ideal && slots->page_bits >= ideal - 3;
    return close ? slots->page_bits : ideal > 0 ? ideal - 1 : 0;
}

bool zt_give_slots(zt_scene *scene) {
    zt_slots *slots = &scene->slots;
    const size_t instances = slots->instances + 1;
    const uint64_t added = scene->entries[scene->count].triangle_count;
    const uint64_t triangles = slots->triangles + added;
    const int bits = choose_page_bits(slots, instances, triangles);
    const bool renumbers = bits != slots->page_bits || (slots->abandoned > MOST_ABANDONED_SLOTS &&
                                                        slots->abandoned > triangles);
    const size_t most_pages =
        renumbers ? (triangles >> bits) + instances : slots->page_count + (added >> bits) + 1;
    if (!zt_grow(&slots->pages, &slots->page_capacity, most_pages + 1, sizeof(zt_id_page)))
        return false;
    size_t instance = scene->count;
    if (renumbers) {
        slots->page_bits = bits;
        slots->abandoned = slots->page_count = instance = 0;
    }
    for (; instance <= scene->count; instance++) {
        scene->kernel_instances[instance].first_slot = (uint64_t)slots->page_count << bits;
        for (size_t first = 0; first < scene->entries[instance].triangle_count;
             first += (size_t)1 << bits)
            slots->pages[slots->page_count++] = (zt_id_page){(int32_t)instance, (int32_t)first};
    }
    slots->instances = instances;
    slots->triangles = triangles;
    return true;
}

void zt_abandon_slots(zt_scene *scene, size_t instance) {
    zt_slots *slots = &scene->slots;
    const uint64_t triangles = scene->entries[instance].triangle_count;
    const uint64_t page = (uint64_t)1 << slots->page_bits;
    slots->instances--;
    slots->triangles -= triangles;
    slots->abandoned += (triangles + page - 1) / page * page;
    scene->entries[instance].triangle_count = 0;
}

zt_instance_range zt_range_from(const zt_scene *scene, size_t first) {
    /* Packed ids run down from ZT_FIRST_PACKED_ID and stay above 0, as unsigned numbers. */
    const zt_kernel_instance *instances = scene->kernel_instances;
    size_t last = first;
    for (size_t count = scene->count - first; count > 1; count -= count / 2) {
        const size_t middle = last + count / 2;
        const uint64_t end_slot =
            instances[middle].first_slot + scene->entries[middle].triangle_count;
        if (end_slot - instances[first].first_slot < (uint32_t)ZT_FIRST_PACKED_ID)
            last = middle;
    }
    return (zt_instance_range){first, first < scene->count ? last + 1 : first};
}
