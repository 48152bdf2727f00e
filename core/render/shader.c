/* Turns what a tile sees into colour: so far, the silhouette in grey over the background. */
#include "render/shader.h"

#include "base/memory.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct zt_shader {
    const zt_viewing *viewing;
    const zt_images *images;
};

zt_shader *zt_shader_create(const zt_kernels *kernels, int threads) {
    return zt_allocate_zeroed(1, sizeof(zt_shader));
}
void zt_shader_destroy(zt_shader *shader) { free(shader); }
size_t zt_shader_bytes(const zt_shader *shader) { return sizeof *shader; }
bool zt_shader_begin(zt_shader *shader, const zt_viewing *viewing, const zt_images *images) {
    *shader = (zt_shader){viewing, images};
    return true;
}
static void put(zt_shader *shader, int x, int y, const void *color) {
    const zt_image image = shader->images->color;
    if (image.pixels)
        memcpy((char *)image.pixels + (size_t)y * image.row_stride + 4 * (size_t)x, color, 4);
}
void zt_shade_geometry(zt_shader *shader, int thread, const zt_surface *centre) {}
void zt_shade_color(zt_shader *shader, int thread, const zt_surface *surfaces, zt_peeler peeler) {
    static const uint8_t grey[4] = {180, 180, 180, 255};
    for (int y = 0; y < surfaces->height; y++)
        for (int x = 0; x < surfaces->width; x++)
            put(shader, surfaces->x + x, surfaces->y + y,
                surfaces->triangles[y * ZT_TILE_SIZE + x] < 0 ? shader->viewing->frame.background
                                                              : grey);
}
void zt_shade_nothing(zt_shader *shader, zt_rectangle pixels) {
    for (int y = pixels.top; y < pixels.bottom; y++)
        for (int x = pixels.left; x < pixels.right; x++)
            put(shader, x, y, shader->viewing->frame.background);
}
unsigned zt_shade_alpha_test(zt_shader *shader, int thread, unsigned wanted, const int32_t x[16],
                             const int32_t y[16], int32_t offset_x, int32_t offset_y,
                             const int32_t instances[16], const int32_t triangles[16]) {
    return wanted;
}
void zt_shade_resolve_samples(zt_shader *shader, const zt_frame_desc *frame, zt_image sample_colors,
                              zt_image color) {}
