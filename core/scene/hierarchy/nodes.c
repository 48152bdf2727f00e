/* Gathers clusters under wide nodes, in rounds from the bottom up. Each round makes a node of every
 * largest subtree that has few enough leaves, and so takes four levels or more off the tree. */
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/hierarchy/stages.h"

enum { GROUPS_PER_TASK = 512 };

/* Consecutive children of one round, which are one child in the next. */
typedef struct zt_node_group {
    uint32_t first, count;
    uint32_t node; /* none is needed for a single child, but for the root */
} group;

typedef struct gathering {
    zt_node *nodes;
    const zt_node_plan *plan;

    /* Of the round in hand. */
    int round;
    const zt_child *children;
    zt_child *parents; /* of all rounds, one for each group */
} gathering;

/* A subtree ends at the shallowest cut within a node's width. */
static size_t group_end(const uint8_t *cuts, size_t first, size_t count) {
    if (count - first <= ZT_NODE_WIDTH)
        return count;
    size_t end = first + 1;
    for (size_t i = first + 2; i <= first + ZT_NODE_WIDTH; i++)
        end = cuts[i] < cuts[end] ? i : end;
    return end;
}

size_t zt_plan_nodes(const zt_build *build, zt_node_plan *plan) {
    uint8_t *cuts = build->child_cuts; /* each round overwrites them with its own */
    size_t count = build->cluster_count;
    uint32_t nodes = 1;
    for (; count > ZT_NODE_WIDTH; plan->round_starts[++plan->rounds] = plan->group_count) {
        size_t parents = 0;
        for (size_t first = 0; first < count;) {
            const size_t end = group_end(cuts, first, count);
            if (!zt_grow_from(build->mesh.allocator, &plan->groups, &plan->group_capacity,
                              plan->group_count + 1, sizeof(group)))
                return 0;
            plan->groups[plan->group_count++] =
                (group){(uint32_t)first, (uint32_t)(end - first), end - first > 1 ? nodes++ : 0};
            cuts[parents++] = cuts[first];
            first = end;
        }
        count = parents;
    }
    return nodes;
}

static zt_child make_node(zt_node *nodes, uint32_t number, const zt_child *children, size_t count) {
    zt_node *node = &nodes[number];
    zt_mesh_box box = zt_empty_box();
    *node = (zt_node){.count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        const zt_child *child = &children[i];
        for (int axis = 0; axis < 3; axis++)
            zt_centre_and_extent(child->box.low[axis], child->box.high[axis],
                                 &node->centre[axis][i], &node->extent[axis][i]);
        node->child[i] = child->reference;
        for (int axis = 0; axis < 3; axis++)
            node->slab_normal[axis][i] = child->slab_normal[axis];
        node->slab_middle[i] = child->slab_middle;
        node->slab_reach[i] = child->slab_reach;
        node->triangle_count[i] = child->is_cluster ? (uint8_t)child->triangles : 0;
        node->triangles += child->triangles;
        if (child->is_cluster) {
            node->clusters |= 1U << i;
        } else {
            zt_node *below = &nodes[child->reference];
            below->place = number * ZT_NODE_WIDTH + (uint32_t)i;
            node->height = node->height > below->height ? node->height : below->height + 1;
            node->leaf_parents |= (uint32_t)!below->height << i;
        }
        zt_box_include(&box, child->box.low, child->box.high);
    }
    return (zt_child){.box = box, .reference = number, .triangles = node->triangles};
}

static void gather_task(void *context, size_t task, int thread) {
    (void)thread;
    const gathering *job = context;
    const size_t first = job->plan->round_starts[job->round] + task * GROUPS_PER_TASK;
    for (size_t i = first;
         i < first + GROUPS_PER_TASK && i < job->plan->round_starts[job->round + 1]; i++) {
        const group *one = &job->plan->groups[i];
        const zt_child *children = job->children + one->first;
        job->parents[i] =
            one->node ? make_node(job->nodes, one->node, children, one->count) : *children;
    }
}

static void make_nodes(gathering *job, const zt_build *build) {
    size_t count = build->cluster_count;
    for (job->round = 0; job->round < job->plan->rounds; job->round++) {
        count = job->plan->round_starts[job->round + 1] - job->plan->round_starts[job->round];
        zt_parallel_for(build->threads, (count + GROUPS_PER_TASK - 1) / GROUPS_PER_TASK,
                        gather_task, job);
        job->children = job->parents + job->plan->round_starts[job->round];
    }
    const zt_child root = make_node(job->nodes, 0, job->children, count);
    memcpy(build->hierarchy->low, root.box.low, sizeof root.box.low);
    memcpy(build->hierarchy->high, root.box.high, sizeof root.box.high);
    for (int axis = 0; axis < 3 && count; axis++)
        zt_centre_and_extent(root.box.low[axis], root.box.high[axis],
                             &build->hierarchy->centre[axis], &build->hierarchy->extent[axis]);
}

bool zt_make_nodes(const zt_build *build, const zt_node_plan *plan) {
    gathering job = {
        .nodes = build->hierarchy->nodes,
        .plan = plan,
        .children = build->children,
        .parents = zt_allocate_from(build->mesh.allocator, plan->group_count, sizeof(zt_child))};
    if (!job.parents)
        return false;
    make_nodes(&job, build);
    zt_release_to(build->mesh.allocator, job.parents);
    return true;
}
