/* ztile profile: where a frame's time goes, as text, as a page and as a trace. */
#include "commands.h"
#include "profile/documents.h"

enum { PAGE, TRACE, DOCUMENTS };

typedef struct profile_job {
    profile_setup setup;
    const char *paths[DOCUMENTS];
} profile_job;

#define AT(field) .offset = offsetof(profile_job, field)

static const option_spec output_options[] = {
    {"output", "FILE.html", "a report on one self-contained page", OPTION_PATH, AT(paths[PAGE])},
    {"trace", "FILE.json", "Chrome trace events, for Perfetto", OPTION_PATH, AT(paths[TRACE])},
    {0}};

static const option_spec frame_options[] = {
    {"images", "color|depth", "what a frame makes: colour, or depth and ids (default: color)",
     OPTION_CHOICE, AT(setup.images)},
    {"method", "zbuffer|backface|painter|raycast|priority", "(default: zbuffer)", OPTION_CHOICE,
     AT(setup.method)},
    {"frames", "N", "each time is the best of this many (default: 3 to 50)", OPTION_INT,
     AT(setup.frames), .least = 1, .most = 10000},
    {0}};

static int read_options(profile_job *job, int argc, char **argv) {
    view_options *view = &job->setup.view;
    *view = default_view_options();
    const command_line line = {
        .usage = "ztile profile MODEL... [-o report.html] [--trace trace.json] [options]",
        .about = "Times each stage of a frame on each instruction set, and prints what became of "
                 "the\ntriangles, lane occupancy, overdraw, load balance and memory.",
        .groups = (const option_group[]){{"Output", output_options, job},
                                         {"Frame", frame_options, job},
                                         {"Camera", camera_options, view},
                                         {"Colour", color_options, view},
                                         {"Loading", loading_options, view},
                                         {"Cache", cache_options, view},
                                         {"Speed", renderer_options, view},
                                         {0}},
        .operand = "MODEL"};
    int status = parse_view_command(&line, argc, argv, view, &job->setup.models);
    if (!status && job->paths[PAGE])
        status = check_extension(job->paths[PAGE], ".html");
    if (!status && job->paths[TRACE])
        status = check_extension(job->paths[TRACE], ".json");
    return status;
}

static int set_scene(profile_job *job) {
    profile_setup *setup = &job->setup;
    const bool colored = setup->images == IMAGES_COLOR || job->paths[PAGE];
    const int status =
        load_view(setup->models, needs_for(&setup->view, colored, false), &setup->view, job->paths,
                  DOCUMENTS, &setup->loaded, &setup->frame);
    if (status)
        return status;
    setup->frame.method = setup->method;
    /* Left to itself, this takes the front end that `ztile render` would. */
    zt_frame_desc timed = setup->frame;
    timed.samples = samples_per_pixel(setup);
    return prepare_scene(&setup->loaded, &setup->view, &timed, 1);
}

static int write_documents(const profile_job *job, const study *results, const summary *digest) {
    zt_error error;
    zt_output *outputs[DOCUMENTS] = {0};
    int status = 0;
    for (int i = 0; i < DOCUMENTS && !status; i++)
        if (job->paths[i])
            status = checked(zt_output_open(job->paths[i], &outputs[i], &error), &error);
    if (!status && outputs[PAGE])
        status = write_page(outputs[PAGE], &job->setup, results, digest);
    if (!status && outputs[TRACE])
        status = write_trace(outputs[TRACE], chosen_trial(results), digest);
    if (!status)
        return checked(commit_outputs(outputs, DOCUMENTS, &error), &error);
    for (int i = 0; i < DOCUMENTS; i++)
        zt_output_discard(outputs[i]);
    return status;
}

static int report(const profile_job *job, const study *results) {
    summary digest;
    summarize(&job->setup, results, &digest);
    print_profile(stream_for_text(job->paths, DOCUMENTS), results, &digest);
    const int status = flush_standard_output();
    return status ? status : write_documents(job, results, &digest);
}

int profile_command(int argc, char **argv) {
    profile_job job = {0};
    study results = {0};
    int status = read_options(&job, argc, argv);
    if (!status)
        status = set_scene(&job);
    if (!status)
        status = run_study(&job.setup, &results);
    if (!status)
        status = report(&job, &results);
    release_study(&results);
    release_scene(&job.setup.loaded);
    return status;
}
