/* The pictures of --show, made from the images that the renderer gives. */
#include "render/job.h"
#include "shared/pixels.h"

#include <math.h>
#include <string.h>

typedef uint8_t rgba[4];

unsigned picture_layers(picture show) {
    const unsigned identity = 1U << LAYER_IDS | 1U << LAYER_INSTANCES;
    const unsigned layers[] = {[SHOW_COLOR] = 1U << LAYER_COLOR,
                               [SHOW_DEPTH] = 1U << LAYER_DEPTH,
                               [SHOW_NORMALS] = 1U << LAYER_NORMALS,
                               [SHOW_IDS] = identity,
                               [SHOW_WIREFRAME] =
                                   identity | 1U << LAYER_COLOR | 1U << LAYER_BARYCENTRICS};
    return layers[show];
}

static uint8_t mix(uint8_t from, uint8_t to, float share) {
    return (uint8_t)((float)from + (float)(to - from) * share + 0.5F);
}

/* From pale yellow at the nearest point to violet at the farthest, darkening all the way. */
static void paint_depth(const float *depth, size_t count, rgba *color) {
    static const rgba ramp[] = {{255, 250, 205, 255},
                                {252, 186, 98, 255},
                                {232, 112, 92, 255},
                                {168, 62, 128, 255},
                                {84, 48, 150, 255}};
    enum { LAST = sizeof ramp / sizeof *ramp - 1 };
    float nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < count; i++) {
        nearest = depth[i] > 0 && depth[i] < nearest ? depth[i] : nearest;
        farthest = depth[i] > farthest ? depth[i] : farthest;
    }
    /* A wall that faces the camera differs only by rounding, which must not fill the ramp. */
    const float range = fmaxf(farthest - nearest, 1e-4F * farthest);
    for (size_t i = 0; i < count; i++) {
        if (!(depth[i] > 0))
            continue;
        const float place = (depth[i] - nearest) / range * LAST;
        const int step = place < LAST ? (int)place : LAST - 1;
        for (int channel = 0; channel < 4; channel++)
            color[i][channel] =
                mix(ramp[step][channel], ramp[step + 1][channel], place - (float)step);
    }
}

static void paint_normals(const float *normal, size_t count, rgba *color) {
    for (size_t i = 0; i < count; i++, normal += 3) {
        if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0)
            continue;
        for (int axis = 0; axis < 3; axis++)
            color[i][axis] = mix(0, 255, 0.5F + 0.5F * normal[axis]);
        color[i][3] = 255;
    }
}

static void paint_ids(const int32_t *ids, const int32_t *instances, size_t count, rgba *color) {
    const uint64_t golden = 0x9E3779B97F4A7C15U; /* 2^64 over the golden ratio */
    for (size_t i = 0; i < count; i++) {
        if (ids[i] < 0)
            continue;
        uint64_t hash = (((uint64_t)instances[i] << 32 | (uint64_t)ids[i]) + 1) * golden;
        hash = (hash ^ hash >> 29) * golden;
        for (int channel = 0; channel < 3; channel++)
            color[i][channel] = (uint8_t)(64 + (hash >> (56 - 8 * channel) & 255) * 3 / 4);
        color[i][3] = 255;
    }
}

typedef struct surface {
    const int32_t *ids, *instances;
    const float *barycentrics;
} surface;

/* The corners' weights at a pixel `step` before or after this one that shows the same triangle. */
static const float *neighbour(const surface *seen, size_t pixel, size_t step, bool before,
                              bool after) {
    const size_t others[2] = {before ? pixel - step : pixel, after ? pixel + step : pixel};
    for (int i = 0; i < 2; i++)
        if (others[i] != pixel && seen->ids[others[i]] == seen->ids[pixel] &&
            seen->instances[others[i]] == seen->instances[pixel])
            return seen->barycentrics + 3 * others[i];
    return NULL;
}

/* A corner's weight is 0 on the opposite edge, so the weight over its gradient is the distance to
 * that edge in pixels. Where the triangle is under two pixels across, no edge is far. */
static float edge_distance(const float *here, const float *across, const float *down) {
    if (!across || !down)
        return 0.45F;
    float least = INFINITY;
    for (int corner = 0; corner < 3; corner++) {
        const float x = across[corner] - here[corner], y = down[corner] - here[corner];
        least = fminf(least, here[corner] / sqrtf(x * x + y * y));
    }
    return least;
}

static void paint_wires(const surface *seen, const zt_camera *camera, rgba *color) {
    static const rgba ink = {16, 32, 64, 255};
    const size_t width = (size_t)camera->width, height = (size_t)camera->height;
    for (size_t y = 0, pixel = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, pixel++) {
            if (seen->ids[pixel] < 0)
                continue;
            const float distance = edge_distance(
                seen->barycentrics + 3 * pixel, neighbour(seen, pixel, 1, x > 0, x + 1 < width),
                neighbour(seen, pixel, width, y > 0, y + 1 < height));
            const float share = 0.8F - distance;
            for (int channel = 0; channel < 3 && share > 0; channel++)
                color[pixel][channel] = mix(color[pixel][channel], ink[channel], share);
        }
}

void paint_picture(picture show, const zt_frame_desc *frame, void *const pixels[LAYER_COUNT]) {
    rgba *color = pixels[LAYER_COLOR];
    const size_t count = pixel_count(&frame->camera);
    if (!(picture_layers(show) & 1U << LAYER_COLOR))
        for (size_t i = 0; i < count; i++)
            memcpy(color[i], frame->background, sizeof *color);
    const surface seen = {pixels[LAYER_IDS], pixels[LAYER_INSTANCES], pixels[LAYER_BARYCENTRICS]};
    if (show == SHOW_DEPTH)
        paint_depth(pixels[LAYER_DEPTH], count, color);
    else if (show == SHOW_NORMALS)
        paint_normals(pixels[LAYER_NORMALS], count, color);
    else if (show == SHOW_IDS)
        paint_ids(seen.ids, seen.instances, count, color);
    else if (show == SHOW_WIREFRAME)
        paint_wires(&seen, &frame->camera, color);
}
