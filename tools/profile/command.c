/* ztile profile: where a frame's time goes, what would shorten it, and whether it has grown. */
#include "commands.h"
#include "profile/documents.h"

#include <math.h>

enum { PAGE, TRACE, JSON, DOCUMENTS };
enum { EXIT_SLOWER = 3 };

typedef struct profile_job {
    profile_setup setup;
    const char *paths[DOCUMENTS];
    against_options against;
} profile_job;

#define AT(field) .offset = offsetof(profile_job, field)

static const option_spec output_options[] = {
    {"output", "FILE.html", "a report on one self-contained page", OPTION_PATH, AT(paths[PAGE])},
    {"json", "FILE.json", "all that was measured", OPTION_PATH, AT(paths[JSON])},
    {"trace", "FILE.json", "Chrome trace events, for Perfetto", OPTION_PATH, AT(paths[TRACE])},
    {0}};

static const option_spec frame_options[] = {
    {"images", "color|depth", "what a frame makes: colour, or depth and ids (default: color)",
     OPTION_CHOICE, AT(setup.images)},
    {"method", METHOD_CHOICES, "(default: zbuffer)", OPTION_CHOICE, AT(setup.method)},
    {"frames", "N", "each time is the best of this many (default: 1 to 50)", OPTION_INT,
     AT(setup.frames), .least = 1, .most = 10000},
    {0}};

static const option_spec regression_options[] = {
    {"against", "ZTILE", "time that build's render and this one's, in turns", OPTION_PATH,
     AT(against.program)},
    {"fail-over", "PERCENT", "exit with status 3 if this one is surely slower by more",
     OPTION_NUMBER, AT(against.fail_percent), .most = INFINITY},
    {"runs", "N", "of each build (default: 11 to 61)", OPTION_INT, AT(against.pairs),
     .least = FEWEST_PAIRS, .most = MOST_PAIRS},
    {0}};

/* Keeps each option that says what to draw or how, for the two builds of a comparison. */
static int note_option(void *context, const option_group *group, const option_spec *spec,
                       const char *value) {
    profile_job *job = context;
    const option_spec *table = group->options;
    if (table == output_options || table == regression_options || table == cache_options ||
        table == placing_options || (table == frame_options && strcmp(spec->name, "method") != 0))
        return 0;
    char word[64];
    (void)snprintf(word, sizeof word, "--%s", spec->name);
    path_list *typed = &job->against.typed;
    return append_path(typed, word) && (!value || append_path(typed, value)) ? 0 : out_of_memory();
}

static int check_options(const profile_job *job) {
    const against_options *against = &job->against;
    if (!against->program && (against->fail_percent >= 0 || against->pairs))
        return usage_error("--fail-over and --runs need --against");
    int status = 0;
    for (int i = 0; i < DOCUMENTS && !status; i++)
        if (job->paths[i])
            status = check_extension(job->paths[i], i == PAGE ? ".html" : ".json");
    return status;
}

static int read_options(profile_job *job, int argc, char **argv) {
    view_options *view = &job->setup.view;
    *view = default_view_options();
    job->against.fail_percent = -1;
    const command_line line = {
        .usage =
            "ztile profile MODEL... [-o report.html] [--json FILE] [--against ZTILE] [options]",
        .about =
            "Says which options would draw the frame sooner, what each stage costs and how far "
            "that is\nfrom this machine's limits, and what became of the triangles. Of several "
            "views, it times\nall and examines the slowest.",
        .groups = (const option_group[]){{"Output", output_options, job},
                                         {"Frame", frame_options, job},
                                         {"Regressions", regression_options, job},
                                         {"Models", placing_options, job},
                                         {"Camera", camera_options, view},
                                         {"Views", path_options, view},
                                         {"Colour", color_options, view},
                                         {"Lighting", lighting_options, &view->look},
                                         {"Loading", loading_options, view},
                                         {"Cache", cache_options, view},
                                         {"Speed", renderer_options, view},
                                         {"Tiles", tile_options, view},
                                         {0}},
        .operand = "MODEL",
        .heard = note_option,
        .context = job};
    const int status = parse_view_command(&line, argc, argv, view, &job->setup.models);
    return status ? status : check_options(job);
}

