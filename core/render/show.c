/* Pictures of depth, normals, ids, triangles' edges and clusters, painted from a frame's finished
 * images. */
#include "base/error.h"
#include "base/parallel.h"
#include "render/pixel.h"
#include "render/renderer.h"
#include "scene/mesh.h"

#include <math.h>
#include <ztile/inspect.h>

static uint8_t mix(uint8_t from, uint8_t to, float share) {
    return (uint8_t)((float)from + (float)(to - from) * share + 0.5F);
}

/* The ramp runs from pale yellow at the nearest point to violet at the farthest. */
static void paint_depth(const zt_images *images, int width, int height) {
    static const uint8_t ramp[][4] = {{255, 250, 205, 255},
                                      {252, 186, 98, 255},
                                      {232, 112, 92, 255},
                                      {168, 62, 128, 255},
                                      {84, 48, 150, 255}};
    enum { LAST = sizeof ramp / sizeof *ramp - 1 };
    float nearest = INFINITY, farthest = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const float depth = zt_pixel_depth(images, x, y);
            nearest = depth > 0 && depth < nearest ? depth : nearest;
            farthest = depth > farthest ? depth : farthest;
        }
    /* A wall that faces the camera differs only by rounding, which must not fill the ramp. */
    const float range = fmaxf(farthest - nearest, 1e-4F * farthest);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const float depth = zt_pixel_depth(images, x, y);
            if (!(depth > 0))
                continue;
            const float place = (depth - nearest) / range * LAST;
            const int step = place < LAST ? (int)place : LAST - 1;
            uint8_t *color = zt_pixel_at(images->color, 4, x, y);
            for (int i = 0; i < 4; i++)
                color[i] = mix(ramp[step][i], ramp[step + 1][i], place - (float)step);
        }
}

static void paint_normal(const zt_images *images, int x, int y, uint8_t color[4]) {
    float normal[3];
    zt_pixel_read(images->normals, x, y, normal, sizeof normal);
    if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0)
        return;
    for (int axis = 0; axis < 3; axis++)
        color[axis] = mix(0, 255, 0.5F + 0.5F * normal[axis]);
    color[3] = 255;
}

/* A multiplicative hash gives neighbouring ids unlike colours, none of which is dark. */
static void paint_id(zt_pixel_id id, uint8_t color[4]) {
    const uint64_t golden = 0x9E3779B97F4A7C15U; /* 2^64 over the golden ratio */
    if (id.triangle < 0)
        return;
    uint64_t hash = (((uint64_t)id.instance << 32 | (uint64_t)id.triangle) + 1) * golden;
    hash = (hash ^ hash >> 29) * golden;
    for (int i = 0; i < 3; i++)
        color[i] = (uint8_t)(64 + (hash >> (56 - 8 * i) & 255) * 3 / 4);
    color[3] = 255;
}

/* Reads the barycentrics at (x, y), if that pixel is in the image and shows this triangle. */
static bool read_weights(const zt_images *images, const zt_camera *camera, zt_pixel_id id, int x,
                         int y, float weights[3]) {
    if (x < 0 || y < 0 || x >= camera->width || y >= camera->height ||
        !zt_same_id(id, zt_pixel_id_at(images, x, y)))
        return false;
    zt_pixel_read(images->barycentrics, x, y, weights, 3 * sizeof *weights);
    return true;
}

/* A corner's weight is 0 on the opposite edge, so the weight divided by the length of its gradient
 * is the distance to that edge in pixels. The gradient comes from neighbouring pixels of the same
 * triangle. One that has no such neighbours is under two pixels across, so an edge is always near.
 */
static float edge_distance(const zt_images *images, const zt_camera *camera, zt_pixel_id id, int x,
                           int y) {
    float here[3], across[3], down[3], least = INFINITY;
    zt_pixel_read(images->barycentrics, x, y, here, sizeof here);
    if (!(read_weights(images, camera, id, x - 1, y, across) ||
          read_weights(images, camera, id, x + 1, y, across)) ||
        !(read_weights(images, camera, id, x, y - 1, down) ||
          read_weights(images, camera, id, x, y + 1, down)))
        return 0.45F;
    for (int corner = 0; corner < 3; corner++) {
        const float dx = across[corner] - here[corner], dy = down[corner] - here[corner];
        least = fminf(least, here[corner] / sqrtf(dx * dx + dy * dy));
    }
    return least;
}

static void paint_wire(const zt_images *images, const zt_camera *camera, int x, int y,
                       uint8_t color[4]) {
    static const uint8_t ink[3] = {16, 32, 64};
    const zt_pixel_id id = zt_pixel_id_at(images, x, y);
    const float share = id.triangle < 0 ? 0 : 0.8F - edge_distance(images, camera, id, x, y);
    for (int i = 0; i < 3 && share > 0; i++)
        color[i] = mix(color[i], ink[i], share);
}

