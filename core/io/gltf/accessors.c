/* Accessors: typed elements in a buffer view, which may be interleaved, sparse or all zero. */
#include "io/gltf/gltf.h"

#include "base/parallel.h"
#include "simd/mesh.h"

enum { MOST_WIDTH = 16, MOST_STRIDE = 1024, RANGE_ELEMENTS = 1 << 16 };

size_t zt_gltf_component_bytes(size_t component) {
    static const size_t bytes[] = {1, 1, 2, 2, 0, 4, 4};
    return component >= ZT_GLTF_BYTE && component <= ZT_GLTF_FLOAT ? bytes[component - ZT_GLTF_BYTE]
                                                                   : 0;
}

static size_t element_bytes(const zt_gltf_accessor *accessor) {
    return accessor->width * zt_gltf_component_bytes(accessor->component);
}

/* ---- Finding the elements ---- */

/* Nothing that is drawn has the type MAT2 or MAT3, whose columns may be padded. */
static size_t width_of(const char *type) {
    static const char *const types[MOST_WIDTH + 1] = {
        [1] = "SCALAR", "VEC2", "VEC3", "VEC4", [MOST_WIDTH] = "MAT4"};
    size_t width = MOST_WIDTH;
    while (width && !(types[width] && !strcmp(type, types[width])))
        width--;
    return width;
}

static zt_gltf_component component_of(zt_gltf *gltf, const json_t *object) {
    const size_t component = zt_gltf_size(gltf, object, "componentType", 0);
    if (zt_gltf_component_bytes(component))
        return (zt_gltf_component)component;
    (void)zt_gltf_malformed(gltf, "an accessor has the unknown componentType %zu", component);
    return ZT_GLTF_FLOAT;
}

/* Points an accessor, whose type and count are set, at the view and offset that `object` gives. */
static bool locate(zt_gltf *gltf, const json_t *object, size_t number, zt_gltf_accessor *accessor) {
    const zt_gltf_item view = zt_gltf_require(gltf, object, "bufferView", ZT_GLTF_VIEWS);
    const size_t offset = zt_gltf_size(gltf, object, "byteOffset", 0);
    const size_t stated = zt_gltf_size(gltf, view.json, "byteStride", 0);
    const size_t size = element_bytes(accessor), stride = stated ? stated : size;
    const zt_gltf_bytes *bytes = zt_gltf_view(gltf, view);
    if (!bytes)
        return false;
    if (stride < size || stride > MOST_STRIDE)
        return zt_gltf_malformed(gltf, "a byteStride of %zu does not suit accessors[%zu]", stride,
                                 number);
    if (offset + (accessor->count ? (accessor->count - 1) * stride + size : 0) >
        zt_text_size(bytes->text))
        return zt_gltf_malformed(gltf, "accessors[%zu] reaches past its buffer view", number);
    accessor->elements = bytes->text.at + offset;
    accessor->stride = stride;
    accessor->file = bytes->file;
    return true;
}

typedef struct copying {
    const zt_gltf_accessor *from;
    char *to;
} copying;

static void copy_range(const void *context, size_t first, size_t end) {
    const copying *job = context;
    const size_t size = element_bytes(job->from), stride = job->from->stride;
    const char *from = job->from->elements;
    if (stride == size)
        memcpy(job->to + first * size, from + first * size, (end - first) * size);
    else
        for (size_t i = first; i < end; i++)
            memcpy(job->to + i * size, from + i * stride, size);
    if (job->from->file && end - first == RANGE_ELEMENTS)
        zt_file_done_with(&job->from->file->file,
                          (zt_text){from + first * stride, from + (end - 1) * stride + size});
}

static bool substitute(zt_gltf *gltf, const json_t *sparse, size_t number,
                       zt_gltf_accessor *accessor) {
    const json_t *places = json_object_get(sparse, "indices");
    const size_t count = zt_gltf_size(gltf, sparse, "count", 0), size = element_bytes(accessor);
    if (!count)
        return !gltf->status;
    zt_gltf_accessor indices = {
        .count = count, .width = 1, .component = component_of(gltf, places)};
    zt_gltf_accessor values = *accessor;
    values.count = count;
    if (count > accessor->count || !zt_gltf_holds_indices(&indices))
        return zt_gltf_malformed(gltf, "accessors[%zu] has a wrong count or type of sparse indices",
                                 number);
    char *dense = locate(gltf, places, number, &indices) &&
                          locate(gltf, json_object_get(sparse, "values"), number, &values)
                      ? zt_gltf_scratch(gltf, accessor->count, size)
                      : NULL;
    if (!dense)
        return false;
    zt_gltf_for_ranges(gltf, accessor->count, copy_range, &(copying){accessor, dense});
    for (size_t i = 0; i < count; i++) {
        const size_t index = zt_gltf_index(&indices, i);
        if (index >= accessor->count)
            return zt_gltf_malformed(gltf, "accessors[%zu]: sparse index %zu is out of range",
                                     number, index);
        memcpy(dense + index * size, values.elements + i * values.stride, size);
    }
    accessor->elements = dense;
    accessor->stride = size;
    accessor->file = NULL;
    return true;
}

