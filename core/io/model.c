/* A model's ownership of its meshes, arrays and textures. */
#include "io/model.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "simd/affine.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(zt_pointer_list *list) {
    return zt_grow(&list->items, &list->capacity, list->count + 1, sizeof *list->items);
}

void *zt_model_adopt_large(zt_model *model, void *array) {
    zt_pointer_list *list = &model->large_arrays;
    if (!array || !make_room(list)) {
        zt_release_to(model->allocator, array);
        return NULL;
    }
    return list->items[list->count++] = array;
}

void *zt_model_allocate(zt_model *model, size_t count, size_t size) {
    return zt_model_adopt_large(model, zt_allocate_from(model->allocator, count, size));
}

bool zt_model_adopt_file(zt_model *model, zt_file *file) {
    if (!zt_grow(&model->files, &model->file_capacity, model->file_count + 1, sizeof *file))
        return false;
    model->files[model->file_count++] = *file;
    *file = (zt_file){.path = file->path};
    return true;
}

bool zt_model_adopt_texture(zt_model *model, zt_texture *texture) {
    if (!make_room(&model->textures)) {
        zt_texture_destroy(texture);
        return false;
    }
    model->textures.items[model->textures.count++] = texture;
    return true;
}

/* With no shape at all, the indices are checked. */
static zt_status add_mesh(zt_model *model, zt_mesh_desc desc, const zt_block *shape, zt_mesh **mesh,
                          zt_error *error) {
    if (!make_room(&model->meshes))
        return zt_out_of_memory(error);
    desc.allocator = model->allocator;
    const zt_status status =
        shape ? zt_mesh_assemble(&desc, *shape, mesh, error) : zt_mesh_create(&desc, mesh, error);
    if (!status)
        model->meshes.items[model->meshes.count++] = *mesh;
    return status;
}

zt_status zt_model_add_mesh(zt_model *model, const zt_mesh_desc *desc, zt_mesh **mesh,
                            zt_error *error) {
    return add_mesh(model, *desc, NULL, mesh, error);
}

zt_status zt_model_assemble_mesh(zt_model *model, const zt_mesh_desc *desc, zt_block shape,
                                 zt_mesh **mesh, zt_error *error) {
    return add_mesh(model, *desc, &shape, mesh, error);
}

zt_status zt_model_add_instance(zt_model *model, zt_mesh *mesh, const double transform[12],
                                zt_error *error) {
    if (!zt_grow(&model->instances, &model->instance_capacity, model->instance_count + 1,
                 sizeof *model->instances))
        return zt_out_of_memory(error);
    zt_instance *instance = &model->instances[model->instance_count++];
    *instance = (zt_instance){.mesh = mesh};
    memcpy(instance->transform, transform, sizeof instance->transform);
    return ZT_OK;
}

zt_status zt_model_place_mesh(zt_model *model, const zt_mesh_desc *desc, const double origin[3],
                              zt_error *error) {
    const double transform[12] = {1, 0, 0, origin[0], 0, 1, 0, origin[1], 0, 0, 1, origin[2]};
    zt_mesh *mesh;
    const zt_status status = zt_model_assemble_mesh(model, desc, (zt_block){0}, &mesh, error);
    return status ? status : zt_model_add_instance(model, mesh, transform, error);
}

void zt_model_destroy(zt_model *model) {
    if (!model)
        return;
    for (size_t i = 0; i < model->meshes.count; i++)
        zt_mesh_destroy(model->meshes.items[i]);
    for (size_t i = 0; i < model->textures.count; i++)
        zt_texture_destroy(model->textures.items[i]);
    for (size_t i = 0; i < model->large_arrays.count; i++)
        zt_release_to(model->allocator, model->large_arrays.items[i]);
    for (size_t i = 0; i < model->file_count; i++)
        zt_file_close(&model->files[i]);
    free(model->files);
    free(model->large_arrays.items);
    free(model->meshes.items);
    free(model->textures.items);
    free(model->instances);
    free(model);
}

zt_status zt_model_add_to_scene_at(const zt_model *model, zt_scene *scene,
                                   const double transform[12], zt_error *error) {
    if (!model)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the model is NULL");
    const zt_float_mode mode = zt_enter_float_mode();
    zt_status status = ZT_OK;
    for (size_t i = 0; i < model->instance_count && !status; i++) {
        const zt_instance *own = &model->instances[i];
        double placed[12];
        if (transform)
            zt_affine_compose(transform, own->transform, placed);
        status = zt_scene_add(scene, own->mesh, transform ? placed : own->transform, error);
    }
    zt_restore_float_mode(mode);
    return status;
}

zt_status zt_model_add_to_scene(const zt_model *model, zt_scene *scene, zt_error *error) {
    return zt_model_add_to_scene_at(model, scene, NULL, error);
}

size_t zt_model_mesh_count(const zt_model *model) { return model->meshes.count; }

zt_mesh *zt_model_mesh(const zt_model *model, size_t number) {
    return number < model->meshes.count ? model->meshes.items[number] : NULL;
}

bool zt_model_is_cached(const zt_model *model) { return model->cached; }

zt_up_axis zt_model_up_axis(const zt_model *model) { return model->up_axis; }

bool zt_model_z_up(const zt_model *model) { return model->up_axis == ZT_UP_PLUS_Z; }

double zt_model_unit_millimetres(const zt_model *model) {
    return model->unit_millimetres > 0 ? model->unit_millimetres : 1;
}
