/* What slicers' projects hold but do not print: modifiers, negative volumes, and support blockers
 * and enforcers. They are ordinary geometry in the model, and a part of settings tells them apart.
 *
 * PrusaSlicer 2 joins an object's volumes into one mesh, and gives each a range of its triangles.
 * Bambu Studio and OrcaSlicer make each volume a component, and call it a part. PrusaSlicer 3 has
 * components too, and its settings are JSON. */
#include "io/3mf/document.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

enum { IN_CONFIG = ZT_XML_FIRST_PLACE, IN_OBJECT, IN_VOLUME };

/* A limit that docs/3mf.md states. JSON is held whole, in many times its own size. */
enum { MOST_JSON_BYTES = 16 << 20 };

typedef struct volume {
    zt_3mf_object *object;
    bool is_component;
    uint32_t first, last; /* triangles; or the component's object id, and its place in the list */
    bool is_printed;
} volume;

typedef struct settings {
    const zt_3mf_part *root;
    zt_3mf_object *object; /* NULL while the settings are for one that the model lacks */
    uint32_t components_seen;
    volume *volumes;
    size_t count, capacity;
    bool has_negative_volume;
} settings;

/* ---- Listing the volumes ---- */

static void begin_object(settings *job, uint32_t id) {
    zt_3mf_resource *found = zt_3mf_find(job->root, id, ZT_3MF_OBJECT);
    job->object = found ? &found->object : NULL;
    job->components_seen = 0;
}

/* False if memory runs out. */
static bool add_volume(settings *job, bool is_component, uint32_t first, uint32_t last) {
    if (!job->object)
        return true;
    if (!zt_grow(&job->volumes, &job->capacity, job->count + 1, sizeof *job->volumes))
        return false;
    job->volumes[job->count++] = (volume){job->object, is_component, first, last, true};
    return true;
}

/* Slicers keep adding kinds of helper, so the test is for the names of a printed volume. */
static void set_type(settings *job, zt_text type) {
    if (!job->object || !zt_text_size(type) || zt_xml_equals(type, "ModelPart") ||
        zt_xml_equals(type, "normal_part") || zt_xml_equals(type, "0"))
        return;
    job->volumes[job->count - 1].is_printed = false;
    job->has_negative_volume |= zt_text_skip(&type, "negative");
}

/* False if memory runs out. */
static bool add_component(settings *job, uint32_t id, zt_text type) {
    if (!add_volume(job, true, id, job->components_seen++))
        return false;
    set_type(job, type);
    return true;
}

/* ---- Settings in XML ---- */

static void read_object(zt_xml *xml) {
    begin_object(xml->context, zt_xml_optional_index(xml, "id"));
}

static void read_volume(zt_xml *xml) {
    const uint32_t first = zt_xml_index(xml, "firstid");
    if (!add_volume(xml->context, false, first, zt_xml_index(xml, "lastid")))
        zt_xml_out_of_memory(xml);
}

static void read_part(zt_xml *xml) {
    if (!add_component(xml->context, zt_xml_optional_index(xml, "id"), zt_xml_text(xml, "subtype")))
        zt_xml_out_of_memory(xml);
}

static void read_metadata(zt_xml *xml) {
    const zt_text key = zt_xml_text(xml, "key");
    if (zt_xml_equals(key, "volume_type") || zt_xml_equals(key, "part_type") ||
        zt_xml_equals(key, "modifier"))
        set_type(xml->context, zt_xml_text(xml, "value"));
}

static const zt_xml_rule rules[] = {{ZT_XML_TOP, "config", NULL, IN_CONFIG},
                                    {IN_CONFIG, "object", read_object, IN_OBJECT},
                                    {IN_OBJECT, "volume", read_volume, IN_VOLUME},
                                    {IN_OBJECT, "part", read_part, IN_VOLUME},
                                    {IN_VOLUME, "metadata", read_metadata, ZT_XML_NOWHERE},
                                    {0}};

/* ---- Settings in JSON ---- */

static uint32_t index_in(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < ZT_XML_ABSENT ? (uint32_t)number : ZT_XML_ABSENT;
}

/* An instance names a build item by its place in the list. False if memory runs out. */
static bool read_json_object(settings *job, const json_t *object, zt_3mf_references *items) {
    const json_t *instances = json_object_get(object, "instances");
    for (size_t i = 0; i < json_array_size(instances); i++) {
        const json_t *instance = json_array_get(instances, i);
        const uint32_t item = index_in(instance, "ord");
        if (item < items->count && json_is_false(json_object_get(instance, "printable")))
            items->items[item].printing = ZT_3MF_NOT_PRINTED;
    }
    begin_object(job, index_in(object, "id"));
    const json_t *volumes = json_object_get(object, "volumes");
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        const json_t *each = json_array_get(volumes, i);
        const char *type = json_string_value(json_object_get(each, "type"));
        if (!add_component(job, index_in(each, "id"), zt_text_of(type ? type : "")))
            return false;
    }
    return true;
}

