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

#ifdef __cplusplus
}
#endif
#endif
