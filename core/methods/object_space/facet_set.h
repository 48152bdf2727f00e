/* The facets in view: convex polygons in image space, with a tree of their boxes. */
#ifndef ZT_METHODS_OBJECT_SPACE_FACET_SET_H
#define ZT_METHODS_OBJECT_SPACE_FACET_SET_H

#include "base/cancellation.h"
#include "methods/object_space/box_tree.h"
#include "methods/object_space/frustum.h"

typedef struct zt_facet_record {
    uint32_t first_corner, corner_count;
    uint32_t triangle; /* its number in the scene's sequence */
} zt_facet_record;

/* What the facets are for, which decides what may be left out. */
typedef enum zt_facet_use {
    ZT_FOR_DRAWING, /* edge-on facets are left out */
    ZT_FOR_SAMPLES, /* they are widened, since snapping may give them samples */
    ZT_FOR_CENTRES  /* likewise, but facets whose box holds no pixel's centre are left out */
} zt_facet_use;

/* Zeroed, it is empty. */
typedef struct zt_facet_set {
    zt_list records; /* of zt_facet_record, in the order of their triangles */
    zt_list corners; /* of zt_vector */
    zt_box_tree tree;
    zt_facet_use use;
    zt_stop *stop; /* for the work that is done on the set; may be NULL */
} zt_facet_set;

/* The set is to be released even if this fails. */
zt_status zt_facet_set_gather(zt_facet_set *set, const zt_scene *scene, const zt_frustum *frustum,
                              zt_facet_use use, int threads);
void zt_facet_set_release(zt_facet_set *set);

static inline const zt_facet_record *zt_record_at(const zt_facet_set *set, size_t number) {
    return (const zt_facet_record *)set->records.items + number;
}

/* Holds until the set grows. */
static inline zt_facet zt_facet_at(const zt_facet_set *set, size_t number) {
    const zt_facet_record *record = zt_record_at(set, number);
    return (zt_facet){(const zt_vector *)set->corners.items + record->first_corner,
                      record->corner_count};
}

#endif
