/* A model as the readers and generators build it. It frees whatever it has been given, so a builder
 * that fails halfway only has to destroy it. */
#ifndef ZT_IO_MODEL_H
#define ZT_IO_MODEL_H

#include "io/read/file.h"

#include <ztile/blocks.h>
#include <ztile/io/model.h>

typedef struct zt_pointer_list {
    void **items;
    size_t count, capacity;
} zt_pointer_list;

struct zt_model {
    const zt_allocator *allocator; /* of `large_arrays`, and for the meshes */
    zt_pointer_list large_arrays, textures, meshes;
    zt_instance *instances;
    size_t instance_count, instance_capacity;
    zt_file *files; /* that meshes or textures point into */
    size_t file_count, file_capacity;
    zt_text own_file; /* the model's, if it is among those and is mapped */
    size_t texture_bytes;
    zt_up_axis up_axis;
    double unit_millimetres; /* counts only if it is above 0 */
    bool cached;
};

/* Takes over an array from the model's allocator and returns it. If that fails, or the array is
 * NULL, the array is gone and the result is NULL. */
void *zt_model_adopt_large(zt_model *model, void *array);

/* Takes over an open file, and leaves `file` closed. False if memory runs out. */
bool zt_model_adopt_file(zt_model *model, zt_file *file);

/* An array that lasts as long as the model; NULL if memory runs out. */
void *zt_model_allocate(zt_model *model, size_t count, size_t size);

/* Takes over a texture. If memory runs out, the texture is gone and the result is false. */
bool zt_model_adopt_texture(zt_model *model, zt_texture *texture);

zt_status zt_model_add_mesh(zt_model *model, const zt_mesh_desc *desc, zt_mesh **mesh,
                            zt_error *error);
/* The same by way of zt_mesh_assemble, which does not look at the indices. */
zt_status zt_model_assemble_mesh(zt_model *model, const zt_mesh_desc *desc, zt_block shape,
                                 zt_mesh **mesh, zt_error *error);
zt_status zt_model_add_instance(zt_model *model, zt_mesh *mesh, const double transform[12],
                                zt_error *error);

/* Adds a mesh whose indices are known to be in range, and its one instance, moved to `origin`. */
zt_status zt_model_place_mesh(zt_model *model, const zt_mesh_desc *desc, const double origin[3],
                              zt_error *error);

#endif
