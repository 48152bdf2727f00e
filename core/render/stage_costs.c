/* Holds each stage against the machine's limits, as the roofline model does (Williams, Waterman and
 * Patterson, Communications of the ACM 52(4), 2009): a stage takes at least as long as its reading,
 * its writing or its arithmetic would take alone. The work is estimated from the counters, and
 * leaves out shuffles, branches and addressing, which a perfect program would not need. */
#include "render/funnel.h"
#include "scene/camera.h"
#include "scene/scene.h"
#include "simd/clusters.h"
#include "simd/raster.h"

#include <math.h>
#include <ztile/profile.h>

enum {
    /* Three rows of three products and three sums, a division, two products and two roundings. */
    VERTEX_OPERATIONS = 23,
    /* The least and greatest of three corners, and a comparison of the two, in x and in y. */
    BOX_OPERATIONS = 10,
    /* Three edges of five operations each, the area, and the depth's two slopes. */
    SET_UP_OPERATIONS = 28,
    /* A step for each edge and for depth, a comparison and a choice. */
    FRAGMENT_OPERATIONS = 6,
    /* Weights, a normal that is interpolated and normalised, the lights, and three channels. */
    PIXEL_OPERATIONS = 50,
    /* A cluster has about one vertex for each triangle, and a byte for each corner. */
    CLUSTERED_TRIANGLE_BYTES = sizeof(float[3]) + 3,
    /* Three indices, and the half of a vertex that a triangle of a closed surface has. */
    SHADED_TRIANGLE_BYTES = sizeof(uint32_t[3]) + sizeof(float[3]) / 2
};

const char *zt_ceiling_name(zt_ceiling ceiling) {
    static const char *const names[ZT_CEILING_COUNT] = {"none", "read", "write", "vector"};
    return (unsigned)ceiling < ZT_CEILING_COUNT ? names[ceiling] : "unknown";
}

/* A mesh's bytes count once, since its further instances may find them in the cache. */
typedef struct scene_totals {
    uint64_t streamed_triangles, streamed_vertices; /* over instances */
    double streamed_bytes, prepared_bytes;          /* over meshes */
} scene_totals;

static scene_totals total_scene(const zt_scene *scene, bool streams_all) {
    scene_totals totals = {0};
    for (size_t i = 0; i < scene->mesh_places; i++) {
        const zt_scene_mesh *used = &scene->meshes[i];
        if (!used->mesh || !used->visible_instances)
            continue;
        const zt_mesh_desc *desc = &used->mesh->desc;
        if (used->mesh->hierarchy && !streams_all) {
            totals.prepared_bytes += (double)zt_mesh_prepared_bytes(used->mesh);
            continue;
        }
        totals.streamed_triangles += used->visible_instances * desc->triangle_count;
        totals.streamed_vertices += used->visible_instances * desc->vertex_count;
        const size_t index_bytes = desc->indices ? zt_packed_index_bytes(desc) : 0;
        totals.streamed_bytes +=
            (double)(index_bytes * desc->triangle_count + sizeof(float[3]) * desc->vertex_count);
    }
    return totals;
}

typedef struct event_totals {
    uint64_t triangles, fragments, pixels;
} event_totals;

static double drawing_operations(event_totals drawn) {
    return SET_UP_OPERATIONS * (double)drawn.triangles +
           FRAGMENT_OPERATIONS * (double)drawn.fragments;
}

static int bytes_if(zt_image image, int bytes) { return image.pixels ? bytes : 0; }

static void cost_front_ends(const zt_profile *profile, scene_totals scene,
                            const event_totals *by_stage, zt_stage_cost *costs) {
    const uint64_t *count = profile->counters;
    const double clustered = fmin((double)zt_tested_triangles(profile),
                                  (double)count[ZT_COUNT_CLUSTERS] * ZT_CLUSTER_TRIANGLES);
    const double record_bytes =
        sizeof(zt_compact_triangle) * (double)by_stage[ZT_STAGE_RASTER].triangles;
    costs[ZT_STAGE_BIN] =
        (zt_stage_cost){"triangle", scene.streamed_triangles, .read_bytes = scene.streamed_bytes,
                        .written_bytes = record_bytes,
                        .lane_operations = VERTEX_OPERATIONS * (double)scene.streamed_vertices +
                                           BOX_OPERATIONS * (double)scene.streamed_triangles};
    costs[ZT_STAGE_RASTER] =
        (zt_stage_cost){"triangle", by_stage[ZT_STAGE_RASTER].triangles, .read_bytes = record_bytes,
                        .lane_operations = drawing_operations(by_stage[ZT_STAGE_RASTER])};
    costs[ZT_STAGE_WALK] = (zt_stage_cost){
        "cluster", count[ZT_COUNT_CLUSTERS],
        .read_bytes = fmin(CLUSTERED_TRIANGLE_BYTES * clustered, scene.prepared_bytes),
        .lane_operations = (VERTEX_OPERATIONS + BOX_OPERATIONS) * clustered +
                           drawing_operations(by_stage[ZT_STAGE_WALK])};
}

