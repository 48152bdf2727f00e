/* A model's own directions: which way is up, which side is its front, and where each named view
 * looks from. */
#ifndef ZT_SCENE_DIRECTIONS_H
#define ZT_SCENE_DIRECTIONS_H

#include "base/vector.h"

#include <ztile/framing.h>

/* Unit vectors at right angles. `right` is to the right of someone who looks at the front. */
typedef struct zt_model_axes {
    zt_vector right, up, front;
} zt_model_axes;

zt_vector zt_up_axis_direction(zt_up_axis axis);

/* The front is the side that models face by custom: -Y when Z is up, and otherwise +Z. */
zt_model_axes zt_model_axes_for(zt_vector up);

/* The unit vector from the model towards the eye. `size` is that of the model's bounding box. */
zt_vector zt_direction_to_eye(zt_named_view view, zt_model_axes axes, zt_vector size);

/* What points up in an image that is taken from the direction `to_eye`. Straight down the up axis,
 * the model's front is at the bottom of the image, and from below it is at the top. */
zt_vector zt_image_up(zt_vector up, zt_vector to_eye);

#endif
