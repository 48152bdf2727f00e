/* Gives triangles their ranks, and turns the ranks that win back into depths. */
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

static void mesh_to_view(const zt_pass *pass, size_t instance, double to_view[12]) {
    double to_camera[12];
    zt_mesh_to_camera(pass->culler.constants, instance, to_camera);
    zt_apply_intrinsics(pass->culler.constants, to_camera, to_view);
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
    mesh_to_view(pass, instance, to_view);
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

typedef struct seen_triangle {
    int32_t instance, triangle;
    double to_view[12];
    zt_z_plane plane;
    double least_z, greatest_z;
} seen_triangle;

static void look_at(const zt_ordering *ordering, int32_t instance, int32_t triangle,
                    seen_triangle *seen) {
    const zt_pass *pass = ordering->pass;
    const zt_view *view = &pass->culler.constants->view;
    if (instance != seen->instance)
        mesh_to_view(pass, (size_t)instance, seen->to_view);
    seen->instance = instance;
    seen->triangle = triangle;
    float positions[9];
    const zt_mesh *mesh = pass->scene->entries[instance].instance.mesh;
    if (mesh->hierarchy && !ordering->streams)
        ordering->read_shape(mesh->hierarchy, &(uint32_t){(uint32_t)triangle}, 1, &positions);
    else
        zt_triangle_floats(&mesh->desc, (size_t)triangle, positions);
    double corners[9], least = view->far, greatest = view->near;
    for (size_t k = 0; k < 3; k++) {
        zt_affine_apply_to_floats(seen->to_view, positions + 3 * k, corners + 3 * k);
        const double depth = zt_clamp(corners[3 * k + 2], view->near, view->far);
        least = depth < least ? depth : least;
        greatest = depth > greatest ? depth : greatest;
    }
    seen->plane = zt_z_plane_through(corners, view->perspective);
    seen->least_z = view->perspective ? 1 / greatest : least;
    seen->greatest_z = view->perspective ? 1 / least : greatest;
}

void zt_ranks_to_depths(const zt_ordering *ordering, const zt_tile *tile, const zt_id_plane *ids) {
    const zt_view *view = &ordering->pass->culler.constants->view;
    seen_triangle seen = {.instance = -1};
    for (int y = 0; y < ids->height; y++) {
        int64_t *samples =
            tile->samples + (tile->region.top + y) * ZT_TILE_STRIDE + tile->region.left;
        const double at_y = (ids->y + y) * ZT_SUBPIXELS + tile->offset_y - view->origin_y;
        for (int x = 0; x < ids->width; x++) {
            const int32_t instance = ids->instances[y * ZT_TILE_SIZE + x];
            const int32_t triangle = ids->triangles[y * ZT_TILE_SIZE + x];
            if (instance < 0)
                continue;
            if (instance != seen.instance || triangle != seen.triangle)
                look_at(ordering, instance, triangle, &seen);
            const double at_x = (ids->x + x) * ZT_SUBPIXELS + tile->offset_x - view->origin_x;
            const float screen_z = (float)zt_clamp(seen.plane.at_origin + seen.plane.dz_dx * at_x +
                                                       seen.plane.dz_dy * at_y,
                                                   seen.least_z, seen.greatest_z);
            int32_t bits;
            memcpy(&bits, &screen_z, sizeof bits);
            samples[x] = zt_make_sample(bits ^ view->key_flip, (int32_t)samples[x]);
        }
    }
}
