/* What holds for both effects: the same bytes everywhere, any layout of images, and refusals. */
#include "render/renderer.h"
#include "tests/effects/pictures.h"

static const zt_effects_desc both = {.ambient_occlusion = true, .edges = true};

/* Checks that each instruction set, on its own number of threads, gives the scalar picture. The
 * renderers' memory is full of rubbish at first. Returns whether the effects changed anything. */
static bool assert_same_everywhere(const zt_frame_desc *frame, const picture *drawn) {
    const size_t bytes = 4 * (size_t)frame->camera.width * (size_t)frame->camera.height;
    void *expected = malloc(bytes);
    zt_images images = drawn->images;
    images.color.pixels = malloc(bytes);
    /* The last turn is for sixteen emulated lanes. */
    for (zt_isa isa = ZT_ISA_SCALAR; isa <= ZT_ISA_COUNT; isa++) {
        const bool emulated = isa == ZT_ISA_COUNT;
        if (!emulated && !zt_isa_available(isa))
            continue;
        zt_renderer *renderer;
        const zt_renderer_desc desc = {.isa = emulated ? ZT_ISA_AUTO : isa, .threads = (int)isa};
        assert_int_equal(
            zt_renderer_create_with(&desc, emulated ? &zt_kernels_emulated : NULL, &renderer, NULL),
            ZT_OK);
        memset(zt_scratch_reserve(&renderer->effects, 16 << 20, 1), isa % 2 ? 0xFF : 0x3F,
               16 << 20);
        memcpy(images.color.pixels, drawn->color, bytes);
        assert_int_equal(zt_apply_effects(renderer, frame, &both, &images, NULL), ZT_OK);
        if (isa == ZT_ISA_SCALAR)
            memcpy(expected, images.color.pixels, bytes);
        else if (memcmp(expected, images.color.pixels, bytes) != 0)
            fail_msg("%s differs at %dx%d", zt_isa_name(isa), frame->camera.width,
                     frame->camera.height);
        zt_renderer_destroy(renderer);
    }
    const bool changed = memcmp(expected, drawn->color, bytes);
    free(expected);
    free(images.color.pixels);
    return changed;
}

static world soup_world(int width, int height) {
    world w = flat_world(width, height);
    uint64_t seed = 7;
    push_soup(&w, &seed, CROSSING, 40);
    add_instance(&w, pop_mesh(&w, 0, NULL), NULL);
    look_at(&w, (zt_view_desc){.eye = {0.5, 1, 2.5}});
    w.frame.samples = 4;
    memcpy(w.frame.background, (uint8_t[]){200, 100, 50, 128}, 4);
    return w;
}

static void every_instruction_set_and_thread_count_gives_the_same_bytes(void **state) {
    (void)state;
    /* The last two have cells of two and three pixels. */
    static const int sizes[][2] = {{1, 1},   {2, 40},    {700, 1},    {17, 33},
                                   {97, 65}, {161, 131}, {1001, 591}, {4801, 493}};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        world w = soup_world(sizes[i][0], sizes[i][1]);
        if (i % 3 == 0)
            look_at(&w, (zt_view_desc){.eye = {0, 0, 3}, .ortho_height = 2});
        if (i % 3 == 2)
            w.frame.camera.distortion = (zt_distortion){.k1 = -0.3, .fisheye = i == 2};
        picture drawn = draw(renderer, &w, true);
        assert_true(assert_same_everywhere(&w.frame, &drawn) || i < 3);
        release_picture(&drawn);
        release_world(&w);
    }
    zt_renderer_destroy(renderer);
}

static void depths_and_normals_that_make_no_sense_do_no_harm(void **state) {
    (void)state;
    static const float odd[] = {NAN, -NAN, INFINITY, -INFINITY, -1, 1e-42F, 3e38F, 1e-30F, 0};
    world w = soup_world(75, 50);
    picture drawn = draw_colors(&w, NULL);
    for (size_t i = 0; i < drawn.pixels; i += 1 + i % 7) {
        drawn.depth[i] = odd[i / 5 % COUNT_OF(odd)];
        drawn.normals[i / 2][i % 3] = odd[i % COUNT_OF(odd)];
    }
    assert_true(assert_same_everywhere(&w.frame, &drawn));
    release_picture(&drawn);
    release_world(&w);
}

