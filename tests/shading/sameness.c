/* The same bytes however a scene is drawn, and safety whatever its arrays hold. */
#include "tests/shading/light.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PARTS = 6, TRIANGLES = 150, CORNERS = 3 * TRIANGLES, WIDTH = 139, HEIGHT = 75 };
enum { POSITIONS, NORMALS, UVS, COLORS, INDICES, OWN_INDICES, MATERIALS, ARRAYS };

/* Every array ends at a page that cannot be read. */
typedef struct clutter {
    char *pages;
    size_t room;
    zt_texture *textures[2];
    zt_material materials[5];
    zt_mesh_desc parts[PARTS];
} clutter;

static void *guarded(const clutter *c, int part, int array, size_t bytes) {
    return c->pages + (size_t)(2 * (part * ARRAYS + array) + 1) * c->room - bytes;
}

static float *random_floats(float *values, size_t count, double reach, bool wild, uint64_t *seed) {
    static const float odd[] = {NAN, -NAN, INFINITY, -INFINITY, 0, 3e38f, -1e-40f, 1e20f};
    for (size_t i = 0; i < count; i++) {
        const size_t pick = (size_t)random_between(seed, 0, 80);
        values[i] =
            wild && pick < COUNT_OF(odd) ? odd[pick] : (float)random_between(seed, -reach, reach);
    }
    return values;
}

static uint8_t *random_bytes(uint8_t *bytes, size_t count, uint64_t *seed) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_between(seed, 0, 256);
    return bytes;
}

static zt_mesh_desc make_part(const clutter *c, int part, bool wild, uint64_t *seed) {
    float *positions = guarded(c, part, POSITIONS, 12 * CORNERS);
    uint16_t *indices = guarded(c, part, INDICES, 2 * CORNERS);
    uint32_t *own_indices = guarded(c, part, OWN_INDICES, 4 * CORNERS);
    uint32_t *triangle_materials = guarded(c, part, MATERIALS, 4 * TRIANGLES);
    random_floats(positions, 3 * CORNERS, 0.05 + 0.06 * part, wild, seed);
    for (int t = 0; t < TRIANGLES; t++) {
        float centre[3];
        random_floats(centre, 3, 1.3, false, seed);
        for (int k = 0; k < 9; k++)
            positions[9 * t + k] += centre[k % 3];
        triangle_materials[t] = (uint32_t)random_between(seed, 0, 5);
    }
    for (int i = 0; i < CORNERS; i++)
        own_indices[i] = indices[i] = (uint16_t)(CORNERS - 1 - i);
    const size_t colors = part % 3 == ZT_PER_TRIANGLE ? 4 * TRIANGLES : 4 * CORNERS;
    float *normals =
        random_floats(guarded(c, part, NORMALS, 12 * CORNERS), 3 * CORNERS, 1, wild, seed);
    float *uvs =
        random_floats(guarded(c, part, UVS, 8 * CORNERS), 2 * CORNERS, 0.3 * part, wild, seed);
    return (zt_mesh_desc){
        .positions = positions,
        .vertex_count = CORNERS,
        .indices = part % 2 ? indices : NULL,
        .index_type = ZT_INDEX_UINT16,
        .triangle_count = TRIANGLES,
        .normals = {part ? normals : NULL, 0, ZT_PER_CORNER, part > 2 ? own_indices : NULL,
                    CORNERS},
        .colors = {.values = part == 4
                                 ? NULL
                                 : random_bytes(guarded(c, part, COLORS, colors), colors, seed),
                   .rate = (zt_rate)(part % 3)},
        .uvs.values = part == 1 ? NULL : uvs,
        .materials = c->materials,
        .material_count = part ? 5 : 0,
        .triangle_materials = part ? triangle_materials : NULL};
}

static void make_clutter(clutter *c, bool blends, bool wild) {
    uint64_t seed = 7;
    uint8_t pixels[4 * 33 * 20];
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    c->room = (12 * CORNERS / page + 1) * page;
    c->pages =
        mmap(NULL, 2 * PARTS * ARRAYS * c->room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < (size_t)PARTS * ARRAYS; i++)
        assert_int_equal(mprotect(c->pages + 2 * i * c->room, c->room, PROT_READ | PROT_WRITE), 0);
    for (int i = 0; i < 2; i++) {
        const zt_texture_desc desc = {random_bytes(pixels, sizeof pixels, &seed),
                                      33 >> i,
                                      20,
                                      0,
                                      (zt_wrap)i,
                                      ZT_WRAP_MIRROR,
                                      (zt_filter)i};
        assert_int_equal(zt_texture_create(&desc, &c->textures[i], NULL), ZT_OK);
    }
    const zt_alpha_mode glass = blends ? ZT_ALPHA_BLEND : ZT_ALPHA_OPAQUE;
    const zt_material materials[5] = {
        {{0.9f, wild ? NAN : 0.5f, 0.1f, 0.4f}, .alpha_mode = glass},
        {{0}, .texture = c->textures[0], .alpha_mode = ZT_ALPHA_OPAQUE},
        {{0}, .texture = c->textures[0], .alpha_mode = ZT_ALPHA_CUTOUT, .alpha_cutoff = 0.2f},
        {{0}, .texture = c->textures[1], .alpha_mode = glass},
        {{0.2f, wild ? INFINITY : 0.3f, 1, 1}, .alpha_mode = ZT_ALPHA_OPAQUE}};
    memcpy(c->materials, materials, sizeof materials);
    if (blends) {
        c->materials[0].unlit = true;
        c->materials[1].emission = (zt_material_term){{3, wild ? NAN : 1, 0}, c->textures[1]};
        c->materials[2].transmission = (zt_material_term){{0.7f}, c->textures[0]};
        c->materials[4].specular = (zt_material_term){{0.5f, wild ? -INFINITY : 0}, c->textures[0]};
        c->materials[4].sheen = (zt_material_term){.factor = {0, 1, wild ? INFINITY : 1}};
    }
    for (int part = 0; part < PARTS; part++)
        c->parts[part] = make_part(c, part, wild, &seed);
}

