/* Edges: finds the cracks between pixels that silhouettes and creases pass through, and draws a
 * smooth line along each chain of them.
 *
 * A crack says only that an edge passes between two pixels' centres. Where it passes is recovered
 * from the staircase that the neighbouring cracks make, which is the idea of morphological
 * antialiasing. Cracks are few, so only finding them and inking the picture are done in lanes. */
#include "base/parallel.h"
#include "render/effects/effects.h"

#include <math.h>
#include <string.h>

enum {
    CHAIN_REACH = 12, /* how many cracks are followed each way */
    LONGEST_SPECK = 6 /* cracks */
};

typedef struct edge_pass {
    const zt_effects_job *job;
    int width, height;
    float half_width; /* of a line, in pixels */
    uint8_t *cracks;  /* ZT_CRACK_ bits for each pixel */
    float *coverage;  /* a band's worth for each thread */
    size_t coverage_stride;
} edge_pass;

static edge_pass lay_out(const zt_effects_job *job, zt_parts *parts) {
    const zt_camera *camera = &job->frame->camera;
    edge_pass pass = {.job = job,
                      .width = camera->width,
                      .height = camera->height,
                      .half_width = (float)fmin(fmax(job->image_size / 1800, 0.65), 2),
                      .coverage_stride =
                          zt_task_count((size_t)camera->width, ZT_MOST_LANES) * ZT_MOST_LANES};
    pass.cracks = zt_take_part(parts, (size_t)pass.width, (size_t)pass.height);
    pass.coverage = zt_take_part(parts, (size_t)job->threads * ZT_BAND_ROWS,
                                 pass.coverage_stride * sizeof(float));
    return pass;
}

size_t zt_edges_bytes(const zt_effects_job *job) {
    zt_parts parts = {0};
    (void)lay_out(job, &parts);
    return parts.bytes;
}

static uint8_t *cracks_of_row(const edge_pass *pass, int y) {
    return pass->cracks + (size_t)y * (size_t)pass->width;
}

static void find_cracks(void *context, size_t band, int thread) {
    (void)thread;
    const edge_pass *pass = context;
    const zt_effects_job *job = pass->job;
    const zt_span own = zt_task_rows(band, ZT_BAND_ROWS, pass->height);
    for (int y = own.first; y < own.end && !zt_must_stop(job->stop); y++) {
        zt_crack_rows rows = {.width = pass->width, .pixel_width = job->pixel_width};
        for (int k = 0; k < 4; k++) {
            rows.depths[k] = zt_nearest_row(job, job->images->depth, y + k - 1);
            rows.normals[k] = zt_nearest_row(job, job->images->normals, y + k - 1);
        }
        job->kernels->find_cracks(&rows, cracks_of_row(pass, y));
    }
}

/* ---- Following a chain ---- */

/* A walker has just gone along a crack, by (dx, dy), to the top left corner of pixel (x, y). */
typedef struct walker {
    int x, y, dx, dy;
} walker;

static inline bool crack_leads(const edge_pass *pass, const walker *from, int dx, int dy) {
    const int x = from->x - (dx <= 0), y = from->y - (dy <= 0);
    return (unsigned)x < (unsigned)pass->width && (unsigned)y < (unsigned)pass->height &&
           cracks_of_row(pass, y)[x] & (dx ? ZT_CRACK_BELOW : ZT_CRACK_RIGHT);
}

typedef enum walk_result { WALKED, DEAD_END, FORK } walk_result;

/* Goes along the next crack. Where chains meet, it goes straight on or not at all. */
__attribute__((always_inline)) static inline walk_result walk(const edge_pass *pass, walker *at) {
    if (!crack_leads(pass, at, at->dx, at->dy)) {
        const int dx = -at->dy, dy = at->dx;
        const bool right = crack_leads(pass, at, dx, dy), left = crack_leads(pass, at, -dx, -dy);
        if (right == left)
            return right ? FORK : DEAD_END;
        at->dx = right ? dx : -dx;
        at->dy = right ? dy : -dy;
    }
    at->x += at->dx;
    at->y += at->dy;
    return WALKED;
}

static walker turned_back(walker at) {
    return (walker){at.x - at.dx, at.y - at.dy, -at.dx, -at.dy};
}

/* Whether a crack belongs to a short chain or loop that stands alone, as a scan's roughness makes.
 */
static bool is_speck(const edge_pass *pass, walker start) {
    walker ends[2] = {start, turned_back(start)};
    int length = 1;
    for (walker *at = ends; at < ends + 2; at++) {
        walk_result result;
        while ((result = walk(pass, at)) == WALKED) {
            if (!memcmp(at, &start, sizeof start))
                return true;
            if (++length > LONGEST_SPECK)
                return false;
        }
        if (result == FORK)
            return false;
    }
    return true;
}

typedef struct point {
    float x, y;
} point;

static point middle_of_crack(const walker *at) {
    return (point){(float)at->x - 0.5F * (float)at->dx, (float)at->y - 0.5F * (float)at->dy};
}

/* A short piece of a line. */
typedef struct stroke {
    point centre, direction;
} stroke;

