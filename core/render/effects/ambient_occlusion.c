/* Ambient occlusion: lays a grid of cells over the image, has the kernels measure and smooth it row
 * by row, and then darkens the picture band by band. */
#include "base/parallel.h"
#include "render/effects/effects.h"
#include "scene/lens.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CELLS_ACROSS = 768, /* a square image, so that a huge one costs little but its pixels */
    TASK_ROWS = 8,           /* of cells */
    WINDOW_ROWS = 10         /* see `window` */
};

/* How far the taps reach, as a share of the image's size. */
static const double reach = 0.14;

typedef struct occlusion_pass {
    const zt_effects_job *job;
    zt_cell_grid grid;
    zt_span *dark_columns; /* for each row of cells */
    /* For each band, the rows just above and below it as they were drawn, since the bands that they
     * belong to may be darkened first. */
    int32_t *borders;
    float *windows; /* one for each thread */
    size_t window_row_length;
} occlusion_pass;

/* ---- Planning ---- */

typedef struct direction {
    double x, y;
} direction;

static direction turned(direction a, direction by) {
    return (direction){a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x};
}

/* The taps lie on one spiral that turns by the golden angle, and are dealt out to the pattern's
 * nine cells in turn. They crowd towards the centre, so that contacts are darkest and small
 * features are not missed, and they fade towards the rim, so that the shade has no outline.
 *
 * An occluder counts less the farther it is in space, compared with how far it is in the image. So
 * something that floats well before a surface is found only by the outer taps, and gives a faint,
 * wide shade in place of a halo. An orthographic view has nothing else to show how deep a pocket
 * is, so there occluders count from farther off. */
static void place_taps(zt_cell_grid *grid, double radius) {
    static const direction golden = {-0.7373688780783197, 0.6754902942615238};
    enum { PATTERN = ZT_PHASES * ZT_PHASES };
    /* A magic square, so that any row or column of the pattern is spread evenly too. */
    static const int order[PATTERN] = {1, 6, 5, 8, 4, 0, 3, 2, 7};
    const double tolerance = grid->perspective ? 4 : 6;
    direction towards = {1, 0};
    for (int t = 0; t < PATTERN * ZT_TAPS; t++, towards = turned(towards, golden)) {
        const double place = (t + 0.5) / (PATTERN * ZT_TAPS);
        const double distance = 1 + (radius - 1) * place * place;
        const double half_way = tolerance * distance, fading = 1 / (1 - place * place * place);
        const int cell = order[t % PATTERN];
        grid->taps[cell / ZT_PHASES][cell % ZT_PHASES][t / PATTERN] =
            (zt_tap){(int)lrint(towards.x * distance), (int)lrint(towards.y * distance),
                     (float)fading, (float)(fading / (half_way * half_way))};
    }
}

/* In cells. */
static double tap_radius(const zt_effects_job *job, int cell_size) {
    return fmax(reach * job->image_size / cell_size, 2);
}

static float *take_plane(zt_parts *parts, const zt_cell_grid *grid) {
    const size_t row_length = ZT_PHASES * (size_t)zt_phase_stride(grid);
    float *plane =
        zt_take_part(parts, (size_t)(grid->rows + 2 * ZT_GUARD_ROWS) * row_length, sizeof *plane);
    return plane ? plane + ZT_GUARD_ROWS * row_length + grid->margin : NULL;
}

/* Fills in all of the pass but its taps. */
static void lay_out(const zt_effects_job *job, zt_parts *parts, occlusion_pass *pass) {
    const zt_camera *camera = &job->frame->camera;
    const int size = (int)ceil(job->image_size / MOST_CELLS_ACROSS);
    zt_cell_grid *grid = &pass->grid;
    *grid = (zt_cell_grid){.cell_size = size,
                           .width = camera->width,
                           .height = camera->height,
                           .columns = (camera->width - size / 2 + size - 1) / size,
                           .rows = (camera->height - size / 2 + size - 1) / size,
                           .margin = (int)tap_radius(job, size) / ZT_PHASES + 2,
                           .perspective = camera->projection == ZT_PERSPECTIVE,
                           .lens = zt_lens_of(camera),
                           .cell_width = {job->pixel_width.fixed * (float)size,
                                          job->pixel_width.per_depth * (float)size}};
    grid->phase_length =
        (int)zt_task_count((size_t)grid->columns, ZT_PHASES * ZT_MOST_LANES) * ZT_MOST_LANES;
    grid->depth = take_plane(parts, grid);
    grid->findings = (int32_t *)take_plane(parts, grid);
    grid->darkness = take_plane(parts, grid);
    for (int axis = 0; axis < 2 && grid->lens.distorts; axis++)
        grid->rays[axis] = take_plane(parts, grid);
    pass->job = job;
    pass->dark_columns = zt_take_part(parts, (size_t)grid->rows, sizeof(zt_span));
    pass->borders = zt_take_part(parts, 2 * zt_band_count(job), (size_t)grid->width * 4);
    /* A vector's room before the pixels, and after them what spread_cells writes. */
    pass->window_row_length =
        (zt_task_count((size_t)grid->width + (size_t)size, ZT_MOST_LANES) + 4) * ZT_MOST_LANES;
    pass->windows =
        zt_take_part(parts, (size_t)job->threads * WINDOW_ROWS, pass->window_row_length * 4);
}

