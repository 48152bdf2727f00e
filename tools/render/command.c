/* ztile render: from the options to the finished files. */
#include "commands.h"
#include "render/job.h"
#include "shared/messages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(field) .offset = offsetof(render_options, field)

enum { MOST_REPEATS = 1000000 };

static const option_spec output_options[] = {
    {"output", "IMAGE", "the picture: .png, .jpg, .bmp or .tga", OPTION_PATH,
     AT(patterns[IMAGE_COLOR])},
    {"show", "color|depth|normals|ids|wireframe", "what the picture shows (default: color)",
     OPTION_CHOICE, AT(show)},
    {"depth", "FILE", "along the view axis, or 0: .npy, .exr or 16-bit .png", OPTION_PATH,
     AT(patterns[IMAGE_DEPTH])},
    {"depth-scale", "S", "PNG steps to a unit of depth (default: 1000)", OPTION_BETWEEN,
     AT(depth_scale), .most = INFINITY},
    {"ids", "FILE.npy", "each triangle's number in its mesh, or -1", OPTION_PATH,
     AT(patterns[IMAGE_IDS])},
    {"instances", "FILE.npy", "instance numbers, or -1", OPTION_PATH,
     AT(patterns[IMAGE_INSTANCES])},
    {"normals", "FILE.npy", "unit normals in world space", OPTION_PATH,
     AT(patterns[IMAGE_NORMALS])},
    {"barycentrics", "FILE.npy", "the weights of the triangle's corners", OPTION_PATH,
     AT(patterns[IMAGE_BARYCENTRICS])},
    {"stats", "FILE.json", "timings, and the first frame's counters", OPTION_PATH, AT(stats)},
    {0}};

static const option_spec frame_options[] = {
    {"method", "zbuffer|backface|painter|raycast|priority", "hidden surfaces (default: zbuffer)",
     OPTION_CHOICE, AT(method)},
    {"repeat", "N", "draw each frame N times, for timing", OPTION_INT, AT(repeat), 1, MOST_REPEATS},
    {0}};

static int check_options(const render_options *options, const render_team *team) {
    if (team && options->method != ZT_METHOD_ZBUFFER && options->method != ZT_METHOD_RAYCAST)
        return usage_error("--method %s draws in an order, which cannot be composited by depth",
                           zt_method_name(options->method));
    return 0;
}

static int read_options(render_job *job, int argc, char **argv) {
    render_options *options = &job->options;
    *options = (render_options){.view = default_view_options(), .repeat = 1};
    const command_line line = {
        .usage = job->team ? "mpirun -n N ztile-mpi render PART... [options]"
                           : "ztile render MODEL... [options]",
        .about = "Draws the models as one scene. With no output named, writes a PNG named after the"
                 "\nfirst. With several views, {name} in an output's path stands for each view.",
        .groups = (const option_group[]){{"Outputs", output_options, options},
                                         {"Camera", camera_options, &options->view},
                                         {"Views", path_options, &options->view},
                                         {"Frames", frame_options, options},
                                         {"Colour", color_options, &options->view},
                                         {"Loading", loading_options, &options->view},
                                         {"Cache", cache_options, &options->view},
                                         {"Speed", renderer_options, &options->view},
                                         {"Tiles", tile_options, &options->view},
                                         {0}},
        .operand = "MODEL"};
    const int status = parse_view_command(&line, argc, argv, &options->view, &options->models);
    return status ? status : check_options(options, job->team);
}

static int plan(render_job *job, int argc, char **argv) {
    int status = read_options(job, argc, argv);
    if (!status)
        status = plan_views(job);
    const render_options *options = &job->options;
    const unsigned shown = options->patterns[IMAGE_COLOR] ? zt_show_inputs(options->show) : 0;
    for (int i = 0; i < IMAGE_COUNT; i++)
        job->drawn[i] = (i != IMAGE_COLOR && options->patterns[i]) || shown >> i & 1;
    return status;
}

/* A team's shares are consecutive, so that the order of ranks is the order of instances. */
static int load(render_job *job) {
    operands share = job->options.models;
    if (job->team) {
        const size_t rank = (size_t)job->team->rank, size = (size_t)job->team->size;
        const size_t first = rank * share.count / size, end = (rank + 1) * share.count / size;
        share = (operands){share.words + first, end - first};
    }
    const view_options *view = &job->options.view;
    const scene_needs needs = needs_for(view, job->drawn[IMAGE_COLOR], job->drawn[IMAGE_NORMALS]);
    const int status = load_scene(share, needs, view, &job->outputs, &job->loaded);
    if (status || !job->team || !job->drawn[IMAGE_COLOR])
        return status;
    const size_t blended = find_alpha_mode(&job->loaded, ZT_ALPHA_BLEND);
    if (blended < share.count)
        return input_error("%s: blended materials cannot be composited in colour; depth, ids "
                           "and normals can",
                           share.words[blended]);
    return 0;
}

static void combine_for_framing(void *team, double *values, int count) {
    ((const render_team *)team)->maxima(values, count);
}

static int place_cameras(render_job *job) {
    if (job->options.view.cameras)
        return 0;
    zt_framing_desc desc = describe_framing(&job->options.view);
    desc.up_axis = job->loaded.up_axis;
    desc.combine_maxima = job->team ? combine_for_framing : NULL;
    desc.context = job->team;
    return fit_cameras(job->loaded.scene, &desc, job->views.cameras, job->views.count);
}

static int prepare(render_job *job) {
    const zt_frame_desc frame = view_frame(job, 0);
    return prepare_scene(&job->loaded, &job->options.view, &frame,
                         job->views.count * (size_t)job->options.repeat);
}

static int finish(render_job *job) {
    job->triangles = zt_scene_triangle_count(job->loaded.scene);
    if (job->team) {
        job->team->sums(&job->triangles, 1);
        job->team->sums(job->counters, ZT_COUNTER_COUNT);
    }
    report_empty_views(job);
    int status = job->options.stats ? encode_stats(job, &job->pending[IMAGE_COUNT]) : 0;
    if (status || !job->writes)
        return status;
    zt_error error;
    status = checked(commit_outputs(job->pending, IMAGE_COUNT + 1, &error), &error);
    memset(job->pending, 0, sizeof job->pending);
    if (!status)
        print_summary(job);
    return status;
}

int render_in_team(int argc, char **argv, render_team *team) {
    render_job job = {.team = team, .writes = !team || team->rank == 0};
    /* The first of a team plans first, so that a mistake in the options is reported once. */
    int status = agree(team, job.writes ? plan(&job, argc, argv) : 0);
    if (!status)
        status = agree(team, job.writes ? 0 : plan(&job, argc, argv));

    static int (*const stages[])(render_job *) = {load, place_cameras, prepare, draw_views, finish};
    for (size_t i = 0; i < sizeof stages / sizeof *stages && !status; i++)
        status = agree(team, stages[i](&job));

    for (int i = 0; i <= IMAGE_COUNT; i++)
        zt_output_discard(job.pending[i]);
    free(job.frame_ms);
    release_scene(&job.loaded);
    release_plan(&job, status != 0);
    return status;
}

int render_command(int argc, char **argv) { return render_in_team(argc, argv, NULL); }
