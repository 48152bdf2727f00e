/* From the scene that ztile-assimp sends to a model. The scene is checked as a file would be, since
 * a file that damages Assimp's memory can have it say anything. */
#include "io/assimp/scene.h"

#include "io/read/materials.h"
#include "io/read/polygons.h"

#include <stdlib.h>

typedef struct conversion {
    zt_reader *reader;
    zt_assimp_messages *scene;
    zt_material_source *sources;
    const zt_material *materials;
} conversion;

/* Takes an array from a message whose size has been checked. */
static const void *take(zt_text *rest, size_t count, size_t size) {
    const char *start = rest->at;
    rest->at += count * size;
    return start;
}

/* ---- Materials ---- */

static bool describe_image(const conversion *job, zt_assimp_map map, zt_text *names,
                           zt_image_source *image) {
    const zt_assimp_messages *images = &job->scene[ZT_ASSIMP_IMAGE];
    if (map.name_size > zt_text_size(*names))
        return false;
    const char *name = take(names, map.name_size, 1);
    *image = (zt_image_source){.name = {name, names->at}, .referrer = job->reader->file.path};
    if (map.image >= images->count)
        return map.image == ZT_ASSIMP_NONE;
    const zt_assimp_message *embedded = &images->items[map.image];
    const uint64_t width = embedded->value, height = width ? embedded->size / 4 / width : 0;
    if (embedded->size)
        image->embedded = (zt_text){embedded->bytes, embedded->bytes + embedded->size};
    image->width = (int)width;
    image->height = (int)height;
    return !width || (height && width <= INT_MAX && height <= INT_MAX);
}

static bool describe_material(const conversion *job, const zt_assimp_message *message,
                              zt_material_source *source) {
    zt_text rest = {message->bytes, message->bytes + message->size};
    if (message->size < sizeof(zt_assimp_material))
        return false;
    const zt_assimp_material *from = take(&rest, 1, sizeof *from);
    *source = (zt_material_source){.material.alpha_mode =
                                       from->color[3] < 1 ? ZT_ALPHA_BLEND : ZT_ALPHA_OPAQUE,
                                   .wrap_u = (zt_wrap)from->wraps[0],
                                   .wrap_v = (zt_wrap)from->wraps[1]};
    memcpy(source->material.base_color, from->color, sizeof from->color);
    return from->wraps[0] <= ZT_WRAP_MIRROR && from->wraps[1] <= ZT_WRAP_MIRROR &&
           describe_image(job, from->color_map, &rest, &source->color) &&
           describe_image(job, from->opacity_map, &rest, &source->opacity);
}

static zt_status convert_materials(conversion *job) {
    zt_reader *reader = job->reader;
    const zt_assimp_messages *names = &job->scene[ZT_ASSIMP_MENTION];
    for (size_t i = 0; i < names->count; i++)
        zt_reader_mention(reader, reader->file.path, zt_text_of(names->items[i].bytes));
    const zt_assimp_messages *materials = &job->scene[ZT_ASSIMP_MATERIAL];
    if (!(job->sources = zt_allocate(materials->count, sizeof *job->sources)))
        return zt_out_of_memory(reader->error);
    for (size_t i = 0; i < materials->count; i++)
        if (!describe_material(job, &materials->items[i], &job->sources[i]))
            return zt_assimp_nonsense(reader);
    return zt_make_materials(reader, job->sources, materials->count, &job->materials);
}

/* ---- Meshes ---- */

static zt_status copy_vertices(zt_reader *reader, const zt_assimp_mesh *from, zt_text *rest,
                               zt_polygons *polygons) {
    const size_t count = from->vertex_count;
    const zt_vertex_layout layout = {
        .normals = from->has_normals && zt_reader_wants_normals(reader),
        .uvs =
            from->has_uvs && zt_needs_uvs(reader, polygons->materials, polygons->material_count)};
    const zt_status status = zt_polygons_allocate_vertices(reader, polygons, count, layout);
    float *const arrays[] = {polygons->positions, polygons->normals, polygons->uvs};
    const size_t widths[] = {3, from->has_normals ? 3 : 0, from->has_uvs ? 2 : 0};
    for (int i = 0; i < 3 && !status; i++) {
        const void *values = take(rest, count, widths[i] * sizeof(float));
        if (arrays[i])
            memcpy(arrays[i], values, count * widths[i] * sizeof(float));
    }
    return status;
}

static zt_status copy_faces(zt_reader *reader, const zt_assimp_mesh *from, zt_text *rest,
                            zt_polygons *polygons) {
    const uint32_t *sizes = take(rest, from->face_count, sizeof *sizes);
    const uint32_t *corners = take(rest, from->corner_count, sizeof *corners);
    const zt_status status = zt_polygons_allocate_lists(reader, polygons, 1);
    zt_faces *faces = polygons->lists;
    for (size_t i = 0; i < from->face_count && !status; i++) {
        if (sizes[i] > from->corner_count - faces->corner_count)
            return zt_assimp_nonsense(reader);
        for (size_t place = faces->corner_count; place < faces->corner_count + sizes[i]; place++) {
            if (corners[place] >= from->vertex_count)
                return zt_fail(reader->error, ZT_ERROR_FORMAT,
                               "%s: vertex index %u is out of range: there are %u vertices",
                               reader->file.path, corners[place], from->vertex_count);
            zt_faces_set(faces, ZT_CORNER_VERTEX, place, corners[place]);
        }
        zt_faces_close(faces, sizes[i]);
    }
    return status;
}

