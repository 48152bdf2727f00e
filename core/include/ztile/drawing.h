/* Drawings: what is visible of a scene as lines or polygons, found in object space and so at no
 * particular resolution. Every triangle counts as opaque. */
#ifndef ZTILE_DRAWING_H
#define ZTILE_DRAWING_H

#include <ztile/geometry.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Limits of drawings and of ZT_METHOD_PRIORITY: the scene's triangles, and what each stage may
 * spend on the facets or lines that are in view. */
#define ZT_MAX_FACETS (1 << 25)
#define ZT_MAX_COMPARISONS(count) (((size_t)1 << 26) + 128 * (size_t)(count))
#define ZT_MAX_SPLITS(count) (((size_t)1 << 19) + (size_t)(count))

typedef enum zt_drawing_style {
    ZT_STYLE_LINES, /* silhouettes, borders, creases, and where facets cut each other */
    ZT_STYLE_FACETS /* shaded polygons, far to near, without those that are wholly hidden */
} zt_drawing_style;

typedef struct zt_drawing_desc {
    zt_camera camera;
    zt_drawing_style style; /* default: lines */
    double crease_degrees;  /* faces that meet at more than this make a line; default: 40 */
    bool hidden_lines;      /* also gives the hidden parts of the lines */
    zt_cull cull;           /* default: none */
    zt_winding front_face;  /* on screen; default: counter-clockwise */
    int threads;            /* default: all */
} zt_drawing_desc;

/* In pixels, from the top-left corner of the image. */
typedef struct zt_image_point {
    double x, y;
} zt_image_point;

typedef struct zt_path {
    const zt_image_point *points;
    size_t count;
    bool closed; /* a segment runs from the last point to the first */
} zt_path;

typedef struct zt_polygon {
    zt_path outline;  /* closed and convex */
    uint8_t color[3]; /* sRGB */
    int32_t instance, triangle;
} zt_polygon;

/* Nothing lies outside the image, and no two paths run along each other. */
typedef struct zt_drawing {
    int width, height;
    const zt_path *visible, *hidden;
    size_t visible_count, hidden_count;
    const zt_polygon *polygons; /* to be filled in this order */
    size_t polygon_count;
} zt_drawing;

ZT_API zt_status zt_drawing_create(const zt_scene *scene, const zt_drawing_desc *desc,
                                   zt_drawing **drawing, zt_error *error);
ZT_API void zt_drawing_destroy(zt_drawing *drawing);

#ifdef __cplusplus
}
#endif
#endif
