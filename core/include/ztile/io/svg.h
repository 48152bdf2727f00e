/* Drawings as SVG. */
#ifndef ZTILE_IO_SVG_H
#define ZTILE_IO_SVG_H

#include <ztile/drawing.h>
#include <ztile/io/output.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The viewBox is the image in pixels. The groups "facets", "hidden" and "visible" hold <path>
 * elements with absolute M, L and Z, to a thousandth of a pixel; an empty group is left out. */
ZT_API zt_status zt_svg_encode(zt_output *output, const zt_drawing *drawing, zt_error *error);

/* Opens, encodes and commits. */
ZT_API zt_status zt_write_svg(const char *path, const zt_drawing *drawing, zt_error *error);

/* What it takes to print a drawing to scale. */
typedef struct zt_svg_scale {
    zt_camera camera;        /* the one that made the drawing, which must be orthographic */
    double ratio;            /* a length on paper over its true length: 0.5 for 1:2; default: 1 */
    double unit_millimetres; /* in a unit of the scene: see zt_model_unit_millimetres; default: 1 */
} zt_svg_scale;

/* As above, but the page's size, the viewBox and the coordinates are in millimetres on paper. The
 * page is what the camera sees. A NULL scale gives pixels. */
ZT_API zt_status zt_svg_encode_to_scale(zt_output *output, const zt_drawing *drawing,
                                        const zt_svg_scale *scale, zt_error *error);
ZT_API zt_status zt_write_svg_to_scale(const char *path, const zt_drawing *drawing,
                                       const zt_svg_scale *scale, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
