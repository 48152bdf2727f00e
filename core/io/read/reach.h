/* The files that a model may pull in: those in its own folder and in the caller's asset folders. */
#ifndef ZT_IO_READ_REACH_H
#define ZT_IO_READ_REACH_H

#include "io/read/file.h"
#include "io/read/listings.h"

#include <ztile/io/model.h>

/* Zeroed, it reaches nothing. Its paths are absolute and hold no links. */
typedef struct zt_reach {
    const char *model;         /* the path as the caller gave it */
    char target[PATH_MAX];     /* where the model really is if it is a link, and otherwise empty */
    char working[PATH_MAX];    /* the working directory, if it is known */
    char (*folders)[PATH_MAX]; /* to be freed */
    size_t folder_count;
    zt_listings *listings; /* borrowed; without it, names must match in letter case */
} zt_reach;

/* Fills a zeroed reach, whose folders are to be freed even on failure. */
zt_status zt_reach_init(zt_reach *reach, const char *model, const zt_load_desc *desc,
                        zt_error *error);

/* Whether `path` leads to a place within reach, which need not exist. If so, `real` is a way there
 * that passes no link, and is the same for every spelling of the path. */
bool zt_reach_resolve(const zt_reach *reach, const char *path, char real[PATH_MAX]);

/* Changes the letter case of `path` to that of a file within reach, if there is one. The reach must
 * have its listings. */
bool zt_reach_respell(const zt_reach *reach, char path[PATH_MAX]);

/* As zt_file_find, but blind to what is out of reach. If the referrer is the model and a link, the
 * search goes on beside its target, and a model that has no folder is taken to lie in each asset
 * folder in turn. All of that is then tried again in any letter case. `hear`, which may be NULL, is
 * told each path that is tried. If there is no such file, `path` is the first that is out of reach,
 * or else the first of all. */
bool zt_reach_find(const zt_reach *reach, const char *referrer, zt_text name,
                   void (*hear)(void *context, const char *path), void *context,
                   char path[PATH_MAX]);

/* Fails with ZT_ERROR_FILE because `path` is out of reach, in words that depend on nothing else. */
zt_status zt_out_of_reach(const char *path, zt_error *error);

/* As zt_file_open, for a file that a model names. */
zt_status zt_reach_open(const zt_reach *reach, const char *path, zt_file *file, zt_error *error);

#endif
