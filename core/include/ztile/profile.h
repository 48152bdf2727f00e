/* Counters and timings of a renderer's last frame, switched on by zt_frame_desc.measure, and the
 * machine's limits to hold them against. */
#ifndef ZTILE_PROFILE_H
#define ZTILE_PROFILE_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The counters of the rasterizer form a funnel that adds up exactly:
 *   TRIANGLES = TRIANGLES_INVALID + ... + TRIANGLES_BINNED
 *   PAIRS     = PAIRS_BOX_OUTSIDE + ... + PAIRS_LARGE
 * A pair is a triangle in one tile, however many samples a pixel has, for each time that the tile
 * is drawn. A prepared instance is binned whole, so its triangles meet their culls as pairs, and
 * all of them count in every tile that the instance touches. zt_make_funnel is easier to read. */
typedef enum zt_counter {
    ZT_COUNT_TRIANGLES,
    ZT_COUNT_TRIANGLES_INVALID, /* a NaN or infinite coordinate */
    ZT_COUNT_TRIANGLES_OUTSIDE,
    ZT_COUNT_TRIANGLES_NO_SAMPLE,
    ZT_COUNT_TRIANGLES_NO_AREA,
    ZT_COUNT_TRIANGLES_FACING,
    ZT_COUNT_TRIANGLES_BINNED,

    ZT_COUNT_PAIRS,
    ZT_COUNT_PAIRS_BOX_OUTSIDE,   /* under a box that misses the tile */
    ZT_COUNT_PAIRS_BOX_NO_SAMPLE, /* under a box that lies between samples */
    ZT_COUNT_PAIRS_BOX_HIDDEN,    /* under a box that hierarchical z hides */
    ZT_COUNT_PAIRS_NO_SAMPLE,     /* none in this tile */
    ZT_COUNT_PAIRS_NO_AREA,
    ZT_COUNT_PAIRS_FACING,
    ZT_COUNT_PAIRS_HIDDEN, /* by hierarchical z */
    ZT_COUNT_PAIRS_SMALL,  /* the three size classes that are drawn */
    ZT_COUNT_PAIRS_MEDIUM,
    ZT_COUNT_PAIRS_LARGE,

    ZT_COUNT_TRIANGLES_CLIPPED,
    ZT_COUNT_CLUSTERS,     /* set up, in all tiles */
    ZT_COUNT_CELLS_HIDDEN, /* 8x8 cells of large triangles that hierarchical z saved */
    ZT_COUNT_LANES,        /* samples that coverage tested, idle lanes included */
    ZT_COUNT_FRAGMENTS,    /* those found covered */
    ZT_COUNT_PASSES,       /* times that the bins were drawn */

    /* These two need ZT_MEASURE_ALL. */
    ZT_COUNT_SAMPLES_VISIBLE,
    ZT_COUNT_PAIRS_VISIBLE,
    ZT_COUNTER_COUNT
} zt_counter;

typedef enum zt_stage {
    ZT_STAGE_PLACE,   /* instances: transforms composed, boxes binned */
    ZT_STAGE_ORDER,   /* what a method builds before it draws */
    ZT_STAGE_BIN,     /* streamed triangles: transform, cull, clip, bin */
    ZT_STAGE_RASTER,  /* per tile: binned triangles */
    ZT_STAGE_WALK,    /* per tile: hierarchies, their clusters and triangles, or rays */
    ZT_STAGE_RESOLVE, /* per tile: depth and ids */
    ZT_STAGE_SHADE,   /* per tile: colour, normals, barycentrics */
    ZT_STAGE_COUNT
} zt_stage;

/* One stretch of work on one thread. */
typedef struct zt_event {
    zt_stage stage;
    int thread;
    double begin_ms, end_ms; /* from the frame's start */
    int x, y, width, height; /* the tile; width 0 for work on none */
    uint64_t triangles;      /* drawn in it */
    uint64_t fragments;
} zt_event;

/* What the CPU itself counts of a thread's work in user space. */
typedef enum zt_cpu_counter {
    ZT_CPU_CYCLES,
    ZT_CPU_INSTRUCTIONS,
    ZT_CPU_CACHE_MISSES, /* usually those of the last level, but CPUs differ */
    ZT_CPU_BRANCH_MISSES,
    ZT_CPU_COUNTER_COUNT
} zt_cpu_counter;

typedef struct zt_profile {
    /* Always filled in. */
    size_t memory_bytes; /* all that the renderer holds */
    size_t method_bytes; /* the method's own intermediate storage at its peak */

    uint64_t counters[ZT_COUNTER_COUNT];

    /* With ZT_MEASURE_ALL. */
    double frame_ms;
    double stage_ms[ZT_STAGE_COUNT]; /* summed over threads */
    const zt_event *events;          /* by thread, then by time */
    size_t event_count;

    /* With ZT_MEASURE_ALL and zt_renderer_use_cpu_counters, if every thread had its counters for
     * the whole frame. They are summed over threads. */
    bool has_cpu_counters;
    uint64_t cpu_counters[ZT_STAGE_COUNT][ZT_CPU_COUNTER_COUNT];

    int tile_size; /* in pixels; always filled in */
} zt_profile;

