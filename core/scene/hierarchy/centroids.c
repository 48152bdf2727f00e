/* Finds where triangles lie and how large they are. A batch is fetched in steps, each of which asks
 * for the next one's memory, since a mesh's triangles may come in any order. */
#include "scene/hierarchy/stages.h"

/* The corners of a batch, with a fourth float that lets the compiler use whole vectors. */
typedef float batch_corners[3][ZT_CENTROID_BATCH * 4];

static void fetch_corners(zt_mesh_desc mesh, const uint32_t *ids, size_t count,
                          batch_corners corners) {
    const char *sources[ZT_CENTROID_BATCH][3];
    for (size_t i = 0; i < count; i++) {
        uint32_t vertices[3];
        zt_triangle_vertices(&mesh, ids[i], vertices);
        for (size_t k = 0; k < 3; k++) {
            sources[i][k] = (const char *)mesh.positions + vertices[k] * mesh.position_stride;
            __builtin_prefetch(sources[i][k]);
        }
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3; k++) {
            memcpy(&corners[k][4 * i], sources[i][k], 3 * sizeof(float));
            corners[k][4 * i + 3] = 0;
        }
}

void zt_find_centroids(const zt_mesh_desc *mesh, const uint32_t *ids, size_t count,
                       zt_centroid *centroids) {
    batch_corners corners;
    float centres[ZT_CENTROID_BATCH * 4], sides[ZT_CENTROID_BATCH * 4];
    fetch_corners(*mesh, ids, count, corners);
    /* In one loop, gcc would share the comparisons and lose its instructions for least and
     * greatest. */
    float lows[ZT_CENTROID_BATCH * 4];
    for (size_t i = 0; i < 4 * count; i++) {
        const float lower = corners[0][i] < corners[1][i] ? corners[0][i] : corners[1][i];
        lows[i] = lower < corners[2][i] ? lower : corners[2][i];
    }
    for (size_t i = 0; i < 4 * count; i++) {
        const float a = corners[0][i], b = corners[1][i], c = corners[2][i];
        const float low = lows[i], higher = a > b ? a : b, high = higher > c ? higher : c;
        const float nan_unless_finite = 0 * a + 0 * b + 0 * c;
        centres[i] = 0.25f * low + 0.25f * high + 0; /* never minus zero */
        sides[i] = 0.5f * high - 0.5f * low + nan_unless_finite;
    }
    for (size_t i = 0; i < 4 * count; i += 4) {
        const float *centre = &centres[i], *side = &sides[i];
        // NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): all four were just set
        const float longer = side[0] > side[1] ? side[0] : side[1];
        centroids[i / 4] =
            (zt_centroid){{centre[0], centre[1], centre[2]}, longer > side[2] ? longer : side[2]};
        if (isnan(side[0] + side[1] + side[2]))
            centroids[i / 4] = (zt_centroid){.size = NAN};
        // NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
    }
}
