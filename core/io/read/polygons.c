/* The conversion of a file's polygons to a mesh of triangles. */
#include "io/read/polygons.h"

#include "io/read/triangulate.h"

#include <stdlib.h>

/* ---- Colours ---- */

/* Until a mesh is finished, a colour's alpha tells what its numbers say about the file's scale. */
enum { SCALE_UNKNOWN = 253, SCALE_BYTES = 254, SCALE_KNOWN = 255 };

static const uint32_t opaque = 0xFF000000, light_grey = 0xFFC5C5C5;

uint32_t zt_pack_color(const double rgb[3], double full) {
    uint32_t scale = SCALE_KNOWN, color = 0;
    if (full == 0) {
        const bool bytes = rgb[0] >= 2 || rgb[1] >= 2 || rgb[2] >= 2;
        const bool whole = zt_is_whole(rgb[0]) && zt_is_whole(rgb[1]) && zt_is_whole(rgb[2]);
        scale = bytes ? SCALE_BYTES : whole ? SCALE_UNKNOWN : SCALE_KNOWN;
        full = bytes ? 255 : 1;
    }
    const double factor = 255 / full;
    for (int i = 0; i < 3; i++) {
        const double code = rgb[i] * factor + 0.5;
        color |= (code >= 255 ? 255 : code > 0 ? (uint32_t)code : 0) << 8 * i;
    }
    return color | scale << 24;
}

/* Gives every colour its final value, and tells whether they differ from each other. */
static bool settle_colors(uint32_t *colors, size_t count) {
    bool bytes = false, varied = false;
    for (size_t i = 0; i < count; i++)
        bytes |= colors[i] >> 24 == SCALE_BYTES;
    for (size_t i = 0; i < count; i++) {
        const uint32_t mask = bytes && colors[i] >> 24 == SCALE_UNKNOWN ? 0x010101 : 0xFFFFFF;
        colors[i] = colors[i] ? (colors[i] & mask) | opaque : light_grey;
        varied |= colors[i] != colors[0];
    }
    return varied;
}

/* ---- Allocation ---- */

zt_status zt_polygons_allocate_vertices(zt_reader *reader, zt_polygons *polygons, size_t count,
                                        zt_vertex_layout layout) {
    if (count > ZT_MAX_MESH_VERTICES)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: has %zu vertices; the limit is %d",
                       reader->file.path, count, ZT_MAX_MESH_VERTICES);
    polygons->vertex_count = count;
    const size_t normals = polygons->normal_count ? polygons->normal_count : count;
    const size_t uvs = polygons->uv_count ? polygons->uv_count : count;
    const struct {
        bool wanted;
        void *address;
        size_t count, size;
    } arrays[] = {{layout.wide, &polygons->wide_positions, count, sizeof(double[3])},
                  {!layout.wide && !layout.in_file, &polygons->positions, count, sizeof(float[3])},
                  {layout.colors, &polygons->colors, count, sizeof(uint32_t)},
                  {layout.normals, &polygons->normals, normals, sizeof(float[3])},
                  {layout.uvs, &polygons->uvs, uvs, sizeof(float[2])}};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        if (!arrays[i].wanted)
            continue;
        void *array = zt_allocate_from(polygons->allocator, arrays[i].count, arrays[i].size);
        if (!array)
            return zt_out_of_memory(reader->error);
        memcpy(arrays[i].address, &array, sizeof array);
    }
    if (layout.colors)
        memset(polygons->colors, 0, count * sizeof *polygons->colors);
    return ZT_OK;
}

zt_status zt_polygons_allocate_lists(zt_reader *reader, zt_polygons *polygons, size_t count) {
    polygons->lists = zt_allocate_zeroed(count, sizeof *polygons->lists);
    if (!polygons->lists)
        return zt_out_of_memory(reader->error);
    polygons->list_count = count;
    for (size_t i = 0; i < count; i++)
        polygons->lists[i].allocator = polygons->allocator;
    return ZT_OK;
}

static void release_faces(zt_faces *faces) {
    for (int channel = 0; channel < ZT_CHANNEL_COUNT; channel++)
        zt_release_to(faces->allocator, faces->channels[channel].items);
    *faces = (zt_faces){0};
}

