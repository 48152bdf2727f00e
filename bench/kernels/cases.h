/* One description of each kernel's inputs, which the benchmarks time and the tests check. */
#ifndef BENCH_KERNELS_CASES_H
#define BENCH_KERNELS_CASES_H

#include "simd/raster.h"

#include <ztile/ztile.h>

/* Seeded triangles, scattered over a square image at random depths. */
typedef struct kernel_input {
    int image_size;
    int count;
    double least_pixels, most_pixels; /* across */
    /* All but a few, which keep the result from being empty: */
    bool beside_image, facing_away;
    bool sunlit; /* so that they shadow each other */
} kernel_input;

typedef struct kernel_rig kernel_rig;

/* A way of calling the kernel table. */
typedef struct kernel_driver {
    void (*reset)(kernel_rig *rig); /* what comes before the kernel, and is not timed */
    void (*run)(kernel_rig *rig);
    uint64_t (*digest)(const kernel_rig *rig); /* of the result */
    bool per_pixel;                            /* its work goes by pixels, not triangles */
} kernel_driver;

typedef struct kernel_case {
    const char *name;
    const kernel_driver *driver;
    kernel_input input;
    zt_outcome outcome; /* of most triangles, or the case is not timing what its name says */
} kernel_case;

/* Ends with a NULL name. */
extern const kernel_case kernel_cases[];

/* Close the rig whatever the result. */
zt_status open_rig(const kernel_case *kernel, zt_isa isa, uint64_t seed, kernel_rig **rig,
                   zt_error *error);
void close_rig(kernel_rig *rig);

typedef struct kernel_result {
    uint64_t untouched, digest; /* before the kernel, and after it */
    zt_counts counts;
} kernel_result;

/* Runs a case on a rig of its own: once as it is timed, and once more to count. */
zt_status try_kernel(const kernel_case *kernel, zt_isa isa, uint64_t seed, kernel_result *result,
                     zt_error *error);

#endif
