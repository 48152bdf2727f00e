/* Draws a cluster that may have large triangles, or some that need clipping. */
#include "simd/kernels/raster/cluster.h"
#include "simd/kernels/raster/large_setup.h"

typedef struct vertex_tables {
    _Alignas(64) int64_t positions[ZT_CLUSTER_VERTICES]; /* snapped x and y */
    float screen_z[ZT_CLUSTER_VERTICES];                 /* negative for one that is not inside */
    uint8_t corners[3][ZT_CLUSTER_TRIANGLES];
} vertex_tables;

/* A vertex that is inside needs no clipping, and its outcode comes from where it has snapped to. */
LANE_INLINE vint snapped_outcodes(const zt_scissor *scissor, screen_points p) {
    const pixel_boxes pixels = sampled_pixels(scissor, (pixel_boxes){p.x, p.y, p.x, p.y});
    const zt_rectangle *region = &scissor->pixels;
    return shift_right_unsigned(pixels.right - (region->left + 1), 31) |
           shift_right_unsigned(pixels.bottom - (region->top + 1), 31) << 1 |
           shift_right_unsigned((region->right - 1) - pixels.left, 31) << 2 |
           shift_right_unsigned((region->bottom - 1) - pixels.top, 31) << 3;
}

enum { NOT_INSIDE = 64 };

/* For clusters that reach past the near or far plane or the guard band. Clipping moves corners a
 * little, so these outcodes leave a pixel to spare. */
static void find_outcodes(const zt_culler *culler, const zt_instance_transform *transform,
                          const zt_cluster *cluster, const vertex_tables *tables,
                          vpair codes[PAIR_VECTORS]) {
    const frustum bounds = scissor_frustum(&culler->scissor, transform->error);
    for (int first = 0; first < loop_end(cluster->vertex_count); first += LANES)
        codes[first / LANES] = bits_pair(
            outcodes(&culler->view, &bounds, transform_vertices(transform, cluster, first)) |
            (load_ints(tables->screen_z + first) >> 31 & NOT_INSIDE));
}

/* Returns the triangles that do not have all three corners past one plane of the tile's frustum.
 * `to_clip` gets those that have a corner which is not inside. */
LANE_INLINE uint32_t transform_and_cull(const zt_culler *culler,
                                        const zt_instance_transform *transform,
                                        const zt_cluster *cluster, vertex_tables *tables,
                                        uint32_t *to_clip) {
    const zt_instance_transform own_transform = *transform;
    const zt_culler own = *culler;
    vpair codes[PAIR_VECTORS];
    uint32_t inside = 0;
    UNROLLED_FOR (int first = 0; first < loop_end(cluster->vertex_count); first += LANES) {
        const screen_points p = to_screen(&own.view, &own_transform,
                                          transform_vertices(&own_transform, cluster, first));
        store_double_words(tables->positions + first, p.x, p.y);
        store_floats(tables->screen_z + first, select_floats(p.inside, p.screen_z, floats(-1)));
        codes[first / LANES] = bits_pair(snapped_outcodes(&own.scissor, p));
        inside |= mask_bits(p.inside) << first;
    }
    if (~inside & first_bits(cluster->vertex_count))
        find_outcodes(culler, transform, cluster, tables, codes);
    byte_table table, unused;
    split_pairs(codes, cluster->vertex_count, LOW_BYTE, &table, &unused);
    uint32_t reaching = 0, unclipped = 0;
    for (int first = 0; first < loop_end(cluster->triangle_count); first += BYTE_LANES) {
        vbytes c[3];
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            store_byte_lanes(tables->corners[k] + first, corner_numbers(cluster, k, first));
            c[k] = look_up_bytes(&table, corner_numbers(cluster, k, first));
        }
        reaching |= zero_bytes(c[0] & c[1] & c[2] & (NOT_INSIDE - 1)) << first;
        unclipped |= zero_bytes((c[0] | c[1] | c[2]) & NOT_INSIDE) << first;
    }
    *to_clip = ~unclipped;
    return reaching & first_bits(cluster->triangle_count);
}

/* Triangles with an edge that has all of the samples in their box outside it. As in sure_windings,
 * the products are of exact factors, and so compare rightly if they compare unequal. */
