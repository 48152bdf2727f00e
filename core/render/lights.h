/* A frame's choice of lights. */
#ifndef ZT_RENDER_LIGHTS_H
#define ZT_RENDER_LIGHTS_H

#include <ztile/ztile.h>

/* Checks `lighting`, `up` and `sun`, fills in the default of `up`, and gives both unit length. */
zt_status zt_check_lights(zt_frame_desc *frame, zt_error *error);

/* Whether the sun lights the frame's colours. */
bool zt_has_sun(const zt_frame_desc *frame);

/* For world lighting. Turns a checked frame's normals from its camera's space to that of a level
 * camera in front of the scene, which carries the lights in its place. */
void zt_place_lights(const zt_frame_desc *frame, float normal_rows[3][3]);

#endif
