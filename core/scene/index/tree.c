/* Keeps an instance tree up to date. A change marks the path from its leaf to the root as stale,
 * and an update refits those nodes alone, which keeps the items' order. That order suits the scene
 * less as instances move or are appended, so the items are sorted again when it has decayed. */
#include "scene/index/tree.h"

#include "base/parallel.h"
#include "simd/affine.h"

#include <stdlib.h>
#include <string.h>
#include <ztile/ztile.h>

enum {
    WIDTH_BITS = 4,
    TASK_LEVEL = 2,                 /* a thread refits all that is under one node of this level */
    LEAST_TO_SHARE = 512,           /* stale leaves */
    SAMPLING_STEP = 61,             /* leaves */
    LOG_SIZE_STEPS = 16,            /* in a doubling */
    MOST_DECAY = LOG_SIZE_STEPS / 2 /* in the leaves' mean size */
};

_Static_assert(1 << WIDTH_BITS == ZT_NODE_WIDTH &&
                   ZT_MAX_INSTANCES <= 1 << WIDTH_BITS * ZT_TREE_LEVELS,
               "the levels suffice");
_Static_assert(sizeof(zt_tree_node) >= (size_t)ZT_NODE_WIDTH * ZT_MORTON_SCRATCH_BYTES,
               "the leaves' memory can serve the sort");

static size_t nodes_at(int level, size_t items) {
    return items ? ((items - 1) >> WIDTH_BITS * (level + 1)) + 1 : 0;
}

void zt_tree_release(zt_tree_builder *builder) {
    free(builder->tree.items);
    zt_scratch_release(&builder->nodes);
}

size_t zt_tree_bytes(const zt_tree_builder *builder) {
    return builder->item_capacity * sizeof(zt_tree_item) + builder->nodes.bytes;
}

void zt_tree_clear(zt_tree_builder *builder) { builder->tree.count = builder->sorted_count = 0; }

void zt_tree_touch(zt_tree_builder *builder, size_t position) {
    if (position >= builder->fitted_capacity)
        return; /* the next update starts afresh */
    builder->stale_leaves += !builder->stale[0][position >> WIDTH_BITS];
    for (int level = 0; level < ZT_TREE_LEVELS; level++)
        builder->stale[level][position >>= WIDTH_BITS] = true;
}

bool zt_tree_append(zt_tree_builder *builder, zt_tree_item item) {
    zt_instance_tree *tree = &builder->tree;
    if (!zt_grow(&tree->items, &builder->item_capacity, tree->count + 1, sizeof item))
        return false;
    zt_tree_touch(builder, tree->count);
    tree->items[tree->count++] = item;
    return true;
}

/* ---- Fitting ---- */

/* A child as its parent sees it. Its magnitude is measured from `anchor`. */
typedef struct child_bounds {
    double centre[3], half_size[3], anchor[3], magnitude;
    uint32_t triangles;
} child_bounds;

static void bound_item(zt_tree_item item, const double to_world[12], child_bounds *bounds) {
    const float *centre = item.hierarchy->centre, *extent = item.hierarchy->extent;
    double half_size[3], farthest[3], magnitude = FLT_MIN;
    for (int axis = 0; axis < 3; axis++) {
        half_size[axis] = extent[axis];
        farthest[axis] = fabsf(centre[axis]) + half_size[axis];
    }
    zt_affine_apply_to_floats(to_world, centre, bounds->centre);
    for (int axis = 0; axis < 3; axis++) {
        /* FLT_MIN stands for what narrowing loses of a number too small for a float. */
        const double *row = to_world + 4 * axis;
        const double sizes[3] = {fabs(row[0]) + FLT_MIN, fabs(row[1]) + FLT_MIN,
                                 fabs(row[2]) + FLT_MIN};
        bounds->half_size[axis] = zt_dot3(sizes, half_size);
        bounds->anchor[axis] = row[3];
        magnitude += zt_dot3(sizes, farthest);
    }
    bounds->magnitude = magnitude;
    bounds->triangles = item.hierarchy->nodes->triangles;
}

