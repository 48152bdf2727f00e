/* Looking at a frame's finished images: painting pictures of them, comparing them with another
 * renderer's, and finding out why they are empty. */
#ifndef ZTILE_INSPECT_H
#define ZTILE_INSPECT_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Pictures ---- */

typedef enum zt_show {
    ZT_SHOW_COLOR,     /* the lit scene, as zt_render gave it */
    ZT_SHOW_DEPTH,     /* pale yellow at the nearest point, to violet at the farthest */
    ZT_SHOW_NORMALS,   /* x, y and z as red, green and blue */
    ZT_SHOW_IDS,       /* a colour for each triangle */
    ZT_SHOW_WIREFRAME, /* the visible edges over the lit scene */
    ZT_SHOW_COUNT
} zt_show;

/* A bit for each member of zt_images, in their order. */
enum {
    ZT_IMAGE_COLOR = 1 << 0,
    ZT_IMAGE_DEPTH = 1 << 1,
    ZT_IMAGE_IDS = 1 << 2,
    ZT_IMAGE_INSTANCES = 1 << 3,
    ZT_IMAGE_NORMALS = 1 << 4,
    ZT_IMAGE_BARYCENTRICS = 1 << 5,
    ZT_IMAGE_KEYS = 1 << 6,
    ZT_IMAGE_SAMPLE_KEYS = 1 << 7,
    ZT_IMAGE_SAMPLE_INSTANCES = 1 << 8,
    ZT_IMAGE_SAMPLE_COLORS = 1 << 9,
    ZT_IMAGE_BASE_COLORS = 1 << 10,
    ZT_IMAGE_UVS = 1 << 11,
    ZT_IMAGE_POSITIONS = 1 << 12
};

/* The images that zt_render must draw for this picture, as ZT_IMAGE_ bits. */
ZT_API unsigned zt_show_inputs(zt_show show);

/* Paints the picture into `images->color`, from those inputs. */
ZT_API zt_status zt_show_paint(zt_show show, const zt_frame_desc *frame, const zt_images *images,
                               zt_error *error);

/* Tints `images->color` with a colour for each cluster of the prepared meshes. It needs the frame's
 * ids and instances. */
ZT_API zt_status zt_tint_clusters(const zt_renderer *renderer, const zt_scene *scene,
                                  const zt_frame_desc *frame, const zt_images *images,
                                  zt_error *error);

/* ---- Agreement ---- */

/* Counts the pixels at which two renderings of one view disagree. They agree at a pixel if they
 * show the same triangle, or depths within 1 part in 10,000, or if the pixel's centre is within
 * 1/128 pixel of an edge of either triangle, as the near and far planes leave it. Both need depth,
 * ids and instances, and the camera cannot have lens distortion. `mask` may be NULL. Otherwise it
 * gets a byte for each pixel, in packed rows, which is 1 where they disagree and 0 elsewhere. */
ZT_API zt_status zt_images_compare(const zt_scene *scene, const zt_camera *camera,
                                   const zt_images *first, const zt_images *second, uint8_t *mask,
                                   size_t *count, zt_error *error);

/* ---- Empty views ---- */

/* Whether the images that zt_render gave for `frame` hold only background. It looks at colour,
 * depth, ids, instances, normals, barycentrics, base colours and positions, and stops at the first
 * pixel that shows something. With none of those images it is false. */
ZT_API bool zt_images_are_empty(const zt_frame_desc *frame, const zt_images *images);

/* In the order in which a triangle meets them. A scene's cause is the last that any of its
 * triangles reaches, so the cause for several scenes together is the greatest of theirs. */
typedef enum zt_empty_cause {
    ZT_EMPTY_NO_TRIANGLES, /* or none with finite coordinates */
    ZT_EMPTY_BEHIND,
    ZT_EMPTY_OUTSIDE,
    ZT_EMPTY_TOO_NEAR,
    ZT_EMPTY_TOO_FAR,
    ZT_EMPTY_EDGE_ON,
    ZT_EMPTY_CULLED,
    ZT_EMPTY_TOO_SMALL,
    ZT_EMPTY_INVISIBLE, /* triangles are in view, so the camera is not the cause */
    ZT_EMPTY_CAUSE_COUNT
} zt_empty_cause;

/* The likely reason why `frame` showed nothing of the scene. It judges by a sample of a large
 * scene's triangles and ignores lens distortion, so it is quick and not certain. */
ZT_API zt_status zt_explain_empty_view(const zt_scene *scene, const zt_frame_desc *frame,
                                       zt_empty_cause *cause, zt_error *error);

/* A clause for a message, such as "the model is behind the camera". */
ZT_API const char *zt_empty_cause_text(zt_empty_cause cause);

#ifdef __cplusplus
}
#endif
#endif
