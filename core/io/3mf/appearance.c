/* From the properties of 3MF's triangles to materials, colours and uvs. An object is always one
 * mesh, however many groups it draws on, so that its numbers do not depend on its looks. */
#include "io/3mf/layers.h"

#include "io/read/srgb.h"

#include <stdlib.h>

static const uint32_t white = 0xFFFFFFFF, light_grey = 0xFFC5C5C5, opaque = 0xFF000000;

/* A mesh has at most one material of each of these kinds, and one for each texture. */
typedef enum surface { SOLID, TRANSLUCENT, LAYERED, TEXTURED } surface;

/* What one triangle looks like. */
typedef struct look {
    surface surface;
    uint32_t colors[3];
    zt_3mf_texture *texture;
    float uvs[6];
    zt_3mf_stack stack;
} look;

typedef struct dressing {
    zt_3mf_document *document;
    zt_reader *reader;
    zt_status status;
    zt_material_source *sources; /* each mesh's, one after another */
    size_t source_count, source_capacity;
    zt_3mf_stack *stacks;
    size_t stack_count, stack_capacity;
    bool warned_of_property, warned_of_image;
} dressing;

/* Materials that want the atlas point to this name until it is made. */
static const char atlas_name[] = "layers";

/* ---- Images ---- */

static void read_image(dressing *job, const zt_zip_member *member, zt_3mf_image *image) {
    zt_error problem;
    zt_status status = zt_zip_extract(&job->document->zip, member, &image->bytes, &problem);
    const bool extracted = !status;
    if (extracted) {
        const zt_file file = {.path = member->name.at,
                              .bytes = {image->bytes, image->bytes + member->size}};
        status = zt_read_image_header(&file, &image->header, &problem);
        status = status ? status : zt_check_image_size(&file, image->header, &problem);
    }
    if (!status)
        return;
    free(image->bytes);
    image->bytes = NULL;
    /* The archive's messages name the model already. */
    const char *path = extracted ? job->reader->file.path : "", *colon = extracted ? ": " : "";
    if (status == ZT_ERROR_FORMAT)
        zt_reader_warn(job->reader, "texture left out: %s%s%s", path, colon, problem.message);
    else
        job->status = zt_fail(job->reader->error, status, "%s%s%s", path, colon, problem.message);
}

/* NULL, after a warning, if the image is missing or damaged. */
static const zt_3mf_image *seek_image(dressing *job, const zt_3mf_texture *texture) {
    if (!texture->member) {
        if (!job->warned_of_image)
            zt_reader_warn(job->reader, "texture left out: %s: the package lacks its image",
                           job->reader->file.path);
        job->warned_of_image = true;
        return NULL;
    }
    zt_3mf_image *image = &zt_3mf_part_of(job->document, texture->member)->image;
    if (!image->was_sought && !job->status)
        read_image(job, texture->member, image);
    image->was_sought = true;
    return image->bytes ? image : NULL;
}

/* ---- The look of a triangle ---- */

static bool look_up(dressing *job, const zt_3mf_resource *resource, const uint32_t indices[3],
                    look *found);

/* Whether nothing below a textured layer shows through it. */
static bool covers(const zt_3mf_group *group, size_t layer, const zt_3mf_image *image) {
    const zt_3mf_texture *texture = group->layers[layer]->group.texture;
    return !layer || (!(group->multiplied >> layer & 1) && !image->header.may_have_alpha &&
                      !texture->clear_outside[0] && !texture->clear_outside[1]);
}

static bool look_up_layers(dressing *job, const zt_3mf_stack *stack, look *found) {
    const zt_3mf_group *group = stack->group;
    const zt_3mf_image *image = NULL;
    bool textured = false;
    uint32_t indices[3] = {0};
    for (size_t i = 0; i < group->constituents.count; i++) {
        const zt_3mf_group *layer = &group->layers[i]->group;
        for (int corner = 0; corner < 3; corner++)
            if ((indices[corner] = zt_3mf_layer_index(stack, i, corner)) >= layer->count)
                return false;
        image = layer->texture ? seek_image(job, layer->texture) : NULL;
        textured |= layer->texture != NULL;
    }
    const size_t top = group->constituents.count - 1;
    if (!top || (image && covers(group, top, image)))
        return look_up(job, group->layers[top], indices, found);
    if (textured)
        *found = (look){.surface = LAYERED, .colors = {white, white, white}, .stack = *stack};
    else
        zt_3mf_blend_corners(stack, found->colors);
    return true;
}

