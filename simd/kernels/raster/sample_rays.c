/* Finds the clusters worth opening where they are smaller than pixels.
 *
 * A cluster covers about a fifth of its box's rectangle on the screen, so going by rectangles opens
 * five clusters for each sample. Here each sample becomes a ray in the mesh's space, and is tested
 * against the box and the slab of each cluster. It also gets a truer depth for the cluster. */
#include "simd/kernels/raster/walk.h"

/* Narrows the ranges to where |distance - depth * slope| <= reach, given 1 / slope. A NaN, as from
 * a ray that runs along the bound, narrows nothing. */
LANE_INLINE void narrow(depth_ranges *ranges, vfloat distance, vfloat reach, vfloat inverse) {
    const vfloat middle = distance * inverse, scale = abs_floats(inverse);
    ranges->enter = max_floats(bound_multiply_add(-scale, reach, middle), ranges->enter);
    ranges->leave = min_floats(bound_multiply_add(scale, reach, middle), ranges->leave);
}

LANE_INLINE vfloat dot(const vfloat a[3], const vfloat b[3]) {
    return bound_multiply_add(a[0], b[0], bound_multiply_add(a[1], b[1], a[2] * b[2]));
}

/* The rays of the block of samples from (x, y), which need not be aligned. */
LANE_INLINE void aim_block(const walk *w, bool perspective, const zt_sample_plane *plane, int x,
                           int y, ray_block *block) {
    const vfloat across =
        to_floats(block_columns() * ZT_SUBPIXELS + (plane->first_x + x * ZT_SUBPIXELS));
    const vfloat down =
        to_floats(block_rows() * ZT_SUBPIXELS + (plane->first_y + y * ZT_SUBPIXELS));
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        const float *m = w->tile_rays.to_mesh[axis];
        const vfloat varying = bound_multiply_add(
            across, floats(m[0]),
            bound_multiply_add(down, floats(m[1]), floats(m[perspective ? 2 : 3])));
        block->origin[axis] = perspective ? floats(m[3]) : varying;
        block->direction[axis] = perspective ? varying : floats(m[2]);
        block->inverse[axis] = 1.0F / block->direction[axis];
    }
}

/* The depth of a block's samples, with room for the rounding in a triangle's screen z. */
LANE_INLINE vfloat farthest_depths(const zt_tile_context *context, bool perspective,
                                   const zt_tile *tile, int x, int y, bool one_row) {
    if (!context->hiz)
        return floats(INFINITY);
    const vint keys =
        block_keys(tile->samples + y * ZT_TILE_STRIDE + x, one_row ? 0 : ZT_TILE_STRIDE);
    const vfloat depths = perspective ? 1.0F / bits_float(keys) : bits_float(keys ^ INT32_MAX);
    return min_floats(depths * (1 + 2 * ZT_KEY_SLACK * FLT_EPSILON), floats(INFINITY));
}

LANE_INLINE void add_rays(walk *w, bool perspective, const zt_node *node, int child,
                          zt_rectangle pixels) {
    const zt_tile_context *context = w->context;
    ray_batch *batch = &w->rays;
    float centre[3], reach = 0;
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        centre[axis] = node->centre[axis][child] - w->transform.pivot[axis];
        const float farthest = fabsf(centre[axis]) + node->extent[axis][child];
        reach = farthest > reach ? farthest : reach;
    }
    const float margin = lane_float(margins_for(tile_rays_of(w), floats(reach)), 0);
    /* Another thread may be drawing what lies further right. */
    const int last_left =
        ((context->culler.scissor.pixels.right + BLOCK_WIDTH - 1) & -BLOCK_WIDTH) - BLOCK_WIDTH;
    const int first_ray = batch->ray_count;
    int rays = first_ray, blocks = batch->block_count;
    unsigned met = 0;
    for (int i = 0; i < context->plane_count; i++)
        for (int y = pixels.top; y < pixels.bottom; y += BLOCK_HEIGHT)
            for (int left = pixels.left; left < pixels.right; left += BLOCK_WIDTH) {
                const zt_sample_plane *plane = &context->planes[i];
                const int x = left < last_left ? left : last_left;
                ray_block *block = &batch->blocks[blocks];
                aim_block(w, perspective, plane, x, y, block);
                block->farthest = farthest_depths(context, perspective, &plane->tile, x, y,
                                                  y + 1 == pixels.bottom);
                depth_ranges ranges = {floats(0), floats(INFINITY)};
                UNROLLED_FOR (int axis = 0; axis < 3; axis++)
                    narrow(&ranges, centre[axis] - block->origin[axis],
                           floats(node->extent[axis][child] + margin), block->inverse[axis]);
                const vint columns = block_columns() + x;
                const unsigned meeting =
                    mask_bits(less_equal_floats(ranges.enter, ranges.leave)) &
                    ~sign_bits((columns - left) | (pixels.right - 1 - columns) |
                               (pixels.bottom - 1 - y - block_rows()));
                const unsigned lanes =
                    meeting & mask_bits(less_equal_floats(ranges.enter, block->farthest));
                store_lane_numbers(batch->rays + rays, lanes, ints(blocks * LANES));
                batch->block_nodes[blocks] = (uint8_t)batch->node_count;
                rays += count_bits(lanes);
                blocks += lanes != 0;
                met |= meeting;
            }
    batch->ray_count = rays;
    batch->block_count = blocks;
    batch->nodes[batch->node_count] = zt_node_at(w->hierarchy, node->child[child]);
    batch->margins[batch->node_count] = margin;
    batch->node_count += rays > first_ray;
    if (RARELY(context->culler.counts) && rays == first_ray)
        count_children(w, node, 1U << child,
                       met ? ZT_OUTCOME_BOX_HIDDEN : ZT_OUTCOME_BOX_NO_SAMPLE);
}

