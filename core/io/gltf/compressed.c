/* Primitives in KHR_draco_mesh_compression. A buffer view holds a whole mesh, and its indices and
 * attributes take the place of the primitive's accessors. */
#include "io/gltf/gltf.h"

/* About what Draco needs while it decodes. */
enum { BYTES_PER_TRIANGLE = 48, BYTES_PER_VERTEX = 48 };

typedef struct copied_attribute {
    uint32_t id;
    zt_gltf_accessor accessor;
    struct copied_attribute *next;
} copied_attribute;

typedef struct zt_gltf_draco {
    zt_text data; /* empty unless it is wanted */
    zt_draco_mesh *mesh;
    zt_gltf_accessor *indices;
    copied_attribute *attributes;
} zt_gltf_draco;

static const json_t *compression_of(const json_t *primitive) {
    return zt_gltf_extension(primitive, "KHR_draco_mesh_compression");
}

static zt_status undecodable(const zt_gltf *gltf, size_t view, zt_status status, zt_error *error) {
    return status == ZT_ERROR_MEMORY
               ? zt_out_of_memory(error)
               : zt_fail(error, status, "%s: bufferViews[%zu] is not a sound Draco 2.2 mesh",
                         gltf->reader->file.path, view);
}

void zt_gltf_want_draco(zt_gltf *gltf, const json_t *primitive) {
    const json_t *compression = compression_of(primitive);
    if (!compression)
        return;
    if (!gltf->dracos)
        gltf->dracos =
            zt_gltf_zeroed_scratch(gltf, zt_gltf_count(gltf, ZT_GLTF_VIEWS), sizeof *gltf->dracos);
    const zt_gltf_item view = zt_gltf_require(gltf, compression, "bufferView", ZT_GLTF_VIEWS);
    const zt_gltf_bytes *bytes = zt_gltf_view(gltf, view);
    if (!gltf->dracos || !bytes || gltf->dracos[view.number].data.at)
        return;
    zt_draco_counts counts;
    const zt_status status = zt_draco_peek(bytes->text.at, zt_text_size(bytes->text), &counts);
    if (status)
        gltf->status = undecodable(gltf, view.number, status, gltf->reader->error);
    else if (zt_gltf_spend(gltf, counts.triangles, BYTES_PER_TRIANGLE) &&
             zt_gltf_spend(gltf, counts.vertices, BYTES_PER_VERTEX) &&
             zt_gltf_spend(gltf, zt_text_size(bytes->text), 1))
        gltf->dracos[view.number].data = bytes->text;
}

static zt_status decode_view(void *context, size_t view, zt_error *error) {
    const zt_gltf *gltf = context;
    zt_gltf_draco *draco = &gltf->dracos[view];
    const zt_status status =
        draco->data.at ? zt_draco_decode(draco->data.at, zt_text_size(draco->data), &draco->mesh)
                       : ZT_OK;
    return status ? undecodable(gltf, view, status, error) : ZT_OK;
}

bool zt_gltf_decode_dracos(zt_gltf *gltf) {
    return !gltf->dracos ||
           zt_gltf_check(gltf, zt_reader_run(gltf->reader, zt_gltf_count(gltf, ZT_GLTF_VIEWS),
                                             decode_view, gltf, 0.7));
}

void zt_gltf_release_dracos(zt_gltf *gltf) {
    for (size_t i = 0; gltf->dracos && i < zt_gltf_count(gltf, ZT_GLTF_VIEWS); i++)
        zt_draco_destroy(gltf->dracos[i].mesh);
}

/* NULL if the primitive is not compressed. */
static zt_gltf_draco *draco_of(zt_gltf *gltf, const json_t *primitive) {
    const zt_gltf_item view =
        zt_gltf_follow(gltf, compression_of(primitive), "bufferView", ZT_GLTF_VIEWS);
    return view.json && !gltf->status ? &gltf->dracos[view.number] : NULL;
}

zt_gltf_accessor *zt_gltf_draco_indices(zt_gltf *gltf, const json_t *primitive) {
    zt_gltf_draco *draco = draco_of(gltf, primitive);
    if (!draco || draco->indices)
        return draco ? draco->indices : NULL;
    const size_t triangles = zt_draco_count(draco->mesh).triangles;
    zt_gltf_accessor *accessor = zt_gltf_scratch(gltf, 1, sizeof *accessor);
    uint32_t *indices = zt_gltf_scratch(gltf, triangles, sizeof(uint32_t[3]));
    if (!accessor || !indices)
        return NULL;
    zt_draco_copy_indices(draco->mesh, indices);
    *accessor = (zt_gltf_accessor){.elements = (const char *)indices,
                                   .count = 3 * triangles,
                                   .stride = sizeof *indices,
                                   .width = 1,
                                   .component = ZT_GLTF_UNSIGNED_INT};
    return draco->indices = accessor;
}

/* Draco knows the type of its values, but only the accessor says whether they are normalized. */
zt_gltf_accessor *zt_gltf_draco_attribute(zt_gltf *gltf, const json_t *primitive,
                                          const char *name) {
    zt_gltf_draco *draco = draco_of(gltf, primitive);
    const size_t id = zt_gltf_size(gltf, json_object_get(compression_of(primitive), "attributes"),
                                   name, SIZE_MAX);
    const zt_gltf_item stated =
        zt_gltf_follow(gltf, json_object_get(primitive, "attributes"), name, ZT_GLTF_ACCESSORS);
    if (!draco || id == SIZE_MAX || !stated.json)
        return NULL;
    for (copied_attribute *each = draco->attributes; each && zt_gltf_spend(gltf, 1, 1);
         each = each->next)
        if (each->id == id)
            return &each->accessor;
    const zt_draco_attribute type = zt_draco_describe(draco->mesh, (uint32_t)id);
    const size_t count = zt_draco_count(draco->mesh).vertices;
    const size_t size = type.width * zt_gltf_component_bytes(type.component);
    copied_attribute *copied = zt_gltf_scratch(gltf, 1, sizeof *copied);
    char *elements = zt_gltf_scratch(gltf, count, size);
    if (!copied || !elements || !size ||
        !zt_draco_copy_attribute(draco->mesh, (uint32_t)id, elements)) {
        (void)zt_gltf_malformed(gltf, "a Draco mesh lacks its %s", name);
        return NULL;
    }
    *copied = (copied_attribute){
        .id = (uint32_t)id,
        .accessor = {.elements = elements,
                     .count = count,
                     .stride = size,
                     .width = type.width,
                     .component = (zt_gltf_component)type.component,
                     .normalized = json_is_true(json_object_get(stated.json, "normalized"))},
        .next = draco->attributes};
    draco->attributes = copied;
    return &copied->accessor;
}
