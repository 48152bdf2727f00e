/* Checking a camera. */
#ifndef ZT_SCENE_CAMERA_H
#define ZT_SCENE_CAMERA_H

#include "base/vector.h"

#include <ztile/ztile.h>

/* Depths between these, and their reciprocals, are normal floats with room to spare. */
#define ZT_LEAST_DEPTH 1e-18
#define ZT_GREATEST_DEPTH 1e30

/* Copies a sound camera with its near and far distances filled in. */
zt_status zt_camera_check(const zt_camera *camera, zt_camera *checked, zt_error *error);

bool zt_camera_distorts(const zt_camera *camera);

/* Scales a perspective camera's pose so that depth is in the world's units, which moves nothing in
 * the image. A pose that is off by no more than rounding to four decimals is left as it is. */
static inline void zt_remove_pose_scale(double pose[12]) {
    const double scale = zt_length(zt_vector_of(pose + 8));
    for (int i = 0; i < 12 && fabs(scale - 1) > 1e-4; i++)
        pose[i] /= scale;
}

zt_status zt_check_frame_size(int width, int height, zt_error *error);

#endif
