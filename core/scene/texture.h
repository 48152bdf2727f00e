/* Textures, and the sRGB curve that their pixels come in. */
#ifndef ZT_SCENE_TEXTURE_H
#define ZT_SCENE_TEXTURE_H

#include "simd/texture.h"

#include <ztile/ztile.h>

/* Linear light from 0 to 1, with the same bits on every machine. */
double zt_decode_srgb(uint8_t code);

#endif
