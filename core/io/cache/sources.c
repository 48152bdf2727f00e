/* Where a model's cache is, and how the files that it came from look now. */
#include "io/cache/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

bool zt_cache_path(const char *model, const char *folder, zt_cache_place place,
                   char path[PATH_MAX]) {
    char real[PATH_MAX], hash[16] = "";
    if (place == ZT_BESIDE_MODEL)
        return snprintf(path, PATH_MAX, "%s.ztile", model) < PATH_MAX;
    if (place == ZT_IN_FOLDER_HASHED) {
        if (!realpath(model, real))
            return false;
        (void)snprintf(hash, sizeof hash, ".%08x",
                       (unsigned)crc32_z(0, (const Bytef *)real, strlen(real)));
    }
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    return snprintf(path, PATH_MAX, "%s%s%s%s.ztile", folder, slash, basename(model), hash) <
           PATH_MAX;
}

/* Zero if no file has that name in another letter case. The start that the two paths share is left
 * out, since it depends on how the model was named. */
static uint64_t hash_of_stand_in(const zt_reach *reach, const char *path) {
    char found[PATH_MAX];
    if (snprintf(found, sizeof found, "%s", path) >= PATH_MAX || !zt_reach_respell(reach, found))
        return 0;
    const char *rest = found;
    while (*rest && *rest == path[rest - found])
        rest++;
    return crc32_z(0, (const Bytef *)rest, strlen(rest));
}

zt_source_state zt_source_state_of(const zt_reach *reach, const char *path, bool opened,
                                   struct stat *facts) {
    char real[PATH_MAX];
    const bool is_model = !strcmp(path, reach->model);
    struct stat own;
    facts = facts ? facts : &own;
    if (!is_model && !zt_reach_resolve(reach, path, real))
        return (zt_source_state){0};
    if (stat(is_model ? path : real, facts) || S_ISDIR(facts->st_mode))
        return (zt_source_state){.in_reach = 1, .stand_in = hash_of_stand_in(reach, path)};
    const bool readable = !faccessat(AT_FDCWD, is_model ? path : real, R_OK, AT_EACCESS);
    if (!opened)
        return (zt_source_state){.in_reach = 1, .exists = 1, .readable = readable};
    return (zt_source_state){.in_reach = 1,
                             .exists = 1,
                             .readable = readable,
                             .size = facts->st_size,
                             .seconds = facts->st_mtim.tv_sec,
                             .nanoseconds = facts->st_mtim.tv_nsec};
}
