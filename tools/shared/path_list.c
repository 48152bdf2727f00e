/* A growing list of copied paths. */
#include "shared/path_list.h"

#include <stdlib.h>
#include <string.h>

bool append_path(path_list *list, const char *path) {
    /* The array doubles whenever its count reaches a power of two. It has room for the NULL. */
    if (!(list->count & (list->count - 1))) {
        char **grown = realloc(list->paths, (2 * list->count + 2) * sizeof *grown);
        if (!grown)
            return false;
        list->paths = grown;
    }
    char *copy = strdup(path);
    if (copy)
        list->paths[list->count++] = copy;
    list->paths[list->count] = NULL;
    return copy != NULL;
}

void free_paths(char **paths, size_t count) {
    for (size_t i = 0; paths && i < count; i++)
        free(paths[i]);
    free(paths);
}
