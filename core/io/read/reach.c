/* The files that a model may pull in. A path is judged by where it leads once its links are
 * resolved. Whether anything is there plays no part, so a model cannot probe for files either. */
#include "io/read/reach.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* in one path, as Linux allows */

/* What follows `folder` in a path at or below it; otherwise NULL. The root is the empty string. */
static const char *below(const char *folder, const char *path) {
    const size_t length = strlen(folder);
    return !strncmp(folder, path, length) && (!path[length] || path[length] == '/') ? path + length
                                                                                    : NULL;
}

/* A process may be able to use its working directory but not the folders above it. */
static const char *shortest_way(const zt_reach *reach, const char *real) {
    const char *rest = *reach->working ? below(reach->working, real) : NULL;
    return !rest ? (*real ? real : "/") : *rest ? rest + 1 : ".";
}

static void drop_last_name(char *real) {
    char *slash = strrchr(real, '/');
    if (slash)
        *slash = 0;
}

/* Like realpath, but a name that is absent is taken as written, where realpath would fail and so
 * give that away. False if the path is too long or its links go round. */
static bool resolve(const zt_reach *reach, const char *path, char real[PATH_MAX]) {
    char pending[PATH_MAX], link[PATH_MAX];
    if ((*path != '/' && !*reach->working) || snprintf(pending, PATH_MAX, "%s", path) >= PATH_MAX)
        return false;
    (void)snprintf(real, PATH_MAX, "%s", *path == '/' || !reach->working[1] ? "" : reach->working);
    int links = 0;
    for (const char *at = pending; *(at += strspn(at, "/"));) {
        const zt_text name = {at, at + strcspn(at, "/")};
        at = name.end;
        if (zt_text_is(name, ".."))
            drop_last_name(real);
        if (zt_text_is(name, "..") || zt_text_is(name, "."))
            continue;
        const size_t used = strlen(real);
        if (used + 1 + zt_text_size(name) >= PATH_MAX)
            return false;
        (void)snprintf(real + used, PATH_MAX - used, "/%.*s", (int)zt_text_size(name), name.at);
        const ssize_t length = readlink(shortest_way(reach, real), link, PATH_MAX);
        if (length <= 0)
            continue;
        /* The link's text takes the place of its name, ahead of the names that remain. */
        if (++links > MOST_LINKS || (size_t)length + strlen(at) >= PATH_MAX)
            return false;
        memmove(pending + length, at, strlen(at) + 1);
        at = memcpy(pending, link, (size_t)length);
        real[*link == '/' ? 0 : used] = 0;
    }
    return true;
}

static void add_model_folders(zt_reach *reach) {
    char folder[PATH_MAX], real[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(basename(reach->model) - reach->model),
                   reach->model);
    if (!resolve(reach, folder, reach->folders[0]) || !resolve(reach, reach->model, real))
        return;
    memcpy(reach->folders[1], real, strlen(real) + 1);
    drop_last_name(reach->folders[1]);
    reach->folder_count = 2;
    if (strcmp(reach->folders[0], reach->folders[1]) != 0)
        memcpy(reach->target, real, strlen(real) + 1);
}

zt_status zt_reach_init(zt_reach *reach, const char *model, const zt_load_desc *desc,
                        zt_error *error) {
    reach->model = model;
    if (!getcwd(reach->working, sizeof reach->working))
        *reach->working = 0;
    reach->folders = zt_allocate(desc->asset_folder_count + 2, sizeof *reach->folders);
    if (!reach->folders)
        return zt_out_of_memory(error);
    if (!zt_names_a_descriptor(model))
        add_model_folders(reach);
    for (size_t i = 0; i < desc->asset_folder_count; i++) {
        const char *folder = desc->asset_folders ? desc->asset_folders[i] : NULL;
        struct stat facts;
        if (!folder)
            return zt_fail(error, ZT_ERROR_ARGUMENT, "an asset folder is NULL");
        if (stat(folder, &facts) || !S_ISDIR(facts.st_mode) ||
            !resolve(reach, folder, reach->folders[reach->folder_count]))
            return zt_fail(error, ZT_ERROR_FILE, "%s: no such folder of assets", folder);
        reach->folder_count++;
    }
    return ZT_OK;
}

