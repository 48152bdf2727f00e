/* The ray casting kernels.
 *
 * A ray is named by the point (x, y) where it crosses the undistorted image, in the subpixels of
 * simd/view.h. So it passes through (x depth, y depth, depth) in view space, or (x, y, depth) if
 * the camera is orthographic. The rays of a rectangle of pixels descend the hierarchies together,
 * as a *beam*, so that a box is tested once for all of them. */
#ifndef ZT_SIMD_RAYS_H
#define ZT_SIMD_RAYS_H

#include "simd/instance_tree.h"
#include "simd/lens.h"
#include "simd/tile.h"

/* Behind a distorting lens, a beam is at most a square of this size that is aligned in its tile. */
enum { ZT_DISTORTED_BEAM_SIZE = 16 };

/* A rectangle of the undistorted image, with its edges included. */
typedef struct zt_ray_bounds {
    float low[2], high[2];
} zt_ray_bounds;

typedef struct zt_ray_camera {
    const zt_frame_constants *constants;
    zt_view view;
    zt_lens lens;
    float scale[2], shift[2];  /* from the lens's normalized coordinates to subpixels */
    float least_z, greatest_z; /* the range of screen z between the near and far planes */
} zt_ray_camera;

typedef struct zt_beam {
    const zt_ray_camera *camera;
    const zt_tile *tile;
    zt_rectangle pixels;               /* of the tile */
    zt_ray_bounds bounds;              /* around all its rays */
    zt_fragment_list *alpha_fragments; /* hits that are yet to be shaded; empty between instances */

    /* The way back from a ray to its pixel, which is within pixel_range + to_pixels (ray - axis).
     * Without distortion that is exact, and the range is a single point. */
    float axis[2], to_pixels[2][2];
    zt_ray_bounds pixel_range;

    int32_t farthest_key;   /* no sample of the beam has a lesser depth key */
    int32_t samples_tested; /* by the hidden tests that have succeeded since that was found */

    bool distorted;
    /* The x and y of each pixel's ray, in the order of ray_indices; NaN where a pixel has none. */
    float distorted_rays[2][ZT_DISTORTED_BEAM_SIZE * ZT_DISTORTED_BEAM_SIZE];
} zt_beam;

typedef struct zt_ray_kernels {
    /* Fills in a beam from its camera, tile and pixels. Returns false if it has no rays. */
    bool (*generate_rays)(zt_beam *beam);

    /* Merges each ray's first hit into the tile. */
    void (*cast)(zt_beam *beam, const zt_instance_tree *tree);

    /* Returns false only if no ray within the bounds can hit any of the tree's instances. */
    bool (*may_hit)(const zt_ray_camera *camera, const zt_ray_bounds *rays,
                    const zt_instance_tree *tree);
} zt_ray_kernels;

#endif
