/* The start of the prepared front end: places each prepared instance and bins it by its box. */
#include "base/parallel.h"
#include "raster/pass.h"

enum { INSTANCES_PER_TASK = 256 };

static void bin_instance(zt_pass *pass, int thread, const zt_sink *sink, size_t instance,
                         const zt_hierarchy *hierarchy) {
    zt_binned_instance record = {.hierarchy = hierarchy};
    zt_place(pass->viewing, pass->span, instance, hierarchy, &record.placement);
    const uint64_t valid = hierarchy->nodes->triangles;
    const zt_fate fate =
        valid ? pass->kernels->bound_box(sink, &record.placement, hierarchy->centre,
                                         hierarchy->extent, &record.pixels, &record.nearest_key)
              : ZT_FATE_BOX_OUTSIDE;
    if (fate == ZT_FATE_BINNED) {
        /* Past some triangles to a pixel, the walk drops most of them unseen. */
        const uint64_t pixels = (uint64_t)zt_area(record.pixels), most = 16 * pixels + 64;
        zt_bin_record(pass->bins, thread, ZT_BIN_INSTANCE, &record, sizeof record, record.pixels,
                      (valid < most ? valid : most) + pixels / 16);
    }
    if (sink->tally) {
        const size_t all =
            pass->viewing->scene->entries[instance].instance.mesh->desc.triangle_count;
        sink->tally->entered += all;
        sink->tally->fates[ZT_FATE_INVALID] += all - valid;
        sink->tally->fates[fate] += valid;
    }
}

static void bin_some(void *context, size_t task, int thread) {
    zt_pass *pass = context;
    zt_recorder *recorder = &pass->recorders[thread];
    zt_begin_stage(recorder, ZT_STAGE_PLACE, NULL);
    const zt_sink sink = {.view = pass->view,
                          .window = pass->image,
                          .tally = zt_if_counting(recorder, &recorder->triangles)};
    const size_t first = pass->span.first + task * INSTANCES_PER_TASK;
    uint64_t streamed = 0;
    for (size_t i = first; i < pass->span.end && i < first + INSTANCES_PER_TASK; i++) {
        const zt_hierarchy *hierarchy = zt_pass_hierarchy(pass, i);
        if (hierarchy)
            bin_instance(pass, thread, &sink, i, hierarchy);
        else
            streamed += pass->viewing->scene->entries[i].instance.mesh->desc.triangle_count;
    }
    pass->streamed_triangles += streamed;
    zt_end_stage(recorder);
}

static uint64_t triangles_before(const zt_scene *scene, size_t instance) {
    return instance < scene->count ? scene->entries[instance].first_triangle
                                   : scene->triangle_count;
}

void zt_bin_instances(zt_pass *pass) {
    const zt_span span = pass->span;
    pass->streamed_triangles = 0;
    zt_parallel_for(pass->bins->threads,
                    (span.end - span.first + INSTANCES_PER_TASK - 1) / INSTANCES_PER_TASK, bin_some,
                    pass);
    pass->end_triangle = triangles_before(pass->viewing->scene, span.end);
    pass->next_triangle = pass->streamed_triangles
                              ? triangles_before(pass->viewing->scene, span.first)
                              : pass->end_triangle;
}
