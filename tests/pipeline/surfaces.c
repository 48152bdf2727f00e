/* Instances' colours, the images of a surface's attributes, and the caller's own shading. */
#include "tests/support/picture.h"

#include <math.h>
#include <stdatomic.h>
#include <ztile/geometry.h>

enum { SIZE = 80, PIXELS = SIZE * SIZE };

typedef struct attributes {
    uint8_t base_colors[PIXELS][4];
    float uvs[PIXELS][2], positions[PIXELS][3];
} attributes;

static void draw_attributes(const world *w, zt_renderer_desc desc, attributes *a) {
    memset(a, 0x5A, sizeof *a);
    const zt_images images = {.base_colors.pixels = a->base_colors,
                              .uvs.pixels = a->uvs,
                              .positions.pixels = a->positions};
    zt_renderer *renderer = make_renderer(desc);
    assert_int_equal(zt_render(renderer, w->scene, &w->frame, &images, NULL), ZT_OK);
    zt_renderer_destroy(renderer);
}

static world sized_random_world(uint64_t seed) {
    world w = random_solid_world(seed);
    zt_camera *camera = &w.frame.camera;
    camera->cx += 0.5 * (SIZE - camera->width);
    camera->cy += 0.5 * (SIZE - camera->height);
    camera->width = camera->height = SIZE;
    return w;
}

/* Its left half is opaque orange, and its right half is clear. */
static zt_texture *half_clear_texture(void) {
    static const uint8_t texels[8] = {200, 100, 50, 255, 10, 20, 30, 0};
    zt_texture *texture;
    const zt_texture_desc desc = {texels, 2, 1, .filter = ZT_FILTER_NEAREST};
    assert_int_equal(zt_texture_create(&desc, &texture, NULL), ZT_OK);
    return texture;
}

static void the_images_hold_the_surface_under_each_centre(void **state) {
    (void)state;
    static attributes a;
    zt_texture *texture = half_clear_texture();
    const zt_material material = {.texture = texture, .alpha_mode = ZT_ALPHA_CUTOUT};
    world w = flat_world(SIZE, SIZE);
    add_card(&w, &material, 10, 20, 70, 60, 5);
    w.frame.samples = 4;
    draw_attributes(&w, (zt_renderer_desc){0}, &a);
    for (int i = 0; i < PIXELS; i++) {
        const int column = i % SIZE, line = i / SIZE;
        const double x = column + 0.5, y = line + 0.5;
        const bool seen = x > 10 && x < 40 && y > 20 && y < 60;
        assert_memory_equal(a.base_colors[i], seen ? "\xC8\x64\x32\xFF" : "\0\0\0", 4);
        assert_true(fabs(a.uvs[i][0] - seen * (x - 10) / 60) < 1e-6);
        assert_true(fabs(a.uvs[i][1] - seen * (y - 20) / 40) < 1e-6);
        assert_true(fabs(a.positions[i][0] - seen * x) + fabs(a.positions[i][1] - seen * y) +
                        fabs(a.positions[i][2] - seen * 5.0) <
                    1e-4);
    }
    release_world(&w);
    zt_texture_destroy(texture);
}

static void positions_lie_on_their_pixels_rays_in_perspective(void **state) {
    (void)state;
    static attributes a;
    world w = flat_world(SIZE, SIZE);
    look_at(&w, (zt_view_desc){.eye = {3, 4, 5}});
    push_box(&w, (zt_vector){1e6 - 1, -1, -1}, (zt_vector){2, 2, 2});
    add_instance(&w, pop_mesh(&w, 0, NULL),
                 (double[12]){0, 1, 0, 0, 1.1, 0, 0, -1.1e6, 0, 0, 2, 0});
    picture p = draw_colors(&w, NULL);
    draw_attributes(&w, (zt_renderer_desc){0}, &a);
    assert_true(covered_pixels(&p) > 500);
    for (int i = 0; i < PIXELS; i++) {
        const zt_vector point =
            zt_transform_point(w.frame.camera.pose, zt_from_floats(a.positions[i]));
        const zt_vector pixel = zt_project_point(&w.frame.camera, point);
        const int column = i % SIZE, line = i / SIZE;
        assert_true(p.ids[i] < 0 ||
                    (fabs(point.z - p.depth[i]) < 1e-2 &&
                     fabs(pixel.x - column - 0.5) + fabs(pixel.y - line - 0.5) < 0.02));
        assert_true(a.uvs[i][0] == 0 && a.uvs[i][1] == 0);
    }
    release_picture(&p);
    release_world(&w);
}

