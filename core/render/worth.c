/* Whether preparing pays, from a rough model of what each front end costs. */
#include "scene/camera.h"
#include "scene/scene.h"

/* Nanoseconds of one core, measured on the standard scenes. Only their ratios matter. */
static const double to_prepare = 45, to_stream = 2, to_walk = 1.5, to_walk_a_sample = 25;

/* Each distinct mesh counts once. A small table of those seen lately does for that, since a mesh
 * that is counted again only makes preparing look dearer. */
static double triangles_to_prepare(const zt_scene *scene) {
    enum { PLACES = 4093 };
    const zt_mesh *seen[PLACES] = {0};
    double triangles = 0;
    for (size_t i = 0; i < scene->count; i++) {
        const zt_mesh *mesh = scene->entries[i].instance.mesh;
        const zt_mesh **place = &seen[(uintptr_t)mesh % PLACES];
        if (*place != mesh && !mesh->hierarchy)
            triangles += (double)mesh->desc.triangle_count;
        *place = mesh;
    }
    return triangles;
}

bool zt_worth_preparing(const zt_scene *scene, const zt_frame_desc *frame, size_t frame_count) {
    if (frame->method == ZT_METHOD_RAYCAST || zt_camera_distorts(&frame->camera))
        return true;
    if (frame->method != ZT_METHOD_ZBUFFER)
        return false;
    const double triangles = (double)scene->triangle_count;
    const double pixels = (double)frame->camera.width * frame->camera.height;
    const double positions = frame->samples > 1 ? frame->samples : 1;
    /* Streaming bins once for all sample positions, and a hierarchy is walked for each. */
    const double streamed = triangles * to_stream * (1 + (positions - 1) / 2);
    const double walked = fmin(triangles * to_walk, pixels * to_walk_a_sample) * positions;
    return (double)frame_count * (streamed - walked) > to_prepare * triangles_to_prepare(scene);
}
