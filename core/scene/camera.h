/* Checking a camera. */
#ifndef ZT_SCENE_CAMERA_H
#define ZT_SCENE_CAMERA_H

#include <ztile/ztile.h>

/* Depths between these, and their reciprocals, are normal floats with room to spare. */
#define ZT_LEAST_DEPTH 1e-18
#define ZT_GREATEST_DEPTH 1e30

/* Copies a sound camera with its near and far distances filled in. */
zt_status zt_camera_check(const zt_camera *camera, zt_camera *checked, zt_error *error);

bool zt_camera_distorts(const zt_camera *camera);

#endif
