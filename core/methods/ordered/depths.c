/* Turns the ranks that have won back into depths.
 *
 * A row is cut into runs of pixels with the same triangle. Finding the runs, fetching their
 * corners, fitting their planes and filling in the pixels are loops of their own, so that cache
 * misses overlap and no branch depends on where a run ends. */
#include "methods/ordered/ordered.h"

/* A triangle's screen z, as a plane and the range that holds it. */
typedef struct z_function {
    zt_z_plane plane;
    double least, greatest;
} z_function;

typedef struct row_runs {
    int count;
    int32_t instances[ZT_TILE_SIZE + 1];
    uint32_t triangles[ZT_TILE_SIZE + 1];
    uint8_t started[ZT_TILE_SIZE]; /* for each pixel, how many runs start at or before it */
    float positions[ZT_TILE_SIZE][9];
    z_function functions[ZT_TILE_SIZE];
    int32_t instance; /* that `to_view` is for */
    double to_view[12];
} row_runs;

static void find_runs(const int32_t *instances, const int32_t *triangles, int width,
                      row_runs *runs) {
    int count = 0;
    for (int32_t x = 0, instance = -1, triangle = -1; x < width; x++) {
        const int starts =
            (instances[x] >= 0) & ((instances[x] != instance) | (triangles[x] != triangle));
        runs->instances[count] = instance = instances[x];
        runs->triangles[count] = (uint32_t)(triangle = triangles[x]);
        count += starts;
        runs->started[x] = (uint8_t)count;
    }
    runs->count = count;
}

static inline z_function fit(const zt_view *view, const double to_view[12],
                             const float positions[9]) {
    double corners[9], least = view->far, greatest = view->near;
    for (size_t k = 0; k < 3; k++) {
        zt_affine_apply_to_floats(to_view, positions + 3 * k, corners + 3 * k);
        const double depth = zt_clamp(corners[3 * k + 2], view->near, view->far);
        least = depth < least ? depth : least;
        greatest = depth > greatest ? depth : greatest;
    }
    return (z_function){zt_z_plane_through(corners, view->perspective),
                        view->perspective ? 1 / greatest : least,
                        view->perspective ? 1 / least : greatest};
}

/* For the runs from `first` up to `end`, which are of one instance. */
static void fit_runs(const zt_ordering *ordering, int first, int end, row_runs *runs) {
    const zt_frame_constants *constants = ordering->pass->culler.constants;
    const int32_t instance = runs->instances[first];
    if (instance != runs->instance)
        zt_mesh_to_view(constants, (size_t)instance, runs->to_view);
    runs->instance = instance;
    const zt_mesh *mesh = ordering->pass->scene->entries[instance].instance.mesh;
    if (mesh->hierarchy && !ordering->streams)
        ordering->read_shape(mesh->hierarchy, runs->triangles + first, end - first,
                             runs->positions + first);
    else
        for (int i = first; i < end; i++)
            zt_triangle_floats(&mesh->desc, runs->triangles[i], runs->positions[i]);
    for (int i = first; i < end; i++)
        runs->functions[i] = fit(&constants->view, runs->to_view, runs->positions[i]);
}

void zt_ranks_to_depths(const zt_ordering *ordering, const zt_tile *tile, const zt_id_plane *ids) {
    const zt_view view = ordering->pass->culler.constants->view;
    const int width = ids->width, first_x = ids->x * ZT_SUBPIXELS + tile->offset_x - view.origin_x;
    row_runs runs; /* too large to clear */
    runs.instance = -1;
    for (int y = 0; y < ids->height; y++) {
        const int32_t *instances = ids->instances + y * ZT_TILE_SIZE;
        find_runs(instances, ids->triangles + y * ZT_TILE_SIZE, width, &runs);
        for (int first = 0, end = 0; first < runs.count; first = end) {
            while (end < runs.count && runs.instances[end] == runs.instances[first])
                end++;
            fit_runs(ordering, first, end, &runs);
        }
        int64_t *samples =
            tile->samples + (tile->region.top + y) * ZT_TILE_STRIDE + tile->region.left;
        const double at_y = (ids->y + y) * ZT_SUBPIXELS + tile->offset_y - view.origin_y;
        for (int x = 0; x < width && runs.count; x++) {
            if (instances[x] < 0)
                continue;
            const z_function *z = &runs.functions[runs.started[x] - 1];
            const double at_x = first_x + x * ZT_SUBPIXELS;
            const float screen_z =
                (float)zt_clamp(z->plane.at_origin + z->plane.dz_dx * at_x + z->plane.dz_dy * at_y,
                                z->least, z->greatest);
            int32_t bits;
            memcpy(&bits, &screen_z, sizeof bits);
            samples[x] = zt_make_sample(bits ^ view.key_flip, (int32_t)samples[x]);
        }
    }
}
