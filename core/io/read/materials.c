/* The conversion of a file's materials to the library's. Textures are decoded in parallel. */
#include "io/read/materials.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

enum { COLOR, OPACITY, IMAGES };

/* A material that wants a texture. Of those that want the same one, the first makes it. */
typedef struct request {
    const zt_material_source *source;
    bool makes_texture, has_holes;
    zt_texture *texture;
    char *paths[IMAGES], *warnings[IMAGES]; /* kept for the caller's thread to announce */
} request;

typedef struct texturing {
    const zt_reader *reader;
    request *requests;
    size_t count;
} texturing;

static int compare_images(const zt_image_source *a, const zt_image_source *b) {
    const int order = zt_text_compare(a->name, b->name);
    return order || a->referrer == b->referrer || !zt_text_size(a->name)
               ? order
               : strcmp(a->referrer, b->referrer);
}

static int compare_textures(const zt_material_source *a, const zt_material_source *b) {
    int order = compare_images(&a->color, &b->color);
    order = order ? order : compare_images(&a->opacity, &b->opacity);
    order = order ? order : (int)a->wrap_u - (int)b->wrap_u;
    return order ? order : (int)a->wrap_v - (int)b->wrap_v;
}

static int compare_requests(const void *first, const void *second) {
    const zt_material_source *a = ((const request *)first)->source;
    const zt_material_source *b = ((const request *)second)->source;
    const int order = compare_textures(a, b);
    return order ? order : (a > b) - (a < b);
}

static zt_status keep_string(const char *string, char **copy, zt_error *error) {
    *copy = zt_allocate(strlen(string) + 1, 1);
    if (!*copy)
        return zt_out_of_memory(error);
    memcpy(*copy, string, strlen(string) + 1);
    return ZT_OK;
}

static zt_status copy_bare_pixels(const zt_image_source *image, zt_pixels *pixels,
                                  zt_error *error) {
    const size_t size = zt_text_size(image->embedded);
    *pixels = (zt_pixels){zt_allocate(size, 1), image->width, image->height};
    if (!pixels->rgba)
        return zt_out_of_memory(error);
    for (size_t i = 0; i < size; i++)
        pixels->rgba[i] = (uint8_t)image->embedded.at[i % 2 ? i : i ^ 2];
    return ZT_OK;
}

/* Leaves `pixels` empty if the image is not there, or is not needed. */
static zt_status load_image(const zt_reader *reader, request *asked, int which, zt_pixels *pixels,
                            zt_error *error) {
    const zt_image_source *image = which == COLOR ? &asked->source->color : &asked->source->opacity;
    if (!zt_text_size(image->name))
        return ZT_OK;
    if (image->width)
        return copy_bare_pixels(image, pixels, error);
    char path[PATH_MAX];
    zt_file file = {.path = image->referrer, .bytes = image->embedded};
    zt_status status = ZT_OK;
    if (!image->embedded.at) {
        (void)zt_file_find(image->referrer, image->name, path);
        status = zt_file_open(path, &file, error);
        status = status ? status : keep_string(path, &asked->paths[which], error);
    }
    zt_text start = file.bytes;
    const bool jpeg = !status && zt_text_skip(&start, "\xFF\xD8"); /* which has no alpha */
    if (!status && !(reader->desc.no_appearance && jpeg && which == COLOR))
        status = zt_decode_image(file.bytes, file.path, pixels, error);
    zt_file_close(&file);
    if (status != ZT_ERROR_FILE && status != ZT_ERROR_FORMAT)
        return status;
    free(pixels->rgba);
    *pixels = (zt_pixels){0};
    return keep_string(error->message, &asked->warnings[which], error);
}

static bool has_holes(const zt_pixels *pixels) {
    uint8_t common = 255;
    for (size_t i = 0; i < (size_t)pixels->width * (size_t)pixels->height; i++)
        common &= pixels->rgba[4 * i + 3];
    return common != 255;
}

/* An opacity map is its alpha if it has any, and otherwise its grey level. The result has the
 * greater width and height of the two images. */
static zt_status apply_opacity(zt_pixels *color, const zt_pixels *opacity, zt_error *error) {
    const int width = color->width > opacity->width ? color->width : opacity->width;
    const int height = color->height > opacity->height ? color->height : opacity->height;
    uint8_t *const merged = zt_allocate((size_t)width * (size_t)height, 4), *out = merged;
    if (!merged)
        return zt_out_of_memory(error);
    const int channel = has_holes(opacity) ? 3 : 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, out += 4) {
            const int from = y * color->height / height * color->width + x * color->width / width;
            const int mask =
                y * opacity->height / height * opacity->width + x * opacity->width / width;
            for (int i = 0; i < 3; i++)
                out[i] = color->rgba ? color->rgba[4 * from + i] : 255;
            out[3] = opacity->rgba[4 * mask + channel];
        }
    free(color->rgba);
    *color = (zt_pixels){merged, width, height};
    return ZT_OK;
}