static void paint(zt_show show, const zt_frame_desc *frame, zt_images images) {
    const int width = frame->camera.width, height = frame->camera.height;
    uint32_t background;
    memcpy(&background, frame->background, sizeof background);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width && show != ZT_SHOW_WIREFRAME; x++)
            memcpy(zt_pixel_at(images.color, 4, x, y), &background, sizeof background);
        for (int x = 0; x < width && show != ZT_SHOW_DEPTH; x++) {
            uint8_t *color = zt_pixel_at(images.color, 4, x, y);
            if (show == ZT_SHOW_WIREFRAME)
                paint_wire(&images, &frame->camera, x, y, color);
            else if (show == ZT_SHOW_NORMALS)
                paint_normal(&images, x, y, color);
            else
                paint_id(zt_pixel_id_at(&images, x, y), color);
        }
    }
    if (show == ZT_SHOW_DEPTH)
        paint_depth(&images, width, height);
}

unsigned zt_show_inputs(zt_show show) {
    enum { IDENTITY = ZT_IMAGE_IDS | ZT_IMAGE_INSTANCES };
    static const unsigned inputs[ZT_SHOW_COUNT] = {[ZT_SHOW_COLOR] = ZT_IMAGE_COLOR,
                                                   [ZT_SHOW_DEPTH] = ZT_IMAGE_DEPTH,
                                                   [ZT_SHOW_NORMALS] = ZT_IMAGE_NORMALS,
                                                   [ZT_SHOW_IDS] = IDENTITY,
                                                   [ZT_SHOW_WIREFRAME] = IDENTITY | ZT_IMAGE_COLOR |
                                                                         ZT_IMAGE_BARYCENTRICS};
    return (unsigned)show < ZT_SHOW_COUNT ? inputs[show] : 0;
}

zt_status zt_show_paint(zt_show show, const zt_frame_desc *frame, const zt_images *images,
                        zt_error *error) {
    if (!frame || !images || !zt_show_inputs(show))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown picture, or no frame or images");
    const zt_image in_order[] = {images->color,     images->depth,   images->ids,
                                 images->instances, images->normals, images->barycentrics};
    for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++)
        if ((zt_show_inputs(show) | ZT_IMAGE_COLOR) >> i & 1 && !in_order[i].pixels)
            return zt_fail(error, ZT_ERROR_ARGUMENT, "an image that the picture needs is missing");
    const zt_float_mode mode = zt_enter_float_mode();
    zt_frame_desc checked_frame;
    zt_images checked;
    zt_status status = zt_check_frame(frame, &checked_frame, error);
    status = status ? status : zt_check_images(images, &checked_frame, &checked, error);
    if (!status && show != ZT_SHOW_COLOR)
        paint(show, &checked_frame, checked);
    zt_restore_float_mode(mode);
    return status;
}

typedef struct tinting {
    const zt_scene *scene;
    zt_images images;
    int width;
} tinting;

/* A number that only this triangle's cluster has in its mesh, or 0 if it is in none. */
static uint32_t find_cluster(const zt_scene *scene, zt_pixel_id id) {
    const zt_instance *instance = zt_scene_instance(scene, (size_t)id.instance);
    const zt_hierarchy *shape = instance && instance->mesh ? instance->mesh->hierarchy : NULL;
    return shape && (uint32_t)id.triangle < shape->triangle_count
               ? zt_triangle_locations(shape)[id.triangle]
               : 0;
}

static void tint_row(void *context, size_t row, int thread) {
    (void)thread;
    const tinting *job = context;
    for (int x = 0, y = (int)row; x < job->width; x++) {
        const zt_pixel_id id = zt_pixel_id_at(&job->images, x, y);
        const uint32_t cluster = find_cluster(job->scene, id);
        if (!cluster)
            continue;
        uint8_t tint[4], *color = zt_pixel_at(job->images.color, 4, x, y);
        paint_id((zt_pixel_id){id.instance, (int32_t)(cluster & INT32_MAX)}, tint);
        /* Half of the tint follows the picture's brightness, so that the shape still shows. */
        const int brightness = 255 + (color[0] + 2 * color[1] + color[2]) / 4;
        for (int i = 0; i < 3; i++)
            color[i] = (uint8_t)(tint[i] * brightness / 510);
    }
}

zt_status zt_tint_clusters(const zt_renderer *renderer, const zt_scene *scene,
                           const zt_frame_desc *frame, const zt_images *images, zt_error *error) {
    if (!renderer || !scene || !frame || !images || !images->color.pixels || !images->ids.pixels ||
        !images->instances.pixels)
        return zt_fail(
            error, ZT_ERROR_ARGUMENT,
            "tinting needs a renderer, a scene, a frame, and its colour, ids and instances");
    const zt_float_mode mode = zt_enter_float_mode();
    tinting job = {.scene = scene, .width = frame->camera.width};
    zt_frame_desc checked;
    zt_status status = zt_check_frame(frame, &checked, error);
    status = status ? status : zt_check_images(images, &checked, &job.images, error);
    if (!status)
        zt_parallel_for(renderer->desc.threads, (size_t)checked.camera.height, tint_row, &job);
    zt_restore_float_mode(mode);
    return status;
}
