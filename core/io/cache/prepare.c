/* Makes a model's cache: reads the model, prepares its meshes, gives them normals and writes it
 * all. These are the very steps that a model takes in memory, so its images cannot differ. They
 * work out of core only because their large arrays come from a spill. */
#include "base/machine.h"
#include "base/memory.h"
#include "io/cache/cache.h"
#include "io/cache/spill.h"
#include "io/write/output.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <ztile/io/cache.h>

/* The share of the work that is done when each step ends. */
static const double loaded = 0.1, prepared = 0.55, smoothed = 0.75;

typedef struct preparing {
    const char *path;
    zt_load_desc caller;
    zt_reach reach;
    zt_output *output;
    char folder[PATH_MAX]; /* of the cache */
    zt_spill spill;
    zt_model *model;
    double step_start, step_end; /* for progress */

    pthread_mutex_t lock; /* over the rest, since a load may call back from any thread */
    zt_cache_tables tables;
    void *known_sources; /* a search tree of known_source */
} preparing;

static void report_step(void *context, double fraction) {
    const preparing *job = context;
    if (job->caller.progress.report)
        job->caller.progress.report(job->caller.progress.context,
                                    job->step_start + fraction * (job->step_end - job->step_start));
}

static zt_progress begin_step(preparing *job, double end) {
    job->step_start = job->step_end;
    job->step_end = end;
    return (zt_progress){report_step, job};
}

/* ---- Noting what the model comes from ---- */

typedef struct known_source {
    const char *path; /* follows this struct */
    size_t number;
} known_source;

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const known_source *)a)->path, ((const known_source *)b)->path);
}

static zt_cached_source *source_records(const preparing *job) {
    return (zt_cached_source *)job->tables.of[ZT_CACHE_SOURCES].bytes;
}

/* NULL if memory runs out. */
static zt_cached_source *add_source(preparing *job, const char *path) {
    const size_t folder = (size_t)(basename(job->path) - job->path), size = strlen(path) + 1;
    const size_t number = job->tables.of[ZT_CACHE_SOURCES].count / sizeof(zt_cached_source);
    const bool beside = number && (folder ? !strncmp(path, job->path, folder) : *path != '/');
    char real[PATH_MAX];
    const char *stored = beside ? path + folder : !number && realpath(path, real) ? real : path;
    zt_add_record(&job->tables, ZT_CACHE_SOURCES,
                  &(zt_cached_source){.path = zt_add_text(&job->tables, stored),
                                      .beside_model = beside,
                                      .state = zt_source_state_of(&job->reach, path, false, NULL)});
    known_source *known = job->tables.out_of_memory ? NULL : zt_allocate(sizeof *known + size, 1);
    if (known)
        *known = (known_source){memcpy(known + 1, path, size), number};
    if (known && tsearch(known, &job->known_sources, compare_paths))
        return &source_records(job)[number];
    free(known);
    job->tables.out_of_memory = true;
    return NULL;
}

static void note_source(preparing *job, const char *path, bool opened) {
    (void)pthread_mutex_lock(&job->lock);
    known_source *const *known =
        tfind(&(known_source){.path = path}, &job->known_sources, compare_paths);
    zt_cached_source *source =
        known ? &source_records(job)[(*known)->number] : add_source(job, path);
    if (source && opened && !source->opened) {
        struct stat facts;
        source->state = zt_source_state_of(&job->reach, path, true, &facts);
        if (source->state.exists)
            zt_output_keep_as_private_as(job->output, &facts);
    }
    if (source)
        *(opened ? &source->opened : &source->mentioned) = true;
    (void)pthread_mutex_unlock(&job->lock);
}

static void hear_opened(void *context, const char *path) {
    preparing *job = context;
    note_source(job, path, true);
    if (job->caller.opened)
        job->caller.opened(job->caller.context, path);
}

static void hear_mentioned(void *context, const char *path) {
    preparing *job = context;
    note_source(job, path, false);
    if (job->caller.mentioned)
        job->caller.mentioned(job->caller.context, path);
}

