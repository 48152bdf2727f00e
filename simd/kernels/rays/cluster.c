/* Casts a beam at a cluster, whose vertices are transformed once for all the rays. Small triangles
 * go a triangle to a lane, each through the few rays in its own rectangle. Large ones are taken one
 * by one, with a ray to a lane (large.c). */
#include "simd/kernels/raster/transform.h"
#include "simd/kernels/rays/hit.h"

#include <float.h>

/* A triangle narrower than this each way is small. The two kinds round depth differently, so the
 * kind depends on the triangle alone and never on the beam. */
#define SMALL_SIZE (5.0f * ZT_SUBPIXELS)

/* A vertex's outcode has a bit for each side of the beam that it lies beyond, and these two. */
enum { TOO_NEAR = 16, HOMOGENEOUS = 32 };

/* Returns whether all of them could be projected. */
LANE_INLINE bool project_vertices(const zt_beam *beam, const zt_instance_transform *transform,
                                  const cluster_visit *visit, cluster_vertices *vertices) {
    const int count = visit->cluster.vertex_count;
    const float *from = visit->cluster.positions;
    unsigned homogeneous = 0;
    for (int i = 0; i < count; i += LANES) {
        const vfloat positions[3] = {load_floats(from + i), load_floats(from + count + i),
                                     load_floats(from + 2 * count + i)};
        /* Lanes past the end hold any bits at all, and subnormal ones would be slow. */
        const vmask in_use = first_lanes(count - i);
        vfloat clean[3];
        UNROLLED_FOR (int k = 0; k < 3; k++)
            clean[k] = select_floats(in_use, positions[k], floats(0));
        const view_points point = to_view(transform, clean[0], clean[1], clean[2]);
        const vfloat in_view[3] = {point.x, point.y, point.depth};
        vfloat x = in_view[0], y = in_view[1], screen_z = in_view[2];
        if (beam->camera->view.perspective) {
            screen_z = 1 / screen_z;
            x *= screen_z;
            y *= screen_z;
        }
        const float least = beam->camera->view.perspective ? 0 : -INFINITY;
        const vmask projected = less_floats(abs_floats(x) + abs_floats(y), floats(MOST_PROJECTED)) &
                                less_floats(floats(least), screen_z);
        homogeneous |= mask_bits(but_not(in_use, projected));
        UNROLLED_FOR (int k = 0; k < 3; k++)
            store_floats(vertices->view[k] + i, in_view[k]);
        store_floats(vertices->screen[0] + i, x);
        store_floats(vertices->screen[1] + i, y);
        store_floats(vertices->screen_z + i, select_floats(projected, screen_z, floats(NAN)));
    }
    return !homogeneous;
}

LANE_INLINE vint bit_where(vmask mask, int32_t bit) {
    return select_ints(mask, ints(bit), ints(0));
}

static void find_outcodes(const zt_beam *beam, const cluster_vertices *vertices, int count,
                          int32_t codes[ZT_CLUSTER_VERTICES]) {
    const zt_view *view = &beam->camera->view;
    for (int i = 0; i < count; i += LANES) {
        const vfloat depth = load_floats(vertices->view[2] + i);
        const vfloat screen_z = load_floats(vertices->screen_z + i);
        const vfloat weight = view->perspective ? depth : floats(1);
        vint code = bit_where(less_floats(depth, floats(view->near)), TOO_NEAR) |
                    (HOMOGENEOUS ^ bit_where(equal_floats(screen_z, screen_z), HOMOGENEOUS));
        for (int k = 0; k < 2; k++) {
            const float low = beam->bounds.low[k], high = beam->bounds.high[k];
            const vfloat coordinate = load_floats(vertices->view[k] + i);
            const vfloat rounding =
                (abs_floats(coordinate) + abs_floats(weight) * (fabsf(low) + fabsf(high))) *
                0x1p-20f;
            code |= bit_where(less_floats(coordinate + rounding, weight * low), 1 << k) |
                    bit_where(less_floats(weight * high, coordinate - rounding), 4 << k);
        }
        store_ints(codes + i, code);
    }
}

LANE_INLINE vint corner_ints(const cluster_visit *visit, const void *table, int corner, int first) {
    return look_up(table, visit->cluster.corners + corner * visit->cluster.triangle_count + first);
}

LANE_INLINE vfloat corner_floats(const cluster_visit *visit, const float *table, int corner,
                                 int first) {
    return bits_float(corner_ints(visit, table, corner, first));
}

