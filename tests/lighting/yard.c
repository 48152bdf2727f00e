/* Making yards, and reading sunlight back from their pictures. */
#include "tests/lighting/yard.h"

const zt_material grey = {.base_color = {0.5f, 0.5f, 0.5f, 1}};

world empty_yard(int width, int height) {
    world w = flat_world(width, height);
    look_at(&w, (zt_view_desc){.eye = {2.5, 4, 4}});
    w.frame.lighting = ZT_LIGHTING_NONE;
    memcpy(w.frame.sun, (const double[3]){0.4, 1, -0.9}, sizeof w.frame.sun);
    return w;
}

zt_mesh *make_ground(world *w, double reach) {
    push_rectangle(w, (zt_vector){-reach, 0, -reach}, (zt_vector){0, 0, 2 * reach},
                   (zt_vector){2 * reach, 0, 0});
    return pop_mesh(w, 0, &grey);
}

/* The light on a grey card, with the sun straight in front of it or straight behind. */
static double light_on_card(bool in_front) {
    world w = flat_world(1, 1);
    add_card(&w, &grey, -8, -8, 8, 8, 1);
    w.frame.lighting = ZT_LIGHTING_NONE;
    w.frame.sun[2] = in_front ? -1 : 1;
    picture p = draw_colors(&w, NULL);
    const double light = p.sample_colors[0][1];
    release_picture(&p);
    release_world(&w);
    return light;
}

sunlit_picture draw_sunlight(const world *w) {
    const double shade = light_on_card(false), full = light_on_card(true);
    assert_true(shade > 0 && full > 2 * shade);
    sunlit_picture p = {.drawn = draw_colors(w, NULL)};
    const size_t samples = w->frame.samples ? (size_t)w->frame.samples : 1;
    p.sunlight = calloc(p.drawn.pixels, sizeof *p.sunlight);
    for (size_t i = 0; i < p.drawn.pixels; i++)
        p.sunlight[i] = (p.drawn.sample_colors[i * samples][1] - shade) / (full - shade);
    return p;
}

void release_sunlight(sunlit_picture *p) {
    release_picture(&p->drawn);
    free(p->sunlight);
}

zt_vector point_at(const world *w, const picture *p, size_t pixel) {
    const zt_camera *camera = &w->frame.camera;
    const size_t x = pixel % (size_t)camera->width, y = pixel / (size_t)camera->width;
    const double depth = p->depth[pixel], spread = camera->projection == ZT_PERSPECTIVE ? depth : 1;
    double to_world[12];
    zt_affine_invert(camera->pose, to_world);
    return zt_transform_point(
        to_world, (zt_vector){((double)x + 0.5 - camera->cx) / camera->fx * spread,
                              ((double)y + 0.5 - camera->cy) / camera->fy * spread, depth});
}

size_t pixel_of(const world *w, zt_vector point) {
    const zt_camera *camera = &w->frame.camera;
    const zt_vector seen = zt_transform_point(camera->pose, point);
    const double spread = camera->projection == ZT_PERSPECTIVE ? seen.z : 1;
    const double x = camera->fx * seen.x / spread + camera->cx;
    const double y = camera->fy * seen.y / spread + camera->cy;
    assert_true(x >= 0 && x < camera->width && y >= 0 && y < camera->height);
    return (size_t)y * (size_t)camera->width + (size_t)x;
}

double cosine_at(const world *w, const picture *p, size_t pixel) {
    return fmax(zt_dot(zt_from_floats(p->normals[pixel]), zt_normalize(zt_vector_of(w->frame.sun))),
                0);
}
