/* Casts packets of rays at one triangle. Depth comes from the triangle's plane, found in double
 * precision, so that it holds for a sliver and for a floor that reaches behind the eye. */
#include "simd/kernels/rays/hidden.h"
#include "simd/kernels/rays/hit.h"

#include <float.h>

/* A rectangle of rays that is wider than this is first clipped to the triangle's edges. */
enum { WIDEST_UNCLIPPED = BLOCK_WIDTH > 4 ? 2 * BLOCK_WIDTH : 8 };

typedef struct large_triangle {
    float x[3], y[3], weights[3]; /* the ray (u, v) shears x to x - u weight */
    bool projected;               /* all three corners are: see hit.h */
    bool uncertain_side;          /* rounding might put its plane on the other side of the eye */
    float anchor[2], anchor_z, slopes[2];
    float least_z, greatest_z;
    int32_t packed_id;
} large_triangle;

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }

/* Returns false if a vertex is not finite, or is the eye itself. */
LANE_INLINE bool load_corners(const cluster_vertices *vertices, const int corners[3],
                              bool perspective, large_triangle *triangle) {
    float lowest = INFINITY, highest = -INFINITY;
    triangle->projected = true;
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const int i = corners[k];
        float screen_z = vertices->screen_z[i];
        triangle->x[k] = vertices->screen[0][i];
        triangle->y[k] = vertices->screen[1][i];
        triangle->weights[k] = 1;
        if (isnan(screen_z)) {
            const float x = vertices->view[0][i], y = vertices->view[1][i];
            const float depth = vertices->view[2][i], weight = perspective ? depth : 1;
            const float size = greater(greater(fabsf(x), fabsf(y)) / MOST_PROJECTED, fabsf(weight));
            triangle->x[k] = x / size;
            triangle->y[k] = y / size;
            triangle->weights[k] = weight / size;
            triangle->projected = false;
            if (!isfinite(triangle->x[k] + triangle->y[k] + triangle->weights[k] + depth))
                return false;
            screen_z = !perspective ? depth : depth > 0 ? 1 / depth : INFINITY;
        }
        /* Screen z is measured from the corner where it is least. Steps from there mostly add to
         * it, and so lose no precision by cancelling. */
        const bool is_lowest = k == 0 || screen_z < lowest;
        triangle->anchor[0] = is_lowest ? triangle->x[k] : triangle->anchor[0];
        triangle->anchor[1] = is_lowest ? triangle->y[k] : triangle->anchor[1];
        lowest = lesser(screen_z, lowest);
        highest = greater(screen_z, highest);
    }
    if (!triangle->projected)
        triangle->anchor[0] = triangle->anchor[1] = 0;
    /* A plane that passes behind the eye has a negative screen z along some rays. Clamping must not
     * raise that into view. */
    triangle->least_z = perspective && highest == INFINITY ? -INFINITY : lowest;
    triangle->greatest_z = highest;
    return true;
}

/* The plane is normal . p = distance, in view space. Under perspective a ray's points are
 * p = (x, y, 1) depth, so 1 / depth = normal . (x, y, 1) / distance. Otherwise they are
 * p = (x, y, depth), so depth = (distance - normal_x x - normal_y y) / normal_z. */
LANE_INLINE void find_plane(const zt_instance_transform *transform, const cluster_visit *visit,
                            const int corners[3], bool perspective, large_triangle *triangle) {
    double from_pivot[3][3], point[3], along[3], across[3], normal[3], distance = 0;
    UNROLLED_FOR (int k = 0; k < 3; k++)
        UNROLLED_FOR (int axis = 0; axis < 3; axis++)
            from_pivot[k][axis] =
                (double)visit->cluster.positions[axis * visit->cluster.vertex_count + corners[k]] -
                transform->pivot[axis];
    UNROLLED_FOR (int i = 0; i < 3; i++) {
        const float *row = transform->rows[i];
        double view[3];
        UNROLLED_FOR (int k = 0; k < 3; k++)
            view[k] =
                row[0] * from_pivot[k][0] + row[1] * from_pivot[k][1] + row[2] * from_pivot[k][2];
        point[i] = view[0] + row[3];
        along[i] = view[1] - view[0];
        across[i] = view[2] - view[0];
    }
    UNROLLED_FOR (int i = 0; i < 3; i++) {
        normal[i] =
            along[(i + 1) % 3] * across[(i + 2) % 3] - along[(i + 2) % 3] * across[(i + 1) % 3];
        distance += normal[i] * point[i];
    }
    const double scale = perspective ? 1 / distance : -1 / normal[2];
    triangle->slopes[0] = (float)(normal[0] * scale);
    triangle->slopes[1] = (float)(normal[1] * scale);
    triangle->anchor_z =
        (float)((normal[0] * triangle->anchor[0] + normal[1] * triangle->anchor[1] +
                 (perspective ? normal[2] : -distance)) *
                scale);
}

