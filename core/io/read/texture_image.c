/* The images that textures are made from. Each is decoded straight into its texture's memory. */
#include "io/read/texture_image.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define LEFT_OUT "texture left out: "

enum { HALF_ALPHA = 128 };

static zt_status keep_string(const char *start, const char *rest, char **copy, zt_error *error) {
    const size_t size = strlen(start) + strlen(rest) + 1;
    *copy = zt_allocate(size, 1);
    if (!*copy)
        return zt_out_of_memory(error);
    (void)snprintf(*copy, size, "%s%s", start, rest);
    return ZT_OK;
}

/* A missing or damaged image does not stop the load. */
static bool is_warning(zt_status status) {
    return status == ZT_ERROR_FILE || status == ZT_ERROR_FORMAT;
}

/* ---- Before decoding ---- */

zt_status zt_texture_image_find(const zt_reader *reader, const zt_image_source *source,
                                zt_texture_image *image) {
    if (!zt_text_size(source->name))
        return ZT_OK;
    image->source = source;
    char path[PATH_MAX], real[PATH_MAX];
    if (source->embedded.at) {
        (void)snprintf(path, sizeof path, "%s: image %.*s", source->referrer,
                       ZT_TEXT_ARGUMENTS(source->name));
        return keep_string("", path, &image->path, reader->error);
    }
    (void)zt_reader_find(reader, source->referrer, source->name, path);
    const bool within = zt_reach_resolve(&reader->reach, path, real);
    const zt_status status = keep_string("", path, &image->path, reader->error);
    return status ? status
                  : keep_string("", within ? real : path, &image->real_path, reader->error);
}

void zt_texture_image_release(zt_texture_image *image) {
    free(image->path);
    free(image->real_path);
}

int zt_texture_image_compare(const zt_texture_image *a, const zt_texture_image *b) {
    if (!a->source || !b->source)
        return !b->source - !a->source;
    if (a->real_path && b->real_path)
        return strcmp(a->real_path, b->real_path);
    const zt_text first = a->source->embedded, second = b->source->embedded;
    const int order =
        first.at == second.at && first.end == second.end ? 0 : zt_text_compare(first, second);
    return order ? order
                 : (a->source->width > b->source->width) - (a->source->width < b->source->width);
}

static zt_status open_image(const zt_reader *reader, const zt_texture_image *image, zt_file *file,
                            zt_error *error) {
    *file = (zt_file){.path = image->path, .bytes = image->source->embedded};
    return image->real_path ? zt_reach_open(&reader->reach, image->path, file, error) : ZT_OK;
}

zt_status zt_texture_image_inspect(const zt_reader *reader, zt_texture_image *image,
                                   bool only_alpha_matters) {
    zt_file file;
    zt_error problem;
    zt_image_header header = {image->source->width, image->source->height, true};
    zt_status status = open_image(reader, image, &file, &problem);
    if (!status && image->real_path)
        zt_reader_opened(reader, image->path);
    if (!status && !image->source->width)
        status = zt_read_image_header(&file, &header, &problem);
    if (!status && (header.may_have_alpha || !only_alpha_matters))
        status = zt_check_image_size(&file, header, &problem);
    zt_file_close(&file);
    if (!status)
        image->header = header;
    else if (is_warning(status))
        zt_reader_warn(reader, LEFT_OUT "%s", problem.message);
    else
        return zt_fail(reader->error, status, "%s", problem.message);
    return ZT_OK;
}

/* ---- Decoding ---- */

static uint8_t *pixel_at(zt_pixels in, int x, int y) {
    return in.rgba + (size_t)y * in.row_stride + 4 * (size_t)x;
}

/* The pixel of `image` that lies under one of `target`, when it is stretched over that. */
static uint8_t *pixel_under(zt_pixels image, zt_pixels target, int x, int y) {
    return pixel_at(image, x * image.width / target.width, y * image.height / target.height);
}

static void copy_bare_pixels(const char *bgra, zt_pixels to) {
    for (int y = 0; y < to.height; y++, bgra += 4 * (size_t)to.width)
        for (size_t i = 0; i < 4 * (size_t)to.width; i++)
            pixel_at(to, 0, y)[i] = (uint8_t)bgra[i % 2 ? i : i ^ 2];
}

/* Clears `to->rgba` if the image has to be left out. */
static zt_status decode(const zt_reader *reader, const zt_texture_image *image, zt_pixels *to,
                        char **warning, zt_error *error) {
    if (image->source->width) {
        copy_bare_pixels(image->source->embedded.at, *to);
        return ZT_OK;
    }
    zt_file file;
    zt_error damage = {0};
    zt_status status = open_image(reader, image, &file, error);
    status = status ? status : zt_decode_image(&file, *to, &damage, error);
    zt_file_close(&file);
    if (is_warning(status)) {
        to->rgba = NULL;
        return keep_string(LEFT_OUT, error->message, warning, error);
    }
    return status || !damage.status
               ? status
               : keep_string("texture may look wrong: ", damage.message, warning, error);
}

