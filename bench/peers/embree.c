/* Embree as a peer: a ray for each pixel, in coherent packets, with tiles under OpenMP. */
#include "base/vector.h"
#include "harness/failure.h"
#include "peers/embree_scene.h"
#include "peers/peer.h"

#include <omp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { TILE_WIDTH = 64, TILE_HEIGHT = 16, PACKET_WIDTH = 4, MAX_LANES = 16 };

typedef struct embree {
    embree_scene scene;
    int lanes; /* 8 or 16 */
    picture drawn;
} embree;

/* Origins and directions are linear in the pixel's column and row. A direction is one unit long
 * along the view axis, so that a hit's distance is its depth. */
typedef struct linear {
    float at_corner, per_column, per_row;
} linear;

typedef struct rays {
    RTCScene scene;
    linear origin[3], direction[3];
    float near, far;
} rays;

static rays aim_rays(const embree *peer, const zt_camera *camera) {
    double to_camera[12], from_camera[12];
    zt_map_compose(camera->pose, peer->scene.batches.to_world, to_camera);
    zt_map_invert(to_camera, from_camera);
    rays aimed = {.scene = peer->scene.top,
                  .near = (float)camera->near_distance,
                  .far = camera->far_distance > 0 ? (float)camera->far_distance : INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        const double *row = from_camera + 4 * axis;
        const double per_column = row[0] / camera->fx, per_row = row[1] / camera->fy;
        const double corner = per_column * (0.5 - camera->cx) + per_row * (0.5 - camera->cy);
        const bool fans_out = camera->projection == ZT_PERSPECTIVE;
        const linear varying = {(float)(corner + row[fans_out ? 2 : 3]), (float)per_column,
                                (float)per_row};
        const linear constant = {(float)row[fans_out ? 3 : 2], 0, 0};
        aimed.origin[axis] = fans_out ? constant : varying;
        aimed.direction[axis] = fans_out ? varying : constant;
    }
    return aimed;
}

/* RTCRayHit8 and RTCRayHit16 have the same fields in the same order, each an array of lanes. */
typedef union packet {
    struct RTCRayHit8 eight;
    struct RTCRayHit16 sixteen;
    float reals[sizeof(struct RTCRayHit16) / 4];
    int32_t integers[sizeof(struct RTCRayHit16) / 4];
} packet;

#define FIELD(name) ((int)(offsetof(struct RTCRayHit8, name) / sizeof(float[8])))
#define INLINED static inline __attribute__((always_inline))

INLINED void fill_packet(const rays *from, int lanes, int x, int y, packet *restrict to) {
#pragma omp simd
    for (int lane = 0; lane < lanes; lane++) {
        const int column = x + lane % PACKET_WIDTH, row = y + lane / PACKET_WIDTH;
        for (int axis = 0; axis < 3; axis++) {
            const linear o = from->origin[axis], d = from->direction[axis];
            to->reals[(FIELD(ray.org_x) + axis) * lanes + lane] =
                o.at_corner + o.per_column * (float)column + o.per_row * (float)row;
            to->reals[(FIELD(ray.dir_x) + axis) * lanes + lane] =
                d.at_corner + d.per_column * (float)column + d.per_row * (float)row;
        }
        to->reals[FIELD(ray.tnear) * lanes + lane] = from->near;
        to->reals[FIELD(ray.tfar) * lanes + lane] = from->far;
        to->reals[FIELD(ray.time) * lanes + lane] = 0;
        to->integers[FIELD(ray.mask) * lanes + lane] = -1;
        to->integers[FIELD(ray.flags) * lanes + lane] = 0;
        to->integers[FIELD(hit.geomID) * lanes + lane] = -1;
        to->integers[FIELD(hit.primID) * lanes + lane] = -1;
        to->integers[FIELD(hit.instID) * lanes + lane] = -1;
    }
}

INLINED void store_rows(void *image, int width, const void *field, int columns, int rows) {
    for (int row = 0; row < rows; row++)
        memcpy((int32_t *)image + row * width, (const int32_t *)field + row * PACKET_WIDTH,
               (size_t)columns * sizeof(int32_t));
}

INLINED void store_hits(const packet *hits, int lanes, const picture *to, size_t pixel, int columns,
                        int rows) {
    const int32_t *ids = hits->integers + FIELD(hit.primID) * lanes;
    float depths[MAX_LANES];
#pragma omp simd
    for (int lane = 0; lane < lanes; lane++) {
        const float distance = hits->reals[FIELD(ray.tfar) * lanes + lane];
        depths[lane] = ids[lane] < 0 ? 0 : distance;
    }
    store_rows(to->depth + pixel, to->width, depths, columns, rows);
    store_rows(to->ids + pixel, to->width, ids, columns, rows);
    if (to->instances)
        store_rows(to->instances + pixel, to->width, hits->integers + FIELD(hit.instID) * lanes,
                   columns, rows);
}

