/* Hands the unlit attributes of a list of fragments to the caller: as images, or as arrays for a
 * callback that shades them. */
#include "simd/kernels/arrays.h"
#include "simd/kernels/ids.h"
#include "simd/kernels/shading/chunks.h"

_Static_assert(ZT_SURFACE_BATCH % (CHUNK_VECTORS * LANES) == 0, "whole chunks fill a batch");

/* ---- The attributes. Each is a few vectors, one for each component. ---- */

LANE_INLINE void spread(triple values, vfloat components[3]) {
    components[0] = values.x;
    components[1] = values.y;
    components[2] = values.z;
}

LANE_INLINE void find_normals(const workspace *w, const lane_records *records, const hit *h,
                              vfloat normals[3]) {
    const float(*world)[3] = w->frame->world_rows;
    surface_point p;
    interpolate_normal(records, h, &p);
    spread(normalize(map_by_rows(world[0], world[1], world[2], p.normal)), normals);
}

LANE_INLINE void find_positions(const lane_records *records, const hit *h, vfloat positions[3]) {
    spread(interpolate_position(records, h), positions);
    UNROLLED_FOR (int axis = 0; axis < 3; axis++)
        positions[axis] = without_nan(positions[axis]);
}

LANE_INLINE void find_uvs(const lane_records *records, const hit *h, vfloat uvs[2]) {
    vint addresses[2];
    const footprint found = find_footprint(records, h, UV_TEXTURE, addresses);
    UNROLLED_FOR (int axis = 0; axis < 2; axis++)
        uvs[axis] = without_nan(found.uv[axis]);
}

/* Leaves them in the chunk's points. It goes through the chunk's records, from `first_run`. */
static void find_base_colors(const workspace *w, const uint32_t *first_run, chunk *c) {
    c->next_run = first_run;
    interpolate_chunk(w, ANY_COLOR, c);
    for (surface_point *p = c->points; p < c->points + c->vectors; p++)
        p->color[3] = select_floats(has(p->flags, BLENDED), p->color[3], floats(1));
}

/* ---- Images ---- */

/* The fragments of one vector, and where the subimages begin. */
typedef struct destination {
    const int32_t *pixels;
    int count, left, top;
} destination;

LANE_INLINE void scatter(destination to, zt_subimage image, const vfloat *values, int components) {
    const size_t bytes = (size_t)components * sizeof(float);
    vint columns[4] = {0};
    UNROLLED_FOR (int k = 0; k < components; k++)
        columns[k] = float_bits(values[k]);
    char pixels[LANES][16];
    transpose_to(pixels, columns);
    for (int lane = 0; lane < to.count; lane++) {
        const int32_t pixel = to.pixels[lane];
        memcpy(image.pixels + (size_t)((pixel >> 16) - to.top) * image.stride +
                   (size_t)((pixel & 0xFFFF) - to.left) * bytes,
               pixels[lane], bytes);
    }
}

LANE_INLINE destination destination_of(const workspace *w, const zt_tile *tile, int at, int count) {
    return (destination){w->pixels + at, count - at < LANES ? count - at : LANES,
                         tile->x + tile->region.left, tile->y + tile->region.top};
}

LANE_INLINE void write_vector(const workspace *w, const lane_records *records, ray r,
                              destination to, const zt_geometry_images *images) {
    const hit h = intersect(records, r);
    vfloat values[3];
    if (images->barycentrics.pixels)
        scatter(to, images->barycentrics, h.weights, 3);
    if (images->normals.pixels) {
        find_normals(w, records, &h, values);
        scatter(to, images->normals, values, 3);
    }
    if (images->positions.pixels) {
        find_positions(records, &h, values);
        scatter(to, images->positions, values, 3);
    }
    if (images->uvs.pixels) {
        find_uvs(records, &h, values);
        scatter(to, images->uvs, values, 2);
    }
}

LANE_INLINE void write_base_colors(const surface_point *p, destination to, zt_subimage image) {
    vfloat channels[4];
    UNROLLED_FOR (int k = 0; k < 4; k++)
        channels[k] = clamp_floats(p->color[k] * (float)FULL, floats(0), floats(FULL));
    const vfloat bytes = bits_float(encode(pack_color(channels)));
    scatter(to, image, &bytes, 1);
}

