/* The methods that draw in an order with no depth test. */
#include "methods/ranks.h"

#include "raster/plane.h"

static void rank_in_file_order(const zt_viewing *viewing, const zt_order *order, size_t instance,
                               uint32_t first, uint32_t count, uint32_t *ranks) {
    (void)order;
    const uint32_t before = (uint32_t)viewing->scene->entries[instance].first_triangle + first;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = before + i + 1;
}

/* A float's bits rise with its magnitude. Half of them, signed, fit the ranks either side of the
 * middle one, for a centroid before or behind the eye. */
static uint32_t rank_of_depth(float depth) {
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    const uint32_t middle = ZT_MAX_RANK / 2, half = (bits & INT32_MAX) / 2;
    const uint32_t distance = half < middle ? half : middle - 1;
    return bits >> 31 ? middle + distance : middle - distance;
}

static void rank_by_centroid(const zt_viewing *viewing, const zt_order *order, size_t instance,
                             uint32_t first, uint32_t count, uint32_t *ranks) {
    (void)order;
    const zt_mesh_desc mesh = viewing->scene->entries[instance].instance.mesh->desc;
    double map[12];
    zt_instance_map(viewing, instance, map);
    const zt_vector towards = zt_scale(zt_vector_of(map + 8), 1.0 / 3);
    for (uint32_t i = 0; i < count; i++) {
        const size_t corner = 3 * (size_t)(first + i);
        const zt_vector sum =
            zt_add(zt_add(zt_corner_position(&mesh, corner), zt_corner_position(&mesh, corner + 1)),
                   zt_corner_position(&mesh, corner + 2));
        ranks[i] = rank_of_depth((float)(zt_dot(towards, sum) + map[11]));
    }
}

static void rank_by_priority(const zt_viewing *viewing, const zt_order *order, size_t instance,
                             uint32_t first, uint32_t count, uint32_t *ranks) {
    memcpy(ranks, order->ranks + viewing->scene->entries[instance].first_triangle + first,
           count * sizeof *ranks);
}

zt_ranker *zt_ranker_for(zt_method method) {
    static zt_ranker *const rankers[ZT_METHOD_COUNT] = {[ZT_METHOD_BACKFACE] = rank_in_file_order,
                                                        [ZT_METHOD_PAINTER] = rank_by_centroid,
                                                        [ZT_METHOD_PRIORITY] = rank_by_priority};
    return rankers[method];
}

typedef struct seen_triangle {
    int32_t instance, triangle;
    double map[12];
    zt_level_plane plane;
    double least_level, greatest_level;
} seen_triangle;

static void look_at(const zt_viewing *viewing, int32_t instance, int32_t triangle,
                    seen_triangle *seen) {
    const zt_view *view = &viewing->view;
    if (instance != seen->instance)
        zt_instance_map(viewing, (size_t)instance, seen->map);
    seen->instance = instance;
    seen->triangle = triangle;
    const zt_mesh_desc *mesh = &viewing->scene->entries[instance].instance.mesh->desc;
    zt_vector corners[3];
    double least = view->far, greatest = view->near;
    for (size_t k = 0; k < 3; k++) {
        corners[k] = zt_map_point(seen->map, zt_corner_position(mesh, 3 * (size_t)triangle + k));
        const double depth = zt_clamp(corners[k].z, view->near, view->far);
        least = depth < least ? depth : least;
        greatest = depth > greatest ? depth : greatest;
    }
    seen->plane = zt_plane_through(corners, view->perspective);
    seen->least_level = view->perspective ? 1 / greatest : least;
    seen->greatest_level = view->perspective ? 1 / least : greatest;
}

void zt_ranks_to_depths(const zt_pass *pass, const zt_tile *tile, const zt_surface *surface) {
    const zt_view *view = &pass->viewing->view;
    seen_triangle seen = {.instance = -1};
    for (int y = 0; y < surface->height; y++) {
        int64_t *samples =
            tile->samples + (tile->region.top + y) * ZT_TILE_STRIDE + tile->region.left;
        const double at_y = (surface->y + y) * ZT_SUBPIXELS + surface->offset_y - view->origin_y;
        for (int x = 0; x < surface->width; x++) {
            const int32_t instance = surface->instances[y * ZT_TILE_SIZE + x];
            const int32_t triangle = surface->triangles[y * ZT_TILE_SIZE + x];
            if (instance < 0)
                continue;
            if (instance != seen.instance || triangle != seen.triangle)
                look_at(pass->viewing, instance, triangle, &seen);
            const double at_x =
                (surface->x + x) * ZT_SUBPIXELS + surface->offset_x - view->origin_x;
            const float level = (float)zt_clamp(seen.plane.at_origin + seen.plane.slope_x * at_x +
                                                    seen.plane.slope_y * at_y,
                                                seen.least_level, seen.greatest_level);
            int32_t bits;
            memcpy(&bits, &level, sizeof bits);
            samples[x] = (int64_t)(bits ^ view->key_flip) << 32 | (uint32_t)samples[x];
        }
    }
}