/* A copy of an image whose rows are not aligned, and have three bytes of 0x5A before each. */
static zt_image padded(const void *pixels, size_t row_bytes, size_t rows) {
    const size_t stride = row_bytes + 3;
    char *copy = memset(malloc(stride * rows), 0x5A, stride * rows);
    for (size_t y = 0; y < rows; y++)
        memcpy(copy + 3 + y * stride, (const char *)pixels + y * row_bytes, row_bytes);
    return (zt_image){copy + 3, stride};
}

static void rows_may_have_any_stride_and_only_the_colours_change(void **state) {
    (void)state;
    enum { WIDTH = 83, HEIGHT = 70 };
    world w = soup_world(WIDTH, HEIGHT);
    treated t = draw_treated(&w, both);
    const zt_images images = {.color = padded(t.before, 4 * (size_t)WIDTH, HEIGHT),
                              .depth = padded(t.after.depth, 4 * (size_t)WIDTH, HEIGHT),
                              .normals = padded(t.after.normals, 12 * (size_t)WIDTH, HEIGHT)};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    assert_int_equal(zt_apply_effects(renderer, &w.frame, &both, &images, NULL), ZT_OK);
    picture plain = draw(renderer, &w, true);
    const zt_image found[] = {images.color, images.depth, images.normals};
    const void *const wanted[] = {t.after.color, plain.depth, plain.normals};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        const zt_image expected = padded(wanted[i], found[i].row_stride - 3, HEIGHT);
        assert_memory_equal((char *)found[i].pixels - 3, (char *)expected.pixels - 3,
                            HEIGHT * expected.row_stride);
        free((char *)found[i].pixels - 3);
        free((char *)expected.pixels - 3);
    }
    zt_renderer_destroy(renderer);
    release_picture(&plain);
    release_treated(&t);
    release_world(&w);
}

/* The step under a card that hides part of it, if there is a material for one. */
static treated draw_under_card(const zt_material *material, bool gives_scene) {
    world w = step_world(90, 1, ZT_PERSPECTIVE);
    if (material)
        add_card(&w, material, 0, 0, 3, 3, 1.5);
    zt_effects_desc effects = both;
    effects.scene = gives_scene ? w.scene : NULL;
    const treated t = draw_treated(&w, effects);
    release_world(&w);
    return t;
}