/* The page's picture needs colours, but normals that only it needs are no part of the load. */
static int load(profile_job *job) {
    profile_setup *setup = &job->setup;
    scene_needs needs = needs_for(&setup->view, timed_images(setup));
    needs.appearance |= job->paths[PAGE] != NULL;
    output_list outputs;
    int status = list_outputs(job->paths, DOCUMENTS, true, &outputs);
    if (!status && job->against.program)
        status = protect_input(&outputs, job->against.program);
    if (!status)
        status = load_with_camera_path(setup->models, needs, &setup->view, &outputs, &setup->loaded,
                                       &setup->views);
    release_outputs(&outputs);
    if (!status && job->against.program && !are_plain_files(setup->models))
        return usage_error("--against reads each model many times, so none can come from a pipe");
    return status;
}

/* Left to itself, this takes the front end that `ztile render` would. */
static int set_frame(profile_setup *setup) {
    setup->frame = describe_frame(&setup->view, setup->views.cameras);
    light_from_above(&setup->loaded, &setup->view, &setup->frame);
    setup->frame.method = setup->method;
    zt_frame_desc timed = setup->frame;
    timed.samples = samples_per_pixel(setup);
    return prepare_scene(&setup->loaded, &setup->view, &timed, setup->views.count);
}

static int measure(profile_job *job, findings *found) {
    profile_setup *setup = &job->setup;
    int status = job->against.program ? compare_builds(setup, &job->against, &found->against) : 0;
    if (!status)
        status = set_frame(setup);
    if (!status)
        status = survey_views(setup, &found->survey);
    if (status)
        return status;
    setup->frame.camera = setup->views.cameras[found->survey.worst];
    status = run_study(setup, &found->study);
    if (!status)
        status = measure_ceilings(setup, chosen_trial(&found->study), &found->ceilings);
    if (status)
        return status;
    /* The summary comes first, because finding advice may prepare the scene. */
    summarize(setup, &found->study, &found->summary);
    return find_advice(setup, &found->survey, chosen_trial(&found->study), &found->ceilings.limits,
                       &found->advice);
}

static int write_documents(const profile_job *job, const findings *found) {
    zt_error error;
    zt_output *outputs[DOCUMENTS] = {0};
    json_t *document = NULL;
    int status =
        job->paths[PAGE] || job->paths[JSON] ? describe_findings(&job->setup, found, &document) : 0;
    for (int i = 0; i < DOCUMENTS && !status; i++)
        if (job->paths[i])
            status = checked(zt_output_open(job->paths[i], &outputs[i], &error), &error);
    if (!status && outputs[PAGE])
        status = write_page(outputs[PAGE], &job->setup, found, document);
    if (!status && outputs[JSON])
        status = write_json(outputs[JSON], json_incref(document), JSON_FLAGS);
    if (!status && outputs[TRACE])
        status = write_trace(outputs[TRACE], chosen_trial(&found->study), &found->summary);
    json_decref(document);
    if (!status)
        return checked(commit_outputs(outputs, DOCUMENTS, &error), &error);
    for (int i = 0; i < DOCUMENTS; i++)
        zt_output_discard(outputs[i]);
    return status;
}

/* A regression fails the command only after the documents that show it have been written. */
static int report(const profile_job *job, const findings *found) {
    print_profile(stream_for_text(job->paths, DOCUMENTS), found);
    int status = flush_standard_output();
    if (!status)
        status = write_documents(job, found);
    if (status || !found->against.fails)
        return status;
    say("this build is at least %.1f%% slower than %s, and --fail-over allows %g%%",
        100 * (found->against.run.ratio.low - 1), found->against.program,
        job->against.fail_percent);
    return EXIT_SLOWER;
}

int profile_command(int argc, char **argv) {
    profile_job job = {.setup.start_ms = now_ms()};
    findings found = {0};
    int status = read_options(&job, argc, argv);
    if (!status)
        status = load(&job);
    if (!status)
        status = measure(&job, &found);
    end_progress();
    if (!status)
        status = report(&job, &found);
    free(found.survey.views);
    release_study(&found.study);
    release_camera_path(&job.setup.views);
    release_scene(&job.setup.loaded);
    free_paths(job.against.typed.paths, job.against.typed.count);
    return status;
}
