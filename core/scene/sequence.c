/* Numbers the triangles of a scene's visible instances in one sequence.
 *
 * Hiding an instance moves the triangles of all that follow it. So the running totals are kept as a
 * binary indexed tree (Fenwick, "A New Data Structure for Cumulative Frequency Tables", Software:
 * Practice and Experience 24(3), 1994), where a change or a search takes logarithmic time. Counting
 * from 1, the n-th entry holds the total of the instances that end with it, and there are as many
 * of those as the lowest set bit of n is worth. */
#include "scene/scene.h"

static size_t lowest_set_bit(size_t n) { return n & -n; }

uint64_t zt_triangles_before(const zt_scene *scene, size_t instance) {
    uint64_t total = 0;
    for (size_t n = instance; n; n -= lowest_set_bit(n))
        total += scene->entries[n - 1].partial_total;
    return total;
}

size_t zt_scene_find_instance(const zt_scene *scene, uint64_t triangle) {
    size_t passed = 0;
    for (size_t step = (size_t)1 << (63 - __builtin_clzll(scene->count | 1)); step; step /= 2)
        if (passed + step <= scene->count &&
            scene->entries[passed + step - 1].partial_total <= triangle) {
            passed += step;
            triangle -= scene->entries[passed - 1].partial_total;
        }
    return passed;
}

void zt_sequence_append(zt_scene *scene) {
    const size_t n = scene->count + 1;
    uint64_t total = 0;
    for (size_t part = 1; part < lowest_set_bit(n); part *= 2)
        total += scene->entries[n - 1 - part].partial_total;
    scene->entries[n - 1].partial_total = total;
}

void zt_sequence_resize(zt_scene *scene, size_t instance, int64_t change) {
    for (size_t n = instance + 1; n <= scene->count; n += lowest_set_bit(n))
        scene->entries[n - 1].partial_total += (uint64_t)change;
    scene->triangle_count += (uint64_t)change;
}
