/* Drawing and comparing pictures. */
#include "tests/support/picture.h"

#include <string.h>

static void *take(char **next, size_t words) {
    *next += 4 * words;
    return *next - 4 * words;
}

picture blank_picture(const zt_frame_desc *frame, bool shaded) {
    const size_t pixels = (size_t)frame->camera.width * (size_t)frame->camera.height;
    const size_t samples = pixels * (size_t)(frame->samples ? frame->samples : 1);
    picture p = {.pixels = pixels, .bytes = 4 * ((shaded ? 10 : 3) * pixels + 2 * samples)};
    char *next = memset(malloc(p.bytes), 0x5A, p.bytes);
    p.images.ids.pixels = p.ids = take(&next, pixels);
    p.images.instances.pixels = p.instances = take(&next, pixels);
    p.images.depth.pixels = p.depth = take(&next, pixels);
    p.images.sample_keys.pixels = p.sample_keys = take(&next, samples);
    p.images.sample_instances.pixels = p.sample_instances = take(&next, samples);
    if (shaded) {
        p.images.color.pixels = take(&next, pixels);
        p.images.normals.pixels = take(&next, 3 * pixels);
        p.images.barycentrics.pixels = take(&next, 3 * pixels);
    }
    return p;
}

void release_picture(picture *p) { free(p->ids); }

bool same_pictures(const picture *first, const picture *second) {
    if (!memcmp(first->ids, second->ids, first->bytes))
        return true;
    size_t word = 0;
    while (first->ids[word] == second->ids[word])
        word++;
    print_error("plane %zu differs at %zu: %08x, %08x\n", word / first->pixels,
                word % first->pixels, (unsigned)first->ids[word], (unsigned)second->ids[word]);
    return false;
}

zt_renderer *make_renderer(zt_renderer_desc desc) {
    zt_renderer *renderer;
    assert_int_equal(zt_renderer_create(&desc, &renderer, NULL), ZT_OK);
    return renderer;
}

picture draw(zt_renderer *renderer, const world *w, bool shaded) {
    const picture p = blank_picture(&w->frame, shaded);
    zt_error error;
    if (zt_render(renderer, w->scene, &w->frame, &p.images, &error))
        fail_msg("%s", error.message);
    return p;
}

bool draws_the_same(zt_renderer *renderer, const world *w, const picture *expected) {
    picture p = blank_picture(&w->frame, expected->images.color.pixels);
    const bool same =
        !zt_render(renderer, w->scene, &w->frame, &p.images, NULL) && same_pictures(expected, &p);
    release_picture(&p);
    return same;
}