/* As in our own formats, a texture takes the place of vertex colours. Unlike there, these keep
 * their alpha, which can cut holes. */
static bool wants_colors(const conversion *job, const zt_assimp_mesh *from) {
    const bool appearance = !job->reader->desc.no_appearance;
    if (from->material == ZT_ASSIMP_NONE)
        return appearance;
    const zt_material *material = &job->materials[from->material];
    if (material->texture && from->has_uvs && zt_text_size(job->sources[from->material].color.name))
        return false;
    return appearance || material->alpha_mode == ZT_ALPHA_CUTOUT;
}

static zt_status convert_mesh(const conversion *job, const zt_assimp_message *message) {
    zt_reader *reader = job->reader;
    zt_text rest = {message->bytes, message->bytes + message->size};
    if (message->size < sizeof(zt_assimp_mesh))
        return zt_assimp_nonsense(reader);
    const zt_assimp_mesh *from = take(&rest, 1, sizeof *from);
    const bool plain = from->material == ZT_ASSIMP_NONE;
    if (from->corner_count > message->size || zt_assimp_mesh_bytes(from) != message->size ||
        (!plain && from->material >= job->scene[ZT_ASSIMP_MATERIAL].count))
        return zt_assimp_nonsense(reader);
    zt_polygons polygons = {.allocator = reader->desc.allocator,
                            .materials = plain ? NULL : &job->materials[from->material],
                            .material_count = !plain};
    zt_mesh_desc desc;
    zt_status status = copy_vertices(reader, from, &rest, &polygons);
    const size_t color_count = from->has_colors ? from->vertex_count : 0;
    const void *colors = take(&rest, color_count, 4);
    status = status ? status : copy_faces(reader, from, &rest, &polygons);
    status = status ? status : zt_polygons_finish(reader, &polygons, &desc);
    zt_polygons_release(&polygons);
    if (!status && color_count && wants_colors(job, from)) {
        void *copy = zt_model_allocate(reader->model, color_count, 4);
        if (!copy)
            return zt_out_of_memory(reader->error);
        desc.colors.values = memcpy(copy, colors, 4 * color_count);
    }
    return status ? status
                  : zt_model_add_mesh(reader->model, &desc, &(zt_mesh *){NULL}, reader->error);
}

/* ---- Instances ---- */

/* One that is hidden gets an empty mesh, so that the others keep their numbers. */
static zt_status convert_instances(zt_reader *reader, const zt_assimp_message *message) {
    const zt_assimp_instance *instances = (const void *)message->bytes;
    const size_t count = message->size / sizeof *instances;
    const size_t mesh_count = zt_model_mesh_count(reader->model);
    if (message->value > ZT_UP_MINUS_X)
        return zt_assimp_nonsense(reader);
    reader->model->up_axis = (zt_up_axis)message->value;
    zt_status status = ZT_OK;
    for (size_t i = 0; i < count && !status; i++) {
        double sum = 0;
        for (int element = 0; element < 12; element++)
            sum += instances[i].transform[element];
        const bool hidden = instances[i].mesh == ZT_ASSIMP_NONE;
        if (!hidden && instances[i].mesh >= mesh_count)
            return zt_assimp_nonsense(reader);
        if (!isfinite(sum))
            return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: a node's transform is not finite",
                           reader->file.path);
        zt_mesh *mesh = zt_model_mesh(reader->model, hidden ? mesh_count : instances[i].mesh);
        if (!mesh)
            status = zt_model_add_mesh(reader->model, &(zt_mesh_desc){0}, &mesh, reader->error);
        if (!status)
            status =
                zt_model_add_instance(reader->model, mesh, instances[i].transform, reader->error);
    }
    return status;
}

zt_status zt_assimp_convert(zt_reader *reader, zt_assimp_messages scene[ZT_ASSIMP_KIND_COUNT]) {
    conversion job = {.reader = reader, .scene = scene};
    zt_status status = convert_materials(&job);
    for (size_t i = 0; i < scene[ZT_ASSIMP_MESH].count && !status; i++) {
        zt_assimp_message *message = &scene[ZT_ASSIMP_MESH].items[i];
        status = convert_mesh(&job, message);
        free(message->bytes);
        message->bytes = NULL;
    }
    free(job.sources);
    const zt_assimp_messages *units = &scene[ZT_ASSIMP_UNIT];
    if (units->count && units->items->size == sizeof(double))
        memcpy(&reader->model->unit_millimetres, units->items->bytes, sizeof(double));
    return status ? status : convert_instances(reader, scene[ZT_ASSIMP_INSTANCES].items);
}
