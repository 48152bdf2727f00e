/* Caches: a model, prepared and with all that a picture needs, in a file that is ready to map.
 * zt_model_load reads one if `use_cache` is set.
 *
 * A cache is not a format. The model stays the only source, and a cache serves only the release
 * that wrote it, for as long as the model's files keep their sizes and times. */
#ifndef ZTILE_IO_CACHE_H
#define ZTILE_IO_CACHE_H

#include <ztile/io/model.h>
#include <ztile/io/output.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_cache_desc {
    /* How to read the model. Its progress covers all of the work, and its `cache_folder`, which
     * must exist, takes the cache. Its `no_appearance`, `texture_bytes_in_use`, `map`, `use_cache`
     * and `allocator` are not used. */
    zt_load_desc load;
    /* The private memory to keep within. What does not fit goes to a nameless file beside the
     * cache. Textures are not counted. Default: half of what the machine, its control group and the
     * process's own limits allow. */
    size_t memory_bytes;
} zt_cache_desc;

typedef struct zt_cache_report {
    uint64_t triangles; /* of the distinct meshes */
    uint64_t bytes;
} zt_cache_report;

/* Reads the model, prepares it and encodes its cache, which is named as the model is with ".ztile"
 * added. Nothing shows on disk until the caller commits `output`. `desc` and `report` may be NULL.
 */
ZT_API zt_status zt_cache_encode(const char *model_path, const zt_cache_desc *desc,
                                 zt_output **output, zt_cache_report *report, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
