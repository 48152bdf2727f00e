/* Scenes are described by recipes, and made only when a benchmark needs them. One stands on the
 * stage at a time. */
#ifndef BENCH_STAGE_H
#define BENCH_STAGE_H

#include "shared/view.h"

#include <ztile/io.h>

enum { MAX_VIEWS = 4 };

typedef struct stage stage;

typedef struct recipe {
    char name[64]; /* no two are alike */
    void (*build)(stage *on);

    /* For `build` to read. */
    zt_generate_desc generate;
    const char *folder, *file;
    operands models;
    const view_options *options;
    double amount;

    int width, height;  /* default: 1920x1080 */
    double fov_degrees; /* default: 45 */
    double ortho_height;
    bool both_sides; /* default: back faces are culled */
    size_t view_count;
    struct {
        double eye[3], target[3];
    } views[MAX_VIEWS];
} recipe;

typedef struct belonging belonging;

struct stage {
    recipe recipe;
    zt_scene *scene;
    zt_frame_desc frames[MAX_VIEWS];
    size_t view_count;
    const zt_texture *texture; /* with its pixels, for the peers */
    zt_texture_desc texture_desc;
    const char *own_file, *scratch_folder; /* see files.h */

    /* After the first error, the functions that build do nothing. */
    zt_error error;
    belonging *belongings;
};

/* The stage with that scene on it, until the next call with another recipe. */
zt_status stage_enter(const recipe *wanted, stage **entered, zt_error *error);
void stage_clear(void);

/* Gives smooth normals to the meshes that have none. */
zt_status stage_add_normals(const stage *on, zt_error *error);

/* The scene's meshes, each once, in an array to free that ends with NULL. */
zt_mesh **stage_meshes(const stage *on);

double stage_triangles(const stage *on);
double stage_pixels(const stage *on);

/* ---- For `build` ---- */

/* Releases `item` when the stage is cleared, the latest first. Returns it. */
void *stage_own(stage *on, void *item, void (*release)(void *));

zt_mesh *stage_make_mesh(stage *on, const zt_mesh_desc *desc);
zt_mesh *stage_generate(stage *on, const zt_generate_desc *desc);

/* The first mesh of the recipe's file. */
zt_mesh *stage_load(stage *on);

/* A NULL transform is the identity. */
void stage_place(stage *on, zt_mesh *mesh, const double transform[12]);
void stage_place_turned(stage *on, zt_mesh *mesh, double degrees_about_y, double scale,
                        const double position[3]);

/* Builds for a recipe that is just its `generate`, or just its file. */
void build_generated(stage *on);
void build_loaded(stage *on);

#endif
