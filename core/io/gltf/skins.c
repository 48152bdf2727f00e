/* Skins, in the pose that their joints' nodes have. The transform of a skinned mesh's own node does
 * not count: each vertex goes to the world by the weighted sum of its joints' matrices. */
#include "io/gltf/gltf.h"

#include "simd/affine.h"

#include <stdatomic.h>
#include <stdio.h>

/* ---- The joints ---- */

static const zt_gltf_skin *find_skin(zt_gltf *gltf, zt_gltf_item item) {
    zt_gltf_skin *skin = &gltf->skins[item.number];
    if (skin->joints)
        return skin;
    const json_t *joints = zt_gltf_array(gltf, item.json, "joints");
    const zt_gltf_accessor *inverses =
        zt_gltf_accessor_at(gltf, item.json, "inverseBindMatrices", 16, 16);
    skin->joint_count = json_array_size(joints);
    if (!skin->joint_count || (inverses && inverses->count < skin->joint_count))
        (void)zt_gltf_malformed(gltf, "skins[%zu] has no joints, or too few matrices for them",
                                item.number);
    skin->joints = zt_gltf_scratch(gltf, skin->joint_count, sizeof *skin->joints);
    for (size_t i = 0; skin->joints && i < skin->joint_count && !gltf->status; i++) {
        float stored[16] = {[0] = 1, [5] = 1, [10] = 1};
        double columns[16], inverse[12];
        if (inverses)
            zt_gltf_element(inverses, i, stored);
        for (int k = 0; k < 16; k++)
            columns[k] = stored[k];
        zt_gltf_matrix_of_columns(columns, inverse);
        const zt_gltf_item node = zt_gltf_member(gltf, ZT_GLTF_NODES, json_array_get(joints, i));
        zt_affine_compose(zt_gltf_node_to_world(gltf, node), inverse, skin->joints[i]);
        for (int k = 0; k < 12; k++)
            skin->spread[k] = fmax(skin->spread[k], fabs(skin->joints[i][k] - skin->joints[0][k]));
    }
    return gltf->status || !skin->joints ? NULL : skin;
}

static const zt_bounds *bounds_of(zt_gltf *gltf, zt_gltf_accessor *positions) {
    zt_bounds *bounds = &positions->bounds;
    if (positions->has_bounds || !zt_gltf_spend(gltf, positions->count, sizeof(float)))
        return bounds;
    for (size_t i = 0; i < positions->count; i++) {
        float point[3];
        zt_gltf_element(positions, i, point);
        for (int axis = 0; axis < 3; axis++) {
            bounds->min[axis] = i ? fmin(bounds->min[axis], point[axis]) : point[axis];
            bounds->max[axis] = i ? fmax(bounds->max[axis], point[axis]) : point[axis];
        }
    }
    positions->has_bounds = true;
    return bounds;
}

/* Whether changing each entry of `matrix` by up to `change` moves no point within `bounds` by more
 * than rounding explains. Inverse bind matrices are floats, so they never quite undo their joints.
 */
static bool is_negligible(const double change[12], const double matrix[12],
                          const zt_bounds *bounds) {
    double movement = 0, size = 0;
    for (int i = 0; i < 12; i++) {
        const int axis = i % 4;
        movement += fabs(change[i]) *
                    (axis < 3 ? fmax(fabs(bounds->min[axis]), fabs(bounds->max[axis])) : 1);
        size += axis < 3 ? fabs(matrix[i]) * (bounds->max[axis] - bounds->min[axis]) : 0;
    }
    return movement <= 2e-6 * size;
}

void zt_gltf_pose_skin(zt_gltf *gltf, const json_t *node, zt_gltf_primitive *primitive,
                       double to_world[12]) {
    const zt_gltf_item item = zt_gltf_follow(gltf, node, "skin", ZT_GLTF_SKINS);
    const json_t *attributes = json_object_get(primitive->json, "attributes");
    if (!item.json || !json_object_get(attributes, "JOINTS_0") ||
        !json_object_get(attributes, "WEIGHTS_0"))
        return;
    const zt_gltf_skin *skin = find_skin(gltf, item);
    zt_gltf_accessor *positions = zt_gltf_attribute(gltf, primitive, "POSITION", 3, 3);
    if (!skin || !positions)
        return;
    const zt_bounds *bounds = bounds_of(gltf, positions);
    const double *first = skin->joints[0];
    /* In the bind pose all the joints have one matrix, which is often that of the node. */
    if (is_negligible(skin->spread, first, bounds)) {
        double difference[12];
        for (int i = 0; i < 12; i++)
            difference[i] = to_world[i] - first[i];
        if (!is_negligible(difference, first, bounds))
            memcpy(to_world, first, sizeof difference);
        return;
    }
    /* The instance keeps the first joint's translation, so that floats serve a figure that is far
     * from the origin. It also keeps any mirroring, which decides which side is the front. */
    memcpy(to_world, zt_gltf_identity, sizeof zt_gltf_identity);
    to_world[0] = zt_affine_determinant(first) < 0 ? -1 : 1;
    for (int i = 3; i < 12; i += 4)
        to_world[i] = first[i];
    zt_affine_invert(to_world, primitive->from_world);
    primitive->skin = skin;
}

