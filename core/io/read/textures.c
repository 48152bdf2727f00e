/* The textures of a model's materials. All the images' headers are read first, so that a model that
 * needs too much memory is refused at once. Then each distinct texture is decoded, in parallel, and
 * the materials that use it share its texels whatever their wrap modes and filters. */
#include "io/read/materials.h"

#include "base/memory.h"
#include "io/read/texture_image.h"

#include <stdlib.h>

/* A material or a term that wants a texture. Of those that want the same images, the first makes
 * it. */
typedef struct request {
    const zt_material_source *source;
    zt_material *material;
    zt_material_term *term; /* NULL for the base colour */
    zt_wrap wrap_u, wrap_v;
    zt_filter filter;
    zt_texture_image color, opacity;
    bool repeats_previous;
    zt_texture_recipe recipe; /* has no size unless this request is to make a texture */
} request;

typedef struct texturing {
    zt_reader *reader;
    request *requests;
    size_t count, capacity;
} texturing;

static bool wants_texture(const zt_reader *reader, const zt_material_source *source) {
    if (reader->desc.no_appearance && source->stated_alpha &&
        source->material.alpha_mode != ZT_ALPHA_CUTOUT)
        return false;
    return zt_text_size(source->color.name) || zt_text_size(source->opacity.name);
}

static zt_status add_request(texturing *job, request asked, const zt_image_source *color) {
    if (!zt_grow(&job->requests, &job->capacity, job->count + 1, sizeof asked))
        return zt_out_of_memory(job->reader->error);
    request *added = &job->requests[job->count++];
    *added = asked;
    zt_status status = zt_texture_image_find(job->reader, color, &added->color);
    if (!status && !asked.term)
        status = zt_texture_image_find(job->reader, &asked.source->opacity, &added->opacity);
    /* A colour image that is named as its own opacity map has the alpha already. */
    if (!status && !zt_texture_image_compare(&added->color, &added->opacity))
        added->opacity.source = NULL;
    return status;
}

static zt_status add_requests(texturing *job, const zt_material_source *source,
                              zt_material *material) {
    zt_status status = ZT_OK;
    if (wants_texture(job->reader, source))
        status = add_request(job,
                             (request){.source = source,
                                       .material = material,
                                       .wrap_u = source->wrap_u,
                                       .wrap_v = source->wrap_v,
                                       .filter = source->filter},
                             &source->color);
    for (int k = 0; k < ZT_MATERIAL_TERMS && !status && !job->reader->desc.no_appearance; k++) {
        const zt_texture_source *wanted = &source->terms[k];
        if (zt_text_size(wanted->image.name))
            status = add_request(job,
                                 (request){.source = source,
                                           .term = zt_term_of(material, k),
                                           .wrap_u = wanted->wrap_u,
                                           .wrap_v = wanted->wrap_v,
                                           .filter = wanted->filter},
                                 &wanted->image);
    }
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
    if (job->count)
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

static void give_texture(const request *asked, const zt_texture *texture, zt_alpha_mode mode) {
    if (asked->term) {
        /* Without its texture, a factor that was meant for a few spots would cover everything. */
        asked->term->texture = texture;
        if (!texture)
            *asked->term = (zt_material_term){0};
        return;
    }
    asked->material->texture = texture;
    if (!asked->source->stated_alpha && asked->material->alpha_mode == ZT_ALPHA_OPAQUE)
        asked->material->alpha_mode = mode;
}

/* Gives the materials their textures: one for each way in which an image is wrapped and filtered.
 */
static zt_status hand_out(const texturing *job) {
    zt_reader *reader = job->reader;
    zt_texture *sampled[ZT_WRAP_MIRROR + 1][ZT_WRAP_MIRROR + 1][ZT_FILTER_NEAREST + 1] = {{{NULL}}};
    for (size_t i = 0, first = 0; i < job->count; i++) {
        const request *asked = &job->requests[i];
        if (!asked->repeats_previous) {
            first = i;
            memset(sampled, 0, sizeof sampled);
            if (asked->recipe.texture)
                reader->model->texture_bytes +=
                    zt_texture_bytes(asked->recipe.width, asked->recipe.height);
        }
        const zt_texture_recipe *made = &job->requests[first].recipe;
        zt_texture **texture = &sampled[asked->wrap_u][asked->wrap_v][asked->filter];
        if (made->texture && !*texture) {
            if (zt_texture_share(made->texture, asked->wrap_u, asked->wrap_v, texture, NULL) ||
                !zt_model_adopt_texture(reader->model, *texture))
                return zt_out_of_memory(reader->error);
            (void)zt_texture_set_filter(*texture, asked->filter, NULL);
        }
        give_texture(asked, *texture, made->alpha_mode);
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
    texturing job = {.reader = reader};
    zt_status status = ZT_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = add_requests(&job, &sources[i], &materials[i]);
    status = status ? status : plan_textures(&job);
    if (!status)
        status = zt_reader_run(reader, job.count, make_texture, &job, reader->progress + 0.1);
    status = status ? status : hand_out(&job);
    for (size_t i = 0; i < job.count; i++)
        conclude(reader, &job.requests[i]);
    free(job.requests);
    return status;
}
