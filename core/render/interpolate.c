/* Interpolates a caller's attribute over finished images. A row is cut into runs of pixels that
 * show the same instance, and each run goes to the kernels. */
#include "base/error.h"
#include "base/parallel.h"
#include "render/pixel.h"
#include "render/renderer.h"
#include "scene/camera.h"
#include "simd/interpolation.h"

#include <stdlib.h>
#include <ztile/interpolate.h>

/* Less than this many values are done sooner on one thread than a team could start. */
enum { VALUES_PER_TASK = 1 << 16 };

typedef struct interpolating {
    const zt_interpolation_kernels *kernels;
    zt_interpolation_desc desc; /* with its strides filled in */
    zt_image result;
    zt_corner_array *attributes; /* for each source */
    size_t rows_per_task;
    _Atomic int64_t bad_pixel; /* the first that names nothing, in reading order */
} interpolating;

static int32_t word_at(zt_image image, int x, int y) {
    int32_t word = 0;
    if (image.pixels)
        zt_pixel_read(image, x, y, &word, sizeof word);
    return word;
}

static void note_bad_pixel(interpolating *job, int x, int y) {
    const int64_t pixel = (int64_t)y * job->desc.width + x;
    int64_t first = job->bad_pixel;
    while (pixel < first && !atomic_compare_exchange_weak(&job->bad_pixel, &first, pixel))
        continue;
}

/* Returns where the run that begins at `first` ends, which is `first` itself if that pixel names
 * nothing. `source` gets -1 for a run of background. */
static int find_run(const zt_interpolation_desc *desc, int first, int y, int32_t *source) {
    int end = first;
    while (end < desc->width && word_at(desc->ids, end, y) == -1)
        end++;
    *source = -1;
    if (end > first)
        return end;
    const int32_t instance = word_at(desc->instances, first, y);
    if ((size_t)instance >= desc->source_count)
        return first;
    const zt_mesh *mesh = desc->sources[instance].mesh;
    const size_t triangles = mesh ? mesh->desc.triangle_count : ZT_MAX_MESH_TRIANGLES;
    while (end < desc->width && (uint32_t)word_at(desc->ids, end, y) < triangles &&
           word_at(desc->instances, end, y) == instance)
        end++;
    *source = mesh ? instance : -1;
    return end;
}

static void interpolate_row(interpolating *job, int y) {
    const zt_interpolation_desc desc = job->desc;
    for (int first = 0, end; first < desc.width; first = end) {
        int32_t source;
        end = find_run(&desc, first, y, &source);
        if (end == first) {
            note_bad_pixel(job, first, y);
            return;
        }
        const zt_pixel_run run = {
            .triangles = (const char *)zt_pixel_at(desc.ids, sizeof(int32_t), first, y),
            .barycentrics =
                (const char *)zt_pixel_at(desc.barycentrics, sizeof(float[3]), first, y),
            .values =
                (char *)zt_pixel_at(job->result, sizeof(float) * (size_t)desc.channels, first, y),
            .count = end - first,
            .channels = desc.channels};
        if (source < 0)
            job->kernels->fill(desc.background, &run);
        else
            job->kernels->interpolate(&desc.sources[source].mesh->arrays, &job->attributes[source],
                                      &run);
    }
}

static void interpolate_rows(void *context, size_t task, int thread) {
    (void)thread;
    interpolating *job = context;
    const size_t end = zt_task_end(task, job->rows_per_task, (size_t)job->desc.height);
    for (size_t y = task * job->rows_per_task; y < end; y++)
        interpolate_row(job, (int)y);
}

static zt_status check_images(interpolating *job, zt_error *error) {
    zt_interpolation_desc *desc = &job->desc;
    zt_status status = zt_check_frame_size(desc->width, desc->height, error);
    if (status)
        return status;
    if (!desc->ids.pixels || !desc->barycentrics.pixels || !job->result.pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the ids, the barycentrics or the result are NULL");
    if (desc->channels < 1 || desc->channels > ZT_MAX_CHANNELS)
        return zt_fail(error, desc->channels < 1 ? ZT_ERROR_ARGUMENT : ZT_ERROR_LIMIT,
                       "an attribute has from 1 to %d channels, not %d", ZT_MAX_CHANNELS,
                       desc->channels);
    if (desc->source_count ? !desc->sources : !desc->instances.pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the sources are missing");
    if (desc->source_count > 1 && !desc->instances.pixels)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "several sources need the image of instances");
    const size_t value_bytes = sizeof(float) * (size_t)desc->channels;
    status = zt_check_image("id", &desc->ids, desc->width, 4, error);
    status = status ? status : zt_check_image("instance", &desc->instances, desc->width, 4, error);
    status = status ? status
                    : zt_check_image("barycentric", &desc->barycentrics, desc->width, 12, error);
    return status ? status
                  : zt_check_image("the result's", &job->result, desc->width, value_bytes, error);
}

static zt_status describe_sources(interpolating *job, zt_error *error) {
    const size_t value_bytes = sizeof(float) * (size_t)job->desc.channels;
    if (!(job->attributes = zt_allocate(job->desc.source_count, sizeof *job->attributes)))
        return zt_out_of_memory(error);
    for (size_t i = 0; i < job->desc.source_count; i++) {
        zt_interpolation_source source = job->desc.sources[i];
        if (!source.mesh)
            continue;
        if (!source.attribute.values)
            return zt_fail(error, ZT_ERROR_ARGUMENT, "source %zu has a mesh but no values", i);
        const zt_status status =
            zt_check_attribute("value", &source.attribute, value_bytes, &source.mesh->desc, error);
        if (status)
            return status;
        job->attributes[i] = zt_corners_of(&source.mesh->desc, source.attribute,
                                           value_bytes < 16 ? value_bytes : 16);
    }
    return ZT_OK;
}

static zt_status run_tasks(const zt_renderer *renderer, interpolating *job, zt_error *error) {
    const zt_interpolation_desc *desc = &job->desc;
    job->rows_per_task =
        zt_task_count(VALUES_PER_TASK, (size_t)desc->width * (size_t)desc->channels);
    const bool insisted = zt_insist_on_threads(renderer->insists);
    zt_parallel_for(renderer->desc.threads, zt_task_count((size_t)desc->height, job->rows_per_task),
                    interpolate_rows, job);
    (void)zt_insist_on_threads(insisted);
    if (job->bad_pixel == INT64_MAX)
        return ZT_OK;
    const int x = (int)(job->bad_pixel % desc->width), y = (int)(job->bad_pixel / desc->width);
    return zt_fail(error, ZT_ERROR_ARGUMENT,
                   "pixel (%d, %d) shows triangle %d of instance %d, which no source has", x, y,
                   word_at(desc->ids, x, y), word_at(desc->instances, x, y));
}

zt_status zt_interpolate(zt_renderer *renderer, const zt_interpolation_desc *desc, zt_image result,
                         zt_error *error) {
    if (!renderer || !desc)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the renderer or the descriptor is NULL");
    interpolating job = {renderer->kernels->interpolation, *desc, result, .bad_pixel = INT64_MAX};
    zt_status status = check_images(&job, error);
    status = status ? status : describe_sources(&job, error);
    status = status ? status : run_tasks(renderer, &job, error);
    free(job.attributes);
    return status;
}