/* ---- The vertices ---- */

/* A set gives each vertex four joints and their weights. */
typedef struct influence_set {
    const zt_gltf_accessor *joints, *weights;
} influence_set;

typedef struct skinning {
    const zt_gltf_primitive *primitive;
    const influence_set *sets;
    size_t set_count;
    float *positions, *normals;
    atomic_bool *out_of_range;
} skinning;

/* The weights are scaled to add up to 1. A vertex that has none follows the first joint. */
static void blend_joints(const skinning *job, size_t vertex, double matrix[12]) {
    const zt_gltf_skin *skin = job->primitive->skin;
    double sum[12] = {0}, total = 0;
    for (const influence_set *set = job->sets; set < job->sets + job->set_count; set++) {
        float joints[4], weights[4];
        zt_gltf_element(set->joints, vertex, joints);
        zt_gltf_element(set->weights, vertex, weights);
        for (int k = 0; k < 4; k++) {
            if (!(weights[k] > 0))
                continue;
            if (!(joints[k] >= 0 && joints[k] < (double)skin->joint_count)) {
                *job->out_of_range = true;
                continue;
            }
            total += weights[k];
            for (int i = 0; i < 12; i++)
                sum[i] += weights[k] * skin->joints[(size_t)joints[k]][i];
        }
    }
    for (int i = 0; i < 12; i++)
        sum[i] = total > 0 ? sum[i] / total : skin->joints[0][i];
    zt_affine_compose(job->primitive->from_world, sum, matrix);
}

static void skin_vertices(const void *context, size_t first, size_t end) {
    const skinning *job = context;
    for (size_t i = first; i < end; i++) {
        double matrix[12], moved[3];
        blend_joints(job, zt_gltf_stored_vertex(job->primitive, i), matrix);
        zt_affine_apply_to_floats(matrix, job->positions + 3 * i, moved);
        for (size_t axis = 0; axis < 3; axis++)
            job->positions[3 * i + axis] = (float)moved[axis];
        if (!job->normals)
            continue;
        /* Normals turn by the matrix of cofactors, which is right under any scale. */
        float *normal = job->normals + 3 * i;
        for (int row = 0; row < 3; row++) {
            double cofactors[3];
            zt_cross3(matrix + 4 * ((row + 1) % 3), matrix + 4 * ((row + 2) % 3), cofactors);
            moved[row] = zt_dot3(cofactors, (const double[3]){normal[0], normal[1], normal[2]});
        }
        const double length = sqrt(zt_dot3(moved, moved));
        for (size_t axis = 0; axis < 3; axis++)
            normal[axis] = length > 0 ? (float)(moved[axis] / length) : 0;
    }
}

static const zt_gltf_accessor *set_attribute(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                                             const char *kind, size_t set) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s_%zu", kind, set);
    return zt_gltf_attribute(gltf, primitive, name, 4, 4);
}

/* NOLINTBEGIN(readability-non-const-parameter): the tasks write through them */
bool zt_gltf_apply_skin(zt_gltf *gltf, const zt_gltf_primitive *primitive, float *positions,
                        float *normals) {
    /* NOLINTEND(readability-non-const-parameter) */
    const size_t most = json_object_size(json_object_get(primitive->json, "attributes"));
    influence_set *sets = zt_gltf_scratch(gltf, most, sizeof *sets);
    size_t count = 0;
    while (sets && count < most &&
           (sets[count].joints = set_attribute(gltf, primitive, "JOINTS", count)) &&
           (sets[count].weights = set_attribute(gltf, primitive, "WEIGHTS", count)))
        count++;
    if (!zt_gltf_spend(gltf, primitive->vertex_count, count * sizeof(float[4])))
        return false;
    atomic_bool out_of_range = false;
    zt_gltf_for_ranges(gltf, primitive->vertex_count, skin_vertices,
                       &(skinning){primitive, sets, count, positions, normals, &out_of_range});
    return !out_of_range ||
           zt_gltf_malformed(gltf, "a joint index is out of range: the skin has %zu joints",
                             primitive->skin->joint_count);
}
