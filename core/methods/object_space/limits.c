/* The refusals of the priority order and the drawings. */
#include "methods/object_space/limits.h"

#include "base/cancellation.h"
#include "scene/camera.h"

#include <inttypes.h>

zt_status zt_explain_stage(zt_status status, zt_error *error) {
    if (status == ZT_ERROR_MEMORY)
        return zt_out_of_memory(error);
    if (status == ZT_ERROR_CANCELLED)
        return zt_cancelled(error);
    if (status == ZT_ERROR_LIMIT)
        return zt_fail(error, status,
                       "too many facets overlap or cross in this view: the limit is %zu "
                       "comparisons and %zu splits, plus %zu and %zu for each facet",
                       ZT_MAX_COMPARISONS(0), ZT_MAX_SPLITS(0),
                       ZT_MAX_COMPARISONS(1) - ZT_MAX_COMPARISONS(0),
                       ZT_MAX_SPLITS(1) - ZT_MAX_SPLITS(0));
    return status;
}

zt_status zt_check_object_space(const zt_scene *scene, const zt_camera *camera, zt_error *error) {
    if (zt_camera_distorts(camera))
        return zt_fail(error, ZT_ERROR_UNSUPPORTED,
                       "lens distortion bends edges, so it allows no priority order or drawing");
    if (zt_scene_triangle_count(scene) > ZT_MAX_FACETS)
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "the scene has %" PRIu64 " triangles, past the limit of %d for a priority "
                       "order or a drawing",
                       zt_scene_triangle_count(scene), ZT_MAX_FACETS);
    return ZT_OK;
}
