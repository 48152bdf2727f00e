/* A measured frame as the JSON that frames.js reads. Each gives NULL if memory runs out. */
#ifndef TOOLS_PAGE_MEASURES_H
#define TOOLS_PAGE_MEASURES_H

#include <jansson.h>
#include <ztile/profile.h>

json_t *by_stage(const double stage_ms[ZT_STAGE_COUNT]);
json_t *describe_funnel(const zt_funnel *funnel, int row_count);

/* Fragments are counted by tile, so overdraw takes the smallest tiles that a page can hold. */
int overdraw_tile_size(const zt_camera *camera);

/* For each tile, its fragments and the pixels that show something. `ids` is the frame's only image.
 */
json_t *describe_overdraw(const zt_camera *camera, const zt_profile *profile, const int32_t *ids);

#endif
