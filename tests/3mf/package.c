/* What the 3MF tests share. */
#include "package.h"

archive_member text_member(const char *name, const char *text) {
    return (archive_member){.name = name, .bytes = text, .size = strlen(text)};
}

void save_package(const archive_member *members, archive_form form) {
    size_t size;
    char *bytes = make_archive(members, form, &size);
    save("a.3mf", bytes, size);
    free(bytes);
}

void save_model_with(const char *model, archive_member other) {
    save_package((archive_member[]){text_member(ROOT, model), other, {0}},
                 (archive_form){.deflated = true});
}

void save_model(const char *model) { save_model_with(model, (archive_member){0}); }

void load_model(const char *model) {
    save_model(model);
    load("a.3mf");
}

void assert_bounds(double min_x, double min_y, double max_x, double max_y) {
    const zt_bounds got = zt_scene_bounds(last.scene, 1);
    if (fabs(got.min[0] - min_x) + fabs(got.min[1] - min_y) + fabs(got.max[0] - max_x) +
            fabs(got.max[1] - max_y) >
        1e-6)
        fail_msg("the bounds are %f %f to %f %f", got.min[0], got.min[1], got.max[0], got.max[1]);
}

const zt_mesh_desc *mesh_of_instance(size_t number) {
    assert_true(number < zt_scene_instance_count(last.scene));
    return zt_mesh_describe(zt_scene_instance(last.scene, number)->mesh);
}
