/* Numbers each cluster's vertices, and later writes the clusters out. The two are apart so that the
 * memory for all clusters can be allocated once, at its exact size. */
#include "scene/hierarchy/stages.h"

enum { SLOT_BITS = 13, MOST_CORNERS = 3 * ZT_CLUSTER_TRIANGLES };

/* The depth of a cut that halves a cluster, which is deeper than any other. */
enum { HALVING_CUT = UINT8_MAX };

/* A table from hashes to a cluster's vertices that is never cleared or probed: an entry counts only
 * if the vertex that it names matches. A collision merely stores a vertex twice. The exact
 * welder of base/weld.h would have to be emptied for each cluster, which costs more than filling
 * it. */
typedef uint8_t slot_table[1 << SLOT_BITS];

static uint8_t *slot_for(slot_table slots, uint64_t key) {
    return &slots[key * 0x9E3779B97F4A7C15U >> (64 - SLOT_BITS)];
}

static size_t cluster_size(const zt_build *build, size_t first, size_t end) {
    size_t last = first + 1;
    while (last < end && !build->cuts[last])
        last++;
    return last - first;
}

static size_t cluster_units(size_t vertices, size_t triangles) {
    const size_t bytes = zt_cluster_positions_at(triangles) + vertices * 3 * sizeof(float) +
                         triangles * sizeof(uint32_t);
    return (bytes + ZT_CLUSTER_UNIT - 1) / ZT_CLUSTER_UNIT;
}

/* Fills in `corners` and `vertices`, and returns how many of those there are. */
static size_t weld_by_index(zt_mesh_desc mesh, const uint32_t *ids, size_t triangles,
                            slot_table slots, uint8_t *restrict corners,
                            uint32_t *restrict vertices) {
    size_t count = 0;
    for (size_t i = 0; i < triangles; i++) {
        uint32_t own[3];
        zt_triangle_vertices(&mesh, ids[i], own);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t vertex = own[k];
            uint8_t *slot = slot_for(slots, vertex);
            const size_t named = *slot;
            const size_t known = (size_t)(named < count) & (size_t)(vertices[named] == vertex);
            corners[3 * i + k] = *slot = (uint8_t)(count + ((named - count) & (0 - known)));
            vertices[count] = vertex;
            count += 1 - known;
        }
    }
    return count;
}

/* Merges vertices whose positions have the same bits, as those of separate triangles may. */
static size_t weld_by_position(const zt_mesh_desc *mesh, const uint32_t *vertices,
                               size_t vertex_count, slot_table slots, uint8_t *corners,
                               size_t corner_count) {
    uint32_t kept[MOST_CORNERS][3];
    uint8_t numbers[MOST_CORNERS];
    size_t count = 0;
    for (size_t i = 0; i < vertex_count; i++) {
        float position[3];
        uint32_t *bits = kept[count];
        zt_vertex_floats(mesh, vertices[i], position);
        memcpy(bits, position, sizeof position);
        uint8_t *slot = slot_for(slots, (bits[0] * 0xBF58476D1CE4E5B9U >> 24) +
                                            (bits[1] * 0x94D049BB133111EBU >> 24) +
                                            (bits[2] * 0xD6E8FEB86659FD93U >> 24));
        if (*slot >= count || memcmp(kept[*slot], bits, sizeof position) != 0)
            *slot = (uint8_t)count++;
        numbers[i] = *slot;
    }
    for (size_t i = 0; i < corner_count; i++)
        corners[i] = numbers[corners[i]];
    return count;
}

/* It starts zeroed. */
typedef struct cluster_welder {
    slot_table by_index, by_position;
    uint32_t vertices[MOST_CORNERS];
} cluster_welder;

/* Fills in the corners of the cluster that starts at `first`, and returns how many vertices it has.
 */
static size_t weld_cluster(const zt_build *build, cluster_welder *welder, size_t first,
                           size_t triangles) {
    uint8_t *corners = build->corners + 3 * first;
    const size_t count = weld_by_index(build->mesh, build->ids + first, triangles, welder->by_index,
                                       corners, welder->vertices);
    return count <= ZT_CLUSTER_VERTICES
               ? count
               : weld_by_position(&build->mesh, welder->vertices, count, welder->by_position,
                                  corners, 3 * triangles);
}