/* False if an index is out of range. Outside multiproperties, only materials have alpha. */
static bool look_up(dressing *job, const zt_3mf_resource *resource, const uint32_t indices[3],
                    look *found) {
    const zt_3mf_group *group = &resource->group;
    if (indices[0] >= group->count || indices[1] >= group->count || indices[2] >= group->count)
        return false;
    if (resource->kind == ZT_3MF_MULTIPROPERTIES)
        return look_up_layers(
            job, &(zt_3mf_stack){group, {indices[0], indices[1], indices[2]}, NULL}, found);
    if (group->texture && !seek_image(job, group->texture))
        return true;
    found->texture = group->texture;
    for (size_t corner = 0; corner < 3; corner++) {
        const size_t index = indices[corner];
        if (group->texture)
            memcpy(found->uvs + 2 * corner, group->values.items + 2 * index, sizeof(float[2]));
        found->colors[corner] = group->texture ? white : group->values.items[index];
        found->colors[corner] |= resource->kind == ZT_3MF_COLORS ? opaque : 0;
    }
    const bool solid = (found->colors[0] & found->colors[1] & found->colors[2]) >= opaque;
    found->surface = group->texture ? TEXTURED : solid ? SOLID : TRANSLUCENT;
    return true;
}

static look look_of(dressing *job, const zt_3mf_resource *object, size_t triangle) {
    const zt_3mf_properties *properties = triangle < object->object.property_count
                                              ? &object->object.properties[triangle]
                                              : &object->object.default_properties;
    look found = {.colors = {light_grey, light_grey, light_grey}};
    if (properties->group == ZT_XML_ABSENT)
        return found;
    const zt_3mf_resource *group = zt_3mf_find_group(object->part, properties->group);
    if ((!group || !look_up(job, group, properties->indices, &found)) && !job->warned_of_property) {
        job->warned_of_property = true;
        zt_reader_warn(job->reader,
                       "%s: object %u is drawn plain where it refers to a property that group %u "
                       "does not have",
                       job->reader->file.path, object->id, properties->group);
    }
    return found;
}

/* ---- Materials ---- */

/* Returns its number in the mesh. */
static uint32_t add_material(dressing *job, zt_mesh_desc *mesh, const look *from, uint32_t color) {
    zt_material_source source = {.stated_alpha = true, .color.referrer = job->reader->file.path};
    for (int channel = 0; channel < 3; channel++)
        source.material.base_color[channel] = zt_srgb_to_linear((uint8_t)(color >> 8 * channel));
    source.material.base_color[3] = (float)(color >> 24) / 255;
    if (from->surface == TRANSLUCENT) {
        source.material.alpha_mode = ZT_ALPHA_BLEND;
    } else if (from->surface == LAYERED) {
        source.color.name = zt_text_of(atlas_name);
        source.wrap_u = source.wrap_v = ZT_WRAP_CLAMP;
    } else if (from->texture) {
        const zt_zip_member *member = from->texture->member;
        const char *bytes = zt_3mf_part_of(job->document, member)->image.bytes;
        source.color.name = member->name;
        source.color.embedded = (zt_text){bytes, bytes + member->size};
        source.filter = from->texture->filter;
        source.wrap_u = from->texture->wraps[0];
        source.wrap_v = from->texture->wraps[1];
    }
    if (zt_grow(&job->sources, &job->source_capacity, job->source_count + 1, sizeof source))
        job->sources[job->source_count++] = source;
    else
        job->status = zt_out_of_memory(job->reader->error);
    return (uint32_t)mesh->material_count++;
}

/* `numbers` holds the mesh's material for each untextured surface, once it has one. */
static uint32_t material_for(dressing *job, zt_mesh_desc *mesh, const look *from,
                             uint32_t numbers[TEXTURED]) {
    uint32_t *number = from->texture ? &from->texture->material : &numbers[from->surface];
    if (from->texture ? from->texture->user != mesh : *number == ZT_XML_ABSENT)
        *number = add_material(job, mesh, from, white);
    if (from->texture)
        from->texture->user = mesh;
    return *number;
}

/* ---- Meshes ---- */

/* Which arrays a mesh needs. */
typedef struct needs {
    bool uvs, colors, corner_colors, materials;
} needs;