/* Colour, normals and barycentrics are written by shading, but by resolving in an empty tile. */
static void cost_images(const zt_profile *profile, const zt_images *images, uint64_t pixels,
                        uint64_t shaded_pixels, int samples, zt_stage_cost *costs) {
    const uint64_t *count = profile->counters;
    const double resolved_bytes = bytes_if(images->depth, 4) + bytes_if(images->ids, 4) +
                                  bytes_if(images->instances, 4) + bytes_if(images->keys, 4);
    const double shaded_bytes = bytes_if(images->color, 4) + bytes_if(images->normals, 12) +
                                bytes_if(images->barycentrics, 12);
    costs[ZT_STAGE_RESOLVE] =
        (zt_stage_cost){"sample", pixels * (uint64_t)samples,
                        .lane_operations = resolved_bytes / 4 * (double)pixels,
                        .written_bytes = resolved_bytes * (double)pixels +
                                         shaded_bytes * (double)(pixels - shaded_pixels)};
    costs[ZT_STAGE_SHADE] = (zt_stage_cost){
        "sample", shaded_pixels ? count[ZT_COUNT_SAMPLES_VISIBLE] : 0,
        .read_bytes = SHADED_TRIANGLE_BYTES * (double)count[ZT_COUNT_PAIRS_VISIBLE],
        .written_bytes = shaded_bytes * (double)shaded_pixels,
        .lane_operations = PIXEL_OPERATIONS * (double)count[ZT_COUNT_SAMPLES_VISIBLE] / samples};
}

/* A stage whose data stay in a cache can beat main memory, which then does not bind it. */
static void find_ceiling(const zt_limits *limits, double stage_ms, zt_stage_cost *cost) {
    const double seconds[ZT_CEILING_COUNT] = {
        [ZT_CEILING_READ] = cost->read_bytes / limits->read_bytes_per_second,
        [ZT_CEILING_WRITE] = cost->written_bytes / limits->write_bytes_per_second,
        [ZT_CEILING_VECTOR] =
            cost->lane_operations / limits->lanes / limits->vector_operations_per_second};
    for (zt_ceiling ceiling = 0; ceiling < ZT_CEILING_COUNT; ceiling++) {
        /* Each thread has only its share of a rate. */
        const double least_ms = 1e3 * seconds[ceiling] * limits->threads;
        if (least_ms > cost->least_ms && least_ms <= stage_ms) {
            cost->ceiling = ceiling;
            cost->least_ms = least_ms;
        }
    }
}

void zt_cost_stages(const zt_profile *profile, const zt_scene *scene, const zt_frame_desc *frame,
                    const zt_images *images, const zt_limits *limits,
                    zt_stage_cost costs[ZT_STAGE_COUNT]) {
    event_totals by_stage[ZT_STAGE_COUNT] = {0};
    for (size_t i = 0; i < profile->event_count; i++) {
        const zt_event *event = &profile->events[i];
        by_stage[event->stage].triangles += event->triangles;
        by_stage[event->stage].fragments += event->fragments;
        by_stage[event->stage].pixels += (uint64_t)event->width * (uint64_t)event->height;
    }
    const uint64_t pixels = (uint64_t)frame->camera.width * (uint64_t)frame->camera.height;
    const int samples = images->color.pixels && frame->samples > 1 ? frame->samples : 1;
    const bool casts_rays =
        frame->method == ZT_METHOD_RAYCAST || zt_camera_distorts(&frame->camera);
    const bool streams_all = frame->stream || frame->method != ZT_METHOD_ZBUFFER;
    costs[ZT_STAGE_PLACE] = (zt_stage_cost){.unit = "instance", .units = scene->count};
    costs[ZT_STAGE_ORDER] = (zt_stage_cost){.unit = "triangle", .units = scene->triangle_count};
    cost_front_ends(profile, total_scene(scene, streams_all), by_stage, costs);
    if (casts_rays)
        costs[ZT_STAGE_WALK] =
            (zt_stage_cost){.unit = "sample", .units = pixels * (uint64_t)samples};
    /* A tile with blending is shaded several times, but written once. */
    const uint64_t shaded = by_stage[ZT_STAGE_SHADE].pixels;
    cost_images(profile, images, pixels, shaded < pixels ? shaded : pixels, samples, costs);
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++) {
        zt_stage_cost *cost = &costs[stage];
        if (!cost->units || !(profile->stage_ms[stage] > 0)) {
            *cost = (zt_stage_cost){.unit = cost->unit};
            continue;
        }
        cost->unit_ns = 1e6 * profile->stage_ms[stage] / (double)cost->units;
        find_ceiling(limits, profile->stage_ms[stage], cost);
    }
}
