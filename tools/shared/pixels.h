/* Memory for images. */
#ifndef TOOLS_SHARED_PIXELS_H
#define TOOLS_SHARED_PIXELS_H

#include <stdlib.h>
#include <sys/mman.h>
#include <ztile/ztile.h>

static inline size_t pixel_count(const zt_camera *camera) {
    return (size_t)camera->width * (size_t)camera->height;
}

/* In huge pages, since touching small ones for the first time costs more than drawing on them.
 * Release with free(). */
static inline void *allocate_pixels(size_t count, size_t pixel_bytes) {
    const size_t huge_page = 2 << 20, bytes = count * pixel_bytes;
    if (bytes < huge_page / 2)
        return malloc(bytes ? bytes : 1);
    const size_t rounded = (bytes + huge_page - 1) / huge_page * huge_page;
    void *pixels = aligned_alloc(huge_page, rounded);
    if (pixels)
        (void)madvise(pixels, rounded, MADV_HUGEPAGE);
    return pixels;
}

#endif
