/* Scenes are described by recipes, and made only when a benchmark needs them. A fixture holds
 * such a scene with its cameras, and only one exists at a time. */
#ifndef BENCH_FIXTURE_H
#define BENCH_FIXTURE_H

#include "shared/models.h"

#include <ztile/io.h>

enum { MAX_VIEWS = 4 };

typedef struct fixture fixture;

typedef struct recipe {
    char name[64]; /* no two are alike */
    void (*build)(fixture *setup);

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

typedef struct owned_item owned_item;

struct fixture {
    recipe recipe;
    zt_scene *scene;
    zt_frame_desc *frames; /* one for each view, all of one size */
    size_t view_count;
    const zt_texture *texture; /* with its pixels, for the peers */
    zt_texture_desc texture_desc;
    const char *own_file, *scratch_folder; /* see files.h */

    /* After the first error, the functions that build do nothing. */
    zt_error error;
    owned_item *owned;
};

/* Gives the fixture of that scene, which lasts until the next call with another recipe. */
zt_status fixture_enter(const recipe *wanted, fixture **entered, zt_error *error);
void fixture_clear(void);

/* The scene's meshes, each once, in an array to free that ends with NULL. */
zt_mesh **fixture_meshes(const fixture *setup);

double fixture_triangles(const fixture *setup);
double fixture_pixels(const fixture *setup);

/* ---- For `build` ---- */

/* Replaces the views with so many zeroed ones. */
void fixture_make_views(fixture *setup, size_t count);

/* Releases `item` when the fixture is cleared, the latest first. Returns it. */
void *fixture_own(fixture *setup, void *item, void (*release)(void *));

zt_mesh *fixture_make_mesh(fixture *setup, const zt_mesh_desc *desc);
zt_mesh *fixture_generate(fixture *setup, const zt_generate_desc *desc);

/* The first mesh of the recipe's file. */
zt_mesh *fixture_load(fixture *setup);

/* A NULL transform is the identity. */
void fixture_place(fixture *setup, zt_mesh *mesh, const double transform[12]);
void fixture_place_turned(fixture *setup, zt_mesh *mesh, double degrees_about_y, double scale,
                          const double position[3]);

/* Builds for a recipe that is just its `generate`, or just its file. */
void build_generated(fixture *setup);
void build_loaded(fixture *setup);

#endif
