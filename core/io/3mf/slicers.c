/* What slicers' projects hold but do not print: modifiers, negative volumes, and support blockers
 * and enforcers. They are ordinary geometry in the model, and a part of settings tells them apart.
 *
 * PrusaSlicer joins an object's volumes into one mesh, and gives each a range of its triangles.
 * Bambu Studio and OrcaSlicer make each volume a component, and call it a part. */
#include "io/3mf/document.h"

#include <stdlib.h>

enum { IN_CONFIG = ZT_XML_FIRST_PLACE, IN_OBJECT, IN_VOLUME };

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

/* ---- Reading the settings ---- */

static void read_object(zt_xml *xml) {
    settings *job = xml->context;
    zt_3mf_resource *found =
        zt_3mf_find(job->root, zt_xml_optional_index(xml, "id"), ZT_3MF_OBJECT);
    job->object = found ? &found->object : NULL;
    job->components_seen = 0;
}

static void add_volume(zt_xml *xml, bool is_component, uint32_t first, uint32_t last) {
    settings *job = xml->context;
    if (!job->object)
        return;
    if (zt_grow(&job->volumes, &job->capacity, job->count + 1, sizeof *job->volumes))
        job->volumes[job->count++] = (volume){job->object, is_component, first, last, true};
    else
        zt_xml_out_of_memory(xml);
}

/* Slicers keep adding kinds of helper, so the test is for the names of a printed volume. */
static void set_type(zt_xml *xml, zt_text type) {
    settings *job = xml->context;
    if (!job->object || xml->status || !zt_text_size(type) || zt_xml_equals(type, "ModelPart") ||
        zt_xml_equals(type, "normal_part") || zt_xml_equals(type, "0"))
        return;
    job->volumes[job->count - 1].is_printed = false;
    job->has_negative_volume |= zt_text_skip(&type, "negative");
}

static void read_volume(zt_xml *xml) {
    const uint32_t first = zt_xml_index(xml, "firstid");
    add_volume(xml, false, first, zt_xml_index(xml, "lastid"));
}

static void read_part(zt_xml *xml) {
    settings *job = xml->context;
    add_volume(xml, true, zt_xml_optional_index(xml, "id"), job->components_seen++);
    set_type(xml, zt_xml_text(xml, "subtype"));
}

static void read_metadata(zt_xml *xml) {
    const zt_text key = zt_xml_text(xml, "key");
    if (zt_xml_equals(key, "volume_type") || zt_xml_equals(key, "part_type") ||
        zt_xml_equals(key, "modifier"))
        set_type(xml, zt_xml_text(xml, "value"));
}

static const zt_xml_rule rules[] = {{ZT_XML_TOP, "config", NULL, IN_CONFIG},
                                    {IN_CONFIG, "object", read_object, IN_OBJECT},
                                    {IN_OBJECT, "volume", read_volume, IN_VOLUME},
                                    {IN_OBJECT, "part", read_part, IN_VOLUME},
                                    {IN_VOLUME, "metadata", read_metadata, ZT_XML_NOWHERE},
                                    {0}};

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
    if (!status && job.count)
        apply(&job);
    if (!status && job.has_negative_volume)
        zt_reader_warn(document->reader,
                       "%s: negative volumes are left out, and are not cut from the printed parts",
                       document->reader->file.path);
    free(job.volumes);
    return status;
}
