/* The usual layouts of binary PLY, in which every record of an element is the same size. They need
 * no parsing: positions and triangles are copied straight to the mesh, or used where they lie. */
#include "base/parallel.h"
#include "io/read/ply.h"
#include "simd/mesh.h"

enum { TRIPLE_BYTES = 12, MOST_LISTS = 4 };

/* Large enough that two threads seldom wait for the same huge page to be cleared. */
enum { RECORDS_PER_TASK = (2 << 20) / TRIPLE_BYTES };

/* Records of one size that each hold three values in a row, from `offset` on. */
typedef struct records {
    const zt_file *file;
    const char *first;
    size_t count, stride, offset;
    char *out; /* NULL if they stay in the file */

    /* For faces. */
    bool short_indices;
    uint32_t vertex_count;
    size_t length_bytes[MOST_LISTS * sizeof(uint64_t)]; /* where the lists' lengths have bytes */
    size_t length_byte_count;
} records;

static zt_text part_of(const records *job, size_t task) {
    return (zt_text){job->first + task * RECORDS_PER_TASK * job->stride,
                     job->first + zt_task_end(task, RECORDS_PER_TASK, job->count) * job->stride};
}

static bool run_quietly(zt_reader *reader, zt_reader_task *task, records *job, double progress) {
    zt_error *const error = reader->error;
    reader->error = NULL; /* the general reader will find what is wrong, if anything is */
    const zt_status status =
        zt_reader_run(reader, zt_task_count(job->count, RECORDS_PER_TASK), task, job, progress);
    reader->error = error;
    return !status;
}

/* ---- Faces ---- */

/* Inlined for the usual case, which then has no inner loop. */
__attribute__((always_inline)) static inline bool
check_faces(const records *job, size_t task, size_t length_byte_count, bool short_indices) {
    const zt_text part = part_of(job, task);
    const size_t stride = job->stride, offset = job->offset;
    const char *first = job->first;
    char *out = job->out ? job->out + task * RECORDS_PER_TASK * TRIPLE_BYTES : NULL;
    uint32_t greatest = 0;
    int differences = 0;
    for (const char *record = part.at; record < part.end; record += stride) {
        uint32_t corners[3];
        for (size_t i = 0; i < length_byte_count; i++)
            differences |= record[job->length_bytes[i]] ^ first[job->length_bytes[i]];
        for (size_t k = 0; k < 3; k++)
            corners[k] = zt_read_index(record + offset, k, short_indices);
        const uint32_t greater = corners[0] > corners[1] ? corners[0] : corners[1];
        const uint32_t own = greater > corners[2] ? greater : corners[2];
        greatest = own > greatest ? own : greatest;
        for (size_t k = 0; out && k < 3; k++, out += sizeof *corners)
            memcpy(out, &corners[k], sizeof *corners);
    }
    return !differences && greatest < job->vertex_count;
}

static zt_status take_faces(void *context, size_t task, zt_error *error) {
    const records job = *(const records *)context;
    const bool alike = job.length_byte_count == 1 && !job.short_indices
                           ? check_faces(&job, task, 1, false)
                           : check_faces(&job, task, job.length_byte_count, job.short_indices);
    if (job.out)
        zt_file_done_with(job.file, part_of(&job, task));
    return alike ? ZT_OK : zt_fail(error, ZT_ERROR_FORMAT, "not all alike");
}

/* Takes the layout from the first face. False unless that is a triangle, and all of them could be.
 */
static bool measure_faces(const zt_ply_element *element, zt_text input, records *job) {
    if (element->list_count > MOST_LISTS)
        return false;
    for (size_t i = 0; i < element->property_count; i++) {
        const zt_ply_property *property = &element->properties[i];
        const size_t length_size = zt_ply_size(property->count_type);
        uint64_t length = !length_size;
        if (job->stride + length_size > zt_text_size(input))
            return false;
        memcpy(&length, input.at + job->stride, length_size);
        if (length > INT8_MAX || (property->role == ZT_PLY_INDICES && length != 3))
            return false;
        for (size_t byte = 0; byte < length_size; byte++)
            job->length_bytes[job->length_byte_count++] = job->stride++;
        job->offset = property->role == ZT_PLY_INDICES ? job->stride : job->offset;
        job->stride += length * zt_ply_size(property->type);
    }
    return job->stride <= INT32_MAX && element->count * job->stride <= zt_text_size(input);
}

/* The only element of faces, if all that comes before it has a fixed size. `input` gets its start.
 */