static int lesser(int a, int b) { return a < b ? a : b; }

INLINED void trace_packets(const rays *aimed, int lanes, const picture *to, int left, int top) {
    alignas(64) int valid[MAX_LANES];
    memset(valid, -1, sizeof valid);
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    const int rows = lanes / PACKET_WIDTH;
    for (int y = top; y < lesser(top + TILE_HEIGHT, to->height); y += rows)
        for (int x = left; x < lesser(left + TILE_WIDTH, to->width); x += PACKET_WIDTH) {
            packet traced;
            fill_packet(aimed, lanes, x, y, &traced);
            if (lanes == 8)
                rtcIntersect8(valid, aimed->scene, &context, &traced.eight);
            else
                rtcIntersect16(valid, aimed->scene, &context, &traced.sixteen);
            const size_t pixel = (size_t)y * (size_t)to->width + (size_t)x;
            if (x + PACKET_WIDTH <= to->width && y + rows <= to->height)
                store_hits(&traced, lanes, to, pixel, PACKET_WIDTH, rows);
            else
                store_hits(&traced, lanes, to, pixel, lesser(PACKET_WIDTH, to->width - x),
                           lesser(rows, to->height - y));
        }
}

/* Rays are written with vectors as wide as Embree reads them with, or each load would stall. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
trace_tile(const rays *aimed, int lanes, const picture *to, int left, int top) {
    if (lanes == 8)
        trace_packets(aimed, 8, to, left, top);
    else
        trace_packets(aimed, 16, to, left, top);
}

static void trace(const embree *peer, const zt_camera *camera, const picture *to) {
    const rays aimed = aim_rays(peer, camera);
#pragma omp parallel for collapse(2) schedule(dynamic)
    for (int top = 0; top < to->height; top += TILE_HEIGHT)
        for (int left = 0; left < to->width; left += TILE_WIDTH)
            trace_tile(&aimed, peer->lanes, to, left, top);
}

static void draw(void *self, const zt_camera *camera) {
    embree *peer = self;
    picture without_instances = peer->drawn;
    without_instances.instances = NULL;
    trace(peer, camera, &without_instances);
}

static void read_frame(void *self, const zt_camera *camera, picture *into) {
    const embree *peer = self;
    trace(peer, camera, into);
    const size_t pixels = picture_pixels(into);
    memcpy(into->depth, peer->drawn.depth, pixels * sizeof *into->depth);
    memcpy(into->ids, peer->drawn.ids, pixels * sizeof *into->ids);
    if (peer->scene.batches.placement_count == 1)
        for (size_t pixel = 0; pixel < pixels; pixel++)
            into->instances[pixel] = into->ids[pixel] < 0 ? -1 : 0;
}

/* Which width wins depends on both the CPU and the scene, so each is tried twice. */
static void choose_lanes(embree *peer, const zt_camera *camera) {
    int best_lanes = 8;
    double best_seconds = INFINITY;
    if (rtcGetDeviceProperty(peer->scene.device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED))
        for (int trial = 0; trial < 4; trial++) {
            peer->lanes = trial % 2 ? 16 : 8;
            const double start = omp_get_wtime();
            draw(peer, camera);
            const double seconds = omp_get_wtime() - start;
            if (seconds < best_seconds) {
                best_seconds = seconds;
                best_lanes = peer->lanes;
            }
        }
    peer->lanes = best_lanes;
}

static zt_status create(const peer_desc *desc, void **self, zt_error *error) {
    embree *peer = *self = allocate(1, sizeof *peer);
    peer->drawn = picture_create(desc->frame.camera.width, desc->frame.camera.height, false);
    zt_status status =
        embree_scene_create(desc->scene, RTC_BUILD_QUALITY_HIGH, &peer->scene, error);
    if (!status)
        status = embree_scene_build(&peer->scene, error);
    if (!status)
        choose_lanes(peer, &desc->frame.camera);
    return status;
}

static void destroy(void *self) {
    embree *peer = self;
    embree_scene_destroy(&peer->scene);
    picture_destroy(&peer->drawn);
    free(peer);
}

static const char *describe(const void *self) {
    const embree *peer = self;
    return peer->lanes == 8 ? "Embree " RTC_VERSION_STRING ", packets of 8"
                            : "Embree " RTC_VERSION_STRING ", packets of 16";
}

const peer_type *const embree_peer = &(const peer_type){.name = "embree",
                                                        .create = create,
                                                        .destroy = destroy,
                                                        .draw = draw,
                                                        .read = read_frame,
                                                        .describe = describe};