LANE_INLINE vfloat least_of(const vfloat v[3]) { return min_floats(min_floats(v[0], v[1]), v[2]); }
LANE_INLINE vfloat greatest_of(const vfloat v[3]) {
    return max_floats(max_floats(v[0], v[1]), v[2]);
}

/* Casts at the triangles that have a homogeneous vertex, but for those whose outcodes share a bit.
 * Returns a bit for each such triangle. */
static uint32_t cast_at_homogeneous(zt_beam *beam, const zt_instance_transform *transform,
                                    const cluster_visit *visit, const cluster_vertices *vertices) {
    int32_t codes[ZT_CLUSTER_VERTICES] = {0};
    find_outcodes(beam, vertices, visit->cluster.vertex_count, codes);
    uint32_t homogeneous = 0, within = 0;
    for (int first = 0; first < visit->cluster.triangle_count; first += LANES) {
        const vint a = corner_ints(visit, codes, 0, first), b = corner_ints(visit, codes, 1, first);
        const vint c = corner_ints(visit, codes, 2, first);
        const vmask in_use = first_lanes(visit->cluster.triangle_count - first);
        homogeneous |= mask_bits(in_use & less_ints(ints(HOMOGENEOUS - 1), a | b | c)) << first;
        within |= mask_bits(equal_ints(a & b & c & ~HOMOGENEOUS, ints(0))) << first;
    }
    for (uint32_t rest = homogeneous & within; rest; rest &= rest - 1)
        PER_ISA(cast_at_large)(beam, transform, visit, vertices, lowest_bit(rest), visit->pixels);
    return homogeneous;
}

LANE_INLINE void merge_scattered(const zt_beam *beam, unsigned hits, hit_samples found) {
    int32_t offsets[LANES], keys[LANES], packed_ids[LANES];
    store_ints(offsets, found.y * ZT_TILE_STRIDE + found.x);
    store_ints(keys, keys_of(beam, found.screen_z));
    store_ints(packed_ids, found.packed_ids);
    for (int64_t *samples = beam->tile->samples; hits; hits &= hits - 1) {
        const int i = lowest_bit(hits);
        const int64_t sample = zt_make_sample(keys[i], packed_ids[i]), old = samples[offsets[i]];
        samples[offsets[i]] = sample > old ? sample : old;
    }
}

/* Each of the `wanted` lanes goes through its own rectangle of rays. */
LANE_INLINE void cast_at_small(const zt_beam *beam, const zt_instance_transform *transform,
                               const uint32_t *ids, const sheared *screen, const vfloat screen_z[3],
                               rectangles pixels, unsigned wanted) {
    const int32_t first_x = first_ray(beam, 0), first_y = first_ray(beam, 1);
    const vfloat lowest = least_of(screen_z), highest = greatest_of(screen_z);
    hit_samples found = {
        .x = pixels.low[0], .y = pixels.low[1], .packed_ids = pack_ids(transform, load_ints(ids))};
    do {
        vfloat ray_x = undistorted_rays(first_x, found.x),
               ray_y = undistorted_rays(first_y, found.y);
        if (beam->distorted) {
            ray_x = gather_floats(beam->distorted_rays[0], ray_indices(found.x, found.y));
            ray_y = gather_floats(beam->distorted_rays[1], ray_indices(found.x, found.y));
        }
        sheared at;
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            at.x[k] = screen->x[k] - ray_x;
            at.y[k] = screen->y[k] - ray_y;
        }
        vfloat edges[3];
        const unsigned hits = test_hits(transform, &at, wanted, NULL, edges);
        if (hits) {
            const vfloat share = 1 / (edges[0] + edges[1] + edges[2]);
            found.screen_z =
                clamp_floats(edges[0] * share * screen_z[0] + edges[1] * share * screen_z[1] +
                                 edges[2] * share * screen_z[2],
                             lowest, highest);
            merge_scattered(beam, keep_hits(beam, hits, found), found);
        }
        const vmask row_goes_on = less_ints(found.x + 1, pixels.high[0]);
        found.x = select_ints(row_goes_on, found.x + 1, pixels.low[0]);
        found.y = select_ints(row_goes_on, found.y, found.y + 1);
        wanted &= mask_bits(less_ints(found.y, pixels.high[1]));
    } while (wanted);
}

/* The lanes whose triangle surely shows the side that is culled. Shearing by a ray within the
 * triangle's rectangle moves each vertex by at most 2^-24 of that rectangle's sides. That changes
 * the signed area by a few times 2^-24 of the rectangle's area, which the margin outweighs. */
