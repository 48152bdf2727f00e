/* Shades a list of fragments, one to a lane: their lit colour, or their alpha alone. */
#include "simd/kernels/shading/chunks.h"
#include "simd/kernels/shading/light.h"
#include "simd/kernels/shading/sunlight.h"
#include "simd/kernels/shading/terms.h"

/* ---- Colour ---- */

/* The squared cosine between a unit normal and the line of sight. */
LANE_INLINE vfloat squared_facing(const zt_shading_frame *frame, const surface_point *p) {
    const triple sight = {p->ray.x * frame->ray_scale[0] + frame->ray_shift[0],
                          p->ray.y * frame->ray_scale[1] + frame->ray_shift[1], floats(1)};
    return dot(p->normal, sight) * dot(p->normal, sight) / dot(sight, sight);
}

/* Stores a vector of lit colours, and returns their second words. */
LANE_INLINE vint store_lit(workspace *w, wanted what, const surface_point *p, int at,
                           vfloat color[4]) {
    if (what == ANY_COLOR)
        color[3] *= select_floats(has(p->flags, BLENDED), p->color[3], floats(1));
    return store_fragment_colors(w, at, color, what == ANY_COLOR ? 4 : 3);
}

/* Goes through the chunk's records again, from `next_run`, so that frames without terms pay nothing
 * for them. */
LANE_INLINE void find_terms(const workspace *w, const chunk *c, const uint32_t *next_run,
                            term_values *values) {
    texture_queue queue;
    queue.count = 0;
    queue.alpha_alone = false;
    for (int i = 0; i < c->vectors; i++) {
        const lane_records records =
            next_records(w, w->run_starts[c->first / LANES + i], &next_run, false);
        unsigned lanes = mask_bits(has(c->points[i].flags, HAS_TERMS));
        memset(&values[i], 0, sizeof *values);
        if (!lanes)
            continue;
        const hit h = intersect(&records, c->points[i].ray);
        const triple tint = row_of(&records, TERM_TINT).first;
        memcpy(values[i].tint, &tint, sizeof tint);
        vint addresses[2];
        const footprint where = find_footprint(&records, &h, TERM_UV_MATERIAL, addresses);
        while (lanes) {
            const void *material;
            const unsigned same = take_same_address(addresses, &lanes, &material);
            queue_terms(material, same, &where, &queue, &values[i]);
        }
    }
    PER_ISA(apply_textures)(&queue);
    for (int i = 0; i < c->vectors; i++)
        tint_terms(&values[i]);
}

/* Frames with the studio lights alone are compiled separately, and pay nothing for the others. */
typedef enum lights { STUDIO_ALONE, ANY_LIGHTS } lights;

LANE_INLINE illumination illumination_at(const zt_shading_frame *frame, lights which,
                                         const surface_point *p, const vfloat *sunlight) {
    illumination found = {p->normal, p->squared_facing, .has_lights = true};
    if (which == STUDIO_ALONE)
        return found;
    found.sunlight = *sunlight;
    found.has_sun = frame->sun;
    if (frame->lighting == ZT_KERNEL_WORLD) {
        const float(*rows)[3] = frame->light_rows;
        found.normal = normalize(map_by_rows(rows[0], rows[1], rows[2], p->normal));
        found.squared_facing = fixed_facing(found.normal);
    } else if (frame->lighting == ZT_KERNEL_UNLIT) {
        found.squared_facing = floats(1);
        found.has_lights = false;
    }
    return found;
}