size_t zt_ambient_occlusion_bytes(const zt_effects_job *job) {
    zt_parts parts = {0};
    occlusion_pass pass;
    lay_out(job, &parts, &pass);
    return parts.bytes;
}

/* ---- The cells ---- */

/* Makes `count` cells empty, from `first` on in each plane. */
static void clear_cells(const zt_cell_grid *grid, ptrdiff_t first, int count) {
    for (int i = 0; i < count; i++)
        grid->depth[first + i] = NAN;
    float *const others[] = {(float *)grid->findings, grid->darkness, grid->rays[0], grid->rays[1]};
    for (int k = 0; k < 4 && others[k]; k++)
        memset(others[k] + first, 0, (size_t)count * sizeof(float));
}

static void sample_rows(void *context, size_t task, int thread) {
    (void)thread;
    const occlusion_pass *pass = context;
    const zt_cell_grid *grid = &pass->grid;
    const zt_span rows = zt_task_rows(task, TASK_ROWS, grid->rows);
    for (int row = rows.first; row < rows.end; row++) {
        for (int phase = 0; phase < ZT_PHASES; phase++) {
            const ptrdiff_t first = zt_cell_index(grid, phase, row);
            clear_cells(grid, first - grid->margin, grid->margin);
            clear_cells(grid, first + grid->phase_length, grid->margin);
        }
        const int y = row * grid->cell_size + grid->cell_size / 2;
        pass->job->kernels->sample_cells(grid, row,
                                         zt_nearest_row(pass->job, pass->job->images->depth, y));
    }
}

static void measure_rows(void *context, size_t task, int thread) {
    (void)thread;
    const occlusion_pass *pass = context;
    const zt_span rows = zt_task_rows(task, TASK_ROWS, pass->grid.rows);
    for (int row = rows.first; row < rows.end; row++)
        pass->job->kernels->measure_cells(&pass->grid, row);
}

static void smooth_rows(void *context, size_t task, int thread) {
    (void)thread;
    const occlusion_pass *pass = context;
    const zt_span rows = zt_task_rows(task, TASK_ROWS, pass->grid.rows);
    for (int row = rows.first; row < rows.end; row++)
        pass->dark_columns[row] = pass->job->kernels->smooth_cells(&pass->grid, row);
}

/* ---- The picture ---- */

/* The rows that a thread has at hand as it goes down a band. */
typedef struct window {
    zt_span pixels; /* the columns that are filled in */
    int cell_row;   /* of cells[0] */
    zt_spread_row cells[2];
    zt_shaded_row rows[3];
} window;

/* The row of cells whose centres are at row y of the image or the next above it; it may be -1. */
static int cell_row_above(const zt_cell_grid *grid, int y) {
    return (y + grid->cell_size - grid->cell_size / 2) / grid->cell_size - 1;
}

/* The columns of pixels that darkness may change in rows `top` up to `bottom`. */
static zt_span dark_pixels(const occlusion_pass *pass, int top, int bottom) {
    const zt_cell_grid *grid = &pass->grid;
    zt_span cells = {grid->columns, 0};
    const int last = zt_clamp_int(cell_row_above(grid, bottom) + 1, 0, grid->rows - 1);
    for (int row = zt_clamp_int(cell_row_above(grid, top - 1), 0, last); row <= last; row++) {
        const zt_span dark = pass->dark_columns[row];
        cells.first = dark.first < cells.first ? dark.first : cells.first;
        cells.end = dark.end > cells.end ? dark.end : cells.end;
    }
    if (cells.first >= cells.end)
        return (zt_span){0, 0};
    return (zt_span){zt_clamp_int((cells.first - 2) * grid->cell_size, 0, grid->width),
                     zt_clamp_int((cells.end + 2) * grid->cell_size, 0, grid->width)};
}

static window open_window(const occlusion_pass *pass, int thread, zt_span pixels) {
    const size_t length = pass->window_row_length;
    float *memory = pass->windows + (size_t)thread * WINDOW_ROWS * length;
    memset(memory, 0, WINDOW_ROWS * length * sizeof *memory);
    float *next = memory + ZT_MOST_LANES;
    const int width = pass->grid.width;
    window opened = {.pixels = {zt_clamp_int(pixels.first - 1, 0, width),
                                zt_clamp_int(pixels.end + 1, 0, width)},
                     .cell_row = INT32_MIN};
    for (int k = 0; k < 2; k++, next += 2 * length)
        opened.cells[k] = (zt_spread_row){next, next + length};
    for (int k = 0; k < 3; k++, next += 2 * length)
        opened.rows[k] = (zt_shaded_row){next, (int32_t *)(next + length)};
    return opened;
}

