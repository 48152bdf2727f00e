/* The profile as plain text. */
#include "profile/documents.h"

enum { LABEL_WIDTH = 26, FUNNEL_WIDTH = 30 };

/* A stage with nothing to do still takes about this long, and its gain would be noise. */
static const double idle_ms = 0.02;

/* `times_ms` has a value for each instruction set, scalar first. */
static void print_times(FILE *stream, const char *label, const double *times_ms, int count) {
    (void)fprintf(stream, "%-*s%9.3f", LABEL_WIDTH, label, times_ms[0]);
    for (int i = 1; i < count; i++)
        if (times_ms[0] < idle_ms)
            (void)fprintf(stream, " %9.3f %6s", times_ms[i], "-");
        else
            (void)fprintf(stream, " %9.3f %5.2fx", times_ms[i], ratio(times_ms[0], times_ms[i]));
    (void)fputc('\n', stream);
}

static void print_stages(FILE *stream, const study *results) {
    const int count = results->isa_count;
    (void)fprintf(stream, "%-*s%9s", LABEL_WIDTH, "stage, ms over all threads", "scalar");
    for (int i = 1; i < count; i++)
        (void)fprintf(stream, " %9s %6s", zt_isa_name(results->isas[i].renderer.isa), "gain");
    (void)fputc('\n', stream);
    double times_ms[ZT_ISA_COUNT] = {0}, totals_ms[ZT_ISA_COUNT] = {0};
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++) {
        for (int i = 0; i < count; i++) {
            times_ms[i] = results->isas[i].profile.stage_ms[stage];
            totals_ms[i] += times_ms[i];
        }
        if (times_ms[0] > 0)
            print_times(stream, zt_stage_name(stage), times_ms, count);
    }
    print_times(stream, "all stages", totals_ms, count);
    for (int i = 0; i < count; i++)
        times_ms[i] = results->isas[i].best_ms[ZT_MEASURE_NOTHING];
    print_times(stream, "frame, wall ms", times_ms, count);
}

static void print_funnel(FILE *stream, const summary *digest) {
    static const char *const signs[] = {
        [ZT_FUNNEL_TOTAL] = "= ", [ZT_FUNNEL_LOSS] = "  - ", [ZT_FUNNEL_GAIN] = "  + "};
    const zt_funnel_row *rows = digest->funnel.rows;
    (void)fputc('\n', stream);
    for (int i = 0; i < digest->funnel_rows; i++) {
        const char *sign = i ? signs[rows[i].role] : "";
        (void)fprintf(stream, "%s%-*s%16s %6.1f%%\n", sign, FUNNEL_WIDTH - (int)strlen(sign),
                      rows[i].label, with_commas(rows[i].triangles).text,
                      100 * ratio((double)rows[i].triangles, (double)rows->triangles));
    }
    if (!digest->funnel_rows)
        (void)fputs("Ray casting bins no triangles, so it has no funnel.\n", stream);
}

static void print_views(FILE *stream, const survey *views) {
    if (views->count > 1)
        (void)fprintf(stream,
                      "%zu views: the median takes %.2f ms and the worst %.2f ms. "
                      "The worst is view %zu, which is examined below.\n\n",
                      views->count, views->median_ms, views->views[views->worst].frame_ms,
                      views->worst);
}

static void print_winner(FILE *stream, const alternative *winner) {
    char run[24] = "-", image[64] = "same";
    if (winner->run_factor > 0)
        (void)snprintf(run, sizeof run, "%.2fx", winner->run_factor);
    if (winner->changed_pixels)
        (void)snprintf(image, sizeof image, "%s pixels change",
                       with_commas(winner->changed_pixels).text);
    (void)fprintf(stream, "%7.2fx %8s  %-24s%s\n", winner->frame_factor, run, image,
                  winner->option);
    if (*winner->note)
        (void)fprintf(stream, "%45s(%s)\n", "", winner->note);
}

static void print_advice(FILE *stream, const advice *found) {
    if (found->winner_count)
        (void)fprintf(stream,
                      "Advice: how many times as fast a frame would be, and a run that loads and "
                      "draws each view once.\n"
                      "%8s %8s  %-24s%s\n",
                      "frame", "run", "image", "what to type");
    else
        (void)fputs("Advice: no alternative wins.\n", stream);
    for (int i = 0; i < found->winner_count; i++)
        print_winner(stream, &found->list[i]);
    int losers = 0;
    for (int i = found->winner_count; i < found->count; i++)
        if (found->list[i].tried)
            (void)fprintf(stream, "%s%s",
                          losers++ ? ", " : "No sure gain: ", found->list[i].option);
    (void)fputs(losers ? "\n" : "", stream);
    for (int i = found->winner_count; i < found->count; i++)
        if (!found->list[i].tried)
            (void)fprintf(stream, "Not tried: %s (%s)\n", found->list[i].option,
                          found->list[i].note);
    (void)fputc('\n', stream);
}

