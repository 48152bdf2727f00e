/* The views of a run and the path of every output, settled before any model is read. */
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
        if (job->views.count > 1 && !strstr(pattern, placeholder) &&
            strcmp(pattern, "/dev/null") != 0)
            return usage_error("%s: with %zu views an output's path needs %s, which stands for "
                               "each view",
                               pattern, job->views.count, placeholder);
    }
    if (options->patterns[IMAGE_COLOR] || (any && options->show == ZT_SHOW_COLOR))
        return 0;
    const char *suffix = job->views.count > 1 ? "-{name}.png" : ".png";
    name_after_model(options->models.words[0], suffix, job->default_pattern);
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

static int make_paths(render_job *job, const zt_cameras *file) {
    const render_options *options = &job->options;
    const size_t image_count = job->views.count * IMAGE_COUNT;
    view_name *names = calloc(job->views.count, sizeof *names);
    job->paths = calloc(image_count + 1, sizeof *job->paths);
    int status = names && job->paths ? name_views(file, job->views.count, names) : out_of_memory();
    for (size_t i = 0; i < image_count && !status; i++) {
        const char *pattern = options->patterns[i % IMAGE_COUNT];
        if (!pattern)
            continue;
        const bool by_default = pattern == job->default_pattern;
        job->paths[i] = fill_in(pattern, by_default ? job->stem_length : 0, names[i / IMAGE_COUNT]);
        if (!job->paths[i])
            status = out_of_memory();
        else if (job->writes && by_default)
            status = check_default_name(job->paths[i]);
        else if (job->writes && strstr(pattern, placeholder))
            status = make_folders(job, job->paths[i]);
    }
    free(names);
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
    for (size_t i = 0; i < job->views.count * IMAGE_COUNT && !status; i++) {
        const char *path = job->paths[i];
        if (path && ends_in_name(path, zt_cameras_view(job->views.file, i / IMAGE_COUNT)->name))
            status = protect_mentioned(&job->outputs, path);
    }
    return status;
}

int plan_views(render_job *job) {
    int status = open_camera_path(&job->options.view, job->writes, &job->views);
    if (!status && !(job->sees_nothing = calloc(job->views.count, sizeof *job->sees_nothing)))
        status = out_of_memory();
    if (!status)
        status = choose_patterns(job);
    if (!status)
        status = make_paths(job, job->views.file);
    if (!status)
        status = list_outputs((const char *const *)job->paths, job->views.count * IMAGE_COUNT + 1,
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
    free_paths(job->paths, job->views.count * IMAGE_COUNT + 1);
    release_camera_path(&job->views);
    free(job->sees_nothing);
}
