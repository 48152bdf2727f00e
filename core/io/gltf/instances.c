/* Adds an instance for each primitive of each node, and for each of the copies that
 * EXT_mesh_gpu_instancing makes of a node. Nodes share a primitive's mesh unless they pose it. */
#include "io/gltf/gltf.h"

#include "base/memory.h"
#include "simd/affine.h"

#include <stdlib.h>

typedef struct instancing {
    zt_gltf *gltf;
    zt_mesh ***shared; /* for each of the file's meshes, one for each primitive */
    /* What draws nothing keeps its instance number, as an instance of this mesh. */
    zt_mesh *empty;
    zt_instance *parts; /* the present node's primitives */
    size_t part_capacity;
} instancing;

static zt_mesh *empty_mesh(instancing *job) {
    zt_reader *reader = job->gltf->reader;
    if (!job->empty && !job->gltf->status)
        job->gltf->status =
            zt_model_add_mesh(reader->model, &(zt_mesh_desc){0}, &job->empty, reader->error);
    return job->empty;
}

static void place_primitive(instancing *job, const zt_gltf_placement *placed, const json_t *json,
                            zt_mesh **shared, zt_instance *part) {
    zt_gltf *gltf = job->gltf;
    memcpy(part->transform, placed->to_world, sizeof part->transform);
    if (placed->hidden || !zt_gltf_has_triangles(gltf, json)) {
        part->mesh = empty_mesh(job);
        return;
    }
    const json_t *weights = zt_gltf_array(gltf, placed->node, "weights");
    const json_t *usual = zt_gltf_array(gltf, placed->mesh.json, "weights");
    zt_gltf_primitive primitive = {.json = json, .weights = weights ? weights : usual};
    zt_gltf_pose_skin(gltf, placed->node, &primitive, part->transform);
    if (!zt_gltf_spend(gltf, json_array_size(weights), sizeof(double)))
        return;
    if (primitive.skin || (weights && !json_equal(weights, usual)))
        part->mesh = zt_gltf_make_mesh(gltf, &primitive);
    else
        part->mesh = *shared = *shared ? *shared : zt_gltf_make_mesh(gltf, &primitive);
}

/* The accessors of a node's copies. */
typedef struct copies {
    const zt_gltf_accessor *parts[3]; /* translation, rotation and scale; any may be NULL */
    size_t count;
    bool instanced;
} copies;

static copies copies_of(zt_gltf *gltf, const json_t *node) {
    const json_t *attributes =
        json_object_get(zt_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    copies found = {.parts = {zt_gltf_accessor_at(gltf, attributes, "TRANSLATION", 3, 3),
                              zt_gltf_accessor_at(gltf, attributes, "ROTATION", 4, 4),
                              zt_gltf_accessor_at(gltf, attributes, "SCALE", 3, 3)},
                    .count = 1};
    for (int k = 0; k < 3; k++) {
        if (!found.parts[k])
            continue;
        if (found.instanced && found.parts[k]->count != found.count)
            (void)zt_gltf_malformed(gltf, "a node's instance attributes differ in their counts");
        found.count = found.parts[k]->count;
        found.instanced = true;
    }
    return found;
}

static void place_copy(const copies *all, size_t copy, double matrix[12]) {
    double parts[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
    for (int k = 0; k < 3; k++) {
        float values[4] = {0};
        if (!all->parts[k])
            continue;
        zt_gltf_element(all->parts[k], copy, values);
        for (int i = 0; i < 4; i++)
            parts[k][i] = values[i];
    }
    zt_gltf_matrix_of_parts(parts[0], parts[1], parts[2], matrix);
}

static void add_instance(zt_gltf *gltf, zt_mesh *mesh, const double transform[12]) {
    for (int i = 0; i < 12; i++)
        if (!isfinite(transform[i]))
            (void)zt_gltf_malformed(gltf, "an instance's transform is not finite");
    if (!gltf->status)
        gltf->status =
            zt_model_add_instance(gltf->reader->model, mesh, transform, gltf->reader->error);
}

static bool make_room(instancing *job, size_t part_count, size_t copy_count) {
    zt_gltf *gltf = job->gltf;
    if (copy_count > (ZT_MAX_INSTANCES - gltf->reader->model->instance_count) / part_count)
        return zt_gltf_fail(gltf, ZT_ERROR_LIMIT, "has more than %d instances", ZT_MAX_INSTANCES);
    return zt_gltf_spend(gltf, part_count * copy_count, sizeof(zt_instance)) &&
           (zt_grow(&job->parts, &job->part_capacity, part_count, sizeof *job->parts) ||
            zt_gltf_out_of_memory(gltf));
}

static void add_node(instancing *job, const zt_gltf_placement *placed) {
    zt_gltf *gltf = job->gltf;
    const json_t *primitives = zt_gltf_array(gltf, placed->mesh.json, "primitives");
    const size_t count = json_array_size(primitives);
    const copies all = copies_of(gltf, placed->node);
    zt_mesh ***shared = &job->shared[placed->mesh.number];
    if (!count || !all.count || !make_room(job, count, all.count))
        return;
    if (!*shared && !(*shared = zt_gltf_zeroed_scratch(gltf, count, sizeof(zt_mesh *))))
        return;
    for (size_t k = 0; k < count && !gltf->status; k++)
        place_primitive(job, placed, json_array_get(primitives, k), &(*shared)[k], &job->parts[k]);
    for (size_t copy = 0; copy < all.count && !gltf->status; copy++) {
        double local[12], transform[12];
        place_copy(&all, copy, local);
        for (size_t k = 0; k < count; k++) {
            zt_affine_compose(job->parts[k].transform, local, transform);
            add_instance(gltf, job->parts[k].mesh, transform);
        }
    }
}

void zt_gltf_add_instances(zt_gltf *gltf) {
    instancing job = {.gltf = gltf,
                      .shared = zt_gltf_zeroed_scratch(gltf, zt_gltf_count(gltf, ZT_GLTF_MESHES),
                                                       sizeof(zt_mesh **))};
    const double progress = gltf->reader->progress;
    for (size_t i = 0; job.shared && i < gltf->placement_count && !gltf->status; i++) {
        if (i % 64 == 0)
            zt_reader_report(gltf->reader,
                             progress + (1 - progress) * (double)i / (double)gltf->placement_count);
        add_node(&job, &gltf->placements[i]);
    }
    free(job.parts);
}
