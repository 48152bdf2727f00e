/* A table of the members of zt_images, and what follows from it. */
#include "shared/images.h"

#include "shared/messages.h"
#include "shared/pixels.h"

#define AT(member) offsetof(zt_images, member)

static const struct {
    size_t offset, bytes;
} members[IMAGE_COUNT] = {
    [IMAGE_COLOR] = {AT(color), 4},
    [IMAGE_DEPTH] = {AT(depth), 4},
    [IMAGE_IDS] = {AT(ids), 4},
    [IMAGE_INSTANCES] = {AT(instances), 4},
    [IMAGE_NORMALS] = {AT(normals), 12},
    [IMAGE_BARYCENTRICS] = {AT(barycentrics), 12},
    [IMAGE_KEYS] = {AT(keys), 4},
    [IMAGE_SAMPLE_KEYS] = {AT(sample_keys), 4},
    [IMAGE_SAMPLE_INSTANCES] = {AT(sample_instances), 4},
    [IMAGE_SAMPLE_COLORS] = {AT(sample_colors), 8},
    [IMAGE_BASE_COLORS] = {AT(base_colors), 4},
    [IMAGE_UVS] = {AT(uvs), 8},
    [IMAGE_POSITIONS] = {AT(positions), 12},
};

_Static_assert(sizeof(zt_images) == IMAGE_COUNT * sizeof(zt_image), "an image is not in the table");

zt_image *image_in(zt_images *images, int kind) {
    return (void *)((char *)images + members[kind].offset);
}

size_t value_bytes(int kind) { return members[kind].bytes; }

bool is_per_sample(int kind) { return kind >= IMAGE_SAMPLE_KEYS && kind <= IMAGE_SAMPLE_COLORS; }

unsigned images_present(zt_images images) {
    unsigned kinds = 0;
    for (int kind = 0; kind < IMAGE_COUNT; kind++)
        kinds |= image_in(&images, kind)->pixels ? 1U << kind : 0;
    return kinds;
}

zt_images select_images(zt_images images, unsigned kinds) {
    for (int kind = 0; kind < IMAGE_COUNT; kind++)
        if (!(kinds >> kind & 1))
            *image_in(&images, kind) = (zt_image){0};
    return images;
}

int reserve_images(zt_images *images, unsigned kinds, size_t pixels, int samples) {
    for (int kind = 0; kind < IMAGE_COUNT; kind++) {
        zt_image *image = image_in(images, kind);
        const size_t count = is_per_sample(kind) ? pixels * (size_t)samples : pixels;
        if (kinds >> kind & 1 && !image->pixels &&
            !(image->pixels = allocate_pixels(count, value_bytes(kind))))
            return out_of_memory();
    }
    return 0;
}

void release_images(zt_images *images) {
    for (int kind = 0; kind < IMAGE_COUNT; kind++)
        free(image_in(images, kind)->pixels);
    *images = (zt_images){0};
}
