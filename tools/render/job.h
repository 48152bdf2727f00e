/* One run of `render`, as its stages pass it along. */
#ifndef TOOLS_RENDER_JOB_H
#define TOOLS_RENDER_JOB_H

#include "render/team.h"
#include "shared/camera_path.h"

#include <ztile/io.h>
#include <ztile/profile.h>

/* The images of a view, in the order of zt_images and of the ZT_IMAGE_ bits. */
typedef enum image_kind {
    IMAGE_COLOR,
    IMAGE_DEPTH,
    IMAGE_IDS,
    IMAGE_INSTANCES,
    IMAGE_NORMALS,
    IMAGE_BARYCENTRICS,
    IMAGE_COUNT
} image_kind;

static inline zt_pixel_type pixel_type_of(int which) {
    return which == IMAGE_COLOR     ? ZT_PIXEL_COLOR
           : which == IMAGE_DEPTH   ? ZT_PIXEL_DEPTH
           : which >= IMAGE_NORMALS ? ZT_PIXEL_FLOAT3
                                    : ZT_PIXEL_INT32;
}

typedef struct render_options {
    view_options view;
    operands models;
    const char *patterns[IMAGE_COUNT]; /* of the outputs' paths; NULL where none is wanted */
    const char *stats;
    zt_show show;
    double depth_scale;
    zt_method method;
    int repeat;
} render_options;

typedef struct render_job {
    render_options options;
    render_team *team;
    bool writes;             /* false for all of a team but its first */
    bool drawn[IMAGE_COUNT]; /* what the renderer is asked for */
    char default_pattern[PATH_MAX];
    size_t stem_length; /* of the model's name at its start, in which {name} is mere text */

    /* The plan. */
    camera_path views;
    char **paths; /* IMAGE_COUNT for each view, then that of the statistics; NULL where unwanted */
    output_list outputs;
    path_list made_folders;

    loaded_scene loaded;

    /* The results. A lone view's files wait in `pending`, to be committed with the statistics. */
    zt_output *pending[IMAGE_COUNT + 1];
    double *frame_ms; /* `repeat` for each view */
    double write_ms;
    bool *sees_nothing;        /* for each view; known only to the process that writes */
    zt_renderer_desc renderer; /* with the threads of all the views drawn at once */
    int concurrent_views;
    uint64_t counters[ZT_COUNTER_COUNT];
    uint64_t triangles;
} render_job;

/* plan.c: reads the camera file, names every output and checks that it can be written. */
int plan_views(render_job *job);
void release_plan(render_job *job, bool failed);

/* names.c: what {name} becomes for each view: unlike any other, and safe as one part of a path.
 * `file` is NULL for views that only have numbers. */
enum { NAME_BYTES = 200 };
typedef char view_name[NAME_BYTES];
int name_views(const zt_cameras *file, size_t count, view_name *names);

/* frames.c */
zt_frame_desc view_frame(const render_job *job, size_t view);
int draw_views(render_job *job);

/* report.c */
void report_empty_views(const render_job *job);
int encode_stats(render_job *job, zt_output **output);
void print_summary(const render_job *job);

#endif
