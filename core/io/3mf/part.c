/* A model part of a 3MF package: its objects, and the build items of the root part. */
#include "io/3mf/document.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    IN_MODEL = ZT_3MF_IN_RESOURCES + 1,
    IN_OBJECT,
    IN_MESH,
    IN_VERTICES,
    IN_TRIANGLES,
    IN_COMPONENTS,
    IN_BUILD
};

static zt_3mf_document *document_of(const zt_xml *xml) {
    return ((const zt_3mf_part *)xml->context)->document;
}

/* A path should start at the package's root. One that does not may be meant from the part. */
const zt_zip_member *zt_3mf_find_member(const zt_xml *xml, zt_text path) {
    const zt_zip *zip = &document_of(xml)->zip;
    const zt_zip_member *member = zt_zip_find(zip, path);
    const zt_text own = ((const zt_3mf_part *)xml->context)->member->name;
    const char *slash = memrchr(own.at, '/', zt_text_size(own));
    if (member || !slash)
        return member;
    char beside[PATH_MAX];
    (void)snprintf(beside, sizeof beside, "%.*s/%.*s", (int)(slash - own.at), own.at,
                   (int)zt_text_size(path), path.at);
    return zt_zip_find(zip, zt_text_of(beside));
}

/* ---- The model and its resources ---- */

static void read_model(zt_xml *xml) {
    static const struct {
        const char *name;
        double millimetres;
    } units[] = {
        {"micron", 0.001}, {"centimeter", 10}, {"inch", 25.4}, {"foot", 304.8}, {"meter", 1000}};
    zt_3mf_part *part = xml->context;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (zt_xml_equals(zt_xml_text(xml, "unit"), units[i].name))
            part->millimetres = units[i].millimetres;
    zt_text prefixes = zt_xml_text(xml, "requiredextensions"), name;
    for (zt_text prefix; prefixes.at && zt_text_size(prefix = zt_text_word(&prefixes));)
        if (zt_xml_namespace(xml, prefix, &name) == ZT_XML_UNKNOWN)
            zt_xml_fail(xml, ZT_ERROR_UNSUPPORTED,
                        "requires the extension %.*s, which is not supported",
                        (int)zt_text_size(name), name.at);
}

zt_3mf_resource *zt_3mf_add_resource(zt_xml *xml, zt_3mf_kind kind) {
    zt_3mf_part *part = xml->context;
    const uint32_t id = zt_xml_index(xml, "id");
    if (part->document->resource_count++ == ZT_MAX_3MF_RESOURCES)
        zt_xml_fail(xml, ZT_ERROR_LIMIT, "there are more than %d resources", ZT_MAX_3MF_RESOURCES);
    else if (!zt_grow(&part->resources, &part->resource_capacity, part->resource_count + 1,
                      sizeof *part->resources))
        zt_xml_out_of_memory(xml);
    if (xml->status)
        return NULL;
    zt_3mf_resource *resource = &part->resources[part->resource_count++];
    memset(resource, 0, sizeof *resource);
    resource->id = id;
    resource->kind = kind;
    resource->part = part;
    return resource;
}

static void read_object(zt_xml *xml) {
    zt_3mf_resource *resource = zt_3mf_add_resource(xml, ZT_3MF_OBJECT);
    if (!resource)
        return;
    uint32_t index = zt_xml_optional_index(xml, "pindex");
    index = index == ZT_XML_ABSENT ? 0 : index;
    resource->object.default_properties =
        (zt_3mf_properties){zt_xml_optional_index(xml, "pid"), {index, index, index}};
    resource->object.is_other = zt_xml_equals(zt_xml_text(xml, "type"), "other");
    resource->object.is_stand_in =
        zt_xml_equals(zt_xml_extension_text(xml, "meshresolution"), "lowres");
}

/* ---- Meshes ---- */

static zt_3mf_object *current_object(const zt_xml *xml) {
    return &zt_3mf_latest_resource(xml)->object;
}

static void read_mesh(zt_xml *xml) {
    if (current_object(xml)->has_mesh)
        zt_xml_fail(xml, ZT_ERROR_FORMAT, "an object has a second mesh");
    current_object(xml)->has_mesh = true;
}

static void read_beam_lattice(zt_xml *xml) { current_object(xml)->has_beam_lattice = true; }

/* Makes room for one more element than `count` in one of a mesh's arrays. */
static bool make_room(zt_xml *xml, void *array_address, size_t *capacity, size_t count,
                      size_t size) {
    _Static_assert(ZT_MAX_MESH_VERTICES == ZT_MAX_MESH_TRIANGLES, "one test serves for both");
    if (count == ZT_MAX_MESH_VERTICES)
        zt_xml_fail(xml, ZT_ERROR_LIMIT, "a mesh has more than %d vertices or triangles",
                    ZT_MAX_MESH_VERTICES);
    else if (count >= *capacity && !zt_grow_from(document_of(xml)->reader->desc.allocator,
                                                 array_address, capacity, count + 1, size))
        zt_xml_out_of_memory(xml);
    return !xml->status;
}

