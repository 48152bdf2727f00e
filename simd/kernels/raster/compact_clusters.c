/* Draws a batch of clusters whose triangles are all compact, which is the usual case. Each step is
 * a loop over the whole batch with hardly a branch in it, so that long chains of arithmetic
 * overlap.
 */
#include "simd/kernels/raster/byte_cull.h"

enum { BATCH_TRIANGLES = CLUSTER_BATCH * ZT_CLUSTER_TRIANGLES };

_Static_assert(CLUSTER_BATCH *ZT_CLUSTER_VERTICES <= 256, "a byte numbers the batch's vertices");

/* The clusters of a batch, one after another, each taking 32 places in every array. */
typedef struct cluster_batch {
    _Alignas(64) vpair positions[CLUSTER_BATCH][PAIR_VECTORS];
#if ZT_LANES == 16
    vint screen_z[CLUSTER_BATCH][PAIR_VECTORS];
#else
    int64_t vertices[BATCH_TRIANGLES];   /* each a position again, and its screen z */
    uint8_t corners[3][BATCH_TRIANGLES]; /* numbers in `vertices` */
    uint32_t ids[BATCH_TRIANGLES + 1];
#endif
    zt_cluster clusters[CLUSTER_BATCH];
    const uint8_t *upcoming[CLUSTER_BATCH]; /* the memory of the next batch's clusters */
} cluster_batch;

/* A core can wait for only so many cache lines, and further prefetches stall it. So each of three
 * steps asks for a third of the next batch, and memory is kept busy throughout. */
LANE_INLINE void prefetch_third(const cluster_batch *batch, int cluster, int third) {
    prefetch_lines(batch->upcoming[cluster] + third * (CLUSTER_LINES / 3) * 64, CLUSTER_LINES / 3);
}

/* The bits of a screen z. Those from a damaged shape are made a positive number too, since samples
 * are compared as floating-point numbers and must not be NaN. */
LANE_INLINE vint as_positive(vfloat screen_z) {
    return min_ints(max_ints(float_bits(screen_z), float_bits(floats(FLT_MIN))),
                    float_bits(floats(FLT_MAX)));
}

LANE_INLINE void transform_clusters(const zt_tile_context *context, bool perspective,
                                    zt_instance_transform transform, const zt_hierarchy *hierarchy,
                                    const uint32_t *offsets, int count, int known,
                                    cluster_batch *batch) {
    const zt_view view = {.perspective = perspective};
    const vpair shift = tile_shift(context);
    for (int i = 0; i < count; i++) {
        batch->clusters[i] = zt_cluster_at(hierarchy, offsets[i]);
        batch->upcoming[i] =
            zt_cluster_memory(hierarchy, offsets[count + i < known ? count + i : i]);
    }
    view_points points[CLUSTER_BATCH][PAIR_VECTORS];
    for (int i = 0; i < count; i++) {
        prefetch_third(batch, i, 0);
        const zt_cluster cluster = batch->clusters[i];
        UNROLLED_FOR (int first = 0; first < loop_end(cluster.vertex_count); first += LANES)
            points[i][first / LANES] = transform_vertices(&transform, &cluster, first);
    }
    for (int i = 0; i < count; i++) {
        prefetch_third(batch, i, 1);
        UNROLLED_FOR (int first = 0; first < loop_end(batch->clusters[i].vertex_count);
                      first += LANES) {
            const screen_points p = to_screen(&view, &transform, points[i][first / LANES]);
            const vpair position = wrap_pairs(subtract_pairs(make_pairs(p.x, p.y), shift));
            batch->positions[i][first / LANES] = position;
#if ZT_LANES == 16
            batch->screen_z[i][first / LANES] = as_positive(p.screen_z);
#else
            store_double_words(batch->vertices + i * ZT_CLUSTER_VERTICES + first,
                               pair_bits(position), as_positive(p.screen_z));
#endif
        }
    }
}

