/* Turns what a tile sees into colour, and into the images of the surface's attributes. */
#ifndef ZT_RENDER_SHADER_H
#define ZT_RENDER_SHADER_H

#include "scene/scene.h"
#include "simd/kernels.h"
#include "simd/shading.h"

typedef struct zt_shader zt_shader;

/* Returns NULL if memory runs out. */
zt_shader *zt_shader_create(const zt_kernels *kernels, int threads);
void zt_shader_destroy(zt_shader *shader);
size_t zt_shader_bytes(const zt_shader *shader);

/* For the frames that begin from now on: the sun that lights them or NULL, and whether they draw
 * only what is solid, as its shadow maps do. */
void zt_shader_set_sun(zt_shader *shader, const zt_sun *sun, bool draws_solids);

/* All that it is given must outlive the frame, and the images' strides must be filled in. Returns
 * false if memory runs out. */
bool zt_shader_begin(zt_shader *shader, const zt_scene *scene, const zt_frame_desc *desc,
                     const zt_frame_constants *constants, const zt_images *images);

const zt_shading_frame *zt_shader_frame(const zt_shader *shader);

/* A thread's memory for the kernels, ready for the packed ids of the range that is being drawn. */
zt_shading_work *zt_shader_work(zt_shader *shader, int thread);

/* The same, for one tile whose samples have been given ids from a table of its own. */
zt_shading_work *zt_shader_work_with(zt_shader *shader, int thread, const zt_id_table *id_table);

/* A thread's plane of colours for each sample. There are planes only if the samples' colours are
 * asked for, or the scene has blending. */
zt_color_plane *zt_shader_planes(const zt_shader *shader, int thread);

/* Whether any of zt_geometry_images is asked for. */
bool zt_wants_geometry(const zt_images *images);

/* Writes those, from the pixels' centres. */
void zt_shade_geometry(const zt_shader *shader, zt_shading_work *work, const zt_tile *centre);

/* Writes the colour image from a tile's samples at each position. It gives up, and returns false,
 * if the samples' own colours are needed, either by the caller or because something is see-through.
 */
bool zt_shade_pixels(const zt_shader *shader, zt_shading_work *work, const zt_tile *tiles);

/* Writes the colour and the sample colours that are asked for, over some pixels of the image. */
void zt_write_color_planes(const zt_shader *shader, const zt_color_plane *planes,
                           zt_rectangle pixels);

/* Writes all of those images, for some pixels where nothing is seen. */
void zt_shade_nothing(zt_shader *shader, zt_rectangle pixels);

/* The work of zt_resolve_samples, on checked arguments. */
void zt_shade_resolve_samples(zt_shader *shader, const zt_frame_desc *frame, zt_image sample_colors,
                              zt_image color);

#endif
