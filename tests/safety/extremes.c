/* The largest images and the deepest piles of triangles, in bounded memory. With the argument
 * "full" the images are of full size, which takes gigabytes and a while. */
#include "tests/support/picture.h"

static bool full;

/* Draws ids alone with each front end. Every one must be `id`. */
static void assert_filled(world *w, int32_t id, size_t bin_bytes, size_t most_bytes) {
    const size_t pixels = (size_t)w->frame.camera.width * (size_t)w->frame.camera.height;
    int32_t *ids = malloc(pixels * sizeof *ids);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){.threads = 2, .bin_bytes = bin_bytes});
    for (int prepared = 0; prepared < 2; prepared++) {
        if (prepared)
            prepare_world(w);
        for (size_t i = 0; i < pixels; i++)
            ids[i] = -2;
        assert_int_equal(
            zt_render(renderer, w->scene, &w->frame, &(zt_images){.ids.pixels = ids}, NULL), ZT_OK);
        size_t wrong = 0;
        for (size_t i = 0; i < pixels; i++)
            wrong += ids[i] != id;
        assert_int_equal(wrong, 0);
        assert_in_range(zt_renderer_profile(renderer)->memory_bytes, 1, most_bytes);
    }
    zt_renderer_destroy(renderer);
    free(ids);
    release_world(w);
}

/* Triangles that each cover the image, every one `step` behind the last. */
static world make_pile(int width, int height, size_t count, double step) {
    world w = flat_world(width, height);
    w.frame.camera.cx = width / 2.0;
    w.frame.camera.cy = height / 2.0;
    zt_vector *corners = malloc(3 * count * sizeof *corners);
    for (size_t i = 0; i < count; i++) {
        const double z = 1e6 + step * (double)i;
        corners[3 * i] = (zt_vector){-width, -height, z};
        corners[3 * i + 1] = (zt_vector){2.5 * width, -height, z};
        corners[3 * i + 2] = (zt_vector){-width, 2.5 * height, z};
    }
    add_triangles(&w, corners, count);
    free(corners);
    return w;
}

static void the_largest_image_takes_little_memory_beside_itself(void **state) {
    (void)state;
    for (int tall = 0; tall < 2; tall++) {
        const int other = full ? ZT_MAX_IMAGE_SIZE : 67;
        world w =
            make_pile(tall ? other : ZT_MAX_IMAGE_SIZE, tall ? ZT_MAX_IMAGE_SIZE : other, 2, -1);
        w.frame.camera.cx -= tall ? 0 : 4000;
        assert_filled(&w, 1, 0, 32 << 20);
    }
}

static void a_million_coincident_triangles_stay_within_the_budget(void **state) {
    (void)state;
    world w = make_pile(full ? 16 : 1, full ? 16 : 1, 1000000, 0);
    assert_filled(&w, 0, 1 << 20, 16 << 20);
}

static void a_hundred_thousand_layers_fill_the_screen(void **state) {
    (void)state;
    for (int step = -1; step <= 1; step++) {
        const size_t count = full ? 100000 : 2000;
        world w = make_pile(full ? 1920 : 192, full ? 1080 : 108, count, step);
        assert_filled(&w, step < 0 ? (int32_t)count - 1 : 0, 0, 96 << 20);
    }
}

int main(int count, char **arguments) {
    full = count > 1 && *arguments[1] == 'f';
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_image_takes_little_memory_beside_itself),
        cmocka_unit_test(a_million_coincident_triangles_stay_within_the_budget),
        cmocka_unit_test(a_hundred_thousand_layers_fill_the_screen)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
