/* Cameras that are placed to suit a scene: a picture of the whole, or an orbit around it. */
#ifndef ZTILE_FRAMING_H
#define ZTILE_FRAMING_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The direction that a model is meant to have at the top. */
typedef enum zt_up_axis {
    ZT_UP_PLUS_Y,
    ZT_UP_PLUS_Z,
    ZT_UP_PLUS_X,
    ZT_UP_MINUS_Y,
    ZT_UP_MINUS_Z,
    ZT_UP_MINUS_X
} zt_up_axis;

/* Such as "+Y"; NULL for a value that is no axis. */
ZT_API const char *zt_up_axis_name(zt_up_axis axis);

/* The side that a model is seen from. Its front faces -Y when Z is up, and otherwise +Z. */
typedef enum zt_named_view {
    ZT_VIEW_AUTO, /* a three-quarter view that suits the model's proportions */
    ZT_VIEW_FRONT,
    ZT_VIEW_BACK,
    ZT_VIEW_LEFT, /* of someone who looks at the front */
    ZT_VIEW_RIGHT,
    ZT_VIEW_TOP,    /* with the front at the bottom of the image */
    ZT_VIEW_BOTTOM, /* with the front at the top */
    ZT_VIEW_ISO     /* equally from the front, the right and the top */
} zt_named_view;

/* Such as "front"; NULL for a value that is no view. */
ZT_API const char *zt_named_view_name(zt_named_view view);

/* Whatever is given is kept, and the rest is chosen. */
typedef struct zt_framing_desc {
    int width, height; /* default: 1024x768 */

    /* Three numbers each. */
    const double *eye;    /* default: towards `view`, where the scene fills 90% of the image */
    const double *target; /* default: the scene's middle */
    const double *up;     /* default: along `up_axis` */
    const double *pose;   /* as in zt_camera, for one camera; takes the place of the three above */

    double fov_degrees;    /* vertical; default: 45 with an eye or a pose, and otherwise 30 */
    double ortho_height;   /* world units from top to bottom; default: perspective */
    double fx, fy, cx, cy; /* as in zt_camera; default, if fx is 0: from the two above */
    double near_distance, far_distance;
    bool z_up;      /* short for an `up_axis` of +Z */
    bool ortho_fit; /* orthographic, with the height at which the scene fills 90% of the image */
    int threads;    /* default: all */

    /* For a scene whose parts are in several processes, which all make the same call. It replaces
     * each value with the greatest that any of them has. All then get the cameras that one process
     * would choose for the whole scene. Default: the scene is whole. */
    void (*combine_maxima)(void *context, double *values, int count);
    void *context;

    /* As zt_model_up_axis reports; default: +Y, which is also what parts that disagree get. */
    zt_up_axis up_axis;

    zt_named_view view; /* cannot go with an eye or a pose; default: auto */
} zt_framing_desc;

/* Makes `count` cameras. Several form an orbit: they turn about the up axis through the target in
 * equal steps, counter-clockwise from above, and a chosen eye keeps the whole scene in every view.
 * `desc` may be NULL. */
ZT_API zt_status zt_camera_fit(const zt_scene *scene, const zt_framing_desc *desc,
                               zt_camera *cameras, size_t count, zt_error *error);

/* The up direction that zt_camera_fit takes for `desc`, which may be NULL. It also suits the `up`
 * of zt_frame_desc. */
ZT_API zt_status zt_framing_up(const zt_scene *scene, const zt_framing_desc *desc, double up[3],
                               zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
