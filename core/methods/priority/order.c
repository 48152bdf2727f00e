/* A far-to-near order as a topological sort. This is a list-priority method, in the terms of
 * Sutherland, Sproull and Schumacker ("A Characterization of Ten Hidden-Surface Algorithms", ACM
 * Computing Surveys 6(1), 1974). Like that of Newell, Newell and Sancha ("A Solution to the Hidden
 * Surface Problem", ACM Annual Conference, 1972), it splits the facets that have no order.
 *
 * Each facet has a list of those that it may hide. A depth-first walk draws a facet once all on its
 * list are drawn, and mends what it meets on the way: of two facets that cross, the smaller is
 * split at the other's plane, and in a cycle one is split between its two neighbours. Pieces take
 * over what is left of their parent's list, and a link to a split facet turns into links to its
 * pieces when it is reached. */
#include "methods/priority/order.h"

#include "base/sort.h"
#include "methods/priority/sorter.h"

#include <stdlib.h>

/* A facet takes too little time to ask at each one. */
static bool is_cancelled_at(const zt_facet_set *set, size_t facet) {
    return facet % 64 == 0 && set->stop && zt_must_stop(set->stop);
}

static zt_status link_pair(const void *set, uint32_t a, uint32_t b, zt_list *found) {
    if (is_cancelled_at(set, a))
        return ZT_ERROR_CANCELLED;
    const zt_priority priority = b >= ZT_TREE_NODE ? ZT_FIRST_IN_FRONT : compare(set, a, b);
    const bool cross = priority == ZT_FACETS_CROSS;
    const link both[2] = {make_link(a, b, !cross), make_link(b, a, !cross)};
    return zt_list_append(found, &both[priority == ZT_SECOND_IN_FRONT],
                          (size_t)(priority != ZT_FACETS_DISJOINT) + cross, sizeof(link));
}

static zt_status step_to(sorter *sort, uint32_t facet) {
    if (is_cancelled_at(sort->set, facet))
        return ZT_ERROR_CANCELLED;
    state_of(sort, facet)->progress = ON_PATH;
    return zt_list_append(&sort->path, &facet, 1, sizeof facet);
}

/* Deals with the first link of the facet at the end of the path. */
static zt_status follow_link(sorter *sort, uint32_t owner) {
    link *first = link_at(sort, state_of(sort, owner)->list);
    const uint32_t facet = first->facet;
    if (facet >= ZT_TREE_NODE)
        return zt_open_tree_node(sort, owner);
    const facet_state *other = state_of(sort, facet);
    if (other->progress == DRAWN || other->progress == SPLIT) {
        (void)drop_link(sort, owner);
        if (other->progress == DRAWN)
            return ZT_OK;
        const zt_status status = zt_add_link(sort, owner, other->pieces);
        return status ? status : zt_add_link(sort, owner, other->pieces + 1);
    }
    if (!first->is_known) {
        sort->cost += DEPTH_TEST_COST;
        zt_priority priority = compare(sort->set, owner, facet);
        const zt_status status =
            priority == ZT_FACETS_CROSS ? zt_mend_crossing(sort, owner, facet, &priority) : ZT_OK;
        if (priority == ZT_FIRST_IN_FRONT)
            first->is_known = true;
        else if (priority != ZT_FACETS_CROSS)
            (void)drop_link(sort, owner);
        return status;
    }
    return other->progress == ON_PATH ? zt_mend_cycle(sort, facet) : step_to(sort, facet);
}

/* A split facet is drawn once both its pieces are. */
static void mark_drawn(sorter *sort, uint32_t facet) {
    state_of(sort, facet)->progress = DRAWN;
    while (facet >= sort->order->whole_count) {
        facet = parent_of(sort, facet);
        const facet_state *pieces = state_of(sort, state_of(sort, facet)->pieces);
        if (pieces[0].progress != DRAWN || pieces[1].progress != DRAWN)
            return;
        state_of(sort, facet)->progress = DRAWN;
    }
}

