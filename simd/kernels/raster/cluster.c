/* Draws a cluster into a tile: each vertex is transformed once, and triangles look theirs up. */
#include "simd/kernels/raster/cull.h"
#include "simd/kernels/raster/queue.h"

typedef struct cluster_input {
    const zt_placement *placement;
    const zt_cluster *cluster;
    int vertex_count, triangle_count;
} cluster_input;

typedef struct vertex_table {
    _Alignas(64) int32_t values[ZT_CLUSTER_VERTICES];
} vertex_table;

LANE_INLINE view_points transform_vertices(const cluster_input *in, int first) {
    const float *x = in->cluster->positions + first;
    return to_view(in->placement, load_floats(x), load_floats(x + in->vertex_count),
                   load_floats(x + 2 * in->vertex_count));
}

LANE_INLINE vint corner_values(const cluster_input *in, const vertex_table *table, int first,
                               int k) {
    return look_up(table->values, in->vertex_count, in->cluster->corners[k] + first);
}

LANE_INLINE unsigned present_lanes(const cluster_input *in, int first) {
    return mask_bits(first_lanes(in->triangle_count - first));
}

LANE_INLINE vint tags_of(const cluster_input *in, int first) {
    return in->placement->first_tag - load_ints(in->cluster->ids + first);
}

/* The usual case, where all positions fit pairs and nothing needs clipping. */
LANE_INLINE void draw_compact_cluster(zt_canvas *canvas, const cluster_input *in) {
    vertex_table corners, levels;
    const vpair shift = tile_shift(canvas);
    for (int first = 0; first < in->vertex_count; first += LANES) {
        const screen_points p = to_screen(&canvas->sink.view, transform_vertices(in, first));
        store_ints(corners.values + first, pair_bits(subtract_pairs(make_pairs(p.x, p.y), shift)));
        store_floats(levels.values + first, p.level);
    }
    const pair_boxes region = region_box(canvas);
    for (int first = 0; first < in->triangle_count; first += LANES) {
        compact_triangles t;
        UNROLLED for (int k = 0; k < 3; k++) t.corners[k] =
            bits_pair(corner_values(in, &corners, first, k));
        const pair_boxes box = covered_box(region, t.corners);
        unsigned lanes = sampled_lanes(box, present_lanes(in, first), canvas->sink.tally);
        if (LANES == 1 && !lanes)
            continue;
        lanes = cull_compact(in->placement, t.corners, lanes, canvas->sink.tally);
        if (!lanes)
            continue;
        UNROLLED for (int k = 0; k < 3; k++) t.levels[k] =
            bits_float(corner_values(in, &levels, first, k));
        t.tags = tags_of(in, first);
        queue_by_size(canvas, &t, box, lanes);
    }
}

typedef struct vertex_tables {
    vertex_table x, y;
    vertex_table levels; /* negative for a vertex that is not inside */
    vertex_table view_x, view_y, depth;
} vertex_tables;

/* Of triangles that need clipping, those that may reach the tile. */
static unsigned may_reach_tile(const zt_sink *sink, const cluster_input *in,
                               const vertex_tables *tables, int first, unsigned wanted) {
    view_points corners[3];
    UNROLLED for (int k = 0; k < 3; k++) corners[k] =
        (view_points){bits_float(corner_values(in, &tables->view_x, first, k)),
                      bits_float(corner_values(in, &tables->view_y, first, k)),
                      bits_float(corner_values(in, &tables->depth, first, k))};
    const frustum bounds = window_frustum(&sink->window, in->placement->error);
    const unsigned kept = may_reach_image(&sink->view, corners, wanted) &
                          ~mask_bits(outside_frustum(&sink->view, &bounds, corners));
    if (sink->tally)
        count_fate(sink->tally, ZT_FATE_OUTSIDE, wanted & ~kept);
    return kept;
}

static void hand_over(zt_sink *sink, const cluster_input *in, int first, const screen_triangles *spilled,
                      unsigned lanes) {
    const zt_cluster *cluster = in->cluster;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        zt_stray stray;
        read_stray(spilled, lane, &stray);
        UNROLLED for (int k = 0; k < 3; k++) UNROLLED for (int axis = 0; axis < 3; axis++)
            stray.positions[k][axis] =
            cluster->positions[axis * in->vertex_count + cluster->corners[k][first + lane]];
        stray.tag = in->placement->first_tag - (int32_t)cluster->ids[first + lane];
        stray.rank = 0;
        sink->take(sink, in->placement, &stray);
    }
}

static __attribute__((noinline)) void draw_any_cluster(zt_canvas *canvas, const cluster_input *in) {
    zt_sink *sink = &canvas->sink;
    vertex_tables tables;
    for (int first = 0; first < in->vertex_count; first += LANES) {
        const view_points v = transform_vertices(in, first);
        const screen_points p = to_screen(&sink->view, v);
        store_ints(tables.x.values + first, p.x);
        store_ints(tables.y.values + first, p.y);
        store_floats(tables.levels.values + first, select_floats(p.inside, p.level, floats(-1)));
        store_floats(tables.view_x.values + first, v.x);
        store_floats(tables.view_y.values + first, v.y);
        store_floats(tables.depth.values + first, v.depth);
    }
    for (int first = 0; first < in->triangle_count; first += LANES) {
        screen_points p[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            const vint level = corner_values(in, &tables.levels, first, k);
            p[k] = (screen_points){corner_values(in, &tables.x, first, k),
                                   corner_values(in, &tables.y, first, k), bits_float(level),
                                   less_ints(ints(0), level)};
        }
        const unsigned wanted = present_lanes(in, first);
        const unsigned inside = mask_bits(p[0].inside & p[1].inside & p[2].inside);
        const survivors left = cull_triangles(sink, in->placement, p, wanted & inside);
        if (left.compact) {
            compact_triangles t = {.levels = {p[0].level, p[1].level, p[2].level},
                                   .tags = tags_of(in, first)};
            UNROLLED for (int k = 0; k < 3; k++) t.corners[k] =
                wrap_pairs(subtract_pairs(left.corners[k], tile_shift(canvas)));
            queue_by_size(canvas, &t, covered_box(region_box(canvas), t.corners), left.compact);
        }
        unsigned strays = left.large;
        if (wanted & ~inside)
            strays |= may_reach_tile(sink, in, &tables, first, wanted & ~inside);
        if (strays) {
            screen_triangles spilled;
            store_triangles(p, &spilled);
            hand_over(sink, in, first, &spilled, strays);
        }
    }
}

void PER_ISA(draw_cluster)(zt_canvas *canvas, const zt_placement *placement,
                           const zt_cluster *cluster, int vertex_count, int triangle_count,
                           bool compact) {
    const cluster_input in = {placement, cluster, vertex_count, triangle_count};
    if (RARELY(canvas->sink.tally))
        canvas->sink.tally->clusters++;
    if (compact)
        draw_compact_cluster(canvas, &in);
    else
        draw_any_cluster(canvas, &in);
}
