/* The node hierarchy: transforms in double precision, and the walk of the scene that is shown. */
#include "io/gltf/gltf.h"

#include "base/memory.h"
#include "simd/affine.h"

/* What a visit to a node counts as, for its time as well as its memory. */
enum { VISIT_BYTES = 1024 };

typedef struct zt_gltf_node {
    zt_gltf_item parent;
    bool is_being_walked, has_matrix;
    double to_world[12];
} zt_gltf_node;

/* ---- Transforms ---- */

const double zt_gltf_identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

void zt_gltf_matrix_of_columns(const double columns[16], double matrix[12]) {
    for (int i = 0; i < 12; i++)
        matrix[i] = columns[i % 4 * 4 + i / 4];
}

void zt_gltf_matrix_of_parts(const double translation[3], const double rotation[4],
                             const double scale[3], double matrix[12]) {
    const double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    const double turn[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                               {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                               {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix[4 * row + column] = turn[row][column] * scale[column];
        matrix[4 * row + 3] = translation[row];
    }
}

static void place_node(zt_gltf *gltf, const json_t *node, const double parent[12],
                       double to_world[12]) {
    double columns[16], local[12];
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (zt_gltf_numbers(gltf, node, "matrix", 16, columns)) {
        zt_gltf_matrix_of_columns(columns, local);
    } else {
        (void)zt_gltf_numbers(gltf, node, "translation", 3, translation);
        (void)zt_gltf_numbers(gltf, node, "rotation", 4, rotation);
        (void)zt_gltf_numbers(gltf, node, "scale", 3, scale);
        zt_gltf_matrix_of_parts(translation, rotation, scale, local);
    }
    zt_affine_compose(parent, local, to_world);
}

static bool check_depth(zt_gltf *gltf, int depth) {
    return depth <= ZT_MAX_NODE_DEPTH ||
           zt_gltf_fail(gltf, ZT_ERROR_LIMIT, "nodes are nested more than %d deep",
                        ZT_MAX_NODE_DEPTH);
}

static const double *find_matrix(zt_gltf *gltf, zt_gltf_item item, int depth) {
    if (!item.json || !check_depth(gltf, depth))
        return zt_gltf_identity;
    zt_gltf_node *node = &gltf->nodes[item.number];
    if (!node->has_matrix) {
        double parent[12];
        memcpy(parent, find_matrix(gltf, node->parent, depth + 1), sizeof parent);
        place_node(gltf, item.json, parent, node->to_world);
        node->has_matrix = true;
    }
    return node->to_world;
}

const double *zt_gltf_node_to_world(zt_gltf *gltf, zt_gltf_item node) {
    return find_matrix(gltf, node, 0);
}

/* ---- The walk ---- */

static void add_placement(zt_gltf *gltf, const zt_gltf_placement *placement) {
    if (zt_grow(&gltf->placements, &gltf->placement_capacity, gltf->placement_count + 1,
                sizeof *placement))
        gltf->placements[gltf->placement_count++] = *placement;
    else
        (void)zt_gltf_out_of_memory(gltf);
}

/* A node should have one parent. One that has several is drawn under each, as viewers do. That can
 * multiply the visits without end, so each is counted. */
static void visit(zt_gltf *gltf, zt_gltf_item item, const zt_gltf_placement *parent, int depth) {
    if (!item.json) {
        (void)zt_gltf_malformed(gltf, "a list of nodes holds a null");
        return;
    }
    zt_gltf_node *node = &gltf->nodes[item.number];
    if (node->is_being_walked)
        (void)zt_gltf_malformed(gltf, "nodes[%zu] is its own ancestor", item.number);
    if (!check_depth(gltf, depth) || !zt_gltf_spend(gltf, 1, VISIT_BYTES))
        return;
    const json_t *visibility = zt_gltf_extension(item.json, "KHR_node_visibility");
    zt_gltf_placement placed = {.node = item.json,
                                .mesh = zt_gltf_follow(gltf, item.json, "mesh", ZT_GLTF_MESHES),
                                .hidden = parent->hidden ||
                                          json_is_false(json_object_get(visibility, "visible"))};
    place_node(gltf, item.json, parent->to_world, placed.to_world);
    if (placed.mesh.json)
        add_placement(gltf, &placed);
    const json_t *children = zt_gltf_array(gltf, item.json, "children");
    node->is_being_walked = true;
    for (size_t i = 0; i < json_array_size(children) && !gltf->status; i++)
        visit(gltf, zt_gltf_member(gltf, ZT_GLTF_NODES, json_array_get(children, i)), &placed,
              depth + 1);
    node->is_being_walked = false;
}

static zt_gltf_item item_at(const zt_gltf *gltf, zt_gltf_list list, size_t number) {
    return (zt_gltf_item){json_array_get(gltf->lists[list], number), number};
}

static bool find_parents(zt_gltf *gltf) {
    const size_t count = zt_gltf_count(gltf, ZT_GLTF_NODES);
    gltf->nodes = zt_gltf_zeroed_scratch(gltf, count, sizeof *gltf->nodes);
    for (size_t i = 0; gltf->nodes && i < count; i++) {
        const zt_gltf_item parent = item_at(gltf, ZT_GLTF_NODES, i);
        const json_t *children = zt_gltf_array(gltf, parent.json, "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            const zt_gltf_item child =
                zt_gltf_member(gltf, ZT_GLTF_NODES, json_array_get(children, k));
            if (child.json)
                gltf->nodes[child.number].parent = parent;
        }
    }
    return !gltf->status;
}

/* A file without scenes is a library. All its trees are shown, or with no nodes all its meshes. */
static void walk_library(zt_gltf *gltf, zt_gltf_placement *root) {
    const size_t node_count = zt_gltf_count(gltf, ZT_GLTF_NODES);
    for (size_t i = 0; i < node_count && !gltf->status; i++)
        if (!gltf->nodes[i].parent.json)
            visit(gltf, item_at(gltf, ZT_GLTF_NODES, i), root, 0);
    for (size_t i = 0; !node_count && i < zt_gltf_count(gltf, ZT_GLTF_MESHES); i++) {
        root->mesh = item_at(gltf, ZT_GLTF_MESHES, i);
        add_placement(gltf, root);
    }
}

bool zt_gltf_walk_scene(zt_gltf *gltf) {
    if (!find_parents(gltf))
        return false;
    zt_gltf_placement root = {0};
    memcpy(root.to_world, zt_gltf_identity, sizeof root.to_world);
    if (!zt_gltf_count(gltf, ZT_GLTF_SCENES)) {
        walk_library(gltf, &root);
        return !gltf->status;
    }
    const json_t *scene = zt_gltf_follow(gltf, gltf->root, "scene", ZT_GLTF_SCENES).json;
    const json_t *nodes =
        zt_gltf_array(gltf, scene ? scene : item_at(gltf, ZT_GLTF_SCENES, 0).json, "nodes");
    for (size_t i = 0; i < json_array_size(nodes) && !gltf->status; i++)
        visit(gltf, zt_gltf_member(gltf, ZT_GLTF_NODES, json_array_get(nodes, i)), &root, 0);
    return !gltf->status;
}