static void clutter_free(clutter *c) {
    zt_texture_destroy(c->textures[0]);
    zt_texture_destroy(c->textures[1]);
    munmap(c->pages, 2 * PARTS * ARRAYS * c->room);
}

static world world_of(const clutter *c, int first, int end, int samples) {
    world w = flat_world(WIDTH, HEIGHT);
    look_at(&w, (zt_view_desc){.eye = {1, 1, 3}});
    w.frame.samples = samples;
    memcpy(w.frame.background, (const uint8_t[4]){20, 40, 90, 130}, 4);
    for (int part = first; part < end; part++)
        add_instance(&w, borrow_mesh(&w, c->parts[part]), NULL);
    return w;
}

static void assert_same_everywhere(const world *w) {
    const size_t pixels = (size_t)WIDTH * HEIGHT;
    const zt_renderer_desc plain = {.isa = ZT_ISA_SCALAR, .threads = 1, .tile_size = 128};
    picture first = draw_colors(w, &plain);
    for (size_t i = 0; i < pixels; i++) {
        const float *n = first.normals[i], *b = first.barycentrics[i];
        assert_true(isfinite(n[0] + n[1] + n[2]));
        assert_near(b[0] + b[1] + b[2], first.ids[i] >= 0, 1e-6);
    }
    assert_true(covered_pixels(&first) > pixels / 5);
    for (zt_isa isa = ZT_ISA_AUTO; isa < ZT_ISA_COUNT; isa++) {
        if (!zt_isa_available(isa))
            continue;
        const zt_renderer_desc varied = {
            .isa = isa, .threads = 1 + (int)isa % 3, .tile_size = 128 >> isa % 4};
        picture p = draw_colors(w, &varied);
        assert_true(same_pictures(&p, &first));
        assert_memory_equal(p.sample_colors, first.sample_colors,
                            8 * pixels * (size_t)w->frame.samples);
        release_picture(&p);
    }
    release_picture(&first);
}

static void add_sun(world *w, zt_lighting lighting) {
    w->frame.lighting = lighting;
    memcpy(w->frame.sun, (const double[3]){-1, 2, 1.5}, sizeof w->frame.sun);
}

static void instruction_sets_threads_and_tiles_agree(void **state) {
    (void)state;
    static const int samples[] = {1, 4, 8, 4};
    for (size_t n = 0; n < COUNT_OF(samples); n++) {
        clutter c;
        make_clutter(&c, n == 3, false);
        world w = world_of(&c, 0, PARTS, samples[n]);
        assert_same_everywhere(&w);
        add_sun(&w, (zt_lighting)(n % 3));
        assert_same_everywhere(&w);
        release_world(&w);
        clutter_free(&c);
    }
}

static void any_floats_and_stale_indices_are_safe(void **state) {
    (void)state;
    clutter c;
    make_clutter(&c, true, true);
    world w = world_of(&c, 0, PARTS, 1);
    for (int part = 0; part < PARTS; part++)
        for (int i = 0; i < TRIANGLES; i += 7) {
            ((uint16_t *)guarded(&c, part, INDICES, 2 * CORNERS))[3 * i] = UINT16_MAX;
            ((uint32_t *)guarded(&c, part, OWN_INDICES, 4 * CORNERS))[3 * i + 1] = UINT32_MAX;
            ((uint32_t *)guarded(&c, part, MATERIALS, 4 * TRIANGLES))[i] = 1U << 31;
        }
    assert_same_everywhere(&w);
    add_sun(&w, ZT_LIGHTING_WORLD);
    assert_same_everywhere(&w);
    release_world(&w);
    clutter_free(&c);
}

static void separate_scenes_composite_into_the_whole(void **state) {
    (void)state;
    clutter c;
    picture pictures[3];
    const int ranges[3][2] = {{0, 2}, {2, PARTS}, {0, PARTS}};
    make_clutter(&c, false, false);
    for (int n = 0; n < 3; n++) {
        world w = world_of(&c, ranges[n][0], ranges[n][1], 4);
        pictures[n] = draw_colors(&w, NULL);
        release_world(&w);
    }
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
        const picture *nearer = &pictures[pictures[1].sample_keys[i] > pictures[0].sample_keys[i]];
        assert_memory_equal(nearer->sample_colors[i], pictures[2].sample_colors[i], 8);
    }
    for (int n = 0; n < 3; n++)
        release_picture(&pictures[n]);
    clutter_free(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instruction_sets_threads_and_tiles_agree),
                                       cmocka_unit_test(any_floats_and_stale_indices_are_safe),
                                       cmocka_unit_test(separate_scenes_composite_into_the_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
