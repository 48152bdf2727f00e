/* The resources that give 3MF's triangles their look: groups of properties, and textures. */
#include "io/3mf/document.h"

#include "io/read/srgb.h"

enum {
    IN_BASE_MATERIALS = ZT_3MF_FIRST_GROUP_PLACE,
    IN_COMPOSITES,
    IN_COLORS,
    IN_TEXTURE_COORDINATES,
    IN_MULTIPROPERTIES
};

static void append(zt_xml *xml, zt_words *words, uint32_t word) {
    if (words->count < UINT32_MAX &&
        zt_grow(&words->items, &words->capacity, words->count + 1, sizeof word))
        words->items[words->count++] = word;
    else
        zt_xml_out_of_memory(xml);
}

static void append_float(zt_xml *xml, zt_words *words, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    append(xml, words, bits);
}

static void append_indices(zt_xml *xml, zt_words *words, const char *name) {
    zt_text list = zt_xml_text(xml, name);
    for (uint32_t index; list.at && !xml->status && zt_xml_take_index(&list, &index);)
        append(xml, words, index);
    if (!list.at || !zt_xml_is_blank(list))
        zt_xml_expected(xml, name, "a list of whole numbers");
}

/* Counts a new property, and returns the group that it is to go in. */
static zt_3mf_group *add_property(const zt_xml *xml) {
    zt_3mf_group *group = &zt_3mf_latest_resource(xml)->group;
    group->count++;
    return group;
}

/* ---- Colours ---- */

/* From #RRGGBB or #RRGGBBAA. A model is still of use without its colours, so anything else is taken
 * for the plain grey. */
static uint32_t parse_color(zt_text text) {
    const uint32_t plain = 0xFFC5C5C5;
    if (!text.at)
        return plain;
    text = zt_text_trimmed(text);
    (void)zt_text_skip(&text, "#");
    if (zt_text_size(text) != 6 && zt_text_size(text) != 8)
        return plain;
    uint32_t color = zt_text_size(text) == 6 ? 0xFF000000 : 0;
    for (size_t i = 0; i < zt_text_size(text); i++) {
        if (zt_hex_digit(text.at[i]) < 0)
            return plain;
        color |= (uint32_t)zt_hex_digit(text.at[i]) << 4 * (i ^ 1);
    }
    return color;
}

static void read_base_materials(zt_xml *xml) {
    (void)zt_3mf_add_resource(xml, ZT_3MF_BASE_MATERIALS);
}

static void read_base(zt_xml *xml) {
    const uint32_t color = parse_color(zt_xml_text(xml, "displaycolor"));
    /* A material that cannot be seen at all comes from a program that never sets alpha. */
    append(xml, &add_property(xml)->values, color >> 24 ? color : color | 0xFF000000);
}

static void read_colors(zt_xml *xml) { (void)zt_3mf_add_resource(xml, ZT_3MF_COLORS); }

static void read_color(zt_xml *xml) {
    append(xml, &add_property(xml)->values, parse_color(zt_xml_text(xml, "color")));
}

/* ---- Textures ---- */

static void read_texture(zt_xml *xml) {
    zt_3mf_resource *resource = zt_3mf_add_resource(xml, ZT_3MF_TEXTURE);
    if (!resource)
        return;
    const zt_text path = zt_xml_text(xml, "path");
    resource->texture.member = path.at ? zt_3mf_find_member(xml, path) : NULL;
    if (zt_xml_equals(zt_xml_text(xml, "filter"), "nearest"))
        resource->texture.filter = ZT_FILTER_NEAREST;
    for (int axis = 0; axis < 2; axis++) {
        const zt_text style = zt_xml_text(xml, axis ? "tilestylev" : "tilestyleu");
        const bool none = zt_xml_equals(style, "none");
        resource->texture.clear_outside[axis] = none;
        resource->texture.wraps[axis] = none || zt_xml_equals(style, "clamp") ? ZT_WRAP_CLAMP
                                        : zt_xml_equals(style, "mirror")      ? ZT_WRAP_MIRROR
                                                                              : ZT_WRAP_REPEAT;
    }
}

static void read_texture_coordinates(zt_xml *xml) {
    zt_3mf_resource *resource = zt_3mf_add_resource(xml, ZT_3MF_TEXTURE_COORDINATES);
    if (resource)
        resource->group.source = zt_xml_index(xml, "texid");
}

static void read_texture_coordinate(zt_xml *xml) {
    zt_3mf_group *group = add_property(xml);
    const double u = zt_xml_number(xml, "u"), v = zt_xml_number(xml, "v");
    float uv[2];
    zt_store_uv(uv, u, v);
    append_float(xml, &group->values, uv[0]);
    append_float(xml, &group->values, uv[1]);
}

/* ---- Composites and multiproperties ---- */

static void read_composites(zt_xml *xml) {
    zt_3mf_resource *resource = zt_3mf_add_resource(xml, ZT_3MF_COMPOSITES);
    if (!resource)
        return;
    resource->group.source = zt_xml_index(xml, "matid");
    append_indices(xml, &resource->group.constituents, "matindices");
}

/* Each takes a word more than its shares, so that its colour can later take their place. */
static void read_composite(zt_xml *xml) {
    zt_3mf_group *group = add_property(xml);
    zt_text list = zt_xml_text(xml, "values");
    append(xml, &group->values, 0);
    for (double share; list.at && !xml->status && zt_text_number(&list, &share);)
        append_float(xml, &group->values, (float)fmin(fmax(share, 0), 1e9));
    if (!list.at || !zt_xml_is_blank(list))
        zt_xml_expected(xml, "values", "a list of numbers");
    append(xml, &group->ends, (uint32_t)group->values.count);
}