/* Names in snake case, fit for JSON keys. */
ZT_API const char *zt_counter_name(zt_counter counter);
ZT_API const char *zt_stage_name(zt_stage stage);
ZT_API const char *zt_cpu_counter_name(zt_cpu_counter counter);

/* Holds until the renderer's next frame. */
ZT_API const zt_profile *zt_renderer_profile(const zt_renderer *renderer);

/* From now on, this renderer's frames with ZT_MEASURE_ALL also read the CPU's counters. That takes
 * four file descriptors for each thread and two system calls for each event, so take times from
 * another renderer. Where perf_event_open refuses, the status is ZT_ERROR_UNSUPPORTED and the
 * message says why. */
ZT_API zt_status zt_renderer_use_cpu_counters(zt_renderer *renderer, zt_error *error);

/* ---- The funnel ---- */

typedef enum zt_funnel_role {
    ZT_FUNNEL_TOTAL, /* the first row, or what the rows above leave */
    ZT_FUNNEL_LOSS,
    ZT_FUNNEL_GAIN
} zt_funnel_role;

typedef struct zt_funnel_row {
    const char *label; /* in plain words; no two are alike */
    zt_funnel_role role;
    uint64_t triangles;
} zt_funnel_row;

#define ZT_FUNNEL_ROWS 16

typedef struct zt_funnel {
    zt_funnel_row rows[ZT_FUNNEL_ROWS];
} zt_funnel;

/* What became of a rasterized frame's triangles, as one running count from those submitted to those
 * visible. The profile must be from a frame with ZT_MEASURE_ALL. */
ZT_API zt_funnel zt_make_funnel(const zt_profile *profile);

/* ---- The machine's limits ---- */

typedef struct zt_limits_desc {
    zt_isa isa;  /* default: auto */
    int threads; /* default: all */
    int rounds;  /* each rate is the best of so many; default: 5 */
} zt_limits_desc;

/* The rates are those of all the threads together. */
typedef struct zt_limits {
    zt_isa isa;
    int threads, lanes;
    double read_bytes_per_second, write_bytes_per_second; /* of main memory */
    double vector_operations_per_second; /* float multiplications and additions, not fused */
    size_t probe_bytes;                  /* how much memory was read and written */
    uint64_t memory_bytes; /* the most that the machine, its control group and ulimit allow */
} zt_limits;

/* Times three small loops, which takes a fraction of a second and 64 to 512 MiB. `desc` may be
 * NULL. */
ZT_API zt_status zt_measure_limits(const zt_limits_desc *desc, zt_limits *limits, zt_error *error);

typedef enum zt_ceiling {
    ZT_CEILING_NONE, /* there is no estimate of the work, or the stage beat every limit */
    ZT_CEILING_READ,
    ZT_CEILING_WRITE,
    ZT_CEILING_VECTOR,
    ZT_CEILING_COUNT
} zt_ceiling;

ZT_API const char *zt_ceiling_name(zt_ceiling ceiling);

typedef struct zt_stage_cost {
    const char *unit; /* "instance", "triangle", "cluster" or "sample" */
    uint64_t units;
    double unit_ns; /* of one thread's time; 0 without units */

    /* An estimate, from the counters, of the work that the stage cannot do without. */
    double read_bytes, written_bytes, lane_operations;
    zt_ceiling ceiling; /* where that work takes longest, of the limits that it did not beat */
    double least_ms;    /* how long that is, summed over threads as stage_ms is */
} zt_stage_cost;

/* Holds each stage of a frame against the limits. `profile` is from drawing that scene, frame and
 * images with ZT_MEASURE_ALL. Of the images it matters only which were asked for. */
ZT_API void zt_cost_stages(const zt_profile *profile, const zt_scene *scene,
                           const zt_frame_desc *frame, const zt_images *images,
                           const zt_limits *limits, zt_stage_cost costs[ZT_STAGE_COUNT]);

/* ---- Triangle sizes ---- */

#define ZT_SIZE_BINS 26
#define ZT_LEAST_SIZE_POWER (-9)

/* A histogram of areas on screen. Bin i starts at 2^(ZT_LEAST_SIZE_POWER + i) pixels and ends at
 * twice that. The first and last bins also hold all that lies beyond them. */
typedef struct zt_triangle_sizes {
    uint64_t counts[ZT_SIZE_BINS];
    uint64_t step; /* one triangle in so many was measured; 1 up to two million triangles */
} zt_triangle_sizes;

/* Takes the whole projected area of each triangle whose box meets the image, whichever way it faces
 * and whether or not it is hidden. It leaves out those that the near or far plane cuts, and ignores
 * lens distortion. */
ZT_API zt_status zt_measure_triangle_sizes(const zt_scene *scene, const zt_camera *camera,
                                           zt_triangle_sizes *sizes, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
