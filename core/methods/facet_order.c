/* A far-to-near order as a topological sort.
 *
 * Each facet has a list of those that it may hide. A depth-first walk draws a facet once all on its
 * list are drawn, and mends what it meets on the way: of two facets that cross, the smaller is
 * split at the other's plane, and in a cycle one is split between its two neighbours. Pieces take
 * over what is left of their parent's list, and a link to a split facet turns into links to its
 * pieces when it is reached. */
#include "methods/facet_order.h"

#include "base/sort.h"
#include "methods/object_space.h"

#include <stdlib.h>

#define NONE UINT32_MAX

/* Against the budget, where a test of two boxes costs 1. */
enum { DEPTH_TEST_COST = 4 };

typedef struct link {
    uint32_t next;         /* until the lists are threaded, the facet whose list this is on */
    unsigned facet : 31;   /* may be behind the list's owner */
    unsigned is_known : 1; /* is behind it */
} link;

typedef enum progress { WAITING, ON_PATH, DRAWN, SPLIT } progress;

typedef struct node {
    zt_box box;
    uint32_t list;   /* the first link */
    uint32_t whole;  /* the facet that this is a piece of, or itself */
    uint32_t pieces; /* once split, the first of the two */
    uint32_t cutter; /* once split at another's plane, that whole facet */
    progress state;
} node;

typedef struct sorter {
    zt_facet_set *set;
    zt_facet_order *order;
    zt_list nodes; /* one for each facet of the set */
    zt_list links;
    uint32_t spare_link;
    zt_list path;  /* of uint32_t: each facet waits for the next, which heads its list */
    zt_list cycle; /* of uint32_t */
    size_t cost;
} sorter;

static node *node_at(const sorter *sort, uint32_t facet) {
    return (node *)sort->nodes.items + facet;
}

static link *link_at(const sorter *sort, uint32_t number) {
    return (link *)sort->links.items + number;
}

static float size_of(const sorter *sort, uint32_t facet) {
    const zt_box *box = &node_at(sort, facet)->box;
    return box->max[0] - box->min[0] + box->max[1] - box->min[1];
}

/* ---- Who hides whom ---- */

/* Never level: the earlier triangle is then in front, as in the z-buffer. */
static zt_priority compare(const zt_facet_set *set, uint32_t a, uint32_t b) {
    const zt_priority priority =
        zt_compare_facets(zt_facet_at(set, a), zt_facet_at(set, b), ZT_TOLERANCE);
    if (priority != ZT_FACETS_LEVEL)
        return priority;
    return zt_record_at(set, a)->triangle < zt_record_at(set, b)->triangle ? ZT_FIRST_IN_FRONT
                                                                           : ZT_SECOND_IN_FRONT;
}

static link make_link(uint32_t next, uint32_t facet, bool is_known) {
    return (link){next, facet & INT32_MAX, is_known};
}

static zt_status link_pair(const void *set, uint32_t a, uint32_t b, zt_list *found) {
    const zt_priority priority = compare(set, a, b);
    const bool cross = priority == ZT_FACETS_CROSS;
    const link both[2] = {make_link(a, b, !cross), make_link(b, a, !cross)};
    return zt_list_append(found, &both[priority == ZT_SECOND_IN_FRONT],
                          (size_t)(priority != ZT_FACETS_DISJOINT) + cross, sizeof(link));
}

/* Puts a facet on another's list, unless it is plainly of no concern. */
static zt_status add_link(sorter *sort, uint32_t owner, uint32_t facet) {
    node *from = node_at(sort, owner);
    const node *to = node_at(sort, facet);
    sort->cost++;
    zt_box shadow = from->box; /* all that the owner could hide, or be level with */
    shadow.min[2] -= 2 * (float)ZT_TOLERANCE.relative_depth * fabsf(shadow.min[2]);
    shadow.max[2] = INFINITY;
    if (to->state == DRAWN || !zt_boxes_meet(&shadow, &to->box))
        return ZT_OK;
    uint32_t number = sort->spare_link;
    if (number != NONE)
        sort->spare_link = link_at(sort, number)->next;
    else if (sort->links.count >= NONE)
        return ZT_ERROR_LIMIT;
    else if (zt_list_reserve(&sort->links, 1, sizeof(link)))
        number = (uint32_t)sort->links.count++;
    else
        return ZT_ERROR_MEMORY;
    *link_at(sort, number) = make_link(from->list, facet, false);
    from->list = number;
    return ZT_OK;
}

