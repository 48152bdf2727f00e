/* Filling a list from many threads. */
#include "methods/object_space/collect.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BATCH = 512 };

typedef struct collection {
    zt_finder *find;
    void *context;
    size_t count;
    zt_list *batches;
    _Atomic zt_status status;
} collection;

static void find_batch(void *context, size_t batch, int thread) {
    (void)thread;
    collection *job = context;
    if (atomic_load(&job->status))
        return;
    const size_t first = batch * BATCH;
    zt_list found = {0}; /* local, or neighbouring batches would share a cache line */
    const zt_status status = job->find(
        job->context, first, job->count - first < BATCH ? job->count : first + BATCH, &found);
    job->batches[batch] = found;
    if (status)
        atomic_store(&job->status, status);
}

zt_status zt_collect(int threads, size_t count, zt_finder *find, void *context, size_t item_size,
                     zt_list *list) {
    const size_t batch_count = (count + BATCH - 1) / BATCH;
    collection job = {find, context, count, zt_allocate_zeroed(batch_count, sizeof(zt_list)),
                      ZT_OK};
    if (!job.batches)
        return ZT_ERROR_MEMORY;
    zt_parallel_for(threads, batch_count, find_batch, &job);

    size_t total = 0;
    for (size_t i = 0; i < batch_count; i++)
        total += job.batches[i].count;
    zt_status status = atomic_load(&job.status);
    if (!status && total && !zt_list_reserve(list, total, item_size))
        status = ZT_ERROR_MEMORY;
    for (size_t i = 0; i < batch_count; i++) {
        if (!status)
            status = zt_list_append(list, job.batches[i].items, job.batches[i].count, item_size);
        free(job.batches[i].items);
    }
    free(job.batches);
    return status;
}
