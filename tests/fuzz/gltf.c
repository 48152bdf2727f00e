/* Fuzzes the glTF reader. Files that a model names never come from the disk: each is the second
 * part of the input. */
#include "io/gltf/gltf.h"

#include "base/memory.h"
#include "input.h"

#include <stdlib.h>

static zt_text files[2];

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the name */
zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error);
zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error) {
    (void)location;
    (void)error;
    *file = (zt_file){.path = path, .bytes = files[1]};
    return ZT_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The reader vouches for a mesh's indices, so the library is asked to check them after all. Finding
 * the bounds then reads every vertex that is in use. */
static uint64_t check_model(const zt_model *model) {
    for (size_t i = 0; i < zt_model_mesh_count(model); i++) {
        zt_mesh *copy;
        if (zt_mesh_create(zt_mesh_describe(zt_model_mesh(model, i)), &copy, NULL))
            abort();
        zt_mesh_destroy(copy);
    }
    zt_scene *scene;
    if (zt_scene_create(&scene, NULL) || zt_model_add_to_scene(model, scene, NULL))
        abort();
    const uint64_t count = zt_scene_triangle_count(scene);
    if (count < 100000)
        (void)zt_scene_bounds(scene, 1);
    zt_scene_destroy(scene);
    return count;
}

/* The triangles, or 0 for a refusal. */
static uint64_t count_triangles(bool no_appearance) {
    zt_error error;
    zt_reader reader = {.file = {.path = "input.gltf", .bytes = files[0]},
                        .desc = {.threads = 1,
                                 .no_appearance = no_appearance,
                                 .map = no_appearance,
                                 .texture_bytes = 4 << 20},
                        .model = zt_allocate_zeroed(1, sizeof(zt_model)),
                        .error = &error};
    if (!reader.model || zt_reach_init(&reader.reach, reader.file.path, &reader.desc, &error))
        abort();
    const zt_status status = zt_read_gltf_2(&reader, 1 << 20, &(bool){false});
    if (status == ZT_ERROR_ARGUMENT)
        abort();
    const uint64_t count = status ? 0 : check_model(reader.model);
    zt_model_destroy(reader.model);
    zt_file_close(&reader.file);
    free(reader.reach.folders);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    split_input(data, size, files);
    const uint64_t whole = count_triangles(false);
    if (whole && count_triangles(true) != whole)
        abort();
    return 0;
}
