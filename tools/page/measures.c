/* Times by stage, the funnel and the map of overdraw. */
#include "page/measures.h"

#include "shared/json.h"
#include "shared/pixels.h"

enum { MOST_CELLS = 16384 };

json_t *by_stage(const double stage_ms[ZT_STAGE_COUNT]) {
    json_t *stages = json_object();
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++)
        stages = with_member(stages, zt_stage_name(stage), json_real(stage_ms[stage]));
    return stages;
}

json_t *describe_funnel(const zt_funnel *funnel, int row_count) {
    static const char *const roles[] = {"total", "loss", "gain"};
    json_t *rows = json_array();
    for (const zt_funnel_row *row = funnel->rows; row < funnel->rows + row_count; row++)
        rows = appended(rows, json_pack("{s:s, s:s, s:I}", "label", row->label, "role",
                                        roles[row->role], "count", (json_int_t)row->triangles));
    return rows;
}

int overdraw_tile_size(const zt_camera *camera) {
    int size = 16;
    while (pixel_count(camera) / (size_t)(size * size) > MOST_CELLS)
        size *= 2;
    return size;
}

json_t *describe_overdraw(const zt_camera *camera, const zt_profile *profile, const int32_t *ids) {
    const int size = profile->tile_size;
    const int columns = (camera->width + size - 1) / size;
    const int count = columns * ((camera->height + size - 1) / size);
    struct {
        json_int_t fragments, covered;
    } *cells = calloc((size_t)count, sizeof *cells);
    if (!cells)
        return NULL;
    for (size_t i = 0; i < profile->event_count; i++) {
        const zt_event *event = &profile->events[i];
        cells[event->y / size * columns + event->x / size].fragments +=
            (json_int_t)event->fragments;
    }
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++)
            cells[y / size * columns + x / size].covered += *ids++ >= 0;
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        if (cells[i].covered)
            list = appended(list, json_pack("[i, i, I, I]", i % columns * size, i / columns * size,
                                            cells[i].fragments, cells[i].covered));
    free(cells);
    return json_pack("{s:i, s:o}", "size", size, "cells", list);
}
