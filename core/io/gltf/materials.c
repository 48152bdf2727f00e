/* Materials, with their textures, samplers and images. */
#include "io/gltf/gltf.h"

#include "simd/affine.h"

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

/* Unless a sampler asks for the nearest texel throughout, a distant texture is filtered as well as
 * we can. */
static zt_filter filter_of(zt_gltf *gltf, const json_t *sampler) {
    enum { NEAREST = 9728 };
    return zt_gltf_number(gltf, sampler, "magFilter", 0) != NEAREST   ? ZT_FILTER_LINEAR
           : zt_gltf_number(gltf, sampler, "minFilter", 0) != NEAREST ? ZT_FILTER_NEAREST_MAGNIFIED
                                                                      : ZT_FILTER_NEAREST;
}

/* `use` is what the specification calls a textureInfo, and may be NULL. */
static zt_texture_source texture_of(const conversion *job, const json_t *use) {
    zt_gltf *gltf = job->gltf;
    const zt_gltf_item texture = zt_gltf_follow(gltf, use, "index", ZT_GLTF_TEXTURES);
    if (!texture.json)
        return (zt_texture_source){0};
    const json_t *sampler = zt_gltf_follow(gltf, texture.json, "sampler", ZT_GLTF_SAMPLERS).json;
    zt_texture_source source = {.image = image_of(job, texture)};
    source.wrap_u = wrap_of(gltf, sampler, "wrapS");
    source.wrap_v = wrap_of(gltf, sampler, "wrapT");
    source.filter = filter_of(gltf, sampler);
    return source;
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

static bool is_same_mapping(const zt_gltf_mapping *a, const zt_gltf_mapping *b) {
    for (int i = 0; i < 6; i++)
        if (a->transform[i] != b->transform[i])
            return false;
    return a->set == b->set;
}

/* ---- Terms ---- */

/* A term as the file has it. */
typedef struct term {
    double factor[3];
    const json_t *use; /* of its texture */
} term;

static term colored_term(zt_gltf *gltf, const json_t *object, const char *factor,
                         const char *texture, double otherwise, double scale) {
    term read = {{otherwise, otherwise, otherwise}, json_object_get(object, texture)};
    (void)zt_gltf_numbers(gltf, object, factor, 3, read.factor);
    for (int c = 0; c < 3; c++)
        read.factor[c] *= scale;
    return read;
}

static double greatest_factor(const term *of) {
    return fmax(of->factor[0], fmax(of->factor[1], of->factor[2]));
}

/* A metal keeps its base colour, which is the colour that it mirrors. Only the rest of a surface
 * can be glass, or have a specular colour. Where a texture decides, all of it is taken to be that.
 */
static double share_not_metal(zt_gltf *gltf, const json_t *material) {
    const json_t *model = json_object_get(material, "pbrMetallicRoughness");
    return json_object_get(model, "metallicRoughnessTexture")
               ? 1
               : 1 - zt_gltf_number(gltf, model, "metallicFactor", 1);
}

/* The reflectance head-on. The highlight already stands for that of an ordinary surface, which is
 * 4%, so only what is well above that counts. */
static term specular_term(zt_gltf *gltf, const json_t *material) {
    const json_t *specular = zt_gltf_extension(material, "KHR_materials_specular");
    const double index =
        zt_gltf_number(gltf, zt_gltf_extension(material, "KHR_materials_ior"), "ior", 1.5);
    const double root = (index - 1) / (index + 1);
    term read =
        colored_term(gltf, specular, "specularColorFactor", "specularColorTexture", 1, root * root);
    const double strength =
        zt_gltf_number(gltf, specular, "specularFactor", 1) * share_not_metal(gltf, material);
    for (int c = 0; c < 3; c++)
        read.factor[c] = zt_clamp(read.factor[c], 0, 1) * strength;
    return specular && greatest_factor(&read) > 0.05 ? read : (term){0};
}

/* An iridescent film mirrors light of its own, which is all that shows on a black metal. This adds
 * its reflectance head-on, by Airy's formula for a film in air. A thickness that varies averages
 * out to grey. A film that a texture confines to some spots is left out. */
static void add_film(zt_gltf *gltf, const json_t *material, term *specular) {
    static const double nanometres[3] = {610, 550, 465};
    const json_t *film = zt_gltf_extension(material, "KHR_materials_iridescence");
    if (specular->use || json_object_get(film, "iridescenceTexture"))
        return;
    const double share = zt_clamp(zt_gltf_number(gltf, film, "iridescenceFactor", 0), 0, 1);
    const double index = zt_clamp(zt_gltf_number(gltf, film, "iridescenceIor", 1.3), 1, 10);
    const double thickness =
        zt_clamp(zt_gltf_number(gltf, film, "iridescenceThicknessMaximum", 400), 0, 1e6);
    const bool varies = json_object_get(film, "iridescenceThicknessTexture");
    for (int c = 0; c < 3; c++) {
        const double phase = varies ? M_PI / 4 : 2 * M_PI * index * thickness / nanometres[c];
        const double amplitude = (index - 1 / index) / 2 * sin(phase);
        const double reflectance = amplitude * amplitude / (1 + amplitude * amplitude);
        specular->factor[c] += share * reflectance * (1 - specular->factor[c]);
    }
}

/* Thick glass takes on its attenuation colour. No path through it is traced, so the thickness is
 * the stated one, or half of that if it varies. It is capped, since the thin edges of a dark object
 * are what show its colour. */
static void tint_glass(zt_gltf *gltf, const json_t *material, double transmission, float color[3]) {
    const json_t *volume = zt_gltf_extension(material, "KHR_materials_volume");
    double tint[3] = {1, 1, 1};
    (void)zt_gltf_numbers(gltf, volume, "attenuationColor", 3, tint);
    const double thickness = zt_gltf_number(gltf, volume, "thicknessFactor", 0) *
                             (json_object_get(volume, "thicknessTexture") ? 0.5 : 1);
    const double depth =
        zt_clamp(thickness / zt_gltf_number(gltf, volume, "attenuationDistance", INFINITY), 0, 2);
    for (int c = 0; c < 3; c++)
        color[c] *= (float)(1 + transmission * (pow(zt_clamp(tint[c], 0, 1), depth) - 1));
}

static void read_terms(zt_gltf *gltf, const json_t *json, const json_t *glossy, float color[3],
                       term terms[ZT_MATERIAL_TERMS]) {
    const double strength = zt_gltf_number(
        gltf, zt_gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    terms[0] = colored_term(gltf, json, "emissiveFactor", "emissiveTexture", 0, strength);
    terms[1] = glossy
                   ? colored_term(gltf, glossy, "specularFactor", "specularGlossinessTexture", 1, 1)
                   : specular_term(gltf, json);
    add_film(gltf, json, &terms[1]);
    terms[2] = colored_term(gltf, zt_gltf_extension(json, "KHR_materials_sheen"),
                            "sheenColorFactor", "sheenColorTexture", 0, 1);
    const json_t *glass = zt_gltf_extension(json, "KHR_materials_transmission");
    const double transmission = zt_clamp(
        zt_gltf_number(gltf, glass, "transmissionFactor", 0) * share_not_metal(gltf, json), 0, 1);
    terms[3] = (term){{transmission}, json_object_get(glass, "transmissionTexture")};
    if (!terms[3].use)
        tint_glass(gltf, json, transmission, color);
}

/* The terms' textures share one mapping, which is that of the first. */
static void describe_terms(const conversion *job, const term terms[ZT_MATERIAL_TERMS],
                           zt_material_source *source, zt_gltf_material *material) {
    bool mapped = false;
    for (int k = 0; k < ZT_MATERIAL_TERMS; k++) {
        if (!(greatest_factor(&terms[k]) > 0))
            continue;
        if (terms[k].use) {
            source->terms[k] = texture_of(job, terms[k].use);
            if (!zt_text_size(source->terms[k].image.name))
                continue;
            if (!mapped)
                material->term_mapping = mapping_of(job->gltf, terms[k].use);
            mapped = true;
        }
        for (int c = 0; c < 3; c++)
            zt_term_of(&source->material, k)->factor[c] =
                (float)zt_clamp(terms[k].factor[c], 0, 1e6);
    }
    material->has_term_mapping =
        mapped && !is_same_mapping(&material->mapping, &material->term_mapping);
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
    const bool appearance = !gltf->reader->desc.no_appearance;
    material->mapping = mapping_of(gltf, use);
    if (appearance || source.material.alpha_mode == ZT_ALPHA_CUTOUT) {
        const zt_texture_source texture = texture_of(job, use);
        source.color = texture.image;
        source.wrap_u = texture.wrap_u;
        source.wrap_v = texture.wrap_v;
        source.filter = texture.filter;
    }
    /* A primitive without a material is mostly a scan or a CAD export, whose winding is unsure. */
    material->one_sided = json && !json_is_true(json_object_get(json, "doubleSided"));
    source.material.unlit = zt_gltf_extension(json, "KHR_materials_unlit");
    if (appearance && !source.material.unlit) {
        term terms[ZT_MATERIAL_TERMS];
        read_terms(gltf, json, glossy, source.material.base_color, terms);
        describe_terms(job, terms, &source, material);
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
