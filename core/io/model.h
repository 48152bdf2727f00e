/* A model as the readers and generators build it. It frees whatever it has been given, so a builder
 * that fails halfway only has to destroy it. */
#ifndef ZT_IO_MODEL_H
#define ZT_IO_MODEL_H

#include <ztile/io/model.h>

typedef struct zt_pointer_list {
    void **items;
    size_t count, capacity;
} zt_pointer_list;

struct zt_model {
    zt_pointer_list arrays, textures, meshes;
    zt_instance *instances;
    size_t instance_count, instance_capacity;
    bool z_up;
};

/* Takes over an array that free() releases and returns it. If that fails, or the array is NULL, the
 * array is gone and the result is NULL. */
void *zt_model_adopt(zt_model *model, void *array);

/* An array that lasts as long as the model; NULL if memory runs out. */
void *zt_model_allocate(zt_model *model, size_t count, size_t size);

/* Takes over a texture. If memory runs out, the texture is gone and the result is false. */
bool zt_model_adopt_texture(zt_model *model, zt_texture *texture);

zt_status zt_model_add_mesh(zt_model *model, const zt_mesh_desc *desc, zt_mesh **mesh,
                            zt_error *error);
zt_status zt_model_add_instance(zt_model *model, zt_mesh *mesh, const double transform[12],
                                zt_error *error);

/* Adds a mesh and its one instance, moved to `origin`. */
zt_status zt_model_place_mesh(zt_model *model, const zt_mesh_desc *desc, const double origin[3],
                              zt_error *error);

#endif