void zt_polygons_release(zt_polygons *polygons) {
    for (size_t i = 0; i < polygons->list_count; i++)
        release_faces(&polygons->lists[i]);
    free(polygons->lists);
    zt_release_to(polygons->allocator, polygons->positions);
    zt_release_to(polygons->allocator, polygons->wide_positions);
    zt_release_to(polygons->allocator, polygons->colors);
    zt_release_to(polygons->allocator, polygons->normals);
    zt_release_to(polygons->allocator, polygons->uvs);
    zt_release_to(polygons->allocator, polygons->triangles);
}

/* ---- From lists of faces to arrays of triangles ---- */

enum { OUTPUT_COUNT = ZT_FACE_SIZE };

static const size_t words_per_triangle[OUTPUT_COUNT] = {3, 3, 3, 6, 1, 1};

typedef struct conversion {
    const char *path;
    zt_polygons *polygons;
    uint32_t *outputs[OUTPUT_COUNT]; /* by channel; NULL for one that no face uses */
} conversion;

/* Writes one channel of a face's triangles, whose corners `order` lists. */
static void emit(zt_channel channel, const zt_words *words, size_t face, size_t first_corner,
                 const uint32_t *order, size_t triangles, uint32_t *out) {
    const size_t width = words_per_triangle[channel] / 3;
    for (size_t i = 0; !width && i < triangles; i++)
        *out++ = zt_word_at(words, face);
    for (size_t i = 0; width && i < 3 * triangles; i++)
        for (size_t word = 0; word < width; word++)
            *out++ = zt_word_at(words, (first_corner + order[i]) * width + word);
}

static zt_status convert_polygons(const conversion *job, const zt_faces *faces, zt_error *error) {
    zt_triangulator triangulator = {0};
    zt_status status = ZT_OK;
    size_t triangle = faces->first_triangle, corner = 0;
    for (size_t face = 0; face < faces->face_count && !status; face++) {
        const uint32_t size = faces->channels[ZT_FACE_SIZE].items[face];
        const uint32_t *order = NULL;
        if (size > 2)
            status = zt_triangulate(&triangulator, job->polygons->positions,
                                    faces->channels[ZT_CORNER_VERTEX].items + corner, size, &order);
        for (int channel = 0; order && channel < OUTPUT_COUNT; channel++)
            if (job->outputs[channel])
                emit((zt_channel)channel, &faces->channels[channel], face, corner, order, size - 2,
                     job->outputs[channel] + triangle * words_per_triangle[channel]);
        if (status == ZT_ERROR_LIMIT)
            zt_set_error(error, status,
                         "%s: the polygon of %u corners at triangle %zu is too tangled to divide",
                         job->path, size, triangle);
        triangle += order ? size - 2 : 0;
        corner += size;
    }
    zt_triangulator_release(&triangulator);
    return status == ZT_ERROR_MEMORY ? zt_out_of_memory(error) : status;
}

static void copy_triangles(const conversion *job, const zt_faces *faces) {
    for (int channel = 0; channel < OUTPUT_COUNT; channel++) {
        if (!job->outputs[channel])
            continue;
        const zt_words *words = &faces->channels[channel];
        const size_t wanted = faces->triangle_count * words_per_triangle[channel];
        const size_t given = words->count < wanted ? words->count : wanted;
        uint32_t *out = job->outputs[channel] + faces->first_triangle * words_per_triangle[channel];
        if (given)
            memcpy(out, words->items, given * sizeof *out);
        memset(out + given, 0, (wanted - given) * sizeof *out);
    }
}

static zt_status convert_list(void *context, size_t index, zt_error *error) {
    const conversion *job = context;
    zt_faces *faces = &job->polygons->lists[index];
    zt_status status = ZT_OK;
    if (faces->most_corners == 3 && faces->triangle_count == faces->face_count)
        copy_triangles(job, faces);
    else
        status = convert_polygons(job, faces, error);
    release_faces(faces);
    return status;
}

