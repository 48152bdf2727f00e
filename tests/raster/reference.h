/* The plain rasterizer that the real one is held to. */
#ifndef TESTS_RASTER_REFERENCE_H
#define TESTS_RASTER_REFERENCE_H

#include "tests/support/picture.h"

typedef struct verdict {
    size_t wrong;    /* samples that the pixel rules forbid */
    size_t covered;  /* samples that show a triangle */
    size_t doubtful; /* of those, the ones whose coverage rounding may have decided */
} verdict;

/* Judges every sample of a z-buffer, painter or backface picture of opaque triangles. */
verdict judge_picture(const world *w, const picture *p);

#endif