static void with_the_scene_a_blended_card_counts_only_if_it_is_mostly_opaque(void **state) {
    (void)state;
    const zt_material clear = {{1, 1, 1, 0}, .alpha_mode = ZT_ALPHA_BLEND};
    const zt_material dense = {{1, 1, 1, 1}, .alpha_mode = ZT_ALPHA_BLEND};
    const zt_material opaque = {.base_color = {1, 1, 1, 1}};
    const struct {
        const zt_material *card, *like;
        bool gives_scene, same;
    } cases[] = {
        {&clear, NULL, true, true}, {&clear, NULL, false, false}, {&dense, &opaque, true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        treated found = draw_under_card(cases[i].card, cases[i].gives_scene);
        treated expected = draw_under_card(cases[i].like, false);
        assert_int_equal(!memcmp(found.after.color, expected.after.color, 4 * found.after.pixels),
                         cases[i].same);
        release_treated(&found);
        release_treated(&expected);
    }
}

static void seeing_through_keeps_the_frames_images_profile_and_queries(void **state) {
    (void)state;
    world w = step_world(90, 1, ZT_PERSPECTIVE);
    const zt_material veil = {{1, 1, 1, 0.2F}, .alpha_mode = ZT_ALPHA_BLEND};
    add_card(&w, &veil, 0, 0, 3, 3, 1.5);
    w.frame.measure = ZT_MEASURE_COUNTERS;
    w.frame.occlusion_queries = true;
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    picture drawn = draw(renderer, &w, true);
    const zt_effects_desc effects = {.ambient_occlusion = true, .edges = true, .scene = w.scene};
    assert_int_equal(zt_apply_effects(renderer, &w.frame, &effects, &drawn.images, NULL), ZT_OK);
    assert_int_equal(zt_renderer_profile(renderer)->counters[ZT_COUNT_TRIANGLES], 6);
    const zt_bounds boxes[2] = {{{-0.8, -0.8, -2}, {-0.6, -0.6, -1}}, {{-1, -1, 2}, {1, 1, 3}}};
    bool visible[2];
    assert_int_equal(zt_query_boxes(renderer, boxes, 2, visible, NULL), ZT_OK);
    assert_true(!visible[0] && visible[1]);
    /* The next frame has the veil again, and differs only by the effects' colours. */
    picture again = draw(renderer, &w, true);
    assert_memory_not_equal(again.color, drawn.color, 4 * drawn.pixels);
    memcpy(drawn.color, again.color, 4 * drawn.pixels);
    assert_true(same_pictures(&again, &drawn));
    zt_renderer_destroy(renderer);
    release_picture(&drawn);
    release_picture(&again);
    release_world(&w);
}

static bool always(void *context) {
    (void)context;
    return true;
}

static void the_frames_cancellation_stops_each_effect(void **state) {
    (void)state;
    world w = soup_world(80, 80);
    picture drawn = draw_colors(&w, NULL), expected = draw_colors(&w, NULL);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    w.frame.cancellation.requested = always;
    for (int edges = 0; edges < 2; edges++) {
        const zt_effects_desc effects = {.ambient_occlusion = !edges, .edges = edges};
        assert_int_equal(zt_apply_effects(renderer, &w.frame, &effects, &drawn.images, NULL),
                         ZT_ERROR_CANCELLED);
        assert_true(same_pictures(&expected, &drawn));
    }
    zt_renderer_destroy(renderer);
    release_picture(&drawn);
    release_picture(&expected);
    release_world(&w);
}

static void a_missing_image_is_named(void **state) {
    (void)state;
    const zt_frame_desc frame = flat_frame(1, 1);
    const zt_effects_desc none = {0}, occlusion = {.ambient_occlusion = true};
    assert_int_equal(zt_effects_inputs(&frame, &none), 0);
    assert_int_equal(zt_effects_inputs(&frame, &occlusion), ZT_IMAGE_COLOR | ZT_IMAGE_DEPTH);
    assert_int_equal(zt_effects_inputs(&frame, &both),
                     ZT_IMAGE_COLOR | ZT_IMAGE_DEPTH | ZT_IMAGE_NORMALS);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    float pixels[3][3] = {{0}};
    zt_images images = {0};
    assert_int_equal(zt_apply_effects(renderer, &frame, &none, &images, NULL), ZT_OK);
    zt_image *const needed[] = {&images.color, &images.depth, &images.normals};
    static const char *const names[] = {"colour", "depth", "normal"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        zt_error error;
        assert_int_equal(zt_apply_effects(renderer, &frame, &both, &images, &error),
                         ZT_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, names[i]));
        needed[i]->pixels = pixels[i];
    }
    assert_int_equal(zt_apply_effects(renderer, &frame, &both, &images, NULL), ZT_OK);
    assert_int_equal(zt_apply_effects(NULL, &frame, &both, &images, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_apply_effects(renderer, &frame, NULL, &images, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_apply_effects(renderer, &(zt_frame_desc){0}, &both, &images, NULL),
                     ZT_ERROR_ARGUMENT);
    images.depth.row_stride = 3;
    assert_int_equal(zt_apply_effects(renderer, &frame, &both, &images, NULL), ZT_ERROR_ARGUMENT);
    zt_renderer_destroy(renderer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_and_thread_count_gives_the_same_bytes),
        cmocka_unit_test(depths_and_normals_that_make_no_sense_do_no_harm),
        cmocka_unit_test(rows_may_have_any_stride_and_only_the_colours_change),
        cmocka_unit_test(with_the_scene_a_blended_card_counts_only_if_it_is_mostly_opaque),
        cmocka_unit_test(seeing_through_keeps_the_frames_images_profile_and_queries),
        cmocka_unit_test(the_frames_cancellation_stops_each_effect),
        cmocka_unit_test(a_missing_image_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