static needs survey(dressing *job, const zt_3mf_resource *object, const look *first) {
    const zt_3mf_object *shape = &object->object;
    needs found = {0};
    /* The triangles past those with properties of their own are all alike. */
    for (size_t i = 0; i < shape->triangle_count && i <= shape->property_count; i++) {
        const look each = look_of(job, object, i);
        found.uvs |= each.surface >= LAYERED;
        found.corner_colors |= each.colors[0] != each.colors[1] || each.colors[0] != each.colors[2];
        found.colors |= found.corner_colors || each.colors[0] != first->colors[0];
        found.materials |= each.surface != first->surface || each.texture != first->texture;
    }
    return found;
}

/* NULL if it is not wanted, or if memory runs out. */
static void *allocate_if(dressing *job, bool wanted, size_t count, size_t size) {
    void *array = wanted ? zt_model_allocate(job->reader->model, count, size) : NULL;
    if (wanted && !array)
        job->status = zt_out_of_memory(job->reader->error);
    return array;
}

static void add_stack(dressing *job, zt_3mf_stack stack) {
    if (zt_grow(&job->stacks, &job->stack_capacity, job->stack_count + 1, sizeof stack))
        job->stacks[job->stack_count++] = stack;
    else
        job->status = zt_out_of_memory(job->reader->error);
}

static void dress(dressing *job, const zt_3mf_resource *object, zt_mesh_desc *mesh) {
    if (!object->object.property_count && object->object.default_properties.group == ZT_XML_ABSENT)
        return;
    const look first = look_of(job, object, 0);
    const needs wanted = survey(job, object, &first);
    if (!wanted.colors && !wanted.uvs) {
        (void)add_material(job, mesh, &first, first.colors[0]);
        return;
    }
    const size_t count = object->object.triangle_count, width = wanted.corner_colors ? 3 : 1;
    uint32_t *colors = allocate_if(job, wanted.colors, count, width * sizeof *colors);
    uint32_t *materials = allocate_if(job, wanted.materials, count, sizeof *materials);
    float *uvs = allocate_if(job, wanted.uvs, count, sizeof first.uvs);
    uint32_t numbers[TEXTURED] = {ZT_XML_ABSENT, ZT_XML_ABSENT, ZT_XML_ABSENT};
    for (size_t i = 0; i < count && !job->status; i++) {
        look each = look_of(job, object, i);
        const uint32_t material = material_for(job, mesh, &each, numbers);
        if (materials)
            materials[i] = material;
        if (colors)
            memcpy(colors + width * i, each.colors, width * sizeof *colors);
        if (uvs)
            each.stack.uvs = memcpy(uvs + 6 * i, each.uvs, sizeof each.uvs);
        if (each.surface == LAYERED)
            add_stack(job, each.stack);
    }
    mesh->colors =
        (zt_attribute){colors, .rate = wanted.corner_colors ? ZT_PER_CORNER : ZT_PER_TRIANGLE};
    mesh->uvs = (zt_attribute){uvs, .rate = ZT_PER_CORNER};
    mesh->triangle_materials = materials;
}

static zt_status make_materials(const dressing *job, const zt_material **materials) {
    zt_3mf_atlas atlas = {0};
    zt_status status = ZT_OK;
    if (job->stack_count)
        status = zt_3mf_bake(job->document, job->stacks, job->stack_count, &atlas);
    const char *pixels = (const char *)atlas.bgra;
    for (size_t i = 0; !status && pixels && i < job->source_count; i++) {
        zt_image_source *image = &job->sources[i].color;
        if (image->name.at != atlas_name)
            continue;
        image->embedded =
            (zt_text){pixels, pixels + 4 * (size_t)atlas.width * (size_t)atlas.height};
        image->width = atlas.width;
        image->height = atlas.height;
    }
    if (!status)
        status = zt_make_materials(job->reader, job->sources, job->source_count, materials);
    free(atlas.bgra);
    return status;
}

zt_status zt_3mf_describe_appearance(zt_3mf_document *document, zt_3mf_resource *const *objects,
                                     size_t count, zt_mesh_desc *meshes) {
    dressing job = {.document = document, .reader = document->reader};
    for (size_t i = 0; i < count && !job.status; i++)
        dress(&job, objects[i], &meshes[i]);
    const zt_material *materials = NULL;
    if (!job.status && job.source_count)
        job.status = make_materials(&job, &materials);
    for (size_t i = 0; i < count && !job.status && materials; i++) {
        meshes[i].materials = meshes[i].material_count ? materials : NULL;
        materials += meshes[i].material_count;
    }
    free(job.sources);
    free(job.stacks);
    return job.status;
}