/* What follows the folder within reach that `absolute` lies in; NULL if there is none. */
static const char *below_any(const zt_reach *reach, const char *absolute) {
    const char *rest = NULL;
    for (size_t i = 0; i < reach->folder_count && !rest; i++)
        rest = below(reach->folders[i], absolute);
    return rest;
}

bool zt_reach_resolve(const zt_reach *reach, const char *path, char real[PATH_MAX]) {
    char absolute[PATH_MAX];
    if (!resolve(reach, path, absolute) || !below_any(reach, absolute))
        return false;
    (void)snprintf(real, PATH_MAX, "%s", shortest_way(reach, absolute));
    return true;
}

bool zt_reach_respell(const zt_reach *reach, char path[PATH_MAX]) {
    char absolute[PATH_MAX], on_disk[PATH_MAX];
    const char *rest = resolve(reach, path, absolute) ? below_any(reach, absolute) : NULL;
    if (!rest || !*rest)
        return false;
    const char *written = shortest_way(reach, absolute);
    size_t left = strlen(written);
    memcpy(on_disk, written, left + 1);
    if (!zt_listings_respell(reach->listings, on_disk,
                             left > strlen(rest) ? left - strlen(rest) : 0))
        return false;
    /* The path keeps its own start, which is how the caller knows the model's folder. It ends in
     * the same names as the resolved one, perhaps with more slashes between them. */
    for (size_t i = strlen(path); i-- > 0 && left > 0;)
        if (path[i] == written[left - 1])
            path[i] = on_disk[--left];
        else if (path[i] != '/')
            break;
    return true;
}

typedef struct search {
    const zt_reach *reach;
    void (*hear)(void *context, const char *path);
    void *context;
    bool in_any_case;
    char barred[PATH_MAX]; /* the first path that was out of reach */
    char found[PATH_MAX];
} search;

static bool exists_within_reach(void *context, const char *path) {
    search *job = context;
    char real[PATH_MAX];
    memcpy(job->found, path, strlen(path) + 1);
    if (job->in_any_case && !zt_reach_respell(job->reach, job->found))
        return false;
    if (job->hear)
        job->hear(job->context, job->found);
    if (zt_reach_resolve(job->reach, job->found, real))
        return zt_file_exists(real);
    if (!*job->barred)
        memcpy(job->barred, path, strlen(path) + 1);
    return false;
}

/* Searches beside the referrer, and wherever else a model may be said to lie. */
static bool search_everywhere(search *job, const char *referrer, zt_text name) {
    const zt_reach *reach = job->reach;
    const bool by_model = reach->model && !strcmp(referrer, reach->model);
    char path[PATH_MAX], place[PATH_MAX + 1];
    if (!by_model || !zt_names_a_descriptor(referrer))
        return zt_file_search(referrer, name, exists_within_reach, job, path) ||
               (by_model && *reach->target &&
                zt_file_search(reach->target, name, exists_within_reach, job, path));
    for (size_t i = 0; i < reach->folder_count; i++) {
        (void)snprintf(place, sizeof place, "%s/", shortest_way(reach, reach->folders[i]));
        if (zt_file_search(place, name, exists_within_reach, job, path))
            return true;
    }
    return false;
}

static bool take_first(void *context, const char *path) {
    (void)context, (void)path;
    return true;
}

bool zt_reach_find(const zt_reach *reach, const char *referrer, zt_text name,
                   void (*hear)(void *context, const char *path), void *context,
                   char path[PATH_MAX]) {
    search job = {.reach = reach, .hear = hear, .context = context};
    bool found = search_everywhere(&job, referrer, name);
    job.in_any_case = true;
    found = found || (reach->listings && search_everywhere(&job, referrer, name));
    const char *result = found ? job.found : job.barred;
    if (*result)
        memcpy(path, result, strlen(result) + 1);
    else
        (void)zt_file_search(zt_names_a_descriptor(referrer) ? "" : referrer, name, take_first,
                             NULL, path);
    return found;
}

zt_status zt_out_of_reach(const char *path, zt_error *error) {
    return zt_fail(error, ZT_ERROR_FILE,
                   "%.300s: leads outside the model's folder; allow that with --assets DIR", path);
}

zt_status zt_reach_open(const zt_reach *reach, const char *path, zt_file *file, zt_error *error) {
    char real[PATH_MAX];
    *file = (zt_file){.path = path};
    return zt_reach_resolve(reach, path, real) ? zt_file_open_as(real, path, file, error)
                                               : zt_out_of_reach(path, error);
}
