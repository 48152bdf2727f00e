/* A drawing as SVG. Coordinates are written from integers, which no locale changes. */
#include "base/error.h"
#include "base/vector.h"
#include "io/write/mark.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <ztile/io/svg.h>

enum { BUFFER_BYTES = 1 << 15, TAG_BYTES = 256 };

/* A number is written with at most 15 digits, all of which a double holds. */
static const double greatest_digits = 1e15;
/* The sides of a page that is drawn to scale: from a micrometre to a thousand kilometres. */
static const double least_millimetres = 1e-3, greatest_millimetres = 1e9;
/* Makes visible lines 0.35 mm wide, which is a usual pen for technical drawings. */
static const double widest_pen_millimetres = 0.28;

/* The SVG's unit, which is a pixel or a millimetre. */
typedef struct page_unit {
    const char *name;
    zt_image_point pixel; /* its sides, in this unit */
    double pen;           /* lines' widths and dashes are multiples of this */
    int decimals;
    double steps; /* ten to the power of `decimals` */
} page_unit;

/* After the first failure it writes nothing. */
typedef struct writer {
    zt_marker marker;
    page_unit unit;
    zt_error *error;
    zt_status status;
    size_t used;
    char buffer[BUFFER_BYTES];
} writer;

static void flush(writer *svg) {
    if (!svg->status)
        svg->status = zt_marker_write(&svg->marker, svg->buffer, svg->used, svg->error);
    svg->used = 0;
}

static void put(writer *svg, const char *text) {
    const size_t length = strlen(text);
    if (svg->used + length > sizeof svg->buffer)
        flush(svg);
    memcpy(svg->buffer + svg->used, text, length);
    svg->used += length;
}

/* Without trailing zeros. */
static void put_number(writer *svg, const char *before, double value) {
    put(svg, before);
    if (!(fabs(value) * svg->unit.steps <= greatest_digits)) {
        svg->status =
            zt_fail(svg->error, ZT_ERROR_ARGUMENT, "a point of the drawing is not finite");
        return;
    }
    uint64_t digits = (uint64_t)(fabs(value) * svg->unit.steps + 0.5);
    const bool negative = value < 0 && digits > 0;
    int decimals = svg->unit.decimals;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[24] = {0}, *start = text + sizeof text - 1;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (negative)
        *--start = '-';
    put(svg, start);
}

/* `opening` is the tag up to its outline. */
static void put_path(writer *svg, const char *opening, const zt_path *path) {
    put(svg, opening);
    put(svg, " d=\"");
    for (size_t i = 0; i < path->count; i++) {
        put_number(svg, i == 0 ? "M " : " L ", path->points[i].x * svg->unit.pixel.x);
        put_number(svg, " ", path->points[i].y * svg->unit.pixel.y);
    }
    put(svg, path->closed ? " Z\"/>\n" : "\"/>\n");
}

static void put_lines(writer *svg, bool hidden, const zt_path *paths, size_t count) {
    if (count == 0)
        return;
    const double pen = svg->unit.pen;
    if (hidden) {
        put_number(svg, "<g id=\"hidden\" fill=\"none\" stroke=\"#808080\" stroke-width=\"",
                   0.75 * pen);
        put_number(svg, "\" stroke-dasharray=\"", 4 * pen);
        put_number(svg, " ", 3 * pen);
    } else {
        put_number(svg, "<g id=\"visible\" fill=\"none\" stroke=\"#000000\" stroke-width=\"",
                   1.25 * pen);
        put(svg, "\" stroke-linecap=\"round");
    }
    put(svg, "\" stroke-linejoin=\"round\">\n");
    for (size_t i = 0; i < count; i++)
        put_path(svg, "<path", &paths[i]);
    put(svg, "</g>\n");
}

/* Viewers smooth each polygon's edge by itself, which lets the background through between
 * neighbours. A stroke in the polygon's own colour closes that seam. */
static void put_polygons(writer *svg, const zt_polygon *polygons, size_t count) {
    if (count == 0)
        return;
    put_number(svg, "<g id=\"facets\" stroke-width=\"", svg->unit.pen);
    put(svg, "\" stroke-linejoin=\"round\">\n");
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgb = polygons[i].color;
        const unsigned color = (unsigned)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
        char opening[TAG_BYTES];
        (void)snprintf(opening, sizeof opening, "<path fill=\"#%06x\" stroke=\"#%06x\"", color,
                       color);
        put_path(svg, opening, &polygons[i].outline);
    }
    put(svg, "</g>\n");
}

