/* The histogram of triangles' areas on screen, before any culling by side or depth. */
#include "profile/exhibits.h"
#include "shared/vertices.h"

#include <math.h>

/* Bin i holds areas from 2^(LEAST_POWER + i) pixels up to twice that. The ends hold all beyond. */
enum { LEAST_POWER = -9, BINS = 26, MOST_SAMPLED = 2000000 };

/* False unless the corner lies between the near and far planes. */
static bool project(const zt_camera *camera, const zt_instance *instance, size_t corner,
                    double point[3]) {
    const zt_mesh_desc *mesh = zt_mesh_describe(instance->mesh);
    read_vertex(mesh, corner_vertex(mesh, corner), point);
    map_point(instance->transform, point);
    map_point(camera->pose, point);
    const double depth = point[2], divisor = camera->projection == ZT_PERSPECTIVE ? depth : 1;
    point[0] = camera->fx * point[0] / divisor + camera->cx;
    point[1] = camera->fy * point[1] / divisor + camera->cy;
    return depth > camera->near_distance &&
           (camera->far_distance == 0 || depth < camera->far_distance);
}

/* -1 for a triangle that is out of view, or cut by the near or far plane. */
static int bin_of(const zt_camera *camera, const zt_instance *instance, size_t triangle) {
    double p[3][3];
    unsigned beyond = 15; /* the image's sides that every corner is past */
    for (size_t k = 0; k < 3; k++) {
        if (!project(camera, instance, 3 * triangle + k, p[k]))
            return -1;
        beyond &= (unsigned)((p[k][0] < 0) | (p[k][0] > camera->width) << 1 | (p[k][1] < 0) << 2 |
                             (p[k][1] > camera->height) << 3);
    }
    const double area = 0.5 * fabs((p[1][0] - p[0][0]) * (p[2][1] - p[0][1]) -
                                   (p[2][0] - p[0][0]) * (p[1][1] - p[0][1]));
    if (beyond || !isfinite(area))
        return -1;
    return (int)fmin(fmax(logb(area) - LEAST_POWER, 0), BINS - 1);
}

json_t *measure_sizes(const zt_scene *scene, const zt_camera *camera) {
    const uint64_t total = zt_scene_triangle_count(scene);
    /* An odd step takes both halves of a mesh's quads. */
    const uint64_t step = total > MOST_SAMPLED ? (total / MOST_SAMPLED + 1) | 1 : 1;
    json_int_t counts[BINS] = {0};
    uint64_t triangle = 0;
    for (size_t i = 0; i < zt_scene_instance_count(scene); i++) {
        const zt_instance *instance = zt_scene_instance(scene, i);
        const size_t count = zt_mesh_describe(instance->mesh)->triangle_count;
        for (; triangle < count; triangle += step) {
            const int bin = bin_of(camera, instance, triangle);
            if (bin >= 0)
                counts[bin]++;
        }
        triangle -= count;
    }
    json_t *list = json_array();
    for (int bin = 0; bin < BINS; bin++)
        (void)json_array_append_new(list, json_integer(counts[bin]));
    json_t *sizes = json_array_size(list) < BINS
                        ? NULL
                        : json_pack("{s:i, s:I, s:O}", "least_power", LEAST_POWER, "step",
                                    (json_int_t)step, "counts", list);
    json_decref(list);
    return sizes;
}
