/* The start of the prepared front end: walks the instance tree against the whole image, and bins
 * the instances that are in view by their boxes. */
#include "base/parallel.h"
#include "raster/pass.h"

enum {
    /* Placing an instance gives a tighter rectangle than its box in the world does. That repays the
     * cost if the instance has this many pixels or triangles. */
    PIXELS_WORTH_PLACING = 48 * 48,
    TRIANGLES_WORTH_PLACING = 4096,
    FEW_CLUSTERS = 4, /* which are quicker to draw than to test one by one */
    /* Threads share out the subtrees that are in view, down to those of this level. */
    LEAST_TASK_LEVEL = 1,
    TASKS_PER_THREAD = 8,
    MOST_TASKS = 4096,
    FEW_TASKS = 4 /* of that level, which one thread bins sooner than a team could start */
};

/* The nodes of one level that are in view. */
typedef struct subtrees {
    const zt_pass *pass;
    int level;
    size_t count;
    uint32_t nodes[MOST_TASKS];
} subtrees;

typedef struct tree_walk {
    const zt_pass *pass;
    const zt_instance_tree *tree;
    zt_culler culler;
    int thread;
    subtrees *found; /* if not NULL, takes the nodes of its level in place of walking them */
} tree_walk;

static void bin_item(const tree_walk *walk, zt_tree_item item,
                     const zt_projected_children *children, int child) {
    const zt_pass *pass = walk->pass;
    const zt_node *root = item.hierarchy->nodes;
    const uint32_t count = root->count;
    const bool is_few = !root->height && count <= FEW_CLUSTERS && children->compact >> child & 1;
    /* The remainders change nothing, but show the compiler that the values fit their fields. */
    zt_binned_instance record = {zt_child_pixels(children, child), children->nearest_keys[child],
                                 item.instance % ZT_MAX_INSTANCES, is_few ? count % 8 : 0,
                                 item.hierarchy};
    const uint64_t triangles = root->triangles;
    zt_outcome outcome = ZT_OUTCOME_BINNED;
    if (zt_area(record.pixels) >= PIXELS_WORTH_PLACING || triangles >= TRIANGLES_WORTH_PLACING) {
        zt_instance_transform transform;
        zt_place_item(walk->culler.constants, item, &transform);
        outcome =
            pass->kernels->bound_box(&walk->culler, &transform, item.hierarchy->centre,
                                     item.hierarchy->extent, &record.pixels, &record.nearest_key);
    }
    zt_count(walk->culler.counts, outcome, triangles);
    if (outcome != ZT_OUTCOME_BINNED)
        return;
    /* Past some triangles to a pixel, the walk drops most of them unseen. */
    const uint64_t area = (uint64_t)zt_area(record.pixels), most = 16 * area + 64;
    zt_bin_record(zt_bins_writer(pass->store, walk->thread), ZT_BIN_INSTANCE, &record,
                  sizeof record, record.pixels, (triangles < most ? triangles : most) + area / 16);
}

static void count_culled(const tree_walk *walk, int level, size_t index,
                         const zt_projected_children *children) {
    const zt_instance_tree *tree = walk->tree;
    for (unsigned rest = tree->levels[level][index].present & ~children->sampled; rest;
         rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        const size_t child = index * ZT_NODE_WIDTH + (size_t)i;
        zt_count(walk->culler.counts,
                 children->outside >> i & 1 ? ZT_OUTCOME_BOX_OUTSIDE : ZT_OUTCOME_BOX_NO_SAMPLE,
                 level ? tree->levels[level - 1][child].triangles
                       : tree->items[child].hierarchy->nodes->triangles);
    }
}

static void prefetch_node(const zt_instance_tree *tree, int level, size_t index) {
    for (size_t at = 0; at < sizeof(zt_tree_node); at += ZT_CACHE_LINE)
        __builtin_prefetch((const char *)&tree->levels[level][index] + at);
    for (size_t i = 0; !level && i < ZT_NODE_WIDTH; i += ZT_CACHE_LINE / sizeof(zt_tree_item))
        __builtin_prefetch(&tree->items[index * ZT_NODE_WIDTH + i]);
}

/* A tile sorts its instances only a batch at a time, so it helps that they come near to far. */
static void visit(const tree_walk *walk, int level, size_t index) {
    if (walk->found && walk->found->level == level) {
        walk->found->nodes[walk->found->count++] = (uint32_t)index;
        return;
    }
    zt_projected_children children;
    uint8_t order[ZT_NODE_WIDTH];
    const int count = walk->pass->kernels->project_tree_node(
        &walk->culler, &walk->tree->levels[level][index], &children, order);
    if (walk->culler.counts)
        count_culled(walk, level, index, &children);
    for (int k = 0; k < count; k++) {
        const int i = order[k];
        const size_t child = index * ZT_NODE_WIDTH + (size_t)i;
        if (level && k + 1 < count)
            prefetch_node(walk->tree, level - 1, index * ZT_NODE_WIDTH + order[k + 1]);
        if (level)
            visit(walk, level - 1, child);
        else
            bin_item(walk, walk->tree->items[child], &children, i);
    }
}

static tree_walk begin_walk(const zt_pass *pass, int thread) {
    zt_begin_stage(&pass->recorders[thread], ZT_STAGE_PLACE, NULL);
    return (tree_walk){pass, &pass->index->prepared.tree, zt_binning_culler(pass, thread), thread,
                       NULL};
}

static void bin_subtree(void *context, size_t task, int thread) {
    const subtrees *tasks = context;
    if (zt_must_stop(tasks->pass->stop))
        return;
    const tree_walk walk = begin_walk(tasks->pass, thread);
    visit(&walk, tasks->level, tasks->nodes[task]);
    zt_end_stage(&tasks->pass->recorders[thread]);
}

/* Goes down from the root a level at a time, until there are enough subtrees for the threads. */
static void find_subtrees(tree_walk *walk, subtrees *tasks, size_t wanted) {
    walk->found = tasks;
    tasks->level = walk->tree->root_level;
    tasks->count = 1;
    tasks->nodes[0] = 0;
    uint32_t parents[MOST_TASKS / ZT_NODE_WIDTH];
    while (tasks->level > LEAST_TASK_LEVEL && tasks->count < wanted &&
           tasks->count <= MOST_TASKS / ZT_NODE_WIDTH) {
        const size_t count = tasks->count;
        memcpy(parents, tasks->nodes, count * sizeof *parents);
        tasks->count = 0;
        tasks->level--;
        for (size_t i = 0; i < count; i++)
            visit(walk, tasks->level + 1, parents[i]);
    }
}

void zt_bin_instances(const zt_pass *pass) {
    if (!pass->index || !pass->index->prepared.tree.count)
        return;
    const int threads = pass->store->writer_count;
    tree_walk walk = begin_walk(pass, 0);
    zt_count(walk.culler.counts, ZT_OUTCOME_INVALID,
             pass->index->prepared_triangles - walk.tree->levels[walk.tree->root_level]->triangles);
    subtrees tasks; /* too large to clear */
    tasks.pass = pass;
    find_subtrees(&walk, &tasks, TASKS_PER_THREAD * (size_t)threads);
    zt_end_stage(pass->recorders);
    zt_parallel_for(tasks.count > FEW_TASKS ? threads : 1, tasks.count, bin_subtree, &tasks);
}
