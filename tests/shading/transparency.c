/* Cut-outs and blended materials. */
#include "tests/shading/light.h"

#include "render/renderer.h"

static void cut_outs_hold_in_ids_and_color(void **state) {
    (void)state;
    static const uint8_t pixels[2][4] = {{255, 0, 0, 0}, {255, 0, 0, 255}};
    const zt_texture_desc ramp = {*pixels, 2, 1, .wrap_u = ZT_WRAP_CLAMP, .wrap_v = ZT_WRAP_CLAMP};
    const float cutoffs[] = {0, 0.2f, 1};
    zt_texture *texture;
    assert_int_equal(zt_texture_create(&ramp, &texture, NULL), ZT_OK);
    for (size_t n = 0; n < COUNT_OF(cutoffs); n++) {
        const zt_material leaf = {
            .texture = texture, .alpha_mode = ZT_ALPHA_CUTOUT, .alpha_cutoff = cutoffs[n]};
        const zt_material wall = {.base_color = {0, 0, 1, 0}};
        world w = flat_world(200, 37);
        add_card(&w, &leaf, 0, 0, 200, 37, 1);
        add_card(&w, &wall, 0, 0, 200, 37, 2);
        picture p = draw_colors(&w, NULL);
        const double edge = 50 + 100 * (cutoffs[n] > 0 ? cutoffs[n] : 0.5);
        for (int i = 0; i < 200 * 37; i++) {
            const bool hole = i % 200 + 0.5 < edge;
            assert_int_equal(p.instances[i], hole);
            assert_near(albedo_of(p.sample_colors[i][0], 0), !hole, 1e-4);
            assert_int_equal(p.color[i][3], 255);
        }
        release_picture(&p);
        release_world(&w);
    }
    zt_texture_destroy(texture);
}

/* Column x lies behind the panes whose bits are set in x. They are added in no order of depth. */
static void layers_composite_from_near_to_far(void **state) {
    (void)state;
    const zt_material panes[4] = {{{1, 0, 0, 0.3f}, .alpha_mode = ZT_ALPHA_BLEND},
                                  {{0, 1, 0.2f, 0.6f}, .alpha_mode = ZT_ALPHA_BLEND},
                                  {{0.1f, 0.1f, 0.9f, 1}, .alpha_mode = ZT_ALPHA_OPAQUE},
                                  {{1, 1, 0, 0.5f}, .alpha_mode = ZT_ALPHA_BLEND}};
    world w = flat_world(16, 1);
    for (int n = 0; n < 16 * 4; n++) {
        const int x = n / 4, pane = (3 * n + x) % 4;
        if (x >> pane & 1)
            add_card(&w, &panes[pane], x, 0, x + 1, 1, 1 + pane);
    }
    for (int samples = 1; samples <= 8; samples += samples == 1 ? 3 : 4) {
        w.frame.samples = samples;
        picture p = draw_colors(&w, NULL);
        for (int i = samples; i < 16 * samples; i++)
            for (int c = 0; c < 3; c++) {
                double sum = 0, alpha = 0;
                for (int pane = 0; pane < 4; pane++) {
                    const double share =
                        (i / samples >> pane & 1) * (1 - alpha) * panes[pane].base_color[3];
                    sum += share * panes[pane].base_color[c];
                    alpha += share;
                }
                assert_near(albedo_of(p.sample_colors[i][c], c), sum / alpha, 1e-4);
                assert_near(p.sample_colors[i][3] / 65535.0, alpha, 1e-4);
            }
        release_picture(&p);
    }
    release_world(&w);
}

static void any_number_of_layers_is_blended(void **state) {
    (void)state;
    enum { LAYERS = 200 };
    const zt_material mist = {.base_color = {1, 1, 1, 0.02f}, .alpha_mode = ZT_ALPHA_BLEND};
    world w = flat_world(LAYERS, 1);
    for (int layer = 0; layer < LAYERS; layer++)
        add_card(&w, &mist, layer, 0, LAYERS, 1, 1);
    picture p = draw_colors(&w, NULL);
    for (int x = 0; x < LAYERS; x++) {
        assert_near(p.sample_colors[x][3] / 65535.0, 1 - pow(0.98, x + 1), 2e-4);
        assert_int_equal(p.instances[x], 0);
    }
    release_picture(&p);
    release_world(&w);
}

static void a_wall_shows_through_any_number_of_clear_layers(void **state) {
    (void)state;
    const zt_material glass = {.base_color = {1, 1, 1, 0}, .alpha_mode = ZT_ALPHA_BLEND};
    const zt_material wall = {.base_color = {1, 0, 0, 1}};
    world w = flat_world(150, 140);
    add_card(&w, &wall, 0, 0, 150, 140, 300);
    picture bare = draw_colors(&w, NULL);
    for (int layer = 1; layer < 100; layer++)
        add_card(&w, &glass, 0, 0, 150, 140, layer);
    picture glazed = draw_colors(&w, NULL);
    assert_memory_equal(glazed.color, bare.color, 150 * 140 * sizeof *bare.color);
    assert_int_equal(glazed.instances[0], 1);
    release_picture(&bare);
    release_picture(&glazed);
    release_world(&w);
}

/* A list of two fragments is plain depth peeling. */
static void colors_do_not_depend_on_the_size_of_the_layer_list(void **state) {
    (void)state;
    enum { WIDTH = 70, HEIGHT = 40, CARDS = 60 };
    static zt_material materials[CARDS];
    static uint16_t expected[HEIGHT][WIDTH][4][4], found[HEIGHT][WIDTH][4][4];
    uint64_t seed = 1;
    world w = flat_world(WIDTH, HEIGHT);
    for (int i = 0; i < CARDS; i++) {
        for (int c = 0; c < 3; c++)
            materials[i].base_color[c] = (float)random_between(&seed, 0.1, 1);
        materials[i].base_color[3] =
            i % 10 ? (float)random_between(&seed, 0, 0.7) : (float)(i % 20 == 0);
        materials[i].alpha_mode = i % 29 ? ZT_ALPHA_BLEND : ZT_ALPHA_OPAQUE;
        const double x = random_between(&seed, -20, WIDTH), y = random_between(&seed, -20, HEIGHT);
        const double size = i % 10 && i % 29 ? 70 : 9;
        add_card(&w, &materials[i], x - size, y - size, x + size, y + size,
                 floor(random_between(&seed, 1, 30)));
    }
    w.frame.samples = 4;
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    const int capacities[] = {renderer->layer_capacity, 20000, 1500};
    for (w.frame.method = 0; w.frame.method < ZT_METHOD_COUNT; w.frame.method++)
        for (size_t i = 0; i < COUNT_OF(capacities) + (w.frame.method == ZT_METHOD_ZBUFFER); i++) {
            renderer->layer_capacity = i < COUNT_OF(capacities) ? capacities[i] : 2;
            const zt_images images = {.sample_colors.pixels = i ? found : expected};
            assert_int_equal(zt_render(renderer, w.scene, &w.frame, &images, NULL), ZT_OK);
            if (i)
                assert_memory_equal(found, expected, sizeof found);
        }
    zt_renderer_destroy(renderer);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_outs_hold_in_ids_and_color),
        cmocka_unit_test(layers_composite_from_near_to_far),
        cmocka_unit_test(any_number_of_layers_is_blended),
        cmocka_unit_test(a_wall_shows_through_any_number_of_clear_layers),
        cmocka_unit_test(colors_do_not_depend_on_the_size_of_the_layer_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
