/* Keeps a cache of records, so that a triangle is set up once for all its fragments nearby. */
#include "simd/kernels/ids.h"
#include "simd/kernels/shading/work.h"

_Static_assert(MOST_RECORDS < 1 << RECORD_BITS, "an empty entry, of all ones, names no record");

static void forget_records(workspace *w) {
    w->record_count = 0;
    w->any_flags = w->any_terms = false;
    memset(w->record_table, 0xFF, sizeof w->record_table);
}

void PER_ISA(begin_shading)(workspace *w, const zt_shading_frame *frame,
                            const zt_id_table *id_table, int thread) {
    w->thread = thread;
    w->frame = frame;
    w->id_table = *id_table;
    forget_records(w);
    for (int i = 0; i < INSTANCES_KEPT; i++)
        w->instances[i].number = -1;
}

/* Fills a list up to a whole vector with its last entry. */
LANE_INLINE void pad(int32_t *list, int count) { store_ints(list + count, ints(list[count - 1])); }

/* A run starts wherever an id differs from the one before it. The word before the list stays 0,
 * which is no triangle's packed id. */
static int find_runs(workspace *w, int count) {
    const int32_t *before = (const int32_t *)((const char *)w + offsetof(workspace, ids)) - 1;
    int32_t *run_ids = w->run_ids;
    uint16_t *run_starts = w->run_starts;
    pad(w->pixels, count);
    pad(w->ids, count);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        const vint ids = load_ints(w->ids + i);
        const unsigned starts = ALL_LANES ^ mask_bits(equal_ints(ids, load_ints(before + i)));
        *run_starts++ = (uint16_t)starts;
        store_packed(run_ids, packer(starts), ids);
        run_ids += count_bits(starts);
    }
    return (int)(run_ids - w->run_ids);
}

/* Gives each run its triangle's record, or else the next free one. Hits follow no pattern, so the
 * loop has no branch on them.
 *
 * Multiplying by an odd number mixes an id's bits and loses none. The top bits of the product pick
 * an entry, which holds the other bits above a record's number. Taking those away again with xor
 * leaves the number if the entry is this id's, and otherwise something too great to be a number. An
 * id that loses its entry to another is merely set up again. */
static void look_up_runs(workspace *w, int runs) {
    uint32_t count = (uint32_t)w->record_count;
    for (int run = 0; run < runs; run++) {
        const int32_t id = w->run_ids[run];
        const uint32_t hash = (uint32_t)id * 0x9E3779B1U, other_bits = hash << RECORD_BITS;
        uint32_t *entry = &w->record_table[hash >> (32 - RECORD_BITS)];
        const uint32_t held = *entry ^ other_bits, number = held < count ? held : count;
        *entry = other_bits | number;
        w->record_ids[count] = id;
        w->run_records[run] = number * (uint32_t)sizeof(record);
        count += held >= count;
    }
    w->record_count = (int)count;
}

/* Set-up takes one instance at a time. To keep its vectors full, this picks out all the triangles
 * of the first one's instance, and then does the same with those that are left. */
static void set_up_group(workspace *w, int first, int count) {
    enum { ROOM = SET_UP_GROUP + SLACK };
    int32_t numbers[ROOM], instances[ROOM], triangles[ROOM];
    int32_t chosen_numbers[ROOM], chosen_triangles[ROOM];
    for (int i = 0; i < count; i += LANES) {
        const vids ids =
            unpack_ids(&w->id_table, load_ints(w->record_ids + first + i), first_lanes(count - i));
        store_ints(numbers + i, lane_numbers() + (first + i));
        store_ints(instances + i, ids.instances);
        store_ints(triangles + i, ids.triangles);
    }
    while (count > 0) {
        const int32_t chosen_instance = instances[0];
        int chosen = 0, left = 0;
        for (int i = 0; i < count; i += LANES) {
            const vint number = load_ints(numbers + i), instance = load_ints(instances + i);
            const vint triangle = load_ints(triangles + i);
            const unsigned present = mask_bits(first_lanes(count - i));
            const unsigned same = present & mask_bits(equal_ints(instance, ints(chosen_instance)));
            store_packed(chosen_numbers + chosen, packer(same), number);
            store_packed(chosen_triangles + chosen, packer(same), triangle);
            chosen += count_bits(same);
            store_packed(numbers + left, packer(present ^ same), number);
            store_packed(instances + left, packer(present ^ same), instance);
            store_packed(triangles + left, packer(present ^ same), triangle);
            left += count_bits(present ^ same);
        }
        pad(chosen_numbers, chosen);
        pad(chosen_triangles, chosen);
        PER_ISA(set_up_records)(w, chosen_instance, chosen_numbers, chosen_triangles, chosen);
        count = left;
    }
}

void PER_ISA(find_records)(workspace *w, int count) {
    if (!count)
        return;
    if (w->record_count > RECORDS_KEPT)
        forget_records(w);
    int first = w->record_count;
    look_up_runs(w, find_runs(w, count));
    for (const int end = w->record_count; first < end; first += SET_UP_GROUP)
        set_up_group(w, first, end - first < SET_UP_GROUP ? end - first : SET_UP_GROUP);
}
