/* Making a renderer, and picking its kernels. */
#include "render/renderer.h"

#include "base/error.h"
#include "base/parallel.h"
#include "scene/dispatch.h"
#include "simd/layers.h"

#include <stdlib.h>

/* Each thread needs a partly filled chunk for every tile, so many threads need a larger budget. */
static size_t default_bin_bytes(int threads) {
    return (size_t)(threads > 8 ? threads : 8) * (8 << 20);
}

const char *zt_isa_name(zt_isa isa) {
    static const char *const names[ZT_ISA_COUNT] = {"auto", "scalar", "sse4",
                                                    "avx2", "avx512", "neon"};
    return (unsigned)isa < ZT_ISA_COUNT ? names[isa] : "unknown";
}

const char *zt_method_name(zt_method method) {
    static const char *const names[ZT_METHOD_COUNT] = {"zbuffer", "backface", "painter", "raycast",
                                                       "priority"};
    return (unsigned)method < ZT_METHOD_COUNT ? names[method] : "unknown";
}

bool zt_isa_available(zt_isa isa) { return isa == ZT_ISA_AUTO || zt_kernels_for(isa); }

int zt_default_threads(void) { return zt_thread_count(0); }

static zt_status check_desc(zt_renderer_desc *desc, zt_error *error) {
    if (!zt_isa_available(desc->isa))
        return zt_fail(error, ZT_ERROR_UNSUPPORTED, "this CPU lacks the instruction set %s",
                       zt_isa_name(desc->isa));
    if (desc->threads < 0)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the number of threads cannot be negative");
    if (desc->threads > ZT_MAX_THREADS)
        return zt_fail(error, ZT_ERROR_LIMIT, "%d threads are past the limit of %d", desc->threads,
                       ZT_MAX_THREADS);
    const int size = desc->tile_size;
    if (size && size != 16 && size != 32 && size != 64 && size != 128)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "a tile is 16, 32, 64 or 128 pixels, not %d",
                       size);
    if (desc->isa == ZT_ISA_AUTO)
        desc->isa = zt_best_isa();
    desc->threads = zt_thread_count(desc->threads);
    if (!desc->bin_bytes)
        desc->bin_bytes = default_bin_bytes(desc->threads);
    return ZT_OK;
}

static bool equip(zt_renderer *renderer) {
    const int threads = renderer->desc.threads;
    /* A budget beyond the usual is taken up only as frames need it. */
    const size_t budget = renderer->desc.bin_bytes, usual = default_bin_bytes(threads);
    renderer->bin_bytes = renderer->single_pass_bytes = budget < usual ? budget : usual;
    renderer->layer_capacity = ZT_MOST_LAYER_FRAGMENTS;
    renderer->unfinished = zt_allocate((size_t)threads, sizeof(zt_triangle_range));
    renderer->workspaces = zt_allocate_zeroed((size_t)threads, sizeof(zt_workspace));
    renderer->recorders = zt_allocate_zeroed((size_t)threads, sizeof(zt_recorder));
    renderer->raycaster = zt_raycaster_create(renderer->kernels, threads);
    renderer->shader = zt_shader_create(renderer->kernels, threads);
    if (!renderer->unfinished || !renderer->workspaces || !renderer->recorders ||
        !renderer->raycaster || !renderer->shader)
        return false;
    for (int thread = 0; thread < threads; thread++) {
        renderer->workspaces[thread].scratch = zt_allocate_zeroed(1, sizeof(zt_tile_scratch));
        if (!renderer->workspaces[thread].scratch)
            return false;
    }
    return true;
}

zt_status zt_renderer_create_with(const zt_renderer_desc *desc, const zt_kernels *kernels,
                                  zt_renderer **renderer, zt_error *error) {
    if (!renderer)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer is NULL");
    *renderer = NULL;
    zt_renderer_desc checked = desc ? *desc : (zt_renderer_desc){0};
    const zt_status status = check_desc(&checked, error);
    if (status)
        return status;
    zt_renderer *made = zt_allocate_zeroed(1, sizeof *made);
    if (!made)
        return zt_out_of_memory(error);
    made->desc = checked;
    made->insists = desc && desc->threads;
    made->kernels = kernels ? kernels : zt_kernels_for(checked.isa);
    if (!equip(made)) {
        zt_renderer_destroy(made);
        return zt_out_of_memory(error);
    }
    *renderer = made;
    return ZT_OK;
}

zt_status zt_renderer_create(const zt_renderer_desc *desc, zt_renderer **renderer,
                             zt_error *error) {
    return zt_renderer_create_with(desc, NULL, renderer, error);
}

void zt_renderer_destroy(zt_renderer *renderer) {
    if (!renderer)
        return;
    for (int thread = 0; renderer->workspaces && thread < renderer->desc.threads; thread++) {
        zt_workspace *workspace = &renderer->workspaces[thread];
        free(workspace->scratch);
        zt_scratch_release(&workspace->samples);
        zt_scratch_release(&workspace->id_plane);
        zt_scratch_release(&workspace->id_pages);
        zt_scratch_release(&workspace->layers);
        zt_scratch_release(&workspace->blends);
        zt_scratch_release(&workspace->seen);
    }
    for (int thread = 0; renderer->recorders && thread < renderer->desc.threads; thread++) {
        free(renderer->recorders[thread].events);
        zt_close_cpu_counters(&renderer->recorders[thread].cpu);
    }
    free(renderer->workspaces);
    free(renderer->recorders);
    free(renderer->unfinished);
    zt_bins_release(&renderer->bins);
    zt_schedule_release(&renderer->schedule);
    zt_scratch_release(&renderer->saved.samples);
    zt_scratch_release(&renderer->saved.ids);
    zt_scratch_release(&renderer->saved.ranges);
    zt_scratch_release(&renderer->events);
    zt_scratch_release(&renderer->effects);
    zt_scratch_release(&renderer->solids);
    zt_shadows_release(&renderer->shadows);
    zt_occlusion_release(&renderer->occlusion);
    if (renderer->raycaster)
        zt_raycaster_destroy(renderer->raycaster);
    if (renderer->shader)
        zt_shader_destroy(renderer->shader);
    free(renderer);
}

const zt_renderer_desc *zt_renderer_describe(const zt_renderer *renderer) {
    return &renderer->desc;
}

zt_status zt_query_boxes(const zt_renderer *renderer, const zt_bounds *boxes, size_t count,
                         bool *could_be_visible, zt_error *error) {
    if (!renderer || (count && (!boxes || !could_be_visible)))
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer, the boxes or the answers are NULL");
    if (!renderer->occlusion.ready)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the last frame did not ask for occlusion queries");
    zt_occlusion_query(&renderer->occlusion, renderer->kernels->raster, renderer->desc.threads,
                       boxes, count, could_be_visible);
    return ZT_OK;
}