static void put_header(writer *svg, const zt_drawing *drawing) {
    const double width = drawing->width * svg->unit.pixel.x;
    const double height = drawing->height * svg->unit.pixel.y;
    put(svg, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    put_number(svg, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", width);
    put(svg, svg->unit.name);
    put_number(svg, "\" height=\"", height);
    put(svg, svg->unit.name);
    put_number(svg, "\" viewBox=\"0 0 ", width);
    put_number(svg, " ", height);
    put(svg, "\">\n");
}

static zt_status use_millimetres(const zt_drawing *drawing, const zt_svg_scale *scale,
                                 page_unit *unit, zt_error *error) {
    const zt_camera *camera = &scale->camera;
    if (camera->projection != ZT_ORTHOGRAPHIC)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "only an orthographic drawing has a scale");
    if (camera->width != drawing->width || camera->height != drawing->height)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scale's camera is not that of the drawing");
    if (!(scale->ratio >= 0 && scale->unit_millimetres >= 0))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scale and the unit must be above 0");
    const double on_paper = (scale->ratio > 0 ? scale->ratio : 1) *
                            (scale->unit_millimetres > 0 ? scale->unit_millimetres : 1);
    /* An orthographic pose may scale the scene too. */
    unit->pixel =
        (zt_image_point){on_paper / (camera->fx * zt_length(zt_vector_of(camera->pose))),
                         on_paper / (camera->fy * zt_length(zt_vector_of(camera->pose + 4)))};
    const double width = drawing->width * unit->pixel.x, height = drawing->height * unit->pixel.y;
    if (!(width >= least_millimetres && width <= greatest_millimetres &&
          height >= least_millimetres && height <= greatest_millimetres))
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "at this scale a side of the page is under a micrometre or over 1000 km");
    const double pixel = fmin(unit->pixel.x, unit->pixel.y);
    unit->name = "mm";
    unit->pen = fmin(pixel, widest_pen_millimetres);
    /* Enough for a thousandth of a pixel, as well as of a millimetre. */
    for (; pixel * unit->steps < 1000 && 10 * unit->steps * fmax(width, height) < greatest_digits;
         unit->decimals++)
        unit->steps *= 10;
    return ZT_OK;
}

zt_status zt_svg_encode_to_scale(zt_output *output, const zt_drawing *drawing,
                                 const zt_svg_scale *scale, zt_error *error) {
    if (!output || !drawing)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the output or the drawing is NULL");
    writer svg = {.marker = {.output = output, .mark = ZT_MARK_SVG},
                  .unit = {.name = "", .pixel = {1, 1}, .pen = 1, .decimals = 3, .steps = 1000},
                  .error = error};
    if (scale && (svg.status = use_millimetres(drawing, scale, &svg.unit, error)))
        return svg.status;
    put_header(&svg, drawing);
    put_polygons(&svg, drawing->polygons, drawing->polygon_count);
    put_lines(&svg, true, drawing->hidden, drawing->hidden_count);
    put_lines(&svg, false, drawing->visible, drawing->visible_count);
    put(&svg, "</svg>\n");
    flush(&svg);
    return svg.status;
}

zt_status zt_svg_encode(zt_output *output, const zt_drawing *drawing, zt_error *error) {
    return zt_svg_encode_to_scale(output, drawing, NULL, error);
}

zt_status zt_write_svg_to_scale(const char *path, const zt_drawing *drawing,
                                const zt_svg_scale *scale, zt_error *error) {
    zt_output *output;
    zt_status status = zt_output_open(path, &output, error);
    if (status)
        return status;
    status = zt_svg_encode_to_scale(output, drawing, scale, error);
    if (!status)
        return zt_output_commit(output, error);
    zt_output_discard(output);
    return status;
}

zt_status zt_write_svg(const char *path, const zt_drawing *drawing, zt_error *error) {
    return zt_write_svg_to_scale(path, drawing, NULL, error);
}