static zt_status read_json(zt_3mf_document *document, settings *job) {
    static const char name[] = "Metadata/PrusaSlicer3_project.json";
    const zt_reader *reader = document->reader;
    const zt_zip_member *member = zt_zip_find(&document->zip, zt_text_of(name));
    if (!member || !member->size)
        return ZT_OK;
    if (member->size > MOST_JSON_BYTES)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: %s: is larger than %s",
                       reader->file.path, name, zt_write_size(MOST_JSON_BYTES).text);
    char *bytes;
    zt_status status = zt_zip_extract(&document->zip, member, &bytes, reader->error);
    if (status)
        return status;
    json_error_t failure;
    errno = 0;
    json_t *project =
        json_loadb(bytes, member->size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &failure);
    if (errno == ENOMEM)
        status = zt_out_of_memory(reader->error);
    else if (!project)
        status = zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: %s: line %d: %s", reader->file.path,
                         name, failure.line, failure.text);
    const json_t *objects = json_object_get(project, "objects");
    for (size_t i = 0; i < json_array_size(objects) && !status; i++)
        if (!read_json_object(job, json_array_get(objects, i), &document->items))
            status = zt_out_of_memory(reader->error);
    json_decref(project);
    free(bytes);
    return status;
}

/* ---- Applying them ---- */

static int compare_firsts(const void *first, const void *second) {
    const volume *a = first, *b = second;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    if (a->is_component != b->is_component)
        return a->is_component - b->is_component;
    return (a->first > b->first) - (a->first < b->first);
}

static int compare_volumes(const void *first, const void *second) {
    const volume *a = first, *b = second;
    const int order = compare_firsts(a, b);
    return order ? order : (a->last > b->last) - (a->last < b->last);
}

/* A part names its component by object id. Volumes of the same shape share an object, and are then
 * told apart by their places in the two lists. */
static void mark_components(zt_3mf_object *object, const volume *volumes, size_t count) {
    for (size_t i = 0; i < object->components.count; i++) {
        zt_3mf_reference *component = &object->components.items[i];
        const volume wanted = {object, true, component->id, (uint32_t)i, true};
        const volume *found = bsearch(&wanted, volumes, count, sizeof wanted, compare_volumes);
        found = found ? found : bsearch(&wanted, volumes, count, sizeof wanted, compare_firsts);
        if (found)
            component->printing = found->is_printed ? ZT_3MF_PRINTED : ZT_3MF_NOT_PRINTED;
    }
}

/* Triangles that are not printed shrink to a corner of one that is, so that the others keep their
 * numbers. Those at the end, which is where slicers usually put them, are dropped. */
static void empty_triangles(zt_3mf_object *object, const volume *volumes, size_t count) {
    uint32_t *corners = object->triangles;
    size_t next = 0;
    for (const volume *each = volumes; each < volumes + count; each++) {
        if (each->is_component || each->is_printed)
            continue;
        next = each->first > next ? each->first : next;
        for (; next <= each->last && next < object->triangle_count; next++)
            corners[3 * next] = ZT_XML_ABSENT;
    }
    while (object->triangle_count && corners[3 * (object->triangle_count - 1)] == ZT_XML_ABSENT)
        object->triangle_count--;
    for (size_t i = 0; i < 3 * object->triangle_count; i += 3)
        if (corners[i] == ZT_XML_ABSENT)
            corners[i] = corners[i + 1] = corners[i + 2] = corners[3 * object->triangle_count - 1];
}

static void apply(settings *job) {
    qsort(job->volumes, job->count, sizeof *job->volumes, compare_volumes);
    for (size_t start = 0, end = 0; start < job->count; start = end) {
        zt_3mf_object *object = job->volumes[start].object;
        while (end < job->count && job->volumes[end].object == object)
            end++;
        mark_components(object, job->volumes + start, end - start);
        empty_triangles(object, job->volumes + start, end - start);
    }
}

zt_status zt_3mf_apply_slicer_settings(zt_3mf_document *document) {
    static const char *const names[] = {"Metadata/Slic3r_PE_model.config",
                                        "Metadata/model_settings.config"};
    static const zt_xml_rule *const tables[] = {rules, NULL};
    settings job = {.root = document->root};
    zt_status status = ZT_OK;
    for (size_t i = 0; i < sizeof names / sizeof *names && !status; i++) {
        const zt_zip_member *member = zt_zip_find(&document->zip, zt_text_of(names[i]));
        if (member && member->size)
            status = zt_xml_read(document->reader, &document->zip, member, tables, &job);
    }
    status = status ? status : read_json(document, &job);
    if (!status && job.count)
        apply(&job);
    if (!status && job.has_negative_volume)
        zt_reader_warn(document->reader,
                       "%s: negative volumes are left out, and are not cut from the printed parts",
                       document->reader->file.path);
    free(job.volumes);
    return status;
}
