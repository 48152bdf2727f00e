/* Finds the vertices of a mesh that stand at the same place, in a hash table that threads share.
 * A slot keeps the lowest vertex with its position, so the order of arrival changes nothing. */
#include "scene/twins.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BATCH = 1 << 14, LOOK_AHEAD = 32 };

typedef struct search {
    const zt_mesh_desc *mesh;
    _Atomic uint32_t *slots; /* 0, or a vertex plus one under the bits of its hash above the mask */
    uint32_t slot_mask;
    uint32_t *twins; /* each vertex's hash, then its slot, then its twin */
} search;

typedef struct place {
    uint32_t bits[3];
} place;

static inline place place_of(const zt_mesh_desc *mesh, size_t vertex) {
    place found;
    float position[3];
    zt_vertex_floats(mesh, vertex, position);
    for (int axis = 0; axis < 3; axis++) {
        const float unsigned_zero = position[axis] + 0.0f;
        memcpy(&found.bits[axis], &unsigned_zero, sizeof(float));
    }
    return found;
}

static uint32_t hash(place of) {
    uint64_t mixed = (of.bits[0] | (uint64_t)of.bits[1] << 32) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32 ^ of.bits[2]) * 0xD6E8FEB86659FD93U;
    return (uint32_t)(mixed >> 32);
}

/* False if the slot belongs to another position. */
static bool claim(const search *s, uint32_t slot, uint32_t entry) {
    uint32_t held = 0;
    if (atomic_compare_exchange_strong(&s->slots[slot], &held, entry))
        return true;
    if ((held ^ entry) & ~s->slot_mask)
        return false;
    const place mine = place_of(s->mesh, (entry & s->slot_mask) - 1);
    const place theirs = place_of(s->mesh, (held & s->slot_mask) - 1);
    if (memcmp(&mine, &theirs, sizeof mine) != 0)
        return false;
    while (entry < held && !atomic_compare_exchange_weak(&s->slots[slot], &held, entry))
        continue;
    return true;
}

static size_t batch_end(const search *s, size_t batch) {
    const size_t end = (batch + 1) * BATCH;
    return end < s->mesh->vertex_count ? end : s->mesh->vertex_count;
}

static void insert_batch(void *context, size_t batch, int thread) {
    (void)thread;
    const search *s = context;
    const size_t end = batch_end(s, batch);
    for (size_t vertex = batch * BATCH; vertex < end; vertex++)
        s->twins[vertex] = hash(place_of(s->mesh, vertex));
    for (size_t vertex = batch * BATCH; vertex < end; vertex++) {
        if (vertex + LOOK_AHEAD < end)
            __builtin_prefetch(
                (const void *)&s->slots[s->twins[vertex + LOOK_AHEAD] & s->slot_mask], 1);
        const uint32_t entry = (s->twins[vertex] & ~s->slot_mask) | (uint32_t)(vertex + 1);
        uint32_t slot = s->twins[vertex] & s->slot_mask;
        while (!claim(s, slot, entry))
            slot = (slot + 1) & s->slot_mask;
        s->twins[vertex] = slot;
    }
}

static void read_batch(void *context, size_t batch, int thread) {
    (void)thread;
    const search *s = context;
    for (size_t vertex = batch * BATCH, end = batch_end(s, batch); vertex < end; vertex++)
        s->twins[vertex] =
            (atomic_load_explicit(&s->slots[s->twins[vertex]], memory_order_relaxed) &
             s->slot_mask) -
            1;
}

uint32_t *zt_first_twins(const zt_mesh_desc *mesh, int threads) {
    size_t slot_count = 2;
    while (slot_count < 2 * mesh->vertex_count)
        slot_count *= 2;
    search s = {.mesh = mesh,
                .slots = zt_allocate_zeroed(slot_count, sizeof *s.slots),
                .slot_mask = (uint32_t)(slot_count - 1)};
    s.twins = s.slots ? zt_allocate(mesh->vertex_count, sizeof *s.twins) : NULL;
    if (s.twins) {
        const size_t batches = (mesh->vertex_count + BATCH - 1) / BATCH;
        zt_parallel_for(threads, batches, insert_batch, &s);
        zt_parallel_for(threads, batches, read_batch, &s);
    }
    free((void *)s.slots);
    return s.twins;
}
