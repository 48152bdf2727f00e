/* The images that textures are made from: finding them, and decoding them into a texture. */
#ifndef ZT_IO_READ_TEXTURE_IMAGE_H
#define ZT_IO_READ_TEXTURE_IMAGE_H

#include "io/read/materials.h"

/* An image that a material names, as far as is known without decoding it. */
typedef struct zt_texture_image {
    const zt_image_source *source; /* NULL for no image */
    char *path, *real_path;        /* of a file, as it was found and with its links resolved */
    zt_image_header header;
} zt_texture_image;

/* Fills a zeroed image, which is to be released even on failure. */
zt_status zt_texture_image_find(const zt_reader *reader, const zt_image_source *source,
                                zt_texture_image *image);
void zt_texture_image_release(zt_texture_image *image);

/* An order in which the same image is equal to itself, by whatever name it was reached. */
int zt_texture_image_compare(const zt_texture_image *a, const zt_texture_image *b);

/* Fills in the header. It warns of an image that cannot be read, and leaves its header zero. Depth
 * and ids have no use for an image without alpha, so they may ask for that to pass at any size. */
zt_status zt_texture_image_inspect(const zt_reader *reader, zt_texture_image *image,
                                   bool only_alpha_matters);

/* What a texture is made from, and how that turned out. */
typedef struct zt_texture_recipe {
    const zt_reader *reader;
    const zt_texture_image *color, *opacity; /* either may be NULL */
    int width, height;                       /* the greater of the two images' */
    bool stated_alpha;                       /* as in zt_material_source */
    zt_texture *texture;                     /* repeats; NULL if it was left out */
    zt_alpha_mode alpha_mode; /* that its alpha calls for, if the materials state none */
    char *warnings[2];        /* to be freed; kept for the caller's thread to announce */
} zt_texture_recipe;

/* Decodes the images and makes the texture. It may run on any thread. */
zt_status zt_texture_recipe_make(zt_texture_recipe *recipe, zt_error *error);

#endif
