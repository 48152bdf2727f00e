/* Sending a scene's nodes as a flat list: an instance for each use of a mesh, depth first. */
#include "assimp_program/program.h"

#include "simd/affine.h"

#include <stdlib.h>
#include <string.h>

#define TEXT_OF(number) #number
#define DEPTH_MESSAGE(limit) "nodes are nested more than " TEXT_OF(limit) " deep"

typedef struct walk {
    const struct aiScene *scene;
    bool is_fbx;
    uint32_t *numbers; /* under which each mesh was sent, plus one; or 0 */
    uint32_t sent_count;
    zt_assimp_instance *next_instance;
} walk;

static size_t count_instances(const struct aiNode *node, int depth) {
    if (depth > ZT_MAX_NODE_DEPTH)
        refuse(ZT_ERROR_LIMIT, DEPTH_MESSAGE(ZT_MAX_NODE_DEPTH));
    size_t count = node->mNumMeshes;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count += count_instances(node->mChildren[i], depth + 1);
    return count;
}

static void visit(walk *job, const struct aiNode *node, const double world[12], bool invisible) {
    const bool hidden = job->is_fbx && is_hidden_fbx_node(node, &invisible);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const unsigned mesh = node->mMeshes[i];
        if (mesh >= job->scene->mNumMeshes)
            refuse(ZT_ERROR_FORMAT, "a node's mesh is out of range");
        if (!hidden && !job->numbers[mesh]) {
            send_mesh(job->scene, job->scene->mMeshes[mesh]);
            job->numbers[mesh] = ++job->sent_count;
        }
        zt_assimp_instance *instance = job->next_instance++;
        instance->mesh = hidden ? ZT_ASSIMP_NONE : job->numbers[mesh] - 1;
        memcpy(instance->transform, world, sizeof instance->transform);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        double local[12], child[12];
        copy_transform(node->mChildren[i], local);
        zt_affine_compose(world, local, child);
        visit(job, node->mChildren[i], child, invisible);
    }
}

void send_nodes(const struct aiScene *scene) {
    if (!scene->mRootNode)
        refuse(ZT_ERROR_FORMAT, "has no triangles");
    const size_t count = count_instances(scene->mRootNode, 0);
    zt_assimp_instance *instances = allocate(count, sizeof *instances);
    walk job = {.scene = scene,
                .is_fbx = is_from_importer(scene, "Autodesk FBX"),
                .numbers = allocate(scene->mNumMeshes, sizeof *job.numbers),
                .next_instance = instances};
    double root[12];
    const zt_up_axis up = restore_axes(scene, root);
    visit(&job, scene->mRootNode, root, false);
    const double unit = unit_millimetres(scene);
    send_header(ZT_ASSIMP_UNIT, 0, sizeof unit);
    send_bytes(&unit, sizeof unit);
    send_header(ZT_ASSIMP_INSTANCES, up, count * sizeof *instances);
    send_bytes(instances, count * sizeof *instances);
    free(instances);
    free(job.numbers);
}
