/* Small scenes for the shading tests, and the pictures of them. */
#ifndef ZT_TESTS_SHADING_STAGE_H
#define ZT_TESTS_SHADING_STAGE_H

#include "base/vector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <ztile/ztile.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, #value, __LINE__)

enum { STAGE_MESHES = 256 };

/* Owns its meshes, one to an instance. Zeroed, it is empty. */
typedef struct stage {
    zt_scene *scene;
    zt_mesh *meshes[STAGE_MESHES];
    int count;
} stage;

typedef struct picture {
    int width, height, samples;
    uint8_t (*color)[4];
    uint16_t (*sample_colors)[4];
    uint32_t *sample_keys;
    int32_t *ids, *instances;
    float (*normals)[3], (*barycentrics)[3];
} picture;

zt_mesh *stage_add(stage *s, zt_mesh_desc desc, const double transform[12]);
void stage_clear(stage *s);

/* Adds the unit square, with uvs equal to x and y, stretched over a rectangle at a depth. */
void stage_add_card(stage *s, const zt_material *material, double left, double top, double right,
                    double bottom, double depth);

/* Orthographic, with x and y in pixels. */
zt_frame_desc flat_frame(int width, int height);

/* Colour is drawn by itself, and checked against what is drawn along with the other images. */
picture take_picture(const stage *s, zt_frame_desc frame, const zt_renderer_desc *renderer);
void picture_free(picture *p);

/* A sample's channel as a fraction of what a white, flat card gives, the highlight left out. */
double albedo_of(uint16_t value, int channel);

void check_near(double value, double expected, double tolerance, const char *what, int line);
double random_between(uint64_t *state, double low, double high);
double srgb_to_linear(double code);
double linear_to_srgb(double linear);

#endif
