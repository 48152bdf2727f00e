/* ztile generate: seeded workloads as PLY files. */
#include "commands.h"
#include "shared/messages.h"
#include "shared/options.h"
#include "shared/outputs.h"

#include <string.h>
#include <ztile/io.h>

typedef struct generate_job {
    zt_generate_desc desc;
    uint64_t triangles;
    const char *output;
} generate_job;

#define AT(field) .offset = offsetof(generate_job, field)

static const option_spec generate_options[] = {
    {"triangles", "N", "how many; also written as 2M or 2e6", OPTION_COUNT, AT(triangles), 1,
     ZT_MAX_MESH_TRIANGLES},
    {"output", "FILE.ply", "where to write them", OPTION_PATH, AT(output)},
    {"seed", "N", "the same seed gives the same file (default: 0)", OPTION_COUNT, AT(desc.seed), 0,
     1e15},
    {"size", "LENGTH", "of random or thin triangles (default: 0.02, 0.5)", OPTION_BETWEEN,
     AT(desc.size), 0, 1e6},
    {"layers", "N", "how many are stacked (default: 16)", OPTION_INT, AT(desc.layers), 1, 1e9},
    {"shuffle", NULL, "put the triangles in random order", OPTION_FLAG, AT(desc.shuffle)},
    {"threads", "N", "(default, and 0: all)", OPTION_INT, AT(desc.threads), 0, ZT_MAX_THREADS},
    {0}};

static int read_options(generate_job *job, int argc, char **argv) {
    const command_line line = {
        .usage = "ztile generate KIND --triangles N -o FILE.ply [options]",
        .about = "Makes a mesh for throughput testing, within 1 of the origin. KIND is one of:\n"
                 "  surface             a dense closed surface\n"
                 "  terrain             a height field\n"
                 "  random              separate triangles of a chosen size\n"
                 "  thin                separate long thin triangles\n"
                 "  layers-near-first   stacked sheets that face +Z, nearest first\n"
                 "  layers-far-first    the same, farthest first",
        .groups = (const option_group[]){{"Options", generate_options, job}, {0}},
        .operand = "KIND",
        .most_operands = 1};
    operands kind;
    const int status = parse_command_line(&line, argc, argv, &kind);
    if (status)
        return status;
    zt_workload *workload = &job->desc.workload;
    while (*workload < ZT_WORKLOAD_COUNT && strcmp(zt_workload_name(*workload), kind.words[0]) != 0)
        ++*workload;
    if (*workload == ZT_WORKLOAD_COUNT)
        return usage_error("unknown kind '%s'; 'ztile generate --help' lists the kinds",
                           kind.words[0]);
    if (!job->triangles || !job->output)
        return usage_error("--triangles and -o are both needed; usage: %s", line.usage);
    job->desc.triangles = job->triangles;
    return check_extension(job->output, ".ply");
}

int generate_command(int argc, char **argv) {
    generate_job job = {0};
    int status = read_options(&job, argc, argv);
    if (status)
        return status;
    /* The output is opened first, so that a bad path is reported before the slow work. */
    zt_error error;
    zt_output *output = NULL;
    size_t vertices = 0, triangles = 0;
    zt_status result = zt_output_open(job.output, &output, &error);
    result = result ? result : zt_ply_generate(output, &job.desc, &vertices, &triangles, &error);
    status = finish_output(output, result, &error);
    if (!status)
        say("%s: %zu triangles, %zu vertices", job.output, triangles, vertices);
    return result == ZT_ERROR_ARGUMENT ? EXIT_BAD_USAGE : status;
}