static void read_vertex(zt_xml *xml) {
    zt_3mf_object *object = current_object(xml);
    if (!make_room(xml, &object->positions, &object->vertex_capacity, object->vertex_count,
                   sizeof(double[3])))
        return;
    double *position = object->positions + 3 * object->vertex_count++;
    position[0] = zt_xml_number(xml, "x");
    position[1] = zt_xml_number(xml, "y");
    position[2] = zt_xml_number(xml, "z");
}

/* Without p1 a triangle takes its object's property, and without p2 or p3 it takes p1 all over. */
static void read_triangle_properties(zt_xml *xml, zt_3mf_object *object) {
    zt_3mf_properties own = {zt_xml_optional_index(xml, "pid"),
                             {zt_xml_optional_index(xml, "p1"), zt_xml_optional_index(xml, "p2"),
                              zt_xml_optional_index(xml, "p3")}};
    if (own.indices[0] == ZT_XML_ABSENT ||
        !make_room(xml, &object->properties, &object->property_capacity, object->triangle_count,
                   sizeof own))
        return;
    if (own.group == ZT_XML_ABSENT)
        own.group = object->default_properties.group;
    if (own.indices[1] == ZT_XML_ABSENT || own.indices[2] == ZT_XML_ABSENT)
        own.indices[1] = own.indices[2] = own.indices[0];
    while (object->property_count < object->triangle_count)
        object->properties[object->property_count++] = object->default_properties;
    object->properties[object->property_count++] = own;
}

static void read_triangle(zt_xml *xml) {
    zt_3mf_object *object = current_object(xml);
    if (!make_room(xml, &object->triangles, &object->triangle_capacity, object->triangle_count,
                   sizeof(uint32_t[3])))
        return;
    uint32_t *corners = object->triangles + 3 * object->triangle_count;
    corners[0] = zt_xml_index(xml, "v1");
    corners[1] = zt_xml_index(xml, "v2");
    corners[2] = zt_xml_index(xml, "v3");
    for (int i = 0; i < 3; i++)
        if (corners[i] >= object->vertex_count)
            zt_xml_fail(xml, ZT_ERROR_FORMAT,
                        "vertex index %u is out of range: there are %zu vertices", corners[i],
                        object->vertex_count);
    if (xml->attribute_count > 3 && zt_reader_wants_uvs(document_of(xml)->reader))
        read_triangle_properties(xml, object);
    object->triangle_count++;
}

/* ---- Components and build items ---- */

