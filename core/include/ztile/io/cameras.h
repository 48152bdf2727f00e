/* Camera files: COLMAP models, and NeRF or nerfstudio transforms. */
#ifndef ZTILE_IO_CAMERAS_H
#define ZTILE_IO_CAMERAS_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
