/* Materials as files describe them, and their conversion to the library's, with their textures. */
#ifndef ZT_IO_READ_MATERIALS_H
#define ZT_IO_READ_MATERIALS_H

#include "io/read/image.h"
#include "io/read/reader.h"

typedef struct zt_image_source {
    zt_text name;         /* as written; empty for no image */
    const char *referrer; /* the file that names it */
    zt_text embedded;     /* the content of an image file, if the model holds it */
    int width, height;    /* set if `embedded` is bare pixels instead: blue, green, red, alpha */
} zt_image_source;

enum { ZT_MATERIAL_TERMS = 4 };

/* A material's terms, by their order in it. */
static inline zt_material_term *zt_term_of(zt_material *material, int number) {
    zt_material_term *const terms[ZT_MATERIAL_TERMS] = {&material->emission, &material->specular,
                                                        &material->sheen, &material->transmission};
    return terms[number];
}

typedef struct zt_texture_source {
    zt_image_source image;
    zt_wrap wrap_u, wrap_v;
    zt_filter filter;
} zt_texture_source;

typedef struct zt_material_source {
    zt_material material; /* without its textures */
    bool stated_alpha;    /* if not, the texture's alpha decides the alpha mode */
    zt_image_source color, opacity;
    zt_wrap wrap_u, wrap_v;
    zt_filter filter;
    zt_texture_source terms[ZT_MATERIAL_TERMS]; /* a term is left out if its texture is */
} zt_material_source;

/* What stands in for a material that a file leaves out. */
static inline zt_material_source zt_plain_material(void) {
    return (zt_material_source){.material.base_color = {0.56f, 0.56f, 0.56f, 1}};
}

/* Makes an array that the model owns. An image that is missing, damaged or out of reach is a
 * warning. The limit on texture memory applies to one call, so a reader makes only one. */
zt_status zt_make_materials(zt_reader *reader, const zt_material_source *sources, size_t count,
                            const zt_material **materials);

/* Whether to read a mesh's uvs, which depth and ids need only for cut-outs. */
bool zt_needs_uvs(const zt_reader *reader, const zt_material *materials, size_t count);

/* Whether to read the colours of a one-mesh format. Scanners save them beside a texture of the same
 * thing, and the two must not be multiplied. */
bool zt_needs_colors(const zt_reader *reader, const zt_material *materials, size_t count);

/* textures.c: gives each of `materials` the texture that its source asks for, if the load needs it,
 * and the alpha mode that the texture calls for. The model owns the textures. */
zt_status zt_make_textures(zt_reader *reader, const zt_material_source *sources, size_t count,
                           zt_material *materials);

#endif
