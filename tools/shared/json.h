/* Building and writing JSON. */
#ifndef TOOLS_SHARED_JSON_H
#define TOOLS_SHARED_JSON_H

#include "shared/messages.h"

#include <jansson.h>
#include <string.h>
#include <ztile/io/output.h>

/* Takes over both. Gives NULL if either is NULL or memory runs out, so one check at the end will
 * do. */
static inline json_t *appended(json_t *list, json_t *item) {
    if (!json_array_append_new(list, item))
        return list;
    json_decref(list);
    return NULL;
}

/* As `appended`, for an object. */
static inline json_t *with_member(json_t *object, const char *key, json_t *value) {
    if (!json_object_set_new(object, key, value))
        return object;
    json_decref(object);
    return NULL;
}

static inline json_t *json_numbers(const double *numbers, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        list = appended(list, json_real(numbers[i]));
    return list;
}

/* Takes over the document, which may be NULL. A failed write shows when the output is committed. */
static inline int write_json(zt_output *output, json_t *document, size_t flags) {
    char *text = json_dumps(document, flags);
    json_decref(document);
    if (!text)
        return out_of_memory();
    (void)zt_output_write(output, text, strlen(text), NULL);
    (void)zt_output_write(output, "\n", 1, NULL);
    free(text);
    return 0;
}

#endif