static zt_status convert(zt_reader *reader, conversion *job) {
    zt_polygons *polygons = job->polygons;
    bool used[OUTPUT_COUNT] = {[ZT_CORNER_VERTEX] = true};
    for (size_t i = 0; i < polygons->list_count; i++) {
        zt_faces *faces = &polygons->lists[i];
        if (faces->out_of_memory)
            return zt_out_of_memory(reader->error);
        if (faces->most_corners > ZT_MAX_POLYGON_CORNERS)
            return zt_fail(reader->error, ZT_ERROR_LIMIT,
                           "%s: a polygon has %zu corners; the limit is %d", job->path,
                           faces->most_corners, ZT_MAX_POLYGON_CORNERS);
        faces->first_triangle = polygons->triangle_count;
        polygons->triangle_count += faces->triangle_count;
        for (int channel = 0; channel < OUTPUT_COUNT; channel++)
            used[channel] |= faces->channels[channel].count > 0;
    }
    if (polygons->triangle_count > ZT_MAX_MESH_TRIANGLES)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: has %zu triangles; the limit is %d",
                       job->path, polygons->triangle_count, ZT_MAX_MESH_TRIANGLES);
    for (int channel = 0; channel < OUTPUT_COUNT; channel++)
        if (used[channel] && !(job->outputs[channel] = zt_model_allocate(
                                   reader->model, polygons->triangle_count,
                                   words_per_triangle[channel] * sizeof(uint32_t))))
            return zt_out_of_memory(reader->error);
    return zt_reader_run(reader, polygons->list_count, convert_list, job, 0.99);
}

/* ---- The mesh ---- */

/* Moves the array whose pointer is at `address` to the model. NULL if memory runs out. */
static void *hand_over(zt_model *model, void *address) {
    void *array, *const none = NULL;
    memcpy(&array, address, sizeof array);
    memcpy(address, &none, sizeof none);
    return zt_model_adopt_large(model, array);
}

/* Describes normals or uvs: one for each vertex, or `count` that the corners choose from. */
static bool describe(zt_model *model, float **values, size_t count, const uint32_t *indices,
                     zt_attribute *attribute) {
    if (!*values || (count && !indices))
        return true;
    *attribute = (zt_attribute){.values = hand_over(model, values),
                                .rate = count ? ZT_PER_CORNER : ZT_PER_VERTEX,
                                .indices = indices,
                                .count = count};
    return attribute->values;
}

/* Programs save face colours that are all alike beside the vertex colours that matter. */
static bool describe_colors(zt_model *model, zt_polygons *polygons, uint32_t *face_colors,
                            zt_attribute *colors) {
    if (face_colors &&
        (settle_colors(face_colors, polygons->triangle_count) || !polygons->colors)) {
        *colors = (zt_attribute){.values = face_colors, .rate = ZT_PER_TRIANGLE};
    } else if (polygons->colors) {
        (void)settle_colors(polygons->colors, polygons->vertex_count);
        return (colors->values = hand_over(model, &polygons->colors));
    }
    return true;
}

zt_status zt_polygons_finish(zt_reader *reader, zt_polygons *polygons, zt_mesh_desc *mesh) {
    zt_model *model = reader->model;
    const zt_mesh_desc *in_file = &polygons->in_file;
    conversion job = {.path = reader->file.path, .polygons = polygons};
    const zt_status status =
        polygons->triangles || in_file->indices ? ZT_OK : convert(reader, &job);
    if (status)
        return status;
    *mesh = (zt_mesh_desc){.positions = in_file->positions,
                           .position_stride = in_file->position_stride,
                           .vertex_count = polygons->vertex_count,
                           .indices =
                               in_file->indices ? in_file->indices : job.outputs[ZT_CORNER_VERTEX],
                           .index_type = in_file->index_type,
                           .index_stride = in_file->index_stride,
                           .triangle_count = polygons->triangle_count,
                           .uvs = {job.outputs[ZT_CORNER_UV_VALUE], .rate = ZT_PER_CORNER},
                           .materials = polygons->materials,
                           .material_count = polygons->material_count,
                           .triangle_materials = job.outputs[ZT_FACE_MATERIAL]};
    const bool described =
        (mesh->positions || (mesh->positions = hand_over(model, &polygons->positions))) &&
        (mesh->indices || (mesh->indices = hand_over(model, &polygons->triangles))) &&
        describe(model, &polygons->normals, polygons->normal_count, job.outputs[ZT_CORNER_NORMAL],
                 &mesh->normals) &&
        (mesh->uvs.values || describe(model, &polygons->uvs, polygons->uv_count,
                                      job.outputs[ZT_CORNER_UV], &mesh->uvs)) &&
        describe_colors(model, polygons, job.outputs[ZT_FACE_COLOR], &mesh->colors);
    return described ? ZT_OK : zt_out_of_memory(reader->error);
}
