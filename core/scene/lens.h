/* Narrowing a camera's lens for the kernels. */
#ifndef ZT_SCENE_LENS_H
#define ZT_SCENE_LENS_H

#include "simd/lens.h"

#include <ztile/ztile.h>

zt_lens zt_lens_of(const zt_camera *camera);

#endif
