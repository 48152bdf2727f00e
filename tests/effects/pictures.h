/* A world's picture before and after the effects, and the shapes that several tests draw. */
#ifndef TESTS_EFFECTS_PICTURES_H
#define TESTS_EFFECTS_PICTURES_H

#include "tests/support/picture.h"

#include <ztile/effects.h>

typedef struct treated {
    picture after;
    uint8_t (*before)[4];
    int width, height;
} treated;

treated draw_treated(const world *w, zt_effects_desc effects);
void release_treated(treated *t);

/* By how many codes the green of a pixel fell. */
int darkening_at(const treated *t, int x, int y);

/* A square of side 2 that floats 1 above a square of side 4, all times `scale`, seen from above. */
world step_world(int size, double scale, zt_projection projection);

/* The unit sphere, with smooth normals. */
void add_sphere(world *w);

#endif
