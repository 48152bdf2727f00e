/* What the shading kernels read, and their table. A fragment is a pixel and a triangle seen in it,
 * and its colour depends on those two alone. */
#ifndef ZT_SIMD_SHADING_H
#define ZT_SIMD_SHADING_H

#include "simd/lens.h"
#include "simd/texture.h"
#include "simd/tile.h"
#include "simd/view.h"

enum { ZT_MOST_SAMPLES = 8, ZT_TILE_PIXELS = ZT_TILE_SIZE * ZT_TILE_SIZE };

/* One of the caller's arrays. The kernels load 16 bytes at a time, which near the end would be too
 * many, so elements from `first_cramped` on are copied out first. */
typedef struct zt_array {
    const char *values; /* NULL if there is no such array */
    size_t stride;
    uint32_t last, first_cramped, element_size;
} zt_array;

/* A value for each corner of each triangle. It is found in one of three ways: at the corner's
 * vertex; through `indices`, three to an element; or at the triangle's number, `corner_step` bytes
 * further on for each corner. */
typedef struct zt_corner_array {
    zt_array array, indices;
    size_t corner_step;
    bool by_vertex;
} zt_corner_array;

/* Laid out as zt_material. */
typedef enum zt_opacity { ZT_SOLID, ZT_CUT_OUT, ZT_BLENDED } zt_opacity;
typedef struct zt_finish {
    float color[4];
    const struct zt_texture *texture;
    zt_opacity opacity;
    float cutoff;
} zt_finish;

typedef struct zt_shaded_instance {
    float pivot[3], rows[3][4]; /* as in zt_placement, but orthographic depth is always 1 */
    float normal_rows[3][3];    /* mesh to camera; lengths are not kept */
    zt_array indices;           /* three of 16 or 32 bits to an element */
    zt_corner_array positions, normals, colors, uvs;
    const zt_finish *finishes;
    const uint32_t *triangle_finishes; /* NULL for the first throughout */
    uint32_t last_finish;
    bool cuts_out,
        blends; /* whether the mesh was made with such finishes; if not, they are solid */
} zt_shaded_instance;

/* A sample's colour is 16-bit linear light with straight alpha, in two words. */
typedef struct zt_sample_color {
    int32_t red_green, blue_alpha;
} zt_sample_color;

/* What holds for a whole frame. */
typedef struct zt_shading_frame {
    zt_view view;
    zt_lens lens;
    /* A ray through (x, y) subpixels from the origin runs along (x, y) * scale + shift, and 1. */
    float ray_scale[2], ray_shift[2];
    float world_rows[3][3]; /* for normals: camera to world */
    int samples;
    zt_sample_color background;
    float linear[256]; /* for each sRGB code */
} zt_shading_frame;

/* Every sample's colour over a tile's region, laid out like a zt_surface. */
typedef struct zt_color_plane {
    int32_t red_green[ZT_TILE_PIXELS], blue_alpha[ZT_TILE_PIXELS];
} zt_color_plane;

/* The layers so far, at one sample position: colour times alpha, and alpha. */
typedef struct zt_blend_plane {
    float sums[4][ZT_TILE_PIXELS];
    int32_t triangles[ZT_TILE_PIXELS]; /* 0 where more can show and -1 elsewhere, between layers */
} zt_blend_plane;

/* One thread's working memory, of which only the head matters outside the kernels. */
typedef struct zt_shading_work {
    const zt_shading_frame *frame;
    /* The result need only hold until the next call. */
    const zt_shaded_instance *(*find_instance)(void *context, int32_t instance);
    void *context;
    int facet_count; /* triangles that are set up; 0 forgets them */
} zt_shading_work;

/* The kernels. Where there are `surfaces` or `planes`, there is one for each sample. */

/* Gives up, returning false, on meeting something that can be seen through. */
typedef bool zt_shade_pixels_kernel(zt_shading_work *work, const zt_surface *surfaces,
                                    zt_patch color);

/* Returns whether anything can be seen through. */
typedef bool zt_shade_samples_kernel(zt_shading_work *work, const zt_surface *surfaces,
                                     zt_color_plane *planes);

/* Adds a shaded layer behind the others. Returns whether more can show behind it. */
typedef bool zt_blend_layer_kernel(const zt_surface *surface, const zt_color_plane *layer,
                                   bool first, zt_blend_plane *blend);
typedef void zt_blend_background_kernel(const zt_shading_frame *frame, const zt_surface *surface,
                                        const zt_blend_plane *blend, zt_color_plane *result);

/* Both turn samples into 8-bit pixels. In a row, each pixel's samples lie together. */
typedef void zt_resolve_planes_kernel(int samples, const zt_color_plane *planes, int width,
                                      int height, zt_patch color);
typedef void zt_resolve_row_kernel(int samples, const char *sample_colors, int width, char *color);

/* Leaves alone the pixels where nothing is seen. */
typedef void zt_shade_geometry_kernel(zt_shading_work *work, const zt_surface *centre,
                                      zt_patch normals, zt_patch barycentrics);

/* Of the `wanted` fragments, the bits of those that are not cut out. */
typedef unsigned zt_test_alpha_kernel(zt_shading_work *work, unsigned wanted, const int32_t x[16],
                                      const int32_t y[16], int32_t offset_x, int32_t offset_y,
                                      const int32_t instances[16], const int32_t triangles[16]);

typedef struct zt_shading_kernels {
    size_t work_bytes; /* to be aligned to 64 bytes, and zeroed at first */
    zt_shade_pixels_kernel *shade_pixels;
    zt_shade_samples_kernel *shade_samples;
    zt_blend_layer_kernel *blend_layer;
    zt_blend_background_kernel *blend_background;
    zt_resolve_planes_kernel *resolve_planes;
    zt_resolve_row_kernel *resolve_row;
    zt_shade_geometry_kernel *shade_geometry;
    zt_test_alpha_kernel *test_alpha;
} zt_shading_kernels;

#endif
