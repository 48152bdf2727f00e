/* What the shading kernels read, and their table.
 *
 * Shading is deferred: it starts from the packed ids that a drawn tile holds. Here a *fragment* is
 * a pixel together with a triangle that is seen in it. Its colour depends on those two alone, so
 * the way that fragments are batched never changes a byte. */
#ifndef ZT_SIMD_SHADING_H
#define ZT_SIMD_SHADING_H

#include "simd/frame.h"
#include "simd/lens.h"
#include "simd/sun.h"
#include "simd/texture.h"
#include "simd/tile.h"

enum { ZT_MOST_SAMPLES = 8 };

/* A sample's colour is 16-bit linear light with straight alpha, in two words. */
typedef struct zt_sample_color {
    int32_t red_green, blue_alpha;
} zt_sample_color;

/* Some fragments for a callback to shade, as zt_fragments describes them. */
enum { ZT_SURFACE_BATCH = 256 };

typedef struct zt_surface_batch {
    _Alignas(64) int32_t x[ZT_SURFACE_BATCH];
    int32_t y[ZT_SURFACE_BATCH], instances[ZT_SURFACE_BATCH], triangles[ZT_SURFACE_BATCH];
    float barycentrics[3][ZT_SURFACE_BATCH], positions[3][ZT_SURFACE_BATCH];
    float normals[3][ZT_SURFACE_BATCH], uvs[2][ZT_SURFACE_BATCH], colors[4][ZT_SURFACE_BATCH];
    int count;
} zt_surface_batch;

typedef enum zt_kernel_lighting {
    ZT_KERNEL_STUDIO,
    ZT_KERNEL_WORLD,
    ZT_KERNEL_UNLIT
} zt_kernel_lighting;

/* What holds for a whole frame. */
typedef struct zt_shading_frame {
    const zt_frame_constants *constants;
    zt_view view;
    bool streams;       /* positions come from the caller's arrays, even for a prepared mesh */
    bool needs_normals; /* or colours, which are set up with them */
    bool needs_uvs, needs_positions;
    bool flat; /* each triangle's own normal is used, and not its mesh's */
    zt_lens lens;
    /* The ray through (x, y) subpixels from the origin has the direction (x, y) * scale + shift in
     * camera space, with a z of 1. */
    float ray_scale[2], ray_shift[2];
    float world_rows[3][3]; /* turns normals from camera space to the world */
    zt_kernel_lighting lighting;
    float light_rows[3][3]; /* turns them to the space of lights that are fixed in the world */
    const zt_sun *sun;      /* NULL if there is none */
    bool draws_solids;      /* then blended surfaces get an alpha test, and glass fails it */
    int samples;
    zt_sample_color background;
    float linear[256]; /* the light that each sRGB code stands for */
    /* Takes the place of the lights, unless it is NULL. The kernels call it so that the fragments
     * are still in the cache. */
    void (*shade)(const void *context, int thread, zt_surface_batch *batch);
    const void *shade_context;
} zt_shading_frame;

/* The images that hold an attribute of the surface at each pixel's centre, from a tile's region on.
 */
typedef struct zt_geometry_images {
    zt_subimage normals, barycentrics, positions, uvs, base_colors;
} zt_geometry_images;

/* The colours at one sample position over a tile's region. Rows are ZT_TILE_SIZE long, and begin at
 * the region's left. */
typedef struct zt_color_plane {
    int32_t red_green[ZT_TILE_PIXELS], blue_alpha[ZT_TILE_PIXELS];
} zt_color_plane;

/* The layers that have been composited so far at one sample position, in the same layout. */
typedef struct zt_blend_plane {
    float sums[4][ZT_TILE_PIXELS];  /* premultiplied colour, and alpha */
    int32_t closed[ZT_TILE_PIXELS]; /* 0 where a further layer could show, and -1 elsewhere */
} zt_blend_plane;

/* One thread's working memory, which only the kernels look into. */
typedef struct zt_shading_work zt_shading_work;

/* ---- The kernels. Where they take `tiles` or `planes`, there is one for each sample. ---- */

/* Makes working memory forget the triangles that it has set up. From now on it serves this frame,
 * and looks packed ids up in this table. */
typedef void zt_begin_shading_kernel(zt_shading_work *work, const zt_shading_frame *frame,
                                     const zt_id_table *id_table, int thread);

/* Writes finished pixels. It gives up, and returns false, if it meets a see-through fragment. */
typedef bool zt_shade_pixels_kernel(zt_shading_work *work, const zt_tile *tiles, zt_subimage color);

/* Writes each sample's colour, and returns whether any fragment is see-through. */
typedef bool zt_shade_samples_kernel(zt_shading_work *work, const zt_tile *tiles,
                                     zt_color_plane *planes);

/* Writes those of the images that are wanted, and leaves alone the pixels where nothing is seen. */
typedef void zt_shade_geometry_kernel(zt_shading_work *work, const zt_tile *centre,
                                      const zt_geometry_images *images);

/* Notes which texels of the shadow maps a tile's nearest fragments read. */
typedef void zt_survey_shadows_kernel(zt_shading_work *work, const zt_tile *tiles);

/* Composites a tile's shaded samples behind the earlier layers, if it is not the first. Returns
 * whether a further layer could show anywhere. */
typedef bool zt_blend_layer_kernel(const zt_tile *tile, const zt_color_plane *layer, bool first,
                                   zt_blend_plane *blend);

/* Composites the sorted layers of a tile's region behind the earlier ones. The region begins
 * `first` pixels into the blend plane. */
typedef void zt_blend_list_kernel(const zt_tile *tile, int first, zt_blend_plane *blend);

/* Puts the background behind all the layers, and gives colours with straight alpha. */
typedef void zt_blend_background_kernel(const zt_shading_frame *frame, const zt_tile *tile,
                                        const zt_blend_plane *blend, zt_color_plane *result);

/* Both average samples into 8-bit pixels. In a row, each pixel's samples lie together. */
typedef void zt_resolve_planes_kernel(int samples, const zt_color_plane *planes, int width,
                                      int height, zt_subimage color);
typedef void zt_resolve_row_kernel(int samples, const char *sample_colors, int width, char *color);

/* zt_prepared_triangle for a list of triangles, with the search done in lanes. */
typedef void zt_read_shape_kernel(const zt_hierarchy *shape, const uint32_t *triangles, int count,
                                  float (*positions)[9]);

typedef struct zt_shading_kernels {
    size_t work_bytes; /* to be aligned to 64 bytes, and zeroed at first */
    zt_begin_shading_kernel *begin_shading;
    zt_shade_pixels_kernel *shade_pixels;
    zt_shade_samples_kernel *shade_samples;
    zt_shade_geometry_kernel *shade_geometry;
    zt_survey_shadows_kernel *survey_shadows;
    zt_blend_layer_kernel *blend_layer;
    zt_blend_list_kernel *blend_list;
    zt_blend_background_kernel *blend_background;
    zt_resolve_planes_kernel *resolve_planes;
    zt_resolve_row_kernel *resolve_row;
    zt_read_shape_kernel *read_shape;
} zt_shading_kernels;

#endif