/* The middles of the cracks that are k steps ahead and behind have a midpoint. On a straight edge
 * those midpoints scatter about the true line by less than a pixel, so their mean lies on it. One
 * that strays farther has gone round a corner, and ends the search. */
static stroke fit_stroke(const edge_pass *pass, walker ahead) {
    walker behind = turned_back(ahead);
    const point middle = middle_of_crack(&ahead);
    point chord = {(float)ahead.dx, (float)ahead.dy}, sum = {0, 0};
    float total = 0.5F * (CHAIN_REACH + 1);
    for (int k = 1;
         k <= CHAIN_REACH && walk(pass, &ahead) == WALKED && walk(pass, &behind) == WALKED; k++) {
        const point a = middle_of_crack(&ahead), b = middle_of_crack(&behind);
        const point shift = {0.5F * (a.x + b.x) - middle.x, 0.5F * (a.y + b.y) - middle.y};
        if (fabsf(shift.x) + fabsf(shift.y) > 1 || (a.x == b.x && a.y == b.y))
            break;
        const float weight = (float)(CHAIN_REACH + 1 - k);
        sum = (point){sum.x + weight * shift.x, sum.y + weight * shift.y};
        total += weight;
        chord = (point){a.x - b.x, a.y - b.y};
    }
    const float length = sqrtf(chord.x * chord.x + chord.y * chord.y);
    return (stroke){{middle.x + sum.x / total, middle.y + sum.y / total},
                    {chord.x / length, chord.y / length}};
}

/* ---- Drawing ---- */

/* Raises the coverage of the band's pixels to what the stroke gives them. It is a pixel long and
 * has round ends, so that the strokes of a chain join up. */
static void draw_stroke(const edge_pass *pass, stroke line, zt_span rows, float *coverage) {
    const float outer = pass->half_width + 0.5F;
    const int left = zt_clamp_int((int)(line.centre.x - outer), 0, pass->width);
    const int right = zt_clamp_int((int)(line.centre.x + outer) + 1, 0, pass->width);
    const int top = zt_clamp_int((int)(line.centre.y - outer), rows.first, rows.end);
    const int bottom = zt_clamp_int((int)(line.centre.y + outer) + 1, rows.first, rows.end);
    for (int y = top; y < bottom; y++) {
        float *row = coverage + (size_t)(y - rows.first) * pass->coverage_stride;
        for (int x = left; x < right; x++) {
            const point to = {(float)x + 0.5F - line.centre.x, (float)y + 0.5F - line.centre.y};
            const float along = fabsf(to.x * line.direction.x + to.y * line.direction.y) - 0.5F;
            const float aside = to.x * line.direction.y - to.y * line.direction.x;
            const float share = outer - sqrtf(aside * aside + (along > 0 ? along * along : 0));
            if (share > row[x])
                row[x] = share < 1 ? share : 1;
        }
    }
}

/* The first pixel of a row from `x` on that has a crack, or the row's width. */
static int next_crack(const uint8_t *cracks, int x, int width) {
    static const uint8_t none[8];
    while (x + 8 <= width && !memcmp(cracks + x, none, sizeof none))
        x += 8;
    while (x < width && !cracks[x])
        x++;
    return x;
}

static void draw_band(void *context, size_t band, int thread) {
    const edge_pass *pass = context;
    const zt_effects_job *job = pass->job;
    if (zt_must_stop(job->stop))
        return;
    const zt_span rows = zt_task_rows(band, ZT_BAND_ROWS, pass->height);
    float *coverage = pass->coverage + (size_t)thread * ZT_BAND_ROWS * pass->coverage_stride;
    memset(coverage, 0, ZT_BAND_ROWS * pass->coverage_stride * sizeof *coverage);
    /* A stroke's centre is within a pixel of its crack, so farther ones cannot reach the band. */
    const int apron = (int)pass->half_width + 3;
    const int end = zt_clamp_int(rows.end + apron, 0, pass->height);
    for (int y = zt_clamp_int(rows.first - apron, 0, end); y < end; y++) {
        const uint8_t *cracks = cracks_of_row(pass, y);
        for (int x = 0; (x = next_crack(cracks, x, pass->width)) < pass->width; x++)
            for (unsigned bits = cracks[x]; bits; bits &= bits - 1) {
                const int down = (bits & ZT_CRACK_RIGHT) != 0;
                const walker crack = {x + 1, y + 1, !down, down};
                if (!is_speck(pass, crack))
                    draw_stroke(pass, fit_stroke(pass, crack), rows, coverage);
            }
    }
    for (int y = rows.first; y < rows.end; y++)
        job->kernels->ink(coverage + (size_t)(y - rows.first) * pass->coverage_stride, pass->width,
                          zt_nearest_row(job, job->images->color, y));
}

void zt_apply_edges(const zt_effects_job *job, char *memory) {
    edge_pass pass = lay_out(job, &(zt_parts){memory, 0});
    const size_t bands = zt_band_count(job);
    zt_parallel_for(job->threads, bands, find_cracks, &pass);
    zt_parallel_for(job->threads, bands, draw_band, &pass);
}