static bool find_elements(zt_gltf *gltf, zt_gltf_item item, zt_gltf_accessor *accessor) {
    static const float zeros[MOST_WIDTH];
    *accessor =
        (zt_gltf_accessor){.elements = (const char *)zeros,
                           .count = zt_gltf_size(gltf, item.json, "count", SIZE_MAX),
                           .width = width_of(zt_gltf_string(item.json, "type")),
                           .component = component_of(gltf, item.json),
                           .normalized = json_is_true(json_object_get(item.json, "normalized"))};
    if (accessor->count == SIZE_MAX || !accessor->width)
        return zt_gltf_malformed(gltf, "accessors[%zu] lacks a count or a type that suits its use",
                                 item.number);
    /* Without a view the elements are zeros, which no file's size vouches for. */
    return (zt_gltf_follow(gltf, item.json, "bufferView", ZT_GLTF_VIEWS).json
                ? locate(gltf, item.json, item.number, accessor)
                : zt_gltf_spend(gltf, accessor->count, element_bytes(accessor))) &&
           substitute(gltf, json_object_get(item.json, "sparse"), item.number, accessor);
}

bool zt_gltf_check_width(zt_gltf *gltf, const zt_gltf_accessor *accessor, const char *name,
                         size_t least_width, size_t most_width) {
    return (accessor->width >= least_width && accessor->width <= most_width) ||
           zt_gltf_malformed(gltf, "%s has elements of %zu components, and needs %zu", name,
                             accessor->width, least_width);
}

zt_gltf_accessor *zt_gltf_accessor_at(zt_gltf *gltf, const json_t *object, const char *key,
                                      size_t least_width, size_t most_width) {
    const zt_gltf_item item = zt_gltf_follow(gltf, object, key, ZT_GLTF_ACCESSORS);
    zt_gltf_accessor *accessor = &gltf->accessors[item.number];
    return item.json && !gltf->status &&
                   (accessor->elements || find_elements(gltf, item, accessor)) &&
                   zt_gltf_check_width(gltf, accessor, key, least_width, most_width)
               ? accessor
               : NULL;
}

/* ---- Reading them ---- */

bool zt_gltf_holds_indices(const zt_gltf_accessor *accessor) {
    return accessor->component == ZT_GLTF_UNSIGNED_BYTE ||
           accessor->component == ZT_GLTF_UNSIGNED_SHORT ||
           accessor->component == ZT_GLTF_UNSIGNED_INT;
}

uint32_t zt_gltf_index(const zt_gltf_accessor *accessor, size_t element) {
    const char *at = accessor->elements + element * accessor->stride;
    return accessor->component == ZT_GLTF_UNSIGNED_BYTE
               ? (uint8_t)*at
               : zt_read_index(at, 0, accessor->component == ZT_GLTF_UNSIGNED_SHORT);
}

void zt_gltf_element(const zt_gltf_accessor *accessor, size_t element, float *values) {
    const char *at = accessor->elements + element * accessor->stride;
    for (size_t k = 0; k < accessor->width; k++) {
        float value, most;
        switch (accessor->component) {
        case ZT_GLTF_FLOAT:
            memcpy(&values[k], at + k * sizeof(float), sizeof(float));
            continue;
        case ZT_GLTF_BYTE:
            value = (int8_t)at[k];
            most = INT8_MAX;
            break;
        case ZT_GLTF_UNSIGNED_BYTE:
            value = (uint8_t)at[k];
            most = UINT8_MAX;
            break;
        case ZT_GLTF_SHORT:
            value = (int16_t)zt_read_index(at, k, true);
            most = INT16_MAX;
            break;
        case ZT_GLTF_UNSIGNED_SHORT:
            value = (float)zt_read_index(at, k, true);
            most = UINT16_MAX;
            break;
        default:
            value = (float)zt_read_index(at, k, false);
            most = (float)UINT32_MAX;
        }
        values[k] = !accessor->normalized ? value : value < -most ? -1 : value / most;
    }
}

typedef struct ranges {
    zt_gltf_range_task *task;
    const void *context;
    size_t count;
} ranges;

static void run_range(void *context, size_t index, int thread) {
    (void)thread;
    const ranges *job = context;
    job->task(job->context, index * RANGE_ELEMENTS, zt_task_end(index, RANGE_ELEMENTS, job->count));
}

void zt_gltf_for_ranges(const zt_gltf *gltf, size_t count, zt_gltf_range_task *task,
                        const void *context) {
    if (count > RANGE_ELEMENTS)
        zt_parallel_for(gltf->reader->desc.threads, zt_task_count(count, RANGE_ELEMENTS), run_range,
                        &(ranges){task, context, count});
    else if (count)
        task(context, 0, count);
}

zt_attribute zt_gltf_keep(zt_gltf *gltf, const zt_gltf_accessor *accessor) {
    const size_t alignment = zt_gltf_component_bytes(accessor->component);
    if (gltf->reader->desc.map && accessor->file &&
        !(((uintptr_t)accessor->elements | accessor->stride) & (alignment - 1))) {
        accessor->file->lent = true;
        return (zt_attribute){.values = accessor->elements, .stride = accessor->stride};
    }
    char *copy = zt_gltf_allocate(gltf, accessor->count, element_bytes(accessor));
    if (copy)
        zt_gltf_for_ranges(gltf, accessor->count, copy_range, &(copying){accessor, copy});
    return (zt_attribute){.values = copy};
}
