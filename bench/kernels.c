/* Times each case of kernels/cases.c on each instruction set, once it has given scalar's result. */
#include "harness/benchmark.h"
#include "harness/failure.h"
#include "jobs/jobs.h"
#include "kernels/cases.h"

#include <stdlib.h>

enum { SEED = 1 };

typedef struct kernel_timing {
    const kernel_case *kernel;
    zt_isa isa;
    kernel_rig *rig;
} kernel_timing;

static zt_status set_up(void *state, workload *work, zt_error *error) {
    kernel_timing *timing = state;
    const kernel_case *kernel = timing->kernel;
    kernel_result expected, found;
    zt_status status = try_kernel(kernel, ZT_ISA_SCALAR, SEED, &expected, error);
    if (!status)
        status = try_kernel(kernel, timing->isa, SEED, &found, error);
    if (status)
        return status;
    if (found.digest != expected.digest)
        return fail(error, ZT_ERROR_FORMAT, "the result differs from scalar's");
    if (kernel->driver->per_pixel)
        work->pixels = kernel->input.image_size * kernel->input.image_size;
    else
        work->triangles = kernel->input.count;
    return open_rig(kernel, timing->isa, SEED, &timing->rig, error);
}

static zt_status before_step(void *state, zt_error *error) {
    (void)error;
    const kernel_timing *timing = state;
    timing->kernel->driver->reset(timing->rig);
    return ZT_OK;
}

static zt_status step(void *state, size_t view, zt_error *error) {
    (void)view, (void)error;
    const kernel_timing *timing = state;
    timing->kernel->driver->run(timing->rig);
    return ZT_OK;
}

static void tear_down(void *state) { close_rig(((kernel_timing *)state)->rig); }

void add_kernel_benchmarks(void) {
    static const benchmark_type type = {sizeof(kernel_timing), set_up, before_step, step,
                                        tear_down};
    for (const kernel_case *kernel = kernel_cases; kernel->name; kernel++) {
        char *job = format_text("kernel/%s", kernel->name);
        for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
            if (zt_isa_available(isa))
                add_benchmark(job, zt_isa_name(isa), &type, &(kernel_timing){kernel, isa, NULL});
        free(job);
    }
}
