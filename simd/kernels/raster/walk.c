/* The prepared front end: walks a hierarchy near to far within one tile, and drops every box that
 * misses the tile, lies between samples or is hidden. */
#include "simd/kernels/raster/boxes.h"
#include "simd/kernels/raster/hiz.h"

zt_fate PER_ISA(bound_box)(const zt_sink *sink, const zt_placement *placement,
                           const float centre[3], const float extent[3], zt_rectangle *pixels,
                           int32_t *nearest_key) {
    const screen_boxes box = project_boxes(
        sink, placement, (const vfloat[3]){floats(centre[0]), floats(centre[1]), floats(centre[2])},
        (const vfloat[3]){floats(extent[0]), floats(extent[1]), floats(extent[2])}, 1);
    *pixels = (zt_rectangle){lane_int(box.pixels.left, 0), lane_int(box.pixels.top, 0),
                             lane_int(box.pixels.right, 0), lane_int(box.pixels.bottom, 0)};
    *nearest_key = lane_int(box.nearest_keys, 0);
    return box.sampled       ? ZT_FATE_BINNED
           : box.outside & 1 ? ZT_FATE_BOX_OUTSIDE
                             : ZT_FATE_BOX_NO_SAMPLE;
}

typedef struct waiting_cluster {
    const zt_cluster *cluster;
    int vertex_count, triangle_count;
} waiting_cluster;

/* Clusters of a few pixels hide little and come from memory, so they wait while they are fetched.
 */
enum { WAITING_ROOM = 8, FEW_PIXELS = 8 * 8 };

typedef struct walk {
    zt_canvas *canvas;
    const zt_placement *placement;
    const zt_hierarchy *hierarchy;
    waiting_cluster waiting[WAITING_ROOM];
    unsigned arrived, served;
} walk;

typedef struct children {
    _Alignas(64) int32_t left[ZT_NODE_WIDTH];
    int32_t top[ZT_NODE_WIDTH], right[ZT_NODE_WIDTH], bottom[ZT_NODE_WIDTH];
    int32_t nearest_keys[ZT_NODE_WIDTH];
    unsigned outside, sampled, compact, tiny;
} children;

LANE_INLINE void project_children(const walk *w, const zt_node *node, children *found) {
    found->outside = found->sampled = found->compact = found->tiny = 0;
    for (int first = 0; first < (int)node->count; first += LANES) {
        vfloat centre[3], extent[3];
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            centre[axis] = load_floats(node->centre[axis] + first);
            extent[axis] = load_floats(node->extent[axis] + first);
        }
        const screen_boxes boxes = project_boxes(&w->canvas->sink, w->placement, centre, extent,
                                                 mask_bits(first_lanes((int)node->count - first)));
        const pixel_boxes *pixels = &boxes.pixels;
        store_ints(found->left + first, pixels->left);
        store_ints(found->top + first, pixels->top);
        store_ints(found->right + first, pixels->right);
        store_ints(found->bottom + first, pixels->bottom);
        store_ints(found->nearest_keys + first, boxes.nearest_keys);
        found->outside |= boxes.outside << first;
        found->sampled |= boxes.sampled << first;
        found->compact |= boxes.compact << first;
        const vint area = (pixels->right - pixels->left) * (pixels->bottom - pixels->top);
        found->tiny |= sign_bits(area - (FEW_PIXELS + 1)) << first;
    }
}

LANE_INLINE zt_rectangle child_pixels(const children *found, int i) {
    return (zt_rectangle){found->left[i], found->top[i], found->right[i], found->bottom[i]};
}

static void count_children(const walk *w, const zt_node *node, unsigned which, zt_fate fate) {
    for (which &= (1U << node->count) - 1; which; which &= which - 1) {
        const int i = lowest_bit(which);
        w->canvas->sink.tally->fates[fate] += node->vertex_count[i]
                                                  ? node->triangle_count[i]
                                                  : w->hierarchy->nodes[node->child[i]].triangles;
    }
}

LANE_INLINE void prefetch(const void *memory, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch((const char *)memory + at);
}

static void serve_cluster(walk *w) {
    const waiting_cluster *next = &w->waiting[w->served++ % WAITING_ROOM];
    PER_ISA(draw_cluster)
    (w->canvas, w->placement, next->cluster, next->vertex_count, next->triangle_count, true);
}

