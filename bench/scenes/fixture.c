/* Making a recipe's scene and cameras, and owning what they borrow. */
#include "scenes/fixture.h"

#include "harness/failure.h"
#include "peers/batches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct owned_item {
    owned_item *next;
    void *item;
    void (*release)(void *);
};

static fixture only_fixture;

void fixture_clear(void) {
    zt_scene_destroy(only_fixture.scene);
    while (only_fixture.owned) {
        owned_item *released = only_fixture.owned;
        only_fixture.owned = released->next;
        released->release(released->item);
        free(released);
    }
    memset(&only_fixture, 0, sizeof only_fixture);
}

void fixture_make_views(fixture *setup, size_t count) {
    setup->frames = fixture_own(setup, allocate(count, sizeof *setup->frames), free);
    setup->view_count = count;
}

static void aim_cameras(fixture *setup) {
    const recipe *from = &setup->recipe;
    fixture_make_views(setup, from->view_count);
    for (size_t i = 0; i < from->view_count && !setup->error.status; i++) {
        zt_view_desc view = {.width = from->width ? from->width : 1920,
                             .height = from->height ? from->height : 1080,
                             .fov_degrees = from->fov_degrees,
                             .ortho_height = from->ortho_height,
                             .near_distance = 0.01};
        memcpy(view.eye, from->views[i].eye, sizeof view.eye);
        memcpy(view.target, from->views[i].target, sizeof view.target);
        setup->frames[i].cull = from->both_sides ? ZT_CULL_NONE : ZT_CULL_BACK;
        zt_camera_look_at(&view, &setup->frames[i].camera, &setup->error);
    }
}

zt_status fixture_enter(const recipe *wanted, fixture **entered, zt_error *error) {
    if (strcmp(only_fixture.recipe.name, wanted->name) != 0) {
        fixture_clear();
        only_fixture.recipe = *wanted;
        aim_cameras(&only_fixture);
        if (!only_fixture.error.status &&
            !zt_scene_create(&only_fixture.scene, &only_fixture.error))
            wanted->build(&only_fixture);
    }
    *entered = &only_fixture;
    *error = only_fixture.error;
    return error->status;
}

zt_mesh **fixture_meshes(const fixture *setup) {
    batches grouped = batches_create(setup->scene);
    zt_mesh **meshes = allocate(grouped.count + 1, sizeof(zt_mesh *));
    for (size_t i = 0, count = 0; i < grouped.count; i++)
        if (starts_a_mesh(&grouped, i))
            meshes[count++] = grouped.items[i].mesh;
    batches_destroy(&grouped);
    return meshes;
}

double fixture_triangles(const fixture *setup) {
    return (double)zt_scene_triangle_count(setup->scene);
}

double fixture_pixels(const fixture *setup) {
    return (double)setup->frames->camera.width * setup->frames->camera.height;
}

void *fixture_own(fixture *setup, void *item, void (*release)(void *)) {
    const owned_item added = {setup->owned, item, release};
    setup->owned = duplicate(&added, sizeof added);
    return item;
}

static void release_mesh(void *mesh) { zt_mesh_destroy(mesh); }
static void release_model(void *model) { zt_model_destroy(model); }

zt_mesh *fixture_make_mesh(fixture *setup, const zt_mesh_desc *desc) {
    zt_mesh *mesh;
    if (setup->error.status || zt_mesh_create(desc, &mesh, &setup->error))
        return NULL;
    return fixture_own(setup, mesh, release_mesh);
}

zt_mesh *fixture_generate(fixture *setup, const zt_generate_desc *desc) {
    zt_model *model;
    if (setup->error.status || zt_model_generate(desc, &model, &setup->error))
        return NULL;
    return zt_model_mesh(fixture_own(setup, model, release_model), 0);
}

zt_mesh *fixture_load(fixture *setup) {
    char *path =
        fixture_own(setup, format_text("%s/%s", setup->recipe.folder, setup->recipe.file), free);
    if (setup->recipe.build == build_loaded)
        setup->own_file = path;
    zt_model *model;
    if (setup->error.status || zt_model_load(path, NULL, &model, &setup->error))
        return NULL;
    return zt_model_mesh(fixture_own(setup, model, release_model), 0);
}

void fixture_place(fixture *setup, zt_mesh *mesh, const double transform[12]) {
    if (!setup->error.status)
        zt_scene_add(setup->scene, mesh, transform, &setup->error);
}

void fixture_place_turned(fixture *setup, zt_mesh *mesh, double degrees_about_y, double scale,
                          const double position[3]) {
    const double radians = degrees_about_y * M_PI / 180;
    const double c = scale * cos(radians), s = scale * sin(radians);
    const double rows[3][4] = {
        {c, 0, s, position[0]}, {0, scale, 0, position[1]}, {-s, 0, c, position[2]}};
    double transform[12];
    fixture_place(setup, mesh, memcpy(transform, rows, sizeof transform));
}

void build_generated(fixture *setup) {
    fixture_place(setup, fixture_generate(setup, &setup->recipe.generate), NULL);
}

void build_loaded(fixture *setup) { fixture_place(setup, fixture_load(setup), NULL); }
