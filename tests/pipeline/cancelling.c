/* Cancelled work says so, stops soon, and leaves its objects fit for use. */
#include "tests/support/picture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { SIZE = 192 };

/* Says yes a single time, which has to be enough. */
typedef struct countdown {
    atomic_int questions;
    int yes_at;
} countdown;

static bool count_down(void *context) {
    countdown *c = context;
    return c->questions++ == c->yes_at;
}

static world cube_world(int cells) {
    world w = flat_world(SIZE, SIZE);
    look_at(&w, (zt_view_desc){.eye = {2, 3, 4}});
    add_instance(&w, add_cube(&w, cells), NULL);
    return w;
}

static void check_cancelled_frames(zt_renderer *renderer, world *w) {
    countdown c = {.yes_at = -1};
    w->frame.cancellation = (zt_cancellation){count_down, &c};
    picture expected = draw(renderer, w, true), p = blank_picture(&w->frame, true);
    const int questions = c.questions;
    assert_true(questions > 16);
    for (int eighth = 0; eighth < 6; eighth++) {
        c = (countdown){.yes_at = questions * eighth / 8};
        zt_error error;
        assert_int_equal(zt_render(renderer, w->scene, &w->frame, &p.images, &error),
                         ZT_ERROR_CANCELLED);
        assert_int_equal(error.status, ZT_ERROR_CANCELLED);
        if (zt_renderer_describe(renderer)->threads == 1)
            assert_int_equal(c.questions, c.yes_at + 1);
        c.yes_at = -1;
        assert_true(draws_the_same(renderer, w, &expected));
    }
    release_picture(&expected);
    release_picture(&p);
}

static void a_frame_can_be_cancelled_at_any_point(void **state) {
    (void)state;
    for (int threads = 1; threads <= 2; threads++) {
        world w = cube_world(12);
        zt_renderer *renderer = make_renderer(
            (zt_renderer_desc){.threads = threads, .tile_size = 32, .bin_bytes = 32768});
        for (int prepared = 0; prepared < 2; prepared++, prepare_world(&w))
            for (w.frame.method = 0; w.frame.method < ZT_METHOD_COUNT; w.frame.method++)
                check_cancelled_frames(renderer, &w);
        zt_renderer_destroy(renderer);
        release_world(&w);
    }
}

typedef struct meeting {
    atomic_bool begun, cancelled;
} meeting;

/* Holds the frame until the other thread has had its say. */
static bool wait_for_other(void *context) {
    meeting *m = context;
    for (m->begun = true; !m->cancelled;)
        sched_yield();
    return true;
}

static void *cancel_once_begun(void *context) {
    meeting *m = context;
    while (!m->begun)
        sched_yield();
    m->cancelled = true;
    return NULL;
}

static void another_thread_can_cancel_a_frame(void **state) {
    (void)state;
    world w = cube_world(2);
    meeting m = {false, false};
    w.frame.cancellation = (zt_cancellation){wait_for_other, &m};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, cancel_once_begun, &m), 0);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    assert_int_equal(zt_render(renderer, w.scene, &w.frame, NULL, NULL), ZT_ERROR_CANCELLED);
    assert_int_equal(pthread_join(other, NULL), 0);
    zt_renderer_destroy(renderer);
    release_world(&w);
}

static void cancelled_preparing_leaves_the_mesh_as_it_was(void **state) {
    (void)state;
    for (int cells = 10; cells <= 100; cells *= 10) {
        world w = cube_world(cells);
        countdown c;
        const zt_prepare_desc desc = {.threads = 2, .cancellation = {count_down, &c}};
        for (c = (countdown){0}; zt_scene_prepare(w.scene, &desc, NULL) == ZT_ERROR_CANCELLED;
             c = (countdown){.yes_at = 2 * c.yes_at + 1})
            assert_int_equal(zt_mesh_prepared_bytes(w.meshes[0]), 0);
        assert_true(c.yes_at > 1 && zt_mesh_prepared_bytes(w.meshes[0]) > 0);
        for (c = (countdown){0};
             zt_scene_add_missing_normals(w.scene, &desc, NULL) == ZT_ERROR_CANCELLED;
             c = (countdown){.yes_at = c.yes_at + 1})
            assert_null(zt_mesh_describe(w.meshes[0])->normals.values);
        assert_true(c.yes_at > 1 && zt_mesh_describe(w.meshes[0])->normals.values);
        release_world(&w);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_can_be_cancelled_at_any_point),
        cmocka_unit_test(another_thread_can_cancel_a_frame),
        cmocka_unit_test(cancelled_preparing_leaves_the_mesh_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
