/* Generates a beam's rays, and the affine function that leads from a ray back to near its pixel. */
#include "simd/kernels/rays/beam.h"

#include "simd/kernels/lens.h"

static void generate_undistorted(zt_beam *beam) {
    const zt_rectangle *pixels = &beam->pixels;
    const int first[2] = {pixels->left, pixels->top}, end[2] = {pixels->right, pixels->bottom};
    for (int k = 0; k < 2; k++) {
        const int middle = (first[k] + end[k]) / 2;
        beam->bounds.low[k] = (float)(first_ray(beam, k) + first[k] * ZT_SUBPIXELS);
        beam->bounds.high[k] = (float)(first_ray(beam, k) + (end[k] - 1) * ZT_SUBPIXELS);
        beam->axis[k] = (float)(first_ray(beam, k) + middle * ZT_SUBPIXELS);
        beam->to_pixels[k][k] = 1.0f / ZT_SUBPIXELS;
        beam->to_pixels[k][1 - k] = 0;
        beam->pixel_range.low[k] = beam->pixel_range.high[k] = (float)middle;
    }
}

/* The least and greatest values so far in each lane, NaNs aside. */
typedef struct ranges {
    vfloat low[2], high[2];
} ranges;

LANE_INLINE ranges empty_ranges(void) {
    return (ranges){{floats(INFINITY), floats(INFINITY)}, {floats(-INFINITY), floats(-INFINITY)}};
}

LANE_INLINE void widen(ranges *range, int k, vfloat values) {
    range->low[k] = min_floats(values, range->low[k]);
    range->high[k] = max_floats(values, range->high[k]);
}

LANE_INLINE zt_ray_bounds across_lanes(const ranges *range, float margin) {
    zt_ray_bounds whole = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int k = 0; k < 2; k++)
        for (int lane = 0; lane < LANES; lane++) {
            const float low = lane_float(range->low[k], lane) - margin;
            const float high = lane_float(range->high[k], lane) + margin;
            whole.low[k] = low < whole.low[k] ? low : whole.low[k];
            whole.high[k] = high > whole.high[k] ? high : whole.high[k];
        }
    return whole;
}

static void invert_lens(zt_beam *beam, int left, int top) {
    const zt_ray_camera *camera = beam->camera;
    const zt_tile *tile = beam->tile;
    const float start[2] = {(float)tile->x + (float)tile->offset_x / ZT_SUBPIXELS,
                            (float)tile->y + (float)tile->offset_y / ZT_SUBPIXELS};
    const float farthest = 0x1p36f; /* keeps the products of the triangle test finite */
    ranges range = empty_ranges();
    for (int y = top; y < top + ZT_DISTORTED_BEAM_SIZE; y += BLOCK_HEIGHT)
        for (int x = left; x < left + ZT_DISTORTED_BEAM_SIZE; x += BLOCK_WIDTH) {
            vfloat rays[2];
            vmask exists = lens_rays(&camera->lens, to_floats(block_columns() + x) + start[0],
                                     to_floats(block_rows() + y) + start[1], &rays[0], &rays[1]);
            for (int k = 0; k < 2; k++) {
                rays[k] = rays[k] * camera->scale[k] + camera->shift[k];
                exists = exists & less_floats(abs_floats(rays[k]), floats(farthest));
            }
            for (int k = 0; k < 2; k++) {
                rays[k] = select_floats(exists, rays[k], floats(NAN));
                store_floats(&beam->distorted_rays[k][ray_index(x, y)], rays[k]);
                widen(&range, k, rays[k]);
            }
        }
    beam->bounds = across_lanes(&range, 0);
}

/* Takes the lens's derivatives at the beam's axis as the slopes from rays to pixels. Any slopes
 * would be safe, since how far the pixels stray from them is measured afterwards. These make that
 * distance small. */
static void fit_slopes(zt_beam *beam) {
    const zt_ray_camera *camera = beam->camera;
    vfloat ideal[2];
    for (int k = 0; k < 2; k++) {
        beam->axis[k] = 0.5f * (beam->bounds.low[k] + beam->bounds.high[k]);
        ideal[k] = floats((beam->axis[k] - camera->shift[k]) / camera->scale[k]);
    }
    const distorted_points image = estimate_image(&camera->lens, ideal[0], ideal[1]);
    const vfloat own[2] = {image.dx_dx, image.dy_dy}, steepest = floats(64);
    for (int k = 0; k < 2; k++) {
        const vfloat other = image.dx_dy * (camera->scale[k] / camera->scale[1 - k]);
        beam->to_pixels[k][k] =
            lane_float(clamp_floats(own[k], floats(0), steepest), 0) / ZT_SUBPIXELS;
        beam->to_pixels[k][1 - k] =
            lane_float(clamp_floats(other, -steepest, steepest), 0) / ZT_SUBPIXELS;
    }
}

static bool generate_distorted(zt_beam *beam) {
    const int left = beam->pixels.left & -ZT_DISTORTED_BEAM_SIZE;
    const int top = beam->pixels.top & -ZT_DISTORTED_BEAM_SIZE;
    invert_lens(beam, left, top);
    const zt_ray_bounds *rays = &beam->bounds;
    if (rays->low[0] > rays->high[0])
        return false;
    fit_slopes(beam);
    ranges range = empty_ranges();
    for (int y = top; y < top + ZT_DISTORTED_BEAM_SIZE; y += BLOCK_HEIGHT)
        for (int x = left; x < left + ZT_DISTORTED_BEAM_SIZE; x += BLOCK_WIDTH) {
            const vint pixels[2] = {block_columns() + x, block_rows() + y};
            const vfloat across =
                load_floats(&beam->distorted_rays[0][ray_index(x, y)]) - beam->axis[0];
            const vfloat down =
                load_floats(&beam->distorted_rays[1][ray_index(x, y)]) - beam->axis[1];
            for (int k = 0; k < 2; k++)
                widen(&range, k,
                      to_floats(pixels[k]) -
                          (across * beam->to_pixels[k][0] + down * beam->to_pixels[k][1]));
        }
    /* The margin covers the roundings here and in pixels_within. Their terms are no larger than the
     * tile's size plus the rays' spread times the steepest slope, which is a quarter of a pixel for
     * each subpixel. */
    const float spread = rays->high[0] - rays->low[0] + rays->high[1] - rays->low[1];
    beam->pixel_range = across_lanes(&range, (ZT_TILE_SIZE + spread / 4) * 0x1p-20f);
    return true;
}

bool PER_ISA(generate_rays)(zt_beam *beam) {
    beam->farthest_key = beam->samples_tested = 0;
    beam->distorted = beam->camera->lens.distorts;
    if (beam->distorted)
        return generate_distorted(beam);
    generate_undistorted(beam);
    return true;
}