/* Moves the window down so that its last row is row y, which has these colours. */
static void slide_window(const occlusion_pass *pass, window *view, int y, const char *colors) {
    const zt_cell_grid *grid = &pass->grid;
    const zt_effect_kernels *kernels = pass->job->kernels;
    const int cell_row = cell_row_above(grid, y);
    if (cell_row != view->cell_row) {
        const zt_spread_row spare = view->cells[0];
        view->cells[0] = view->cells[1];
        view->cells[1] = spare;
        if (cell_row != view->cell_row + 1)
            kernels->spread_cells(grid, cell_row, view->pixels, view->cells[0]);
        kernels->spread_cells(grid, cell_row + 1, view->pixels, view->cells[1]);
        view->cell_row = cell_row;
    }
    const zt_shaded_row row = view->rows[0];
    view->rows[0] = view->rows[1];
    view->rows[1] = view->rows[2];
    view->rows[2] = row;
    const int below_centres = y - cell_row * grid->cell_size - grid->cell_size / 2;
    kernels->upsample(grid, view->cells, (float)below_centres / (float)grid->cell_size,
                      zt_nearest_row(pass->job, pass->job->images->depth, y), view->pixels,
                      row.darkness);
    const int first = view->pixels.first, end = view->pixels.end;
    memcpy(row.colors + first, colors + 4 * first, (size_t)(end - first) * 4);
    /* At the image's sides, a pixel is its own neighbour. */
    row.darkness[first - 1] = row.darkness[first];
    row.darkness[end] = row.darkness[end - 1];
    row.colors[first - 1] = row.colors[first];
    row.colors[end] = row.colors[end - 1];
}

static char *border_of(const occlusion_pass *pass, size_t band, bool below) {
    return (char *)(pass->borders + (2 * band + below) * (size_t)pass->grid.width);
}

static void save_borders(void *context, size_t band, int thread) {
    (void)thread;
    const occlusion_pass *pass = context;
    const int top = (int)band * ZT_BAND_ROWS;
    for (int below = 0; below < 2; below++)
        memcpy(border_of(pass, band, below),
               zt_nearest_row(pass->job, pass->job->images->color,
                              below ? top + ZT_BAND_ROWS : top - 1),
               (size_t)pass->grid.width * 4);
}

static void darken_band(void *context, size_t band, int thread) {
    const occlusion_pass *pass = context;
    const zt_effects_job *job = pass->job;
    const int height = pass->grid.height;
    const zt_span rows = zt_task_rows(band, ZT_BAND_ROWS, height);
    const int top = rows.first, bottom = rows.end;
    const zt_span pixels = dark_pixels(pass, top, bottom);
    if (pixels.first >= pixels.end || zt_must_stop(job->stop))
        return;
    int32_t background;
    memcpy(&background, job->frame->background, sizeof background);
    window view = open_window(pass, thread, pixels);
    for (int y = top - 1; y <= bottom; y++) {
        slide_window(pass, &view, zt_clamp_int(y, 0, height - 1),
                     y < top || y == bottom ? border_of(pass, band, y == bottom)
                                            : zt_nearest_row(job, job->images->color, y));
        if (y > top)
            job->kernels->darken(view.rows, pixels, job->frame->samples > 1, background,
                                 zt_nearest_row(job, job->images->color, y - 1));
    }
}

void zt_apply_ambient_occlusion(const zt_effects_job *job, char *memory) {
    occlusion_pass pass;
    lay_out(job, &(zt_parts){memory, 0}, &pass);
    zt_cell_grid *grid = &pass.grid;
    place_taps(grid, tap_radius(job, grid->cell_size));
    const int guard = ZT_GUARD_ROWS * ZT_PHASES * (int)zt_phase_stride(grid);
    clear_cells(grid, zt_cell_index(grid, 0, -ZT_GUARD_ROWS) - grid->margin, guard);
    clear_cells(grid, zt_cell_index(grid, 0, grid->rows) - grid->margin, guard);

    const size_t tasks = zt_task_count((size_t)grid->rows, TASK_ROWS);
    zt_parallel_for(job->threads, tasks, sample_rows, &pass);
    zt_parallel_for(job->threads, tasks, measure_rows, &pass);
    zt_parallel_for(job->threads, tasks, smooth_rows, &pass);
    zt_parallel_for(job->threads, zt_band_count(job), save_borders, &pass);
    zt_parallel_for(job->threads, zt_band_count(job), darken_band, &pass);
}
