/* What holds for every ray: no cracks, true depths, the tie rule, and the tile's own conditions. */
#include "tests/raycast/rays.h"

#include "methods/raycast/raycast.h"
#include "render/renderer.h"
#include "scene/camera.h"

static picture image;

/* `cells` squared quads of a `size`, about the z axis at a `depth`, with diagonals both ways. */
static zt_mesh *make_grid(world *w, int cells, float size, float depth) {
    static const int corners[2][6] = {{0, 1, 3, 0, 3, 2}, {0, 1, 2, 1, 3, 2}};
    for (int cell = 0; cell < cells * cells; cell++)
        for (int k = 0; k < 6; k++) {
            const int corner = corners[random_below(&(uint64_t){(uint64_t)cell}, 2)][k];
            const int x = cell % cells + corner % 2, y = cell / cells + corner / 2;
            push_corner(w, (zt_vector){(x - 0.5 * cells) * size, (y - 0.5 * cells) * size, depth});
        }
    return pop_mesh(w, 0, NULL);
}

static void no_ray_leaves_a_closed_surface(void **state) {
    (void)state;
    const size_t sizes[] = {8, 200, 5000, 200000};
    for (size_t i = 0; i < 4; i++) {
        uint64_t seed = i;
        world w = ray_world(1);
        add_instance(&w, add_surface(&w, sizes[i], seed), NULL);
        prepare_world(&w);
        for (int view = 0; view < 20; view++) {
            zt_view_desc desc = {.fov_degrees = 1 + 8.5 * view};
            for (int k = 0; k < 3; k++) {
                desc.eye[k] = random_between(&seed, -0.05, 0.05);
                desc.target[k] = random_between(&seed, -1, 1);
            }
            look_at(&w, desc);
            w.frame.cull = view % 2 ? ZT_CULL_FRONT : ZT_CULL_NONE;
            w.frame.camera.distortion.k1 = view % 3 ? 0 : 0.2;
            redraw(&image, &w, NULL);
            assert_int_equal(covered_pixels(&image), PIXELS);
        }
        release_world(&w);
    }
}

static void walls_read_their_depth_exactly(void **state) {
    (void)state;
    for (int depth = 1; depth <= 4; depth++) {
        world w = ray_world(93.7);
        add_instance(
            &w, make_grid(&w, depth == 2 ? 100 : 3, depth == 2 ? 0.05f : 1e3f, (float)depth), NULL);
        w.frame.camera.projection = depth % 2 ? ZT_ORTHOGRAPHIC : ZT_PERSPECTIVE;
        redraw(&image, &w, NULL);
        for (size_t i = 0; i < PIXELS; i++)
            assert_true(image.depth[i] == (float)depth);
        release_world(&w);
    }
}

static void a_vast_floor_keeps_its_depth(void **state) {
    (void)state;
    world w = ray_world(64);
    add_instance(&w, make_grid(&w, 1, 2e6f, 0), NULL);
    look_at(&w, (zt_view_desc){.eye = {3, 2, 1.5}, .target = {0, 0, 1}, .up = {0.1, 0, 1}});
    redraw(&image, &w, NULL);
    const zt_camera *camera = &w.frame.camera;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double rise = camera->pose[2] * (x + 0.5 - camera->cx) / camera->fx +
                                camera->pose[6] * (y + 0.5 - camera->cy) / camera->fy +
                                camera->pose[10];
            const float depth = image.depth[y * WIDTH + x];
            if (fabs(rise) > 0.002)
                assert_true(rise > 0 ? depth == 0 : fabs(depth * rise / -1.5 - 1) < 1e-4);
        }
    release_world(&w);
}

static void ties_go_to_the_lower_instance_and_triangle(void **state) {
    (void)state;
    world w = ray_world(200);
    for (int i = 0; i < 100; i++)
        push_triangle(&w, (zt_vector){-9, -9, 2}, (zt_vector){9, -9, 3}, (zt_vector){0, 9, 4});
    zt_mesh *mesh = pop_mesh(&w, 0, NULL);
    add_instance(&w, mesh, (double[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1});
    for (int i = 0; i < 40; i++)
        add_instance(&w, mesh, NULL);
    redraw(&image, &w, NULL);
    for (size_t i = 0; i < PIXELS; i++)
        assert_true(image.instances[i] == 1 && image.ids[i] == 0);
    release_world(&w);
}

static void unprepared_meshes_may_change_between_frames(void **state) {
    (void)state;
    world w = ray_world(100);
    add_instance(&w, make_grid(&w, 1, 10, 2), NULL);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    const float drawn[] = {2, 4, 4, 1};
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            prepare_world(&w);
        for (int k = 0; k < 6; k++)
            ((float *)w.positions[0])[3 * k + 2] = i < 2 ? drawn[i] : 1;
        w.frame.stream = i == 3;
        picture p = draw(renderer, &w, false);
        assert_true(p.depth[0] == drawn[i]);
        release_picture(&p);
    }
    zt_renderer_destroy(renderer);
    release_world(&w);
}

enum { TILE = 48 };

static _Alignas(64) int64_t samples[ZT_TILE_SAMPLES], scalar_samples[ZT_TILE_SAMPLES];

/* Draws the tile at the middle of ray_frame(64) on every instruction set, and returns how many
 * samples were hit. */
