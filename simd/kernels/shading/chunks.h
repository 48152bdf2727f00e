/* Interpolates triangles' attributes at a list of fragments, one to a lane.
 *
 * The list is taken in chunks, and each step is a loop of its own over a chunk. One long loop would
 * wait on its own square roots and quotients, whereas the CPU overlaps the turns of a short one. */
#ifndef ZT_SIMD_KERNELS_SHADING_CHUNKS_H
#define ZT_SIMD_KERNELS_SHADING_CHUNKS_H

#include "simd/kernels/lens.h"
#include "simd/kernels/shading/barycentrics.h"
#include "simd/kernels/shading/colors.h"
#include "simd/kernels/shading/filter.h"

enum { PIXEL_CENTRE = ZT_SUBPIXELS / 2, CHUNK_VECTORS = TEXTURE_JOBS };

/* A vector of fragments before the light falls on it. */
typedef struct surface_point {
    ray ray;
    triple normal; /* on the camera's side */
    vfloat squared_facing, color[4], cutoff;
    vint flags;
} surface_point;

typedef struct chunk {
    surface_point points[CHUNK_VECTORS];
    int first, vectors; /* the fragment that it starts at, and its length */
    const uint32_t *next_run;
} chunk;

/* What is interpolated. Each is compiled separately. */
typedef enum wanted {
    ALPHA_ALONE,
    PLAIN_COLOR, /* no record has any flag */
    ANY_COLOR
} wanted;

LANE_INLINE vmask has(vint flags, int any_of) { return less_ints(ints(0), flags & any_of); }

static inline void undistort(const zt_shading_frame *frame, chunk *c) {
    for (surface_point *p = c->points; p < c->points + c->vectors; p++) {
        vfloat x, y;
        (void)lens_rays(&frame->lens, p->ray.x / (float)ZT_SUBPIXELS,
                        p->ray.y / (float)ZT_SUBPIXELS, &x, &y);
        p->ray = (ray){(x - frame->ray_shift[0]) / frame->ray_scale[0],
                       (y - frame->ray_shift[1]) / frame->ray_scale[1]};
    }
}

LANE_INLINE void begin_chunks(workspace *w, int count, chunk *c) {
    PER_ISA(find_records)(w, count);
    c->first = c->vectors = 0;
    c->next_run = w->run_records;
}

/* Moves on to the next chunk, if there is one, and finds its rays at an offset in their pixels. */
LANE_INLINE bool next_chunk(const workspace *w, int count, int32_t offset_x, int32_t offset_y,
                            chunk *c) {
    c->first += c->vectors * LANES;
    const int left = (count - c->first + LANES - 1) / LANES;
    const int vectors = c->vectors = left < CHUNK_VECTORS ? left : CHUNK_VECTORS;
    const zt_shading_frame *frame = w->frame;
    /* A lens takes positions from the image's corner. */
    const vint shift_x = ints(frame->lens.distorts ? offset_x : offset_x - frame->view.origin_x);
    const vint shift_y = ints(frame->lens.distorts ? offset_y : offset_y - frame->view.origin_y);
    const int32_t *from = w->pixels + c->first;
    for (surface_point *p = c->points; p < c->points + vectors; p++, from += LANES) {
        const vint pixels = load_ints(from);
        p->ray = (ray){to_floats(((pixels & 0xFFFF) << ZT_SUBPIXEL_BITS) + shift_x),
                       to_floats((pixels >> 16 << ZT_SUBPIXEL_BITS) + shift_y)};
    }
    if (frame->lens.distorts)
        undistort(frame, c);
    return vectors > 0;
}

/* The normal's rows also hold the colour of corner 0. */
LANE_INLINE void interpolate_normal(const lane_records *records, const hit *h, surface_point *p) {
    const row first = row_of(records, NORMAL_RED), step_1 = row_of(records, NORMAL_STEP_1_GREEN);
    const row step_2 = row_of(records, NORMAL_STEP_2_BLUE);
    const triple turn = add(scale(step_1.first, h->weights[1]), scale(step_2.first, h->weights[2]));
    p->normal = flip_triple_by(add(first.first, turn), -h->total);
    p->color[0] = first.last;
    p->color[1] = step_1.last;
    p->color[2] = step_2.last;
}

/* In the world. Only if the frame needs positions. */
LANE_INLINE triple interpolate_position(const lane_records *records, const hit *h) {
    const triple step_1 = scale(row_of(records, POSITION_STEP_1).first, h->weights[1]);
    const triple step_2 = scale(row_of(records, POSITION_STEP_2).first, h->weights[2]);
    return add(row_of(records, POSITION).first, add(step_1, step_2));
}