/* A fragment without terms gets the very colour that it would get in a chunk that has none. */
LANE_INLINE vint light_any_chunk(workspace *w, lights which, const chunk *c,
                                 const uint32_t *first_run) {
    vfloat sunlight[CHUNK_VECTORS];
    if (which == ANY_LIGHTS)
        PER_ISA(find_sunlight)(w, c, first_run, sunlight);
    const bool any_terms = which == STUDIO_ALONE || w->any_terms;
    term_values values[CHUNK_VECTORS];
    if (any_terms)
        find_terms(w, c, first_run, values);
    vint common_bits = ints(-1);
    for (int i = 0; i < c->vectors; i++) {
        const surface_point *p = &c->points[i];
        const vmask has_terms = has(p->flags, HAS_TERMS);
        vfloat color[4] = {p->color[0], p->color[1], p->color[2], floats(FULL)};
        const illumination by = illumination_at(w->frame, which, p, &sunlight[i]);
        illuminate(&by, color);
        if (any_terms && any(has_terms)) {
            vfloat other[4] = {p->color[0], p->color[1], p->color[2]};
            light_with_terms(&by, &values[i], has(p->flags, MAY_TRANSMIT), other);
            UNROLLED_FOR (int k = 0; k < 4; k++)
                color[k] = select_floats(has_terms, other[k], color[k]);
        }
        common_bits &= store_lit(w, ANY_COLOR, p, c->first + i * LANES, color);
    }
    return common_bits;
}

static __attribute__((noinline)) vint light_chunk_with_terms(workspace *w, const chunk *c,
                                                             const uint32_t *first_run) {
    return light_any_chunk(w, STUDIO_ALONE, c, first_run);
}

/* Returns the bits that all the colours' second words have in common. */
LANE_INLINE vint shade_chunk(workspace *w, wanted what, lights which, chunk *c) {
    const uint32_t *first_run = c->next_run;
    interpolate_chunk(w, what, c);
    const zt_shading_frame *frame = w->frame;
    const surface_point *end = c->points + c->vectors;
    for (surface_point *p = c->points; p < end; p++) {
        p->normal = normalize(p->normal);
        p->squared_facing = squared_facing(frame, p);
    }
    if (which == ANY_LIGHTS)
        return light_any_chunk(w, ANY_LIGHTS, c, first_run);
    if (what == ANY_COLOR && w->any_terms)
        return light_chunk_with_terms(w, c, first_run);
    vint common_bits = ints(-1);
    int at = c->first;
    for (const surface_point *p = c->points; p < end; p++, at += LANES) {
        vfloat color[4] = {p->color[0], p->color[1], p->color[2], floats(FULL)};
        light(p->normal, p->squared_facing, color);
        common_bits &= store_lit(w, what, p, at, color);
    }
    return common_bits;
}

LANE_INLINE bool shade_chunks(workspace *w, lights which, int count) {
    vint common_bits = ints(-1);
    chunk c;
    for (begin_chunks(w, count, &c); next_chunk(w, count, PIXEL_CENTRE, PIXEL_CENTRE, &c);)
        if (which == ANY_LIGHTS || w->any_flags)
            common_bits &= shade_chunk(w, ANY_COLOR, which, &c);
        else
            (void)shade_chunk(w, PLAIN_COLOR, which, &c);
    return !all(equal_ints(common_bits >> 16, ints(-1)));
}

static __attribute__((noinline)) bool shade_under_any_lights(workspace *w, int count) {
    return shade_chunks(w, ANY_LIGHTS, count);
}

bool PER_ISA(shade_fragments)(workspace *w, int count) {
    if (w->frame->shade)
        return PER_ISA(shade_by_callback)(w, count);
    if (w->frame->sun || w->frame->lighting != ZT_KERNEL_STUDIO)
        return shade_under_any_lights(w, count);
    return shade_chunks(w, STUDIO_ALONE, count);
}

/* ---- The alpha test ---- */

void PER_ISA(find_holes)(workspace *w, int count, int32_t offset_x, int32_t offset_y,
                         uint16_t *holes) {
    chunk c;
    for (begin_chunks(w, count, &c); next_chunk(w, count, offset_x, offset_y, &c);) {
        interpolate_chunk(w, ALPHA_ALONE, &c);
        for (const surface_point *p = c.points, *end = p + c.vectors; p < end; p++)
            *holes++ =
                (uint16_t)mask_bits(has(p->flags, CUT_OUT) & less_floats(p->color[3], p->cutoff));
    }
}
