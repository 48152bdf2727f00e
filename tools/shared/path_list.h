/* A growing list of paths, or of other words. */
#ifndef TOOLS_SHARED_PATH_LIST_H
#define TOOLS_SHARED_PATH_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. A NULL follows the last path, as it does in a program's arguments. */
typedef struct path_list {
    char **paths;
    size_t count;
} path_list;

/* Adds a copy, and gives false if memory runs out. */
bool append_path(path_list *list, const char *path);

/* Frees the array, which may be NULL, and its paths. */
void free_paths(char **paths, size_t count);

#endif
