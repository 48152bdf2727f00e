/* A glTF file's JSON and its properties, and the failures and memory of a load. */
#include "io/gltf/gltf.h"

#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const list_names[ZT_GLTF_LIST_COUNT] = {
    "accessors", "buffers",  "bufferViews", "images", "materials", "meshes",
    "nodes",     "samplers", "scenes",      "skins",  "textures"};

/* ---- Failures ---- */

void zt_gltf_set_failure(zt_gltf *gltf, zt_status status, const char *format, ...) {
    if (gltf->status)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    gltf->status = zt_fail(gltf->reader->error, status, "%s: %s", gltf->reader->file.path, cause);
}

bool zt_gltf_refuse_extension(zt_gltf *gltf, const char *name) {
    return zt_gltf_fail(gltf, ZT_ERROR_UNSUPPORTED,
                        "requires the extension %.80s, which is not supported", name);
}

bool zt_gltf_out_of_memory(zt_gltf *gltf) {
    if (!gltf->status)
        gltf->status = zt_out_of_memory(gltf->reader->error);
    return false;
}

/* ---- Memory ---- */

bool zt_gltf_spend(zt_gltf *gltf, size_t count, size_t size) {
    const size_t limit = gltf->free_bytes + ZT_GLTF_MAX_EXPANSION * gltf->input_bytes;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > limit - gltf->spent_bytes)
        return zt_gltf_fail(gltf, ZT_ERROR_LIMIT,
                            "expands to more than %s, which is the limit for %s of input",
                            zt_write_size(limit).text, zt_write_size(gltf->input_bytes).text);
    gltf->spent_bytes += bytes;
    return !gltf->status;
}

void *zt_gltf_allocate(zt_gltf *gltf, size_t count, size_t size) {
    void *memory = zt_gltf_spend(gltf, count, size)
                       ? zt_model_allocate(gltf->reader->model, count, size)
                       : NULL;
    if (!memory)
        (void)zt_gltf_out_of_memory(gltf);
    return memory;
}

void *zt_gltf_scratch(zt_gltf *gltf, size_t count, size_t size) {
    zt_pointer_list *list = &gltf->scratch;
    void *memory = NULL;
    if (zt_gltf_spend(gltf, count, size) &&
        zt_grow(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        memory = zt_allocate_from(gltf->reader->desc.allocator, count, size);
    if (memory)
        list->items[list->count++] = memory;
    else
        (void)zt_gltf_out_of_memory(gltf);
    return memory;
}

void *zt_gltf_zeroed_scratch(zt_gltf *gltf, size_t count, size_t size) {
    void *memory = zt_gltf_scratch(gltf, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* ---- Parsing ---- */

/* Integers are read as doubles, so that 1.0 is an index, and a huge one in "extras" is no error. */
static bool load_json(zt_gltf *gltf, zt_text json, json_error_t *failure) {
    errno = 0;
    gltf->root =
        json_loadb(json.at, zt_text_size(json), JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, failure);
    return errno != ENOMEM || zt_gltf_out_of_memory(gltf);
}

/* Some exporters write names in a local code page, which Jansson refuses. The only such strings
 * that matter are URIs, and percent escapes keep their bytes. */
static bool escape_high_bytes(zt_gltf *gltf, zt_text *json) {
    char *const escaped = zt_gltf_scratch(gltf, zt_text_size(*json) + 1, 3), *end = escaped;
    for (const char *at = json->at; escaped && at < json->end; at++)
        if (*at & 0x80)
            end += snprintf(end, 4, "%%%02X", (unsigned char)*at);
        else
            *end++ = *at;
    *json = (zt_text){escaped, end};
    return escaped;
}

bool zt_gltf_parse(zt_gltf *gltf, zt_text json) {
    (void)zt_text_skip(&json, ZT_BYTE_ORDER_MARK);
    /* A GLB chunk should be padded with spaces, but zeros are common too. */
    while (json.at < json.end && zt_is_space(json.end[-1]))
        json.end--;
    json_error_t failure;
    if (!load_json(gltf, json, &failure))
        return false;
    if (!gltf->root && json_error_code(&failure) == json_error_invalid_utf8 &&
        !(escape_high_bytes(gltf, &json) && load_json(gltf, json, &failure)))
        return false;
    if (!gltf->root)
        return zt_gltf_malformed(gltf, "line %d: %s", failure.line,
                                 json_error_code(&failure) == json_error_premature_end_of_input
                                     ? "the file is cut off"
                                     : failure.text);
    for (int list = 0; list < ZT_GLTF_LIST_COUNT; list++)
        gltf->lists[list] = json_object_get(gltf->root, list_names[list]);
    return true;
}

/* ---- Properties ---- */

/* Sizes stay far enough below 2^64 that a few can be added, or multiplied by a stride. */
static bool is_size(const json_t *value) {
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= 0x1p53 && zt_is_whole(number);
}

const json_t *zt_gltf_array(zt_gltf *gltf, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (json_is_array(value))
        return value;
    if (value && !json_is_null(value))
        (void)zt_gltf_malformed(gltf, "a \"%s\" is not a list", key);
    return NULL;
}

size_t zt_gltf_size(zt_gltf *gltf, const json_t *object, const char *key, size_t otherwise) {
    const json_t *value = json_object_get(object, key);
    if (is_size(value))
        return (size_t)json_number_value(value);
    if (value && !json_is_null(value))
        (void)zt_gltf_malformed(gltf, "a \"%s\" is not a whole number from 0 to 2^53", key);
    return otherwise;
}

double zt_gltf_number(zt_gltf *gltf, const json_t *object, const char *key, double otherwise) {
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return json_number_value(value);
    if (value && !json_is_null(value))
        (void)zt_gltf_malformed(gltf, "a \"%s\" is not a number", key);
    return otherwise;
}

bool zt_gltf_numbers(zt_gltf *gltf, const json_t *object, const char *key, size_t count,
                     double *values) {
    const json_t *list = json_object_get(object, key);
    if (!list || json_is_null(list))
        return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(list, i);
        if (!json_is_number(value))
            return zt_gltf_malformed(gltf, "a \"%s\" is not a list of %zu numbers", key, count);
        values[i] = json_number_value(value);
    }
    return true;
}

zt_gltf_item zt_gltf_member(zt_gltf *gltf, zt_gltf_list list, const json_t *number) {
    if (!number || json_is_null(number))
        return (zt_gltf_item){0};
    const size_t index = is_size(number) ? (size_t)json_number_value(number) : SIZE_MAX;
    const json_t *member = json_array_get(gltf->lists[list], index);
    if (json_is_object(member))
        return (zt_gltf_item){member, index};
    if (member)
        (void)zt_gltf_malformed(gltf, "%s[%zu] is not an object", list_names[list], index);
    else if (index == SIZE_MAX)
        (void)zt_gltf_malformed(gltf, "a reference to one of the %s is not an index",
                                list_names[list]);
    else
        (void)zt_gltf_malformed(gltf, "%s[%zu] is out of range: there are %zu", list_names[list],
                                index, zt_gltf_count(gltf, list));
    return (zt_gltf_item){0};
}

zt_gltf_item zt_gltf_require(zt_gltf *gltf, const json_t *object, const char *key,
                             zt_gltf_list list) {
    const zt_gltf_item item = zt_gltf_follow(gltf, object, key, list);
    if (!item.json)
        (void)zt_gltf_malformed(gltf, "a \"%s\" is missing", key);
    return item;
}
