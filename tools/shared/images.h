/* The members of zt_images by number, and memory for any choice of them. */
#ifndef TOOLS_SHARED_IMAGES_H
#define TOOLS_SHARED_IMAGES_H

#include <ztile/inspect.h>

/* In the order of zt_images, so that 1 << kind is the ZT_IMAGE_ bit. */
typedef enum image_kind {
    IMAGE_COLOR,
    IMAGE_DEPTH,
    IMAGE_IDS,
    IMAGE_INSTANCES,
    IMAGE_NORMALS,
    IMAGE_BARYCENTRICS,
    IMAGE_KEYS,
    IMAGE_SAMPLE_KEYS,
    IMAGE_SAMPLE_INSTANCES,
    IMAGE_SAMPLE_COLORS,
    IMAGE_BASE_COLORS,
    IMAGE_UVS,
    IMAGE_POSITIONS,
    IMAGE_COUNT
} image_kind;

zt_image *image_in(zt_images *images, int kind);

/* The bytes of one value. The images of samples have a value for each sample of a pixel. */
size_t value_bytes(int kind);
bool is_per_sample(int kind);

/* The images that have memory, as ZT_IMAGE_ bits. */
unsigned images_present(zt_images images);

/* The same images, without those whose bit is not in `kinds`. */
zt_images select_images(zt_images images, unsigned kinds);

/* Allocates those of `kinds` that have no memory yet. Release the images whatever the result. */
int reserve_images(zt_images *images, unsigned kinds, size_t pixels, int samples);
void release_images(zt_images *images);

#endif
