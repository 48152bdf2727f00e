/* From packed ids back to instance and triangle numbers, one to a lane. */
#ifndef ZT_SIMD_KERNELS_IDS_H
#define ZT_SIMD_KERNELS_IDS_H

#include "simd/frame.h"
#include "simd/lanes.h"

typedef struct vids {
    vint instances, triangles;
} vids;

/* Lanes that are not wanted get any ids. */
LANE_INLINE vids unpack_ids(const zt_id_table *id_table, vint packed_ids, vmask wanted) {
    const vint slots = ZT_FIRST_PACKED_ID - packed_ids;
    if (id_table->one_instance || !any(wanted))
        return (vids){ints(0), slots};
    const vint pages = shift_right_unsigned(slots, id_table->page_bits);
    const vint in_page = slots & ints((1 << id_table->page_bits) - 1);
    uint32_t numbers[LANES];
    store_ints(numbers, select_ints(wanted, pages, ints(0)));
    const void *from[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        from[lane] = &id_table->pages[numbers[lane]];
    vids found;
    load_double_words(from, &found.instances, &found.triangles);
    found.triangles += in_page;
    return found;
}

#endif
