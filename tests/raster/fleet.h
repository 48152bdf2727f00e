/* One renderer for each instruction set that this CPU has, and one for sixteen emulated lanes. */
#ifndef TESTS_RASTER_FLEET_H
#define TESTS_RASTER_FLEET_H

#include "tests/support/picture.h"

typedef struct fleet {
    zt_renderer *renderers[ZT_ISA_COUNT + 1]; /* the scalar one first, and NULL after the last */
} fleet;

fleet make_fleet(zt_renderer_desc desc);
void release_fleet(fleet *f);

/* The scalar picture, once every renderer has drawn the same with both front ends. */
picture draw_with_all(const fleet *f, world *w);

/* For cmocka's groups, whose state is then a fleet of one thread each. */
int set_up_fleet(void **state);
int tear_down_fleet(void **state);

/* A property test's usual number of seeds, times the variable ZTILE_TEST_EFFORT if that is set. */
uint64_t seed_count(uint64_t usual);

#endif