static void hear_warning(void *context, const char *message) {
    preparing *job = context;
    (void)pthread_mutex_lock(&job->lock);
    zt_add_record(&job->tables, ZT_CACHE_WARNINGS, &(uint64_t){zt_add_text(&job->tables, message)});
    (void)pthread_mutex_unlock(&job->lock);
    if (job->caller.warn)
        job->caller.warn(job->caller.context, message);
}

/* ---- The cache's place ---- */

/* Whether the file at `path` is the cache of another model, which is still there. */
static bool is_taken(const char *path, const char *model) {
    zt_file file;
    zt_cache_directory directory;
    const bool taken =
        !zt_file_open(path, &file, NULL) && !zt_read_cache_directory(file.bytes, &directory) &&
        !zt_cache_is_of(&directory, model) && zt_file_exists(directory.tables[ZT_CACHE_TEXT]);
    zt_file_close(&file);
    return taken;
}

/* The user did not choose this name, so only a cache is replaced. One that is cut off may have
 * only the start of its mark, but a link has to lead to the whole of it. */
static bool may_replace(const char *path) {
    struct stat facts;
    if (lstat(path, &facts))
        return true;
    zt_file file;
    const bool opened = !zt_file_open(path, &file, NULL);
    const size_t whole = strlen(ZT_CACHE_MAGIC), size = opened ? zt_text_size(file.bytes) : 0;
    const bool is_cache = opened && (size >= whole || S_ISREG(facts.st_mode)) &&
                          !memcmp(file.bytes.at, ZT_CACHE_MAGIC, size < whole ? size : whole);
    zt_file_close(&file);
    return is_cache;
}

static zt_status open_output(preparing *job, zt_error *error) {
    const char *folder = job->caller.cache_folder;
    char path[PATH_MAX], hashed[PATH_MAX];
    struct stat facts;
    if (stat(job->path, &facts))
        return zt_file_open(job->path, &(zt_file){0}, error);
    if (!S_ISREG(facts.st_mode) || zt_names_a_descriptor(job->path))
        return zt_fail(error, ZT_ERROR_FILE, "%s: only a regular file can have a cache", job->path);
    if (!zt_cache_path(job->path, folder, folder ? ZT_IN_FOLDER : ZT_BESIDE_MODEL, path))
        return zt_fail(error, ZT_ERROR_FILE, "%.500s: its cache's path would be too long",
                       job->path);
    const bool needs_hash = folder &&
                            zt_cache_path(job->path, folder, ZT_IN_FOLDER_HASHED, hashed) &&
                            (zt_file_exists(hashed) || is_taken(path, job->path));
    if (!may_replace(needs_hash ? hashed : path))
        return zt_fail(error, ZT_ERROR_FILE, "%.500s: is in the way, and is not a cache",
                       needs_hash ? hashed : path);
    const zt_status status = zt_output_open(needs_hash ? hashed : path, &job->output, error);
    if (status)
        return status;
    const char *destination = zt_output_destination(job->output);
    (void)snprintf(job->folder, PATH_MAX, "%.*s.", (int)(basename(destination) - destination),
                   destination);
    return ZT_OK;
}

/* ---- The steps ---- */

static zt_status load(preparing *job, zt_error *error) {
    zt_load_desc desc = job->caller;
    desc.progress = begin_step(job, loaded);
    desc.warn = hear_warning;
    desc.opened = hear_opened;
    desc.mentioned = hear_mentioned;
    desc.context = job;
    desc.no_appearance = desc.use_cache = false;
    desc.texture_bytes_in_use = NULL;
    desc.map = true;
    desc.allocator = &job->spill.allocator;
    note_source(job, job->path, true);
    return zt_model_load(job->path, &desc, &job->model, error);
}

/* The figures are bytes for each triangle and vertex, as measured on scans. While the cache is
 * written the spill shrinks, so the disk has to hold only the larger of the two. */
