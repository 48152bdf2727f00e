/* What the commands and the Python package choose where their user says nothing, and how both read
 * the name of a colour. A program that starts from these draws the same pictures. */
#ifndef ZTILE_DEFAULTS_H
#define ZTILE_DEFAULTS_H

#include <ztile/effects.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Four samples, a slate background and ZT_CULL_MATERIAL. It still needs a camera. */
ZT_API zt_frame_desc zt_default_frame(void);

/* Ambient occlusion, unless the frame's colours are meant to be exact: those of ZT_LIGHTING_NONE
 * and of the caller's own shader. */
ZT_API zt_effects_desc zt_default_effects(const zt_frame_desc *frame);

/* Reads "transparent", a basic name from CSS, #RGB, #RRGGBB, #RRGGBBAA, or R,G,B from 0 to 255, as
 * sRGB and alpha. The # may be left out. */
ZT_API zt_status zt_parse_color(const char *text, uint8_t color[4], zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
