/* Loads from the caller's arrays, never reading outside them, whatever the indices are. */
#ifndef ZT_SIMD_KERNELS_ARRAYS_H
#define ZT_SIMD_KERNELS_ARRAYS_H

#include "simd/lanes.h"
#include "simd/mesh.h"

static __attribute__((noinline)) void fetch_near_end(const zt_array *array, const char *values,
                                                     const uint32_t elements[LANES],
                                                     vint columns[4]) {
    char copies[LANES][16] = {0};
    const char *rows[LANES];
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] =
            memcpy(copies[lane], values + elements[lane] * array->stride, array->element_size);
    load_rows(rows, columns);
}

/* The words of each lane's element, from `offset` bytes on. Past its size they are unspecified. */
LANE_INLINE void fetch(const zt_array *array, size_t offset, const uint32_t elements[LANES],
                       vint columns[4]) {
    const char *values = array->values + offset;
    const vint first_near_end = ints((int32_t)array->first_near_end);
    const vint held = min_unsigned(load_ints(elements), first_near_end);
    if (__builtin_expect(any(equal_ints(held, first_near_end)), 0)) {
        vint copied[4];
        fetch_near_end(array, values, elements, copied);
        UNROLLED_FOR (int k = 0; k < 4; k++)
            columns[k] = copied[k];
        return;
    }
    const char *rows[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        rows[lane] = values + elements[lane] * array->stride;
    load_rows(rows, columns);
}

/* Three indices of 16 or 32 bits for each lane's triangle, held to `last`. */
LANE_INLINE void fetch_indices(const zt_array *indices, uint32_t last,
                               const uint32_t triangles[LANES], vint vertices[3]) {
    const bool narrow = indices->element_size == 3 * sizeof(uint16_t);
    vint words[4];
    fetch(indices, 0, triangles, words);
    const vint found[3] = {narrow ? words[0] & 0xFFFF : words[0],
                           narrow ? shift_right_unsigned(words[0], 16) : words[1],
                           narrow ? words[1] & 0xFFFF : words[2]};
    UNROLLED_FOR (int k = 0; k < 3; k++)
        vertices[k] = min_unsigned(found[k], ints((int32_t)last));
}

/* The element of an attribute's array that each corner takes. `indices` are from zt_indices_of. */
LANE_INLINE void find_elements(const zt_array *indices, const zt_array *array,
                               const uint32_t triangles[LANES], vint elements[3]) {
    elements[0] = elements[1] = elements[2] = load_ints(triangles);
    if (indices)
        fetch_indices(indices, array->last, triangles, elements);
}

/* Gives each lane's four words together, ready to be copied out in part. */
LANE_INLINE void transpose_to(char words[LANES][16], const vint columns[4]) {
    char *rows[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        rows[lane] = words[lane];
    store_rows(rows, columns);
}

#endif
