/* The names in folders, for finding a file whose name is written in another letter case. */
#include "io/read/listings.h"

#include "base/memory.h"
#include "io/read/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct listing {
    const char *folder; /* follows this struct */
    struct dirent **entries;
    int count; /* negative if the folder cannot be read */
} listing;

static int compare_folders(const void *a, const void *b) {
    return strcmp(((const listing *)a)->folder, ((const listing *)b)->folder);
}

/* Only ASCII letters are folded, so that the locale plays no part. */
static int compare_folded(const char *a, const char *b) {
    while (*a && zt_lower_case(*a) == zt_lower_case(*b))
        a++, b++;
    return (unsigned char)zt_lower_case(*a) - (unsigned char)zt_lower_case(*b);
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    const int order = compare_folded((*a)->d_name, (*b)->d_name);
    return order ? order : strcmp((*a)->d_name, (*b)->d_name);
}

static void release_listing(void *memory) {
    listing *list = memory;
    for (int i = 0; i < list->count; i++)
        free(list->entries[i]);
    free(list->entries);
    free(list);
}

/* NULL if memory runs out. */
static const listing *list_folder(zt_listings *listings, const char *folder) {
    listing *const *known =
        tfind(&(listing){.folder = folder}, &listings->folders, compare_folders);
    if (known)
        return *known;
    listing *list = zt_allocate(sizeof *list + strlen(folder) + 1, 1);
    if (!list) {
        listings->out_of_memory = true;
        return NULL;
    }
    *list = (listing){.folder = memcpy(list + 1, folder, strlen(folder) + 1)};
    list->count = scandir(folder, &list->entries, NULL, compare_entries);
    if ((list->count >= 0 || errno != ENOMEM) && tsearch(list, &listings->folders, compare_folders))
        return list;
    release_listing(list);
    listings->out_of_memory = true;
    return NULL;
}

/* Of several names that match, the first in the order of their bytes is taken. */
static bool respell_name(const listing *list, char *name) {
    int low = 0;
    for (int high = list->count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (compare_folded(list->entries[middle]->d_name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low >= list->count || compare_folded(list->entries[low]->d_name, name))
        return false;
    memcpy(name, list->entries[low]->d_name, strlen(name) + 1);
    return true;
}

bool zt_listings_respell(zt_listings *listings, char *path, size_t start) {
    bool found = true;
    (void)pthread_mutex_lock(&listings->lock);
    for (char *name = path + start; found && *(name += strspn(name, "/"));) {
        char *end = name + strcspn(name, "/"), folder[PATH_MAX];
        const char after = *end;
        const int length = (int)(name - path);
        (void)snprintf(folder, sizeof folder, "%.*s", length - (length > 1), path);
        *end = 0;
        struct stat facts;
        const listing *list = NULL;
        if (lstat(path, &facts))
            found = (list = list_folder(listings, length ? folder : ".")) &&
                    respell_name(list, name) && !lstat(path, &facts);
        found = found && (!after || S_ISDIR(facts.st_mode));
        *end = after;
        name = end;
    }
    (void)pthread_mutex_unlock(&listings->lock);
    return found;
}

void zt_listings_release(zt_listings *listings) { tdestroy(listings->folders, release_listing); }
