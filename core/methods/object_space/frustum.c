/* Reading, culling, clipping and projecting triangles in double precision. */
#include "methods/object_space/frustum.h"

/* Nearer to the eye than this fraction of a triangle's size, a clipped corner is mere rounding. */
#define LEAST_RELATIVE_DEPTH 1e-11

/* Beyond this, the products in the sign tests could overflow. */
#define GREATEST_COORDINATE 1e60

size_t zt_read_triangle(zt_triangle_reader *reader, size_t triangle, zt_vector corners[3]) {
    const zt_scene_entry *entry = reader->entry;
    if (!entry || triangle - reader->first_triangle >= entry->triangle_count) {
        const size_t instance = zt_scene_find_instance(reader->scene, triangle);
        entry = &reader->scene->entries[instance];
        reader->mirrored = reader->scene->kernel_instances[instance].mirrored;
        reader->one_sided = reader->scene->kernel_instances[instance].one_sided;
        zt_affine_compose(reader->camera->pose, entry->instance.transform, reader->to_camera);
        reader->entry = entry;
        reader->first_triangle = zt_triangles_before(reader->scene, instance);
    }
    const size_t number = triangle - reader->first_triangle;
    zt_mesh_triangle(entry->instance.mesh, reader->streams, number, reader->positions);
    for (const float *p = reader->positions; p < reader->positions + 9; p += 3)
        *corners++ = zt_transform_point(reader->to_camera, (zt_vector){p[0], p[1], p[2]});
    return number;
}

bool zt_read_edge_on(const zt_triangle_reader *reader) {
    return reader->camera->projection == ZT_PERSPECTIVE &&
           zt_is_edge_on(reader->camera->pose, reader->to_camera, reader->positions);
}

zt_facing zt_frustum_facing(const zt_frustum *frustum, const zt_vector corners[3]) {
    const zt_projection projection = frustum->camera.projection;
    return zt_facet_facing((zt_facet){corners, 3}, projection,
                           (zt_vector){0, 0, projection == ZT_ORTHOGRAPHIC});
}

bool zt_frustum_culls(const zt_frustum *frustum, const zt_vector corners[3],
                      const zt_triangle_reader *reader) {
    const zt_cull cull = zt_cull_for(frustum->cull, reader->one_sided);
    if (cull == ZT_CULL_NONE)
        return false;
    const bool reversed =
        (cull == ZT_CULL_FRONT) ^ (frustum->front_face == ZT_CLOCKWISE) ^ reader->mirrored;
    return zt_frustum_facing(frustum, corners) == (reversed ? ZT_FACES_VIEWER : ZT_FACES_AWAY);
}

/* The planes are numbered left, right, top, bottom, near, far. This is where one lies in the image,
 * for the first four. */
static double side_position(const zt_frustum *frustum, int side) {
    const int size = side < 2 ? frustum->camera.width : frustum->camera.height;
    return side % 2 ? size + frustum->margin : -frustum->margin;
}

/* The normal points inwards. A side plane passes through the eye under perspective, and runs along
 * z if the projection is orthographic. */
static zt_plane bounding_plane(const zt_frustum *frustum, int side, double depth) {
    const zt_camera *camera = &frustum->camera;
    const double spread = camera->projection == ZT_ORTHOGRAPHIC, sense = side % 2 ? -1 : 1;
    if (side >= 4)
        return (zt_plane){{{0, 0, depth}, {1, 0, depth}, {0, sense, depth}}};
    if (side < 2) {
        const double x = (side_position(frustum, side) - camera->cx) / camera->fx;
        return (zt_plane){{{spread * x, 0, 0}, {spread * x, sense, 0}, {x, 0, 1}}};
    }
    const double y = (side_position(frustum, side) - camera->cy) / camera->fy;
    return (zt_plane){{{0, spread * y, 0}, {-sense, spread * y, 0}, {0, y, 1}}};
}

static size_t clip(const zt_frustum *frustum, int side, double depth, zt_vector *corners,
                   size_t count) {
    zt_vector kept[2 * ZT_CLIPPED_CORNERS], lost[2 * ZT_CLIPPED_CORNERS];
    zt_facet_part inside = {kept, 0}, outside = {lost, 0};
    const zt_plane plane = bounding_plane(frustum, side, depth);
    zt_split_at_plane((zt_facet){corners, count}, &plane, &inside, &outside);
    count = inside.count < ZT_CLIPPED_CORNERS ? inside.count : ZT_CLIPPED_CORNERS;
    for (size_t i = 0; i < count; i++) {
        corners[i] = kept[i];
        for (size_t j = 0; side >= 4 && j < outside.count; j++)
            if (zt_same_point(kept[i], lost[j]))
                corners[i].z = depth;
    }
    return count;
}

/* Projects a point and returns its outcode: a bit for each plane that it may be outside. */
static unsigned project_corner(const zt_frustum *frustum, double near, zt_vector point,
                               zt_vector *image) {
    if (point.z < near)
        return 0x1F;
    *image = zt_project_point(&frustum->camera, point);
    unsigned outside = point.z > frustum->camera.far_distance ? 0x20 : 0;
    for (int side = 0; side < 4; side += 2) {
        const double position = side ? image->y : image->x;
        outside |= (unsigned)(position < side_position(frustum, side)) << side;
        outside |= (unsigned)(position > side_position(frustum, side + 1)) << (side + 1);
    }
    return outside;
}

size_t zt_frustum_project(const zt_frustum *frustum, zt_facet facet,
                          zt_vector corners[ZT_CLIPPED_CORNERS]) {
    const zt_camera *camera = &frustum->camera;
    double size = 0;
    for (size_t i = 0; i < facet.count; i++)
        size += fabs(facet.corners[i].x) + fabs(facet.corners[i].y) + fabs(facet.corners[i].z);
    if (!(size < GREATEST_COORDINATE))
        return 0;
    const double near = camera->projection == ZT_PERSPECTIVE
                            ? zt_greater(camera->near_distance, LEAST_RELATIVE_DEPTH * size)
                            : camera->near_distance;
    unsigned any = 0, all = ~0U;
    for (size_t i = 0; i < facet.count; i++) {
        const unsigned outside = project_corner(frustum, near, facet.corners[i], &corners[i]);
        any |= outside;
        all &= facet.corners[i].z < near ? 0x10 : outside;
    }
    if (all || !any)
        return all ? 0 : facet.count;

    size_t count = facet.count;
    memcpy(corners, facet.corners, count * sizeof *corners);
    for (int side = 0; side < 6; side++)
        if (any >> side & 1)
            count = clip(frustum, side, side == 4 ? near : camera->far_distance, corners, count);
    for (size_t i = 0; i < count; i++) {
        const zt_vector p = zt_project_point(camera, corners[i]);
        corners[i] =
            (zt_vector){zt_clamp(p.x, side_position(frustum, 0), side_position(frustum, 1)),
                        zt_clamp(p.y, side_position(frustum, 2), side_position(frustum, 3)), p.z};
    }
    return count;
}
