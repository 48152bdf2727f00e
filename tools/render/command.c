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
    {"show", SHOW_CHOICES, "what the picture shows (default: color)", OPTION_CHOICE, AT(show)},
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
    {"base-colors", "IMAGE", "the unlit colour: .png, .jpg, .bmp or .tga", OPTION_PATH,
     AT(patterns[IMAGE_BASE_COLORS])},
    {"uvs", "FILE.npy", "texture coordinates", OPTION_PATH, AT(patterns[IMAGE_UVS])},
    {"positions", "FILE.npy", "points in world space", OPTION_PATH, AT(patterns[IMAGE_POSITIONS])},
    {"each", NULL, "draw each model alone, with its name as {name}", OPTION_FLAG, AT(each)},
    {"stats", "FILE.json", "timings, and the first frame's counters", OPTION_PATH, AT(stats)},
    {0}};

static const option_spec frame_options[] = {
    {"method", METHOD_CHOICES, "hidden surfaces (default: zbuffer)", OPTION_CHOICE, AT(method)},
    {"repeat", "N", "draw each frame N times, for timing", OPTION_INT, AT(repeat), 1, MOST_REPEATS},
    {0}};

static int check_options(const render_options *options, const render_team *team) {
    const look_options *look = &options->view.look;
    if (!(zt_show_inputs(options->show) & ZT_IMAGE_COLOR) &&
        (look->edges || look->ambient_occlusion == SWITCH_ON))
        say("warning: this --show paints data, which gets no edges or ambient occlusion");
    if (team && look->sun.given)
        return usage_error(
            "--sun cannot be composited, since one rank's parts cast shadows on another's");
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
                 "\nfirst. With several views, {name} in an output's path stands for each view."
                 "\nWith --each, it stands for each model.",
        .groups = (const option_group[]){{"Outputs", output_options, options},
                                         {"Models", placing_options, options},
                                         {"Camera", camera_options, &options->view},
                                         {"Views", path_options, &options->view},
                                         {"Frames", frame_options, options},
                                         {"Colour", color_options, &options->view},
                                         {"Lighting", lighting_options, &options->view.look},
                                         {"Effects", effect_options, &options->view.look},
                                         {"Loading", loading_options, &options->view},
                                         {"Cache", cache_options, &options->view},
                                         {"Speed", renderer_options, &options->view},
                                         {"Tiles", tile_options, &options->view},
                                         {0}},
        .operand = "MODEL"};
    const int status = parse_view_command(&line, argc, argv, &options->view, &options->models);
    return status ? status : check_options(options, drawing_team(job));
}

/* The renderer draws the images that are written, and those that the picture is made from. */
static void choose_images(render_job *job) {
    const render_options *options = &job->options;
    for (int kind = IMAGE_COLOR + 1; kind < IMAGE_COUNT; kind++)
        job->shown |= options->patterns[kind] ? 1U << kind : 0;
    if (options->patterns[IMAGE_COLOR]) {
        job->shown |= zt_show_inputs(options->show);
        job->effects = describe_effects(&options->view.look, options->show);
    }
    const zt_frame_desc frame = describe_frame(&options->view, job->views.cameras);
    job->drawn = job->shown | zt_effects_inputs(&frame, &job->effects);
}

/* A team's shares are consecutive, so that the order of ranks is the order of instances. */
static void choose_share(render_job *job) {
    const size_t rank = job->team ? (size_t)job->team->rank : 0;
    const size_t size = job->team ? (size_t)job->team->size : 1;
    const operands all = job->options.models;
    job->first_model = rank * all.count / size;
    job->share =
        some_operands(all, job->first_model, (rank + 1) * all.count / size - job->first_model);
}

static int plan(render_job *job, int argc, char **argv) {
    int status = read_options(job, argc, argv);
    if (!status)
        status = plan_pictures(job);
    if (!status) {
        choose_images(job);
        choose_share(job);
    }
    return status;
}

/* With --each the models are loaded later, as they are drawn. The scene here stays empty, and gives
 * cameras that have the right size. */
static int load(render_job *job) {
    const operands share = job->options.each ? (operands){0} : job->share;
    const int status =
        load_scene(share, job_needs(job), &job->options.view, &job->outputs, &job->loaded);
    if (status || !drawing_team(job) || !(job->drawn & ZT_IMAGE_COLOR))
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
    zt_framing_desc desc = framing_for(&job->loaded, &job->options.view);
    desc.combine_maxima = job->team ? combine_for_framing : NULL;
    desc.context = job->team;
    /* The whole team lights its parts from the same side. */
    const zt_framing_desc axis = {
        .up_axis = desc.up_axis, .combine_maxima = desc.combine_maxima, .context = desc.context};
    zt_error error;
    const int status =
        checked(zt_framing_up(job->loaded.scene, &axis, job->loaded.up, &error), &error);
    if (status || job->views.file)
        return status;
    return fit_cameras(job->loaded.scene, &desc, job->views.cameras, job->views.count);
}

static int prepare(render_job *job) {
    if (job->options.each)
        return survey_models(job);
    const zt_frame_desc frame = view_frame(job, 0);
    const int status = prepare_scene(&job->loaded, &job->options.view, &frame,
                                     job->views.count * (size_t)job->options.repeat);
    count_scene(&job->totals, &job->loaded);
    return status;
}

static void gather_results(render_job *job) {
    job->team->sums(&job->totals.triangles, 1);
    job->team->sums(job->counters, ZT_COUNTER_COUNT);
    if (!job->options.each)
        return;
    job->team->maxima(job->failed, (int)job->options.models.count);
    for (size_t i = 0; i < job->picture_count; i++)
        job->team->maxima(job->frame_ms + i * (size_t)job->options.repeat, job->options.repeat);
}

static int finish(render_job *job) {
    if (job->team)
        gather_results(job);
    if (!job->options.each)
        report_empty_views(job);
    int status = job->options.stats ? encode_stats(job, &job->pending[IMAGE_COUNT]) : 0;
    if (status || !job->writes)
        return status;
    zt_error error;
    status = checked(commit_outputs(job->pending, IMAGE_COUNT + 1, &error), &error);
    memset(job->pending, 0, sizeof job->pending);
    if (status)
        return status;
    print_summary(job);
    return count_failures(job) ? EXIT_BAD_INPUT : 0;
}

int render_in_team(int argc, char **argv, render_team *team) {
    render_job job = {.team = team, .writes = !team || team->rank == 0};
    /* The first of a team plans first, so that a mistake in the options is reported once. */
    int status = agree(team, job.writes ? plan(&job, argc, argv) : 0);
    if (!status)
        status = agree(team, job.writes ? 0 : plan(&job, argc, argv));

    static int (*const stages[])(render_job *) = {load, place_cameras, prepare, draw_pictures,
                                                  finish};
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