static void bound_node(const zt_tree_node *node, child_bounds *bounds) {
    memcpy(bounds->centre, node->origin, sizeof node->origin);
    memcpy(bounds->anchor, node->origin, sizeof node->origin);
    memcpy(bounds->half_size, node->half_size, sizeof node->half_size);
    bounds->magnitude = node->magnitude;
    bounds->triangles = node->triangles;
}

/* The bits of a positive float rise nearly as its logarithm does. */
static int16_t log_size(const zt_tree_node *node) {
    const float size = (float)(node->half_size[0] + node->half_size[1] + node->half_size[2]);
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (int16_t)(bits / ((1 << (FLT_MANT_DIG - 1)) / LOG_SIZE_STEPS));
}

static void fit_node(zt_tree_node *node, const child_bounds children[ZT_NODE_WIDTH]) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    *node = (zt_tree_node){0};
    for (int i = 0; i < ZT_NODE_WIDTH; i++) {
        const child_bounds *child = &children[i];
        if (!child->triangles)
            continue;
        node->present |= (uint16_t)(1U << i);
        node->triangles += child->triangles;
        for (int axis = 0; axis < 3; axis++) {
            const double from = child->centre[axis] - child->half_size[axis];
            const double to = child->centre[axis] + child->half_size[axis];
            low[axis] = from < low[axis] ? from : low[axis];
            high[axis] = to > high[axis] ? to : high[axis];
        }
    }
    for (int axis = 0; axis < 3 && node->present; axis++) {
        node->origin[axis] = 0.5 * low[axis] + 0.5 * high[axis];
        node->half_size[axis] = 0.5 * high[axis] - 0.5 * low[axis];
    }
    for (unsigned rest = node->present; rest; rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        double magnitude = children[i].magnitude;
        for (int axis = 0; axis < 3; axis++) {
            node->centre[axis][i] = (float)(children[i].centre[axis] - node->origin[axis]);
            node->extent[axis][i] = (float)children[i].half_size[axis];
            magnitude += fabs(children[i].anchor[axis] - node->origin[axis]);
        }
        /* This takes in a NaN, from a matrix that has overflowed. */
        magnitude = magnitude < 1e36 ? magnitude : INFINITY;
        node->magnitude = magnitude > node->magnitude ? magnitude : node->magnitude;
    }
    if (isinf(node->magnitude))
        *node = (zt_tree_node){
            .magnitude = INFINITY, .triangles = node->triangles, .present = node->present};
    node->log_size = log_size(node);
}

typedef struct refitting {
    zt_tree_builder *builder;
    const zt_kernel_instance *instances;
} refitting;

static void bound_leaf_items(const refitting *job, size_t first,
                             child_bounds items[ZT_NODE_WIDTH]) {
    const zt_instance_tree *tree = &job->builder->tree;
    for (int i = 0; i < ZT_NODE_WIDTH; i++) {
        const size_t at = first + (size_t)i;
        if (at + ZT_NODE_WIDTH < tree->count)
            zt_prefetch_instance(&job->instances[tree->items[at + ZT_NODE_WIDTH].instance]);
        if (at < tree->count && !job->instances[tree->items[at].instance].hidden)
            bound_item(tree->items[at], job->instances[tree->items[at].instance].to_world,
                       &items[i]);
        else
            items[i].triangles = 0;
    }
}

/* Returns by how much the sum of the leaves' sizes has grown. */
static int64_t refit(const refitting *job, int level, size_t index) {
    const zt_tree_builder *builder = job->builder;
    if (!builder->stale[level][index])
        return 0;
    builder->stale[level][index] = false;
    zt_tree_node *node = &builder->tree.levels[level][index];
    const size_t first = index * ZT_NODE_WIDTH;
    child_bounds children[ZT_NODE_WIDTH];
    if (!level) {
        const int before = index < builder->fitted_leaves ? node->log_size : 0;
        bound_leaf_items(job, first, children);
        fit_node(node, children);
        return node->log_size - before;
    }
    int64_t growth = 0;
    for (int i = 0; i < ZT_NODE_WIDTH; i++) {
        const size_t child = first + (size_t)i;
        children[i].triangles = 0;
        if (child < nodes_at(level - 1, builder->tree.count)) {
            growth += refit(job, level - 1, child);
            bound_node(&builder->tree.levels[level - 1][child], &children[i]);
        }
    }
    fit_node(node, children);
    return growth;
}

