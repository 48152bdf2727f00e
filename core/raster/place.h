/* Composes the camera with each instance in double precision, and narrows the result. */
#ifndef ZT_RASTER_PLACE_H
#define ZT_RASTER_PLACE_H

#include "scene/scene.h"
#include "simd/clusters.h"
#include "simd/view.h"

/* What holds for a whole frame. */
typedef struct zt_viewing {
    const zt_scene *scene;
    zt_frame_desc frame; /* checked, with its defaults filled in */
    zt_view view;
    /* World to (x, y, depth) as simd/view.h defines them is `lens` after the camera's pose. */
    double lens[12];
} zt_viewing;

/* The instances from `first` up to `end`, whose triangles all have tags of their own. Only scenes
 * of billions of triangles have more than one such span. */
typedef struct zt_span {
    size_t first, end;
} zt_span;

void zt_viewing_init(zt_viewing *viewing, const zt_scene *scene, const zt_frame_desc *frame);

/* The longest span that begins with an instance. */
zt_span zt_span_from(const zt_scene *scene, size_t first);

/* Mesh to (x, y, depth). */
void zt_instance_map(const zt_viewing *viewing, size_t instance, double map[12]);

zt_numbering zt_span_numbering(const zt_scene *scene, zt_span span);

/* Only the pivot and the rows, for any transform to the world. */
void zt_place_transform(const zt_viewing *viewing, const double transform[12],
                        zt_placement *placement);

/* `hierarchy` may be NULL, which leaves the error bounds out. */
void zt_place(const zt_viewing *viewing, zt_span span, size_t instance,
              const zt_hierarchy *hierarchy, zt_placement *placement);

#endif