static unsigned beside_box(const zt_scissor *scissor, const screen_points p[3], pixel_boxes box) {
    const vint left = box.left * ZT_SUBPIXELS + (ZT_SUBPIXELS - 1 - scissor->to_end_x);
    const vint top = box.top * ZT_SUBPIXELS + (ZT_SUBPIXELS - 1 - scissor->to_end_y);
    const vint right = box.right * ZT_SUBPIXELS - (1 + scissor->to_first_x);
    const vint bottom = box.bottom * ZT_SUBPIXELS - (1 + scissor->to_first_y);
    const windings wound = sure_windings(p);
    vmask beside = less_ints(ints(0), ints(0));
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const vint run = p[(k + 1) % 3].x - p[k].x, rise = p[(k + 1) % 3].y - p[k].y;
        const vint inward_x = select_ints(wound.clockwise, -rise, rise),
                   inward_y = select_ints(wound.clockwise, run, -run);
        const vint x = select_ints(less_ints(inward_x, ints(0)), left, right);
        const vint y = select_ints(less_ints(inward_y, ints(0)), top, bottom);
        beside |= less_floats(to_floats(inward_x) * to_floats(x - p[k].x),
                              to_floats(inward_y) * to_floats(p[k].y - y));
    }
    return mask_bits(beside & (wound.clockwise | wound.counter_clockwise));
}

/* The stream front end asks this of each triangle that needs clipping, so this one must too. */
static bool worth_clipping(const zt_view *view, const zt_instance_transform *transform,
                           const float positions[9]) {
    view_points corners[3];
    UNROLLED_FOR (int k = 0; k < 3; k++)
        corners[k] = to_view(transform, floats(positions[3 * k]), floats(positions[3 * k + 1]),
                             floats(positions[3 * k + 2]));
    return may_reach_image(view, corners, 1);
}

static void clip(const zt_tile_context *context, const zt_instance_transform *transform,
                 const zt_cluster *cluster, const vertex_tables *tables, int triangle,
                 int32_t packed_id, zt_triangle_fan *fan) {
    zt_projected_triangle projected = {.packed_id = packed_id};
    zt_cluster_triangle(cluster, triangle, projected.positions);
    for (int k = 0; k < 3; k++) {
        const int vertex = zt_cluster_corner(cluster, triangle, k);
        projected.x[k] = (int32_t)tables->positions[vertex];
        projected.y[k] = (int32_t)(tables->positions[vertex] >> 32);
        projected.inside[k] = tables->screen_z[vertex] > 0;
    }
    fan->count = 0;
    fan->outcome = ZT_OUTCOME_OUTSIDE;
    if (worth_clipping(&context->culler.view, transform, projected.positions))
        zt_set_up_clipped(context->culler.constants, &context->image, transform, &projected, fan);
}

static zt_outcome draw_clipped(zt_tile_context *context, const zt_instance_transform *transform,
                               const zt_cluster *cluster, const vertex_tables *tables,
                               int triangle) {
    const zt_culler *culler = &context->culler;
    const int32_t packed_id =
        lane_int(pack_ids(transform, ints((int32_t)cluster->ids[triangle])), 0);
    const uint32_t entry = (uint32_t)packed_id * 0x9E3779B1U >> (32 - ZT_KEPT_FAN_BITS);
    zt_triangle_fan *fan = &context->kept.fans[entry];
    if (context->kept.packed_ids[entry] != packed_id)
        clip(context, transform, cluster, tables, triangle, packed_id, fan);
    context->kept.packed_ids[entry] = packed_id;
    if (RARELY(culler->counts))
        culler->counts->clipped += fan->count != 0;
    zt_outcome outcome = fan->count ? ZT_OUTCOME_NO_SAMPLE : fan->outcome;
    for (int i = 0; i < fan->count; i++) {
        const zt_outcome drawn = PER_ISA(draw_large)(context, &fan->triangles[i]);
        outcome = drawn > outcome ? drawn : outcome;
    }
    return outcome;
}

/* The corners of the listed triangles. */
LANE_INLINE void fetch_positions(const vertex_tables *tables, const int32_t *list,
                                 screen_points p[3]) {
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const void *from[LANES];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            from[lane] = &tables->positions[tables->corners[k][(uint32_t)list[lane]]];
        load_double_words(from, &p[k].x, &p[k].y);
    }
}

/* Their screen z, and the triangles' packed ids. */
LANE_INLINE vint fetch_the_rest(const zt_instance_transform *transform, const zt_cluster *cluster,
                                const vertex_tables *tables, const int32_t *list,
                                screen_points p[3]) {
    const void *from[LANES];
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            from[lane] = &tables->screen_z[tables->corners[k][(uint32_t)list[lane]]];
        p[k].screen_z = bits_float(load_words(from));
    }
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        from[lane] = &cluster->ids[(uint32_t)list[lane]];
    return pack_ids(transform, load_words(from));
}

/* Some of a cluster's triangles, by their places in it. */
typedef struct triangle_list {
    int32_t triangles[ZT_CLUSTER_TRIANGLES + LANES];
    int count;
} triangle_list;

LANE_INLINE void append_triangles(triangle_list *list, vint triangles, unsigned lanes) {
    store_packed(list->triangles + list->count, packer(lanes), triangles);
    list->count += count_bits(lanes);
}

