/* One run of `render`, as its stages pass it along. A *picture* is a view's set of images. With
 * --each every model has one for each view, and they are numbered model by model. */
#ifndef TOOLS_RENDER_JOB_H
#define TOOLS_RENDER_JOB_H

#include "render/team.h"
#include "shared/camera_path.h"
#include "shared/images.h"

#include <ztile/io.h>
#include <ztile/profile.h>

static inline zt_pixel_type pixel_type_of(int kind) {
    switch (kind) {
    case IMAGE_COLOR:
    case IMAGE_BASE_COLORS:
        return ZT_PIXEL_COLOR;
    case IMAGE_DEPTH:
        return ZT_PIXEL_DEPTH;
    case IMAGE_IDS:
    case IMAGE_INSTANCES:
        return ZT_PIXEL_INT32;
    case IMAGE_UVS:
        return ZT_PIXEL_FLOAT2;
    default:
        return ZT_PIXEL_FLOAT3;
    }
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
    bool each;
} render_options;

/* Sums over the scenes and the pictures. */
typedef struct render_totals {
    double load_ms, prepare_ms, effects_ms, write_ms;
    uint64_t triangles;
    bool prepared, cached; /* any of the scenes */
} render_totals;

typedef struct render_job {
    render_options options;
    render_team *team;
    bool writes; /* false for all of a team but its first */
    /* As ZT_IMAGE_ bits: what the outputs show, and that together with what the effects read. */
    unsigned shown, drawn;
    zt_effects_desc effects;
    char default_pattern[PATH_MAX];
    size_t stem_length; /* of the model's name at its start, in which {name} is mere text */

    /* The plan. */
    camera_path views;
    size_t picture_count;
    char **paths; /* IMAGE_COUNT for each picture, then that of the statistics; NULL if unwanted */
    output_list outputs;
    path_list made_folders;
    operands share;                       /* the models that this process loads */
    size_t first_model;                   /* of those */
    size_t most_pixels, most_model_bytes; /* that a worker holds */

    loaded_scene loaded; /* stays empty with --each */

    /* The results. A lone view's files wait in `pending`, to be committed with the statistics. */
    zt_output *pending[IMAGE_COUNT + 1];
    double *frame_ms;   /* `repeat` for each picture */
    bool *sees_nothing; /* for each picture; known only to the process that writes it */
    double *failed;     /* with --each, 1 or 0 for each model: a form that a team can combine */
    render_totals totals;
    zt_renderer_desc renderer; /* with the threads of all the views drawn at once */
    int concurrent_views;
    uint64_t counters[ZT_COUNTER_COUNT];
} render_job;

/* With --each, the members of a team draw and write their own models, and composite nothing. */
static inline render_team *drawing_team(const render_job *job) {
    return job->options.each ? NULL : job->team;
}

static inline bool writes_pictures(const render_job *job) {
    return job->writes || job->options.each;
}

/* plan.c: reads the camera file, names every output and checks that it can be written. */
int plan_pictures(render_job *job);
void release_plan(render_job *job, bool failed);

/* names.c: what {name} becomes: unlike any other, and safe as one part of a path. `file` is NULL
 * for views that only have numbers. */
enum { NAME_BYTES = 200 };
typedef char short_name[NAME_BYTES];
int name_views(const zt_cameras *file, size_t count, short_name *names);
int name_models(operands models, bool warns, short_name *names);

/* picture.c */
typedef struct picture {
    size_t number;
    zt_renderer *renderer;
    const zt_scene *scene;
    zt_frame_desc frame;
} picture;

/* Makes one picture at a time. Zeroed, it is ready to be reserved. */
typedef struct render_worker {
    zt_images images;
    render_totals totals;
} render_worker;

scene_needs job_needs(const render_job *job);
zt_frame_desc picture_frame(const render_job *job, const loaded_scene *loaded,
                            const zt_camera *camera);
int reserve_worker(const render_job *job, render_worker *worker, const zt_frame_desc *frame);
int make_picture(render_job *job, render_worker *worker, const picture *shot);

static inline zt_frame_desc view_frame(const render_job *job, size_t view) {
    return picture_frame(job, &job->loaded, &job->views.cameras[view]);
}

/* frames.c */
int draw_pictures(render_job *job);
void count_scene(render_totals *totals, const loaded_scene *loaded);

/* each.c: the survey gives up the models whose outputs would replace what must be kept. */
int survey_models(render_job *job);
void draw_model_alone(render_job *job, render_worker *worker, zt_renderer *renderer, size_t model);

/* report.c */
size_t count_failures(const render_job *job);
void report_empty_views(const render_job *job);
int encode_stats(render_job *job, zt_output **output);
void print_summary(const render_job *job);

#endif