static void print_costs(FILE *stream, const ceilings *measured, const zt_profile *profile) {
    const zt_limits *limits = &measured->limits;
    (void)fprintf(stream,
                  "\nLimits: this machine reads %.1f GB/s, writes %.1f GB/s, and does %.1f billion "
                  "operations a "
                  "second on %d lane%s.\n%-10s%16s %-10s%10s  %-8s%10s%10s\n",
                  limits->read_bytes_per_second / 1e9, limits->write_bytes_per_second / 1e9,
                  limits->vector_operations_per_second / 1e9, limits->lanes,
                  limits->lanes == 1 ? "" : "s", "stage", "count", "unit", "ns each", "ceiling",
                  "least ms", "distance");
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++) {
        const zt_stage_cost *cost = &measured->costs[stage];
        if (!cost->units)
            continue;
        (void)fprintf(stream, "%-10s%16s %-10s%10.2f", zt_stage_name(stage),
                      with_commas(cost->units).text, cost->unit, cost->unit_ns);
        if (cost->ceiling)
            (void)fprintf(stream, "  %-8s%10.3f%9.1fx", zt_ceiling_name(cost->ceiling),
                          cost->least_ms, ratio(profile->stage_ms[stage], cost->least_ms));
        (void)fputc('\n', stream);
    }
}

static void print_cpu_counters(FILE *stream, const ceilings *measured) {
    if (measured->refusal.status) {
        (void)fprintf(stream, "No cycles, instructions, cache misses or branch misses: %s.\n",
                      measured->refusal.message);
        return;
    }
    (void)fprintf(stream, "\n%-10s%16s%16s%16s%16s\n", "stage", "cycles", "instructions",
                  "cache misses", "branch misses");
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++) {
        if (!measured->costs[stage].units)
            continue;
        (void)fprintf(stream, "%-10s", zt_stage_name(stage));
        for (zt_cpu_counter counter = 0; counter < ZT_CPU_COUNTER_COUNT; counter++)
            (void)fprintf(stream, "%16s", with_commas(measured->cpu_counters[stage][counter]).text);
        (void)fputc('\n', stream);
    }
}

static void print_compared(FILE *stream, const char *label, const compared_time *times) {
    (void)fprintf(stream, "%-10s%12.2f%12.2f%9.3f   %.3f to %.3f\n", label,
                  times->median_ms[THIS_BUILD], times->median_ms[OTHER_BUILD], times->ratio.median,
                  times->ratio.low, times->ratio.high);
}

static void print_comparison(FILE *stream, const comparison *against) {
    if (!against->pairs)
        return;
    (void)fprintf(
        stream,
        "\nAgainst %s, in %d runs of each. A ratio above 1 means that this build is slower.\n"
        "%-10s%12s%12s%9s   %g%% confidence interval\n",
        against->program, against->pairs, "", "this, ms", "other, ms", "ratio", 100 * CONFIDENCE);
    print_compared(stream, "whole run", &against->run);
    print_compared(stream, "its frames", &against->frames);
    (void)fprintf(stream, "The images %s.", against->images_equal ? "are equal" : "differ");
    if (strcmp(against->paths[THIS_BUILD], against->paths[OTHER_BUILD]) != 0)
        (void)fprintf(stream, " This build took the path %s, and the other %s.",
                      against->paths[THIS_BUILD], against->paths[OTHER_BUILD]);
    (void)fputc('\n', stream);
}

void print_profile(FILE *stream, const findings *found) {
    const summary *digest = &found->summary;
    (void)fprintf(stream, "%s: %s\n\n", digest->title, digest->setting);
    print_views(stream, &found->survey);
    print_advice(stream, &found->advice);
    print_stages(stream, &found->study);
    print_costs(stream, &found->ceilings, &chosen_trial(&found->study)->profile);
    print_cpu_counters(stream, &found->ceilings);
    print_funnel(stream, digest);
    (void)fputc('\n', stream);
    for (const fact *f = digest->facts; f < digest->facts + digest->fact_count; f++)
        (void)fprintf(stream, "%-18s%10s  %s\n", f->label, f->figure, f->detail);
    print_comparison(stream, &found->against);
    if (*digest->caution)
        (void)fprintf(stream, "\n%s\n", digest->caution);
}