/* ---- Instances' colours ---- */

static void expect_same_colors(const world *first, const world *second) {
    picture a = draw_colors(first, NULL), b = draw_colors(second, NULL);
    assert_true(covered_pixels(&a) > 0 && same_pictures(&a, &b));
    release_picture(&a);
    release_picture(&b);
}

static void a_replaced_colour_keeps_only_the_holes(void **state) {
    (void)state;
    zt_texture *texture = half_clear_texture();
    const zt_material busy = {.base_color = {0.2f, 0.9f, 0.4f, 1},
                              .texture = texture,
                              .alpha_mode = ZT_ALPHA_CUTOUT,
                              .emission.factor = {1, 1, 0}};
    const zt_material blue = {.base_color = {0, 0, 1, 1}};
    static attributes a;
    world w = flat_world(SIZE, SIZE);
    add_card(&w, &busy, 0, 0, SIZE, SIZE, 5);
    add_card(&w, &blue, 50, 0, SIZE, SIZE, 9);
    assert_int_equal(
        zt_scene_set_color(w.scene, 0, ZT_COLORING_REPLACE, (uint8_t[3]){0, 0, 255}, NULL), ZT_OK);
    picture p = draw_colors(&w, NULL);
    assert_true(p.instances[20] == 0 && p.instances[45] == -1 && p.instances[60] == 1);
    assert_memory_equal(p.color[20], p.color[60], 4);
    assert_int_equal(
        zt_scene_set_color(w.scene, 0, ZT_COLORING_REPLACE, (uint8_t[3]){7, 99, 180}, NULL), ZT_OK);
    draw_attributes(&w, (zt_renderer_desc){0}, &a);
    assert_memory_equal(a.base_colors[20], ((uint8_t[4]){7, 99, 180, 255}), 4);
    release_picture(&p);
    release_world(&w);
    zt_texture_destroy(texture);
}

static void a_tint_multiplies_every_colour_until_it_is_taken_off(void **state) {
    (void)state;
    const zt_material full = {.base_color = {0.2f, 0.5f, 0.4f, 0.7f},
                              .alpha_mode = ZT_ALPHA_BLEND,
                              .emission.factor = {0.1f, 0.3f, 0.2f},
                              .sheen.factor = {0.5f, 0.5f, 0.5f}};
    const zt_material no_green = {.base_color = {0.2f, 0, 0.4f, 0.7f},
                                  .alpha_mode = ZT_ALPHA_BLEND,
                                  .emission.factor = {0.1f, 0, 0.2f},
                                  .sheen.factor = {0.5f, 0, 0.5f}};
    world tinted = flat_world(SIZE, SIZE), plain = flat_world(SIZE, SIZE),
          red_blue = flat_world(SIZE, SIZE);
    add_card(&tinted, &full, 5, 5, 60, 60, 5);
    add_card(&plain, &full, 5, 5, 60, 60, 5);
    add_card(&red_blue, &no_green, 5, 5, 60, 60, 5);
    assert_int_equal(
        zt_scene_set_color(tinted.scene, 0, ZT_COLORING_TINT, (uint8_t[3]){255, 0, 255}, NULL),
        ZT_OK);
    expect_same_colors(&tinted, &red_blue);
    assert_int_equal(zt_scene_set_color(tinted.scene, 0, ZT_COLORING_NONE, NULL, NULL), ZT_OK);
    expect_same_colors(&tinted, &plain);
    release_world(&tinted);
    release_world(&plain);
    release_world(&red_blue);
}

/* ---- The callback ---- */

/* cmocka's assertions work only on the main thread, so this counts. */
typedef struct witness {
    const picture *p;
    const attributes *a;
    atomic_int compared, wrong;
} witness;

/* Checks each fragment that is the one at its pixel's centre against the images, and then gives it
 * a colour that depends on all that it was told. */