LANE_INLINE void interpolate_color(const lane_records *records, const hit *h, int first_channel,
                                   vfloat color[4]) {
    const row a = row_of(records, COLOR_STEP_1), b = row_of(records, COLOR_STEP_2);
    const vfloat steps[4][2] = {
        {a.first.x, b.first.x}, {a.first.y, b.first.y}, {a.first.z, b.first.z}, {a.last, b.last}};
    UNROLLED_FOR (int c = first_channel; c < 4; c++)
        color[c] = select_floats(has(h->flags, COLOR_VARIES),
                                 interpolate(h, color[c], steps[c][0], steps[c][1]), color[c]);
}

/* The mip level depends on how fast the uvs change across the screen. A weight is plane / total, so
 * by the quotient rule its gradient is (the plane's - weight * the total's) / total. That is exact,
 * and needs no neighbouring pixels.
 *
 * The uvs are in two rows, from `uv_row` on, and the words of the address beside them are passed
 * on. */
LANE_INLINE footprint find_footprint(const lane_records *records, const hit *h, record_row uv_row,
                                     vint addresses[2]) {
    const row first = row_of(records, uv_row), steps = row_of(records, uv_row + 1);
    const vfloat uv[2][3] = {{first.first.x, steps.first.x, steps.first.z},
                             {first.first.y, steps.first.y, steps.last}};
    const vfloat per_pixel = (float)ZT_SUBPIXELS / h->total;
    triple gradients[2];
    footprint found;
    UNROLLED_FOR (int k = 0; k < 2; k++)
        gradients[k] =
            scale(subtract(h->planes[k], scale(h->planes[2], h->weights[k + 1])), per_pixel);
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        found.uv[axis] = interpolate(h, uv[axis][0], uv[axis][1], uv[axis][2]);
        found.across[axis] = gradients[0].x * uv[axis][1] + gradients[1].x * uv[axis][2];
        found.down[axis] = gradients[0].y * uv[axis][1] + gradients[1].y * uv[axis][2];
    }
    addresses[0] = float_bits(first.first.z);
    addresses[1] = float_bits(first.last);
    return found;
}

LANE_INLINE void queue_texture(const lane_records *records, const hit *h, texture_queue *queue,
                               vfloat color[4]) {
    vint addresses[2];
    const footprint found = find_footprint(records, h, UV_TEXTURE, addresses);
    const texture_lanes lanes = {.any = mask_bits(has(h->flags, TEXTURED)),
                                 .alpha = mask_bits(has(h->flags, CUT_OUT | BLENDED)),
                                 .alpha_alone = mask_bits(has(h->flags, RECOLORED))};
    queue_textures(queue, &found, addresses, lanes, color);
}

LANE_INLINE void interpolate_vector(const lane_records *records, wanted what, texture_queue *queue,
                                    surface_point *p) {
    const hit h = intersect(records, p->ray);
    if (what == ALPHA_ALONE)
        p->cutoff = h.cutoff;
    else
        interpolate_normal(records, &h, p);
    if (what == PLAIN_COLOR)
        return;
    p->color[3] = h.alpha;
    p->flags = h.flags;
    if (any(has(h.flags, COLOR_VARIES)))
        interpolate_color(records, &h, what == ALPHA_ALONE ? 3 : 0, p->color);
    if (any(has(h.flags, TEXTURED)))
        queue_texture(records, &h, queue, p->color);
}

LANE_INLINE void interpolate_chunk(const workspace *w, wanted what, chunk *c) {
    texture_queue queue;
    queue.count = 0;
    queue.alpha_alone = what == ALPHA_ALONE;
    const uint16_t *starts = w->run_starts + (unsigned)c->first / LANES;
    const uint32_t *next_run = c->next_run;
    for (surface_point *p = c->points, *end = p + c->vectors; p < end; p++, starts++)
        if (has_one_record(*starts)) {
            const lane_records records = next_records(w, *starts, &next_run, true);
            interpolate_vector(&records, what, &queue, p);
        } else {
            const lane_records records = next_records(w, *starts, &next_run, false);
            interpolate_vector(&records, what, &queue, p);
        }
    c->next_run = next_run;
    if (queue.count)
        PER_ISA(apply_textures)(&queue);
}

/* Holds some of a vector's channels between 0 and FULL, stores all four as the colours of the
 * fragments from `at` on, and returns their second words. */
LANE_INLINE vint store_fragment_colors(workspace *w, int at, vfloat color[4], int channels) {
    UNROLLED_FOR (int k = 0; k < channels; k++)
        color[k] = clamp_floats(color[k], floats(0), floats(FULL));
    const vcolor packed = pack_color(color);
    store_colors(w->red_green, w->blue_alpha, at, packed);
    return packed.blue_alpha;
}

#endif
