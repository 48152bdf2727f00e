/* What a run of `render` says of itself: --stats, views that see nothing, and the summary line. */
#include "render/job.h"
#include "shared/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

static size_t frame_count(const render_job *job) {
    return job->views.count * (size_t)job->options.repeat;
}

static const char *path_name(const render_job *job) {
    return job->loaded.cached_count ? "cached" : job->loaded.prepared ? "prepared" : "stream";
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
        frames = appended(frames, json_real(job->frame_ms[i]));
    json_t *stats = json_pack(
        "{s:s, s:s, s:s, s:i, s:I, s:i, s:i, s:i, s:I, s:f, s:f, s:f, s:o}", "method",
        zt_method_name(job->options.method), "path", path_name(job), "isa",
        zt_isa_name(job->renderer.isa), "threads", job->renderer.threads, "views",
        (json_int_t)job->views.count, "concurrent_views", job->concurrent_views, "width",
        job->views.cameras[0].width, "height", job->views.cameras[0].height, "peak_memory_bytes",
        (json_int_t)memory_bytes, "load_ms", job->loaded.load_ms, "prepare_ms",
        job->loaded.prepare_ms, "write_ms", job->write_ms, "frame_ms", frames);
    int failed = !stats;
    if (job->team && !failed)
        failed = json_object_set_new(stats, "ranks", json_integer(job->team->size)) ||
                 json_object_set_new(stats, "exchanged_bytes",
                                     json_integer((json_int_t)job->team->exchanged_bytes));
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

void print_summary(const render_job *job) {
    double least_ms = INFINITY, total_ms = 0;
    for (size_t i = 0; i < frame_count(job); i++) {
        least_ms = fmin(least_ms, job->frame_ms[i]);
        total_ms += job->frame_ms[i];
    }
    char prepare[48] = "", frames[96];
    if (job->loaded.prepared)
        (void)snprintf(prepare, sizeof prepare, ", prepare %.1f ms", job->loaded.prepare_ms);
    if (frame_count(job) == 1)
        (void)snprintf(frames, sizeof frames, "frame %.1f ms", total_ms);
    else
        (void)snprintf(frames, sizeof frames, "%zu frames of %.2f ms (best %.2f)", frame_count(job),
                       total_ms / (double)frame_count(job), least_ms);
    say("%s: %" PRIu64 " triangles, %dx%d, %s, %s, %d thread%s; load %.1f ms%s, %s, write %.1f ms",
        job->options.patterns[first_output(job)], job->triangles, job->views.cameras[0].width,
        job->views.cameras[0].height, path_name(job), zt_isa_name(job->renderer.isa),
        job->renderer.threads, job->renderer.threads == 1 ? "" : "s", job->loaded.load_ms, prepare,
        frames, job->write_ms);
}
