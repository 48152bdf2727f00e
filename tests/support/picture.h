/* Every image of a frame, in one block of memory. */
#ifndef TESTS_SUPPORT_PICTURE_H
#define TESTS_SUPPORT_PICTURE_H

#include "tests/support/world.h"

typedef struct picture {
    zt_images images;
    size_t pixels, bytes;
    int32_t *ids, *instances, *sample_instances;
    uint32_t *sample_keys;
    float *depth;
} picture;

/* With colour, normals and barycentrics if `shaded`. */
picture blank_picture(const zt_frame_desc *frame, bool shaded);
void release_picture(picture *p);
bool same_pictures(const picture *first, const picture *second);

zt_renderer *make_renderer(zt_renderer_desc desc);
picture draw(zt_renderer *renderer, const world *w, bool shaded);

/* Draws the world again, and tells whether it came out as `expected`. */
bool draws_the_same(zt_renderer *renderer, const world *w, const picture *expected);

#endif
