/* Gives triangles their ranks. */
#include "methods/ordered/ordered.h"

enum { COPIED_AT_ONCE = 256 }; /* triangles of a prepared mesh */

/* What is nearer gets a greater rank. A float's bits rise with its magnitude, and once halved they
 * fit the ranks on one side of the middle one. A centroid before the eye goes below the middle, and
 * one behind the eye goes above it. */
static uint32_t rank_of_depth(float depth) {
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    const uint32_t middle = ZT_MAX_RANK / 2, half = (bits & INT32_MAX) / 2;
    const uint32_t distance = half < middle ? half : middle - 1;
    return bits >> 31 ? middle + distance : middle - distance;
}

static void rank_by_centroid(const zt_pass *pass, size_t instance, const zt_run *run,
                             uint32_t *ranks) {
    const zt_mesh_desc mesh = {.positions = run->positions,
                               .position_stride = run->stride,
                               .vertex_count = run->vertex_count,
                               .indices = run->indices,
                               .index_stride = run->index_stride,
                               .index_type =
                                   run->short_indices ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32};
    double to_view[12];
    zt_mesh_to_view(pass->culler.constants, instance, to_view);
    const zt_vector towards = zt_scale(zt_vector_of(to_view + 8), 1.0 / 3);
    for (uint32_t i = 0; i < run->count; i++) {
        float p[9];
        zt_triangle_floats(&mesh, run->first + i, p);
        const zt_vector sum =
            zt_add(zt_add(zt_from_floats(p), zt_from_floats(p + 3)), zt_from_floats(p + 6));
        ranks[i] = rank_of_depth((float)(zt_dot(towards, sum) + to_view[11]));
    }
}

/* The run begins with triangle `first` of its instance. */
static void rank_and_bin(const zt_ordering *ordering, zt_binner *binner,
                         const zt_instance_transform *transform, const zt_run *run,
                         uint32_t first) {
    const zt_pass *pass = ordering->pass;
    const uint64_t in_scene = zt_triangles_before(pass->scene, transform->instance) + first;
    uint32_t ranks[ZT_LONGEST_RUN + ZT_MOST_LANES];
    if (ordering->method == ZT_METHOD_PAINTER)
        rank_by_centroid(pass, transform->instance, run, ranks);
    else if (ordering->method == ZT_METHOD_PRIORITY)
        memcpy(ranks, ordering->order.ranks + in_scene, run->count * sizeof *ranks);
    else
        for (uint32_t i = 0; i < run->count; i++)
            ranks[i] = (uint32_t)in_scene + i + 1;
    pass->kernels->bin_ranked_run(binner, transform, run, ranks);
}

zt_run zt_run_of_copies(const float *positions, uint32_t first, uint32_t count,
                        zt_instance_transform *transform) {
    transform->first_packed_id = (int32_t)((uint32_t)transform->first_packed_id - first);
    return (zt_run){.positions = (const char *)positions,
                    .stride = 3 * sizeof(float),
                    .vertex_count = 3 * count,
                    .count = count};
}

/* Ranks go by triangle number, so a prepared mesh is streamed too, from copies of its corners. */
static void bin_run(const void *context, zt_binner *binner, const zt_instance_transform *transform,
                    const zt_run *run) {
    const zt_ordering *ordering = context;
    const zt_mesh *mesh = ordering->pass->scene->entries[transform->instance].instance.mesh;
    if (ordering->streams || !mesh->hierarchy) {
        rank_and_bin(ordering, binner, transform, run, run->first);
        return;
    }
    for (uint32_t first = run->first, end = first + run->count; first < end;
         first += COPIED_AT_ONCE) {
        const uint32_t count = end - first < COPIED_AT_ONCE ? end - first : COPIED_AT_ONCE;
        uint32_t triangles[COPIED_AT_ONCE];
        float positions[COPIED_AT_ONCE][9];
        for (uint32_t i = 0; i < count; i++)
            triangles[i] = first + i;
        ordering->read_shape(mesh->hierarchy, triangles, (int)count, positions);
        zt_instance_transform shifted = *transform;
        const zt_run copies = zt_run_of_copies((const float *)positions, first, count, &shifted);
        rank_and_bin(ordering, binner, &shifted, &copies, first);
    }
}

zt_run_binner zt_ranking_binner(const zt_ordering *ordering) {
    return (zt_run_binner){bin_run, ordering};
}