static const zt_ply_element *find_faces(const zt_ply_header *header, zt_text *input) {
    const zt_ply_element *faces = NULL;
    *input = header->body;
    for (size_t i = 0; i < header->element_count; i++) {
        const zt_ply_element *element = &header->elements[i];
        if (element->kind >= ZT_PLY_FACES && (faces || element->kind != ZT_PLY_FACES))
            return NULL;
        faces = element->kind == ZT_PLY_FACES ? element : faces;
        if (faces)
            continue;
        if (element->list_count || element->count * element->least_bytes > zt_text_size(*input))
            return NULL;
        input->at += element->count * element->least_bytes;
    }
    return faces;
}

static bool needs_only_indices(const zt_ply_body *body, const zt_ply_element *faces) {
    const zt_ply_type type = faces->types[ZT_PLY_INDICES];
    return type >= ZT_PLY_INT16 && type <= ZT_PLY_UINT32 && body->polygons->material_count < 2 &&
           !(body->wants_colors && faces->types[ZT_PLY_RED]) &&
           !(body->wants_uvs && faces->types[ZT_PLY_CORNER_UVS]);
}

zt_status zt_ply_take_triangles(zt_reader *reader, const zt_ply_body *body, zt_text *taken) {
    zt_polygons *polygons = body->polygons;
    zt_text input;
    const zt_ply_element *faces = find_faces(body->header, &input);
    records job = {.file = body->file, .first = input.at};
    if (!faces || !faces->count || faces->count > ZT_MAX_MESH_TRIANGLES ||
        !needs_only_indices(body, faces) || !measure_faces(faces, input, &job))
        return ZT_OK;
    const zt_ply_type type = faces->types[ZT_PLY_INDICES];
    /* A negative index reads as a great one. */
    const size_t most = type == ZT_PLY_INT16 ? INT16_MAX + 1 : ZT_MAX_MESH_VERTICES;
    const size_t vertices = body->header->vertices->count;
    job.count = faces->count;
    job.short_indices = type <= ZT_PLY_UINT16;
    job.vertex_count = (uint32_t)(vertices < most ? vertices : most);
    if (!reader->desc.map &&
        !(job.out = zt_allocate_from(polygons->allocator, job.count, TRIPLE_BYTES)))
        return zt_out_of_memory(reader->error);
    if (!run_quietly(reader, take_faces, &job, 0.6)) {
        zt_release_to(polygons->allocator, job.out);
        return ZT_OK;
    }
    *taken = (zt_text){job.first, job.first + job.count * job.stride};
    polygons->triangle_count = job.count;
    polygons->triangles = (uint32_t *)job.out;
    if (!job.out)
        polygons->in_file =
            (zt_mesh_desc){.indices = job.first + job.offset,
                           .index_type = job.short_indices ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32,
                           .index_stride = job.stride};
    return ZT_OK;
}

/* ---- Vertices ---- */

static zt_status copy_positions(void *context, size_t task, zt_error *error) {
    (void)error;
    const records *job = context;
    const zt_text part = part_of(job, task);
    const size_t stride = job->stride;
    char *out = job->out + task * RECORDS_PER_TASK * TRIPLE_BYTES;
    if (stride == TRIPLE_BYTES)
        memcpy(out, part.at, zt_text_size(part));
    else
        for (const char *at = part.at + job->offset; at < part.end;
             at += stride, out += TRIPLE_BYTES)
            memcpy(out, at, TRIPLE_BYTES);
    zt_file_done_with(job->file, part);
    return ZT_OK;
}

bool zt_ply_has_bare_positions(const zt_ply_element *vertices, zt_vertex_layout layout) {
    const size_t *offsets = vertices->offsets;
    return !vertices->list_count && !layout.wide && !layout.colors && !layout.normals &&
           !layout.uvs && offsets[ZT_PLY_Y] == offsets[ZT_PLY_X] + 4 &&
           offsets[ZT_PLY_Z] == offsets[ZT_PLY_X] + 8;
}

void zt_ply_take_positions(zt_reader *reader, const zt_ply_body *body, zt_text *input) {
    const zt_ply_element *vertices = body->header->vertices;
    zt_polygons *polygons = body->polygons;
    records job = {.file = body->file,
                   .first = input->at,
                   .count = vertices->count,
                   .stride = vertices->least_bytes,
                   .offset = vertices->offsets[ZT_PLY_X],
                   .out = (char *)polygons->positions};
    if (job.count > zt_text_size(*input) / job.stride)
        return;
    input->at += job.count * job.stride;
    if (job.out) {
        (void)run_quietly(reader, copy_positions, &job, polygons->triangle_count ? 0.99 : 0.3);
    } else {
        polygons->in_file.positions = job.first + job.offset;
        polygons->in_file.position_stride = job.stride;
    }
}