static zt_status make_texture(void *context, size_t index, zt_error *error) {
    const texturing *job = context;
    request *asked = &job->requests[index];
    if (!asked->makes_texture)
        return ZT_OK;
    const zt_material_source *source = asked->source;
    zt_pixels color = {0}, opacity = {0};
    zt_status status = load_image(job->reader, asked, COLOR, &color, error);
    /* A colour image that is named as its own opacity map has the alpha already. */
    if (!status && compare_images(&source->color, &source->opacity))
        status = load_image(job->reader, asked, OPACITY, &opacity, error);
    if (!status && opacity.rgba)
        status = apply_opacity(&color, &opacity, error);
    asked->has_holes = !status && color.rgba && has_holes(&color);
    if (!status && color.rgba && (asked->has_holes || !job->reader->desc.no_appearance))
        status = zt_texture_create(&(zt_texture_desc){.pixels = color.rgba,
                                                      .width = color.width,
                                                      .height = color.height,
                                                      .wrap_u = source->wrap_u,
                                                      .wrap_v = source->wrap_v},
                                   &asked->texture, error);
    free(color.rgba);
    free(opacity.rgba);
    return status;
}

/* Tells the caller about a request, and gives its texture to the model. */
static bool conclude(zt_reader *reader, request *asked) {
    for (int which = 0; which < IMAGES; which++) {
        if (asked->paths[which])
            zt_reader_opened(reader, asked->paths[which]);
        if (asked->warnings[which])
            zt_reader_warn(reader, "texture left out: %s", asked->warnings[which]);
        free(asked->paths[which]);
        free(asked->warnings[which]);
    }
    return !asked->texture || zt_model_adopt_texture(reader->model, asked->texture);
}

/* Zero would ask for the library's default, so it becomes the next best thing. */
static zt_material tidy(zt_material material) {
    for (int i = 0; i < 4; i++)
        material.base_color[i] = fminf(fmaxf(material.base_color[i], i == 3 ? FLT_MIN : 0), 1);
    return material;
}

static bool wants_texture(const zt_reader *reader, const zt_material_source *source) {
    if (reader->desc.no_appearance && source->stated_alpha &&
        source->material.alpha_mode != ZT_ALPHA_CUTOUT)
        return false;
    return zt_text_size(source->color.name) || zt_text_size(source->opacity.name);
}

zt_status zt_make_materials(zt_reader *reader, const zt_material_source *sources, size_t count,
                            const zt_material **materials) {
    zt_material *made = zt_model_allocate(reader->model, count, sizeof *made);
    texturing job = {reader, made ? zt_allocate(count, sizeof(request)) : NULL, 0};
    if (!job.requests)
        return zt_out_of_memory(reader->error);
    for (size_t i = 0; i < count; i++) {
        made[i] = tidy(sources[i].material);
        if (wants_texture(reader, &sources[i]))
            job.requests[job.count++] = (request){.source = &sources[i]};
    }
    qsort(job.requests, job.count, sizeof(request), compare_requests);
    for (size_t i = 0; i < job.count; i++)
        job.requests[i].makes_texture =
            !i || compare_textures(job.requests[i - 1].source, job.requests[i].source);
    zt_status status = zt_reader_run(reader, job.count, make_texture, &job, reader->progress + 0.1);
    for (size_t i = 0, maker = 0; i < job.count; i++) {
        if (!conclude(reader, &job.requests[i]))
            status = zt_out_of_memory(reader->error);
        maker = job.requests[i].makes_texture ? i : maker;
        const zt_material_source *source = job.requests[i].source;
        zt_material *material = &made[source - sources];
        material->texture = job.requests[maker].texture;
        if (job.requests[maker].has_holes && !source->stated_alpha &&
            material->alpha_mode == ZT_ALPHA_OPAQUE)
            material->alpha_mode = ZT_ALPHA_CUTOUT;
    }
    free(job.requests);
    *materials = made;
    return status;
}

bool zt_needs_uvs(const zt_reader *reader, const zt_material *materials, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (materials[i].texture)
            return true;
    return !reader->desc.no_appearance;
}

bool zt_needs_colors(const zt_reader *reader, const zt_material *materials, size_t count) {
    size_t textured = 0;
    for (size_t i = 0; i < count; i++)
        textured += materials[i].texture != NULL;
    return !reader->desc.no_appearance && (!count || textured < count);
}
