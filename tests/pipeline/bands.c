/* The recipe of docs/library.md: bands of a frame, drawn by single-threaded renderers on the
 * caller's own threads, make up the very same images. */
#include "tests/support/picture.h"

#include <pthread.h>

enum { BANDS = 3 };

typedef struct band_job {
    const world *w;
    const picture *whole;
    zt_renderer *renderer;
    int top, height;
    zt_status status;
} band_job;

static void *draw_band(void *context) {
    band_job *job = context;
    zt_frame_desc band = job->w->frame;
    band.camera.height = job->height;
    band.camera.cy -= job->top;
    const picture *p = job->whole;
    const int first = job->top * band.camera.width, samples = band.samples ? band.samples : 1;
    const zt_images images = {.color.pixels = p->color + first,
                              .depth.pixels = p->depth + first,
                              .ids.pixels = p->ids + first,
                              .instances.pixels = p->instances + first,
                              .normals.pixels = p->normals + first,
                              .barycentrics.pixels = p->barycentrics + first,
                              .sample_keys.pixels = p->sample_keys + first * samples,
                              .sample_instances.pixels = p->sample_instances + first * samples};
    job->status =
        job->height ? zt_render(job->renderer, job->w->scene, &band, &images, NULL) : ZT_OK;
    return NULL;
}

static void bands_on_the_callers_threads_give_the_same_bytes(void **state) {
    (void)state;
    band_job jobs[BANDS];
    for (int i = 0; i < BANDS; i++)
        jobs[i].renderer = make_renderer((zt_renderer_desc){.threads = 1});
    for (uint64_t seed = 0; seed < 60; seed++) {
        world w = seed % 4 ? random_solid_world(seed) : random_screen_world(seed);
        w.frame.method = seed % 5 ? ZT_METHOD_ZBUFFER : ZT_METHOD_RAYCAST;
        if (seed % 2)
            prepare_world(&w);
        picture banded = blank_picture(&w.frame, true);
        pthread_t threads[BANDS];
        for (int i = 0; i < BANDS; i++) {
            const int top = w.frame.camera.height * i / BANDS,
                      end = w.frame.camera.height * (i + 1) / BANDS;
            jobs[i] = (band_job){&w, &banded, jobs[i].renderer, top, end - top, ZT_OK};
            assert_int_equal(pthread_create(&threads[i], NULL, draw_band, &jobs[i]), 0);
        }
        for (int i = 0; i < BANDS; i++)
            assert_true(!pthread_join(threads[i], NULL) && !jobs[i].status);
        assert_true(draws_the_same(jobs->renderer, &w, &banded));
        release_picture(&banded);
        release_world(&w);
    }
    for (int i = 0; i < BANDS; i++)
        zt_renderer_destroy(jobs[i].renderer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_on_the_callers_threads_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
