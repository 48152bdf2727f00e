/* Lists of unknown length, and filling one from many threads in an order that does not vary. */
#ifndef ZT_METHODS_OBJECT_SPACE_COLLECT_H
#define ZT_METHODS_OBJECT_SPACE_COLLECT_H

#include "base/memory.h"

#include <string.h>
#include <ztile/ztile.h>

/* Zeroed, it is empty. The items are released with free(). */
typedef struct zt_list {
    void *items;
    size_t count, capacity;
} zt_list;

/* Makes room for `more` items beyond the count. */
static inline bool zt_list_reserve(zt_list *list, size_t more, size_t size) {
    return list->count + more <= list->capacity ||
           zt_grow(&list->items, &list->capacity, list->count + more, size);
}

static inline zt_status zt_list_append(zt_list *list, const void *items, size_t count,
                                       size_t size) {
    if (count == 0)
        return ZT_OK;
    if (!zt_list_reserve(list, count, size) || !list->items)
        return ZT_ERROR_MEMORY;
    memcpy((char *)list->items + list->count * size, items, count * size);
    list->count += count;
    return ZT_OK;
}

/* Appends what it finds for the indices from `first` up to `end`. */
typedef zt_status zt_finder(void *context, size_t first, size_t end, zt_list *found);

/* Runs `find` over `count` indices in batches, and appends the results to `list` in index order.
 * One failure stops them all. `list` may be NULL if nothing is ever found. */
zt_status zt_collect(int threads, size_t count, zt_finder *find, void *context, size_t item_size,
                     zt_list *list);

#endif