/* So that the last vector fetches something. */
LANE_INLINE void pad(triangle_list *list) { store_ints(list->triangles + list->count, ints(0)); }

/* Culls triangles that need no clipping, and parts the compact ones from the large. */
static void sort_by_size(const zt_culler *culler, const zt_instance_transform *transform,
                         const vertex_tables *tables, const triangle_list *all,
                         triangle_list *compact, triangle_list *large) {
    for (int at = 0; at < all->count; at += LANES) {
        screen_points p[3];
        fetch_positions(tables, all->triangles + at, p);
        const survivors kept =
            cull_triangles(culler, transform, p, mask_bits(first_lanes(all->count - at)));
        const unsigned touching =
            kept.large ? kept.large & ~beside_box(&culler->scissor, p, kept.pixels) : 0;
        if (RARELY(culler->counts))
            count_outcome(culler->counts, ZT_OUTCOME_NO_SAMPLE, kept.large & ~touching);
        append_triangles(compact, load_ints(all->triangles + at), kept.compact);
        append_triangles(large, load_ints(all->triangles + at), touching);
    }
}

static void queue_compact(zt_tile_context *context, const zt_instance_transform *transform,
                          const zt_cluster *cluster, const vertex_tables *tables,
                          const int32_t *list, int count) {
    screen_points p[3];
    fetch_positions(tables, list, p);
    compact_triangles t = {.packed_ids = fetch_the_rest(transform, cluster, tables, list, p)};
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        t.corners[k] = wrap_pairs(subtract_pairs(make_pairs(p[k].x, p[k].y), tile_shift(context)));
        t.screen_z[k] = p[k].screen_z;
    }
    const pair_scissor scissor = scissor_of_all_planes(context);
    queue_by_size(context, &t,
                  classify(context, &scissor, bounds_of(t.corners), mask_bits(first_lanes(count))));
}

static void draw_unclipped(zt_tile_context *context, const zt_instance_transform *transform,
                           const zt_cluster *cluster, const vertex_tables *tables,
                           const int32_t *list, int count) {
    zt_counts *counts = context->culler.counts;
    screen_points p[3];
    fetch_positions(tables, list, p);
    const vint packed_ids = fetch_the_rest(transform, cluster, tables, list, p);
    large_triangles t;
    unsigned slivers;
    const unsigned kept = set_up_large(&context->image, transform, p, packed_ids,
                                       mask_bits(first_lanes(count)), counts, &t, &slivers);
    const unsigned alpha =
        RARELY(context->planes->tile.alpha_modes) ? alpha_lanes(context, packed_ids, kept) : 0;
    slivers &= kept & ~alpha;
    if (slivers)
        queue_slivers(context, &t, slivers);
    if (RARELY(counts))
        count_outcome(counts, ZT_OUTCOME_LARGE, slivers);
    if (kept == slivers)
        return;
    zt_large_triangle triangles[LANES];
    store_large(&t, triangles);
    for (unsigned rest = kept ^ slivers; rest; rest &= rest - 1) {
        const zt_outcome outcome =
            PER_ISA(draw_by_cells)(context, &triangles[lowest_bit(rest)], alpha & rest & -rest);
        if (RARELY(counts))
            counts->outcomes[outcome]++;
    }
}

void PER_ISA(draw_any_cluster)(zt_tile_context *context, const zt_instance_transform *transform,
                               const zt_cluster *cluster) {
    zt_counts *counts = context->culler.counts;
    vertex_tables tables;
    uint32_t to_clip;
    const uint32_t reaching =
        transform_and_cull(&context->culler, transform, cluster, &tables, &to_clip);
    if (RARELY(counts)) {
        counts->clusters++;
        counts->outcomes[ZT_OUTCOME_OUTSIDE] +=
            (uint64_t)(cluster->triangle_count - __builtin_popcount(reaching));
    }
    if (!reaching)
        return;
    triangle_list unclipped, compact, large;
    unclipped.count = list_triangles(unclipped.triangles, 0, reaching & ~to_clip, 0);
    compact.count = large.count = 0;
    pad(&unclipped);
    sort_by_size(&context->culler, transform, &tables, &unclipped, &compact, &large);
    pad(&compact);
    pad(&large);
    for (uint32_t rest = reaching & to_clip; rest; rest &= rest - 1) {
        const zt_outcome outcome =
            draw_clipped(context, transform, cluster, &tables, lowest_bit(rest));
        if (RARELY(counts))
            counts->outcomes[outcome]++;
    }
    for (int at = 0; at < large.count; at += LANES)
        draw_unclipped(context, transform, cluster, &tables, large.triangles + at,
                       large.count - at);
    for (int at = 0; at < compact.count; at += LANES)
        queue_compact(context, transform, cluster, &tables, compact.triangles + at,
                      compact.count - at);
}
