/* Loading a model: so far, little-endian PLY of float positions and triangles. */
#include "base/error.h"
#include "base/memory.h"
#include "io/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static zt_status read_ply(FILE *file, const char *path, zt_model *model, zt_error *error) {
    zt_mesh_desc mesh = {0};
    for (char line[256]; fgets(line, sizeof line, file) && strcmp(line, "end_header\n");) {
        (void)sscanf(line, "element vertex %zu", &mesh.vertex_count);
        (void)sscanf(line, "element face %zu", &mesh.triangle_count);
    }
    float *positions = zt_model_allocate(model, mesh.vertex_count, 12);
    uint32_t *indices = zt_model_allocate(model, mesh.triangle_count, 12);
    if (!positions || !indices)
        return zt_out_of_memory(error);
    bool whole =
        mesh.triangle_count && fread(positions, 12, mesh.vertex_count, file) == mesh.vertex_count;
    for (size_t i = 0; whole && i < mesh.triangle_count; i++)
        whole = getc_unlocked(file) == 3 && fread_unlocked(indices + 3 * i, 12, 1, file);
    if (!whole)
        return zt_fail(error, ZT_ERROR_FORMAT, "%s: not a binary PLY of triangles", path);
    mesh.positions = positions;
    mesh.indices = indices;
    return zt_model_place_mesh(model, &mesh, (double[3]){0}, error);
}

zt_status zt_model_load(const char *path, const zt_load_desc *desc, zt_model **model,
                        zt_error *error) {
    (void)desc;
    *model = NULL;
    FILE *file = fopen(path, "rb");
    if (!file)
        return zt_fail(error, ZT_ERROR_FILE, "%s: %s", path, "cannot be opened");
    zt_model *made = zt_allocate_zeroed(1, sizeof *made);
    const zt_status status = made ? read_ply(file, path, made, error) : zt_out_of_memory(error);
    (void)fclose(file);
    if (status)
        zt_model_destroy(made);
    else
        *model = made;
    return status;
}
