/* Large triangles: those that are too wide for 16-bit coordinates, or that need clipping. The few
 * that need clipping leave the lanes, and are clipped one at a time in double precision. */
#ifndef ZT_SIMD_LARGE_H
#define ZT_SIMD_LARGE_H

#include "simd/affine.h"
#include "simd/frame.h"
#include "simd/outcomes.h"

/* A triangle that needs clipping, as it leaves the lanes. */
typedef struct zt_projected_triangle {
    float positions[9]; /* of the three corners, in the mesh */
    bool inside[3];     /* between the near and far planes, and within the guard band */
    int32_t x[3], y[3]; /* snapped; they hold only for corners that are inside */
    int32_t packed_id;
} zt_projected_triangle;

/* A large triangle, or a part of a clipped one, that is ready to draw. */
typedef struct zt_large_triangle {
    int32_t x[3], y[3]; /* subpixels from the view's origin, clockwise */
    int32_t anchor_x, anchor_y;
    float screen_z, dz_dx, dz_dy; /* at the anchor, and for each subpixel from it */
    float least_z, greatest_z;
    int32_t packed_id;
    int16_t left, top, right, bottom; /* the pixels of the image that it may cover */
} zt_large_triangle;

enum {
    ZT_LARGE_WORDS = sizeof(zt_large_triangle) / sizeof(int32_t),
    /* A large triangle that is nowhere this many subpixels thick, along x or y, is a sliver. */
    ZT_SLIVER_THICKNESS = 2 * ZT_SUBPIXELS
};

/* Slopes are clamped to this, so that no product with a distance on screen can overflow. */
#define ZT_STEEPEST_SLOPE 1e30f

static inline zt_rectangle zt_large_pixels(const zt_large_triangle *triangle) {
    return (zt_rectangle){triangle->left, triangle->top, triangle->right, triangle->bottom};
}

/* For pixels inside the image. */
static inline void zt_set_large_pixels(zt_large_triangle *triangle, zt_rectangle pixels) {
    triangle->left = (int16_t)pixels.left;
    triangle->top = (int16_t)pixels.top;
    triangle->right = (int16_t)pixels.right;
    triangle->bottom = (int16_t)pixels.bottom;
}

/* Each of six planes adds a corner at most, but for rounding, which the rest allows for. */
enum { ZT_MOST_CLIPPED_CORNERS = 16 };

/* Clipping leaves a convex polygon, which is drawn as a fan of triangles. */
typedef struct zt_triangle_fan {
    zt_large_triangle triangles[ZT_MOST_CLIPPED_CORNERS - 2];
    int count;
    zt_outcome outcome; /* why there are none, if there are none */
} zt_triangle_fan;

/* ---- plain/large.c ---- */

/* Clips, culls and sets up a triangle. `image` is the scissor of the whole image. */
void zt_set_up_clipped(const zt_frame_constants *constants, const zt_scissor *image,
                       const zt_instance_transform *transform,
                       const zt_projected_triangle *projected, zt_triangle_fan *fan);

/* screen z = at_origin + dz_dx * x + dz_dy * y, in subpixels from the view's origin. */
typedef struct zt_z_plane {
    double at_origin, dz_dx, dz_dy;
} zt_z_plane;

/* From three corners in view space, which may be behind the eye. It is not finite if the triangle
 * is seen exactly edge-on. */
static inline zt_z_plane zt_z_plane_through(const double corners[9], bool perspective) {
    /* The plane is normal . (x, y, depth) = offset. Under perspective, dividing that by depth and
     * by offset leaves 1 / depth as a linear function of the screen position (x, y) / depth. */
    double normal[3];
    zt_triangle_normal(corners, corners + 3, corners + 6, normal);
    const double offset = zt_dot3(normal, corners);
    if (perspective)
        return (zt_z_plane){normal[2] / offset, normal[0] / offset, normal[1] / offset};
    return (zt_z_plane){offset / normal[2], -normal[0] / normal[2], -normal[1] / normal[2]};
}

/* ---- plain/clip.c ---- */

typedef struct zt_clipped_polygon {
    int32_t x[ZT_MOST_CLIPPED_CORNERS], y[ZT_MOST_CLIPPED_CORNERS]; /* snapped */
    int count;
    double least_depth, greatest_depth;
} zt_clipped_polygon;

/* Clips to the guard band and the near and far planes. `corners` are the three in view space. Those
 * that are inside keep the snapped positions that their unclipped neighbours have for them. */
void zt_clip(const zt_view *view, const zt_projected_triangle *projected, const double corners[9],
             zt_clipped_polygon *polygon);

#endif
