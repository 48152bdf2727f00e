/* Describes an instance and its mesh's arrays to the shading kernels. */
#ifndef ZT_RENDER_SHADED_INSTANCE_H
#define ZT_RENDER_SHADED_INSTANCE_H

#include "raster/place.h"
#include "simd/shading.h"

void zt_shaded_instance_init(zt_shaded_instance *shaded, const zt_viewing *viewing,
                             size_t instance);

/* Narrows a map of directions, scaled to a size that suits floats. */
void zt_narrow_directions(const zt_vector rows[3], float narrowed[3][3]);

#endif
