/* What a run of `render` says of itself: --stats, views that see nothing, and the summary line. */
#include "render/job.h"
#include "shared/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

size_t count_failures(const render_job *job) {
    size_t count = 0;
    for (size_t i = 0; job->failed && i < job->options.models.count; i++)
        count += job->failed[i] > 0;
    return count;
}

static size_t frame_count(const render_job *job) {
    return job->picture_count * (size_t)job->options.repeat;
}

/* The frames of a model that failed are left out of every report. */
static bool frame_counts(const render_job *job, size_t frame) {
    return !job->failed || job->failed[frame / (size_t)job->options.repeat / job->views.count] == 0;
}

static const char *path_name(const render_job *job) {
    return job->totals.cached ? "cached" : job->totals.prepared ? "prepared" : "stream";
}

/* The peak of the process, or of the team's hungriest. */
static double peak_memory_bytes(const render_team *team) {
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    double bytes = 1024 * (double)usage.ru_maxrss;
    if (team)
        team->maxima(&bytes, 1);
    return bytes;
}

/* NULL without memory. */
static json_t *describe_run(const render_job *job, double memory_bytes) {
    json_t *frames = json_array();
    for (size_t i = 0; i < frame_count(job); i++)
        if (frame_counts(job, i))
            frames = appended(frames, json_real(job->frame_ms[i]));
    json_t *stats =
        json_pack("{s:s, s:s, s:s, s:i, s:I, s:i, s:i, s:i, s:I, s:f, s:f, s:f, s:f, s:o}",
                  "method", zt_method_name(job->options.method), "path", path_name(job), "isa",
                  zt_isa_name(job->renderer.isa), "threads", job->renderer.threads, "views",
                  (json_int_t)job->views.count, "concurrent_views", job->concurrent_views, "width",
                  job->views.cameras[0].width, "height", job->views.cameras[0].height,
                  "peak_memory_bytes", (json_int_t)memory_bytes, "load_ms", job->totals.load_ms,
                  "prepare_ms", job->totals.prepare_ms, "effects_ms", job->totals.effects_ms,
                  "write_ms", job->totals.write_ms, "frame_ms", frames);
    int failed = !stats;
    if (job->team && !failed)
        failed = json_object_set_new(stats, "ranks", json_integer(job->team->size)) ||
                 json_object_set_new(stats, "exchanged_bytes",
                                     json_integer((json_int_t)job->team->exchanged_bytes));
    if (job->options.each && !failed)
        failed = json_object_set_new(stats, "models",
                                     json_integer((json_int_t)job->options.models.count)) ||
                 json_object_set_new(stats, "failed_models",
                                     json_integer((json_int_t)count_failures(job)));
    for (int i = 0; i < ZT_COUNT_SAMPLES_VISIBLE && !failed; i++)
        failed = json_object_set_new(stats, zt_counter_name((zt_counter)i),
                                     json_integer((json_int_t)job->counters[i]));
    if (!failed)
        return stats;
    json_decref(stats);
    return NULL;
}

int encode_stats(render_job *job, zt_output **output) {
    const double memory_bytes = peak_memory_bytes(job->team);
    if (!job->writes)
        return 0;
    zt_error error;
    if (zt_output_open(job->options.stats, output, &error))
        return input_error("%s", error.message);
    return write_json(*output, describe_run(job, memory_bytes),
                      JSON_INDENT(2) | JSON_REAL_PRECISION(6));
}

static size_t first_output(const render_job *job) {
    size_t first = 0;
    while (!job->options.patterns[first])
        first++;
    return first;
}

/* Only the first such view is explained, so a long run gets one line. Each member of a team looks
 * for the cause in its own share. */
void report_empty_views(const render_job *job) {
    size_t count = 0;
    double first = -1;
    for (size_t view = 0; view < job->views.count; view++)
        if (job->sees_nothing[view] && !count++)
            first = (double)view;
    if (job->team)
        job->team->maxima(&first, 1);
    if (first < 0)
        return;
    const zt_frame_desc frame = view_frame(job, (size_t)first);
    zt_empty_cause own_cause = ZT_EMPTY_INVISIBLE;
    (void)zt_explain_empty_view(job->loaded.scene, &frame, &own_cause, NULL);
    double cause = own_cause;
    if (job->team)
        job->team->maxima(&cause, 1);
    if (!job->writes)
        return;
    char lead[1024] = "the view sees nothing";
    if (job->views.count > 1)
        (void)snprintf(lead, sizeof lead, "%zu of %zu views see%s nothing, first that of %s", count,
                       job->views.count, count == 1 ? "s" : "",
                       job->paths[(size_t)first * IMAGE_COUNT + first_output(job)]);
    warn_of_empty_view(lead, (zt_empty_cause)cause, &job->options.view, job->options.view.cameras);
}

/* Such as "frame 3.1 ms". */
static void describe_frames(const render_job *job, char *text, size_t size) {
    double least_ms = INFINITY, total_ms = 0;
    size_t count = 0;
    for (size_t i = 0; i < frame_count(job); i++)
        if (frame_counts(job, i)) {
            least_ms = fmin(least_ms, job->frame_ms[i]);
            total_ms += job->frame_ms[i];
            count++;
        }
    if (count == 1)
        (void)snprintf(text, size, "frame %.1f ms", total_ms);
    else
        (void)snprintf(text, size, "%zu frames of %.2f ms (best %.2f)", count,
                       total_ms / (double)count, least_ms);
}

void print_summary(const render_job *job) {
    const render_totals *totals = &job->totals;
    const size_t model_count = job->options.models.count, failures = count_failures(job);
    char models[48] = "", prepare[48] = "", effects[48] = "", frames[96];
    if (job->options.each)
        (void)snprintf(models, sizeof models, "%zu model%s, ", model_count - failures,
                       model_count - failures == 1 ? "" : "s");
    if (totals->prepared)
        (void)snprintf(prepare, sizeof prepare, ", prepare %.1f ms", totals->prepare_ms);
    if (totals->effects_ms > 0)
        (void)snprintf(effects, sizeof effects, ", effects %.1f ms", totals->effects_ms);
    describe_frames(job, frames, sizeof frames);
    if (failures < model_count)
        say("%s: %s%" PRIu64
            " triangles, %dx%d, %s, %s, %d thread%s; load %.1f ms%s, %s%s, write %.1f ms",
            job->options.patterns[first_output(job)], models, totals->triangles,
            job->views.cameras[0].width, job->views.cameras[0].height, path_name(job),
            zt_isa_name(job->renderer.isa), job->renderer.threads,
            job->renderer.threads == 1 ? "" : "s", totals->load_ms, prepare, frames, effects,
            totals->write_ms);
    if (failures)
        say("%zu of %zu models failed", failures, model_count);
}