/* Draws a facet or its pieces, after all that they hide. */
static zt_status draw_facet(sorter *sort, uint32_t start) {
    zt_status status = ZT_OK;
    while (!status && (sort->path.count || state_of(sort, start)->progress == WAITING)) {
        if (sort->cost > ZT_MAX_COMPARISONS(sort->order->whole_count))
            return ZT_ERROR_LIMIT;
        if (sort->path.count == 0) {
            status = step_to(sort, start);
            continue;
        }
        const uint32_t last = ((const uint32_t *)sort->path.items)[sort->path.count - 1];
        if (state_of(sort, last)->list != NONE) {
            status = follow_link(sort, last);
        } else {
            mark_drawn(sort, last);
            sort->path.count--;
            status = zt_list_append(&sort->order->sequence, &last, 1, sizeof last);
        }
    }
    return status;
}

/* A float's bits grow with its magnitude. With those of positive values flipped and the sign bit
 * left alone, the greatest value has the least key. */
static uint32_t descending_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? bits : bits ^ INT32_MAX;
}

/* The walk starts from the facets with the highest values. Any choice gives a true order, and
 * decides only among facets that do not overlap. Snapping can make those overlap, and then the
 * farther should be first. In a drawing, the later of two neighbours gains half a stroke's width. A
 * crease stays straight only if that is always the same side, so there the steeper is first. */
static float start_priority(const zt_facet_set *set, size_t number) {
    const zt_facet facet = zt_facet_at(set, number);
    if (set->use != ZT_FOR_DRAWING)
        return (float)zt_facet_centroid(facet).z;
    const zt_image_function slope = zt_depth_function(facet);
    return (float)(fabs(slope.a) + 0.75 * fabs(slope.b)); /* unequal, to part symmetrical faces */
}

static zt_status draw_all(sorter *sort) {
    const size_t count = sort->order->whole_count;
    uint64_t *words = zt_allocate(2 * count, sizeof *words);
    if (!words)
        return ZT_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        words[count - 1 - i] = (uint64_t)descending_key(start_priority(sort->set, i)) << 32 | i;
    const uint64_t *starts = zt_sort_by_high_half(words, words + count, count);
    zt_status status = ZT_OK;
    for (size_t i = 0, piece = count; i < count && !status; i++)
        for (status = draw_facet(sort, (uint32_t)starts[i]); !status && piece < sort->states.count;)
            status = draw_facet(sort, (uint32_t)piece++);
    free(words);
    return status;
}

static zt_status link_facets(sorter *sort, int threads) {
    const zt_box_tree *tree = &sort->set->tree;
    const zt_status status =
        zt_box_tree_pairs(tree, false, threads, link_pair, sort->set, sizeof(link), &sort->links);
    if (status || sort->links.count >= NONE)
        return status ? status : ZT_ERROR_LIMIT;
    sort->all_drawn = zt_allocate_zeroed(tree->node_count, sizeof(bool));
    if (!sort->all_drawn || !zt_list_reserve(&sort->states, tree->item_count, sizeof(facet_state)))
        return ZT_ERROR_MEMORY;
    sort->states.count = tree->item_count;
    for (size_t i = 0; i < tree->item_count; i++) {
        const zt_box_entry *item = &tree->items[i];
        *state_of(sort, item->first) =
            (facet_state){.box = item->box, .list = NONE, .cutter = NONE, .whole = item->first};
    }
    for (uint32_t i = 0; i < sort->links.count; i++) {
        facet_state *owner = state_of(sort, link_at(sort, i)->next);
        link_at(sort, i)->next = owner->list;
        owner->list = i;
    }
    return ZT_OK;
}

zt_status zt_facet_order_find(zt_facet_order *order, zt_facet_set *set, bool opaque, int threads) {
    *order = (zt_facet_order){.whole_count = set->records.count};
    sorter sort = {.set = set, .order = order, .opaque = opaque, .spare_link = NONE};
    zt_status status = link_facets(&sort, threads);
    if (!status)
        status = draw_all(&sort);
    order->peak_bytes =
        set->records.count * (sizeof(zt_facet_record) + sizeof(facet_state) + sizeof(uint32_t)) +
        set->corners.count * sizeof(zt_vector) + sort.links.count * sizeof(link) +
        zt_box_tree_bytes(&set->tree) + order->whole_count * 2 * sizeof(uint64_t) +
        order->splits.count * sizeof(zt_split);
    free(sort.states.items);
    free(sort.links.items);
    free(sort.all_drawn);
    free(sort.path.items);
    free(sort.cycle.items);
    return status;
}

void zt_facet_order_release(zt_facet_order *order) {
    free(order->sequence.items);
    free(order->splits.items);
    *order = (zt_facet_order){0};
}
