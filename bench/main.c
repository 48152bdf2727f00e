/* ztile-bench: its command line, and the context that it records. */
#include "commit.h"
#include "harness/benchmark.h"
#include "harness/failure.h"
#include "harness/google_benchmark.h"
#include "harness/ratios.h"
#include "peers/peer.h"
#include "shared/messages.h"
#include "suites.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static suite_options suites;
static bool with_ratios;

#define AT(field) .offset = offsetof(suite_options, field)

static const option_spec suite_specs[] = {
    {"generated", NULL, "a surface, sweeps and kernels (default, with no other suite)", OPTION_FLAG,
     AT(generated)},
    {"standard", "FOLDER", "the five standard scenes, from bunny.ply, dragon.ply, sponza.ply",
     OPTION_PATH, AT(standard_folder)},
    {"workloads", NULL, "generated scenes that are unlike the standard five", OPTION_FLAG,
     AT(workloads)},
    {"scale", "MILLIONS", "meshes of 1 million triangles and up, to at most 200", OPTION_INT,
     AT(scale_millions), .least = 1, .most = 200},
    {"pictures", "FOLDER", "time nothing: save a PNG of each scene's first view", OPTION_PATH,
     AT(picture_folder)},
    {0}};

static const option_spec report_specs[] = {
    {.name = "ratios", .help = "end with all ratios (default: on a terminal, without the sweeps')"},
    {0}};

/* This takes the place of the first of camera_options, which has another default. */
static const option_spec size_specs[] = {{"size", "WxH", "in pixels (default: 1920x1080)",
                                          OPTION_SIZE, .offset = offsetof(view_options, size)},
                                         {0}};

static const command_line line = {
    .usage = "ztile-bench [MODEL...] [options] [--benchmark_* options]",
    .about = "Times ztile beside llvmpipe, Embree and Assimp. Models make one scene.",
    .groups = (const option_group[]){{"Suites", suite_specs, &suites},
                                     {"Report", report_specs, &with_ratios},
                                     {"Size, for models", size_specs, &suites.view},
                                     {"Camera, for models", camera_options + 1, &suites.view},
                                     {"Views, for models", path_options, &suites.view},
                                     {"Colour, for models", color_options, &suites.view},
                                     {"Loading, for models", loading_options, &suites.view},
                                     {"Renderer", renderer_options, &suites.view},
                                     {"Tiles", tile_options, &suites.view},
                                     {0}}};

static void help(void) {
    print_help(&line);
    printf("\nGoogle Benchmark's options:\n");
    google_print_help();
}

static bool sets_the_view(const view_options *view) {
    return view->cameras || view->orbit || view->size[0] || sets_camera(view) ||
           view->near_distance > 0 || view->far_distance > 0 ||
           view->cull != default_view_options().cull || view->front_face || view->shading ||
           view->assets.count || view->texture_bytes ||
           view->samples != default_view_options().samples;
}

static int read_options(int argc, char **argv) {
    suites.view = default_view_options();
    int status = parse_view_command(&line, argc, argv, &suites.view, &suites.models);
    if (!status && !suites.models.count && sets_the_view(&suites.view))
        status = usage_error(
            "camera, colour and loading options need a MODEL: the suites have their own");
    suites.generated |= !suites.models.count && !suites.standard_folder && !suites.workloads &&
                        !suites.scale_millions;
    /* The peers follow zt_default_threads, so that everyone gets the same. */
    if (suites.view.renderer.threads)
        omp_set_num_threads(suites.view.renderer.threads);
    return status;
}

static void record_context(void) {
    char text[256] = "unknown";
    FILE *cpus = fopen("/proc/cpuinfo", "r");
    for (char entry[256]; cpus && fgets(entry, sizeof entry, cpus);)
        if (sscanf(entry, "model name : %255[^\n]", text) == 1)
            break;
    if (cpus)
        fclose(cpus);
    google_add_context("cpu", text);
    google_add_context("compiler", ZTILE_COMPILER);
    google_add_context("commit", ZTILE_COMMIT);
    google_add_context("ztile_build_type", ZTILE_BUILD_TYPE);
    snprintf(text, sizeof text, "%d", zt_default_threads());
    google_add_context("ztile_threads", text);
    snprintf(text, sizeof text, "%d", suites.view.renderer.tile_size);
    google_add_context("ztile_tile_size", suites.view.renderer.tile_size ? text : "default");
    snprintf(text, sizeof text, "%zu", suites.view.renderer.bin_bytes);
    google_add_context("ztile_bin_budget", suites.view.renderer.bin_bytes ? text : "default");
    google_add_context("ztile_hiz", suites.view.renderer.no_hiz ? "off" : "on");
    google_add_context("llvmpipe", llvmpipe_peer ? "built in" : "left out: EGL was not found");
    google_add_context("embree", embree_peer ? "built in" : "left out: Embree was not found");
}

int main(int argc, char **argv) {
    /* Google Benchmark's half second is too long for so many. The user's own option comes later,
     * and so prevails. */
    char **arguments = allocate((size_t)argc + 2, sizeof *arguments);
    int count = 0;
    arguments[count++] = argv[0];
    if (!getenv("BENCHMARK_MIN_TIME"))
        arguments[count++] = "--benchmark_min_time=0.1" SECONDS_SUFFIX;
    for (int i = 1; i < argc; i++)
        arguments[count++] = argv[i];
    google_initialize(&count, arguments, help);

    int status = read_options(count, arguments);
    if (!status)
        status = add_suites(&suites);
    if (!status && !suites.picture_folder) {
        record_context();
        status = run_benchmarks() ? 0 : EXIT_BAD_INPUT;
        if (with_ratios || isatty(STDOUT_FILENO))
            print_ratios(stderr, with_ratios || !suites.generated);
    }
    forget_benchmarks();
    fixture_clear();
    free(arguments);
    return status;
}