/* Takes the first facet off another's list. */
static uint32_t drop_link(sorter *sort, uint32_t owner) {
    const uint32_t number = node_at(sort, owner)->list;
    link *first = link_at(sort, number);
    node_at(sort, owner)->list = first->next;
    first->next = sort->spare_link;
    sort->spare_link = number;
    return first->facet;
}

/* ---- The path ---- */

static zt_status step_to(sorter *sort, uint32_t facet) {
    node_at(sort, facet)->state = ON_PATH;
    return zt_list_append(&sort->path, &facet, 1, sizeof facet);
}

/* Takes a facet off the path, with all that follow it. */
static void retreat_past(sorter *sort, uint32_t facet) {
    const uint32_t *path = sort->path.items;
    for (; node_at(sort, facet)->state == ON_PATH; sort->cost++)
        node_at(sort, path[--sort->path.count])->state = WAITING;
}

/* ---- Splitting ---- */

/* Room for the two parts of a facet, just past the set's corners. */
static bool make_room(sorter *sort, uint32_t facet, zt_facet_part parts[2]) {
    zt_list *corners = &sort->set->corners;
    const size_t most = 2 * zt_facet_at(sort->set, facet).count;
    if (!zt_list_reserve(corners, 2 * most, sizeof(zt_vector)))
        return false;
    zt_vector *room = (zt_vector *)corners->items + corners->count;
    parts[0] = (zt_facet_part){room, 0};
    parts[1] = (zt_facet_part){room + most, 0};
    return true;
}

static zt_status add_piece(sorter *sort, uint32_t parent, zt_facet_part part) {
    zt_facet_set *set = sort->set;
    const zt_facet_record record = {(uint32_t)set->corners.count, (uint32_t)part.count,
                                    zt_record_at(set, parent)->triangle};
    node piece = {.box = zt_box_around(zt_part_facet(part), 0),
                  .list = NONE,
                  .cutter = NONE,
                  .whole = node_at(sort, parent)->whole};
    /* A sliver has no plane to speak of, so it waits for nothing. */
    if (zt_facet_width(zt_part_facet(part)) < ZT_TOLERANCE.pixels) {
        const uint32_t number = (uint32_t)sort->nodes.count;
        piece.state = DRAWN;
        if (zt_list_append(&sort->order->sequence, &number, 1, sizeof number))
            return ZT_ERROR_MEMORY;
    }
    memmove((zt_vector *)set->corners.items + set->corners.count, part.corners,
            part.count * sizeof(zt_vector));
    set->corners.count += part.count;
    const zt_status status = zt_list_append(&set->records, &record, 1, sizeof record);
    return status ? status : zt_list_append(&sort->nodes, &piece, 1, sizeof piece);
}

/* Replaces a facet by its parts, of which the first is inside the cut. */
static zt_status split(sorter *sort, uint32_t facet, const zt_facet_part parts[2], zt_cut cut) {
    zt_facet_order *order = sort->order;
    if (order->splits.count == ZT_MAX_SPLITS(order->whole_count) ||
        sort->set->corners.count > INT32_MAX)
        return ZT_ERROR_LIMIT;
    retreat_past(sort, facet);
    const uint32_t first = (uint32_t)sort->nodes.count;
    node_at(sort, facet)->state = SPLIT;
    node_at(sort, facet)->pieces = first;
    const double scale = 1 / zt_greater(fabs(cut.a), fabs(cut.b));
    const zt_split made = {facet, {cut.a * scale, cut.b * scale, cut.c * scale}};
    zt_status status = zt_list_append(&order->splits, &made, 1, sizeof made);
    for (int i = 0; i < 2 && !status; i++)
        status = add_piece(sort, facet, parts[i]);
    while (!status && node_at(sort, facet)->list != NONE) {
        const uint32_t behind = drop_link(sort, facet);
        for (uint32_t piece = first; piece < first + 2 && !status; piece++)
            status = add_link(sort, piece, behind);
    }
    return status;
}

