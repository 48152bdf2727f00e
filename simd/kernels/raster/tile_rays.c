/* Takes a tile's rays into the space of a mesh. */
#include "simd/kernels/raster/tile_rays.h"

#include "simd/affine.h"

/* A test must pass wherever the rasterizer could cover the sample, so bounds grow by a margin.
 *
 * Snapping moves each corner by at most half a subpixel each way. So a covered sample is within
 * that of a point of the true triangle, whose depth it gets. Half a subpixel on the screen is
 * depth / 2 in view space, or 1 / 2 if the camera is orthographic. Rounding adds what
 * zt_bound_errors allows in view space, which is enough for the rays' own rounding too. The inverse
 * matrix carries both into the mesh. For a box that reaches no further than r from the pivot along
 * any axis, each of these is at most a constant plus a constant times r. */
static void invert_transform(const zt_view *view, const zt_instance_transform *transform,
                             tile_rays *rays) {
    double to_view[12], to_mesh[12], for_reach[3], constant[3];
    for (int i = 0; i < 12; i++)
        to_view[i] = transform->rows[i / 4][i % 4];
    zt_affine_invert(to_view, to_mesh);
    for (int row = 0; row < 3; row++) {
        const double *m = to_view + 4 * row;
        for_reach[row] = fabs(m[0]) + fabs(m[1]) + fabs(m[2]);
        constant[row] = fabs(m[3]);
    }
    double margin = 0, margin_for_reach = 0;
    bool fits_floats = true;
    for (int axis = 0; axis < 3; axis++) {
        const double *m = to_mesh + 4 * axis, sizes[3] = {fabs(m[0]), fabs(m[1]), fabs(m[2])};
        const double snapping = 0.51 * (sizes[0] + sizes[1]), rounding = 16 * FLT_EPSILON;
        const double fixed =
            rounding * zt_dot3(sizes, constant) + snapping * (view->perspective ? constant[2] : 1);
        const double growing = rounding * zt_dot3(sizes, for_reach) +
                               snapping * (view->perspective ? for_reach[2] : 0);
        const double size = sizes[0] + sizes[1] + sizes[2];
        fits_floats &= size > 1e-25 && size + fabs(m[3]) < 1e25;
        margin = fixed <= margin ? margin : fixed;
        margin_for_reach = growing <= margin_for_reach ? margin_for_reach : growing;
        for (int column = 0; column < 4; column++)
            rays->to_mesh[axis][column] = (float)m[column];
    }
    /* A margin of NaN culls nothing. It is for a matrix with no inverse, or one whose rays would
     * come near the ends of the range of floats. */
    rays->margin = fits_floats ? (float)margin + FLT_MIN : NAN;
    rays->margin_for_reach = (float)margin_for_reach;
}

/* The rays are a linear function of the place on the screen, so each bound is met at a corner of
 * the tile. A slope too slight to invert bounds nothing. */
tile_rays PER_ISA(aim_tile_rays)(const zt_culler *culler, const zt_instance_transform *transform) {
    tile_rays rays = {.ready = true};
    invert_transform(&culler->view, transform, &rays);
    const bool perspective = culler->view.perspective;
    const frustum tile = scissor_frustum(&culler->scissor, transform->error);
    for (int axis = 0; axis < 3; axis++)
        for (int backwards = 0; backwards < 2; backwards++) {
            float m[4];
            for (int column = 0; column < 4; column++)
                m[column] = (backwards ? -1.0F : 1.0F) * rays.to_mesh[axis][column];
            const float least = m[0] * tile.sides[m[0] < 0 ? 2 : 0] +
                                m[1] * tile.sides[m[1] < 0 ? 3 : 1] + m[perspective ? 2 : 3];
            const float inverse = 1 / (perspective ? least : m[2]);
            const float usable = isnormal(inverse) ? inverse : NAN;
            rays.bounds[axis][backwards] = (ray_bound){
                perspective ? m[3] : least, usable < 0 ? usable : NAN, usable > 0 ? usable : NAN};
        }
    return rays;
}
