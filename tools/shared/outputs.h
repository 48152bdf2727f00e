/* Care of the files that a command writes. */
#ifndef TOOLS_SHARED_OUTPUTS_H
#define TOOLS_SHARED_OUTPUTS_H

#include <limits.h>
#include <stdio.h>
#include <ztile/io/output.h>

/* The outputs of a run, known by identity and not by spelling. Zeroed, it is empty. */
typedef struct output_list {
    struct listed_output *entries;
    size_t count;
} output_list;

/* NULL paths are skipped, and the others are borrowed. A process that is `writing` them is refused
 * a path that cannot be written, and two that lead to one file. Release the list in any case. */
int list_outputs(const char *const *paths, size_t count, bool writing, output_list *list);
void release_outputs(output_list *list);

/* Whether any of them would replace something. */
bool any_output_exists(const output_list *list);

/* Whether `path` leads to an output that exists, and if so to which of the listed paths. */
bool find_output_number(const output_list *list, const char *path, size_t *number);

/* Refuses an input that one of the outputs would replace. */
int protect_input(const output_list *list, const char *input);

/* The same for a file that a model or a camera file names, unless ztile wrote it. */
int protect_mentioned(const output_list *list, const char *mentioned);

/* Refuses a name that the user did not choose, if it leads to a file that ztile did not write. */
int check_default_name(const char *path);

/* Where a command prints its text: standard output, unless one of these outputs goes there. */
FILE *stream_for_text(const char *const *paths, size_t count);

/* Refuses a name that ends in another extension than this one, such as ".ply". */
int check_extension(const char *path, const char *extension);

/* The length of a model's path without its extension and any ".gz". */
size_t model_stem_length(const char *model);

/* Gives the model's name in the current folder, with `suffix` in place of its extension and any
 * ".gz". */
void name_after_model(const char *model, const char *suffix, char path[PATH_MAX]);

/* zt_output_commit_all, with Ctrl-C and kill held off until it is done. */
zt_status commit_outputs(zt_output *const *outputs, size_t count, zt_error *error);

/* `encoding` is the status of opening and filling the output. Commits it, or else discards it and
 * reports `error`. */
int finish_output(zt_output *output, zt_status encoding, zt_error *error);

/* Sets up the signals for commit_outputs, and a message for a mapped file that is shortened. */
void handle_signals(void);

#endif