/* A facet's plane as z = a x + b y + c. */
static zt_cut depth_function(zt_facet facet) {
    const zt_plane plane = zt_facet_plane(facet);
    const zt_vector normal = zt_plane_normal(&plane);
    return (zt_cut){-normal.x / normal.z, -normal.y / normal.z,
                    zt_dot(normal, plane.points[0]) / normal.z};
}

static uint32_t parent_of(const sorter *sort, uint32_t piece) {
    const zt_split *splits = sort->order->splits.items;
    return splits[(piece - sort->order->whole_count) / 2].parent;
}

/* The facet or its ancestor that came of a split at the plane of `cutter`; NONE if none did. */
static uint32_t piece_cut_by(const sorter *sort, uint32_t facet, uint32_t cutter) {
    for (; facet >= sort->order->whole_count; facet = parent_of(sort, facet))
        if (node_at(sort, parent_of(sort, facet))->cutter == cutter)
            return facet;
    return NONE;
}

/* Splits the smaller of two facets at the other's plane. If only rounding made them cross, nothing
 * changes and `priority` is put right. No plane cuts a facet twice, so this cannot go on for ever.
 */
static zt_status mend_crossing(sorter *sort, uint32_t first, uint32_t second,
                               zt_priority *priority) {
    const bool first_is_smaller = size_of(sort, first) <= size_of(sort, second);
    const uint32_t facet = first_is_smaller ? first : second;
    /* Whole facets give the planes, so that rounding does not build up from piece to piece. */
    const uint32_t cutter = node_at(sort, first_is_smaller ? second : first)->whole;
    const uint32_t earlier = piece_cut_by(sort, facet, cutter);
    bool is_before;
    if (earlier != NONE) {
        is_before = earlier == node_at(sort, parent_of(sort, earlier))->pieces;
    } else {
        zt_facet_part parts[2];
        if (!make_room(sort, facet, parts))
            return ZT_ERROR_MEMORY;
        const zt_facet plane = zt_facet_at(sort->set, cutter);
        zt_split_facet(zt_facet_at(sort->set, facet), plane, &parts[0], &parts[1]);
        const zt_cut own = depth_function(zt_facet_at(sort->set, node_at(sort, facet)->whole));
        const zt_cut its = depth_function(plane);
        const zt_cut cut = {its.a - own.a, its.b - own.b, its.c - own.c};
        if (parts[0].count && parts[1].count && isnormal(fabs(cut.a) + fabs(cut.b))) {
            node_at(sort, facet)->cutter = cutter;
            return split(sort, facet, parts, cut);
        }
        is_before = parts[0].count > 0;
    }
    *priority = is_before == first_is_smaller ? ZT_FIRST_IN_FRONT : ZT_SECOND_IN_FRONT;
    return ZT_OK;
}

/* ---- Cycles ---- */

/* Splits a facet along an edge of `guide`, if there is one that leaves no part overlapping both
 * `guide` and `other`. With NONE for that, any edge that passes through the facet will do. */
static zt_status split_along_edge(sorter *sort, uint32_t facet, uint32_t guide, uint32_t other) {
    zt_facet_part parts[2];
    if (!make_room(sort, facet, parts))
        return ZT_ERROR_MEMORY;
    const zt_facet outline = zt_facet_at(sort->set, guide);
    const int inner = zt_facet_normal(outline).z > 0 ? 0 : 1;
    for (size_t i = 0; i < outline.count; i++) {
        const zt_segment edge = zt_facet_edge(outline, i);
        sort->cost += DEPTH_TEST_COST;
        zt_split_at_line(zt_facet_at(sort->set, facet), edge, &parts[0], &parts[1]);
        if (zt_facet_width(zt_part_facet(parts[0])) >= ZT_TOLERANCE.pixels &&
            zt_facet_width(zt_part_facet(parts[1])) >= ZT_TOLERANCE.pixels &&
            (other == NONE ||
             zt_facets_apart(zt_part_facet(parts[inner]), zt_facet_at(sort->set, other),
                             ZT_TOLERANCE.pixels))) {
            const zt_vector d = zt_direction(edge);
            return split(sort, facet, parts,
                         (zt_cut){-d.y, d.x, d.y * edge.from.x - d.x * edge.from.y});
        }
    }
    return ZT_OK;
}

static bool is_split(const sorter *sort, uint32_t facet) {
    return node_at(sort, facet)->state == SPLIT;
}