LANE_INLINE vmask culled_by_facing(const zt_instance_transform *transform, const sheared *at,
                                   vfloat box_area) {
    const vfloat area = (at->x[1] - at->x[0]) * (at->y[2] - at->y[0]) -
                        (at->y[1] - at->y[0]) * (at->x[2] - at->x[0]);
    return less_floats(box_area * 0x1p-19f, transform->keeps_clockwise ? -area : area);
}

/* The lanes whose triangle the whole beam misses. A hit needs three edge functions of one sign, so
 * there is none if one is negative all over the beam and another positive. Each is linear, and so
 * lies within a radius of its value at the beam's middle. */
LANE_INLINE vmask missed_by_beam(const zt_beam *beam, const sheared *screen) {
    const zt_ray_bounds *rays = &beam->bounds;
    const float width = rays->high[0] - rays->low[0], height = rays->high[1] - rays->low[1];
    vfloat x[3], y[3], least = floats(INFINITY), greatest = floats(-INFINITY);
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        x[k] = screen->x[k] - rays->low[0];
        y[k] = screen->y[k] - rays->low[1];
    }
    UNROLLED_FOR (int from = 0; from < 3; from++) {
        const int to = (from + 1) % 3;
        const vfloat across = (y[from] - y[to]) * (0.5f * width);
        const vfloat down = (x[to] - x[from]) * (0.5f * height);
        const vfloat middle = x[from] * y[to] - y[from] * x[to] + across + down;
        const vfloat rounding = (abs_floats(x[from]) + abs_floats(x[to]) + width) *
                                (abs_floats(y[from]) + abs_floats(y[to]) + height) * 0x1p-20f;
        const vfloat radius = abs_floats(across) + abs_floats(down) + rounding + FLT_MIN;
        least = min_floats(middle + radius, least);
        greatest = max_floats(middle - radius, greatest);
    }
    return less_floats(least, floats(0)) & less_floats(floats(0), greatest);
}

void PER_ISA(cast_at_cluster)(zt_beam *beam, const zt_instance_transform *transform,
                              const cluster_visit *visit) {
    cluster_vertices vertices;
    uint32_t remaining = UINT32_MAX >> (ZT_CLUSTER_TRIANGLES - visit->cluster.triangle_count);
    if (!project_vertices(beam, transform, visit, &vertices))
        remaining &= ~cast_at_homogeneous(beam, transform, visit, &vertices);
    for (int first = 0; first < visit->cluster.triangle_count; first += LANES) {
        sheared screen;
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            screen.x[k] = corner_floats(visit, vertices.screen[0], k, first);
            screen.y[k] = corner_floats(visit, vertices.screen[1], k, first);
        }
        const vfloat low[2] = {least_of(screen.x), least_of(screen.y)};
        const vfloat high[2] = {greatest_of(screen.x), greatest_of(screen.y)};
        const vfloat width = high[0] - low[0], height = high[1] - low[1];
        rectangles pixels;
        vmask met = pixels_within(beam, low, high, &pixels);
        if (!transform->keeps_clockwise || !transform->keeps_counter_clockwise)
            met = but_not(met, culled_by_facing(transform, &screen, width * height));
        const unsigned wanted = mask_bits(met) & remaining >> first;
        if (!wanted)
            continue;
        vfloat screen_z[3];
        UNROLLED_FOR (int k = 0; k < 3; k++)
            screen_z[k] = corner_floats(visit, vertices.screen_z, k, first);
        const unsigned small =
            wanted & mask_bits(less_floats(max_floats(width, height), floats(SMALL_SIZE)));
        if (small)
            cast_at_small(beam, transform, visit->cluster.ids + first, &screen, screen_z, pixels,
                          small);
        if (small == wanted)
            continue;
        const vint keys = nearest_keys(beam, least_of(screen_z), greatest_of(screen_z));
        const vmask missed =
            missed_by_beam(beam, &screen) | less_ints(keys, ints(beam->farthest_key));
        for (unsigned rest = wanted & ~small & ~mask_bits(missed); rest; rest &= rest - 1) {
            const int i = lowest_bit(rest);
            const zt_rectangle box = {lane_int(pixels.low[0], i), lane_int(pixels.low[1], i),
                                      lane_int(pixels.high[0], i), lane_int(pixels.high[1], i)};
            PER_ISA(cast_at_large)(beam, transform, visit, &vertices, first + i, box);
        }
    }
}
