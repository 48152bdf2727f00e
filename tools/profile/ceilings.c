/* Asks the library for the machine's limits, the stages' costs and the CPU's counters. */
#include "profile/ceilings.h"

#include "shared/pixels.h"

#include <string.h>

/* Reading the counters slows a frame, so they get frames of their own. The first warms the caches
 * and opens each thread's counters. */
static int read_cpu_counters(const profile_setup *setup, const zt_images *images,
                             ceilings *results) {
    zt_renderer *renderer = NULL;
    int status = create_renderer(&setup->view.renderer, &renderer);
    if (!status && !zt_renderer_use_cpu_counters(renderer, &results->refusal)) {
        zt_frame_desc frame = setup->frame;
        frame.measure = ZT_MEASURE_ALL;
        for (int i = 0; i < 2 && !status; i++)
            status = time_frame(setup, renderer, &frame, images, &(double){0});
        const zt_profile *profile = zt_renderer_profile(renderer);
        memcpy(results->cpu_counters, profile->cpu_counters, sizeof results->cpu_counters);
        if (!profile->has_cpu_counters)
            results->refusal = (zt_error){ZT_ERROR_UNSUPPORTED,
                                          "perf_event_open did not grant the CPU's counters to "
                                          "every thread for a whole frame"};
    }
    zt_renderer_destroy(renderer);
    return status;
}

int measure_ceilings(const profile_setup *setup, const trial *chosen, ceilings *results) {
    *results = (ceilings){0};
    phase part;
    begin_phase(&part, setup, "measuring", "the machine");
    zt_error error;
    const zt_limits_desc desc = {chosen->renderer.isa, chosen->renderer.threads,
                                 .rounds = setup->frames == 1};
    zt_images images;
    int status = allocate_images(setup, pixel_count(&setup->frame.camera), &images);
    if (!status)
        status = checked(zt_measure_limits(&desc, &results->limits, &error), &error);
    if (!status) {
        zt_cost_stages(&chosen->profile, setup->loaded.scene, &setup->frame, &images,
                       &results->limits, results->costs);
        status = read_cpu_counters(setup, &images, results);
    }
    release_images(&images);
    return status;
}