/* Adds a bit for each triangle of each cluster that may cover a sample of one plane. */
LANE_INLINE void find_sampled(const zt_tile_context *context, int plane,
                              const zt_instance_transform *transform, const cluster_batch *batch,
                              int count, uint32_t sampled[CLUSTER_BATCH]) {
    const pair_scissor scissor = scissor_of_plane(context, plane);
#if ZT_LANES == 8
    enum { WORTH_TESTING = 5 }; /* triangles with one sample, for each cluster */
    const zt_rectangle region =
        zt_moved(context->culler.scissor.pixels, -TILE_CENTRE, -TILE_CENTRE);
    sampled_boxes boxes[CLUSTER_BATCH];
    int to_test = 0;
    for (int i = 0; i < count; i++) {
        prefetch_third(batch, i, 2);
        sample_boxes(&batch->clusters[i], batch->positions[i], scissor.to_first, region, &boxes[i]);
        to_test += __builtin_popcount(boxes[i].one);
    }
    for (int i = 0; i < count && to_test >= WORTH_TESTING * count; i++)
        boxes[i].some &= ~missing_their_sample(&batch->clusters[i], batch->positions[i],
                                               scissor.to_first, &boxes[i], transform);
    for (int i = 0; i < count; i++)
        sampled[i] |= boxes[i].some;
#else
    (void)transform;
    for (int i = 0; i < count; i++) {
        prefetch_third(batch, i, 2);
        sampled[i] |= sampled_triangles(&batch->clusters[i], batch->positions[i], &scissor);
    }
#endif
}

/* fetch_sampled gathers those triangles into full vectors, and returns how many there are. */
#if ZT_LANES == 16

/* Two registers hold a whole cluster, so one instruction looks up a corner of 16 triangles. It is
 * quicker to do that for all of them than to fetch the chosen ones singly. */
LANE_INLINE int fetch_sampled(cluster_batch *batch, int count, const uint32_t *sampled,
                              const zt_instance_transform *transform, compact_triangles *fetched) {
    int32_t words[7][BATCH_TRIANGLES + LANES];
    int listed = 0;
    for (int i = 0; i < count; i++)
        UNROLLED_FOR (int first = 0; first < ZT_CLUSTER_TRIANGLES; first += LANES) {
            const zt_cluster *cluster = &batch->clusters[i];
            const unsigned lanes = sampled[i] >> first & ALL_LANES;
            UNROLLED_FOR (int k = 0; k < 3; k++) {
                const vint corners =
                    load_bytes(cluster->corners + k * cluster->triangle_count + first);
                store_packed(words[k] + listed, packer(lanes),
                             look_up_32(batch->positions[i], corners));
                store_packed(words[3 + k] + listed, packer(lanes),
                             look_up_32(batch->screen_z[i], corners));
            }
            store_packed(words[6] + listed, packer(lanes), load_ints(cluster->ids + first));
            listed += count_bits(lanes);
        }
    for (int at = 0; at < listed; at += LANES, fetched++) {
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            fetched->corners[k] = bits_pair(load_ints(words[k] + at));
            fetched->screen_z[k] = load_floats(words[3 + k] + at);
        }
        fetched->packed_ids = pack_ids(transform, load_ints(words[6] + at));
    }
    return listed;
}

#else

LANE_INLINE compact_triangles fetch_triangles(const cluster_batch *batch, const int32_t *list,
                                              const zt_instance_transform *transform) {
    compact_triangles t;
    const void *from[LANES];
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            from[lane] = &batch->vertices[batch->corners[k][(uint32_t)list[lane]]];
        vint position, screen_z;
        load_double_words(from, &position, &screen_z);
        t.corners[k] = bits_pair(position);
        t.screen_z[k] = bits_float(screen_z);
    }
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        from[lane] = &batch->ids[(uint32_t)list[lane]];
    t.packed_ids = pack_ids(transform, load_words(from));
    return t;
}

