/* Reading what ztile profile --json wrote. */
#ifndef TESTS_PROFILE_DOCUMENT_H
#define TESTS_PROFILE_DOCUMENT_H

#include "tests/command/shell.h"

static inline const json_t *member(const json_t *object, const char *key) {
    if (!json_object_get(object, key))
        fail_msg("there is no key called %s", key);
    return json_object_get(object, key);
}

static inline const char *text_of(const json_t *object, const char *key) {
    assert_true(json_is_string(member(object, key)));
    return json_string_value(member(object, key));
}

static inline bool truth_of(const json_t *object, const char *key) {
    assert_true(json_is_boolean(member(object, key)));
    return json_is_true(member(object, key));
}

/* Two views from in front of the origin and from behind it, the second larger than the first. */
static inline void write_cameras(const char *path, const char *first_name) {
    write_text(path,
               "{\"fl_x\": 40, \"frames\": ["
               "{\"w\": 32, \"h\": 24, \"file_path\": \"%s\", \"transform_matrix\": "
               "[[1,0,0,0],[0,1,0,0],[0,0,1,4],[0,0,0,1]]},"
               "{\"w\": 96, \"h\": 64, \"file_path\": \"b\", \"transform_matrix\": "
               "[[-1,0,0,0],[0,1,0,0],[0,0,-1,-4],[0,0,0,1]]}]}",
               first_name);
}

#endif