static bool has_holes(zt_pixels in) {
    uint8_t common = 255;
    for (int y = 0; y < in.height && common == 255; y++)
        for (int x = 0; x < in.width; x++)
            common &= pixel_at(in, x, y)[3];
    return common != 255;
}

/* Stops at the first pixel that a cut-out would keep, so it is exact only below that. */
static uint8_t greatest_alpha(zt_pixels in) {
    uint8_t greatest = 0;
    for (int y = 0; y < in.height && greatest < HALF_ALPHA; y++)
        for (int x = 0; x < in.width; x++)
            greatest = pixel_at(in, x, y)[3] > greatest ? pixel_at(in, x, y)[3] : greatest;
    return greatest;
}

/* What a texture's alpha means where the file does not say. It makes a cut-out, unless that would
 * leave nothing. A texture that is faint all over is see-through instead, and alpha that is zero
 * all over is a channel that its writer never filled in. */
static zt_alpha_mode guess_alpha_mode(zt_pixels in) {
    const uint8_t greatest = greatest_alpha(in);
    for (int y = 0; !greatest && y < in.height; y++)
        for (int x = 0; x < in.width; x++)
            pixel_at(in, x, y)[3] = 255;
    return greatest >= HALF_ALPHA ? ZT_ALPHA_CUTOUT : greatest ? ZT_ALPHA_BLEND : ZT_ALPHA_OPAQUE;
}

/* `color` lies in the top left corner of `target`, or is absent and so white. Working backwards,
 * no pixel is overwritten before it has been read. */
static void stretch_color(zt_pixels color, zt_pixels target) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    if (color.rgba && color.width == target.width && color.height == target.height)
        return;
    for (int y = target.height - 1; y >= 0; y--)
        for (int x = target.width - 1; x >= 0; x--)
            memmove(pixel_at(target, x, y), color.rgba ? pixel_under(color, target, x, y) : white,
                    sizeof white);
}

/* An opacity map is its alpha if it has any, and otherwise its grey level. */
static void apply_opacity(zt_pixels opacity, zt_pixels target) {
    const int channel = has_holes(opacity) && greatest_alpha(opacity) ? 3 : 1;
    for (int y = 0; y < target.height; y++)
        for (int x = 0; x < target.width; x++)
            pixel_at(target, x, y)[3] = pixel_under(opacity, target, x, y)[channel];
}

/* What write_pixels returns when no texture is to be made after all. */
static const zt_status not_wanted = ZT_ERROR_UNSUPPORTED;

static zt_status write_pixels(void *context, uint8_t *pixels, size_t row_stride, zt_error *error) {
    zt_texture_recipe *recipe = context;
    const zt_reader *reader = recipe->reader;
    zt_pixels target = {.row_stride = row_stride, .width = recipe->width, .height = recipe->height};
    target.rgba = pixels;
    zt_pixels color = {0}, opacity = {0};
    uint8_t *scratch = NULL;
    zt_status status = ZT_OK;
    if (recipe->opacity) {
        const zt_image_header size = recipe->opacity->header;
        scratch = zt_allocate((size_t)size.width * (size_t)size.height, 4);
        opacity = (zt_pixels){scratch, 4 * (size_t)size.width, size.width, size.height};
        status = scratch ? decode(reader, recipe->opacity, &opacity, &recipe->warnings[1], error)
                         : zt_out_of_memory(error);
    }
    /* An opacity map replaces the colour image's alpha, which is all that depth and ids want. */
    if (!status && recipe->color &&
        (!reader->desc.no_appearance || (!opacity.rgba && recipe->color->header.may_have_alpha))) {
        const zt_image_header size = recipe->color->header;
        color = (zt_pixels){pixels, row_stride, size.width, size.height};
        status = decode(reader, recipe->color, &color, &recipe->warnings[0], error);
    }
    const bool drawn = !status && (color.rgba || opacity.rgba);
    if (drawn) {
        stretch_color(color, target);
        if (opacity.rgba)
            apply_opacity(opacity, target);
        if (has_holes(target))
            recipe->alpha_mode = recipe->stated_alpha ? ZT_ALPHA_CUTOUT : guess_alpha_mode(target);
    }
    free(scratch);
    if (status)
        return status;
    return recipe->alpha_mode == ZT_ALPHA_CUTOUT || (drawn && !reader->desc.no_appearance)
               ? ZT_OK
               : not_wanted;
}

zt_status zt_texture_recipe_make(zt_texture_recipe *recipe, zt_error *error) {
    const zt_texture_desc desc = {.width = recipe->width, .height = recipe->height};
    const zt_status status =
        zt_texture_create_in_place(&desc, write_pixels, recipe, &recipe->texture, error);
    return status == not_wanted ? ZT_OK : status;
}