/* Opens a cycle that exists only because being level is not transitive. A link between level facets
 * can be given up at no cost in depth. Failing that, cutting one facet to the outline of the next
 * leaves, in the end, the small part where they are level. */
static zt_status open_false_cycle(sorter *sort, const uint32_t *cycle, size_t count) {
    size_t weakest = 0;
    for (; weakest < count; weakest++, sort->cost += DEPTH_TEST_COST)
        if (zt_compare_facets(zt_facet_at(sort->set, cycle[weakest]),
                              zt_facet_at(sort->set, cycle[(weakest + 1) % count]),
                              ZT_TOLERANCE) == ZT_FACETS_LEVEL)
            break;
    for (size_t i = 0; weakest == count && i < count; i++) {
        const uint32_t facet = cycle[i];
        const zt_status status = split_along_edge(sort, facet, cycle[(i + 1) % count], NONE);
        if (status || is_split(sort, facet))
            return status;
    }
    const uint32_t owner = cycle[weakest % count];
    retreat_past(sort, owner);
    (void)drop_link(sort, owner);
    return ZT_OK;
}

/* The end of the path waits for `first`, which is on the path. */
static zt_status mend_cycle(sorter *sort, uint32_t first) {
    const uint32_t *end = (const uint32_t *)sort->path.items + sort->path.count, *start = end - 1;
    while (*start != first)
        start--;
    sort->cycle.count = 0;
    if (zt_list_append(&sort->cycle, start, (size_t)(end - start), sizeof *start))
        return ZT_ERROR_MEMORY;
    uint32_t *cycle = sort->cycle.items;
    for (size_t count = sort->cycle.count; count >= 3; count--) {
        /* Large facets are what closes cycles, and one cut in one opens many. */
        size_t largest = 0;
        for (size_t i = 1; i < count; i++)
            if (size_of(sort, cycle[i]) > size_of(sort, cycle[largest]))
                largest = i;
        sort->cost += count;
        const uint32_t facet = cycle[largest], before = cycle[(largest + count - 1) % count],
                       after = cycle[(largest + 1) % count];
        /* If its neighbours overlap it in separate places, an edge of one of them runs between. */
        zt_status status = split_along_edge(sort, facet, before, after);
        if (!status && !is_split(sort, facet))
            status = split_along_edge(sort, facet, after, before);
        if (status || is_split(sort, facet))
            return status;
        /* All three share a point, so the neighbours cross, or close the cycle by themselves. */
        zt_priority priority = compare(sort->set, before, after);
        if (priority == ZT_FACETS_CROSS)
            status = mend_crossing(sort, before, after, &priority);
        if (priority == ZT_FACETS_CROSS)
            return status;
        if (priority != ZT_FIRST_IN_FRONT)
            break;
        memmove(cycle + largest, cycle + largest + 1, (count - largest - 1) * sizeof *cycle);
    }
    return open_false_cycle(sort, start, (size_t)(end - start));
}

/* ---- The walk ---- */

/* Deals with the first link of the facet at the end of the path. */
static zt_status follow_link(sorter *sort, uint32_t owner) {
    link *first = link_at(sort, node_at(sort, owner)->list);
    const uint32_t facet = first->facet;
    const node *other = node_at(sort, facet);
    if (other->state == DRAWN) {
        (void)drop_link(sort, owner);
        return ZT_OK;
    }
    if (other->state == SPLIT) {
        (void)drop_link(sort, owner);
        const zt_status status = add_link(sort, owner, other->pieces);
        return status ? status : add_link(sort, owner, other->pieces + 1);
    }
    if (!first->is_known) {
        sort->cost += DEPTH_TEST_COST;
        zt_priority priority = compare(sort->set, owner, facet);
        const zt_status status =
            priority == ZT_FACETS_CROSS ? mend_crossing(sort, owner, facet, &priority) : ZT_OK;
        if (priority == ZT_FIRST_IN_FRONT)
            first->is_known = true;
        else if (priority != ZT_FACETS_CROSS)
            (void)drop_link(sort, owner);
        return status;
    }
    return other->state == ON_PATH ? mend_cycle(sort, facet) : step_to(sort, facet);
}

