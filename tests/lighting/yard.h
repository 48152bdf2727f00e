/* A yard: things on the ground under the sun, and the sunlight that a picture of them shows. */
#ifndef TESTS_LIGHTING_YARD_H
#define TESTS_LIGHTING_YARD_H

#include "tests/support/picture.h"

/* Dark enough that no light saturates it. */
extern const zt_material grey;

/* An empty world with a slanting sun and no other light that has a direction. The camera looks
 * down on the origin, from the side to which shadows fall. */
world empty_yard(int width, int height);

/* The grey square at y = 0 that reaches so far from the origin, not yet in the scene. */
zt_mesh *make_ground(world *w, double reach);

/* For each pixel of grey surfaces in such a world, the cosine at which the sun meets it, times the
 * share of the sun that reaches it. */
typedef struct sunlit_picture {
    picture drawn;
    double *sunlight;
} sunlit_picture;

sunlit_picture draw_sunlight(const world *w);
void release_sunlight(sunlit_picture *p);

/* The point that a pixel shows, and the pixel that shows a point. */
zt_vector point_at(const world *w, const picture *p, size_t pixel);
size_t pixel_of(const world *w, zt_vector point);

/* The cosine between a pixel's normal and the sun, or 0 if that is negative. */
double cosine_at(const world *w, const picture *p, size_t pixel);

#endif
