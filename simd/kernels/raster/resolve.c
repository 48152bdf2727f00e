/* A tile's beginning and end: clearing its samples, and turning them into depth and numbers. */
#include "simd/kernels/raster/entries.h"

void PER_ISA(clear)(const zt_tile *tile) {
    const zt_rectangle region = tile->region;
    const int right = (region.right + ZT_REGION_ALIGNMENT - 1) & -ZT_REGION_ALIGNMENT;
    const int bottom = (region.bottom + ZT_CELL_SIZE - 1) & -ZT_CELL_SIZE;
    for (int y = region.top; y < bottom; y++) {
        int64_t *row = tile->samples + y * ZT_TILE_STRIDE;
        const int end = y < region.bottom ? region.right : region.left;
        memset(row + region.left, 0, (size_t)(end - region.left) * sizeof *row);
        /* Past the image's edge nothing is to be seen, so nothing there keeps a cell open. */
        for (int x = end; x < right; x++)
            row[x] = (int64_t)ZT_NEAREST_KEY << 32;
    }
}

typedef struct numbers {
    vint instances, triangles;
} numbers;

/* Lanes that are not wanted get any numbers. */
LANE_INLINE numbers numbers_of(const zt_numbering *numbering, vint tags, vmask wanted) {
    const vint slots = ZT_FIRST_TAG - tags;
    if (numbering->one_instance || !any(wanted))
        return (numbers){ints(0), slots};
    const vint pages = shift_right_unsigned(slots, numbering->page_bits);
    const vint in_page = slots & ints((1 << numbering->page_bits) - 1);
    const int32_t least = least_int(select_ints(wanted, pages, ints(INT32_MAX)));
    if (!any(but_not(wanted, equal_ints(pages, ints(least))))) {
        const zt_page page = numbering->pages[least];
        return (numbers){ints(page.instance), in_page + page.first_triangle};
    }
    const vint at = select_ints(wanted, pages, ints(least)) * 2;
    return (numbers){gather_ints(&numbering->pages->instance, at),
                     in_page + gather_ints(&numbering->pages->first_triangle, at)};
}

LANE_INLINE char *pixel_at(zt_plane plane, int x, int y) {
    return plane.pixels + (size_t)y * plane.stride + (size_t)x * sizeof(int32_t);
}

LANE_INLINE void put(zt_plane plane, int x, int y, vint values, int count) {
    if (plane.pixels)
        store_first(pixel_at(plane, x, y), values, count);
}

typedef struct resolving {
    bool perspective;
    zt_numbering numbering;
    const zt_planes *earlier;
    zt_planes planes;
} resolving;

LANE_INLINE void resolve_vector(const resolving *job, const int64_t *samples, int x, int y,
                                int count) {
    vint keys, tags;
    load_samples(samples, &keys, &tags);
    const vmask seen = less_ints(ints(0), keys) & first_lanes(count);
    put(job->planes.keys, x, y, keys, count);
    if (job->planes.depth.pixels) {
        const vint depth =
            job->perspective ? float_bits(1.0F / bits_float(keys)) : keys ^ INT32_MAX;
        put(job->planes.depth, x, y, select_ints(seen, depth, ints(0)), count);
    }
    if (!job->planes.instances.pixels && !job->planes.triangles.pixels)
        return;
    numbers found;
    if (RARELY(job->earlier)) {
        const vmask old = equal_ints(tags, ints(ZT_EARLIER_TAG));
        found = numbers_of(&job->numbering, tags, but_not(seen, old));
        found.instances =
            select_ints(old, load_ints(pixel_at(job->earlier->instances, x, y)), found.instances);
        found.triangles =
            select_ints(old, load_ints(pixel_at(job->earlier->triangles, x, y)), found.triangles);
    } else {
        found = numbers_of(&job->numbering, tags, seen);
    }
    put(job->planes.instances, x, y, select_ints(seen, found.instances, ints(-1)), count);
    put(job->planes.triangles, x, y, select_ints(seen, found.triangles, ints(-1)), count);
}

void PER_ISA(resolve)(const zt_tile *tile, bool perspective, const zt_numbering *numbering,
                      const zt_planes *earlier, const zt_planes *planes) {
    const resolving job = {perspective, *numbering, earlier, *planes};
    const zt_rectangle region = tile->region;
    const int width = region.right - region.left;
    for (int y = 0; y < region.bottom - region.top; y++) {
        const int64_t *row = tile->samples + (region.top + y) * ZT_TILE_STRIDE + region.left;
        int x = 0;
        for (; x + LANES <= width; x += LANES)
            resolve_vector(&job, row + x, x, y, LANES);
        if (x < width)
            resolve_vector(&job, row + x, x, y, width - x);
    }
}

static void fill(zt_plane plane, int width, int height, int32_t value) {
    for (int y = 0; plane.pixels && y < height; y++) {
        int x = 0;
        for (; x + LANES <= width; x += LANES)
            put(plane, x, y, ints(value), LANES);
        if (x < width)
            put(plane, x, y, ints(value), width - x);
    }
}

void PER_ISA(resolve_nothing)(const zt_planes *planes, int width, int height) {
    fill(planes->depth, width, height, 0);
    fill(planes->keys, width, height, 0);
    fill(planes->instances, width, height, -1);
    fill(planes->triangles, width, height, -1);
}
