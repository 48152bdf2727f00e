/* Making a drawing. */
#include "methods/drawing/drawing.h"

#include "base/error.h"
#include "base/parallel.h"
#include "scene/camera.h"

#include <stdlib.h>

enum { DEFAULT_CREASE_DEGREES = 40 };

typedef struct owned_drawing {
    zt_drawing drawing;
    zt_list paths, polygons, points;
} owned_drawing;

static zt_status draw_lines(const zt_drawing_state *state, owned_drawing *made) {
    zt_list strokes = {0};
    zt_status status = zt_find_edges(state, &strokes);
    if (!status)
        status = zt_find_intersections(state, &strokes);
    if (!status)
        status = zt_trim_strokes(state, &strokes);
    if (!status)
        status = zt_chain_strokes(&strokes, false, &made->paths, &made->points);
    made->drawing.visible_count = made->paths.count;
    if (!status && state->hidden_lines)
        status = zt_chain_strokes(&strokes, true, &made->paths, &made->points);
    free(strokes.items);
    return status;
}

/* Sets the pointers, now that the lists have stopped moving. */
static void publish(owned_drawing *made) {
    zt_drawing *drawing = &made->drawing;
    zt_path *paths = made->paths.items;
    zt_polygon *polygons = made->polygons.items;
    const zt_image_point *next = made->points.items;
    for (size_t i = 0; i < made->paths.count + made->polygons.count; i++) {
        zt_path *path = made->paths.count ? &paths[i] : &polygons[i].outline;
        path->points = next;
        next += path->count;
    }
    drawing->visible = paths;
    drawing->hidden_count = made->paths.count - drawing->visible_count;
    drawing->hidden = drawing->hidden_count ? paths + drawing->visible_count : NULL;
    drawing->polygons = polygons;
    drawing->polygon_count = made->polygons.count;
}

static zt_status check_desc(const zt_drawing_desc *desc, zt_error *error) {
    if ((unsigned)desc->style > ZT_STYLE_FACETS || (unsigned)desc->cull > ZT_CULL_MATERIAL ||
        (unsigned)desc->front_face > ZT_CLOCKWISE)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown style, culling or winding");
    if (!(desc->crease_degrees >= 0 && desc->crease_degrees <= 180))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the crease angle must be from 0 to 180 degrees");
    if (desc->hidden_lines && desc->style != ZT_STYLE_LINES)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "only a line drawing has hidden lines");
    return ZT_OK;
}

static zt_status draw(const zt_scene *scene, const zt_drawing_desc *desc, owned_drawing *made,
                      zt_error *error) {
    const double degrees = desc->crease_degrees > 0 ? desc->crease_degrees : DEFAULT_CREASE_DEGREES;
    zt_drawing_state state = {.scene = scene,
                              .frustum = {.cull = desc->cull, .front_face = desc->front_face},
                              /* The slack covers the rounding of float normals. */
                              .crease_cosine = cos(degrees * (M_PI / 180)) - 1e-6,
                              .hidden_lines = desc->hidden_lines,
                              .threads = desc->threads};
    zt_status status = check_desc(desc, error);
    if (!status)
        status = zt_camera_check(&desc->camera, &state.frustum.camera, error);
    if (!status)
        status = zt_check_object_space(scene, &state.frustum.camera, error);
    if (status)
        return status;
    made->drawing = (zt_drawing){.width = desc->camera.width, .height = desc->camera.height};
    status =
        zt_facet_set_gather(&state.facets, scene, &state.frustum, ZT_FOR_DRAWING, state.threads);
    if (!status)
        status = desc->style == ZT_STYLE_LINES
                     ? draw_lines(&state, made)
                     : zt_find_polygons(&state, &made->polygons, &made->points);
    zt_facet_set_release(&state.facets);
    return zt_explain_stage(status, error);
}

zt_status zt_drawing_create(const zt_scene *scene, const zt_drawing_desc *desc,
                            zt_drawing **drawing, zt_error *error) {
    if (!scene || !desc || !drawing)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the scene, descriptor or drawing is NULL");
    *drawing = NULL;
    owned_drawing *made = zt_allocate_zeroed(1, sizeof *made);
    if (!made)
        return zt_out_of_memory(error);
    const zt_float_mode mode = zt_enter_float_mode();
    const zt_status status = draw(scene, desc, made, error);
    zt_restore_float_mode(mode);
    if (status) {
        zt_drawing_destroy(&made->drawing);
        return status;
    }
    publish(made);
    *drawing = &made->drawing;
    return ZT_OK;
}

void zt_drawing_destroy(zt_drawing *drawing) {
    owned_drawing *made = (owned_drawing *)drawing;
    if (made) {
        free(made->paths.items);
        free(made->polygons.items);
        free(made->points.items);
    }
    free(made);
}
