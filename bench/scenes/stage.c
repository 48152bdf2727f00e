/* Making a recipe's scene and cameras, and owning what they borrow. */
#include "scenes/stage.h"

#include "harness/failure.h"
#include "peers/batches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct belonging {
    belonging *next;
    void *item;
    void (*release)(void *);
};

static stage current;

void stage_clear(void) {
    zt_scene_destroy(current.scene);
    while (current.belongings) {
        belonging *released = current.belongings;
        current.belongings = released->next;
        released->release(released->item);
        free(released);
    }
    memset(&current, 0, sizeof current);
}

static void aim_cameras(stage *on) {
    const recipe *from = &on->recipe;
    on->view_count = from->view_count;
    for (size_t i = 0; i < from->view_count && !on->error.status; i++) {
        zt_view_desc view = {.width = from->width ? from->width : 1920,
                             .height = from->height ? from->height : 1080,
                             .fov_degrees = from->fov_degrees,
                             .ortho_height = from->ortho_height,
                             .near_distance = 0.01};
        memcpy(view.eye, from->views[i].eye, sizeof view.eye);
        memcpy(view.target, from->views[i].target, sizeof view.target);
        on->frames[i].cull = from->both_sides ? ZT_CULL_NONE : ZT_CULL_BACK;
        zt_camera_look_at(&view, &on->frames[i].camera, &on->error);
    }
}

zt_status stage_enter(const recipe *wanted, stage **entered, zt_error *error) {
    if (strcmp(current.recipe.name, wanted->name) != 0) {
        stage_clear();
        current.recipe = *wanted;
        aim_cameras(&current);
        if (!current.error.status && !zt_scene_create(&current.scene, &current.error))
            wanted->build(&current);
    }
    *entered = &current;
    *error = current.error;
    return error->status;
}

zt_mesh **stage_meshes(const stage *on) {
    batches grouped = batches_create(on->scene);
    zt_mesh **meshes = allocate(grouped.count + 1, sizeof(zt_mesh *));
    for (size_t i = 0, count = 0; i < grouped.count; i++)
        if (starts_a_mesh(&grouped, i))
            meshes[count++] = grouped.items[i].mesh;
    batches_destroy(&grouped);
    return meshes;
}

zt_status stage_add_normals(const stage *on, zt_error *error) {
    zt_status status = ZT_OK;
    const zt_instance *instance;
    for (size_t i = 0; !status && (instance = zt_scene_instance(on->scene, i)); i++)
        if (!zt_mesh_describe(instance->mesh)->normals.values)
            status = zt_mesh_compute_normals(instance->mesh, 0, 0, error);
    return status;
}

double stage_triangles(const stage *on) { return (double)zt_scene_triangle_count(on->scene); }

double stage_pixels(const stage *on) {
    return (double)on->frames->camera.width * on->frames->camera.height;
}

void *stage_own(stage *on, void *item, void (*release)(void *)) {
    const belonging added = {on->belongings, item, release};
    on->belongings = duplicate(&added, sizeof added);
    return item;
}

static void release_mesh(void *mesh) { zt_mesh_destroy(mesh); }
static void release_model(void *model) { zt_model_destroy(model); }

zt_mesh *stage_make_mesh(stage *on, const zt_mesh_desc *desc) {
    zt_mesh *mesh;
    if (on->error.status || zt_mesh_create(desc, &mesh, &on->error))
        return NULL;
    return stage_own(on, mesh, release_mesh);
}

zt_mesh *stage_generate(stage *on, const zt_generate_desc *desc) {
    zt_model *model;
    if (on->error.status || zt_model_generate(desc, &model, &on->error))
        return NULL;
    return zt_model_mesh(stage_own(on, model, release_model), 0);
}

zt_mesh *stage_load(stage *on) {
    char *path = stage_own(on, format_text("%s/%s", on->recipe.folder, on->recipe.file), free);
    if (on->recipe.build == build_loaded)
        on->own_file = path;
    zt_model *model;
    if (on->error.status || zt_model_load(path, NULL, &model, &on->error))
        return NULL;
    return zt_model_mesh(stage_own(on, model, release_model), 0);
}

void stage_place(stage *on, zt_mesh *mesh, const double transform[12]) {
    if (!on->error.status)
        zt_scene_add(on->scene, mesh, transform, &on->error);
}

void stage_place_turned(stage *on, zt_mesh *mesh, double degrees_about_y, double scale,
                        const double position[3]) {
    const double radians = degrees_about_y * M_PI / 180;
    const double c = scale * cos(radians), s = scale * sin(radians);
    const double rows[3][4] = {
        {c, 0, s, position[0]}, {0, scale, 0, position[1]}, {-s, 0, c, position[2]}};
    double transform[12];
    stage_place(on, mesh, memcpy(transform, rows, sizeof transform));
}

void build_generated(stage *on) { stage_place(on, stage_generate(on, &on->recipe.generate), NULL); }

void build_loaded(stage *on) { stage_place(on, stage_load(on), NULL); }