static zt_status check_disk_space(const preparing *job, zt_error *error) {
    double cache = (double)job->model->texture_bytes, most_working = 0;
    for (size_t i = 0; i < zt_model_mesh_count(job->model); i++) {
        const zt_mesh *mesh = zt_model_mesh(job->model, i);
        const zt_mesh_desc *desc = zt_mesh_describe(mesh);
        const double triangles = (double)desc->triangle_count;
        const double vertices = fmin((double)desc->vertex_count, 3 * triangles);
        const double shape = 12 * triangles + 12 * fmin(1.5 * vertices, 3 * triangles);
        const double normals = desc->normals.values ? 0 : 12 * triangles + 12 * vertices;
        cache +=
            shape + normals + fmin((double)zt_bytes_to_copy(job->model, mesh), 200 * triangles);
        most_working =
            fmax(most_working, desc->normals.values ? 12 * triangles : 48 * vertices - normals);
    }
    const double needed = cache + fmax(most_working - (double)job->spill.budget, 0);
    struct statvfs disk;
    if (statvfs(job->folder, &disk))
        return ZT_OK;
    /* What the load has spilled is counted in the cache too. */
    struct stat spilled = {0};
    (void)fstat(job->spill.descriptor, &spilled);
    const uint64_t room = disk.f_bavail * disk.f_frsize + 512 * (uint64_t)spilled.st_blocks;
    if (needed <= (double)room)
        return ZT_OK;
    return zt_fail(error, ZT_ERROR_FILE, "%.500s: needs about %s of disk space, and there is %s",
                   zt_output_path(job->output), zt_write_size((uint64_t)needed).text,
                   zt_write_size(room).text);
}

static zt_status prepare_meshes(preparing *job, zt_error *error) {
    zt_scene *scene = NULL;
    zt_status status = zt_scene_create(&scene, error);
    for (size_t i = 0; i < zt_model_mesh_count(job->model) && !status; i++)
        status = zt_scene_add(scene, zt_model_mesh(job->model, i), NULL, error);
    zt_prepare_desc desc = {.threads = job->caller.threads, .progress = begin_step(job, prepared)};
    status = status ? status : zt_scene_prepare(scene, &desc, error);
    desc.progress = begin_step(job, smoothed);
    status = status ? status : zt_scene_add_missing_normals(scene, &desc, error);
    zt_scene_destroy(scene);
    return status;
}

static zt_status run_steps(preparing *job, zt_cache_report *report, zt_error *error) {
    zt_status status = open_output(job, error);
    status = status ? status : zt_reach_init(&job->reach, job->path, &job->caller, error);
    status = status ? status : load(job, error);
    if (!status && job->reach.listings->out_of_memory)
        status = zt_out_of_memory(error);
    status = status ? status : check_disk_space(job, error);
    status = status ? status : prepare_meshes(job, error);
    if (status)
        return status;
    for (size_t i = 0; i < zt_model_mesh_count(job->model); i++)
        report->triangles += zt_mesh_describe(zt_model_mesh(job->model, i))->triangle_count;
    return zt_write_cache(job->output, job->model, &job->tables, &job->spill, begin_step(job, 1),
                          &report->bytes, error);
}

zt_status zt_cache_encode(const char *model_path, const zt_cache_desc *desc, zt_output **output,
                          zt_cache_report *report, zt_error *error) {
    if (!model_path || !output)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the path or the output is NULL");
    zt_listings listings = {.lock = PTHREAD_MUTEX_INITIALIZER};
    preparing job = {.path = model_path,
                     .reach.listings = &listings,
                     .caller = desc ? desc->load : (zt_load_desc){0},
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    zt_spill_init(&job.spill, job.folder,
                  desc && desc->memory_bytes ? desc->memory_bytes : zt_memory_at_hand() / 2);
    zt_cache_report made = {0};
    zt_status status = run_steps(&job, &made, error);
    /* To the steps, a spill that failed looks like a lack of memory. */
    char text[128];
    if (status == ZT_ERROR_MEMORY && job.spill.failure && job.spill.failure != ENOMEM)
        status =
            zt_fail(error, ZT_ERROR_FILE, "%.500s: cannot write its working file: %s",
                    zt_output_path(job.output), strerror_r(job.spill.failure, text, sizeof text));
    zt_model_destroy(job.model);
    zt_spill_release(&job.spill);
    tdestroy(job.known_sources, free);
    zt_listings_release(&listings);
    free(job.reach.folders);
    for (int table = 0; table < ZT_CACHE_TABLE_COUNT; table++)
        free(job.tables.of[table].bytes);
    if (status)
        zt_output_discard(job.output);
    *output = status ? NULL : job.output;
    if (report)
        *report = made;
    return status;
}
