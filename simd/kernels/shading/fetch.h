/* Loads from the caller's arrays, never reading outside them, whatever the indices are. */
#ifndef ZT_SIMD_KERNELS_SHADING_FETCH_H
#define ZT_SIMD_KERNELS_SHADING_FETCH_H

#include "simd/lanes.h"
#include "simd/shading.h"

static __attribute__((noinline)) void fetch_cramped(const zt_array *array, const char *values,
                                                    const uint32_t elements[LANES],
                                                    vint columns[4]) {
    char copies[LANES][16] = {0};
    const char *rows[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const uint32_t element = elements[lane] < array->last ? elements[lane] : array->last;
        rows[lane] = memcpy(copies[lane], values + element * array->stride, array->element_size);
    }
    load_rows(rows, columns);
}

/* The words of each lane's element, from `offset` bytes on. Past its size they are unspecified. */
LANE_INLINE void fetch(const zt_array *array, size_t offset, vint which, vint columns[4]) {
    const char *values = array->values + offset;
    const vint first_cramped = ints((int32_t)array->first_cramped);
    uint32_t elements[LANES];
    store_ints(elements, which);
    if (__builtin_expect(any(equal_ints(min_unsigned(which, first_cramped), first_cramped)), 0)) {
        vint copied[4];
        fetch_cramped(array, values, elements, copied);
        memcpy(columns, copied, sizeof copied);
        return;
    }
    const char *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] =
        values + elements[lane] * array->stride;
    load_rows(rows, columns);
}

/* Three indices of 16 or 32 bits. */
LANE_INLINE void fetch_indices(const zt_array *indices, vint triangles, vint corners[3]) {
    vint words[4];
    fetch(indices, 0, triangles, words);
    const bool narrow = indices->element_size == 3 * sizeof(uint16_t);
    corners[0] = narrow ? words[0] & 0xFFFF : words[0];
    corners[1] = narrow ? shift_right_unsigned(words[0], 16) : words[1];
    corners[2] = narrow ? words[1] & 0xFFFF : words[2];
}

static void fetch_corners(const zt_corner_array *from, vint triangles, const vint vertices[3],
                          vint corners[3][4]) {
    vint elements[3] = {triangles, triangles, triangles};
    if (from->by_vertex)
        memcpy(elements, vertices, sizeof elements);
    else if (from->indices.values)
        fetch_indices(&from->indices, triangles, elements);
    UNROLLED for (size_t k = 0; k < 3; k++)
        fetch(&from->array, k * from->corner_step, elements[k], corners[k]);
}

/* Asks for an element well before it is fetched. */
LANE_INLINE void prefetch_element(const zt_array *array, int32_t which) {
    const uint32_t element = (uint32_t)which < array->last ? (uint32_t)which : array->last;
    __builtin_prefetch(array->values + element * array->stride);
}

#endif
