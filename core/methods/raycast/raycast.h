/* Fills tiles by casting a ray through each sample. */
#ifndef ZT_METHODS_RAYCAST_H
#define ZT_METHODS_RAYCAST_H

#include "raster/constants.h"
#include "scene/index/index.h"
#include "simd/kernels.h"
#include "simd/rays.h"

typedef struct zt_raycaster zt_raycaster;

/* NULL if memory runs out. */
zt_raycaster *zt_raycaster_create(const zt_kernels *kernels, int threads);
void zt_raycaster_destroy(zt_raycaster *raycaster);

/* The intermediate storage of the last frame, not counting what meshes were prepared with. */
size_t zt_raycaster_bytes(const zt_raycaster *raycaster);

/* Gets ready for a range of instances. It builds hierarchies for the meshes that the range's index
 * lists as streamed, or for all if `index` is NULL. `constants` outlives the frame. */
zt_status zt_raycaster_begin(zt_raycaster *raycaster, const zt_scene *scene,
                             const zt_frame_desc *frame, const zt_frame_constants *constants,
                             zt_instance_range range, const zt_range_index *index, zt_error *error);

/* In the range. */
size_t zt_raycaster_instance_count(const zt_raycaster *raycaster);

/* False only if no ray of these pixels can hit anything. */
bool zt_raycaster_may_hit(const zt_raycaster *raycaster, zt_rectangle pixels);

/* Merges the range's first hits with what the tile holds. */
void zt_raycaster_draw(const zt_raycaster *raycaster, const zt_tile *tile);

#endif
