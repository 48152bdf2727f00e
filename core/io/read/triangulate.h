/* Dividing a polygon of n corners into n - 2 triangles that are wound as it is. */
#ifndef ZT_IO_READ_TRIANGULATE_H
#define ZT_IO_READ_TRIANGULATE_H

#include "base/memory.h"

#include <ztile/ztile.h>

/* Memory that serves one polygon after another. Zeroed, it is ready. */
typedef struct zt_triangulator {
    zt_scratch order, corners, obstacles, nodes;
} zt_triangulator;

/* Points `order` at three corner numbers for each triangle, valid until the next call. They cover
 * exactly any polygon that does not cross itself, even one that touches itself to reach a hole.
 * Fails with ZT_ERROR_MEMORY, or ZT_ERROR_LIMIT for a large tangle that would take too long. */
zt_status zt_triangulate(zt_triangulator *triangulator, const float *positions,
                         const uint32_t *vertices, uint32_t count, const uint32_t **order);
void zt_triangulator_release(zt_triangulator *triangulator);

#endif
