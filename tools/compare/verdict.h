/* Whether two methods see the same thing at a pixel. */
#ifndef TOOLS_COMPARE_VERDICT_H
#define TOOLS_COMPARE_VERDICT_H

#include <ztile/ztile.h>

/* They agree if they show the same triangle, or depths within 1 part in 10,000, or if the sample
 * lies within 1/128 pixel of an edge of either triangle. Both have packed depth, ids and
 * instances. */
bool images_agree(const zt_scene *scene, const zt_camera *camera, const zt_images *first,
                  const zt_images *second, int x, int y);

#endif
