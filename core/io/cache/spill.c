/* An allocator that spills to a file. Blocks follow each other in the file, and one that is
 * released leaves a hole, which takes no space. */
#include "io/cache/spill.h"

#include "base/memory.h"
#include "io/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALL_BYTES = 4096,      /* a block under this size is never spilled */
    WINDOW_BYTES = 64 << 20, /* at least; a process may have only so many mappings */
    HEADER_BYTES = ZT_CACHE_LINE
};

/* A mapped part of the file. */
typedef struct zt_spill_window {
    char *start;
    size_t bytes;
} window;

/* Lies before each block. */
typedef struct header {
    size_t bytes; /* with this header */
    bool spilled;
} header;

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static int add_window(zt_spill *spill, size_t least) {
    const size_t bytes = round_up(least, WINDOW_BYTES);
    if (spill->descriptor < 0 && (spill->descriptor = zt_open_scratch_file(spill->folder)) < 0)
        return errno;
    if (!zt_grow(&spill->windows, &spill->window_capacity, spill->window_count + 1, sizeof(window)))
        return ENOMEM;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, spill->descriptor,
                       (off_t)spill->file_bytes);
    if (start == MAP_FAILED)
        return errno;
    spill->windows[spill->window_count++] = (window){start, bytes};
    spill->file_bytes += bytes;
    spill->used = 0;
    return 0;
}

/* The disk space is claimed at once. Otherwise a full disk would show as SIGBUS, at some write. */
static header *take_from_file(zt_spill *spill, size_t bytes) {
    bytes = round_up(bytes, page_bytes());
    const bool fits =
        spill->window_count && bytes <= spill->windows[spill->window_count - 1].bytes - spill->used;
    int failure = fits ? 0 : add_window(spill, bytes);
    const window *last = failure ? NULL : &spill->windows[spill->window_count - 1];
    if (last)
        failure =
            posix_fallocate(spill->descriptor,
                            (off_t)(spill->file_bytes - last->bytes + spill->used), (off_t)bytes);
    if (!last || failure) {
        spill->failure = failure;
        return NULL;
    }
    header *block = (header *)(last->start + spill->used);
    spill->used += bytes;
    *block = (header){bytes, true};
    return block;
}

/* A quarter of the budget is left for threads' stacks and for all that is not asked of the spill.
 */
static header *take_from_memory(zt_spill *spill, size_t bytes) {
    if (bytes >= SMALL_BYTES && spill->in_memory + bytes > spill->budget / 4 * 3)
        return NULL;
    header *block = zt_allocate(bytes, 1);
    if (block) {
        spill->in_memory += bytes;
        *block = (header){bytes, false};
    }
    return block;
}

static void *allocate(void *context, size_t bytes) {
    zt_spill *spill = context;
    (void)pthread_mutex_lock(&spill->lock);
    header *block = take_from_memory(spill, HEADER_BYTES + bytes);
    block = block ? block : take_from_file(spill, HEADER_BYTES + bytes);
    (void)pthread_mutex_unlock(&spill->lock);
    return block ? (char *)block + HEADER_BYTES : NULL;
}

/* Only the pages that lie wholly within the bytes are dropped. */
static void punch_hole(const char *start, size_t bytes) {
    const size_t page = page_bytes(), skipped = -(uintptr_t)start % page;
    if (bytes >= skipped + page)
        (void)madvise((void *)(start + skipped), (bytes - skipped) / page * page, MADV_REMOVE);
}

static void release(void *context, void *memory) {
    zt_spill *spill = context;
    header *block = (header *)((char *)memory - HEADER_BYTES);
    if (block->spilled) {
        punch_hole((const char *)block, block->bytes);
        return;
    }
    (void)pthread_mutex_lock(&spill->lock);
    spill->in_memory -= block->bytes;
    (void)pthread_mutex_unlock(&spill->lock);
    free(block);
}

void zt_spill_drop(zt_spill *spill, const void *memory, size_t bytes) {
    for (size_t i = 0; i < spill->window_count; i++)
        if ((uintptr_t)memory - (uintptr_t)spill->windows[i].start < spill->windows[i].bytes)
            punch_hole(memory, bytes);
}

void zt_spill_init(zt_spill *spill, const char *folder, size_t budget) {
    *spill = (zt_spill){.allocator = {allocate, release, spill},
                        .folder = folder,
                        .budget = budget,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .descriptor = -1};
}

void zt_spill_release(zt_spill *spill) {
    for (size_t i = 0; i < spill->window_count; i++)
        (void)munmap(spill->windows[i].start, spill->windows[i].bytes);
    free(spill->windows);
    if (spill->descriptor >= 0)
        (void)close(spill->descriptor);
}