/* For each edge, a pixel (x, y) of an undistorted beam can be hit only if across * x + down * y +
 * constant >= 0. The constant includes the rounding of the hit test. */
typedef struct edge_bounds {
    double across[3], down[3], constant[3];
} edge_bounds;

/* Returns the winding that the beam's rays see ahead of them: 1 for clockwise, -1 for the other, or
 * 0 if the triangle is so nearly edge-on that rounding may show them either. It is the sign of the
 * volume that the three corners span with the eye. */
static int bound_edges(const zt_beam *beam, const large_triangle *triangle, edge_bounds *bounds) {
    const double axis_x = beam->axis[0], axis_y = beam->axis[1];
    const double width = beam->bounds.high[0] - beam->bounds.low[0];
    const double height = beam->bounds.high[1] - beam->bounds.low[1];
    double x[3], y[3], size_x[3], size_y[3], volume = 0, volume_error = 0;
    for (int k = 0; k < 3; k++) {
        const double weight = triangle->weights[k];
        x[k] = triangle->x[k] - axis_x * weight;
        y[k] = triangle->y[k] - axis_y * weight;
        /* What a shear rounds: the difference, and the product unless the weight is 1. */
        size_x[k] =
            fabs(x[k]) + fabs(weight) * (width + (weight == 1 ? 0 : fabs(axis_x))) + FLT_MIN;
        size_y[k] =
            fabs(y[k]) + fabs(weight) * (height + (weight == 1 ? 0 : fabs(axis_y))) + FLT_MIN;
    }
    double rounding[3];
    for (int k = 0; k < 3; k++) {
        const int from = (k + 1) % 3, to = (k + 2) % 3;
        const double from_weight = triangle->weights[from], to_weight = triangle->weights[to];
        bounds->across[k] = (y[from] * to_weight - y[to] * from_weight) * ZT_SUBPIXELS;
        bounds->down[k] = (x[to] * from_weight - x[from] * to_weight) * ZT_SUBPIXELS;
        bounds->constant[k] = x[from] * y[to] - y[from] * x[to];
        rounding[k] = (size_x[from] * size_y[to] + size_y[from] * size_x[to]) * 0x1p-21;
        volume += bounds->constant[k] * triangle->weights[k];
        volume_error += rounding[k] * fabsf(triangle->weights[k]);
    }
    const int sign = volume < 0 ? -1 : 1;
    for (int k = 0; k < 3; k++) {
        bounds->across[k] *= sign;
        bounds->down[k] *= sign;
        bounds->constant[k] = bounds->constant[k] * sign + rounding[k] -
                              bounds->across[k] * beam->pixel_range.low[0] -
                              bounds->down[k] * beam->pixel_range.low[1];
    }
    return fabs(volume) > volume_error ? sign : 0;
}

/* Moves the left and right of a rectangle inwards, as far as the edges allow in all of its rows. */
LANE_INLINE zt_rectangle clip_to_edges(const edge_bounds *bounds, zt_rectangle pixels) {
    double left = pixels.left, right = pixels.right;
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const double across = bounds->across[k], down = bounds->down[k];
        const double rest =
            bounds->constant[k] + down * (down > 0 ? pixels.bottom - 1 : pixels.top);
        const double crossing = -rest / across;
        if (across > 0)
            left = crossing > left ? crossing : left;
        else if (across < 0)
            right = crossing + 1 < right ? crossing + 1 : right;
        else if (rest < 0)
            right = -1;
    }
    if (left < right)
        return (zt_rectangle){(int32_t)left, pixels.top, (int32_t)right, pixels.bottom};
    return (zt_rectangle){0, 0, 0, 0};
}

