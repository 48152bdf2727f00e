/* Whether preparing pays, from a rough model of what each front end costs. */
#include "render/lights.h"
#include "scene/camera.h"
#include "scene/scene.h"

/* Nanoseconds of one core for a triangle: what preparing costs, and what it then saves in a frame.
 * Only their ratio matters. It saves nothing while triangles are few beside the pixels. */
static const double to_prepare = 65, saved = 4, pixels_per_triangle = 8;

static double triangles_to_prepare(const zt_scene *scene) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < scene->mesh_places; i++) {
        const zt_mesh *mesh = scene->meshes[i].mesh;
        triangles += mesh && !mesh->hierarchy ? mesh->desc.triangle_count : 0;
    }
    return (double)triangles;
}

bool zt_worth_preparing(const zt_scene *scene, const zt_frame_desc *frame, size_t frame_count) {
    if (frame->method == ZT_METHOD_RAYCAST || zt_camera_distorts(&frame->camera))
        return true;
    if (frame->method != ZT_METHOD_ZBUFFER)
        return false;
    const double triangles = (double)scene->triangle_count;
    const double pixels = (double)frame->camera.width * frame->camera.height;
    const double positions = frame->samples > 1 ? frame->samples : 1;
    /* Each further sample position costs both front ends, but streaming more. */
    const double saving = (triangles - pixels / pixels_per_triangle) * saved * (5 + positions) / 6;
    /* A sun draws the scene again for its survey, and for each of about two shadow maps. */
    const double drawings = (double)frame_count * (zt_has_sun(frame) ? 3 : 1);
    return drawings * saving > to_prepare * triangles_to_prepare(scene);
}
