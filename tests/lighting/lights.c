/* The choice of lighting: studio, world or none. */
#include "tests/lighting/yard.h"

static const zt_vector face_centres[6] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                          {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

static world cube_of(const zt_material *material) {
    world w = flat_world(64, 64);
    push_box(&w, (zt_vector){-1, -1, -1}, (zt_vector){2, 2, 2});
    add_instance(&w, pop_mesh(&w, 0, material), NULL);
    return w;
}

/* The most that a channel of a face's centre changes among views from all round. */
static int greatest_change(world *w) {
    int least[6][3], most[6][3] = {0}, change = 0;
    memset(least, 0x7F, sizeof least);
    for (int view = 0; view < 16; view++) {
        const zt_vector eye = {view & 1 ? 4 : -3, view & 2 ? 5 : -2.5, view & 4 ? 3.5 : -6};
        look_at(w, (zt_view_desc){.eye = {eye.x, eye.y, eye.z},
                                  .up = {view % 3, 1, 0.1},
                                  .ortho_height = view & 8 ? 4 : 0});
        picture p = draw_colors(w, NULL);
        for (int face = 0; face < 6; face++)
            for (int c = 0; c < 3 && zt_dot(face_centres[face], eye) > 0; c++) {
                const int code = p.color[pixel_of(w, face_centres[face])][c];
                least[face][c] = code < least[face][c] ? code : least[face][c];
                most[face][c] = code > most[face][c] ? code : most[face][c];
                change = (int)fmax(change, most[face][c] - least[face][c]);
            }
        release_picture(&p);
    }
    return change;
}

static void under_world_lighting_all_views_agree(void **state) {
    (void)state;
    const zt_material velvet = {.base_color = {0.4f, 0.1f, 0.1f, 1}, .sheen.factor = {1, 1, 1}};
    for (int with_sheen = 0; with_sheen < 2; with_sheen++) {
        world w = cube_of(with_sheen ? &velvet : &grey);
        assert_true(greatest_change(&w) > 30);
        w.frame.lighting = ZT_LIGHTING_WORLD;
        assert_in_range(greatest_change(&w), 0, 1);
        memcpy(w.frame.sun, (const double[3]){0.5, 1, 0.7}, sizeof w.frame.sun);
        assert_in_range(greatest_change(&w), 0, 1);
        release_world(&w);
    }
}

static int brightness_of(world *w, int face) {
    const zt_vector eye = zt_add(zt_scale(face_centres[face], 5), (zt_vector){0.1, 0.2, 0.3});
    look_at(w, (zt_view_desc){.eye = {eye.x, eye.y, eye.z}});
    picture p = draw_colors(w, NULL);
    const int code = p.color[pixel_of(w, face_centres[face])][1];
    release_picture(&p);
    return code;
}

static void world_lighting_comes_from_the_sky_and_leaves_no_side_black(void **state) {
    (void)state;
    world w = cube_of(&grey);
    w.frame.lighting = ZT_LIGHTING_WORLD;
    const int top = brightness_of(&w, 1);
    for (int up = 0; up < 6; up++) {
        const zt_vector sky = zt_scale(face_centres[up], 3);
        memcpy(w.frame.up, (const double[3]){sky.x, sky.y, sky.z}, sizeof w.frame.up);
        assert_in_range(brightness_of(&w, up), top - 1, top + 1);
        assert_in_range(brightness_of(&w, (up + 3) % 6), 70, top - 40);
        for (int face = 0; face < 6; face++)
            assert_true(brightness_of(&w, face) >= 70);
    }
    release_world(&w);
}

/* A row of 256 pixels, of which each channel takes every code once. */
static void fill_codes(uint8_t codes[256][4], bool with_alpha) {
    for (int i = 0; i < 256; i++)
        for (int c = 0; c < 4; c++)
            codes[i][c] = c < 3 || with_alpha ? (uint8_t)(i + 85 * c) : 255;
}

static void check_unlit_row(world *w, uint8_t codes[256][4]) {
    w->frame.lighting = ZT_LIGHTING_NONE;
    for (w->frame.samples = 0; w->frame.samples <= 8; w->frame.samples += 4) {
        picture p = draw_colors(w, NULL);
        for (int i = 0; i < 256; i++)
            assert_memory_equal(p.color[i], codes[i], 3);
        release_picture(&p);
    }
    release_world(w);
}

static void without_lighting_vertex_colours_keep_their_bytes(void **state) {
    (void)state;
    uint8_t codes[256][4], corner_codes[256][3][4];
    float positions[256][3][3];
    fill_codes(codes, false);
    for (int i = 0; i < 256; i++) {
        /* Each triangle slopes, and is nearer than the one before, which it overlaps. */
        const float x = (float)i, z = 1000 - 3 * x;
        memcpy(positions[i], (const float[3][3]){{x, -9, z}, {x, 9, z + 1}, {x + 9, 0, z}},
               sizeof *positions);
        for (int k = 0; k < 3; k++)
            memcpy(corner_codes[i][k], codes[i], 4);
    }
    world w = flat_world(256, 1);
    const zt_mesh_desc desc = {
        .positions = positions, .vertex_count = 3 * 256, .colors.values = corner_codes};
    add_instance(&w, borrow_mesh(&w, desc), NULL);
    check_unlit_row(&w, codes);
}

static void without_lighting_texels_keep_their_bytes(void **state) {
    (void)state;
    for (int with_alpha = 0; with_alpha < 2; with_alpha++) {
        uint8_t codes[256][4];
        fill_codes(codes, with_alpha);
        zt_texture *texture;
        const zt_texture_desc desc = {.pixels = *codes, .width = 256, .height = 1};
        assert_int_equal(zt_texture_create(&desc, &texture, NULL), ZT_OK);
        const zt_material material = {.texture = texture};
        world w = flat_world(256, 1);
        add_card(&w, &material, 0, 0, 256, 256, 1);
        check_unlit_row(&w, codes);
        zt_texture_destroy(texture);
    }
}

static void bad_lighting_is_refused_by_name(void **state) {
    (void)state;
    const struct {
        zt_frame_desc frame;
        const char *word;
    } cases[] = {{{.lighting = (zt_lighting)3}, "lighting"},
                 {{.lighting = (zt_lighting)-1}, "lighting"},
                 {{.sun = {0, NAN, 1}}, "sun"},
                 {{.sun = {INFINITY}}, "sun"},
                 {{.up = {0, 0, NAN}}, "up"}};
    world w = cube_of(NULL);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        zt_frame_desc frame = cases[n].frame;
        frame.camera = w.frame.camera;
        zt_error error;
        assert_int_equal(zt_render(renderer, w.scene, &frame, NULL, &error), ZT_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, cases[n].word));
    }
    zt_renderer_destroy(renderer);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_world_lighting_all_views_agree),
        cmocka_unit_test(world_lighting_comes_from_the_sky_and_leaves_no_side_black),
        cmocka_unit_test(without_lighting_vertex_colours_keep_their_bytes),
        cmocka_unit_test(without_lighting_texels_keep_their_bytes),
        cmocka_unit_test(bad_lighting_is_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