/* A split facet is drawn once both its pieces are. */
static void mark_drawn(sorter *sort, uint32_t facet) {
    node_at(sort, facet)->state = DRAWN;
    while (facet >= sort->order->whole_count) {
        facet = parent_of(sort, facet);
        const node *pieces = node_at(sort, node_at(sort, facet)->pieces);
        if (pieces[0].state != DRAWN || pieces[1].state != DRAWN)
            return;
        node_at(sort, facet)->state = DRAWN;
    }
}

/* Draws a facet or its pieces, after all that they hide. */
static zt_status draw_facet(sorter *sort, uint32_t start) {
    zt_status status = ZT_OK;
    while (!status && (sort->path.count || node_at(sort, start)->state == WAITING)) {
        if (sort->cost > ZT_MAX_COMPARISONS(sort->order->whole_count))
            return ZT_ERROR_LIMIT;
        if (sort->path.count == 0) {
            status = step_to(sort, start);
            continue;
        }
        const uint32_t last = ((const uint32_t *)sort->path.items)[sort->path.count - 1];
        if (node_at(sort, last)->list != NONE) {
            status = follow_link(sort, last);
        } else {
            mark_drawn(sort, last);
            sort->path.count--;
            status = zt_list_append(&sort->order->sequence, &last, 1, sizeof last);
        }
    }
    return status;
}

static uint32_t descending_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? bits : bits ^ INT32_MAX;
}

/* Any order of starts gives a true result, and it decides only among facets that do not overlap.
 * Snapping can make those overlap, and then the farther should be first. In a drawing, the later of
 * two neighbours gains half a stroke's width, and a crease stays straight only if that is always
 * the one on the same side, so there the steeper is first. */
static float earliness(const zt_facet_set *set, size_t number) {
    const zt_facet facet = zt_facet_at(set, number);
    if (set->use != ZT_FOR_DRAWING)
        return (float)zt_facet_middle(facet).z;
    const zt_cut slope = depth_function(facet);
    return (float)(fabs(slope.a) + 0.75 * fabs(slope.b)); /* unequal, to part symmetrical faces */
}

static zt_status draw_all(sorter *sort) {
    const size_t count = sort->order->whole_count;
    uint64_t *words = zt_allocate(2 * count, sizeof *words);
    if (!words)
        return ZT_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        words[count - 1 - i] = (uint64_t)descending_key(earliness(sort->set, i)) << 32 | i;
    const uint64_t *starts = zt_sort_by_high_half(words, words + count, count);
    zt_status status = ZT_OK;
    for (size_t i = 0, piece = count; i < count && !status; i++)
        for (status = draw_facet(sort, (uint32_t)starts[i]); !status && piece < sort->nodes.count;)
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
    if (!zt_list_reserve(&sort->nodes, tree->item_count, sizeof(node)))
        return ZT_ERROR_MEMORY;
    sort->nodes.count = tree->item_count;
    for (size_t i = 0; i < tree->item_count; i++) {
        const zt_box_entry *item = &tree->items[i];
        *node_at(sort, item->first) =
            (node){.box = item->box, .list = NONE, .cutter = NONE, .whole = item->first};
    }
    for (uint32_t i = 0; i < sort->links.count; i++) {
        node *owner = node_at(sort, link_at(sort, i)->next);
        link_at(sort, i)->next = owner->list;
        owner->list = i;
    }
    return ZT_OK;
}

zt_status zt_facet_order_find(zt_facet_order *order, zt_facet_set *set, int threads) {
    *order = (zt_facet_order){.whole_count = set->records.count};
    sorter sort = {.set = set, .order = order, .spare_link = NONE};
    zt_status status = link_facets(&sort, threads);
    if (!status)
        status = draw_all(&sort);
    order->peak_bytes =
        set->records.count * (sizeof(zt_facet_record) + sizeof(node) + sizeof(uint32_t)) +
        set->corners.count * sizeof(zt_vector) + sort.links.count * sizeof(link) +
        (set->tree.item_count + set->tree.node_count) * sizeof(zt_box_entry) +
        order->whole_count * 2 * sizeof(uint64_t) + order->splits.count * sizeof(zt_split);
    free(sort.nodes.items);
    free(sort.links.items);
    free(sort.path.items);
    free(sort.cycle.items);
    return status;
}

void zt_facet_order_release(zt_facet_order *order) {
    free(order->sequence.items);
    free(order->splits.items);
    *order = (zt_facet_order){0};
}
