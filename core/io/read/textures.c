/* The textures of a model's materials. All the images' headers are read first, so that a model that
 * needs too much memory is refused at once. Then each distinct texture is decoded, in parallel, and
 * the materials that use it share its texels whatever their wrap modes. */
#include "io/read/materials.h"

#include "base/memory.h"
#include "io/read/texture_image.h"

#include <stdlib.h>

/* A material that wants a texture. Of those that want the same images, the first makes it. */
typedef struct request {
    const zt_material_source *source;
    zt_texture_image color, opacity;
    bool repeats_previous;
    zt_texture_recipe recipe; /* has no size unless this request is to make a texture */
} request;

typedef struct texturing {
    zt_reader *reader;
    request *requests;
    size_t count;
} texturing;

static bool wants_texture(const zt_reader *reader, const zt_material_source *source) {
    if (reader->desc.no_appearance && source->stated_alpha &&
        source->material.alpha_mode != ZT_ALPHA_CUTOUT)
        return false;
    return zt_text_size(source->color.name) || zt_text_size(source->opacity.name);
}

static zt_status add_request(texturing *job, const zt_material_source *source) {
    request *added = &job->requests[job->count++];
    added->source = source;
    zt_status status = zt_texture_image_find(job->reader, &source->color, &added->color);
    if (!status)
        status = zt_texture_image_find(job->reader, &source->opacity, &added->opacity);
    /* A colour image that is named as its own opacity map has the alpha already. */
    if (!status && !zt_texture_image_compare(&added->color, &added->opacity))
        added->opacity.source = NULL;
    return status;
}

static int compare_images(const request *a, const request *b) {
    const int order = zt_texture_image_compare(&a->color, &b->color);
    return order ? order : zt_texture_image_compare(&a->opacity, &b->opacity);
}

static int compare_requests(const void *first, const void *second) {
    const request *a = first, *b = second;
    const int order = compare_images(a, b);
    return order ? order : (a->source > b->source) - (a->source < b->source);
}

static zt_status plan_texture(const zt_reader *reader, request *asked) {
    zt_status status = ZT_OK;
    if (asked->opacity.source)
        status = zt_texture_image_inspect(reader, &asked->opacity, false);
    const zt_image_header *color = &asked->color.header, *opacity = &asked->opacity.header;
    const bool only_alpha_matters = reader->desc.no_appearance && !opacity->width;
    if (!status && asked->color.source)
        status = zt_texture_image_inspect(reader, &asked->color, only_alpha_matters);
    if (!status && (color->may_have_alpha || !only_alpha_matters))
        asked->recipe = (zt_texture_recipe){
            .reader = reader,
            .stated_alpha = asked->source->stated_alpha,
            .color = color->width ? &asked->color : NULL,
            .opacity = opacity->width ? &asked->opacity : NULL,
            .width = color->width > opacity->width ? color->width : opacity->width,
            .height = color->height > opacity->height ? color->height : opacity->height};
    return status;
}

static zt_status plan_textures(const texturing *job) {
    const zt_reader *reader = job->reader;
    qsort(job->requests, job->count, sizeof(request), compare_requests);
    const size_t earlier =
        reader->desc.texture_bytes_in_use ? *reader->desc.texture_bytes_in_use : 0;
    size_t bytes = earlier;
    for (size_t i = 0; i < job->count; i++) {
        request *asked = &job->requests[i];
        asked->repeats_previous = i && !compare_images(asked - 1, asked);
        const zt_status status = asked->repeats_previous ? ZT_OK : plan_texture(reader, asked);
        if (status)
            return status;
        bytes += zt_texture_bytes(asked->recipe.width, asked->recipe.height);
    }
    if (zt_reader_has_room_for_textures(reader, bytes - earlier))
        return ZT_OK;
    const size_t mebibyte = 1 << 20;
    return zt_fail(reader->error, ZT_ERROR_LIMIT,
                   "%s: its textures%s need %zu MiB, and the limit is %zu MiB; raise it with "
                   "--texture-memory SIZE",
                   reader->file.path, earlier ? " and those of earlier models" : "",
                   (bytes + mebibyte - 1) / mebibyte, zt_reader_texture_limit(reader) / mebibyte);
}

static zt_status make_texture(void *context, size_t index, zt_error *error) {
    zt_texture_recipe *recipe = &((const texturing *)context)->requests[index].recipe;
    return recipe->width ? zt_texture_recipe_make(recipe, error) : ZT_OK;
}

/* Gives the materials their textures: one for each pair of wrap modes that an image is used with.
 */
static zt_status hand_out(const texturing *job, const zt_material_source *sources,
                          zt_material *materials) {
    zt_reader *reader = job->reader;
    zt_texture *wrapped[ZT_WRAP_MIRROR + 1][ZT_WRAP_MIRROR + 1] = {{NULL}};
    const zt_texture_recipe *made = &job->requests->recipe;
    for (const request *asked = job->requests; asked < job->requests + job->count; asked++) {
        if (!asked->repeats_previous) {
            made = &asked->recipe;
            memset(wrapped, 0, sizeof wrapped);
            if (made->texture)
                reader->model->texture_bytes += zt_texture_bytes(made->width, made->height);
        }
        const zt_material_source *source = asked->source;
        zt_texture **texture = &wrapped[source->wrap_u][source->wrap_v];
        if (made->texture && !*texture &&
            (zt_texture_share(made->texture, source->wrap_u, source->wrap_v, texture, NULL) ||
             !zt_model_adopt_texture(reader->model, *texture)))
            return zt_out_of_memory(reader->error);
        zt_material *material = &materials[source - sources];
        material->texture = *texture;
        if (!source->stated_alpha && material->alpha_mode == ZT_ALPHA_OPAQUE)
            material->alpha_mode = made->alpha_mode;
    }
    return ZT_OK;
}

/* Tells the caller what was amiss, and releases the request. */
static void conclude(const zt_reader *reader, request *asked) {
    zt_texture_recipe *recipe = &asked->recipe;
    for (size_t i = 0; i < sizeof recipe->warnings / sizeof *recipe->warnings; i++) {
        if (recipe->warnings[i])
            zt_reader_warn(reader, "%s", recipe->warnings[i]);
        free(recipe->warnings[i]);
    }
    zt_texture_destroy(recipe->texture);
    zt_texture_image_release(&asked->color);
    zt_texture_image_release(&asked->opacity);
}

zt_status zt_make_textures(zt_reader *reader, const zt_material_source *sources, size_t count,
                           zt_material *materials) {
    texturing job = {reader, zt_allocate_zeroed(count, sizeof(request)), 0};
    if (!job.requests)
        return zt_out_of_memory(reader->error);
    zt_status status = ZT_OK;
    for (size_t i = 0; i < count && !status; i++)
        if (wants_texture(reader, &sources[i]))
            status = add_request(&job, &sources[i]);
    status = status ? status : plan_textures(&job);
    if (!status)
        status = zt_reader_run(reader, job.count, make_texture, &job, reader->progress + 0.1);
    status = status ? status : hand_out(&job, sources, materials);
    for (size_t i = 0; i < job.count; i++)
        conclude(reader, &job.requests[i]);
    free(job.requests);
    return status;
}