/* 3MF multiplies a row vector by four rows of three, so its matrix is the transpose of ours. */
static void read_transform(zt_xml *xml, double transform[12]) {
    double rows[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    zt_text text = zt_xml_text(xml, "transform");
    if (text.at && !zt_xml_is_blank(text) &&
        (zt_text_numbers(&text, 12, rows) != 12 || !zt_xml_is_blank(text)))
        zt_xml_expected(xml, "transform", "twelve numbers");
    for (int i = 0; i < 12; i++)
        transform[i] = rows[i % 4 * 3 + i / 4];
}

static void add_reference(zt_xml *xml, zt_3mf_references *list, zt_3mf_printing printing) {
    const zt_3mf_part *part = xml->context;
    const zt_text path = zt_xml_extension_text(xml, "path");
    zt_3mf_reference added = {.member =
                                  zt_text_size(path) ? zt_3mf_find_member(xml, path) : part->member,
                              .id = zt_xml_index(xml, "objectid"),
                              .printing = printing};
    read_transform(xml, added.transform);
    if (!added.member)
        zt_xml_fail(xml, ZT_ERROR_FORMAT, "the package has no part %.*s", ZT_TEXT_ARGUMENTS(path));
    else if (part->document->reference_count++ == ZT_MAX_3MF_PLACEMENTS)
        zt_xml_fail(xml, ZT_ERROR_LIMIT, "objects are placed more than %d times",
                    ZT_MAX_3MF_PLACEMENTS);
    else if (!zt_grow(&list->items, &list->capacity, list->count + 1, sizeof added))
        zt_xml_out_of_memory(xml);
    else
        list->items[list->count++] = added;
}

static void read_component(zt_xml *xml) {
    add_reference(xml, &current_object(xml)->components, ZT_3MF_UNSTATED);
}

/* Only the root part's items count. The attribute `printable` is the slicers' own. */
static void read_item(zt_xml *xml) {
    zt_3mf_document *document = document_of(xml);
    const zt_text printable = zt_xml_text(xml, "printable");
    const bool left_out = zt_xml_equals(printable, "0") || zt_xml_equals(printable, "false");
    if (xml->context == document->root)
        add_reference(xml, &document->items, left_out ? ZT_3MF_NOT_PRINTED : ZT_3MF_UNSTATED);
}

/* ---- The part ---- */

static const zt_xml_rule rules[] = {{ZT_XML_TOP, "model", read_model, IN_MODEL},
                                    {IN_MODEL, "resources", NULL, ZT_3MF_IN_RESOURCES},
                                    {ZT_3MF_IN_RESOURCES, "object", read_object, IN_OBJECT},
                                    {IN_OBJECT, "mesh", read_mesh, IN_MESH},
                                    {IN_MESH, "vertices", NULL, IN_VERTICES},
                                    {IN_VERTICES, "vertex", read_vertex, ZT_XML_NOWHERE},
                                    {IN_MESH, "triangles", NULL, IN_TRIANGLES},
                                    {IN_TRIANGLES, "triangle", read_triangle, ZT_XML_NOWHERE},
                                    {IN_MESH, "beamlattice", read_beam_lattice, ZT_XML_NOWHERE},
                                    {IN_OBJECT, "components", NULL, IN_COMPONENTS},
                                    {IN_COMPONENTS, "component", read_component, ZT_XML_NOWHERE},
                                    {IN_MODEL, "build", NULL, IN_BUILD},
                                    {IN_BUILD, "item", read_item, ZT_XML_NOWHERE},
                                    {0}};

/* Ids should be unique in a part, but some programs number objects, textures and groups apart. A
 * reference always says which of the three it means, so that does no harm. */
static uint64_t key_of(const zt_3mf_resource *resource) {
    const zt_3mf_kind kind = resource->kind;
    return (uint64_t)(kind < ZT_3MF_BASE_MATERIALS ? kind : ZT_3MF_BASE_MATERIALS) << 32 |
           resource->id;
}

static int compare_resources(const void *a, const void *b) {
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

static zt_3mf_resource *search(const zt_3mf_part *part, uint32_t id, zt_3mf_kind kind) {
    zt_3mf_resource wanted;
    wanted.id = id;
    wanted.kind = kind;
    return part->resource_count ? bsearch(&wanted, part->resources, part->resource_count,
                                          sizeof wanted, compare_resources)
                                : NULL;
}

zt_3mf_resource *zt_3mf_find(const zt_3mf_part *part, uint32_t id, zt_3mf_kind kind) {
    zt_3mf_resource *found = search(part, id, kind);
    return found && found->kind == kind ? found : NULL;
}

zt_3mf_resource *zt_3mf_find_group(const zt_3mf_part *part, uint32_t id) {
    return search(part, id, ZT_3MF_BASE_MATERIALS);
}

zt_status zt_3mf_read_part(zt_3mf_document *document, const zt_zip_member *member) {
    zt_reader *reader = document->reader;
    zt_3mf_part *part = zt_3mf_part_of(document, member);
    if (part->member)
        return ZT_OK;
    *part = (zt_3mf_part){.document = document, .member = member, .millimetres = 1};
    const zt_xml_rule *const tables[] = {
        rules, zt_reader_wants_uvs(reader) ? zt_3mf_group_rules : NULL, NULL};
    const zt_status status = zt_xml_read(reader, &document->zip, member, tables, part);
    if (status || !part->resource_count)
        return status;
    qsort(part->resources, part->resource_count, sizeof *part->resources, compare_resources);
    for (size_t i = 1; i < part->resource_count; i++)
        if (!compare_resources(&part->resources[i - 1], &part->resources[i]))
            return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: %.*s: two resources have the id %u",
                           reader->file.path, ZT_TEXT_ARGUMENTS(member->name),
                           part->resources[i].id);
    zt_3mf_link_groups(part);
    return ZT_OK;
}

void zt_3mf_release_part(zt_3mf_part *part) {
    for (size_t i = 0; i < part->resource_count; i++) {
        const zt_3mf_resource *resource = &part->resources[i];
        const zt_allocator *allocator = part->document->reader->desc.allocator;
        if (resource->kind == ZT_3MF_OBJECT) {
            free(resource->object.components.items);
            zt_release_to(allocator, resource->object.positions);
            zt_release_to(allocator, resource->object.triangles);
            zt_release_to(allocator, resource->object.properties);
        } else if (resource->kind != ZT_3MF_TEXTURE) {
            free(resource->group.values.items);
            free(resource->group.ends.items);
            free(resource->group.constituents.items);
        }
    }
    free(part->resources);
    free(part->image.bytes);
    free(part->image.rgba);
}
