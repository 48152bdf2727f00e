/* Materials, with their textures, samplers and images. */
#include "io/gltf/gltf.h"

#include <stdio.h>

/* An image, once a texture has asked for it. */
typedef struct image {
    zt_image_source source;
    char name[24]; /* for messages, if it is embedded */
} image;

typedef struct conversion {
    zt_gltf *gltf;
    image *images;
} conversion;

/* ---- Textures ---- */

static zt_image_source find_image(const conversion *job, zt_gltf_item item) {
    zt_gltf *gltf = job->gltf;
    image *found = &job->images[item.number];
    if (found->source.referrer)
        return found->source;
    found->source.referrer = gltf->reader->file.path;
    const char *uri = zt_gltf_string(item.json, "uri");
    const zt_gltf_item view = zt_gltf_follow(gltf, item.json, "bufferView", ZT_GLTF_VIEWS);
    const zt_gltf_bytes *bytes = view.json ? zt_gltf_view(gltf, view) : NULL;
    if (bytes)
        found->source.embedded = bytes->text;
    else if (zt_gltf_is_data_uri(uri))
        (void)zt_gltf_decode_data_uri(gltf, uri, &found->source.embedded);
    (void)snprintf(found->name, sizeof found->name, "%zu", item.number);
    found->source.name = zt_text_of(found->source.embedded.at ? found->name : uri);
    return found->source;
}

/* A texture's own source is the fallback for readers that lack WebP. */
static zt_image_source image_of(const conversion *job, zt_gltf_item texture) {
    zt_gltf *gltf = job->gltf;
    const json_t *webp = zt_gltf_extension(texture.json, "EXT_texture_webp");
    const zt_gltf_item item =
        zt_gltf_follow(gltf, webp ? webp : texture.json, "source", ZT_GLTF_IMAGES);
    if (item.json)
        return find_image(job, item);
    const char *format =
        json_object_iter_key(json_object_iter(json_object_get(texture.json, "extensions")));
    if (gltf->unread_images)
        (void)zt_gltf_refuse_extension(gltf, gltf->unread_images);
    else if (!gltf->status)
        zt_reader_warn(gltf->reader, "texture left out: %s: textures[%zu] has no image%s%.80s",
                       gltf->reader->file.path, texture.number, format ? " except in " : "",
                       format ? format : "");
    return (zt_image_source){0};
}

static zt_wrap wrap_of(zt_gltf *gltf, const json_t *sampler, const char *key) {
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    const double mode = zt_gltf_number(gltf, sampler, key, 0);
    return mode == CLAMP_TO_EDGE     ? ZT_WRAP_CLAMP
           : mode == MIRRORED_REPEAT ? ZT_WRAP_MIRROR
                                     : ZT_WRAP_REPEAT;
}

/* The uvs are scaled, then turned counter-clockwise as seen with v running down, and then moved. */
static zt_gltf_mapping mapping_of(zt_gltf *gltf, const json_t *use) {
    const json_t *transform = zt_gltf_extension(use, "KHR_texture_transform");
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    (void)zt_gltf_numbers(gltf, transform, "offset", 2, offset);
    (void)zt_gltf_numbers(gltf, transform, "scale", 2, scale);
    const double angle = zt_gltf_number(gltf, transform, "rotation", 0);
    const double c = cos(angle), s = sin(angle);
    return (zt_gltf_mapping){
        .set = zt_gltf_size(gltf, transform, "texCoord", zt_gltf_size(gltf, use, "texCoord", 0)),
        .transform = {c * scale[0], s * scale[1], offset[0], -s * scale[0], c * scale[1],
                      offset[1]}};
}

/* ---- Materials ---- */

static void read_alpha_mode(zt_gltf *gltf, const json_t *json, zt_material *material) {
    const zt_text mode = zt_text_of(zt_gltf_string(json, "alphaMode"));
    if (zt_text_is(mode, "mask")) {
        /* A cutoff of 0 lets everything pass, whereas to the library it means the default. */
        material->alpha_cutoff = (float)zt_gltf_number(gltf, json, "alphaCutoff", 0.5);
        material->alpha_mode = material->alpha_cutoff > 0 ? ZT_ALPHA_CUTOUT : ZT_ALPHA_OPAQUE;
    } else if (zt_text_is(mode, "blend")) {
        material->alpha_mode = ZT_ALPHA_BLEND;
    }
}

static zt_material_source describe(const conversion *job, const json_t *json,
                                   zt_gltf_material *material) {
    zt_gltf *gltf = job->gltf;
    zt_material_source source = {.stated_alpha = true};
    const json_t *glossy = zt_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const json_t *model = glossy ? glossy : json_object_get(json, "pbrMetallicRoughness");
    double color[4] = {1, 1, 1, 1};
    (void)zt_gltf_numbers(gltf, model, glossy ? "diffuseFactor" : "baseColorFactor", 4, color);
    for (int c = 0; c < 4; c++)
        source.material.base_color[c] = (float)color[c];
    read_alpha_mode(gltf, json, &source.material);
    const json_t *use = json_object_get(model, glossy ? "diffuseTexture" : "baseColorTexture");
    const zt_gltf_item texture = zt_gltf_follow(gltf, use, "index", ZT_GLTF_TEXTURES);
    material->mapping = mapping_of(gltf, use);
    if (texture.json &&
        (!gltf->reader->desc.no_appearance || source.material.alpha_mode == ZT_ALPHA_CUTOUT)) {
        const json_t *sampler =
            zt_gltf_follow(gltf, texture.json, "sampler", ZT_GLTF_SAMPLERS).json;
        source.color = image_of(job, texture);
        source.wrap_u = wrap_of(gltf, sampler, "wrapS");
        source.wrap_v = wrap_of(gltf, sampler, "wrapT");
    }
    return source;
}

zt_gltf_material *zt_gltf_material_of(zt_gltf *gltf, const json_t *primitive) {
    const zt_gltf_item item = zt_gltf_follow(gltf, primitive, "material", ZT_GLTF_MATERIALS);
    return &gltf->materials[item.json ? item.number : zt_gltf_count(gltf, ZT_GLTF_MATERIALS)];
}

bool zt_gltf_make_materials(zt_gltf *gltf) {
    const size_t count = zt_gltf_count(gltf, ZT_GLTF_MATERIALS) + 1;
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        used += gltf->materials[i].used;
    const conversion job = {
        gltf, zt_gltf_zeroed_scratch(gltf, zt_gltf_count(gltf, ZT_GLTF_IMAGES), sizeof(image))};
    zt_material_source *const sources = zt_gltf_scratch(gltf, used, sizeof *sources);
    if (!job.images || !sources)
        return false;
    for (size_t i = 0, at = 0; i < count; i++)
        if (gltf->materials[i].used)
            sources[at++] = describe(&job, json_array_get(gltf->lists[ZT_GLTF_MATERIALS], i),
                                     &gltf->materials[i]);
    const zt_material *made;
    if (gltf->status || !zt_gltf_check(gltf, zt_make_materials(gltf->reader, sources, used, &made)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (gltf->materials[i].used)
            gltf->materials[i].made = made++;
    return true;
}
