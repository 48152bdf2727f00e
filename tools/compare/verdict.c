/* The rule by which two methods agree at a pixel. */
#include "compare/verdict.h"

#include "shared/vertices.h"

#include <math.h>

/* In homogeneous pixels with the sample at the origin, which serves corners behind the eye too. */
static void project_corner(const zt_instance *instance, const zt_camera *camera, size_t corner,
                           const double sample[2], double point[3]) {
    const zt_mesh_desc *mesh = zt_mesh_describe(instance->mesh);
    read_vertex(mesh, corner_vertex(mesh, corner), point);
    map_point(instance->transform, point);
    map_point(camera->pose, point);
    if (camera->projection == ZT_ORTHOGRAPHIC)
        point[2] = 1;
    point[0] = camera->fx * point[0] + (camera->cx - sample[0]) * point[2];
    point[1] = camera->fy * point[1] + (camera->cy - sample[1]) * point[2];
}

typedef struct sighting {
    int32_t instance, triangle;
    float depth;
} sighting;

static bool near_an_edge(const zt_scene *scene, const zt_camera *camera, sighting seen,
                         const double sample[2]) {
    if (seen.triangle < 0)
        return false;
    double corners[3][3];
    for (size_t i = 0; i < 3; i++)
        project_corner(zt_scene_instance(scene, (size_t)seen.instance), camera,
                       3 * (size_t)seen.triangle + i, sample, corners[i]);
    for (int i = 0; i < 3; i++) {
        /* The cross product of two homogeneous points is the line through them. */
        const double *a = corners[i], *b = corners[(i + 1) % 3];
        const double slope = hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2]);
        if (fabs(a[0] * b[1] - a[1] * b[0]) <= slope / 128)
            return true;
    }
    return false;
}

static sighting sighting_at(const zt_images *images, size_t pixel) {
    return (sighting){((const int32_t *)images->instances.pixels)[pixel],
                      ((const int32_t *)images->ids.pixels)[pixel],
                      ((const float *)images->depth.pixels)[pixel]};
}

bool images_agree(const zt_scene *scene, const zt_camera *camera, const zt_images *first,
                  const zt_images *second, int x, int y) {
    const size_t pixel = (size_t)y * (size_t)camera->width + (size_t)x;
    const sighting a = sighting_at(first, pixel), b = sighting_at(second, pixel);
    const double sample[2] = {x + 0.5, y + 0.5};
    return (a.instance == b.instance && a.triangle == b.triangle) ||
           fabsf(a.depth - b.depth) <= 1e-4F * fmaxf(a.depth, b.depth) ||
           near_an_edge(scene, camera, a, sample) || near_an_edge(scene, camera, b, sample);
}