void PER_ISA(write_geometry)(workspace *w, int count, const zt_tile *centre,
                             const zt_geometry_images *images) {
    chunk c;
    for (begin_chunks(w, count, &c); next_chunk(w, count, PIXEL_CENTRE, PIXEL_CENTRE, &c);) {
        const uint32_t *first_run = c.next_run;
        for (int i = 0, at = c.first; i < c.vectors; i++, at += LANES) {
            const lane_records records =
                next_records(w, w->run_starts[at / LANES], &c.next_run, false);
            write_vector(w, &records, c.points[i].ray, destination_of(w, centre, at, count),
                         images);
        }
        if (!images->base_colors.pixels)
            continue;
        find_base_colors(w, first_run, &c);
        for (int i = 0; i < c.vectors; i++)
            write_base_colors(&c.points[i], destination_of(w, centre, c.first + i * LANES, count),
                              images->base_colors);
    }
}

/* ---- The callback ---- */

LANE_INLINE void store_components(float (*arrays)[ZT_SURFACE_BATCH], int at, const vfloat *values,
                                  int components) {
    UNROLLED_FOR (int k = 0; k < components; k++)
        store_floats(arrays[k] + at, values[k]);
}

/* Puts a chunk into the batch, from `place` on. */
static void describe_chunk(const workspace *w, chunk *c, int place, zt_surface_batch *batch,
                           int32_t *flags) {
    const uint32_t *next_run = c->next_run;
    find_base_colors(w, next_run, c);
    for (int i = 0, at = c->first; i < c->vectors; i++, at += LANES, place += LANES) {
        const vint pixels = load_ints(w->pixels + at);
        const vids ids = unpack_ids(&w->id_table, load_ints(w->ids + at), first_lanes(LANES));
        store_ints(batch->x + place, pixels & 0xFFFF);
        store_ints(batch->y + place, pixels >> 16);
        store_ints(batch->instances + place, ids.instances);
        store_ints(batch->triangles + place, ids.triangles);
        store_ints(flags + place, c->points[i].flags);
        store_components(batch->colors, place, c->points[i].color, 4);

        const lane_records records = next_records(w, w->run_starts[at / LANES], &next_run, false);
        const hit h = intersect(&records, c->points[i].ray);
        vfloat values[3];
        store_components(batch->barycentrics, place, h.weights, 3);
        find_normals(w, &records, &h, values);
        store_components(batch->normals, place, values, 3);
        find_positions(&records, &h, values);
        store_components(batch->positions, place, values, 3);
        find_uvs(&records, &h, values);
        store_components(batch->uvs, place, values, 2);
    }
}

/* Stores the batch's colours as those of the fragments from `first` on, and returns the bits that
 * all their second words have in common. Lanes past its end, which the callback has not seen, are
 * made opaque. */
static vint take_colors(workspace *w, int first, const zt_surface_batch *batch,
                        const int32_t *flags) {
    vint common_bits = ints(-1);
    for (int i = 0; i < batch->count; i += LANES) {
        vfloat color[4];
        UNROLLED_FOR (int k = 0; k < 4; k++)
            color[k] = load_floats(batch->colors[k] + i) * (float)FULL;
        const vmask blended = has(load_ints(flags + i), BLENDED) & first_lanes(batch->count - i);
        color[3] = select_floats(blended, color[3], floats(FULL));
        common_bits &= store_fragment_colors(w, first + i, color, 4);
    }
    return common_bits;
}

bool PER_ISA(shade_by_callback)(workspace *w, int count) {
    zt_surface_batch batch;
    int32_t flags[ZT_SURFACE_BATCH];
    vint common_bits = ints(-1);
    chunk c;
    for (begin_chunks(w, count, &c); next_chunk(w, count, PIXEL_CENTRE, PIXEL_CENTRE, &c);) {
        const int place = c.first % ZT_SURFACE_BATCH, first = c.first - place;
        describe_chunk(w, &c, place, &batch, flags);
        const int end = c.first + c.vectors * LANES;
        if (end < count && end - first < ZT_SURFACE_BATCH)
            continue;
        batch.count = (end < count ? end : count) - first;
        w->frame->shade(w->frame->shade_context, w->thread, &batch);
        common_bits &= take_colors(w, first, &batch, flags);
    }
    return !all(equal_ints(common_bits >> 16, ints(-1)));
}