static void read_multiproperties(zt_xml *xml) {
    zt_3mf_resource *resource = zt_3mf_add_resource(xml, ZT_3MF_MULTIPROPERTIES);
    if (!resource)
        return;
    append_indices(xml, &resource->group.constituents, "pids");
    if (resource->group.constituents.count > ZT_MAX_3MF_LAYERS)
        zt_xml_fail(xml, ZT_ERROR_LIMIT, "multiproperties have more than %d layers",
                    ZT_MAX_3MF_LAYERS);
    zt_text methods = zt_xml_text(xml, "blendmethods");
    for (int layer = 1; methods.at && layer < ZT_MAX_3MF_LAYERS; layer++)
        if (zt_xml_equals(zt_text_word(&methods), "multiply"))
            resource->group.multiplied |= 1u << layer;
}

static void read_multi(zt_xml *xml) {
    zt_3mf_group *group = add_property(xml);
    append_indices(xml, &group->values, "pindices");
    append(xml, &group->ends, (uint32_t)group->values.count);
}

const zt_xml_rule zt_3mf_group_rules[] = {
    {ZT_3MF_IN_RESOURCES, "basematerials", read_base_materials, IN_BASE_MATERIALS},
    {IN_BASE_MATERIALS, "base", read_base, ZT_XML_NOWHERE},
    {ZT_3MF_IN_RESOURCES, "colorgroup", read_colors, IN_COLORS},
    {IN_COLORS, "color", read_color, ZT_XML_NOWHERE},
    {ZT_3MF_IN_RESOURCES, "texture2d", read_texture, ZT_XML_NOWHERE},
    {ZT_3MF_IN_RESOURCES, "texture2dgroup", read_texture_coordinates, IN_TEXTURE_COORDINATES},
    {IN_TEXTURE_COORDINATES, "tex2coord", read_texture_coordinate, ZT_XML_NOWHERE},
    {ZT_3MF_IN_RESOURCES, "compositematerials", read_composites, IN_COMPOSITES},
    {IN_COMPOSITES, "composite", read_composite, ZT_XML_NOWHERE},
    {ZT_3MF_IN_RESOURCES, "multiproperties", read_multiproperties, IN_MULTIPROPERTIES},
    {IN_MULTIPROPERTIES, "multi", read_multi, ZT_XML_NOWHERE},
    {0}};

/* ---- Linking ---- */

/* Mixes the first `count` constituents in linear light, by the bits of floats in `shares` or else
 * equally. False if the shares add up to nothing. */
static bool mix(const zt_3mf_group *composites, const zt_3mf_group *bases, const uint32_t *shares,
                size_t count, uint32_t *mixture) {
    double sums[4] = {0}, total = 0;
    for (size_t i = 0; i < count && i < composites->constituents.count; i++) {
        const uint32_t color = bases->values.items[composites->constituents.items[i]];
        float share = 1;
        if (shares)
            memcpy(&share, &shares[i], sizeof share);
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += share * zt_srgb_to_linear((uint8_t)(color >> 8 * channel));
        sums[3] += share * (double)(color >> 24) / 255;
        total += share;
    }
    if (total == 0)
        return false;
    *mixture = (uint32_t)zt_unit_to_byte(sums[3] / total) << 24;
    for (int channel = 0; channel < 3; channel++)
        *mixture |= (uint32_t)zt_linear_to_srgb(sums[channel] / total) << 8 * channel;
    return true;
}

static bool link_composites(const zt_3mf_part *part, zt_3mf_group *group) {
    const zt_3mf_resource *bases = zt_3mf_find(part, group->source, ZT_3MF_BASE_MATERIALS);
    for (size_t i = 0; bases && i < group->constituents.count; i++)
        if (group->constituents.items[i] >= bases->group.count)
            return false;
    uint32_t even, *values = group->values.items;
    if (!bases || !mix(group, &bases->group, NULL, SIZE_MAX, &even))
        return false;
    for (size_t i = 0, start = 0; i < group->count; start = group->ends.items[i++])
        if (!mix(group, &bases->group, values + start + 1, group->ends.items[i] - start - 1,
                 &values[i]))
            values[i] = even;
    return true;
}

static bool link_texture(const zt_3mf_part *part, zt_3mf_group *group) {
    zt_3mf_resource *texture = zt_3mf_find(part, group->source, ZT_3MF_TEXTURE);
    group->texture = texture ? &texture->texture : NULL;
    return texture;
}

static bool link_layers(const zt_3mf_part *part, zt_3mf_group *group) {
    for (size_t i = 0; i < group->constituents.count; i++) {
        group->layers[i] = zt_3mf_find_group(part, group->constituents.items[i]);
        if (!group->layers[i] || group->layers[i]->kind == ZT_3MF_MULTIPROPERTIES)
            return false;
    }
    return group->constituents.count;
}

void zt_3mf_link_groups(zt_3mf_part *part) {
    for (size_t i = 0; i < part->resource_count; i++) {
        const zt_3mf_kind kind = part->resources[i].kind;
        zt_3mf_group *group = &part->resources[i].group;
        if ((kind == ZT_3MF_COMPOSITES && !link_composites(part, group)) ||
            (kind == ZT_3MF_TEXTURE_COORDINATES && !link_texture(part, group)) ||
            (kind == ZT_3MF_MULTIPROPERTIES && !link_layers(part, group)))
            group->count = 0;
    }
}