LANE_INLINE void queue_cluster(walk *w, const zt_node *node, int i) {
    const zt_cluster *cluster = zt_cluster_at(w->hierarchy, node->child[i]);
    prefetch(cluster, sizeof *cluster + 32 * sizeof(float[3]));
    if (w->arrived - w->served == WAITING_ROOM)
        serve_cluster(w);
    w->waiting[w->arrived++ % WAITING_ROOM] =
        (waiting_cluster){cluster, node->vertex_count[i], node->triangle_count[i]};
}

/* Sorts by counting, for each child, those that are nearer. That takes no branch. */
LANE_INLINE int sort_near_to_far(const children *found, unsigned which, int count,
                                 uint8_t order[ZT_NODE_WIDTH]) {
    _Alignas(64) int32_t keys[ZT_NODE_WIDTH];
    for (int first = 0; first < count; first += LANES)
        store_ints(keys + first, (load_ints(found->nearest_keys + first) & -ZT_NODE_WIDTH) |
                                     (lane_numbers() + first));
    int sorted = 0;
    for (unsigned rest = which; rest; rest &= rest - 1, sorted++) {
        const int i = lowest_bit(rest);
        unsigned nearer = 0;
        for (int first = 0; first < count; first += LANES)
            nearer |= mask_bits(less_ints(ints(keys[i]), load_ints(keys + first))) << first;
        order[__builtin_popcount(nearer & which)] = (uint8_t)i;
    }
    return sorted;
}

LANE_INLINE unsigned cluster_children(const zt_node *node) {
    unsigned clusters = 0;
    for (int first = 0; first < (int)node->count; first += LANES)
        clusters |= sign_bits(-load_bytes(node->vertex_count + first)) << first;
    return clusters;
}

/* Siblings this small seldom hide each other, so they are all tested first, and in any order. */
LANE_INLINE unsigned queue_tiny_clusters(walk *w, const zt_node *node, const children *found,
                                         unsigned which) {
    unsigned shown = which;
    if (w->canvas->hiz)
        for (unsigned rest = which; rest; rest &= rest - 1) {
            const int i = lowest_bit(rest);
            shown ^= (unsigned)!any_sample_behind(w->canvas, child_pixels(found, i),
                                                  found->nearest_keys[i])
                     << i;
        }
    for (unsigned rest = shown; rest; rest &= rest - 1)
        queue_cluster(w, node, lowest_bit(rest));
    return which & ~shown;
}

LANE_INLINE void draw_child(const walk *w, const zt_node *node, int child, bool compact) {
    const zt_cluster *cluster = zt_cluster_at(w->hierarchy, node->child[child]);
    const int vertices = node->vertex_count[child], triangles = node->triangle_count[child];
    PER_ISA(draw_cluster)(w->canvas, w->placement, cluster, vertices, triangles, compact);
}

static void visit(walk *w, const zt_node *node) {
    zt_canvas *canvas = w->canvas;
    children found;
    project_children(w, node, &found);
    const unsigned clusters = cluster_children(node);
    const unsigned tiny = found.sampled & clusters & found.tiny & found.compact;
    unsigned hidden = queue_tiny_clusters(w, node, &found, tiny);

    uint8_t order[ZT_NODE_WIDTH];
    const int count = sort_near_to_far(&found, found.sampled & ~tiny, (int)node->count, order);
    for (int k = 0; k < count; k++) {
        const int i = order[k];
        if (k + 1 < count) {
            const uint32_t next = node->child[order[k + 1]];
            prefetch(clusters >> order[k + 1] & 1 ? (const void *)zt_cluster_at(w->hierarchy, next)
                                                  : &w->hierarchy->nodes[next],
                     sizeof *node);
        }
        if (canvas->hiz &&
            PER_ISA(is_hidden)(canvas, child_pixels(&found, i), found.nearest_keys[i]))
            hidden |= 1U << i;
        else if (clusters >> i & 1)
            draw_child(w, node, i, found.compact >> i & 1);
        else
            visit(w, &w->hierarchy->nodes[node->child[i]]);
    }
    if (RARELY(canvas->sink.tally)) {
        count_children(w, node, found.outside, ZT_FATE_BOX_OUTSIDE);
        count_children(w, node, ~found.outside & ~found.sampled, ZT_FATE_BOX_NO_SAMPLE);
        count_children(w, node, hidden, ZT_FATE_BOX_HIDDEN);
    }
}

void PER_ISA(draw_hierarchy)(zt_canvas *canvas, const zt_placement *placement,
                             const zt_hierarchy *hierarchy) {
    walk w = {.canvas = canvas, .placement = placement, .hierarchy = hierarchy};
    visit(&w, hierarchy->nodes);
    while (w.served != w.arrived)
        serve_cluster(&w);
}
