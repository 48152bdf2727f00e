/* The kernels of ambient occlusion and edges, which work on rows of a frame's finished images.
 * docs/effects.md describes both methods. */
#ifndef ZT_SIMD_EFFECTS_H
#define ZT_SIMD_EFFECTS_H

#include "simd/lens.h"
#include "simd/tile.h"

#include <stddef.h>
#include <stdint.h>

enum {
    ZT_PHASES = 3, /* the pattern of taps repeats after this many cells, each way */
    ZT_TAPS = 32,  /* for each cell */
    ZT_GUARD_ROWS = 2
};

/* How wide a pixel is in the scene: `fixed` + `per_depth` times its depth. One of them is 0. */
typedef struct zt_pixel_width {
    float fixed, per_depth;
} zt_pixel_width;

/* ---- Ambient occlusion ---- */

/* A place at which a cell looks for an occluder, in cells from itself. */
typedef struct zt_tap {
    int x, y;
    /* An occluder that is d cells away counts 1 / (near_divisor + far_divisor d^2). */
    float near_divisor, far_divisor;
} zt_tap;

/* Occlusion is measured on a grid of square *cells*, each of which stands for the pixel at its
 * centre. Cells whose columns are equal modulo ZT_PHASES are of one *phase*, and lie together in a
 * row of a plane. They share their taps, so a tap is one load for a whole vector of cells.
 *
 * Each phase has `margin` values before and after it, and there are guard rows above and below the
 * grid. Depth is NaN there and wherever nothing is seen, so such cells fail every comparison. */
typedef struct zt_cell_grid {
    int cell_size;     /* in pixels */
    int width, height; /* of the image */
    int columns, rows;
    int phase_length; /* a multiple of ZT_MOST_LANES */
    int margin;
    bool perspective;
    zt_lens lens;
    zt_pixel_width cell_width;
    zt_tap taps[ZT_PHASES][ZT_PHASES][ZT_TAPS]; /* by the phases of the row and the column */

    /* The planes, each at its first cell. */
    float *depth;
    float *rays[2];    /* x and y at unit depth; only behind a lens that distorts */
    int32_t *findings; /* each cell's normal, and the occlusion that its own taps found */
    float *darkness;   /* the share that is to be taken from sRGB codes */
} zt_cell_grid;

static inline ptrdiff_t zt_phase_stride(const zt_cell_grid *grid) {
    return grid->phase_length + 2 * grid->margin;
}

/* Where a cell is in a plane. Its column may lie in the margin. */
static inline ptrdiff_t zt_cell_index(const zt_cell_grid *grid, int column, int row) {
    const int shifted = column + ZT_PHASES * grid->margin;
    return (row * ZT_PHASES + shifted % ZT_PHASES) * zt_phase_stride(grid) +
           (shifted / ZT_PHASES - grid->margin);
}

/* From `first` up to `end`. */
typedef struct zt_span {
    int first, end;
} zt_span;

/* A row of cells spread out to pixels. Each pixel has the cell whose centre is at it or the next to
 * its left, so the cell to its right is `cell_size` values further on. */
typedef struct zt_spread_row {
    float *depth, *darkness;
} zt_spread_row;

/* A row of pixels. Darkness is negative where nothing is seen. */
typedef struct zt_shaded_row {
    float *darkness;
    int32_t *colors; /* as they were drawn */
} zt_shaded_row;

/* Fills a row of the depth plane and the rays from a row of the depth image. */
typedef void zt_sample_cells_kernel(const zt_cell_grid *grid, int row, const char *depths);

/* Fills a row of the plane of findings. */
typedef void zt_measure_cells_kernel(const zt_cell_grid *grid, int row);

/* Fills a row of the darkness plane, and returns columns outside which it is 0. */
typedef zt_span zt_smooth_cells_kernel(const zt_cell_grid *grid, int row);

/* The next three read and write rows of their own in whole vectors, past the end of `pixels`. */
typedef void zt_spread_cells_kernel(const zt_cell_grid *grid, int row, zt_span pixels,
                                    zt_spread_row spread);

/* Finds the darkness of pixels that lie `down` of the way from one row of cells to the next. */
typedef void zt_upsample_kernel(const zt_cell_grid *grid, const zt_spread_row cells[2], float down,
                                const char *depths, zt_span pixels, float *darkness);

/* Writes the middle one of three rows to the picture. They reach a pixel past each end of `pixels`.
 */
typedef void zt_darken_kernel(const zt_shaded_row rows[3], zt_span pixels, bool antialiased,
                              int32_t background, char *colors);

/* ---- Edges ---- */

/* A *crack* is the side that two pixels share, where an edge passes between their centres. */
enum { ZT_CRACK_RIGHT = 1, ZT_CRACK_BELOW = 2 };

/* Rows y - 1 to y + 2 of the images. One that is outside is replaced by the nearest. */
typedef struct zt_crack_rows {
    const char *depths[4], *normals[4];
    int width;
    zt_pixel_width pixel_width;
} zt_crack_rows;

/* Gives each pixel of row y a byte of ZT_CRACK_ bits. */
typedef void zt_find_cracks_kernel(const zt_crack_rows *rows, uint8_t *cracks);

/* Lays ink over a row of the picture. `coverage` is readable in whole vectors, and is left 0. */
typedef void zt_ink_kernel(float *coverage, int width, char *colors);

typedef struct zt_effect_kernels {
    zt_sample_cells_kernel *sample_cells;
    zt_measure_cells_kernel *measure_cells;
    zt_smooth_cells_kernel *smooth_cells;
    zt_spread_cells_kernel *spread_cells;
    zt_upsample_kernel *upsample;
    zt_darken_kernel *darken;
    zt_find_cracks_kernel *find_cracks;
    zt_ink_kernel *ink;
} zt_effect_kernels;

#endif
