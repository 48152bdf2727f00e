/* The conversion of a file's materials to the library's. */
#include "io/read/materials.h"

#include <float.h>

/* Zero would ask for the library's default, so it becomes the next best thing. */
static zt_material tidy(zt_material material) {
    for (int i = 0; i < 4; i++)
        material.base_color[i] = fminf(fmaxf(material.base_color[i], i == 3 ? FLT_MIN : 0), 1);
    return material;
}

zt_status zt_make_materials(zt_reader *reader, const zt_material_source *sources, size_t count,
                            const zt_material **materials) {
    zt_material *made = zt_model_allocate(reader->model, count, sizeof *made);
    if (!made)
        return zt_out_of_memory(reader->error);
    for (size_t i = 0; i < count; i++)
        made[i] = tidy(sources[i].material);
    *materials = made;
    return zt_make_textures(reader, sources, count, made);
}

bool zt_needs_uvs(const zt_reader *reader, const zt_material *materials, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (materials[i].texture)
            return true;
    return zt_reader_wants_uvs(reader);
}

bool zt_needs_colors(const zt_reader *reader, const zt_material *materials, size_t count) {
    size_t textured = 0;
    for (size_t i = 0; i < count; i++)
        textured += materials[i].texture != NULL;
    return !reader->desc.no_appearance && (!count || textured < count);
}
