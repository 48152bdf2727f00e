/* Sets up the triangles that leave the lanes. */
#include "raster/stray.h"

#include "raster/grid.h"
#include "raster/plane.h"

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

/* Adds a triangle, without its levels, unless it is culled. */
static void add_triangle(const zt_window *image, const zt_placement *placement, const int32_t x[3],
                         const int32_t y[3], zt_fan *fan) {
    const int64_t area = area_of(x, y);
    const zt_rectangle pixels =
        zt_intersection((zt_rectangle){(least(x) + image->to_first_x) >> ZT_SUBPIXEL_BITS,
                                       (least(y) + image->to_first_y) >> ZT_SUBPIXEL_BITS,
                                       (greatest(x) + image->to_end_x) >> ZT_SUBPIXEL_BITS,
                                       (greatest(y) + image->to_end_y) >> ZT_SUBPIXEL_BITS},
                        image->pixels);
    if (!area) {
        fan->fate = ZT_FATE_NO_AREA;
    } else if (!(area > 0 ? placement->keeps_clockwise : placement->keeps_counter_clockwise)) {
        fan->fate = ZT_FATE_FACING;
    } else if (zt_is_empty(pixels)) {
        fan->fate = pixels.left > pixels.right || pixels.top > pixels.bottom ? ZT_FATE_OUTSIDE
                                                                             : ZT_FATE_NO_SAMPLE;
    } else {
        const int second = area > 0 ? 1 : 2, third = 3 - second;
        zt_large *triangle = &fan->triangles[fan->count++];
        *triangle = (zt_large){.x = {x[0], x[second], x[third]}, .y = {y[0], y[second], y[third]}};
        zt_set_large_pixels(triangle, pixels);
    }
}

/* Snapping can turn a short side round, and with it a piece of the fan. The outline as a whole
 * decides the facing, and the pieces that agree with it cover all of it. */
static void add_outline(const zt_window *image, const zt_placement *placement,
                        const zt_outline *outline, zt_fan *fan) {
    int32_t x[ZT_MOST_CLIPPED_CORNERS][3], y[ZT_MOST_CLIPPED_CORNERS][3];
    int64_t area = 0;
    for (int i = 2; i < outline->count; i++) {
        for (int k = 0; k < 3; k++) {
            x[i][k] = outline->x[k ? i - 2 + k : 0];
            y[i][k] = outline->y[k ? i - 2 + k : 0];
        }
        area += area_of(x[i], y[i]);
    }
    for (int i = 2; i < outline->count; i++)
        if ((area_of(x[i], y[i]) < 0) == (area < 0))
            add_triangle(image, placement, x[i], y[i], fan);
}

/* Held where a product with any distance on screen, or a sum of such, cannot overflow. */
static float narrow(double value) { return (float)zt_clamp(value, -1e30, 1e30); }

/* Anchored at the corner of least level, so that small levels keep their precision. */
static void level_from_corners(const zt_stray *stray, zt_large *triangle) {
    const int32_t *x = stray->x, *y = stray->y;
    const float *levels = stray->levels;
    int a = levels[1] < levels[0];
    a = levels[2] < levels[a] ? 2 : a;
    const int b = a == 2 ? 0 : a + 1, c = 3 - a - b;
    const double to_b = (double)levels[b] - levels[a], to_c = (double)levels[c] - levels[a];
    const double reciprocal = 1 / (double)area_of(x, y);
    triangle->anchor_x = x[a];
    triangle->anchor_y = y[a];
    triangle->level = triangle->least_level = levels[a];
    triangle->greatest_level = levels[b] > levels[c] ? levels[b] : levels[c];
    triangle->slope_x = narrow((to_b * (y[c] - y[a]) - to_c * (y[b] - y[a])) * reciprocal);
    triangle->slope_y = narrow((to_c * (x[b] - x[a]) - to_b * (x[c] - x[a])) * reciprocal);
}

static void set_up_clipped(const zt_viewing *viewing, const zt_window *image,
                           const zt_placement *placement, const zt_stray *stray, zt_fan *fan) {
    const bool perspective = viewing->view.perspective;
    double map[12];
    zt_instance_map(viewing, placement->instance, map);
    zt_vector corners[3];
    for (int k = 0; k < 3; k++) {
        const float *p = stray->positions[k];
        corners[k] = zt_map_point(map, (zt_vector){p[0], p[1], p[2]});
        if (!zt_is_finite(corners[k])) {
            fan->fate = ZT_FATE_INVALID;
            return;
        }
    }
    const zt_level_plane plane = zt_plane_through(corners, perspective);
    if (!isfinite(plane.at_origin + plane.slope_x + plane.slope_y)) {
        fan->fate = ZT_FATE_NO_AREA;
        return;
    }
    zt_outline outline;
    zt_clip(&viewing->view, stray, corners, &outline);
    add_outline(image, placement, &outline, fan);
    for (zt_large *piece = fan->triangles; piece < fan->triangles + fan->count; piece++) {
        piece->level = narrow(plane.at_origin);
        piece->slope_x = narrow(plane.slope_x);
        piece->slope_y = narrow(plane.slope_y);
        piece->least_level =
            (float)(perspective ? 1 / outline.greatest_depth : outline.least_depth);
        piece->greatest_level =
            (float)(perspective ? 1 / outline.least_depth : outline.greatest_depth);
    }
}

void zt_set_up_stray(const zt_viewing *viewing, const zt_window *image,
                     const zt_placement *placement, const zt_stray *stray, zt_fan *fan) {
    fan->count = 0;
    fan->fate = ZT_FATE_OUTSIDE;
    if (zt_needs_clipping(stray)) {
        set_up_clipped(viewing, image, placement, stray, fan);
    } else {
        add_triangle(image, placement, stray->x, stray->y, fan);
        if (fan->count)
            level_from_corners(stray, fan->triangles);
    }
    for (zt_large *triangle = fan->triangles; triangle < fan->triangles + fan->count; triangle++) {
        triangle->tag = stray->tag;
        if (stray->rank) {
            const uint32_t bits = stray->rank + ZT_RANK_LEVEL;
            memcpy(&triangle->level, &bits, sizeof bits);
            triangle->least_level = triangle->greatest_level = triangle->level;
            triangle->slope_x = triangle->slope_y = 0;
        }
    }
}
