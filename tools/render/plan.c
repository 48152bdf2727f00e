/* The pictures of a run and the path of every output, settled before any model is read. */
#include "render/job.h"
#include "shared/messages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char placeholder[] = "{name}";

static int choose_patterns(render_job *job) {
    render_options *options = &job->options;
    bool any = false;
    for (int i = 0; i < IMAGE_COUNT; i++) {
        const char *pattern = options->patterns[i];
        if (!pattern)
            continue;
        any = true;
        zt_error error;
        if (job->writes && zt_image_check_path(pattern, pixel_type_of(i), &error))
            return usage_error("%s", error.message);
        if (job->picture_count > 1 && !strstr(pattern, placeholder) &&
            strcmp(pattern, "/dev/null") != 0)
            return usage_error(
                "%s: with %zu %s an output's path needs %s, which stands for each one", pattern,
                job->picture_count, options->each ? "pictures" : "views", placeholder);
    }
    if (options->patterns[IMAGE_COLOR] || (any && options->show == ZT_SHOW_COLOR))
        return 0;
    const char *suffix = options->each          ? "{name}.png"
                         : job->views.count > 1 ? "-{name}.png"
                                                : ".png";
    name_after_model(options->each ? "" : options->models.words[0], suffix, job->default_pattern);
    options->patterns[IMAGE_COLOR] = job->default_pattern;
    job->stem_length = strlen(job->default_pattern) - strlen(suffix);
    return 0;
}

/* The first `kept` bytes of the pattern stay as they are. NULL without memory. */
static char *fill_in(const char *pattern, size_t kept, const char *name) {
    char *path = NULL;
    size_t length;
    FILE *text = open_memstream(&path, &length);
    if (!text)
        return NULL;
    for (const char *next; (next = strstr(pattern + kept, placeholder));
         pattern = next + strlen(placeholder), kept = 0)
        (void)fprintf(text, "%.*s%s", (int)(next - pattern), pattern, name);
    const bool failed = fputs(pattern, text) < 0 || ferror(text);
    if (!fclose(text) && !failed)
        return path;
    free(path);
    return NULL;
}

/* A folder that cannot be made is reported when the file in it is checked. */
static int make_folders(render_job *job, char *path) {
    bool noted = true;
    for (char *slash = path; noted && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!mkdir(path, 0777))
            noted = append_path(&job->made_folders, path);
        *slash = '/';
    }
    return noted ? 0 : out_of_memory();
}

static int make_picture_paths(render_job *job, char **paths, const char *name) {
    int status = 0;
    for (int kind = 0; kind < IMAGE_COUNT && !status; kind++) {
        const char *pattern = job->options.patterns[kind];
        if (!pattern)
            continue;
        const bool by_default = pattern == job->default_pattern;
        paths[kind] = fill_in(pattern, by_default ? job->stem_length : 0, name);
        if (!paths[kind])
            status = out_of_memory();
        else if (by_default) /* With --each, a name that is taken stops only its own model. */
            status = job->writes && !job->options.each ? check_default_name(paths[kind]) : 0;
        else if (writes_pictures(job) && strstr(pattern, placeholder))
            status = make_folders(job, paths[kind]);
    }
    return status;
}

/* With --each, a picture has its model's name, followed by its view's if there are several. */
static int make_paths(render_job *job) {
    const render_options *options = &job->options;
    const size_t views = job->views.count, image_count = job->picture_count * IMAGE_COUNT;
    short_name *view_names = calloc(views + job->picture_count / views, sizeof *view_names);
    job->paths = calloc(image_count + 1, sizeof *job->paths);
    if (!view_names || !job->paths) {
        free(view_names);
        return out_of_memory();
    }
    short_name *model_names = view_names + views;
    int status = options->each && views == 1 ? 0 : name_views(job->views.file, views, view_names);
    if (!status && options->each)
        status = name_models(options->models, job->writes, model_names);
    for (size_t i = 0; i < job->picture_count && !status; i++) {
        char name[2 * NAME_BYTES];
        (void)snprintf(name, sizeof name, "%s%s%s", model_names[i / views],
                       options->each && views > 1 ? "-" : "", view_names[i % views]);
        status = make_picture_paths(job, job->paths + i * IMAGE_COUNT, name);
    }
    free(view_names);
    if (!status && options->stats && !(job->paths[image_count] = strdup(options->stats)))
        status = out_of_memory();
    return status;
}

static bool ends_in_name(const char *path, const char *name) {
    const size_t length = strlen(name), whole = strlen(path);
    return length <= whole && !strcmp(path + whole - length, name) &&
           (length == whole || path[whole - length - 1] == '/');
}

/* COLMAP's photographs may be in any folder, so a file with the name of one counts as one. */
static int protect_photographs(const render_job *job) {
    int status = 0;
    for (size_t i = 0; i < job->picture_count * IMAGE_COUNT && !status; i++) {
        const char *path = job->paths[i];
        const size_t view = i / IMAGE_COUNT % job->views.count;
        if (path && ends_in_name(path, zt_cameras_view(job->views.file, view)->name))
            status = protect_mentioned(&job->outputs, path);
    }
    return status;
}

static int count_pictures(render_job *job) {
    const size_t scenes = job->options.each ? job->options.models.count : 1;
    if (scenes * job->views.count > ZT_MAX_VIEWS)
        return usage_error("%zu views of %zu models are past the limit of %d pictures",
                           job->views.count, scenes, ZT_MAX_VIEWS);
    job->picture_count = scenes * job->views.count;
    job->sees_nothing = calloc(job->picture_count, sizeof *job->sees_nothing);
    return job->sees_nothing ? 0 : out_of_memory();
}

int plan_pictures(render_job *job) {
    int status = open_camera_path(&job->options.view, job->writes, &job->views);
    if (!status)
        status = count_pictures(job);
    if (!status)
        status = choose_patterns(job);
    if (!status)
        status = make_paths(job);
    if (!status)
        status = list_outputs((const char *const *)job->paths, job->picture_count * IMAGE_COUNT + 1,
                              job->writes, &job->outputs);
    if (!status)
        status = protect_camera_file(&job->views, &job->outputs);
    if (!status && job->views.file)
        status = protect_photographs(job);
    return status;
}

void release_plan(render_job *job, bool failed) {
    /* Only those that are still empty go. */
    for (size_t i = job->made_folders.count; failed && i-- > 0;)
        (void)rmdir(job->made_folders.paths[i]);
    free_paths(job->made_folders.paths, job->made_folders.count);
    release_outputs(&job->outputs);
    free_paths(job->paths, job->picture_count * IMAGE_COUNT + 1);
    release_camera_path(&job->views);
    free(job->sees_nothing);
    free(job->failed);
}