static void refit_task(void *context, size_t index, int thread) {
    (void)thread;
    const refitting *job = context;
    job->builder->log_size_sum += refit(job, TASK_LEVEL, index);
}

/* Returns the leaves' mean size. */
static int64_t refit_all(zt_tree_builder *builder, const zt_kernel_instance *instances,
                         int threads) {
    const zt_instance_tree *tree = &builder->tree;
    refitting job = {builder, instances};
    if (builder->stale_leaves >= LEAST_TO_SHARE && tree->root_level > TASK_LEVEL)
        zt_parallel_for(threads, nodes_at(TASK_LEVEL, tree->count), refit_task, &job);
    builder->log_size_sum += refit(&job, tree->root_level, 0);
    builder->stale_leaves = 0;
    builder->fitted_leaves = nodes_at(0, tree->count);
    return tree->count ? builder->log_size_sum / (int64_t)builder->fitted_leaves : 0;
}

/* ---- Rebuilding ---- */

static bool reserve_nodes(zt_tree_builder *builder) {
    size_t total = 0;
    for (int level = 0; level < ZT_TREE_LEVELS; level++)
        total += nodes_at(level, builder->item_capacity);
    builder->fitted_capacity = builder->sorted_count = 0;
    zt_tree_node *nodes = zt_scratch_reserve(&builder->nodes, total, sizeof *nodes + sizeof(bool));
    if (!nodes)
        return false;
    bool *stale = memset(nodes + total, 0, total);
    for (int level = 0; level < ZT_TREE_LEVELS; level++) {
        builder->tree.levels[level] = nodes;
        builder->stale[level] = stale;
        nodes += nodes_at(level, builder->item_capacity);
        stale += nodes_at(level, builder->item_capacity);
    }
    builder->fitted_capacity = builder->item_capacity;
    return true;
}

static void rebuild(zt_tree_builder *builder, const zt_kernel_instance *instances,
                    uint32_t *positions, int threads) {
    const zt_instance_tree *tree = &builder->tree;
    /* Every leaf is about to be written anew, so until then their memory is free. */
    zt_sort_items(tree->items, tree->count, instances, tree->levels[0]);
    for (size_t i = 0; positions && i < tree->count; i++)
        positions[tree->items[i].instance] = (uint32_t)i;
    for (int level = 0; level < ZT_TREE_LEVELS; level++)
        memset(builder->stale[level], true, nodes_at(level, tree->count));
    builder->stale_leaves = nodes_at(0, tree->count);
    builder->sorted_count = tree->count;
    builder->fitted_leaves = 0;
    builder->log_size_sum = 0;
    builder->best_log_size = refit_all(builder, instances, threads);
}

/* When most instances have moved, a sample of the leaves tells whether refitting is in vain. */
static bool is_shuffled(zt_tree_builder *builder, const zt_kernel_instance *instances) {
    if (builder->stale_leaves < LEAST_TO_SHARE ||
        builder->stale_leaves < builder->fitted_leaves / 2)
        return false;
    const refitting job = {builder, instances};
    int64_t growth = 0, sampled = 0;
    for (size_t leaf = 0; leaf < builder->fitted_leaves; leaf += SAMPLING_STEP, sampled++)
        growth += refit(&job, 0, leaf);
    builder->log_size_sum += growth;
    return growth > sampled * MOST_DECAY;
}

bool zt_tree_update(zt_tree_builder *builder, const zt_kernel_instance *instances,
                    uint32_t *positions, int threads) {
    zt_instance_tree *tree = &builder->tree;
    if (!tree->count)
        return true;
    if (tree->count > builder->fitted_capacity && !reserve_nodes(builder))
        return false;
    for (tree->root_level = 0; nodes_at(tree->root_level, tree->count) > 1;)
        tree->root_level++;
    /* Appended items are in no order, so they may make up only a small part. */
    if (tree->count - builder->sorted_count <= builder->sorted_count / 32 &&
        !is_shuffled(builder, instances)) {
        const int64_t mean = refit_all(builder, instances, threads);
        builder->best_log_size = mean < builder->best_log_size ? mean : builder->best_log_size;
        if (mean - builder->best_log_size <= MOST_DECAY)
            return true;
    }
    rebuild(builder, instances, positions, threads);
    return true;
}
