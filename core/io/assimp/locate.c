/* Finding the program ztile-assimp. Unless the caller names it, only absolute paths are tried, so
 * that a file in the working directory is never run. */
#include "io/assimp/process.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct search {
    char *path;  /* the latest that was tried */
    uid_t owner; /* of the file that holds this code */
} search;

/* Its address tells which file holds this code: the shared library, or whatever links the static.
 */
static const char program_name[] = "ztile-assimp";

/* Some of the folders may be open to all, as /tmp is, so a stranger's program does not count. */
static bool try_folder(const search *job, zt_text start, const char *rest) {
    struct stat facts;
    return zt_text_size(start) && *start.at == '/' &&
           snprintf(job->path, PATH_MAX, "%.*s/%s/%s", (int)zt_text_size(start), start.at, rest,
                    program_name) < PATH_MAX &&
           !stat(job->path, &facts) && S_ISREG(facts.st_mode) && !access(job->path, X_OK) &&
           (!facts.st_uid || facts.st_uid == geteuid() || facts.st_uid == job->owner);
}

/* The loader knows that file only by the name that it was given, which may be relative to an
 * earlier working directory, or a link. The kernel has its real path. Empty if it is not to be had.
 */
static void find_own_file(char path[PATH_MAX]) {
    *path = 0;
    FILE *mappings = fopen("/proc/self/maps", "re");
    if (!mappings)
        return;
    for (char line[PATH_MAX + 128]; !*path && fgets(line, sizeof line, mappings);) {
        char *rest;
        const uintptr_t start = strtoull(line, &rest, 16), own = (uintptr_t)program_name;
        const char *name = strchr(line, '/');
        if (name && start <= own && own < strtoull(rest + 1, NULL, 16))
            (void)snprintf(path, PATH_MAX, "%.*s", (int)strcspn(name, "\n"), name);
    }
    (void)fclose(mappings);
}

/* A static link through pkg-config or CMake puts the program's folder on the run path. */
static zt_status try_run_path(const search *job, bool *found, zt_error *error) {
    void *module = NULL;
    Dl_serinfo counts;
    if (!dladdr1(program_name, &(Dl_info){0}, &module, RTLD_DL_LINKMAP) ||
        dlinfo(module, RTLD_DI_SERINFOSIZE, &counts))
        return ZT_OK;
    Dl_serinfo *list = zt_allocate(1, sizeof counts + counts.dls_size);
    if (!list)
        return zt_out_of_memory(error);
    *list = counts;
    const Dl_serpath *folders = list->dls_serpath;
    if (!dlinfo(module, RTLD_DI_SERINFO, list))
        for (unsigned i = 0; i < list->dls_cnt && !*found; i++)
            *found = try_folder(job, zt_text_of(folders[i].dls_name), ".");
    free(list);
    return ZT_OK;
}

/* An installation whose commands are on the PATH. */
static bool try_command_path(const search *job) {
    for (const char *at = secure_getenv("PATH"); at && *at; at += *at == ':') {
        const zt_text folder = {at, strchrnul(at, ':')};
        if (try_folder(job, folder, ZT_HELPERS_FROM_PROGRAMS))
            return true;
        at = folder.end;
    }
    return false;
}

zt_status zt_assimp_locate(const zt_reader *reader, char path[PATH_MAX]) {
    const char *named = reader->desc.assimp_program;
    named = named && *named ? named : secure_getenv("ZTILE_ASSIMP_PROGRAM");
    if (named && *named) {
        (void)snprintf(path, PATH_MAX, "%s", named);
        return ZT_OK;
    }
    char own[PATH_MAX];
    struct stat facts;
    find_own_file(own);
    const search job = {path, stat(own, &facts) ? 0 : facts.st_uid};
    const zt_text folder = {own, *own ? strrchr(own, '/') : own};
    bool found = false;
    const zt_status status = try_run_path(&job, &found, reader->error);
    if (status || found || try_folder(&job, folder, ZT_HELPERS_FROM_PROGRAMS) ||
        try_folder(&job, folder, ZT_HELPERS_FROM_LIBRARIES) ||
        (ZT_BUILT_WITH_ASSIMP &&
         (try_folder(&job, zt_text_of(ZT_BUILT_HELPERS), ".") ||
          try_folder(&job, zt_text_of(ZT_INSTALLED_HELPERS), ".") || try_command_path(&job))))
        return status;
    return zt_fail(
        reader->error, ZT_ERROR_UNSUPPORTED,
        "%s: ztile has no reader of its own for %.*s, and %s set ZTILE_ASSIMP_PROGRAM to "
        "the path of %s",
        reader->file.path, ZT_TEXT_ARGUMENTS(reader->extension),
        ZT_BUILT_WITH_ASSIMP ? "the program that runs Assimp was not found;"
                             : "was built without Assimp; build it again with Assimp "
                               "installed, or",
        program_name);
}
