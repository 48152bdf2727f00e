/* Sets up the triangles that need clipping: their winding, their pixels and the plane of their
 * screen z. */
#include "simd/large.h"

#include "simd/affine.h"

static int32_t least(const int32_t v[3]) {
    const int32_t first = v[0] < v[1] ? v[0] : v[1];
    return first < v[2] ? first : v[2];
}

static int32_t greatest(const int32_t v[3]) {
    const int32_t first = v[0] > v[1] ? v[0] : v[1];
    return first > v[2] ? first : v[2];
}

/* Twice the area, positive if clockwise. Sides are under 2^23, so it is exact as a double too. */
static int64_t area_of(const int32_t x[3], const int32_t y[3]) {
    return (int64_t)(x[1] - x[0]) * (y[2] - y[0]) - (int64_t)(y[1] - y[0]) * (x[2] - x[0]);
}

/* Adds a triangle, without its z plane, unless it is culled. */
static void add_triangle(const zt_scissor *image, const zt_instance_transform *transform,
                         const int32_t x[3], const int32_t y[3], zt_triangle_fan *fan) {
    const int64_t area = area_of(x, y);
    const zt_rectangle pixels =
        zt_intersection((zt_rectangle){(least(x) + image->to_first_x) >> ZT_SUBPIXEL_BITS,
                                       (least(y) + image->to_first_y) >> ZT_SUBPIXEL_BITS,
                                       (greatest(x) + image->to_end_x) >> ZT_SUBPIXEL_BITS,
                                       (greatest(y) + image->to_end_y) >> ZT_SUBPIXEL_BITS},
                        image->pixels);
    if (!area) {
        fan->outcome = ZT_OUTCOME_NO_AREA;
    } else if (!(area > 0 ? transform->keeps_clockwise : transform->keeps_counter_clockwise)) {
        fan->outcome = ZT_OUTCOME_FACING;
    } else if (zt_is_empty(pixels)) {
        fan->outcome = pixels.left > pixels.right || pixels.top > pixels.bottom
                           ? ZT_OUTCOME_OUTSIDE
                           : ZT_OUTCOME_NO_SAMPLE;
    } else {
        const int second = area > 0 ? 1 : 2, third = 3 - second;
        zt_large_triangle *triangle = &fan->triangles[fan->count++];
        *triangle =
            (zt_large_triangle){.x = {x[0], x[second], x[third]}, .y = {y[0], y[second], y[third]}};
        zt_set_large_pixels(triangle, pixels);
    }
}

/* Snapping can turn a short side round, and with it a piece of the fan. The polygon as a whole
 * decides the facing, and the pieces that agree with it cover all of it. */
static void add_polygon(const zt_scissor *image, const zt_instance_transform *transform,
                        const zt_clipped_polygon *polygon, zt_triangle_fan *fan) {
    int32_t x[ZT_MOST_CLIPPED_CORNERS][3], y[ZT_MOST_CLIPPED_CORNERS][3];
    int64_t area = 0;
    for (int i = 2; i < polygon->count; i++) {
        for (int k = 0; k < 3; k++) {
            x[i][k] = polygon->x[k ? i - 2 + k : 0];
            y[i][k] = polygon->y[k ? i - 2 + k : 0];
        }
        area += area_of(x[i], y[i]);
    }
    for (int i = 2; i < polygon->count; i++)
        if ((area_of(x[i], y[i]) < 0) == (area < 0))
            add_triangle(image, transform, x[i], y[i], fan);
}

static float narrow(double value) {
    return (float)zt_clamp(value, -ZT_STEEPEST_SLOPE, ZT_STEEPEST_SLOPE);
}

void zt_set_up_clipped(const zt_frame_constants *constants, const zt_scissor *image,
                       const zt_instance_transform *transform,
                       const zt_projected_triangle *projected, zt_triangle_fan *fan) {
    const bool perspective = constants->view.perspective;
    fan->count = 0;
    fan->outcome = ZT_OUTCOME_OUTSIDE;
    double to_camera[12], to_view[12], corners[9];
    zt_mesh_to_camera(constants, transform->instance, to_camera);
    zt_apply_intrinsics(constants, to_camera, to_view);
    for (int k = 0; k < 9; k += 3)
        zt_affine_apply_to_floats(to_view, projected->positions + k, corners + k);
    for (int k = 0; k < 9; k++)
        if (!isfinite(corners[k])) {
            fan->outcome = ZT_OUTCOME_INVALID;
            return;
        }
    const zt_z_plane plane = zt_z_plane_through(corners, perspective);
    if (!isfinite(plane.at_origin + plane.dz_dx + plane.dz_dy) ||
        (perspective && zt_is_edge_on(constants->pose, to_camera, projected->positions))) {
        fan->outcome = ZT_OUTCOME_NO_AREA;
        return;
    }
    zt_clipped_polygon polygon;
    zt_clip(&constants->view, projected, corners, &polygon);
    add_polygon(image, transform, &polygon, fan);
    for (zt_large_triangle *part = fan->triangles; part < fan->triangles + fan->count; part++) {
        part->packed_id = projected->packed_id;
        part->screen_z = narrow(plane.at_origin);
        part->dz_dx = narrow(plane.dz_dx);
        part->dz_dy = narrow(plane.dz_dy);
        part->least_z = (float)(perspective ? 1 / polygon.greatest_depth : polygon.least_depth);
        part->greatest_z = (float)(perspective ? 1 / polygon.least_depth : polygon.greatest_depth);
    }
}
