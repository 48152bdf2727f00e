/* Sorts instances by the Morton codes of their centres. Such a code interleaves the bits of three
 * coordinates, so that points with close codes are mostly close in space. */
#include "base/sort.h"
#include "scene/index/tree.h"
#include "simd/affine.h"

#include <string.h>

enum { CELLS = 1 << 10 }; /* along each axis, so that a code fits half a word */

typedef struct point {
    float at[3];
} point;

_Static_assert(ZT_MORTON_SCRATCH_BYTES == 2 * sizeof(uint64_t) + sizeof(point) &&
                   ZT_MORTON_SCRATCH_BYTES >= sizeof(uint64_t) + sizeof(zt_tree_item),
               "the scratch holds two words and a point, and later a word and an item");

/* Puts two zeros after each of ten bits. */
static uint32_t spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
}

/* The low half of each word is a point's number, and the high half gets its code. */
static void sort_words(uint64_t *words, uint64_t *spare, size_t count, const point *points) {
    point low = points[(uint32_t)words[0]], high = low;
    for (size_t i = 1; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const float at = points[(uint32_t)words[i]].at[axis];
            low.at[axis] = at < low.at[axis] ? at : low.at[axis];
            high.at[axis] = at > high.at[axis] ? at : high.at[axis];
        }
    float size = 0;
    for (int axis = 0; axis < 3; axis++)
        size = fmaxf(size, high.at[axis] - low.at[axis]);
    if (size < 1e-30F)
        return;
    const float scale = (CELLS - 1) / size;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = (uint32_t)words[i];
        uint64_t code = 0;
        for (int axis = 0; axis < 3; axis++)
            code |= spread_bits((uint32_t)((points[number].at[axis] - low.at[axis]) * scale))
                    << axis;
        words[i] = code << 32 | number;
    }
    if (zt_sort_by_high_half(words, spare, count) != words)
        memcpy(words, spare, count * sizeof *words);

    /* One far instance crowds all the others into a cell, so a crowded cell is sorted in turn. It
     * is a thousand times smaller, which bounds the depth. */
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && words[end] >> 32 == words[first] >> 32;)
            end++;
        if (end - first > ZT_NODE_WIDTH)
            sort_words(words + first, spare, end - first, points);
    }
}

static void find_centre(zt_tree_item item, const zt_kernel_instance *instances, double centre[3]) {
    static const float origin[3];
    const zt_kernel_instance *instance = &instances[item.instance];
    zt_affine_apply_to_floats(instance->to_world, instance->mesh ? item.hierarchy->centre : origin,
                              centre);
}

void zt_sort_items(zt_tree_item *items, size_t count, const zt_kernel_instance *instances,
                   void *scratch) {
    uint64_t *words = scratch, *spare = words + count;
    point *points = (point *)(spare + count);
    /* Points are measured from one of them, since a scene may be far from the world's origin. */
    double origin[3], centre[3];
    find_centre(items[count / 2], instances, origin);
    for (size_t i = 0; i < count; i++) {
        if (i + ZT_NODE_WIDTH < count)
            zt_prefetch_instance(&instances[items[i + ZT_NODE_WIDTH].instance]);
        find_centre(items[i], instances, centre);
        for (int axis = 0; axis < 3; axis++)
            points[i].at[axis] = (float)zt_clamp(centre[axis] - origin[axis], -1e30, 1e30);
        words[i] = i;
    }
    sort_words(words, spare, count, points);
    zt_tree_item *sorted = (zt_tree_item *)spare;
    for (size_t i = 0; i < count; i++)
        sorted[i] = items[(uint32_t)words[i]];
    memcpy(items, sorted, count * sizeof *items);
}
