/* Fuzzes the 3MF reader. The input holds the XML of several parts, which are put in a sound archive
 * so that checksums do not stop every change to them. An input that starts as an archive does is
 * taken as one. */
#include "input.h"
#include "io/read/reader.h"
#include "tests/3mf/archive.h"

#include <stdlib.h>

/* The triangles, or 0 for a refusal. A mesh that the library itself rejects is the reader's bug. */
static uint64_t count_triangles(zt_text archive, bool no_appearance) {
    const zt_load_desc desc = {
        .threads = 1, .no_appearance = no_appearance, .texture_bytes = 1 << 20};
    zt_model *model;
    const zt_status status = zt_model_read((zt_file){.path = "input.3mf", .bytes = archive}, &desc,
                                           &model, &(zt_error){0});
    if (status == ZT_ERROR_ARGUMENT || status == ZT_ERROR_MEMORY)
        abort();
    uint64_t count = 0;
    for (size_t i = 0; !status && i < model->instance_count; i++)
        count += zt_mesh_describe(model->instances[i].mesh)->triangle_count;
    zt_model_destroy(model);
    return count;
}

static void check(zt_text archive) {
    const uint64_t whole = count_triangles(archive, false);
    if (whole && count_triangles(archive, true) != whole)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"3D/3dmodel.model", "Metadata/model_settings.config", "b",
                                        "_rels/.rels"};
    static const char image[] = {0, 0, 2, [12] = 2, 0, 1, 0, 32, 8, 1, 2, 3, 4, 5, 6, 7, 8};
    zt_text files[2] = {[1] = {(const char *)data, (const char *)data + size}};
    if (size >= 2 && !memcmp(data, "PK", 2)) {
        check(files[1]);
        return 0;
    }
    archive_member members[6] = {{"a", image, sizeof image, 0}};
    for (size_t i = 0; i < 4 && zt_text_size(files[1]); i++) {
        split_input((const uint8_t *)files[1].at, zt_text_size(files[1]), files);
        members[i + 1] = (archive_member){names[i], files[0].at, zt_text_size(files[0]), 0};
    }
    char *archive = make_archive(members, (archive_form){0}, &size);
    check((zt_text){archive, archive + size});
    free(archive);
    return 0;
}
