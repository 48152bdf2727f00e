/* Running other programs in turn, with a private folder for what they write. */
#ifndef TOOLS_PROFILE_CHILDREN_H
#define TOOLS_PROFILE_CHILDREN_H

#include <limits.h>
#include <signal.h>

enum { STOPPING_SIGNALS = 4, FOLDER_BYTES = PATH_MAX - NAME_MAX - 16 };

/* Only one may be open at a time. */
typedef struct work_folder {
    char path[FOLDER_BYTES];
    char log[PATH_MAX]; /* what the last program printed, on either stream */
    struct sigaction former_actions[STOPPING_SIGNALS];
} work_folder;

/* It is made under TMPDIR. Until it is closed, Ctrl-C and kill stop only the running program and
 * fail the next. Closing removes the folder, and then lets the signal take its course. */
int open_work_folder(work_folder *folder);
void close_work_folder(work_folder *folder);

/* Looks for `arguments[0]` as a shell would, and fails unless it ends with status 0. `title` names
 * it in messages. */
int run_child(const work_folder *folder, const char *title, char *const *arguments,
              double *elapsed_ms);

#endif