void PER_ISA(add_sample_rays)(walk *w, const zt_node *node, int child, zt_rectangle pixels) {
    if (w->context->culler.view.perspective)
        add_rays(w, true, node, child, pixels);
    else
        add_rays(w, false, node, child, pixels);
    if (w->rays.ray_count >= RAY_BATCH)
        PER_ISA(test_sample_rays)(w);
}

/* One ray against a vector of a node's clusters. */
LANE_INLINE depth_ranges meet_clusters(const float pivot[3], const ray_block *block, size_t lane,
                                       const zt_node *node, int first, float margin) {
    depth_ranges ranges = {floats(0), floats(INFINITY)};
    vfloat to_centre[3], normal[3], direction[3], size = floats(0);
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        const vfloat extent = load_floats(node->extent[axis] + first);
        to_centre[axis] = load_floats(node->centre[axis] + first) - pivot[axis] -
                          broadcast_float(&block->origin[axis], lane);
        normal[axis] = to_floats(load_signed_bytes(node->slab_normal[axis] + first));
        direction[axis] = broadcast_float(&block->direction[axis], lane);
        size = axis ? size + extent : extent;
        narrow(&ranges, to_centre[axis], extent + margin,
               broadcast_float(&block->inverse[axis], lane));
    }
    const vfloat middle = to_floats(load_signed_bytes(node->slab_middle + first));
    const vfloat reach = to_floats(load_bytes(node->slab_reach + first));
    narrow(&ranges, bound_multiply_add(middle, size, dot(normal, to_centre)),
           bound_multiply_add(reach, size, floats(ZT_SLAB_NORMAL_SUM * margin)),
           1.0F / dot(normal, direction));
    return ranges;
}

LANE_INLINE void test_rays(walk *w, bool counting) {
    ray_batch *batch = &w->rays;
    unsigned shown[BLOCK_ROOM], met[BLOCK_ROOM];
    for (int i = 0; i < batch->node_count; i++) {
        prefetch_lines(batch->nodes[i], NODE_LINES);
        shown[i] = met[i] = 0;
    }
    for (int i = 0; i < batch->ray_count; i++) {
        const size_t block = (size_t)batch->rays[i] / LANES, lane = (size_t)batch->rays[i] % LANES;
        const int owner = batch->block_nodes[block];
        const zt_node *node = batch->nodes[owner];
        const vfloat farthest = broadcast_float(&batch->blocks[block].farthest, lane);
        unsigned lanes = 0;
        UNROLLED_FOR (int first = 0; first < (LANES > 1 ? ZT_NODE_WIDTH : zt_child_count(node));
                      first += LANES) {
            const depth_ranges ranges = meet_clusters(w->transform.pivot, &batch->blocks[block],
                                                      lane, node, first, batch->margins[owner]);
            lanes |= mask_bits(less_equal_floats(ranges.enter, min_floats(ranges.leave, farthest)))
                     << first;
            if (counting)
                met[owner] |= mask_bits(less_equal_floats(ranges.enter, ranges.leave)) << first;
        }
        shown[owner] |= lanes;
    }
    const int first_cluster = w->cluster_count;
    for (int i = 0; i < batch->node_count; i++) {
        const zt_node *node = batch->nodes[i];
        UNROLLED_FOR (int first = 0; first < ZT_NODE_WIDTH; first += LANES) {
            const unsigned lanes = (shown[i] & node->clusters) >> first & ALL_LANES;
            store_packed(w->clusters + w->cluster_count, packer(lanes),
                         load_ints(node->child + first));
            w->cluster_count += count_bits(lanes);
        }
        if (counting) {
            count_children(w, node, met[i] & ~shown[i], ZT_OUTCOME_BOX_HIDDEN);
            count_children(w, node, ~met[i], ZT_OUTCOME_BOX_NO_SAMPLE);
        }
    }
    batch->block_count = batch->ray_count = batch->node_count = 0;
    PER_ISA(draw_listed_clusters)(w, first_cluster, false);
}

void PER_ISA(test_sample_rays)(walk *w) {
    if (RARELY(w->context->culler.counts))
        test_rays(w, true);
    else
        test_rays(w, false);
}