static int draw_tile(const world *w, zt_tile tile) {
    zt_frame_desc frame = ray_frame(64);
    assert_int_equal(zt_camera_check(&frame.camera, &frame.camera, NULL), ZT_OK);
    const zt_frame_constants constants = zt_make_frame_constants(w->scene, &frame);
    tile.samples = samples;
    tile.x = (WIDTH - TILE) / 2;
    tile.y = (HEIGHT - TILE) / 2;
    tile.region = (zt_rectangle){0, 0, TILE, TILE};
    for (int isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++) {
        if (!zt_isa_available((zt_isa)isa))
            continue;
        zt_renderer *renderer = make_renderer((zt_renderer_desc){.isa = (zt_isa)isa});
        assert_int_equal(zt_raycaster_begin(renderer->raycaster, w->scene, &frame, &constants,
                                            zt_range_from(w->scene, 0), NULL, NULL),
                         ZT_OK);
        memset(samples, 0, sizeof samples);
        zt_raycaster_draw(renderer->raycaster, &tile);
        zt_renderer_destroy(renderer);
        if (isa == ZT_ISA_SCALAR)
            memcpy(scalar_samples, samples, sizeof samples);
        assert_memory_equal(samples, scalar_samples, sizeof samples);
    }
    int hit = 0;
    for (int i = 0; i < ZT_TILE_SAMPLES; i++)
        hit += samples[i] != 0;
    return hit;
}

/* The same triangles, of a material. Their uvs are x and y. */
static zt_mesh *with_material(world *w, const zt_mesh *plain, const zt_material *material) {
    zt_mesh_desc desc = *zt_mesh_describe(plain);
    desc.uvs = (zt_attribute){.values = desc.positions, .stride = desc.position_stride};
    desc.materials = material;
    desc.material_count = 1;
    return borrow_mesh(w, desc);
}

/* With no offset, rays pass exactly through the grids' vertices and along their edges. */
static void a_ray_on_an_edge_or_vertex_hits_exactly_once(void **state) {
    (void)state;
    for (int cell = 1; cell <= 16; cell *= 4) {
        world w = ray_world(64);
        const zt_mesh *grid = make_grid(&w, 32 / cell, (float)cell / 64, 1);
        const zt_material veil = {.base_color = {1, 1, 1, 0.5f}, .alpha_mode = ZT_ALPHA_BLEND};
        zt_mesh *veiled = with_material(&w, grid, &veil);
        add_instance(&w, veiled, NULL);
        assert_int_equal(draw_tile(&w, (zt_tile){0}), 32 * 32);
        assert_true(samples[8 * ZT_TILE_STRIDE + 8] && !samples[40 * ZT_TILE_STRIDE + 39]);

        /* A second hit would make a pixel more opaque than the veil is. */
        static uint8_t color[PIXELS][4];
        w.frame.camera.cx = 32.5;
        w.frame.camera.cy = 32.5;
        zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
        assert_int_equal(
            zt_render(renderer, w.scene, &w.frame, &(zt_images){.color.pixels = color}, NULL),
            ZT_OK);
        int veiled_pixels = 0;
        for (size_t i = 0; i < PIXELS; i++)
            veiled_pixels += color[i][3] == 127 || color[i][3] == 128;
        assert_int_equal(veiled_pixels, 32 * 32);
        zt_renderer_destroy(renderer);
        release_world(&w);
    }
}

static void rays_follow_the_sample_offset(void **state) {
    (void)state;
    world w = ray_world(64);
    add_instance(&w, make_grid(&w, 1, 0.5f / 64, 1), NULL); /* a quarter pixel to each side */
    assert_int_equal(draw_tile(&w, (zt_tile){.offset_x = 32, .offset_y = 224}), 1);
    assert_true(samples[23 * ZT_TILE_STRIDE + 24]);
    assert_int_equal(draw_tile(&w, (zt_tile){.offset_x = 32, .offset_y = 128}), 0);
    release_world(&w);
}

static void cut_outs_show_what_is_behind(void **state) {
    (void)state;
    /* A texel to a pixel, and a hole in every other column. */
    uint8_t stripes[64][4] = {0};
    for (int x = 0; x < 64; x += 2)
        stripes[x][3] = 255;
    zt_texture *texture;
    assert_int_equal(
        zt_texture_create(&(zt_texture_desc){.pixels = *stripes, .width = 64, .height = 1},
                          &texture, NULL),
        ZT_OK);
    const zt_material leaf = {.texture = texture, .alpha_mode = ZT_ALPHA_CUTOUT};
    for (int cells = 1; cells <= 32; cells *= 32) {
        world w = ray_world(64);
        add_instance(&w, with_material(&w, make_grid(&w, cells, 0.5f / (float)cells, 1), &leaf),
                     NULL);
        add_instance(&w, make_grid(&w, 1, 0.5f, 2), NULL);
        w.frame.camera.cx = w.frame.camera.cy = 32;
        redraw(&image, &w, NULL);
        assert_int_equal(covered_pixels(&image), 16 * 32 + 8 * 16);
        release_world(&w);
    }
    zt_texture_destroy(texture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ray_leaves_a_closed_surface),
        cmocka_unit_test(walls_read_their_depth_exactly),
        cmocka_unit_test(a_vast_floor_keeps_its_depth),
        cmocka_unit_test(ties_go_to_the_lower_instance_and_triangle),
        cmocka_unit_test(unprepared_meshes_may_change_between_frames),
        cmocka_unit_test(a_ray_on_an_edge_or_vertex_hits_exactly_once),
        cmocka_unit_test(rays_follow_the_sample_offset),
        cmocka_unit_test(cut_outs_show_what_is_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
