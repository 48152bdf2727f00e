/* Drawing with effects. */
#include "tests/effects/pictures.h"

treated draw_treated(const world *w, zt_effects_desc effects) {
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    treated t = {.after = draw(renderer, w, true),
                 .width = w->frame.camera.width,
                 .height = w->frame.camera.height};
    t.before = memcpy(malloc(4 * t.after.pixels), t.after.color, 4 * t.after.pixels);
    zt_error error;
    if (zt_apply_effects(renderer, &w->frame, &effects, &t.after.images, &error))
        fail_msg("%s", error.message);
    zt_renderer_destroy(renderer);
    return t;
}

void release_treated(treated *t) {
    release_picture(&t->after);
    free(t->before);
}

int darkening_at(const treated *t, int x, int y) {
    return t->before[y * t->width + x][1] - t->after.color[y * t->width + x][1];
}

world step_world(int size, double scale, zt_projection projection) {
    world w = flat_world(size, size);
    for (int level = 0; level < 2; level++) {
        const double half = (2 - level) * scale;
        push_rectangle(&w, (zt_vector){-half, -half, level * scale}, (zt_vector){2 * half, 0, 0},
                       (zt_vector){0, 2 * half, 0});
    }
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    look_at(&w, (zt_view_desc){.eye = {0, 0, 10 * scale},
                               .fov_degrees = 28,
                               .ortho_height = projection == ZT_ORTHOGRAPHIC ? 5 * scale : 0});
    w.frame.samples = 4;
    return w;
}

static zt_vector on_sphere(int around, int down) {
    const double longitude = M_PI * (around % 48) / 24, latitude = M_PI * down / 24;
    const double radius = down % 24 ? sin(latitude) : 0;
    return (zt_vector){radius * cos(longitude), cos(latitude), radius * sin(longitude)};
}

void add_sphere(world *w) {
    for (int down = 0; down < 24; down++)
        for (int around = 0; around < 48; around++) {
            const zt_vector opposite = on_sphere(around + 1, down + 1);
            push_triangle(w, on_sphere(around, down), on_sphere(around + 1, down), opposite);
            push_triangle(w, on_sphere(around, down), opposite, on_sphere(around, down + 1));
        }
    zt_mesh *mesh = pop_mesh(w, 0, NULL);
    assert_int_equal(zt_mesh_compute_normals(mesh, 0, 1, NULL), ZT_OK);
    add_instance(w, mesh, NULL);
}