LANE_INLINE void cast_packet(const zt_beam *beam, const zt_instance_transform *transform,
                             const large_triangle *triangle, bool projected, int x, int y,
                             vfloat ray_x, vfloat ray_y) {
    sheared at;
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        at.x[k] = triangle->x[k] - (projected ? ray_x : ray_x * triangle->weights[k]);
        at.y[k] = triangle->y[k] - (projected ? ray_y : ray_y * triangle->weights[k]);
    }
    vfloat edges[3];
    const float *uncertain_weights =
        !projected && triangle->uncertain_side ? triangle->weights : NULL;
    unsigned hits = test_hits(transform, &at, ALL_LANES, uncertain_weights, edges);
    if (LANES < 8 && !hits)
        return;
    const vfloat screen_z =
        (ray_x - triangle->anchor[0]) * triangle->slopes[0] +
        ((ray_y - triangle->anchor[1]) * triangle->slopes[1] + triangle->anchor_z);
    const hit_samples found = {
        block_columns() + x, block_rows() + y, ints(triangle->packed_id),
        clamp_floats(screen_z, floats(triangle->least_z), floats(triangle->greatest_z))};
    hits = keep_hits(beam, hits, found);
    merge_block(sample_at(beam->tile, x, y), ZT_TILE_STRIDE,
                select_ints(bits_mask(hits), ints(0), ints(-1)), keys_of(beam, found.screen_z),
                found.packed_ids);
}

LANE_INLINE void cast_packets(const zt_beam *beam, const zt_instance_transform *transform,
                              const large_triangle *triangle, bool projected, zt_rectangle pixels,
                              const edge_bounds *bounds) {
    const int32_t first_x = first_ray(beam, 0), first_y = first_ray(beam, 1);
    for (int y = pixels.top & -BLOCK_HEIGHT; y < pixels.bottom; y += BLOCK_HEIGHT) {
        zt_rectangle band = {pixels.left, y, pixels.right, y + BLOCK_HEIGHT};
        if (bounds)
            band = clip_to_edges(bounds, band);
        vfloat ray_y = undistorted_rays(first_y, block_rows() + y);
        for (int x = band.left & -BLOCK_WIDTH; x < band.right; x += BLOCK_WIDTH) {
            vfloat ray_x = undistorted_rays(first_x, block_columns() + x);
            if (beam->distorted) {
                ray_x = load_floats(&beam->distorted_rays[0][ray_index(x, y)]);
                ray_y = load_floats(&beam->distorted_rays[1][ray_index(x, y)]);
            }
            cast_packet(beam, transform, triangle, projected, x, y, ray_x, ray_y);
        }
    }
}

static bool is_edge_on(const zt_frame_constants *constants, const zt_instance_transform *transform,
                       const zt_cluster *cluster, int triangle) {
    float positions[9];
    zt_cluster_triangle(cluster, triangle, positions);
    double to_camera[12];
    zt_mesh_to_camera(constants, transform->instance, to_camera);
    return zt_is_edge_on(constants->pose, to_camera, positions);
}

void PER_ISA(cast_at_large)(zt_beam *beam, const zt_instance_transform *transform,
                            const cluster_visit *visit, const cluster_vertices *vertices,
                            int triangle, zt_rectangle pixels) {
    const zt_cluster *cluster = &visit->cluster;
    const int corners[3] = {zt_cluster_corner(cluster, triangle, 0),
                            zt_cluster_corner(cluster, triangle, 1),
                            zt_cluster_corner(cluster, triangle, 2)};
    const bool perspective = beam->camera->view.perspective;
    large_triangle large = {
        .packed_id = lane_int(pack_ids(transform, ints((int32_t)cluster->ids[triangle])), 0)};
    if (!load_corners(vertices, corners, perspective, &large))
        return;
    if (perspective && (!large.projected || large.greatest_z > 64 * large.least_z) &&
        is_edge_on(beam->camera->constants, transform, cluster, triangle))
        return;
    edge_bounds bounds;
    const bool wide = !beam->distorted && pixels.right - pixels.left > WIDEST_UNCLIPPED;
    const int winding = wide || !large.projected ? bound_edges(beam, &large, &bounds) : 0;
    if (winding && !(winding > 0 ? transform->keeps_clockwise : transform->keeps_counter_clockwise))
        return;
    const edge_bounds *clipping = wide && winding ? &bounds : NULL;
    if (clipping)
        pixels = clip_to_edges(clipping, pixels);
    const int32_t nearest_key =
        lane_int(nearest_keys(beam, floats(large.least_z), floats(large.greatest_z)), 0);
    if (pixels.left == pixels.right || is_hidden(beam, pixels, nearest_key))
        return;
    find_plane(transform, visit, corners, perspective, &large);
    if (large.projected) {
        cast_packets(beam, transform, &large, true, pixels, clipping);
        return;
    }
    /* A ray's line that meets the triangle behind the eye sees the other winding. */
    zt_instance_transform ahead = *transform;
    ahead.keeps_clockwise &= winding >= 0;
    ahead.keeps_counter_clockwise &= winding <= 0;
    large.uncertain_side = !winding;
    cast_packets(beam, &ahead, &large, false, pixels, clipping);
}
