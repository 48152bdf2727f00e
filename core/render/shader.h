/* Turns what a tile sees into colour, normals and barycentrics. */
#ifndef ZT_RENDER_SHADER_H
#define ZT_RENDER_SHADER_H

#include "raster/place.h"
#include "simd/kernels.h"
#include "simd/tile.h"

typedef struct zt_shader zt_shader;

/* Replaces a sample position's surface with the next layer behind it. */
typedef struct zt_peeler {
    void (*peel)(void *context, int sample);
    void *context;
} zt_peeler;

/* NULL if memory runs out. */
zt_shader *zt_shader_create(const zt_kernels *kernels, int threads);
void zt_shader_destroy(zt_shader *shader);
size_t zt_shader_bytes(const zt_shader *shader);

/* Both outlive the frame, and the images' strides are filled in. False if memory runs out. */
bool zt_shader_begin(zt_shader *shader, const zt_viewing *viewing, const zt_images *images);

/* Writes the normals and barycentrics that are asked for, from the pixels' centres. */
void zt_shade_geometry(zt_shader *shader, int thread, const zt_surface *centre);

/* Writes the colour and sample colours that are asked for, from one surface for each sample. */
void zt_shade_color(zt_shader *shader, int thread, const zt_surface *surfaces, zt_peeler peeler);

/* All four of those images, for a part of the image where nothing is seen. */
void zt_shade_nothing(zt_shader *shader, zt_rectangle pixels);

/* Of up to 16 fragments, the bits of those that are not cut out. They lie at the image's pixels
 * (x, y), sampled at an offset in subpixels. */
unsigned zt_shade_alpha_test(zt_shader *shader, int thread, unsigned wanted, const int32_t x[16],
                             const int32_t y[16], int32_t offset_x, int32_t offset_y,
                             const int32_t instances[16], const int32_t triangles[16]);

/* The work of zt_resolve_samples, on checked arguments. */
void zt_shade_resolve_samples(zt_shader *shader, const zt_frame_desc *frame, zt_image sample_colors,
                              zt_image color);

#endif
