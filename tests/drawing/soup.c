/* Scenes of loose triangles. */
#include "soup.h"

#include <stdlib.h>
#include <string.h>

void add_triangle(soup *to, zt_vector a, zt_vector b, zt_vector c) {
    if ((to->triangle_count & (to->triangle_count - 1)) == 0) {
        float *grown = realloc(to->positions, (2 * to->triangle_count + 1) * sizeof(float[9]));
        if (!grown)
            abort();
        to->positions = grown;
    }
    const zt_vector corners[3] = {a, b, c};
    for (size_t i = 0; i < 3; i++)
        memcpy(to->positions + 9 * to->triangle_count + 3 * i,
               (float[]){(float)corners[i].x, (float)corners[i].y, (float)corners[i].z},
               sizeof(float[3]));
    to->triangle_count++;
}

void add_rectangle(soup *to, zt_vector corner, zt_vector across, zt_vector up) {
    const zt_vector opposite = zt_add(zt_add(corner, across), up);
    add_triangle(to, corner, zt_add(corner, across), opposite);
    add_triangle(to, corner, opposite, zt_add(corner, up));
}

void add_box(soup *to, zt_vector corner, zt_vector size) {
    const zt_vector sides[3] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int i = 0; i < 3; i++) {
        add_rectangle(to, corner, sides[(i + 2) % 3], sides[(i + 1) % 3]);
        add_rectangle(to, zt_add(corner, sides[i]), sides[(i + 1) % 3], sides[(i + 2) % 3]);
    }
}

zt_vector random_vector(unsigned short seed[3]) {
    const double x = erand48(seed), y = erand48(seed), z = erand48(seed);
    return (zt_vector){2 * x - 1, 2 * y - 1, 2 * z - 1};
}

static zt_vector random_corner(soup_kind kind, size_t triangle, unsigned short seed[3]) {
    zt_vector p = random_vector(seed);
    if (kind == TOUCHING) /* on a coarse grid, which shares corners, edges and planes */
        return (zt_vector){round(1.4 * p.x), round(1.4 * p.y), round(1.4 * p.z)};
    if (kind == COPLANAR) /* three planes, of which floats hold only the first exactly */
        p = (zt_vector){p.x, p.y, (double)(triangle % 3) * (0.3 * p.x - 0.1 * p.y)};
    return p;
}

void add_fan(soup *to, zt_vector apex, zt_vector centre, const zt_vector radii[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        zt_vector rim[2];
        for (size_t k = 0; k < 2; k++) {
            const double angle = 2 * M_PI * (double)((i + k) % count) / (double)count;
            rim[k] = zt_add(centre,
                            zt_add(zt_scale(radii[0], cos(angle)), zt_scale(radii[1], sin(angle))));
        }
        add_triangle(to, apex, rim[0], rim[1]);
    }
}

void add_random_triangles(soup *to, soup_kind kind, size_t count, unsigned short seed[3]) {
    if (kind == FANNED) { /* a cone with its base, fine enough to get hulls, and loose triangles */
        const zt_vector centre = zt_scale(random_vector(seed), 0.3);
        zt_vector radii[2];
        for (int i = 0; i < 2; i++)
            radii[i] = random_vector(seed);
        add_fan(to, random_vector(seed), centre, radii, 3 * count);
        add_fan(to, centre, centre, radii, 3 * count);
        add_random_triangles(to, CROSSING, 4, seed);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        zt_vector corners[3];
        for (int j = 0; j < 3; j++)
            corners[j] = random_corner(kind, i, seed);
        if (kind == WOVEN) /* sticks, which seldom cross but overlap in many cycles */
            corners[2] = zt_add(corners[1], zt_scale(corners[2], 0.15));
        add_triangle(to, corners[0], corners[1], corners[2]);
    }
}

void finish_soup(soup *made) {
    const zt_mesh_desc desc = {.positions = made->positions,
                               .vertex_count = 3 * made->triangle_count};
    if (!made->mesh)
        assert_int_equal(zt_mesh_create(&desc, &made->mesh, NULL), ZT_OK);
    assert_int_equal(zt_scene_create(&made->scene, NULL), ZT_OK);
    assert_int_equal(zt_scene_add(made->scene, made->mesh, NULL, NULL), ZT_OK);
}

void release_soup(soup *made) {
    zt_scene_destroy(made->scene);
    zt_mesh_destroy(made->mesh);
    free(made->positions);
    *made = (soup){0};
}