size_t zt_better_cluster_size(const zt_build *build, const zt_bucket *bucket) {
    enum { SAMPLES = 24 }; /* of the clusters, at most */
    cluster_welder welder = {0};
    const size_t end = bucket->first + bucket->count;
    const size_t gap = bucket->count / SAMPLES;
    size_t seen_triangles = 0, crowded_triangles = 0, crowded_vertices = 0;
    for (size_t first = bucket->first; first < end;) {
        const size_t triangles = cluster_size(build, first, end);
        const size_t count = weld_cluster(build, &welder, first, triangles);
        seen_triangles += triangles;
        crowded_triangles += count > ZT_CLUSTER_VERTICES ? triangles : 0;
        crowded_vertices += count > ZT_CLUSTER_VERTICES ? count : 0;
        first += gap + cluster_size(build, first + gap, end);
    }
    return crowded_triangles > seen_triangles / 4
               ? ZT_CLUSTER_VERTICES * crowded_triangles / crowded_vertices
               : 0;
}

void zt_weld_bucket(const zt_build *build, zt_bucket *bucket) {
    cluster_welder welder = {0};
    const size_t end = bucket->first + bucket->count;
    size_t clusters = 0, units = 0;
    for (size_t first = bucket->first; first < end;) {
        const size_t triangles = cluster_size(build, first, end);
        const size_t count = weld_cluster(build, &welder, first, triangles);
        if (count > ZT_CLUSTER_VERTICES) {
            build->cuts[first + triangles / 2] = HALVING_CUT;
            continue;
        }
        clusters++;
        units += cluster_units(count, triangles);
        first += triangles;
    }
    bucket->cluster_count = clusters;
    bucket->unit_count = units;
}

static zt_child write_cluster(const zt_build *build, size_t first, size_t triangles, size_t *unit) {
    const zt_mesh_desc mesh = build->mesh;
    const uint32_t *ids = build->ids + first;
    const uint8_t *corners = build->corners + 3 * first;
    uint8_t *restrict start = (uint8_t *)build->hierarchy + *unit * ZT_CLUSTER_UNIT;
    float *restrict positions = (float *)(start + zt_cluster_positions_at(triangles));
    uint32_t *locations = (uint32_t *)zt_triangle_locations(build->hierarchy);
    positions[-1] = 0;                     /* the padding after the corners */
    uint32_t sources[ZT_CLUSTER_VERTICES]; /* the mesh's number for each vertex */
    size_t count = 0;
    for (size_t i = 0; i < triangles; i++) {
        uint32_t own[3];
        zt_triangle_vertices(&mesh, ids[i], own);
        locations[ids[i]] = (uint32_t)*unit;
        for (size_t k = 0; k < 3; k++) {
            const size_t vertex = start[2 + k * triangles + i] = corners[3 * i + k];
            sources[vertex] = own[k];
            count = vertex >= count ? vertex + 1 : count;
        }
    }
    start[0] = (uint8_t)(count - 1);
    start[1] = (uint8_t)(triangles - 1);
    zt_mesh_box box = zt_empty_box();
    for (size_t i = 0; i < count; i++) {
        float position[3];
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): welding skips no vertex number
        zt_vertex_floats(&mesh, sources[i], position);
        zt_box_include(&box, position, position);
        for (size_t axis = 0; axis < 3; axis++)
            positions[axis * count + i] = position[axis];
    }
    zt_child child = {.box = box,
                      .reference = (uint32_t)*unit,
                      .triangles = (uint32_t)triangles,
                      .is_cluster = true};
    const size_t units = cluster_units(count, triangles);
    uint8_t *end = (uint8_t *)memcpy(positions + 3 * count, ids, triangles * sizeof *ids) +
                   triangles * sizeof *ids;
    memset(end, 0, (size_t)(start + units * ZT_CLUSTER_UNIT - end));
    *unit += units;
    zt_fit_slab(positions, count, &child);
    return child;
}

void zt_write_bucket(const zt_build *build, const zt_bucket *bucket) {
    const size_t end = bucket->first + bucket->count;
    size_t unit = bucket->first_unit;
    for (size_t first = bucket->first, cluster = bucket->first_cluster; first < end; cluster++) {
        const size_t triangles = cluster_size(build, first, end), next = first + triangles;
        for (size_t i = next; i < next + ZT_CLUSTER_TRIANGLES && i < end; i++) {
            zt_prefetch_indices(&build->mesh, build->ids[i]);
            __builtin_prefetch(zt_triangle_locations(build->hierarchy) + build->ids[i]);
        }
        build->children[cluster] = write_cluster(build, first, triangles, &unit);
        first = next;
    }
}