LANE_INLINE int fetch_sampled(cluster_batch *batch, int count, const uint32_t *sampled,
                              const zt_instance_transform *transform, compact_triangles *fetched) {
    int32_t list[BATCH_TRIANGLES + LANES]; /* of places in the batch */
    int listed = 0;
    for (int i = 0; i < count; i++) {
        const zt_cluster cluster = batch->clusters[i];
        const int start = i * ZT_CLUSTER_TRIANGLES;
        listed = list_triangles(list, listed, sampled[i], start);
        UNROLLED_FOR (int first = 0; first < loop_end(cluster.triangle_count); first += BYTE_LANES)
            UNROLLED_FOR (int k = 0; k < 3; k++)
                store_byte_lanes(batch->corners[k] + start + first,
                                 corner_numbers(&cluster, k, first) + (uint8_t)start);
        UNROLLED_FOR (int first = 0; first < loop_end(cluster.triangle_count); first += LANES)
            store_ints(batch->ids + start + first, load_ints(cluster.ids + first));
    }
    store_ints(list + listed, ints(0)); /* so that the last vector fetches something */
    for (int at = 0; at < listed; at += LANES)
        *fetched++ = fetch_triangles(batch, list + at, transform);
    return listed;
}

#endif

/* Every listed triangle is compact and has a sample in its box, unless the shape is damaged. What
 * follows relies on both to stay within the tile. */
LANE_INLINE vmask is_sound(const pair_scissor *scissor, pair_boxes bounds) {
    enum { TOO_MANY = ZT_COMPACT_EXTENT / ZT_SUBPIXELS + 2 };
    const pair_boxes box = covered_box(scissor, bounds);
    const vpair size = subtract_pairs(pixels_of(bounds.end, scissor->to_end),
                                      pixels_of(bounds.first, scissor->to_first));
    return both_less(box.first, box.end) & both_less(size, pairs(TOO_MANY, TOO_MANY));
}

void PER_ISA(draw_compact_clusters)(zt_tile_context *context,
                                    const zt_instance_transform *transform,
                                    const zt_hierarchy *hierarchy, const uint32_t *offsets,
                                    int count, int known) {
    cluster_batch batch;
#ifdef __clang_analyzer__ /* which cannot see that each step reads only what the last one wrote */
    memset(&batch, 0, sizeof batch);
#endif
    if (context->culler.view.perspective)
        transform_clusters(context, true, *transform, hierarchy, offsets, count, known, &batch);
    else
        transform_clusters(context, false, *transform, hierarchy, offsets, count, known, &batch);

    uint32_t sampled[CLUSTER_BATCH] = {0};
    compact_triangles fetched[BATCH_TRIANGLES / LANES];
    for (int plane = 0; plane < context->plane_count; plane++)
        find_sampled(context, plane, transform, &batch, count, sampled);
    const int listed = fetch_sampled(&batch, count, sampled, transform, fetched);

    zt_counts *const counts = context->culler.counts;
    const pair_scissor scissor = scissor_of_all_planes(context);
    size_classes classes[BATCH_TRIANGLES / LANES];
    const int vectors = (listed + LANES - 1) / LANES;
    for (int i = 0; i < vectors; i++) {
        const pair_boxes bounds = bounds_of(fetched[i].corners);
        const vmask wanted = first_lanes(listed - i * LANES) & is_sound(&scissor, bounds);
        classes[i] =
            classify(context, &scissor, bounds,
                     cull_compact(transform, fetched[i].corners, mask_bits(wanted), counts));
    }
    for (int i = 0; i < vectors; i++)
        queue_by_size(context, &fetched[i], classes[i]);
    if (RARELY(counts)) {
        counts->clusters += (uint64_t)count;
        counts->outcomes[ZT_OUTCOME_NO_SAMPLE] -= (uint64_t)listed;
        for (int i = 0; i < count; i++)
            counts->outcomes[ZT_OUTCOME_NO_SAMPLE] += (uint64_t)batch.clusters[i].triangle_count;
    }
}