static void compare_and_shade(void *context, const zt_fragments *f) {
    witness *w = context;
    w->wrong += f->count < 1 || f->thread < 0 || f->thread >= 3;
    for (int i = 0; i < f->count; i++) {
        const int at = f->y[i] * SIZE + f->x[i];
        const bool central =
            w->p->instances[at] == f->instances[i] && w->p->ids[at] == f->triangles[i];
        w->compared += central;
        for (int k = 0; k < 3; k++) {
            w->wrong += central && (f->barycentrics[k][i] != w->p->barycentrics[at][k] ||
                                    f->normals[k][i] != w->p->normals[at][k] ||
                                    f->positions[k][i] != w->a->positions[at][k] ||
                                    f->uvs[k % 2][i] != w->a->uvs[at][k % 2]);
            f->colors[k][i] = f->colors[k][i] * f->barycentrics[k][i] + 0.3f * f->normals[k][i];
        }
        f->colors[3][i] *= 0.9f;
    }
}

static void the_callback_and_the_images_agree_in_every_setting(void **state) {
    (void)state;
    static attributes first, other;
    for (uint64_t seed = 0, compared = 0; seed < 12; seed++) {
        world w = sized_random_world(seed);
        w.frame.samples = seed % 2 ? 4 : 1;
        (void)zt_scene_set_color(w.scene, 0, (zt_coloring)(seed % 3), (uint8_t[3]){90, 200, 30},
                                 NULL);
        picture lit = draw_colors(&w, NULL);
        const zt_renderer_desc plain = {.isa = ZT_ISA_SCALAR, .threads = 1};
        draw_attributes(&w, plain, &first);
        witness seen = {.p = &lit, .a = &first};
        w.frame.shader = (zt_fragment_shader){compare_and_shade, &seen};
        picture expected = draw_colors(&w, &plain);
        assert_true(w.frame.samples > 1 || (size_t)seen.compared >= covered_pixels(&lit));
        prepare_world(&w);
        for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++) {
            if (!zt_isa_available(isa))
                continue;
            const zt_renderer_desc desc = {.isa = isa, .threads = 3, .tile_size = 16 << isa % 4};
            picture p = draw_colors(&w, &desc);
            assert_true(same_pictures(&expected, &p));
            draw_attributes(&w, desc, &other);
            assert_memory_equal(&first, &other, sizeof first);
            release_picture(&p);
        }
        assert_int_equal(seen.wrong, 0);
        compared += (uint64_t)seen.compared;
        assert_true(seed < 11 || compared > 10000);
        release_picture(&lit);
        release_picture(&expected);
        release_world(&w);
    }
}

static void paint_yellow(void *context, const zt_fragments *fragments) {
    for (int i = 0; i < fragments->count; i++) {
        fragments->colors[0][i] = fragments->colors[1][i] = 7; /* too bright, and so held to 1 */
        fragments->colors[2][i] = NAN;
        fragments->colors[3][i] = *(const float *)context;
    }
}

static void the_callbacks_colours_are_antialiased_and_blended(void **state) {
    (void)state;
    float alpha = 0.25f;
    const zt_material solid = {0}, glassy = {.alpha_mode = ZT_ALPHA_BLEND};
    world w = flat_world(SIZE, SIZE);
    add_card(&w, &solid, 0, 0, 10.5, SIZE, 5);
    add_card(&w, &glassy, 20, 0, 30, SIZE, 5);
    w.frame.samples = 4;
    w.frame.shader = (zt_fragment_shader){paint_yellow, &alpha};
    picture p = draw_colors(&w, NULL);
    assert_memory_equal(p.color[5], ((uint8_t[4]){255, 255, 0, 255}), 4);
    assert_memory_equal(p.color[10], ((uint8_t[4]){255, 255, 0, 128}), 4);
    assert_memory_equal(p.color[25], ((uint8_t[4]){255, 255, 0, 64}), 4);
    release_picture(&p);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_images_hold_the_surface_under_each_centre),
        cmocka_unit_test(positions_lie_on_their_pixels_rays_in_perspective),
        cmocka_unit_test(a_replaced_colour_keeps_only_the_holes),
        cmocka_unit_test(a_tint_multiplies_every_colour_until_it_is_taken_off),
        cmocka_unit_test(the_callback_and_the_images_agree_in_every_setting),
        cmocka_unit_test(the_callbacks_colours_are_antialiased_and_blended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
